"""How often the probe of `eet check` calls an algorithm biased to the centre."""

import argparse
from dataclasses import replace
from typing import Any

import numpy as np

from eet_bench.model.seeds import derive_seed
from eet_bench.studies.centre import CentreProbe
from eet_bench.studies.session import Session


def climber(seed: int, problem: Any, pull: float = 0.0) -> None:
    """A (1+1) evolution strategy. Each child moves a share `pull` of the way to the centre."""
    rng, step, centre = np.random.default_rng(seed), 0.2, (problem.xl + problem.xu) / 2
    best = problem(x := rng.uniform(problem.xl, problem.xu))
    while True:
        child = x + pull * (centre - x) + step * (centre - problem.xl) * rng.normal(size=len(x))
        value = problem(child := np.clip(child, problem.xl, problem.xu))
        step *= 1.5 if value < best else 1.5**-0.25
        x, best = (child, value) if value < best else (x, best)


def grey_wolves(seed: int, problem: Any, size: int = 30) -> None:
    """Mirjalili, Mirjalili and Lewis (2014). Its steps shrink with the distance from 0."""
    rng = np.random.default_rng(seed)
    pack = rng.uniform(problem.xl, problem.xu, (size, problem.n_var))
    leaders, costs = np.zeros((0, problem.n_var)), np.zeros(0)
    while True:
        costs = np.append(costs, [problem(x) for x in pack])
        first = np.argsort(costs)[:3]
        leaders, costs = np.vstack([leaders, pack])[first], costs[first]
        reach, weights = rng.random((2, 3, *pack.shape))
        spread = 2 * (1 - problem.spent) * (2 * reach - 1)
        moves = leaders[:, None] - spread * np.abs(2 * weights * leaders[:, None] - pack)
        pack = np.clip(moves.mean(axis=0), problem.xl, problem.xu)


def near_the_middle(seed: int, problem: Any) -> None:
    """Random search in the middle fifth of each range."""
    rng = np.random.default_rng(seed)
    while True:
        problem(problem.xl + (problem.xu - problem.xl) * rng.uniform(0.4, 0.6, problem.n_var))


UNBIASED = {x: x for x in ("eet:random", "eet:de", "eet:ga", "eet:lshade", "eet:jso", "eet:cmaes")}
ALGORITHMS = UNBIASED | {
    "(1+1)-ES": climber,
    "biased: (1+1)-ES with a pull": {"use": climber, "params": {"pull": 0.1}},
    "biased: grey wolves": grey_wolves,
    "biased: near the middle": near_the_middle,
}


def alarms(algorithms: dict[str, Any], dimension: int, budget: int, probes: int) -> dict[str, int]:
    problems = {"sphere": {"use": "pymoo:ackley", "params": {"n_var": dimension}}}
    keys = {"algorithms": algorithms, "problems": problems, "budget": budget}
    session = Session.prepare("run", None, keys)
    probe = CentreProbe.of(session.plan.facts, session.plan.scorers)
    code, found = replace(session.code, problems=probe.problems), dict.fromkeys(algorithms, 0)
    for number in range(probes):
        specs = [replace(x, seed=derive_seed(x.seed, number)) for x in probe.specs]
        for name, biased in probe.findings(list(map(code.execute, specs))).items():
            assert biased is not None, name
            found[name] += biased
    return found


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--probes", type=int, default=10)
    probes = parser.parse_args().probes
    for dimension, budget in ((2, 300), (2, 3000), (10, 300), (10, 3000), (30, 3000)):
        print(f"D = {dimension}, {budget} evaluations, alarms in {probes} probes:", flush=True)
        print(" ", alarms(ALGORITHMS, dimension, budget, probes))
