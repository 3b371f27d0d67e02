"""Every column is a result, a label, a status, or ignored for a stated reason. Or it is refused.

`with_statuses` comes before a table is reshaped, and `accounted` is the only way from there to
results.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from shlex import quote
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from eet_bench.model.errors import InputError
from eet_bench.model.numbers import listing, shortened
from eet_bench.readers import cells, names
from eet_bench.readers.grouping import codes_of, is_planned
from eet_bench.readers.options import Reading, Role
from eet_bench.readers.pieces import Piece, Runs
from eet_bench.readers.table import Column, Table, problem_flags

_SUCCESSES = {"ok", "success", "succeeded", "done", "finished", "complete", "completed"}
_FAILURES = cells.FAILURES | {"invalid", "error", "not_applicable", "other"}
_TELLING = (_SUCCESSES | cells.FAILURES) - {"unknown"}  # In any column, they suggest a status.
_OTHER_MEASURE = "measuring something else"
_FLAGS = (["0", "1"], ["false", "true"])
_MOST_WORDS = 12
_LOOKED_AT = 10_000  # Rows.


class Used(NamedTuple):
    """The columns that a layout has taken."""

    results: Sequence[Column]
    algorithm: Column | None = None
    problem: Sequence[Column] = ()  # They name it, or its instance, or describe it.
    others: Sequence[Column | None] = ()  # Labels such as a run's number.


def with_statuses(table: Table, reading: Reading) -> Table:
    """Return it without the columns that the user ignores, and with its status as violations."""
    options = reading.options
    ignored = table.find_all(set(), options.ignore_column)
    for column in (x for x in table.columns if x.key not in names.DIRECTION):  # That is by problem.
        if column.distinct and len(column.distinct) <= (_MOST_WORDS if column in ignored else 1):
            reading.remarks += [f"{column.name} {cells.label(x)}" for x in column.distinct]
    table = table.without(ignored, "was ignored, as asked", reading)
    name, _, words = (options.status or "").rpartition("=")
    suspects = table.find_all(set(), [name]) if name else [*filter(_is_status, table.columns)]
    if len(suspects) != 1 or suspects[0].key in names.ALGORITHM | names.PROBLEM:
        return table
    (status,), good = (
        suspects,
        {x.strip().lower() for x in words.split(",")} if name else _SUCCESSES,
    )
    labels, codes = status.labels.categories.str.lower(), status.labels.codes
    if not name and set(labels) - _SUCCESSES - _FAILURES - {"", "na"}:
        if len(labels) == 1:  # Whatever it means, it sets no run apart.
            return table.without([status], "went unused, as the same in every row", reading)
        raise _unclear(table, status, ())
    if name and good.isdisjoint(labels):
        what = f"no row has {words} in '{status.title}'."
        raise InputError(table.source, what, f"Name some of: {_words_in(status)}.")
    violations = np.where(labels.isin(good if name else good | {"", "na"})[codes], 0.0, np.inf)
    amounts, stated = np.ones(len(codes)), table.find({"violation"})
    if stated and stated is not status:
        amounts = np.nan_to_num(table.samples([stated], reading)[0].values, nan=1.0)
    violations = np.where(
        (labels == "infeasible")[codes], np.where(amounts > 0, amounts, 1), violations
    )
    taken = dict.fromkeys(filter(None, (status, stated)))
    reading.roles += [Role(table.source, x.title, "status") for x in taken]
    if failed := np.count_nonzero(violations):
        reason = f"In {table.source}, {failed:,} runs rank last, going by '{status.title}'."
        reading.note("status", status.title, reason)
    return replace(
        table, columns=[x for x in table.columns if x not in taken], violations=violations
    )


def _is_status(column: Column) -> bool:
    if column.distinct is None or len(column.distinct) > 4 * _MOST_WORDS:
        return False
    words = {cells.label(x).lower() for x in column.distinct}
    # Failures alone are the results of an algorithm that never finished.
    is_suspect = column.key.endswith("status") or (words & _TELLING and not column.numeric)
    return bool(is_suspect) and not any(map(cells.is_number, column.distinct))


def accounted(
    table: Table, reading: Reading, layout: str, runs: list[Runs], used: Used, **more: Any
) -> Piece:
    labels = [x for x in (used.algorithm, *used.problem, *used.others) if x and x.position]
    if status := next(filter(_is_status, used.problem), None):
        what = f"'{status.title}' holds {_words_in(status)}, as a status does."
        fix = "Write FAILED in the cells of failed runs, and remove the columns of statuses."
        raise InputError(f"{table.source}, column {status.position}", what, fix)
    reading.roles += [Role(table.source, x.title, "result") for x in used.results]
    reading.roles += [Role(table.source, x.title, "label") for x in dict.fromkeys(labels)]
    taken, by_reason = {x.position for x in (*used.results, *labels)}, dict[str, list[Column]]()
    for column in (x for x in table.columns if x.position not in taken):
        by_reason.setdefault(_why_unused(column, table, used), []).append(column)
    for column in by_reason.get(_OTHER_MEASURE, ()):
        _query_flag(column, table, used, reading)
    for reason, columns in by_reason.items():
        table.without(columns, f"went unused, as {reason}", reading)

    def printed() -> Iterator[cells.Cell]:
        return (cell for column in used.results for cell in column.distinct or ())

    return Piece(
        source=table.source, title=table.title, layout=layout, runs=runs, printed=printed, **more
    )


def _why_unused(column: Column, table: Table, used: Used) -> str:
    head = column.data[:_LOOKED_AT]
    values = len(pd.unique(head))
    if column.key in names.INDEX or (not column.name and column.position == 1):
        return "numbering the rows"
    if values == 1 and len(pd.unique(column.data)) == 1:
        return "the same in every row"
    if column.key in names.STATUS or _is_status(column) or _marks_some_runs(column):
        raise _unclear(table, column, used.problem)
    if column.key in names.OUTCOME | names.EXPENSE | names.CHECKPOINT or names.is_checkpoint(
        column.name
    ):
        return _OTHER_MEASURE
    if 2 * values > len(head) or (not column.numeric and values > _MOST_WORDS):
        return _OTHER_MEASURE if column.numeric else "free text"
    for what, labels in (("algorithm", [used.algorithm]), ("problem", used.problem)):
        own = [x for x in labels if x]
        if codes_of([*own, column], len(table)).max() == codes_of(own, len(table)).max():
            return f"describing the {what}"
    if column.numeric and not is_planned(column, used.algorithm):
        return _OTHER_MEASURE
    raise _unclear(table, column, used.problem)


def _query_flag(column: Column, table: Table, used: Used, reading: Reading) -> None:
    """Where it is off, the result may be only a placeholder, such as -1 or the limit."""
    if len(pd.unique(column.data[:_LOOKED_AT])) > 2:
        return
    labels = column.labels.categories.str.lower()
    if sorted(labels) not in _FLAGS:
        return
    is_off = np.asarray(labels == min(labels))[column.labels.codes]
    on = column.labels[int(is_off.argmin())]
    status = quote(f"{column.name or column.position}={on}")
    fix = f"If it marks the runs that succeeded, give --status {status}"
    if is_off.sum() > 1 and all(len(pd.unique(x.data[is_off])) == 1 for x in used.results):
        raise InputError(
            f"{table.source}, column {column.position}",
            f"wherever '{column.title}' is not {on}, the result is the same, as a placeholder is.",
            f"{fix}, and if not, --ignore-column {column.handle}.",
        )
    reading.warn(table.source, f"'{column.title}' sets some runs apart, but went unused. {fix}.")


def _marks_some_runs(column: Column) -> bool:
    """As a remark does, or a violation that is 0 for the other runs."""
    words = [x for x in column.distinct or () if isinstance(x, str) and not cells.is_number(x)]
    if {"", "NA"} & {*words} and {*words} - {"", "NA"}:
        return True
    is_named = column.numeric and names.has_word(column.name, names.STATUS)
    return is_named and bool((column.numbers == 0).any())


def _unclear(table: Table, column: Column, problem: Sequence[Column]) -> InputError:
    """A few values that recur may tell failures from successes, or one problem from another."""
    labels = [*map(str, column.labels.categories)]
    usual = next(
        (x for x in labels if x.lower() in _SUCCESSES), column.labels.value_counts().idxmax()
    )
    naming = [x for x in problem if x.position and x.key not in names.DIMENSION | names.DESCRIPTIVE]
    usual = next((x for x in ("", "NA", "0") if x in labels), usual)
    fix = (
        f"Give --ignore-column {column.handle} if it says nothing of the results, or "
        f"{problem_flags(*naming, column)} if it tells problems apart, or --status "
        f"{quote(f'{column.name or column.position}={usual}')} with the values that mean success."
    )
    what = f"'{column.title}' holds {_words_in(column)}, and may say that runs are not alike."
    return InputError(f"{table.source}, column {column.position}", what, fix)


def _words_in(column: Column) -> str:
    return listing(shortened([str(x)[:30] or "nothing" for x in column.labels.categories], 6))
