"""The quality indicators of fronts, on one scale for all the algorithms on a problem."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal, Self

import numpy as np

from eet_bench.model.errors import InputError
from eet_bench.model.points import Front
from eet_bench.model.samples import Bools, Floats
from eet_bench.problems.base import FrontSource

REFERENCE_POINT = 1.1  # In every objective, where the ideal is 0 and the nadir 1.
MOST_EXACT_OBJECTIVES = 8  # With more, the exact hypervolume takes minutes.
MOST_OBJECTIVES = 25  # With more, moocore's approximation may never return.
DIRECTIONS = 100_000  # Of the approximation, the same for every front.
_ROUGH_POINTS, _ROUGH_DIRECTIONS, _ROUGH_OBJECTIVES = 300, 2000, 4


def require_hypervolume(objectives: int) -> None:
    if objectives > MOST_OBJECTIVES:
        what = f"it takes at most {MOST_OBJECTIVES} objectives, but there are {objectives}."
        raise InputError("hypervolume", what, 'Set measure = "igd_plus".')


@dataclass(frozen=True, slots=True, eq=False)
class FrontScale:
    """All but the reference point are in the problem's own units."""

    ideal: Floats
    nadir: Floats
    reference_front: Floats
    source: FrontSource = "true"  # Of the reference front.
    has_own_corners: bool = False  # The user gave the ideal and the nadir.
    reference_point: float | Sequence[float] = REFERENCE_POINT
    names: Sequence[str] = ()  # Of the objectives, if they have any.
    is_platemo: bool = False  # If so, indicators are computed as PlatEMO computes them.
    is_rough: bool = False

    @classmethod
    def spanning(
        cls,
        points: Front | Floats,
        *,
        maximize: bool,
        source: FrontSource = "true",
        ideal: Sequence[float] | None = None,
        nadir: Sequence[float] | None = None,
        reference_point: float | Sequence[float] = REFERENCE_POINT,
    ) -> Self:
        """From the non-dominated among these points, except where the user gives a corner."""
        from eet_bench.problems.archive import non_dominated

        sign = -1 if maximize else 1
        costs = sign * np.array(points, dtype=float)
        best = costs[non_dominated(costs)]
        low, high = best.min(axis=0), best.max(axis=0)
        high = np.where(high > low, high, costs.max(axis=0))
        high = np.where(high > low, high, low + 1)
        return cls(
            sign * low if ideal is None else np.array(ideal, dtype=float),
            sign * high if nadir is None else np.array(nadir, dtype=float),
            sign * best,
            source,
            ideal is not None,
            reference_point,
        )

    def rough(self) -> Self:
        """Return a far quicker one, which is good enough for a figure."""
        rows = np.random.default_rng(0).permutation(len(self.reference_front))[:_ROUGH_POINTS]
        return replace(self, reference_front=self.reference_front[rows], is_rough=True)

    @property
    def approximation(self) -> str:
        """A sentence on it, if hypervolume is not exact."""
        if len(self.ideal) <= MOST_EXACT_OBJECTIVES:
            return ""
        return (
            f"With {len(self.ideal)} objectives, hypervolume is approximated along "
            f"{DIRECTIONS:,} fixed directions, by Deng and Zhang's method in moocore."
        )

    def hypervolume(self, front: Front) -> float:
        import moocore

        require_hypervolume(len(self.ideal))
        points, reference = self.scaled(front), np.ones(len(self.ideal)) * self.reference_point
        if self.is_platemo:
            points, reference = self._as_in_platemo(front), np.ones(len(self.ideal))
        points = points[(points < reference).all(axis=1)]
        most_exact = _ROUGH_OBJECTIVES if self.is_rough else MOST_EXACT_OBJECTIVES
        if len(reference) <= most_exact or not len(points):
            return float(moocore.hypervolume(points, ref=reference))
        directions = _ROUGH_DIRECTIONS if self.is_rough else DIRECTIONS
        return float(moocore.hv_approx(points, reference, nsamples=directions, method="DZ2019-HW"))

    def _as_in_platemo(self, front: Front) -> Floats:
        """Its origin is 0, or the front's own least value where that is negative."""
        sign = np.sign(self.nadir - self.ideal)
        costs = sign * np.array(front, dtype=float).reshape(-1, len(sign))
        origin = costs.min(axis=0, initial=0.0)
        extent = REFERENCE_POINT * (sign * self.nadir - origin)
        return np.asarray((costs - origin) / extent) if (extent > 0).all() else costs[:0]

    def distance(
        self,
        indicator: Literal["igd", "igd_plus", "epsilon_additive"],
        front: Front,
        *,
        scaled: bool = True,
    ) -> float:
        """Return how far the front is from the reference front."""
        import moocore

        if not len(front):
            return np.inf  # Libraries give 0, a perfect score.
        units = 1 if scaled and not self.is_platemo else np.abs(self.nadir - self.ideal)
        points, target = (self.scaled(x) * units for x in (front, self.reference_front))
        if indicator == "igd" and self.source == "pilots":
            # Runs often pass such a front, and must not lose by it: what is passed is reached.
            points = np.vstack([points, target[_are_passed(target, points)]])
        return float(getattr(moocore, indicator)(points, ref=target))

    def share_passed(self, front: Front) -> float:
        """Return the share of the reference front that this one is better than in every way."""
        points, target = self.scaled(front), self.scaled(self.rough().reference_front)
        return float(_are_passed(target, points).mean())

    def scaled(self, front: Front | Floats) -> Floats:
        """Return it with the ideal at 0 and the nadir at 1, so that lower is better."""
        points = np.array(front, dtype=float).reshape(-1, len(self.ideal))
        return np.asarray((points - self.ideal) / (self.nadir - self.ideal))


def _are_passed(targets: Floats, points: Floats) -> Bools:
    return np.asarray((points[:, None] < targets).all(axis=2).any(axis=0))
