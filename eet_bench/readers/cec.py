"""The CEC competitions' files: NAME_function_dimension, with a row for each checkpoint."""

import re

import numpy as np

from eet_bench.model.curves import SOLVED, Curve
from eet_bench.model.errors import InputError
from eet_bench.model.samples import Floats, Sample
from eet_bench.problems.suites.cec import COMPETITIONS, checkpoints
from eet_bench.readers.framing import NoTableError
from eet_bench.readers.names import is_run_label
from eet_bench.readers.options import Reading
from eet_bench.readers.results import Piece, Runs
from eet_bench.readers.roles import Used, accounted
from eet_bench.readers.table import Table

_NAME = re.compile(r"(.+)_F?(\d+)_D?(\d+)D?", re.IGNORECASE)
_CHECKPOINTS = (11, 14, 16)  # By year. 2022's files add a row of evaluations to their 16.
_FEWEST_RUNS = 20


def read_cec(table: Table, reading: Reading) -> Piece | None:
    """None if the table is not one of these."""
    columns = [column for column in table.columns if column.numeric]
    if reading.options.layout or any(c.name and not is_run_label(c.name) for c in columns):
        return None
    name = _NAME.fullmatch(table.title)
    is_summary_sized = len(columns) == 5 and not table.has_header
    if not (
        is_summary_sized
        or (name and max(len(columns), len(table)) >= _FEWEST_RUNS and len(columns) > 2)
    ):
        return None
    matrix = np.array(
        [sample.values for sample in table.samples(columns, Reading(reading.options))]
    ).T
    if is_summary_sized:
        _refuse_summary(matrix.T, table)
        return None
    assert name is not None
    if len(matrix) > matrix.shape[1]:
        matrix = matrix.T
    matrix, ends = (matrix[:16], matrix[16]) if len(matrix) == 17 else (matrix, None)
    if len(matrix) == 1:
        return None
    if len(matrix) not in _CHECKPOINTS or np.isnan(matrix[-1]).any():
        what = (
            f"it is named like a CEC file, but has {len(matrix)} checkpoints or gaps in the last, "
            "as if cut short."
        )
        raise InputError(
            table.source, what, "Restore it, or give --layout if it is another kind of table."
        )
    if (matrix[-1] > matrix[0]).any():
        what = (
            "it is named like a CEC file, but its errors grow from the first checkpoint to the "
            "last."
        )
        raise InputError(table.source, what, "Give --layout if it is another kind of table.")
    problem = f"F{int(name[2])} d{int(name[3])}"
    facts = {"dimension": str(int(name[3])), "suite": "cec", "measure": "error"}
    if ends is not None:
        facts |= {
            "group": x  # noqa: B035
            for x, own in COMPETITIONS["2022"].groups.items()
            if int(name[2]) in own
        }
    curves, sample = _curves(matrix, ends, int(name[3])), Sample.of(matrix[-1])
    if curves is not None:
        facts["budget"] = str(curves[0].budget)
    layout, quantity = "CEC checkpoints, of which the last is the result", "error"
    if ends is not None and reading.options.metric == "time_to_target":
        sample = Sample(ends, np.zeros(len(ends)), matrix[-1] > SOLVED)
        layout = (
            "CEC checkpoints, and in row 17 the evaluations that a run took to solve its problem"
        )
        quantity = facts["measure"] = "time_to_target"
    elif ends is not None:
        layout += (
            ". Solved runs tie on error. The U-score ranks them by row 17, and so does "
            "--metric time_to_target"
        )
    runs = [Runs(name[1], problem, sample, curves=curves, facts=facts)]
    used = Used(columns)
    return accounted(
        table, reading, layout, runs, used, quantity=quantity, has_algorithm_names=True
    )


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
    layout, runs = (
        "CEC checkpoints, of which the last is the result",
        [Runs(algorithm, problem, Sample.of(matrix[-1]))],
    )
    return accounted(table, reading, layout, runs, Used(table.columns), has_algorithm_names=True)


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
    for errors, end in zip(
        matrix.T, [budget] * matrix.shape[1] if ends is None else ends, strict=True
    ):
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


def _refuse_summary(columns: "np.ndarray", table: Table) -> None:
    best, worst, median, mean, sd = columns
    with np.errstate(all="ignore"):
        ordered = (best <= median) & (median <= worst) & (best <= mean) & (mean <= worst)
        plausible = ordered & (sd >= 0) & (sd <= (worst - best) + 1e-4 * np.abs(mean))
    if len(table) >= 10 and plausible.mean() > 0.9:
        what = "its five columns are summaries (best, worst, median, mean, sd), not runs."
        raise NoTableError(table.source, what, "Give the files that hold each run.")
