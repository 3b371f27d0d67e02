"""The [problems] tables, made into sources of problems. One table may stand for many."""

import re
from dataclasses import dataclass
from importlib import metadata
from typing import Any, Literal, cast

from eet_bench.adapters.files import MEGABYTE, read_bytes
from eet_bench.adapters.loading import existing_file
from eet_bench.adapters.optimizers.program import hash_files
from eet_bench.adapters.problems.base import ProblemSource
from eet_bench.adapters.problems.external import ExternalInstances
from eet_bench.adapters.problems.ioh import SUITES, IohProblem, import_ioh
from eet_bench.adapters.problems.knapsack import parse_knapsacks
from eet_bench.adapters.problems.python import FunctionProblem, PythonProblem
from eet_bench.adapters.problems.qaplib import parse_qaplib
from eet_bench.adapters.problems.transform import Transformed
from eet_bench.adapters.problems.tsplib import parse_tsplib
from eet_bench.config.algorithms import resolved
from eet_bench.config.schema import Numbering, ProblemTable
from eet_bench.config.validation import Origin
from eet_bench.model.errors import InputError, suggest
from eet_bench.model.text import decode

_LARGEST_INSTANCE = 64 * MEGABYTE
_MOST_NUMBERS = 10_000
_FOR_ANY = {"use", "maximize", "optimum", "target", "ideal", "nadir", "shift", "rotate"}


@dataclass(frozen=True, slots=True)
class ProblemReader:
    name: str
    table: ProblemTable
    origin: Origin
    maximize: bool  # The study's direction, for a problem that has none of its own.

    def sources(self) -> dict[str, ProblemSource]:
        table = self.table
        prefix, _, rest = table.use.partition(":") if isinstance(table.use, str) else ("", "", "")
        moved = table.shift or table.rotate
        if prefix == "ioh":
            return self._ioh(rest)
        if prefix in ("tsplib", "qaplib", "knapsack"):
            sources = self._instance_file(prefix, rest)
        elif table.instance is not None:
            self._only("a program's instances", "instance", "params")
            sources = {self.name: self._external()}
        else:
            keys = "params", "bounds", "n_var", "n_obj", "encoding", *["instances"] * moved
            self._only(
                "a problem that is not shifted or rotated" if table.instances else "this problem",
                *keys,
            )
            sources = {self.name: self._python()}
        if not moved:
            return sources
        instances = self._numbers("instances", table.instances or 1)
        return {
            name: Transformed(
                source=x,
                shift=table.shift,
                rotate=table.rotate,
                instances=instances,
                where=self._where,
            )
            for name, x in sources.items()
        }

    @property
    def _where(self) -> str:
        return self.origin.at("problems", self.name)

    def _only(self, what: str, *keys: str) -> None:
        for key in sorted(self.table.model_fields_set - _FOR_ANY - set(keys)):
            raise InputError(self._where, f"{key} does not apply to {what}.", "Remove it.")

    def _numbers(self, key: str, given: Numbering, most: int = 2**31 - 1) -> tuple[int, ...]:
        numbers = [given] if isinstance(given, int) else given if isinstance(given, list) else []
        for part in given.split(",") if isinstance(given, str) else ():
            match = re.fullmatch(r"\s*([0-9]{1,9})\s*(?:[-\u2013:]\s*([0-9]{1,9})\s*)?", part)
            span = range(int(match[1]), int(match[2] or match[1]) + 1) if match else range(0)
            numbers += span[: _MOST_NUMBERS + 1] or [0]
        if not (0 < len(numbers) <= _MOST_NUMBERS and min(numbers) >= 1 and max(numbers) <= most):
            fix = (
                f"Write numbers from 1 to {most:,}, at most {_MOST_NUMBERS:,} of them, as [1, 2] "
                'or "1-5, 8".'
            )
            raise InputError(self._where, f"{key} cannot be {given!r:.60}.", fix)
        return tuple(dict.fromkeys(numbers))

    def _ioh(self, suite: str) -> dict[str, ProblemSource]:
        table, suite = self.table, suite.lower()
        if suite not in SUITES:
            raise InputError(self._where, f"ioh has no suite '{suite}'.", suggest(suite, SUITES))
        self._only("ioh's problems", "functions", "dimensions", "instances")
        if table.shift or table.rotate:
            what = "ioh's instances are already shifted and rotated."
            raise InputError(self._where, what, "Remove shift and rotate.")
        if table.dimensions is None:
            raise InputError(self._where, "it has no dimensions.", "Add dimensions = [5, 10].")
        import_ioh(self._where)
        functions = self._numbers(
            "functions", table.functions or f"1-{SUITES[suite]}", SUITES[suite]
        )
        return {
            f"{self.name}_f{function}_d{dimension}": IohProblem(
                suite=cast("Literal['bbob', 'pbo']", suite),
                function=function,
                dimension=dimension,
                instances=self._numbers("instances", table.instances or "1-15"),
                version=metadata.version("ioh"),
                where=self._where,
            )
            for dimension in self._numbers("dimensions", table.dimensions, 10_000)
            for function in functions
        }

    def _instance_file(self, kind: str, file: str) -> dict[str, ProblemSource]:
        self._only(f"a {kind} file", *["index"] * (kind == "knapsack"))
        path = existing_file(file, self.origin.folder, self._where)
        text = decode(read_bytes(path, _LARGEST_INSTANCE), file)
        if kind != "knapsack":
            return {self.name: (parse_tsplib if kind == "tsplib" else parse_qaplib)(text, file)}
        every = parse_knapsacks(text, file)
        chosen = self._numbers("index", self.table.index or f"1-{len(every)}", len(every))
        return {f"{self.name}{f'_{n}' * (len(chosen) > 1)}": every[n - 1] for n in chosen}

    def _external(self) -> ProblemSource:
        given = self.table.instance
        instances = [given] if isinstance(given, str) else list(given or ())
        for instance in instances:
            if "/" in instance and not (self.origin.folder / instance).exists():
                existing_file(instance, self.origin.folder, self._where)
        return ExternalInstances(
            instances=tuple(instances),
            file_hashes=hash_files(instances, self.origin.folder),
            params=self.table.params,
        )

    def _python(self) -> ProblemSource:
        table, path = self.table, ("problems", self.name)
        target = resolved({"use": table.use}, "problem", self.origin, *path)["use"]
        params = resolved(table.params, "operator", self.origin, *path, "params")
        where = self.origin.at(*path, "params")
        if table.bounds is None and table.n_var is None and table.n_obj is None:
            if table.use is None:  # Just a name and values, for a generator to read.
                params = {"name": self.name, **params}
            return PythonProblem(target=target, params=params, encoding=table.encoding, where=where)
        if isinstance(table.use, str) and table.use.startswith("pymoo:"):
            what = "a pymoo problem takes its options under params."
            raise InputError(
                self._where, what, "Write params = { n_var = 10 }, and leave bounds out."
            )
        return FunctionProblem(
            target=target,
            params=params,
            bounds=self._bounds(),
            encoding=table.encoding or "real",
            n_obj=table.n_obj or 1,
            maximize=self.maximize if table.maximize is None else table.maximize,
            where=where,
        )

    def _bounds(self) -> tuple[tuple[float, float], ...]:
        table, n_var = self.table, self.table.n_var
        implied: dict[Any, list[Any]] = {
            "binary": [0, 1],
            "permutation": [0, max((n_var or 0) - 1, 1)],
        }
        given = table.bounds or implied.get(table.encoding, [])
        pairs = given if given and isinstance(given[0], list) else [given] * (n_var or 0)
        well_formed = all(
            isinstance(pair, list)
            and [isinstance(end, int | float) and abs(end) < 1e300 for end in pair] == [True, True]
            and pair[0] < pair[1]
            for pair in pairs
        )
        if not (pairs and well_formed and n_var in (None, len(pairs))):
            fix = "Write bounds = [low, high] with n_var, or a [low, high] for each variable."
            raise InputError(
                self._where, f"bounds {table.bounds} and n_var {n_var} do not define a box.", fix
            )
        return tuple((float(low), float(high)) for low, high in pairs)
