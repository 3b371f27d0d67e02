"""The field's table: each algorithm's result on each problem, with a sign for each verdict."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from eet_bench.core.samples import standardize, varies
from eet_bench.measures.scoring import Need
from eet_bench.model.notes import on_problem
from eet_bench.model.numbers import (
    digits_to_tell_apart,
    fixed,
    from_to,
    grouped,
    number,
    percent,
    scientific,
)
from eet_bench.model.samples import quantile
from eet_bench.report.blocks import Best, Table
from eet_bench.report.findings import Findings
from eet_bench.report.sections.answer import quantity_of
from eet_bench.report.sections.presets import as_cec, as_platemo
from eet_bench.report.sections.signs import Signs
from eet_bench.report.sections.unmeasured import Unmeasured, legend_of
from eet_bench.suite.across import mean_rank, shown_best
from eet_bench.suite.grid import Grid

_RUNS_FOR_A_SPREAD = 5  # On a screen.
_EASY_TO_COUNT = 8  # Problems, on a screen.
_PUBLISHED = " Publ. marks a published mean (sd), which enters no test or rank."


def results_tables(findings: Findings, *, brief: bool = False) -> Iterator[Table]:
    """If `brief`, for a terminal: numbers are short, and only the main tables come."""
    if findings.grid is None:
        return
    grid = _as_shown(findings)
    digits = None if brief else findings.layout.digits
    if len(grid.problems) == 1 and (brief or not findings.layout.preset):
        yield _one_problem_table(findings, grid, grid.problems[0], digits)
        return
    signs = Signs.of(findings)
    table = _with_published(_suite_table(findings, grid, signs, digits), findings, grid, digits)
    if brief or not findings.layout.preset:
        yield table
    elif findings.layout.preset == "platemo":
        yield as_platemo(table, findings, signs)
    else:
        means = {x: signed_cells(findings, signs, x, digits) for x in grid.problems}
        spreads = {
            (name, x): spread
            for x in grid.problems
            for name, (_, spread, _) in _cells(findings, grid, x, digits).items()
        }
        yield as_cec(table, findings, means, spreads)
    if not brief:
        yield from _by_kind_of_problem(findings, grid, signs)
        yield from _other_pairs(findings, grid, signs)
    yield from _rates(findings, grid)


def _as_shown(findings: Findings) -> Grid:
    assert findings.grid is not None
    if findings.layout.preset == "cec":
        return replace(findings.grid, average="mean")
    usual = "mean" if findings.published else findings.grid.average
    return replace(findings.grid, average=findings.layout.cells or usual)


def signed_cells(
    findings: Findings,
    signs: Signs,
    problem: str,
    digits: int | None,
    *,
    with_spread: bool = False,
) -> dict[str, str]:
    """Return each algorithm's result on a problem, with the sign of its verdict."""
    grid, texts = _as_shown(findings), {}
    cells, apart = _cells(findings, grid, problem, digits), Unmeasured(findings)
    for name in grid.algorithms:
        center, spread, best = cells.get(name, ("", "", False))
        center = "n/a" if (name, problem) in grid.not_applicable else center
        parts = (
            center,
            f"({spread})" if spread and with_spread else "",
            apart.mark(name, problem),
            signs.at(name, problem),
        )
        text = " ".join(filter(None, parts))
        texts[name] = Best(text) if best else text
    return texts


def _cells(
    findings: Findings, grid: Grid, problem: str, digits: int | None
) -> dict[str, tuple[str, str, bool]]:
    """By algorithm: the centre, the spread, and whether it is the best."""
    present = [name for name in grid.algorithms if len(grid.cells.get((name, problem), ()))]
    grid = Unmeasured(findings).left_out_of(grid, problem)
    centers = {name: grid.center(name, problem) for name in present}
    layout, scorer = findings.layout, findings.scorers.get(problem)
    places, decimals = layout.digits, layout.digits - 1
    is_plain = not digits or (findings.has_everyday_values and not layout.preset)
    in_percent = scorer is not None and scorer.needs(Need.BEST_KNOWN)
    enough = digits_to_tell_apart(list(centers.values()))

    best = (max if grid.rules[problem].maximize else min)(centers.values(), default=0.0)
    eligible = present if len(set(centers.values())) > 1 else []
    tested = findings.comparisons_on.get(problem, [])
    if tested or any(findings.comparisons_on):  # Then a lower number is not enough.
        eligible = [name for name in eligible if name == shown_best(tested, present)]
    cells = {}
    for name, center in centers.items():
        sample, scores = grid.cells[name, problem], grid.scores(name, problem)
        text = grouped(center, digits or enough) if is_plain else layout.number(center, places)
        text = fixed(center, decimals) if in_percent else text
        spread = ""
        if np.isinf(center) and (sample.censored.any() or sample.violations.any()):
            lacking = np.count_nonzero(sample.censored | (sample.violations > 0))
            text = "not reached" if sample.censored.any() else "no result"
            text += f" in {lacking}/{len(sample)}" if lacking < len(sample) else ""
        elif len(sample) > 1 and not (sample.censored.any() or grid.is_binary(problem)):
            size = _spread(scores, sample.weights, grid.average)
            spread = grouped(size, digits or 2) if is_plain else layout.spread(size, places)
            spread = fixed(size, decimals) if in_percent else spread
        near = center == best or abs(center - best) < grid.rules[problem].tolerance
        cells[name] = text, spread, near and name in eligible
    return cells


def _spread(scores: Any, weights: Any, average: str) -> float:
    if not varies(scores):
        return 0.0
    if average == "median":
        low, high = quantile(scores, 0.25, weights), quantile(scores, 0.75, weights)
        return 0.0 if low == high else high - low
    if not np.isfinite(scores).all():
        return np.inf
    unit = standardize(scores)
    return float(np.sqrt(np.cov(unit, aweights=weights)) * np.ptp(scores) / np.ptp(unit))


def direction_of(grid: Grid) -> str:
    ways = {grid.rules[problem].maximize for problem in grid.problems}
    return (
        "each problem has its own direction"
        if len(ways) > 1
        else f"{'higher' if ways.pop() else 'lower'} is better"
    )


def _shares(grid: Grid, name: str, problem: str) -> dict[str, float]:
    sample = grid.cells[name, problem]
    return {
        "feasible": float(np.average(sample.violations == 0, weights=sample.weights)),
        "reached": float(
            np.average(~sample.censored & (sample.violations == 0), weights=sample.weights)
        ),
    }


def _rate_kinds(grid: Grid) -> list[str]:
    falls_short = {
        "feasible": any(np.count_nonzero(x.violations) > x.failures for x in grid.cells.values()),
        "reached": any(x.censored.any() for x in grid.cells.values()) and not grid.is_penalized,
    }
    return [kind for kind, matters in falls_short.items() if matters]


def _one_problem_table(findings: Findings, grid: Grid, problem: str, digits: int | None) -> Table:
    rates, apart = _rate_kinds(grid), Unmeasured(findings)
    average = "mean" if grid.is_binary(problem) else grid.average
    rows = [
        [
            findings.printed(name),
            str(len(grid.cells[name, problem])),
            (Best if best else str)(f"{center} {apart.mark(name, problem)}".strip()),
            spread,
        ]
        + [percent(_shares(grid, name, problem)[kind]) for kind in rates]
        for name, (center, spread, best) in _cells(findings, grid, problem, digits).items()
    ]
    published = [
        [
            f"{findings.printed(name)} (publ.)",
            "",
            *_published(findings, name, problem, digits),
            *[""] * len(rates),
        ]
        for name, _ in findings.published
    ]
    where = on_problem(findings.printed(problem))
    return Table(
        name="results",
        caption=f"The {quantity_of(findings)}{where}; {direction_of(grid)}."
        + legend_of([findings])
        + (_PUBLISHED if published else ""),
        header=["algorithm", "runs", average, "IQR" if average == "median" else "sd", *rates],
        rows=[*rows, *published],
        align="l" + "r" * (3 + len(rates)),
    )


def _suite_table(findings: Findings, grid: Grid, signs: Signs, digits: int | None) -> Table:
    sizes = sorted({len(sample) for sample in grid.cells.values()} - {0}) or [1]
    with_spread = bool(digits) or sizes[-1] >= _RUNS_FOR_A_SPREAD
    cells = partial(signed_cells, findings, signs, digits=digits, with_spread=with_spread)
    rows = [[findings.printed(x), *cells(x).values()] for x in grid.problems]
    footer, legend = [], signs.legend if digits else signs.short_legend
    if signs.has_totals and (digits or len(grid.problems) > _EASY_TO_COUNT):
        footer.append([signs.key, *(signs.totals(x, grid.problems) for x in grid.algorithms)])
    if digits and any(overall := [signs.overall(name) for name in grid.algorithms]):
        footer.append(["overall", *overall])
        legend += signs.overall_legend
    if digits and any(ranks := _ranks(findings, grid, grid.problems)):
        footer.append(["mean rank", *ranks])
    what = {"median": "Median (IQR)", "mean": "Mean (sd)"}[grid.average]
    what = "Mean" if all(map(grid.is_binary, grid.problems)) else what
    what = what if with_spread else grid.average.capitalize()
    runs = from_to(sizes[0], sizes[-1])
    opening = f"{what} of the {quantity_of(findings)}{f' over {runs} runs' if digits else ''}"
    if sizes == [1]:
        opening = f"The {quantity_of(findings)}"
    return Table(
        name="results",
        caption=f"{opening}; {direction_of(grid)}. {legend}".strip() + legend_of([findings]),
        header=["problem", *map(findings.printed, grid.algorithms)],
        rows=rows,
        footer=footer,
        align="l" + "r" * len(grid.algorithms),
        best=_what_is_marked(findings) if signs.pairs else "the best",
    )


def _what_is_marked(findings: Findings) -> str:
    return f"one that {'looks' if findings.is_exploratory else 'is shown to be'} the best"


def _published(findings: Findings, name: str, problem: str, digits: int | None) -> list[str]:
    stated = findings.published.get((name, problem), (np.nan, np.nan))
    return [
        "" if np.isnan(x) else scientific(x, digits) if digits else number(x, usual)
        for x, usual in zip(stated, (3, 2), strict=True)
    ]


def _with_published(table: Table, findings: Findings, grid: Grid, digits: int | None) -> Table:
    def cell(name: str, problem: str) -> str:
        mean, sd = _published(findings, name, problem, digits)
        return f"{mean} ({sd})" if sd else mean

    names = list(dict.fromkeys(name for name, _ in findings.published))
    return replace(
        table,
        caption=table.caption + (_PUBLISHED if names else ""),
        header=[*table.header, *(f"{findings.printed(name)} (publ.)" for name in names)],
        rows=[
            [*row, *(cell(name, problem) for name in names)]
            for row, problem in zip(table.rows, grid.problems, strict=True)
        ],
        footer=[[*row, *[""] * len(names)] for row in table.footer],
        align=table.align + "r" * len(names),
    )


def _ranks(findings: Findings, grid: Grid, problems: Sequence[str]) -> list[str]:
    ranks = [findings.suite and mean_rank(findings.suite, x, problems) for x in grid.algorithms]
    return [fixed(rank, 2) if rank else "" for rank in ranks]


def _by_kind_of_problem(findings: Findings, grid: Grid, signs: Signs) -> Iterator[Table]:
    for title, labels in findings.groupings.items():
        groups: dict[str, list[str]] = defaultdict(list)
        for problem in (x for x in grid.problems if x in labels):
            groups[labels[problem]].append(problem)
        has_cells = signs.has_totals or any(_ranks(findings, grid, grid.problems))
        if not (has_cells and 1 < len(groups) < len(grid.problems)):
            continue
        rows = []
        for label, problems in groups.items():
            totals = (signs.totals(name, problems) for name in grid.algorithms)
            both = zip(_ranks(findings, grid, problems), totals, strict=True)
            rows.append(
                [label, str(len(problems)), *(f"{x} ({y})" if x and y else x or y for x, y in both)]
            )
        side = "of" if signs.from_subject else "against"
        counts = f"{signs.key} {side} {findings.printed(signs.subject)}"
        caption = f"Mean ranks by {title}; 1 is best."
        if not any(_ranks(findings, grid, grid.problems)):
            caption = f"By {title}, the {counts}."
        elif signs.has_totals:
            caption += f" In brackets, the {counts}."
        yield Table(
            name=f"by-{title}",
            caption=caption,
            header=[title, "problems", *map(findings.printed, grid.algorithms)],
            rows=rows,
            align="lr" + "r" * len(grid.algorithms),
        )


def _other_pairs(findings: Findings, grid: Grid, signs: Signs) -> Iterator[Table]:
    """If the main table's signs do not show them all."""
    if signs.leaves_pairs_out and signs.has_totals:
        for own in signs.by_first():
            yield Table(
                name=f"verdicts-{grid.algorithms.index(own.subject) + 1:02d}",
                caption=own.legend,
                header=["problem", *map(findings.printed, own.pairs)],
                rows=[
                    [findings.printed(p), *(own.at(name, p) for name in own.pairs)]
                    for p in grid.problems
                ],
                footer=[[own.key, *(own.totals(name, grid.problems) for name in own.pairs)]],
                align="l" + "r" * len(own.pairs),
            )


def _rates(findings: Findings, grid: Grid) -> Iterator[Table]:
    def rate(kind: str, name: str, problem: str) -> str:
        has_runs = len(grid.cells.get((name, problem), ()))
        return percent(_shares(grid, name, problem)[kind]) if has_runs else ""

    for kind in _rate_kinds(grid):
        what = "ended feasible" if kind == "feasible" else "reached the target"
        yield Table(
            name=kind,
            caption=f"The share of runs that {what}.",
            header=["problem", *map(findings.printed, grid.algorithms)],
            rows=[
                [findings.printed(p), *(rate(kind, name, p) for name in grid.algorithms)]
                for p in grid.problems
            ],
            align="l" + "r" * len(grid.algorithms),
        )
