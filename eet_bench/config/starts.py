"""The settings with which a tuning starts: the default, and the user's own."""

from collections.abc import Mapping

from eet_bench.config.schema import AlgorithmTable
from eet_bench.model.errors import InputError, suggest
from eet_bench.model.runs import Setting
from eet_bench.optimizers.base import flatten
from eet_bench.sensitivity.parameters import Parameter
from eet_bench.sensitivity.space import Space
from eet_bench.sensitivity.tunable import Tunable


def make_tunable(
    name: str, table: AlgorithmTable, space: Space, in_effect: Mapping[str, object], where: str
) -> Tunable:
    """`in_effect` has every setting of the untuned algorithm, by dotted name."""
    labeled = space.with_labels(in_effect)
    plain = {key: x for key, x in labeled.items() if isinstance(x, str | int | float)}
    for parameter in (p for p in space.parameters if any(":" in str(x) for x in p.choices)):
        # An operator in effect goes by its bare name, and a choice by its `use`.
        shown = plain.pop(parameter.name, None)
        labels = [x for x in parameter.choices if shown in (x, str(x).rpartition(":")[2])]
        plain |= {parameter.name: labels[0]} if len(labels) == 1 else {}
    default = space.active_part(plain)
    starts = [
        checked_start(space.with_labels(flatten(values)), space, plain, f"{where}, start {number}")
        for number, values in enumerate(table.start, start=1)
    ]
    return Tunable(
        name=name,
        space=space,
        default=default,
        in_effect=plain,
        starts=starts,
        deterministic=table.deterministic,
    )


def checked_start(values: Setting, space: Space, default: Setting, where: str) -> Setting:
    """What `values` leaves out is as in the default."""
    names = [parameter.name for parameter in space.parameters]
    if unknown := values.keys() - set(names):
        name = min(unknown)
        raise InputError(where, f"'{name}' is not in the space.", suggest(name, names))

    def value_of(parameter: Parameter) -> object:
        name, only = parameter.name, parameter.choices if len(parameter.choices) == 1 else (None,)
        value = values.get(name, default.get(name, only[0]))
        if not parameter.holds(value):
            what = f"{name} has no value." if value is None else f"{name} cannot be {value!r}."
            raise InputError(where, what, f"Give one from its range: {parameter.domain}.")
        return value if parameter.choices else {"int": int, "float": float}[parameter.kind](value)

    setting = space.setting(value_of)
    if inactive := values.keys() - setting.keys():
        raise InputError(
            where, f"{min(inactive)} is inactive in this setting.", "Leave its value out."
        )
    if not space.allows(setting):
        raise InputError(where, "this setting is forbidden.", "Change it, or the rule.")
    return setting
