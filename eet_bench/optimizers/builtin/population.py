"""What the built-in optimisers need of a problem, and solutions with their results."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Protocol, Self

import numpy as np
from numpy.random import Generator

from eet_bench.model.extremes import highest, lowest
from eet_bench.model.samples import Bools, Floats, Ints, Solutions


class Problem(Protocol):
    n_var: int
    n_obj: int
    xl: Floats
    xu: Floats
    encoding: str

    @property
    def evaluations(self) -> int: ...

    @property
    def budget(self) -> int: ...

    @property
    def spent(self) -> float:
        """The share of the budget, from 0 to 1."""

    def surely_holds(self, X: Solutions) -> bool:
        """If so, every value is finite and within bounds. If not, it may still be."""

    def hold_population(self, X: Callable[[], Solutions]) -> None: ...

    def assess(self, X: Solutions) -> tuple[Floats, Floats]:
        """Costs and violations. Ends the run, by raising, once the budget is spent."""


def sample(size: int, rng: Generator, problem: Problem) -> Solutions:
    """Uniform over the legal solutions."""
    shape = size, problem.n_var
    if problem.encoding == "permutation":
        return rng.permuted(np.broadcast_to(np.arange(problem.n_var), shape), axis=1)
    if problem.encoding == "binary":
        return rng.random(shape) < 0.5
    if problem.encoding == "integer":
        return rng.integers(problem.xl.astype(int), problem.xu.astype(int), shape, endpoint=True)
    return problem.xl + (problem.xu - problem.xl) * rng.random(shape)


@dataclass(slots=True, eq=False)
class Population:
    X: Solutions
    costs: Floats
    violations: Floats

    @classmethod
    def of(cls, X: Solutions, problem: Problem) -> Self:
        return cls(X, *problem.assess(X))

    def __getitem__(self, rows: Ints) -> "Population":
        return type(self)(self.X.take(rows, axis=0), self.costs[rows], self.violations[rows])

    def __add__(self, other: "Population") -> "Population":
        return type(self)(
            np.concatenate((self.X, other.X)),
            np.concatenate((self.costs, other.costs)),
            np.concatenate((self.violations, other.violations)),
        )

    def best(self, size: int) -> "Population":
        """Best first: by violation, then by cost, then by age."""
        found = self[np.lexsort((self.costs, self.violations))[:size]]
        found.X.flags.writeable = False  # Users' operators see it.
        return found

    def refilled(self, size: int, rng: Generator, problem: Problem) -> "Population":
        """The best so many, with random newcomers if there are too few."""
        if (lacking := size - len(self.X)) <= 0:
            return self.best(size)
        newcomers = sample(lacking, rng, problem).astype(self.X.dtype)
        return (self + Population.of(newcomers, problem)).best(size)

    def gains_over(self, parents: "Population") -> Floats:
        """Row by row: the fall in violation, or where that is the same, in cost."""
        with np.errstate(invalid="ignore"):
            gains = parents.costs - self.costs
            if np.count_nonzero(differ := self.violations != parents.violations):
                gains = np.where(differ, parents.violations - self.violations, gains)
        if math.isfinite(highest(gains) - lowest(gains)):
            return gains
        return np.clip(np.nan_to_num(gains), -1e150, 1e150)

    def or_else(self, others: "Population") -> "Population":
        """Row by row: this one's individual where it is the better, and else the other's."""
        stays, violations = self.costs < others.costs, self.violations
        if np.count_nonzero(differ := violations != others.violations):
            stays = np.where(differ, violations < others.violations, stays)
            violations = np.where(stays, violations, others.violations)
        X = np.where(stays[:, None], self.X, others.X)
        return Population(X, np.where(stays, self.costs, others.costs), violations)

    def beats(self, these: Ints, those: Ints) -> Bools:
        own, other = self.violations[these], self.violations[those]
        return np.where(own == other, self.costs[these] < self.costs[those], own < other)
