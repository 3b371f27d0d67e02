"""Reads a config, from a file, from keywords, or from both."""

import inspect
import re
import tomllib
from collections.abc import Mapping
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import Any

from eet_bench.config.objects import Unloaded, as_space, as_use, with_objects
from eet_bench.config.scenario import is_scenario, read_scenario
from eet_bench.config.schema import Config, ExperimentTable, keys_of
from eet_bench.config.validation import Origin, validated
from eet_bench.model.errors import InputError, suggest
from eet_bench.usercode.files import MEGABYTE, read_typed_text
from eet_bench.usercode.loading import find
from eet_bench.usercode.options import title_of

_LARGEST_CONFIG = 4 * MEGABYTE
_DEEPEST = 30
# A kind's own `target` hides that of [experiment], which so has a second name.
MEASURE_TARGET = "measure_target"


def read_toml(path: Path) -> dict[str, Any]:
    return _read(path)[0]


def _read(path: Path, copy: Path | None = None) -> tuple[dict[str, Any], list[str]]:
    """The keys, and cautions about the file."""
    text = read_typed_text(copy or path, _LARGEST_CONFIG)
    if is_scenario(path, text):
        return read_scenario(path, text)
    try:
        data = tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        raise _syntax_error(str(error), text, path) from None
    except (RecursionError, ValueError):
        data = None
    if data is None or _deeper_than(data, _DEEPEST):
        what = f"it is nested more than {_DEEPEST} deep, or holds an absurdly long number."
        raise InputError(str(path), what, "Check that it is the right file.")
    return data, []


def _deeper_than(value: object, limit: int) -> bool:
    items = value.values() if isinstance(value, dict) else value if isinstance(value, list) else ()
    return limit < 0 or any(_deeper_than(item, limit - 1) for item in items)


def _syntax_error(message: str, text: str, path: Path) -> InputError:
    lines, found = text.split("\n"), re.search(r" \(at line (\d+), column \d+\)", message)
    number = int(found[1]) if found else len(lines)
    line = lines[number - 1].strip()
    fix = 'In TOML, text is in "quotes", decimals have a point, and each key appears once.'
    if re.search("[\u201c\u201d\u2018\u2019]", line):
        fix = 'It has curly quotes. Replace them with straight ones: ".'
    elif "\\" in line:
        fix = "Write paths with / instead of \\."
    elif re.search(r"=\s*(True|False|TRUE|FALSE)\b", line):
        fix = "Write true and false in lower case."
    elif re.search(r"=\s*-?\.\d", line):
        fix = "Write a digit before the point, as in 0.05."
    what = f"{re.sub(r' [(]at .*', '', message)}, in: {line[:100]}"
    return InputError(f"{path}, line {number}", what, fix)


def load_config(
    path: str | PathLike[str] | None,
    keywords: Mapping[str, Any],
    caller: str,
    table: str = "",
    copy: Path | None = None,
    *,
    loads_objects: bool = False,
) -> tuple[Config, Origin]:
    """Keywords win over the file. Those of [experiment] and of `table` may be bare.

    A `copy` of the file is read in its place. Without `loads_objects`, no code of the user's runs.
    """
    data: dict[str, Any]
    if path is None:
        data, origin = {}, Origin(caller, Path.cwd())
    elif isinstance(path, str | PathLike):
        data, cautions = _read(Path(path), copy)
        origin = Origin(
            str(Path(path)), Path(path).absolute().parent, is_file=True, cautions=tuple(cautions)
        )
    else:
        fix = "Pass the path of a config, or keywords such as algorithms={...}."
        raise InputError(caller, f"a {type(path).__name__} is not a config.", fix)
    bare = {key: ("experiment", key) for key in keys_of(ExperimentTable)}
    bare[MEASURE_TARGET] = "experiment", "target"
    if table:
        bare |= {key: (table, key) for key in keys_of(type(getattr(Config(), table)))}
    # Whole tables first, so that a bare key wins over the same key in one.
    for key, value in sorted(keywords.items(), key=lambda item: item[0] in bare):
        if key in ("algorithms", "problems"):
            data[key] = _named(value, key, caller)
        elif key == "space" and isinstance(value, Mapping):
            continue
        elif key in keys_of(Config):
            both = isinstance(value, Mapping) and isinstance(data.get(key), dict)
            data[key] = {**data[key], **value} if both else value
        elif key in bare:
            home, name = bare[key]
            data[home] = {**data.get(home, {}), name: value}
        elif "." in key:
            data = _with_value(data, key.split("."), value)
        else:
            known = [*keys_of(Config), *bare]
            raise InputError(caller, f"there is no keyword '{key}'.", suggest(key, known))
    for name, space in keywords.get("space", {}).items():
        if name not in data.get("algorithms", {}):
            fix = "Give space={algorithm's name: {parameter: range}}."
            raise InputError(caller, f"space names '{name}', which is not an algorithm.", fix)
        data["algorithms"][name] = {**data["algorithms"][name], "space": as_space(space)}
    config = validated(Config, data, origin)
    if config.root:
        origin = replace(origin, folder=origin.folder / config.root)
    if loads_objects:
        data = with_objects(data, lambda use: find(use, origin.folder, origin.name).load())
    else:  # A plug-in or a measure stays a name, to be loaded if it is needed.
        data["algorithms"] = with_objects(data.get("algorithms", {}), Unloaded)
    return validated(Config, data, origin), origin


def _with_value(table: object, path: list[str], value: object) -> Any:
    if not path:
        return value
    known = table if isinstance(table, Mapping) else {}
    return {**known, path[0]: _with_value(known.get(path[0]), path[1:], value)}


def _named(given: object, key: str, caller: str) -> dict[str, Any]:
    """In Python, a table may be just what it would `use`, and names may be left to the objects."""
    if not isinstance(given, Mapping):
        items = given if isinstance(given, list | tuple) else [given]
        given = {_own_name(item): item for item in items}
        if len(given) < len(items):
            fix = "Give a dict from name to object instead."
            raise InputError(caller, f"two of the {key} would have the same name.", fix)
    tables = {
        name: dict(item) if isinstance(item, Mapping) else {"use": item}
        for name, item in given.items()
    }
    for name, table in tables.items():
        if key == "problems" and "use" in table:
            table["use"] = as_use(table["use"], f"{caller}, [problems.{name}]")
        if "space" in table:
            table["space"] = as_space(table["space"])
    return tables


def _own_name(item: object) -> str:
    if isinstance(item, str):
        return item.rpartition(":")[2]
    return (
        title_of(item)
        if inspect.isroutine(item) or not isinstance(item, int | float)
        else str(item)
    )
