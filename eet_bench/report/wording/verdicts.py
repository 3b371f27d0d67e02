"""The sentences of a comparison, of an overall verdict, of a suite and of a race."""

from collections import defaultdict
from dataclasses import replace
from typing import TypeVar

from eet_bench.core.blindness import Blindness
from eet_bench.core.comparison import Basis, ComparisonRecord
from eet_bench.core.contrasts import Contrast
from eet_bench.core.failures import Failures
from eet_bench.experimental.findings import Best
from eet_bench.model.layout import Printed
from eet_bench.model.notes import on_problem, told
from eet_bench.model.numbers import (
    count,
    delta_range,
    delta_text,
    from_to,
    listing,
    number,
    p_text,
    percent,
    shortened,
)
from eet_bench.suite.across import Suite
from eet_bench.suite.cycles import find_cycles, in_words
from eet_bench.suite.overall import Overall, SuiteBasis

C = TypeVar("C", bound=ComparisonRecord)
_DUELS = "run-to-run comparisons"
_ONE_FOR_ALL = ", with one deterministic run standing for all"
_MOST_NAMED = 5
_BLIND_TIES = {
    "failed": "both runs failed, or were infeasible",
    "censored": "neither run reached the target",
    "worst_score": "both runs have the worst score that the measure gives",
    "rounded": "too few digits were printed to tell the runs apart (if such differences do not "
    "matter, set tolerance)",
}
_BAD_RUNS = {
    "failed": "failed or were infeasible",
    "unsolved": "fall short of the best result",
    "far_out": "are far worse than the rest",
}
_OPENINGS = {
    "": "Overall",
    "default": "Overall, and before tuning",
    "tuned": "Once tuned",
    "held_out": "Overall, on what was held out",
}


def paragraph(*sentences: str) -> str:
    return " ".join(filter(None, sentences))


def margin_in_words(margin: float) -> str:
    share = "two thirds" if margin == 0.33 else percent((1 + margin) / 2)
    return f"margin {margin:g}: neither wins more than {share} of {_DUELS}"


def _wins(a12: float, basis: Basis) -> str:
    halves = ", counting ties as half" if basis.tied > 0.05 else ""
    return f"it wins {percent(a12)} of {'them' if basis.of_problems else _DUELS}{halves}"


def _blind_ties(blindness: Blindness) -> str:
    if blindness.cause == "copies":
        return "the runs of one of them are all copies"
    return f"in {percent(blindness.share)} of {_DUELS} {_BLIND_TIES[blindness.cause]}"


def be(*, tentative: bool) -> str:
    """An exploratory study has no error rate, so its verdicts are only how things look."""
    return "looks" if tentative else "is"


def verdict_in_words(verdict: str, *, tentative: bool) -> str:
    return f"looks {verdict}" if tentative and verdict != "inconclusive" else verdict


def _contrasts(basis: Basis, names: tuple[str, str], printed: Printed = str) -> list[str]:
    """Return a clause for each algorithm that something favours: what is shown, if anything is."""
    shown = [x for x in basis.contrasts if x.is_shown]
    strongest = {x.side: x for x in reversed(shown or basis.contrasts)}
    return [
        _contrast(strongest[side], basis, names, printed) for side in (1, -1) if side in strongest
    ]


def _contrast(x: Contrast, basis: Basis, names: tuple[str, str], printed: Printed) -> str:
    if x.side < 0:
        x, names = x.turned(), names[::-1]
    problems = listing(shortened([*map(printed, x.problems)], _MOST_NAMED + 1))
    if x.kind == "problems":
        ahead = be(tentative=basis.is_tentative) if x.is_shown else "may be"
        return f"{names[0]} {ahead} ahead on {problems}"
    unit, where = "tunings have runs that" if basis.tunings else "runs", on_problem(problems)
    if x.kind == "far_ahead":
        good = f"{x.counts[0]} of {names[0]}'s {x.runs[0]} {unit}{where}"
        rivals = f"{x.counts[1] or 'none'} of {names[1]}'s {x.runs[1]}"
        return f"{good} are far better than the rest, against {rivals}"
    bad = f"{x.counts[1]} of {names[1]}'s {x.runs[1]} {unit}{where}"
    if x.kind == "beyond":
        return f"{bad} are far worse than every run of {names[0]}"
    return f"{bad} {_BAD_RUNS[x.kind]}, against {x.counts[0] or 'none'} of {names[0]}'s {x.runs[0]}"


def _against_the_winner(
    x: ComparisonRecord | Overall, names: tuple[str, str], printed: Printed
) -> str:
    loser = -1 if x.verdict == "better" else 1
    against = [c for c in x.basis.contrasts if c.qualifies_a_win and c.side == loser]
    return f"But {_contrast(against[0], x.basis, names, printed)}." if against else ""


def _failures(failures: Failures, a: str, b: str) -> str:
    failed, runs = failures.failed, failures.runs
    if not any(failed):
        return ""
    return f"Failed runs: {failed[0]} of {runs[0]} for {a}, and {failed[1]} of {runs[1]} for {b}."


def worded_comparison(comparison: C) -> C:
    return replace(comparison, sentence=comparison.sentence or comparison_sentence(comparison))


def comparison_sentence(x: ComparisonRecord) -> str:
    a, b = (f"Tuned {x.a}", "its default") if x.stage == "gain" else (x.a, x.b)
    return paragraph(_claim_on_a_problem(x, a, b), _failures(x.basis.failures, a, b))


def _claim_on_a_problem(x: ComparisonRecord, a: str, b: str) -> str:
    basis = x.basis
    places = [x.problem, x.covers, "the same seed" if basis.same_seed else ""]
    where = ",".join(f" on {place}" for place in places if place)
    runs = f"{x.n_a} and {x.n_b} runs"
    if x.n_a == x.n_b:
        in_pairs = basis.paired and not basis.repeats_instances
        runs = f"{x.n_a} pairs" if in_pairs else f"{x.n_a} runs each"
    if x.estimate_only:
        return (
            f"{a} against {b}{where}: delta is about {delta_text(x.delta)} (interval "
            f"{delta_range(x.delta_ci)}, {runs}). This is an estimate, not a verdict."
        )
    if basis.has_deterministic:
        runs += _ONE_FOR_ALL
    if basis.tunings:
        runs += f" over {basis.tunings} tunings"
    figures = (
        f"delta {delta_text(x.delta)}, interval {delta_range(x.delta_ci)}, "
        f"p = {p_text(x.p_value)}, {runs}"
    )
    verb, contrasts = be(tentative=basis.is_tentative), ", and ".join(_contrasts(basis, (a, b)))
    if x.verdict == "equivalent":
        real = "; the difference is real but negligible" if x.significant else ""
        margin = margin_in_words(x.margin)
        return f"{a} {verb} equivalent to {b}{where}, within {margin}{real} ({figures})."
    pair = f"{a} against {b}{where}{',' if ', on ' in where else ''}"
    if x.verdict == "mixed":
        return f"{pair} {verb} mixed: neither wins clearly more often ({figures}), but {contrasts}."
    if x.verdict == "inconclusive" and (basis.blindness or basis.is_small):
        cause = _blind_ties(basis.blindness) if basis.blindness else contrasts
        return paragraph(
            f"{pair} is inconclusive: delta is small ({figures}), but {cause}.", _runs_to_settle(x)
        )
    if x.verdict == "inconclusive":
        return paragraph(f"{pair} is inconclusive ({figures}).", _runs_to_settle(x))
    claim, wins = f"{a} {verb} {x.verdict} than {b}{where}", _wins(x.a12, basis)
    if (x.delta > 0) != (x.verdict == "better"):
        return (
            f"{claim} by the test that was asked for, which weighs how large the differences are, "
            f"although {wins} ({figures})."
        )
    if basis.is_small:
        return f"{claim}: {contrasts}. In all {wins} ({figures})."
    return paragraph(f"{claim}: {wins} ({figures}).", _against_the_winner(x, (a, b), str))


def _runs_to_settle(x: ComparisonRecord) -> str:
    if not x.more_runs:
        return ""
    more = count(x.more_runs, "more tuning" if x.basis.tunings else "more run") + " of each"
    if x.basis.of_problems:
        more = count(x.more_runs, "more problem")
    return f"About {more} would probably settle it."


def overall_sentence(x: Overall, printed: Printed = str, *, short: bool = False) -> str:
    basis, names = x.basis, (printed(x.a), printed(x.b))
    differs = x.verdict in ("better", "worse")
    is_cut_short = basis.leaves_runs_out and x.needs_runs
    return paragraph(
        f"{_OPENINGS[basis.occasion]}, {_claim_on_a_suite(x, printed)}.",
        f"Here {_blind_ties(basis.blindness)}." if basis.blindness else "",
        _against_the_winner(x, names, printed) if differs else "",
        _gain(basis, *names),
        _failures(basis.failures, *names),
        'To settle it, set question = "overall".' if is_cut_short else "",
        *basis.shortfalls,
        _on_new_problems(x) if differs and not short else "",
    )


def is_rough(x: Overall) -> bool:
    """Whether the mean delta is too noisy to quote. A study stops when it happens to be large."""
    low, high = x.delta_ci
    return high - low > max(abs(x.delta), 2 * x.margin)


def _suite_figures(x: Overall) -> str:
    basis, runs = x.basis, from_to(x.basis.fewest_runs or x.runs, x.runs)
    delta = f"{delta_text(x.delta)}, interval {delta_range(x.delta_ci)}"
    figures = (
        f"mean delta {delta_range(x.delta_ci) if is_rough(x) else delta}, p = "
        f"{p_text(x.p_value)}, {'the first ' if basis.leaves_runs_out else ''}{runs} runs a problem"
    )
    if basis.has_deterministic:
        figures += _ONE_FOR_ALL
    if basis.tunings:
        figures += f" over {basis.tunings} tunings"
    return f"{figures}, on {basis.instances} instances in all" if basis.instances else figures


def _claim_on_a_suite(x: Overall, printed: Printed) -> str:
    basis, a, b, figures = x.basis, printed(x.a), printed(x.b), _suite_figures(x)
    where = f"on these {len(x.deltas)} problems"
    if len(x.deltas) == 1:
        where = f"on {printed(min(x.deltas))}"
    if basis.same_seed:
        where += ", on the same seed" + ("," if x.verdict in ("mixed", "inconclusive") else "")
    verb = be(tentative=basis.is_tentative)
    contrasts = ", and ".join(_contrasts(basis, (a, b), printed))
    if x.verdict == "equivalent" and x.differs_on:  # Only release 0.1.0 gave this.
        return f"{a} has no net advantage over {b} {where} ({figures})"
    if x.verdict == "equivalent":
        real = "; the difference is real but negligible" if basis.significant else ""
        margin = margin_in_words(x.margin)
        return f"{a} {verb} equivalent to {b} {where}, within {margin}{real} ({figures})"
    pair = f"{a} against {b} {where}"
    if x.verdict == "mixed":
        return f"{pair} {verb} mixed: neither wins clearly more often ({figures}), but {contrasts}"
    if x.verdict == "inconclusive":
        is_said = basis.is_small or any(c.is_shown for c in basis.contrasts)
        return f"{pair} is inconclusive ({figures})" + (
            f", although {contrasts}" if is_said else ""
        )
    wins = _wins((1 + x.delta) / 2, basis)
    if is_rough(x):
        low, high = (percent((1 + end) / 2) for end in x.delta_ci)
        wins = f"it wins between {low} and {high} of {_DUELS}"
    if basis.is_small:
        wins = f"{contrasts}, and nothing favours the other. In all {wins}"
    return f"{a} {verb} {x.verdict} than {b} {where}: {wins} ({figures})"


def _gain(basis: SuiteBasis, a: str, b: str) -> str:
    if (gain := basis.gain) is None:
        return ""
    if gain.kind == "shares":
        shares = [*map(percent, gain.figures)]
        return f"The value is 1, or true, in {shares[0]} of {a}'s runs and {shares[1]} of {b}'s."
    opening, sizes, unit = f"{a}'s {basis.noun} is typically", gain.figures, ""
    if gain.kind == "difference":
        unit = " percentage points" if basis.noun == "gap" else ""
    elif abs(sizes[1] - 1) < 0.1:
        sizes, unit = tuple(100 * (x - 1) for x in sizes), "%"
    else:
        low, typical, high = (number(x, 2) for x in sizes)
        return f"{opening} {typical} times {b}'s ({low} to {high})."
    low, typical, high = (number(x, 2) for x in sorted(map(abs, sizes)))
    side, sign = "above" if sizes[1] > 0 else "below", "%" if unit == "%" else ""
    return f"{opening} {typical}{unit} {side} {b}'s ({low} to {high}{sign})."


def _on_new_problems(x: Overall) -> str:
    basis = x.basis
    if basis.functions == 1:
        return "The problems are of one family, so the difference is not shown to carry to others."
    figures, advice = f"p = {p_text(x.new_problems_p)}", ""
    if basis.functions:
        figures += f", taking them as {count(basis.functions, 'independent problem')}"
    if basis.first_look:
        figures += f", from the first {basis.first_look.runs} runs"
        if basis.could_carry and not x.carries:
            advice = " A confirmation (--confirm) tests that on more runs."
    claim = "carries" if x.carries else "is not shown to carry"
    return f"The difference {claim} to new problems like these ({figures}).{advice}"


def suite_conclusion(suite: Suite, printed: Printed = str) -> str:
    """Return what the suite shows about problems in general."""
    ranking, beaten = suite.ranking, defaultdict(list)
    if not (ranking.problems and suite.iman_davenport):
        return suite.conclusion
    for x in suite.post_hoc or ():
        if x.winner:
            beaten[printed(x.winner)].append(printed(x.b if x.winner == x.a else x.a))
    across = f"Across the {ranking.problems} problems"
    if beaten:
        ordered = sorted(beaten.items(), key=lambda item: -len(item[1]))
        return f"{across}, {'; '.join(f'{a} beats {listing(losers)}' for a, losers in ordered)}."
    if ranking.functions < ranking.needed:
        some = count(ranking.problems, "problem")
        if ranking.functions < ranking.problems:
            some += f" of {count(ranking.functions, 'function')}"
        return (
            f"{some} are too few to conclude anything about problems in general: "
            f"even a clean sweep needs {ranking.needed}."
        )
    if ranking.ranks_differ:
        return f"{across}, no algorithm is shown to beat another."
    p_value = p_text(suite.iman_davenport.p_value)
    return (
        f"{across}, the algorithms' ranks are not shown to differ (Iman-Davenport p = {p_value})."
    )


def why_no_ranks(suite: Suite, printed: Printed) -> str:
    if pair := suite.ranking.reversed_pair:
        winner, loser = map(printed, pair)
        return f"they would put {loser} ahead of {winner}, against the overall verdict"
    runs = suite.ranking.too_few_runs
    return f"they would rest on {runs} runs a problem" if runs else ""


def worded_suite(suite: Suite) -> Suite:
    overall = suite.overall and tuple(
        replace(x, sentence=x.sentence or overall_sentence(x)) for x in suite.overall
    )
    return replace(suite, overall=overall, conclusion=suite_conclusion(suite))


def best_sentence(best: Best, printed: Printed = str) -> str:
    leader, others = best.entrants[0], [printed(x) for x in best.remaining[1:]]
    name, of_all = (
        printed(leader.algorithm),
        f"of the {len(best.entrants)}{_raced_on(best, printed)}",
    )
    runs = f"{leader.runs} runs{' a problem' if best.problems[1:] else ''}"
    if not best.remaining:
        (cycle, *_) = find_cycles([(x.lost_to or "", x.algorithm) for x in best.entrants], "")
        return f"None {of_all} is best: each lost to another. {told(in_words(cycle), printed)}"
    verb = be(tentative=best.is_tentative)
    claim = f"{name} {verb} the best {of_all}, after {runs}."
    if not best.winner:
        doubt = f"may trail another by more than {best.margin:g} in delta"
        if not others:
            doubt = "is not shown to beat every other itself, and wins may go round in a circle"
        claim = paragraph(
            f"The best {of_all} is not settled after {runs}.",
            f"{name} leads, but {doubt}.",
            f"More runs would not help: {_blind_ties(best.blindness)}." if best.blindness else "",
        )
    elif others:
        claim = (
            f"{name} {verb} the best {of_all}, or as good as the best, after {runs}: no other wins "
            f"more than {percent((1 + best.margin) / 2)} of {_DUELS} against it (the margin, "
            f"{best.margin:g})."
        )
    if others:
        claim += f" {listing(shortened(others, _MOST_NAMED))} could still be best."
    if losses := [x.lost_after for x in best.entrants if x.lost_after]:
        who = count(len(losses), "other") if others else "All the others"
        claim += f" {who} lost to a rival, after {from_to(min(losses), max(losses))} runs."
    return claim


def _raced_on(best: Best, printed: Printed) -> str:
    where = f" on these {len(best.problems)} problems"
    if len(best.problems) < 2:
        where = on_problem(printed("".join(best.problems)))
    seen, every = best.instances
    return f"{where} (on {seen} of {every} instances)" if 0 < seen < every else where
