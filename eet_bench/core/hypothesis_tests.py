"""The built-in tests: of ranks, of means, of success, and of times to a target.

Rank tests work from duels, since scipy's know no tolerance and mishandle exact ties.
"""

import math
from typing import Any

import numpy as np
from scipy import special, stats

from eet_bench.core.exact import normal_split_p, separation_p, sign_flip_p, sign_p, split_p
from eet_bench.core.parts import ForIndependentValues, ForPairedValues, HypothesisTest, Outcome
from eet_bench.core.preconditions import (
    BALANCED,
    EQUAL_VARIANCE,
    NORMAL_THEORY,
    PAIRED_NORMAL_THEORY,
    SIMILAR_KURTOSIS,
    SIMILAR_SKEW,
    SYMMETRIC_DIFFERENCES,
)
from eet_bench.core.samples import Samples, UndefinedError, to_unit_scale, varies
from eet_bench.core.survival import times_and_events
from eet_bench.model.samples import Ints

EXACT_BELOW = 50  # R's rule.
_EXACT_WITH_TIES_UP_TO = 60  # In all. The count cannot be reused, and grows as n^4.


def _corrected_normal_p(doubled_excess: int, doubled_sd: float) -> float:
    return 2 * float(special.ndtr(-max(abs(doubled_excess) - 1, 0) / doubled_sd))


def _method(*, exact: bool) -> dict[str, str]:
    return {"method": "exact" if exact else "normal approximation with continuity correction"}


class MannWhitney(ForIndependentValues, HypothesisTest):
    name, title = "mann_whitney", "Mann-Whitney U test"
    requires = (EQUAL_VARIANCE, SIMILAR_SKEW, SIMILAR_KURTOSIS, BALANCED)

    def run(self, samples: Samples) -> Outcome:
        (m, n), scores = samples.sizes, samples.duels.pooled_scores
        net = int(scores[:m].sum())
        exact = m + n <= _EXACT_WITH_TIES_UP_TO or (
            max(m, n) < EXACT_BELOW and len(np.unique(scores)) == m + n
        )
        p_value = (split_p if exact else normal_split_p)(scores, m)
        return Outcome(
            statistic=(m * n + net) / 2,
            p_value=p_value,
            direction=net,
            evidence=_method(exact=exact),
        )


def doubled_signed_ranks(samples: Samples) -> Ints:
    """Tied pairs are left out, as Wilcoxon did. Doubling makes midranks whole."""
    gains = samples.gains[samples.gains != 0]
    return np.asarray(2 * stats.rankdata(np.abs(gains)) * np.sign(gains), dtype=np.int64)


class SignedRank(ForPairedValues, HypothesisTest):
    name, title = "signed_rank", "Wilcoxon signed-rank test"
    requires = (SYMMETRIC_DIFFERENCES,)

    def run(self, samples: Samples) -> Outcome:
        signed = doubled_signed_ranks(samples)
        exact, net = len(signed) < EXACT_BELOW, int(signed.sum()) // 2
        spread = math.sqrt(float(np.square(signed, dtype=float).sum())) / 2
        return Outcome(
            statistic=int(signed[signed > 0].sum()) / 2,
            p_value=sign_flip_p(signed) if exact else _corrected_normal_p(net, spread),
            direction=net,
            evidence=_method(exact=exact),
        )


class Sign(HypothesisTest):
    name, title = "sign", "sign test"

    def fits(self, samples: Samples) -> bool:
        return samples.paired and samples.kind != "binary"

    def run(self, samples: Samples) -> Outcome:
        outcomes = samples.pair_outcomes
        wins, losses = int((outcomes > 0).sum()), int((outcomes < 0).sum())
        return Outcome(
            statistic=wins,
            p_value=sign_p(wins, losses),
            direction=wins - losses,
            evidence={"wins": wins, "losses": losses, "ties": len(outcomes) - wins - losses},
        )


def _without_variance(difference: float, exact_p: float) -> Outcome:
    """Constant data have no t, though scipy finds one in the rounding error."""
    return Outcome(
        statistic=math.copysign(math.inf, difference) if difference else 0.0,
        p_value=exact_p if difference else 1.0,
        direction=difference,
        evidence={"method": "exact permutation probability, since nothing varies"},
    )


def _t_outcome(statistic: Any, p_value: Any, df: Any) -> Outcome:
    t = float(statistic)
    return Outcome(statistic=t, p_value=float(p_value), direction=t, evidence={"df": float(df)})


def _two_sample_t(samples: Samples, *, pooled: bool) -> Outcome:
    a, b = samples.merits
    if not (varies(a) or varies(b)):
        return _without_variance(float(a[0] - b[0]), separation_p(*samples.sizes))
    m, n = samples.sizes
    sd_a, sd_b = float(a.std(ddof=1)), float(b.std(ddof=1))
    t, p_value = stats.ttest_ind_from_stats(a.mean(), sd_a, m, b.mean(), sd_b, n, equal_var=pooled)
    share = sd_a**2 / m / (sd_a**2 / m + sd_b**2 / n)
    welch_df = 1 / (share**2 / (m - 1) + (1 - share) ** 2 / (n - 1))
    return _t_outcome(t, p_value, m + n - 2 if pooled else welch_df)


class Student(ForIndependentValues, HypothesisTest):
    name, title = "student_t", "Student's t-test"
    requires = (*NORMAL_THEORY, EQUAL_VARIANCE, BALANCED)

    def run(self, samples: Samples) -> Outcome:
        return _two_sample_t(samples, pooled=True)


class Welch(ForIndependentValues, HypothesisTest):
    name, title = "welch_t", "Welch's t-test"
    requires = NORMAL_THEORY

    def run(self, samples: Samples) -> Outcome:
        return _two_sample_t(samples, pooled=False)


class PairedT(ForPairedValues, HypothesisTest):
    name, title = "paired_t", "paired t-test"
    requires = PAIRED_NORMAL_THEORY

    def run(self, samples: Samples) -> Outcome:
        gains = samples.gains
        if not samples.finite:
            raise UndefinedError("some runs failed or are infinite, so there is no mean")
        if not varies(gains):
            return _without_variance(float(gains[0]), sign_p(len(gains), 0))
        result = stats.ttest_1samp(to_unit_scale(gains), 0)
        return _t_outcome(result.statistic, result.pvalue, result.df)


def success_table(samples: Samples) -> list[list[int]]:
    """Rows A and B; columns for the better of the two values and for the rest."""
    pooled = np.concatenate([samples.a, samples.b])
    levels = np.unique(pooled[np.isfinite(pooled)])
    if len(levels) > 2:
        raise UndefinedError("the results take more than two values")
    if np.isin(levels, (0, 1)).all():
        best = float(samples.maximize)
    else:
        best = float(levels[-1 if samples.maximize else 0])
    return [[int((x == best).sum()), int((x != best).sum())] for x in (samples.a, samples.b)]


class Fisher(HypothesisTest):
    name, title = "fisher", "Fisher's exact test"

    def fits(self, samples: Samples) -> bool:
        return samples.kind == "binary" and not samples.paired

    def run(self, samples: Samples) -> Outcome:
        table = success_table(samples)
        (successes_a, failures_a), (successes_b, failures_b) = table
        return Outcome(
            statistic=successes_a,
            p_value=float(stats.fisher_exact(np.array(table)).pvalue),
            direction=successes_a * failures_b - successes_b * failures_a,
            evidence={"successes_a": successes_a, "successes_b": successes_b},
        )


class McNemar(Sign):
    """The exact form, which is the sign test on pairs in which only one run succeeded."""

    name, title = "mcnemar", "McNemar's exact test"

    def fits(self, samples: Samples) -> bool:
        return samples.kind == "binary" and samples.paired


class LogRank(HypothesisTest):
    """With the hypergeometric variance, as in R. scipy's overstates it when times tie."""

    name, title = "log_rank", "log-rank test"

    def fits(self, samples: Samples) -> bool:
        return samples.kind == "time_to_target" and not samples.paired

    def run(self, samples: Samples) -> Outcome:
        times_a, reached_a = times_and_events(samples.runs_a)
        times_b, reached_b = times_and_events(samples.runs_b)
        arrivals = np.concatenate([times_a[reached_a], times_b[reached_b]])
        moments, arrived = np.unique(arrivals, return_counts=True)
        waiting_a, waiting_b = (
            len(times) - np.searchsorted(np.sort(times), moments) for times in (times_a, times_b)
        )
        waiting = waiting_a + waiting_b
        share_a = waiting_a / waiting
        excess = int(reached_a.sum()) - float((arrived * share_a).sum())
        not_arriving = (waiting - arrived) / np.maximum(waiting - 1, 1)
        variance = float((arrived * share_a * (1 - share_a) * not_arriving).sum())
        z = excess / math.sqrt(variance) if variance > 0 else 0.0
        return Outcome(
            statistic=z**2,
            p_value=2 * float(special.ndtr(-abs(z))),
            direction=-z if samples.maximize else z,
            evidence={"reached_a": int(reached_a.sum()), "reached_b": int(reached_b.sum())},
        )
