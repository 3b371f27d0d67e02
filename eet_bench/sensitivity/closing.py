"""A true advantage stays when the rival's tuning levels off. A head start keeps shrinking."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np
from scipy import special

from eet_bench.experimental.scored_problem import ScoredProblem
from eet_bench.model.samples import Floats
from eet_bench.sensitivity.scoring import duels
from eet_bench.sensitivity.validation import Blocks, pooled

# Far from the optimum, even a random search beats itself at a third of its effort with a delta of
# 2/3, whatever the ranges. No gap has a delta of twice that.
_TIMES_THE_GAIN = 2


@dataclass(frozen=True, slots=True, kw_only=True)
class Closing:
    outlook: Literal["lasting", "closing", "unknown"]
    rival_gain: float  # Its searches' delta against themselves at a third of the effort.


def closing(
    leader: Blocks, rival: Blocks, earlier: Blocks, problems: Sequence[ScoredProblem]
) -> Closing:
    """A gap lasts if it is shown to be over twice the rival's gain since `earlier`.

    One tuning is one datapoint. More tunings are of little use once the gap is a standard error
    short of that.
    """
    gaps, gains = _deltas(leader, rival, problems), np.diag(_deltas(rival, earlier, problems))
    # A search that is too short may get worse. Then it has not levelled off either.
    changes = -gains if gains.mean() < 0 else gains
    excess, tunings = gaps - _TIMES_THE_GAIN * changes, len(gains)
    error = np.sqrt(sum(excess.mean(axis=side).var(ddof=1) for side in (0, 1)) / tunings)
    gain = float(gains.mean())
    if excess.mean() > error * special.stdtrit(tunings - 1, 1 - problems[0].policy.alpha):
        return Closing(outlook="lasting", rival_gain=gain)
    return Closing(outlook="closing" if excess.mean() <= -error else "unknown", rival_gain=gain)


def _deltas(a: Blocks, b: Blocks, problems: Sequence[ScoredProblem]) -> Floats:
    """Return those of each tuning of one against each of the other, as means over the problems."""
    each = (duels(pooled(a, x.name), pooled(b, x.name), x) for x in problems)
    return np.asarray(np.mean([replace(x, clusters=len(a)).cluster_duels.means for x in each], 0))
