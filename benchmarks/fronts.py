"""eet:nsga2 beside pymoo's NSGA-II, and our indicators beside figures from elsewhere."""

from statistics import median

import eet_bench as eet
from benchmarks.generators import parts
from eet_bench.model.numbers import delta_range
from eet_bench.model.runs import RunSpec
from eet_bench.studies.session import Session

_BOTH = {"eet:nsga2": "eet:nsga2", "pymoo:NSGA2": "pymoo:NSGA2"}
_TURNS = 9


def speed() -> None:
    keys = {"algorithms": _BOTH, "problems": {"zdt1": "pymoo:zdt1"}, "budget": 25_000}
    code, ratios = Session.prepare("run", None, keys).code, []
    for seed in range(_TURNS + 1):
        specs = (RunSpec(algorithm=x, problem="zdt1", run=1, seed=seed) for x in _BOTH)
        ours, theirs = (code.execute(spec).cpu_seconds or 0 for spec in specs)
        ratios += [theirs / ours] if seed else []  # The first pays for imports.
    print(f"{median(ratios):.1f} times as fast, from {min(ratios):.1f} to {max(ratios):.1f}")


def equivalence() -> None:
    print("problem | verdict by hypervolume | delta")
    algorithms = {name: {"use": name, "params": {"pop_size": 50}} for name in _BOTH}
    for problem in ("zdt1", "zdt3", "zdt6", "dtlz2", "dtlz7", "c2dtlz2", "tnk"):
        (found,) = eet.run(
            algorithms=algorithms,
            problems={problem: f"pymoo:{problem}"},
            budget=10_000 if problem == "zdt6" else 4000,
            front="final",
            runs=200,
            n_jobs=-1,
        ).comparisons
        delta = f"{found.delta:.2f} ({delta_range(found.delta_ci)})"
        print(problem, found.verdict, delta, sep=" | ", flush=True)


def nsga3() -> None:
    """Deb and Jain's setting: 92 individuals on 91 directions, for 250 generations."""
    crossover = {"use": "pymoo:SBX", "eta": 30, "prob": 1.0}
    study = eet.run(
        algorithms={
            "nsga3": {"use": "pymoo:NSGA3", "params": {"pop_size": 92, "crossover": crossover}},
            "nsga2": {"use": "eet:nsga2", "params": {"pop_size": 92}},
        },
        problems={"dtlz": {"use": "pymoo:dtlz", "functions": 2}},
        budget=92 * 250,
        runs=20,
        front="final",
        measure=["igd", "hypervolume"],
        n_jobs=-1,
    )
    by_algorithm = study.runs().groupby("algorithm")[["igd", "hypervolume"]]
    print(by_algorithm.agg(["min", "median", "max"]).to_string())


if __name__ == "__main__":
    parts(__doc__, speed=speed, equivalence=equivalence, nsga3=nsga3)
