"""From p-values to a verdict."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np
from scipy.special import ndtr, ndtri, stdtrit

from eet_bench.core.cliff import Dominance
from eet_bench.core.contrasts import Contrast
from eet_bench.core.policy import Policy

Verdict = Literal["better", "worse", "equivalent", "mixed", "inconclusive"]

_LIKELY = 0.8  # The chance of a verdict that "probably" stands for.
_VARIANCE_PER_RUN = 2 / 3  # Of equal algorithms that never tie.


@dataclass(frozen=True, slots=True, kw_only=True)
class Significance:
    """Where a comparison stands once looks and multiplicity have been allowed for."""

    p_value: float
    equivalence_p: float
    level: float  # The level of a single test that this corresponds to; intervals use it.
    equivalence_level: float  # Likewise, and one-sided.


def verdict_of(
    significance: Significance, delta: float, direction: float, policy: Policy
) -> Verdict:
    large_enough = abs(delta) >= policy.negligible - 1e-12
    if significance.p_value <= policy.alpha and large_enough and direction:
        return "better" if direction > 0 else "worse"
    return "equivalent" if significance.equivalence_p <= policy.alpha else "inconclusive"


def beside_contrasts(
    contrasts: Sequence[Contrast], significance: Significance, delta: float, policy: Policy
) -> Verdict:
    """Return the verdict where delta is shown to be small, in view of what else is suspected."""
    if not contrasts:
        return "equivalent"
    if not (shown := [x for x in contrasts if x.at(significance.level).is_shown]):
        return "inconclusive"
    significant = significance.p_value <= policy.alpha
    wins_somewhere = significant or any(x.kind == "problems" for x in shown)
    if wins_somewhere and all(x.side * delta > 0 for x in contrasts):
        return "better" if delta > 0 else "worse"
    return "mixed"


def sweep_p(delta: float, runs: int) -> float:
    """No test that allows unequal spreads can give less than this.

    An algorithm that is as seen, but loses every duel in a share of its runs, has a delta of 0.
    This is the chance that none of those runs came up: 2^(1 - runs) for a clean sweep.
    """
    return min(2 * (1 + abs(delta)) ** -runs, 1.0)


def sweep_bound(delta: float, runs: int, level: float) -> float:
    """The lower end of the interval that goes with `sweep_p`."""
    return float((1 + delta) * (level / 2) ** (1 / runs) - 1)


def agreeing(
    interval: tuple[float, float],
    root: Dominance,
    significance: Significance,
    verdict: Verdict,
    margin: float,
) -> tuple[float, float]:
    """The interval of a difference, made to agree with the verdict that delta alone gives."""
    low, high = interval
    if verdict == "equivalent" and (low <= -margin or high >= margin):
        inner = root.interval(min(2 * significance.equivalence_level, 0.999))
        ends = max(low, inner[0], -margin), min(high, inner[1], margin)
        # An end that shows whether the difference is significant stays on its side of 0.
        return (min(ends[0], 0.0) if low <= 0 else low), (max(ends[1], 0.0) if high >= 0 else high)
    if verdict == "inconclusive" and -margin < low and high < margin:
        return (low, margin) if root.delta >= 0 else (-margin, high)
    return interval


def more_runs_needed(
    root: Dominance, runs: int, significance: Significance, margin: float, negligible: float
) -> int:
    """How many more runs of each give a verdict four times in five.

    The true delta is not known, so the chance is averaged over what the estimate leaves open.
    """
    size = abs(root.delta)
    per_run = max(root.variance * runs, _VARIANCE_PER_RUN * (1 - size**2) * (1 - root.tied), 0.1)
    totals = runs + np.unique(np.geomspace(2, 1e7, 400).round())
    error = np.sqrt(per_run / totals)
    drift = np.sqrt(per_run / runs - error**2)  # Of the estimate, from now until then.
    by_sweep = (2 / significance.level) ** (1 / totals) - 1
    differs = np.maximum(
        np.maximum(-stdtrit(2 * totals - 2, significance.level / 2) * error, by_sweep), negligible
    )
    if differs[0] < size:  # The test asks for more than this model, as it does of small strata.
        reach = size - min(np.sign(root.delta) * np.array(root.interval(significance.level)))
        differs = np.maximum(differs, reach * np.sqrt(runs / totals))
    at_the_margin = np.sqrt(max(per_run, margin * (1 - margin)) / totals)
    alike = np.maximum(margin + ndtri(significance.equivalence_level) * at_the_margin, 0)
    unsettled = sum(
        np.maximum(ndtr((differs - side) / drift) - ndtr((alike - side) / drift), 0)
        for side in (size, -size)
    )
    more = float(totals[np.argmax((unsettled <= 1 - _LIKELY) | (totals == totals[-1]))] - runs)
    unit = 10 ** max(int(math.log10(more)) - 1, 0) * (5 if 20 < more < 100 else 1)
    return int(math.ceil(more / unit) * unit)
