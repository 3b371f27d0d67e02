"""Which way round a table is, and the layouts other than a row for each run."""

from collections import Counter
from dataclasses import replace

import numpy as np

from eet_bench.model.errors import InputError
from eet_bench.model.numbers import listing
from eet_bench.model.samples import Sample
from eet_bench.readers import cells, names
from eet_bench.readers.long_form import one_metric, read_long, refuse_repeated_runs
from eet_bench.readers.options import Reading
from eet_bench.readers.pieces import Piece, Runs
from eet_bench.readers.table import Column, Table

_RESULT_NAMES = names.VALUE | names.OUTCOME
_MEANINGS = {"columns": "each column is an algorithm", "rows": "each row is"}


def interpret(table: Table, reading: Reading) -> Piece:
    options = reading.options
    algorithm = table.find(names.ALGORITHM, options.algorithm_column)
    if algorithm and algorithm.numeric and not options.algorithm_column:
        # Numbers under "model" or "heuristic" are an algorithm's results, unless they recur as ids.
        recur = 2 * len(algorithm.labels().categories) <= len(table)
        algorithm = algorithm if recur and options.layout != "columns" else None
    labels = [column for column in table.columns if not column.numeric]
    numbers = [column for column in table.columns if column.numeric and column is not algorithm]
    data = [column for column in numbers if not _is_bookkeeping(column, table, reading)]
    if not data and table.find(_RESULT_NAMES) is None:
        raise InputError(
            table.source, "no column of results was found.", "Name it with --value-column."
        )
    measured = bool(options.value_column or options.metric) or any(
        c.key in _RESULT_NAMES or names.usual_direction(c.name) for c in data
    )
    layout = options.layout
    if layout is None and len(data) > 1:
        unique = algorithm and len(algorithm.labels().categories) == len(table)
        if (unique and not measured) or all(names.is_run_label(column.name) for column in data):
            layout = "rows"
    if layout == "rows":
        return _rows_are_algorithms(table, algorithm or next(iter(labels), None), data, reading)
    if layout != "columns":
        if algorithm is None and len(data) == 1:
            algorithm = _unnamed_algorithm_column(table, labels, reading)
        single = len(data) == 1 and (table.has_header or algorithm)
        results = {c.key for c in data} - names.EXPENSE
        named_result = (
            options.value_column
            or results & _RESULT_NAMES - {"best", "y"}
            or results in ({"best"}, {"y"})
        )
        if (
            layout == "long"
            or algorithm
            or (single and labels)
            or (named_result and len(table.columns) > 1)
        ):
            if not table.has_header:
                table = _with_value_heading(table, data)
            return read_long(table, algorithm, reading)
    if layout is None and (len(data) == 1 or (len(table) == 1 and not table.has_header)):
        return _one_sample(table, data, reading)
    if not table.has_header and layout is None and len(data) > len(table):
        doubt = f"it has no header, and {len(table)} rows of {len(data)} values."
        if reading.settle("layout", table.source, doubt, _MEANINGS) == "rows":
            return _rows_are_algorithms(table, next(iter(labels), None), data, reading)
    return _columns_are_algorithms(table, data, reading)


def _is_bookkeeping(column: Column, table: Table, reading: Reading) -> bool:
    """A run's number, a seed, a problem's number or a summary, rather than results."""
    options = reading.options
    named = {x.lower() for x in (options.run_column, options.problem_column) if x}
    if {column.name.lower(), str(column.position)} & named:
        return True
    if options.layout == "columns" and column.key in ("id", "no", "nr"):
        return False
    if column.key in names.INDEX | names.PROBLEM | names.INSTANCE | names.DIMENSION:
        return True
    if column is not table.columns[0] or len(table.columns) == 1:
        return False
    if table.has_header and not column.name:
        return True
    if len(table) < 3 or options.layout == "columns" or not _counts_up(column):
        return False
    if not table.has_header:
        return reading.several_files or len(table.columns) > 2
    if len(table.columns) == 2 or len(table) < 5:
        return False
    doubt = f"'{column.name}' counts up from row to row, so it may number the runs."
    fix = (
        f"Give --run-column {column.name!r} if it does, or --layout columns if it is an algorithm."
    )
    raise InputError(table.source, doubt, fix)


def _counts_up(column: Column) -> bool:
    labels = [str(text) for text in column.labels()[:1000].tolist()]
    return labels in ([str(start + n) for n in range(len(labels))] for start in (0, 1))


def _unnamed_algorithm_column(
    table: Table, labels: list[Column], reading: Reading
) -> Column | None:
    known = names.PROBLEM | names.INSTANCE | names.METRIC | names.INDEX | {"status"}
    repeating = {
        c.name or str(c.position): c
        for c in labels
        if c.key not in known
        and c.name != reading.options.problem_column
        and len(c.labels().categories) < len(table)
    }
    if len(repeating) == 1 and not reading.several_files:
        return next(iter(repeating.values()))
    if not any(len(column.labels().categories) > 1 for column in repeating.values()):
        return None
    doubt = "no column has a usual name for the algorithm."
    return repeating[
        reading.settle("algorithm_column", table.source, doubt, dict.fromkeys(repeating, ""))
    ]


def _with_value_heading(table: Table, data: list[Column]) -> Table:
    def heading(column: Column) -> str:
        return "value" if [column] == data else f"column {column.position}"

    return replace(table, columns=[replace(c, name=heading(c)) for c in table.columns])


def _unpadded(sample: Sample, column: Column) -> Sample:
    """Empty cells at the foot only mean that other columns are longer."""
    if column.distinct is None:
        filled = ~np.isnan(sample.values)
    else:
        filled = np.array([cell != "" for cell in column.distinct])[column.data.astype(np.int64)]
    return sample[: int(np.flatnonzero(filled).max(initial=-1)) + 1]


def _one_sample(table: Table, data: list[Column], reading: Reading) -> Piece:
    heading = data[0].name
    return Piece(
        source=table.source,
        title=table.title,
        layout="one sample",
        runs=[Runs(table.title, "", Sample.join(*table.samples(data, reading)))],
        quantity=heading,
        named_by_file=True,
    )


def _without_statistics(table: Table, data: list[Column], reading: Reading) -> list[Column]:
    summaries = [column.name for column in data if names.is_statistic(column.name)]
    spreads = [
        c.name
        for c in data
        if names.SPREADS & set(names.words_in(c.name)) and c.name not in summaries
    ]
    if len(spreads) > 1 and reading.options.layout is None:
        raise InputError(
            table.source,
            f"{listing(spreads)} are summaries, not runs.",
            "Give the result of each run.",
        )
    if len(data) - len(summaries) < 2 <= len(summaries):
        what = f"{listing(summaries)} are summaries, not runs."
        raise InputError(table.source, what, "Give the result of each run.")
    if len(data) - len(summaries) < 2 or reading.options.layout == "columns":
        return data
    if summaries:
        reading.note(
            "skipped",
            "columns",
            f"In {table.source}, {listing(summaries)} held summaries, not runs.",
        )
    return [column for column in data if column.name not in summaries]


def _refuse_repeats(table: Table, found: list[str]) -> None:
    for name, times in Counter(found).items():
        if times > 1:
            what = f"'{name}' names {times} algorithms."
            raise InputError(table.source, what, "Give each a name of its own, in one header row.")


def _problem_column(table: Table, reading: Reading) -> Column | None:
    """In a wide table. Rows that differ in anything but their run are never pooled."""
    options, first = reading.options, table.columns[0]
    problem = table.find(names.PROBLEM | names.INSTANCE, options.problem_column)
    for column in (x for x in table.columns if not x.numeric and x is not problem):
        texts = [str(text) for text in column.labels().categories if text]
        if (
            column.key in names.INDEX | names.METRIC
            or column.name == options.run_column
            or all(map(names.is_run_label, texts))
        ):
            continue
        if len(texts) > 1 and all(map(names.is_statistic, texts)):
            raise InputError(
                table.place(0, column),
                f"{listing(texts)} are summaries, not runs.",
                "Give the result of each run.",
            )
        divides = 1 < len(texts) <= len(table) / 2 and "" not in column.labels().categories
        if column is not first and any(map(cells.is_number, texts)):
            table.samples([column], reading)  # Some numbers among text: report the first bad cell.
        if problem is None and (column is first or divides):
            problem = column
            continue
        if (
            divides
            and problem
            and len(set(zip(problem.texts(), column.texts(), strict=True)))
            > len(problem.labels().categories)
        ):
            what = f"rows of one problem differ in '{column.name}', so they are not simply runs."
            raise InputError(
                table.source, what, "Join the two columns into one name, or remove this one."
            )
        reading.note(
            "skipped", "columns", f"In {table.source}, the text in '{column.name}' went unused."
        )
    return problem


def _columns_are_algorithms(table: Table, data: list[Column], reading: Reading) -> Piece:
    table, quantity = one_metric(table, reading)
    positions = {column.position for column in _without_statistics(table, data, reading)}
    data = [column for column in table.columns if column.position in positions]
    if (
        data[0].key in names.CHECKPOINT | {"evaluations", "evals", "fes"}
        and not reading.options.layout
    ):
        what = f"'{data[0].name}' suggests that the rows are checkpoints, not separate runs."
        raise InputError(
            table.source,
            what,
            f"Give each run's final result. If they are runs, give --run-column {data[0].name}.",
        )
    algorithms = [column.name or f"column {column.position}" for column in data]
    _refuse_repeats(table, algorithms)
    problem, size = _problem_column(table, reading), table.find(names.DIMENSION)
    size = size if size and len(size.labels().categories) > 1 else None
    problem, size = (problem, size) if problem else (size, None)
    run = table.find(names.RUN, reading.options.run_column)
    if run and problem is None:
        refuse_repeated_runs(
            table, np.arange(len(table)), np.asarray(run.labels()), run, [run, *data]
        )
    samples = table.samples(data, reading)
    if problem is None:
        runs = [
            Runs(a, "", _unpadded(x, c)) for a, x, c in zip(algorithms, samples, data, strict=True)
        ]
        layout = "a column for each algorithm and a row for each run"
    else:
        where = np.asarray(problem.labels(), dtype=object)
        where = where[
            np.maximum.accumulate(np.where(where == "", 0, np.arange(len(where))))
        ]  # Merged cells.
        if size:
            where = where + " d" + np.asarray(size.labels(), dtype=object)
        rows: dict[str, list[int]] = {}
        for row, name in enumerate(where):
            rows.setdefault(name, []).append(row)
        runs = [
            Runs(algorithm, name, sample[np.array(chosen)])
            for name, chosen in rows.items()
            for algorithm, sample in zip(algorithms, samples, strict=True)
        ]
        layout = f"a column for each algorithm, and its problems in column {problem.position}"
    return Piece(
        source=table.source, title=table.title, layout=layout, runs=runs, quantity=quantity
    )


def _rows_are_algorithms(
    table: Table, label: Column | None, data: list[Column], reading: Reading
) -> Piece:
    data = _without_statistics(table, data, reading)
    algorithms = label.texts() if label else [f"row {line}" for line in table.lines]
    whole = Sample.join(*table.samples(data, reading))
    are_runs = all(names.is_run_label(c.name) or not c.name or c.name.isdigit() for c in data)
    problem = table.find(names.PROBLEM | names.INSTANCE, reading.options.problem_column)
    if problem is label and problem is not None:  # A file for each algorithm.
        algorithms = [table.title] * len(table)
    problems = problem.texts() if problem else [""] * len(table)
    _refuse_repeats(table, [f"{a} {p}".strip() for a, p in zip(algorithms, problems, strict=True)])
    runs = []
    for row, algorithm in enumerate(algorithms):
        own = whole[row :: len(table)]
        if are_runs:
            runs.append(
                Runs(
                    algorithm,
                    problems[row],
                    own[: int(np.flatnonzero(~own.missing).max(initial=-1)) + 1],
                )
            )
        else:
            runs += [Runs(algorithm, column.name, own[i : i + 1]) for i, column in enumerate(data)]
    layout = f"a row for each algorithm and a column for each {'run' if are_runs else 'problem'}"
    return Piece(source=table.source, title=table.title, layout=layout, runs=runs)
