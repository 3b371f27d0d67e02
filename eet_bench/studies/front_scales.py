"""One scale for all the fronts on a problem, which may need a few runs that do not count."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from eet_bench.config.schema import Config
from eet_bench.config.validation import Origin
from eet_bench.experimental.audit import require_some_result
from eet_bench.measures.indicators import FrontScale
from eet_bench.model.errors import InputError
from eet_bench.model.numbers import number
from eet_bench.model.points import packed, unpacked
from eet_bench.model.procedures import Batch, Procedure, Wait
from eet_bench.model.runs import PILOT, RunSpec
from eet_bench.model.seeds import derive_seed
from eet_bench.model.steps import Step
from eet_bench.problems.facts import ProblemFacts
from eet_bench.report.sections.methods.fronts import FRONT_SOURCES

PILOT_RUNS = 3


def piloted(
    problem: str, facts: ProblemFacts, algorithms: Sequence[str], seed: int
) -> Procedure[ProblemFacts]:
    """Return the facts with the front that a few runs of each algorithm find, if they find one."""
    batches = [Batch(_pilot_runs(seed, name, problem)) for name in algorithms]
    yield Wait(batches)
    require_some_result(batches)
    points = [point for batch in batches for run in batch.results for point in run.front]
    return replace(facts, front=packed(np.array(points)) if points else "", front_source="pilots")


def front_scale(facts: ProblemFacts, config: Config, origin: Origin) -> FrontScale:
    table = config.problems[facts.table]
    if not facts.front and table.ideal is None:
        what = "no pilot run found a feasible solution, so fronts cannot be put on a scale."
        fix = "Give reference_front, or ideal and nadir, or a larger budget."
        raise InputError(origin.at("problems", facts.table), what, fix)
    return FrontScale.spanning(
        unpacked(facts.front) if facts.front else [table.ideal or ()],
        maximize=bool(facts.maximize),
        source=facts.front_source,
        ideal=table.ideal,
        nadir=table.nadir,
        reference_point=config.experiment.reference_point,
    )


def scale_step(problem: str, scale: FrontScale) -> Step:
    source = "the config" if scale.has_own_corners else FRONT_SOURCES[scale.source]
    reason = (
        f"{f'On {problem}, all' if problem else 'All'} fronts are normalised by one ideal and "
        f"nadir, from {source}. The reference point is {scale.reference_point}. "
        f"{scale.approximation}"
    ).strip()
    corners = {"ideal": scale.ideal, "nadir": scale.nadir}
    evidence = {name: ", ".join(map(number, corner)) for name, corner in corners.items()}
    return Step(node="front_scale", choice=problem, reason=reason, evidence=evidence)


def _pilot_runs(seed: int, algorithm: str, problem: str) -> list[RunSpec]:
    return [
        RunSpec(
            algorithm=algorithm,
            problem=problem,
            run=run,
            seed=derive_seed(seed, PILOT, algorithm, problem, run),
            stage=PILOT,
        )
        for run in range(1, PILOT_RUNS + 1)
    ]
