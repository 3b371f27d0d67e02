"""SciPy's global optimisers. shgo is left out: it takes half a minute for 4,000 evaluations."""

from collections.abc import Iterable
from importlib import import_module
from typing import Any

import numpy as np

from eet_bench.optimizers.base import Task
from eet_bench.optimizers.box import Box, BoxOptimizer
from eet_bench.problems.provider import Provider, Role
from eet_bench.usercode.options import accepted

_ENDLESS = 10**9
# Where we depart from SciPy's defaults, which stop a search long before it is done. Its `tol`
# is a share of the mean value, so 0.01 ends differential evolution 5 above an optimum of 500.
_DEFAULTS: dict[str, dict[str, Any]] = {
    "basinhopping": {"niter": _ENDLESS},
    "differential_evolution": {"maxiter": _ENDLESS, "tol": 1e-12},
    "direct": {"maxiter": 100_000, "vol_tol": 0.0, "len_tol": 0.0},
    "dual_annealing": {},
}
_SET_BY_THE_HARNESS = {"func", "bounds", "args", "x0", "rng", "seed", "maxfun", "constraints"}
_SET_BY_THE_HARNESS |= {"callback", "disp", "workers", "vectorized", "integrality"}
_MOST_FOR_DIRECT = 1_000_000  # It allocates memory for all of its evaluations at once.


class ScipyOptimizer(BoxOptimizer):
    prefix, library, takes_seconds = "scipy", "scipy", True

    @property
    def takes_constraints(self) -> bool:
        return self.name != "basinhopping"  # Its gradients mean nothing beside a penalty.

    @property
    def is_deterministic(self) -> bool:
        return self.name == "direct"

    def defaults(self, task: Task) -> dict[str, Any]:
        options = {
            k: x for k, x in accepted(self._function)[0].items() if k not in _SET_BY_THE_HARNESS
        }
        if "stepsize" in options:  # SciPy's is 0.5, however wide the box is.
            options["stepsize"] = float(np.mean(task.problem.xu - task.problem.xl) / 10)
        return options | _DEFAULTS[self.name]

    def search(self, box: Box, seed: int, options: dict[str, Any]) -> None:
        def cost(x: Any) -> float:
            value: float = box.problem.cost(box.completed(x))
            return np.inf if np.isnan(value) else value

        rng, takes = np.random.default_rng(seed), accepted(self._function)[0]
        supplied = {"bounds": box.bounds, "rng": rng}
        if self.name == "direct":
            supplied["maxfun"] = min(box.evaluations_left, _MOST_FOR_DIRECT)
        if self.name == "basinhopping":  # Only its local search knows of bounds.
            local = {"bounds": box.bounds} | (options["minimizer_kwargs"] or {})
            supplied |= {"x0": box.random_point(rng), "minimizer_kwargs": local}
        self._function(cost, **options | {k: x for k, x in supplied.items() if k in takes})

    @property
    def _function(self) -> Any:
        return getattr(import_module("scipy.optimize"), self.name)


class Scipy(Provider):
    def names(self, role: Role) -> Iterable[str]:
        return _DEFAULTS if role == "algorithm" else ()

    def get(self, name: str, role: Role, where: str) -> ScipyOptimizer:
        return ScipyOptimizer(self.known(name, role, where))


PROVIDER = Scipy("scipy")
