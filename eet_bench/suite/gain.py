"""How large an overall difference is, in the user's own terms."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from statistics import fmean, median_high, median_low
from typing import Literal

import numpy as np

from eet_bench.core.samples import Samples
from eet_bench.model.samples import Floats, quantile


@dataclass(frozen=True, slots=True)
class Gain:
    """A's median beside B's on the typical problem, or the share of successes of each."""

    kind: Literal["ratio", "difference", "shares"]
    value: float
    rival: float = 0.0  # B's share.

    def turned(self) -> "Gain":
        if self.kind == "shares":
            return Gain("shares", self.rival, self.value)
        return Gain(self.kind, 1 / self.value if self.kind == "ratio" else -self.value)


def gain_of(every: Sequence[Samples]) -> Gain | None:
    """Return None if the problems' values allow no such figure."""
    if all(x.kind == "binary" for x in every):
        return Gain("shares", fmean(x.a.mean() for x in every), fmean(x.b.mean() for x in every))
    medians = [_medians(x) for x in every]
    if len({x.maximize for x in every}) > 1 or any(
        x.runs_a.censored.any() or x.runs_b.censored.any() for x in every
    ):
        return None
    as_ratio = all((x >= 0).all() for x in medians)
    no_gain = 1.0 if as_ratio else 0.0
    with np.errstate(all="ignore"):
        gains = [
            np.where(own == other, no_gain, own / other if as_ratio else own - other)
            for own, other in medians
        ]
    typical = _modest_median([_modest_median(x, no_gain) for x in gains], no_gain)
    if not np.isfinite(typical) or (as_ratio and not typical):  # One is at 0, or mostly fails.
        return None
    return Gain("ratio" if as_ratio else "difference", float(typical))


def _modest_median(gains: Iterable[float], no_gain: float) -> float:
    """Between the two middle values, take what claims least, so that neither side is favoured."""
    ordered = sorted(gains)
    return min(max(no_gain, median_low(ordered)), median_high(ordered))


def _medians(samples: Samples) -> Floats:
    """A row for each algorithm, and a column for each instance."""
    both = samples.runs_a, samples.runs_b
    parts = (x.by_instance() if samples.stratified else [x] for x in both)
    return np.array(
        [[quantile(x.scores(maximize=samples.maximize), 0.5) for x in own] for own in parts]
    )
