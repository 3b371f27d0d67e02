"""A genetic algorithm like pymoo's: binary tournaments, and the best of parents and children."""

from collections.abc import Callable
from functools import partial

import numpy as np
from numpy.random import Generator

from eet_bench.metaheuristics.crossovers import order, sbx, two_point
from eet_bench.metaheuristics.mutations import bitflip, inversion, pm
from eet_bench.metaheuristics.operators import Crossover, Mutation, clipped, shaped, with_population
from eet_bench.metaheuristics.population import Population, Problem, sample
from eet_bench.model.samples import Ints, Solutions

OPERATORS: dict[str, dict[str, Callable[..., object]]] = {
    "real": {"crossover": sbx, "mutation": pm},
    "integer": {
        "crossover": partial(sbx, prob=1.0, eta=3.0),
        "mutation": partial(pm, prob=1.0, eta=3.0),
    },
    "binary": {"crossover": two_point, "mutation": bitflip},
    "permutation": {"crossover": order, "mutation": inversion},
}

_STOCK = 20  # Generations whose tournaments are drawn at once.
_TRIES = 100  # To breed new children, after which the search has nowhere left to go.
_SPARE = 1.1  # Breeding a few too many is cheaper than breeding again to replace duplicates.


def ga(
    problem: Problem,
    rng: Generator,
    *,
    crossover: Crossover,
    mutation: Mutation,
    pop_size: int = 100,
    n_offsprings: int | None = None,
    eliminate_duplicates: bool = True,
) -> None:
    mutate, wanted = with_population(mutation), n_offsprings or pop_size
    entrants = _Entrants(rng)

    def breed(amount: int) -> Solutions:
        pairs = -(-amount // 2)
        one, other = entrants.draw(len(parents.X), 2 * pairs)
        winners = parents.X.take(np.where(parents.beats(other, one), other, one), axis=0)
        A, B = winners[:pairs], winners[pairs:]
        X = _legal("crossover", crossover(A, B, rng, problem), (2, *A.shape), problem)
        X = X.reshape(winners.shape)
        return _legal("mutation", mutate(X, rng, problem, population=parents.X), X.shape, problem)

    def breed_new() -> Solutions:
        X = novelty.distinct(breed(round(_SPARE * wanted)), parents.X)
        for _ in range(_TRIES):
            if len(X) >= wanted:
                break
            X = novelty.distinct(np.concatenate((X, breed(wanted))), parents.X)
        return X

    X = sample(pop_size, rng, problem)
    novelty = _Novelty(X, rng)
    X = novelty.distinct(X, X[:0]) if eliminate_duplicates else X
    parents = Population.of(X, problem).best(pop_size)
    while len(X := breed_new() if eliminate_duplicates else breed(wanted)):
        parents = (parents + Population.of(X[:wanted], problem)).best(pop_size)


class _Entrants:
    """For tournaments. They come from shuffles, so that everyone enters about equally often."""

    def __init__(self, rng: Generator) -> None:
        self._rng, self._size, self._stock = rng, 0, np.empty(0, dtype=int)

    def draw(self, size: int, tournaments: int) -> tuple[Ints, Ints]:
        needed = 2 * tournaments
        if size != self._size or len(self._stock) < needed:
            shuffles = np.broadcast_to(np.arange(size), (_STOCK * needed // size + 1, size))
            self._size, self._stock = size, self._rng.permuted(shuffles, axis=1).ravel()
        drawn, self._stock = self._stock[:needed], self._stock[needed:]
        return drawn[::2], drawn[1::2]


def _legal(role: str, returned: object, shape: tuple[int, ...], problem: Problem) -> Solutions:
    X = shaped(role, returned, shape)
    if problem.encoding == "real":
        return clipped(role, X.astype(float, copy=False), problem)
    if problem.encoding == "integer":
        whole = np.rint(clipped(role, X, problem))
        return np.clip(whole, np.ceil(problem.xl), np.floor(problem.xu)).astype(int)
    if problem.encoding == "binary":
        return X if X.dtype == bool else X > 0.5
    return X.astype(int, copy=False)  # A broken permutation is left for the harness to discard.


class _Novelty:
    """Tells rows apart by a random projection, which is much cheaper than comparing them."""

    def __init__(self, first: Solutions, rng: Generator) -> None:
        scale = np.abs(first.astype(float)).max(axis=0)
        self._weights = rng.uniform(1, 2, len(scale)) / np.where(scale > 0, scale, 1)

    def distinct(self, X: Solutions, known: Solutions) -> Solutions:
        """The rows of X that are neither known nor repeats."""
        # Not a matrix product: BLAS may round equal rows differently.
        keys = np.einsum("ij,j", np.concatenate((known, X)), self._weights)
        order = keys.argsort(kind="stable")
        is_new, keys = np.ones(len(keys), dtype=bool), keys[order]
        is_new[order[1:]] = keys[1:] != keys[:-1]
        return X.compress(is_new[len(known) :], axis=0)
