"""Our samplers beside the real irace: how good is the winner on held-out instances?

All get the same scenario and the same first setting. Ours call the target-runner directly, without
workers or a store. Seeds from 101 were used to develop the model, and are never reported.
"""

import argparse
import math
import random
import subprocess
import tempfile
import time
from collections import deque
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import numpy as np
from scipy import stats

from benchmarks import scenarios
from benchmarks.simulation import SimulatedWorkers
from eet_bench.config.scenario import typed
from eet_bench.config.starts import checked_start
from eet_bench.core.policy import Policy
from eet_bench.execution.driver import Driver
from eet_bench.execution.executors import Finished, Job
from eet_bench.experimental.scored_problem import ScoredProblem
from eet_bench.measures.built_in import MEASURES
from eet_bench.measures.scoring import Scorer
from eet_bench.model.runs import RunResult, Setting
from eet_bench.model.samples import Floats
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
        names, values = map(str.split, scenario.with_name("first.txt").read_text().splitlines())
        schema = parse_irace(scenario.with_name("parameters.txt").read_text(), "")
        space = Space(schema.parameters, schema.forbidden)
        row = {name: x for name, x in zip(names, values, strict=True) if x != "NA"}
        default = checked_start(typed(row, space), space, {}, "")
        self.tunable = Tunable(name="solver", space=space, default=default)
        self.instances = sorted(scenario.parent.glob("train/*"))
        self.bound = scenarios.BOUNDS.get(scenario.parent.name)
        self._switches, self._jobs = schema.switches, deque[Job]()

    def words(self, setting: Setting) -> list[str]:
        values = self.tunable.values_in(setting)
        return " ".join(f"{self._switches[name]}{x}" for name, x in values.items()).split()

    def submit(self, jobs: Iterable[Job]) -> None:
        self._jobs += jobs

    def finished(self) -> list[Finished]:
        spec = (job := self._jobs.popleft()).spec
        instance = self.instances[(spec.run - 1) % len(self.instances)]
        value = cost(instance, self.words(spec.setting), spec.seed, spec.cap)
        result = RunResult(status="ok", value=value, cpu_seconds=value)
        if self.bound and value >= min(self.bound, spec.cap or self.bound):
            result.status = "timeout" if value >= self.bound else "capped"
        return [(job, result)]

    def close(self) -> None:
        pass


def ours(scenario: Path, sampler: str, budget: int, seed: int) -> list[str]:
    runner = Runner(scenario)
    instances, bound = len(runner.instances), runner.bound
    measure = MEASURES["par1" if bound else "value"]
    problem = ScoredProblem(
        name="instances",
        score=Scorer(measure=measure, name=measure.name, instances=instances, timeout=bound),
        policy=Policy(),
        instances=instances,
        average="mean" if bound else "median",
    )
    size: dict[str, Any] = {"seconds": budget, "capping": True} if bound else shape_for(budget)
    effort = Effort(sampler_name=sampler, load_sampler=lambda: sampler, **size)
    repeater = Repeater(training=[problem], held_out=[], effort=effort, seed=seed)
    tuning = Driver(executor=runner).drive(repeater.search(runner.tunable, 1))
    runs = [run for trial in tuning.trials for run in trial.results]
    assert sum(run.time for run in runs) <= budget if bound else len(runs) == budget
    return runner.words(tuning.winner)


def held_out_costs(folder: Path, words: list[str], seed: int) -> list[float]:
    """Return the winner's cost on each test instance: exactly, or else in one fresh run."""
    fresh, is_exact = random.Random(f"{words} {seed}"), folder.name in scenarios.SIMULATED
    instances = sorted(folder.glob("test/*"))
    return [cost(x, words, 0 if is_exact else fresh.randrange(1, 2**31)) for x in instances]


def one_tuning(scenario: Path, tuner: str, budget: int, seed: int) -> list[float]:
    is_ours = tuner != "irace"
    words = ours(scenario, tuner, budget, seed) if is_ours else scenarios.irace(scenario, seed)
    return held_out_costs(scenario.parent, words, seed)


def report(name: str, costs: dict[tuple[str, int], Floats]) -> None:
    """Each array has a row for each tuning, and a column for each test instance."""
    best = np.vstack(list(costs.values())).min(axis=0)
    for (tuner, budget), rows in costs.items():
        is_time = name in scenarios.BOUNDS
        figures = rows.mean(axis=1) if is_time else 100 * (rows / best - 1).mean(axis=1)
        unit = "s a run" if is_time else "% above the best result on an instance"
        mean, error = figures.mean(), stats.sem(figures)
        print(f"{name}, {tuner} with {budget}: {mean:.4g} ± {error:.2g} {unit}", flush=True)


def overhead() -> None:
    """Print the model's own time, and how busy one tuning keeps 32 workers."""
    space = Space([Parameter(name=f"x{n}", kind="float") for n in range(30)])
    noise = random.Random(1)

    def distance(setting: Mapping[str, Any]) -> float:
        return math.fsum((x - 0.3) ** 2 for x in setting.values())

    workers = SimulatedWorkers(
        32,
        result_of=lambda spec: noise.gauss(distance(spec.setting) if spec.setting else 3),
        seconds_of=lambda spec: noise.uniform(0.8, 1.2),
    )
    scorer = Scorer(measure=MEASURES["value"], name="value")
    problem = ScoredProblem(name="", score=scorer, policy=Policy())
    effort = Effort(sampler_name="model", trials=1000)
    repeater = Repeater(training=[problem], held_out=[], effort=effort, seed=1)
    started = time.process_time()
    Driver(executor=workers).drive(repeater.search(Tunable(name="a", space=space), 1))
    each = 1000 * (time.process_time() - started) / len(workers.made)
    print(f"{len(workers.made)} runs, 30 parameters: {each:.1f} ms of CPU time a run")
    print(f"32 workers were busy for {workers.busy_share(1):.0%} of the time")


def costs_of(folder: Path, tuner: str, budget: int, repeats: int, kept: Path) -> Floats:
    """Return a row for each tuning. Each is kept in a file, from which a later call goes on."""
    rows = []
    for seed in range(1, repeats + 1):
        if not (path := kept / f"{folder.name}-{tuner}-{budget}-{seed}.txt").exists():
            np.savetxt(path, one_tuning(scenarios.with_budget(folder, budget), tuner, budget, seed))
        rows.append(np.loadtxt(path))
    return np.array(rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--repeats", type=int, default=20)
    parser.add_argument("--only", nargs="+", choices=["overhead", *ROWS])
    parser.add_argument("--keep", type=Path, help="a folder for the result of each tuning")
    arguments = parser.parse_args()
    for name in arguments.only or ["overhead", *ROWS]:
        if name == "overhead":
            overhead()
            continue
        with tempfile.TemporaryDirectory() as root:
            scenarios.build(name, folder := Path(root) / name)
            kept = arguments.keep or Path(root)
            report(name, {x: costs_of(folder, *x, arguments.repeats, kept) for x in ROWS[name]})


if __name__ == "__main__":
    main()
