"""BBOB, SBOX, ManyAffine and PBO functions, through ioh."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import partial
from importlib import metadata, util
from typing import Any

import numpy as np

from eet_bench.model.errors import InputError, describe
from eet_bench.model.samples import Solutions
from eet_bench.problems.base import ProblemSource
from eet_bench.problems.objective import Objective
from eet_bench.problems.provider import ProblemRequest, Provider, Role
from eet_bench.usercode.dependencies import Dependencies
from eet_bench.usercode.loading import import_optional

SUITES = {"bbob": 24, "sbox": 24, "manyaffine": 1, "pbo": 25}  # How many functions each has.
import_ioh = partial(import_optional, "ioh")


@dataclass(frozen=True, kw_only=True)
class IohProblem(ProblemSource):
    suite: str
    function: int
    dimension: int
    instances: tuple[int, ...]
    version: str
    where: str = field(compare=False)

    @property
    def instance_names(self) -> tuple[int, ...]:
        return self.instances

    def description(self) -> dict[str, object]:
        return {
            "use": f"ioh:{self.suite}",
            "function": self.function,
            "dimension": self.dimension,
            "needs": Dependencies(libraries={"ioh": self.version}),
        }

    def family(self) -> object:
        return self.suite, self.function

    def build(self, instance: int) -> Objective:
        ioh, real = import_ioh(self.where), self.suite != "pbo"
        number = self.instances[instance]
        try:
            if self.suite == "manyaffine":  # Each instance is another blend of BBOB's functions.
                problem = ioh.problem.ManyAffine(number, self.dimension)
            else:
                kind = getattr(ioh.ProblemClass, self.suite.upper())
                problem = ioh.get_problem(self.function, number, self.dimension, kind)
        except (ValueError, TypeError) as error:
            what = f"ioh refuses f{self.function} in {self.dimension} dimensions: {describe(error)}"
            raise InputError(self.where, what, "Choose another dimension.") from None

        def evaluate(solutions: Solutions) -> dict[str, Any]:
            return {"F": np.array(problem(solutions.astype(float if real else int).tolist()))}

        optimum = float(problem.optimum.y)
        return Objective(
            evaluate=evaluate,
            evaluate_one=problem if real else None,
            n_var=self.dimension,
            lower=np.array(problem.bounds.lb, dtype=float),
            upper=np.array(problem.bounds.ub, dtype=float),
            encoding="real" if real else "binary",
            maximize=not real,
            optimum=optimum if np.isfinite(optimum) else None,
            best_solution=np.array(problem.optimum.x) if real else None,
        )


class Ioh(Provider):
    comes_shifted = True

    def names(self, role: Role) -> Iterable[str]:
        return SUITES if role == "problem" else ()

    def advice(self) -> str:
        return "" if util.find_spec("ioh") else "ioh's problems need: pip install ioh"

    def problems(self, name: str, reader: ProblemRequest) -> dict[str, ProblemSource]:
        suite, table, where = self.known(name, "problem", reader.where), reader.table, reader.where
        reader.only("ioh's problems", "functions", "dimensions", "instances")
        if table.dimensions is None:
            raise InputError(where, "it has no dimensions.", "Add dimensions = [5, 10].")
        import_ioh(where)
        last, version = SUITES[suite], metadata.version("ioh")
        return {
            f"{reader.name}_f{function}_d{dimension}": IohProblem(
                suite=suite,
                function=function,
                dimension=dimension,
                instances=reader.numbers("instances", table.instances or "1-15"),
                version=version,
                where=where,
            )
            for dimension in reader.numbers("dimensions", table.dimensions, 10_000)
            for function in reader.numbers("functions", table.functions or f"1-{last}", last)
        }


PROVIDER = Ioh("ioh")
