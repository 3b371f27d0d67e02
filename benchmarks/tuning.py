"""The tuner beside plain Optuna at an equal number of runs, and false verdicts between copies."""

import random
from functools import partial
from statistics import mean, stdev

import optuna

import eet_bench as eet
from benchmarks.generators import in_parallel, repeats, share
from benchmarks.landscapes import bowl, rugged, tunable

TRIALS, RUNS = 50, 5
OPTIMUM = {"x": 0.3, "y": 0.7, "z": 0.5}


def regret(x: float, y: float, z: float) -> float:
    """A setting's true distance from the best, which no tuner sees."""
    return 10 * (x - OPTIMUM["x"]) ** 2 + 5 * (y - OPTIMUM["y"]) ** 2 + 2 * (z - OPTIMUM["z"]) ** 2


def observed(noise: str, seed: int, x: float, y: float, z: float) -> float:
    rng = random.Random(f"{seed} {x} {y} {z}")  # Sharing a seed brings the tuner no advantage.
    errors = {
        "sd 0.1": rng.gauss(0, 0.1),
        "sd 1": rng.gauss(),
        "skewed": rng.lognormvariate(-1, 1.2),
    }
    return regret(x, y, z) + errors[noise]


def ours(noise: str, seed: int) -> list[float]:
    algorithm = tunable(partial(observed, noise), x=0, y=0, z=0)
    study = eet.tune(
        algorithms={"a": algorithm}, trials=TRIALS, runs_per_trial=RUNS, samples=8, seed=seed
    )
    assert study.tuning is not None
    assert study.tuning["a"].runs_per_tuning == TRIALS * RUNS
    return [
        regret(*(float(str(winner[key])) for key in OPTIMUM))
        for winner in study.tuning["a"].winners
    ]


def plain(noise: str, seed: int) -> float:
    def objective(trial: optuna.Trial) -> float:
        setting = [trial.suggest_float(key, 0, 1) for key in OPTIMUM]
        return mean(observed(noise, run, *setting) for run in range(RUNS))

    optuna.logging.set_verbosity(optuna.logging.ERROR)
    study = optuna.create_study(sampler=optuna.samplers.TPESampler(seed=seed))
    study.optimize(objective, n_trials=TRIALS)
    return regret(**study.best_params)


def copies_differ(name: str, seed: int) -> bool:
    algorithm = tunable(rugged, x=0.5, y=0.5) if name == "the setting" else tunable(bowl, x=0.5)
    study = eet.tune(
        algorithms=dict.fromkeys("ab", algorithm),
        trials=5,
        runs_per_trial=2,
        samples=8,
        runs=2,
        sampler="qmc",
        seed=seed,
    )
    return next(x.verdict for x in study.comparisons if x.stage == "tuned") in ("better", "worse")


def main() -> None:
    times = repeats(__doc__, 200)
    print(f"noise | true regret, ours | plain Optuna ({times} tunings, with the standard error)")
    for noise in ("sd 0.1", "sd 1", "skewed"):
        own = [x for found in in_parallel(partial(ours, noise), range(times // 10)) for x in found]
        theirs = in_parallel(partial(plain, noise), range(times))
        print(
            noise,
            *(f"{mean(x):.3f} ± {stdev(x) / len(x) ** 0.5:.3f}" for x in (own, theirs)),
            sep=" | ",
            flush=True,
        )
    print(f"\nresults depend on | copies called different ({2 * times} studies)")
    for name in ("the setting", "setting and seed"):
        print(
            name,
            share(in_parallel(partial(copies_differ, name), range(2 * times))),
            sep=" | ",
            flush=True,
        )


if __name__ == "__main__":
    main()
