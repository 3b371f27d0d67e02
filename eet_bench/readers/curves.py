"""Tables that follow runs from generation to generation. A run's result is its last value."""

import numpy as np

from eet_bench.model.errors import InputError
from eet_bench.model.samples import Floats, Sample
from eet_bench.readers import names
from eet_bench.readers.framing import NoTableError
from eet_bench.readers.options import Reading
from eet_bench.readers.pieces import Piece, Runs
from eet_bench.readers.roles import Used, accounted
from eet_bench.readers.table import Column, Table

COUNTERS = names.CHECKPOINT | {"evaluations", "evals", "fes", "nfe", "nfev"}


def only_improves(matrix: Floats) -> bool:
    """Whether all columns go one way, as the best values so far do."""
    with np.errstate(all="ignore"):
        steps = np.diff(matrix, axis=0)
    return len(matrix) > 4 and bool((steps > 0).any() != (steps < 0).any())


def are_curves(table: Table, data: list[Column], reading: Reading) -> bool:
    """Of a table with no column of algorithms. Where it may hold curves, the user must say."""
    if reading.options.layout or len(data) < 2:
        return reading.options.layout == "curves"
    if data[0].key in COUNTERS:
        what = f"'{data[0].name}' suggests that the rows are checkpoints, not separate runs."
        fix = (
            "Give --layout curves if each column is a run, to take its last value, or "
            f"--run-column {data[0].handle} if the rows are runs."
        )
        raise InputError(table.source, what, fix)
    if not all(column.numeric for column in table.columns):
        return False
    matrix = np.array([column.numbers for column in data]).T
    if all(_is_run(column) for column in data) and len(data) > 2:
        way = "columns" if only_improves(matrix) else "rows" if only_improves(matrix.T) else ""
        if way:
            doubt = f"its {way} only ever fall or rise, as convergence curves do."
            meanings = {
                "curves": "each is a run, to take its last value",
                way: "each is an algorithm",
            }
            return reading.settle("layout", table.source, doubt, meanings) == "curves"
    return False


def _is_run(column: Column) -> bool:
    return not column.name or column.name.isdigit() or names.is_run_label(column.name)


def read_curves(table: Table, data: list[Column], reading: Reading) -> Piece:
    counter = next((column for column in data if column.key in COUNTERS), None)
    data = [c for c in data if c is not counter and not names.is_statistic(c.name)]
    if not data:
        fix = "Name the column to follow with --value-column, or leave --layout curves out."
        raise InputError(table.source, "no column holds a run.", fix)
    if labels := [
        c for c in table.columns if 1 < len(c.labels.categories) < len(table) and not c.numeric
    ]:
        what = f"the curves differ in '{labels[0].name}'."
        raise InputError(table.source, what, "Give each algorithm and problem a file of its own.")
    runs = table.samples(data, reading)
    matrix = np.array([run.values for run in runs]).T
    are_runs = counter or all(_is_run(x) or names.is_checkpoint(x.name) for x in data)
    if reading.several_files and not (are_runs or only_improves(matrix) or only_improves(matrix.T)):
        what = "its columns are not named as runs, and do not go as curves do."
        raise NoTableError(table.source, what, "Check that it is the right file.")
    if counter:
        if len(counter.labels.categories) < len(table):
            what = f"'{counter.name}' repeats, so a column holds several runs."
            raise InputError(table.source, what, "Give each run a column of its own.")
        runs = [run[np.argsort(counter.numbers)] for run in runs]
    elif names.is_checkpoint(data[-1].name) or (
        only_improves(matrix.T) and not only_improves(matrix)
    ):
        runs = [Sample.of(row) for row in matrix]
    elif (
        runs[1:] and not table.has_header and only_improves(matrix[:, 1:]) != only_improves(matrix)
    ):
        runs = runs[1:]  # The first column counts the evaluations.
    # A run that ended early has empty cells after its last value.
    last = Sample.join(*(run[~run.missing][-1:] for run in runs))
    layout = "a curve for each run, of which the last value is the result"
    used = Used(data, others=[counter])
    return accounted(
        table, reading, layout, [Runs(table.title, "", last)], used, named_by_file=True
    )
