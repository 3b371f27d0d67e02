"""Operators that suit each kind of variable. pymoo's defaults suit real numbers only."""

from collections.abc import Callable
from typing import Any

from pymoo.core.mutation import Mutation
from pymoo.operators.crossover.ox import OrderCrossover
from pymoo.operators.crossover.pntx import TwoPointCrossover
from pymoo.operators.crossover.sbx import SBX
from pymoo.operators.mutation.bitflip import BitflipMutation
from pymoo.operators.mutation.inversion import InversionMutation
from pymoo.operators.mutation.pm import PM
from pymoo.operators.repair.rounding import RoundingRepair
from pymoo.operators.sampling import rnd

from eet_bench.adapters.objective import Encoding, Solutions


def operators_for(encoding: Encoding) -> dict[str, Any]:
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

    def _do(self, problem: Any, X: Solutions, *, random_state: Any, **_: Any) -> Solutions:
        return self.function(X, random_state, problem)
