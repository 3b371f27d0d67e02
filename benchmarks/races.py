"""Races and grids: their cost and their errors, beside irace's F-race. RSCRIPT names R."""

import os
import resource
import subprocess
import tempfile
import time
from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import partial
from itertools import product
from pathlib import Path
from statistics import mean
from typing import Any, NamedTuple

import numpy as np
from scipy import optimize, special

import eet_bench as eet
from benchmarks.cec2017 import entrants, resampled, true_deltas
from benchmarks.generators import in_parallel, parts, share
from eet_bench.config.policy import make_policy, make_stopping
from eet_bench.config.schema import StoppingTable
from eet_bench.config.validation import Origin
from eet_bench.core.duels import Rules
from eet_bench.experimental.findings import Best
from eet_bench.experimental.race import Race
from eet_bench.model.samples import Floats, Sample
from eet_bench.sensitivity.effects import ParameterGrid, study_of
from eet_bench.suite.grid import Grid

Results = Mapping[str, Floats]  # A row for each problem. NaN is a failed run.
_RUNS, _FAILING = 100, 0.05
_F_RACE = Path(__file__).with_name("f_race.R")


def _sample(values: Floats) -> Sample:
    return replace(Sample.of(values), violations=np.where(np.isnan(values), np.inf, 0))


def race(results: Results, **keys: Any) -> Best:
    """As `eet run` would, but on given results."""
    table, origin = StoppingTable(question="best", **keys), Origin("", Path())
    problems = [str(row) for row in range(len(next(iter(results.values()))))]
    stopping = make_stopping(table, origin, problems=len(problems))
    found = Race(list(results), dict.fromkeys(problems, make_policy(table, origin)), stopping)
    cells: dict[tuple[str, str], Sample] = {}
    while wanted := found.wanted():
        for (name, look), problem in product(wanted.items(), problems):
            cells[name, problem] = _sample(results[name][int(problem), : stopping.looks[look]])
        found.judge(cells)
    return found.outcome()


class Field(NamedTuple):
    """The first algorithm is beaten by none. Each is normal, rounded, and sometimes fails."""

    algorithms: int
    problems: int
    behind: float  # The others' true delta against the first, as a multiple of the margin.

    @property
    def spreads(self) -> Floats:
        return np.resize([1.0, 3.0, 0.5], self.algorithms)

    def draw(self, seed: int) -> dict[str, Floats]:
        rng, shape = np.random.default_rng(seed), (self.problems, _RUNS)
        scales = 10.0 ** (np.arange(self.problems) % 7)[:, None]
        shifts = {x: self._shift(x) for x in set(self.spreads)}
        return {
            str(place): np.where(
                rng.random(shape) < _FAILING,
                np.nan,
                scales * np.round(rng.normal(shifts[spread] * bool(place), spread, shape)),
            )
            for place, spread in enumerate(self.spreads)
        }

    def _shift(self, spread: float) -> float:
        edges = np.arange(-40, 41) + 0.5

        def delta(shift: float) -> float:
            first, other = (np.diff(special.ndtr(x)) for x in (edges, (edges - shift) / spread))
            signs = np.sign(np.arange(len(first)) - np.arange(len(first))[:, None])
            return float((1 - _FAILING) ** 2 * first @ signs @ other)

        wanted = self.behind * (0.1 if self.problems > 1 else 0.33)
        return float(optimize.brentq(lambda x: delta(x) - wanted, -1, 10))


def _runs(found: Best) -> float:
    return mean(x.runs for x in found.entrants)


def _nine(seed: int) -> dict[str, Floats]:
    return resampled({x: x for x in entrants()}, seed)


def cec() -> None:
    best = next(a for a in entrants() if all(true_deltas(a, b).mean() >= 0 for b in entrants()))
    found = in_parallel(lambda seed: race(_nine(seed)), range(200))
    kept = share([best in x.remaining for x in found])
    named = share([best == x.winner for x in found])
    print(f"{mean(map(_runs, found)):.2f} runs a cell; {best} is kept in {kept}, named in {named}")


def errors() -> None:
    print("algorithms | problems | races | all equal: a given one is dropped | runs | ", end="")
    print(
        "the rest trail by just over the margin: one of them is named | the best is dropped | runs"
    )
    for algorithms, problems in product((3, 8, 30), (1, 8, 24)):
        races = _races(algorithms, problems)
        equal, behind = (
            in_parallel(partial(_race_in, Field(algorithms, problems, x)), range(races))
            for x in (0, 1.001)
        )
        print(
            *(algorithms, problems, races),
            share([x.lost_to is not None for own in equal for x in own.entrants]),
            f"{mean(map(_runs, equal)):.1f}",
            share([x.winner not in (None, "0") for x in behind]),
            share(["0" not in x.remaining for x in behind]),
            f"{mean(map(_runs, behind)):.1f}",
            sep=" | ",
            flush=True,
        )


def _races(algorithms: int, problems: int) -> int:
    cells = algorithms * problems
    return 1000 if cells <= 8 else 200 if cells <= 72 else 100 if cells <= 240 else 40


def _race_in(field: Field, seed: int) -> Best:
    return race(field.draw(seed))


def f_race() -> None:
    """F-race takes each pass over the problems as so many instances, and names its first."""
    print("field | method | runs a cell | the best is dropped | another is named")
    fields: dict[str, tuple[Callable[[int], Results], str, int]] = {
        "CEC's nine": (_nine, "EBOwithCMAR", 20),
        "8 equal ones": (Field(8, 1, 0).draw, "0", 100),
        "7 trail by the margin": (Field(8, 1, 1.001).draw, "0", 100),
    }
    for title, (draw, best, races) in fields.items():
        seeds = range(races)
        ours = [race(draw(seed)) for seed in seeds]
        rows = {"ours": [(_runs(x), x.remaining, x.winner) for x in ours]}
        rows["F-race"] = _by_irace([draw(seed) for seed in seeds])
        for method, own in rows.items():
            dropped = share([best not in remaining for _, remaining, _ in own])
            other = share([winner not in (None, best) for *_, winner in own])
            print(
                title,
                method,
                f"{mean(x[0] for x in own):.1f}",
                dropped,
                other,
                sep=" | ",
                flush=True,
            )


def _by_irace(races: list[Results]) -> list[tuple[float, tuple[str, ...], str | None]]:
    names, problems = list(races[0]), len(next(iter(races[0].values())))
    with tempfile.TemporaryDirectory() as folder:
        for number, results in enumerate(races):
            table = np.column_stack([x.T.ravel() for x in results.values()])
            np.savetxt(f"{folder}/{number:04d}.txt", np.nan_to_num(table, nan=1e300))
        command = [os.environ.get("RSCRIPT", "Rscript"), str(_F_RACE), folder]
        printed = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    rows = [list(map(int, line.split())) for line in printed.splitlines()]
    return [
        (made / len(names) / problems, tuple(names[i - 1] for i in alive), names[alive[0] - 1])
        for made, *alive in rows
    ]


_GRID = ParameterGrid(
    "x", {"main": ("0", "1", "2"), "a": ("0", "1"), "b": ("0", "1"), "idle": ("0", "1", "2")}
)


def effects_found(problems: int, seed: int, runs: int = 3) -> set[tuple[str, ...]]:
    """Between the ends of `main` lie 0.8 of the noise, and as much between a == b and a != b."""
    rng, cells = np.random.default_rng(seed), {}
    for (name, x), problem in product(_GRID.members.items(), range(problems)):
        level = 0.4 * int(x["main"]) + 0.8 * (x["a"] == x["b"])
        values = np.round(2 * rng.normal(level, 1 + int(x["a"]) / 2, runs)) * 10.0 ** (problem % 7)
        cells[name, str(problem)] = _sample(np.where(rng.random(runs) < _FAILING, np.nan, values))
    rules = dict.fromkeys(map(str, range(problems)), Rules())
    results = Grid(algorithms=tuple(_GRID.members), problems=tuple(rules), cells=cells, rules=rules)
    return {x.parameters for x in study_of(_GRID, results, 0.05).effects if x.detected}


def effects() -> None:
    print("problems | runs | idle is claimed | the main effect is found | the interaction")
    for problems, runs in ((1, 8), (8, 3), (24, 3)):
        found = in_parallel(partial(effects_found, problems, runs=runs), range(1000))
        idle = share([any("idle" in x for x in own) for own in found])
        others = (share([x in own for own in found]) for x in (("main",), ("a", "b")))
        print(problems, runs, idle, *others, sep=" | ", flush=True)


def _stepped(seed: int, problem: Any, level: float = 0.0) -> float:
    return level + float(np.random.default_rng(seed).normal())


def scale() -> None:
    algorithms = {f"a{n}": {"use": _stepped, "params": {"level": n / 50}} for n in range(100)}
    problems = {f"p{n}": {"params": {"n": n}} for n in range(30)}
    with tempfile.TemporaryDirectory() as folder:
        started = time.perf_counter()
        study = eet.run(algorithms=algorithms, problems=problems, question="best", out=folder)
        seconds = time.perf_counter() - started
    memory = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6
    assert study.best is not None
    print(f"{seconds:.0f} s, {memory:.2f} GB, {_runs(study.best):.1f} runs a cell")


if __name__ == "__main__":
    parts(__doc__, scale=scale, cec=cec, errors=errors, f_race=f_race, effects=effects)
