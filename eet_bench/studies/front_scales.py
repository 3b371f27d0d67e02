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
from eet_bench.model.samples import Bools, Floats
from eet_bench.model.seeds import derive_seed
from eet_bench.model.steps import Step
from eet_bench.problems.archive import non_dominated
from eet_bench.problems.facts import ProblemFacts
from eet_bench.report.sections.methods.fronts import FRONT_SOURCES

PILOT_RUNS = 3
_FAR = 3  # Times the range of the other points.
_FEWEST_POINTS = 4


def piloted(
    problem: str, facts: ProblemFacts, algorithms: Sequence[str], seed: int
) -> Procedure[ProblemFacts]:
    """Return the facts with the front that a few runs of each algorithm find, if they find one."""
    batches = [Batch(_pilot_runs(seed, name, problem)) for name in algorithms]
    yield Wait(batches)
    require_some_result(batches)
    points = [point for batch in batches for run in batch.results for point in run.front]
    front = (
        packed(without_strays(np.array(points), maximize=bool(facts.maximize))) if points else ""
    )
    return replace(facts, front=front, front_source="pilots")


def without_strays(points: Floats, *, maximize: bool) -> Floats:
    """Leave out points that lie so far from the others that they alone would set the scale.

    First goes any lone point, which might dominate all the rest. Then go the few at the ends of the
    joint front, such as those that gain next to nothing in one objective at any cost in another.
    """
    points = points[~_are_far(points, 1)]
    while True:
        front = np.flatnonzero(non_dominated(-points if maximize else points))
        strays = front[_are_far(points[front], max(len(front) // 10, 1))]
        if not len(strays):
            return points
        is_stray = (points[:, None] == points[strays]).all(axis=2).any(axis=1)  # Or a copy of one.
        points = points[~is_stray]


def _are_far(points: Floats, ends: int) -> Bools:
    """Whether each lies far outside the range that is left without so many points at each end."""
    if len(points) < _FEWEST_POINTS:
        return np.zeros(len(points), dtype=bool)
    ordered = np.sort(points, axis=0)
    low, high = ordered[ends], ordered[-1 - ends]
    # A gap on one side is measured against all that lies on the other.
    is_above = points - high > _FAR * (high - ordered[0])
    is_below = low - points > _FAR * (ordered[-1] - low)
    return np.asarray(((is_above | is_below) & (high > low)).any(axis=1))


def front_scale(facts: ProblemFacts, config: Config, origin: Origin) -> FrontScale:
    table = config.problems[facts.table]
    if not facts.front and table.ideal is None:
        what = "no pilot run found a feasible solution, so fronts cannot be put on a scale."
        fix = "Give reference_front, or ideal and nadir, or a larger budget."
        raise InputError(origin.at("problems", facts.table), what, fix)
    scale = FrontScale.spanning(
        unpacked(facts.front) if facts.front else [table.ideal or ()],
        maximize=bool(facts.maximize),
        source=facts.front_source,
        ideal=table.ideal,
        nadir=table.nadir,
        reference_point=config.experiment.reference_point,
    )
    return replace(scale, names=table.objective_names or (), is_platemo=config.scale == "platemo")


def scale_step(problem: str, scale: FrontScale) -> Step:
    source = "the config" if scale.has_own_corners else FRONT_SOURCES[scale.source]
    how = f"by one ideal and nadir, from {source}. The reference point is {scale.reference_point}"
    if scale.is_platemo:
        how = f"as in PlatEMO, by the nadir of {source}"
    which = f"On {problem}, all" if problem else "All"
    reason = f"{which} fronts are normalised {how}. {scale.approximation}".strip()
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
