"""An algorithm for each combination of a `grid`."""

import math
from typing import Any

from eet_bench.config.algorithms import dotted, inherited
from eet_bench.config.schema import AlgorithmTable, Config
from eet_bench.config.validation import Origin
from eet_bench.model.errors import InputError
from eet_bench.model.json import to_json
from eet_bench.optimizers.algorithm import overlaid
from eet_bench.sensitivity.effects import ParameterGrid

MOST_SETTINGS = 500


def expanded(config: Config, origin: Origin) -> Config:
    if not any(table.grid for table in config.algorithms.values()):
        return config
    algorithms, grids = dict[str, AlgorithmTable](), {}
    for name, table in inherited(config.algorithms, origin).items():
        members = {name: table}
        if table.grid:
            values = _values(table, origin.at("algorithms", name, "grid"))
            grids[name] = ParameterGrid(name, {path: tuple(own) for path, own in values.items()})
            members = {
                member: _with(table, {path: values[path][x] for path, x in setting.items()})
                for member, setting in grids[name].members.items()
            }
        for taken in members.keys() & algorithms.keys():
            what = f"two algorithms would be called '{taken}'."
            raise InputError(origin.at("algorithms", name), what, "Rename one.")
        algorithms |= members
    return config.with_grids(algorithms, grids)


def _with(table: AlgorithmTable, setting: dict[str, Any]) -> AlgorithmTable:
    return table.model_copy(update={"params": overlaid(table.params, setting, {}, ()), "grid": {}})


def _values(table: AlgorithmTable, where: str) -> dict[str, dict[str, Any]]:
    """By parameter, each value under its label."""
    lists = {k: x.tolist() if hasattr(x, "tolist") else x for k, x in dotted(table.grid)}
    for path, own in lists.items():
        if not (isinstance(own, list) and len(own) > 1):
            fix = f"List two values or more, as in {path} = [1, 2]. A single one goes under params."
            raise InputError(where, f"{path} cannot be {own!r:.60}.", fix)
    if (size := math.prod(map(len, lists.values()))) > MOST_SETTINGS:
        what = f"it has {size:,} combinations, and the limit is {MOST_SETTINGS}."
        raise InputError(where, what, "Take fewer values, or search a `space` with `eet tune`.")
    if table.ablate:
        raise InputError(where, "a grid cannot be ablated.", "Remove ablate, or grid.")
    values = {path: {_text(x): x for x in own} for path, own in lists.items()}
    for path in (path for path, own in lists.items() if len(values[path]) < len(own)):
        raise InputError(where, f"{path} has a value twice.", "List each once.")
    return values


def _text(value: object) -> str:
    if isinstance(value, dict) and "use" in value:
        options = ";".join(f"{key}={_text(x)}" for key, x in value.items() if key != "use")
        return _text(value["use"]) + (f"({options})" if options else "")
    if isinstance(value, bool | float):
        return str(value).lower() if isinstance(value, bool) else f"{value:.6g}"
    return str(to_json(value))
