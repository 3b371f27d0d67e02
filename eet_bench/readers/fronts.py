"""Files of fronts: moocore's sets, jMetal's FUN files, and tables with a row for each point."""

import io
import os
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from pathlib import Path

import numpy as np

from eet_bench.model.errors import InputError
from eet_bench.model.numbers import count, listing
from eet_bench.model.samples import Bools, Floats
from eet_bench.readers import names
from eet_bench.readers.delimited import bare_numbers
from eet_bench.readers.doubts import Answer, DoubtError
from eet_bench.readers.files import contents_of, require_columns
from eet_bench.readers.grouping import codes_of
from eet_bench.readers.long_form import refuse_gaps
from eet_bench.readers.options import Reading
from eet_bench.readers.paths import Labels, labels_of
from eet_bench.readers.roles import Used, account_for, with_statuses
from eet_bench.readers.sources import JMETAL_FRONT, File
from eet_bench.readers.table import Column, Table

Cell = tuple[str, str]  # (algorithm, problem)
FrontsByCell = dict[Cell, list[Floats]]
_MOST_REFERENCE_POINTS = 100_000
_RUN = names.RUN | {"seed", "set"}
_MOST_UNNAMED = 3  # With more numeric columns than this, some are likely to be variables.
_NO_OBJECTIVES = names.INDEX | names.CHECKPOINT | names.DIMENSION | {"evaluations", "rank"}
# What jMetal writes beside its runs' fronts: their solutions, times, indicators and copies.
_BESIDE_JMETAL = re.compile(r"(VAR|TIME|BEST_|MEDIAN_|QualityIndicatorSummary).*")


def read_fronts(sources: Sequence[File | Table], reading: Reading) -> FrontsByCell:
    by_cell: FrontsByCell = defaultdict(list)
    sets: dict[File, list[Floats]] = {}
    files, pattern = [x for x in sources if isinstance(x, File)], reading.options.paths
    labels = labels_of(files, pattern, reading) if pattern else {}
    if any(JMETAL_FRONT.fullmatch(x.path.name) for x in files):
        files = [x for x in files if not _BESIDE_JMETAL.fullmatch(x.path.name)]
    tables: list[tuple[File | None, Table]] = [(None, x) for x in sources if isinstance(x, Table)]
    for file in labels or files:
        if (points := _point_sets(file, reading)) is None:
            tables += [(file, x) for x in _tables_in(file, reading)]
        else:
            sets[file] = points
    require_columns([table for _, table in tables], reading)
    for source, table in tables:
        is_labeled = table.find(_RUN, reading.options.run_column) or table.find(names.ALGORITHM)
        is_one_front = reading.several_files and not is_labeled
        fronts = _in_table(with_statuses(table, reading), reading, is_one_front=is_one_front)
        if source and (is_one_front or labels):
            sets[source] = [front for _, front in fronts]
        else:
            for cell, front in fronts:
                by_cell[cell].append(front)
    named = _cells_by_folder(sets, reading) if sets and not labels else _cells_by_labels(labels)
    for file, cell in named:
        by_cell[cell] += sets[file]
    _refuse_unlike(by_cell, reading)
    return by_cell


def _refuse_unlike(by_cell: FrontsByCell, reading: Reading) -> None:
    named = {own for own in reading.objectives if all(own)}
    if len({frozenset(own) for own in named}) < len(named):
        what = "the files have the objectives in different orders."
        raise InputError("the input", what, f"Name them: --value-column {','.join(min(named))}")
    if not by_cell:
        raise InputError("--fronts", "no fronts were found.", "Name the files that hold them.")
    widths: dict[str, set[int]] = defaultdict(set)
    for (_, problem), runs in by_cell.items():
        widths[problem] |= {x.shape[1] for x in runs if len(x)}
    for problem, own in widths.items():
        if len(own) != 1 or own == {1}:
            what = f"its points have {listing([*map(str, sorted(own))]) or 'no'} objectives."
            raise InputError(problem or "the input", what, "All need the same number, 2 or more.")


def _tables_in(file: File, reading: Reading) -> Iterator[Table]:
    for table in contents_of(file, reading):
        if not isinstance(table, Table):
            raise InputError(str(file.path), "it holds no points.", "Remove --fronts.")
        yield table


def _cells_by_labels(labels: Mapping[File, Labels]) -> Iterator[tuple[File, Cell]]:
    for file, fields in labels.items():
        if "algorithm" not in fields:
            raise InputError("paths", "for fronts, it needs {algorithm}.", "Add that field.")
        problem = (fields[x] for x in ("problem", "instance", "dimension") if x in fields)
        yield file, (fields["algorithm"], "_".join(problem))


def _cells_by_folder(
    sets: Mapping[File, list[Floats]], reading: Reading
) -> Iterator[tuple[File, Cell]]:
    """A file of one front is a run in ALGORITHM/PROBLEM. One of several is named by itself."""
    are_runs = all(len(own) == 1 for own in sets.values())
    paths = {x: Path(os.path.abspath(x.path)) for x in sets}  # noqa: PTH100 (a link keeps its name)
    places = {file: x.parent if are_runs else x.with_suffix("") for file, x in paths.items()}
    top = Path(os.path.commonpath([x.parent for x in places.values()]))
    parts = {path: x.relative_to(top).parts for path, x in places.items()}
    depths = set(map(len, parts.values()))
    if depths not in ({1}, {2}) or (are_runs and len(set(parts.values())) == 1):
        what = "its files cannot be told apart into algorithms, problems and runs."
        fix = 'Say what their paths mean, as in --paths "{algorithm}/{problem}/FUN{run}.csv".'
        raise InputError(str(top), what, fix)
    is_turned = depths == {2} and reading.options.files == "algorithms"
    if depths == {2} and not are_runs:
        meanings = {"algorithms": "each file is an algorithm", "problems": "it is a problem"}
        doubt = "the folders may be problems or algorithms."
        is_turned = reading.settle("files", str(top), doubt, meanings) == "algorithms"
    what = "one run's front each, named by their folders" if are_runs else "a front for each run"
    reading.note("layout", "fronts", f"{count(len(sets), 'file')} have {what}.")
    for path, own in parts.items():
        algorithm, problem = own[::-1] if is_turned else (*own, "")[:2]
        yield path, (algorithm, problem)


def _in_table(table: Table, reading: Reading, *, is_one_front: bool) -> list[tuple[Cell, Floats]]:
    """A point that a status marks is left out, so a run may have none."""
    options = reading.options
    algorithm = table.find(names.ALGORITHM, options.algorithm_column)
    problems = table.find_all(names.PROBLEM | names.INSTANCE, options.problem_column)
    if not ((run := table.find(_RUN, options.run_column)) or is_one_front):
        what = "no column says which run a point is from."
        raise InputError(table.source, what, "Name it with --run-column.")
    labels = [x for x in (algorithm, *problems, run) if x]
    objectives = _objectives([x for x in table.columns if x not in labels], table, reading)
    account_for(table, Used(objectives, algorithm, problems, [run]), reading)
    counts = np.ones(len(table), bool) if table.violations is None else table.violations == 0
    points = _points(table, objectives, counts, reading)
    if not is_one_front:
        reason = f"has a row for each point, with {listing([x.name for x in objectives])}."
        reading.note("layout", "fronts", f"{table.source} {reason}")
    for column in labels:
        refuse_gaps(table, column)
    codes, fronts = codes_of(labels, len(table)), []
    for rows in np.split(np.argsort(codes, kind="stable"), np.cumsum(np.bincount(codes))[:-1]):
        name = str(algorithm.labels[rows[0]]) if algorithm else table.title
        problem = "_".join(str(x.labels[rows[0]]) for x in problems)
        fronts.append(((name, problem), points[rows[counts[rows]]]))
    return fronts


def _objectives(columns: list[Column], table: Table, reading: Reading) -> list[Column]:
    if given := reading.options.value_column:
        return table.find_all(set(), [x.strip() for x in given.split(",")])
    likely = [x for x in columns if names.is_objective(x.name)]
    headed = [x for x in columns if x.name or not table.has_header]
    numbers = [x for x in headed if x.numeric and x not in likely]
    doubtful = [x for x in numbers if x.key in _NO_OBJECTIVES]
    # A flag or a violation is no objective, and is accounted for as in any table.
    numbers = [x for x in numbers if not (x.name and x.is_flag) and x.key not in names.STATUS]
    doubtful += [x for x in numbers if x.is_constant and len(table) > 1 and not likely]
    if not doubtful and (likely or len(numbers) <= _MOST_UNNAMED):
        return likely or numbers
    unclear = listing([x.title for x in doubtful or numbers][:6])
    likely = likely or [x for x in numbers if x not in doubtful][:_MOST_UNNAMED]
    answer = Answer("value_column", ",".join(x.handle for x in likely), "those are the objectives")
    advice = "Name any column of problems with --problem-column. Keep only each run's last front."
    raise DoubtError(table.source, f"it is not clear what {unclear} is for.", [answer], advice)


def _points(table: Table, columns: Sequence[Column], counts: Bools, reading: Reading) -> Floats:
    samples = table.samples(columns, reading)
    points = np.array([x.values for x in samples]).reshape(len(columns), len(table)).T
    reading.objectives.add(tuple(x.name for x in columns))
    for row, column in np.argwhere(~np.isfinite(points) & counts[:, None])[:1]:
        place = table.place(row, columns[column])
        raise InputError(place, "a point needs a finite value here.", "Correct or remove the row.")
    return points


def read_reference_front(path: Path, objectives: int) -> Floats:
    file, reading = File(path), Reading()
    if (sets := _point_sets(file, reading)) is None:
        table = next(_tables_in(file, reading))
        named = [x for x in table.columns if x.name and x.key not in names.INDEX]
        columns = named if table.has_header else table.columns
        sets = [_points(table, columns, np.ones(len(table), bool), reading)]
    points = np.vstack(sets)
    if points.shape[1:] != (objectives,) or not 0 < len(points) <= _MOST_REFERENCE_POINTS:
        what = f"it has {count(len(points), 'point')} of {count(points.shape[1], 'number')}."
        fix = f"Give up to {_MOST_REFERENCE_POINTS:,}, a line each, of {objectives} objectives."
        raise InputError(str(path), what, fix)
    return points


def _point_sets(file: File, reading: Reading) -> list[Floats] | None:
    """Read a point on each line, where an empty line or a comment ends a set, or return None."""
    import moocore

    if (content := file.content()).startswith((b"PK", b"\xd0\xcf", b"\x93NUMPY")):
        return None
    text, is_jmetal = reading.text(content, str(file.path)), JMETAL_FRONT.fullmatch(file.path.name)
    if is_jmetal and not text.strip():  # The run found nothing feasible.
        return [np.zeros((0, 0))]
    if not (text := bare_numbers(text.replace(",", " ") if is_jmetal else text)):
        return None
    rows = np.array([[np.nan, 0]])
    with suppress(ValueError, moocore.ReadDatasetsError):
        np.loadtxt(io.StringIO(text))  # It objects quietly, where moocore would print.
        rows = moocore.read_datasets(io.StringIO(f"{text}\n"))
    if not np.isfinite(rows).all():
        what = "its lines do not all have the same number of finite values."
        raise InputError(str(file.path), what, "Check for a line that is cut short, or is text.")
    return np.split(rows[:, :-1], np.flatnonzero(np.diff(rows[:, -1])) + 1)
