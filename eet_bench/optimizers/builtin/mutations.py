"""Mutations. `prob` is per individual and `prob_var` per gene, by default min(1/2, 1/n_var)."""

import numpy as np
from numpy.random import Generator

from eet_bench.model.samples import Bools, Solutions
from eet_bench.optimizers.builtin.population import Problem
from eet_bench.optimizers.builtin.segments import inside, two_of

_TINY = 1e-300  # A variable may be fixed, by equal bounds.


def pm(
    X: Solutions,
    rng: Generator,
    problem: Problem,
    prob: float = 0.9,
    eta: float = 20,
    prob_var: float | None = None,
) -> Solutions:
    """Polynomial mutation (Deb and Goyal, 1996), in the form that keeps to the bounds."""
    at = _chosen(X, rng, prob, prob_var).ravel().nonzero()[0]
    x, column = X.take(at), at % problem.n_var
    draw = rng.uniform(-1.0, 1.0, len(at))  # Its sign is the direction.
    low, high = problem.xl[column], problem.xu[column]
    width = high - low
    behind = np.where(draw < 0.0, high - x, x - low) / (width + _TINY)
    step = 1.0 - (1.0 + np.abs(draw) * (behind ** (eta + 1.0) - 1.0)) ** (1 / (eta + 1))
    mutated = X.astype(float)
    mutated.put(at, x + np.copysign(step * width, draw))
    return mutated


def bitflip(
    X: Solutions, rng: Generator, problem: Problem, prob: float = 1.0, prob_var: float | None = None
) -> Solutions:
    return np.logical_xor(X, _chosen(X, rng, prob, prob_var))


def inversion(X: Solutions, rng: Generator, problem: Problem, prob: float = 1.0) -> Solutions:
    """Reverses a segment."""
    (start, end), places = two_of(problem.n_var, len(X), rng), np.arange(problem.n_var)
    reversed_ = inside(start, end, problem.n_var) & (rng.random((len(X), 1)) < prob)
    return np.take_along_axis(X, np.where(reversed_, start + end - places, places), axis=1)


def swap(X: Solutions, rng: Generator, problem: Problem, prob: float = 1.0) -> Solutions:
    """Two genes change places."""
    (start, end), places = two_of(problem.n_var, len(X), rng), np.arange(problem.n_var)
    moved = ((places == start) | (places == end)) & (rng.random((len(X), 1)) < prob)
    return np.take_along_axis(X, np.where(moved, start + end - places, places), axis=1)


def insertion(X: Solutions, rng: Generator, problem: Problem, prob: float = 1.0) -> Solutions:
    """One gene moves to another place, and those between close up."""
    (start, end), places = two_of(problem.n_var, len(X), rng), np.arange(problem.n_var)
    moved = inside(start, end, problem.n_var) & (rng.random((len(X), 1)) < prob)
    turned = start + (places - start + rng.choice([-1, 1], (len(X), 1))) % (end - start + 1)
    return np.take_along_axis(X, np.where(moved, turned, places), axis=1)


def _chosen(X: Solutions, rng: Generator, prob: float, prob_var: float | None) -> Bools:
    per_gene = min(0.5, 1 / X.shape[1]) if prob_var is None else prob_var
    return rng.random(X.shape) < per_gene * (rng.random((len(X), 1)) < prob)
