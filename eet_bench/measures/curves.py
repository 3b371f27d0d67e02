"""The curves of a study's own runs. A trace is read when its curve is asked for."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from eet_bench.measures.scoring import Scorer
from eet_bench.model.curves import Curve, Curves
from eet_bench.model.runs import RunResult, instance_of
from eet_bench.problems.facts import ProblemFacts


def curves_of(
    runs: Mapping[tuple[str, str], Sequence[RunResult]],
    scorers: Mapping[str, Scorer],
    facts: Mapping[str, ProblemFacts],
) -> Curves:
    return {
        (algorithm, problem): _RunCurves(own, scorers[problem], facts[problem])
        for (algorithm, problem), own in runs.items()
        if facts[problem].counted and _has_errors(own, scorers[problem])
    }


def _has_errors(runs: Sequence[RunResult], scorer: Scorer) -> bool:
    """Where runs have unequally many evaluations, curves by evaluations would mislead."""
    finished = [run for run in runs if not run.failed]
    return bool(
        finished and not (scorer.budget.seconds or scorer.budget.by_instance or scorer.until)
    ) and all(run.is_traced and scorer.optimum_of(run) is not None for run in finished)


@dataclass(frozen=True, slots=True, eq=False)
class _RunCurves(Sequence[Curve]):
    runs: Sequence[RunResult]
    scorer: Scorer
    facts: ProblemFacts

    def __len__(self) -> int:
        return len(self.runs)

    def __getitem__(self, index: Any) -> Any:
        if isinstance(index, slice):
            return [self[place] for place in range(len(self))[index]]
        run, facts = self.runs[index], self.facts
        curve, names = self.scorer.curve(run), list(facts.instance_names)
        place = instance_of(index + 1, self.scorer.instances)
        return replace(
            curve,
            # A failure must not look cheap.
            spent=(curve.budget or curve.spent) if run.failed else curve.spent,
            dimension=run.dimension or facts.dimension or 1,
            instance=names.index(run.instance) if run.instance in names else place,
            by_speed=facts.protocol is not None and facts.protocol.suite == "cec:2022",
        )
