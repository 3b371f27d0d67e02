"""A methods section that is ready for a paper. Each sentence comes from what the study did."""

from collections.abc import Iterable

from eet_bench.report.blocks import Cite, Cited
from eet_bench.report.findings import Findings
from eet_bench.report.sections.methods.analysis import analysis
from eet_bench.report.sections.methods.runs import runs
from eet_bench.report.sections.methods.setup import setup
from eet_bench.report.sections.standing import in_the_methods


def methods(findings: Findings, search: Iterable[str | Cite]) -> Cited:
    paragraphs = (
        setup(findings),
        search,
        runs(findings),
        analysis(findings),
        [*in_the_methods(findings), *(f"{x} " for x in findings.history.later_changes)],
    )
    return Cited([parts for parts in map(list, paragraphs) if parts])
