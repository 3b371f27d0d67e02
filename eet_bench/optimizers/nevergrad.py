"""The optimisers in Nevergrad's registry."""

import math
import threading
from collections.abc import Iterable
from importlib import import_module, util
from typing import Any, cast

from eet_bench.model.errors import InputError, describe
from eet_bench.optimizers.base import Task
from eet_bench.optimizers.box import Box, BoxOptimizer
from eet_bench.problems.provider import Provider, Role
from eet_bench.usercode.loading import import_optional

_LARGE = 1e18


class NevergradOptimizer(BoxOptimizer):
    prefix, library = "nevergrad", "nevergrad"

    def defaults(self, task: Task) -> dict[str, Any]:
        """Most are a family with some options set. The others take none."""
        registered = _registry()[self.name]
        return {} if isinstance(registered, type) else dict(registered.config())

    def check(self, task: Task) -> None:
        super().check(task)
        try:
            self._build(Box(task.problem), task.seed, self.defaults(task) | dict(task.params))
        except Exception as error:
            what = f"making {self.use} failed with {describe(error)}."
            raise InputError(task.where, what, "Check its options, and what it needs.") from error

    def search(self, box: Box, seed: int, options: dict[str, Any]) -> None:
        optimizer = self._build(box, seed, options)
        try:
            for _ in range(box.evaluations_left):
                candidate = optimizer.ask()
                cost = box.problem.cost(box.completed(candidate.value))
                optimizer.tell(candidate, _squeezed(cost))
        finally:
            _stop_threads()

    def _build(self, box: Box, seed: int, options: dict[str, Any]) -> Any:
        space = import_module("nevergrad").p.Array(
            shape=box.lower.shape, lower=box.lower, upper=box.upper
        )
        space.random_state.seed(seed)
        make = _registry()[self.name]
        if not isinstance(make, type) and options != make.config():
            make = type(make)(**options)
        return make(space, budget=box.evaluations_left)


def _squeezed(cost: float) -> float:
    """Keep the order of large costs, such as penalties. Nevergrad cuts off all above 5e20."""
    return _LARGE * (1 + math.log10(cost / _LARGE)) if cost > _LARGE else cost


def _stop_threads() -> None:
    """Some optimisers wait in a thread for the next value, and would keep Python from ending."""
    for thread in threading.enumerate():
        if type(thread).__module__.startswith("nevergrad."):
            cast(Any, thread).stop()


def _registry() -> Any:
    return import_module("nevergrad").optimizers.registry


class Nevergrad(Provider):
    is_listed = False  # It has over 500 names, and takes seconds to import.

    def names(self, role: Role) -> Iterable[str]:
        return _registry() if role == "algorithm" else ()

    def advice(self) -> str:
        if util.find_spec("nevergrad"):
            return "nevergrad: takes any name in its registry, such as TwoPointsDE or CMA."
        return "nevergrad: needs: pip install nevergrad"

    def get(self, name: str, role: Role, where: str) -> NevergradOptimizer:
        import_optional("nevergrad", where)
        return NevergradOptimizer(self.known(name, role, where))


PROVIDER = Nevergrad("nevergrad")
