"""Calling an operator, which may be anyone's function, and checking what it gives back."""

import inspect
from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

import numpy as np
from numpy.random import Generator

from eet_bench.model.extremes import highest, lowest
from eet_bench.model.runs import RunFailedError
from eet_bench.model.samples import Floats, Ints, Solutions
from eet_bench.optimizers.builtin.population import Problem

Operator = Callable[..., Any]  # docs/variants.md has the arguments of each role.


def wants(operator: Callable[..., Any], name: str) -> bool:
    return name in _open_arguments(operator)


def _open_arguments(operator: Callable[..., Any]) -> frozenset[str]:
    """Those that it names, and has no value for from the config."""
    given = operator.keywords if isinstance(operator, partial) else ()
    try:
        return frozenset(inspect.signature(operator).parameters).difference(given)
    except ValueError:  # Some compiled functions have no signature.
        return frozenset()


class Part:
    """An operator, which of the values that it is offered takes just those that it names."""

    def __init__(self, role: str, operator: Callable[..., Any]) -> None:
        self.role, self._operator, self.wanted = role, operator, _open_arguments(operator)
        self.tell: Callable[[Floats], None] | None = getattr(operator, "tell", None)

    def call(self, *arguments: Any, offered: dict[str, Any]) -> Any:
        return self._operator(*arguments, **{k: offered[k] for k in offered if k in self.wanted})

    def rows(self, limit: int, *arguments: Any, size: int | None = None) -> Ints:
        """For a part that chooses among `limit` individuals."""
        rows = np.asarray(self._operator(*arguments))
        fits = rows.ndim == 1 and rows.dtype.kind in "iu" and len(rows) == (size or len(rows)) > 0
        if not (fits and lowest(rows) >= 0 and highest(rows) < limit):
            amount = size or "some"
            raise RunFailedError(
                f"The {self.role} must return {amount} whole numbers from 0 to {limit - 1}, but "
                f"returned {rows!r:.60}."
            )
        return rows


class Parts:
    """The parts of one run, by role: the user's, or else the algorithm's own, or else None."""

    def __init__(self, given: Mapping[str, Operator | None], **own: Operator) -> None:
        operators = own | {role: x for role, x in given.items() if x is not None}
        parts = {role: Part(role, x) for role, x in operators.items()}
        self.mutation, self.crossover = parts["mutation"], parts["crossover"]
        self.selection, self.survival = parts.get("selection"), parts.get("survival")
        self.improve = parts.get("improve")
        self._adaptation, self._resize = operators.get("adaptation"), operators.get("resize")
        optional = getattr(self._adaptation, "optional", ())
        self._adaptable = self.mutation.wanted.union(self.crossover.wanted, optional)
        self._listeners = [part.tell for part in parts.values() if part.tell]
        self.learn = bool(self._listeners) or self._adaptation is not None

    def parameters(self, count: int, rng: Generator, problem: Problem) -> dict[str, Any]:
        """For the operators, in this generation. One value for each child becomes a column."""
        if self._adaptation is None:
            return {}
        given = self._adaptation(count, rng, problem)
        if not isinstance(given, dict):
            raise RunFailedError("The adaptation must return a dict, such as {'F': 0.5}.")
        for name in given:
            if name not in self._adaptable:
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
    try:
        X = np.asarray(returned)
    except ValueError:  # Such as a solution with its value.
        X = np.empty(len(returned))  # type: ignore[arg-type]
    if X.shape != shape:
        found = "None" if returned is None else f"shape {X.shape}"
        part = "local search" if role == "improve" else role
        raise RunFailedError(f"The {part} returned {found}, but it must return shape {shape}.")
    return X


def clipped(role: str, X: Solutions, problem: Problem) -> Solutions:
    """X itself where it is plainly within bounds."""
    if problem.surely_holds(X):
        return X
    if not np.isfinite(X).all():
        raise RunFailedError(f"The {role} overflowed or gave NaN.", status="invalid")
    return np.minimum(np.maximum(X, problem.xl), problem.xu)
