"""The combinatorial field's tables: a row for each instance, and one for each group of them."""

import math
from collections.abc import Callable, Iterator, Sequence
from statistics import fmean

from eet_bench.measures.scoring import Need
from eet_bench.model.numbers import fixed, formatted, from_to
from eet_bench.report.blocks import Table
from eet_bench.report.findings import Findings
from eet_bench.report.instances import Instance, Outcome, are_times, instances_of
from eet_bench.report.sections.answer import quantity_of

_Cells = Callable[[str, Sequence[Instance]], list[str]]  # Of an algorithm on some instances.


def instance_tables(findings: Findings, *, brief: bool = False) -> Iterator[Table]:
    """If `brief`, only the count of solved instances, which the main table lacks."""
    scorers = findings.scorers.values()
    is_penalized = any(x.measure.penalty for x in scorers)
    if (brief and not is_penalized) or not (instances := instances_of(findings)):
        return
    if are_times(findings):
        yield from _of_times(findings, instances, brief=brief)
    elif all(x.needs(Need.VALUE) and x.measure.kind != "time" for x in scorers):
        yield from _of_values(findings, instances)


def _of_values(findings: Findings, instances: Sequence[Instance]) -> Iterator[Table]:
    best = {id(x): x.best() for x in instances}
    outcomes = {(id(x), name): x.outcome(name, best[id(x)]) for x in instances for name in x.runs}
    longest = max((x.seconds for x in outcomes.values() if x.seconds >= 0), default=0)
    is_whole = all(float(x).is_integer() for x in best.values() if math.isfinite(x))

    def value(number: float, decimals: int = 0) -> str:
        if is_whole or math.isnan(number):
            return _fixed(number, decimals)
        return formatted(number, ".6g")

    def time(seconds: float) -> str:
        return _fixed(seconds, 2 if longest >= 0.3 else 4)

    def of_one(name: str, own: Sequence[Instance]) -> list[str]:
        x = outcomes[id(own[0]), name]
        return [value(x.best), value(x.mean, 1), _fixed(x.gap), _hits([x]), time(x.seconds)]

    def of_group(name: str, own: Sequence[Instance]) -> list[str]:
        xs = [outcomes[id(x), name] for x in own]
        with_gaps = [outcomes[id(x), name] for x in own if best[id(x)]]
        best_gap, gap, seconds = (
            _mean([getattr(x, key) for x in some])
            for key, some in (("best_gap", with_gaps), ("gap", with_gaps), ("seconds", xs))
        )
        return [_fixed(best_gap), _fixed(gap), _hits(xs), time(seconds)]

    known = "best known" if all(x.stated_best is not None for x in instances) else "best found"
    runs = [run for x in instances for own in x.runs.values() for run in own if not run.failed]
    traced = {bool(run.trace_seconds) for run in runs if not run.violation}
    until = " to the best solution" if True in traced else ""
    if len(traced) > 1:
        until += ", or a program's in all"
    legend = f"Hits are the runs that reach it, and time is the mean CPU seconds{until}."
    if any(x.lost for x in outcomes.values()):
        legend += " In brackets are the runs without a feasible result, which the means leave out."
    if not all(best.values()):
        legend += " An instance whose best value is 0 has no gap."
    sizes = sorted(x.runs for x in outcomes.values())
    yield _table(
        findings,
        "instances",
        f"The best and the mean of {from_to(sizes[0], sizes[-1])} runs on each instance, and the "
        f"mean's gap in percent to the {known} value. {legend}",
        ["instance", known],
        ["best", "mean", "gap", "hits", "time"],
        [([x.name, value(best[id(x)])], [x]) for x in instances],
        of_one,
    )
    yield _table(
        findings,
        "groups",
        f"The gap in percent to the {known} value, of the best run and of the mean, averaged over "
        f"the instances. {legend}",
        ["problem", "instances"],
        ["best", "mean", "hits", "time"],
        _by_problem(findings, instances),
        of_group,
    )


def _of_times(findings: Findings, instances: Sequence[Instance], *, brief: bool) -> Iterator[Table]:
    def of_one(name: str, own: Sequence[Instance]) -> list[str]:
        sample = own[0].scores(name)
        solved = int((~sample.censored & (sample.violations == 0)).sum())
        return [f"{solved}/{len(sample)}", _fixed(float(sample.scores(maximize=False).mean()), 3)]

    def of_group(name: str, own: Sequence[Instance]) -> list[str]:
        mean = fmean(x.scores(name).scores(maximize=False).mean() for x in own)
        return [str(sum(math.isfinite(x.time(name)) for x in own)), _fixed(mean, 3)]

    quantity = quantity_of(findings)
    yield _table(
        findings,
        "solved",
        f"The instances that most of an algorithm's runs solved, and the mean {quantity}.",
        ["problem", "instances"],
        ["solved", "time"],
        _by_problem(findings, instances),
        of_group,
    )
    if not brief:
        caption = f"The runs that solved each instance, and the mean {quantity}."
        rows = [([x.name], [x]) for x in instances]
        yield _table(findings, "instances", caption, ["instance"], ["solved", "time"], rows, of_one)


def _by_problem(
    findings: Findings, instances: Sequence[Instance]
) -> list[tuple[list[str], list[Instance]]]:
    groups: dict[str, list[Instance]] = {}
    for x in instances:
        groups.setdefault(findings.printed(x.problem), []).append(x)
    rows = [*groups.items(), *([("all", list(instances))] if len(groups) > 1 else [])]
    return [([name, str(len(own))], own) for name, own in rows]


def _table(
    findings: Findings,
    name: str,
    caption: str,
    keys: Sequence[str],
    columns: Sequence[str],
    rows: Sequence[tuple[Sequence[str], Sequence[Instance]]],
    cells: _Cells,
) -> Table:
    assert findings.grid is not None
    algorithms = findings.grid.algorithms

    def of(algorithm: str, own: Sequence[Instance]) -> list[str]:
        """A mean over fewer instances than the others' would mislead."""
        has_all = all(algorithm in x.runs for x in own)
        return cells(algorithm, own) if has_all else [""] * len(columns)

    return Table(
        name=name,
        caption=caption,
        header=[*keys, *list(columns) * len(algorithms)],
        groups=[*[""] * len(keys), *(findings.printed(x) for x in algorithms for _ in columns)],
        rows=[[*start, *(cell for x in algorithms for cell in of(x, own))] for start, own in rows],
        align="l" + "r" * (len(keys) - 1 + len(columns) * len(algorithms)),
        keys=len(keys),
    )


def _mean(values: Sequence[float]) -> float:
    return fmean(values) if values else math.nan


def _fixed(number: float, decimals: int = 2) -> str:
    return "" if math.isnan(number) else fixed(number, decimals)


def _hits(outcomes: Sequence[Outcome]) -> str:
    hits, runs, lost = (sum(getattr(x, key) for x in outcomes) for key in ("hits", "runs", "lost"))
    return f"{hits}/{runs}" + (f" [{lost}]" if lost else "")
