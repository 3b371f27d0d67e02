"""What is said of the runs on their way, and of the competitions' score."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from itertools import groupby

import numpy as np

from eet_bench.measures.scoring import Need
from eet_bench.model.layout import Printed
from eet_bench.model.numbers import fixed, formatted, from_to, listing, scientific
from eet_bench.report.blocks import Best, Block, Paragraph, Table
from eet_bench.report.findings import Findings
from eet_bench.suite.across import Suite, shown_best
from eet_bench.suite.anytime import Anytime, OverBudget
from eet_bench.suite.grid import Grid
from eet_bench.suite.running_time import RunningTime

_SPELLED_OUT = 6


def anytime_in(findings: Findings) -> Anytime | None:
    """None too if no run came within the easiest target, since every measure is then 0."""
    found = findings.suite and findings.suite.anytime
    return found if found and any(found.aocc.values()) else None


def targets_of(findings: Findings) -> str:
    are_gaps = {x.needs(Need.BEST_KNOWN) for x in findings.scorers.values()} or {False}
    nouns = [{False: "errors", True: "percentage gaps"}[x] for x in sorted(are_gaps)]
    return f"{' or '.join(nouns)} from 1e2 to 1e-8"


def anytime_blocks(findings: Findings, *, detailed: bool) -> Iterator[Block]:
    if not (findings.suite and findings.grid):
        return
    anytime = anytime_in(findings)
    if anytime or (_may_be_cec(findings) and findings.suite.u_score):
        yield _scores(findings, findings.grid, findings.suite, anytime)
    if anytime and 0 < len(anytime.over_budget) <= _SPELLED_OUT:
        name = findings.printed
        leads = (
            f"{name(x.a)} against {name(x.b)}: {_leads(x, name)}." for x in anytime.over_budget
        )
        yield Paragraph(" ".join(leads))
    if anytime and detailed and (table := _running_times(findings, anytime)).rows:
        yield table


def _may_be_cec(findings: Findings) -> bool:
    """The U-score is its competitions' own."""
    setup = findings.setup
    return (
        not setup
        or findings.layout.preset == "cec"
        or any(x.protocol for x in setup.problems.values())
    )


def _leads(pair: OverBudget, printed: Printed) -> str:
    names, parts = {1: printed(pair.a), -1: printed(pair.b)}, []
    for side, group in groupby(zip(pair.leaders, pair.budget_shares, strict=True), lambda x: x[0]):
        percents = [f"{share:.0%}" for _, share in group]
        if side:
            parts.append(f"{names[side]} leads at {from_to(percents[0], percents[-1])}")
    return f"{listing(parts)} of the budget" if parts else "neither is shown to lead at any budget"


def _marked(values: Mapping[str, float], spec: str, winner: str) -> dict[str, str]:
    """The highest is emphasised only if it is the winner's by the verdicts."""
    texts = {name: formatted(value, spec) for name, value in values.items()}
    best = formatted(max(values.values()), spec) if len(set(texts.values())) > 1 else None
    return {
        name: Best(text) if (name, text) == (winner, best) else text for name, text in texts.items()
    }


def _scores(findings: Findings, grid: Grid, suite: Suite, anytime: Anytime | None) -> Table:
    columns, caption = {}, ["Higher is better."]
    verdicts = suite.overall or (findings.comparisons if len(grid.problems) == 1 else ())
    winner = shown_best(verdicts, grid.algorithms)
    if anytime:
        reached = {name: shares[-1] for name, shares in anytime.ecdf.shares.items()}
        columns = {
            "AOCC": _marked(anytime.aocc, ".3f", winner),
            "targets": _marked(reached, ".1%", winner),
        }
        known = len(anytime.problems)
        where = (
            f", on the {known} problems whose errors are known"
            if known < len(grid.problems)
            else ""
        )
        caption.append(
            "AOCC is the area over the convergence curve, and targets the share reached of 51 "
            f"{targets_of(findings)}{where}.{_basis(anytime)}"
        )
    if _may_be_cec(findings) and suite.u_score:
        columns["U-score"] = _marked(suite.u_score, ".1f", winner)
        caption.append(
            "The U-score counts the runs of the others that an algorithm's runs beat, among "
            f"{from_to(*suite.u_score_runs)} of each on a problem."
        )
    if points := suite.cec2026:
        for place, part in enumerate(("speed", "accuracy")):
            columns[part] = {name: formatted(x[place], ".1f") for name, x in points.items()}
        columns["CEC 2026"] = _marked({name: sum(x) for name, x in points.items()}, ".1f", winner)
        columns["complexity"] = {name: _complexity(findings, name) for name in points}
        caption.append(
            "The score of CEC 2026 is the sum of speed and accuracy. Its complexity, where lower "
            "is better, is (T2 - T1) / T1: the time of the runs beyond that of their evaluations."
        )
    return Table(
        name="scores",
        caption=" ".join(caption),
        header=["algorithm", *columns],
        rows=[
            [findings.printed(name), *(column[name] for column in columns.values())]
            for name in grid.algorithms
        ],
        align="l" + "r" * len(columns),
    )


def _complexity(findings: Findings, algorithm: str) -> str:
    """Each function weighs alike, however many runs it had."""
    timed = (
        [(x.objective_seconds, x.seconds) for x in own if x.objective_seconds]
        for (name, _), own in findings.runs.items()
        if name == algorithm
    )
    if not (means := [np.mean(own, axis=0) for own in timed if own]):
        return "n/a"
    in_function, in_all = np.mean(means, axis=0)
    return fixed((in_all - in_function) / in_function, 2)


def _basis(anytime: Anytime) -> str:
    sizes = [x.runs for x in anytime.ert]
    read = ", read at the checkpoints only" if anytime.at_checkpoints else ""
    return f" From {from_to(min(sizes), max(sizes))} runs of each{read}." if sizes else ""


def _running_times(findings: Findings, anytime: Anytime) -> Table:
    assert findings.grid is not None
    by_problem: dict[str, list[RunningTime]] = defaultdict(list)
    for x in anytime.ert:
        by_problem[x.problem].append(x)
    rows, digits = [], min(findings.layout.digits, 2)
    for problem, own in by_problem.items():
        if not (reached := [x.target for x in own if 2 * x.successes >= x.runs]):
            continue
        cells = {x.algorithm: x for x in own if x.target == min(reached)}
        least, row = (
            min(x.ert for x in cells.values()),
            [findings.printed(problem), scientific(min(reached), 1)],
        )
        for x in (cells[name] for name in findings.grid.algorithms):
            ert, low, high = (scientific(value, digits) for value in (x.ert, *x.ci))
            text = f"{ert} ({low}, {high})" if x.successes else "not reached"
            row.append(Best(text) if x.ert == least else text)
        rows.append(row)
    left_out = (
        " Problems with no such target are left out." if len(rows) < len(anytime.problems) else ""
    )
    return Table(
        name="ert",
        best="the least, which is no test",
        caption="Expected running time (ERT) in evaluations, with its interval, to the hardest "
        "target that half of some algorithm's runs reached. The interval allows for failures too "
        f"rare to have been seen.{_basis(anytime)}{left_out}",
        header=["problem", "target", *map(findings.printed, findings.grid.algorithms)],
        rows=rows,
        align="lr" + "r" * len(findings.grid.algorithms),
    )
