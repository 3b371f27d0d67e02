"""Tests across problems, in which each problem counts once (Demsar, 2006)."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import combinations

import numpy as np
from scipy import special, stats

from eet_bench.core.duels import Rules
from eet_bench.core.exact import SMALLEST_P, mean_flip_p
from eet_bench.core.hypothesis_tests import SignedRank
from eet_bench.core.multiplicity import holm
from eet_bench.core.samples import Samples
from eet_bench.model.curves import SOLVED, Curves
from eet_bench.model.runs import DamagedRunError
from eet_bench.model.samples import Floats, Sample
from eet_bench.suite.cycles import Cycle
from eet_bench.suite.grid import Grid, delta_of
from eet_bench.suite.overall import Overall, by_function

_BELOW_ANY_ERROR = -1e15


@dataclass(frozen=True, slots=True, kw_only=True)
class Omnibus:
    statistic: float  # Corrected for ties, as in R.
    p_value: float
    uncorrected: float  # The statistic as most papers print it.


@dataclass(frozen=True, slots=True, kw_only=True)
class PostHoc:
    a: str
    b: str
    wins: int  # Problems on which A ranks ahead of B.
    ties: int
    losses: int
    signed_rank_p: float
    p_value: float  # Of the signed-rank test, after Holm's correction. It depends on units.
    sign_flip_p: float  # Of the problems' deltas, after Holm's correction. It does not.
    mean_rank_p: float  # Of the z test of mean ranks, after Holm's correction.
    nemenyi_p: float
    winner: str | None


def rank_table(grid: Grid, cycles: Sequence[Cycle] = ()) -> Floats:
    """A row for each problem; 1 is best. The algorithms of a cycle share their ranks."""
    rows = zip(grid.problems, grid.typical, strict=True)
    ranks = np.array([_ranks_on(grid, problem, row) for problem, row in rows])
    for cycle in cycles:
        if cycle.problem in grid.problems:
            row = ranks[grid.problems.index(cycle.problem)]
            tied = np.isin(grid.algorithms, cycle.entangled)
            row[tied] = row[tied].mean()
    return ranks


def _ranks_on(grid: Grid, problem: str, typical: Floats) -> Floats:
    """By the typical run, and then by duels: a median hides how often the other runs fail.

    Over instances of unlike size, a typical run means nothing, so only duels count there.
    """
    names, ranks = grid.algorithms, grid.rules[problem].ranks(Sample.of(typical))
    if grid.cells[names[0], problem].instances is not None:
        ranks[:] = (len(names) + 1) / 2
    for tied in [np.flatnonzero(ranks == rank) for rank in np.unique(ranks)]:
        deltas = np.zeros((len(names), len(names)))
        for i, j in combinations(tied.tolist(), 2):
            deltas[i, j] = grid.delta(names[i], names[j], problem)
        scores = (deltas - deltas.T).sum(axis=1).round(12)[tied]
        ranks[tied] += Rules(maximize=True).ranks(Sample.of(scores)) - (len(tied) + 1) / 2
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
    grid: Grid,
    ranks: Floats,
    pairs: Sequence[tuple[str, str]],
    alpha: float,
    overall: Sequence[Overall],
    *,
    same_units: bool,
) -> list[PostHoc]:
    """Each pair alone decides, since mean ranks depend on which other algorithms took part.

    The signed-rank test weighs a problem by its units, so it decides only if they are shared.
    """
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
    leads = [np.sign(ranks[:, column[b]] - ranks[:, column[a]]) for a, b in pairs]
    flips, carried = _across_functions(grid, pairs, leads, overall, alpha)
    if same_units:
        carried = [
            (x.direction or 0) if p <= alpha else 0 for x, p in zip(outcomes, adjusted, strict=True)
        ]
    nemenyi = stats.studentized_range.sf(z * math.sqrt(2), k, np.inf)
    return [
        PostHoc(
            a=a,
            b=b,
            wins=int((leads[i] > 0).sum()),
            ties=int((leads[i] == 0).sum()),
            losses=int((leads[i] < 0).sum()),
            signed_rank_p=max(outcomes[i].p_value, SMALLEST_P),
            p_value=max(float(adjusted[i]), SMALLEST_P),
            sign_flip_p=flips[i],
            mean_rank_p=max(float(by_mean_rank[i]), SMALLEST_P),
            nemenyi_p=max(float(nemenyi[i]), 1e-12),  # The limit of scipy's integration.
            winner=(a if carried[i] > 0 else b) if carried[i] else None,
        )
        for i, (a, b) in enumerate(pairs)
    ]


def _across_functions(
    grid: Grid,
    pairs: Sequence[tuple[str, str]],
    leads: Sequence[Floats],
    overall: Sequence[Overall],
    alpha: float,
) -> tuple[list[float], list[float]]:
    """For each pair: the sign-flip test's p-value, and the side that it shows, or 0."""
    if [(x.a, x.b) for x in overall] == list(pairs):
        return [x.new_problems_p for x in overall], [x.delta if x.carries else 0 for x in overall]
    # With one value for each problem, a delta is just who leads.
    functions = grid.families
    samples = [
        np.array(by_function(dict(zip(grid.problems, x, strict=True)), functions)) for x in leads
    ]
    flips = holm([mean_flip_p(sample) for sample in samples]).tolist()
    return flips, [x.mean() if p <= alpha else 0 for x, p in zip(samples, flips, strict=True)]


def _gains(grid: Grid, ranks: Floats, a: int, b: int) -> Floats:
    """A's advantage on each problem, to 12 digits so that rounding breaks no tie."""
    gains = []
    for problem, values, order in zip(grid.problems, grid.typical.tolist(), ranks, strict=True):
        gap = abs(values[a] - values[b]) if order[a] != order[b] else 0.0
        gap = gap if gap >= grid.rules[problem].tolerance * (1 - 1e-9) else 0.0
        gains.append(math.copysign(float(f"{gap:.12g}"), order[b] - order[a]))
    return np.array(gains)


def shares_beaten(samples: Sequence[Sample], rules: Rules) -> list[Floats]:
    """Return the share of the runs on its instance that each run beats. A tie counts half."""
    pooled = Sample.join(*samples)
    shares = (1 + rules.duel_scores(pooled, pooled)) / 2
    return np.split(shares, np.cumsum([len(x) for x in samples])[:-1])


def u_scores(grid: Grid, curves: Curves) -> dict[str, float] | None:
    """The grid must be complete and levelled, since more runs would score more wins."""
    scores = dict.fromkeys(grid.algorithms, 0.0)
    for problem in grid.problems:
        try:
            samples = {x: _ranked_by(grid, curves, x, problem) for x in grid.algorithms}
        except DamagedRunError:
            return None
        for a, b in combinations(grid.algorithms, 2):
            duels = len(samples[a]) * len(samples[b])
            delta = delta_of(samples[a], samples[b], grid.rules[problem])
            scores[a] += duels * (1 + delta) / 2
            scores[b] += duels * (1 - delta) / 2
    return {name: round(score, 6) for name, score in scores.items()}


def speed_and_accuracy(grid: Grid, curves: Curves) -> dict[str, tuple[float, float]] | None:
    """Return the two parts of CEC 2026's score, if every run is known at its checkpoints.

    All runs are compared in pairs, those of one algorithm too. Accuracy goes to the lower final
    error, and speed to the first that reaches the higher of the two. A tie gives each a half.
    """
    points = np.zeros((2, len(grid.algorithms)))
    for problem in grid.problems:
        cells = [(name, problem) for name in grid.algorithms]
        try:
            runs = [x for cell in cells for x in curves.get(cell, ())[: len(grid.cells[cell])]]
        except DamagedRunError:
            return None
        if not (grid.is_covered(curves, problem) and all(x.interval for x in runs)):
            return None
        finals = np.array([x.errors.min(initial=np.inf) for x in runs])
        higher = np.maximum.outer(finals, finals)
        hits = np.array([x.first_hits(row) for x, row in zip(runs, higher, strict=True)])
        times = np.ceil(hits / runs[0].interval)
        owners = np.repeat(np.arange(len(cells)), [len(grid.cells[cell]) for cell in cells])
        for part, own in zip(points, (times, np.tile(finals, (len(runs), 1)).T), strict=True):
            wins = (own < own.T) + (own == own.T) / 2
            part += np.bincount(owners, wins.sum(axis=1) - 0.5)  # No run meets itself.
    return {name: (x, y) for name, (x, y) in zip(grid.algorithms, points.T.tolist(), strict=True)}


def _ranked_by(grid: Grid, curves: Curves, algorithm: str, problem: str) -> Sample:
    """Where the protocol says so, solved runs rank by when they were solved."""
    sample = grid.cells[algorithm, problem]
    solved = sample.values == 0
    if grid.rules[problem].maximize or not (solved.any() and grid.is_covered(curves, problem)):
        return sample
    own = curves[algorithm, problem][: len(sample)]
    if len(own) < len(sample) or not own[0].by_speed:
        return sample
    times = np.array([min(x.first_hits(np.array([SOLVED]))[0], x.spent) for x in own])
    return replace(sample, values=np.where(solved, _BELOW_ANY_ERROR + times, sample.values))
