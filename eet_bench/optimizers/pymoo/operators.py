"""pymoo's operators: which suit each kind of variable, and bridges to and from plain functions."""

from collections.abc import Callable
from typing import Any

import numpy as np
from pymoo.core.duplicate import DefaultDuplicateElimination
from pymoo.core.mating import Mating
from pymoo.core.mixed import (
    MixedVariableDuplicateElimination,
    MixedVariableMating,
    MixedVariableSampling,
)
from pymoo.core.mutation import Mutation
from pymoo.core.problem import Problem
from pymoo.core.variable import Real, get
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
    operators: tuple[Any, ...] = ()
    if encoding == "binary":
        operators = rnd.BinaryRandomSampling(), TwoPointCrossover(), BitflipMutation()
    elif encoding == "permutation":
        operators = rnd.PermutationRandomSampling(), OrderCrossover(), InversionMutation()
    elif encoding == "integer":
        rounded = {"prob": 1.0, "eta": 3.0, "vtype": float, "repair": RoundingRepair()}
        operators = rnd.IntegerRandomSampling(), SBX(**rounded), PM(**rounded)
    return dict(zip(("sampling", "crossover", "mutation"), operators, strict=False))


def adapt_to_mixed_variables(algorithm: Any) -> None:
    """Keep its selection and repair, and its crossover and mutation for the real variables."""
    start, mating = getattr(algorithm, "initialization", None), getattr(algorithm, "mating", None)
    if start is None or mating is None:  # It is no genetic algorithm.
        return
    if type(start.sampling) is rnd.FloatRandomSampling:
        start.sampling = MixedVariableSampling()
    elif type(mating) is Mating and not any(map(is_pymoos, (mating.crossover, mating.mutation))):
        return  # Its sampling and both operators are the user's, so they know the variables.
    if type(algorithm.eliminate_duplicates) is DefaultDuplicateElimination:
        distinct = MixedVariableDuplicateElimination()
        algorithm.eliminate_duplicates = start.eliminate_duplicates = distinct
    if type(mating) is Mating:
        algorithm.mating = MixedVariableMating(
            selection=mating.selection,
            repair=mating.repair,
            eliminate_duplicates=algorithm.eliminate_duplicates,
        )
        algorithm.mating.crossover[Real] = _OnReals(mating.crossover)
        algorithm.mating.mutation[Real] = _OnReals(mating.mutation)


def is_pymoos(operator: object) -> bool:
    return type(operator).__module__.startswith("pymoo.")


class _OnReals:
    """An operator for real variables, which is shown those of a mixed problem as a problem."""

    def __init__(self, operator: Any) -> None:
        self.operator = operator
        self.n_parents = getattr(operator, "n_parents", None)
        self.n_offsprings = getattr(operator, "n_offsprings", None)

    def __call__(self, part: Problem, *arguments: Any, algorithm: Any, **context: Any) -> Any:
        reals = _Reals(part, algorithm.problem)
        return self.operator(reals, *arguments, algorithm=algorithm, **context)


class _Reals(Problem):  # type: ignore[misc]
    """The real variables of a mixed problem. All else, such as `spent`, is the whole one's."""

    encoding = "real"

    def __init__(self, part: Problem, whole: Problem) -> None:
        self._whole = whole
        super().__init__(vars=part.vars, xl=part.xl, xu=part.xu, n_obj=whole.n_obj)

    def surely_holds(self, X: Solutions) -> bool:
        return False

    def __getattr__(self, attribute: str) -> Any:
        return getattr(self._whole, attribute)


class FunctionMutation(Mutation):  # type: ignore[misc]
    """A mutation written as a plain function, mutate(X, rng, problem, **params)."""

    def __init__(self, function: Callable[..., Solutions]) -> None:
        super().__init__()
        self.function = function

    def _do(self, problem: Any, X: Solutions, *, random_state: Any, **context: Any) -> Solutions:
        if not wants(self.function, "population"):
            return self.function(X, random_state, problem)
        solutions, costs, violations = context["algorithm"].pop.get("X", "F", "cv")
        if isinstance(problem, _Reals):
            solutions = np.array([[x[name] for name in problem.vars] for x in solutions])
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
