"""Tables with a row for each run."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
import pandas as pd

from eet_bench.model.errors import InputError, suggest
from eet_bench.model.numbers import listing
from eet_bench.model.samples import Ints
from eet_bench.readers import names
from eet_bench.readers.curves import COUNTERS
from eet_bench.readers.grouping import Group, groups_of, is_planned
from eet_bench.readers.options import Reading
from eet_bench.readers.pieces import Piece, Runs
from eet_bench.readers.roles import Used, accounted
from eet_bench.readers.table import Column, Table

_ROLES = (
    names.ALGORITHM | names.PROBLEM | names.INSTANCE | names.DIMENSION | names.INDEX | names.METRIC
)


def read_long(
    table: Table, algorithm: Column | None, reading: Reading, describing: Sequence[Column] = ()
) -> Piece:
    """Without an algorithm column, the file is one algorithm's."""
    table, quantity = one_metric(
        _comparable_rows(_without_extras(table, reading), reading), reading
    )
    parts = _Parts.of(table, algorithm, describing, reading, has_metric=bool(quantity))
    algorithm, value, run = parts.algorithm, parts.value, parts.run
    groups = list(groups_of(table, algorithm, parts.naming, parts.describing))
    sample, seed = table.samples([value], reading)[0], table.find({"seed"})
    if censored := table.find({"censored"}):
        sample = replace(sample, censored=table.samples([censored], reading)[0].values == 1)
    if seed and seed.numeric:
        sample = replace(sample, seeds=seed.numbers)
        run = seed if not reading.options.run_column and _is_shared(seed, groups) else run
    is_of_curves = reading.options.layout == "curves" and not names.is_checkpoint(value.name)
    counter, keys, found = _counter(table, run, reading), _keys(parts.instance, run), []
    instances = np.asarray(parts.instance.labels, dtype=object) if parts.instance else None
    for rows, name, problem, facts in groups:
        rows = _last_rows(table, rows, keys if run else None, counter) if is_of_curves else rows
        own_keys, on = (None if x is None else x[rows] for x in (keys, instances))
        if run:
            refuse_repeated_runs(table, rows, own_keys, run, [*parts.every, run])
        facts |= {} if value.key in names.EXPENSE else _direction(table, rows[0])
        found.append(Runs(name or table.title, problem, sample[rows], own_keys, on, facts=facts))
    others = (
        run,
        parts.run,
        counter,
        censored,
        table.find(names.DIRECTION),
        table.find(names.METRIC),
    )
    of_problem = [x for x in (*parts.naming, *parts.describing, parts.instance) if x]
    return accounted(
        table,
        reading,
        f"a row for each run, with the result in '{value.name}'",
        found,
        Used([value], algorithm, of_problem, others),
        quantity=quantity or value.name,
        named_by_file=algorithm is None,
        has_algorithm_names=algorithm is not None,
    )


@dataclass(frozen=True, slots=True)
class _Parts:
    algorithm: Column | None
    naming: Sequence[Column]  # The problem.
    describing: Sequence[Column]
    instance: Column | None
    run: Column | None
    value: Column

    @classmethod
    def of(
        cls,
        table: Table,
        algorithm: Column | None,
        describing: Sequence[Column],
        reading: Reading,
        *,
        has_metric: bool,
    ) -> Self:
        options, algorithm = reading.options, table.same([algorithm])[0] if algorithm else None
        naming, instance = (
            table.find_all(names.PROBLEM, options.problem_column),
            table.find(names.INSTANCE),
        )
        if instance and (not naming or instance in naming):
            naming, instance = naming or [instance], None
        run = table.find(names.RUN, options.run_column) or table.find(names.INDEX)
        sizes = table.find_all(names.DIMENSION, ())
        for column in filter(None, (algorithm, *naming, *sizes)):
            _refuse_gaps(table, column)
        used = [*filter(None, (algorithm, *naming, *sizes, instance, run))]
        named = table.find(set(), options.value_column or (None if has_metric else options.metric))
        free = (c for c in table.columns if c not in (*used, named))
        describing = table.same(describing) or [
            c for c in free if _describes(c, algorithm, has_instances=bool(instance))
        ]
        value = named or _value_column(table, used, describing, reading, alone=algorithm is None)
        return cls(
            algorithm,
            naming,
            [c for c in (*sizes, *describing) if c is not value],
            instance,
            run,
            value,
        )

    @property
    def every(self) -> list[Column]:
        own = self.algorithm, *self.naming, *self.describing, self.instance, self.run, self.value
        return [*filter(None, own)]


def _counter(table: Table, run: Column | None, reading: Reading) -> Column | None:
    """Return the column that orders each run's curve."""
    if reading.options.layout == "curves":
        return table.find(COUNTERS)
    if run is None and (column := table.find(names.CHECKPOINT)):
        what = f"'{column.name}' suggests that the rows are checkpoints, not separate runs."
        fix = (
            "Give --layout curves to take each run's last row, or "
            f"--run-column {column.handle} if the rows are runs."
        )
        raise InputError(table.source, what, fix)
    return None


def _without_extras(table: Table, reading: Reading) -> Table:
    """In our own export, most columns after `key` only describe a run, whatever they are called."""
    keys, options = [column.key for column in table.columns], reading.options
    if not {"finalvalue", "failure", "key"} <= set(keys):
        return table
    wanted = {
        str(x).lower() for x in (options.value_column, options.metric, *options.problem_column)
    }
    extras = [x for x in table.columns[keys.index("key") + 1 :] if x.name != "instance"]
    unwanted = [x for x in extras if not {x.name.lower(), str(x.position)} & wanted]
    kept = [x for x in table.columns if x not in unwanted]
    asked = {str(x).lower() for x in (options.value_column, options.metric)}
    for result in (x for x in kept if x in extras and {x.name.lower(), str(x.position)} & asked):
        # These describe `value`. A further measure has its own, which begin with its name.
        own = {f"{result.name}_{x}": x for x in ("direction", "censored")}
        kept = [x for x in kept if x.name not in ("measure", *own.values())]
        kept += [replace(x, name=own[x.name]) for x in extras if x.name in own]
    notes = [x for x in kept if x.key in ("finalvalue", "setting", "failure", "key")]
    return replace(table, columns=[x for x in kept if x not in notes or x.name.lower() in wanted])


def _describes(column: Column, algorithm: Column | None, *, has_instances: bool) -> bool:
    """A "size" may be the problem's, or that of each run's solution."""
    if column.key in names.BUDGET:
        return 2 * len(column.labels.categories) <= len(column.data)
    is_named = column.key in names.DESCRIPTIVE | names.SYMBOLS
    return is_named and not has_instances and is_planned(column, algorithm)


def _last_rows(table: Table, rows: Ints, keys: Any, counter: Column | None) -> Ints:
    """Of each run's curve. Where runs have no numbers, one ends when the counter starts again."""
    if keys is not None:
        rows = rows[np.argsort(counter.numbers[rows], kind="stable")] if counter else rows
        return np.sort(rows[~pd.Index(keys[rows]).duplicated(keep="last")])
    if counter is None and names.is_run_label(table.title):
        return rows[-1:]
    if counter is None:
        what = "no column tells the runs' curves apart."
        raise InputError(table.source, what, "Name the column of runs with --run-column.")
    return np.append(rows[:-1][np.diff(counter.numbers[rows]) <= 0], rows[-1])


def _comparable_rows(table: Table, reading: Reading) -> Table:
    if (run := table.find(names.RUN)) and run.distinct:
        summaries = np.array([*map(names.is_statistic, run.labels.categories)])[run.labels.codes]
        if summaries.any():
            reading.ignore(table.source, f"{summaries.sum()} rows", "held summaries, not runs")
            table = table.rows(~summaries)
    if (stage := table.find({"stage"})) and table.violations is not None:
        plain = np.asarray(stage.labels.isin(["", "NA", "default"]))
        if plain.any() and not plain.all():
            reading.ignore(table.source, "the runs of tunings and pilots", "were left out")
            table = table.rows(plain)
        table = replace(
            table, columns=[x for x in table.columns if x.key != "stage" or not plain.any()]
        )
    if not len(table):
        raise InputError(
            table.source, "it holds summaries, but no runs.", "Give a row for each run."
        )
    return table


def one_metric(table: Table, reading: Reading) -> tuple[Table, str]:
    column = table.find(names.METRIC)
    if column is None or column.numeric:
        return table, ""
    labels = column.labels
    metrics = {str(name).lower(): str(name) for name in labels.categories}
    wanted = reading.options.metric or next(iter(metrics))
    if len(metrics) > 1:
        wanted = reading.settle(
            "metric", table.source, "it holds several metrics.", dict.fromkeys(metrics.values(), "")
        )
    if wanted.lower() not in metrics:
        if len(metrics) == 1 and any(c.name.lower() == wanted.lower() for c in table.columns):
            return table, ""
        raise InputError(
            table.source, f"there is no metric '{wanted}'.", suggest(wanted, metrics.values())
        )
    return table.rows(np.asarray(labels == metrics[wanted.lower()])), metrics[wanted.lower()]


def _value_column(
    table: Table, used: list[Column], describing: Sequence[Column], reading: Reading, *, alone: bool
) -> Column:
    if column := table.find(names.VALUE):
        return column
    found = [c for c in table.columns if c not in used and (c.numeric or c.key in names.OUTCOME)]
    found = [c for c in found if c.name and c.key not in _ROLES]
    found = [c for c in found if c not in describing] or found
    if len(curve := [c for c in found if names.is_checkpoint(c.name)]) > 1:
        last = max(curve, key=lambda c: int(names.words_in(c.name)[-1][:18].rstrip("%")))
        found = [c for c in found if c not in curve or c is last]
    found = [c for c in found if c.key not in names.STATUS] or found
    expenses = [c for c in found if c.key in names.EXPENSE - names.BUDGET]
    results = [c for c in found if c.key not in names.EXPENSE | names.CHECKPOINT]
    # One algorithm's file cannot show whether a "size" is the same for all of them.
    if results and not (alone and results[0].key in names.DESCRIPTIVE | names.SYMBOLS):
        found = results
    if not found:
        what = "no column of results was found."
        raise InputError(table.source, what, "Name it with --value-column.")
    if len(found) == 1:
        _query_rival(found[0], expenses, table, reading)
        return found[0]
    by_name = {column.name: column for column in found}
    doubt = "several columns could hold the result."
    return by_name[reading.settle("value_column", table.source, doubt, dict.fromkeys(by_name, ""))]


def _query_rival(chosen: Column, expenses: list[Column], table: Table, reading: Reading) -> None:
    """A time is taken for the cost of a result, but may be the result itself."""
    is_usual = names.has_word(chosen.name, names.OUTCOME) or names.usual_direction(chosen.name)
    if expenses and chosen not in expenses and not (is_usual or names.is_checkpoint(chosen.name)):
        reading.warn(
            table.source,
            f"'{chosen.name}' was taken as the result, and not '{expenses[0].name}'. Give "
            "--value-column to say which it is.",
        )


def _refuse_gaps(table: Table, column: Column) -> None:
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
    fix = (
        "Give each run one row. Name every column that tells problems apart with --problem-column."
    )
    if any(column.key in names.CHECKPOINT for column in differing) or (
        differing and differing[0].key in COUNTERS
    ):
        fix = "Give --layout curves, to take each run's last row."
    raise InputError(table.place(rows[second], run), what, fix)


def _direction(table: Table, row: int) -> dict[str, str]:
    column = table.find(names.DIRECTION)
    said = f"{column.key} {column.labels[row]}" if column else ""
    return {"direction": way} if (way := names.stated_direction(said)) else {}
