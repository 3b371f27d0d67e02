"""Differential evolution (Storn and Price, 1997)."""

import re
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.random import Generator

from eet_bench.model.samples import Bools, Ints, Solutions
from eet_bench.optimizers.builtin.operators import Operator, Parts, clipped, shaped
from eet_bench.optimizers.builtin.population import Population, Problem, sample

VARIANTS = "DE/(rand|best|current-to-best)/(1|2)/(bin|exp)"


@dataclass(frozen=True, slots=True)
class Variant:
    base: str
    differences: int
    crossover: str

    @classmethod
    def named(cls, name: str) -> Self:
        if not (match := re.fullmatch(VARIANTS, name)):
            raise ValueError(name)
        return cls(match[1], int(match[2]), match[3])

    @property
    def others(self) -> int:
        """How many random individuals go into a donor."""
        return 2 * self.differences + (self.base == "rand")

    def donors(
        self,
        X: Solutions,
        rng: Generator,
        problem: Problem,
        F: float,
        guides: Solutions | None = None,
    ) -> Solutions:
        """`guides` stand in for the random base, or for the best individual."""
        drawn = X.take(_others(len(X), self.others, rng), axis=0)
        steps = sum(drawn[2 * n] - drawn[2 * n + 1] for n in range(self.differences))
        if guides is None:
            guides = drawn[-1] if self.base == "rand" else X[0]
        if self.base == "current-to-best":
            return np.asarray(X + F * (guides - X) + F * steps)
        return np.asarray(guides + F * steps)

    def cross(
        self, A: Solutions, B: Solutions, rng: Generator, problem: Problem, CR: float
    ) -> Solutions:
        return np.where(self.inherited(len(A), problem.n_var, rng, CR), B, A)

    def inherited(self, size: int, width: int, rng: Generator, CR: float) -> Bools:
        """The genes that come from the donor: at least one in each row."""
        places = (np.arange(width) - (width * rng.random((size, 1))).astype(int)) % width
        chosen = rng.random((size, width)) < CR
        if self.crossover == "bin":
            return np.asarray(chosen | (places == 0))
        return np.asarray(places <= chosen[:, 1:].cumprod(axis=1).sum(axis=1, keepdims=True))


def _others(size: int, amount: int, rng: Generator) -> Ints:
    """A column for each individual: so many others, all different."""
    offsets = (rng.random((amount, size)) * (size - 1 - np.arange(amount))[:, None]).astype(int)
    for earlier in reversed(range(amount - 1)):  # Each draw was among those not drawn before.
        offsets[earlier + 1 :] += offsets[earlier + 1 :] >= offsets[earlier]
    return np.asarray((offsets + np.arange(1, size + 1)) % size)


def de(
    problem: Problem,
    rng: Generator,
    *,
    pop_size: int = 100,
    variant: str = "DE/rand/1/bin",
    F: float = 0.5,
    CR: float = 0.9,
    **given: Operator | None,
) -> None:
    rule = Variant.named(variant)
    parts = Parts(given, mutation=rule.donors, crossover=rule.cross)
    evolve(problem, rng, parts, pop_size, rule.others + 1, F=F, CR=CR)


def evolve(
    problem: Problem, rng: Generator, parts: Parts, pop_size: int, least: int, F: float, CR: float
) -> None:
    """Each individual is crossed with a donor, and stays only if it beats that trial."""
    population = Population.of(sample(pop_size, rng, problem).astype(float), problem)
    while True:
        size = parts.size(pop_size, least, problem)
        population = population.refilled(size, rng, problem)
        X = population.X
        offered: dict[str, Any] = {"F": F, "population": X} | parts.parameters(size, rng, problem)
        if parts.selection:
            chosen = parts.selection.rows(size, population, size, rng, problem, size=size)
            offered["guides"] = X.take(chosen, axis=0)
        mutated = parts.mutation.call(X.copy(), rng, problem, offered=offered)
        donors = shaped("mutation", mutated, X.shape)
        offered.setdefault("CR", CR)  # Only now, since it is not for the mutation.
        crossed = np.asarray(parts.crossover.call(X.copy(), donors, rng, problem, offered=offered))
        tried = shaped("crossover", crossed[0] if crossed.ndim == 3 else crossed, X.shape)
        if (inside := clipped("mutation", tried, problem)) is not tried:
            # Clipping would pile solutions up on the bounds, so a stray gene goes halfway there.
            tried = np.where(tried == inside, tried, (X + inside) * 0.5)
        trials = Population.of(tried, problem)
        if parts.learn:
            parts.tell(trials.gains_over(population))
        if parts.survival:
            kept = parts.survival.rows(2 * size, population, trials, rng, problem)
            population = (population + trials)[kept]
        else:
            population = population.or_else(trials)
