"""Where a parameter's good values lie."""

import math
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import Any

import numpy as np

from eet_bench.model.runs import Setting
from eet_bench.sensitivity.parameters import Parameter

_EDGE = 0.05  # Of the range, on the parameter's own scale.
_SPLIT_BELOW = 0.01
_FEWEST_GOOD = 6  # With the best. Five drawn values span two thirds of a stretch, on average.


def good_intervals(
    parameter: Parameter, good: Sequence[Setting], bad: Sequence[Setting]
) -> list[list[Any]]:
    """The lowest and highest value of each stretch of good settings, or one list of choices.

    There is none if too few are good.
    """
    values, others = (_values(parameter, settings) for settings in (good, bad))
    if len(values) < _FEWEST_GOOD:
        return []
    if parameter.kind == "choice":
        return [[choice for choice in parameter.choices if choice in values]]
    gaps = [sum(low < x < high for x in others) for low, high in pairwise(values)]
    intervals = [[value, value] for value in values[:1]]
    for value, gap in zip(values[1:], gaps, strict=True):
        if gap and _chance_of(gap, gaps) < _SPLIT_BELOW:
            intervals.append([value, value])
        intervals[-1][1] = value
    return intervals


def around_best(parameter: Parameter, intervals: list[list[Any]], best: Setting) -> list[Any]:
    """The one of them that holds the best setting, or else the first."""
    value: Any = best.get(parameter.name)
    splits = len(intervals) > 1 and parameter.holds(value)
    return next(
        (x for x in intervals if not splits or x[0] <= value <= x[1]),
        intervals[0] if intervals else [],
    )


def _values(parameter: Parameter, settings: Sequence[Setting]) -> list[Any]:
    values = (setting.get(parameter.name) for setting in settings)
    return sorted(filter(parameter.holds, values), key=parameter.position)


def _chance_of(gap: int, gaps: Sequence[int]) -> float:
    """That so many bad settings in a row lie between two good ones, if they mix at random.

    Other long gaps are left out, or three good stretches would hide each other.
    """
    short = [x for x in gaps if x < gap / 2]
    ways = math.comb(sum(short) + len(short), len(short))
    return len(gaps) * ways / math.comb(sum(short) + gap + len(short), len(short))


def edge_warnings(parameter: Parameter, best: Setting, winners: Sequence[Setting]) -> Iterator[str]:
    if (
        parameter.kind == "choice"
        or parameter.ends
        or not parameter.holds(best.get(parameter.name))
    ):
        return
    value: Any = best[parameter.name]
    positions = list(map(parameter.position, _values(parameter, winners)))
    typical, own = float(np.median(positions)), parameter.position(value)
    for side, end, towards in (("lower", parameter.low, 0), ("upper", parameter.high, 1)):
        if not end:  # Mostly nothing lies beyond 0.
            continue
        at_edge = abs(own - towards) <= 2 * _EDGE or value == end
        # One winner at the edge of a wide plateau means nothing; the others must lean there too.
        if (at_edge and abs(typical - towards) <= 4 * _EDGE) or abs(typical - towards) <= _EDGE:
            what = (
                f"the best {parameter.name}, {value:g},"
                if at_edge
                else f"most winners' {parameter.name}"
            )
            yield (
                f"{what} sits at the {side} edge of "
                f"its range ({parameter.domain}). Widen that, if it can go further."
            )
