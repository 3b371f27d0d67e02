"""The order of a report: the answer, then the table, then the evidence."""

from collections.abc import Iterator

from eet_bench.report.blocks import Block, Caution, Fold, Heading, Listing, Paragraph, Table
from eet_bench.report.findings import Findings
from eet_bench.report.sections import answer, decisions, suite
from eet_bench.report.sections.methods import methods


def _answer(findings: Findings) -> Iterator[Block]:
    yield from answer.next_step(findings)
    overall = list(suite.overall(findings.suite))
    if findings.account:
        yield from findings.account.answer(findings, overall)
    else:
        yield from overall
        yield from answer.verdicts(findings.comparisons, lead=not overall)
    yield from answer.promise(findings)
    yield from map(Caution, findings.warnings)


def brief(findings: Findings) -> Iterator[Block]:
    """What the terminal and a notebook show."""
    yield from _answer(findings)
    if len(findings.comparisons) == 1 and not findings.account:
        yield Paragraph(decisions.second_opinion(findings.comparisons[0]))
    tables = answer.results_tables(findings)
    yield from (x for x in tables if not (isinstance(x, Table) and x.name.startswith("verdicts")))
    if findings.suite:
        yield from suite.headline(findings.suite)


def full(findings: Findings) -> Iterator[Block]:
    from eet_bench.report.sections import illustrations

    yield Heading("Answer")
    yield from _answer(findings)
    yield from answer.results_tables(findings)
    for differences in answer.differences(findings.settings):
        few = len(differences.rows) <= answer.SPELLED_OUT
        yield differences if few else Fold("How the algorithms differ", [differences])
    if findings.suite and (findings.suite.summary or findings.suite.cycles):
        yield Heading("Across problems")
        yield from suite.headline(findings.suite)
        yield from suite.tests(findings.suite)
    yield Heading("Evidence")
    if findings.comparisons:
        table = decisions.comparisons_table(findings.comparisons)
        yield (
            table
            if len(findings.comparisons) <= answer.SPELLED_OUT
            else Fold("Every comparison", [table])
        )
    yield from illustrations.overview(findings)
    yield from illustrations.problems(findings)
    if findings.account:
        yield from findings.account.evidence()
    yield Heading("Methods")
    yield methods(findings)
    yield Heading("Decisions")
    steps = [*findings.steps]
    if findings.suite:
        steps += [
            *findings.suite.trace,
            *(findings.suite.summary.trace if findings.suite.summary else ()),
        ]
    if steps:
        yield Fold("The study as a whole", [decisions.steps_table(steps)])
    yield from map(decisions.overall_decisions, (findings.suite and findings.suite.overall) or ())
    yield from map(decisions.decisions_of, findings.comparisons)
    if findings.account:
        yield from map(decisions.decisions_of, findings.account.other_comparisons)
    if findings.provenance:
        yield Heading("Provenance")
        yield Table(header=["item", "value"], rows=list(findings.provenance.items()), align="lw")
    if findings.config_text:
        yield Fold("The resolved config", [Listing(findings.config_text)])
