"""Differential evolution (Storn and Price, 1997)."""

import re
from dataclasses import dataclass
from functools import partial
from typing import Self

import numpy as np
from numpy.random import Generator

from eet_bench.metaheuristics.operators import Mutation, clipped, shaped, wants, with_population
from eet_bench.metaheuristics.population import Population, Problem, sample
from eet_bench.model.samples import Bools, Ints, Solutions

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

    def donors(self, X: Solutions, rng: Generator, problem: Problem, F: float) -> Solutions:
        drawn = X.take(_others(len(X), self.others, rng), axis=0)
        steps = sum(drawn[2 * n] - drawn[2 * n + 1] for n in range(self.differences))
        if self.base == "current-to-best":
            return np.asarray(X + F * (X[0] - X) + F * steps)
        return np.asarray((drawn[-1] if self.base == "rand" else X[0]) + F * steps)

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
    mutation: Mutation | None = None,
) -> None:
    """`mutation` takes the population, best first, and returns a donor for each individual."""
    rule = Variant.named(variant)
    mutation = mutation or rule.donors
    mutate = with_population(partial(mutation, F=F) if wants(mutation, "F") else mutation)
    targets, trials = np.arange(pop_size), np.arange(pop_size, 2 * pop_size)
    population = Population.of(sample(pop_size, rng, problem).astype(float), problem)
    while True:
        population = population.best(pop_size)
        X = population.X
        donors = shaped("mutation", mutate(X.copy(), rng, problem, population=X), X.shape)
        tried = np.where(rule.inherited(pop_size, problem.n_var, rng, CR), donors, X)
        if (inside := clipped("mutation", tried, problem)) is not tried:
            # Clipping would pile solutions up on the bounds, so a stray gene goes halfway there.
            tried = np.where(tried == inside, tried, (X + inside) * 0.5)
        both = population + Population.of(tried, problem)
        population = both[np.where(both.beats(targets, trials), targets, trials)]
