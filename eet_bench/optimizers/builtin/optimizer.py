"""The package's own array-level optimisers."""

import copy
import inspect
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from importlib import import_module, metadata
from typing import Any

import numpy as np
from numpy.random import Generator

from eet_bench.model.errors import InputError, UnsuitedError, suggest
from eet_bench.optimizers.base import Optimizer, Task, flatten, require_problem_and_budget
from eet_bench.optimizers.builtin import cmaes, de, ga, shade
from eet_bench.optimizers.builtin.assembly import (
    ARGUMENTS,
    check_operator,
    operator_settings,
    options_of,
)
from eet_bench.optimizers.builtin.names import BUILT_IN, REVISED
from eet_bench.optimizers.builtin.operators import wants
from eet_bench.optimizers.builtin.population import Problem, sample
from eet_bench.problems.python import derives_from
from eet_bench.usercode.dependencies import Dependencies
from eet_bench.usercode.options import (
    accepted,
    build_all,
    check_values,
    construct,
)

_AT_ONCE = 100


def random_search(problem: Problem, rng: Generator) -> None:
    while True:
        problem.assess(sample(_AT_ONCE, rng, problem))


_SEARCHES: dict[str, tuple[Callable[..., None], str]] = {
    "ga": (ga.ga, "genetic algorithm in numpy"),
    "nsga2": (ga.ga, "NSGA-II in numpy"),
    "de": (de.de, "differential evolution in numpy"),
    "lshade": (shade.lshade, "L-SHADE in numpy"),
    "jso": (shade.jso, "jSO in numpy"),
    "cmaes": (cmaes.cmaes, "restarts of pycma's CMA-ES"),
    "random": (random_search, "random search in numpy"),
}
_USUAL_SIZES = {"lshade": shade.lshade_size, "jso": shade.jso_size, "cmaes": cmaes.usual_size}
# The part that each option is for.
_USED_BY = {
    "F": "mutation",
    "CR": "crossover",
    "p": "selection",
    "archive_rate": "mutation",
    "memory_size": "adaptation",
}
_LARGEST_POPULATION = 1_000_000
_EXACT_UP_TO = 2**53


@dataclass(frozen=True)
class BuiltinOptimizer(Optimizer):
    name: str

    def description(self) -> dict[str, object]:
        own = (
            Dependencies(libraries={"cma": metadata.version("cma")})
            if self.name == "cmaes"
            else None
        )
        revised = {"revision": REVISED[self.name]} if self.name in REVISED else {}
        return {"use": f"eet:{self.name}", "needs": BUILT_IN, "library": own} | revised

    @property
    def implementation(self) -> str:
        return f"eet-bench's {_SEARCHES[self.name][1]} (eet:{self.name})"

    def check(self, task: Task) -> None:
        title, problem, where = f"eet:{self.name}", task.problem, task.where
        require_problem_and_budget(task, title)
        if (problem.n_obj > 1) != (self.name == "nsga2") and self.name != "random":
            meant, other = (
                ("several objectives", "ga") if problem.n_obj == 1 else ("one objective", "nsga2")
            )
            what = f"{title} is for {meant}, but {problem} has {problem.n_obj}."
            raise UnsuitedError(
                where, what, f"Use an algorithm such as eet:{other} or pymoo:{other.upper()}."
            )
        if problem.encoding == "own":
            what = f"{title} cannot search {problem}, which has its own representation."
            raise UnsuitedError(
                where,
                what,
                "Give the problem n_var and an encoding, or write the optimiser as a function.",
            )
        bounded = isinstance(problem.xl, np.ndarray) and isinstance(problem.xu, np.ndarray)
        if problem.encoding not in ("binary", "permutation") and not (
            bounded and np.isfinite(problem.xu - problem.xl).all()
        ):
            what = f"{title} needs variables of one kind with finite bounds, which {problem} lacks."
            raise UnsuitedError(where, what, "Give the problem bounds, or use pymoo:GA.")
        if problem.encoding == "integer" and np.abs([problem.xl, problem.xu]).max() > _EXACT_UP_TO:
            what = f"the bounds of {problem} are too large for whole numbers to be exact."
            raise InputError(where, what, "Keep them within 2**53.")
        if not (self._breeds or self.name == "random" or problem.encoding in ("real", "integer")):
            what = f"{title} cannot search the {problem.encoding} variables of {problem}."
            raise UnsuitedError(where, what, "Use eet:ga.")
        options = self._options(task)
        for role in options.keys() & ARGUMENTS.keys():
            supplied = self._supplied(role, options)
            check_operator(role, options[role], problem.encoding, supplied, f"{where}.{role}")
        if (
            not self._breeds
            and {"selection", "mutation"} <= options.keys()
            and not wants(options["mutation"], "guides")
        ):
            what = (
                "the selection would have no effect, since the mutation does not take what "
                "it picks."
            )
            raise InputError(where, what, "Give the mutation an argument called guides.")
        if self.name == "cmaes":
            import_module("cma")  # It takes seconds, which a run's budget of time must not pay.
        if self.name == "cmaes" and problem.n_var < 2:
            raise UnsuitedError(where, f"{title} needs at least 2 variables.", "Use eet:de.")
        _check_numbers(self._defaults | options, where)

    def cautions(self, task: Task) -> Iterator[str]:
        options = self._options(task)
        for key, role in _USED_BY.items():
            if {key, role} <= options.keys() and not (
                key in ("F", "CR") and wants(options[role], key)
            ):
                yield (
                    f"{key} has no effect, since its {role} has no argument {key} that is "
                    "left open."
                    if key in ("F", "CR")
                    else f"{key} has no effect, since its {role} has been replaced."
                )
        if ((self._defaults | options).get("pop_size") or 0) >= (task.budget.evaluations or np.inf):
            yield "the first population takes the whole budget, so no operator is ever used."

    def settings(self, task: Task) -> dict[str, object]:
        options, found = self._defaults | self._options(task), dict[str, object]()
        if self.name in _USUAL_SIZES and not options["pop_size"]:
            options["pop_size"] = _USUAL_SIZES[self.name](task.problem.n_var)
        for key, value in options.items():
            found |= operator_settings(key, value) if callable(value) else {key: value}
        found |= {key: x for key, x in flatten(task.params).items() if "." in key}
        if self.name == "de" and options["mutation"]:
            found["variant"] = f"DE/mutation/{de.Variant.named(options['variant']).crossover}"
            found["F"] = options["F"] if wants(options["mutation"], "F") else None
        return {"use": f"eet:{self.name}"} | {k: v for k, v in found.items() if v is not None}

    def run(self, task: Task) -> None:
        _SEARCHES[self.name][0](
            task.problem, np.random.default_rng(task.seed), **self._options(task)
        )

    def _supplied(self, role: str, options: Mapping[str, Any]) -> set[str] | None:
        if role not in ("mutation", "crossover"):
            return set()
        if "adaptation" in options:
            return None
        if self._breeds:
            return {"population"} if role == "mutation" else set()
        has_guides = self.name != "de" or "selection" in options
        offered = {"population", "F", "guides"} if has_guides else {"population", "F"}
        return offered | {"CR"} if role == "crossover" else offered

    @property
    def _breeds(self) -> bool:
        return _SEARCHES[self.name][0] is ga.ga

    @property
    def _defaults(self) -> dict[str, Any]:
        search = _SEARCHES[self.name][0]
        named, takes_parts = options_of(search, skip=2), accepted(search)[1]
        roles = [role for role in ARGUMENTS if takes_parts and (role != "improve" or self._breeds)]
        return named | {role: None for role in roles if role not in named}

    def _options(self, task: Task) -> dict[str, Any]:
        usual = ga.OPERATORS[task.problem.encoding] if self._breeds else {}
        params = dict(task.params)
        for key in [key for key in params if key.split(".")[0] in usual and "." in key]:
            role, option = key.split(".", 1)  # A tuned option of an operator that is not named.
            if isinstance(table := params.get(role, {}), dict):
                params[role] = table | {option: params.pop(key)}
        for role, operator in usual.items():
            if isinstance(table := params.get(role, {}), dict):
                params[role] = {"use": operator} | table
        defaults = self._defaults
        if unknown := params.keys() - defaults.keys():
            key = min(unknown)
            what = f"eet:{self.name} has no option '{key}'."
            raise InputError(task.where, what, suggest(key, defaults))
        options = build_all(params, task.where)
        check_values(options, defaults, task.where)
        for role in options.keys() & ARGUMENTS.keys():
            if inspect.isclass(options[role]):
                options[role] = construct(options[role], {}, f"{task.where}.{role}")
            elif hasattr(options[role], "tell"):  # A ready-made one would learn from run to run.
                options[role] = copy.deepcopy(options[role])
            if role in ("crossover", "mutation") and derives_from(options[role], role.capitalize()):
                from eet_bench.optimizers.pymoo.operators import OnArrays

                options[role] = OnArrays(options[role], f"{task.where}.{role}")
        return options


def _check_numbers(options: Mapping[str, Any], where: str) -> None:
    if not isinstance(options.get("F", 0), int | float):
        raise InputError(where, f"F cannot be {options['F']!r}.", "It must be one number.")
    if options.get("restarts", "ipop") not in cmaes.RESTARTS:
        what = f"restarts cannot be {options['restarts']!r}."
        raise InputError(where, what, suggest(str(options["restarts"]), cmaes.RESTARTS))
    if options.get("sigma") == 0:
        raise InputError(where, "sigma cannot be 0.", "It is a share of each range, such as 0.3.")
    least = shade.LEAST if "memory_size" in options else 2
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
