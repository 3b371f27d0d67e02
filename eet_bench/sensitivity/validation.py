"""Every figure of a tuning study comes from fresh seeds, since a tuner's best is partly luck."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from eet_bench.core.analysis import Analysis
from eet_bench.core.comparison import ComparisonRecord
from eet_bench.core.recorder import Names
from eet_bench.experimental.arena import Arena
from eet_bench.experimental.family import conclude_together
from eet_bench.experimental.screening import ByProblem
from eet_bench.experimental.stopping_plan import Correction
from eet_bench.model.procedures import Procedure, together
from eet_bench.model.runs import Setting
from eet_bench.model.samples import Sample
from eet_bench.model.steps import Step
from eet_bench.sensitivity.candidates import Candidate
from eet_bench.sensitivity.effort import Effort


@dataclass(frozen=True, slots=True)
class Validation:
    """Fresh runs in equal blocks, one for each tuning."""

    blocks: list[ByProblem]

    def pooled(self, problem: str) -> Sample:
        return Sample.join(*(block[problem] for block in self.blocks))


def validate(
    algorithm: str,
    settings: Sequence[Setting],
    stage: str,
    arenas: Sequence[Arena],
    effort: Effort,
    seed: int,
) -> Procedure[Validation]:
    candidates = [
        Candidate(algorithm=algorithm, setting=x, arenas=arenas, stage=f"{stage}.{n}", seed=seed)
        for n, x in enumerate(settings, start=1)
    ]
    return Validation((yield from together([x.reach(effort.validation_runs) for x in candidates])))


def compare_blocks(
    contests: Mapping[tuple[str, str], tuple[Validation, Validation]],
    stage: str,
    arenas: Sequence[Arena],
    correction: Correction,
    effort: Effort,
) -> list[ComparisonRecord]:
    analyses = [
        Analysis(
            first.pooled(arena.problem),
            second.pooled(arena.problem),
            Names(a, b, arena.problem),
            replace(arena.policy, paired=False),
            clusters=effort.repeats,
        )
        for arena in arenas
        for (a, b), (first, second) in contests.items()
    ]
    step = Step(
        node="design",
        choice="tunings_as_units",
        reason=f"The winner of each of {effort.repeats} independent tunings had "
        f"{effort.validation_runs} fresh runs. One tuning counts as one datapoint, so the interval "
        "includes the variation between tunings.",
    )
    return conclude_together(analyses, correction, steps=[step], stage=stage)
