"""Does tuning keep the part that is new? If it does not, that is the finding."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from eet_bench.model.runs import Setting
from eet_bench.sensitivity.parameters import Parameter, is_number
from eet_bench.sensitivity.tunable import Tunable

_NEAR = 0.05  # Of the range.
_MOST = 0.75  # Of the tunings.


@dataclass(frozen=True, slots=True, kw_only=True)
class Undone:
    algorithm: str
    rival: str  # Empty if there is none.
    parameter: str
    value: object
    is_rivals: bool  # If not, the rival lacks the parameter, and the value switches it off.
    tunings: int  # Those whose winner is at or near the value.


def undone(own: Tunable, rival: Tunable | None, winners: Sequence[Setting]) -> Iterator[Undone]:
    """Yield what sets its default apart from the rival, and most tunings took away."""
    theirs = rival.in_effect if rival else {}
    tuned_there = {parameter.name for parameter in rival.space.parameters} if rival else set()
    for parameter in (p for p in own.space.parameters if p.name not in tuned_there):
        name = parameter.name
        for value in [theirs[name]] if name in theirs else [0, None]:
            near = [x[name] for x in winners if name in x and _is_near(parameter, x[name], value)]
            was_so = name in own.default and _is_near(parameter, own.default[name], value)
            if near and len(near) >= _MOST * len(winners) and not was_so:
                yield Undone(
                    algorithm=own.name,
                    rival=rival.name if rival else "",
                    parameter=name,
                    value=near[0] if parameter.choices else value,
                    is_rivals=name in theirs,
                    tunings=len(near),
                )


def _is_near(parameter: Parameter, value: Any, other: Any) -> bool:
    if isinstance(value, str) and isinstance(other, str):  # An operator may go by its bare name.
        return value.rpartition(":")[2] == other.rpartition(":")[2]
    is_on_scale = all(is_number(x) and (x > 0 or not parameter.log) for x in (value, other))
    if parameter.choices or not is_on_scale:
        return bool(value == other)
    return abs(parameter.position(value) - parameter.position(other)) <= _NEAR
