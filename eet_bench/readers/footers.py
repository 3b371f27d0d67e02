"""Rows among and under the runs that are no runs: comments, notes, means and totals."""

import re

import numpy as np

from eet_bench.model.samples import Floats
from eet_bench.readers import cells, names
from eet_bench.readers.rows import FOOTER_ROWS, Row
from eet_bench.readers.summaries import matches_statistic

SEARCHED_FOR_STATISTICS = 10_000  # Rows. Nobody types a mean under a longer table.


def runs_among(
    rows: list[Row], header: Row | None, numeric: list[int], *, by_rows: bool
) -> list[Row]:
    """`by_rows` says that each row is known to be an algorithm."""
    body = [row for row in rows if not _is_aside(row, header)]
    heading = names.key(header.first) if header and header.at(0) != "" else ""
    statistics = {x for x in {row.first for row in body} if _names_a_statistic(x)}
    if statistics and heading not in names.INDEX:
        by_rows |= heading in names.ALGORITHM or bool(
            header and names.is_run_label(header.labels[-1])
        )
        statistics -= _namesakes(body, statistics, numeric, are_algorithms=by_rows)
    summaries = _summary_rows(
        [row.first for row in body], statistics, are_numbered=heading in names.INDEX
    )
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


def _names_a_statistic(label: str) -> bool:
    return (not label[:1].isdigit() or label.endswith("%")) and names.is_statistic(label)


def _namesakes(
    body: list[Row], statistics: set[str], numeric: list[int], *, are_algorithms: bool
) -> set[str]:
    """An algorithm may be called "Best", and a problem "Median"."""
    labels, found = [row.first for row in body], set()
    plain = [index for index, label in enumerate(labels) if label not in statistics]
    values = np.array([[cells.number(row.at(i)) for i in numeric] for row in body])
    for label in statistics:
        at = labels.index(label)
        if labels.count(label) > 1:
            found |= {label} if are_algorithms else set()
        elif (are_algorithms or at < max(plain, default=0)) and cells.is_text(labels[at - 1]):
            others = [index for index in plain if index < at] or plain
            if not matches_statistic(label, values[at], values[others].T):
                found.add(label)
    return found


def _summary_rows(labels: list[str], statistics: set[str], *, are_numbered: bool) -> set[int]:
    """Those of the statistics, and the few of other names that come with them at the foot."""
    found, end = {index for index, label in enumerate(labels) if label in statistics}, len(labels)
    if len(found) == end:
        return set()
    foot = end
    while foot > max(end - FOOTER_ROWS, 0) and cells.is_text(labels[foot - 1]):
        foot -= 1
    if foot and are_numbered and not any(map(cells.is_text, set(labels[:foot]) - statistics)):
        return found | set(range(foot, end))  # Under numbered runs, a name is not a run.
    start = min((index for index in found if index >= max(foot, 1)), default=end)
    strays = [label for label in labels[start:] if label not in statistics]
    if len(strays) <= 3 and all(labels.count(label) == 1 for label in strays):
        found |= set(range(start, end))
    return found


def _is_footer(row: Row, above: Row, numeric: list[int]) -> bool:
    filled = [cell for cell in row.cells if cell != ""]
    if any(names.is_statistic(cells.label(cell)) for cell in filled[-1:]) and len(row.cells) > len(
        above.cells
    ):
        return True
    set_apart = row.line > above.line + 1 or (
        len(filled) == 1 and len(above.cells) > 1 and " " in row.first
    )
    return (
        set_apart
        and cells.is_text(filled[0])
        and not any(cells.is_number(row.at(i)) for i in numeric)
    )


def _unlabeled_statistics(body: list[Row], numeric: list[int]) -> int:
    """How many of the last rows are a mean, or a mean and an sd, typed under the runs."""
    if not 6 <= len(body) <= SEARCHED_FOR_STATISTICS:
        return 0
    for rows in (2, 1):
        is_apart = body[-rows].line > body[-rows - 1].line + 1
        columns = (_numbers(body, i) for i in numeric if body[-rows].at(i) != "")
        matches = {_ends_in_statistics(x, rows, is_apart=is_apart) for x in columns}
        if matches - {None} == {True}:
            return rows
    return 0


def _numbers(body: list[Row], column: int) -> Floats:
    parsed = [cells.parse(row.at(column), "point") for row in body]
    if None in parsed:
        parsed = [cells.parse(row.at(column), "comma") for row in body]
    return np.array(parsed, dtype=float)


def _ends_in_statistics(values: Floats, rows: int, *, is_apart: bool) -> bool | None:
    """None if the runs above are too few, or too alike, to tell."""
    runs = values[:-rows][np.abs(values[:-rows]) < 1e150]
    if len(runs) <= 3 or not (sd := runs.std(ddof=1)) > 0:
        return None
    # A run can lie near the mean by chance, so one row alone must match far closer.
    may_be_a_run = rows == 1 and not is_apart
    if may_be_a_run and values[-1].is_integer():
        return False
    slack = sd * (1e-9 if may_be_a_run else 0.01)
    return any(
        np.allclose(values[-rows:], (runs.mean(), x)[:rows], 0, slack) for x in (sd, runs.std())
    )
