"""minionpy's compiled optimisers, among them the winners of the CEC competitions."""

import ast
import re
from collections.abc import Iterable
from functools import cache
from importlib import import_module, util
from typing import Any

import numpy as np

from eet_bench.model.errors import InputError, suggest
from eet_bench.optimizers.base import Task
from eet_bench.optimizers.box import Box, BoxOptimizer
from eet_bench.problems.provider import Provider, Role
from eet_bench.problems.suites.cec import import_minionpy
from eet_bench.usercode.options import check_values

# It takes a word that it does not know for its default, and its manual lists only some of these.
_MUTATIONS = (
    "best",
    "rand",
    "current_to_best",
    "current_to_pbest",
    "current_to_pbest_A_",
    "current_to_pbest_AW_",
)
_CHOICES = {
    "mutation_strategy": [f"{x}1{crossover}" for x in _MUTATIONS for crossover in ("bin", "exp")],
    "reduction_strategy": ["linear", "exponential", "agsk"],
    "bound_strategy": ["random", "reflect", "reflect-random", "clip", "periodic"],
}
_IGNORED = {  # Its manual lists them, but they have no effect.
    "NLSHADE_RSP": {"minimum_population_size"},
    "SPSO2011": {"phi_personal", "phi_social", "neighborhood_size"},
}
_NEVER_CONVERGED = {"x_tol": -1.0, "f_tol": -1.0}
_KINDS = {bool: "true or false", int: "a whole number", float: "a number", str: "a word"}


class MinionOptimizer(BoxOptimizer):
    prefix, library, takes_constraints = "minion", "minionpy", False

    def description(self) -> dict[str, object]:
        # minionpy's Python class of this name is L-SHADE, and revision 1 ran that.
        return super().description() | {"revision": 2 if self.name == "JADE" else None}

    def defaults(self, task: Task) -> dict[str, Any]:
        options = _documented_options(self.name)
        # A population that shrinks by plan must not stop early. One point restarts when it does.
        return options if self._starts_from_a_point else options | _NEVER_CONVERGED

    def check(self, task: Task) -> None:
        super().check(task)
        defaults = self.defaults(task)
        for key, value in task.params.items():
            what, kind = f"{key} cannot be {value!r}.", type(defaults[key])
            if type(value) is not kind and (type(value), kind) != (int, float):
                raise InputError(task.where, what, f"It must be {_KINDS[kind]}.")
            words = _CHOICES.get(key) or re.findall(r'"([\w-]+)"', _manual(self.name))
            if kind is str and value not in words:
                raise InputError(task.where, what, suggest(value, words))
            if key.endswith("_size") and value != defaults[key]:
                check_values({"pop_size": value}, {}, f"{task.where}.{key}")

    def search(self, box: Box, seed: int, options: dict[str, Any]) -> None:
        raised = list[BaseException]()

        def costs(X: Any) -> Any:
            try:
                values, violations = box.problem.assess(box.completed(X))
            except BaseException as error:  # It comes out of the library as a RuntimeError.
                raised.append(error)
                raise
            return np.where(violations > 0, np.inf, values).tolist()

        start = box.random_point(np.random.default_rng(seed)).tolist()
        defaults = _documented_options(self.name) | _NEVER_CONVERGED
        search = import_module("minionpy").Minimizer(
            costs,
            box.bounds,
            x0=[start] if self._starts_from_a_point else None,  # Or it would start in the centre.
            algo="DE" if self.name == "Differential_Evolution" else self.name,
            maxevals=box.evaluations_left,
            seed=seed,
            # It ignores an option of another type, even 1 for 1.0.
            options={key: type(defaults[key])(x) for key, x in options.items()},
        )
        try:
            search.optimize()
        finally:
            if raised:
                raise raised[0]

    @property
    def _starts_from_a_point(self) -> bool:
        return "CMAES" in self.name or "population_size" not in _documented_options(self.name)


def _manual(name: str) -> str:
    wrapper = getattr(import_module("minionpy"), name, None)
    return f"{wrapper.__doc__}\n{wrapper.__init__.__doc__}" if wrapper else ""


@cache
def _documented_options(name: str) -> dict[str, Any]:
    """Return them with their defaults. It accepts any other option, and ignores it."""
    stated = re.findall(r'"(\w+)"\s*:\s*([^,\n}]+)', _manual(name))
    options = {k: ast.literal_eval(x.strip()) for k, x in stated if k not in _IGNORED.get(name, ())}
    return options or {"population_size": 0}  # With 0, it chooses one.


class Minion(Provider):
    def names(self, role: Role) -> Iterable[str]:
        if role != "algorithm" or not util.find_spec("minionpy"):
            return ()
        compiled = vars(import_module("minionpy.minionpycpp")).items()
        return sorted(k for k, x in compiled if hasattr(x, "optimize") and "Minimizer" not in k)

    def get(self, name: str, role: Role, where: str) -> MinionOptimizer:
        import_minionpy(where)
        return MinionOptimizer(self.known(name, role, where))


PROVIDER = Minion("minion")
