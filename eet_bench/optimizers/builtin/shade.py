"""L-SHADE (Tanabe and Fukunaga, 2014) and jSO (Brest, Maucec and Boskovic, 2017).

Both are differential evolution with other parts, which a variant can reuse or replace.
"""

import math
from collections.abc import Callable, Iterable
from functools import partial
from typing import Generic, TypeVar

import numpy as np
from numpy.random import Generator

from eet_bench.model.samples import Floats, Ints, Solutions
from eet_bench.optimizers.builtin.de import evolve
from eet_bench.optimizers.builtin.operators import Operator, Parts
from eet_bench.optimizers.builtin.population import Population, Problem

T = TypeVar("T")
_INDIVIDUALS = 600  # That one batch of draws serves. L-SHADE keeps a size for about as long.


LEAST = 4  # Individuals that current-to-pbest/1 needs.
_SPREAD = 0.1  # Of F and CR around a memory's entry.
Shape = tuple[int, int]  # Generations, and individuals in each.


class Stock(Generic[T]):
    """`draw(rng, (generations, size), *more)` must give an item for each of the generations."""

    def __init__(self, draw: Callable[..., Iterable[T]]) -> None:
        self._draw = draw
        self._items: list[T] = []
        self._drawn_for: tuple[object, ...] = ()

    def take(self, rng: Generator, size: int, *more: object) -> T:
        """The draws of one generation. Those left from other arguments are thrown away."""
        if not self._items or self._drawn_for != (size, more):
            shape = _INDIVIDUALS // size + 1, size
            self._items, self._drawn_for = list(self._draw(rng, shape, *more)), (size, more)
        return self._items.pop()


class SuccessHistory:
    """Draws F and CR around the weighted Lehmer means of those that succeeded lately."""

    optional = ("F", "CR")  # A variant's operator may do without one.

    def __init__(self, memory_size: int = 6, F: float = 0.5, CR: float = 0.5) -> None:
        self._memory = np.array([_entry(F, CR)] * memory_size).T.copy()
        self._next, self._noise = 0, Stock(self._draw_noise)

    def __call__(self, count: int, rng: Generator, problem: Problem) -> dict[str, Floats]:
        entries, uniform, normal = self._noise.take(rng, count)
        around = self._memory.take(entries, axis=1)
        # Cauchy's, drawn again until positive: by inversion, from the part that lies above 0.
        F = around[0] + _SPREAD / np.tan(uniform * around[2])
        most_f, least_cr = self._limits(problem)
        self._F = np.minimum(F, most_f)
        CR = np.where(around[1] < 0, 0.0, around[1] + normal)
        self._CR = np.minimum(np.maximum(CR, least_cr), 1.0)
        return {"F": self._F, "CR": self._CR}

    def tell(self, gains: Floats) -> None:
        if (largest := gains[gains.argmax()]) <= 0:
            return
        weights = np.maximum(gains, 0.0) / largest
        F, CR = _lehmer_mean(self._F, weights), _lehmer_mean(self._CR, weights)
        self._remember(F, CR)
        self._next = (self._next + 1) % self._memory.shape[1]

    def _draw_noise(self, rng: Generator, shape: Shape) -> Iterable[tuple[Ints, Floats, Floats]]:
        entries = _below(self._memory.shape[1], rng, shape)
        return zip(entries, 1 - rng.random(shape), rng.normal(0, _SPREAD, shape), strict=True)

    def _limits(self, problem: Problem) -> tuple[float, float]:
        """The highest F, and the lowest CR."""
        return 1.0, 0.0

    def _remember(self, F: float, CR: float) -> None:
        # Once only CR = 0 succeeds, the entry gives 0 for good: the papers' terminal value.
        ended = not CR or self._memory[1, self._next] < 0
        self._memory[:, self._next] = _entry(F, -math.inf if ended else CR)


def _entry(F: float, CR: float) -> tuple[float, float, float]:
    """With pi times the chance that Cauchy's distribution around F gives a positive number."""
    return F, CR, math.pi / 2 + math.atan(F / _SPREAD)


def _lehmer_mean(values: Floats, weights: Floats) -> float:
    total = float(weights.dot(values))
    return float(weights.dot(values * values)) / total if total else 0.0


def _below(limit: int, rng: Generator, shape: int | Shape) -> Ints:
    """As `rng.integers`, which takes longer to start."""
    return (rng.random(shape) * limit).astype(int)


class JsoHistory(SuccessHistory):
    """Keeps CR high and F low early on, and one entry at 0.9. Entries move only halfway."""

    def __init__(self, memory_size: int = 5, F: float = 0.3, CR: float = 0.8) -> None:
        super().__init__(memory_size, F, CR)
        self._memory[:, -1] = _entry(0.9, 0.9)

    def _limits(self, problem: Problem) -> tuple[float, float]:
        spent = problem.spent
        return 0.7 if spent < 0.6 else 1.0, 0.7 if spent < 0.25 else 0.6 if spent < 0.5 else 0.0

    def _remember(self, F: float, CR: float) -> None:
        if self._next < self._memory.shape[1] - 1:
            old_f, old_cr, _ = self._memory[:, self._next].tolist()
            # In the entrant's program the terminal value is -1, and is averaged like any other.
            self._memory[:, self._next] = _entry((F + old_f) / 2, ((CR or -1) + old_cr) / 2)


class CurrentToPBest:
    """Towards a guide, plus a difference whose second end may be a parent that was replaced."""

    def __init__(self, archive_rate: float = 2.6) -> None:
        self._rate, self._rows = archive_rate, Stock(_draw_rows)
        self._archive: Solutions | None = None

    def __call__(
        self, X: Solutions, rng: Generator, problem: Problem, F: Floats, guides: Solutions
    ) -> Solutions:
        self._parents, self._room = X, round(self._rate * len(X))
        self._archive = X[:0] if self._archive is None else self._archive[: self._room]
        pool = np.concatenate((X, self._archive))
        first, second, self._places = self._rows.take(rng, len(X), len(pool), self._room)
        difference = pool.take(first, axis=0) - pool.take(second, axis=0)
        return np.asarray(X + F * (self._pull(guides - X, problem) + difference))

    def tell(self, gains: Floats) -> None:
        """The beaten parents fill the archive up, and then take random places in it."""
        assert self._archive is not None
        beaten = self._parents.compress(gains > 0.0, axis=0)
        if free := self._room - len(self._archive):
            self._archive, beaten = np.concatenate((self._archive, beaten[:free])), beaten[free:]
        if len(beaten) and self._room:
            self._archive[self._places[: len(beaten)]] = beaten

    def _pull(self, way: Solutions, problem: Problem) -> Solutions:
        return way


def _draw_rows(rng: Generator, shape: Shape, pool: int, room: int) -> Iterable[tuple[Ints, ...]]:
    """For each individual: another, one of the pool that is neither, and a place in the archive."""
    own = np.arange(shape[1])
    first, second = _below(len(own) - 1, rng, shape), _below(pool - 2, rng, shape)
    first += first >= own
    second += second >= np.minimum(own, first)
    second += second >= np.maximum(own, first)
    return zip(first, second, _below(room, rng, shape), strict=True)


class WeightedCurrentToPBest(CurrentToPBest):
    """jSO's, in which the guide pulls weakly at first and strongly later."""

    def _pull(self, way: Solutions, problem: Problem) -> Solutions:
        spent = problem.spent
        return way * (0.7 if spent < 0.2 else 0.8 if spent < 0.4 else 1.2)


class Binomial:
    """Each gene comes from the donor with chance CR, and one in each row does for sure."""

    def __init__(self) -> None:
        self._lots = Stock(_draw_lots)

    def __call__(
        self, A: Solutions, B: Solutions, rng: Generator, problem: Problem, CR: Floats
    ) -> Solutions:
        return np.where(self._lots.take(rng, *A.shape) < CR, B, A)


def _draw_lots(rng: Generator, shape: Shape, width: int) -> Floats:
    lots = rng.random((math.prod(shape), width))
    lots[np.arange(len(lots)), _below(width, rng, len(lots))] = -np.inf
    return lots.reshape(*shape, width)


def top(
    population: Population,
    count: int,
    rng: Generator,
    problem: Problem,
    p: float = 0.11,
    fall: float = 0.0,
) -> Ints:
    """Any of the best share `p`, or of the best two. By the end, p loses `fall` of itself."""
    return _below(_best(len(population.X), p * (1 - fall * problem.spent)), rng, count)


def jso_guides(
    population: Population, count: int, rng: Generator, problem: Problem, p: float
) -> Ints:
    """As `top`, but in the first half nobody is its own guide, as in the entrant's program.

    Some copies of it compound the fall of `p`. Those do not give the published results.
    """
    guides = top(population, count, rng, problem, p, fall=0.5)
    if problem.spent < 0.5:
        best = _best(len(population.X), p * (1 - problem.spent / 2))
        others = _below(best - 1, rng, best)
        guides[:best] = others + (others >= np.arange(best))
    return guides


def _best(size: int, share: float) -> int:
    return min(max(round(share * size), 2), size)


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
    **given: Operator | None,
) -> None:
    parts = Parts(
        given,
        mutation=CurrentToPBest(archive_rate),
        crossover=Binomial(),
        selection=partial(top, p=p),
        adaptation=SuccessHistory(memory_size),
        resize=linear,
    )
    evolve(problem, rng, parts, pop_size or lshade_size(problem.n_var), LEAST, F=0.5, CR=0.5)


def jso(
    problem: Problem,
    rng: Generator,
    *,
    pop_size: int | None = None,
    memory_size: int = 5,
    p: float = 0.25,
    archive_rate: float = 1.0,
    **given: Operator | None,
) -> None:
    parts = Parts(
        given,
        mutation=WeightedCurrentToPBest(archive_rate),
        crossover=Binomial(),
        selection=partial(jso_guides, p=p),
        adaptation=JsoHistory(memory_size),
        resize=linear,
    )
    evolve(problem, rng, parts, pop_size or jso_size(problem.n_var), LEAST, F=0.5, CR=0.5)


def lshade_size(dimension: int) -> int:
    return 18 * dimension


def jso_size(dimension: int) -> int:
    return max(round(25 * math.log(dimension) * math.sqrt(dimension)), 18)
