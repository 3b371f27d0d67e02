"""The CEC competitions' bound-constrained suites, through minionpy, and their protocols."""

import math
import threading
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import partial
from importlib import import_module, metadata, util
from itertools import pairwise
from time import perf_counter
from typing import Any

import numpy as np

from eet_bench.model.errors import InputError
from eet_bench.problems.base import ProblemSource, Protocol
from eet_bench.problems.objective import Objective
from eet_bench.problems.provider import ProblemRequest, Provider, Role
from eet_bench.usercode.dependencies import Dependencies
from eet_bench.usercode.loading import import_optional

import_minionpy = partial(import_optional, "minionpy")


@dataclass(frozen=True, slots=True)
class Competition:
    budgets: Mapping[int, int]  # By dimension.
    groups: Mapping[str, range]  # Of functions.
    withdrawn: tuple[int, ...] = ()

    @property
    def functions(self) -> list[int]:
        return [n for own in self.groups.values() for n in own if n not in self.withdrawn]


def _groups(*starts: int) -> dict[str, range]:
    titles = "unimodal", "multimodal", "hybrid", "composition"
    return {title: range(*ends) for title, ends in zip(titles, pairwise(starts), strict=True)}


_PER_VARIABLE = {dimension: 10_000 * dimension for dimension in (10, 30, 50, 100)}
COMPETITIONS = {
    "2014": Competition(_PER_VARIABLE, _groups(1, 4, 17, 23, 31)),
    "2017": Competition(_PER_VARIABLE, _groups(1, 4, 11, 21, 31), withdrawn=(2,)),
    "2022": Competition({10: 200_000, 20: 1_000_000}, _groups(1, 2, 6, 9, 13)),
}
DIMENSION_2026 = 30  # That year has the functions of 2017, in this one.


def checkpoints(year: str, dimension: int, budget: int) -> list[int]:
    """The evaluations after which the competition's files give the error."""
    if year == "2026":
        return list(range(10 * dimension, budget + 1, 10 * dimension))
    if year == "2022":
        # A product such as 200000 * 10**-3 may round to just under its whole number.
        return [math.floor(dimension ** (k / 5 - 3) * budget * (1 + 1e-12)) for k in range(16)]
    return [budget * percent // 100 for percent in (1, 2, 3, 5, *range(10, 101, 10))]


class _Loaded(threading.local):
    """The one function of minionpy's that a thread has alive.

    minionpy keeps a function's data for each thread, by number and dimension but not by year, and
    drops them only with that thread's last function. Two years alive at once give wrong values.
    """

    _which: tuple[str, int, int] | None = None
    _function: Any = None

    def function(self, year: str, number: int, dimension: int) -> Any:
        if self._which != (year, number, dimension):
            self._which = self._function = None
            make = getattr(import_module("minionpy"), f"CEC{year}Functions")
            self._function, self._which = make(number, dimension), (year, number, dimension)
        return self._function


_loaded = _Loaded()


@dataclass(frozen=True, kw_only=True)
class CecProblem(ProblemSource):
    year: str
    function: int
    dimension: int
    where: str

    def description(self) -> dict[str, object]:
        return {
            "use": f"cec:{self.year}",
            "function": self.function,
            "dimension": self.dimension,
            "needs": Dependencies(libraries={"minionpy": metadata.version("minionpy")}),
        }

    def family(self) -> object:
        return self.year, self.function

    def protocol(self) -> Protocol:
        rules = COMPETITIONS[self.year]
        group = next(title for title, own in rules.groups.items() if self.function in own)
        return Protocol(f"cec:{self.year}", self.function, group, rules.budgets[self.dimension])

    def build(self, instance: int) -> Objective:
        import_minionpy(self.where)
        function = partial(_loaded.function, self.year, self.function, self.dimension)
        seconds, first_batch = 0.0, 0

        def values(solutions: list[list[float]]) -> Any:
            nonlocal seconds, first_batch
            evaluate, started = function(), perf_counter()
            found = evaluate(solutions)
            seconds += perf_counter() - started
            first_batch = first_batch or len(solutions)
            return found

        return Objective(
            evaluate=lambda X: {"F": values(X.tolist())},  # It takes lists twice as fast.
            evaluate_one=lambda x: values([x])[0],
            observed=lambda: {"objective_seconds": round(seconds, 7), "first_batch": first_batch},
            n_var=self.dimension,
            lower=np.full(self.dimension, -100.0),
            upper=np.full(self.dimension, 100.0),
            optimum=function().f_opt,
        )


class Cec(Provider):
    comes_shifted = True

    def names(self, role: Role) -> Iterable[str]:
        return COMPETITIONS if role == "problem" else ()

    def advice(self) -> str:
        return "" if util.find_spec("minionpy") else "cec: and minion: need: pip install minionpy"

    def problems(self, name: str, reader: ProblemRequest) -> dict[str, ProblemSource]:
        year, table, where = self.known(name, "problem", reader.where), reader.table, reader.where
        rules = COMPETITIONS[year]
        reader.only("the CEC suites", "functions", "dimensions")
        import_minionpy(where)
        functions = reader.numbers("functions", table.functions or rules.functions)
        if isinstance(table.functions, str):  # A range passes over a withdrawn function.
            functions = tuple(x for x in functions if x not in rules.withdrawn) or functions
        dimensions = reader.numbers("dimensions", table.dimensions) if table.dimensions else (0,)
        for noun, asked, known in (
            ("function", functions, rules.functions),
            ("dimension", dimensions, list(rules.budgets)),
        ):
            if unknown := [x for x in asked if x not in known]:
                number = unknown[0]
                what = f"CEC {year} has no {noun} {number}." if number else "it has no dimensions."
                raise InputError(where, what, f"Choose {noun}s from: {', '.join(map(str, known))}.")
        return {
            f"{reader.name}_f{function}_d{dimension}": CecProblem(
                year=year, function=function, dimension=dimension, where=where
            )
            for dimension in dimensions
            for function in functions
        }


PROVIDER = Cec("cec")
