"""The table of results as a field's reviewers know it."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial

from eet_bench.model.numbers import listing
from eet_bench.model.samples import quantile
from eet_bench.report.blocks import Table
from eet_bench.report.findings import Findings
from eet_bench.report.sections.signs import Signs

_OTHERWISE_IN_PLATEMO: dict[str | tuple[str, ...], str] = {  # By the start of a name.
    ("DC1", "DC3"): "other constraints",
    "C2DTLZ2": "another radius",
    "C3DTLZ4": "another definition",
    "WFG": "M + 9 variables by default, of which M - 1 are for position",
}


def as_platemo(table: Table, findings: Findings, signs: Signs) -> Table:
    """Return it with the numbers of objectives and variables, and with the subject last."""
    assert findings.grid is not None
    algorithms = findings.grid.algorithms
    subject = algorithms.index(signs.subject) + 1 if signs.subject else 0
    order = sorted(range(1, len(table.header)), key=lambda column: column == subject)

    described = [_described(findings, problem) for problem in findings.grid.problems]
    keys = [column for column in range(3) if not column or any(x[column] for x in described)]

    def arranged(start: Sequence[str], row: Sequence[str]) -> list[str]:
        return [*(start[column] for column in keys), *(row[column] for column in order)]

    above = ["", *(name for name, _, _ in described)]
    return replace(
        table,
        caption=" ".join([table.caption, *_unlike_platemo(findings)]),
        header=arranged(["Problem", "M", "D"], table.header),
        rows=[
            arranged(["" if name == before else name, *sizes], row)
            for (name, *sizes), before, row in zip(described, above, table.rows, strict=False)
        ],
        footer=[arranged([row[0], "", ""], row) for row in table.footer],
        align="lrr"[: len(keys)] + "l" * len(order),
        keys=len(keys),
    )


def _unlike_platemo(findings: Findings) -> Iterator[str]:
    """Say what keeps these numbers from standing beside those of a paper that used PlatEMO."""
    scorers = [x for x in findings.scorers.values() if x.scale]
    if not all(x.scale and x.scale.is_platemo for x in scorers):
        yield "The scale is not PlatEMO's."
    if findings.setup:
        if any(x.front != "final" for x in scorers):
            yield "These are of each run's archive, where PlatEMO scores the final population."
        names = dict.fromkeys(x.standard_name for x in findings.setup.problems.values())
        for start, difference in _OTHERWISE_IN_PLATEMO.items():
            if own := [name for name in names if name.startswith(start)]:
                yield f"PlatEMO has {listing(own)} with {difference}."


def _described(findings: Findings, problem: str) -> tuple[str, str, str]:
    every = findings.setup.problems if findings.setup else {}
    scorer, facts = findings.scorers.get(problem), every.get(problem)
    if facts is None:
        objectives = str(len(scorer.scale.ideal)) if scorer and scorer.scale else ""
        return (
            findings.printed(problem),
            objectives,
            findings.groupings.get("dimension", {}).get(problem, ""),
        )
    row = facts.standard_name, facts.n_obj, facts.dimension
    is_unique = [(x.standard_name, x.n_obj, x.dimension) for x in every.values()].count(row) == 1
    name = findings.layout.names.get(problem) or (is_unique and facts.standard_name) or problem
    return name, str(facts.n_obj), str(facts.dimension or "")


def as_cec(
    table: Table,
    findings: Findings,
    means: Mapping[str, Mapping[str, str]],
    spreads: Mapping[tuple[str, str], str],
) -> Table:
    """Return it with the competitions' five figures for each algorithm.

    `means` are by problem and algorithm, and have the signs.
    """
    grid, layout = findings.grid, findings.layout
    assert grid is not None
    size = 1 + len(grid.algorithms)  # Published columns follow.

    def figures(problem: str, name: str, _: str) -> list[str]:
        ends = ["", "", ""]
        if len(grid.cells.get((name, problem), ())):
            scores = grid.scores(name, problem)
            # More runs give a better best, so those of one problem rest on equally many.
            first = scores[: min(len(x) for (_, p), x in grid.cells.items() if p == problem and x)]
            best, worst = sorted((first.min(), first.max()), reverse=grid.rules[problem].maximize)
            median = quantile(scores, 0.5, grid.cells[name, problem].weights)
            ends = [layout.number(x, layout.digits) for x in (best, worst, median)]
        return [*ends, means[problem][name], spreads.get((name, problem), "")]

    def widened(row: Sequence[str], each: Callable[[str, str], list[str]]) -> list[str]:
        own = zip(grid.algorithms, row[1:size], strict=True)
        return [row[0], *(x for name, cell in own for x in each(name, cell)), *row[size:]]

    header = widened(table.header, lambda *_: ["best", "worst", "median", "mean", "sd"])
    return replace(
        table,
        caption=table.caption.replace("Mean (sd) of", "Best, worst, median, mean and sd of", 1),
        header=header,
        groups=widened(
            ["", *table.header[1:size], *[""] * len(table.header[size:])], lambda _, x: [x] * 5
        ),
        rows=[
            widened(row, partial(figures, problem))
            for row, problem in zip(table.rows, grid.problems, strict=True)
        ],
        footer=[widened(row, lambda _, cell: ["", "", "", cell, ""]) for row in table.footer],
        align="l" + "r" * (len(header) - 1),
    )
