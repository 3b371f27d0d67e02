"""An algorithm's `space`, from tables or from an irace file."""

import json
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from eet_bench.config.schema import AlgorithmTable, ParameterTable, keys_of
from eet_bench.config.validation import Origin, validated
from eet_bench.model.errors import InputError, suggest
from eet_bench.model.text import decode
from eet_bench.sensitivity.conditions import Condition, one_of, parse_condition
from eet_bench.sensitivity.irace import parse_irace
from eet_bench.sensitivity.parameters import Parameter, label_among, range_of
from eet_bench.sensitivity.space import Space
from eet_bench.usercode.files import MEGABYTE, read_bytes
from eet_bench.usercode.loading import existing_file
from eet_bench.usercode.options import title_of

_Choices = Mapping[str, Mapping[Any, Any]]  # Of each parameter, by label.
_FORMS = "Write { float = [0.1, 0.9] }, { int = [10, 200], log = true } or { choice = [...] }."


@dataclass(frozen=True, slots=True)
class Schema:
    space: Space
    labeled: dict[str, dict[str, Any]] = field(default_factory=dict)  # See `Algorithm`.
    switches: dict[str, str] = field(default_factory=dict)


def read_schema(name: str, table: AlgorithmTable, origin: Origin) -> Schema:
    path = "algorithms", name, "space"
    where = origin.at(*path)
    if isinstance(table.space, str):
        file = existing_file(table.space, origin.folder, where)
        found = parse_irace(
            decode(read_bytes(file, MEGABYTE), table.space), table.space, table.digits
        )
        choices = {p.name: {x: x for x in p.choices} for p in found.parameters if p.choices}
        rules = [_condition(rule, choices, f"{where}, forbidden") for rule in table.forbidden]
        space = Space(found.parameters, [*found.forbidden, *rules], table.space)
        return Schema(space, switches=found.switches)
    tables = {
        key: validated(ParameterTable, entry, origin, *path, key)
        for key, entry in _flattened(table.space, where)
    }
    labeled = {key: _labels(entry.choice) for key, entry in tables.items() if entry.choice}
    parameters = [
        replace(_parameter(key, entry, labeled, origin.at(*path, key)), digits=table.digits)
        for key, entry in tables.items()
    ]
    rules = [_condition(rule, labeled, f"{where}, forbidden") for rule in table.forbidden]
    compound = {
        key: {label: value for label, value in labels.items() if label is not value}
        for key, labels in labeled.items()
    }
    return Schema(Space(parameters, rules, where), {k: v for k, v in compound.items() if v})


def _flattened(space: Mapping[str, Any], where: str, prefix: str = "") -> Iterator[tuple[str, Any]]:
    """Without quotes, TOML reads mutation.scale as a table inside a table."""
    for key, entry in space.items():
        if not isinstance(entry, dict) or not entry:
            raise InputError(where, f"{prefix}{key} cannot be {entry!r:.60}.", _FORMS)
        if all(isinstance(x, dict) for x in entry.values()) and not entry.keys() & set(
            keys_of(ParameterTable)
        ):
            yield from _flattened(entry, where, f"{prefix}{key}.")
        else:
            yield prefix + key, entry


def _labels(choices: list[Any]) -> dict[Any, Any]:
    """A plain value is its own label. An operator goes by its `use`, numbered if that repeats."""

    def label(choice: Any) -> Any:
        if choice is None or isinstance(choice, str | int | float):
            # To Python, true equals 1. Only the first of such a pair can be its own label.
            first = next((x for x in choices if _is_data(x) and x == choice), choice)
            return choice if type(first) is type(choice) else json.dumps(choice)
        if isinstance(choice, dict) and "use" in choice:
            return choice["use"] if isinstance(choice["use"], str) else title_of(choice["use"])
        return (
            json.dumps(choice, default=str) if isinstance(choice, list | dict) else title_of(choice)
        )

    labels = [label(choice) for choice in choices]
    repeats = Counter(labels)
    return {
        name if repeats[name] == 1 or name is choice else f"{name} #{index}": choice
        for index, (name, choice) in enumerate(zip(labels, choices, strict=True), start=1)
    }


def _is_data(choice: Any) -> bool:
    """Whether it is a value, and not an operator or another object."""
    if isinstance(choice, dict):
        return "use" not in choice and all(map(_is_data, choice.values()))
    if isinstance(choice, list | tuple):
        return all(map(_is_data, choice))
    return choice is None or isinstance(choice, str | int | float)


def _parameter(name: str, table: ParameterTable, choices: _Choices, where: str) -> Parameter:
    if sum(kind is not None for kind in (table.float_range, table.int_range, table.choice)) != 1:
        raise InputError(where, "it needs exactly one of float, int and choice.", _FORMS)
    low, high = table.float_range or table.int_range or (0.0, 1.0)
    text, labels = table.when or "", choices.get(name, {})
    if isinstance(text, dict):
        text = " and ".join(
            f"{key} is {' or '.join(map(str, _as_list(x)))}" for key, x in text.items()
        )
    return Parameter(
        name=name,
        kind="float" if table.float_range else "int" if table.int_range else "choice",
        **range_of(low, high, where),
        log=table.log,
        step=table.step,
        ordered=table.ordered,
        choices=tuple(labels),
        stand_for={label: x for label, x in labels.items() if label is not x and _is_data(x)},
        condition=_condition(table.when, choices, where) if table.when else None,
        condition_text=text,
        where=where,
    )


def _as_list(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value]


def _condition(rule: str | dict[str, Any], choices: _Choices, where: str) -> Condition:
    if isinstance(rule, str):
        return parse_condition(rule, where)
    allowed = {
        name: [label_among(choices.get(name, {}), value) for value in _as_list(values)]
        for name, values in rule.items()
    }
    for name, values in allowed.items():
        if not values or any(isinstance(value, dict) for value in values):
            fix = 'List values, with dotted names in quotes, or write an expression: "x > 3".'
            raise InputError(where, f"the condition on '{name}' lists no plain value.", fix)
        for value in values:
            if name in choices and value not in list(choices[name]):
                what = f"{value!r} is not among the choices of '{name}'."
                raise InputError(where, what, suggest(str(value), map(str, choices[name])))
    return one_of(allowed)
