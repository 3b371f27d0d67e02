"""Every figure of a tuning study comes from fresh seeds, since a tuner's best is partly luck."""

from abc import abstractmethod
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import replace
from itertools import starmap
from typing import TypeVar

import numpy as np

from eet_bench.core.analysis import Analysis
from eet_bench.core.comparison import ComparisonRecord
from eet_bench.core.recorder import Names
from eet_bench.core.samples import Samples
from eet_bench.core.verdict import Verdict
from eet_bench.experimental.family import Tested
from eet_bench.experimental.questions import OnSuite
from eet_bench.experimental.scored_problem import ScoredProblem
from eet_bench.experimental.screening import ByProblem
from eet_bench.experimental.stopping import Hypotheses, Judged
from eet_bench.experimental.stopping_plan import StoppingPlan
from eet_bench.model.numbers import listing
from eet_bench.model.procedures import Procedure, together
from eet_bench.model.samples import Sample
from eet_bench.model.steps import Evidence, Step
from eet_bench.sensitivity.candidates import PANEL, Candidate, on_panel
from eet_bench.sensitivity.effort import Effort
from eet_bench.suite.overall import FirstLook, Overall

Blocks = Sequence[ByProblem]  # Equally many fresh runs for each tuning.
_NO_VERDICT = {
    "tuned": "One tuning cannot show what tuning does in general, so there is no verdict.",
    "gain": "Tuning kept the default, so both sides are runs of it and the true delta is 0.",
}


def validate(pattern: Candidate, effort: Effort, *, whole: bool) -> Procedure[list[Candidate]]:
    """A candidate for each problem. Unless `whole`, it runs on the panel of instances only."""
    found = [replace(pattern, problems=[problem], rounds=[]) for problem in pattern.problems]
    if not whole:
        found = [replace(x, numbering=on_panel) for x in found]
    counts = (x.instances if whole else min(x.instances, PANEL) for x in pattern.problems)
    yield from together(
        [x.extend(effort.fresh_runs(n)) for x, n in zip(found, counts, strict=True)]
    )
    return found


def pooled(blocks: Blocks, problem: str) -> Sample:
    return Sample.join(*(block[problem] for block in blocks))


def changes(tuned: Blocks, untuned: Blocks, problems: Sequence[ScoredProblem]) -> Blocks:
    """What tuning added to the result, run by run. Less is better where it is so for results."""

    def change(after: ByProblem, before: ByProblem, problem: ScoredProblem) -> Sample:
        new, old = (
            x[problem.name].scores(maximize=problem.policy.maximize) for x in (after, before)
        )
        with np.errstate(invalid="ignore"):
            gaps = Sample.of(np.where(new == old, 0.0, new - old))
        return replace(gaps, instances=after[problem.name].instances)

    return [
        {problem.name: change(after, before, problem) for problem in problems}
        for after, before in zip(tuned, untuned, strict=True)
    ]


Doubt = Callable[[int, Names, Verdict], str]
T = TypeVar("T", bound=Tested)


class AfterTuning(Hypotheses[T]):
    """One stage's comparisons. One tuning is one datapoint.

    A further tuning serves every comparison, so all are judged at the look at which the last one
    settles. Their repeated p-values hold at any look.
    """

    stop_together = True

    def __init__(
        self,
        stage: str,
        rivals: Mapping[tuple[str, str], tuple[Blocks, Blocks]],
        problems: Sequence[ScoredProblem],
        stopping: StoppingPlan,
        doubt: Doubt | None = None,
    ) -> None:
        """The blocks of `rivals` may grow, as tunings are added."""
        self._stage, self._rivals, self._stopping, self._doubt = stage, rivals, stopping, doubt
        self._problems = {problem.name: problem for problem in problems}
        self.members = [Names(a, b, problem) for problem in self._scopes() for a, b in rivals]

    @abstractmethod
    def _scopes(self) -> Iterable[str]:
        """The problem that each comparison of a pair is named after."""

    def doubt(self, look: int, names: Names, verdict: Verdict) -> str:
        return self._doubt(look, names, verdict) if self._doubt else ""

    def _on_problem(self, look: int, names: Names) -> Analysis:
        problem, tunings = self._problems[names.problem], self._stopping.looks[look]
        own, other = (pooled(x[:tunings], problem.name) for x in self._rivals[names.a, names.b])
        in_pairs = tunings == 1 and problem.instances > 0
        # Every winner runs on every instance.
        policy = replace(problem.policy, paired=in_pairs, by_instance=True, shuffled=True)
        return Analysis(own, other, names, policy, clusters=tunings if tunings > 1 else 0)

    def _steps(self, found: Judged[T], samples: Samples) -> list[Step]:
        looks = found.looks if self._stopping.adaptive else ()
        return [self._design(samples), *looks, *found.sharing]

    def _design(self, samples: Samples) -> Step:
        if not samples.clusters:
            reason = (
                "These are fresh runs of one tuning's winner, so it is about that setting only."
            )
            return Step(node="design", choice="one_tuning", reason=reason)
        reason = (
            f"The winner of each of {samples.clusters} independent tunings had "
            f"{samples.sizes[0] // samples.clusters} fresh runs. One tuning counts as one "
            "datapoint, so the interval includes the variation between tunings."
        )
        if self._stopping.adaptive:
            reason += (
                f" Analyses were planned after {listing(list(map(str, self._stopping.looks)))} "
                f"tunings, and share alpha by {self._stopping.spending_name} spending."
            )
        return Step(node="design", choice="tunings_as_units", reason=reason)


class OnEachProblem(AfterTuning[Analysis]):
    def _scopes(self) -> Iterable[str]:
        return self._problems

    def analyze(self, look: int, names: Names) -> Analysis:
        return self._on_problem(look, names)

    def size(self, analysis: Analysis, units: int) -> Evidence:
        return {"runs": analysis.samples.sizes[0], "tunings": units}

    def conclude(
        self, judged: Mapping[Names, Judged[Analysis]], estimates: Collection[str] = ()
    ) -> list[ComparisonRecord]:
        """Those whose A is among `estimates` get no verdict, nor does any if the suite is asked."""

        def record(names: Names, x: Judged[Analysis]) -> ComparisonRecord:
            if names.a in estimates:
                return replace(x.analysis.estimate(_NO_VERDICT[self._stage]), stage=self._stage)
            if self._stopping.question == "overall":
                return replace(x.analysis.estimate(), stage=self._stage)
            steps = self._steps(x, x.analysis.samples)
            return x.analysis.conclude(
                x.significance, steps=steps, warnings=x.shortfalls, stage=self._stage
            )

        return list(starmap(record, judged.items()))


class OnAllProblems(AfterTuning[OnSuite]):
    def _scopes(self) -> Iterable[str]:
        return [""]

    def analyze(self, look: int, names: Names) -> OnSuite:
        return OnSuite(
            names, [self._on_problem(look, replace(names, problem=x)) for x in self._problems]
        )

    def size(self, analysis: OnSuite, units: int) -> Evidence:
        return {"runs": analysis.cells[0].samples.sizes[0], "tunings": units}

    def conclude(self, judged: Mapping[Names, Judged[OnSuite]]) -> list[Overall]:
        def overall(x: Judged[OnSuite]) -> Overall:
            samples = x.analysis.cells[0].samples
            found = x.analysis.conclude(x.significance, self._steps(x, samples))
            found = found.on_basis(shortfalls=tuple(x.shortfalls))
            if not x.look:
                return found
            first = self.analyze(0, x.analysis.names)
            return found.on_basis(
                first_look=FirstLook(first.cells[0].samples.sizes[0], first.deltas)
            )

        return list(map(overall, judged.values()))
