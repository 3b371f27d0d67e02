"""Finds the table among a sheet's rows: under any title, and above any totals and notes."""

import re
from collections import Counter

import numpy as np
import pandas as pd

from eet_bench.model.errors import InputError
from eet_bench.model.numbers import listing, shortened
from eet_bench.readers import cells, names
from eet_bench.readers.doubts import rows_in_doubt
from eet_bench.readers.options import Reading
from eet_bench.readers.rows import PREAMBLE_ROWS, PROFILED_ROWS, Row, find_header, titles_in
from eet_bench.readers.stacked import Spanned, stacked, two_headers
from eet_bench.readers.table import Column, Table

_FOOTER_ROWS = 12
_MOST_STRAYS = 3
SEARCHED_FOR_STATISTICS = 10_000  # Rows. Nobody types a mean under a longer table.


class NoTableError(InputError):
    """There are no results here. In a folder or a workbook, that part is skipped."""

    def __init__(self, where: str, what: str, fix: str = "Check that it is the right one.") -> None:
        super().__init__(where, what, fix)


def frame(
    rows: list[Row], source: str, title: str, reading: Reading, *, spaced: bool = False
) -> Table:
    """`spaced` says that spaces part the cells, so that an empty one cannot be seen."""
    rows = [row for row in rows if not reading.options.ignores_row(row.line)]
    reading.remarks += _remarks(rows)
    numeric = _numeric_columns(rows, source)
    header, start = find_header(rows, numeric, reading.options.header)
    spanned: Spanned = {}
    if not spaced and reading.options.header is not False and (two := two_headers(rows, numeric)):
        header, start, spanned = two
    if spaced and _is_prose(rows[start:], has_header=header is not None):
        reading.remarks += [" ".join(x.labels) for x in rows[:PREAMBLE_ROWS]]
        raise NoTableError(source, "it holds sentences or formulas.", "Give a table of results.")
    body = _runs_among(rows[start:], header, numeric)
    if not body:
        raise NoTableError(source, "it has a header but no results.")
    _refuse_notes(body, source)
    kept = {row.line for row in (*body, *filter(None, [header]))}
    if header and spanned:
        kept |= {x.line for x in rows[:start] if x.line >= header.line - 1}
    _set_aside([x for x in rows if x.line not in kept], rows[:start], numeric, source, reading)
    columns = _columns(header, body, source, spaced=spaced)
    table = Table(source, title, columns, np.array([row.line for row in body]), header is not None)
    _refuse_unheaded(table, body)
    return stacked(table, spanned, reading) if spanned else table


def _is_prose(rows: list[Row], *, has_header: bool) -> bool:
    """Such as a note, a solver's chatter or a model, whose words merely line up."""
    rows = [x for x in rows[:PROFILED_ROWS] if x.has_number]
    has_formulas = any(cell in ("<=", ">=", "=<", "=>") for x in rows for cell in x.cells)
    is_wordy = all(sum(map(cells.is_text, x.cells)) > 2 for x in rows)
    return has_formulas or (is_wordy and not has_header)


def _remarks(rows: list[Row]) -> list[str]:
    """Text around the runs, which may state a direction. A column called "maximize" states none."""
    around = rows[:PREAMBLE_ROWS] + rows[PREAMBLE_ROWS:][-_FOOTER_ROWS:]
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
        what = f"it has {len(short.cells)} of {len(titles)} values, and spaces cannot show which."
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
    times = Counter(row.first for row in body if lone)
    for row in lone if any(len(row.cells) > 1 for row in body) else ():
        if times[row.first] == 1 and (" " in row.first or max(times.values()) > 1):
            what = f"{row.first!r:.40} stands alone among the runs."
            raise rows_in_doubt(f"{source}, row {row.line}", what, str(row.line))


def _set_aside(
    skipped: list[Row], above: list[Row], numeric: list[int], source: str, reading: Reading
) -> None:
    """Above the header, a few rows may hold settings. More of them are a table of their own."""
    filled = [x.line for x in above if all(cells.is_number(x.at(i)) for i in numeric)]
    if len(filled) > _FOOTER_ROWS or (len(filled) > 2 and len(numeric) > 1):
        what = f"rows {filled[0]} to {filled[-1]} hold numbers, but lie above the header."
        raise rows_in_doubt(source, what, f"1-{filled[-1]}")
    if skipped:
        shown = listing(shortened([str(row.line) for row in skipped], 6))
        rows = f"{'rows' if skipped[1:] else 'row'} {shown}"
        reading.ignore(source, rows, "held a title, a note or a summary, not runs")
        reading.titles += [" ".join(x.labels) for x in skipped[:PREAMBLE_ROWS]]


def _numeric_columns(rows: list[Row], source: str) -> list[int]:
    if not rows:
        raise NoTableError(source, "it is empty.")
    sample = [row for row in rows[:PROFILED_ROWS] if row.has_number]
    if not sample:
        raise NoTableError(source, "it holds no numbers.")
    numeric = []
    for index in range(max(len(row.cells) for row in sample)):
        numbers = sum(cells.is_number(row.at(index)) for row in sample)
        texts = sum(cells.is_text(row.at(index)) for row in sample)
        if numbers > texts / 2 and (numbers > 1 or len(sample) < 4):
            numeric.append(index)
    return numeric or [next(i for i, cell in enumerate(sample[-1].cells) if cells.is_number(cell))]


def _runs_among(rows: list[Row], header: Row | None, numeric: list[int]) -> list[Row]:
    body = [row for row in rows if not _is_aside(row, header)]
    heading = names.key(header.first) if header and header.at(0) != "" else ""
    summaries = summary_rows([row.first for row in body], heading)
    body = [row for index, row in enumerate(body) if index not in summaries]
    while len(body) > 1 and _is_footer(body[-1], body[-2], numeric):
        body.pop()
    return body[: len(body) - _unlabeled_statistics(body, numeric)]


def _is_aside(row: Row, header: Row | None) -> bool:
    """A comment, a ruled line, or the header again, as when files were joined."""
    first = row.cells[0]
    if not isinstance(first, str) or first[:1].isdigit():
        return False
    if header and row.cells == header.cells:
        return True
    return bool(re.match(r"[#%](\s|$)|:?[-=`]{3,}", first))


def summary_rows(labels: list[str], heading: str) -> set[int]:
    """Those of the statistics, and the few of other names that come with them at the foot."""
    times, end, foot = Counter(labels), len(labels), len(labels)
    while foot > max(end - _FOOTER_ROWS, 0) and cells.is_text(labels[foot - 1]):
        foot -= 1
    statistics = {x for x in times if not x.isdigit() and names.is_statistic(x)}
    if heading in names.ALGORITHM:  # An algorithm may be called "Best".
        statistics = {x for x in statistics if times[x] == 1 and x in labels[-_MOST_STRAYS:]}
    if len(statistics) == len(times):
        return set()
    is_numbered = foot and heading in names.INDEX
    if is_numbered and not any(map(cells.is_text, {*labels[:foot]} - statistics)):
        start = foot  # Under numbered runs, a name is not a run.
    else:
        start = next((at for at in range(max(foot, 1), end) if labels[at] in statistics), end)
        strays = [x for x in labels[start:] if x not in statistics]
        if len(strays) > _MOST_STRAYS or any(times[x] > 1 for x in strays):
            start = end
    # A problem may be called "Median", but then no other row has that label.
    is_named = heading not in names.INDEX and any(map(cells.is_text, times.keys() - statistics))
    among = {x for x in statistics if times[x] > 1 or not is_named}
    return {at for at, label in enumerate(labels) if label in among} | set(range(start, end))


def _is_footer(row: Row, above: Row, numeric: list[int]) -> bool:
    filled = [cell for cell in row.cells if cell != ""]
    if len(row.cells) > len(above.cells) and names.is_statistic(cells.label(filled[-1])):
        return True
    is_a_sentence = len(filled) == 1 and len(above.cells) > 1 and " " in row.first
    is_text = cells.is_text(filled[0]) and not any(cells.is_number(row.at(i)) for i in numeric)
    return is_text and (is_a_sentence or row.line > above.line + 1)


def _unlabeled_statistics(body: list[Row], numeric: list[int]) -> int:
    """How many of the last rows are a mean, or a mean and an sd, typed under the runs."""
    if not 6 <= len(body) <= SEARCHED_FOR_STATISTICS:
        return 0
    table = pd.DataFrame([[cells.number(row.at(i)) for i in numeric] for row in body])
    table = table.where(table.abs() < 1e150)
    for rows in (2, 1):
        runs, stated = table[:-rows], table[-rows:]
        known = (runs.std() > 0) & (runs.count() > 3) & stated.notna().all()
        # A run can lie near the mean by chance, so one row alone must match far closer.
        may_be_a_run = rows == 1 and body[-1].line == body[-2].line + 1
        slack = runs.std() * (1e-9 if may_be_a_run else 0.01)
        fits = (stated.iloc[0] - runs.mean()).abs() <= slack
        if may_be_a_run:
            fits &= stated.iloc[0] % 1 != 0
        elif rows == 2:
            fits &= stated.iloc[1].between(runs.std(ddof=0) - slack, runs.std() + slack)
        if known.any() and fits[known].all():
            return rows
    return 0
