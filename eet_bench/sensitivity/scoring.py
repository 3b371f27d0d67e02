"""Scores in which only runs on the same instance meet, so that its scale cannot matter."""

from collections.abc import Sequence

import numpy as np
from scipy import stats

from eet_bench.core.samples import Samples
from eet_bench.experimental.scored_problem import ScoredProblem
from eet_bench.experimental.screening import ByProblem
from eet_bench.model.samples import Floats, Sample, quantile
from eet_bench.suite.grid import mean_of


def run_ranks(sample: Sample, problem: ScoredProblem) -> Floats:
    """Of each run among those on its instance, from 0 (best) to 1."""
    if not problem.instances:
        return (problem.policy.rules.ranks(sample) - 0.5) / len(sample)
    return on_one_scale(sample, sample, problem)


def on_one_scale(sample: Sample, among: Sample, problem: ScoredProblem) -> Floats:
    """The results themselves, or with instances their ranks among these runs."""
    if sample.instances is None:
        return sample.scores(maximize=problem.policy.maximize)
    return (1 - problem.policy.rules.duel_scores(sample, among)) / 2


def mean_ranks(
    runs: ByProblem, settings: int, problems: Sequence[ScoredProblem], *, by_seed: bool = False
) -> Floats:
    """Of so many settings, whose equally many runs follow one another.

    With `by_seed`, runs are ranked only against those of the same round. If means are asked
    for, the settings are ranked by their failures and then by their means, so that a rare
    disaster weighs what it costs.
    """
    ranks = _mean_ranks_of_runs(runs, settings, problems, by_seed=by_seed)
    if not problems[0].searches_mean:
        return ranks
    costs = [_by_setting(runs, settings, problem) for problem in problems]
    failed = np.mean([np.isinf(x).mean(axis=1) for x in costs], axis=0)
    excess = np.mean([_excess_of_means(x) for x in costs], axis=0)
    places = np.empty(settings)
    places[np.lexsort((ranks, excess, failed))] = np.arange(settings)
    return (places + 0.5) / settings


def _by_setting(runs: ByProblem, settings: int, problem: ScoredProblem) -> Floats:
    """Costs, with a row for each setting."""
    maximize = problem.policy.maximize
    costs = runs[problem.name].scores(maximize=maximize) * (-1 if maximize else 1)
    return costs.reshape(settings, -1)


def _excess_of_means(costs: Floats) -> Floats:
    """How far each mean lies above the best, in units of the problem's usual mean."""
    means = np.where(np.isfinite(costs), costs, 0).sum(axis=1) / np.isfinite(costs).sum(
        axis=1
    ).clip(1)
    unit = float(np.median(np.abs(means))) or float(np.abs(means).max()) or 1.0
    return np.asarray((means - means.min()) / unit)


def _mean_ranks_of_runs(
    runs: ByProblem, settings: int, problems: Sequence[ScoredProblem], *, by_seed: bool
) -> Floats:
    total = np.zeros(settings)
    for problem in problems:
        pooled, rules = runs[problem.name], problem.policy.rules
        ranks = run_ranks(pooled, problem).reshape(settings, -1)
        if by_seed:
            rounds = ranks.shape[1]
            columns = [rules.ranks(pooled[run::rounds]) - 0.5 for run in range(rounds)]
            # Pooled ranks, which know how far apart results are, break the many ties.
            ranks = np.transpose(columns) / settings * (1 - 1e-6) + ranks * 1e-6
        total += ranks.mean(axis=1)
    return total / len(problems)


def one_after_another(parts: Sequence[ByProblem]) -> ByProblem:
    return {problem: Sample.join(*(x[problem] for x in parts)) for problem in parts[0]}


def best_of(parts: Sequence[ByProblem], problems: Sequence[ScoredProblem]) -> int:
    return int(np.argmin(mean_ranks(one_after_another(parts), len(parts), problems)))


def duels(a: Sample, b: Sample, problem: ScoredProblem) -> Samples:
    return Samples(
        runs_a=a, runs_b=b, rules=problem.policy.rules, stratified=a.instances is not None
    )


def typical(before: Sample, after: Sample, problem: ScoredProblem) -> tuple[float, float]:
    """Return the median or the mean of each. One median over instances would hide a change.

    So their medians have a geometric mean, in which scales cancel, or else an ordinary one.
    """
    both = np.array([_averages(x, problem) for x in (before, after)])
    if problem.average == "median" and problem.instances and (both > 0).all():
        old, new = stats.gmean(both, axis=1)
    else:
        old, new = (x[np.isinf(x)][0] if np.isinf(x).any() else x.mean() for x in both)
    return float(old), float(new)


def gain_percent(
    before: ByProblem, after: ByProblem, problems: Sequence[ScoredProblem]
) -> float | None:
    """Return how much better the `typical` result became on the median problem, if defined."""
    gains = []
    for problem in problems:
        old, new = typical(before[problem.name], after[problem.name], problem)
        if not (0 < old < np.inf and 0 <= new < np.inf):
            return None
        gains.append((new - old if problem.policy.maximize else old - new) / old)
    return 100 * float(np.median(gains))


def _averages(sample: Sample, problem: ScoredProblem) -> Floats:
    """One for each instance."""
    maximize = problem.policy.maximize
    each = (x.scores(maximize=maximize) for x in sample.by_instance())
    if problem.average == "mean":
        return np.array([mean_of(x, maximize=maximize) for x in each])
    return np.array([quantile(x, 0.5) for x in each])


def mean_goes_against_ranks(before: Sample, after: Sample, problem: ScoredProblem) -> bool:
    """Whether most runs clearly changed one way, and the mean clearly the other."""
    maximize, found = problem.policy.maximize, duels(after, before, problem).cliff
    old, new = (x.scores(maximize=maximize) for x in (before, after))
    if not np.isfinite([old, new]).all() or abs(found.delta) < problem.policy.negligible:
        return False
    gains = (new - old) * (1 if maximize else -1)  # Runs of one place are on one instance.
    error = gains.std(ddof=1) / np.sqrt(len(gains))
    return bool(
        found.p_value <= problem.policy.alpha and gains.mean() * np.sign(found.delta) < -2 * error
    )
