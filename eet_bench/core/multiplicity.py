"""Corrections for testing many hypotheses."""

from collections.abc import Sequence

import numpy as np

from eet_bench.model.samples import Floats


def holm(p_values: Sequence[float] | Floats, size: int | None = None) -> Floats:
    """Adjusted p-values, in a family of `size` that may include hypotheses not tested now."""
    order = np.argsort(p_values, kind="stable")
    scaled = np.asarray(p_values)[order] * ((size or len(order)) - np.arange(len(order)))
    adjusted = np.empty(len(order))
    adjusted[order] = np.minimum(np.maximum.accumulate(scaled), 1.0)
    return adjusted


def benjamini_hochberg(p_values: Sequence[float] | Floats, size: int, rejected: int = 0) -> Floats:
    """Adjusted p-values, in a family of `size` of which some others have been `rejected` before."""
    order = np.argsort(p_values, kind="stable")
    scaled = np.asarray(p_values)[order] * size / (rejected + 1 + np.arange(len(order)))
    adjusted = np.empty(len(order))
    adjusted[order] = np.minimum(np.minimum.accumulate(scaled[::-1])[::-1], 1.0)
    return adjusted


def share_alpha(
    p_values: Sequence[float] | Floats, size: int, rejected: int, alpha: float, *, fdr: bool
) -> tuple[Floats, Floats]:
    """Adjusted p-values, and for each the divisor of alpha that gives the level in force."""
    if fdr:
        adjusted = benjamini_hochberg(p_values, size, rejected)
        falls = adjusted <= alpha
        return adjusted, size / (rejected + falls.sum() + ~falls)
    adjusted = holm(p_values, size - rejected)
    # A rejected hypothesis keeps the level at which it fell; the rest share what is left.
    position = np.argsort(np.argsort(p_values, kind="stable"))
    return adjusted, size - rejected - np.minimum(position, (adjusted <= alpha).sum())
