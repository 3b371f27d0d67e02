"""The suites of the CEC competitions."""

from collections.abc import Iterable
from importlib import util

from eet_bench.adapters.problems.base import ProblemSource
from eet_bench.adapters.problems.cec import COMPETITIONS, CecProblem, import_minionpy
from eet_bench.config.problems import ProblemReader
from eet_bench.config.providers import Provider, Role
from eet_bench.model.errors import InputError


class Cec(Provider):
    comes_shifted = True

    def names(self, role: Role) -> Iterable[str]:
        return COMPETITIONS if role == "problem" else ()

    def advice(self) -> str:
        return "" if util.find_spec("minionpy") else "cec: and minion: need: pip install minionpy"

    def problems(self, name: str, reader: ProblemReader) -> dict[str, ProblemSource]:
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
            for number in (x for x in asked if x not in known):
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
