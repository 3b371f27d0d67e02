"""A genetic algorithm like pymoo's: binary tournaments, and the best of parents and children.

With several objectives, "best" is by fronts and crowding, which makes it NSGA-II.
"""

from collections.abc import Callable
from functools import partial, reduce
from operator import add

import numpy as np
from numpy.random import Generator

from eet_bench.model.samples import Bools, Ints, Solutions
from eet_bench.optimizers.builtin.crossovers import order, sbx, two_point
from eet_bench.optimizers.builtin.mutations import bitflip, inversion, pm
from eet_bench.optimizers.builtin.operators import Operator, Parts, clipped, shaped
from eet_bench.optimizers.builtin.pareto import ParetoPopulation
from eet_bench.optimizers.builtin.population import Population, Problem, sample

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
    crossover: Operator,
    mutation: Operator,
    pop_size: int = 100,
    n_offsprings: int | None = None,
    eliminate_duplicates: bool = True,
    **given: Operator | None,
) -> None:
    parts = Parts(given, mutation=mutation, crossover=crossover)
    # In Deb's NSGA-II, each generation has whole shuffles, in which neighbours mate.
    as_deb, kind = (True, ParetoPopulation) if problem.n_obj > 1 else (False, Population)
    entrants = _Entrants(rng, whole=as_deb)

    def breed(amount: int) -> tuple[Solutions, Ints]:
        """The children, and the first parent of each."""
        pairs, known = -(-amount // 2), len(parents.X)
        if parts.selection:
            chosen = parts.selection.rows(known, parents, 2 * pairs, rng, problem, size=2 * pairs)
        else:
            one, other = entrants.draw(known, 2 * pairs)
            chosen = np.where(parents.beats(other, one), other, one)
        winners, offered = parents.X.take(chosen, axis=0), parts.parameters(2 * pairs, rng, problem)
        first, second = np.s_[::2, 1::2] if as_deb else np.s_[:pairs, pairs:]
        A, B = winners[first], winners[second]
        by_pair = {k: x[first] if np.ndim(x) else x for k, x in offered.items()}
        crossed = parts.crossover.call(A, B, rng, problem, offered=by_pair)
        X = _legal("crossover", crossed, (2, *A.shape), problem)
        X = (X.swapaxes(0, 1) if as_deb else X).reshape(winners.shape)
        mutated = parts.mutation.call(X, rng, problem, offered={"population": parents.X} | offered)
        return _legal("mutation", mutated, X.shape, problem), chosen

    def improved(x: Solutions) -> Population:
        """It is evaluated at once, or the end of the budget would take a whole brood's work."""
        assert parts.improve
        found = parts.improve.call(x.copy(), rng, problem, offered={})
        return kind.of(_legal("improve", found, x.shape, problem)[None], problem)

    def evaluated(X: Solutions) -> Population:
        return reduce(add, map(improved, X)) if parts.improve else kind.of(X, problem)

    def new_children(wanted: int) -> Population | None:
        X = breed(round(_SPARE * wanted) if eliminate_duplicates else wanted)[0]
        if eliminate_duplicates:
            for tries in range(_TRIES + 1):
                X = np.concatenate((X, breed(wanted)[0])) if tries else X
                if len(X := X.compress(novelty.are_new(X, parents.X), axis=0)) >= wanted:
                    break
        return evaluated(X[:wanted]) if len(X) else None

    def judged_children(wanted: int) -> Population | None:
        """One brood at a time, so that the parts can be told of each child that they made."""
        for _ in range(_TRIES):
            X, chosen = breed(wanted)
            rows = np.flatnonzero(novelty.are_new(X, parents.X) | (not eliminate_duplicates))[
                :wanted
            ]
            gains, children = (
                np.zeros(len(X)),
                evaluated(X[rows]) if len(rows) else None,
            )
            if children:
                gains[rows] = children.gains_over(parents[chosen[rows]])
            parts.tell(gains)
            if children:
                return children
        return None

    X, size = sample(pop_size, rng, problem), pop_size
    novelty = _Novelty(X, rng)
    X = X.compress(novelty.are_new(X, X[:0]), axis=0) if eliminate_duplicates else X
    parents = kind.of(X, problem).best(pop_size)
    problem.hold_population(lambda: parents.X)
    next_children = judged_children if parts.learn else new_children
    while problem.spent < 1 and (children := next_children(n_offsprings or size)):
        if parts.improve and eliminate_duplicates:  # Many may have reached one local optimum.
            children = children[np.flatnonzero(novelty.are_new(children.X, parents.X))]
        both, size = parents + children, parts.size(pop_size, 2, problem)
        if parts.survival:
            both = both[parts.survival.rows(len(both.X), parents, children, rng, problem)]
        parents = both.best(size)


class _Entrants:
    """For tournaments. They come from shuffles, so that everyone enters about equally often."""

    def __init__(self, rng: Generator, *, whole: bool) -> None:
        self._rng, self._size, self._stock = rng, 0, np.empty(0, dtype=int)
        self._whole = whole  # If so, each draw starts with a new shuffle.

    def draw(self, size: int, tournaments: int) -> tuple[Ints, Ints]:
        needed = 2 * tournaments
        if size != self._size or len(self._stock) < needed:
            shuffles = np.broadcast_to(np.arange(size), (_STOCK * needed // size + 1, size))
            self._size, self._stock = size, self._rng.permuted(shuffles, axis=1).ravel()
        used = needed + -needed % size * self._whole
        drawn, self._stock = self._stock[:needed], self._stock[used:]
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

    def are_new(self, X: Solutions, known: Solutions) -> Bools:
        """Which rows of X are neither known nor repeats."""
        # Not a matrix product: BLAS may round equal rows differently.
        keys = np.einsum("ij,j", np.concatenate((known, X)), self._weights)
        order = keys.argsort(kind="stable")
        is_new, keys = np.ones(len(keys), dtype=bool), keys[order]
        is_new[order[1:]] = keys[1:] != keys[:-1]
        return is_new[len(known) :]
