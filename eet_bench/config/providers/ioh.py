"""The suites of IOHexperimenter."""

from collections.abc import Iterable
from importlib import metadata, util

from eet_bench.adapters.problems.base import ProblemSource
from eet_bench.adapters.problems.ioh import SUITES, IohProblem, import_ioh
from eet_bench.config.problems import ProblemReader
from eet_bench.config.providers import Provider, Role
from eet_bench.model.errors import InputError


class Ioh(Provider):
    comes_shifted = True

    def names(self, role: Role) -> Iterable[str]:
        return SUITES if role == "problem" else ()

    def advice(self) -> str:
        return "" if util.find_spec("ioh") else "ioh's problems need: pip install ioh"

    def problems(self, name: str, reader: ProblemReader) -> dict[str, ProblemSource]:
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
