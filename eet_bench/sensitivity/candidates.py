"""One setting of one algorithm, with the runs that it has had."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial

from eet_bench.experimental.scored_problem import ScoredProblem
from eet_bench.experimental.screening import LOOKS, ByProblem
from eet_bench.model.procedures import Procedure, results_of
from eet_bench.model.runs import RunResult, RunSpec, Setting
from eet_bench.model.samples import Sample
from eet_bench.model.seeds import derive_seed, digest

# (problem, round from 0) -> the run's number, from 1, which decides its instance
Numbering = Callable[[ScoredProblem, int], int]
PANEL = LOOKS[-1]  # The instances on which a landscape is explored: the first of the shuffle.


def in_order(problem: ScoredProblem, round_: int) -> int:
    return round_ + 1


def on_panel(problem: ScoredProblem, round_: int) -> int:
    passes, place = divmod(round_, min(problem.instances, PANEL) or 1)
    return passes * (problem.instances or 1) + place + 1


def shuffled(problems: Sequence[ScoredProblem], *identity: object) -> Numbering:
    """An order of the instances that is this identity's own."""
    orders = {
        x.name: sorted(range(x.instances or 1), key=partial(digest, *identity, x.name))
        for x in problems
    }

    def number(problem: ScoredProblem, round_: int) -> int:
        order = orders[problem.name]
        passes, place = divmod(round_, len(order))
        return passes * len(order) + order[place] + 1

    return number


@dataclass(slots=True, kw_only=True)
class Candidate:
    algorithm: str
    setting: Setting
    problems: Sequence[ScoredProblem]
    stage: str
    seed: int
    stream: str = ""  # Candidates of one stream share seeds. Left out, the stage is the stream.
    numbering: Numbering = in_order
    skipped: int = 0  # Rounds of the stream that went by before its first.
    rounds: list[list[RunResult]] = field(default_factory=list)  # A run on each problem.

    def reach(self, rounds: int) -> Procedure[ByProblem]:
        """Bring it to this many runs on each problem."""
        yield from self.extend(rounds)
        return self.samples(slice(rounds))

    def extend(self, rounds: int, caps: Mapping[str, float] | None = None) -> Procedure[None]:
        """`caps` are the seconds after which its new runs are cut off, by problem."""
        if specs := self.specs(range(len(self.rounds), rounds)):
            specs = [replace(x, cap=caps.get(x.problem)) for x in specs] if caps else specs
            results, width = (yield from results_of(specs)), len(self.problems)
            self.rounds += [results[at : at + width] for at in range(0, len(results), width)]

    def specs(self, rounds: range) -> list[RunSpec]:
        owner = self.seed, self.algorithm, self.stream or self.stage
        return [
            RunSpec(
                algorithm=self.algorithm,
                problem=problem.name,
                run=self.numbering(problem, self.skipped + round_),
                seed=derive_seed(*owner, problem.name, self.skipped + round_ + 1),
                stage=self.stage,
                setting=self.setting,
            )
            for round_ in rounds
            for problem in self.problems
        ]

    def samples(self, rounds: slice = slice(None)) -> ByProblem:
        return scored([self], rounds)

    @property
    def results(self) -> list[RunResult]:
        return [result for row in self.rounds for result in row]


def scored(candidates: Sequence[Candidate], rounds: slice = slice(None)) -> ByProblem:
    places = [(x, n) for x in candidates for n in range(len(x.rounds))[rounds]]

    def sample(column: int, problem: ScoredProblem) -> Sample:
        results = [x.rounds[n][column] for x, n in places]
        return problem.score(results, [x.numbering(problem, x.skipped + n) for x, n in places])

    return {x.name: sample(column, x) for column, x in enumerate(candidates[0].problems)}
