"""Tables with a row for each run."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from eet_bench.model.errors import InputError, suggest
from eet_bench.model.numbers import listing
from eet_bench.model.samples import Sample
from eet_bench.readers import names
from eet_bench.readers.options import Reading
from eet_bench.readers.pieces import Piece, Runs
from eet_bench.readers.table import Column, Table

_ROLES = (
    names.ALGORITHM | names.PROBLEM | names.INSTANCE | names.DIMENSION | names.INDEX | names.METRIC
)
_OF_EXPORTS = {
    "status",
    "violation",
    "censored",
    "direction",
    "stage",
    "finalvalue",
    "setting",
    "failure",
}
_SUCCEEDED = {"ok", "", "success", "succeeded", "done", "finished", "complete", "completed"}
_FAILED = {"invalid", "error", "crashed", "timeout", "failed", "infeasible"}


def read_long(table: Table, algorithm: Column | None, reading: Reading) -> Piece:
    """Without an algorithm column, the file is one algorithm's."""
    table = _without_extras(table, reading)
    options, position = reading.options, algorithm.position if algorithm else None
    table, quantity = one_metric(_comparable_rows(table, reading), reading)
    algorithm = next((column for column in table.columns if column.position == position), None)
    problem = table.find(names.PROBLEM, options.problem_column)
    instance = table.find(names.INSTANCE)
    if problem is None or problem is instance:
        problem, instance = instance, None
    dimension = table.find(names.DIMENSION)
    run = table.find(names.RUN, options.run_column) or table.find(names.INDEX)
    used = [c for c in (algorithm, problem, instance, dimension, run) if c]
    value = _value_column(table, used, reading, by_metric=not quantity)
    sample = _with_statuses(table, table.samples([value], reading)[0], reading)

    groups = [_filled_labels(table, c) if c else None for c in (algorithm, problem, dimension)]
    codes = np.zeros(len(table), dtype=np.int64)
    for labels in (labels for labels in groups if labels is not None):
        codes = codes * len(labels.categories) + labels.codes
    codes = pd.factorize(codes)[0]
    order = np.argsort(codes.astype(np.min_scalar_type(len(codes) and codes.max())), kind="stable")
    seed = table.find({"seed"})
    if seed and seed is not run and not options.run_column and _shared_by_groups(seed, codes):
        run = seed
        used.append(seed)
    keys = _keys(instance, run)
    several_dimensions = groups[2] is not None and len(groups[2].categories) > 1
    counts, ordered = np.bincount(codes), sample[order]
    starts = np.cumsum(counts) - counts
    titles = [[""] * len(counts) if x is None else list(map(str, x[order[starts]])) for x in groups]
    found, instances = [], np.asarray(instance.labels(), dtype=object) if instance else None
    for start, end, name, where, size in zip(starts, starts + counts, *titles, strict=True):
        rows = order[start:end]
        own_keys = None if keys is None else keys[rows]
        if run and own_keys is not None:
            refuse_repeated_runs(table, rows, own_keys, run, [*used, value])
        problem_name = f"{where} d{size}".strip() if several_dimensions else where
        on = None if instances is None else instances[rows]
        found.append(Runs(name or table.title, problem_name, ordered[start:end], own_keys, on))
    _note_other_columns(table, [*used, value], codes, reading, has_run=run is not None)
    return Piece(
        source=table.source,
        title=table.title,
        layout=f"a row for each run, with the result in '{value.name}'",
        runs=found,
        quantity=quantity or value.name,
        directions=_directions(table, groups[1]),
        named_by_file=algorithm is None,
    )


def _without_extras(table: Table, reading: Reading) -> Table:
    """In our own export, most columns after `key` only describe a run, whatever they are called."""
    keys, options = [column.key for column in table.columns], reading.options
    if not {"finalvalue", "failure", "key"} <= set(keys):
        return table
    wanted = {
        str(x).lower() for x in (options.value_column, options.metric, options.problem_column)
    }
    extras = [x for x in table.columns[keys.index("key") + 1 :] if x.name != "instance"]
    unwanted = [x for x in extras if not {x.name.lower(), str(x.position)} & wanted]
    return replace(table, columns=[x for x in table.columns if x not in unwanted])


def _comparable_rows(table: Table, reading: Reading) -> Table:
    if (run := table.find(names.RUN)) and run.distinct:
        labels = run.labels()
        summaries = np.array([names.is_statistic(x) for x in labels.categories])[labels.codes]
        if summaries.any():
            reading.note(
                "skipped",
                "rows",
                f"In {table.source}, {summaries.sum()} rows held summaries, not runs.",
            )
            table = table.rows(~summaries)
    if (stage := table.find({"stage"})) and table.find({"status"}):
        plain = np.asarray(stage.labels().isin(["", "NA", "default"]))
        if plain.any() and not plain.all():
            reading.note(
                "skipped",
                "rows",
                f"In {table.source}, the runs of tunings and pilots were left out.",
            )
            table = table.rows(plain)
    if not len(table):
        raise InputError(
            table.source, "it holds summaries, but no runs.", "Give a row for each run."
        )
    return table


def one_metric(table: Table, reading: Reading) -> tuple[Table, str]:
    column = table.find(names.METRIC)
    if column is None or column.numeric:
        return table, ""
    labels = column.labels()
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


def _value_column(table: Table, used: list[Column], reading: Reading, *, by_metric: bool) -> Column:
    named = reading.options.value_column or (reading.options.metric if by_metric else None)
    if named and (column := table.find(set(), named)):
        return column
    if column := table.find(names.VALUE):
        return column
    candidates = [
        c
        for c in table.columns
        if c not in used
        and (c.numeric or c.key in names.OUTCOME)
        and c.name
        and c.key not in _ROLES
    ]
    if len(candidates) > 1:
        candidates = [
            c for c in candidates if c.key not in names.EXPENSE | names.CHECKPOINT
        ] or candidates
    if not candidates:
        what = "no column of results was found."
        raise InputError(table.source, what, "Name it with --value-column.")
    if len(candidates) == 1:
        return candidates[0]
    by_name = {column.name: column for column in candidates}
    doubt = "several columns could hold the result."
    return by_name[reading.settle("value_column", table.source, doubt, dict.fromkeys(by_name, ""))]


def _filled_labels(table: Table, column: Column) -> "pd.Categorical":
    labels = column.labels()
    if {"", "NA"} & set(labels.categories):
        fix = "Repeat the name on every row; merged cells hold it only once."
        raise InputError(
            table.place(int(np.argmax(labels.isin(["", "NA"]))), column),
            "the name is missing.",
            fix,
        )
    return labels


def _shared_by_groups(seed: Column, groups: Any) -> bool:
    """Whether each seed is used once by each of several algorithms, and so pairs their runs."""
    once_each = not pd.DataFrame({"group": groups, "seed": seed.data}).duplicated().any()
    return once_each and 2 * len(pd.unique(seed.data)) <= len(groups)


def _keys(instance: Column | None, run: Column | None) -> Any:
    if instance is None and run and run.distinct is None:
        return run.data
    parts = [np.asarray(column.labels(), dtype=object) for column in (instance, run) if column]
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
    differing = [
        c.name
        for c in table.columns
        if c not in used and c.data[rows[first]] != c.data[rows[second]]
    ]
    what = f"this run is also in row {table.lines[rows[first]]}"
    what += f", with another {listing(differing)}." if differing else "."
    fix = (
        "Keep each run's final row only. If a column tells problems apart, name it with "
        "--problem-column."
    )
    raise InputError(table.place(rows[second], run), what, fix)


def _note_other_columns(
    table: Table, used: list[Column], codes: Any, reading: Reading, *, has_run: bool
) -> None:
    others = [
        c
        for c in table.columns
        if c not in used and c.name and c.key not in _OF_EXPORTS | names.METRIC
    ]
    if others:
        reading.note(
            "skipped",
            "columns",
            f"In {table.source}, {listing([c.name for c in others])} went unused.",
        )
    for column in others if not has_run else ():
        if column.key in names.CHECKPOINT:
            what = f"'{column.name}' suggests that the rows are checkpoints, not separate runs."
            raise InputError(
                table.source,
                what,
                f"Keep each run's last row. If they are runs, give --run-column {column.name}.",
            )
        if not column.numeric and codes.max() + 1 < len(
            set(zip(codes.tolist(), column.data.tolist(), strict=True))
        ):
            reading.warnings.append(
                f"In {table.source}, runs with different '{column.name}' were pooled. If it tells "
                f"problems apart, give --problem-column {column.name}."
            )


def _with_statuses(table: Table, sample: Sample, reading: Reading) -> Sample:
    status = table.find({"status"})
    if status is None or status.numeric:
        return sample
    labels = np.char.lower(np.asarray(status.labels(), dtype=str))
    if unknown := sorted(set(labels.tolist()) - _SUCCEEDED - _FAILED):
        reading.warnings.append(
            f"In {table.source}, runs with status {listing(unknown[:5])} count as finished."
        )
    violations = np.where(np.isin(labels, list(_FAILED)), np.inf, 0.0)
    amounts = np.ones(len(labels))
    if column := table.find({"violation"}):
        amounts = np.nan_to_num(table.samples([column], reading)[0].values, nan=1.0)
    violations = np.where(labels == "infeasible", np.where(amounts > 0, amounts, 1.0), violations)
    if column := table.find({"censored"}):
        sample = replace(sample, censored=table.samples([column], reading)[0].values == 1)
    return replace(sample, violations=violations)


def _directions(table: Table, problems: "pd.Categorical | None") -> dict[str, bool]:
    column = table.find({"direction"})
    if column is None or column.numeric:
        return {}
    where = [""] * len(table) if problems is None else list(map(str, problems))
    stated = set(zip(where, column.texts(), strict=True))
    return {problem: way.startswith("max") for problem, way in stated if way[:3] in ("min", "max")}
