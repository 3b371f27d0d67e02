"""minionpy's compiled optimisers, among them the winners of the CEC competitions."""

from collections.abc import Iterable
from dataclasses import dataclass
from importlib import metadata
from typing import Any

import numpy as np

from eet_bench.model.errors import InputError, UnsuitedError, suggest
from eet_bench.optimizers.base import Optimizer, Task, require_problem_and_budget
from eet_bench.problems.provider import Provider, Role
from eet_bench.problems.suites.cec import import_minionpy
from eet_bench.usercode.dependencies import Dependencies
from eet_bench.usercode.options import check_values

_SHADE = ("population_size", "minimum_population_size", "memory_size", "archive_size_ratio")
# It accepts any option, and ignores those that an optimiser does not have.
OPTIONS = {
    "LSHADE": (*_SHADE, "mutation_strategy", "reduction_strategy"),
    "jSO": _SHADE,
    "LSHADE_cnEpSin": ("population_size",),
    "NLSHADE_RSP": ("population_size", "memory_size", "archive_size_ratio"),
    "LSRTDE": ("population_size", "memory_size"),
    "IMODE": _SHADE,
    "AGSK": ("population_size",),
    "j2020": (),
    "JADE": ("population_size",),
    "ARRDE": ("population_size",),
}
# Likewise, it takes a word that it does not know for its default.
_MUTATIONS = (
    "best",
    "rand",
    "current_to_best",
    "current_to_pbest",
    "current_to_pbest_A_",
    "current_to_pbest_AW_",
)
CHOICES = {
    "mutation_strategy": [f"{x}1{crossover}" for x in _MUTATIONS for crossover in ("bin", "exp")],
    "reduction_strategy": ["linear", "exponential", "agsk"],
}
_NEVER_CONVERGED = {"x_tol": -1.0, "f_tol": -1.0}  # So that each uses its whole budget.


@dataclass(frozen=True)
class MinionOptimizer(Optimizer):
    name: str

    def description(self) -> dict[str, object]:
        needs = Dependencies(libraries={"minionpy": metadata.version("minionpy")})
        return {"use": f"minion:{self.name}", "needs": needs}

    @property
    def implementation(self) -> str:
        return f"minionpy's {self.name}"

    def check(self, task: Task) -> None:
        title, problem, where = f"minion:{self.name}", task.problem, task.where
        import_minionpy(where)
        require_problem_and_budget(task, title)
        bounded = isinstance(problem.xl, np.ndarray) and np.isfinite(problem.xu - problem.xl).all()
        if problem.encoding != "real" or problem.n_obj > 1 or problem.n_constr or not bounded:
            what = (
                f"{title} is for one objective of real variables in a box, which {problem} is not."
            )
            raise UnsuitedError(where, what, "Use eet:lshade, eet:ga or one of pymoo's.")
        if task.budget.seconds:
            what = f"{title} plans by its evaluations, so it cannot take a budget in seconds."
            raise InputError(where, what, "Use eet:lshade or eet:jso.")
        for key, value in task.params.items():
            if key not in OPTIONS[self.name]:
                raise InputError(
                    where, f"{title} has no option '{key}'.", suggest(key, OPTIONS[self.name])
                )
            if key in CHOICES and value not in CHOICES[key]:
                what = f"{key} cannot be {value!r}."
                raise InputError(where, what, suggest(str(value), CHOICES[key]))
            if key.endswith("_size"):
                check_values({"pop_size": value}, {}, f"{where}.{key}")

    def settings(self, task: Task) -> dict[str, object]:
        return {"use": f"minion:{self.name}", **task.params}

    def run(self, task: Task) -> None:
        problem, raised = task.problem, list[BaseException]()
        free = problem.xl < problem.xu  # It refuses a fixed variable, so it sees only the others.

        def costs(X: Any) -> Any:
            solutions = np.tile(problem.xl, (len(X), 1))
            solutions[:, free] = X
            try:
                found, violations = problem.assess(solutions)
            except BaseException as error:  # It comes out of the library as a RuntimeError.
                raised.append(error)
                raise
            return np.where(violations > 0, np.inf, found).tolist()

        options = {k: float(x) if k.endswith("ratio") else x for k, x in task.params.items()}
        search = getattr(import_minionpy(task.where), self.name)(
            costs,
            list(zip(problem.xl[free].tolist(), problem.xu[free].tolist(), strict=True)),
            maxevals=problem.budget,
            seed=task.seed,
            options=_NEVER_CONVERGED | options,
        )
        try:
            search.optimize()
        finally:
            if raised:
                raise raised[0]


class Minion(Provider):
    def names(self, role: Role) -> Iterable[str]:
        return OPTIONS if role == "algorithm" else ()

    def get(self, name: str, role: Role, where: str) -> MinionOptimizer:
        return MinionOptimizer(self.known(name, role, where))


PROVIDER = Minion("minion")
