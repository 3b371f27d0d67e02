"""pycma's CMA-ES, with IPOP (Auger and Hansen, 2005) or BIPOP (Hansen, 2009) restarts."""

import math

import numpy as np
from numpy.random import Generator

from eet_bench.optimizers.builtin.population import Problem

RESTARTS = ("ipop", "bipop", "none")
_MOST_DOUBLINGS = 9


def usual_size(dimension: int) -> int:
    return 4 + int(3 * math.log(dimension))


def cmaes(
    problem: Problem,
    rng: Generator,
    *,
    restarts: str = "ipop",
    sigma: float = 0.3,
    pop_size: int | None = None,
) -> None:
    """`sigma` is a share of each variable's range."""
    usual = pop_size or usual_size(problem.n_var)
    _search(problem, rng, usual, sigma)
    doublings, spent_large, spent_small = 0, problem.evaluations, 0
    while restarts != "none":
        before, large = problem.evaluations, 2 ** min(doublings + 1, _MOST_DOUBLINGS)
        if restarts == "bipop" and doublings and spent_small < spent_large:
            size, step = rng.random(2)
            small = int(usual * (large / 2) ** size**2)
            _search(problem, rng, small, sigma * 10 ** (-2 * step), spent_large / 2)
            spent_small += problem.evaluations - before
        else:
            _search(problem, rng, usual * large, sigma)
            doublings, spent_large = doublings + 1, spent_large + problem.evaluations - before


def _search(
    problem: Problem, rng: Generator, size: int, sigma: float, most: float = math.inf
) -> None:
    """In the unit box, so that variables of unlike range start with like steps."""
    import cma

    options = {
        "bounds": [0, 1],
        "popsize": size,
        "maxfevals": most,
        "randn": lambda *shape: rng.standard_normal(shape),
        "seed": math.nan,
        "verbose": -9,
        "signals_filename": "",
    }
    search = cma.CMAEvolutionStrategy(rng.random(problem.n_var), sigma, options)
    while not (search.countiter and search.stop()):
        unit = search.ask()
        costs, violations = problem.assess(problem.xl + (problem.xu - problem.xl) * np.array(unit))
        if violations.any() or not np.isfinite(costs).all():  # CMA-ES needs only their order.
            # The level moves, or equal ranks in each generation would look like convergence.
            costs = (np.lexsort((costs, violations)).argsort() - problem.evaluations).astype(float)
        search.tell(unit, costs.tolist())
