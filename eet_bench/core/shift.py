"""The Hodges-Lehmann shift: by how much A is better, in the user's own units."""

import math
from collections.abc import Sequence

import numpy as np
from scipy import special

from eet_bench.core.exact import mann_whitney_quantile, signed_rank_quantile
from eet_bench.core.hypothesis_tests import EXACT_BELOW
from eet_bench.core.parts import EffectSize, Estimate, Facts, Precondition
from eet_bench.core.preconditions import (
    EQUAL_VARIANCE,
    FINITE,
    SIMILAR_KURTOSIS,
    SIMILAR_SKEW,
    SYMMETRIC_DIFFERENCES,
)
from eet_bench.core.samples import Samples, UndefinedError
from eet_bench.model.samples import Floats, Ints

_LIST_UP_TO = 2**20
_PROBES = 2**17


def _only_shifted(facts: Facts) -> bool:
    if facts.samples.paired:
        return SYMMETRIC_DIFFERENCES.holds(facts)
    return all(rule.holds(facts) for rule in (EQUAL_VARIANCE, SIMILAR_SKEW, SIMILAR_KURTOSIS))


def _tie_term(values: Floats) -> float:
    counts = np.unique(values, return_counts=True)[1].astype(float)
    return float((counts**3 - counts).sum())


class HodgesLehmann(EffectSize):
    """The median of all differences; for pairs, of all averages of two differences."""

    name, title = "hodges_lehmann", "Hodges-Lehmann shift"
    requires = (FINITE, Precondition("samples that differ by a shift alone", _only_shifted))

    def fits(self, samples: Samples) -> bool:
        return samples.kind == "real"

    def run(self, samples: Samples, alpha: float) -> Estimate:
        if not samples.finite:
            raise UndefinedError("some runs failed or are infinite")
        m, n = samples.sizes
        if samples.paired:
            x = y = np.sort(samples.gains) / 2
            first, total = np.arange(n), n * (n + 1) // 2
            ties = _tie_term(x)
            variance = n * (n + 1) * (2 * n + 1) / 24 - ties / 48
        else:
            sign = 1 if samples.maximize else -1
            x, y = np.sort(sign * samples.a), np.sort(-sign * samples.b)
            first, total = np.zeros(m, dtype=np.int64), m * n
            ties = _tie_term(x) + _tie_term(y)
            variance = m * n / 12 * (m + n + 1 - ties / ((m + n) * (m + n - 1)))
        if ties or max(m, n) >= EXACT_BELOW:
            depth = math.ceil((total - 1) / 2 + special.ndtri(alpha / 2) * math.sqrt(variance))
        elif samples.paired:
            depth = signed_rank_quantile(alpha / 2, n)
        else:
            depth = mann_whitney_quantile(alpha / 2, m, n)
        wanted = [max(depth, 1) - 1, (total - 1) // 2, total // 2, total - max(depth, 1)]
        low, below, above, high = smallest_sums(x, y, first, wanted)
        # Too few runs cannot bound the shift at this level.
        ci = (low + 0.0, high + 0.0) if depth >= 1 else (-math.inf, math.inf)
        return Estimate(estimate=below / 2 + above / 2 + 0.0, ci=ci)


def smallest_sums(x: Floats, y: Floats, first: Ints, ranks: Sequence[int]) -> list[float]:
    """The sums at these ascending ranks (from 0). x and y are sorted; row i starts at first[i]."""
    return _select(x, y, first, np.full(len(x), len(y)), list(ranks))


def _select(x: Floats, y: Floats, start: Ints, stop: Ints, ranks: list[int]) -> list[float]:
    """Narrow each row's range around the ranks, guided by a sample (Floyd and Rivest, 1975)."""
    if (total := int((stop - start).sum())) <= _LIST_UP_TO:
        widths = stop - start
        offsets: Ints = np.repeat(stop - widths.cumsum(), widths)
        columns: Ints = np.arange(total) + offsets
        sums = np.partition(x.repeat(widths) + y.take(columns), ranks)
        return [float(sums[rank]) for rank in ranks]
    if ranks[-1] - ranks[0] > total // 20:
        cut = int(np.argmax(np.diff(ranks))) + 1
        return _select(x, y, start, stop, ranks[:cut]) + _select(x, y, start, stop, ranks[cut:])

    ends: Ints = (stop - start).cumsum()
    picks = np.sort(np.random.default_rng(total).integers(total, size=_PROBES))
    rows = np.searchsorted(ends, picks, side="right")
    probes = np.sort(x[rows] + y.take(picks + stop[rows] - ends[rows]))
    reach = 2 * int(_PROBES**0.5)  # Four standard errors.
    low = probes[max(ranks[0] * _PROBES // total - reach, 0)]
    high = probes[min(ranks[-1] * _PROBES // total + reach, _PROBES - 1)]

    # Leave out the sums that equal a pivot as well, or heavy ties would never narrow.
    above_low = np.clip(np.searchsorted(y, low - x, side="right"), start, stop)
    below_high = np.clip(np.searchsorted(y, high - x, side="left"), above_low, stop)
    skipped, kept = int((above_low - start).sum()), int((below_high - above_low).sum())
    if kept == total:  # The remaining sums differ by rounding alone.
        return [float(probes[rank * _PROBES // total]) for rank in ranks]
    found: list[float] = []
    if early := [rank for rank in ranks if rank < skipped]:
        below_low = np.clip(np.searchsorted(y, low - x, side="left"), start, stop)
        smaller = int((below_low - start).sum())
        if before := [rank for rank in early if rank < smaller]:
            found += _select_or(low, total, x, y, start, below_low, before)
        found += [float(low)] * (len(early) - len(before))
    if between := [rank - skipped for rank in ranks if 0 <= rank - skipped < kept]:
        found += _select(x, y, above_low, below_high, between)
    if late := [rank for rank in ranks if rank >= skipped + kept]:
        above_high = np.clip(np.searchsorted(y, high - x, side="right"), below_high, stop)
        not_larger = int((above_high - start).sum())
        after = [rank - not_larger for rank in late if rank >= not_larger]
        found += [float(high)] * (len(late) - len(after))
        if after:
            found += _select_or(high, total, x, y, above_high, stop, after)
    return found


def _select_or(
    pivot: float, total: int, x: Floats, y: Floats, start: Ints, stop: Ints, ranks: list[int]
) -> list[float]:
    """As `_select`, unless rounding kept the range from narrowing: then all equal the pivot."""
    if int((stop - start).sum()) == total:
        return [float(pivot)] * len(ranks)
    return _select(x, y, start, stop, ranks)
