"""Tables with a row for each run."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from eet_bench.model.errors import InputError, suggest
from eet_bench.model.numbers import listing
from eet_bench.model.samples import Ints
from eet_bench.readers import names
from eet_bench.readers.doubts import FRONTS, Answer, DoubtError
from eet_bench.readers.grouping import Group, codes_of, groups_of, is_planned
from eet_bench.readers.options import Reading
from eet_bench.readers.results import Piece, Runs
from eet_bench.readers.roles import Used, accounted
from eet_bench.readers.table import Column, Table

_MOST_OFFERED = 12
_NOTES = "finalvalue", "setting", "failure"


def read_long(
    table: Table, algorithm: Column | None, reading: Reading, describing: Sequence[Column] = ()
) -> Piece:
    """Without an algorithm column, the file is one algorithm's."""
    options, table = reading.options, _comparable_rows(_without_extras(table, reading), reading)
    table, quantity = one_metric(table, reading)
    algorithm = table.same([algorithm])[0] if algorithm else None
    naming, instance, sizes = _problem_columns(table, reading)
    number = table.find(names.RUN, options.run_column) or table.find(names.INDEX)
    naming, sizes = ([x for x in own if not _is_blank(x)] for own in (naming, sizes))
    for column in filter(None, (algorithm, *naming, *sizes)):
        refuse_gaps(table, column)
    labels = [*filter(None, (algorithm, *naming, *sizes, instance, number))]
    named = table.find(set(), options.value_column or (None if quantity else options.metric))
    free = [x for x in table.columns if x not in (*labels, named)]
    describing = table.same(describing) or [x for x in free if _describes(x, algorithm, instance)]
    value = named or _value_column(table, labels, describing, reading)
    describing = [x for x in (*sizes, *describing) if x is not value]
    groups = list(groups_of(table, algorithm, naming, describing))
    sample, seed, run = table.samples([value], reading)[0], table.find({"seed"}), number
    if censored := table.find({"censored"}):
        sample = replace(sample, censored=table.samples([censored], reading)[0].values == 1)
    if seed and seed.numeric:
        sample = replace(sample, seeds=seed.numbers)
        run = seed if not options.run_column and _is_shared(seed, groups) else run
    counter = table.find(names.COUNTERS) if options.layout == "curves" else None
    if not (run or counter) and (checkpoint := table.find(names.CHECKPOINT)):
        raise query_checkpoints(table, checkpoint)
    keys, runs = _keys(instance, run), []
    instances = np.asarray(instance.labels, dtype=object) if instance else None
    for rows, name, problem, facts in groups:
        if options.layout == "curves" and not names.is_checkpoint(value.name):
            rows = _last_rows(table, rows, keys if run else None, counter)
        run_keys, on = (None if x is None else x[rows] for x in (keys, instances))
        if run:
            refuse_repeated_runs(table, rows, run_keys, run, [*labels, *describing, value, run])
        facts |= {} if value.key in names.EXPENSE else _direction(table, rows[0])
        runs.append(Runs(name or table.title, problem, sample[rows], run_keys, on, facts=facts))
    others = run, number, counter, censored, table.find(names.DIRECTION), table.find(names.METRIC)
    layout = f"a row for each run, with the result in '{value.name}'"
    used = Used([value], algorithm, [*filter(None, (*naming, *describing, instance))], others)
    piece = accounted(table, reading, layout, runs, used, quantity=quantity or value.name)
    piece.unnumbered = None if has_numbered_runs(table, reading) or instance else "long"
    return replace(piece, named_by_file=not algorithm, has_algorithm_names=bool(algorithm))


def _problem_columns(
    table: Table, reading: Reading
) -> tuple[list[Column], Column | None, list[Column]]:
    """Those that name it, its instance and its size. Instances alone are the problems."""
    naming = table.find_all(names.PROBLEM, reading.options.problem_column)
    instance = table.find(names.INSTANCE)
    if instance and (not naming or instance in naming):
        naming, instance = naming or [instance], None
    return naming, instance, table.find_all(names.DIMENSION, ())


def _describes(column: Column, algorithm: Column | None, instance: Column | None) -> bool:
    """A "size" may be the problem's, or that of each run's solution."""
    if column.key in names.BUDGET:
        return 2 * column.levels <= len(column.data)
    is_named = column.key in names.DESCRIPTIVE | names.SYMBOLS
    return is_named and not instance and is_planned(column, algorithm)


def has_numbered_runs(table: Table, reading: Reading) -> bool:
    return bool(table.find(names.RUN | {"seed", "seeds"}, reading.options.run_column))


def _without_extras(table: Table, reading: Reading) -> Table:
    """In our own export, most columns after `key` only describe a run, whatever they are called."""
    keys, options = [column.key for column in table.columns], reading.options
    if not {"finalvalue", "failure", "key"} <= set(keys):
        return table
    asked = next(iter(table.called(options.value_column or options.metric or "value")), None)
    wanted = [asked, *table.find_all(names.INSTANCE, options.problem_column)]
    usual = [x for x in table.columns[: keys.index("key")] if x.key not in _NOTES]
    kept = [x for x in table.columns if x in (*usual, *wanted) or x.name == "instance"]
    if asked and asked.position > keys.index("key"):
        # These describe `value`. A further measure has its own, which begin with its name.
        facts = {f"{asked.name}_{x}": x for x in ("direction", "censored")}
        kept = [x for x in kept if x.name not in ("measure", *facts.values())]
        kept += [replace(x, name=facts[x.name]) for x in table.columns if x.name in facts]
    return replace(table, columns=kept)


def _last_rows(table: Table, rows: Ints, keys: Any, counter: Column | None) -> Ints:
    """Of each run's curve. Where runs have no numbers, one ends when the counter starts again."""
    if keys is not None:
        rows = rows[np.argsort(counter.numbers[rows], kind="stable")] if counter else rows
        return np.sort(rows[~pd.Index(keys[rows]).duplicated(keep="last")])
    if counter is None:
        what = "no column tells the runs' curves apart."
        raise InputError(table.source, what, "Name the column of runs with --run-column.")
    return np.append(rows[:-1][np.diff(counter.numbers[rows]) <= 0], rows[-1])


def _comparable_rows(table: Table, reading: Reading) -> Table:
    """Our own export also has the runs of searches, which were chosen by their results."""
    if not (stage := table.find({"stage"})) or table.violations is None:
        return table
    if not (is_plain := np.asarray(stage.labels.isin(["", "NA", "default"]))).any():
        return table
    if not is_plain.all():
        reading.ignore(table.source, "the runs of tunings and pilots", "were left out")
    return replace(table, columns=[x for x in table.columns if x is not stage]).rows(is_plain)


def one_metric(table: Table, reading: Reading) -> tuple[Table, str]:
    column, wanted = table.find(names.METRIC), reading.options.metric
    if column is None or column.numeric:
        return table, ""
    metrics = {str(name).lower(): str(name) for name in column.labels.categories}
    if len(metrics) > 1 and not wanted:
        answers = [Answer("metric", x) for x in metrics.values()]
        raise DoubtError(table.source, "it holds several metrics.", answers)
    if metric := metrics.get((wanted or next(iter(metrics))).lower()):
        return table.rows(np.asarray(column.labels == metric)), metric
    if wanted and (len(metrics) > 1 or not table.called(wanted)):
        what = f"there is no metric '{wanted}'."
        raise InputError(table.source, what, suggest(wanted, metrics.values()))
    return table, ""


def _value_column(
    table: Table, used: list[Column], describing: Sequence[Column], reading: Reading
) -> Column:
    """A choice between two measures is the user's."""
    if column := table.find(names.VALUE):
        return column
    free = [c for c in table.columns if c not in used and c.name and c.key not in names.ROLES]
    measures = [c for c in free if c.numeric or c.key in names.OUTCOME]
    if len(curve := [c for c in measures if names.is_checkpoint(c.name)]) > 1:
        last = max(curve, key=lambda c: int(names.words_in(c.name)[-1][:18].rstrip("%")))
        measures = [c for c in measures if c not in curve or c is last]
    counters = names.COUNTERS if reading.options.layout == "curves" else names.CHECKPOINT
    likely = [c for c in measures if c not in describing and c.key not in names.STATUS | counters]
    varied = [c for c in likely if c.key in names.OUTCOME or not (c.is_constant or c.is_flag)]
    measures = varied or likely or measures
    if not measures:
        what = "no column of results was found."
        raise InputError(table.source, what, "Name it with --value-column.")
    if len(measures) == 1:
        return measures[0]
    answers = [Answer("value_column", x.name) for x in measures[:_MOST_OFFERED]]
    if table.find(names.RUN) and codes_of(used, len(table)).max() + 1 < len(table):
        answers.insert(0, FRONTS)
    raise DoubtError(table.source, "several columns could hold the result.", answers)


def _is_blank(column: Column) -> bool:
    return set(column.labels.categories) <= {"", "NA"}


def refuse_gaps(table: Table, column: Column) -> None:
    if {"", "NA"} & set(column.labels.categories):
        place = table.place(int(np.argmax(column.labels.isin(["", "NA"]))), column)
        fix = "Repeat the name on every row; merged cells hold it only once."
        raise InputError(place, "the name is missing.", fix)


def _is_shared(seed: Column, groups: list[Group]) -> bool:
    """Whether each seed is used once by each of several algorithms, and so pairs their runs."""
    if 2 * len(pd.unique(seed.data)) > len(seed.data):
        return False
    return all(len(pd.unique(seed.data[x.rows])) == len(x.rows) for x in groups)


def _keys(instance: Column | None, run: Column | None) -> Any:
    if instance is None and run and run.distinct is None:
        return run.data
    parts = [np.asarray(column.labels, dtype=object) for column in (instance, run) if column]
    return None if not parts else parts[0] if len(parts) == 1 else parts[0] + "/" + parts[1]


def refuse_repeated_runs(
    table: Table, rows: Any, keys: Any, run: Column, used: list[Column]
) -> None:
    """The same run twice means checkpoints, or a factor that was not recognised."""
    if keys.dtype != object and (np.diff(keys) > 0).all():  # The usual case, and a quick one.
        return
    if not (repeated := pd.Index(keys).duplicated()).any():
        return
    second = int(repeated.argmax())
    first = int(np.argmax(keys == keys[second]))
    others = [c for c in table.columns if c not in used]
    differing = [c for c in others if c.data[rows[first]] != c.data[rows[second]]]
    what = f"this run is also in row {table.lines[rows[first]]}"
    what += f", with another {listing([c.name for c in differing])}." if differing else "."
    fix = "Name every column that tells problems apart with --problem-column, or give --fronts."
    if any(x.key in names.COUNTERS for x in differing):
        fix = "Give --layout curves, to take each run's last row."
    raise InputError(table.place(rows[second], run), what, fix)


def _direction(table: Table, row: int) -> dict[str, str]:
    column = table.find(names.DIRECTION)
    said = f"{column.key} {column.labels[row]}" if column else ""
    return {"direction": way} if (way := names.stated_direction(said)) else {}


def query_checkpoints(table: Table, counter: Column) -> DoubtError:
    what = f"'{counter.name}' suggests that the rows are checkpoints, not separate runs."
    curves = Answer("layout", "curves", "they follow several runs, to take the last value of each")
    runs = Answer("run_column", counter.handle, "each row is a run")
    return DoubtError(table.source, what, [curves, runs], "One curve alone cannot be compared.")
