"""Configs that the product writes: the resolved one, and the tuned one."""

import os
from collections.abc import Iterator, Mapping, Sequence
from datetime import date, time
from pathlib import Path
from typing import Any

import tomli_w

from eet_bench.config.algorithms import inherited
from eet_bench.config.objects import name_of
from eet_bench.config.schema import Config, TunedTable
from eet_bench.config.spaces import read_schema
from eet_bench.config.validation import Origin
from eet_bench.model.json import to_json
from eet_bench.model.runs import Setting
from eet_bench.optimizers.algorithm import overlaid
from eet_bench.usercode.loading import AS_OBJECT

_PLAIN = str | int | float | date | time


def resolved_toml(config: Config, origin: Origin, folder: Path | None) -> str:
    """Runs as it is from `folder`, unless it has `unnamed_objects`."""
    return _toml(_tables(config, origin, folder), origin, AS_OBJECT)


def unnamed_objects(config: Config, origin: Origin) -> list[str]:
    """Return the titles of the Python objects that no other process could load."""

    def among(value: Any) -> Iterator[str]:
        if isinstance(value, dict | list):
            for item in value.values() if isinstance(value, dict) else value:
                yield from among(item)
        elif not (isinstance(value, _PLAIN | Path) or name_of(value, origin.folder)):
            yield getattr(value, "__name__", f"the {type(value).__name__} object")

    return list(dict.fromkeys(among(_dump(config))))


def toml_with_settings(
    config: Config,
    origin: Origin,
    folder: Path,
    best: Mapping[str, Setting],
    optional: Mapping[str, Sequence[str]],
    tuned: TunedTable,
    problems: int,
) -> str:
    """A config for `eet run`, in which each algorithm has its best setting, on so many problems."""
    data = {k: v for k, v in _tables(config, origin, folder).items() if k in Config.model_fields}
    for name, table in inherited(config.algorithms, origin).items():
        own = data["algorithms"][name]
        default = {"params": own.get("params", {})}
        labeled, inactive = read_schema(name, table, origin).labeled, optional.get(name, ())
        own["params"] = overlaid(table.params, best[name], labeled, inactive)
        own.pop("start", None)
        if not isinstance(table.space, str):  # An irace file also holds a program's switches.
            own.pop("space", None)
            own.pop("forbidden", None)
        if len(config.algorithms) == 1:  # `eet run` needs a rival for it.
            data["algorithms"][f"{name}_default"] = own | default
    if problems == 1:
        data.get("experiment", {}).pop("question", None)
    return _toml(data | {"tuned": _dump(tuned)}, origin, "")


def _dump(table: Any) -> dict[str, Any]:
    """Not model_dump, which would copy users' objects and take dataclasses apart."""

    def value_of(value: Any) -> Any:
        if hasattr(value, "model_fields_set"):
            return _dump(value)
        return (
            {key: value_of(item) for key, item in value.items()}
            if isinstance(value, dict)
            else value
        )

    return {
        key: value_of(value)
        for key, value in table
        if key in table.model_fields_set and value is not None
    }


def _tables(config: Config, origin: Origin, folder: Path | None) -> dict[str, Any]:
    data = {"seed": config.seed} | _dump(config)
    data["algorithms"] = {
        name: _dump(x) for name, x in inherited(config.written_algorithms, origin).items()
    }
    data.pop("root", None)
    if folder:
        data["root"] = place_from(folder, origin.folder)
    return data


def place_from(folder: Path, path: Path) -> str:
    try:
        return Path(os.path.relpath(path.resolve(), folder.resolve())).as_posix()
    except ValueError:  # Another drive.
        return path.resolve().as_posix()


def _toml(data: dict[str, Any], origin: Origin, before_use: str) -> str:
    """Code that was given as an object is named. Under `use`, the name follows `before_use`."""

    def plain(value: Any, key: str = "") -> Any:
        if isinstance(value, dict):
            return {str(k): plain(item, k) for k, item in value.items() if item is not None}
        if isinstance(value, list):
            return [plain(item) for item in value]
        if name := name_of(value, origin.folder):
            value = AS_OBJECT + name
        if key == "use" and isinstance(value, str) and value.startswith(AS_OBJECT):
            return before_use + value.removeprefix(AS_OBJECT)
        if isinstance(value, _PLAIN):
            return value
        return name if isinstance(name := to_json(value), str) else type(value).__name__

    return tomli_w.dumps(plain(data))
