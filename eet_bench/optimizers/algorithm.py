"""An optimiser with its parameters, over which a tuning lays its settings."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from eet_bench.model.runs import Setting
from eet_bench.optimizers.base import Optimizer


@dataclass(frozen=True, kw_only=True)
class Algorithm:
    optimizer: Optimizer
    params: Mapping[str, Any]
    deterministic: bool = False  # By the user's word.
    # For tuning: parameter -> label -> what a label stands for, such as an operator's table.
    labeled: Mapping[str, Mapping[str, Any]] = field(default_factory=dict)
    optional: Sequence[str] = ()  # Parameters that go if a setting leaves them inactive.
    depends_on: Mapping[str, Path] = field(default_factory=dict)
    where: str = ""

    def params_under(self, setting: Setting) -> dict[str, Any]:
        return overlaid(self.params, setting, self.labeled, self.optional)


def overlaid(
    params: Mapping[str, Any],
    setting: Setting,
    labeled: Mapping[str, Mapping[str, Any]],
    optional: Sequence[str],
) -> dict[str, Any]:
    """The parameters with a tuned setting laid over them. The originals are left as they were."""
    result = dict(params)
    if setting:
        for path in optional:
            result = result if path in setting else without(result, path)
    for path in sorted(setting):  # An operator sorts before its own parameters.
        *parents, last = path.split(".")
        table = result
        # A dot leads into a table if there is one. Otherwise it is part of the name, as in irace.
        while parents and isinstance(table.get(parents[0]), dict):
            parent = parents.pop(0)
            table[parent] = dict(table[parent])
            table = table[parent]
        value = setting[path]
        table[".".join([*parents, last])] = labeled.get(path, {}).get(str(value), value)
    return result


def without(params: Mapping[str, Any], path: str) -> dict[str, Any]:
    parent, _, rest = path.partition(".")
    if rest and isinstance(params.get(parent), dict):
        return {**params, parent: without(params[parent], rest)}
    return {name: value for name, value in params.items() if name != path}
