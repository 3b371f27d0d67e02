"""Divides a table's rows by algorithm and problem."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pandas as pd

from eet_bench.model.samples import Ints
from eet_bench.readers import cells, names
from eet_bench.readers.doubts import rows_in_doubt
from eet_bench.readers.table import Column, Table

_ROW_LABELS = names.RUN | names.ALGORITHM | names.DIMENSION | names.SYMBOLS


class Group(NamedTuple):
    rows: Ints
    algorithm: str
    problem: str
    facts: dict[str, str]


def codes_of(columns: Sequence[Column], size: int) -> Ints:
    """A number for each combination of labels, in order of appearance."""
    codes = np.zeros(size, dtype=np.int64)
    for labels in (column.labels for column in columns):
        if len(labels.categories) > 1:
            codes = pd.factorize(codes * len(labels.categories) + labels.codes)[0]
    return codes


def groups_of(
    table: Table, algorithm: Column | None, naming: Sequence[Column], describing: Sequence[Column]
) -> Iterator[Group]:
    """The `naming` columns make a problem's name. The `describing` ones give its facts."""
    columns = [column for column in (algorithm, *naming, *describing) if column]
    codes = codes_of(columns, len(table))
    order = np.argsort(codes.astype(np.min_scalar_type(codes.max())), kind="stable")
    starts = np.append(0, np.cumsum(np.bincount(codes))[:-1])
    labels = {column: list(map(str, column.labels[order[starts]])) for column in columns}
    for column in (x for x in describing if x.numeric):  # A budget of 1e4 is one of 10000.
        labels[column] = [cells.label(cells.number(x)) or x for x in labels[column]]
    sizes = [c for c in describing if c.key in names.DIMENSION and len(set(labels[c])) > 1]
    for at, rows in enumerate(np.split(order, starts[1:])):
        parts = [_part(c, labels[c][at], alone=c is naming[0]) for c in naming]
        parts += [f"d{labels[c][at]}" for c in sizes if c not in naming]
        facts = {_fact(c): labels[c][at] for c in describing if labels[c][at] not in ("", "NA")}
        yield Group(rows, labels[algorithm][at] if algorithm else "", " ".join(parts), facts)


def _part(column: Column, label: str, *, alone: bool) -> str:
    if alone or not column.numeric:
        return label
    return f"d{label}" if column.key in names.DIMENSION else f"{column.name}={label}"


def _fact(column: Column) -> str:
    if column.key in names.DIMENSION | {"d"}:
        return "dimension"
    return "budget" if column.key in names.BUDGET else column.name


def is_planned(column: Column, algorithm: Column | None) -> bool:
    """Whether all algorithms have each of its values equally often, as with a design's factor."""
    levels = pd.factorize(column.data, use_na_sentinel=False)[0]
    if algorithm is None or algorithm.levels == 1:
        return bool(np.bincount(levels).min() > 1)
    width = algorithm.levels
    if (size := (levels.max() + 1) * width) > len(levels):
        return False
    counts = np.bincount(levels * width + algorithm.labels.codes, minlength=size).reshape(-1, width)
    return bool((counts == counts[:, :1]).all())


def unmerged(column: Column, table: Table) -> Column:
    """Merged cells hold their label only in their first row. Padding under a table has none."""
    is_blank = np.asarray(column.labels == "")
    starts = np.flatnonzero(~is_blank)
    lengths = np.diff(starts, append=len(is_blank))
    if len(starts) > 1 and lengths[-1] > lengths[:-1].max():
        labels = [x for x in table.columns if x.key in _ROW_LABELS and x.name != column.name]
        are_numbered = all(x.labels[-1] not in ("", "0") for x in labels)
        if not are_numbered or len(set(codes_of(labels, len(table))[starts[-1] :])) < lengths[-1]:
            first, last = table.lines[starts[-1] + lengths[:-1].max()], table.lines[-1]
            what = f"rows {first} to {last} have no '{column.title}', unlike those above them."
            raise rows_in_doubt(table.source, what, f"{first}-{last}")
    above = np.maximum.accumulate(np.where(is_blank, 0, np.arange(len(is_blank))))
    return replace(column, data=column.data[above])
