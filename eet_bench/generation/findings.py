"""The results of an operator search."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, Self

from eet_bench.core.comparison import ComparisonRecord
from eet_bench.generation.primitives import Expression
from eet_bench.model.json import to_json, unlisted
from eet_bench.model.runs import RunResult, Setting

DESIGNED = "designed"  # The name of the algorithm that has the new operator.
TREE = "mutation.tree"  # The parameter that holds it.
TRIAL_RUNS = 2  # Of the baseline on each problem, before the search.


@dataclass(frozen=True, slots=True)
class Spent:
    runs: int
    evaluations: int
    seconds: float = unlisted(float)  # Kept out of JSON, which repeats exactly.

    @classmethod
    def on(cls, results: Iterable[RunResult]) -> Self:
        runs = list(results)
        return cls(len(runs), sum(x.evaluations or 0 for x in runs), sum(x.seconds for x in runs))


@dataclass(frozen=True, slots=True, kw_only=True)
class Designed:
    improved: bool  # Better on at least one held-out problem.
    conclusion: str = ""  # `report` fills it in.
    expression: Expression
    formula: str
    baseline_params: Setting  # As tuned.
    candidates: int
    failed_candidates: int
    training: list[ComparisonRecord]  # On fresh seeds.
    training_delta: float  # The mean over problems.
    held_out_delta: float
    gap: float
    cost: dict[str, Spent]  # Of the pilot, search, tuning and validation, and the total.
    scores: list[float] = unlisted(list)  # Of each candidate.
    winner: int = unlisted(int)  # Its place among the scores.

    def to_dict(self) -> dict[str, Any]:
        return dict(to_json(self)) | {"training": [found.to_dict() for found in self.training]}
