"""The probability of improvement, and performance profiles."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from eet_bench.core.duels import Rules
from eet_bench.core.samples import on_shared_instances
from eet_bench.core.strata import Strata
from eet_bench.model.samples import Floats, Sample
from eet_bench.suite.grid import Grid, tied_within

RESAMPLES = 2000
_RUNS_RESAMPLED = 300  # Per cell. The duels are held as a matrix; fewer runs only widen it.


@dataclass(frozen=True, slots=True, kw_only=True)
class Improvement:
    """The chance that a run of A beats a run of B on a problem picked at random."""

    a: str
    b: str
    probability: float
    ci: tuple[float, float]


def improvements(grid: Grid, pairs: Sequence[tuple[str, str]], alpha: float) -> list[Improvement]:
    """With runs resampled within each problem (Agarwal et al., 2021)."""
    rng = np.random.default_rng(0)
    estimates, errors = np.zeros(len(pairs)), np.zeros((len(pairs), RESAMPLES))
    for problem in grid.problems:
        rules = grid.rules[problem]
        whole = {name: grid.cells[name, problem] for name in grid.algorithms}
        paired = problem in grid.paired and len({len(runs) for runs in whole.values()}) == 1
        part = {name: runs[:_RUNS_RESAMPLED] for name, runs in whole.items()}
        weights = {name: _weights(rng, len(runs)).astype(np.float32) for name, runs in part.items()}
        for index, (a, b) in enumerate(pairs):
            if whole[a].instances is not None and whole[b].instances is not None:
                estimates[index] += grid.delta(a, b, problem)
                errors[index] += _errors_on_instances(whole[a], whole[b], rules, rng)
                continue
            if paired:
                estimates[index] += rules.pairwise(whole[a], whole[b]).mean()
                outcomes = rules.pairwise(part[a], part[b])
                resampled = weights[grid.algorithms[0]] @ outcomes
            else:
                estimates[index] += grid.delta(a, b, problem)
                outcomes = rules.matrix(part[a], part[b])
                resampled = np.einsum(
                    "ij,ij->i", weights[a] @ outcomes.astype(np.float32), weights[b]
                )
            errors[index] += resampled - outcomes.mean()
    reach = np.quantile(errors, [alpha / 2, 1 - alpha / 2], axis=1)
    low, middle, high = np.clip(
        (np.array([estimates + reach[0], estimates, estimates + reach[1]]) / len(grid.problems) + 1)
        / 2,
        0,
        1,
    ).tolist()
    return [
        Improvement(a=a, b=b, probability=middle[i], ci=(low[i], high[i]))
        for i, (a, b) in enumerate(pairs)
    ]


def _errors_on_instances(a: Sample, b: Sample, rules: Rules, rng: np.random.Generator) -> Floats:
    """An instance has too few runs to resample, so these are drawn with the verdict's variance."""
    a, b = on_shared_instances(a, b)
    variance = Strata.of_instances(a, b, rules).variance if len(a) else 1.0
    return rng.normal(0, np.sqrt(variance), RESAMPLES)


def _weights(rng: np.random.Generator, runs: int) -> Floats:
    """Drawing one run fewer makes up for the bootstrap's narrowness on small samples."""
    draws = max(runs - 1, 1)
    picks = rng.integers(runs, size=(RESAMPLES, draws)) + runs * np.arange(RESAMPLES)[:, None]
    return np.bincount(picks.ravel(), minlength=RESAMPLES * runs).reshape(-1, runs) / draws


@dataclass(frozen=True, slots=True, kw_only=True)
class Profiles:
    """For each algorithm, its distance from the best on each problem, sorted."""

    # A ratio (Dolan and More, 2002) needs positive values. A gap runs from 0 (best) to 1.
    scale: Literal["ratio", "gap"]
    distances: dict[str, list[float]]


def profiles(grid: Grid) -> Profiles:
    maximize = np.array([[grid.rules[problem].maximize] for problem in grid.problems])
    rows = zip(grid.typical, grid.problems, strict=True)
    typical = np.array([tied_within(row, grid.rules[problem]) for row, problem in rows])
    finite = np.isfinite(typical)
    as_ratio = bool((typical[finite] > 0).all())
    with np.errstate(all="ignore"):
        costs = np.where(maximize, 1 / typical if as_ratio else -typical, typical)
        best = np.where(finite, costs, np.inf).min(axis=1, keepdims=True)
        extent = np.where(finite, costs, -np.inf).max(axis=1, keepdims=True) - best
        distances = costs / best if as_ratio else (costs - best) / np.where(extent > 0, extent, 1)
    columns = np.sort(np.where(finite, distances, np.inf), axis=0).T.tolist()
    return Profiles(
        scale="ratio" if as_ratio else "gap",
        distances=dict(zip(grid.algorithms, columns, strict=True)),
    )
