"""What a small mean delta can hide: problems on which the two clearly differ."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from itertools import compress

import numpy as np
from scipy import special

from eet_bench.core.contrasts import Contrast, contrasts_in
from eet_bench.core.multiplicity import benjamini_hochberg
from eet_bench.core.policy import Policy
from eet_bench.core.samples import Samples
from eet_bench.core.verdict import sweep_p
from eet_bench.model.samples import Bools, Floats

_RUNS_FOR_COUNTS = 8  # With fewer, no count on a single problem can be significant among several.


def contrasts_on_a_suite(by_problem: Mapping[str, Samples], policy: Policy) -> list[Contrast]:
    """Return the suspected ones. A problem on which all runs tie takes no share of alpha."""
    telling = {name: x for name, x in by_problem.items() if x.cliff.tied < 1}
    if not telling:
        return []
    together = contrasts_in(list(by_problem.values()), policy.alpha)
    # A problem whose delta differs clearly has more bad runs too, which says nothing new.
    alone = [
        replace(x, p_value=x.p_value * len(telling), problems=(name,))
        for name, samples in telling.items()
        if abs(samples.cliff.delta) < policy.margin and samples.units >= _RUNS_FOR_COUNTS
        for x in contrasts_in([samples], policy.alpha)[:1]
        if x.p_value * len(telling) <= policy.alpha
    ]
    return [*_where_one_is_ahead(telling, policy), *together, *alone]


def _where_one_is_ahead(telling: Mapping[str, Samples], policy: Policy) -> Iterator[Contrast]:
    deltas = np.array([x.cliff.delta for x in telling.values()])
    usual = np.array([x.cliff.p_value for x in telling.values()])
    floors = np.array([sweep_p(x.cliff.delta, x.units) for x in telling.values()])
    safe = np.maximum(usual, floors)
    is_clear = benjamini_hochberg(usual.tolist(), len(usual)) <= policy.alpha
    for side in (1, -1):
        is_ahead = side * deltas >= policy.negligible
        # Where the rival clearly leads, this side has no chance that the test must allow for.
        is_open = is_ahead | ~is_clear
        if is_ahead.any() and _somewhere(usual, is_ahead, is_open) <= policy.alpha:
            named = is_ahead & is_clear
            named = named if named.any() else side * deltas == (side * deltas).max()
            # Two tests for each of two sides.
            p_value = 4 * _somewhere(safe, is_ahead, is_open)
            problems = tuple(compress(telling, named))
            yield Contrast(kind="problems", side=side, p_value=p_value, problems=problems)


def _somewhere(p_values: Floats, is_ahead: Bools, is_open: Bools) -> float:
    """Return the smaller of Bonferroni's and Fisher's combination of the one-sided p-values."""
    one_sided = np.where(is_ahead, p_values / 2, 1.0)[is_open]
    fishers = special.chdtrc(2 * len(one_sided), -2 * np.log(one_sided).sum())
    return float(min(one_sided.min() * len(one_sided), fishers))
