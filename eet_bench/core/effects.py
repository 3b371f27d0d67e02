"""The built-in effect sizes but for the shift. In all of them, larger favours A."""

import math

import numpy as np
from scipy import optimize, special, stats
from scipy.stats.contingency import odds_ratio

from eet_bench.core.hypothesis_tests import doubled_signed_ranks, success_table
from eet_bench.core.parts import EffectSize, Estimate, ForIndependentValues, ForPairedValues
from eet_bench.core.preconditions import (
    EQUAL_VARIANCE,
    NORMAL_THEORY,
    PAIRED_NORMAL_THEORY,
    SYMMETRIC_DIFFERENCES,
)
from eet_bench.core.samples import Samples, UndefinedError, to_unit_scale, varies

_EXACT_UP_TO = 2000  # scipy's exact interval takes minutes on large counts.


_NONCENTRAL_UP_TO = 100  # scipy's noncentral t can fail on a larger statistic.


class CliffsDelta(EffectSize):
    name, title = "cliffs_delta", "Cliff's delta"

    def run(self, samples: Samples, alpha: float) -> Estimate:
        return Estimate(estimate=samples.cliff.delta, ci=samples.cliff.interval(alpha))


class A12(EffectSize):
    name, title = "a12", "Vargha and Delaney's A12"

    def run(self, samples: Samples, alpha: float) -> Estimate:
        low, high = samples.cliff.interval(alpha)
        return Estimate(estimate=(samples.cliff.delta + 1) / 2, ci=((low + 1) / 2, (high + 1) / 2))


class RankBiserial(ForPairedValues, EffectSize):
    name, title = "rank_biserial", "rank-biserial correlation"
    requires = (SYMMETRIC_DIFFERENCES,)

    def run(self, samples: Samples, alpha: float) -> Estimate:
        if not samples.paired:  # For independent samples it is Cliff's delta by another name.
            return CliffsDelta().run(samples, alpha)
        signed = doubled_signed_ranks(samples)
        if (n := len(signed)) == 0:
            raise UndefinedError("every pair is tied")
        r = int(signed.sum()) / int(np.abs(signed).sum())
        if abs(r) == 1:  # Fisher's z is infinite, so use the exact bound for n wins out of n.
            bound = r * (2 * (alpha / 2) ** (1 / n) - 1)
            return Estimate(estimate=r, ci=(min(r, bound), max(r, bound)))
        # n leaves the tied pairs out, as r does. R's effectsize counts them, and so is too narrow.
        reach = -float(special.ndtri(alpha / 2)) * math.sqrt((4 * n + 2) / (3 * n * (n + 1)))
        center = math.atanh(r)
        return Estimate(estimate=r, ci=(math.tanh(center - reach), math.tanh(center + reach)))


def _odds(share: float) -> float:
    return math.inf if share == 1 else share / (1 - share)


class OddsRatio(EffectSize):
    """The conditional estimate and exact interval that go with Fisher's and McNemar's tests."""

    name, title = "odds_ratio", "odds ratio"

    def fits(self, samples: Samples) -> bool:
        return samples.kind == "binary"

    def run(self, samples: Samples, alpha: float) -> Estimate:
        table = success_table(samples)
        if samples.paired:
            outcomes = samples.pair_outcomes[samples.pair_outcomes != 0]
            if not len(outcomes):
                raise UndefinedError("every pair is tied")
            wins = stats.binomtest(int((outcomes > 0).sum()), len(outcomes))
            low, high = wins.proportion_ci(1 - alpha)
            return Estimate(estimate=_odds(wins.statistic), ci=(_odds(low), _odds(high)))
        if not all(sum(column) for column in zip(*table, strict=True)):
            raise UndefinedError("every run has the same outcome")
        large = sum(samples.sizes) > _EXACT_UP_TO and min(map(min, table)) > 20
        result = odds_ratio(table, kind="sample" if large else "conditional")
        low, high = result.confidence_interval(1 - alpha)
        return Estimate(estimate=float(result.statistic), ci=(float(low), float(high)))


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
