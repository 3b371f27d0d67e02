"""Differences that a small delta can hide: in failures, in the share solved, in extreme runs.

A disaster in every seventh run moves delta by only 0.14. So before two algorithms are called
equivalent, the runs of each such kind are counted. No count needs the problem's scale.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Literal, Self

import numpy as np
from scipy import stats

from eet_bench.core.duels import rounding_error
from eet_bench.core.samples import Samples
from eet_bench.model.samples import Bools, Floats, Sample

Kind = Literal["failed", "unsolved", "far_out", "far_ahead", "beyond", "problems"]
_FENCE = 2  # A run is far out if it lies so many interquartile ranges above the third quartile.
_CLEAR_OF_RIVAL = 0.5  # Of the rival's interquartile range, so that no small shift counts.
_LONE_RUNS = 4  # So many against none have a chance of 1 in 8, which is reason enough to look on.
_LONE_SHARE = 0.04  # Of failed or unsolved runs, against none. Such studies stop early.
_SHARE_THAT_MATTERS = 0.1  # Or one share is twice the other.
_RUNS_FOR_A_SCALE = 4  # Of both algorithms on one instance.


@dataclass(frozen=True, slots=True, kw_only=True)
class Contrast:
    """One way in which A and B seem to differ."""

    kind: Kind
    side: int  # 1 if it favours A, and -1 if B.
    p_value: float  # As a single test.
    counts: tuple[int, int] = (0, 0)  # A's and B's runs of this kind.
    runs: tuple[int, int] = (0, 0)
    problems: tuple[str, ...] = ()  # Of a suite: where it is seen, if not on all together.
    is_shown: bool = False  # It is significant at the level in force.

    @property
    def qualifies_a_win(self) -> bool:
        """Whether the rival's win must mention it. A count of outliers is a fact, shown or not."""
        are_outliers = self.kind in ("far_out", "far_ahead") and max(self.counts) >= _LONE_RUNS
        return self.is_shown or are_outliers

    def turned(self) -> Self:
        return replace(self, side=-self.side, counts=self.counts[::-1], runs=self.runs[::-1])

    def at(self, level: float) -> Self:
        """Half the level, since these tests stand beside that of delta."""
        return replace(self, is_shown=self.p_value <= level / 2)


def contrasts_in(every: Sequence[Samples], alpha: float) -> list[Contrast]:
    """Return the suspected ones, in the runs of these problems together."""
    counted = [dict(_counts(samples)) for samples in every]
    runs = tuple(sum(x.clusters or x.sizes[side] for x in every) for side in (0, 1))
    found = []
    for kind in dict.fromkeys(kind for counts in counted for kind in counts):
        # The runs beyond a rival's worst come in bunches, so their counts cannot be added.
        if kind != "beyond" or len(every) == 1:
            a, b = np.sum([counts.get(kind, (0, 0)) for counts in counted], axis=0).tolist()
            found += _suspected(kind, (a, b), (runs[0], runs[1]), alpha)
    return sorted(found, key=lambda x: x.p_value)


def _suspected(
    kind: Kind, counts: tuple[int, int], runs: tuple[int, int], alpha: float
) -> list[Contrast]:
    fewer, more = sorted(count / size for count, size in zip(counts, runs, strict=True))
    if not more or (more - fewer < _SHARE_THAT_MATTERS and more < 2 * fewer):
        return []
    has_more = int(counts[1] / runs[1] > counts[0] / runs[0])
    tail = stats.hypergeom.sf(counts[has_more] - 1, sum(runs), runs[has_more], sum(counts))
    p_value = min(2 * float(tail), 1.0)  # Fisher's test.
    are_many = counts[has_more] >= _LONE_RUNS and tail < 0.5**_LONE_RUNS
    if kind in ("failed", "unsolved"):
        are_many = are_many or more >= _LONE_SHARE
    if p_value > alpha and (fewer or not are_many):
        return []
    favors_a = bool(has_more) != (kind == "far_ahead")
    return [
        Contrast(kind=kind, side=1 if favors_a else -1, p_value=p_value, counts=counts, runs=runs)
    ]


def _counts(samples: Samples) -> Iterator[tuple[Kind, tuple[int, int]]]:
    """Yield each kind with the runs that A and B have of it, or with the tunings that have one."""
    both, size = Sample.join(samples.runs_a, samples.runs_b), samples.sizes[0]
    for kind, marked in _kinds(both, samples):
        a, b = marked[:size], marked[size:]
        if samples.clusters:
            a, b = (np.asarray(x.reshape(samples.clusters, -1).any(axis=1)) for x in (a, b))
        yield kind, (int(a.sum()), int(b.sum()))


def _kinds(both: Sample, samples: Samples) -> Iterator[tuple[Kind, Bools]]:
    failed = both.violations > 0
    if failed.any():
        yield "failed", failed
    if both.censored.any():
        yield "unsolved", both.censored | failed
        return
    if not (~failed).any():
        return
    costs, ties_up_to = samples.rules.spans(both)
    costs = np.where(failed, np.nan, np.clip(costs, -1e300, 1e300))
    places = both.instances if samples.stratified else None
    groups = (
        [np.arange(len(both))]
        if places is None
        else [np.flatnonzero(places == x) for x in np.unique(places[~failed])]
    )
    unsolved, scaled = np.zeros(len(both), dtype=bool), np.full(len(both), np.nan)
    has_scales = min(map(len, groups)) >= _RUNS_FOR_A_SCALE
    for runs in groups:
        is_best = costs[runs] <= ties_up_to[runs][np.nanargmin(costs[runs])]
        if is_best.sum() > 1:  # A value that several runs reach, and none beats.
            unsolved[runs] = ~is_best
        scaled[runs] = (
            _from_median(costs[runs], samples) if places is not None and has_scales else costs[runs]
        )
    if unsolved.any():
        yield "unsolved", unsolved
    least_gap = samples.rules.tolerance + float(np.nanmedian(rounding_error(scaled)))
    least_gap = 0.0 if places is not None and has_scales else least_gap
    yield "far_out", _far_out(scaled, least_gap)
    yield "far_ahead", _far_out(-scaled, least_gap)
    if not failed.any():  # No result is worse than a failure.
        yield "beyond", _beyond_the_rival(scaled, samples.sizes[0], least_gap)


def _from_median(costs: Floats, samples: Samples) -> Floats:
    """Return one instance's costs in units of their usual distance from the median."""
    median = np.nanmedian(costs)
    gaps = costs - median
    gaps[np.abs(gaps) <= samples.rules.tolerance + rounding_error(costs)] = 0
    unit = np.nanmedian(np.abs(gaps)) or np.nanmean(np.abs(gaps)) or 1
    return np.asarray(gaps / unit)


def _far_out(costs: Floats, least_gap: float) -> Bools:
    """Mark the runs above the widest gap among the outliers. Whose they are plays no part."""
    ordered = np.sort(costs[~np.isnan(costs)])
    low, median, high = np.quantile(ordered, [0.25, 0.5, 0.75])
    outliers = ordered[ordered > high + max(_FENCE * (high - low), least_gap)]
    if not len(outliers):
        return np.zeros(len(costs), dtype=bool)
    below = ordered[-len(outliers) - 1 : -1]
    with np.errstate(divide="ignore", over="ignore"):
        steps = (outliers - median) / np.maximum(below - median, 0)
    return np.asarray(costs >= outliers[steps.argmax()])


def _beyond_the_rival(costs: Floats, size: int, least_gap: float) -> Bools:
    """Mark the runs that are clearly worse than every run of the other algorithm."""
    marked, of_a = np.zeros(len(costs), dtype=bool), np.arange(len(costs)) < size
    for own in (of_a, ~of_a):
        if len(rivals := costs[~own & ~np.isnan(costs)]):
            low, high, worst = np.quantile(rivals, [0.25, 0.75, 1])
            marked |= own & (costs > worst + max(_CLEAR_OF_RIVAL * (high - low), least_gap))
    return marked
