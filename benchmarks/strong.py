"""The strong baselines: their speed beside compiled ones, and eet:jso beside its entrant's runs."""

import time
import timeit
from collections.abc import Callable
from functools import partial
from typing import Any

import minionpy
import numpy as np

import eet_bench as eet
from benchmarks.cec2017 import entrants
from benchmarks.generators import parts
from eet_bench.model.runs import RunSpec
from eet_bench.studies.session import Session


def _cpu_seconds(work: Callable[[], object]) -> float:
    started = time.process_time()
    work()
    return time.process_time() - started


def _compiled(objective: Callable[[Any], Any], dimension: int) -> None:
    """With the population of eet:lshade, and no stop before the budget is spent."""
    options = {"x_tol": -1.0, "f_tol": -1.0, "population_size": 18 * dimension}
    bounds, budget = [(-100.0, 100.0)] * dimension, 10_000 * dimension
    minionpy.LSHADE(objective, bounds, maxevals=budget, seed=1, options=options).optimize()


def _lshade(function: int, dimension: int, turns: int) -> None:
    table = {"use": "cec:2017", "functions": function, "dimensions": dimension}
    keys = {"algorithms": dict.fromkeys("ab", "eet:lshade"), "problems": {"p": table}}
    code = Session.prepare("run", None, keys).code
    spec = RunSpec(algorithm="a", problem=next(iter(code.problems)), run=1, seed=1)
    objective, sizes = minionpy.CEC2017Functions(function, dimension), list[int]()

    def counted(X: Any) -> Any:
        sizes.append(len(X))
        return objective(X)

    _compiled(counted, dimension)
    both = partial(code.execute, spec), partial(_compiled, objective, dimension)
    ours, theirs = np.array([[_cpu_seconds(x) for x in both] for _ in range(turns)]).T
    print(
        f"F{function}, D = {dimension} | {np.median(ours / theirs):.2f} | {np.median(ours):.2f} | "
        f"{np.median(theirs):.2f} | {sum(sizes):,} in {len(sizes):,}",
        flush=True,
    )


def speed() -> None:
    print("eet:lshade over minionpy's | ratio | our seconds | its | its evaluations, generations")
    for function, dimension, turns in ((5, 10, 11), (5, 30, 5), (15, 10, 5), (25, 10, 5)):
        _lshade(function, dimension, turns)

    def nothing(x: object) -> float:
        return 1.0

    x, problem = np.full(10, 0.5), eet.problem(nothing, bounds=[0, 1], n_var=10)
    calls = (lambda: problem(x), lambda: nothing(x), lambda: (x * x).sum())
    counted, bare, unit = np.min(
        [[timeit.timeit(f, number=20_000) for f in calls] for _ in range(9)], axis=0
    )
    print(f"what one problem(x) adds, over (x * x).sum(): {(counted - bare) / unit:.2f}")


def jso() -> None:
    study = eet.run(
        algorithms={"jso": "eet:jso", "nothing": lambda seed, problem: problem(np.zeros(10))},
        problems={"cec": {"use": "cec:2017", "dimensions": 10}},
        runs=17,
        n_jobs=-1,
    )
    runs = study.runs().query("algorithm == 'jso'")
    ours = {str(name): own["value"].to_numpy() for name, own in runs.groupby("problem", sort=False)}
    published = dict(zip(ours, entrants()["jSO"], strict=True))
    # The published errors have 6 significant digits.
    both = {
        name: {
            p: [float(f"{x:.5e}") if x > 1e-8 else 0.0 for x in own] for p, own in results.items()
        }
        for name, results in (("ours", ours), ("published", published))
    }
    found = eet.compare(both)
    assert found.suite is not None
    assert found.suite.overall is not None
    print(found.suite.overall[0].sentence)
    print(*(x.sentence for x in found.comparisons if x.verdict in ("better", "worse")), sep="\n")


if __name__ == "__main__":
    parts(__doc__, speed=speed, jso=jso)
