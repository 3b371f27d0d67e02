"""The measures that a config can name."""

import math
from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np

from eet_bench.measures.indicators import MOST_OBJECTIVES
from eet_bench.measures.scoring import Measure, Need, Scorer, seconds_of
from eet_bench.model.curves import SOLVED
from eet_bench.model.errors import InputError
from eet_bench.model.runs import RunResult
from eet_bench.model.samples import Censored, Floats
from eet_bench.problems.facts import ProblemFacts

_OF_DISTANCES = Need.FRONT | Need.REFERENCE_FRONT
_AREA = Need.VALUE | Need.TRACE | Need.WHOLE_TRACE | Need.HORIZON


def _value(run: RunResult, scorer: Scorer) -> float | Censored:
    assert run.value is not None
    return Censored(run.value) if run.censored else run.value


def _error(run: RunResult, scorer: Scorer) -> float | Censored:
    assert run.value is not None
    error = scorer.error_of(run.value, run)
    return Censored(error) if run.censored else error


def _success(run: RunResult, scorer: Scorer) -> bool:
    return bool(not run.violation and run.value is not None and scorer.reaches(run.value, run))


def _time_to_target(run: RunResult, scorer: Scorer) -> float | Censored:
    arrivals = (at for at, value in run.trace if scorer.reaches(value, run))
    return next(arrivals, Censored(scorer.horizon(run)))


def _mean_height(run: RunResult, heights: Sequence[float] | Floats, scorer: Scorer) -> float:
    horizon = scorer.horizon(run)
    starts = [1, *(at for at, _ in run.trace[1:]), horizon + 1]
    return float(np.diff(starts) @ heights) / horizon


def _area(run: RunResult, scorer: Scorer) -> float | Censored:
    heights = [value for _, value in run.trace]
    return _mean_height(run, heights, scorer) if heights else _value(run, scorer)


def _log_area(run: RunResult, scorer: Scorer) -> float | Censored:
    heights = np.log10(np.maximum(scorer.curve(run).errors, SOLVED))
    return _mean_height(run, heights, scorer) if len(heights) else _error(run, scorer)


def _aocc(run: RunResult, scorer: Scorer) -> float:
    return scorer.curve(run).aocc(scorer.horizon(run))


def _seconds(run: RunResult, scorer: Scorer) -> float:
    return run.seconds


def _cpu_seconds(run: RunResult, scorer: Scorer) -> float:
    if run.cpu_seconds is None:
        raise InputError(scorer.name, "this folder's runs have no CPU time.", "Use a new folder.")
    return run.cpu_seconds


def _time_to_best(run: RunResult, scorer: Scorer) -> float:
    return seconds_of(run)[-1] if run.trace else _cpu_seconds(run, scorer)


def _penalized(run: RunResult, scorer: Scorer) -> float | Censored:
    """With a target, a run has solved its instance only once it reaches that."""
    limit, took = scorer.time_limit(run), math.inf
    if not (run.failed or run.violation):
        took = _cpu_seconds(run, scorer)
    if took < math.inf and scorer.has_target:
        course = (
            zip(seconds_of(run), run.trace, strict=True) if run.trace else [(took, (0, run.value))]
        )
        took = next(
            (at for at, (_, x) in course if x is not None and scorer.reaches(x, run)), math.inf
        )
    return took if took <= limit else Censored(scorer.measure.penalty * limit)


def _hypervolume(run: RunResult, scorer: Scorer) -> float:
    return scorer.scale.hypervolume(run.front) if scorer.scale else math.nan


def _distance(indicator: Any, run: RunResult, scorer: Scorer) -> float:
    scale = scorer.scale
    return scale.distance(indicator, run.front, scaled=scorer.is_scaled) if scale else math.nan


def _all_solved(runs: Sequence[RunResult], scorer: Scorer) -> str:
    for run in runs:
        is_known = run.trace and scorer.optimum_of(run) is not None
        if not is_known or run.value is None or scorer.error_of(run.value, run) > SOLVED:
            return ""
    return (
        "Every run reached the optimum. measure = 'time_to_target' with target_error = 1e-8 "
        "would separate them"
    )


def _no_volume(runs: Sequence[RunResult], scorer: Scorer) -> str:
    if any((sample := scorer.unfloored([run])).violations[0] or sample.values[0] for run in runs):
        return ""
    return "No front came near the reference point. measure = 'igd_plus' would separate them"


MEASURES = {
    measure.name: measure
    for measure in (
        Measure(
            name="value",
            title="final value",
            score=_value,
            direction="objective",
            infeasible="last_with_value",
            blindness=_all_solved,
        ),
        Measure(
            name="error",
            title="error to the optimum",
            score=_error,
            needs=Need.VALUE | Need.OPTIMUM,
            kind="error",
            is_floored=True,
            curve="error",
            blindness=_all_solved,
        ),
        Measure(
            name="gap",
            title="percentage gap to the best known value",
            score=_error,
            needs=Need.VALUE | Need.BEST_KNOWN,
            curve="error",
        ),
        Measure(
            name="success",
            title="success in reaching the target",
            score=_success,
            needs=Need.VALUE | Need.TARGET,
            direction="maximize",
            infeasible="scored",
            curve="arrivals",
        ),
        Measure(
            name="time_to_target",
            title="evaluations to the target",
            score=_time_to_target,
            needs=Need.VALUE | Need.TARGET | Need.TRACE,
            kind="time",
            is_time_to_target=True,
            infeasible="scored",
            curve="arrivals",
        ),
        Measure(
            name="area",
            title="mean of the best-so-far curve",
            score=_area,
            needs=_AREA | Need.FEASIBLE_START,
            direction="objective",
        ),
        Measure(
            name="log_area",
            title="mean log10 error of the best-so-far curve",
            score=_log_area,
            needs=_AREA | Need.FEASIBLE_START | Need.OPTIMUM,
            curve="error",
        ),
        Measure(
            name="aocc",
            title="area over the convergence curve (AOCC)",
            score=_aocc,
            needs=_AREA | Need.OPTIMUM,
            direction="maximize",
            blind_at=0.0,
            curve="error",
        ),
        Measure(
            name="seconds",
            title="seconds per run",
            score=_seconds,
            needs=Need.WHOLE_RUN,
            kind="time",
            is_clocked=True,
        ),
        Measure(
            name="cpu_seconds",
            title="CPU seconds per run",
            score=_cpu_seconds,
            needs=Need.WHOLE_RUN,
            kind="time",
            is_clocked=True,
        ),
        Measure(
            name="time_to_best",
            title="CPU seconds to the best solution",
            score=_time_to_best,
            needs=Need.VALUE | Need.TRACE,
            kind="time",
            is_clocked=True,
        ),
        *(
            Measure(
                name=f"par{factor}",
                title=f"penalised CPU time (PAR{factor})",
                score=_penalized,
                needs=Need.WHOLE_RUN,
                kind="time",
                is_clocked=True,
                penalty=factor,
                infeasible="scored",
            )
            for factor in (1, 2, 10)
        ),
        Measure(
            name="hypervolume",
            title="hypervolume",
            score=_hypervolume,
            needs=Need.FRONT,
            direction="maximize",
            blind_at=0.0,
            blindness=_no_volume,
        ),
        *(
            Measure(name=name, title=title, score=partial(_distance, own), needs=_OF_DISTANCES)
            for name, title, own in (
                ("igd_plus", "IGD+", "igd_plus"),
                ("igd", "IGD", "igd"),
                ("epsilon", "additive epsilon", "epsilon_additive"),
            )
        ),
    )
}


def natural_measure(facts: ProblemFacts, *, has_optimum: bool) -> Measure:
    """Return the measure of a problem for which the config names none."""
    if facts.n_obj > 1:
        return MEASURES["hypervolume" if facts.n_obj <= MOST_OBJECTIVES else "igd_plus"]
    if facts.best_known:
        return MEASURES["gap"]
    return MEASURES["error" if has_optimum else "value"]
