"""Which figures a report has, and what their captions say."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

from eet_bench.core.policy import Policy
from eet_bench.report.blocks import Block, Figure, Fold, Paragraph, file_name
from eet_bench.report.figures import across
from eet_bench.report.figures.problem import problem_figure
from eet_bench.report.findings import Findings
from eet_bench.report.sections.decisions import looks_of
from eet_bench.suite.grid import Grid

_MOST_PROBLEMS = 50
_MOST_PANELS = 8
_UNFOLDED = 4


def overview(findings: Findings) -> Iterator[Block]:
    comparisons, suite = findings.comparisons, findings.suite
    pairs = list(dict.fromkeys((x.a, x.b) for x in comparisons))
    note = ""
    if len(pairs) > _MOST_PANELS and len({x.problem for x in comparisons}) > 1:
        pairs, note = pairs[:_MOST_PANELS], f" The first {_MOST_PANELS} pairs are shown."
        comparisons = [x for x in comparisons if (x.a, x.b) in pairs]
    if len(comparisons) > 1:
        caption = (
            "Each delta with its interval; to the right favours the first named. Grey is the "
            f"margin of equivalence.{note}"
        )
        yield Figure(name="forest", caption=caption, draw=partial(across.forest, comparisons))
    if suite and suite.mean_ranks and suite.critical_difference and len(suite.mean_ranks) > 2:
        yield Figure(
            name="critical-differences",
            caption=(
                "Mean ranks, the best on the left. A bar joins algorithms that Nemenyi's test "
                "cannot tell apart, which does not show them to be equal."
            )
            + " Some wins form a cycle, so this is no true order." * bool(suite.cycles),
            draw=partial(across.critical_differences, suite.mean_ranks, suite.critical_difference),
        )
    if suite and suite.profiles and findings.grid and len(findings.grid.problems) > _UNFOLDED:
        caption = "Performance profiles of the typical result on each problem. Higher is better."
        yield Figure(
            name="profiles",
            caption=caption,
            draw=partial(across.performance_profiles, suite.profiles),
        )


def problems(findings: Findings) -> Iterator[Block]:
    grid = findings.grid
    if grid is None or all(len(sample) < 2 for sample in grid.cells.values()):
        return
    for number, problem in enumerate(grid.problems[:_MOST_PROBLEMS], start=1):
        caption = f"{f'{problem}: the' if problem else 'The'} runs, with their quartiles."
        runs = [run for name in grid.algorithms for run in findings.runs.get((name, problem), ())]
        if any(
            sample.censored.any() for (_, where), sample in grid.cells.items() if where == problem
        ):
            caption += " A cross did not reach the target."
        if any(run.front for run in runs):
            caption += " Next, the front of each algorithm's median run."
        elif any(run.trace for run in runs):
            to_target = findings.measures[problem].name in ("time_to_target", "success")
            caption += (
                " Next, arrivals at the target."
                if to_target
                else " Next, the median best so far, with its quartiles."
            )
        if any(x.problem == problem and len(looks_of(x)) > 1 for x in findings.comparisons):
            caption += " Last, delta and its interval at each look, with the margin in grey."
        figure = Figure(
            name=file_name("problem", number, problem),
            caption=caption,
            draw=partial(problem_figure, *_only(findings, grid, problem), problem),
            portable=True,
        )
        yield figure if len(grid.problems) <= _UNFOLDED else Fold(problem, [figure])
    if len(grid.problems) > _MOST_PROBLEMS:
        yield Paragraph(f"Only the first {_MOST_PROBLEMS} problems are drawn.")


def _only(findings: Findings, grid: Grid, problem: str) -> tuple[Findings, Grid]:
    part = Findings(
        title=findings.title,
        policy=Policy(),
        comparisons=[x for x in findings.comparisons if x.problem == problem],
        runs={cell: runs for cell, runs in findings.runs.items() if cell[1] == problem},
        measures={name: x for name, x in findings.measures.items() if name == problem},
        quantity=findings.quantity,
    )
    cells = {cell: sample for cell, sample in grid.cells.items() if cell[1] == problem}
    return part, replace(grid, problems=(problem,), cells=cells)
