"""Results by algorithm and problem."""

from collections import defaultdict
from collections.abc import Container, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import pairwise

import numpy as np

from eet_bench.core.comparison import ComparisonRecord
from eet_bench.core.duels import Rules, rounding_error
from eet_bench.core.samples import on_shared_instances
from eet_bench.core.strata import Strata
from eet_bench.core.survival import median_time
from eet_bench.model.notes import Note, listed
from eet_bench.model.samples import Average, Floats, Sample, quantile


@dataclass(frozen=True, kw_only=True, eq=False)
class Grid:
    algorithms: tuple[str, ...]
    problems: tuple[str, ...]
    cells: Mapping[tuple[str, str], Sample]  # By (algorithm, problem). Some may be absent.
    rules: Mapping[str, Rules]  # By problem.
    paired: frozenset[str] = frozenset()
    average: Average = "median"
    families: Mapping[str, str] = field(default_factory=dict)  # As `families_of` gives them.
    is_penalized: bool = False  # Its censored times are penalties, which count as they are.
    not_applicable: frozenset[tuple[str, str]] = frozenset()  # The algorithm cannot take it.

    def as_judged(self) -> "Grid":
        """So that tables and ranks count a failed run as the verdicts do."""
        cells = {
            (name, problem): x.with_failures_as_misses(maximize=self.rules[problem].maximize)
            for (name, problem), x in self.cells.items()
            if x.has_finished_runs
        }
        return replace(self, cells={**self.cells, **cells})

    def complete(self) -> "Grid":
        """Only the problems on which every algorithm has a result."""
        kept = [
            p
            for p in self.problems
            if all(len(self.cells.get((a, p), ())) for a in self.algorithms)
        ]
        return replace(self, problems=tuple(kept))

    def is_covered(self, cells: Container[tuple[str, str]], problem: str) -> bool:
        return all((name, problem) in cells for name in self.algorithms)

    def first(self, runs: int) -> "Grid":
        return replace(self, cells={cell: sample[:runs] for cell, sample in self.cells.items()})

    def leveled(self) -> "Grid":
        """On each problem, only as many runs as the algorithm with the fewest has."""
        fewest = {p: min(len(self.cells[a, p]) for a in self.algorithms) for p in self.problems}
        cells = {(a, p): x[: fewest[p]] for (a, p), x in self.cells.items() if p in fewest}
        return replace(self, cells=cells)

    def scores(self, algorithm: str, problem: str) -> Floats:
        return self.cells[algorithm, problem].scores(maximize=self.rules[problem].maximize)

    def delta(self, a: str, b: str, problem: str) -> float:
        return delta_of(self.cells[a, problem], self.cells[b, problem], self.rules[problem])

    @cached_property
    def typical(self) -> Floats:
        """A row for each problem and a column for each algorithm. The grid must be complete."""
        values = [[self.center(a, p) for a in self.algorithms] for p in self.problems]
        return np.array(values).reshape(len(self.problems), len(self.algorithms))

    def center(self, algorithm: str, problem: str) -> float:
        sample, scores = self.cells[algorithm, problem], self.scores(algorithm, problem)
        if sample.censored.any() and not self.is_penalized:
            median = median_time(sample) if self.average == "median" else None  # No mean is known.
            return np.inf if median is None else median
        if self.average == "mean" or self.is_binary(problem):
            return mean_of(scores, sample.weights, maximize=self.rules[problem].maximize)
        return quantile(scores, 0.5, sample.weights)

    def is_binary(self, problem: str) -> bool:
        """Errors that are all 0 are no shares of successes."""
        if problem not in self._binary:
            own = [x for name in self.algorithms if (x := self.cells.get((name, problem)))]
            own = [x for x in own if x.has_finished_runs]
            self._binary[problem] = any(x.boolean or x.values.any() for x in own) and all(
                np.isin(x.values, (0, 1)).all() for x in own
            )
        return self._binary[problem]

    @cached_property
    def _binary(self) -> dict[str, bool]:
        return {}


def delta_of(a: Sample, b: Sample, rules: Rules) -> float:
    """Return Cliff's delta, within instances if both have them."""
    if a.instances is None or b.instances is None:
        return float(rules.net_wins(a, b).mean() / len(b))
    a, b = on_shared_instances(a, b)
    return Strata.of_instances(a, b, rules).delta if len(a) else 0.0


def mean_of(scores: Floats, weights: Floats | None = None, *, maximize: bool) -> float:
    """With infinities of both signs, the worse one prevails."""
    if (infinite := scores[np.isinf(scores)]).size:
        return float(infinite.min() if maximize else infinite.max())
    # A constant's mean must be that constant, or equal results would not tie.
    gaps = scores - scores[0]
    return float(scores[0] + np.sort(gaps / len(gaps) if weights is None else gaps * weights).sum())


def tied_within(values: Floats, rules: Rules) -> Floats:
    """Return one problem's values, with those that tie with a better one set to that."""
    tied, gaps = values.copy(), np.maximum(rules.tolerance * (1 - 1e-9), rounding_error(values))
    for better, worse in pairwise(np.argsort(-values if rules.maximize else values).tolist()):
        if np.isfinite(values[worse]) and abs(values[worse] - tied[better]) < gaps[worse]:
            tied[worse] = tied[better]
    return tied


def mean_warnings(grid: Grid, comparisons: Sequence[ComparisonRecord]) -> Iterator[str]:
    """A verdict counts wins, so beside a table of means it may seem to point the wrong way."""
    by_pair: dict[tuple[str, str], list[str]] = defaultdict(list)
    for x in comparisons if grid.average == "mean" else ():
        if x.verdict in ("better", "worse") and (x.a, x.problem) in grid.cells:
            winner, loser = (x.a, x.b) if x.verdict == "better" else (x.b, x.a)
            own, other = (grid.center(name, x.problem) for name in (winner, loser))
            trails = own < other if grid.rules[x.problem].maximize else own > other
            if trails and np.isfinite(own):  # Censored or failed runs leave no mean to compare.
                by_pair[winner, loser].append(x.problem)
    for (winner, loser), problems in by_pair.items():
        where = " on {problems}" if any(problems) else ""
        yield Note.of(
            f"{{winner}} wins more often than {{loser}}{where}, but has the worse mean: its losses "
            "are the larger. The verdict counts wins, and says nothing of the means.",
            winner=winner,
            loser=loser,
            problems=listed(problems, 4),
        )
