"""What was measured of the runs, and how many there were."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence

import numpy as np

from eet_bench.core.comparison import ComparisonRecord
from eet_bench.experimental.stopping_plan import StoppingPlan
from eet_bench.measures.scoring import Need
from eet_bench.model.numbers import count, from_to, listing, percent, shortened
from eet_bench.model.samples import Bools, Sample
from eet_bench.problems.noise import FRESH_EVALUATIONS
from eet_bench.report.blocks import Cite, Parts
from eet_bench.report.findings import Findings
from eet_bench.report.sections.answer import quantity_of, value_text
from eet_bench.report.sections.methods.fronts import fronts

_SPENDING = {
    "pocock": "a Pocock-type",
    "obrien_fleming": "an O'Brien-Fleming-type",
    "linear": "a linear",
    "kim_demets_2": "a quadratic",
    "kim_demets_3": "a cubic",
}
_MOST_NAMES = 6


def runs(findings: Findings) -> Parts:
    yield from _measure(findings)
    yield from fronts(findings)
    yield from _charges(findings)
    yield from _lost_runs(findings)
    yield from _checks(findings)
    # A tuning's own account says what its later stages rest on.
    compared = [x for x in findings.comparisons if x.stage in (None, "default")]
    if not compared:
        return
    yield from _pairing(findings, compared)
    yield from _passes(findings)
    if findings.stopping and findings.stopping.adaptive:
        yield from _stopping(findings, findings.stopping, compared)
    else:
        yield f"The {_subject(compared)} rested on {_sizes(findings, compared)}, analysed once. "


def _measure(findings: Findings) -> Iterator[str]:
    scorers = findings.scorers.values()
    if quantity := _quantity(findings):
        until = next((x.cut_after for x in scorers), "")
        when = f", as it stood after {until}" if until else ""
        yield f"Runs were compared by {quantity}{when}. "
    higher = {name: bool(x.maximize) for name, x in findings.scorers.items()}
    yield from _direction(
        findings, higher | {x.problem: x.basis.maximize for x in findings.comparisons}
    )
    if targets := _targets(findings):
        which = "" if len(targets) == 1 else ", by problem,"
        yield f"The target was{which} {_some(targets)}. "
    yield from _other_measures(findings)
    every = findings, *findings.others
    for own in every:
        yield from _penalty(own)
    floors = (step.choice for x in every for step in x.steps if step.node.endswith("error_floor"))
    yield from (f"Errors of at most {floor} counted as 0. " for floor in dict.fromkeys(floors))


def _penalty(findings: Findings) -> Iterator[str]:
    factor = max((x.measure.penalty for x in findings.scorers.values()), default=0)
    if factor:
        unsolved = _shares(findings, lambda x: x.censored)
        yield (
            f"A run that did not solve its instance in time, for whatever cause, counted as "
            f"{factor} times the limit{f': {unsolved}' if unsolved else ''}. "
        )


def _shares(findings: Findings, which: Callable[[Sample], Bools]) -> str:
    """Such as "3 of 20 of A", for each algorithm that has any such run."""
    made, found = Counter[str](), Counter[str]()
    for (algorithm, _), sample in findings.grid.cells.items() if findings.grid else ():
        made[algorithm] += len(sample)
        found[algorithm] += int(which(sample).sum())
    return _in_words(findings, found, made)


def _in_words(findings: Findings, found: Counter[str], made: Counter[str]) -> str:
    shares = [f"{n:,} of {made[k]:,} of {findings.printed(k)}" for k, n in found.items() if n]
    return _some(shares)


def _targets(findings: Findings) -> list[str]:
    aiming = (
        x
        for x in findings.scorers.values()
        if x.needs(Need.TARGET) or (x.measure.penalty and x.has_target)
    )
    texts = (
        value_text(x.target)
        if x.target is not None
        else f"a gap of {x.target_error:g}%"
        if x.best_known
        else f"an error of {x.target_error:g}"
        for x in aiming
    )
    return list(dict.fromkeys(texts))


def _other_measures(findings: Findings) -> Iterator[str]:
    if not findings.others:
        return
    titles = [
        quantity_of(x) + (f" (at {_some(targets)})" if (targets := _targets(x)) else "")
        for x in findings.others
    ]
    yield f"The same runs were also compared by {listing(titles)}. "
    if findings.stopping and findings.stopping.adaptive:
        yield "The first measure alone decided when to stop, and every verdict allows for that. "
    others = "others shared" if titles[1:] else "other had"
    yield f"The first measure had its own alpha, and the {others} a second. "


def _quantity(findings: Findings) -> str:
    problems = defaultdict(list)
    for name, scorer in findings.scorers.items():
        problems[scorer.measure.title].append(findings.printed(name))
    if len(problems) < 2:
        return next(iter(problems), findings.quantity)
    usual, *others = sorted(problems, key=lambda title: -len(problems[title]))
    return ", ".join([usual, *(f"but by {x} on {_some(problems[x])}" for x in others)])


def _some(problems: Sequence[str]) -> str:
    return listing(shortened(problems, _MOST_NAMES))


def _direction(findings: Findings, higher: Mapping[str, bool]) -> Iterator[str]:
    if len(set(higher.values())) > 1:
        names = [findings.printed(name) for name, x in higher.items() if x]
        yield f"Higher values were better on {_some(names)}, and lower ones elsewhere. "
    elif higher:
        yield f"{'Higher' if any(higher.values()) else 'Lower'} values were better. "


def _charges(findings: Findings) -> Iterator[str]:
    """Under a budget in seconds they decide nothing."""
    charged, spent = defaultdict[str, float](float), Counter[str]()
    for (name, problem), own in findings.runs.items():
        if findings.scorers[problem].budget.evaluations:
            charged[name] += sum(x.charged for x in own)
            spent[name] += sum(x.evaluations or 0 for x in own)
    if shares := [
        f"{percent(x / spent[k])} of {findings.printed(k)}'s" for k, x in charged.items() if x
    ]:
        yield f"Partial evaluations, at the code's own rates, took {listing(shares)} budget. "


def _lost_runs(findings: Findings) -> Iterator[str]:
    made, failed = Counter[str](), Counter[str]()
    is_penalized = findings.grid is not None and findings.grid.is_penalized
    for (algorithm, _), results in (findings.tuned or findings).runs.items():
        made[algorithm] += len(results)
        failed[algorithm] += sum(
            x.failed and not (is_penalized and x.status == "timeout") for x in results
        )
    if findings.setup or made:
        shares = _in_words(findings, failed, made)
    else:
        shares = _shares(findings, lambda x: np.isinf(x.violations))
    if shares and is_penalized:
        yield f"Failed runs had that penalty too: {shares}. "
    elif shares:
        among = ". Among the winners' fresh runs they were" if findings.tuned else ":"
        yield f"Failed runs ranked last{among} {shares}. "
    elif findings.setup and not findings.runs:
        yield "A failed run ranked last. "
    elif findings.runs and not is_penalized:
        yield "None of the compared runs failed. "
    if shares := _shares(findings, lambda x: (x.violations > 0) & np.isfinite(x.violations)):
        yield f"Infeasible runs ranked behind feasible ones, by their violation: {shares}. "
    if not is_penalized and (shares := _shares(findings, lambda x: x.censored)):
        yield f"Runs that missed the target were censored at their end: {shares}. "
    absent = defaultdict(list)
    for name, problem in sorted(findings.grid.not_applicable if findings.grid else ()):
        absent[name].append(findings.printed(problem))
    yield from (
        f"{findings.printed(k)} was not applicable to {_some(x)}. " for k, x in absent.items()
    )
    choices = {s.choice for x in findings.comparisons for s in x.trace if s.node == "missing"}
    if "drop" in choices:
        yield "Missing values were left out. "
    if "failure" in choices:
        yield "Missing values counted as failed runs, and ranked last. "


def _checks(findings: Findings) -> Iterator[str]:
    rulings = {(problem, x.refereed) for (_, problem), own in findings.runs.items() for x in own}
    if any(ruling == "same" for _, ruling in rulings):
        yield "The best solutions (a sample, where costly) held up when evaluated afresh. "
    for ruling, how in (
        ("averaged", f"the mean of {FRESH_EVALUATIONS} fresh evaluations of the solution it chose"),
        ("noisy", "the best that it saw"),  # As earlier releases did.
    ):
        if noisy := [findings.printed(x) for x in findings.scorers if (x, ruling) in rulings]:
            yield f"Values were noisy on {_some(noisy)}, and a run was scored by {how}. "


def _pairing(findings: Findings, compared: Sequence[ComparisonRecord]) -> Iterator[str]:
    every = {findings.printed(x.problem): x.basis for x in compared}
    if _rows_are_problems(findings):
        return
    for sentence, problems in (
        (
            "runs were compared within each instance, and instances counted equally",
            [name for name, x in every.items() if x.stratified],
        ),
        (
            "runs were compared in pairs, on the same seed",
            [name for name, x in every.items() if x.same_seed and not x.stratified],
        ),
        (
            "runs were compared in pairs",
            [k for k, x in every.items() if x.paired and not (x.stratified or x.same_seed)],
        ),
    ):
        if len(problems) == len(every):
            yield f"{sentence.capitalize()}. "
        elif problems:
            yield f"On {_some(problems)}, {sentence}. "


def _passes(findings: Findings) -> Iterator[str]:
    """Which instances were run, and how often."""
    facts = findings.setup.problems if findings.setup else {}
    unrun, times = dict[str, list[str]](), set[int]()
    for (name, problem), own in findings.runs.items():
        if problem in facts and facts[problem].instances and name not in findings.layout.published:
            names = facts[problem].instance_names
            runs = Counter(x.instance or names[n % len(names)] for n, x in enumerate(own))
            times |= set(runs.values())
            if left := [str(x) for x in names if x not in runs]:
                unrun[problem] = max(unrun.get(problem, []), left, key=len)
    if not times:
        return
    amount = f"{from_to(min(times), max(times))} run{'s' if max(times) > 1 else ''}"
    yield f"Each algorithm had {amount} on each instance{' that was run' if unrun else ''}"
    yield ", and every average weighs instances equally. " if len(times) > 1 else ". "
    if len(unrun) == 1:
        ((problem, left),) = unrun.items()
        yield f"Of {findings.printed(problem)}, some algorithm never ran {_some(sorted(left))}. "
    elif unrun:
        most = from_to(*(pick(map(len, unrun.values())) for pick in (min, max)))
        where = count(len(unrun), "problem")
        yield f"On {where}, some algorithm never ran {most} of the instances. "


def _rows_are_problems(findings: Findings) -> bool:
    """Then the values that are compared are one for each problem, and no runs."""
    across = all(not x.problem for x in findings.comparisons)
    return across and findings.grid is not None and len(findings.grid.problems) > 1


def _subject(compared: Sequence[ComparisonRecord]) -> str:
    noun = "comparison" if len(compared) == 1 else "comparisons"
    return f"{noun} before tuning" if compared[0].stage else noun


def _sizes(findings: Findings, compared: Sequence[ComparisonRecord]) -> str:
    sizes = [n for x in compared for n in (x.n_a, x.n_b)]
    amount = from_to(f"{min(sizes):,}", f"{max(sizes):,}")
    if _rows_are_problems(findings):
        return f"one value of each algorithm on each of {amount} problems"
    several = len({x.problem for x in compared}) > 1
    return f"{amount} runs of each algorithm{' on each problem' if several else ''}"


def _stopping(
    findings: Findings, stopping: StoppingPlan, compared: Sequence[ComparisonRecord]
) -> Parts:
    looks, name = stopping.looks, stopping.spending_name
    function = f"{_SPENDING.get(name, 'our own')} spending function"
    planned = f"Up to {len(looks)} analyses were" if looks[1:] else "One analysis was"
    if stopping.is_open_ended:
        function = "an open-ended spending function"
    yield (
        f"{planned} planned, at {from_to(looks[0], looks[-1])} runs of each algorithm, and alpha "
        f"was shared by {function}"
    )
    yield Cite("spending")
    if stopping.races:
        yield ". The algorithms were raced, and every bound allows for these analyses"
        yield from (Cite("repeated_intervals"), ". ")
        return
    goal = "an overall verdict" if stopping.question == "overall" else "a verdict"
    if stopping.precision:
        goal += f" and an interval of half-width at most {stopping.precision}"
    yield f". A pair stopped at {goal}. " if looks[1:] else ". "
    yield f"The {_subject(compared)} rested on {_sizes(findings, compared)}. "
    which = "The overall intervals" if stopping.question == "overall" else "Intervals"
    yield f"{which} and p-values allow for this"
    yield from (Cite("repeated_intervals"), ". ")
