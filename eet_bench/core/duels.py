"""Who beats whom, counted in O(n log n).

A duel sets one run against another. Every rank statistic here is built from duels, so
direction, tolerance, failures and censoring are dealt with once, in this file.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from eet_bench.model.samples import Floats, Ints, Sample

_ROUNDING = 1e-12
_EXACT_WHOLE_NUMBERS = 2.0**53
_RESIDUES = 1e-17, 1e-8
_RESIDUE_BITS = 12  # Of 53: about 1e-12 of the numbers that were subtracted.


def rounding_error(values: Floats) -> Floats:
    """Return the gap up to which these tie. Whole numbers that a float holds exactly never do."""
    sizes = np.abs(values)
    gaps = _ROUNDING * np.minimum(sizes, 1e300)
    return np.asarray(np.where(sizes < _EXACT_WHOLE_NUMBERS, np.minimum(gaps, 0.5), gaps))


def without_residues(values: Floats) -> Floats:
    """Return them with 0 for what rounding leaves of a difference, such as an error of 2^-44.

    Such a number has only a few bits, since the others cancelled.
    """
    is_tiny = (np.abs(values) < _RESIDUES[1]) & (np.abs(values) > _RESIDUES[0])
    if not is_tiny.any():
        return values
    mantissas = np.frexp(np.where(is_tiny, values, 0))[0]
    return np.where(is_tiny & (mantissas * 2**_RESIDUE_BITS % 1 == 0), 0.0, values)


@dataclass(frozen=True, slots=True, kw_only=True)
class Rules:
    """How two results are compared."""

    maximize: bool = False
    tolerance: float = 0.0

    def spans(self, sample: Sample) -> tuple[Floats, Floats]:
        """Each result as a range of cost. A run wins if its range lies wholly below the other."""
        cost = without_residues(-sample.values if self.maximize else sample.values)
        # Slightly under, so that 0.2 and 0.3 differ at tolerance 0.1 however they were rounded.
        tolerance = self.tolerance * (1 - 1e-9)
        with np.errstate(over="ignore"):
            low, high = cost, cost + np.maximum(tolerance, rounding_error(cost))
        if not sample.censored.any():
            return low, high
        # A time that was cut off lies beyond one that ended just there.
        if self.maximize:
            return (
                np.where(sample.censored, -np.inf, low),
                np.where(sample.censored, np.nextafter(cost + tolerance, -np.inf), high),
            )
        return (
            np.where(sample.censored, np.nextafter(low if tolerance else high, np.inf), low),
            np.where(sample.censored, np.inf, high),
        )

    def tally(self, own: Sample, rivals: Sample) -> tuple[Ints, Ints]:
        """For each run of `own`, how many of `rivals` it beats, and how many beat it."""
        rivals_feasible = rivals.violations == 0
        low, high = self.spans(own)
        rival_low, rival_high = self.spans(rivals[rivals_feasible])
        wins = len(rivals) - np.searchsorted(np.sort(rival_low), high, side="right")
        losses = np.searchsorted(np.sort(rival_high), low, side="left")
        if (behind := own.violations > 0).any():
            violations, own_violations = np.sort(rivals.violations), own.violations[behind]
            wins[behind] = len(rivals) - np.searchsorted(violations, own_violations, side="right")
            losses[behind] = np.searchsorted(violations, own_violations, side="left")
        return wins, losses

    def tally_by_instance(self, own: Sample, rivals: Sample) -> tuple[Ints, Ints]:
        """As `tally`, but each run meets only the rivals on its own instance."""
        both = Sample.join(own, rivals)
        assert both.instances is not None
        # As ranks, the results of each instance can be moved clear of all the others'.
        ends = np.unique(np.concatenate(self.spans(both)), return_inverse=True)[1].reshape(2, -1)
        behind = ends.size + np.unique(both.violations, return_inverse=True)[1]
        width, size = 2 * ends.size, len(own)
        low, high = np.where(both.violations > 0, behind, ends) + width * both.instances
        lows, highs, start = (
            np.sort(low[size:]),
            np.sort(high[size:]),
            width * both.instances[:size],
        )
        wins = np.searchsorted(lows, start + width) - np.searchsorted(
            lows, high[:size], side="right"
        )
        return wins, np.searchsorted(highs, low[:size]) - np.searchsorted(highs, start)

    def net_wins(self, own: Sample, rivals: Sample) -> Ints:
        wins, losses = self.tally(own, rivals)
        return wins - losses

    def duel_scores(self, own: Sample, rivals: Sample) -> Floats:
        """Each run's net share of wins, from -1 to 1: on its own instance, if both have them."""
        if own.instances is None or rivals.instances is None:
            return self.net_wins(own, rivals) / len(rivals)
        wins, losses = self.tally_by_instance(own, rivals)
        met = np.bincount(rivals.instances, minlength=own.instances.max() + 1)[own.instances]
        return (wins - losses) / met

    def ranks(self, sample: Sample) -> Floats:
        """Midranks, 1 for the best."""
        return (len(sample) + 1 - self.net_wins(sample, sample)) / 2

    def pairwise(self, a: Sample, b: Sample) -> Ints:
        """For each pair: 1 if A's run wins, -1 if B's does, else 0."""
        (low_a, high_a), (low_b, high_b) = self.spans(a), self.spans(b)
        feasible = (a.violations == 0) & (b.violations == 0)
        wins = np.where(feasible, high_a < low_b, a.violations < b.violations)
        losses = np.where(feasible, high_b < low_a, b.violations < a.violations)
        return wins.astype(np.int64) - losses

    def matrix(self, a: Sample, b: Sample) -> Ints:
        """Every duel's outcome, a row for each run of A. Quadratic, so for small samples."""
        column = Sample(a.values[:, None], a.violations[:, None], a.censored[:, None])
        return self.pairwise(column, b)


class Duels:
    """Every run of A against every run of B. The arrays are in order of value, not of run."""

    def __init__(self, a: Sample, b: Sample, rules: Rules) -> None:
        # Sorted queries make a binary search several times faster on large samples.
        self.a, self.b, self.rules = a[np.argsort(a.values)], b[np.argsort(b.values)], rules
        wins, losses = rules.tally(self.a, self.b)
        self.decided = int(wins.sum() + losses.sum())
        self.net_a = wins - losses
        self.net_b = rules.net_wins(self.b, self.a)

    @cached_property
    def pooled_scores(self) -> Ints:
        """Each run's net wins over all the others, A's first: midranks, doubled and centred."""
        within_a, within_b = (self.rules.net_wins(own, own) for own in (self.a, self.b))
        return np.concatenate([self.net_a + within_a, self.net_b + within_b])

    @property
    def two_valued(self) -> bool:
        if len(self.a) * len(self.b) == self.decided:
            return False
        scores = self.pooled_scores
        return bool(((scores == scores.min()) | (scores == scores.max())).all())
