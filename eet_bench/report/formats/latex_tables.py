"""Tables in LaTeX: long ones for the report, and floats for a paper. Both split themselves."""

import math
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby

from eet_bench.model.layout import Page
from eet_bench.model.text import slug
from eet_bench.report.blocks import Best, Table
from eet_bench.report.formats.latex_text import breakable, escape

# Widths are counted in digits of \footnotesize.
_DIGIT_POINTS = 4.25
_REPORT_LINE = 113
_COLUMN_GAP = 3
_WIDEST_CELL = 44  # A longer one wraps.
_NARROWEST_WRAPPED = 18
_UNBROKEN_ROWS = 10
_LONGEST_CAPTION = 140
_LINES_OF_A_FLOAT = 44  # With its caption, this fits the shortest page, which is Springer's.
_FLOATS_IN_WAITING = 8  # LaTeX can hold back only so many.


@dataclass(frozen=True, slots=True)
class _Column:
    place: int
    align: str
    length: int  # Of its longest cell.

    @property
    def least(self) -> int:
        return _COLUMN_GAP + (
            min(self.length, _NARROWEST_WRAPPED) if self.align == "w" else self.length
        )


@dataclass(frozen=True, slots=True)
class _Part:
    """Columns that fit side by side."""

    columns: Sequence[_Column]
    line: float

    @property
    def wrapped(self) -> int:
        """The width of each column that wraps."""
        wrapping = [x for x in self.columns if x.align == "w"]
        fixed = sum(_COLUMN_GAP if x.align == "w" else x.least for x in self.columns)
        room = (self.line + _COLUMN_GAP - fixed) / max(len(wrapping), 1)
        return max(int(min(room, max((x.length for x in wrapping), default=0))), _NARROWEST_WRAPPED)

    @property
    def width(self) -> int:
        wrapped = self.wrapped + _COLUMN_GAP
        return sum(wrapped if x.align == "w" else x.least for x in self.columns) - _COLUMN_GAP

    @property
    def spec(self) -> str:
        wrapped = f">{{\\raggedright\\arraybackslash}}p{{{self.wrapped * _DIGIT_POINTS:.0f}pt}}"
        return f"@{{}}{''.join(wrapped if x.align == 'w' else x.align for x in self.columns)}@{{}}"

    def lines_of(self, cells: Sequence[str]) -> int:
        lengths = (_length(cells[x.place]) for x in self.columns if x.align == "w")
        return max(
            (math.ceil(1.15 * n / self.wrapped) for n in lengths if n > self.wrapped), default=1
        )

    def head(self, table: Table, ending: str = "\\\\") -> str:
        cells, rules, start = [], "", 1
        for name, size in table.spans(x.place for x in self.columns) if table.groups else ():
            cells.append(f"\\multicolumn{{{size}}}{{c}}{{{escape(name)}}}")
            rules += f"\\cmidrule(lr){{{start}-{start + size - 1}}}" if name else ""
            start += size
        above = f"{' & '.join(cells)} {ending}\n{rules}\n" if cells else ""
        return f"\\toprule\n{above}{self.rows([table.header], ending)}\\midrule\n"

    def rows(self, rows: Sequence[Sequence[str]], ending: str = "\\\\") -> str:
        def cell(text: str, align: str) -> str:
            shown = breakable(text, 12) if align == "w" else escape(text)
            return f"\\textbf{{{shown}}}" if isinstance(text, Best) else shown

        return "".join(
            f"{' & '.join(cell(cells[x.place], x.align) for x in self.columns)} {ending}\n"
            for cells in rows
        )


def long_table(table: Table) -> str:
    """It breaks across pages. A wide one continues below, with the first column again."""
    ending = "\\\\*" if len(table.rows) <= _UNBROKEN_ROWS else "\\\\"
    texts = []
    opening, note = _title_and_note(table)
    for number, part in enumerate(_parts(table, _REPORT_LINE)):
        head = part.head(table, ending)
        footer = f"\\midrule\n{part.rows(table.footer, ending)}" if table.footer else ""
        title = "\\caption[]{Continued.}" if number else _caption(table, opening, [_label(table)])
        caption = f"{title}\\\\\n" if table.caption else ""
        # Every longtable takes a number, even one that continues another or has no caption.
        renumber = "\\addtocounter{table}{-1}" if number or not caption else ""
        texts.append(
            f"{{\\footnotesize{renumber}\n\\begin{{longtable}}{{{part.spec}}}\n"
            f"{caption}{head}\\endfirsthead\n{head}\\endhead\n{part.rows(table.rows, ending)}"
            f"{footer}\\bottomrule\n\\end{{longtable}}}}\n"
        )
    if note:
        texts.append(f"{{\\scriptsize\\noindent {breakable(note)}\\par}}\n")
    return "\n".join(texts)


def floats(table: Table, page: Page, study: str = "") -> str:
    """In a column if it fits one. Widths are estimates, so TeX shrinks what is still too wide.

    A table has two labels, one of them with the study's name, since a paper may hold several.
    """
    labels = list(dict.fromkeys([_label(table), _label(table, study)]))
    texts: list[str] = []
    title, note = _title_and_note(table)
    small_print = f"\\par\\smallskip\\parbox{{\\linewidth}}{{\\scriptsize {breakable(note)}}}\n"
    notes = [small_print] if note else []
    parts = list(_parts(table, page.text / page.digit))
    name = "table" if all(x.width * page.digit <= page.column for x in parts) else "table*"
    for part in parts:
        stretches = list(_stretches(table, part))
        for rows in stretches:
            has_footer = table.footer and rows is stretches[-1]
            footer = f"\\midrule\n{part.rows(table.footer)}" if has_footer else ""
            caption = (
                f"\\caption{{Table~\\ref{{{labels[-1]}}}, continued.}}"
                if texts
                else _caption(table, title, labels)
            )
            flush = "\\clearpage\n" if texts and not len(texts) % _FLOATS_IN_WAITING else ""
            texts.append(
                f"{flush}\\begin{{{name}}}[tp]\n{caption}\n\\centering\\footnotesize\n"
                f"\\sbox0{{\\begin{{tabular}}{{{part.spec}}}\n"
                f"{part.head(table)}{part.rows(rows)}{footer}"
                "\\bottomrule\n\\end{tabular}}%\n"
                "\\ifdim\\wd0>\\linewidth\\ifdefined\\resizebox"
                "\\sbox0{\\resizebox{\\linewidth}{!}{\\usebox0}}\\fi\\fi\n"
                f"\\usebox0\n{notes.pop() if notes else ''}\\end{{{name}}}\n"
            )
    return "".join(texts)


def _label(table: Table, study: str = "") -> str:
    return f"tab:{slug(study) or 'eet'}-{table.name}"


def _title_and_note(table: Table) -> tuple[str, str]:
    """A caption has the first sentences, as many as fit two lines. The rest stands below."""
    first, *others = re.split(r"(?<=[a-z0-9)\]]\.) (?=[A-Z?])", table.caption_with("Bold"))
    while others and len(first) + len(others[0]) < _LONGEST_CAPTION:
        first += f" {others.pop(0)}"
    return first, " ".join(others)


def _caption(table: Table, title: str, labels: Sequence[str]) -> str:
    text = breakable(title)
    named = "".join(f"\\label{{{label}}}" for label in labels if table.name)
    return f"\\caption{{{text}}}{named}"


def _length(text: str) -> int:
    narrow, wide = sum(map(text.count, " .,()-iljtf")), sum(c.isupper() or c in "mw+" for c in text)
    return round(len(text) - 0.35 * narrow + 0.45 * wide)


def _parts(table: Table, line: float) -> Iterator[_Part]:
    """Of about equal width, each with the columns that say what a row is."""
    rows, columns = [table.header, *table.rows, *table.footer], []
    for place, way in enumerate(table.align):
        length = max(_length(row[place]) for row in rows)
        align = "w" if length > _WIDEST_CELL else "l" if way == "w" and length < 20 else way
        columns.append(_Column(place, align, length))
    keys, others = columns[: table.naming_columns], columns[table.naming_columns :]
    total = sum(x.least for x in others)
    room = max(line + _COLUMN_GAP - sum(x.least for x in keys), 1)
    even_share = total / max(math.ceil(total / room), 1)
    part: list[_Column] = []
    for _, own in groupby(others, lambda x: table.groups[x.place] if table.groups else x.place):
        together = list(own)
        used, width = (sum(x.least for x in columns) for columns in (part, together))
        if part and (used + width > room or used + width / 2 > even_share):
            yield _Part([*keys, *part], line)
            part = []
        part += together
    yield _Part([*keys, *part], line)


def _stretches(table: Table, part: _Part) -> Iterator[Sequence[Sequence[str]]]:
    """Of about equally many rows, each short enough for a page."""
    lines = [part.lines_of(row) for row in table.rows]
    room = _LINES_OF_A_FLOAT - len(table.footer) - len(table.caption) // 70
    share = math.ceil(sum(lines) / max(math.ceil(sum(lines) / room), 1))
    start = used = 0
    for place, height in enumerate(lines):
        if used and (used >= share or used + height > room):
            yield table.rows[start:place]
            start, used = place, 0
        used += height
    yield table.rows[start:]
