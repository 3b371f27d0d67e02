"""Runs needed, beside AdaStop, fixed designs and plain repeated testing, all on the same data."""

import argparse
import math
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from scipy import stats

import eet_bench as eet
from benchmarks.generators import in_parallel, shift_for
from eet_bench.experimental.schedule import growing
from eet_bench.model.runs import RunSpec
from eet_bench.model.samples import Floats
from eet_bench.studies.session import Session

ALPHA, MOST_RUNS, BATCH, POOL = 0.05, 100, 5, 400
Outcome = tuple[int, int]  # 1 if A was found lower, -1 if B, else 0; and the runs of each.
Method = Callable[[Floats, Floats], Outcome]
Data = tuple[Floats, Floats]  # Of A and of B, with a row for each study.


def ours(a: Floats, b: Floats, **keys: Any) -> Outcome:
    left_a, left_b = iter(a), iter(b)
    found = eet.experiment(
        lambda seed: next(left_a), lambda seed: next(left_b), max_runs=len(a), **keys
    )
    return {"better": 1, "worse": -1}.get(found.verdict, 0), found.n_a


def adastop(a: Floats, b: Floats) -> Outcome:
    from adastop import MultipleAgentsComparator

    test = MultipleAgentsComparator(n=BATCH, K=len(a) // BATCH, alpha=ALPHA, seed=1)
    runs = 0
    while not test.is_finished:
        runs += BATCH
        test.partial_compare({"a": a[:runs], "b": b[:runs]}, verbose=False)
    return {"smaller": 1, "larger": -1, "equal": 0}[next(iter(test.decisions.values()))], runs


def mann_whitney(a: Floats, b: Floats, looks: list[int]) -> Outcome:
    for runs in looks:
        test = stats.mannwhitneyu(a[:runs], b[:runs])
        if test.pvalue <= ALPHA:
            return (1 if test.statistic < runs**2 / 2 else -1), runs
    return 0, looks[-1]


def measured(method: Method, data: Data, *, null: bool = False) -> tuple[float, float]:
    """The share of studies that find A better, or on a null any difference; and the mean runs."""
    a, b = data
    shares = in_parallel(lambda part: list(map(method, a[part::8], b[part::8])), range(8))
    signs, runs = np.concatenate(shares).T
    return float(np.mean(signs != 0 if null else signs > 0)), float(runs.mean())


def cell(found: tuple[float, float]) -> str:
    return f"{found[0]:.1%} in {found[1]:.1f}"


def normal(delta: float, studies: int) -> Data:
    a, b = np.random.default_rng(0).normal(size=(2, studies, MOST_RUNS))
    return a, b + shift_for(delta)


def pymoo_runs(pop_size: int) -> Floats:
    algorithm = {"use": "pymoo:GA", "params": {"pop_size": pop_size}}
    problem = {"use": "pymoo:rastrigin", "params": {"n_var": 5}}
    keys = {"algorithms": dict.fromkeys("ab", algorithm), "problems": {"p": problem}, "budget": 500}
    code = Session.prepare("run", None, keys).code
    specs = [
        RunSpec(algorithm="a", problem="p", run=1, seed=POOL * pop_size + n) for n in range(POOL)
    ]
    return np.array(in_parallel(lambda n: code.execute(specs[n]).value, range(POOL)))


def resampled(a: Floats, b: Floats, studies: int, runs: int = MOST_RUNS) -> Data:
    """With replacement, so that the pools are the whole truth."""
    rng = np.random.default_rng(0)
    return rng.choice(a, (studies, runs)), rng.choice(b, (studies, runs))


def cases(studies: int) -> Iterator[tuple[str, bool, Data]]:
    """Each with whether its true delta is 0."""
    for delta in (0, 0.33, 0.474, 0.8):
        yield "normal", not delta, normal(delta, studies)
    a, b = normal(0, studies)
    yield "normal, spreads 1 and 10", True, (a, 10 * b)
    for name, bend in (("skewed", lambda x: np.exp(2 * x)), ("tied", np.rint)):
        for delta in (0, 0.474):
            a, b = normal(delta, studies)
            yield name, not delta, (bend(a), bend(b))
    small, large = pymoo_runs(35), pymoo_runs(50)
    yield "pymoo's GA against itself", True, resampled(large, large, studies)
    yield "pymoo's GA, 35 against 50 individuals", False, resampled(small, large, studies)


def equal_power() -> int:
    """The fixed design that finds delta 0.33 as often as the default rule does."""
    a, b = data = normal(0.33, 4000)
    power = measured(ours, data)[0]
    return next(
        n
        for n in range(30, MOST_RUNS + 1)
        if np.mean(stats.mannwhitneyu(a[:, :n], b[:, :n], axis=1).pvalue <= ALPHA) >= power
    )


def beside(studies: int) -> None:
    fixed = equal_power()
    methods: dict[str, Method] = {
        "eet-bench": ours,
        "AdaStop": adastop,
        f"{fixed} runs": partial(mann_whitney, looks=[fixed]),
        "30 runs": partial(mann_whitney, looks=[30]),
        "repeated testing": partial(mann_whitney, looks=growing(8, MOST_RUNS)),
    }
    print("data | delta", *methods, sep=" | ")
    for name, null, (a, b) in cases(studies):
        delta = 0 if null else np.sign(b[:, :, None] - a[:, None, :]).mean()
        few = a[: studies // 5], b[: studies // 5]  # AdaStop takes a second for a study.
        found = (
            cell(measured(x, few if x is adastop else (a, b), null=null)) for x in methods.values()
        )
        print(name, f"{delta:.2f}", *found, sep=" | ", flush=True)


def published(folder: Path, studies: int) -> None:
    sac, td3 = (-np.loadtxt(folder / f"evals_{name}_hc.txt") for name in ("sac", "td3"))
    for name, method, times in (
        ("eet-bench", ours, 8 * studies),
        ("AdaStop", adastop, 2 * studies),
    ):
        found = measured(method, resampled(sac, td3, times, runs=50))
        print(f"SAC against TD3, {times} studies | {name} | {cell(found)}", flush=True)


def rules(studies: int) -> None:
    deltas = 0.33, 0.474, 0.8
    others: dict[str, dict[str, Any]] = {
        "default": {},
        "an analysis every 2 runs": {"schedule": list(range(8, MOST_RUNS + 1, 2))},
        "an analysis every 10 runs": {"schedule": "even", "min_runs": 10},
        "first analysis at 6": {"min_runs": 6},
        "linear spending": {"spending": "linear"},
        "earlier spending": {"spending": lambda share, alpha: alpha * share**0.5},
    }
    print("rule", *deltas, sep=" | ")
    for name, keys in others.items():
        found = (cell(measured(partial(ours, **keys), normal(x, 2 * studies))) for x in deltas)
        print(name, *found, sep=" | ", flush=True)
    # Wald (1945): no test with these error rates needs less information, even if told the shift.
    information = 0.95 * math.log(0.95 / 0.025) + 0.05 * math.log(0.05 / 0.975)
    print(
        "Wald's bound", *(f"{4 * information / shift_for(x) ** 2:.1f}" for x in deltas), sep=" | "
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--repeats", type=int, default=500)
    parser.add_argument("--scores", type=Path, help="the folder of the AdaStop paper's scores")
    arguments = parser.parse_args()
    if arguments.scores:
        published(arguments.scores, arguments.repeats)
    beside(arguments.repeats)
    rules(arguments.repeats)
