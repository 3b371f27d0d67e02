"""Numbers that stand in a file for a run without a result, such as -1 or the time limit."""

from collections.abc import Iterator

import numpy as np

from eet_bench.model.numbers import count
from eet_bench.model.samples import Floats

_LEAST_RUNS = 3
_FAR = 100  # Times the largest of the others.


def limit_among(values: Floats, *, maximize: bool) -> float | None:
    """Return the worst value, if it is whole and recurs while the others hardly ever tie."""
    worst = float((values.min if maximize else values.max)())
    others = values[values != worst]
    if not worst.is_integer() or min(len(others), len(values) - len(others)) < _LEAST_RUNS:
        return None
    return worst if len(np.unique(others)) > 0.9 * len(others) else None


def stand_in_warnings(values: Floats, *, maximize: bool) -> Iterator[str]:
    """A stand-in at the worst end ranks as a failure would. One at the best end wins."""
    best = float((values.max if maximize else values.min)())
    others = values[values != best]
    runs = len(values) - len(others)
    if runs < 2 or len(others) < _LEAST_RUNS or not best.is_integer():
        return
    if best < 0 < others.min() or abs(best) > _FAR * np.abs(others).max() > 0:
        yield (
            f"The best value, {best:g} in {count(runs, 'run')}, is unlike all the others. If it "
            "stands for a failure, write FAILED in its place."
        )
