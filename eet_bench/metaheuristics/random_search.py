"""Uniform sampling, which anything should beat."""

from numpy.random import Generator

from eet_bench.metaheuristics.population import Problem, sample

_AT_ONCE = 100


def random_search(problem: Problem, rng: Generator) -> None:
    while True:
        problem.assess(sample(_AT_ONCE, rng, problem))
