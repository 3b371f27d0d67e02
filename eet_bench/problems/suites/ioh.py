"""BBOB, SBOX, ManyAffine and PBO functions, through ioh."""

import re
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from importlib import metadata, util
from typing import Any

import numpy as np

from eet_bench.model.errors import InputError, describe
from eet_bench.model.samples import Solutions
from eet_bench.problems.base import ProblemSource
from eet_bench.problems.objective import Encoding, Objective
from eet_bench.problems.provider import ProblemRequest, Provider, Role
from eet_bench.usercode.dependencies import Dependencies
from eet_bench.usercode.loading import import_optional

SUITES = {"bbob": 24, "sbox": 24, "manyaffine": 1, "pbo": 25}  # How many functions each has.
# One problem, of any of ioh's classes, as in bbob_f3_i1_d4.
_ONE = re.compile(r"([a-z]\w*)_f(\d{1,9})_i(\d{1,9})_d(\d{1,4})")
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

    def made(self, instance: int) -> Any:
        ioh, number = import_ioh(self.where), self.instances[instance]
        try:
            if self.suite == "manyaffine":  # Each instance is another blend of BBOB's functions.
                return ioh.problem.ManyAffine(number, self.dimension)
            kind = getattr(ioh.ProblemClass, self.suite.upper())
            return ioh.get_problem(self.function, number, self.dimension, kind)
        except (AttributeError, ValueError, TypeError) as error:
            what = f"ioh refuses f{self.function} in {self.dimension} dimensions: {describe(error)}"
            raise InputError(self.where, what, "Choose another dimension.") from None

    def build(self, instance: int) -> Objective:
        problem = self.made(instance)
        real = isinstance(problem, import_ioh(self.where).problem.RealSingleObjective)
        whole: Encoding = "binary" if max(problem.bounds.ub) == 1 else "integer"

        def evaluate(solutions: Solutions) -> dict[str, Any]:
            return {"F": np.array(problem(solutions.astype(float if real else int).tolist()))}

        optimum = float(problem.optimum.y)
        return Objective(
            evaluate=evaluate,
            evaluate_one=problem if real else None,
            n_var=problem.meta_data.n_variables,
            lower=np.array(problem.bounds.lb, dtype=float),
            upper=np.array(problem.bounds.ub, dtype=float),
            encoding="real" if real else whole,
            maximize=problem.meta_data.optimization_type.name == "MAX",
            optimum=optimum if np.isfinite(optimum) else None,
            best_solution=np.array(problem.optimum.x) if real and np.isfinite(optimum) else None,
        )


def _named(name: str, where: str) -> IohProblem | None:
    if not (parts := _ONE.fullmatch(name)):
        return None
    import_ioh(where)
    return IohProblem(
        suite=parts[1],
        function=int(parts[2]),
        instances=(int(parts[3]),),
        dimension=int(parts[4]),
        version=metadata.version("ioh"),
        where=where,
    )


def use_for(problem: Any, where: str) -> str:
    """Return the `use` that builds this object of ioh again."""
    facts = problem.meta_data
    suites = {x.value: x.name.lower() for x in import_ioh(where).ProblemClass}
    suites["ManyAffine"] = "manyaffine"
    # The last two are the classes of all real or whole problems, wrapped ones too, and object.
    for suite in filter(None, (suites.get(x.__name__) for x in type(problem).__mro__[:-2])):
        name = f"{suite}_f{facts.problem_id}_i{facts.instance}_d{facts.n_variables}"
        with suppress(InputError):
            if (source := _named(name, where)) and _traits(source.made(0)) == _traits(problem):
                return f"ioh:{name}"
    what = "this ioh problem was wrapped or altered, so it cannot be built afresh for each run."
    raise InputError(where, what, 'Give a function: {"use": f, "bounds": [-5, 5], "n_var": 4}.')


def _traits(problem: Any) -> list[object]:
    box = list(problem.bounds.lb), list(problem.bounds.ub)
    optimum = list(map(float, problem.optimum.x)), problem.optimum.y
    direction = problem.meta_data.optimization_type
    return [type(problem), direction, box, repr(optimum), repr(problem.constraints)]


class Ioh(Provider):
    comes_shifted = True

    def names(self, role: Role) -> Iterable[str]:
        return SUITES if role == "problem" else ()

    def advice(self) -> str:
        return "" if util.find_spec("ioh") else "ioh's problems need: pip install ioh"

    def problems(self, name: str, reader: ProblemRequest) -> dict[str, ProblemSource]:
        if one := _named(name, reader.where):
            reader.only("one problem of ioh")
            return {reader.name: one}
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
