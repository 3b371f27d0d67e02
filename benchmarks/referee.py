"""The checks of runs: their cost and false alarms on the shipped studies, and what they prevent."""

import random
import tempfile
import time
import tomllib
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any
from unittest import mock

import numpy as np

import eet_bench as eet
from benchmarks.generators import in_parallel, parts
from eet_bench.execution.checks import RunChecks
from eet_bench.execution.clean_room import SHARED
from eet_bench.studies.kinds import kind_for
from eet_bench.studies.session import Session

CONFIGS = Path(__file__).parents[1] / "configs"
_SHORTER = {"cec": {"budget": 5000, "runs": 5}}  # It would take hours.
_STUDIES, _INSTANCES = 1000, 5


@contextmanager
def _timed(method: str, spans: list[float]) -> Iterator[None]:
    original = getattr(RunChecks, method)

    def timed(*arguments: object) -> None:
        started = time.perf_counter()
        original(*arguments)
        spans.append(time.perf_counter() - started)

    with mock.patch.object(RunChecks, method, timed):
        yield


def shipped() -> None:
    """Each study runs as `eet run -j 1` does it. An alarm is a notice, or else an exception."""
    print("config | seconds | in checks | ratio | notices on running and resuming")
    totals = np.zeros(2)
    for config in sorted(CONFIGS.glob("*.toml")):
        SHARED.close()
        notices, spans = list[str](), list[float]()
        with tempfile.TemporaryDirectory() as folder:
            started = time.perf_counter()
            with _timed("admit", spans), _timed("conclude", spans):
                _carry_out(config, folder, notices)
            took = time.perf_counter() - started
            _carry_out(config, folder, notices)
        totals += took, sum(spans)
        print(config.name, _cost(took, sum(spans)), notices, sep=" | ", flush=True)
    print("all", _cost(*totals), sep=" | ")


def _carry_out(config: Path, folder: str, notices: list[str]) -> None:
    kind = kind_for(set(tomllib.loads(config.read_text("utf-8"))))
    session = Session.prepare(kind, config, _SHORTER.get(config.stem, {}))
    session.plan.events.on("notice", notices.append)
    session.carry_out(folder, 1, isolate=True)


def _cost(seconds: float, in_checks: float) -> str:
    return f"{seconds:.1f} | {in_checks:.2f} | {seconds / (seconds - in_checks):.3f}"


def _reports(fixed_seed: int) -> Callable[..., float]:
    return lambda seed, problem: random.Random(f"{fixed_seed} {problem.instance}").gauss(9)


def _searches(fixed_seed: int) -> Callable[..., None]:
    def search(seed: int, problem: Any) -> None:
        problem(np.random.default_rng(fixed_seed).uniform(-5, 5, (10, 2)))

    return search


class _Bowl:
    n_var, xl, xu = 2, -5, 5

    def __init__(self, instance: str) -> None:
        self.centre = np.array([random.Random(f"{instance} {x}").uniform(-5, 5) for x in "xy"])

    def __call__(self, x: Any) -> float:
        return float(np.square(x - self.centre).sum())


def twins() -> None:
    """Two copies of one script differ only in the seed that is written into each."""

    def verdict(script: Callable[[int], object], keys: dict[str, Any], study: int) -> str:
        algorithms = {"a": script(2 * study), "b": script(2 * study + 1)}
        problem = keys | {"instance": [f"{study}-{n}" for n in range(_INSTANCES)]}
        found = eet.run(algorithms=algorithms, problems={"p": problem}, budget=10, seed=study)
        return found.comparisons[0].verdict

    for name, script, keys in (("reports", _reports, {}), ("searches", _searches, {"use": _Bowl})):
        verdicts = Counter(in_parallel(partial(verdict, script, keys), range(_STUDIES)))
        print(f"a script that {name}", dict(verdicts), sep=" | ", flush=True)


if __name__ == "__main__":
    parts(__doc__, shipped=shipped, twins=twins)
