"""The non-dominated solutions of a run, kept by the harness and thinned to a common size.

Scoring an optimiser's final population would reward a larger one.
"""

import moocore
import numpy as np

from eet_bench.model.samples import Floats

FRONT_SIZE = 100
_FILTER_EVERY = 5000


class Archive:
    def __init__(self) -> None:
        self._batches: list[Floats] = []
        self._unfiltered = 0

    def add(self, costs: Floats) -> None:
        self._batches.append(costs[np.isfinite(costs).all(axis=1)])
        self._unfiltered += len(costs)
        if self._unfiltered > _FILTER_EVERY:
            self._batches, self._unfiltered = [non_dominated(np.vstack(self._batches))], 0

    def front(self, sign: float) -> tuple[tuple[float, ...], ...]:
        if not self._batches:
            return ()
        points = spread_out(non_dominated(np.vstack(self._batches)), FRONT_SIZE)
        return tuple(map(tuple, (sign * points).tolist()))


def non_dominated(costs: Floats) -> Floats:
    return np.unique(moocore.filter_dominated(costs), axis=0) if len(costs) else costs


def spread_out(points: Floats, size: int) -> Floats:
    """The best point of each objective, then whichever is farthest from those already taken."""
    if len(points) <= size:
        return points
    extent = np.ptp(points, axis=0)
    scaled = points / np.where(extent > 0, extent, 1)
    taken = list(dict.fromkeys(points.argmin(axis=0).tolist()))
    nearest = np.min([np.square(scaled - scaled[row]).sum(axis=1) for row in taken], axis=0)
    while len(taken) < size:
        taken.append(int(nearest.argmax()))
        nearest = np.minimum(nearest, np.square(scaled - scaled[taken[-1]]).sum(axis=1))
    return points[sorted(taken)]
