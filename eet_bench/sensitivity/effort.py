"""The plan of a tuning study: the same for every algorithm."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

from eet_bench.experimental.screening import LOOKS
from eet_bench.experimental.spending import ON_A_SUITE, pocock
from eet_bench.experimental.stopping_plan import StoppingPlan
from eet_bench.sensitivity.candidates import PANEL

SamplerChoice = (
    str | Callable[..., Any]
)  # "model", "tpe", "random", "qmc", or f(seed=...) -> sampler

FIRST_RUNS = 2  # Of every trial.
STARTUP_TRIALS = 10  # TPE draws these at random.
FIRST_LOOK = 8  # Fewer tunings than this can show nothing, once looks share alpha.
MOST_TUNINGS = 100
_GROWTH = 3  # From one effort of the curve to the next.
PROBES = 6  # Settings at which each parameter is moved to see whether anything changes.
_REFERENCE_RUNS = 40  # Of the best setting, against which robustness is judged.
_REFERENCE_PASSES = 4  # With instances, at least so many on each of the panel.


@dataclass(frozen=True, slots=True, kw_only=True)
class Effort:
    trials: int = 50
    looks: tuple[int, ...] = (1,)  # The tunings of each algorithm at each look.
    adds_tunings: bool = False  # If not, their number was fixed.
    runs_per_trial: int = 5  # On average, on each training problem.
    seconds: float | None = None  # The budget of one tuning, in place of its runs.
    # The trials' worth of runs that validate a winner, if `seconds` must pay for those too.
    reserved_trials: float = 0
    capping: bool = False
    batch: int = 5
    sampler_name: str = "tpe"
    load_sampler: Callable[[], SamplerChoice] = lambda: "tpe"  # Reading a study never calls it.
    validation_runs: int = 10
    samples: int = 64
    screening: tuple[int, ...] = LOOKS  # The runs after which a sampled setting is looked at.
    target: float | None = None
    budget: tuple[str, float] | None = None  # The key that limits the whole study, and its value.
    states_size: bool = False  # The config gives the size of a tuning, so no budget changes that.

    @property
    def rounds(self) -> int:
        """One tuning's budget, in runs on each training problem."""
        return self.trials * self.runs_per_trial

    @property
    def settings(self) -> int:
        """The most that one tuning tries."""
        return self.rounds if self.sampler_name == "model" else self.trials

    @property
    def rungs(self) -> tuple[int, ...]:
        """The runs that a trial has had when it is ranked."""
        return tuple(sorted({min(FIRST_RUNS, self.runs_per_trial), self.runs_per_trial}))

    @property
    def is_plain(self) -> bool:
        """One tuning, which says nothing about tunings in general."""
        return self.looks == (1,)

    @property
    def validates_on_training(self) -> bool:
        """Beside the held-out problems: to choose among the winners, and for the common target."""
        return bool(self.samples) or not self.is_plain

    @property
    def checkpoints(self) -> tuple[int, int, int]:
        """The trials after which a search's own best setting gets fresh runs."""
        return math.ceil(self.trials / _GROWTH**2), math.ceil(self.trials / _GROWTH), self.trials

    def larger(self, tunings: int) -> dict[str, float]:
        """Return the keys that would give each tuning the next effort."""
        if self.budget:
            key, amount = self.budget
            own = {"trials": _GROWTH * self.trials} if self.states_size else {}
            return own | {"repeats": tunings, key: _GROWTH * amount}
        return (
            {"seconds": _GROWTH * self.seconds}
            if self.seconds
            else {"trials": _GROWTH * self.trials}
        )

    def repeated_more(self, tunings: int) -> dict[str, float]:
        """Return the keys that would add tunings. A study that settled is not at its limit."""
        wanted = min(max(2 * tunings, FIRST_LOOK), MOST_TUNINGS)
        if wanted == tunings:
            return {}
        if self.budget:
            return {"repeats": wanted, self.budget[0]: self.budget[1] * math.ceil(wanted / tunings)}
        is_at_limit = self.adds_tunings and tunings == self.looks[-1]
        return {"max_repeats" if is_at_limit else "repeats": wanted}

    def fresh_runs(self, instances: int) -> int:
        """Of one winner on one problem: whole passes through its instances."""
        width = instances or 1
        return width * math.ceil(self.validation_runs / width)

    def reference_runs(self, instances: int) -> int:
        return max(_REFERENCE_RUNS, self.samples, _REFERENCE_PASSES * min(instances, PANEL))

    def stopping_like(self, of_runs: StoppingPlan) -> StoppingPlan:
        """Return the study's plan, with looks that count tunings."""
        if of_runs.is_open_ended:  # One more tuning is much evidence, as a run on a suite is.
            may_add = self.adds_tunings and not self.is_plain
            of_runs = replace(of_runs, spending=ON_A_SUITE if may_add else pocock)
        return replace(of_runs, looks=self.looks, per_instance=False)


def shape_for(runs: int) -> dict[str, int]:
    """Trials that spend at most these runs. The sampler's work grows with their square."""
    usual = min(max(5, round(math.sqrt(runs) / 5)), runs)
    runs_per_trial = min(usual, usual + 1, max(usual - 1, 1), key=lambda size: runs % size)
    trials = runs // runs_per_trial
    return {"trials": trials, "runs_per_trial": runs_per_trial, "batch": max(5, trials // 25)}
