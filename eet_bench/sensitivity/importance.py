"""Which parameters matter, alone and in pairs."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import combinations

import numpy as np
from scipy import special, stats

from eet_bench.model.procedures import Batch, Procedure, Wait
from eet_bench.model.runs import Setting, run_difference
from eet_bench.model.samples import Floats, Ints
from eet_bench.sensitivity.candidates import Candidate
from eet_bench.sensitivity.effort import PROBES
from eet_bench.sensitivity.findings import Interaction
from eet_bench.sensitivity.parameters import Parameter
from eet_bench.sensitivity.space import Space

_BINS = 8
_DETECTED_BELOW = 0.01
_MOST_PAIRS = 3
_LEAST_SHARE = 0.03  # Ranking alone makes effects that add up interact a little.


@dataclass(frozen=True, slots=True)
class Influence:
    explained: float  # The share of the variance of ranks that the parameter explains alone.
    detected: bool


def influence(
    parameter: Parameter, settings: Sequence[Setting], ranks: Floats, level: float = _DETECTED_BELOW
) -> Influence:
    """Kruskal-Wallis across slices of the range, less what chance alone would explain.

    Optuna's evaluators give no test, so they share importance out even when nothing matters.
    """
    groups: dict[int, list[float]] = {}
    for place, rank in zip(
        _slices(parameter, settings, _BINS).tolist(), ranks.tolist(), strict=True
    ):
        if place >= 0:
            groups.setdefault(place, []).append(rank)
    active = [rank for group in groups.values() for rank in group]
    if not 1 < len(groups) < len(active) or min(active) == max(active):
        return Influence(0.0, detected=False)
    statistic, p_value = stats.kruskal(*groups.values())
    explained = max(float(statistic) - len(groups) + 1, 0) / (len(active) - len(groups))
    return Influence(explained * len(active) / len(settings), bool(p_value < level))


def interactions(
    parameters: Sequence[Parameter],
    influences: Mapping[str, Influence],
    settings: Sequence[Setting],
    ranks: Floats,
    level: float = _DETECTED_BELOW,
) -> list[Interaction]:
    """The strongest pairs: an F-test of a grid of slices, against the parameters' own effects."""
    total, pairs = float(ranks.var() * len(ranks)), list(combinations(parameters, 2))
    coarse = 4 if len(settings) > 100 else 3
    alone = {p.name: _indicators(_slices(p, settings, 2 * coarse)) for p in parameters}
    slices = {p.name: _slices(p, settings, coarse) + 1 for p in parameters}
    model = [alone[p.name] for p in parameters if influences[p.name].detected]

    def terms(first: str, second: str) -> list[Floats]:
        cells = slices[first] * (slices[second].max() + 1) + slices[second]
        return [alone[first], alone[second], _indicators(cells)]

    def tested(first: str, second: str) -> Interaction | None:
        columns = [*model, *terms(first, second)]
        (before, used), (after, in_all) = _fit(columns[:-1], ranks), _fit(columns, ranks)
        added, left = in_all - used, len(ranks) - in_all
        if added < 1 or left < 10:
            return None
        noise = max(after / left, total * 1e-12)
        p_value = special.fdtrc(added, left, max(before - after, 0) / added / noise)
        share = (before - after - added * noise) / total
        shown = p_value * len(pairs) < level and share >= _LEAST_SHARE
        return Interaction(parameters=(first, second), share=share) if shown else None

    found: list[Interaction] = []
    names = [(first.name, second.name) for first, second in pairs if total]
    # Each pair that is found joins the model, or others would take the credit for it too.
    while len(found) < _MOST_PAIRS and (shown := [x for pair in names if (x := tested(*pair))]):
        found.append(max(shown, key=lambda x: x.share))
        model += terms(*found[-1].parameters)
    return found


def apportioned(
    influences: Mapping[str, Influence], pairs: Sequence[Interaction]
) -> tuple[dict[str, float], list[Interaction], float]:
    """Of all the variation: each parameter's share, each pair's, and the rest. They sum to 1."""
    alone = {name: x.explained if x.detected else 0.0 for name, x in influences.items()}
    total = sum(alone.values()) + sum(x.share for x in pairs)
    scale = max(total, 1.0)  # A choice and the parameters that it switches on overlap.
    return (
        {name: share / scale for name, share in alone.items()},
        [replace(x, share=x.share / scale) for x in pairs],
        1 - total / scale,
    )


def _slices(parameter: Parameter, settings: Sequence[Setting], bins: int) -> Ints:
    """Which slice of the range each setting lies in. -1 where the parameter is inactive."""
    slices = len(parameter.choices) or bins
    positions = [
        parameter.position(x[parameter.name]) if parameter.name in x else -1 for x in settings
    ]
    return np.asarray(
        np.clip(np.floor(np.array(positions) * slices), -1, slices - 1), dtype=np.int64
    )


def _indicators(groups: Ints) -> Floats:
    return np.asarray(groups[:, None] == np.unique(groups), dtype=float)


def _fit(terms: Sequence[Floats], ranks: Floats) -> tuple[float, int]:
    """The squares that are left, and the degrees of freedom that were used."""
    columns = np.hstack(terms)
    weights, _, used, _ = np.linalg.lstsq(columns, ranks, rcond=1e-9)
    return float(((ranks - columns @ weights) ** 2).sum()), int(used)


def changes_nothing(
    parameter: Parameter, space: Space, bases: Sequence[Candidate]
) -> Procedure[bool]:
    """Move the parameter and keep the seed. Is every run the same as before?"""
    moved = [(base, x) for base in bases if (x := space.varied(base.setting, parameter))][:PROBES]
    probes = [
        replace(base, setting=x, stage=f"probe.{base.stage}", stream=base.stage, rounds=[])
        for base, x in moved
    ]
    batches = [Batch(probe.specs(range(1))) for probe in probes]
    yield Wait(batches)
    return bool(probes) and all(
        not any(map(run_difference, base.rounds[0], batch.results))
        for (base, _), batch in zip(moved, batches, strict=True)
    )
