"""Which part of a variant helps: it meets itself with one setting put back, for each setting."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TypeVar

from eet_bench.core.comparison import ComparisonRecord
from eet_bench.experimental.audit import BrokenAlgorithmError
from eet_bench.experimental.findings import AblatedSetting, Ablation
from eet_bench.experimental.scored_problem import ScoredProblem
from eet_bench.experimental.sequential import Experiment, experiment
from eet_bench.experimental.sharding import experiment_shard
from eet_bench.experimental.stopping_plan import StoppingPlan
from eet_bench.model.notes import Note, listed, on_problem
from eet_bench.model.procedures import Procedure, Shard
from eet_bench.suite.overall import Overall

T = TypeVar("T")
STAGE = "ablation"


@dataclass(frozen=True, slots=True, kw_only=True)
class AblationStudy:
    """Its runs are its own: those that made a variant look good would flatter its parts too."""

    parts: Sequence[AblatedSetting]
    problems: Sequence[ScoredProblem]
    stopping: StoppingPlan
    seed: int

    def run(self) -> Procedure[tuple[list[list[Ablation]], list[str]]]:
        """Return the verdicts under each measure, and warnings."""
        done, warnings = yield from self._without_broken(
            lambda pairs: experiment(
                pairs, self.problems, self.stopping, seed=self.seed, stage=STAGE
            )
        )
        if done is None:
            return [[] for _ in range(1 + len(self.problems[0].others))], warnings
        failures = Counter[str]()
        for (name, _), runs in done.runs.items():
            failures[name] += sum(run.failed for run in runs)
        if failed := listed(
            Note.of(f"{n:,} of {{name}}", name=x) for x, n in failures.items() if n
        ):
            warnings.append(Note.of("In the ablation, failed runs rank last: {runs}.", runs=failed))
        return [self._verdicts(x) for x in (done, *done.others)], warnings

    def _verdicts(self, done: Experiment) -> list[Ablation]:
        parts = {part.name: part for part in self.parts}
        found: Sequence[Overall | ComparisonRecord] = done.overall or done.comparisons
        return [
            Ablation(
                algorithm=x.a,
                setting=parts[x.b].setting,
                value=parts[x.b].value,
                put_back_to=parts[x.b].put_back_to,
                verdict=x.verdict,
                delta=x.delta,
                delta_ci=x.delta_ci,
                p_value=x.p_value,
                runs=next(len(own) for (name, _), own in done.runs.items() if name == x.b),
            )
            for x in found
        ]

    def run_shard(self, shard: Shard) -> Procedure[None]:
        yield from self._without_broken(
            lambda pairs: experiment_shard(
                pairs, self.problems, self.stopping, shard, seed=self.seed, stage=STAGE
            )
        )

    def _without_broken(
        self, conduct: Callable[[list[tuple[str, str]]], Procedure[T]]
    ) -> Procedure[tuple[T | None, list[str]]]:
        """Only running it shows that a user's code refuses some mix of settings."""
        parts, warnings = {part.name: part for part in self.parts}, list[str]()
        while parts:
            try:
                return (
                    yield from conduct([(x.algorithm, x.name) for x in parts.values()])
                ), warnings
            except BrokenAlgorithmError as error:
                first = error.specs[0]
                if first.algorithm not in parts:
                    raise
                reason = f"its first runs{on_problem(first.problem)} all failed ({error.cause})."
                warnings.append(parts.pop(first.algorithm).obstacle(reason))
        return None, warnings
