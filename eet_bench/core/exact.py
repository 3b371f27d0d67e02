"""Exact permutation probabilities that respect ties, which scipy's exact methods do not."""

import math
from functools import lru_cache

import numpy as np
from scipy import special

from eet_bench.model.samples import Floats, Ints

SMALLEST_P = 1e-300  # A p-value that underflows is reported as this, never as 0.
_MOST_FLIPPED = 200


def separation_p(m: int, n: int) -> float:
    """The chance that shuffling the labels puts one sample wholly ahead of the other."""
    if m + n <= 1000:
        return min(1.0, max(2 / math.comb(m + n, m), SMALLEST_P))
    log_splits = math.lgamma(m + n + 1) - math.lgamma(m + 1) - math.lgamma(n + 1)
    return max(2 * math.exp(-log_splits), SMALLEST_P)


def sign_p(wins: int, losses: int) -> float:
    """The two-sided sign test."""
    if abs(wins - losses) <= 1:
        return 1.0
    return max(2 * float(special.bdtr(min(wins, losses), wins + losses, 0.5)), SMALLEST_P)


def split_p(scores: Ints, m: int) -> float:
    """The share of m-subsets of `scores` whose sum is as far from 0 as that of the first m.

    The scores must sum to 0, as net wins within a pooled sample do.
    """
    observed = abs(int(scores[:m].sum()))
    if observed == 0:
        return 1.0
    size, lowest = min(m, len(scores) - m), int(scores.min())
    unit = int(np.gcd.reduce(scores - lowest))
    ways = _subset_sums(tuple((np.sort(scores - lowest) // unit).tolist()), size)
    sums = np.arange(len(ways)) * unit + size * lowest
    return min(1.0, float(ways[np.abs(sums) >= observed].sum() / ways.sum()))


def normal_split_p(scores: Ints, m: int) -> float:
    """`split_p` by the normal approximation, with a continuity correction."""
    total, observed = len(scores), abs(int(scores[:m].sum()))
    if observed <= 1:
        return 1.0
    variance = m * (total - m) / (total - 1) * float(np.square(scores, dtype=float).mean())
    return 2 * float(special.ndtr((1 - observed) / math.sqrt(variance)))


@lru_cache(maxsize=256)
def _subset_sums(ascending: tuple[int, ...], size: int) -> Floats:
    """How many subsets of this size have each sum."""
    ways = np.zeros((size + 1, sum(ascending[-size:]) + 1))
    ways[0, 0] = 1
    for seen, score in enumerate(ascending):
        rows = min(seen + 1, size)
        reach = sum(ascending[seen - rows + 1 : seen]) + 1
        ways[1 : rows + 1, score : score + reach] += ways[:rows, :reach].copy()
    return np.array(ways[size])


def sign_flip_p(signed: Ints) -> float:
    """The share of all ways of signing these integers whose sum is as far from 0 as theirs."""
    ways = _any_subset_sums(np.abs(signed[signed != 0]))
    sums = 2 * np.arange(len(ways)) - (len(ways) - 1)
    return min(1.0, float(ways[np.abs(sums) >= abs(signed.sum())].sum() / ways.sum()))


def mean_flip_p(values: Floats) -> float:
    """`sign_flip_p` for values from -1 to 1, to three decimals. Of many, by the normal bound."""
    whole = np.rint(1000 * values).astype(np.int64)
    if np.count_nonzero(whole) <= _MOST_FLIPPED:
        return sign_flip_p(whole // max(int(np.gcd.reduce(whole)), 1))
    z = (abs(whole.sum()) - np.abs(whole[whole != 0]).min()) / np.linalg.norm(whole)
    return min(max(2 * float(special.ndtr(-z)), SMALLEST_P), 1.0)


def _any_subset_sums(positive: Ints) -> Floats:
    ways = np.zeros(int(positive.sum()) + 1)
    ways[0] = 1
    for size in positive:
        ways[size:] += ways[:-size].copy()
    return ways


def mann_whitney_quantile(share: float, m: int, n: int) -> int:
    """R's qwilcox."""
    size = min(m, n)
    return _quantile(_subset_sums(tuple(range(m + n)), size)[math.comb(size, 2) :], share)


def signed_rank_quantile(share: float, n: int) -> int:
    """R's qsignrank."""
    return _quantile(_any_subset_sums(np.arange(1, n + 1)), share)


def _quantile(ways: Floats, share: float) -> int:
    return int(np.searchsorted(np.cumsum(ways) / ways.sum(), share * (1 - 1e-12)))
