"""The sentences of a comparison, of an overall verdict, of a suite and of a race."""

from collections import defaultdict
from dataclasses import replace
from typing import TypeVar

from eet_bench.core.blindness import Blindness
from eet_bench.core.comparison import Basis, ComparisonRecord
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
_MOST_NAMED = 5
_BLIND_TIES = {
    "failed": "both runs failed, or were infeasible",
    "censored": "neither run reached the target",
    "worst_score": "both runs have the worst score that the measure gives",
    "rounded": "too few digits were printed to tell the runs apart (if such differences do not "
    "matter, set tolerance)",
}
_OPENINGS = {
    "": "Overall",
    "default": "Overall, and before tuning",
    "tuned": "Once tuned",
    "held_out": "Overall, on what was held out",
}
_BIASED_BY_STOPPING = (
    'Later runs are biased by each problem\'s stopping. To settle it, set question = "overall".'
)


def paragraph(*sentences: str) -> str:
    return " ".join(filter(None, sentences))


def margin_in_words(margin: float) -> str:
    share = "two thirds" if margin == 0.33 else percent((1 + margin) / 2)
    return f"margin {margin:g}: neither wins more than {share} of {_DUELS}"


def _wins(a12: float, basis: Basis) -> str:
    halves = ", counting ties as half" if basis.tied > 0.05 else ""
    return f"it wins {percent(a12)} of {'them' if basis.of_problems else _DUELS}{halves}"


def _blind_ties(blindness: Blindness) -> str:
    return f"in {percent(blindness.share)} of {_DUELS} {_BLIND_TIES[blindness.cause]}"


def _why_withheld(basis: Basis) -> str:
    if basis.withheld == "blindness" and basis.blindness:
        return _blind_ties(basis.blindness)
    return "one fails significantly more often"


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
    if basis.tunings:
        runs += f" over {basis.tunings} tunings"
    figures = (
        f"delta {delta_text(x.delta)}, interval {delta_range(x.delta_ci)}, "
        f"p = {p_text(x.p_value)}, {runs}"
    )
    if x.verdict == "equivalent":
        real = "; the difference is real but negligible" if x.significant else ""
        margin = margin_in_words(x.margin)
        return f"{a} is equivalent to {b}{where}, within {margin}{real} ({figures})."
    if x.verdict == "inconclusive":
        opening = f"{a} against {b}{where}{',' if ', on ' in where else ''} is inconclusive"
        if basis.withheld:
            return f"{opening}: delta is small ({figures}), but {_why_withheld(basis)}."
        return paragraph(f"{opening} ({figures}).", _runs_to_settle(x))
    if (x.delta > 0) != (x.verdict == "better"):
        return (
            f"{a} is {x.verdict} than {b}{where} by the test that was asked for, which weighs how "
            f"large the differences are, although {_wins(x.a12, basis)} ({figures})."
        )
    return f"{a} is {x.verdict} than {b}{where}: {_wins(x.a12, basis)} ({figures})."


def _runs_to_settle(x: ComparisonRecord) -> str:
    if not x.more_runs:
        return ""
    more = count(x.more_runs, "more tuning" if x.basis.tunings else "more run") + " of each"
    if x.basis.of_problems:
        more = count(x.more_runs, "more problem")
    return f"About {more} would probably settle it."


def verdict_in_words(overall: Overall) -> str:
    return "no net advantage" if overall.differs_on else overall.verdict


def overall_sentence(x: Overall, printed: Printed = str) -> str:
    basis, a, b = x.basis, printed(x.a), printed(x.b)
    differs, is_open = x.verdict in ("better", "worse"), x.verdict == "inconclusive"
    ties = f", ties on {x.ties}" if x.ties else ""
    those = "In those runs, " if basis.leaves_runs_out else ""
    return paragraph(
        f"{_OPENINGS[basis.occasion]}, {_claim_on_a_suite(x, printed)} ({_suite_figures(x)}).",
        _where_they_differ(x, printed),
        f"Here {_why_withheld(basis)}." if basis.withheld else "",
        f"{those}{a} leads on {x.leads}{ties} and trails on {x.trails}.",
        _gain(basis, a, b),
        _failures(basis.failures, a, b),
        _BIASED_BY_STOPPING if basis.leaves_runs_out and is_open else "",
        *basis.shortfalls,
        _on_new_problems(x) if differs else "",
    )


def _suite_figures(x: Overall) -> str:
    basis, runs = x.basis, from_to(x.basis.fewest_runs or x.runs, x.runs)
    figures = (
        f"mean delta {delta_text(x.delta)}, interval {delta_range(x.delta_ci)}, p = "
        f"{p_text(x.p_value)}, {'the first ' if basis.leaves_runs_out else ''}{runs} runs a problem"
    )
    if basis.tunings:
        figures += f" over {basis.tunings} tunings"
    return f"{figures}, on {basis.instances} instances in all" if basis.instances else figures


def _claim_on_a_suite(x: Overall, printed: Printed) -> str:
    a, b, margin = printed(x.a), printed(x.b), margin_in_words(x.margin)
    where = f"on these {len(x.deltas)} problems"
    if len(x.deltas) == 1:
        where = f"on {printed(min(x.deltas))}"
    if x.basis.same_seed:
        where += ", on the same seed" + ("," if x.verdict == "inconclusive" else "")
    if x.differs_on:
        return f"{a} has no net advantage over {b} {where}, within {margin}"
    if x.verdict == "equivalent":
        negligible = "; the difference is real but negligible" if x.basis.significant else ""
        return f"{a} is equivalent to {b} {where}, within {margin}{negligible}"
    if x.verdict == "inconclusive":
        return f"{a} against {b} {where} is inconclusive"
    return f"{a} is {x.verdict} than {b} {where}: {_wins((1 + x.delta) / 2, x.basis)}"


def _where_they_differ(x: Overall, printed: Printed) -> str:
    parts = [
        f"{printed(name)} is ahead on {listing(shortened(problems, _MOST_NAMED + 1))}"
        for name, side in ((x.a, 1), (x.b, -1))
        if (problems := [printed(p) for p in x.differs_on if side * x.deltas[p] > 0])
    ]
    return f"But they clearly differ: {'; '.join(parts)}." if parts else ""


def _gain(basis: SuiteBasis, a: str, b: str) -> str:
    if (gain := basis.gain) is None:
        return ""
    if gain.kind == "shares":
        shares = percent(gain.value), percent(gain.rival)
        return f"The value is 1, or true, in {shares[0]} of {a}'s runs and {shares[1]} of {b}'s."
    units = ("problem", "instance") if basis.stratified else ("problem",)
    excess = gain.value - 1 if gain.kind == "ratio" else gain.value
    if not excess:
        return f"Neither has the better median {basis.noun} on most {'s and '.join(units)}s."
    opening = f"On the typical {' and '.join(units)}, {a}'s median {basis.noun} is"
    if gain.kind == "ratio" and abs(excess) >= 0.1:
        return f"{opening} {number(gain.value, 2)} times {b}'s."
    size = f"{number(100 * abs(excess), 2)}%"
    if gain.kind == "difference":
        size = number(abs(excess), 2) + (" percentage points" if basis.noun == "gap" else "")
    return f"{opening} {size} {'above' if excess > 0 else 'below'} {b}'s."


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
    claim = f"{name} is the best {of_all}, after {runs}."
    if not best.winner:
        claim = paragraph(
            f"The best {of_all} is not settled after {runs}.",
            f"{name} leads, but may trail another by more than {best.margin:g} in delta.",
            f"More runs would not help: {_blind_ties(best.blindness)}." if best.blindness else "",
        )
    elif others:
        claim = (
            f"{name} is the best {of_all}, or as good as the best, after {runs}: no other wins "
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
