"""A run's result on a noisy problem. The best value that it saw was only its luckiest draw."""

from dataclasses import replace

import numpy as np

from eet_bench.model.json import to_json
from eet_bench.model.points import as_points
from eet_bench.model.runs import RunResult
from eet_bench.model.samples import Floats, Solutions
from eet_bench.problems.archive import FRONT_SIZE, non_dominated, spread_out
from eet_bench.problems.objective import Objective

FRESH_EVALUATIONS = 30
_LAST_DIGITS = 1e-14


def averaged(result: RunResult, chosen: Solutions, objective: Objective) -> RunResult:
    """Return the run with the mean of fresh evaluations of the solutions that it chose.

    Its trace and its snapshots are made of lucky draws too, so they are dropped.
    """
    outcomes = np.array([_mean_outcome(chosen[[row]], objective) for row in range(len(chosen))])
    values, violations = outcomes[:, :-1], outcomes[:, -1]
    result = replace(result, refereed="averaged", trace=(), trace_seconds=(), snapshots=())
    if not np.isfinite(violations).any():
        error = "The solution that it chose gave NaN whenever it was evaluated afresh."
        return replace(result, status="invalid", value=None, front=(), final=(), error=error)
    least, sign = float(violations.min()), -1 if objective.maximize else 1
    result = replace(result, status="infeasible" if least else "ok", violation=least)
    rows = np.flatnonzero(violations == least)
    if objective.n_obj == 1:
        return replace(result, value=float(values[0, 0]), solutions=tuple(to_json(list(chosen))))
    rows = rows[non_dominated(sign * values[rows])]
    rows = rows[spread_out(values[rows], FRONT_SIZE)]
    front = () if least else as_points(values[rows])
    return replace(result, front=front, final=front, solutions=tuple(to_json(list(chosen[rows]))))


def _mean_outcome(solution: Solutions, objective: Objective) -> Floats:
    """Return its mean values, and then its median violation."""
    copies = solution.repeat(FRESH_EVALUATIONS, axis=0)
    if objective.encoding == "real":  # A cache would give back the lucky draw itself.
        copies = copies * (1 + _LAST_DIGITS * np.random.default_rng(0).uniform(-1, 1, copies.shape))
        if objective.lower is not None and objective.upper is not None:
            copies = copies.clip(objective.lower, objective.upper)
    outcomes = objective.appraise(copies)
    sound = outcomes[~np.isnan(outcomes).any(axis=1)]
    if not len(sound):
        return np.full(outcomes.shape[1], np.inf)
    return np.append(sound[:, :-1].mean(axis=0), np.median(sound[:, -1]))
