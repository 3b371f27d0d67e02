"""Every column is a result, a label, a status, or ignored for a stated reason. Or it is a doubt.

`with_statuses` comes before a table is reshaped, and `accounted` is the only way from there to
results.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from eet_bench.model.errors import InputError
from eet_bench.model.numbers import listing, shortened
from eet_bench.readers import cells, names
from eet_bench.readers.doubts import Answer, DoubtError
from eet_bench.readers.grouping import codes_of, is_planned
from eet_bench.readers.options import Reading, Role
from eet_bench.readers.results import Piece, Runs
from eet_bench.readers.table import Column, Table

_SUCCESSES = {"ok", "success", "succeeded", "done", "finished", "complete", "completed"}
_FAILURES = cells.FAILURES | {"invalid", "error", "not_applicable", "other"}
_TELLING = (_SUCCESSES | cells.FAILURES) - {"unknown"}  # In any column, they suggest a status.
_OTHER_MEASURE = "measuring something else"
_MOST_WORDS = 12
_LOOKED_AT = 10_000  # Rows.
# The share of the runs from which a value may be the one that means success. 1 usually is.
_COMMON, _COMMON_FOR_1 = 0.25, 0.05


class Used(NamedTuple):
    """The columns that a layout has taken."""

    results: Sequence[Column]
    algorithm: Column | None = None
    problem: Sequence[Column] = ()  # They name it, or its instance, or describe it.
    others: Sequence[Column | None] = ()  # Labels such as a run's number.


def with_statuses(table: Table, reading: Reading) -> Table:
    """Return it without the columns that the user ignores, and with its statuses as violations."""
    options = reading.options
    ignored = [x for name in options.ignore_column for x in table.called(name)]
    # A column of directions is by problem, or is that of another measure.
    for column in (x for x in table.columns if not names.has_word(x.name, names.DIRECTION)):
        if column.distinct and len(column.distinct) <= (_MOST_WORDS if column in ignored else 1):
            reading.remarks += [f"{column.name} {cells.label(x)}" for x in column.distinct]
    table = table.without(ignored, "was ignored", reading)
    if not (successes := _successes_by_column(table, reading)):
        return table
    amounts, stated = np.ones(len(table)), table.find({"violation"})
    if stated:
        amounts = np.nan_to_num(table.samples([stated], reading)[0].values, nan=1.0)
    violations = np.zeros(len(table))
    for status, good in successes.items():
        words, codes = _words_of(status), status.labels.codes
        failed = np.where((words == "infeasible")[codes], np.where(amounts > 0, amounts, 1), np.inf)
        violations = np.maximum(violations, np.where(np.isin(words, [*good])[codes], 0, failed))
    taken = dict.fromkeys(filter(None, (*successes, stated)))
    reading.roles += [Role(table.source, x.title, "status") for x in taken]
    if marked := np.count_nonzero(violations):
        shown = listing([f"'{x.title}'" for x in successes])
        reason = f"In {table.source}, {marked:,} of the rows failed, going by {shown}."
        reading.note("status", shown, reason)
    kept = [x for x in table.columns if x not in taken]
    return replace(table, columns=kept, violations=violations)


def _successes_by_column(table: Table, reading: Reading) -> dict[Column, set[str]]:
    successes: dict[Column, set[str]] = defaultdict(set)
    for name, _, words in (x.rpartition("=") for x in reading.options.status):
        for column in table.called(name):
            successes[column] |= {_word(x.strip()) for x in words.split(",")}
            # One of several files may hold nothing but failures.
            if successes[column].isdisjoint(_words_of(column)) and not reading.several_files:
                what = f"no row has {words} in '{column.title}'."
                raise InputError(table.source, what, f"Name some of: {_shown(column)}.")
    named = table.find_all(set(), reading.options.problem_column)
    for column in (x for x in table.columns if x not in (*successes, *named) and _is_status(x)):
        if set(_words_of(column)) <= _SUCCESSES | _FAILURES | {""}:
            successes[column] = _SUCCESSES | {""}
        elif not column.is_constant:
            raise _doubt(table, column, Used(()))
    return successes


def _word(label: str) -> str:
    """True, yes and 1.0 are one value, and so are all the ways to leave a cell empty."""
    if cells.is_number(label):
        return cells.label(cells.number(label))
    return "" if cells.is_missing(label) else label.lower()


def _words_of(column: Column) -> "np.ndarray":
    return np.array([_word(x) for x in column.labels.categories], dtype=object)


def _is_status(column: Column) -> bool:
    if column.distinct is None or len(column.distinct) > 4 * _MOST_WORDS:
        return False
    words = {cells.label(x).lower() for x in column.distinct}
    # Failures alone are the results of an algorithm that never finished.
    is_suspect = column.key.endswith("status") or (words & _TELLING and not column.numeric)
    is_a_label = column.key in names.ALGORITHM | names.PROBLEM
    return bool(is_suspect) and not is_a_label and not any(map(cells.is_number, column.distinct))


def accounted(
    table: Table, reading: Reading, layout: str, runs: list[Runs], used: Used, **more: Any
) -> Piece:
    account_for(table, used, reading)

    def printed() -> Iterator[cells.Cell]:
        return (cell for column in used.results for cell in column.distinct or ())

    source, title = table.source, table.title
    return Piece(source=source, title=title, layout=layout, runs=runs, printed=printed, **more)


def account_for(table: Table, used: Used, reading: Reading) -> None:
    labels = [x for x in (used.algorithm, *used.problem, *used.others) if x and x.position]
    reading.roles += [Role(table.source, x.title, "result") for x in used.results]
    reading.roles += [Role(table.source, x.title, "label") for x in dict.fromkeys(labels)]
    taken, by_reason = {x.position for x in (*used.results, *labels)}, defaultdict(list)
    for column in (x for x in table.columns if x.position not in taken):
        by_reason[_why_unused(column, table, used, reading)].append(column)
    for reason, columns in by_reason.items():
        table.without(columns, f"went unused, as {reason}", reading)


def _why_unused(column: Column, table: Table, used: Used, reading: Reading) -> str:
    head = column.data[:_LOOKED_AT]
    values = len(pd.unique(head))
    if column.key in names.INDEX or (not column.name and column.position == 1):
        return "numbering the rows"
    if column.is_constant and column.key not in reading.varying:
        return "the same in every row"
    if column.key in names.STATUS or _is_status(column) or _marks_some_runs(column):
        raise _doubt(table, column, used)
    # Numbered columns are a curve, a solution or further runs.
    if (names.is_measure(column.name) and not column.is_flag) or column.key[-1:].isdigit():
        return _OTHER_MEASURE
    if _follows(column, used.problem, table) and (used.algorithm or not column.is_flag):
        return "describing the problem"
    if column.is_flag:
        raise _doubt(table, column, used)
    if 2 * values > len(head) or (not column.numeric and values > _MOST_WORDS):
        return _OTHER_MEASURE if column.numeric else "free text"
    if _follows(column, [used.algorithm], table):
        return "describing the algorithm"
    is_counter = column.key in names.CHECKPOINT
    if is_counter or (column.numeric and not is_planned(column, used.algorithm)):
        return _OTHER_MEASURE
    raise _doubt(table, column, used)


def _follows(column: Column, labels: Sequence[Column | None], table: Table) -> bool:
    """Whether it has one value for each combination of these labels."""
    given = [x for x in labels if x]
    if len(pd.unique(column.data[:_LOOKED_AT])) > (groups := codes_of(given, len(table)).max()) + 1:
        return False
    return bool(codes_of([*given, column], len(table)).max() == groups)


def _marks_some_runs(column: Column) -> bool:
    """As a remark does, or a violation that is 0 for the other runs."""
    words = [x for x in column.distinct or () if isinstance(x, str) and not cells.is_number(x)]
    if {"", "NA"} & {*words} and {*words} - {"", "NA"}:
        return True
    is_named = column.numeric and names.has_word(column.name, names.STATUS)
    return is_named and bool((column.numbers == 0).any())


def _doubt(table: Table, column: Column, used: Used) -> DoubtError:
    """A few values that recur may tell failures from successes, or one problem from another."""
    shares = pd.Series(_words_of(column)[column.labels.codes]).value_counts(normalize=True)
    usual = [x for x in shares.index if x in _SUCCESSES | {"", "0"}][:1]
    if column.is_flag:
        good = [x for x in "10" if shares.get(x, 0) >= _COMMON]
        if "1" not in good and not 0 < shares.get("1", 0) < _COMMON_FOR_1:
            good.insert(0, "1")
    else:
        good = usual or [x for x in shares.index[:2] if shares[x] >= _COMMON] or [shares.index[0]]
    answers = [
        Answer("status", f"{column.handle}={x}", f"{x or 'nothing'} means success") for x in good
    ]
    # Where it is unclear which runs it marks, failing half of them is no caution.
    ignoring = Answer("ignore_column", column.handle, "it says nothing of the results")
    answers = [*answers, ignoring] if len(good) == 1 else [ignoring, *answers]
    is_a_factor = shares.min() > shares.max() / 2 and is_planned(column, used.algorithm)
    if is_a_factor and len(shares) > 1:
        sizes = names.DIMENSION | names.DESCRIPTIVE
        naming = [x.handle for x in used.problem if x.position and x.key not in sizes]
        answers.append(Answer("problem_column", [*naming, column.handle], "it divides problems"))
    what = f"'{column.title}' holds {_shown(column)}, and may mark the runs that failed."
    advice = "" if len(shares) < 3 else "--status takes several values, with commas between them."
    is_weighed = bool(usual) or len(shares) < 3 or column.is_flag
    return DoubtError(table.source, what, answers, advice, is_weighed=is_weighed)


def _shown(column: Column) -> str:
    return listing(shortened([str(x)[:30] or "nothing" for x in column.labels.categories], 6))
