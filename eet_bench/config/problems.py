"""The [problems] tables, made into sources of problems. One table may stand for many."""

import inspect
import math
import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from eet_bench.config.algorithms import resolved
from eet_bench.config.instances import best_known, expanded, names_a_set, same_for_one_file, split
from eet_bench.config.providers import look_up, provider_of
from eet_bench.config.schema import Numbering, ProblemTable
from eet_bench.config.validation import Origin
from eet_bench.model.errors import InputError, suggest
from eet_bench.model.text import decode
from eet_bench.problems.base import ProblemSource
from eet_bench.problems.built_set import BuiltSet
from eet_bench.problems.external import ExternalInstances, file_of, words_in
from eet_bench.problems.file_set import FileSet
from eet_bench.problems.objective import Objective, attribute_of
from eet_bench.problems.provider import FileProvider, Provider
from eet_bench.problems.python import FunctionProblem, PythonProblem, derives_from
from eet_bench.problems.transform import Transformed
from eet_bench.usercode.files import MEGABYTE, read_bytes
from eet_bench.usercode.loading import existing_file
from eet_bench.usercode.options import load

_LARGEST_INSTANCE = 64 * MEGABYTE
_MOST_NUMBERS = 10_000
_FOR_ANY = {"use", "noisy", "maximize", "optimum", "target", "ideal", "nadir", "shift", "rotate"}
_FOR_ANY |= {"budget", "depends_on", "test", "best_known", "family", "reference_front", "group_by"}
_FOR_ANY |= {"objective_names"}


@dataclass(frozen=True, slots=True)
class ProblemReader:
    name: str
    table: ProblemTable
    origin: Origin
    maximize: bool  # The study's direction, for a problem that has none of its own.

    def with_tests(self, seed: int) -> Iterator[tuple[str, ProblemSource, bool]]:
        """Each problem's name and source, and whether it is the test set of the one before."""
        test = self.table.test
        for name, source in self.sources().items():
            if test is None:
                yield from ((*x, False) for x in self._groups(name, source))
                continue
            whole: Any = source  # Whatever has instances keeps them in a field of that name.
            if isinstance(test, int | float):
                parts = split(source.instance_names, test, seed, self.where)
                training, tested = (replace(whole, instances=tuple(x)) for x in parts)
            else:
                training, tested = source, self._named_test_set(source, test)
            if isinstance(tested, ExternalInstances):
                tested = replace(tested, is_test=True)
            yield from ((*x, False) for x in self._groups(name, training))
            yield from ((f"{label}_test", x, True) for label, x in self._groups(name, tested))

    def with_table(self, table: ProblemTable) -> "ProblemReader":
        return replace(self, table=table)

    @property
    def grouped_by(self) -> list[str]:
        given = self.table.group_by
        return [given] if isinstance(given, str) else given or []

    def attribute(self, built: object, name: str) -> Any:
        if (value := attribute_of(built, name)) is None:
            own = built.original if isinstance(built, Objective) else built
            known = [x for x in getattr(own, "__dict__", ()) if attribute_of(built, x) is not None]
            what = f"the problem has no attribute '{name}' that is a number or a text."
            raise InputError(self.where, what, suggest(name, known))
        return value

    def _groups(self, name: str, source: Any) -> Iterator[tuple[str, ProblemSource]]:
        if not self.grouped_by:
            yield name, source
            return
        if not source.instance_names:
            raise InputError(self.where, "group_by needs a set of instances.", "Remove it.")
        groups = defaultdict(list)
        for place, instance in enumerate(source.instance_names):
            built = source.build(place)
            groups[tuple(self.attribute(built, x) for x in self.grouped_by)].append(instance)
        for values in sorted(groups, key=lambda own: [(isinstance(x, str), x) for x in own]):
            joint = "_" if any(isinstance(x, str) for x in values) else "x"
            yield (
                f"{name}_{joint.join(map(str, values))}",
                replace(source, instances=tuple(groups[values])),
            )

    def best_known(self, source: ProblemSource) -> dict[str, float]:
        """By instance, or under "" if it has none."""
        if self.table.best_known is None:
            return {}
        path = existing_file(self.table.best_known, self.origin.folder, self.where)
        if source.instance_names:
            return best_known(path, list(map(str, source.instance_names)))
        provided = provider_of(self.table.use, self.origin.folder)
        name = provided[1] if provided else self.name
        return {"": best_known(path, [name])[name]}

    def sources(self) -> dict[str, ProblemSource]:
        table, provided = self.table, provider_of(self.table.use, self.origin.folder)
        moved = table.shift or table.rotate
        if provided and provided[0].comes_shifted and moved:
            what = f"{provided[0].prefix}'s instances are already shifted and rotated."
            raise InputError(self.where, what, "Remove shift and rotate.")
        if table.instance is not None and not provided:
            sources = {self.name: self._on_instances(table.instance)}
        elif provided and self._is_file_set(*provided):
            sources = {self.name: self._file_set(provided[0], provided[1])}
        elif provided:
            sources = provided[0].problems(provided[1], self)
        else:
            sources = self.from_code(look_up(table.use, "problem", self.origin.folder, self.where))
        if not moved:
            return sources
        instances = self.numbers("instances", table.instances or 1)
        return {
            name: Transformed(
                source=x,
                shift=table.shift,
                rotate=table.rotate,
                instances=instances,
                where=self.where,
            )
            for name, x in sources.items()
        }

    @property
    def where(self) -> str:
        return self.origin.at("problems", self.name)

    def only(self, what: str, *keys: str) -> None:
        if idle := self.table.model_fields_set - _FOR_ANY - set(keys):
            raise InputError(self.where, f"{min(idle)} does not apply to {what}.", "Remove it.")

    def numbers(self, key: str, given: Numbering, most: int = 2**31 - 1) -> tuple[int, ...]:
        numbers = [given] if isinstance(given, int) else given if isinstance(given, list) else []
        if isinstance(given, str):
            for part in given.split(","):
                match = re.fullmatch(r"\s*([0-9]{1,9})\s*(?:[-\u2013:]\s*([0-9]{1,9})\s*)?", part)
                span = range(int(match[1]), int(match[2] or match[1]) + 1) if match else range(0)
                numbers += span[: _MOST_NUMBERS + 1] or [0]
        if not (0 < len(numbers) <= _MOST_NUMBERS and min(numbers) >= 1 and max(numbers) <= most):
            fix = (
                f"Write numbers from 1 to {most:,}, at most {_MOST_NUMBERS:,} of them, as [1, 2] "
                'or "1-5, 8".'
            )
            raise InputError(self.where, f"{key} cannot be {given!r:.60}.", fix)
        return tuple(dict.fromkeys(numbers))

    def text_of(self, file: str) -> str:
        path = existing_file(file, self.origin.folder, self.where)
        return decode(read_bytes(path, _LARGEST_INSTANCE), file)

    def _on_instances(self, given: str | list[str]) -> ProblemSource:
        folder, table = self.origin.folder, self.table
        instances = tuple(expanded(given, folder, self.where))
        for instance in instances:
            if _looks_like_a_path(instance, folder) and not file_of(instance, folder):
                existing_file(instance, folder, self.where)
        if table.use is None:
            self.only("a program's instances", "instance", "params")
            return ExternalInstances(instances=instances, params=table.params, folder=folder)
        source = self._coded(look_up(table.use, "problem", folder, self.where), "instance")
        return BuiltSet(source=source, instances=instances, folder=folder)

    def _is_file_set(self, provider: Provider, name: str) -> bool:
        several = names_a_set(name, self.origin.folder) or self.table.test is not None
        return isinstance(provider, FileProvider) and several

    def _file_set(self, provider: Provider, given: str | list[str]) -> ProblemSource:
        contents = {}
        for file in expanded(given, self.origin.folder, self.where):
            path = existing_file(file, self.origin.folder, self.where)
            for name, source in provider.problems(file, self).items():
                contents[file + name.removeprefix(self.name)] = path, source
        return FileSet(use=provider.prefix, instances=tuple(contents), contents=contents)

    def _named_test_set(self, training: ProblemSource, given: str | list[str]) -> ProblemSource:
        if isinstance(training, ExternalInstances | BuiltSet):
            tested = self._on_instances(given)
        elif isinstance(training, FileSet) and (
            provided := provider_of(self.table.use, self.origin.folder)
        ):
            tested = self._file_set(provided[0], given)
        else:
            what = "test names files, but this problem's instances are not files."
            raise InputError(self.where, what, "Give a share of its instances, such as 0.3.")
        seen = {same_for_one_file(x, self.origin.folder) for x in training.instance_names}
        for name in tested.instance_names:
            if same_for_one_file(name, self.origin.folder) in seen:
                what = f"{name} is in both the training and the test set."
                raise InputError(self.where, what, "Take it out of one of them.")
        return tested

    def from_code(self, target: object) -> dict[str, ProblemSource]:
        """A pymoo problem, an objective, or any object for a function to read."""
        return {self.name: self._coded(target)}

    def _coded(self, target: object, *also: str) -> PythonProblem | FunctionProblem:
        table, path = self.table, ("problems", self.name)
        keys = ["params", "bounds", "n_var", "n_obj", "encoding", *also]
        if table.shift or table.rotate:
            keys.append("instances")
        self.only(
            "a problem that is not shifted or rotated" if table.instances else "this problem", *keys
        )
        params = resolved(table.params, self.origin, *path, "params")
        where = self.origin.at(*path, "params")
        maximize = self.maximize if table.maximize is None else table.maximize
        is_of_a_set, is_own = table.instance is not None, table.encoding == "own"
        scores_objects = is_own and not is_of_a_set and inspect.isroutine(load(target))
        if (table.bounds, table.n_var, table.n_obj) == (None, None, None) and not scores_objects:
            if table.use is None:  # Just a name and values, for a generator to read.
                params = {"name": self.name, **params}
            return PythonProblem(
                target=target,
                params=params,
                encoding=table.encoding,
                where=where,
                is_of_a_set=is_of_a_set,
                maximize=maximize and (is_of_a_set or is_own),
            )
        if derives_from(load(target), "Problem"):
            what = "a pymoo problem takes its options under params."
            raise InputError(
                self.where, what, "Write params = { n_var = 10 }, and leave bounds out."
            )
        return FunctionProblem(
            target=target,
            params=params,
            bounds=() if is_own and not (table.bounds or table.n_var) else self._bounds(),
            encoding=table.encoding or "real",
            n_obj=table.n_obj or 1,
            maximize=maximize,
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
            and pair[0] <= pair[1]
            for pair in pairs
        )
        is_a_box = well_formed and any(low < high for low, high in pairs)
        if not (is_a_box and n_var in (None, len(pairs))):
            fix = "Write bounds = [low, high] with n_var, or a [low, high] for each variable."
            if table.instance and not table.bounds:
                fix = "A class states n_var and n_obj itself: remove them here. " + fix
            raise InputError(
                self.where, f"bounds {table.bounds} and n_var {n_var} do not define a box.", fix
            )
        for low, high in pairs if table.encoding == "integer" else ():
            if math.ceil(low) > high:
                what = f"no whole number lies between {low} and {high}."
                raise InputError(self.where, what, "Widen those bounds.")
        return tuple((float(low), float(high)) for low, high in pairs)


def _looks_like_a_path(instance: str, folder: Path) -> bool:
    """A name such as bbob/f1 does not, nor does a line of options."""
    parent, _, name = instance.rpartition("/")
    is_option = "".join(words_in(instance)).startswith("-")
    return "/" in instance and not is_option and ("." in name or bool(file_of(parent, folder)))
