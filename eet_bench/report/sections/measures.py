"""What is said of a study's further measures, and the table that has them all."""

from collections.abc import Iterable, Iterator, Sequence

from eet_bench.core.comparison import ComparisonRecord
from eet_bench.measures.scoring import name_of_measure
from eet_bench.model.seeds import digest
from eet_bench.model.text import slug
from eet_bench.report.blocks import Block, Paragraph, Table, relabeled
from eet_bench.report.findings import Findings
from eet_bench.report.sections import answer, decisions, race, suite
from eet_bench.report.sections.results import direction_of, results_tables, signed_cells
from eet_bench.report.sections.signs import Signs
from eet_bench.report.sections.unmeasured import legend_of
from eet_bench.suite.overall import Overall


def answers(findings: Findings, *, short: bool) -> Iterator[Block]:
    if not findings.others:
        return
    for other in findings.others:
        yield Paragraph(f"By the {answer.quantity_of(other)}:")
        if other.best:
            yield from race.answer(other)
        elif other.overall:
            yield from named_after(other, suite.overall(other.suite, other.printed, short=short))
            yield from answer.warnings_of(other.comparisons, other.printed)
        else:
            yield from answer.verdicts(other.comparisons, other.printed)
        yield from answer.cautions(other.warnings, other.printed)
    if findings.stopping and findings.stopping.adaptive and any(map(_is_open, findings.others)):
        yield Paragraph(
            "The first measure decided when to stop. To settle another, put it first: the stored "
            "runs are reused."
        )


def _is_open(findings: Findings) -> bool:
    if findings.best:
        return findings.best.needs_runs
    tested: Sequence[ComparisonRecord | Overall] = [
        x for x in findings.comparisons if not x.estimate_only
    ] or (findings.overall)
    return any(x.verdict == "inconclusive" for x in tested)


def named_after(findings: Findings, blocks: Iterable[Block]) -> Iterator[Block]:
    """Give tables and figures the measure's name, so that none overwrites another's."""
    name, title = name_of_measure(findings.scorers), answer.quantity_of(findings)
    ending = slug(name) or digest(name)[:8]
    return relabeled(
        blocks, lambda x: f"{x}-{ending}", lambda x: x if title in x else f"By the {title}. {x}"
    )


def tables(findings: Findings) -> Iterator[Block]:
    """Yield each further measure's main tables."""
    for other in findings.others:
        yield from named_after(other, [*results_tables(other), decisions.comparisons_table(other)])


def side_by_side(findings: Findings) -> Iterator[Table]:
    if not (findings.others and findings.grid):
        return
    every, grid, printed = [findings, *findings.others], findings.grid, findings.printed
    signs = [Signs.of(x) for x in every]
    rows = []
    for problem in grid.problems:
        columns = [
            signed_cells(x, y, problem, findings.layout.digits)
            for x, y in zip(every, signs, strict=True)
        ]
        rows += [[printed(problem), printed(x), *(c[x] for c in columns)] for x in grid.algorithms]
    footer = [
        ["overall", printed(name), *cells]
        for name in grid.algorithms
        if any(cells := [x.overall(name) for x in signs])
    ]
    names = [name_of_measure(x.scorers) for x in every]
    ways = [
        f"{name}: {direction_of(x.grid)}" for name, x in zip(names, every, strict=True) if x.grid
    ]
    average = findings.layout.cells or grid.average
    are_rates = any(
        s.boolean and s.has_finished_runs for x in every if x.grid for s in x.grid.cells.values()
    )
    rates = ", or for successes their rate" if are_rates else ""
    legend = signs[0].legend.replace("the column's", "the row's") + (
        signs[0].overall_legend if footer else ""
    )
    yield Table(
        name="measures",
        caption=f"The {average} of each measure{rates} ({'; '.join(ways)}). {legend}".strip()
        + legend_of(every),
        header=["problem", "algorithm", *names],
        rows=rows,
        footer=footer,
        align="ll" + "r" * len(every),
    )
