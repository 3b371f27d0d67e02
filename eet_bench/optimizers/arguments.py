"""The arguments that a program is given for one run."""

import re
from collections.abc import Mapping, Sequence

import numpy as np

from eet_bench.model.errors import InputError, suggest
from eet_bench.model.seeds import derive_seed
from eet_bench.optimizers.base import Task, flatten
from eet_bench.problems.external import Instance, for_irace, words_in

# irace passes a configuration's number, an instance's number, the seed and the instance first.
IRACE_ARGUMENTS = ("{configuration}", "{instance_id}", "{seed}", "{instance}")

_PLACEHOLDER = re.compile(r"\{\{|\}\}|\{([\w.]+)\}")


def arguments_for(
    task: Task,
    words: Sequence[str],
    switches: Mapping[str, str],
    bound: float | None,
    *,
    irace: bool,
) -> list[str]:
    where = task.where.removesuffix(".params")
    given = flatten(task.params)
    order = [*(name for name in switches if name in given), *given]
    params = {name: _text(given[name], as_in_r=irace) for name in order}
    values = params | {"seed": str(task.seed), "run": str(task.run)}
    values["configuration"] = str(derive_seed(params))
    if task.budget:
        values["budget"] = str(task.budget.amount)
    if bound:
        values["bound"] = _text(bound, as_in_r=True)
    if task.is_counted:  # It is a rival on the same files.
        own = {"instance": str(task.instance), "instance_id": str(derive_seed(task.instance))}
        values = own | values
    elif task.problem is not None:
        values = {k: _text(v) for k, v in vars(task.problem).items()} | values
    instance = None
    if irace and isinstance(task.problem, Instance):
        values["instance_id"], instance = for_irace(task.problem)

    def fill(match: re.Match[str]) -> str:
        if match[1] is None:
            return match[0][0]
        if match[1] not in values:
            fix = suggest(match[1], values) + " A brace itself is written twice."
            raise InputError(where, f"there is no value for {match[0]}.", fix)
        return values[match[1]]

    arguments = []
    for argument in words:
        if argument == "{params}":
            for name, value in params.items():
                *lead, last = re.split(r"\s+", switches.get(name, f"--{name} ").lstrip())
                arguments += [*lead, *(words_in(last + value) if irace else [last + value])]
        elif instance and argument == "{instance}":
            arguments += instance
        else:
            arguments.append(_PLACEHOLDER.sub(fill, argument))
    return arguments


def _text(value: object, *, as_in_r: bool = False) -> str:
    if as_in_r and isinstance(value, float):
        return np.format_float_positional(value, trim="-")
    return str(value).lower() if isinstance(value, bool) else str(value)
