"""A block is a few settings on one instance and seed. Only within it are their runs compared."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy import special, stats

from eet_bench.model.procedures import Procedure, together
from eet_bench.model.samples import Floats
from eet_bench.sensitivity.candidates import Candidate, scored

SIZE = 10
SLACK = 3  # Under capping, a run is cut off at so many times the best time of its block.
_WAVES = (1, 4)  # Under capping, the places at which the rest wait for a time to beat.
_SHORTEST = 0.01  # Seconds. Less cannot be told from a process's start.


@dataclass(frozen=True, slots=True)
class Block:
    trials: Sequence[Candidate]  # The most promising first. Each gets one run on each problem.
    slack: float | None = None  # A run is cut off at so many times the best time so far.
    ceiling: float = math.inf  # And at so many seconds, which is its part of what is left.

    def run(self) -> Procedure[None]:
        starts = [0, *_WAVES] if self.slack else [0]
        for start, end in zip(starts, [*starts[1:], None], strict=True):
            caps = self._caps(self.trials[:start])
            yield from together([trial.extend(1, caps) for trial in self.trials[start:end]])

    def _caps(self, finished: Sequence[Candidate]) -> dict[str, float]:
        """By problem. A run that did not solve its instance sets no time to beat."""
        if not self.slack:
            return {}
        caps = {problem.name: self.ceiling for problem in self.trials[0].problems}
        for name, runs in scored(finished).items() if finished else ():
            best = runs.scores(maximize=False)[~runs.censored].min(initial=math.inf)
            caps[name] = min(caps[name], self.slack * float(best))
        return {name: max(round(x, 4), _SHORTEST) for name, x in caps.items() if x < math.inf}

    def costs(self) -> Floats:
        """Return a row for each problem. A run that passed the last cap counts as that cap."""
        runs, caps = scored(self.trials), self._caps(self.trials)
        rows = []
        for problem in self.trials[0].problems:
            maximize = problem.policy.maximize
            costs = runs[problem.name].scores(maximize=maximize) * (-1 if maximize else 1)
            clipped = np.minimum(costs, caps.get(problem.name, math.inf))
            rows.append(np.where(np.isfinite(costs), clipped, math.inf))
        return np.array(rows)

    def scores(self) -> Floats:
        """Return the normal scores of their ranks, in which scales cancel and failures are last."""
        if self.slack:
            ranks = stats.rankdata(self.costs(), axis=1)
        else:
            runs = scored(self.trials)
            ranks = np.array([x.policy.rules.ranks(runs[x.name]) for x in self.trials[0].problems])
        shares = (ranks - 0.375) / (len(self.trials) + 0.25)  # Blom's.
        return np.asarray(special.ndtri(shares).mean(axis=0))


def excess_costs(costs: Sequence[Floats]) -> Floats:
    """Return each trial's cost above the mean of its block, from the `costs` of each block.

    A failure costs more than any result. Each problem's unit is the spread of its costs.
    """
    excess = np.hstack([x - np.ma.masked_invalid(x).mean(axis=1).filled(0)[:, None] for x in costs])
    largest = np.abs(np.where(np.isfinite(excess), excess, 0)).max(axis=1, keepdims=True)
    excess = np.where(np.isfinite(excess), excess / np.where(largest, largest, 1), 2)
    spreads = excess.std(axis=1, keepdims=True)
    return np.asarray((excess / np.where(spreads, spreads, 1)).mean(axis=0))
