"""Which way round a table is."""

import re
from collections import defaultdict
from dataclasses import replace
from pathlib import Path

from eet_bench.model.errors import InputError
from eet_bench.model.samples import Sample
from eet_bench.readers import names
from eet_bench.readers.columns import descriptors_among, is_bookkeeping, summaries_among
from eet_bench.readers.doubts import BY_COLUMN, FRONTS, Answer, DoubtError, answers_for
from eet_bench.readers.long_form import has_numbered_runs, query_checkpoints, read_long
from eet_bench.readers.options import Reading
from eet_bench.readers.results import Piece, Runs
from eet_bench.readers.roles import Used, accounted
from eet_bench.readers.sources import JMETAL_FRONT
from eet_bench.readers.table import Column, Table
from eet_bench.readers.wide_form import is_run, read_columns, read_curves, read_rows

_RESULT_NAMES = names.VALUE | names.OUTCOME
_MEANINGS = {"rows": "each row is", "curves": "each is a run's curve, to take its last value"}
# Such as "z3", "cost_run3" and "run 3": perhaps a measure, and a number.
_NUMBERED = re.compile(r"(?i)(.*?)[ _.-]*(run|seed|rep|trial|^r)?[ _.#-]*(\d+)")
_FEWEST_RUN_COLUMNS = 3


def interpret(table: Table, reading: Reading) -> Piece:
    layout, algorithm = reading.options.layout, _algorithm_column(table, reading)
    data, describing = _results_and_descriptors(table, algorithm, reading)
    if algorithm is None and not _has_named_result(data, reading):
        if layout == "curves" and not (table.find(names.RUN) and len(data) == 2):
            return read_curves(table, data, reading)
        if layout is None and len(data) > 1:
            _query_nameless(table, data, reading)
    if layout in (None, "rows") and (numbered := _run_columns(table, data, reading)):
        name, columns = numbered
        return read_rows(table, algorithm, columns, describing, reading, measure=name)
    is_by_rows = layout == "rows" if layout else _has_problems_in_columns(algorithm, data, reading)
    may_be_long = not is_by_rows and layout != "columns"
    if may_be_long and (piece := _one_result_a_row(table, algorithm, data, describing, reading)):
        return piece
    summaries = summaries_among(data, table, reading)
    table = table.without(summaries, "held summaries, not runs", reading)
    data = [column for column in data if column not in summaries]
    if not is_by_rows:
        return read_columns(table, data, describing, reading)
    measure = "" if all(map(is_run, data)) else None
    return read_rows(table, algorithm, data, describing, reading, measure=measure)


def _labels(table: Table) -> list[Column]:
    return [column for column in table.columns if not column.numeric]


def _algorithm_column(table: Table, reading: Reading) -> Column | None:
    options = reading.options
    column = table.find(names.ALGORITHM, options.algorithm_column)
    if column and column.numeric and not options.algorithm_column:
        # Numbers under "model" or "heuristic" are an algorithm's results, unless they recur as ids.
        recur = 2 * column.levels <= len(table)
        return column if recur and options.layout != "columns" else None
    return column


def _results_and_descriptors(
    table: Table, algorithm: Column | None, reading: Reading
) -> tuple[list[Column], list[Column]]:
    numbers = [column for column in table.columns if column.numeric and column is not algorithm]
    data = [column for column in numbers if not is_bookkeeping(column, table, reading)]
    may_be_long = reading.options.layout in (None, "long") and table.find(_RESULT_NAMES)
    if not (data or may_be_long or reading.options.value_column):
        what = "no column of results was found."
        raise InputError(table.source, what, "Name it with --value-column.")
    describing = descriptors_among(data, table, reading)
    return [column for column in data if column not in describing], describing


def _has_named_result(data: list[Column], reading: Reading) -> bool:
    """A time may stand beside the algorithms of one file, but seldom of several."""
    keys = {column.key for column in data} - names.EXPENSE - names.CHECKPOINT
    is_usual = keys & _RESULT_NAMES - {"best", "y"} or keys in ({"best"}, {"y"})
    are_measures = [names.is_measure(x.name) for x in data if x.key not in names.COUNTERS]
    is_measured = any(are_measures) and (reading.several_files or all(are_measures))
    return bool(reading.options.value_column or is_usual or is_measured)


def _query_nameless(table: Table, data: list[Column], reading: Reading) -> None:
    """Only one tall block of numbers, with nothing around it, plainly has algorithms in columns."""
    if data[0].key in names.COUNTERS:
        raise query_checkpoints(table, data[0])
    if len(table) == 1 or not all(map(is_run, data)) or (table.has_header and _labels(table)):
        return
    is_bare = table.lines[-1] <= len(table) + table.has_header
    is_of_runs = names.is_run_label(data[0].name) or JMETAL_FRONT.fullmatch(Path(table.source).name)
    is_plain = len(data) <= len(table) and (is_bare or _labels(table)) and not is_of_runs
    if (reading.several_files or not is_plain) and not reading.options.files:
        doubt = f"nothing names an algorithm in its {len(table):,} rows of {len(data):,} numbers."
        raise DoubtError(
            table.source, doubt, [BY_COLUMN, *answers_for("layout", _MEANINGS), FRONTS]
        )


def _run_columns(
    table: Table, data: list[Column], reading: Reading
) -> tuple[str, list[Column]] | None:
    """Return the measure's name and its columns, if there is a column for each run."""
    options, by_measure, are_runs = reading.options, defaultdict(list), False
    for column in (x for x in table.columns if x in data or not x.numeric):  # Text is a fault.
        if (match := _NUMBERED.fullmatch(column.name)) and not names.is_checkpoint(column.name):
            by_measure[match[1]].append(column)
            are_runs = are_runs or bool(match[2]) or names.is_measure(match[1])
    plain = [x for x in data if not names.is_statistic(x.name)]
    fewest = max(min(len(plain), _FEWEST_RUN_COLUMNS), 2)
    measures = {name: x for name, x in by_measure.items() if len(x) >= fewest}
    if (wanted := options.value_column or options.metric) is not None:
        return (wanted, measures[wanted]) if wanted in measures else None
    if options.files == "algorithms" and data and data[0].position > 1:
        # In one algorithm's file, a row with a name is a problem.
        are_runs = are_runs or (not has_numbered_runs(table, reading) and _has_named_rows(table))
        if all(not x.name for x in data):
            return "", data
    if len(measures) == 1 and are_runs:
        return next(iter(measures.items()))
    is_long = any(x.key in names.VALUE for x in data) or has_numbered_runs(table, reading)
    if len(measures) < 2 or len(set(map(len, measures.values()))) > 1 or is_long or options.layout:
        return None
    answers = [Answer("value_column", x, f"{y[0].name} is a result") for x, y in measures.items()]
    way = "rows" if table.find(names.ALGORITHM) else "columns"
    answers.append(Answer("layout", way, "they are no runs"))
    raise DoubtError(table.source, "its numbered columns may be runs of several measures.", answers)


def _has_named_rows(table: Table) -> bool:
    naming = table.find_all(names.PROBLEM | names.INSTANCE, ()) or _labels(table)
    return any(not names.is_run_label(str(x.labels[0])) for x in naming)


def _has_problems_in_columns(
    algorithm: Column | None, data: list[Column], reading: Reading
) -> bool:
    if not algorithm or len(data) < 2 or reading.options.value_column or reading.options.metric:
        return False
    is_measured = any(c.key in _RESULT_NAMES or names.is_measure(c.name) for c in data)
    is_a_curve = any(names.is_checkpoint(c.name) for c in data)
    return algorithm.levels == len(algorithm.data) and not (is_measured or is_a_curve)


def _one_result_a_row(
    table: Table,
    algorithm: Column | None,
    data: list[Column],
    describing: list[Column],
    reading: Reading,
) -> Piece | None:
    """Return None if the table is wide."""
    labels = _labels(table)
    if algorithm is None and len(data) == 1:
        algorithm = _unnamed_algorithm_column(table, labels, reading)
    is_one_line = len(table) == 1 and not table.has_header
    is_labeled = len(data) == 1 and table.has_header and (labels or describing)
    is_named = _has_named_result(data, reading) and len(table.columns) > 1
    is_stated = reading.options.layout in ("long", "curves") and not is_one_line
    if is_stated or algorithm or is_labeled or is_named:
        return read_long(_with_headings(table, data), algorithm, reading)
    if len(data) != 1 and not is_one_line:
        return None
    runs = [Runs(table.title, "", Sample.join(*table.samples(data, reading)))]
    piece = accounted(table, reading, "one sample", runs, Used(data), quantity=data[0].name)
    piece.unnumbered = None if has_numbered_runs(table, reading) else "long"
    return replace(piece, named_by_file=True)


def _unnamed_algorithm_column(
    table: Table, labels: list[Column], reading: Reading
) -> Column | None:
    if reading.options.files == "algorithms":
        return None
    named = table.find_all(set(), reading.options.problem_column)
    free = [c for c in labels if c.key not in names.ROLES and c not in named]
    repeating = {c.handle: c for c in free if c.levels < len(table)}
    if len(repeating) == 1 and not reading.several_files:
        return next(iter(repeating.values()))
    if not any(column.levels > 1 for column in repeating.values()):
        return None
    answers = answers_for("algorithm_column", dict.fromkeys(repeating, ""))
    if reading.several_files:
        answers.append(Answer("files", "algorithms", "each file is an algorithm"))
    raise DoubtError(table.source, "no column has a usual name for the algorithm.", answers)


def _with_headings(table: Table, data: list[Column]) -> Table:
    titles = {c: "value" if [c] == data else c.title for c in table.columns}
    named = [replace(c, name=title) for c, title in titles.items()]
    return table if table.has_header else replace(table, columns=named)
