"""Can a default or a range buy a verdict on tunability or robustness? Here the truth is known.

The studies have the default plan and simulated runs. Searches cost most, so each algorithm has a
pool of 60, from which a study draws its own without replacement. All its other runs are new.
Seeds from 1,000 were used to develop the rules, and are never reported.
"""

import argparse
import math
import random
from collections import Counter
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from statistics import fmean
from typing import Any, TypeVar

from benchmarks.simulation import SimulatedWorkers
from eet_bench.config.policy import make_stopping
from eet_bench.config.schema import ExperimentTable
from eet_bench.config.searches import TuningTable
from eet_bench.config.validation import Origin
from eet_bench.core.policy import Policy
from eet_bench.execution.driver import Driver
from eet_bench.experimental.scored_problem import ScoredProblem
from eet_bench.measures.built_in import MEASURES
from eet_bench.measures.scoring import Scorer
from eet_bench.model.procedures import Procedure, together
from eet_bench.model.runs import RunSpec
from eet_bench.report.wording.searches import tuning_conclusions
from eet_bench.sensitivity.effort import Effort
from eet_bench.sensitivity.findings import TuningFindings
from eet_bench.sensitivity.parameters import Parameter
from eet_bench.sensitivity.repeats import Repeater
from eet_bench.sensitivity.space import Space
from eet_bench.sensitivity.study import TuningStudy
from eet_bench.sensitivity.tunable import Tunable
from eet_bench.sensitivity.tuner import Tuning
from eet_bench.studies.tune_config import effort_of

T = TypeVar("T")
POOL = 60
PROBLEM = ScoredProblem(name="", score=Scorer(measure=MEASURES["value"], name=""), policy=Policy())


@dataclass(frozen=True)
class Bowl:
    """Its optimum is at 0.3 in every parameter, and its noise has a standard deviation of 1."""

    parameters: int = 2
    width: float = 1  # Of every range, from 0.
    default: float = 0.9
    slope: float = 25
    shift: float = 0

    def tunable(self, name: str) -> Tunable:
        names = [f"x{n}" for n in range(self.parameters)]
        space = Space([Parameter(name=x, kind="float", high=self.width) for x in names])
        return Tunable(name=name, space=space, default=dict.fromkeys(names, self.default))

    def result(self, spec: RunSpec) -> float:
        """A shared seed gives two settings no shared noise, which would flatter the search."""
        values: Any = spec.setting.values() or [self.default] * self.parameters
        noise = random.Random(f"{spec.seed} {spec.setting}").gauss()
        return self.shift + self.slope * math.fsum((x - 0.3) ** 2 for x in values) + noise


def driven(procedure: Procedure[T], bowls: Mapping[str, Bowl]) -> T:
    workers = SimulatedWorkers(
        1, result_of=lambda spec: bowls[spec.algorithm].result(spec), seconds_of=lambda _: 1
    )
    return Driver(executor=workers).drive(procedure)


def effort_with(**keys: Any) -> Effort:
    return replace(effort_of(TuningTable(**keys), ""), sampler_name="model")


@cache
def searched(bowl: Bowl, seed: int) -> Tuning:
    repeater = Repeater(
        training=[PROBLEM], held_out=[], effort=effort_with(), seed=seed, hides_given=True
    )
    return driven(repeater.search(bowl.tunable("any"), 1), {"any": bowl})


@dataclass(frozen=True, kw_only=True)
class PooledStudy(TuningStudy):
    drawn: Callable[[str, int], Tuning]

    def search(self, tunable: Tunable, number: int) -> Procedure[Tuning]:
        yield from together([])
        return self.drawn(tunable.name, number)


def study(a: Bowl, b: Bowl, seed: int, **keys: Any) -> TuningFindings:
    bowls, effort = {"A": a, "B": b}, effort_with(**keys)
    first = seed // 1000 * 1000
    order = random.Random(seed).sample(range(first, first + POOL), POOL)

    def drawn(name: str, number: int) -> Tuning:
        """The two draw from opposite ends. A shift changes no rank, and so no search."""
        return searched(
            replace(bowls[name], shift=0), order[number - 1 if name == "A" else -number]
        )

    pooled = PooledStudy(
        algorithms=[bowl.tunable(name) for name, bowl in bowls.items()],
        pairs=[("A", "B")],
        training=[PROBLEM],
        held_out=[],
        stopping=make_stopping(ExperimentTable(), Origin(name="", folder=Path())),
        effort=effort,
        seed=seed,
        hides_given=True,
        drawn=drawn,
    )
    return driven(pooled.run(lambda _: None), bowls).findings


def said(found: TuningFindings) -> list[str]:
    """Return the headline's claims, and the verdicts on effort and on robustness."""
    headline = tuning_conclusions(found)[0]
    claims = ("is real", "is better", "has not caught up", "disappears")
    return [
        *(words for words in claims if words in headline),
        *(f"effort {x.verdict}" for x in found.effort_comparisons),
        *(f"robustness {x.verdict}" for x in found.robustness_comparisons),
    ]


_GOOD = 0.4  # A default that is better than the usual one, so that A has an advantage to keep.
_OF_ROBUSTNESS = {"repeats": 2, "samples": 64}
ROWS: dict[str, tuple[Bowl, Bowl, dict[str, int]]] = {
    **{
        f"ranges {width} times as wide, {n} parameters": (
            Bowl(n, default=_GOOD),
            Bowl(n, width),
            {"samples": 0},
        )
        for n in (2, 5, 8)
        for width in (3, 20)
    },
    "one default at the optimum": (Bowl(default=0.3), Bowl(), {"samples": 8}),
    **{
        f"an advantage of {shift} sd": (Bowl(), Bowl(shift=shift), {"samples": 0})
        for shift in (1, 2.5)
    },
    "robustness: equal": (Bowl(), Bowl(shift=3), _OF_ROBUSTNESS),
    "robustness: slopes of 1 and 25": (Bowl(slope=1), Bowl(), _OF_ROBUSTNESS),
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--repeats", type=int, default=200)
    parser.add_argument("--first", type=int, default=0, help="the first seed")
    parser.add_argument("--only", nargs="+", default=[""], help="words of the rows' names")
    arguments = parser.parse_args()
    for name, (a, b, keys) in ROWS.items():
        if any(words in name for words in arguments.only):
            counts, tunings = Counter[str](), []
            for seed in range(arguments.first, arguments.first + arguments.repeats):
                found = study(a, b, seed, **keys)
                counts.update(said(found))
                tunings.append(found.tunings)
            shares = (f"{words} {n / len(tunings):.1%}" for words, n in sorted(counts.items()))
            print(name, *shares, f"{fmean(tunings):.1f} tunings", sep=" | ", flush=True)


if __name__ == "__main__":
    main()
