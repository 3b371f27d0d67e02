"""The registry of what `use = "prefix:name"` can name.

The module of a built-in prefix holds its `PROVIDER`. An installed package adds a prefix with an
entry point.
"""

from collections.abc import Mapping
from dataclasses import replace
from importlib import import_module, metadata
from pathlib import Path
from typing import Any

from eet_bench.model.errors import InputError, describe, suggest
from eet_bench.problems.provider import Provider, Role
from eet_bench.usercode.dependencies import Dependencies
from eet_bench.usercode.loading import Reference, find, module_defines

ENTRY_POINT_GROUP = "eet_bench.providers"

_BUILT_IN = {
    "cec": "problems.suites.cec",
    "eet": "optimizers.builtin.provider",
    "ioh": "problems.suites.ioh",
    "knapsack": "problems.suites.knapsack",
    "minion": "optimizers.minion",
    "nevergrad": "optimizers.nevergrad",
    "pymoo": "optimizers.pymoo.provider",
    "qaplib": "problems.suites.qaplib",
    "scipy": "optimizers.scipy",
    "tsplib": "problems.suites.tsplib",
}


class Installed(Provider):
    """An entry point's object, with dicts called `algorithms`, `operators` and `problems`."""

    def __init__(self, point: metadata.EntryPoint) -> None:
        super().__init__(point.name)
        self._point = point

    def names(self, role: Role) -> Mapping[str, Any]:
        try:
            return dict(getattr(self._point.load(), f"{role}s", {}))
        except Exception as error:
            what = f"loading it failed with {describe(error)}."
            where = f"the provider '{self.prefix}' ({self._point.value})"
            raise InputError(where, what, "Repair or remove its package.") from error

    def get(self, name: str, role: Role, where: str) -> Reference:
        name, point = self.known(name, role, where), self._point
        table = ".".join(filter(None, (point.attr, f"{role}s")))
        found = find(f"{point.module}:{table}", None, where)
        needs = Dependencies(libraries={point.dist.name: point.dist.version} if point.dist else {})
        needs.update(found.dependencies)
        use = f"{self.prefix}:{name}"
        return replace(found, text=use, title=use, item=name, dependencies=needs)


def prefixes() -> list[str]:
    installed = metadata.entry_points(group=ENTRY_POINT_GROUP).names
    return [*_BUILT_IN, *sorted(installed - set(_BUILT_IN))]


def providers() -> list[Provider]:
    return [found[0] for prefix in prefixes() if (found := provider_of(f"{prefix}:"))]


def provider_of(use: object, folder: Path | None = None) -> tuple[Provider, str] | None:
    """Return it with the name after the prefix. None for a file, a module or an object.

    A module in `folder` is the user's, and wins for the names that it defines.
    """
    prefix, colon, name = use.partition(":") if isinstance(use, str) else ("", "", "")
    if not colon or not prefix.replace("-", "_").isidentifier():
        return None
    if folder and module_defines(prefix, name, folder):
        return None
    if prefix in _BUILT_IN:
        return import_module(f"eet_bench.{_BUILT_IN[prefix]}").PROVIDER, name
    points = metadata.entry_points(group=ENTRY_POINT_GROUP, name=prefix)
    return next(((Installed(point), name) for point in points), None)


def look_up(use: object, role: Role, folder: Path, where: str) -> object:
    """What `use` stands for, as `Provider.get` gives it."""
    if provided := provider_of(use, folder):
        return provided[0].get(provided[1], role, where)
    if not isinstance(use, str):
        return use
    try:
        return find(use, folder, where)
    except InputError as error:
        if getattr(error.__cause__, "name", None) != use.partition(":")[0]:
            raise
        fix = f"{error.fix} Or is it a prefix? {suggest(use.partition(':')[0], prefixes())}"
        raise InputError(where, error.what, fix) from error.__cause__
