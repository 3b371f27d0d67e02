"""Results by algorithm and problem."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal

import numpy as np

from eet_bench.core.duels import Rules
from eet_bench.core.survival import median_time
from eet_bench.model.samples import Floats, Sample, quantile

Average = Literal["median", "mean"]


@dataclass(frozen=True, kw_only=True, eq=False)
class Grid:
    algorithms: tuple[str, ...]
    problems: tuple[str, ...]
    cells: Mapping[tuple[str, str], Sample]  # By (algorithm, problem). Some may be absent.
    rules: Mapping[str, Rules]  # By problem.
    paired: frozenset[str] = frozenset()
    average: Average = "median"

    def complete(self) -> "Grid":
        """Only the problems on which every algorithm has a result."""
        kept = [
            p
            for p in self.problems
            if all(len(self.cells.get((a, p), ())) for a in self.algorithms)
        ]
        return replace(self, problems=tuple(kept))

    def first(self, runs: int) -> "Grid":
        return replace(self, cells={cell: sample[:runs] for cell, sample in self.cells.items()})

    def leveled(self) -> "Grid":
        """On each problem, only as many runs as the algorithm with the fewest has."""
        fewest = {p: min(len(self.cells[a, p]) for a in self.algorithms) for p in self.problems}
        return replace(self, cells={(a, p): x[: fewest[p]] for (a, p), x in self.cells.items()})

    def scores(self, algorithm: str, problem: str) -> Floats:
        return self.cells[algorithm, problem].scores(maximize=self.rules[problem].maximize)

    @cached_property
    def typical(self) -> Floats:
        """A row for each problem and a column for each algorithm. The grid must be complete."""
        values = [[self.center(a, p) for a in self.algorithms] for p in self.problems]
        return np.array(values).reshape(len(self.problems), len(self.algorithms))

    def center(self, algorithm: str, problem: str) -> float:
        sample, scores = self.cells[algorithm, problem], self.scores(algorithm, problem)
        if sample.censored.any():
            median = median_time(sample)
            return np.inf if median is None else median
        if self.average == "mean" or self.is_binary(problem):
            return mean_of(scores, maximize=self.rules[problem].maximize)
        return quantile(scores, 0.5)

    def is_binary(self, problem: str) -> bool:
        return problem in self._binary

    @cached_property
    def _binary(self) -> set[str]:
        problems = set(self.problems)
        return problems - {
            p for (_, p), x in self.cells.items() if not np.isin(x.values, (0, 1)).all()
        }


def mean_of(scores: Floats, *, maximize: bool) -> float:
    """With infinities of both signs, the worse one prevails."""
    if (infinite := scores[np.isinf(scores)]).size:
        return float(infinite.min() if maximize else infinite.max())
    # A constant's mean must be that constant, or equal results would not tie.
    return float(scores[0] + np.sort((scores - scores[0]) / len(scores)).sum())
