"""L-SHADE (Tanabe and Fukunaga, 2014) and jSO (Brest, Maucec and Boskovic, 2017).

Both are differential evolution with other parts, which a variant can reuse or replace.
"""

import math
from functools import partial

import numpy as np
from numpy.random import Generator

from eet_bench.metaheuristics.de import Variant, evolve
from eet_bench.metaheuristics.operators import Operator, Parts
from eet_bench.metaheuristics.population import Population, Problem
from eet_bench.model.samples import Floats, Ints, Solutions

LEAST = 4  # Individuals that current-to-pbest/1 needs.
_BINOMIAL = Variant("current-to-best", 1, "bin").cross
_SPREAD = 0.1  # Of F and CR around a memory's entry.


class SuccessHistory:
    """Draws F and CR around the weighted Lehmer means of those that succeeded lately."""

    optional = ("F", "CR")  # A variant's operator may do without one.

    def __init__(self, memory_size: int = 6, F: float = 0.5, CR: float = 0.5) -> None:
        self._memory = np.tile([[F], [CR]], memory_size).astype(float)
        self._next = 0

    def __call__(self, count: int, rng: Generator, problem: Problem) -> dict[str, Floats]:
        draws = rng.random((2, count))
        around_f, around_cr = self._memory.take(
            (draws[0] * self._memory.shape[1]).astype(int), axis=1
        )
        # Cauchy's, drawn again until positive: by inversion, from the part that lies above 0.
        below = np.arctan(around_f / -_SPREAD)
        F = around_f + _SPREAD * np.tan(math.pi / 2 - draws[1] * (math.pi / 2 - below))
        CR = np.maximum(around_cr + _SPREAD * rng.standard_normal(count), 0)
        self._drawn = self._limited(np.minimum([F, CR], 1), problem)
        return {"F": self._drawn[0], "CR": self._drawn[1]}

    def tell(self, gains: Floats) -> None:
        if not len(won := (gains > 0).nonzero()[0]):
            return
        values = self._drawn.take(won, axis=1)
        weighted = values * (gains[won] / gains.max())
        (f, cr), (f2, cr2) = weighted.sum(axis=1).tolist(), (weighted * values).sum(axis=1).tolist()
        # Once only CR = 0 succeeds, the entry gives 0 for good: the papers' terminal value.
        ended = not cr or self._memory[1, self._next] < 0
        self._remember(np.array([f2 / f, -np.inf if ended else cr2 / cr]))
        self._next = (self._next + 1) % self._memory.shape[1]

    def _limited(self, drawn: Floats, problem: Problem) -> Floats:
        return drawn

    def _remember(self, means: Floats) -> None:
        self._memory[:, self._next] = means


class JsoHistory(SuccessHistory):
    """Keeps CR high and F low early on, and one entry at 0.9. Entries move only halfway."""

    def __init__(self, memory_size: int = 5, F: float = 0.3, CR: float = 0.8) -> None:
        super().__init__(memory_size, F, CR)
        self._memory[:, -1] = 0.9

    def _limited(self, drawn: Floats, problem: Problem) -> Floats:
        if (spent := problem.spent) < 0.6:
            drawn[0] = np.minimum(drawn[0], 0.7)
        if spent < 0.5:
            drawn[1] = np.maximum(drawn[1], 0.7 if spent < 0.25 else 0.6)
        return drawn

    def _remember(self, means: Floats) -> None:
        if self._next < self._memory.shape[1] - 1:
            super()._remember((means + self._memory[:, self._next]) / 2)


class CurrentToPBest:
    """Towards a guide, plus a difference whose second end may be a parent that was replaced."""

    def __init__(self, archive_rate: float = 2.6) -> None:
        self._rate, self._archive = archive_rate, np.zeros((0, 0))

    def __call__(
        self, X: Solutions, rng: Generator, problem: Problem, F: Floats, guides: Solutions
    ) -> Solutions:
        size, room = len(X), round(self._rate * len(X))
        archive = self._archive.reshape(-1, problem.n_var)
        if len(archive) > room:
            archive = archive.take(rng.permutation(len(archive))[:room], axis=0)
        self._archive, self._parents = archive, X
        own, draws = np.arange(size), rng.random((2, size))
        first = (draws[0] * (size - 1)).astype(int)
        first += first >= own
        second = (draws[1] * (size + len(archive) - 2)).astype(int)
        second += second >= np.minimum(own, first)
        second += second >= np.maximum(own, first)
        difference = X.take(first, axis=0) - np.concatenate((X, archive)).take(second, axis=0)
        return np.asarray(X + F * (self._pull(problem) * (guides - X) + difference))

    def tell(self, gains: Floats) -> None:
        self._archive = np.concatenate((self._archive, self._parents.compress(gains > 0, axis=0)))

    def _pull(self, problem: Problem) -> float:
        return 1.0


class WeightedCurrentToPBest(CurrentToPBest):
    """jSO's, in which the guide pulls weakly at first and strongly later."""

    def _pull(self, problem: Problem) -> float:
        return 0.7 if problem.spent < 0.2 else 0.8 if problem.spent < 0.4 else 1.2


def top(
    population: Population,
    count: int,
    rng: Generator,
    problem: Problem,
    p: float = 0.11,
    fall: float = 0.0,
) -> Ints:
    """Any of the best share `p`, or of the best two. By the end, p loses `fall` of itself."""
    best = max(round(p * (1 - fall * problem.spent) * len(population.X)), 2)
    return (rng.random(count) * min(best, len(population.X))).astype(int)


def linear(initial: int, problem: Problem, final: int = LEAST) -> float:
    return initial + (final - initial) * problem.spent


def lshade(
    problem: Problem,
    rng: Generator,
    *,
    pop_size: int | None = None,
    memory_size: int = 6,
    p: float = 0.11,
    archive_rate: float = 2.6,
    mutation: Operator | None = None,
    crossover: Operator | None = None,
    selection: Operator | None = None,
    survival: Operator | None = None,
    adaptation: Operator | None = None,
    resize: Operator | None = None,
) -> None:
    parts = Parts(
        mutation=mutation or CurrentToPBest(archive_rate),
        crossover=crossover or _BINOMIAL,
        selection=selection or partial(top, p=p),
        survival=survival,
        adaptation=adaptation or SuccessHistory(memory_size),
        resize=resize or linear,
    )
    evolve(problem, rng, parts, pop_size or 18 * problem.n_var, LEAST, F=0.5, CR=0.5)


def jso(
    problem: Problem,
    rng: Generator,
    *,
    pop_size: int | None = None,
    memory_size: int = 5,
    p: float = 0.25,
    archive_rate: float = 1.0,
    mutation: Operator | None = None,
    crossover: Operator | None = None,
    selection: Operator | None = None,
    survival: Operator | None = None,
    adaptation: Operator | None = None,
    resize: Operator | None = None,
) -> None:
    usual_size = round(25 * math.log(problem.n_var) * math.sqrt(problem.n_var))
    lshade(
        problem,
        rng,
        pop_size=pop_size or max(usual_size, 18),
        mutation=mutation or WeightedCurrentToPBest(archive_rate),
        crossover=crossover,
        selection=selection or partial(top, p=p, fall=0.5),
        survival=survival,
        adaptation=adaptation or JsoHistory(memory_size),
        resize=resize,
    )
