"""pymoo's operators: which suit each kind of variable, and bridges to and from plain functions."""

from collections.abc import Callable
from typing import Any

import numpy as np
from pymoo.core.mixed import (
    MixedVariableDuplicateElimination,
    MixedVariableMating,
    MixedVariableSampling,
)
from pymoo.core.mutation import Mutation
from pymoo.core.variable import get
from pymoo.operators.crossover.ox import OrderCrossover
from pymoo.operators.crossover.pntx import TwoPointCrossover
from pymoo.operators.crossover.sbx import SBX
from pymoo.operators.mutation.bitflip import BitflipMutation
from pymoo.operators.mutation.inversion import InversionMutation
from pymoo.operators.mutation.pm import PM
from pymoo.operators.repair.rounding import RoundingRepair
from pymoo.operators.sampling import rnd

from eet_bench.model.errors import InputError
from eet_bench.model.samples import Solutions
from eet_bench.optimizers.builtin.operators import shaped, wants
from eet_bench.optimizers.pymoo.settings import attributes


def operators_for(encoding: str) -> dict[str, Any]:
    """pymoo's defaults suit real numbers only."""
    if encoding == "mixed":
        distinct = MixedVariableDuplicateElimination()
        mating = MixedVariableMating(eliminate_duplicates=distinct)
        return {
            "sampling": MixedVariableSampling(),
            "mating": mating,
            "eliminate_duplicates": distinct,
        }
    operators: tuple[Any, ...] = ()
    if encoding == "binary":
        operators = rnd.BinaryRandomSampling(), TwoPointCrossover(), BitflipMutation()
    elif encoding == "permutation":
        operators = rnd.PermutationRandomSampling(), OrderCrossover(), InversionMutation()
    elif encoding == "integer":
        rounded = {"prob": 1.0, "eta": 3.0, "vtype": float, "repair": RoundingRepair()}
        operators = rnd.IntegerRandomSampling(), SBX(**rounded), PM(**rounded)
    return dict(zip(("sampling", "crossover", "mutation"), operators, strict=False))


class FunctionMutation(Mutation):  # type: ignore[misc]
    """A mutation written as a plain function, mutate(X, rng, problem, **params)."""

    def __init__(self, function: Callable[..., Solutions]) -> None:
        super().__init__()
        self.function = function

    def _do(self, problem: Any, X: Solutions, *, random_state: Any, **context: Any) -> Solutions:
        if not wants(self.function, "population"):
            return self.function(X, random_state, problem)
        solutions, costs, violations = context["algorithm"].pop.get("X", "F", "cv")
        ranked = solutions[np.lexsort((costs[:, 0], violations))]
        return self.function(X, random_state, problem, population=ranked)


class OnArrays:
    """A pymoo crossover or mutation as a plain function, without pymoo's costly individuals."""

    def __init__(self, operator: Any, where: str) -> None:
        if {getattr(operator, size, 2) for size in ("n_parents", "n_offsprings")} != {2}:
            what = f"{type(operator).__name__} does not make two children of two parents."
            raise InputError(where, what, "Use it with pymoo:GA.")
        self.operator = operator

    def __call__(self, *arguments: Any) -> Solutions:
        *parents, rng, problem = arguments
        operator, before = self.operator, np.array(parents if len(parents) > 1 else parents[0])
        before = before if operator.vtype is None else before.astype(operator.vtype)
        after = operator._do(problem, before.copy(), random_state=rng)
        applied = rng.random((before.shape[-2], 1)) < get(operator.prob)
        after = shaped(type(operator).__name__, after, before.shape)
        if operator.repair is not None:
            repaired = operator.repair._do(
                problem, after.reshape(-1, problem.n_var), random_state=rng
            )
            after = np.reshape(repaired, before.shape)
        return np.where(applied, after, before)

    def settings(self, role: str) -> dict[str, object]:
        return {role: type(self.operator).__name__} | attributes(self.operator, f"{role}.", depth=1)
