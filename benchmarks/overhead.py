"""What the harness adds to the runs themselves. Every figure is a ratio within one run."""

import random
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from statistics import median
from typing import Any

from joblib import Parallel, delayed
from joblib.externals.loky import get_reusable_executor
from pymoo.algorithms.soo.nonconvex.ga import GA
from pymoo.optimize import minimize
from pymoo.problems import get_problem

from benchmarks.generators import best_time, parts
from eet_bench.model.runs import RunResult, RunSpec
from eet_bench.studies.session import Session


def busy(seed: int, seconds: float) -> float:
    """Uses CPU time, so that whatever the driver takes from the workers shows."""
    until = time.process_time() + seconds
    while time.process_time() < until:
        pass
    return random.Random(seed).gauss()


class Stopwatch:
    def __init__(self) -> None:
        self.seeds: list[int] = []
        self.started, self.to_verdicts, self.to_reports = time.perf_counter(), 0.0, 0.0

    def run_finished(self, spec: RunSpec, result: RunResult) -> None:
        self.seeds.append(spec.seed)

    def reporting(self) -> None:
        self.to_verdicts = time.perf_counter() - self.started


def timed_study(seconds: float, jobs: int, problems: int = 1, **keys: Any) -> Stopwatch:
    """As `eet run` does it: new worker processes, a store and reports."""
    generator = {"use": busy, "params": {"seconds": seconds}}
    keys |= {"algorithms": {"a": generator, "b": generator}}
    keys |= {"problems": {f"p{n}": {} for n in range(problems)}}
    with tempfile.TemporaryDirectory() as folder:
        watch = Stopwatch()
        session = Session.prepare("run", None, keys)
        session.plan.events.on("run_finished", watch.run_finished)
        session.plan.events.on("reporting", watch.reporting)
        session.carry_out(folder, jobs, isolate=True)
        watch.to_reports = time.perf_counter() - watch.started
    return watch


def bare_joblib(seeds: list[int], seconds: float) -> float:
    started = time.perf_counter()
    Parallel(2)(delayed(busy)(seed, seconds) for seed in seeds)
    elapsed = time.perf_counter() - started
    get_reusable_executor().shutdown()
    return elapsed


def throughput() -> None:
    timed_study(0, 1)  # Imports and boundaries, which a process pays once.
    print("10 ms runs, 2 workers: problems | runs | over bare joblib | with the reports")
    for problems in (1, 10):
        watch = timed_study(0.01, 2, problems)
        bare = bare_joblib(watch.seeds, 0.01)
        ratios = (f"{x / bare:.2f}" for x in (watch.to_verdicts, watch.to_reports))
        print(problems, len(watch.seeds), *ratios, sep=" | ", flush=True)
    one, two = (timed_study(0.1, jobs, problems=2) for jobs in (1, 2))
    print(
        f"{len(one.seeds)} runs of 100 ms, 2 workers over 1: "
        f"{one.to_verdicts / two.to_verdicts:.2f}"
    )


def instant() -> None:
    timed_study(0, 1)
    for jobs in (1, 2):
        watch = timed_study(0, jobs, runs=15_000)
        print(f"instant runs stored, {jobs} workers: {30_000 / watch.to_verdicts:,.0f} a second")


def in_turn(first: Callable[[], object], second: Callable[[], object], times: int) -> float:
    """The median ratio of times. Taking turns cancels the machine's drift."""
    return median(best_time(first, 1) / best_time(second, 1) for _ in range(times))


def counting() -> None:
    problem = {"use": "pymoo:rastrigin", "params": {"n_var": 10}}
    keys = {"algorithms": dict.fromkeys("ab", GA), "problems": {"p": problem}, "budget": 3000}
    code = Session.prepare("run", None, keys).code
    ratio = in_turn(
        partial(code.execute, RunSpec(algorithm="a", problem="p", run=1, seed=1)),
        lambda: minimize(get_problem("rastrigin", n_var=10), GA(), ("n_eval", 3000), seed=1),
        times=31,
    )
    print(f"a counted run of pymoo's GA over a plain one: {ratio:.3f}")


def start_up() -> None:
    def python(*arguments: str) -> Callable[[], object]:
        return partial(
            subprocess.run, [sys.executable, *arguments], check=True, capture_output=True
        )

    with tempfile.TemporaryDirectory() as folder:
        files = [Path(folder, name) for name in ("a.csv", "b.csv")]
        for seed, file in enumerate(files):
            file.write_text("".join(f"{busy(30 * seed + n, 0)}\n" for n in range(30)))
        for words in (["--help"], ["compare", *map(str, files)]):
            command, scipy = python("-m", "eet_bench", *words), python("-c", "import scipy.stats")
            print(f"eet {words[0]} over importing scipy.stats: {in_turn(command, scipy, 7):.2f}")


if __name__ == "__main__":
    parts(__doc__, throughput=throughput, instant=instant, counting=counting, start_up=start_up)
