"""Holm's correction."""

from collections.abc import Sequence

import numpy as np

from eet_bench.model.samples import Floats


def holm(p_values: Sequence[float], size: int | None = None) -> Floats:
    """Adjusted p-values, in a family of `size` that may include hypotheses not tested now."""
    order = np.argsort(p_values, kind="stable")
    scaled = np.asarray(p_values)[order] * ((size or len(order)) - np.arange(len(order)))
    adjusted = np.empty(len(order))
    adjusted[order] = np.minimum(np.maximum.accumulate(scaled), 1.0)
    return adjusted
