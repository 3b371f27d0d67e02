"""What a function that was given a problem may hand back: solutions, or a number."""

import math
from contextlib import suppress
from numbers import Real
from typing import Any

import numpy as np

from eet_bench.model.samples import Solutions
from eet_bench.problems.objective import Objective, as_rows


def solution_in(returned: Any, objective: Objective) -> Solutions | None:
    """Find one legal solution: as it is, in a tuple, or as the `x` of a result such as scipy's."""
    items = returned if isinstance(returned, tuple) else ()
    for item in (returned, getattr(returned, "x", None), *items):
        if objective.encoding == "own" or (
            objective.encoding == "mixed" and type(item) is not dict
        ):
            continue  # Anything might pass for one.
        rows = population_in([item], objective)
        if rows is not None and ((legal := objective.decode(rows)[1]) is None or legal.all()):
            return rows
    return None


def population_in(returned: Any, objective: Objective) -> Solutions | None:
    """Return None unless it is solutions, a row each."""
    with suppress(TypeError, ValueError):
        rows = as_rows(returned) if objective.encoding == "own" else np.array(returned)
        if objective.encoding in ("mixed", "own"):
            return rows if rows.ndim == 1 and rows.size else None
        if rows.size and rows.shape[1:] == (objective.n_var,):
            return rows if rows.dtype.kind in "biuf" else rows.astype(float)
    return None


def claims_better(returned: Any, cost: float, sign: float) -> bool:
    """Say whether it is a number that beats `cost`, the best that was evaluated."""
    if not isinstance(returned, Real) or isinstance(returned, bool) or repr(returned) == "0":
        return False  # The last two are statuses.
    best = cost, sign * cost
    is_rounded_best = any(round(x, digits) == returned for x in best for digits in range(12))
    return is_below(sign * float(returned), cost) and not (returned in best or is_rounded_best)


def is_below(one: float, other: float) -> bool:
    """Say whether it is lower by more than the rounding that sums of deltas gather."""
    return one < other and not math.isclose(one, other, rel_tol=1e-6, abs_tol=1e-9)
