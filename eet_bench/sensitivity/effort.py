"""The plan of a tuning study: the same for every algorithm."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from eet_bench.experimental.screening import LOOKS

SamplerChoice = str | Callable[..., Any]  # "tpe", "random", "qmc", or f(seed=...) -> sampler

STARTUP_TRIALS = 10  # TPE draws these at random.
REFERENCE_RUNS = 40  # Of the best setting, against which robustness is judged.
PROBES = 6  # Settings at which each parameter is moved to see whether anything changes.


@dataclass(frozen=True, slots=True, kw_only=True)
class Effort:
    trials: int = 50
    repeats: int = 10
    runs_per_trial: int = 5  # On average, on each training problem.
    batch: int = 5
    sampler_name: str = "tpe"
    load_sampler: Callable[[], SamplerChoice] = lambda: "tpe"  # Reading a study never calls it.
    validation_runs: int = 10
    samples: int = 64
    target: float | None = None

    @property
    def rounds(self) -> int:
        """One tuning's budget, in runs on each training problem."""
        return self.trials * self.runs_per_trial

    def runs_between(self, training: int, held_out: int, parameters: int) -> tuple[int, int]:
        """The least and the most runs for one algorithm, apart from default against default."""
        fresh = self.repeats * self.validation_runs
        fixed = fresh * (2 * (held_out or training) + training * bool(held_out))
        fixed += training * (self.repeats * self.rounds * bool(parameters) + REFERENCE_RUNS)
        if not parameters:
            return fixed, fixed
        incumbents = math.ceil(2 * math.log(self.trials)) + 2  # Twice what chance gives.
        least = (self.samples + self.repeats) * LOOKS[0]
        most = (self.samples + self.repeats * incumbents) * LOOKS[-1] + parameters * PROBES
        return fixed + training * least, fixed + training * most
