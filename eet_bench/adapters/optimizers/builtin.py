"""The package's own array-level optimisers: eet:ga, eet:de and eet:random."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from eet_bench.adapters.optimizers.base import Optimizer, Task, flatten, require_problem_and_budget
from eet_bench.adapters.optimizers.builtin_operators import (
    ARGUMENTS,
    check_operator,
    operator_settings,
    options_of,
)
from eet_bench.adapters.options import (
    build_all,
    check_values,
)
from eet_bench.adapters.own_names import BUILT_IN
from eet_bench.adapters.problems.python import derives_from
from eet_bench.metaheuristics import de, ga
from eet_bench.metaheuristics.operators import wants
from eet_bench.metaheuristics.random_search import random_search
from eet_bench.model.errors import InputError, suggest

_SEARCHES: dict[str, Callable[..., None]] = {"ga": ga.ga, "de": de.de, "random": random_search}
_TITLES = {"ga": "genetic algorithm", "de": "differential evolution", "random": "random search"}
_LARGEST_POPULATION = 1_000_000
_EXACT_UP_TO = 2**53


@dataclass(frozen=True)
class BuiltinOptimizer(Optimizer):
    name: str

    def description(self) -> dict[str, object]:
        return {"use": f"eet:{self.name}", "needs": BUILT_IN}

    @property
    def implementation(self) -> str:
        return f"eet-bench's {_TITLES[self.name]} in numpy (eet:{self.name})"

    def check(self, task: Task) -> None:
        title, problem, where = f"eet:{self.name}", task.problem, task.where
        require_problem_and_budget(task, title)
        if problem.n_obj > 1 and self.name != "random":
            what = f"{title} is for one objective, but {problem} has {problem.n_obj}."
            raise InputError(where, what, "Use an algorithm such as pymoo:NSGA2.")
        bounded = isinstance(problem.xl, np.ndarray) and isinstance(problem.xu, np.ndarray)
        if problem.encoding in ("real", "integer") and not (
            bounded and np.isfinite(problem.xu - problem.xl).all()
        ):
            what = f"{title} needs variables of one kind with finite bounds, which {problem} lacks."
            raise InputError(where, what, "Give the problem bounds, or use one of pymoo's.")
        if problem.encoding == "integer" and np.abs([problem.xl, problem.xu]).max() > _EXACT_UP_TO:
            what = f"the bounds of {problem} are too large for whole numbers to be exact."
            raise InputError(where, what, "Keep them within 2**53.")
        if self.name == "de" and problem.encoding not in ("real", "integer"):
            what = f"{title} cannot search the {problem.encoding} variables of {problem}."
            raise InputError(where, what, "Use eet:ga.")
        options = self._options(task)
        for role in options.keys() & ARGUMENTS.keys():
            supplied = {"population", *["F"] * (self.name == "de")} if role == "mutation" else set()
            check_operator(role, options[role], problem.encoding, supplied, f"{where}.{role}")
        _check_numbers(self._defaults | options, where)

    def cautions(self, task: Task) -> Iterator[str]:
        options = self._options(task)
        if {"F", "mutation"} <= options.keys() and not wants(options["mutation"], "F"):
            yield "F has no effect, since its mutation has no argument F that is left open."
        if (self._defaults | options).get("pop_size", 0) >= (task.budget.evaluations or np.inf):
            yield "the first population takes the whole budget, so no operator is ever used."

    def settings(self, task: Task) -> dict[str, object]:
        options, found = self._defaults | self._options(task), dict[str, object]()
        for key, value in options.items():
            found |= operator_settings(key, value) if callable(value) else {key: value}
        found |= {key: x for key, x in flatten(task.params).items() if "." in key}
        if self.name == "de" and options["mutation"]:
            found["variant"] = f"DE/mutation/{de.Variant.named(options['variant']).crossover}"
            found["F"] = options["F"] if wants(options["mutation"], "F") else None
        return {"use": f"eet:{self.name}"} | {k: v for k, v in found.items() if v is not None}

    def run(self, task: Task) -> None:
        _SEARCHES[self.name](task.problem, np.random.default_rng(task.seed), **self._options(task))

    @property
    def _defaults(self) -> dict[str, Any]:
        return options_of(_SEARCHES[self.name], skip=2)

    def _options(self, task: Task) -> dict[str, Any]:
        usual = ga.OPERATORS[task.problem.encoding] if self.name == "ga" else {}
        params = dict(task.params)
        for key in [key for key in params if key.split(".")[0] in usual and "." in key]:
            role, option = key.split(".", 1)  # A tuned option of an operator that is not named.
            if isinstance(table := params.get(role, {}), dict):
                params[role] = table | {option: params.pop(key)}
        for role, operator in usual.items():
            if isinstance(table := params.get(role, {}), dict):
                params[role] = {"use": operator} | table
        defaults = self._defaults
        for key in params.keys() - defaults.keys():
            what = f"eet:{self.name} has no option '{key}'."
            raise InputError(task.where, what, suggest(key, defaults))
        options = build_all(params, task.where)
        check_values(options, defaults, task.where)
        for role in options.keys() & ARGUMENTS.keys():
            if derives_from(options[role], role.capitalize()):
                from eet_bench.adapters.optimizers.pymoo_operators import OnArrays

                options[role] = OnArrays(options[role], f"{task.where}.{role}")
        return options


def _check_numbers(options: Mapping[str, Any], where: str) -> None:
    if not isinstance(options.get("F", 0), int | float):
        raise InputError(where, f"F cannot be {options['F']!r}.", "It must be one number.")
    least = 2
    if "variant" in options:
        try:
            least = de.Variant.named(str(options["variant"])).others + 1
        except ValueError:
            what = f"variant cannot be {options['variant']!r}."
            raise InputError(where, what, f"Write {de.VARIANTS}, such as DE/best/1/bin.") from None
    for key, low in (("pop_size", least), ("n_offsprings", 1)):
        if options.get(key) is not None and not low <= options[key] <= _LARGEST_POPULATION:
            fix = f"It must be from {low} to {_LARGEST_POPULATION:,}."
            raise InputError(where, f"{key} cannot be {options[key]}.", fix)
