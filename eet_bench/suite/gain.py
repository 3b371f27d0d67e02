"""How large an overall difference is, in the user's own terms."""

from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean
from typing import Literal

import numpy as np

from eet_bench.core.samples import Samples
from eet_bench.model.samples import Floats

_MOST_DUELS = 2500  # Of one problem. Fewer runs give the same estimate, nearly.


@dataclass(frozen=True, slots=True)
class Gain:
    """A's results beside B's, with the ends of the interval; or each one's share of successes."""

    kind: Literal["ratio", "difference", "shares"]
    figures: tuple[float, ...]  # Low, estimate and high; or A's and B's.

    def turned(self) -> "Gain":
        ends = self.figures[::-1]
        if self.kind == "shares":
            return Gain("shares", ends)
        return Gain(self.kind, tuple(1 / x if self.kind == "ratio" else -x for x in ends))


def gain_of(every: Sequence[Samples], interval: tuple[float, float]) -> Gain | None:
    """Return the factor or shift that would bring the mean delta to 0, as Hodges and Lehmann do.

    Its interval holds those that leave delta within `interval`'s reach of 0. None is returned if
    that includes no gain at all, or if the problems' values allow no such figure.
    """
    if all(x.kind == "binary" for x in every):
        return Gain("shares", (fmean(x.a.mean() for x in every), fmean(x.b.mean() for x in every)))
    is_censored = any(x.runs_a.censored.any() or x.runs_b.censored.any() for x in every)
    if is_censored or len({x.maximize for x in every}) > 1:
        return None
    as_ratio = all(min(x.a.min(), x.b.min()) >= 0 for x in every)
    gains, weights = map(np.concatenate, zip(*(_duels(x, as_ratio) for x in every), strict=True))
    # Near a sweep delta's interval is narrower than it would be at 0, where the ends are tested.
    middle = (interval[0] + interval[1]) / 2
    reach = (interval[1] - interval[0]) / 2 / np.sqrt(1 - middle**2)
    if reach >= 1:
        return None
    shares = np.array([1 - reach, 1, 1 + reach]) / 2
    low, typical, high = np.quantile(gains, shares, weights=weights, method="inverted_cdf").tolist()
    no_gain = 1 if as_ratio else 0
    if low <= no_gain <= high or not np.isfinite([low, high]).all() or (as_ratio and not low):
        return None
    return Gain("ratio" if as_ratio else "difference", (low, typical, high))


def _duels(samples: Samples, as_ratio: bool) -> tuple[Floats, Floats]:
    """Return A's gain in each duel of one problem, and the duel's weight."""
    a, b = samples.in_strata
    strata = list(zip(a.by_instance(), b.by_instance(), strict=True))
    most, no_gain = max(int(np.sqrt(_MOST_DUELS / len(strata))), 1), 1.0 if as_ratio else 0.0
    gains = []
    for runs in strata:
        own, other = (_evenly(x.scores(maximize=samples.maximize), most) for x in runs)
        with np.errstate(all="ignore"):
            gaps = own[:, None] / other if as_ratio else own[:, None] - other
        gains.append(np.where(own[:, None] == other, no_gain, gaps).ravel())
    weights = [np.full(len(x), 1 / len(x) / len(strata)) for x in gains]
    return np.concatenate(gains), np.concatenate(weights)


def _evenly(values: Floats, most: int) -> Floats:
    """Return at most so many of them, at even steps of rank."""
    size = min(len(values), most)
    return np.asarray(np.sort(values)[((np.arange(size) + 0.5) * len(values) / size).astype(int)])
