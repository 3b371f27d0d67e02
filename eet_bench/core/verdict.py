"""From p-values to a verdict, and from a verdict to plain words."""

import math
from dataclasses import dataclass
from typing import Literal

from scipy.special import ndtri

from eet_bench.core.cliff import Dominance
from eet_bench.core.policy import Policy
from eet_bench.model.numbers import percent

Verdict = Literal["better", "worse", "equivalent", "inconclusive"]

_POWER_Z = 0.84  # 80% power.
_VARIANCE_PER_RUN = 2 / 3  # Of equal algorithms. It stands in where the estimate is 0.


@dataclass(frozen=True, slots=True, kw_only=True)
class Standing:
    """Where a comparison stands once looks and multiplicity have been allowed for."""

    p_value: float
    equivalence_p: float
    level: float  # The level of a single test that this corresponds to; intervals use it.


def verdict_of(standing: Standing, delta: float, direction: float, policy: Policy) -> Verdict:
    large_enough = abs(delta) >= policy.negligible - 1e-12
    if standing.p_value <= policy.alpha and large_enough and direction:
        return "better" if direction > 0 else "worse"
    return "equivalent" if standing.equivalence_p <= policy.alpha else "inconclusive"


def more_runs_needed(root: Dominance, runs: int, level: float, policy: Policy) -> int:
    """Roughly how many more runs of each would settle it, if the estimate is about right."""
    size = abs(root.delta)
    per_run, needed = root.variance * runs or _VARIANCE_PER_RUN, []
    if size >= policy.negligible and size > 0:
        needed.append(per_run * ((_POWER_Z - ndtri(level / 2)) / size) ** 2)
    if size < policy.margin:
        at_the_margin = max(per_run, policy.margin * (1 - policy.margin))
        needed.append(at_the_margin * ((_POWER_Z - ndtri(level)) / (policy.margin - size)) ** 2)
    more = max(min(needed) - runs, 2)
    unit = 10 ** max(int(math.log10(more)) - 1, 0) * (5 if 20 < more < 100 else 1)
    return int(math.ceil(more / unit) * unit)


def margin_in_words(margin: float) -> str:
    share = "two duels in three" if margin == 0.33 else f"{percent((1 + margin) / 2)} of duels"
    return f"margin {margin:g}: neither wins more than {share}"
