"""Any Python function of a seed."""

import inspect
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from eet_bench.model.errors import InputError
from eet_bench.optimizers.base import Optimizer, Task, flatten
from eet_bench.optimizers.capping import within
from eet_bench.usercode.options import accepted, build_all, check_names, load, required, title_of

_SUPPLIED = ("seed", "problem", "budget")


@dataclass(frozen=True)
class FunctionOptimizer(Optimizer):
    target: object  # The function, or a reference to it.

    def description(self) -> dict[str, object]:
        return {"use": self.target}

    @property
    def implementation(self) -> str:
        return f"the Python function {title_of(self.target)}"

    def check(self, task: Task) -> None:
        function, title = load(self.target), title_of(self.target)
        if supplied := task.params.keys() & set(_SUPPLIED) & self._arguments.keys():
            raise InputError(
                task.where, f"'{min(supplied)}' is supplied by the harness.", "Remove it."
            )
        check_names(function, build_all(task.params, task.where), task.where)
        for name, value, fix in (
            ("problem", task.problem, "Add a [problems.NAME] table."),
            ("budget", task.budget.amount, "Add a line such as budget = 10000 at the top."),
        ):
            if value is None and name in required(function):
                raise InputError(task.where, f"{title} takes a {name}, but none is given.", fix)
        if missing := set(required(function)) - {self._seed_name(task), *_SUPPLIED, *task.params}:
            what = f"{title} needs a value for '{min(missing)}'."
            raise InputError(task.where, what, "Add it to params.")
        if not (self._seed_name(task) or self._takes_anything or task.deterministic):
            fix = (
                f"Write it as def {title}(seed, ...), and draw its randomness from the seed. If it "
                "has none, say deterministic = true."
            )
            raise InputError(task.where, f"{title} takes no seed.", fix)

    def settings(self, task: Task) -> dict[str, object]:
        supplied = self._seed_name(task), *_SUPPLIED
        defaults = {
            name: default
            for name, default in self._arguments.items()
            if name not in supplied and default is not inspect.Parameter.empty
        }
        return {"use": getattr(self.target, "text", title_of(self.target))} | flatten(
            defaults | dict(task.params)
        )

    def run(self, task: Task) -> object:
        return within(task.cap, lambda: self._call(task)) if task.cap else self._call(task)

    def _call(self, task: Task) -> object:
        function: Callable[..., object] = load(self.target)
        options = build_all(task.params, task.where) if task.params else {}
        for name, value in (("problem", task.problem), ("budget", task.budget.amount)):
            if name in self._arguments and value is not None:
                options[name] = value
        seed_name = self._seed_name(task)
        if seed_name is None and task.deterministic:
            return function(**options)
        if seed_name == next(iter(self._arguments), None) and self._positional:
            return function(task.seed, **options)
        return function(**options, **{seed_name or "seed": task.seed})

    @property
    def counted(self) -> bool:
        return "problem" in self._arguments

    @cached_property
    def _arguments(self) -> dict[str, Any]:
        return accepted(load(self.target))[0]

    def _seed_name(self, task: Task) -> str | None:
        """The argument called seed, or else the first that the harness has no other use for."""
        if "seed" in self._arguments:
            return "seed"
        first = next(iter(self._arguments), None)
        is_parameter = task.deterministic and (
            first in task.params or first not in required(load(self.target))
        )
        return None if first in _SUPPLIED or is_parameter or not self._positional else first

    @cached_property
    def _kinds(self) -> list[Any]:
        try:
            return [p.kind for p in inspect.signature(load(self.target)).parameters.values()]
        except ValueError:
            return [inspect.Parameter.VAR_POSITIONAL]

    @property
    def _positional(self) -> bool:
        return bool(self._kinds) and self._kinds[0] < inspect.Parameter.KEYWORD_ONLY

    @property
    def _takes_anything(self) -> bool:
        variadic = (inspect.Parameter.VAR_POSITIONAL, inspect.Parameter.VAR_KEYWORD)
        return any(kind in variadic for kind in self._kinds)
