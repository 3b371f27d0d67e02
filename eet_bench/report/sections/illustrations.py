"""Which figures a report has, and what their captions say."""

import math
from collections.abc import Iterator
from dataclasses import replace
from functools import partial

from eet_bench.core.policy import Policy
from eet_bench.measures.scoring import Need
from eet_bench.report.blocks import Block, Figure, Fold, Paragraph, file_name
from eet_bench.report.figures import across, race
from eet_bench.report.figures.named import draw
from eet_bench.report.figures.problem import convergence_grid, has_course, problem_figure
from eet_bench.report.findings import Findings
from eet_bench.report.instances import are_times, instances_of
from eet_bench.report.sections.anytime import anytime_in, targets_of
from eet_bench.report.sections.decisions import looks_of
from eet_bench.report.sections.methods.fronts import FRONT_SOURCES
from eet_bench.suite.across import MOST_PAIRS
from eet_bench.suite.grid import Grid

_MOST_PROBLEMS = 50
_MOST_PANELS = 8
_UNFOLDED = 4
_CURVES_IN_A_GRID = 20


def _named(findings: Findings, name: str, file: str, caption: str, *, wide: bool = False) -> Figure:
    return Figure(
        name=file, caption=caption, draw=partial(draw, findings, name, None, None), wide=wide
    )


def of_many(findings: Findings) -> Iterator[Block]:
    named, studies = partial(_named, findings), findings.grid_studies
    if findings.is_race and findings.best and findings.stopping and findings.stopping.adaptive:
        is_cut = len(findings.best.entrants) > race.MOST_ENTRANTS
        some = f" The last {race.MOST_ENTRANTS} to stop are shown." if is_cut else ""
        yield named("race", "race", f"The race: how long each algorithm ran.{some}")
    if studies:
        caption = (
            "The share of the grid's runs that a value's runs beat, on average over the other "
            "parameters and the problems, with its interval. Higher is better."
        )
        yield named("effects", "effects", caption, wide=len(findings.effects) > 3)
    if pairs := race.pairs_in(studies):
        caption = "The share of the grid's runs that each pair of values beats. Higher is better."
        yield named("grid", "grid", caption, wide=len(pairs) > 1)


def _foremost(findings: Findings) -> Findings:
    """Return the findings with only as many of a race's algorithms as curves can be told apart."""
    if not (findings.best and findings.grid):
        return findings
    kept = {x.algorithm for x in findings.best.entrants[:_MOST_PANELS]}
    algorithms = tuple(x for x in findings.grid.algorithms if x in kept)
    return replace(
        findings,
        grid=replace(findings.grid, algorithms=algorithms),
        comparisons=[x for x in findings.comparisons if {x.a, x.b} <= kept],
        runs={cell: x for cell, x in findings.runs.items() if cell[0] in kept},
    )


def overview(findings: Findings) -> Iterator[Block]:
    if findings.best and len(findings.best.entrants) > _MOST_PANELS:
        yield Paragraph(
            f"From here on, a problem's figures show the {_MOST_PANELS} algorithms that did best."
        )
    named, findings = partial(_named, findings), _foremost(findings)
    suite, grid = findings.suite, findings.grid
    if suite and suite.overall:
        some = " Not every pair is shown." if suite.overall[MOST_PAIRS:] else ""
        stage = "Before tuning. " if findings.tuned else ""
        yield named(
            "overall",
            "overall",
            f"{stage}Each problem's delta as a circle, and below them their mean with its "
            "interval; to the "
            f"right favours the first named. Grey is the margin of equivalence.{some}",
        )
    yield from _forest(findings)
    if suite and len(suite.mean_ranks or ()) > 2 and not suite.ranking.misleads:
        caption = (
            "Mean ranks, the best on the left. A bar joins algorithms that Nemenyi's test cannot "
            "tell apart, which does not show them to be equal."
        )
        cyclic = " Some wins form a cycle, so this is no true order." if suite.cycles else ""
        yield named("ranks", "critical-differences", caption + cyclic)
    if suite and suite.profiles and grid and len(grid.problems) > _UNFOLDED and grid.algorithms[2:]:
        caption = "Performance profiles of the typical result on each problem. Higher is better."
        yield named("profiles", "profiles", caption)
    if anytime := anytime_in(findings):
        caption = f"The share of 51 targets, {targets_of(findings)}, that runs have reached."
        yield named("ecdf", "ecdf", caption)
        if anytime.over_budget:
            caption = (
                "The overall delta in error, had the runs stopped early; above 0 favours the first "
                "named. A pair's band holds at all budgets together."
            )
            yield named("budget", "budget", caption)
    instances, of_times = instances_of(findings), are_times(findings)
    has_gaps = all(
        x.needs(Need.VALUE) and x.measure.kind != "time" for x in findings.scorers.values()
    )
    if len({x.size for x in instances} - {None}) > 1 and (of_times or has_gaps):
        what = "time" if of_times else "gap to the best value that is known"
        caption = f"The mean {what} on each instance against its size, and the mean at each size."
        if not of_times and any(x.outcome(name, 1).lost for x in instances for name in x.runs):
            caption += " Runs without a value are left out, which flatters their algorithm."
        yield named("scaling", "scaling", caption)
    if of_times and len(instances) > 1:
        caption = "The instances that each algorithm's median run solves within a time."
        yield named("cactus", "cactus", caption)
        caption = "The median time on each instance. On the dotted limit, it was not solved."
        yield named("scatter", "scatter", caption)
    if grid:
        yield from _convergence(findings, grid)


def _forest(findings: Findings) -> Iterator[Figure]:
    comparisons, note = findings.comparisons, ""
    pairs = list(dict.fromkeys((x.a, x.b) for x in comparisons))
    if len(pairs) > _MOST_PANELS and len({x.problem for x in comparisons}) > 1:
        pairs, note = pairs[:_MOST_PANELS], f" The first {_MOST_PANELS} pairs are shown."
        comparisons = [x for x in comparisons if (x.a, x.b) in pairs]
    if len(comparisons) > 1:
        caption = (
            "Each delta with its interval; to the right favours the first named. Grey is the "
            f"margin of equivalence.{note}"
        )
        yield Figure(name="forest", caption=caption, draw=partial(across.forest, comparisons))


def _convergence(findings: Findings, grid: Grid) -> Iterator[Figure]:
    has_traces = {
        problem
        for (_, problem), runs in findings.runs.items()
        if any(has_course(x, findings.scorers.get(problem)) for x in runs)
    }
    traced = [problem for problem in grid.problems if problem in has_traces]
    shown = traced[:_MOST_PROBLEMS] if len(traced) > _UNFOLDED else []
    figures = math.ceil(len(shown) / _CURVES_IN_A_GRID)
    for number in range(figures):
        size = 4 * math.ceil(len(shown) / figures / 4)
        caption = f"The median {_followed(findings, shown[0])}, with its quartiles."
        if number + 1 == figures and len(shown) < len(traced):
            caption += f" Only the first {len(shown)} problems are drawn."
        yield Figure(
            name=f"convergence-{number + 1:02d}",
            caption=caption,
            draw=partial(convergence_grid, findings, grid, shown[number * size :][:size]),
        )


def _followed(findings: Findings, problem: str) -> str:
    scorer = findings.scorers[problem]
    return f"{scorer.measure.title} over the budget" if scorer.scale else "best objective so far"


def _fronts(findings: Findings, number: int) -> Iterator[Figure]:
    """`findings` are those of one problem."""
    ((problem, scorer),) = findings.scorers.items()
    assert scorer.scale is not None
    title = findings.printed(problem)
    opening = f"{title}: the" if title else "The"
    captions = {
        "front": f"{opening} front of each algorithm's median run by {scorer.measure.title}. "
        f"Grey is {FRONT_SOURCES[scorer.scale.source]}.",
        "attainment": f"{opening} region that half of an algorithm's runs attain, in a band from "
        "any run to all. Next, where one attains a point in a larger share of its runs than "
        "another; this is no test.",
    }
    for name in ("front", "attainment")[: 1 + (len(scorer.scale.ideal) == 2)]:
        yield Figure(
            name=file_name(name, number, title),
            caption=captions[name],
            draw=partial(draw, findings, name, problem, None),
            portable=True,
        )


def problems(findings: Findings, *, with_fronts: bool) -> Iterator[Block]:
    findings = _foremost(findings)
    grid = findings.grid
    if grid is None or all(len(sample) < 2 for sample in grid.cells.values()):
        return
    for number, problem in enumerate(grid.problems[:_MOST_PROBLEMS], start=1):
        title = findings.printed(problem)
        caption = f"{f'{title}: the' if title else 'The'} runs, with their quartiles."
        runs = [run for name in grid.algorithms for run in findings.runs.get((name, problem), ())]
        if any(
            sample.censored.any() for (_, where), sample in grid.cells.items() if where == problem
        ):
            caption += (
                f" A cross {'solved nothing' if grid.is_penalized else 'did not reach the target'}."
            )
        scorer = findings.scorers.get(problem)
        if any(has_course(run, scorer) for run in runs):
            to_target = findings.scorers[problem].measure.curve == "arrivals"
            caption += (
                " Next, arrivals at the target."
                if to_target
                else f" Next, the median {_followed(findings, problem)}, with its quartiles."
            )
        if any(x.problem == problem and len(looks_of(x)) > 1 for x in findings.comparisons):
            caption += " Last, delta and its interval at each analysis, with the margin in grey."
        part, its_grid = _only(findings, grid, problem)
        figure = Figure(
            name=file_name("problem", number, title),
            caption=caption,
            draw=partial(problem_figure, part, its_grid, problem),
            portable=True,
        )
        figures = [figure]
        if with_fronts and scorer and scorer.scale:
            figures += _fronts(replace(part, grid=its_grid), number)
        yield from figures if len(grid.problems) <= _UNFOLDED else [Fold(title, figures)]
    if len(grid.problems) > _MOST_PROBLEMS:
        yield Paragraph(f"Only the first {_MOST_PROBLEMS} problems are drawn.")


def _only(findings: Findings, grid: Grid, problem: str) -> tuple[Findings, Grid]:
    part = Findings(
        title=findings.title,
        policy=Policy(),
        comparisons=[x for x in findings.comparisons if x.problem == problem],
        runs={cell: runs for cell, runs in findings.runs.items() if cell[1] == problem},
        scorers={name: x for name, x in findings.scorers.items() if name == problem},
        quantity=findings.quantity,
        baseline=findings.baseline,
        layout=findings.layout,
    )
    cells = {cell: sample for cell, sample in grid.cells.items() if cell[1] == problem}
    return part, replace(grid, problems=(problem,), cells=cells)
