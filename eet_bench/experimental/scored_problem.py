"""A problem, with how runs on it are scored and judged."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field

from eet_bench.core.policy import Policy
from eet_bench.model.budget import UNLIMITED, Budget
from eet_bench.model.published import PublishedRuns
from eet_bench.model.runs import RunResult
from eet_bench.model.samples import Average, Sample


@dataclass(frozen=True, slots=True, kw_only=True)
class ScoredProblem:
    name: str
    # (results, the number of each run from 1) -> their values, with their instances
    score: Callable[[Sequence[RunResult], Sequence[int]], Sample]
    policy: Policy
    budget: Budget = UNLIMITED
    unsuited: frozenset[str] = frozenset()  # The algorithms that cannot take it.
    # By algorithm: runs that were made elsewhere, each with its score.
    published: Mapping[str, tuple[PublishedRuns, Sample]] = field(default_factory=dict)
    stochastic: frozenset[str] = frozenset()  # Those whose runs count once if they are equal.
    # Whether a run's value is the optimum, or the best known one.
    is_solved_by: Callable[[RunResult], bool] = lambda run: False
    instances: int = 0  # How many it has, if several.
    average: Average = "median"  # By which results are summed up.
    penalizes: bool = False  # A run that passes the timeout counts as a long time.
    others: Sequence["ScoredProblem"] = ()  # The same problem under each further measure.

    @property
    def searches_mean(self) -> bool:
        """Whether a search goes by means, and not by ranks."""
        return self.average == "mean"

    def without_unsolved(self, runs: Sequence[RunResult]) -> list[RunResult]:
        """Return them but for the timeouts, if those are results and not failures."""
        return [run for run in runs if not (self.penalizes and run.status == "timeout")]


def by_other_measures(problems: Sequence[ScoredProblem]) -> list[Sequence[ScoredProblem]]:
    """Return, for each further measure, all the problems under it."""
    return list(zip(*(problem.others for problem in problems), strict=True))
