"""NSGA-II's order of a population (Deb et al., 2002): by front, and then by crowding distance."""

from dataclasses import dataclass, field

import numpy as np

from eet_bench.model.samples import Bools, Floats, Ints
from eet_bench.optimizers.builtin.population import Population


@dataclass(slots=True, eq=False)
class ParetoPopulation(Population):
    """Its costs have a column for each objective."""

    crowding: Floats = field(default_factory=lambda: np.zeros(0))  # Set by `best`.

    def best(self, size: int) -> "ParetoPopulation":
        import moocore

        feasible = np.flatnonzero((self.violations == 0) & np.isfinite(self.costs).all(axis=1))
        ranks, crowding = np.full(len(self.X), len(self.X)), np.zeros(len(self.X))
        if len(feasible):
            costs = self.costs[feasible]
            ranks[feasible] = own = moocore.pareto_rank(costs)
            crowding[feasible] = crowding_distances(costs, own)
        rows = np.lexsort((-crowding, ranks, self.violations))[:size]
        X = self.X.take(rows, axis=0)
        X.flags.writeable = False  # Users' operators see it.
        return ParetoPopulation(X, self.costs[rows], self.violations[rows], crowding[rows])

    def beats(self, these: Ints, those: Ints) -> Bools:
        """By violation, then by dominance, then by crowding distance."""
        lead = _dominance(self.costs[these], self.costs[those])
        wins = np.where(lead != 0, lead > 0, self.crowding[these] > self.crowding[those])
        own, other = self.violations[these], self.violations[those]
        return np.where(own == other, wins, own < other)

    def gains_over(self, parents: Population) -> Floats:
        """Row by row: 1 if it is less infeasible or dominates, -1 for the reverse, and else 0."""
        own, other = self.violations, parents.violations
        lead = _dominance(self.costs, parents.costs)
        return np.where(own == other, lead, np.where(own < other, 1.0, -1.0))


def _dominance(these: Floats, those: Floats) -> Ints:
    return np.subtract((these < those).any(axis=1), (these > those).any(axis=1), dtype=np.int64)


def crowding_distances(costs: Floats, ranks: Ints) -> Floats:
    """Return each point's within its own front, for all the fronts at once."""
    sizes = np.bincount(ranks)
    last = np.cumsum(sizes)[sizes > 0] - 1
    sizes = sizes[sizes > 0]
    first, total = last + 1 - sizes, np.zeros(len(costs))
    for values in costs.T:
        order = np.lexsort((values, ranks))
        ordered, gaps = values[order], np.zeros(len(values))
        extents = ordered[last] - ordered[first]
        gaps[1:-1] = ordered[2:] - ordered[:-2]
        gaps /= np.where(extents > 0, extents, 1).repeat(sizes)
        gaps[first] = gaps[last] = np.inf
        total[order] += gaps
    return total
