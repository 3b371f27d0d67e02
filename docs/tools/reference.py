"""Writes docs/reference from the code: `make docs` runs it, and a test checks that it has."""

import inspect
import json
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

import griffe
import typer

import eet_bench as eet
from eet_bench.cli.main import app
from eet_bench.config.json_schema import json_schema
from eet_bench.config.schema import Config

FOLDER = Path(__file__).parents[1] / "reference"
_NOTICE = "<!-- Generated from the code by `make docs`. Edit the code, not this file. -->"
_SCHEMA = json_schema(Config)
_TYPES = {"integer": "whole number", "string": "text", "boolean": "true or false"}
_TYPES |= {"array": "list", "object": "table"}
_BOUNDS = {"minimum": "≥", "exclusiveMinimum": ">", "maximum": "≤", "exclusiveMaximum": "<"}
# The heading of each table of a config, and the pages that explain it.
_TABLES = {
    "AlgorithmTable": ("`[algorithms.NAME]`", "optimisers", "variants"),
    "ParameterTable": ("A parameter in `[algorithms.NAME.space]`", "tuning"),
    "ProblemTable": ("`[problems.NAME]`", "optimisers", "instances"),
    "BudgetTable": ("A `budget` as a table", "optimisers"),
    "ExperimentTable": ("`[experiment]`", "statistics", "suites", "measures", "plugins"),
    "MeasureTable": ("A `measure` as a table", "measures"),
    "TuningTable": ("`[tuning]`", "tuning"),
    "DesignTable": ("`[design]`", "design"),
    "SummaryTable": ("`[summary]`", "suites"),
    "ReportTable": ("`[report]`", "paper"),
    "TunedTable": ("`[tuned]`", "tuning"),
    "SlurmTable": ("`[slurm]`", "clusters"),
    "DaskTable": ("`[dask]`", "clusters"),
}


def pages() -> dict[Path, str]:
    parts = {"config": _config(), "commands": _commands(), "api": _api()}
    return {FOLDER / f"{name}.md": "\n\n".join([_NOTICE, *x]) + "\n" for name, x in parts.items()}


def _table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    lines = (header, ["---"] * len(header), *rows)
    cells = ((" ".join(x.split()).replace("|", "&#124;") for x in line) for line in lines)
    return "\n".join(f"| {' | '.join(line)} |" for line in cells)


def _config() -> Iterator[str]:
    yield "# Config keys"
    yield "A config is [a TOML file](../config.md). A key without a default may be left out too."
    yield "## At the top"
    yield _keys(_SCHEMA)
    for name in dict.fromkeys([*_TABLES, *_SCHEMA["$defs"]]):  # A new table must get a heading.
        heading, *topics = _TABLES[name]
        yield f"## {heading}"
        yield f"See: {'; '.join(map(_link, topics))}"
        yield _keys(_SCHEMA["$defs"][name])


def _link(topic: str) -> str:
    title = (FOLDER.parent / f"{topic}.md").read_text("utf-8").partition("\n")[0]
    return f"[{title.removeprefix('# ')}](../{topic}.md)"


def _keys(table: dict[str, Any]) -> str:
    rows = (
        (f"`{name}`", _allowed(key), _default(key.get("default")), key["description"])
        for name, key in table["properties"].items()
    )
    return _table(("Key", "Value", "Default", "Meaning"), rows)


def _allowed(key: dict[str, Any]) -> str:
    if forms := key.get("anyOf", key.get("oneOf")):
        if {"type": "string"} in forms:  # Then a list of names only offers some.
            forms = [form for form in forms if "enum" not in form]
        return ", or ".join(dict.fromkeys(map(_allowed, forms)))
    if "enum" in key:
        return ", ".join(f"`{choice}`" for choice in key["enum"])
    if "$ref" in key:
        return "table"
    kind = key.get("type", "see its meaning")
    bounds = (f"{sign} {key[name]:,.10g}" for name, sign in _BOUNDS.items() if name in key)
    return f"{_TYPES.get(kind, kind)} {', '.join(bounds)}".strip()


def _default(value: object) -> str:
    if isinstance(value, list):
        return "all" if value else ""
    return f"`{json.dumps(value)}`" if isinstance(value, int | float | str) else ""


def _commands() -> Iterator[str]:
    yield "# Commands"
    yield (
        "`eet COMMAND --help` says the same. "
        "[Output and exit statuses](../config.md#in-the-terminal) are alike for all."
    )
    group: Any = typer.main.get_command(app)
    first_with: dict[str, str] = {}
    for name, command in group.commands.items():
        yield f"## eet {name}"
        yield command.help
        if rows := [_option(x) for x in command.params if not x.hidden]:
            table = _table(("Argument", "Meaning"), rows)
            first = first_with.setdefault(table, name)
            yield table if first == name else f"It takes those of [`eet {first}`](#eet-{first})."


def _option(parameter: Any) -> tuple[str, str]:
    if parameter.param_type_name == "argument":
        return f"`{parameter.metavar or parameter.name.upper()}`", parameter.help or ""
    flags = ", ".join([*parameter.opts, *parameter.secondary_opts])
    if parameter.is_flag:
        return f"`{flags}`", parameter.help or ""
    value = (parameter.metavar or "VALUE").replace("|", " or ")
    default = "" if parameter.default is None else f" Default: `{parameter.default}`."
    meaning = (parameter.help or "").replace("<", "&lt;")
    return f"`{flags} {value}`", meaning + default


def _api() -> Iterator[str]:
    yield "# Python API"
    yield (
        "All of these are in the package `eet_bench`. "
        "[In Python](../python.md) says what the calls have in common."
    )
    for name in sorted(eet.__all__, key=lambda name: name[0].isupper()):
        target = getattr(eet, name)
        yield f"## {name}"
        if inspect.isfunction(target):
            yield _call(f"eet.{name}", target)
        yield from _docstring(target)
        for method, function in public_methods(target).items():
            if not str(inspect.getdoc(function)).startswith("For the package's own use"):
                yield f"### {name}.{method}"
                yield _call(method, function)
                yield from _docstring(function)


def public_methods(target: Any) -> dict[str, Any]:
    members = inspect.getmembers(target, lambda x: inspect.isfunction(x) or inspect.ismethod(x))
    return {name: function for name, function in members if not name.startswith("_")}


def _call(name: str, function: Any) -> str:
    parameters = [x for x in inspect.signature(function).parameters.values() if x.name != "self"]
    shown = [str(x.replace(annotation=x.empty)) for x in parameters if x.kind != x.KEYWORD_ONLY]
    if len(shown) < len(parameters):
        shown.append("**keywords")
    return f"`{name}({', '.join(shown)})`"


def _docstring(target: Any) -> Iterator[str]:
    text = str(inspect.getdoc(target)).replace("\nExample:\n", "\nExamples:\n")
    for section in griffe.Docstring(text).parse("google", warnings=False):
        kind, value = section.kind.value, section.value
        if kind == "text":
            yield value
        elif kind == "examples":
            yield from (f"```pycon\n{code}\n```" for _, code in value)
        elif kind == "returns":
            yield "Returns " + " ".join(filter(None, map(_returned, value)))
        else:
            yield from _entries("Attribute" if kind == "attributes" else "Argument", value)


def _returned(part: Any) -> str:
    return f"`{part.name}`. {part.description}" if part.name else str(part.description)


def _entries(title: str, entries: Sequence[Any]) -> Iterator[str]:
    """A keyword that is a config key is explained on the page of those."""
    tables = (_SCHEMA, *_SCHEMA["$defs"].values())
    meanings = {(name, x["description"]) for t in tables for name, x in t["properties"].items()}
    own, keys = [], []
    for entry in entries:
        meaning = " ".join(entry.description.split())
        if (entry.name, meaning.partition(" Default: ")[0]) in meanings:
            keys.append(f"`{entry.name}`")
        else:
            own.append((f"`{entry.name}`", meaning))
    yield _table((title, "Meaning"), own)
    if keys:
        yield f"It also takes these [config keys](config.md): {', '.join(keys)}."


if __name__ == "__main__":
    for path, page in pages().items():
        path.write_text(page, encoding="utf-8")
