"""Which way round a table is."""

from dataclasses import replace

from eet_bench.model.errors import InputError
from eet_bench.model.numbers import listing
from eet_bench.model.samples import Sample
from eet_bench.readers import names
from eet_bench.readers.columns import descriptors_among, is_bookkeeping, summaries_among
from eet_bench.readers.curves import are_curves, read_curves
from eet_bench.readers.long_form import read_long
from eet_bench.readers.options import Reading
from eet_bench.readers.pieces import Piece, Runs
from eet_bench.readers.roles import Used, accounted
from eet_bench.readers.table import SUMMARY_FIX, Column, Table
from eet_bench.readers.wide_form import read_columns, read_rows

_RESULT_NAMES = names.VALUE | names.OUTCOME
_MEANINGS = {"columns": "each column is an algorithm", "rows": "each row is"}


def interpret(table: Table, reading: Reading) -> Piece:
    layout, algorithm = reading.options.layout, _algorithm_column(table, reading)
    data, describing = _results_and_descriptors(table, algorithm, reading)
    if algorithm is None:
        if layout == "curves" and table.find(names.RUN) and len(data) == 2:
            layout = "long"
        elif not _has_named_result(data, reading) and are_curves(table, data, reading):
            return read_curves(table, data, reading)
    if layout is None and _has_runs_in_rows(table, algorithm, data, reading):
        layout = "rows"
    if layout in (None, "long", "curves"):
        if piece := _one_result_a_row(table, algorithm, data, describing, reading):
            return piece
        if not table.has_header and len(data) > len(table):
            doubt = f"it has no header, and {len(table)} rows of {len(data)} values."
            if reading.settle("layout", table.source, doubt, _MEANINGS) == "rows":
                layout = "rows"
    table, data = _without_summaries(table, data, reading)
    if layout == "rows":
        return read_rows(
            table, algorithm or next(iter(_labels(table)), None), data, describing, reading
        )
    return read_columns(table, data, describing, reading)


def _labels(table: Table) -> list[Column]:
    return [column for column in table.columns if not column.numeric]


def _algorithm_column(table: Table, reading: Reading) -> Column | None:
    options = reading.options
    column = table.find(names.ALGORITHM, options.algorithm_column)
    if column and column.numeric and not options.algorithm_column:
        # Numbers under "model" or "heuristic" are an algorithm's results, unless they recur as ids.
        recur = 2 * len(column.labels.categories) <= len(table)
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
    is_labeled = len(data) == 1 and table.has_header and (labels or describing)
    is_named = _has_named_result(data, reading) and len(table.columns) > 1
    if reading.options.layout or algorithm or is_labeled or is_named:
        return read_long(_with_headings(table, data), algorithm, reading)
    if len(data) != 1 and (len(table) != 1 or table.has_header):
        return None
    runs = [Runs(table.title, "", Sample.join(*table.samples(data, reading)))]
    return accounted(
        table, reading, "one sample", runs, Used(data), quantity=data[0].name, named_by_file=True
    )


def _without_summaries(
    table: Table, data: list[Column], reading: Reading
) -> tuple[Table, list[Column]]:
    spreads = [c.name for c in data if names.SPREADS & set(names.words_in(c.name))]
    if sum(not names.is_statistic(x) for x in spreads) > 1 and not reading.options.layout:
        raise InputError(table.source, f"{listing(spreads)} are summaries, not runs.", SUMMARY_FIX)
    summaries = summaries_among(data, table, reading)
    table = table.without(summaries, "held summaries, not runs", reading)
    return table, [column for column in data if column not in summaries]


def _has_named_result(data: list[Column], reading: Reading) -> bool:
    keys = {column.key for column in data} - names.EXPENSE - names.CHECKPOINT
    is_usual = keys & _RESULT_NAMES - {"best", "y"} or keys in ({"best"}, {"y"})
    return bool(reading.options.value_column or is_usual)


def _has_runs_in_rows(
    table: Table, algorithm: Column | None, data: list[Column], reading: Reading
) -> bool:
    """Or, with a row for each algorithm, its problems."""
    plain = [column.name for column in data if not names.is_statistic(column.name)]
    if len(plain) > 1 and all(map(names.is_run_label, plain)):
        return True
    if len(data) < 2 or reading.options.value_column or reading.options.metric:
        return False
    if algorithm is None:  # In one algorithm's file, a row with a name is a problem.
        is_numbered = all(name.isdigit() or not name for name in plain)
        return reading.options.files == "algorithms" and is_numbered and data[0].position > 1
    measured = any(
        c.key in _RESULT_NAMES or names.usual_direction(c.name) or names.is_checkpoint(c.name)
        for c in data
    )
    return len(algorithm.labels.categories) == len(table) and not measured


def _unnamed_algorithm_column(
    table: Table, labels: list[Column], reading: Reading
) -> Column | None:
    if reading.options.files == "algorithms":
        return None
    known = names.PROBLEM | names.INSTANCE | names.METRIC | names.INDEX
    named = table.find_all(set(), reading.options.problem_column)
    repeating = {
        c.name or str(c.position): c
        for c in labels
        if c.key not in known and c not in named and len(c.labels.categories) < len(table)
    }
    if len(repeating) == 1 and not reading.several_files:
        return next(iter(repeating.values()))
    if not any(len(column.labels.categories) > 1 for column in repeating.values()):
        return None
    doubt = "no column has a usual name for the algorithm."
    return repeating[
        reading.settle("algorithm_column", table.source, doubt, dict.fromkeys(repeating, ""))
    ]


def _with_headings(table: Table, data: list[Column]) -> Table:
    if table.has_header:
        return table
    titles = {c: "value" if [c] == data else f"column {c.position}" for c in table.columns}
    return replace(table, columns=[replace(c, name=title) for c, title in titles.items()])
