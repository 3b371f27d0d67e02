"""Which columns of numbers hold results, and which number the runs, describe or summarise."""

import numpy as np
import pandas as pd

from eet_bench.model.errors import InputError
from eet_bench.model.numbers import listing
from eet_bench.model.samples import Floats
from eet_bench.readers import names
from eet_bench.readers.doubts import BY_COLUMN, Answer, DoubtError
from eet_bench.readers.options import Reading
from eet_bench.readers.table import SUMMARY_FIX, Column, Table

_LOOKED_AT = 2000  # Rows.
_STATISTICS = "mean", "median", "min", "max", "sum", "std"


def is_bookkeeping(column: Column, table: Table, reading: Reading) -> bool:
    """A run's number, a seed or a problem's number, rather than results."""
    options = reading.options
    named = {x.lower() for x in (options.run_column, *options.problem_column) if x}
    if {column.name.lower(), str(column.position)} & named:
        return True
    if options.layout == "columns" and column.key in names.INDEX:
        return column.key not in ("id", "no", "nr") and _is_whole(column.numbers)
    if column.key in names.INDEX | names.PROBLEM | names.INSTANCE | names.DIMENSION:
        return True
    if column is not table.columns[0] or len(table.columns) == 1:
        return False
    if table.has_header and not column.name:
        return True
    counts_up = any((column.numbers == np.arange(len(table)) + start).all() for start in (0, 1))
    if len(table) < 3 or options.layout == "columns" or not counts_up:
        return False
    if not table.has_header:
        return reading.several_files or len(table.columns) > 2
    if len(table.columns) == 2 or len(table) < 5 or column.key in names.CHECKPOINT:
        return False
    doubt = f"'{column.name}' counts up from row to row, so it may number the runs."
    numbering = Answer("run_column", column.handle, "it does")
    raise DoubtError(table.source, doubt, [numbering, BY_COLUMN])


def descriptors_among(data: list[Column], table: Table, reading: Reading) -> list[Column]:
    """Those whose names say that they describe the problem. A mere letter needs evidence too."""
    has_labels = not all(column.numeric for column in table.columns)
    if table.of_lists and not has_labels and reading.options.layout:
        return []
    rest = [x for x in data if x.key not in names.DESCRIPTIVE | names.SYMBOLS]

    def is_a_size(column: Column) -> bool:
        signs_needed = 1 if column.position < rest[0].position else 2
        return _is_whole(column.numbers) and sum(_oddities(column, rest)) >= signs_needed

    named = [x for x in data if rest and x not in rest]
    return [x for x in named if x.key in names.DESCRIPTIVE or is_a_size(x)]


def _is_whole(values: Floats) -> bool:
    return bool((np.floor(values) == values)[~np.isnan(values)].all())


def _recurs_evenly(values: Floats) -> bool:
    """As the levels of a design do."""
    counts = np.unique(values, return_counts=True)[1]
    return bool(1 < counts.min() == counts.max() < len(values))


def _oddities(column: Column, others: list[Column]) -> tuple[bool, bool]:
    """Whether it looks chosen while the others look measured, and whether it is off their scale."""
    own = column.numbers[:_LOOKED_AT]
    rest = np.array([other.numbers[:_LOOKED_AT] for other in others[-20:]])
    known = np.isfinite(own) & np.isfinite(rest).all(axis=0)
    own, rest = own[known], np.abs(rest[:, known])
    if len(own) < 2 or (own <= 0).any():
        return False, False
    repeats = 2 * len(set(own)) <= min(len(set(values)) for values in rest)
    is_level = _recurs_evenly(own) and not any(map(_recurs_evenly, rest))
    is_chosen = repeats or is_level or (_is_whole(own) and not any(map(_is_whole, rest)))
    is_apart = (own / 3 > rest.max(axis=0)) | (own < rest.min(axis=0) / 3)
    return is_chosen, bool(is_apart.mean() > 0.5)


def query_strangers(
    data: list[Column], naming: list[Column], table: Table, reading: Reading
) -> None:
    """A column that is unlike the results beside it may be no algorithm."""
    for column in data if reading.options.layout != "columns" else ():
        ignoring = Answer("ignore_column", column.handle, "it says nothing of the results")
        if _is_named_as_a_measure(column, data):
            doubt = f"'{column.name}' is named like a measure, but stands beside the algorithms."
            raise DoubtError(table.source, doubt, [ignoring, BY_COLUMN])
        if min(len(data), len(table)) > 2 and _is_unlike_results(column, data, naming):
            doubt = f"the numbers in '{column.title}' are unlike the others."
            handles = [x.handle for x in (*naming, column)]
            describing = Answer("problem_column", handles, "it describes the problem")
            raise DoubtError(table.source, doubt, [describing, ignoring, BY_COLUMN])


def _is_unlike_results(column: Column, data: list[Column], naming: list[Column]) -> bool:
    """Sizes stand at either end of a table, and more often first. A setting may stand anywhere."""
    others, numbers = [x for x in data if x is not column], column.numbers
    if (column.is_constant and not np.isnan(numbers[0])) or column.is_flag:
        # An algorithm may always reach the optimum, but then no other gets below it.
        rest = np.concatenate([x.numbers for x in others])
        if _is_whole(numbers) and not _is_whole(rest) and (rest < np.nanmax(numbers)).any():
            return not (column.is_constant and (numbers[0] in (0, 1) or numbers[0] in rest))
    if column is data[0] and (_recurs_evenly(numbers) or (naming and _is_whole(numbers))):
        return any(_oddities(column, others[-2:]))
    return column in (data[0], data[-1]) and all(_oddities(column, others[-2:]))


def _is_named_as_a_measure(column: Column, data: list[Column]) -> bool:
    """Such as "seconds", or "GA time" beside "GA"."""
    rests = {column.key.removeprefix(x.key).removesuffix(x.key) for x in data if x is not column}
    return not (names.EXPENSE | names.STATUS | names.DERIVED).isdisjoint({column.key, *rests})


def summaries_among(data: list[Column], table: Table, reading: Reading) -> list[Column]:
    """Only its numbers can say whether a column that is named like a summary is one."""
    layout, named = reading.options.layout, [x for x in data if names.is_statistic(x.name)]
    others = [column for column in data if column not in named]
    spreads = [x for x in others if names.has_word(x.name, names.SPREADS)]
    if not layout and len(alone := spreads if others else named) > 1:
        what = f"{listing([x.name for x in alone])} are summaries, not runs."
        raise InputError(table.source, what, SUMMARY_FIX)
    if not named or layout == "columns":
        return []
    summaries = [x for x in named if others[1:] and _is_borne_out(x, others)]
    for column in (x for x in named if x not in summaries and not layout):
        is_by_rows = table.find(names.ALGORITHM) not in (None, *data)
        keeping = Answer("layout", "rows", "it is a problem") if is_by_rows else BY_COLUMN
        answers = [Answer("ignore_column", column.handle, "it is one"), keeping]
        raise DoubtError(table.source, f"'{column.name}' is named like a summary.", answers)
    return summaries


def _is_borne_out(column: Column, others: list[Column]) -> bool:
    """Whether it is some statistic of the others in nearly every row, but for rounding."""
    stated, runs = column.numbers, pd.DataFrame({x.position: x.numbers for x in others})
    if names.has_word(column.name, names.TALLIES):  # Only the range of these can be checked.
        return bool(np.nanmax(stated) <= max(runs.shape))
    with np.errstate(all="ignore"):
        statistics = [getattr(runs, name)(axis=1) for name in _STATISTICS]
        slack = 0.02 * runs.std(axis=1) + 0.001 * np.abs(stated)
        return any((np.abs(stated - x) <= slack).mean() > 0.8 for x in statistics)
