"""A few generations on made-up values, which show whether an algorithm calls its operators.

Many of pymoo's algorithms accept an operator and never use it. No objective is evaluated here.
"""

import io
import traceback
from collections.abc import Callable, Mapping
from contextlib import redirect_stdout, suppress
from typing import Any

import numpy as np

from eet_bench.model.budget import Budget
from eet_bench.model.numbers import listing
from eet_bench.model.runs import BudgetSpent
from eet_bench.model.samples import Solutions
from eet_bench.optimizers.pymoo.operators import is_pymoos
from eet_bench.problems.counting import CountedProblem
from eet_bench.problems.objective import Objective

_ROLES = ("sampling", "selection", "crossover", "mutation", "repair", "survival", "mating")
_LEAST_EVALUATIONS, _LEAST_GENERATIONS = 5000, 10  # Before an operator counts as never called.
_LIBRARIES = ("eet_bench", "numpy", "pymoo", "scipy")


def operators_held_by(algorithm: Any) -> dict[str, Any]:
    """Return those of a ready-made algorithm that the user wrote, by their roles."""
    owners = [algorithm, *(getattr(algorithm, x, None) for x in ("mating", "initialization"))]
    held = ((role, getattr(owner, role, None)) for owner in owners for role in _ROLES)
    return {role: x for role, x in held if hasattr(x, "do") and not is_pymoos(x)}


def rehearse(
    algorithm: Any,
    operators: Mapping[str, Any],
    problem: CountedProblem,
    set_up: Callable[[Any, CountedProblem], object],
) -> str:
    """Return why the algorithm cannot take the problem, or "". This uses up the algorithm."""
    uncalled = set(operators)

    def watched(role: str, method: Callable[..., Any]) -> Callable[..., Any]:
        def call(*arguments: Any, **options: Any) -> Any:
            # A repair of the first population alone is not what the user meant.
            if role != "repair" or algorithm.is_initialized:
                uncalled.discard(role)
            return method(*arguments, **options)

        return call

    for role, operator in operators.items():
        for name in {"do", "_do"}.intersection(dir(operator)):
            setattr(operator, name, watched(role, getattr(operator, name)))
    size = getattr(algorithm, "pop_size", None) or 0
    stand_in = _stand_in(problem, max(_LEAST_EVALUATIONS, _LEAST_GENERATIONS * size))
    try:
        with redirect_stdout(io.StringIO()), suppress(BudgetSpent):
            set_up(algorithm, stand_in)
            for step in range(stand_in.budget):  # The first step samples, and the second breeds.
                if (step > 1 and not uncalled) or algorithm.termination.force_termination:
                    break
                algorithm.next()
    except Exception as error:
        if problem.encoding == "mixed" and _is_from_libraries(error):
            return "cannot search the mixed variables with these options"
        return ""  # A real run will show the error, with its traceback.
    return f"never uses its {listing(sorted(uncalled))}" if uncalled else ""


def _stand_in(problem: CountedProblem, evaluations: int) -> CountedProblem:
    """Return a problem of the same shape, where every solution is feasible and its value random."""
    rng = np.random.default_rng(0)

    def evaluate(X: Solutions) -> dict[str, Any]:
        sizes = {"G": problem.n_ieq_constr, "H": problem.n_eq_constr}
        constraints = {name: np.zeros((len(X), size)) for name, size in sizes.items()}
        return {"F": rng.random((len(X), problem.n_obj))} | constraints

    lower, upper = (x if isinstance(x, np.ndarray) else None for x in (problem.xl, problem.xu))
    objective = Objective(
        evaluate=evaluate,
        n_var=problem.n_var,
        lower=lower,
        upper=upper,
        encoding=problem.encoding,
        n_obj=problem.n_obj,
        n_ieq_constr=problem.n_ieq_constr,
        n_eq_constr=problem.n_eq_constr,
        original=problem,
    )
    return CountedProblem(str(problem), objective, Budget(evaluations=evaluations))


def _is_from_libraries(error: Exception) -> bool:
    modules = (x.f_globals.get("__name__", "") for x, _ in traceback.walk_tb(error.__traceback__))
    return all(name.partition(".")[0] in _LIBRARIES for name in modules)
