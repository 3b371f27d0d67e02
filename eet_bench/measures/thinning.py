"""Thins a long trace, keeping it exact wherever a protocol or the study reads it."""

from bisect import bisect_left
from collections.abc import Sequence
from functools import partial

import numpy as np

from eet_bench.measures.scoring import Need, Scorer
from eet_bench.model.runs import RunResult
from eet_bench.model.samples import Floats

LONGEST_WHOLE = 1000
STEPS_PER_DECADE = 50
# COCO's and CEC's targets are the errors 10^(k/5) from 1e2 to 1e-8. Some tools go on to 1e8.
_ERRORS = np.array([10.0 ** (k / 5) for k in range(-40, 41)] + [0.0])


def thin(result: RunResult, scorers: Sequence[Scorer]) -> None:
    """Without scorers, nothing is dropped."""
    if len(result.trace) <= LONGEST_WHOLE or not scorers:
        return
    trace, first = result.trace, scorers[0]
    (at, values), budget = np.array(trace).T, first.budget.on(result.instance)
    checkpoints = _checkpoints(budget.evaluations or at[-1], result.dimension or 1)
    cutoffs = [x.cutoff_on(result.instance) or 1 for x in scorers]
    if first.interval:
        cutoffs += [result.first_batch, *range(0, int(at[-1]), first.interval)]
    kept = {0, len(trace) - 1, *(np.searchsorted(at, [*checkpoints, *cutoffs], side="right") - 1)}
    sign = -1 if first.objective_maximized else 1
    errors = sign * (values - (first.optimum_of(result) or 0.0))
    kept.update(np.searchsorted(-errors, -_ERRORS).tolist())
    for scorer in scorers:
        has_error = scorer.target_error is not None and scorer.optimum_of(result) is not None
        if scorer.target is not None or has_error:
            kept.add(bisect_left(values, True, key=partial(scorer.reaches, result=result)))
    times = [x.until.on(result.instance).seconds or 0 for x in scorers]
    times += [(budget.seconds or 0) * percent / 100 for percent in range(1, 101)]
    kept.update((np.searchsorted(result.trace_seconds, times, side="right") - 1).tolist())
    rows = [row for row in sorted(kept) if 0 <= row < len(trace)]
    result.trace = tuple(trace[row] for row in rows)
    result.trace_seconds = tuple(result.trace_seconds[row] for row in rows if result.trace_seconds)
    result.thinned_for = tuple(mark for x in scorers for mark in x.landmarks)


def is_rough(result: RunResult, scorer: Scorer) -> bool:
    """Whether its trace was thinned, and may now be inexact where this scorer reads it."""
    marks, size = result.thinned_for, len(scorer.landmarks)
    exact_for = [tuple(marks[start : start + size]) for start in range(0, len(marks), size)]
    if scorer.needs(Need.WHOLE_TRACE):
        return bool(exact_for)
    return bool(exact_for) and scorer.reads_traces and scorer.landmarks not in exact_for


def _checkpoints(budget: float, dimension: int) -> Floats:
    grid = 10 ** np.arange(0, np.log10(budget), 1 / STEPS_PER_DECADE)
    exact = np.concatenate(
        [
            grid,
            dimension * np.outer(10.0 ** np.arange(9), [1, 2, 3, 5]).ravel(),
            budget * np.arange(1, 101) / 100,  # CEC 2014 and 2017.
            budget * float(dimension) ** (np.arange(16) / 5 - 3),  # CEC 2022.
        ]
    )
    # A product such as 200000 * 10**-3 may round to just under its whole number.
    return np.concatenate([exact, exact * (1 + 1e-12)])
