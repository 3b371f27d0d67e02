"""pymoo's algorithms, by class or as ready objects."""

import copy
import inspect
from collections.abc import Mapping
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
from pymoo.core.algorithm import Algorithm
from pymoo.core.problem import ElementwiseProblem
from pymoo.core.variable import Real
from pymoo.termination.max_eval import MaximumFunctionCallTermination

from eet_bench.model.errors import InputError, UnsuitedError
from eet_bench.optimizers.base import Optimizer, Task, require_problem_and_budget
from eet_bench.optimizers.builtin.names import name_of
from eet_bench.optimizers.pymoo.operators import FunctionMutation, operators_for
from eet_bench.optimizers.pymoo.settings import attributes
from eet_bench.problems.counting import CountedProblem
from eet_bench.problems.simplex import layered
from eet_bench.usercode.options import build_all, construct, load, required, title_of

_REFERENCE_DIRECTIONS = 100
_ONE_FOR_EACH_DIRECTION = ("MOEAD", "CTAEA")  # So they take no pop_size themselves.
_IDLE_GENERATIONS = 1000  # Without an evaluation, after which the algorithm has clearly stopped.


_BREEDING = ("mutation", "crossover", "selection")
# By class, and for its subclasses. A test sets a trap as each operator of each algorithm.
_UNUSED = {
    "BRKGA": ("survival",),
    "DE": ("mutation",),
    "DIRECT": ("sampling",),
    "EPPSO": (*_BREEDING, "survival"),
    "ES": _BREEDING,
    "GDE3": _BREEDING,
    "MOEAD": ("selection", "survival"),
    "NSDE": _BREEDING,
    "NSDER": _BREEDING,
    "RNSGA2": ("survival",),
}
_STEPS = {"_infill", "_advance", "_next", "_setup", "_initialize_infill"}


@dataclass(frozen=True)
class PymooOptimizer(Optimizer):
    target: object  # A class, a reference to one, or an object.

    def description(self) -> dict[str, object]:
        return {"use": self.target}

    @property
    def implementation(self) -> str:
        target = load(self.target)
        own = target.__module__.startswith("pymoo.")
        return f"pymoo's {title_of(target)}" if own else f"{title_of(target)}, built on pymoo"

    def check(self, task: Task) -> None:
        title = title_of(self.target)
        require_problem_and_budget(task, title)
        if task.problem.encoding == "own":
            what = f"{title} cannot search {task.problem}, which has its own representation."
            raise UnsuitedError(task.where, what, "Write the optimiser as a function.")
        algorithm = self._build(task)
        single = any(".soo." in cls.__module__ for cls in type(algorithm).__mro__)
        if single and task.problem.n_obj > 1:
            what = f"{title} is for one objective, but {task.problem} has {task.problem.n_obj}."
            raise UnsuitedError(task.where, what, "Use an algorithm such as pymoo:NSGA2.")
        if task.problem.n_constr:
            try:
                _set_up(algorithm, task)
            except AssertionError as error:  # It is how pymoo's algorithms refuse constraints.
                what = f"{title} refuses {task.problem}: {str(error).rstrip('.')}."
                raise UnsuitedError(task.where, what, "Use pymoo:NSGA2 or eet:nsga2.") from None

    def settings(self, task: Task) -> dict[str, object]:
        algorithm = self._build(task)
        return {"use": type(algorithm).__name__} | attributes(algorithm, "", depth=3)

    def run(self, task: Task) -> None:
        algorithm, problem = self._build(task), task.problem
        limit = _set_up(algorithm, task)
        problem.hold_population(partial(_held_by, algorithm))
        _charge_first_population(algorithm.evaluator, problem)
        idle = 0
        while problem.spent < 1 and idle < _IDLE_GENERATIONS:
            if algorithm.termination.force_termination:
                break
            before, limit.n_max_evals = problem.evaluations, problem.budget  # A timed one moves.
            algorithm.next()
            idle = idle + 1 if problem.evaluations == before else 0

    def _build(self, task: Task) -> Algorithm:
        target = load(self.target)
        if inspect.isclass(target):
            # The copy matters: default operators are shared by every instance of a class.
            return copy.deepcopy(construct(target, self._options(target, task), task.where))
        if task.params:
            fix = "Give the class instead, such as GA or 'pymoo:GA', with all of its options."
            raise InputError(task.where, "a ready-made object cannot take parameters.", fix)
        if target.problem is not None or target.is_initialized:
            what = "this object has been set up or run, so every seed would give one result."
            raise InputError(task.where, what, f"Pass a new {title_of(target)}(...).")
        return copy.deepcopy(target)

    def _options(self, cls: type, task: Task) -> dict[str, Any]:
        options, problem = build_all(task.params, task.where), task.problem
        own_options = inspect.signature(cls).parameters
        mutation = options.get("mutation")
        if inspect.isfunction(mutation) or isinstance(mutation, partial):
            options["mutation"] = FunctionMutation(mutation)
        if name := name_of(getattr(options.get("crossover"), "func", options.get("crossover"))):
            what = f"eet:{name} works on arrays, so it cannot be the crossover of {cls.__name__}."
            raise InputError(task.where, what, "Name one of pymoo's, or use eet:ga.")
        if "ref_dirs" in own_options and "ref_dirs" not in options:
            size = options.get("pop_size", _REFERENCE_DIRECTIONS)
            size = size if isinstance(size, int) else _REFERENCE_DIRECTIONS
            if size < problem.n_obj:
                what = f"pop_size is {size}, but {problem} needs a direction for each objective."
                raise UnsuitedError(task.where, what, f"Raise it to {problem.n_obj} or more.")
            options["ref_dirs"] = layered(problem.n_obj, size)
            if any(base.__name__ in _ONE_FOR_EACH_DIRECTION for base in cls.__mro__):
                options.pop("pop_size", None)
        for key in options.keys() & {"ref_dirs", "ref_points"}:
            options[key] = np.array(options[key], dtype=float)
            if options[key].shape[-1:] != (problem.n_obj,):
                what = f"{key} does not fit {problem}, which has {problem.n_obj} objectives."
                raise UnsuitedError(task.where, what, "Give a number for each, in each row.")
        if missing := set(required(cls)) - options.keys():
            what = f"{cls.__name__} needs a value for '{min(missing)}'."
            raise InputError(task.where, what, "Add it to params.")
        mates = "mutation" in own_options or any(b.__name__ in ("GA", "NSGA2") for b in cls.__mro__)
        refuse_unused(cls, options, task.where)
        if cls.__name__ == "MixedVariableGA" and not hasattr(problem, "vars"):
            what = f"MixedVariableGA needs a problem that declares vars, and {problem} does not."
            raise UnsuitedError(task.where, what, "Use pymoo:GA.")
        if problem.encoding == "mixed" and cls.__name__ not in ("Optuna", "MixedVariableGA"):
            breeds = mates and "mutation" not in unused_by(cls)
            if "mating" not in options and (
                not breeds or options.keys() & {"crossover", "mutation"}
            ):
                what = (
                    f"{cls.__name__}, with these options, cannot search the mixed variables of "
                    f"{problem}."
                )
                raise UnsuitedError(
                    task.where,
                    what,
                    "Use pymoo:GA or pymoo:NSGA2. For other operators, give a mating.",
                )
        if mates and cls.__name__ != "BGA":
            return operators_for(problem.encoding) | options
        if problem.encoding == "permutation" and "sampling" not in options:
            what = f"{cls.__name__} cannot search the permutations of {problem}."
            raise UnsuitedError(task.where, what, "Use pymoo:GA, which gets suitable operators.")
        return options


def _set_up(algorithm: Algorithm, task: Task) -> Any:
    """Return the limit, by which some algorithms pace themselves.

    It may stop them short, so they go on until the counted problem ends the run.
    """
    problem = by_name(task.problem) if type(algorithm).__name__ == "Optuna" else task.problem
    limit = MaximumFunctionCallTermination(task.problem.budget)
    algorithm.setup(problem, termination=limit, seed=task.seed, verbose=False)
    return limit


def _held_by(algorithm: Algorithm) -> list[Any]:
    """Return its population, or its archive if it keeps one as its result."""
    held = algorithm.pop if algorithm.archive is None else algorithm.opt
    return [] if held is None else [individual.X for individual in held]


def _charge_first_population(evaluator: Any, counted: CountedProblem) -> None:
    """pymoo trusts the values that individuals bring along, which no budget has paid for."""

    def evaluate(problem: Any, given: Any, *arguments: Any, **options: Any) -> Any:
        del evaluator.eval
        individuals = np.atleast_1d(given)
        if counted.evaluations < len(individuals):
            for individual in individuals:
                individual.evaluated = set()
        return evaluator.eval(problem, given, *arguments, **options)

    evaluator.eval = evaluate


def by_name(problem: CountedProblem) -> Any:
    """The problem with named variables, which pymoo's Optuna insists on."""
    if hasattr(problem, "vars"):
        return problem
    named = {
        f"x{i}": Real(bounds=ends) for i, ends in enumerate(zip(*problem.bounds(), strict=True))
    }

    class Named(ElementwiseProblem):  # type: ignore[misc]
        def _evaluate(self, x: dict[str, float], out: dict[str, Any], *_: Any, **__: Any) -> None:
            out |= problem.evaluate(np.array([x[key] for key in named]), return_as_dictionary=True)

    sizes = {key: getattr(problem, key) for key in ("n_obj", "n_ieq_constr", "n_eq_constr")}
    return Named(vars=named, **sizes)


def unused_by(cls: type) -> tuple[str, ...]:
    """None are known of a user's subclass that has steps of its own."""
    for base in cls.__mro__:
        if not base.__module__.startswith("pymoo."):
            if _STEPS & vars(base).keys():
                break
        elif base.__name__ in _UNUSED:
            return _UNUSED[base.__name__]
    return ()


def refuse_unused(cls: type, options: Mapping[str, Any], where: str) -> None:
    if unused := options.keys() & set(unused_by(cls)):
        what = f"pymoo's {cls.__name__} accepts a {min(unused)} but never uses it."
        raise InputError(where, what, "Remove it, or use eet:de, eet:ga or pymoo:GA, which do.")
    overwritten = options.keys() & {"w", "c1", "c2"} if cls.__name__ == "PSO" else ()
    if overwritten and options.get("adaptive", True):
        what = f"pymoo's PSO overwrites {min(overwritten)} while it is adaptive."
        raise InputError(where, what, "Add adaptive = false.")
