"""Which parameters matter, and where their good values lie."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from scipy import stats

from eet_bench.model.procedures import Procedure, together
from eet_bench.model.runs import Setting, run_difference
from eet_bench.model.samples import Floats
from eet_bench.sensitivity.candidates import Candidate
from eet_bench.sensitivity.effort import PROBES
from eet_bench.sensitivity.space import Parameter, Space

_BINS = 8
_DETECTED_BELOW = 0.01
_EDGE = 0.05  # Of the range, on the parameter's own scale.


@dataclass(frozen=True, slots=True)
class Influence:
    explained: float  # The share of the variance of ranks that the parameter explains alone.
    detected: bool


def influence(parameter: Parameter, settings: Sequence[Setting], ranks: Floats) -> Influence:
    """Kruskal-Wallis across slices of the range, less what chance alone would explain.

    Optuna's evaluators give no test, so they share importance out even when nothing matters.
    """
    slices = len(parameter.choices) or _BINS
    groups: dict[int, list[float]] = {}
    for setting, rank in zip(settings, ranks.tolist(), strict=True):
        if parameter.name in setting:
            position = parameter.position(setting[parameter.name])
            groups.setdefault(min(int(position * slices), slices - 1), []).append(rank)
    active = [rank for group in groups.values() for rank in group]
    if not 1 < len(groups) < len(active) or min(active) == max(active):
        return Influence(0.0, detected=False)
    statistic, p_value = stats.kruskal(*groups.values())
    explained = max(float(statistic) - len(groups) + 1, 0) / (len(active) - len(groups))
    return Influence(explained * len(active) / len(settings), bool(p_value < _DETECTED_BELOW))


def shares_of(influences: dict[str, Influence]) -> dict[str, float]:
    """They sum to 1, or are all 0 if no effect was detected."""
    total = sum(found.explained for found in influences.values())
    if not any(found.detected for found in influences.values()):
        return dict.fromkeys(influences, 0.0)
    return {name: found.explained / total for name, found in influences.items()}


def changes_nothing(
    parameter: Parameter, space: Space, bases: Sequence[Candidate]
) -> Procedure[bool]:
    """Move the parameter and keep the seed. Is every run the same as before?"""
    moved = [(base, x) for base in bases if (x := space.varied(base.setting, parameter))][:PROBES]
    probes = [
        replace(base, setting=x, stage=f"probe.{base.stage}", stream=base.stage, rounds=[])
        for base, x in moved
    ]
    yield from together([probe.reach(1) for probe in probes])
    return bool(probes) and all(
        not run_difference(before, after)
        for (base, _), probe in zip(moved, probes, strict=True)
        for before, after in zip(base.rounds[0], probe.rounds[0], strict=True)
    )


def good_range(parameter: Parameter, good: Sequence[Setting]) -> list[Any]:
    """The lowest and highest value among the good settings, or the choices among them."""
    values = [setting[parameter.name] for setting in good if parameter.name in setting]
    if parameter.kind == "choice":
        return [choice for choice in parameter.choices if choice in values]
    ordered = sorted(values, key=parameter.position)
    return ordered[:1] + ordered[-1:]


def edge_warnings(
    algorithm: str, parameter: Parameter, best: Setting, winners: Sequence[Setting]
) -> Iterator[str]:
    if parameter.kind == "choice" or parameter.name not in best:
        return
    value: Any = best[parameter.name]
    positions = [parameter.position(x[parameter.name]) for x in winners if parameter.name in x]
    typical, own = float(np.median(positions)), parameter.position(value)
    for side, end, towards in (("lower", parameter.low, 0), ("upper", parameter.high, 1)):
        at_edge = abs(own - towards) <= 2 * _EDGE or value == end
        # One winner at the edge of a wide plateau means nothing; the others must lean there too.
        if (at_edge and abs(typical - towards) <= 4 * _EDGE) or abs(typical - towards) <= _EDGE:
            yield (
                f"{algorithm}: the best {parameter.name}, {value:g}, sits at the {side} edge of "
                f"its range ({parameter.domain}). Better values may lie beyond it."
            )
