"""The expected running time (ERT): the evaluations that it takes to reach a target, restarting."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from eet_bench.model.curves import Curve

TARGETS = np.array([1e1, 1e0, 1e-1, 1e-2, 1e-3, 1e-5, 1e-7, 1e-8])  # Those of COCO's tables.
_DRAWS = 2000


@dataclass(frozen=True, slots=True, kw_only=True)
class RunningTime:
    algorithm: str
    problem: str
    target: float  # An error.
    ert: float  # Infinite if no run reached it.
    ci: tuple[float, float]
    successes: int
    runs: int


def running_times(
    algorithm: str, problem: str, curves: Sequence[Curve], budget: float, alpha: float
) -> Iterator[RunningTime]:
    """With Gaffke's interval: a Bayesian bootstrap, with one more run at its best or its worst.

    A plain bootstrap of 15 runs that all succeeded rules out failures, which may cost the most.
    """
    hits = np.array([curve.first_hits(TARGETS) for curve in curves])
    reached = np.isfinite(hits)
    costs = np.where(reached, hits, np.array([[curve.spent] for curve in curves]))
    weights = np.random.default_rng(0).exponential(size=(len(curves) + 1, _DRAWS))
    unseen, spent, won = weights[0], costs.T @ weights[1:], reached.T @ weights[1:]
    low = np.quantile((spent + unseen) / (won + unseen), alpha / 2, axis=1)
    with np.errstate(divide="ignore", invalid="ignore"):
        high = np.quantile((spent + unseen * budget) / won, 1 - alpha / 2, axis=1, method="higher")
    for index, successes in enumerate(reached.sum(axis=0).tolist()):
        yield RunningTime(
            algorithm=algorithm,
            problem=problem,
            target=TARGETS[index].item(),
            ert=costs[:, index].sum().item() / successes if successes else np.inf,
            ci=(low[index].item(), high[index].item()),
            successes=successes,
            runs=len(curves),
        )
