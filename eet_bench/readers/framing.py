"""Finds the table among a sheet's rows: under any title, and above any totals and notes."""

from collections import Counter

import numpy as np

from eet_bench.model.errors import InputError
from eet_bench.model.numbers import listing, shortened
from eet_bench.readers import cells, names
from eet_bench.readers.footers import runs_among
from eet_bench.readers.headers import find_header, titles_in
from eet_bench.readers.options import Reading
from eet_bench.readers.rows import FOOTER_ROWS, PREAMBLE_ROWS, PROFILED_ROWS, Row
from eet_bench.readers.table import Column, Table


class NoTableError(InputError):
    """There are no results here. In a folder or a workbook, that part is skipped."""


def frame(
    rows: list[Row], source: str, title: str, reading: Reading, *, spaced: bool = False
) -> Table:
    """`spaced` says that spaces part the cells, so that an empty one cannot be seen."""
    rows = [row for row in rows if not reading.options.ignores_row(row.line)]
    reading.remarks += _remarks(rows)
    if spaced and len(rows) == 1 and sum(map(cells.is_text, rows[0].cells)) > 2:
        reading.remarks.append(" ".join(rows[0].labels))
        raise NoTableError(source, "it holds a sentence.", "Check that it is the right file.")
    numeric = _numeric_columns(rows, source)
    header, start = find_header(rows, numeric, reading.options.header)
    body = runs_among(rows[start:], header, numeric, by_rows=reading.options.layout == "rows")
    if not body:
        what = "it has a header but no results."
        raise NoTableError(source, what, "Check that it is the right file.")
    _refuse_notes(body, source)
    kept = {row.line for row in (*body, *filter(None, [header]))}
    _set_aside([x for x in rows if x.line not in kept], rows[:start], numeric, source, reading)
    columns = _columns(header, body, source, spaced=spaced)
    table = Table(source, title, columns, np.array([row.line for row in body]), header is not None)
    _refuse_unheaded(table, body)
    return table


def _remarks(rows: list[Row]) -> list[str]:
    """Text around the runs, which may state a direction. A column called "maximize" states none."""
    around = rows[:PREAMBLE_ROWS] + rows[PREAMBLE_ROWS:][-FOOTER_ROWS:]
    return [
        " ".join(x)
        for x in (row.labels for row in around if not row.has_number)
        if x[0] in "#%" or not x[1:] or names.WAYS.isdisjoint(map(names.key, x))
    ]


def _columns(header: Row | None, body: list[Row], source: str, *, spaced: bool) -> list[Column]:
    width = max(len(row.cells) for row in body)
    titles = titles_in(header, body, width, spaced=spaced) if header else []
    titles += [""] * (width - len(titles))
    if spaced and (short := next((row for row in body if len(row.cells) < len(titles)), None)):
        what = (
            f"it has {len(short.cells)} of {len(titles)} values, and spaces cannot show "
            "which are missing."
        )
        fix = "Write NA for a missing value, and quote names with spaces."
        raise InputError(f"{source}, row {short.line}", what, fix)
    columns = (Column.of(x, i + 1, [row.at(i) for row in body]) for i, x in enumerate(titles))
    return [column for column in columns if column.name or column.distinct != [""]]


def _refuse_unheaded(table: Table, body: list[Row]) -> None:
    for column in table.columns[1:] if table.has_header else ():
        if not column.name and column.numeric:
            first = next(i for i, row in enumerate(body) if row.at(column.position - 1) != "")
            fix = "Name the column. If a number has a comma in it, put it in quotes."
            raise InputError(table.place(first, column), "this value has no heading above it.", fix)


def _refuse_notes(body: list[Row], source: str) -> None:
    """A lone text among the runs may be a remark, or may head another table."""
    lone = [row for row in body if len(row.cells) == 1 and cells.is_text(row.cells[0])]
    if lone and any(len(row.cells) > 1 for row in body):
        times = Counter(row.first for row in body)
        for row in (
            x for x in lone if times[x.first] == 1 and (" " in x.first or max(times.values()) > 1)
        ):
            what = f"{row.first!r:.40} stands alone among the runs."
            fix = f"Give --ignore-rows {row.line} if it is a remark, or save each table apart."
            raise InputError(f"{source}, row {row.line}", what, fix)


def _set_aside(
    skipped: list[Row], above: list[Row], numeric: list[int], source: str, reading: Reading
) -> None:
    """Above the header, a few rows may hold settings. More of them are a table of their own."""
    filled = [x.line for x in above if all(cells.is_number(x.at(i)) for i in numeric)]
    if len(filled) > FOOTER_ROWS or (len(filled) > 2 and len(numeric) > 1):
        what = f"rows {filled[0]} to {filled[-1]} hold numbers, but lie above the header."
        fix = f"Give --ignore-rows 1-{filled[-1]} if they are no runs, or save each table apart."
        raise InputError(source, what, fix)
    if skipped:
        shown = listing(shortened([str(row.line) for row in skipped], 6))
        rows = f"{'rows' if skipped[1:] else 'row'} {shown}"
        reading.ignore(source, rows, "held a title, a note or a summary, not runs")
        reading.titles += [" ".join(x.labels) for x in skipped[:PREAMBLE_ROWS]]


def _numeric_columns(rows: list[Row], source: str) -> list[int]:
    if not rows:
        raise NoTableError(source, "it is empty.", "Check that it is the right file.")
    sample = [row for row in rows[:PROFILED_ROWS] if row.has_number]
    if not sample:
        raise NoTableError(source, "it holds no numbers.", "Check that it is the right file.")
    numeric = []
    for index in range(max(len(row.cells) for row in sample)):
        numbers = sum(cells.is_number(row.at(index)) for row in sample)
        if numbers > sum(cells.is_text(row.at(index)) for row in sample) / 2 and (
            numbers > 1 or len(sample) < 4
        ):
            numeric.append(index)
    return numeric or [next(i for i, cell in enumerate(sample[-1].cells) if cells.is_number(cell))]
