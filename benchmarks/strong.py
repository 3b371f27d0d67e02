"""The strong baselines: their speed beside compiled ones, and eet:jso beside its entrant's runs."""

import timeit
from functools import partial

import minionpy
import numpy as np

import eet_bench as eet
from benchmarks.cec2017 import entrants
from benchmarks.generators import parts
from benchmarks.overhead import in_turn
from eet_bench.api.session import Session
from eet_bench.model.runs import RunSpec


def speed() -> None:
    for dimension in (10, 30):
        table = {"use": "cec:2017", "functions": 5, "dimensions": dimension}
        keys = {"algorithms": dict.fromkeys("ab", "eet:lshade"), "problems": {"p": table}}
        bench = Session.prepare("run", None, keys).bench
        spec = RunSpec(algorithm="a", problem=next(iter(bench.problems)), run=1, seed=1)

        def compiled(dimension: int = dimension) -> None:
            function, never = (
                minionpy.CEC2017Functions(5, dimension),
                {"x_tol": -1.0, "f_tol": -1.0},
            )
            options = never | {"population_size": 18 * dimension}
            minionpy.LSHADE(
                function, function.bounds, maxevals=10_000 * dimension, seed=1, options=options
            ).optimize()

        print(
            f"eet:lshade over minionpy's L-SHADE, F5 at D = {dimension}: "
            f"{in_turn(partial(bench.execute, spec), compiled, 5):.2f}"
        )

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
        runs=51,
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
