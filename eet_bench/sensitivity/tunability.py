"""How much tuning an algorithm needs: trials to a target, and the expected best of n trials."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from eet_bench.experimental.scored_problem import ScoredProblem
from eet_bench.experimental.screening import LOOKS, ByProblem, Standard, against
from eet_bench.model.samples import Floats, Ints, Sample
from eet_bench.sensitivity.candidates import Candidate, scored
from eet_bench.sensitivity.effort import Effort
from eet_bench.sensitivity.findings import Curve
from eet_bench.sensitivity.repeats import INCUMBENTS, Repeat
from eet_bench.sensitivity.scoring import mean_ranks, on_one_scale

_RESAMPLES = 1000


def trials_to_target(
    repeat: Repeat, target: Standard, problems: Sequence[ScoredProblem], effort: Effort
) -> int | None:
    """Return the first checkpoint at which the search's own best meets the target."""
    for trials, side in zip(effort.checkpoints, INCUMBENTS, strict=True):
        if against(repeat.block(side), target, problems).delta >= -target.margin:
            return trials
    return None


def as_times(needed: Sequence[int | None], trials: int) -> Sample:
    times = np.array([trial or trials for trial in needed], dtype=float)
    return Sample(times, np.zeros(len(times)), np.array([trial is None for trial in needed]))


def expected_best(
    sample: Sequence[Candidate], everyones: ByProblem, trials: int, alpha: float
) -> dict[str, Curve]:
    """After Dodge et al. (2019), but picking by half of the runs and valuing by the other half.

    Doing both with the same runs would count luck as tuning.
    """
    half, size, problems = LOOKS[0] // 2, len(sample), sample[0].problems
    halves = [scored(sample, part) for part in (slice(half), slice(half, 2 * half))]
    # The settings ran on different instances, over which their means are not alike.
    by = (
        [replace(x, average="median") for x in problems]
        if any(x.instances for x in problems)
        else problems
    )
    ranks = [mean_ranks(part, size, by) for part in halves]
    resampled = np.random.default_rng(0).multinomial(size, np.full(size, 1 / size), _RESAMPLES)
    shares = np.vstack([np.ones(size), resampled]) / size
    # Beyond half the sample, the best of n rests on too few settings for the bootstrap.
    draws = np.arange(1, min(trials, size // 2) + 1)
    curves = {}
    for problem in problems:
        scaled = [on_one_scale(x[problem.name], everyones[problem.name], problem) for x in halves]
        runs = np.reshape(scaled, (2, size, half))
        if not (finite := runs[np.isfinite(runs)]).size:
            continue
        values = np.clip(runs, finite.min(), finite.max()).mean(axis=2)  # Failures as the worst.
        both = [_best_of(draws, ranks[i], values[1 - i], shares) for i in (0, 1)]
        estimates = (both[0] + both[1]) / 2
        low, high = np.quantile(estimates[1:], [alpha / 2, 1 - alpha / 2], axis=0)
        curves[problem.name] = Curve(
            expected=estimates[0].tolist(),
            low=low.tolist(),
            high=high.tolist(),
            unit="rank" if problem.instances else "result",
        )
    return curves


def _best_of(draws: Ints, ranks: Floats, values: Floats, shares: Floats) -> Floats:
    """A row for each weighting of the settings, and a column for each number of draws."""
    order = np.argsort(-ranks, kind="stable")
    no_better = np.cumsum(shares[:, order], axis=1)[:, None, :] ** draws[:, None]
    return np.asarray(np.diff(no_better, axis=2, prepend=0) @ values[order])
