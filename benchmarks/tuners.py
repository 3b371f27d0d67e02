"""Our samplers beside the real irace: how good is the winner on held-out instances?

All get the same scenario and the same first setting. Ours call the target-runner directly, without
workers or a store. Seeds from 101 were used to develop the model, and are never reported.
"""

import argparse
import random
import subprocess
import tempfile
import time
from collections import deque
from collections.abc import Iterable
from functools import partial
from pathlib import Path
from statistics import fmean

import numpy as np

from benchmarks import scenarios
from benchmarks.generators import in_parallel
from benchmarks.simulation import SimulatedWorkers
from eet_bench.config.scenario import read_scenario
from eet_bench.core.policy import Policy
from eet_bench.execution.driver import Driver
from eet_bench.execution.executors import Finished, Job
from eet_bench.experimental.scored_problem import ScoredProblem
from eet_bench.measures.built_in import MEASURES
from eet_bench.measures.scoring import Scorer
from eet_bench.model.runs import RunResult, Setting
from eet_bench.sensitivity.effort import Effort, shape_for
from eet_bench.sensitivity.irace import parse_irace
from eet_bench.sensitivity.parameters import Parameter
from eet_bench.sensitivity.repeats import Repeater
from eet_bench.sensitivity.space import Space
from eet_bench.sensitivity.tunable import Tunable

_IN_RUNS = [("model", 250), ("model", 500), ("tpe", 500), ("irace", 500)]
# The tuners of each scenario, with their budgets in runs or in seconds.
ROWS = dict.fromkeys(("bowl", "mixed", "ants", "cliff", "acotsp"), _IN_RUNS) | {
    "seconds": [("model", 1500), ("irace", 3000)],
    "minisat": [("model", 10), ("irace", 20)],
}


def cost(instance: Path, words: list[str], seed: int, cap: float | None = None) -> float:
    folder = instance.parents[1]
    bound = scenarios.BOUNDS.get(folder.name)
    limit = [str(min(bound, cap or bound))] if bound else []
    command = [str(folder / "target-runner"), "1", "1", str(seed), str(instance), *limit, *words]
    return float(subprocess.check_output(command).split()[0])


class Runner:
    """An executor that calls one scenario's target-runner."""

    capacity = 1

    def __init__(self, scenario: Path) -> None:
        config, _ = read_scenario(scenario, scenario.read_text())
        schema = parse_irace(scenario.with_name("parameters.txt").read_text(), "")
        space = Space(schema.parameters, schema.forbidden)
        self.tunable = Tunable(name="a", space=space, default=config["algorithms"]["solver"]["params"])
        self.instances = sorted(scenario.parent.glob("train/*"))
        self._switches, self._jobs = schema.switches, deque[Job]()

    def words(self, setting: Setting) -> list[str]:
        values = self.tunable.values_in(setting)
        return " ".join(f"{self._switches[name]}{x}" for name, x in values.items()).split()

    def submit(self, jobs: Iterable[Job]) -> None:
        self._jobs += jobs

    def finished(self) -> list[Finished]:
        spec = (job := self._jobs.popleft()).spec
        instance = self.instances[(spec.run - 1) % len(self.instances)]
        value = cost(instance, self.words(spec.setting), spec.seed)
        return [(job, RunResult(status="ok", value=value))]

    def close(self) -> None:
        pass


def ours(scenario: Path, sampler: str, budget: int, seed: int) -> list[str]:
    runner = Runner(scenario)
    instances = len(runner.instances)
    scorer = Scorer(measure=MEASURES["value"], name="value", instances=instances)
    problem = ScoredProblem(name="", score=scorer, policy=Policy(), instances=instances)
    effort = Effort(sampler_name=sampler, load_sampler=lambda: sampler, **shape_for(budget))
    repeater = Repeater(training=[problem], held_out=[], effort=effort, seed=seed)
    return runner.words(Driver(executor=runner).drive(repeater._search(runner.tunable, 1)).winner)
