"""LaTeX: a stand-alone report, and fragments for a paper."""

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache

from eet_bench.report import blocks as b
from eet_bench.report.formats.latex_text import escape
from eet_bench.report.references import SOURCES

_LINE = 113  # Characters of \footnotesize that fit across the page, roughly.
_COLUMN_GAP = 3
_UNBROKEN_ROWS = 10
_WIDEST_CELL = 44  # A longer one wraps.
_SIGNS = {sign: sign for sign in "+-/()"} | {"*": r"\cdot"}
_PREAMBLE = r"""\documentclass{article}
\usepackage[a4paper,margin=2cm]{geometry}
\usepackage{array,booktabs,graphicx,longtable}
\setlength{\parindent}{0pt}
\setlength{\parskip}{0.6em}
\setlength{\emergencystretch}{4em}
\setlength{\LTcapwidth}{\textwidth}
\setlength{\LTpre}{1.2em}
\setlength{\LTpost}{0.4em}
\raggedbottom
\makeatletter
% Figures stay where they are mentioned: a report has more than LaTeX can float.
\newcommand{\figurecaption}{\def\@captype{figure}\caption}
\makeatother
"""


def to_document(title: str, blocks: Iterable[b.Block]) -> str:
    heading = f"{{\\LARGE\\bfseries {escape(title)}\\par}}"
    return f"{_PREAMBLE}\\begin{{document}}\n{heading}\n\n{_blocks(blocks)}\n\\end{{document}}\n"


def _blocks(blocks: Iterable[b.Block]) -> str:
    return "\n\n".join(map(_block, blocks)) + "\n"


def _block(block: b.Block) -> str:
    match block:
        case b.Heading(text):
            return f"\\section{{{escape(text)}}}"
        case b.Paragraph(text):
            return escape(text)
        case b.Caution(text):
            return f"{{\\small\\leftskip=1.5em \\textbf{{Warning.}} {escape(text)}\\par}}"
        case b.Listing(text):
            lines = "\\par\n".join(f"\\mbox{{}}{_breakable(line)}" for line in text.splitlines())
            return f"{{\\footnotesize\\parskip=0pt\\raggedright\n{lines}\\par}}"
        case b.Formula():
            symbols = (
                f"\\mathit{{{name}}}{f'_{{{index}}}' * bool(index)}"
                if name
                else _SIGNS.get(sign, f"\\mbox{{{sign}}}")
                for name, index, sign in block.tokens
            )
            # In line, not displayed, so that a long one breaks.
            return f"\\begin{{center}}${' '.join(symbols)}$\\end{{center}}"
        case b.Cited():
            items = "\n".join(
                f"\\bibitem{{{_key(k)}}} {escape(str(SOURCES[k]))}" for k in block.keys
            )
            return (
                f"{paragraph(block)}\n"
                f"{{\\small\\begin{{thebibliography}}{{99}}\n{items}\n\\end{{thebibliography}}}}"
            )
        case b.Fold(title, inner):
            return f"\\subsection*{{\\normalsize {escape(title)}}}\n\n{_blocks(inner)}"
        case b.Figure():
            path = f"figures/{block.name}.pdf"
            return (
                f"\\begin{{minipage}}{{\\linewidth}}\\centering\\small\n"
                f"\\IfFileExists{{{path}}}{{\\includegraphics[width=\\linewidth]{{{path}}}}}"
                f"{{({path} is missing)}}\n"
                f"\\figurecaption{{{escape(block.caption)}}}\n\\end{{minipage}}"
            )
        case b.Table():
            return table(block)


def _key(name: str) -> str:
    return "eet:" + name.replace("_", "-")


def paragraph(block: b.Cited) -> str:
    parts = (
        f"~\\cite{{{_key(x.key)}}}" if isinstance(x, b.Cite) else escape(x) for x in block.parts
    )
    return "".join(parts).strip() + "\n"


def bibliography(keys: Sequence[str]) -> str:
    entries = []
    for key in keys:
        source = SOURCES[key]
        fields = {
            "author": escape(source.authors),
            "title": f"{{{escape(source.title)}}}",
            "journal" if source.kind == "article" else "booktitle": escape(source.venue),
            "volume": source.volume,
            "pages": source.pages and f"{source.pages[0]}--{source.pages[1]}",
            "year": source.year,
        }
        body = "".join(f"  {name} = {{{value}}},\n" for name, value in fields.items() if value)
        entries.append(f"@{source.kind}{{{_key(key)},\n{body}}}\n")
    return "\n".join(entries)


@lru_cache(maxsize=8192)
def _breakable(text: str) -> str:
    """Hashes and paths have no spaces at which a line could end."""
    pieces = re.findall(r"\S{20}(?=\S{8})|\S+|\s+", text) if re.search(r"\S{28}", text) else [text]
    return r"\allowbreak{}".join(map(escape, pieces))


def _length(text: str) -> int:
    """In widths of a digit."""
    narrow, wide = sum(map(text.count, " .,()-iljtf")), sum(c.isupper() or c in "mw" for c in text)
    return round(len(text) - 0.35 * narrow + 0.45 * wide)


def table(block: b.Table) -> str:
    """Long tables break across pages. Wide ones continue below, with the first column again."""
    rows = [block.header, *block.rows, *([block.footer] if block.footer else [])]
    lengths = [max(_length(row[column]) for row in rows) for column in range(len(block.header))]
    align = [
        "w" if n > _WIDEST_CELL else "l" if way == "w" and n < 20 else way
        for way, n in zip(block.align, lengths, strict=True)
    ]
    widths = [
        _COLUMN_GAP + (min(n, 18) if way == "w" else n)
        for way, n in zip(align, lengths, strict=True)
    ]
    parts = list(_split(widths))
    return "\n".join(
        _longtable(
            block,
            columns,
            [align[c] for c in columns],
            [widths[c] for c in columns],
            first=columns is parts[0],
        )
        for columns in parts
    )


def _split(widths: Sequence[int]) -> Iterator[list[int]]:
    """Groups of columns that fit, of about equal width."""
    groups = -(-sum(widths[1:]) // max(_LINE - widths[0], 1))
    columns = [0]
    for column in range(1, len(widths)):
        used = sum(widths[c] for c in columns)
        full = used + widths[column] > _LINE or used - widths[0] >= sum(widths[1:]) / groups
        if len(columns) > 1 and full:
            yield columns
            columns = [0]
        columns.append(column)
    yield columns


def _longtable(
    block: b.Table, columns: list[int], align: list[str], widths: list[int], *, first: bool
) -> str:
    fixed = sum(
        _COLUMN_GAP if way == "w" else width for way, width in zip(align, widths, strict=True)
    )
    share = min(
        (_LINE - fixed) / _LINE / max(align.count("w"), 1), 0.85 if align.count("w") == 1 else 0.3
    )
    wrapped = f">{{\\raggedright\\arraybackslash}}p{{{share:.2f}\\linewidth}}"

    def row(cells: Sequence[str]) -> str:
        texts = (
            _breakable(cells[c]) if way == "w" else escape(cells[c])
            for c, way in zip(columns, align, strict=True)
        )
        marked = (
            f"\\textbf{{{t}}}" if isinstance(cells[c], b.Best) else t
            for c, t in zip(columns, texts, strict=True)
        )
        return " & ".join(marked) + f" \\\\{'*' * (len(block.rows) <= _UNBROKEN_ROWS)}\n"

    head = f"\\toprule\n{row(block.header)}\\midrule\n"
    # A longtable takes a number even without a caption, so those without one give it back.
    caption, renumber = "", "\\addtocounter{table}{-1}"
    if block.caption and first:
        bold = any(isinstance(cell, b.Best) for cells in block.rows for cell in cells)
        label = f"\\label{{tab:eet-{block.name}}}" * bool(block.name)
        caption, renumber = (
            f"\\caption{{{escape(block.caption)}{' The best is bold.' * bold}}}{label}\\\\\n",
            "",
        )
    footer = f"\\midrule\n{row(block.footer)}" if block.footer else ""
    spec = "".join(wrapped if way == "w" else way for way in align)
    return (
        f"{{\\footnotesize\n\\begin{{longtable}}{{@{{}}{spec}@{{}}}}\n"
        f"{caption}{head}\\endfirsthead\n{head}\\endhead\n"
        f"{''.join(map(row, block.rows))}{footer}\\bottomrule\n\\end{{longtable}}{renumber}}}\n"
    )
