"""The parameter schema: which settings an algorithm may be given."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from graphlib import CycleError, TopologicalSorter
from typing import Any, Literal

import numpy as np
from scipy.stats import qmc

from eet_bench.model.errors import InputError, suggest
from eet_bench.model.json import to_json
from eet_bench.model.runs import Setting
from eet_bench.sensitivity.conditions import Condition

_DRAWS_PER_SETTING = 128  # A schema that forbids more than all but 1 in this many is refused.


@dataclass(frozen=True, slots=True, kw_only=True)
class Parameter:
    name: str  # A dotted path into the algorithm's parameters.
    kind: Literal["float", "int", "choice"]
    low: float = 0.0
    high: float = 1.0
    log: bool = False
    choices: tuple[Any, ...] = ()
    condition: Condition | None = None
    condition_text: str = ""
    where: str = field(default="", compare=False)

    def __post_init__(self) -> None:
        what = fix = ""
        if self.kind == "choice":
            if not self.choices or len(set(map(str, self.choices))) < len(self.choices):
                what, fix = "the choices are empty or repeat.", "List each choice once."
        elif not (math.isfinite(self.high - self.low) and max(-self.low, self.high) < 2**53):
            what, fix = "the range is infinite or huge.", "Give ends below 9e15 in size."
        elif self.low > self.high:
            what, fix = "the range is inverted.", f"Write [{self.high:g}, {self.low:g}]."
        elif self.low == self.high:
            what, fix = "the range is empty.", "Widen it, or fix the value under params."
        elif self.log and self.low <= 0:
            what, fix = "a log range must lie above 0.", "Raise the lower end, or remove log."
        elif self.kind == "int" and (self.low % 1 or self.high % 1):
            what, fix = "an int range needs whole ends.", "Round them, or make it a float."
        if what:
            raise InputError(self.where, what, fix)

    def at(self, share: float) -> Any:
        """The value this far along the range, on the parameter's own scale."""
        if self.kind == "choice":
            return self.choices[min(int(share * len(self.choices)), len(self.choices) - 1)]
        low, high = self._ends
        value = low + share * (high - low)
        return self.tidy(math.exp(value) if self.log else value)

    def position(self, value: Any) -> float:
        if self.kind == "choice":
            return (self.choices.index(value) + 0.5) / len(self.choices)
        low, high = self._ends
        return float(((math.log(value) if self.log else value) - low) / (high - low))

    def tidy(self, value: float) -> float:
        """Short enough to copy from a report, yet far finer than any tuning can resolve."""
        if self.kind == "int":
            return int(min(max(round(value), self.low), self.high))
        scale = min(value, self.high - self.low) if self.log else self.high - self.low
        return float(min(max(round(value, 5 - math.floor(math.log10(scale))), self.low), self.high))

    @property
    def domain(self) -> str:
        if self.kind == "choice":
            return ", ".join(map(str, self.choices))
        notes = ", whole" * (self.kind == "int") + ", log scale" * self.log
        return f"{self.low:g} to {self.high:g}{notes}"

    @property
    def _ends(self) -> tuple[float, float]:
        half = 0.5 if self.kind == "int" else 0.0
        low, high = self.low - half, self.high + half
        return (math.log(low), math.log(high)) if self.log else (low, high)


class Space:
    def __init__(
        self, parameters: Sequence[Parameter], forbidden: Sequence[Condition] = (), where: str = ""
    ) -> None:
        by_name = {parameter.name: parameter for parameter in parameters}
        rules = [(p.condition, p.where) for p in parameters if p.condition]
        for condition, place in (*rules, *((rule, f"{where}, forbidden") for rule in forbidden)):
            for name in condition.names - by_name.keys():
                what = f"the condition names '{name}', which is not a parameter of this space."
                raise InputError(place, what, suggest(name, by_name))
        needs = {p.name: sorted(p.condition.names) if p.condition else [] for p in parameters}
        try:
            order = list(TopologicalSorter(needs).static_order())
        except CycleError as error:
            what = f"the conditions form a cycle: {' needs '.join(reversed(error.args[1]))}."
            raise InputError(by_name[error.args[1][0]].where, what, "Remove one of them.") from None
        self.parameters = tuple(by_name[name] for name in order)
        self._forbidden, self._where = tuple(forbidden), where

    @property
    def description(self) -> object:
        """As JSON values."""
        ranges = [
            [p.name, p.kind, p.low, p.high, p.log, p.choices, p.condition_text]
            for p in self.parameters
        ]
        return to_json([ranges, [rule.description for rule in self._forbidden]])

    def setting(self, value_of: Callable[[Parameter], object]) -> Setting:
        """Asks for the value of each parameter that is active, given those before it."""
        setting: dict[str, object] = {}
        for parameter in self.parameters:
            if parameter.condition is None or parameter.condition.holds(setting):
                setting[parameter.name] = value_of(parameter)
        return setting

    def allows(self, setting: Setting) -> bool:
        return not any(rule.holds(setting) for rule in self._forbidden)

    def fill(self, amount: int, seed: int) -> list[Setting]:
        """Allowed settings that cover the space evenly: a scrambled Sobol sequence.

        Optuna's QMC sampler would draw conditional parameters at random.
        """
        if not self.parameters:
            return [{} for _ in range(amount)]
        engine = qmc.Sobol(len(self.parameters), rng=np.random.default_rng(seed))
        settings: list[Setting] = []
        for _ in range(_DRAWS_PER_SETTING):
            for point in engine.random(1 << (amount - 1).bit_length()).tolist():
                shares = dict(zip((p.name for p in self.parameters), point, strict=True))
                setting = self.setting(lambda p, shares=shares: p.at(shares[p.name]))  # type: ignore[misc]
                if self.allows(setting):
                    settings.append(setting)
            if len(settings) >= amount:
                return settings[:amount]
        what = "nearly every setting is forbidden."
        raise InputError(self._where, what, "Narrow the ranges instead, or forbid less.")

    def varied(self, setting: Setting, parameter: Parameter) -> Setting | None:
        """The setting with one parameter moved half its range, if that is a valid setting."""
        if parameter.name not in setting:
            return None
        moved = parameter.at((parameter.position(setting[parameter.name]) + 0.5) % 1)
        changed = {**setting, parameter.name: moved}
        result = self.setting(lambda p: changed.get(p.name, p.at(0.5)))
        return result if self.allows(result) and result != setting else None
