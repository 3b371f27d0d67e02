"""Calling an operator, which may be anyone's function, and checking what it gives back."""

import inspect
from collections.abc import Callable
from functools import cache, partial
from typing import Any

import numpy as np
from numpy.random import Generator

from eet_bench.metaheuristics.population import Problem
from eet_bench.model.runs import RunFailedError
from eet_bench.model.samples import Floats, Ints, Solutions

Operator = Callable[..., Any]  # docs/variants.md has the arguments of each role.


def wants(operator: Callable[..., Any], name: str) -> bool:
    """Whether it names this argument, and has no value for it from the config."""
    given = operator.keywords if isinstance(operator, partial) else ()
    try:
        return name in inspect.signature(operator).parameters and name not in given
    except ValueError:  # Some compiled functions have no signature.
        return False


class Part:
    """An operator, which of the values that it is offered takes just those that it names."""

    def __init__(self, role: str, operator: Callable[..., Any]) -> None:
        self.role, self._operator, self.wants = role, operator, cache(partial(wants, operator))
        self.tell: Callable[[Floats], None] | None = getattr(operator, "tell", None)

    def __call__(self, *arguments: Any, **offered: Any) -> Any:
        return self._operator(*arguments, **{k: x for k, x in offered.items() if self.wants(k)})

    def rows(self, limit: int, *arguments: Any, size: int | None = None) -> Ints:
        """For a part that chooses among `limit` individuals."""
        rows = np.asarray(self._operator(*arguments))
        fits = rows.ndim == 1 and rows.dtype.kind in "iu" and len(rows) == (size or len(rows)) > 0
        if not (fits and rows.min() >= 0 and rows.max() < limit):
            amount = size or "some"
            raise RunFailedError(
                f"The {self.role} must return {amount} whole numbers from 0 to {limit - 1}, but "
                f"returned {rows!r:.60}."
            )
        return rows


class Parts:
    """The parts of one run, by role. One that was not given is None."""

    def __init__(self, **operators: Callable[..., Any] | None) -> None:
        parts = {role: Part(role, x) for role, x in operators.items() if x is not None}
        self.mutation, self.crossover = parts["mutation"], parts["crossover"]
        self.selection, self.survival = parts.get("selection"), parts.get("survival")
        self._adaptation, self._resize = parts.get("adaptation"), parts.get("resize")
        self._optional = getattr(operators["adaptation"], "optional", ())  # Of its parameters.
        self._listeners = [part.tell for part in parts.values() if part.tell]
        self.learn = bool(self._listeners or self._adaptation)

    def parameters(self, count: int, rng: Generator, problem: Problem) -> dict[str, Any]:
        """For the operators, in this generation. One value for each child becomes a column."""
        if self._adaptation is None:
            return {}
        given = self._adaptation(count, rng, problem)
        if not isinstance(given, dict):
            raise RunFailedError("The adaptation must return a dict, such as {'F': 0.5}.")
        for name in given.keys() - self._optional:
            if not (self.mutation.wants(name) or self.crossover.wants(name)):
                raise RunFailedError(
                    f"The adaptation gives '{name}', which neither the mutation nor the crossover "
                    "takes, or which params has fixed."
                )
        return {k: x[:, None] if getattr(x, "ndim", 0) == 1 else x for k, x in given.items()}

    def size(self, initial: int, least: int, problem: Problem) -> int:
        return (
            initial if self._resize is None else max(round(self._resize(initial, problem)), least)
        )

    def tell(self, gains: Floats) -> None:
        for tell in self._listeners:
            tell(gains)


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
