"""What the optimisers of other libraries share: a box of real variables, and restarts."""

from abc import abstractmethod
from dataclasses import dataclass
from importlib import metadata
from typing import Any, ClassVar

import numpy as np
from numpy.random import Generator

from eet_bench.model.errors import InputError, UnsuitedError, suggest
from eet_bench.model.runs import RunFailedError
from eet_bench.model.samples import Floats
from eet_bench.optimizers.base import Optimizer, Task, require_problem_and_budget
from eet_bench.usercode.dependencies import Dependencies


class Box:
    """A problem's free variables. Libraries refuse one whose bounds are equal."""

    def __init__(self, problem: Any) -> None:
        self.problem, self._free = problem, problem.xl < problem.xu
        self.lower, self.upper = problem.xl[self._free], problem.xu[self._free]
        self.bounds = list(zip(self.lower.tolist(), self.upper.tolist(), strict=True))

    @property
    def evaluations_left(self) -> int:
        return int(self.problem.budget - self.problem.evaluations)

    def random_point(self, rng: Generator) -> Floats:
        return np.asarray(rng.uniform(self.lower, self.upper))

    def completed(self, X: Any) -> Floats:
        """Return one solution, or a row for each, with the fixed variables put back."""
        solutions = np.tile(self.problem.xl.astype(float), (*np.shape(X)[:-1], 1))
        solutions[..., self._free] = X
        return solutions


@dataclass(frozen=True)
class BoxOptimizer(Optimizer):
    """One of a library's, by name. It is started again until the budget is spent."""

    name: str
    prefix: ClassVar[str]
    library: ClassVar[str]
    takes_seconds: ClassVar[bool] = False

    @abstractmethod
    def defaults(self, task: Task) -> dict[str, Any]:
        """Return every option that the user may give, with the value that it has otherwise."""

    @abstractmethod
    def search(self, box: Box, seed: int, options: dict[str, Any]) -> None:
        """Search once, until the library stops or the problem ends the run."""

    @property
    def takes_constraints(self) -> bool:
        return True

    @property
    def use(self) -> str:
        return f"{self.prefix}:{self.name}"

    def description(self) -> dict[str, object]:
        needs = Dependencies(libraries={self.library: metadata.version(self.library)})
        return {"use": self.use, "needs": needs}

    @property
    def implementation(self) -> str:
        return f"{self.library}'s {self.name}, restarted if it stopped early"

    def check(self, task: Task) -> None:
        problem, where = task.problem, task.where
        require_problem_and_budget(task, self.use)
        bounded = isinstance(problem.xl, np.ndarray) and np.isfinite(problem.xu - problem.xl).all()
        is_box = problem.encoding == "real" and bounded
        if not is_box or problem.n_obj > 1 or (problem.n_constr and not self.takes_constraints):
            what = f"{self.use} is for one objective of real variables in a box, unlike {problem}."
            raise UnsuitedError(where, what, "Use eet:lshade, eet:ga or one of pymoo's.")
        if task.budget.seconds and not self.takes_seconds:
            what = f"{self.use} plans by its evaluations, so it cannot take a budget in seconds."
            raise InputError(where, what, "Use eet:lshade or eet:jso.")
        if unknown := task.params.keys() - (known := self.defaults(task).keys()):
            what = f"{self.use} has no option '{min(unknown)}'."
            raise InputError(where, what, suggest(min(unknown), known))

    def settings(self, task: Task) -> dict[str, object]:
        options = self.defaults(task) | dict(task.params)
        return {"use": self.use} | {k: x for k, x in options.items() if x is not None}

    def run(self, task: Task) -> None:
        box, options = Box(task.problem), self.defaults(task) | dict(task.params)
        seed, later_seeds = task.seed, np.random.default_rng([task.seed, 1])
        while task.problem.spent < 1:
            before = task.problem.evaluations
            self.search(box, seed, options)
            if task.problem.evaluations == before:
                raise RunFailedError(f"{self.use} stopped without an evaluation.")
            seed = int(later_seeds.integers(1, 2**31))
