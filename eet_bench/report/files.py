"""Every file of a report, by its path in the results folder."""

from eet_bench.report import blocks
from eet_bench.report.document import full
from eet_bench.report.figures.style import rendered
from eet_bench.report.findings import Findings
from eet_bench.report.formats import html, latex

_NEEDS = "% Needs \\usepackage{array,booktabs,longtable}\n"


def report_files(findings: Findings) -> dict[str, bytes]:
    document = list(full(findings))
    texts = {"report.tex": latex.to_document(findings.title, document)}
    pdfs, svgs = {}, {}
    for block in blocks.walk(document):
        if isinstance(block, blocks.Figure):
            pdfs[f"figures/{block.name}.pdf"], svgs[block.name] = rendered(block)
        elif isinstance(block, blocks.Table) and block.name:
            texts[f"tables/{block.name}.tex"] = _NEEDS + latex.table(block)
        elif isinstance(block, blocks.Cited):
            texts["methods.tex"] = latex.paragraph(block)
            texts["references.bib"] = latex.bibliography(block.keys)
    texts["report.html"] = html.to_page(findings.title, document, svgs)
    return pdfs | {path: text.encode() for path, text in texts.items()}
