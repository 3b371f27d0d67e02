"""How much tuning an algorithm needs: trials to a target, and the expected best of n trials."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations, groupby

import numpy as np

from eet_bench.experimental.arena import Arena
from eet_bench.experimental.screening import LOOKS, Standard, screen
from eet_bench.model.procedures import Procedure
from eet_bench.model.samples import Floats, Ints
from eet_bench.model.steps import Record
from eet_bench.sensitivity.candidates import Candidate, mean_ranks
from eet_bench.sensitivity.tuner import Tuning

_RESAMPLES = 1000


def trials_to_target(
    tuning: Tuning, repeat: int, target: Standard, arenas: Sequence[Arena], seed: int
) -> Procedure[int | None]:
    """The first trial at which the incumbent, on fresh seeds, meets the target."""
    for index, (trial, setting) in enumerate(tuning.incumbents):
        if any(setting == earlier for _, earlier in tuning.incumbents[:index]):
            continue
        candidate = Candidate(
            algorithm=tuning.trials[0].algorithm,
            setting=setting,
            arenas=arenas,
            stage=f"incumbent.{repeat}.{index + 1}",
            seed=seed,
        )
        if (yield from screen(candidate.reach, [target], arenas))[0].meets:
            return trial
    return None


@dataclass(frozen=True, slots=True, kw_only=True)
class Curve(Record):
    """The expected result of the best of 1, 2, ... random settings, with a pointwise band."""

    expected: list[float]
    low: list[float]
    high: list[float]


def expected_best(
    sample: Sequence[Candidate], arenas: Sequence[Arena], trials: int, alpha: float
) -> dict[str, Curve]:
    """After Dodge et al. (2019), but picking by half of the runs and valuing by the other half.

    Doing both with the same runs would count luck as tuning.
    """
    half = LOOKS[0] // 2
    halves = [[x.samples(part) for x in sample] for part in (slice(half), slice(half, 2 * half))]
    ranks = [mean_ranks(part, arenas, by_seed=False) for part in halves]
    size = len(sample)
    resampled = np.random.default_rng(0).multinomial(size, np.full(size, 1 / size), _RESAMPLES)
    shares = np.vstack([np.ones(size), resampled]) / size
    # Beyond half the sample, the best of n rests on too few settings for the bootstrap.
    draws = np.arange(1, min(trials, size // 2) + 1)
    curves = {}
    for arena in arenas:
        maximize = arena.policy.maximize
        runs = np.array(
            [[x[arena.problem].scores(maximize=maximize) for x in part] for part in halves]
        )
        if not (finite := runs[np.isfinite(runs)]).size:
            continue
        values = np.clip(runs, finite.min(), finite.max()).mean(axis=2)  # Failures as the worst.
        both = [_best_of(draws, ranks[i], values[1 - i], shares) for i in (0, 1)]
        estimates = (both[0] + both[1]) / 2
        low, high = np.quantile(estimates[1:], [alpha / 2, 1 - alpha / 2], axis=0)
        curves[arena.problem] = Curve(
            expected=estimates[0].tolist(), low=low.tolist(), high=high.tolist()
        )
    return curves


def _best_of(draws: Ints, ranks: Floats, values: Floats, shares: Floats) -> Floats:
    """A row for each weighting of the settings, and a column for each number of draws."""
    order = np.argsort(-ranks, kind="stable")
    no_better = np.cumsum(shares[:, order], axis=1)[:, None, :] ** draws[:, None]
    return np.asarray(np.diff(no_better, axis=2, prepend=0) @ values[order])


def crossings(curves: Mapping[str, Mapping[str, Curve]], arenas: Sequence[Arena]) -> list[str]:
    """Sentences on where the bands show different leaders at different tuning budgets."""
    sentences = []
    for arena in arenas:
        here = {
            name: found[arena.problem] for name, found in curves.items() if arena.problem in found
        }
        for (a, first), (b, second) in combinations(here.items(), 2):
            upper, lower = (a, b) if arena.policy.maximize else (b, a)
            leaders = [
                (upper if first.low[n] > second.high[n] else lower, n + 1)
                for n in range(len(first.expected))
                if first.low[n] > second.high[n] or second.low[n] > first.high[n]
            ]
            spells = [(name, [n for _, n in run]) for name, run in groupby(leaders, lambda x: x[0])]
            if len(spells) > 1:
                (early, before), (late, after) = spells[:2]
                sentences.append(
                    f"The winner{f' on {arena.problem}' * bool(arena.problem)} depends on the "
                    f"tuning budget: {early} leads up to {before[-1]} random trials, and {late} "
                    f"from {after[0]}."
                )
    return sentences
