"""A mutation for eet:de, found by `eet design`. The report says how it fared.

Name it in a config as params.mutation = { use = "designed.py:mutate" }.
"""


def mutate(X, rng, problem, population=None):
    """X has a row for each individual to vary, and `population` is sorted best first."""
    population = X if population is None else population
    # A random one of the best fifth.
    top = population[rng.integers(1 + (len(population) - 1) // 5, size=len(X))]
    # The share of the budget that is left.
    left = 1 - problem.evaluations / problem.budget
    # Gaussian noise, scaled to a tenth of each range.
    gauss1 = (problem.xu - problem.xl) / 10 * rng.standard_normal(X.shape)
    gauss2 = (problem.xu - problem.xl) / 10 * rng.standard_normal(X.shape)
    varied = top + left * gauss1 + left * gauss2
    return varied
