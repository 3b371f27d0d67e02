"""The answer: verdicts in sentences, each with its warnings, and the table of results."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np

from eet_bench.adapters.measures import TITLES
from eet_bench.core.comparison import ComparisonRecord
from eet_bench.core.samples import standardize, varies
from eet_bench.core.verdict import margin_in_words
from eet_bench.model.numbers import count, digits_to_tell_apart, listing, number, percent
from eet_bench.model.samples import quantile
from eet_bench.report.blocks import Best, Block, Caution, Paragraph, Table
from eet_bench.report.findings import Findings, setting_differences
from eet_bench.suite.across import tally
from eet_bench.suite.grid import Grid

MARKS = {"better": "+", "worse": "\u2212", "equivalent": "=", "inconclusive": "?"}
SPELLED_OUT = 12  # With more comparisons than this, the answer gives tallies instead.
_WARNINGS_SHOWN = 8


def title_of(comparison: ComparisonRecord) -> str:
    pair = f"{comparison.a} against {comparison.b}"
    if comparison.stage:
        pair = (
            f"{comparison.a}, tuned against its default"
            if comparison.stage == "gain"
            else f"{pair}, {comparison.stage}"
        )
    return f"{pair} on {comparison.problem}" if comparison.problem else pair


def verdicts(comparisons: Sequence[ComparisonRecord], *, lead: bool = True) -> Iterator[Block]:
    """A warning that holds for several comparisons is given once, and says for which."""
    holders: dict[str, list[ComparisonRecord]] = defaultdict(list)
    for comparison in comparisons:
        for warning in comparison.warnings:
            holders[warning].append(comparison)
    if any(x.estimate_only for x in comparisons):
        yield Paragraph(
            "The question is about the suite, so each problem has an estimate and no verdict. "
            'For verdicts, set question = "each": it reuses these runs.'
        )
    elif len(comparisons) <= SPELLED_OUT:
        for comparison in comparisons:
            yield Paragraph(comparison.sentence, lead=lead)
            yield from (Caution(text) for text in comparison.warnings if len(holders[text]) == 1)
        holders = {text: found for text, found in holders.items() if len(found) > 1}
    else:
        for row in tally(comparisons)[: 3 * SPELLED_OUT]:
            parts = [f"{verdict} on {row[verdict]}" for verdict in MARKS if row[verdict]]
            yield Paragraph(f"{row['a']} against {row['b']}: {listing(parts)}.", lead=lead)
    kinds: dict[str, list[str]] = defaultdict(list)
    for text in holders:  # In a long list, warnings that begin alike differ only in their figures.
        kinds[text if len(holders) <= _WARNINGS_SHOWN else re.sub(r"\d+", "", text)[:24]].append(
            text
        )
    for first, *others in kinds.values():
        alike = f" ({len(others)} more like this stand beside their comparisons in the report.)"
        yield Caution(f"{_scope(holders[first], comparisons)}: {first}{alike * bool(others)}")


def _scope(found: Sequence[ComparisonRecord], everyone: Sequence[ComparisonRecord]) -> str:
    if len(found) == len(everyone):
        return "In every comparison"
    if len(found) > 3:
        return f"In {len(found)} of {len(everyone)} comparisons"
    if len({(x.a, x.b, x.stage) for x in everyone}) == 1:
        return f"On {listing([x.problem for x in found])}"
    return f"For {'; '.join(map(title_of, found))}"


def promise(findings: Findings) -> Iterator[Block]:
    """Where it is weaker than the default's."""
    verdicts = sum(not x.estimate_only for x in findings.comparisons)
    if findings.correction == "fdr" and verdicts > 1:
        yield Paragraph(
            "These verdicts hold the false discovery rate, which is a weaker promise than "
            "Holm's: on average at most "
            f"{percent(findings.policy.alpha)} of the claimed differences are false, and "
            "likewise of the "
            "claimed equivalences. A large table may well hold a false one."
        )


def next_step(findings: Findings) -> Iterator[Block]:
    if findings.next_runs is None:
        return
    if not findings.next_runs:
        yield Paragraph("Stop: every comparison is settled, or has had its last look.", lead=True)
    wanted: dict[tuple[int, str], list[str]] = defaultdict(list)
    for more in findings.next_runs:
        wanted[more.add, more.problem].append(more.algorithm)
    for (add, problem), algorithms in wanted.items():
        where = f" on {problem}" * bool(problem)
        yield Paragraph(f"Add {count(add, 'more run')} of {listing(algorithms)}{where}.", lead=True)


def quantity_of(findings: Findings) -> str:
    titles = dict.fromkeys(TITLES[measure.name] for measure in findings.measures.values())
    return listing(list(titles)) or findings.quantity or "result"


def results_tables(findings: Findings) -> Iterator[Block]:
    grid = findings.grid
    if grid is None:
        return
    if len(grid.problems) == 1:
        yield _one_problem_table(findings, grid, grid.problems[0])
    else:
        yield from _suite_tables(findings, grid)


def _cells(findings: Findings, grid: Grid, problem: str) -> dict[str, tuple[str, str, bool]]:
    """By algorithm: the centre, the spread, and whether it is the best."""
    present = [name for name in grid.algorithms if len(grid.cells.get((name, problem), ()))]
    centers = {name: grid.center(name, problem) for name in present}
    digits = digits_to_tell_apart(list(centers.values()))
    best = (max if grid.rules[problem].maximize else min)(centers.values(), default=0.0)
    cyclic = findings.suite and any(cycle.problem == problem for cycle in findings.suite.cycles)
    # A median over instances of unlike size says little of who is best.
    pooled = any(grid.cells[name, problem].instances is not None for name in present)
    has_best = not (cyclic or pooled) and len(set(centers.values())) > 1
    cells = {}
    for name, center in centers.items():
        sample, scores = grid.cells[name, problem], grid.scores(name, problem)
        text, spread = number(center, digits), ""
        if np.isinf(center) and (sample.censored.any() or sample.violations.any()):
            text = "not reached" if sample.censored.any() else "no result"
        elif len(sample) > 1 and not (sample.censored.any() or grid.is_binary(problem)):
            spread = number(_spread(scores, grid.average), 2)
        near = center == best or abs(center - best) < grid.rules[problem].tolerance
        cells[name] = text, spread, has_best and near
    return cells


def _spread(scores: Any, average: str) -> float:
    if not varies(scores):
        return 0.0
    if average == "median":
        low, high = quantile(scores, 0.25), quantile(scores, 0.75)
        return 0.0 if low == high else high - low
    if not np.isfinite(scores).all():
        return np.inf
    unit = standardize(scores)
    return float(unit.std(ddof=1) * np.ptp(scores) / np.ptp(unit))


def _direction(grid: Grid) -> str:
    ways = {grid.rules[problem].maximize for problem in grid.problems}
    return (
        "each problem has its own direction"
        if len(ways) > 1
        else f"{'higher' if ways.pop() else 'lower'} is better"
    )


def _shares(grid: Grid, name: str, problem: str) -> dict[str, float]:
    sample = grid.cells[name, problem]
    return {
        "feasible": float((sample.violations == 0).mean()),
        "reached": float((~sample.censored & (sample.violations == 0)).mean()),
    }


def _rate_kinds(grid: Grid) -> list[str]:
    samples = grid.cells.values()
    return ["feasible"] * any(x.violations.any() for x in samples) + ["reached"] * any(
        x.censored.any() for x in samples
    )


def _one_problem_table(findings: Findings, grid: Grid, problem: str) -> Table:
    rates = _rate_kinds(grid)
    average = "mean" if grid.is_binary(problem) else grid.average
    rows = [
        [name, str(len(grid.cells[name, problem])), Best(center) if best else center, spread]
        + [percent(_shares(grid, name, problem)[kind]) for kind in rates]
        for name, (center, spread, best) in _cells(findings, grid, problem).items()
    ]
    return Table(
        name="results",
        caption=f"The {quantity_of(findings)}{f' on {problem}' * bool(problem)}; "
        f"{_direction(grid)}.",
        header=["algorithm", "runs", average, "IQR" if average == "median" else "sd", *rates],
        rows=rows,
        align="l" + "r" * (3 + len(rates)),
    )


def _suite_tables(findings: Findings, grid: Grid) -> Iterator[Block]:
    estimates = any(x.estimate_only for x in findings.comparisons)
    marks = {
        (x.a, x.b, x.problem): f"[{x.delta + 0.0:+.2f}]" if estimates else MARKS[x.verdict]
        for x in findings.comparisons
        if x.problem
    }
    pairs = list(dict.fromkeys((a, b) for a, b, _ in marks))
    rivals = {b for _, b in pairs}
    baseline = rivals.pop() if len(rivals) == 1 else ""
    rows = []
    for problem in grid.problems:
        cells, row = _cells(findings, grid, problem), [problem]
        for name in grid.algorithms:
            center, spread, best = cells.get(name, ("", "", False))
            text = (
                f"{center}{f' ({spread})' * bool(spread)} "
                f"{marks.get((name, baseline, problem), '')}"
            ).strip()
            row.append(Best(text) if best else text)
        rows.append(row)
    key = "/".join(MARKS.values())

    def totals(a: str, b: str) -> str:
        counts = Counter(marks.get((a, b, problem)) for problem in grid.problems)
        return "/".join(str(counts[mark]) for mark in MARKS.values()) if (a, b) in pairs else ""

    legend = (
        f"+ better, \u2212 worse, = equivalent ({margin_in_words(findings.policy.margin)}), ? "
        "inconclusive."
    )
    if estimates:
        legend = "in brackets is the estimate of delta, which is no verdict."
    what = (
        {"median": "Median (IQR)", "mean": "Mean (sd)"}[grid.average]
        if any(len(x) > 1 for x in grid.cells.values())
        else "Value"
    )
    yield Table(
        name="results",
        caption=f"{what} of the {quantity_of(findings)}; {_direction(grid)}."
        + f" Against {baseline}: {legend}" * bool(baseline),
        header=["problem", *grid.algorithms],
        rows=rows,
        footer=[key, *(totals(name, baseline) for name in grid.algorithms)]
        if baseline and not estimates
        else (),
        align="l" + "r" * len(grid.algorithms),
    )
    for a in dict.fromkeys(a for a, _ in pairs) if not baseline else ():
        others = [b for first, b in pairs if first == a]
        yield Table(
            name=f"verdicts-{grid.algorithms.index(a) + 1:02d}",
            caption=f"{a} against each algorithm: {legend}",
            header=["problem", *others],
            rows=[[p, *(marks.get((a, b, p), "") for b in others)] for p in grid.problems],
            footer=() if estimates else [key, *(totals(a, b) for b in others)],
            align="l" + "r" * len(others),
        )
    for kind in _rate_kinds(grid):
        yield Table(
            name=kind,
            caption=(
                "The share of runs that "
                f"{'ended feasible' if kind == 'feasible' else 'reached the target'}."
            ),
            header=["problem", *grid.algorithms],
            rows=[
                [
                    p,
                    *(
                        percent(_shares(grid, a, p)[kind])
                        if len(grid.cells.get((a, p), ()))
                        else ""
                        for a in grid.algorithms
                    ),
                ]
                for p in grid.problems
            ],
            align="l" + "r" * len(grid.algorithms),
        )


def differences(settings: Mapping[str, Mapping[str, Any]]) -> Iterator[Table]:
    if rows := setting_differences(settings):
        yield Table(
            name="differences",
            caption="Every setting in which the algorithms differ, defaults included. A verdict is "
            "about all of them together.",
            header=["setting", *settings],
            rows=[
                [key, *(value_text(value) for value in row.values())] for key, row in rows.items()
            ],
            align="l" * (1 + len(settings)),
        )


def value_text(value: object) -> str:
    if isinstance(value, bool):
        return str(value).lower()
    text = "" if value is None else f"{value:.6g}" if isinstance(value, float) else str(value)
    return text if len(text) <= 60 else f"{text[:28]}...{text[-28:]}"
