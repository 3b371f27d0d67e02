"""The CEC competitions' files: NAME_function_dimension, with a row for each checkpoint."""

import re
from dataclasses import replace
from functools import partial

import numpy as np

from eet_bench.model.curves import SOLVED, Curve
from eet_bench.model.errors import InputError
from eet_bench.model.samples import Floats, Sample
from eet_bench.problems.suites.cec import COMPETITIONS, DIMENSION_2026, checkpoints
from eet_bench.readers.framing import NoTableError
from eet_bench.readers.names import is_run_label
from eet_bench.readers.options import Reading
from eet_bench.readers.results import Piece, Runs
from eet_bench.readers.roles import Used, accounted
from eet_bench.readers.table import Column, Table

_NAME = re.compile(r"(.+)_F?(\d+)_D?(\d+)D?", re.IGNORECASE)
_NAME_2026 = re.compile(r"(.+)_CEC26_SOP_F(\d{1,2})", re.IGNORECASE)
_CHECKPOINTS = (11, 14, 16)  # By year. 2022's files add a row of evaluations to their 16.
_FEWEST_RUNS = 20
_LAYOUT = "CEC checkpoints, of which the last is the result"


def read_cec(table: Table, reading: Reading) -> Piece | None:
    """Return None if the table is not one of these."""
    columns = [column for column in table.columns if column.numeric]
    if reading.options.layout or any(c.name and not is_run_label(c.name) for c in columns):
        return None
    if len(columns) == 5 and not table.has_header:
        _refuse_summary(table, columns)
        return None
    name, shape = _NAME.fullmatch(table.title), (len(columns), len(table))
    if not name or max(shape) < _FEWEST_RUNS or len(columns) < 3 or len(table) == 1:
        return None
    matrix = np.array([x.values for x in table.samples(columns, Reading(reading.options))])
    matrix = matrix.T if len(table) <= len(columns) else matrix
    matrix, ends = (matrix[:16], matrix[16]) if len(matrix) == 17 else (matrix, None)
    _refuse_damaged(table, matrix)
    function, dimension, layout = int(name[2]), int(name[3]), _LAYOUT
    facts = {"dimension": str(dimension), "suite": "cec", "measure": "error"}
    curves, sample = _curves(matrix, ends, dimension), Sample.of(matrix[-1])
    if curves is not None:
        facts["budget"] = str(curves[0].budget)
    if ends is not None:
        groups = COMPETITIONS["2022"].groups
        facts |= [("group", x) for x in groups if function in groups[x]]
        layout += ". The U-score and --metric time_to_target rank solved runs by row 17"
    if ends is not None and reading.options.metric == "time_to_target":
        sample = Sample(ends, np.zeros(len(ends)), matrix[-1] > SOLVED)
        layout = "CEC checkpoints, and in row 17 the evaluations that solved the problem"
        facts["measure"] = "time_to_target"
    runs = [Runs(name[1], f"F{function} d{dimension}", sample, curves=curves, facts=facts)]
    piece = accounted(table, reading, layout, runs, Used(columns), has_algorithm_names=True)
    return replace(piece, quantity=facts["measure"])


def _refuse_damaged(table: Table, matrix: Floats) -> None:
    if len(matrix) not in _CHECKPOINTS or np.isnan(matrix[-1]).any():
        fault = f"has {len(matrix)} checkpoints or gaps in the last, as if cut short"
    elif (matrix[-1] > matrix[0]).any():
        fault = "its errors grow from the first checkpoint to the last"
    else:
        return
    fix = "Restore it, or give --layout if it is another kind of table."
    raise InputError(table.source, f"it is named like a CEC file, but {fault}.", fix)


def read_cec_curves(table: Table, reading: Reading) -> Piece | None:
    """From 2024 on, a file is NAME_PROBLEM, with hundreds of checkpoints for each run."""
    algorithm, _, problem = table.title.rpartition("_")
    is_shaped = _FEWEST_RUNS <= len(table.columns) <= len(table) / 5
    if reading.options.layout or table.has_header or not (algorithm and is_shaped):
        return None
    matrix = np.array([column.numbers for column in table.columns]).T
    # From one checkpoint to the next, a run moves far less than independent runs would differ.
    if not np.abs(np.diff(matrix, axis=0)).mean() < np.abs(matrix - matrix.mean(axis=0)).mean() / 2:
        return None
    runs = [Runs(algorithm, problem, Sample.of(matrix[-1]))]
    return accounted(table, reading, _LAYOUT, runs, Used(table.columns), has_algorithm_names=True)


def read_cec_2026(table: Table, reading: Reading) -> Piece | None:
    """Read a row for the first population, and one for every 300 evaluations."""
    name, functions = _NAME_2026.fullmatch(table.title), COMPETITIONS["2017"].functions
    if reading.options.layout or not (name and 0 < int(name[2]) <= len(functions)):
        return None
    matrix, size = np.array([column.numbers for column in table.columns]).T[1:], DIMENSION_2026
    if table.has_header or not len(matrix) or np.isnan(matrix).any():
        what = "it is named like a file of CEC 2026, but is no full matrix of errors."
        raise InputError(table.source, what, "Restore it, or give --layout.")
    at = checkpoints("2026", size, budget := 10 * size * len(matrix))
    curve = partial(Curve, spent=budget, dimension=size, budget=budget, checkpoints=at)
    errors = np.minimum.accumulate(matrix).T
    curves = np.array([curve(evaluations=np.array(at, float), errors=x) for x in errors])
    facts = {"dimension": str(size), "suite": "cec", "measure": "error", "budget": str(budget)}
    problem = f"F{functions[int(name[2]) - 1]} d{size}"  # The files' numbers do not skip F2.
    runs = [Runs(name[1], problem, Sample.of(matrix[-1]), curves=curves, facts=facts)]
    used = Used(table.columns)
    return accounted(
        table, reading, _LAYOUT, runs, used, quantity="error", has_algorithm_names=True
    )


def _curves(matrix: Floats, ends: Floats | None, dimension: int) -> "np.ndarray | None":
    """None unless the number of rows tells the protocol, and so the evaluations at each."""
    if ends is None and len(matrix) != 14:
        return None
    year, budget = "2017", 10_000 * dimension
    if ends is not None:
        unsolved = ends[matrix[-1] > SOLVED]
        usual = COMPETITIONS["2022"].budgets.get(dimension, ends.max())
        year, budget = "2022", int(unsolved.max() if len(unsolved) else usual)
    at, curves = np.array(checkpoints(year, dimension, budget), dtype=float), []
    for run, errors in enumerate(matrix.T):
        end = budget if ends is None else ends[run]
        # Row 17 alone says when a run was solved.
        known = (at < end) & (errors > (-np.inf if ends is None else SOLVED))
        curve = Curve(
            evaluations=np.append(at[known], end),
            errors=np.minimum.accumulate(np.append(errors[known], errors[-1])),
            spent=float(end),
            dimension=dimension,
            budget=budget,
            by_speed=ends is not None,
            checkpoints=at.tolist(),
        )
        curves.append(curve)
    return np.array(curves)


def _refuse_summary(table: Table, columns: list[Column]) -> None:
    best, worst, median, mean, sd = (x.numbers for x in columns)
    with np.errstate(all="ignore"):
        ordered = (best <= median) & (median <= worst) & (best <= mean) & (mean <= worst)
        plausible = ordered & (sd >= 0) & (sd <= (worst - best) + 1e-4 * np.abs(mean))
    if len(table) >= 10 and plausible.mean() > 0.9:
        what = "its five columns are summaries (best, worst, median, mean, sd), not runs."
        raise NoTableError(table.source, what, "Give the files that hold each run.")
