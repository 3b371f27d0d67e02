"""What expressions are made of.

An expression is a number, a leaf's name, or (an operation's name, expression, expression). The
types let points be subtracted and moved but never scaled, so no expression can favour the origin.
"""

import operator
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

Kind = Literal["point", "step", "number"]
Expression = float | str | tuple[str, "Expression", "Expression"]

CONSTANT = "constant"  # Stands for any number in a list of primitives.


@dataclass(frozen=True, slots=True)
class Scene:
    X: NDArray[Any]
    rng: Generator
    problem: Any
    population: NDArray[Any]  # Best first.


@dataclass(frozen=True, slots=True)
class Leaf:
    kind: Kind
    meaning: str
    source: str  # `value` in Python, for designed.py.
    value: Callable[[Scene], Any]

    @property
    def is_random(self) -> bool:
        """If so, each occurrence is a draw of its own."""
        return "rng." in self.source


@dataclass(frozen=True, slots=True)
class Operation:
    kind: Kind
    takes: tuple[Kind, Kind]
    symbol: str
    apply: Callable[[Any, Any], Any]


LEAVES = {
    "current": Leaf("point", "the individual being varied", "X", lambda s: s.X),
    "best": Leaf(
        "point",
        "the best individual",
        "population[:1].repeat(len(X), axis=0)",
        lambda s: s.population[:1].repeat(len(s.X), axis=0),
    ),
    "top": Leaf(
        "point",
        "a random one of the best fifth",
        "population[rng.integers(1 + (len(population) - 1) // 5, size=len(X))]",
        lambda s: s.population[s.rng.integers(1 + (len(s.population) - 1) // 5, size=len(s.X))],
    ),
    "random": Leaf(
        "point",
        "a random individual",
        "population[rng.integers(len(population), size=len(X))]",
        lambda s: s.population[s.rng.integers(len(s.population), size=len(s.X))],
    ),
    "gauss": Leaf(
        "step",
        "Gaussian noise, scaled to a tenth of each range",
        "(problem.xu - problem.xl) / 10 * rng.standard_normal(X.shape)",
        lambda s: (s.problem.xu - s.problem.xl) / 10 * s.rng.standard_normal(s.X.shape),
    ),
    "cauchy": Leaf(
        "step",
        "Cauchy noise, scaled to a tenth of each range",
        "(problem.xu - problem.xl) / 10 * rng.standard_cauchy(X.shape)",
        lambda s: (s.problem.xu - s.problem.xl) / 10 * s.rng.standard_cauchy(s.X.shape),
    ),
    "spent": Leaf(
        "number",
        "the share of the budget that is spent",
        "problem.evaluations / problem.budget",
        lambda s: np.float64(s.problem.evaluations / s.problem.budget),
    ),
    "left": Leaf(
        "number",
        "the share of the budget that is left",
        "1 - problem.evaluations / problem.budget",
        lambda s: np.float64(1 - s.problem.evaluations / s.problem.budget),
    ),
    "uniform": Leaf(
        "number",
        "a number from 0 to 1 for each individual",
        "rng.random((len(X), 1))",
        lambda s: s.rng.random((len(s.X), 1)),
    ),
    "mask": Leaf(
        "number",
        "1 for about one gene of each individual, and 0 for the rest",
        "1.0 * (rng.random(X.shape) < 1 / problem.n_var)",
        lambda s: 1.0 * (s.rng.random(s.X.shape) < 1 / s.problem.n_var),
    ),
}

OPERATIONS = {
    "move": Operation("point", ("point", "step"), "+", operator.add),
    "difference": Operation("step", ("point", "point"), "-", operator.sub),
    "scale": Operation("step", ("number", "step"), "*", operator.mul),
    "sum": Operation("step", ("step", "step"), "+", operator.add),
    "plus": Operation("number", ("number", "number"), "+", operator.add),
    "times": Operation("number", ("number", "number"), "*", operator.mul),
    "over": Operation("number", ("number", "number"), "/", operator.truediv),
}

PRIMITIVES = (*LEAVES, CONSTANT, *OPERATIONS)
