"""The array-level baselines: their speed beside other libraries, and their likeness to pymoo's."""

import time
from pathlib import Path
from statistics import median
from typing import Any

import eet_bench as eet
from benchmarks.generators import parts
from eet_bench.model.runs import RunSpec
from eet_bench.studies.session import Session

_EXAMPLES = Path(__file__).parents[1] / "problems"
_BUDGET = 10_000


def pygmo_ga(seed: int, problem: Any, own_objective: bool = False) -> float:
    """pygmo's GA is C++. With its own Rastrigin, so is the objective, and nothing is counted."""
    import pygmo

    class Counted:
        def fitness(self, x: Any) -> list[float]:
            return [problem.cost(x)]

        def get_bounds(self) -> tuple[Any, Any]:
            return problem.xl, problem.xu

    objective = pygmo.rastrigin(problem.n_var) if own_objective else Counted()
    search = pygmo.sga(
        gen=_BUDGET // 100 - 1,
        crossover="sbx",
        mutation="polynomial",
        param_m=20,
        m=1 / problem.n_var,
        seed=seed,
    )
    return float(
        pygmo.algorithm(search).evolve(pygmo.population(objective, 100, seed=seed)).champion_f[0]
    )


def speed() -> None:
    pymoos = {"crossover": {"use": "pymoo:SBX"}, "mutation": {"use": "pymoo:PM"}}
    algorithms = {
        "pymoo:GA": {"use": "pymoo:GA"},
        "eet:ga": {"use": "eet:ga"},
        "eet:ga with pymoo's operators": {"use": "eet:ga", "params": pymoos},
        "pymoo:DE": {"use": "pymoo:DE"},
        "eet:de": {"use": "eet:de"},
        "eet:random": {"use": "eet:random"},
        "DEAP": {"use": f"{_EXAMPLES}/optimisers.py:deap_ga", "params": {"pop_size": 100}},
        "pygmo": {"use": pygmo_ga},
        "pygmo, its own objective": {"use": pygmo_ga, "params": {"own_objective": True}},
    }
    problems = {f"d = {n}": {"use": "pymoo:rastrigin", "params": {"n_var": n}} for n in (10, 30)}
    keys = {"algorithms": algorithms, "problems": problems, "budget": _BUDGET}
    code = Session.prepare("run", None, keys).code

    def rate(name: str, problem: str, seed: int) -> float:
        started = time.process_time()
        result = code.execute(RunSpec(algorithm=name, problem=problem, run=1, seed=seed))
        assert result.status == "ok", result.error
        return _BUDGET / (time.process_time() - started)

    # In turns, which cancels the machine's drift.
    turns = [{(x, p): rate(x, p, n) for p in problems for x in algorithms} for n in range(1, 8)]
    print("thousand evaluations per CPU-second (over pymoo's GA)", *problems, sep=" | ")
    for name in algorithms:
        cells = (
            f"{median(x[name, p] for x in turns) / 1000:.0f} "
            f"({median(x[name, p] / x['pymoo:GA', p] for x in turns):.1f})"
            for p in problems
        )
        print(name, *cells, sep=" | ")


def likeness() -> None:
    real = {
        x: {"use": f"pymoo:{x}", "params": {"n_var": 10}}
        for x in ("sphere", "rastrigin", "rosenbrock")
    }
    study = eet.run(
        algorithms={x: {"use": x, "params": {"pop_size": 50}} for x in ("eet:ga", "pymoo:GA")},
        problems=real
        | {
            "g7, constrained": "pymoo:g7",
            "knapsack, binary": f"knapsack:{_EXAMPLES}/instances/cargo25.txt",
            "tour, permutation": f"tsplib:{_EXAMPLES}/instances/towns20.tsp",
            "gears, integer": {
                "use": f"{_EXAMPLES}/functions.py:gear_train",
                "encoding": "integer",
                "bounds": [12, 60],
                "n_var": 4,
            },
        },
        budget=1500,
        max_runs=300,
        n_jobs=-1,
    )
    print("eet:ga against pymoo:GA | verdict | delta | runs of each")
    for x in study.comparisons:
        interval = f"{x.delta:.2f} ({x.delta_ci[0]:.2f} to {x.delta_ci[1]:.2f})"
        print(x.problem, x.verdict, interval, x.n_a, sep=" | ")


if __name__ == "__main__":
    parts(__doc__, speed=speed, likeness=likeness)
