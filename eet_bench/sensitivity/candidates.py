"""One setting of one algorithm, with the runs that it has had."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from eet_bench.experimental.arena import Arena
from eet_bench.experimental.screening import ByProblem
from eet_bench.model.procedures import Procedure, results_of
from eet_bench.model.runs import RunResult, RunSpec, Setting
from eet_bench.model.samples import Floats, Sample
from eet_bench.model.seeds import derive_seed


@dataclass(slots=True, kw_only=True)
class Candidate:
    algorithm: str
    setting: Setting
    arenas: Sequence[Arena]
    stage: str
    seed: int
    stream: str = ""  # Candidates of one stream share seeds. Left out, the stage is the stream.
    skip: int = 0  # Where in a problem's list of instances to start.
    rounds: list[list[RunResult]] = field(default_factory=list)  # A run on each problem.

    def reach(self, rounds: int) -> Procedure[ByProblem]:
        """Bring it to this many runs on each problem."""
        owner = self.seed, self.algorithm, self.stream or self.stage
        specs = [
            RunSpec(
                algorithm=self.algorithm,
                problem=arena.problem,
                run=self.skip + run,
                seed=derive_seed(*owner, arena.problem, run),
                stage=self.stage,
                setting=self.setting,
            )
            for run in range(len(self.rounds) + 1, rounds + 1)
            for arena in self.arenas
        ]
        if specs:
            results, width = (yield from results_of(specs)), len(self.arenas)
            self.rounds += [results[at : at + width] for at in range(0, len(results), width)]
        return self.samples(slice(rounds))

    def samples(self, rounds: slice = slice(None)) -> ByProblem:
        return {
            arena.problem: arena.score([row[column] for row in self.rounds[rounds]])
            for column, arena in enumerate(self.arenas)
        }

    @property
    def results(self) -> list[RunResult]:
        return [result for row in self.rounds for result in row]


def mean_ranks(samples: Sequence[ByProblem], arenas: Sequence[Arena], *, by_seed: bool) -> Floats:
    """From 0 (best) to 1, for equally long samples. Ranks put problems of any scale on a par.

    With `by_seed`, runs are ranked only against those with the same number.
    """
    total = np.zeros(len(samples))
    for arena in arenas:
        pooled = Sample.join(*(sample[arena.problem] for sample in samples))
        rounds, rules = len(pooled) // len(samples), arena.policy.rules
        ranks = rules.ranks(pooled).reshape(len(samples), rounds) - 0.5
        ranks /= len(pooled)
        if by_seed:
            columns = [rules.ranks(pooled[run::rounds]) - 0.5 for run in range(rounds)]
            # Pooled ranks, which know how far apart results are, break the many ties.
            ranks = np.transpose(columns) / len(samples) * (1 - 1e-6) + ranks * 1e-6
        total += ranks.mean(axis=1)
    return total / len(arenas)
