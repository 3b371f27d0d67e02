"""Differences of means, in standard deviations."""

import math

import numpy as np
from scipy import optimize, special

from eet_bench.core.parts import EffectSize, Estimate
from eet_bench.core.preconditions import EQUAL_VARIANCE, NORMAL_THEORY, PAIRED_NORMAL_THEORY
from eet_bench.core.samples import Samples, UndefinedError, to_unit_scale, varies
from eet_bench.core.scopes import ForIndependentValues, ForPairedValues

_NONCENTRAL_UP_TO = 100  # scipy's noncentral t can fail on a larger statistic.


def _noncentral_interval(d: float, d_per_t: float, df: int, alpha: float) -> tuple[float, float]:
    t = d / d_per_t
    spread = math.sqrt(1 + t**2 / (2 * df))

    def bound(tail: float) -> float:
        if abs(t) > _NONCENTRAL_UP_TO:
            # So far out, t is the noncentrality over a chi variable; add the normal part to that.
            chi = math.sqrt(special.chdtri(df, tail if t > 0 else 1 - tail) / df)
            return t + math.copysign(math.hypot(t * (chi - 1), special.ndtri(tail)), 0.5 - tail)

        def excess(shift: float) -> float:
            share = float(special.nctdtr(df, shift, t))
            return (float(shift < t) if math.isnan(share) else share) - tail

        return float(optimize.brentq(excess, t - 15 * spread, t + 15 * spread, xtol=1e-10))

    return bound(1 - alpha / 2) * d_per_t, bound(alpha / 2) * d_per_t


class HedgesG(ForIndependentValues, EffectSize):
    name, title = "hedges_g", "Hedges' g"
    requires = (*NORMAL_THEORY, EQUAL_VARIANCE)

    def run(self, samples: Samples, alpha: float) -> Estimate:
        (a, b), (m, n) = samples.merits, samples.sizes
        if not (varies(a) or varies(b)):
            raise UndefinedError("both samples are constant")
        df = m + n - 2
        d = float((a.mean() - b.mean()) / np.sqrt((m * a.var() + n * b.var()) / df))
        unbias = math.exp(math.lgamma(df / 2) - math.lgamma((df - 1) / 2)) / math.sqrt(df / 2)
        low, high = _noncentral_interval(d, math.sqrt(1 / m + 1 / n), df, alpha)
        return Estimate(estimate=d * unbias, ci=(low * unbias, high * unbias))


class GlassDelta(ForIndependentValues, EffectSize):
    """In standard deviations of B, the baseline."""

    name, title = "glass_delta", "Glass's delta"
    requires = NORMAL_THEORY

    def run(self, samples: Samples, alpha: float) -> Estimate:
        (a, b), (m, n) = samples.merits, samples.sizes
        if not varies(b):
            raise UndefinedError("the baseline is constant")
        glass = float((a.mean() - b.mean()) / b.std(ddof=1))
        variance = float(a.var(ddof=1) / b.var(ddof=1)) / m + 1 / n + glass**2 / (2 * (n - 1))
        reach = -float(special.stdtrit(min(m, n) - 1, alpha / 2)) * math.sqrt(variance)
        return Estimate(estimate=glass, ci=(glass - reach, glass + reach))


class CohensDz(ForPairedValues, EffectSize):
    name, title = "cohens_dz", "Cohen's dz"
    requires = PAIRED_NORMAL_THEORY

    def run(self, samples: Samples, alpha: float) -> Estimate:
        if not (varies(samples.gains) and samples.finite):
            raise UndefinedError("the differences are constant or infinite")
        gains = to_unit_scale(samples.gains)
        dz, n = float(gains.mean() / gains.std(ddof=1)), len(gains)
        return Estimate(estimate=dz, ci=_noncentral_interval(dz, n**-0.5, n - 1, alpha))
