"""Calling an operator, which may be anyone's function, and checking what it gives back."""

import inspect
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from eet_bench.metaheuristics.population import Problem
from eet_bench.model.runs import RunFailedError
from eet_bench.model.samples import Solutions

Mutation = Callable[..., Solutions]  # mutate(X, rng, problem, **params) -> X
Crossover = Callable[..., Any]  # cross(A, B, rng, problem, **params) -> A, B


def wants(operator: Callable[..., Any], name: str) -> bool:
    """Whether it names this argument, and has no value for it from the config."""
    given = operator.keywords if isinstance(operator, partial) else ()
    try:
        return name in inspect.signature(operator).parameters and name not in given
    except ValueError:  # Some compiled functions have no signature.
        return False


def with_population(mutate: Mutation) -> Mutation:
    """The same mutation, taking `population=` whether or not it has a use for it."""
    if wants(mutate, "population"):
        return mutate
    return lambda X, rng, problem, population: mutate(X, rng, problem)


def shaped(role: str, returned: object, shape: tuple[int, ...]) -> Solutions:
    X = np.asarray(returned)
    if X.shape != shape:
        found = "None" if returned is None else f"shape {X.shape}"
        raise RunFailedError(f"The {role} returned {found}, but it must return shape {shape}.")
    return X


def clipped(role: str, X: Solutions, problem: Problem) -> Solutions:
    """X itself where it is plainly within bounds."""
    if problem.surely_holds(X):
        return X
    if not np.isfinite(X).all():
        raise RunFailedError(f"The {role} overflowed or gave NaN.", status="invalid")
    return np.minimum(np.maximum(X, problem.xl), problem.xu)
