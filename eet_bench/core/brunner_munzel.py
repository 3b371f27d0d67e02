"""The Brunner-Munzel test (2000), and its permutation form (Neubert and Brunner, 2007)."""

import math
from functools import lru_cache
from itertools import chain, combinations

import numpy as np
from scipy import special

from eet_bench.core.exact import separation_p
from eet_bench.core.parts import Facts, ForIndependentValues, HypothesisTest, Outcome, Precondition
from eet_bench.core.samples import Samples, UndefinedError
from eet_bench.model.samples import Floats, Ints, Sample

_ASYMPTOTIC_FROM = 10
_PERMUTE_UP_TO = 1000  # Runs in all: the duels are held as a square matrix.
_EVERY_SPLIT_UP_TO = 200_000
_RANDOM_SPLITS = 10_000
_CELLS_AT_ONCE = 2**18


def _variance_parts(samples: Samples) -> tuple[float, float]:
    (m, n), duels = samples.sizes, samples.duels
    return float(duels.net_a.var(ddof=1)) * m, float(duels.net_b.var(ddof=1)) * n


def _enough_runs(facts: Facts) -> bool:
    sizes = facts.samples.sizes
    return min(sizes) >= _ASYMPTOTIC_FROM or sum(sizes) > _PERMUTE_UP_TO


def _without_variance(samples: Samples) -> Outcome:
    net = int(samples.duels.net_a.sum())
    return Outcome(
        statistic=math.copysign(math.inf, net) if net else 0.0,
        p_value=separation_p(*samples.sizes) if net else 1.0,
        direction=net,
        evidence={"method": "exact, since the ranks have no variance"},
    )


class BrunnerMunzel(ForIndependentValues, HypothesisTest):
    name, title = "brunner_munzel", "Brunner-Munzel test"
    requires = (
        Precondition(f"at least {_ASYMPTOTIC_FROM} runs of each", _enough_runs),
        Precondition(
            "samples that overlap and are not all tied",
            lambda facts: sum(_variance_parts(facts.samples)) > 0,
        ),
    )

    def run(self, samples: Samples) -> Outcome:
        (m, n), (part_a, part_b) = samples.sizes, _variance_parts(samples)
        if part_a + part_b == 0:
            return _without_variance(samples)
        t = int(samples.duels.net_a.sum()) / math.sqrt(part_a + part_b)
        df = (part_a + part_b) ** 2 / (part_a**2 / (m - 1) + part_b**2 / (n - 1))
        p_value = 2 * float(special.stdtr(df, -abs(t)))
        return Outcome(statistic=t, p_value=p_value, direction=t, evidence={"df": df})


class PermutedBrunnerMunzel(ForIndependentValues, HypothesisTest):
    name, title = "brunner_munzel_permutation", "permuted Brunner-Munzel test"

    def run(self, samples: Samples) -> Outcome:
        if sum(_variance_parts(samples)) == 0:
            return _without_variance(samples)
        (m, n), duels = samples.sizes, samples.duels
        if m + n > _PERMUTE_UP_TO:
            raise UndefinedError(f"it is limited to {_PERMUTE_UP_TO} runs in all")
        pooled = Sample.join(duels.a, duels.b)[np.argsort(duels.pooled_scores, kind="stable")]
        outcomes = samples.rules.matrix(pooled, pooled).astype(float)
        observed = BrunnerMunzel().run(samples).statistic
        splits, exact = _splits(m + n, min(m, n))
        extreme = sum(
            int((_statistics(outcomes, chunk) >= abs(observed) * (1 - 1e-12)).sum())
            for chunk in np.array_split(splits, 1 + len(splits) * (m + n) // _CELLS_AT_ONCE)
        )
        return Outcome(
            statistic=observed,
            p_value=extreme / len(splits) if exact else (extreme + 1) / (len(splits) + 1),
            direction=observed,
            evidence={"method": "exact" if exact else "random splits", "splits": len(splits)},
        )


@lru_cache(maxsize=4)
def _splits(total: int, size: int) -> tuple[Ints, bool]:
    """The positions of the smaller sample in each split, and whether that is all of them."""
    if math.comb(total, size) <= _EVERY_SPLIT_UP_TO:
        flat = chain.from_iterable(combinations(range(total), size))
        return np.fromiter(flat, dtype=np.int64).reshape(-1, size), True
    rng = np.random.default_rng([total, size])
    drawn = np.array([rng.choice(total, size, replace=False) for _ in range(_RANDOM_SPLITS // 2)])
    # With its mirror image beside each split, the direction of optimisation cannot change p.
    return np.concatenate([drawn, total - 1 - drawn]), False


def _statistics(outcomes: Floats, splits: Ints) -> Floats:
    """The size of the statistic for each split."""
    inside = np.zeros((len(splits), len(outcomes)))
    np.put_along_axis(inside, splits, 1.0, axis=1)
    m, n = splits.shape[1], len(outcomes) - splits.shape[1]
    against_inside = inside @ outcomes.T
    net_inside = (outcomes.sum(axis=1) - against_inside) * inside
    net_outside = against_inside * (1 - inside)
    net = net_inside.sum(axis=1)
    variance = (m * (net_inside**2).sum(axis=1) - net**2) / (m - 1)
    variance += (n * (net_outside**2).sum(axis=1) - net**2) / (n - 1)
    with np.errstate(divide="ignore", invalid="ignore"):
        return np.where(net == 0, 0.0, np.abs(net) / np.sqrt(variance))
