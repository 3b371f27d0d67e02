"""Tables with many results in a row: of each algorithm, of each run, or along a curve."""

from collections import Counter
from dataclasses import replace

import numpy as np

from eet_bench.model.errors import InputError
from eet_bench.model.numbers import listing
from eet_bench.model.samples import Bools, Floats, Sample
from eet_bench.readers import cells, names
from eet_bench.readers.columns import query_strangers
from eet_bench.readers.framing import NoTableError
from eet_bench.readers.grouping import groups_of, unmerged
from eet_bench.readers.long_form import has_numbered_runs, one_metric, refuse_repeated_runs
from eet_bench.readers.options import Reading
from eet_bench.readers.results import Piece, Runs
from eet_bench.readers.roles import Used, accounted
from eet_bench.readers.table import SUMMARY_FIX, Column, Table


def read_columns(
    table: Table, data: list[Column], describing: list[Column], reading: Reading
) -> Piece:
    table, quantity = one_metric(table, reading)
    data, describing = table.same(data), table.same(describing)
    algorithms = [column.title for column in data]
    _refuse_repeats(table, algorithms)
    if table.violations is not None and table.violations.any():
        what = "a status says that runs failed, but not in which algorithm's column."
        raise InputError(table.source, what, "Write FAILED in their cells, and remove the status.")
    naming, describing = _problem_columns(table, describing, reading)
    if reading.options.files != "algorithms":
        query_strangers(data, naming or describing, table, reading)
    groups, samples = list(groups_of(table, None, naming, describing)), table.samples(data, reading)
    run = table.find(names.RUN, reading.options.run_column)
    if naming or len(groups) > 1:
        layout = f"its problems in {listing([x.title for x in naming or describing])}"
        runs = [
            Runs(algorithm, x.problem, sample[x.rows], facts=x.facts)
            for x in groups
            for algorithm, sample in zip(algorithms, samples, strict=True)
        ]
    else:
        if run:
            refuse_repeated_runs(table, groups[0].rows, np.asarray(run.labels), run, [run, *data])
        layout = f"a row for each {'problem' if reading.options.layout == 'problems' else 'run'}"
        runs = [
            _unpadded(Runs(x.title, "", sample, facts=groups[0].facts), _is_filled(x), table)
            for x, sample in zip(data, samples, strict=True)
        ]
    layout = f"a column for each algorithm and {layout}"
    used = Used(data, None, [*naming, *describing], [run, table.find(names.METRIC)])
    unnumbered = None if has_numbered_runs(table, reading) else "columns"
    return accounted(table, reading, layout, runs, used, quantity=quantity, unnumbered=unnumbered)


def read_rows(
    table: Table,
    algorithm: Column | None,
    data: list[Column],
    describing: list[Column],
    reading: Reading,
    *,
    measure: str | None,
) -> Piece:
    """The columns are runs of the `measure`, which may have no name. If it is None, problems."""
    whole = Sample.join(*table.samples(data, reading))
    filled = np.array([*map(_is_filled, data)])
    texts = [x for x in table.columns if not x.numeric and x is not algorithm]
    others = texts or table.find_all(names.INDEX, ())
    naming = table.find_all(names.PROBLEM | names.INSTANCE, reading.options.problem_column)
    if algorithm:
        naming = naming or (texts[:1] if algorithm.levels < len(table) else [])
    elif reading.options.files == "algorithms":
        naming = naming or others[:1]
    elif not naming or (texts and texts[0].position < naming[0].position):
        algorithm = others[0] if others else Column.of("", 0, [f"row {x}" for x in table.lines])
    describing = [*table.find_all(names.DIMENSION, ()), *describing]
    naming, runs = [unmerged(column, table) for column in naming], []
    for rows, name, problem, facts in groups_of(table, algorithm, naming, describing):
        name = name or table.title
        _refuse_repeats(table, [f"{name} {problem}".strip()] * len(rows))
        row = whole[rows[0] :: len(table)]
        if measure is not None:
            runs.append(_unpadded(Runs(name, problem, row, facts=facts), filled[:, rows[0]], table))
        else:
            problems = [f"{problem} {column.name}".strip() for column in data]
            runs += [Runs(name, x, row[i : i + 1], facts=facts) for i, x in enumerate(problems)]
    layout = f"a row for each {'algorithm' if algorithm else 'problem'}"
    layout += f" and a column for each {'problem' if measure is None else 'run'}"
    used = Used(data, algorithm, [*naming, *describing])
    piece = accounted(table, reading, layout, runs, used, quantity=measure or "")
    is_called_so = algorithm is not None and algorithm.key in names.ALGORITHM
    return replace(piece, named_by_file=algorithm is None, has_algorithm_names=is_called_so)


def _refuse_repeats(table: Table, found: list[str]) -> None:
    for name, times in Counter(found).items():
        if times > 1:
            what = f"'{name}' names {times} algorithms."
            raise InputError(table.source, what, "Give each a name of its own, in one header row.")


def _is_filled(column: Column) -> Bools:
    if column.distinct is None:
        return np.asarray(~np.isnan(column.data))
    return np.array([cell != "" for cell in column.distinct])[column.data.astype(np.int64)]


def _unpadded(runs: Runs, filled: Bools, table: Table) -> Runs:
    """Empty cells at the end may only mean that other samples are longer."""
    length = int(np.flatnonzero(filled).max(initial=-1)) + 1
    padding = 0 if table.of_lists else len(filled) - length
    return replace(runs, sample=runs.sample[:length], padding=padding)


def _problem_columns(
    table: Table, describing: list[Column], reading: Reading
) -> tuple[list[Column], list[Column]]:
    """Those that name it, and those that describe it. Rows that differ in one are never pooled."""
    options, first = reading.options, table.columns[0]
    naming = table.find_all(names.PROBLEM | names.INSTANCE, options.problem_column)
    for column in (x for x in table.columns if not x.numeric and x not in naming):
        texts = [str(text) for text in column.labels.categories if text]
        is_known = column.key in names.INDEX | names.METRIC or column.name == options.run_column
        if is_known or all(map(names.is_run_label, texts)):
            continue
        if len(texts) > 1 and all(map(names.is_statistic, texts)):
            what = f"{listing(texts)} are summaries, not runs."
            raise InputError(table.place(0, column), what, SUMMARY_FIX)
        if column is not first and any(map(cells.is_number, texts)):
            table.samples([column], reading)  # Some numbers among text: report the first bad cell.
        divides = 1 < len(texts) <= len(table) / 2 and "" not in column.labels.categories
        if not naming and (column is first or divides):
            naming = [column]
    sizes = table.find_all(names.DIMENSION, ())
    naming = naming or [column for column in sizes if column.levels > 1]
    if shown := listing([column.name for column in describing]):
        reading.note("problems", "described", f"In {table.source}, {shown} described the problem.")
    filled = {column: unmerged(column, table) for column in (*naming, *sizes, *describing)}
    return [filled[x] for x in naming], [filled[x] for x in (*sizes, *describing)]


def _only_improves(matrix: Floats) -> bool:
    """Whether all columns go one way, as the best values so far do."""
    with np.errstate(all="ignore"):
        steps = np.diff(matrix, axis=0)
    return len(matrix) > 4 and bool((steps > 0).any() != (steps < 0).any())


def is_run(column: Column) -> bool:
    return not column.name or column.name.isdigit() or names.is_run_label(column.name)


def read_curves(table: Table, data: list[Column], reading: Reading) -> Piece:
    """A run's result is the last value of its curve."""
    counter = next((column for column in data if column.key in names.COUNTERS), None)
    data = [c for c in data if c is not counter and not names.is_statistic(c.name)]
    texts = [x for x in table.columns if not x.numeric and 1 < x.levels < len(table)]
    if texts or not data or (counter and counter.levels < len(table)):
        fix = "Give each algorithm and problem a file, or name one column with --value-column."
        raise InputError(table.source, "it does not have one run in each column or row.", fix)
    runs = table.samples(data, reading)
    matrix = np.array([run.values for run in runs]).T
    by_column, by_row = _only_improves(matrix), _only_improves(matrix.T)
    are_runs = counter or all(is_run(x) or names.is_checkpoint(x.name) for x in data)
    if reading.several_files and not (are_runs or by_column or by_row):
        raise NoTableError(table.source, "its columns are not named as runs, and are no curves.")
    if counter:
        runs = [run[np.argsort(counter.numbers)] for run in runs]
    elif names.is_checkpoint(data[-1].name) or (by_row and not by_column):
        runs = [Sample.of(row) for row in matrix]
    elif runs[1:] and not table.has_header and _only_improves(matrix[:, 1:]) != by_column:
        runs = runs[1:]  # The first column counts the evaluations.
    # A run that ended early has empty cells after its last value.
    last = [Runs(table.title, "", Sample.join(*(run[~run.missing][-1:] for run in runs)))]
    layout = "a curve for each run, of which the last value is the result"
    return accounted(table, reading, layout, last, Used(data, others=[counter]), named_by_file=True)
