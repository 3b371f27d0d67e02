"""Every file of a report, by its path in the results folder."""

from eet_bench.report import blocks
from eet_bench.report.document import full
from eet_bench.report.figures.style import rendered
from eet_bench.report.findings import Findings
from eet_bench.report.formats import html, latex

_NEEDS = "% Needs \\usepackage{array,booktabs,longtable}\n"
_FIGURES_PER_PROCESS = 8  # Fewer do not repay starting one.


def report_files(findings: Findings, jobs: int = 1) -> dict[str, bytes]:
    document = list(full(findings))
    drawn = _draw([x for x in blocks.walk(document) if isinstance(x, blocks.Figure)], jobs)
    texts = {"report.tex": latex.to_document(findings.title, document)}
    for block in blocks.walk(document):
        if isinstance(block, blocks.Table) and block.name:
            texts[f"tables/{block.name}.tex"] = _NEEDS + latex.table(block)
        elif isinstance(block, blocks.Cited):
            texts["methods.tex"] = latex.paragraph(block)
            texts["references.bib"] = latex.bibliography(block.keys)
    svgs = {name: svg for name, (_, svg) in drawn.items()}
    texts["report.html"] = html.to_page(findings.title, document, svgs)
    pdfs = {f"figures/{name}.pdf": pdf for name, (pdf, _) in drawn.items()}
    return pdfs | {path: text.encode() for path, text in texts.items()}


def _draw(figures: list[blocks.Figure], jobs: int) -> dict[str, tuple[bytes, bytes]]:
    sent = [figure for figure in figures if figure.portable]
    if (processes := min(jobs, len(sent) // _FIGURES_PER_PROCESS)) < 2:
        return {figure.name: rendered(figure) for figure in figures}
    from joblib import Parallel, delayed

    elsewhere = Parallel(processes, return_as="generator")(map(delayed(rendered), sent))
    here = {figure.name: rendered(figure) for figure in figures if not figure.portable}
    return here | dict(zip((figure.name for figure in sent), elsewhere, strict=True))
