"""Constraints, for optimisers that call the problem as a function."""

from collections.abc import Callable
from typing import Any

import numpy as np

from eet_bench.model.samples import Floats, Solutions

Count = Callable[[Solutions], tuple[Any, Floats, Floats]]  # Returns outputs, costs and violations.
# Above any value, and yet a sum of their squares is finite. The rate is the larger by far, so that
# small violations are not rounded away.
_LEAST_PENALTY, _PENALTY_RATE = 1e50, 1e100


def with_penalties(costs: Floats, violations: Floats) -> Floats:
    """Return the costs, with those of infeasible solutions above all others, by violation."""
    with np.errstate(over="ignore"):
        penalties = _LEAST_PENALTY + _PENALTY_RATE * violations[:, None]
    return np.where(violations[:, None] > 0, penalties, costs)


class LastBatch:
    """The solutions that were evaluated last, so that one evaluation gives both their numbers."""

    def __init__(self) -> None:
        self._known: dict[object, tuple[Floats, float]] = {}  # Costs and violation, by solution.
        self._unread = set[object]()  # Those whose costs have not been asked for.

    def violations(self, rows: Solutions, count: Count) -> Floats:
        keys, known = [_key(row) for row in rows], self._known
        if all(key in known for key in keys):
            return np.array([known[key][1] for key in keys])
        violations = self._evaluate(rows, keys, count)[1]
        self._unread = set(keys)
        return violations

    def costs(self, rows: Solutions, count: Count) -> tuple[Floats, Floats]:
        """Return their violations too. Costs that are asked for again are evaluated again."""
        keys, known = [_key(row) for row in rows], self._known
        if not (keys and all(key in known and key in self._unread for key in keys)):
            return self._evaluate(rows, keys, count)
        self._unread.difference_update(keys)
        return np.array([known[x][0] for x in keys]), np.array([known[x][1] for x in keys])

    def _evaluate(self, rows: Solutions, keys: list[object], count: Count) -> tuple[Floats, Floats]:
        _, costs, violations = count(rows)
        self._known = dict(zip(keys, zip(costs.copy(), violations, strict=True), strict=True))
        self._unread = set()
        return costs, violations


def _key(solution: object) -> object:
    """A representation of the user's own may change in place, so it is never recognised."""
    if isinstance(solution, np.ndarray) and not solution.dtype.hasobject:
        return tuple(solution.tolist())
    return repr(solution) if isinstance(solution, dict) else object()
