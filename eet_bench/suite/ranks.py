"""Tests across problems, in which each problem counts once (Demsar, 2006)."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy import special, stats

from eet_bench.core.duels import Rules
from eet_bench.core.exact import SMALLEST_P
from eet_bench.core.multiplicity import holm
from eet_bench.core.samples import Samples
from eet_bench.core.tests.ranks import SignedRank
from eet_bench.model.samples import Floats, Sample
from eet_bench.model.steps import Record
from eet_bench.suite.cycles import Cycle
from eet_bench.suite.grid import Grid


@dataclass(frozen=True, slots=True, kw_only=True)
class Omnibus(Record):
    statistic: float  # Corrected for ties, as in R.
    p_value: float
    uncorrected: float  # The statistic as most papers print it.


@dataclass(frozen=True, slots=True, kw_only=True)
class PostHoc(Record):
    a: str
    b: str
    wins: int  # Problems on which A's typical result is the better.
    ties: int
    losses: int
    signed_rank_p: float
    p_value: float  # Of the signed-rank test, after Holm's correction. This one decides.
    mean_rank_p: float  # Of the z test of mean ranks, after Holm's correction.
    nemenyi_p: float
    winner: str | None


def rank_table(grid: Grid, cycles: Sequence[Cycle] = ()) -> Floats:
    """A row for each problem; 1 is best. The algorithms of a cycle share their ranks."""
    rows = zip(grid.problems, grid.typical, strict=True)
    ranks = np.array([grid.rules[problem].ranks(Sample.of(row)) for problem, row in rows])
    for cycle in cycles:
        if cycle.problem in grid.problems:
            row = ranks[grid.problems.index(cycle.problem)]
            tied = np.isin(grid.algorithms, cycle.entangled)
            row[tied] = row[tied].mean()
    return ranks


def friedman(ranks: Floats) -> tuple[Omnibus, Omnibus]:
    """Friedman's test, and Iman and Davenport's F form of it."""
    n, k = ranks.shape
    centered = ranks - (k + 1) / 2
    between, total = float(np.square(centered.sum(axis=0)).sum()), float(np.square(centered).sum())
    chi_square = (k - 1) * between / total if total else 0.0
    uncorrected = 12 * between / (n * k * (k + 1))

    def as_f(statistic: float) -> float:
        room = n * (k - 1) - statistic
        return (n - 1) * statistic / room if room > 1e-9 else math.inf

    # When every problem gives one order F is infinite, but the chance of that is not 0.
    orders = [_log_orderings(row) for row in ranks]
    unanimity = max(math.exp(max(orders) - sum(orders)), SMALLEST_P)
    f_p = float(special.fdtrc(k - 1, (k - 1) * (n - 1), as_f(chi_square)))
    chi_p = max(float(special.chdtrc(k - 1, chi_square)), SMALLEST_P)
    return (
        Omnibus(statistic=chi_square, p_value=chi_p, uncorrected=uncorrected),
        Omnibus(
            statistic=as_f(chi_square), p_value=max(f_p, unanimity), uncorrected=as_f(uncorrected)
        ),
    )


def _log_orderings(row: Floats) -> float:
    repeats = np.unique(row, return_counts=True)[1]
    return math.lgamma(len(row) + 1) - float(special.gammaln(repeats + 1).sum())


def _rank_error(problems: int, algorithms: int) -> float:
    return math.sqrt(algorithms * (algorithms + 1) / (6 * problems))


def critical_difference(problems: int, algorithms: int, alpha: float) -> float:
    """Nemenyi's."""
    q = float(stats.studentized_range.ppf(1 - alpha, algorithms, np.inf))
    return q / math.sqrt(2) * _rank_error(problems, algorithms)


def post_hoc(
    grid: Grid, ranks: Floats, pairs: Sequence[tuple[str, str]], alpha: float, *, allowed: bool
) -> list[PostHoc]:
    """The signed-rank test decides, since mean ranks depend on which other algorithms took part."""
    (n, k), column = ranks.shape, {name: index for index, name in enumerate(grid.algorithms)}
    gains = [_gains(grid, ranks, column[a], column[b]) for a, b in pairs]
    outcomes = [
        SignedRank().run(
            Samples(
                runs_a=Sample.of(gain),
                runs_b=Sample.of(np.zeros(n)),
                rules=Rules(maximize=True),
                paired=True,
            )
        )
        for gain in gains
    ]
    means = ranks.mean(axis=0)
    z = np.array([abs(means[column[a]] - means[column[b]]) for a, b in pairs]) / _rank_error(n, k)
    adjusted = holm([outcome.p_value for outcome in outcomes])
    by_mean_rank = holm((2 * special.ndtr(-z)).tolist())
    nemenyi = stats.studentized_range.sf(z * math.sqrt(2), k, np.inf)
    return [
        PostHoc(
            a=a,
            b=b,
            wins=int((gains[i] > 0).sum()),
            ties=int((gains[i] == 0).sum()),
            losses=int((gains[i] < 0).sum()),
            signed_rank_p=max(outcomes[i].p_value, SMALLEST_P),
            p_value=max(float(adjusted[i]), SMALLEST_P),
            mean_rank_p=max(float(by_mean_rank[i]), SMALLEST_P),
            nemenyi_p=max(float(nemenyi[i]), 1e-12),  # The limit of scipy's integration.
            winner=(a if (outcomes[i].direction or 0) > 0 else b)
            if allowed and adjusted[i] <= alpha
            else None,
        )
        for i, (a, b) in enumerate(pairs)
    ]


def _gains(grid: Grid, ranks: Floats, a: int, b: int) -> Floats:
    """A's advantage on each problem, to 12 digits so that rounding breaks no tie."""
    gains = []
    for problem, values, order in zip(grid.problems, grid.typical.tolist(), ranks, strict=True):
        gap = abs(values[a] - values[b]) if order[a] != order[b] else 0.0
        gap = gap if gap >= grid.rules[problem].tolerance * (1 - 1e-9) else 0.0
        gains.append(math.copysign(float(f"{gap:.12g}"), order[b] - order[a]))
    return np.array(gains)


def problems_needed(comparisons: int, alpha: float) -> int:
    """The fewest problems on which a clean sweep is significant."""
    return math.ceil(1 + math.log2(comparisons / alpha))
