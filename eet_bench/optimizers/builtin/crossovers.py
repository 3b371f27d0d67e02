"""Crossovers. Rows of A and B are mates, and `prob` is the chance that a pair is crossed."""

import numpy as np
from numpy.random import Generator

from eet_bench.model.samples import Bools, Floats, Solutions
from eet_bench.optimizers.builtin.population import Problem
from eet_bench.optimizers.builtin.segments import inside, two_of

Children = Solutions | tuple[Solutions, Solutions]  # Two arrays like A, or one of both.


def sbx(
    A: Solutions,
    B: Solutions,
    rng: Generator,
    problem: Problem,
    prob: float = 0.9,
    eta: float = 15,
    prob_var: float = 0.5,
) -> Children:
    """Simulated binary crossover (Deb and Agrawal, 1995), in the form that keeps to the bounds.

    Children lie `spread` times as far from the parents' middle as the parents do. Its density,
    (eta + 1) / 2 * min(spread ** eta, spread ** -(eta + 2)), makes its logarithm Laplacian.
    """
    draws = rng.random(A.shape)
    at = (draws < prob_var * _crossed(A, rng, prob)).ravel().nonzero()[0]
    a, b = A.take(at), B.take(at)
    spread = np.exp(rng.laplace(0, 1 / (eta + 1), len(at)))
    # The draw that chose a gene also says which child gets which side.
    offset, twice_middle = np.copysign(spread * (a - b), draws.take(at) - prob_var / 2), a + b
    children = np.array((A, B), dtype=float)
    children.put(at, (twice_middle + offset) * 0.5)
    children[1].put(at, (twice_middle - offset) * 0.5)
    if not problem.surely_holds(children):
        where = ((children < problem.xl) | (children > problem.xu)).ravel().nonzero()[0]
        gene, column = where % A.size, where % problem.n_var
        bound = np.minimum(np.maximum(children.take(where), problem.xl[column]), problem.xu[column])
        children.put(where, _short_of(bound, A.take(gene), B.take(gene), rng, eta))
    return children


def _short_of(bound: Floats, a: Floats, b: Floats, rng: Generator, eta: float) -> Floats:
    """SBX's child drawn again, from the part of the density that does not pass the bound."""
    middle, half = (a + b) / 2, np.abs(a - b) / 2
    share = rng.random(len(a)) * (
        2 - (half / np.maximum(np.abs(bound - middle), half)) ** (eta + 1)
    )
    spread = np.where(share <= 1, share, 1 / (2 - share)) ** (1 / (eta + 1))
    return np.asarray(middle + np.copysign(spread * half, bound - middle))


def two_point(
    A: Solutions, B: Solutions, rng: Generator, problem: Problem, prob: float = 0.9
) -> Children:
    """The genes between two cuts change places."""
    start, end = two_of(problem.n_var - 1, len(A), rng)
    end = np.maximum(end, 1)  # With two genes there is one cut.
    return _exchange(A, B, inside(start + 1, end, problem.n_var) & _crossed(A, rng, prob))


def uniform(
    A: Solutions, B: Solutions, rng: Generator, problem: Problem, prob: float = 0.9
) -> Children:
    return _exchange(A, B, rng.random(A.shape) < 0.5 * _crossed(A, rng, prob))


def order(
    A: Solutions, B: Solutions, rng: Generator, problem: Problem, prob: float = 0.9
) -> Children:
    """A child takes a segment from the other parent, and keeps the order of its remaining genes."""
    segment = inside(*two_of(problem.n_var, len(A), rng), problem.n_var) & _crossed(A, rng, prob)
    rows = np.arange(len(A))[:, None]

    def child(own: Solutions, other: Solutions) -> Solutions:
        is_taken = np.zeros(own.shape, dtype=bool)  # By gene.
        is_taken[rows, other] = segment
        genes = other.copy()
        genes[~segment] = own[~is_taken[rows, own]]
        return genes

    return child(A, B), child(B, A)


def pmx(
    A: Solutions, B: Solutions, rng: Generator, problem: Problem, prob: float = 0.9
) -> Children:
    """A child takes a segment from the other parent, and its displaced genes take their places."""
    segment = inside(*two_of(problem.n_var, len(A), rng), problem.n_var) & _crossed(A, rng, prob)
    rows = np.arange(len(A))[:, None]

    def child(own: Solutions, other: Solutions) -> Solutions:
        stand_in = np.empty_like(own)  # By gene: itself, unless the segment has taken it.
        stand_in[rows, other] = np.where(segment, own, other)
        for _ in range(A.shape[1].bit_length()):  # A stand-in may have been taken too.
            stand_in = stand_in[rows, stand_in]
        return np.where(segment, other, stand_in[rows, own])

    return child(A, B), child(B, A)


def cycle(
    A: Solutions, B: Solutions, rng: Generator, problem: Problem, prob: float = 0.9
) -> Children:
    """Each cycle of places is exchanged or not, at random, so every gene keeps a parent's place."""
    rows = np.arange(len(A))[:, None]
    onward, first = A.argsort(axis=1)[rows, B], np.broadcast_to(np.arange(problem.n_var), A.shape)
    for _ in range(A.shape[1].bit_length()):
        first, onward = np.minimum(first, first[rows, onward]), onward[rows, onward]
    return _exchange(A, B, (rng.random(A.shape) < 0.5 * _crossed(A, rng, prob))[rows, first])


def _crossed(A: Solutions, rng: Generator, prob: float) -> Bools:
    return rng.random((len(A), 1)) < prob


def _exchange(A: Solutions, B: Solutions, where: Bools) -> Children:
    return np.where(where, B, A), np.where(where, A, B)
