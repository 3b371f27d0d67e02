"""One parameter of a schema: its range, and when it is active."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from decimal import Decimal
from functools import lru_cache
from typing import Any, Literal, Self

from eet_bench.model.errors import InputError
from eet_bench.model.json import to_json
from eet_bench.model.runs import Setting
from eet_bench.sensitivity.conditions import Condition, parse_condition

_FEWEST_STEPS = 300  # In a range. On a log scale, from 0 to the value.
USUAL_DIGITS = 4  # irace's.


@dataclass(frozen=True, slots=True, kw_only=True)
class Parameter:
    name: str  # A dotted path into the algorithm's parameters.
    kind: Literal["float", "int", "choice"]
    low: float = 0.0
    high: float = 1.0
    log: bool = False
    step: float | None = None  # Only `low`, and whole steps above it, are values.
    digits: int | None = None  # Decimals.
    choices: tuple[Any, ...] = ()
    # By label, the choices that stand for a list, a table, or a `true` that equals a 1 beside it.
    stand_for: Mapping[str, Any] = field(default_factory=dict, compare=False)
    ordered: bool = False  # Neighbouring choices are alike.
    # If the range depends on other parameters. A `Space` then makes `low` and `high` the widest.
    ends: tuple[Condition, ...] = ()
    ends_text: str = ""
    condition: Condition | None = None
    condition_text: str = ""
    where: str = field(default="", compare=False)

    def __post_init__(self) -> None:
        what = fix = ""
        if self.step and (self.choices or self.log):
            what, fix = "step goes with neither choice nor log.", "Remove one of them."
        elif self.step and self.kind == "int" and self.step % 1:
            what, fix = "an int range needs a whole step.", "Round it, or make it a float."
        elif self.kind == "choice":
            if not self.choices or len(set(map(str, self.choices))) < len(self.choices):
                what, fix = "the choices are empty or repeat.", "List each choice once."
        elif self.ordered:
            what, fix = "ordered applies to a choice only.", "Remove it."
        elif self.ends:
            return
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
        elif self.step and not self._steps:
            what, fix = "the step is longer than the range.", "Shorten it, or widen the range."
        if what:
            raise InputError(self.where, what, fix)

    @property
    def needs(self) -> set[str]:
        """The parameters that must be chosen before it."""
        return {name for x in (self.condition, *self.ends) if x for name in x.names}

    @property
    def has_order(self) -> bool:
        return self.ordered or not self.choices

    def as_given(self, label: Any) -> Any:
        """Return a value as the user wrote it."""
        return self.stand_for.get(label, label) if isinstance(label, str) else label

    def label_of(self, value: Any) -> Any:
        return label_among(self.stand_for, value)

    def given(self, setting: Setting) -> Self | None:
        """With the range that it has in this setting. None if it is inactive there."""
        if self.condition and not self.condition.holds(setting):
            return None
        if not self.ends:
            return self
        low, high = (end.number(setting) for end in self.ends)
        if low is None or high is None:
            return None
        if self.kind == "int":  # As irace does.
            low, high = math.trunc(low), math.trunc(high)
        return replace(self, low=low, high=high)

    @property
    def is_empty(self) -> bool:
        """Only a range that depends on others can be."""
        return self.low > self.high or (self.log and self.low <= 0)

    def holds(self, value: Any) -> bool:
        if self.kind == "choice":
            return value in self.choices
        whole_enough = is_number(value) and (self.kind == "float" or value % 1 == 0)
        is_inside = whole_enough and not self.is_empty and self.low <= value <= self.high
        return bool(is_inside and (not self.step or math.isclose(self.tidy(value), value)))

    def at(self, share: float) -> Any:
        """The value this far along the range, on the parameter's own scale."""
        if self.kind == "choice":
            return self.choices[min(int(share * len(self.choices)), len(self.choices) - 1)]
        if self.is_empty or self.low == self.high:
            return self.low
        low, high = self._scale
        value = low + share * (high - low)
        return self.tidy(math.exp(value) if self.log else value)

    def position(self, value: Any) -> float:
        if self.kind == "choice":
            return (self.choices.index(value) + 0.5) / len(self.choices)
        if self.low == self.high:
            return 0.5
        low, high = self._scale
        return float(((math.log(value) if self.log else value) - low) / (high - low))

    def tidy(self, value: float) -> float:
        """Round it to the digits that a tuning can resolve, before it has any run."""
        if self.step:
            steps = min(max(round((value - self.low) / self.step), 0), self._steps)
            value = round(self.low + steps * self.step, max(map(_decimals, (self.low, self.step))))
            return int(value) if self.kind == "int" else float(value)
        if self.kind == "int":
            return int(min(max(round(value), self.low), self.high))
        if self.digits is None:
            scale = min(value, self.high - self.low) if self.log else self.high - self.low
            digits = math.ceil(math.log10(_FEWEST_STEPS) - math.log10(scale))
            return float(min(max(round(value, digits), self.low), self.high))
        # Ends that were written with more decimals keep them.
        digits = max([self.digits, *map(_decimals, () if self.ends else (self.low, self.high))])
        low, high = round(self.low, digits), round(self.high, digits)
        return float(min(max(round(value, digits), low), high))

    @property
    def domain(self) -> str:
        if self.kind == "choice":
            return (" < " if self.ordered else ", ").join(map(str, self.choices))
        notes = [self.ends_text or f"{self.low:g} to {self.high:g}"]
        if self.step or self.kind == "int":
            notes.append(f"in steps of {self.step:g}" if self.step else "whole")
        if self.log:
            notes.append("log scale")
        return ", ".join(notes)

    @property
    def _steps(self) -> int:
        """How many fit into the range."""
        return math.floor((self.high - self.low) / (self.step or 1) + 1e-9)

    @property
    def _scale(self) -> tuple[float, float]:
        if self.step:
            return self.low - self.step / 2, self.low + (self._steps + 0.5) * self.step
        half = 0.5 if self.kind == "int" else 0.0
        low, high = self.low - half, self.high + half
        return (math.log(low), math.log(high)) if self.log else (low, high)


def range_of(low: float | str, high: float | str, where: str) -> dict[str, Any]:
    """The fields of a `Parameter`. An end may be an expression of other parameters."""
    if not (isinstance(low, str) or isinstance(high, str)):
        return {"low": low, "high": high}
    ends = tuple(parse_condition(str(end), where) for end in (low, high))
    if any(end.names for end in ends):
        texts = (end if isinstance(end, str) else f"{end:g}" for end in (low, high))
        return {"ends": ends, "ends_text": " to ".join(texts)}
    numbers = [end.number({}) for end in ends]
    if None in numbers:
        fix = "Give numbers, or expressions of other parameters."
        raise InputError(where, f"the range ({low}, {high}) is not two numbers.", fix)
    return dict(zip(("low", "high"), numbers, strict=True))


def label_among(values: Mapping[Any, Any], value: Any) -> Any:
    """Return the label that has this value, with its type, or else the value itself."""
    text = repr(to_json(value))
    return next((label for label, x in values.items() if repr(to_json(x)) == text), value)


def is_number(value: object) -> bool:
    return isinstance(value, int | float) and not isinstance(value, bool)


@lru_cache
def _decimals(value: float) -> int:
    return -int(Decimal(repr(float(value))).normalize().as_tuple().exponent)
