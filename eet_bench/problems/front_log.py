"""What a run of several objectives had found, and what it held, as its budget went by."""

from collections.abc import Callable, Iterable, Iterator
from typing import Any

import numpy as np

from eet_bench.model.points import as_points, packed
from eet_bench.model.runs import RunResult, Snapshot
from eet_bench.model.samples import Floats, Ints, Solutions
from eet_bench.problems.archive import FRONT_SIZE, non_dominated, spread_out
from eet_bench.problems.objective import Objective
from eet_bench.problems.returned import population_in

_PERCENTS = (2, 5, 10, 20, 30, 40, 50, 60, 70, 80, 90)  # Of the budget.


class FrontLog:
    """A population's values are looked up among those that were counted, never taken on trust."""

    def __init__(self, objective: Objective, budget: int | None, cutoffs: Iterable[int]) -> None:
        self._objective, self._cutoffs = objective, set(cutoffs)
        marks = {(budget or 0) * percent // 100 for percent in _PERCENTS} | self._cutoffs
        self._marks = sorted(x for x in marks if 0 < x < (budget or 0))
        self._held_at: list[Ints | None] = []  # For each mark that has been passed.
        self._keys: list[Ints] = []
        self._costs: list[Floats] = []  # NaN where infeasible.
        self.holds: Callable[[], Any] = lambda: None

    def add(self, X: Solutions, costs: Floats, violations: Floats, before: int) -> None:
        for mark in self._marks[len(self._held_at) :]:
            if mark >= before + len(X):
                break
            self._held_at.append(self._keys_of(self.holds()))
        self._keys.append(_keys(X))
        self._costs.append(np.where(violations[:, None] == 0, costs, np.nan))

    def complete(self, result: RunResult, returned: object, sign: float) -> None:
        """Give it its final population and its snapshots. Where none is held, it is the archive."""
        keys, costs = np.concatenate(self._keys), np.concatenate(self._costs)
        final = self._keys_of(getattr(returned, "X", returned))
        final = self._keys_of(self.holds()) if final is None else final
        result.population, result.final = 0, result.front
        if final is not None:
            result.population = max(len(x) for x in (final, *self._held_at) if x is not None)
            result.final = as_points(sign * _front(_values_of(final, keys, costs)))
            result.lapse = result.lapse or ("" if np.isin(final, keys).all() else "uncounted")
        result.snapshots = tuple(self._snapshots(keys, costs, sign))

    def _snapshots(self, keys: Ints, costs: Floats, sign: float) -> Iterator[Snapshot]:
        found, start = costs[:0], 0
        for mark, held in zip(self._marks, self._held_at, strict=False):
            found, start = _front(np.vstack([found, costs[start:mark]])), mark
            archive = found[spread_out(found, FRONT_SIZE)]
            own = None if held is None else _front(_values_of(held, keys[:mark], costs[:mark]))
            exactly = mark in self._cutoffs
            yield (
                mark,
                packed(sign * archive, exactly=exactly),
                "" if own is None else packed(sign * own, exactly=exactly),
            )

    def _keys_of(self, population: Any) -> Ints | None:
        rows = population_in(population, self._objective)
        return None if rows is None else _keys(self._objective.decode(rows)[0])


def _keys(X: Solutions) -> Ints:
    if X.dtype.hasobject:
        return np.array([hash(repr(x)) for x in X.tolist()], dtype=np.int64)
    rows = np.ascontiguousarray(X, dtype=float)
    return np.array([*map(hash, rows.view(f"V{rows[0].nbytes}").ravel().tolist())], dtype=np.int64)


def _values_of(wanted: Ints, keys: Ints, costs: Floats) -> Floats:
    """Return each one's first, so that evaluating it often on a noisy problem earns nothing."""
    rows = np.flatnonzero(np.isin(keys, wanted))
    return np.asarray(costs[rows[np.unique(keys[rows], return_index=True)[1]]])


def _front(costs: Floats) -> Floats:
    feasible = costs[np.isfinite(costs).all(axis=1)]
    return np.asarray(feasible[non_dominated(feasible)])
