"""What a design can detect, by the normal approximation."""

from dataclasses import dataclass

import numpy as np
from scipy import special

from eet_bench.core.policy import Policy
from eet_bench.experimental.boundaries import boundaries
from eet_bench.experimental.stopping_plan import StoppingPlan

_PATHS = 20_000


@dataclass(frozen=True, slots=True)
class Power:
    delta: float
    verdict_share: float  # Of `better`, or of `equivalent` where delta is 0.
    mean_runs: float


def power(
    stopping: StoppingPlan, policy: Policy, family: int, delta: float, *, paired: bool
) -> Power:
    """For shifted normal results, at the level of the first comparison of a family to settle."""
    looks, wins = np.array(stopping.looks), (1 + delta) / 2
    # The chance of winning two duels with one run is a bivariate normal probability.
    both = wins - 2 * special.owens_t(special.ndtri(wins), 1 / np.sqrt(3))
    per_run = 1 - delta**2 if paired else 8 * (both - wins**2)
    steps = np.random.default_rng(0).normal(size=(_PATHS, len(looks))) * np.sqrt(
        np.diff(looks, prepend=0)
    )
    estimates = np.clip(delta + np.sqrt(per_run) * steps.cumsum(axis=1) / looks, -1, 1)
    error = np.sqrt(per_run / (1 - delta**2) / looks)

    def critical(sides: int) -> np.ndarray:
        table = boundaries(stopping.looks, stopping.spending, sides)
        levels = np.array(
            [table.nominal(look, policy.alpha / family) for look in range(len(looks))]
        )
        return np.asarray(-special.stdtrit(2 * looks - 2, levels / sides))

    better = (estimates / error > critical(2)) & (estimates >= policy.negligible)
    worse = (estimates / error < -critical(2)) & (estimates <= -policy.negligible)
    room = (policy.margin - np.abs(estimates)) / (error * np.sqrt(1 - policy.margin**2))
    equivalent = (room > critical(1)) & ~better & ~worse
    stops = better | worse | equivalent
    stops[:, -1] = True
    at = stops.argmax(axis=1)
    wanted = (better if delta else equivalent)[np.arange(_PATHS), at]
    return Power(delta, float(wanted.mean()), float(looks[at].mean()))
