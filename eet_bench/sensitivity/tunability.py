"""How much tuning an algorithm needs: trials to a target, and the expected best of n trials."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import combinations, groupby

import numpy as np

from eet_bench.experimental.scored_problem import ScoredProblem
from eet_bench.experimental.screening import LOOKS, ByProblem, Standard, screen
from eet_bench.model.notes import Note, on_problem
from eet_bench.model.procedures import Procedure
from eet_bench.model.samples import Floats, Ints, Sample
from eet_bench.sensitivity.candidates import Candidate, in_order, scored
from eet_bench.sensitivity.effort import Effort
from eet_bench.sensitivity.findings import Curve
from eet_bench.sensitivity.scoring import mean_ranks, on_one_scale
from eet_bench.sensitivity.tuner import Tuning

_RESAMPLES = 1000


def trials_to_target(
    tuning: Tuning, repeat: int, target: Standard, effort: Effort
) -> Procedure[int | None]:
    """The first trial at which the incumbent, on fresh seeds, meets the target."""
    settings = [setting for _, setting in tuning.incumbents]
    places = [n for n, setting in enumerate(settings) if setting not in settings[:n]]
    for place in places[-effort.most_incumbents :]:
        candidate = replace(
            tuning.trials[0],
            setting=settings[place],
            stage=f"incumbent.{repeat}.{place + 1}",
            stream="",
            numbering=in_order,
            rounds=[],
        )
        judged = yield from screen(candidate.reach, [target], candidate.problems, effort.screening)
        if judged[0].meets:
            return tuning.incumbents[place][0]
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
    ranks = [mean_ranks(part, size, problems) for part in halves]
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


def crossings(
    curves: Mapping[str, Mapping[str, Curve]], problems: Sequence[ScoredProblem]
) -> list[str]:
    """Sentences on where the bands show different leaders at different tuning budgets."""
    sentences: list[str] = []
    for problem in problems:
        here = {
            name: found[problem.name] for name, found in curves.items() if problem.name in found
        }
        for (a, first), (b, second) in combinations(here.items(), 2):
            upper, lower = (a, b) if problem.policy.maximize and not problem.instances else (b, a)
            leaders = [
                (upper if first.low[n] > second.high[n] else lower, n + 1)
                for n in range(len(first.expected))
                if first.low[n] > second.high[n] or second.low[n] > first.high[n]
            ]
            spells = [(name, [n for _, n in run]) for name, run in groupby(leaders, lambda x: x[0])]
            if len(spells) > 1:
                (early, before), (late, after) = spells[:2]
                sentences.append(
                    Note.of(
                        "The winner{where} depends on the tuning budget: {early} leads up to "
                        f"{before[-1]} random trials, and {{late}} from {after[0]}.",
                        where=on_problem(problem.name),
                        early=early,
                        late=late,
                    )
                )
    return sentences
