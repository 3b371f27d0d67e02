"""The [algorithms] tables, made into things that can run."""

import inspect
import re
from collections.abc import Iterator, Mapping
from typing import Any

from eet_bench.config.patterns import files_matching
from eet_bench.config.providers import look_up
from eet_bench.config.schema import AlgorithmTable
from eet_bench.config.spaces import Schema
from eet_bench.config.validation import Origin
from eet_bench.model.errors import InputError, suggest
from eet_bench.optimizers.algorithm import Algorithm
from eet_bench.optimizers.arguments import IRACE_ARGUMENTS
from eet_bench.optimizers.base import Optimizer
from eet_bench.optimizers.function import FunctionOptimizer
from eet_bench.optimizers.program import Program
from eet_bench.problems.python import derives_from
from eet_bench.usercode.loading import existing_file
from eet_bench.usercode.options import load, title_of

_SOURCES = ("use", "command", "target_runner", "results")
_OF_PROGRAMS = ("pattern", "exit_codes", "bound_digits", "reports_time")


def inherited(tables: Mapping[str, AlgorithmTable], origin: Origin) -> dict[str, AlgorithmTable]:
    """With `extends` applied."""

    def resolve(name: str, chain: tuple[str, ...]) -> AlgorithmTable:
        table, where = tables[name], origin.at("algorithms", name)
        if table.extends is None:
            return table
        if table.extends not in tables:
            what = f"it extends '{table.extends}', which is not an algorithm."
            raise InputError(where, what, suggest(table.extends, tables.keys() - {name}))
        if table.extends in chain:
            what = f"extends goes in a circle: {' -> '.join((*chain, table.extends))}."
            raise InputError(where, what, "Give one of them its own `use` instead.")
        parent = resolve(table.extends, (*chain, table.extends))
        own = {key: getattr(table, key) for key in table.model_fields_set}
        if own.keys() & set(_SOURCES):
            own = dict.fromkeys(_SOURCES) | {"deterministic": False} | own
        own["params"] = merged(parent.params, table.params)
        if isinstance(parent.space, dict) and isinstance(table.space, dict):
            # The parameters of an operator that has been replaced are no longer there to tune.
            gone = [k for k, v in table.params.items() if _replaces(parent.params.get(k), v)]
            kept = {k: v for k, v in parent.space.items() if k.split(".")[0] not in gone}
            own["space"] = kept | table.space
        if parent.grid:  # A value of its own fixes that parameter.
            fixed = dict(dotted(table.params))
            kept = {
                k: x for k, x in dotted(parent.grid) if k not in fixed and k not in table.params
            }
            own["grid"] = kept | dict(dotted(table.grid))
        if table.ablate or parent.ablate:  # It is not inherited.
            own["ablate"] = table.extends if table.ablate is True else table.ablate
        return parent.model_copy(update=own | {"extends": None})

    return {name: resolve(name, (name,)) for name in tables}


def runnable(tables: Mapping[str, AlgorithmTable], origin: Origin) -> dict[str, AlgorithmTable]:
    """Return them without those whose runs are published."""
    for name, table in tables.items():
        others = (k for k, x in table if k != "results" and x != getattr(AlgorithmTable(), k))
        if table.results is not None and (key := next(others, None)):
            what = f"{key} does not apply to published results."
            raise InputError(origin.at("algorithms", name), what, "Remove one of the two.")
    if not (own := {name: x for name, x in tables.items() if x.results is None}):
        what = "every algorithm has published results, so there is nothing to run."
        raise InputError(origin.name, what, "Add one with `use`, or give the files to eet compare.")
    return own


def dotted(table: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    """Without quotes, TOML reads mutation.prob as a table inside a table."""
    for key, value in table.items():
        if isinstance(value, dict):
            yield from dotted(value, f"{prefix}{key}.")
        else:
            yield prefix + key, value


def _replaces(old: object, new: object) -> bool:
    return (
        isinstance(new, dict)
        and "use" in new
        and not (isinstance(old, dict) and old.get("use") == new["use"])
    )


def merged(base: Mapping[str, Any], changes: Mapping[str, Any]) -> dict[str, Any]:
    result = dict(base)
    for key, new in changes.items():
        old = base.get(key)
        both = isinstance(old, dict) and isinstance(new, dict) and not _replaces(old, new)
        result[key] = merged(base[key], new) if both else new
    return result


def resolved(value: Any, origin: Origin, *path: str) -> Any:
    """With every operator that a `use` names, however deep, replaced by a reference."""
    if isinstance(value, list):
        return [resolved(item, origin, *path) for item in value]
    if not isinstance(value, dict):
        return value
    if "use" in value and isinstance(value.get("params"), dict):  # The long way to write options.
        value = {key: item for key, item in value.items() if key != "params"} | value["params"]
    return {
        key: look_up(item, "operator", origin.folder, origin.at(*path))
        if key == "use" and isinstance(item, str)
        else resolved(item, origin, *path, str(key))
        for key, item in value.items()
    }


def make_algorithm(name: str, table: AlgorithmTable, schema: Schema, origin: Origin) -> Algorithm:
    path = "algorithms", name
    labeled = {
        parameter: {label: resolved(x, origin, *path, "space") for label, x in labels.items()}
        for parameter, labels in schema.labeled.items()
    }
    optimizer = _optimizer(table, schema, origin, path)
    return Algorithm(
        optimizer=optimizer,
        params=resolved(_active(table, schema), origin, *path, "params"),
        deterministic=table.deterministic or optimizer.is_deterministic,
        labeled=labeled,
        depends_on=files_matching(table.depends_on, origin.folder, origin.at(*path)),
        where=origin.at(*path, "params"),
    )


def _active(table: AlgorithmTable, schema: Schema) -> dict[str, Any]:
    """A target-runner never gets an inactive parameter, not even at its default."""
    always = {parameter.name for parameter in schema.space.parameters if not parameter.needs}
    if not (table.target_runner and always <= table.params.keys()):
        return table.params
    inactive = schema.switches.keys() - schema.space.active_part(table.params).keys()
    return {name: value for name, value in table.params.items() if name not in inactive}


def _optimizer(
    table: AlgorithmTable, schema: Schema, origin: Origin, path: tuple[str, str]
) -> Optimizer:
    where = origin.at(*path)
    if sum(getattr(table, key) is not None for key in _SOURCES) != 1:
        fix = (
            'For example: use = "pymoo:GA", use = "file.py:function" or command = ["./solver", '
            '"{seed}"].'
        )
        raise InputError(
            where, "it needs exactly one of use, command, target_runner and results.", fix
        )
    if table.use is None:
        return _program(table, schema, origin, where)
    for key in (
        key for key in _OF_PROGRAMS if getattr(table, key) != getattr(AlgorithmTable(), key)
    ):
        raise InputError(where, f"{key} applies to a command only.", "Remove it.")
    target = look_up(table.use, "algorithm", origin.folder, where)
    if isinstance(target, Optimizer):
        return target
    loaded = load(target)
    if derives_from(loaded, "Algorithm"):
        from eet_bench.optimizers.pymoo.optimizer import PymooOptimizer

        return PymooOptimizer(target)
    if not callable(loaded) or inspect.isclass(loaded) or derives_from(loaded, "Operator"):
        fix = "An operator goes under params, as in params.mutation = { use = ... }."
        if not derives_from(loaded, "Operator"):
            fix = "Name a function f(seed, **params). For results that exist already, use compare."
        raise InputError(where, f"{title_of(target)} is not a function or a pymoo algorithm.", fix)
    return FunctionOptimizer(target)


def _program(table: AlgorithmTable, schema: Schema, origin: Origin, where: str) -> Program:
    runner = [table.target_runner] if isinstance(table.target_runner, str) else table.target_runner
    command = list(table.command or runner or ())
    if runner and "{params}" not in runner:
        bound = [] if table.bound_digits is None else ["{bound}"]
        command += [*IRACE_ARGUMENTS, *bound, "{params}"]
    for script in (
        word for word in command[1:] if re.fullmatch(r"[\w./-]+\.(py|R|jl|jar|sh)", word)
    ):
        if command[command.index(script) - 1] == command[0]:
            existing_file(script, origin.folder, where)
    try:
        if table.pattern and re.compile(table.pattern).groups != 1:
            raise re.error("it must have exactly one group")
    except re.error as error:
        fix = "Put brackets around the number, as in pattern = 'best: (\\S+)'."
        raise InputError(where, f"pattern is not usable: {error}.", fix) from None
    return Program(
        command=tuple(command),
        pattern=table.pattern,
        switches=schema.switches,
        verbatim=frozenset(
            x.name for x in schema.space.parameters if any(str(y).endswith(".0") for y in x.choices)
        ),
        exit_codes=tuple(table.exit_codes or (0,)),
        irace=table.target_runner is not None,
        bound_digits=table.bound_digits,
        reports_time=table.reports_time,
        folder=origin.folder,
    )
