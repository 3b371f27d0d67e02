"""Numbers and lists, written as a careful author would."""

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from functools import wraps
from typing import Concatenate, ParamSpec

P = ParamSpec("P")
_is_unrounded = ContextVar("is_unrounded", default=False)


@contextmanager
def unrounded() -> Iterator[None]:
    """Meanwhile every number is written in full and without a unit, for a program to read."""
    token = _is_unrounded.set(True)
    try:
        yield
    finally:
        _is_unrounded.reset(token)


def rounds(write: Callable[Concatenate[float, P], str]) -> Callable[Concatenate[float, P], str]:
    """Mark a way to write a number as one that `unrounded` overrules."""

    @wraps(write)
    def written(value: float, /, *arguments: P.args, **keys: P.kwargs) -> str:
        return repr(float(value)) if _is_unrounded.get() else write(value, *arguments, **keys)

    return written


@rounds
def formatted(value: float, spec: str) -> str:
    return format(value, spec)


@rounds
def number(value: float, digits: int = 3) -> str:
    """A few significant digits, never rounded to a false zero."""
    if math.isinf(value):
        return "inf" if value > 0 else "-inf"
    if value == 0:
        return "0"
    if 10 ** (digits - 1) <= abs(value) < 1e6 or (value == int(value) and abs(value) < 1e6):
        return f"{value:.0f}"
    mantissa, _, exponent = f"{value:#.{digits}g}".partition("e")
    return f"{mantissa}e{int(exponent)}" if exponent else mantissa.rstrip(".")


@rounds
def grouped(value: float, digits: int = 3) -> str:
    """As `number`, but with every whole digit, in groups of three.

    >>> grouped(1040.2), grouped(18660188), grouped(1040.25, 5), grouped(0.5)
    ('1,040', '18,660,188', '1,040.2', '0.500')
    """
    if not 999.5 <= abs(value) < 1e12:
        return number(value, digits)
    decimals = 0 if value == int(value) else max(digits - len(f"{abs(value):.0f}"), 0)
    return f"{value:,.{decimals}f}"


@rounds
def scientific(value: float, digits: int) -> str:
    """As the field's tables have it: 1.23E+02."""
    return number(value) if math.isinf(value) else f"{value + 0.0:.{digits - 1}E}"


@rounds
def fixed(value: float, decimals: int) -> str:
    return f"{round(value, decimals) + 0.0:.{decimals}f}" if abs(value) < 1e9 else number(value)


def digits_to_tell_apart(values: Sequence[float]) -> int:
    """The fewest significant digits, from 3 to 10, that keep different values different."""
    distinct = set(values)
    enough = (d for d in range(3, 10) if len({number(v, d) for v in distinct}) == len(distinct))
    return next(enough, 10)


def p_text(p_value: float) -> str:
    return number(p_value, 2) if p_value < 0.01 or p_value >= 0.1 else number(p_value, 3)


@rounds
def delta_text(delta: float) -> str:
    """Two decimals, or more where two would hide the sign or suggest a clean sweep."""
    if 0 < abs(delta) < 0.005:
        return number(delta, 1)
    if 0.995 <= abs(delta) < 1:
        return f"{math.trunc(delta * 1000) / 1000:.3f}"
    return f"{delta + 0.0:.2f}"


def delta_range(interval: tuple[float, float]) -> str:
    return f"{delta_text(interval[0])} to {delta_text(interval[1])}"


@rounds
def percent(share: float) -> str:
    return f"{100 * share:.3g}%" if share < 0.01 or share > 0.99 else f"{100 * share:.0f}%"


@rounds
def duration(seconds: float) -> str:
    for unit, size in (("days", 86400), ("h", 3600), ("min", 60)):
        if seconds >= 1.5 * size:
            return f"{seconds / size:.0f} {unit}"
    return f"{max(seconds, 1):.0f} s"


def count(amount: int, noun: str) -> str:
    return f"{amount:,} {noun}{'' if amount == 1 else 's'}"


def from_to(low: object, high: object) -> str:
    """Or just one of them, if they read the same."""
    return str(low) if str(low) == str(high) else f"{low} to {high}"


def span(runs: tuple[int, int], seconds: tuple[float, float], jobs: int) -> str:
    amount = from_to(*(f"{n:,}" for n in runs))
    return f"{amount} runs, about {from_to(*map(duration, seconds))} on {count(jobs, 'worker')}"


def shortened(items: Sequence[str], most: int) -> list[str]:
    """The first few, and then how many more there are.

    >>> listing(shortened(["a", "b", "c", "d"], 2))
    'a, b and 2 more'
    """
    hidden = len(items) - most
    return [*items[:most], f"{hidden:,} more"] if hidden > 1 else list(items)


def listing(items: Sequence[str]) -> str:
    return f"{', '.join(items[:-1])} and {items[-1]}" if len(items) > 1 else "".join(items)


def setting_text(setting: Mapping[str, object]) -> str:
    return ", ".join(f"{name} = {value}" for name, value in setting.items())
