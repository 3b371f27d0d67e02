"""A header of two rows, in which each upper name spans a block of the lower ones."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise, takewhile

import numpy as np

from eet_bench.readers import cells, names
from eet_bench.readers.grouping import unmerged
from eet_bench.readers.options import Reading
from eet_bench.readers.rows import PREAMBLE_ROWS, Row
from eet_bench.readers.table import Column, Table

Spanned = dict[int, tuple[str, str]]  # The upper and the lower name, by the column's position.
_LEVELS = "upper header", "lower header"


def two_headers(rows: Sequence[Row], numeric: Sequence[int]) -> tuple[Row, int, Spanned] | None:
    """Return the header as one row, the index of the first row of data, and the blocks' columns."""
    for at, (upper, lower) in enumerate(pairwise(rows[:PREAMBLE_ROWS])):
        if upper.has_number:
            continue
        blocks: dict[str, dict[int, str]] = defaultdict(dict)
        name = ""
        for i in range(len(lower.cells)):
            name = cells.label(upper.at(i)) or name  # A merged cell holds its name only once.
            if name and i in numeric and lower.at(i) != "":
                blocks[name][i] = cells.label(lower.at(i))
        wide = {name: x for name, x in blocks.items() if len(set(x.values())) == len(x) > 1}
        patterns = {tuple(x.values()) for x in wide.values()}
        are_names = all(names.counts_up(x) or all(map(cells.is_text, x)) for x in patterns)
        if len(patterns) < len(wide) and are_names:
            spanned = {i + 1: (name, x) for name, block in wide.items() for i, x in block.items()}
            below = list(takewhile(_holds_no_result, rows[at + 2 :]))
            return _as_one_row(upper, lower, below, spanned), at + 2 + len(below), spanned
    return None


def _holds_no_result(row: Row) -> bool:
    return not (row.has_number or any(map(cells.is_failure, row.cells)))


def _as_one_row(upper: Row, lower: Row, below: Sequence[Row], spanned: Spanned) -> Row:
    titles = [lower.at(i) or upper.at(i) for i in range(max(len(upper.cells), len(lower.cells)))]
    if upper.at(0) != "" != lower.at(0):
        titles[0] = ""  # The corner names the two rows, and not the first column.
    for row in below[-1:]:  # pandas names the columns on the left in a third row.
        titles[: min(spanned) - 1] = [row.at(i) or titles[i] for i in range(min(spanned) - 1)]
    for position, both in spanned.items():
        titles[position - 1] = " ".join(both)
    return Row(lower.line, titles)


def stacked(table: Table, spanned: Spanned, reading: Reading) -> Table:
    """Return it with a row for each value, and a column for each of the two headers."""
    if all(names.is_statistic(lower) for _, lower in spanned.values()):
        return table  # As "GA mean" and "GA sd", these are published results.
    values = [x for x in table.columns if x.position in spanned]
    beside = [x if x.numeric else unmerged(x, table) for x in table.columns if x not in values]
    levels = list(zip(*(spanned[x.position] for x in values), strict=True))
    roles = list(map(_role, levels))
    named = reading.options.algorithm_column
    if named in _LEVELS or not (named or table.find(names.ALGORITHM)):
        roles = _with_algorithms(roles, levels, table.source, reading)
        if beside and not beside[0].numeric and beside[0].key not in names.ROLES:
            beside[0] = replace(beside[0], name="problem")
    columns = [Column.of(x.name, x.position, x.cells() * len(values)) for x in beside]
    contents = [[x for x in level for _ in table.lines] for level in levels]
    results = [cell for x in values for cell in x.cells()]
    for name, content in zip([*roles, "value"], [*contents, results], strict=True):
        position = max([len(table.columns), *(x.position for x in columns)]) + 1
        columns.append(Column.of(name or "problem", position, content))
    return replace(table, columns=columns, lines=np.tile(table.lines, len(values)))


def _role(labels: Sequence[str]) -> str:
    if all(x.isdigit() or names.is_run_label(x) for x in labels):
        return "run"
    if any(map(names.is_measure, labels)):
        return "metric"
    return "problem" if all(re.fullmatch(r"[fF]\d+", x) for x in labels) else ""


def _with_algorithms(
    roles: list[str], levels: Sequence[Sequence[str]], source: str, reading: Reading
) -> list[str]:
    if roles.count("") == 1 and not reading.options.algorithm_column:
        return [x or "algorithm" for x in roles]
    meanings = {name: f"{x[0]} is one" for name, x in zip(_LEVELS, levels, strict=True)}
    doubt = "either row of its header may name the algorithms."
    chosen = reading.settle("algorithm_column", source, doubt, meanings)
    return [name if name == chosen else x for name, x in zip(_LEVELS, roles, strict=True)]
