"""A sheet's rows as they were written, and which of them is the header."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from eet_bench.readers import cells, names
from eet_bench.readers.cells import Cell
from eet_bench.readers.options import refuse_if_too_large

PREAMBLE_ROWS = 30
PROFILED_ROWS = 60
_KNOWN = names.ALGORITHM | names.PROBLEM | names.VALUE | names.RUN | names.INSTANCE


@dataclass(frozen=True, slots=True)
class Row:
    line: int
    cells: list[Cell]  # Without empty cells at the end.

    def at(self, column: int) -> Cell:
        return self.cells[column] if column < len(self.cells) else ""

    @property
    def first(self) -> str:
        return next((cells.label(cell) for cell in self.cells if cell != ""), "")

    @property
    def has_number(self) -> bool:
        return any(map(cells.is_number, self.cells))

    @property
    def labels(self) -> list[str]:
        return [*map(cells.label, self.cells)]


def tidy_rows(raw: Sequence[tuple[int, Sequence[Cell]]], source: str) -> list[Row]:
    rows = []
    for line, content in raw:
        stripped = [cell.strip() if isinstance(cell, str) else cell for cell in content]
        while stripped and stripped[-1] == "":
            stripped.pop()
        if stripped:
            rows.append(Row(line, stripped))
    width = max((len(row.cells) for row in rows), default=0)
    refuse_if_too_large(len(rows), width, source)
    return rows


def find_header(rows: list[Row], numeric: list[int], given: bool | None) -> tuple[Row | None, int]:
    """Return it, and the index of the first row of data. `numeric` has the columns of numbers."""
    first = next((i for i, row in enumerate(rows) if _is_data(row, numeric)), len(rows))
    if given is False:
        return None, first
    # A line such as "budget, 10000" looks like data, but is narrower than the table.
    lead = rows[:PREAMBLE_ROWS]
    widest = max(len(x.cells) for x in rows[:PROFILED_ROWS] if x.has_number)
    full = (i for i, row in enumerate(lead) if _is_data(row, numeric) and len(row.cells) >= widest)
    above = lead[: next(full, first)]
    if headings := [i for i, row in enumerate(above) if _is_heading(row, numeric)]:
        return _among_headings(rows, headings)
    if given or _has_empty_corner(rows[first : first + 2], numeric):
        return rows[first], first + 1
    if first and any(map(cells.is_text, rows[first - 1].cells[1:])):
        return rows[first - 1], first
    partly = (i for i in range(first) if any(cells.is_number(rows[i].at(c)) for c in numeric[1:]))
    return None, next(partly, first)


def _is_data(row: Row, numeric: list[int]) -> bool:
    values = [row.at(i) for i in numeric]
    has_result = any(cells.is_number(x) or cells.is_failure(x) for x in values)
    return has_result and not any(map(cells.is_text, values))


def _is_heading(row: Row, numeric: list[int]) -> bool:
    values = [row.at(i) for i in numeric[1:] or numeric]
    return "" not in values and 2 * sum(map(cells.is_text, values)) >= len(values)


def _has_empty_corner(rows: list[Row], numeric: list[int]) -> bool:
    """As pandas writes numbered columns beside numbered rows."""
    is_wide = len(numeric) > 2 and 0 in numeric
    return is_wide and len(rows) == 2 and rows[0].at(0) == "" != rows[1].at(0)


def _among_headings(rows: list[Row], headings: list[int]) -> tuple[Row | None, int]:
    """The last that has a usual name, or else the last. Units may follow it."""
    width = len(rows[headings[-1]].cells)
    as_wide = [i for i in headings if len(rows[i].cells) == width > 1]
    usual = [i for i in as_wide if not _KNOWN.isdisjoint(map(names.key, rows[i].labels))]
    last = (usual or headings)[-1]
    for at in (last - 1, last):
        if at in headings and at + 1 < len(rows) and _is_units(rows[at + 1]):
            return rows[at], at + 2
    return rows[last], last + 1


def _is_units(row: Row) -> bool:
    """Units or a ruled line, under a header."""
    texts = [cells.label(cell) for cell in row.cells if cell != ""]
    return all(re.fullmatch(r"[(\[].*[)\]]|:?-+:?|%|m?s|sec|min|h|[kMG]B", text) for text in texts)


def titles_in(header: Row, body: list[Row], width: int, *, spaced: bool) -> list[str]:
    titles = header.labels
    if titles[0] in ("#", "%") and len(titles) > width:
        titles = titles[1:]
    titles[0] = re.sub(r"^[#%]\s+", "", titles[0])
    if len(titles) == width - 1 and titles[0] and all(len(row.cells) == width for row in body):
        numbered = names.counts_up([cells.label(row.cells[0]) for row in body])
        if numbered or (spaced and all(cells.is_text(row.cells[0]) for row in body)):
            return ["", *titles]  # R leaves the heading of its row names out.
    return titles
