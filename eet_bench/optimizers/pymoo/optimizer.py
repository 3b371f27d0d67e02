"""pymoo's algorithms, by class or as ready objects."""

import copy
import inspect
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import numpy as np
from pymoo.core.algorithm import Algorithm
from pymoo.core.problem import ElementwiseProblem
from pymoo.core.variable import Real
from pymoo.termination.max_eval import MaximumFunctionCallTermination

from eet_bench.model.errors import InputError, UnsuitedError
from eet_bench.optimizers.base import Optimizer, Task, flatten, require_problem_and_budget
from eet_bench.optimizers.builtin.names import name_of
from eet_bench.optimizers.pymoo.operators import (
    FunctionMutation,
    adapt_to_mixed_variables,
    operators_for,
)
from eet_bench.optimizers.pymoo.rehearsal import operators_held_by, rehearse
from eet_bench.optimizers.pymoo.remaking import arguments_of, changed
from eet_bench.optimizers.pymoo.settings import added_options, attributes
from eet_bench.problems.counting import CountedProblem
from eet_bench.problems.simplex import layered
from eet_bench.usercode.options import build_all, construct, load, required, title_of

_REFERENCE_DIRECTIONS = 100
_ONE_FOR_EACH_DIRECTION = ("MOEAD", "CTAEA")  # So they take no pop_size themselves.
_IDLE_GENERATIONS = 1000  # Without an evaluation, after which the algorithm has clearly stopped.


@dataclass(frozen=True)
class PymooOptimizer(Optimizer):
    target: object  # A class, a reference to one, or an object.
    # Why it cannot run, or "", by what that depends on. It is sent to the workers too.
    _obstacles: dict[object, str] = field(default_factory=dict, compare=False, repr=False)
    # Those that a ready-made object was made with, once they are known.
    _arguments: list[dict[str, Any]] = field(default_factory=list, compare=False, repr=False)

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
                _set_up(algorithm, task.problem, task.seed)
            except AssertionError as error:  # It is how pymoo's algorithms refuse constraints.
                what = f"{title} refuses {task.problem}: {str(error).rstrip('.')}."
                raise UnsuitedError(task.where, what, "Use pymoo:NSGA2 or eet:nsga2.") from None
        if obstacle := self._obstacle(task):
            fix = "pymoo:GA and pymoo:NSGA2 call every operator, and search mixed variables."
            raise UnsuitedError(task.where, f"on {task.problem}, {title} {obstacle}.", fix)

    def settings(self, task: Task) -> dict[str, object]:
        algorithm = self._build(task)
        in_effect = attributes(algorithm, "", depth=3)
        added = added_options(type(algorithm), flatten(task.params))
        return {"use": type(algorithm).__name__} | in_effect | added

    def run(self, task: Task) -> None:
        algorithm, problem = self._build(task), task.problem
        limit = _set_up(algorithm, problem, task.seed)
        problem.hold_population(partial(_held_by, algorithm))
        _charge_first_population(algorithm.evaluator, problem)
        idle = 0
        while problem.spent < 1 and idle < _IDLE_GENERATIONS:
            if algorithm.termination.force_termination:
                break
            if task.budget.seconds:
                _keep_pace(algorithm, limit, problem)
            before = problem.evaluations
            algorithm.next()
            idle = idle + 1 if problem.evaluations == before else 0

    def _obstacle(self, task: Task) -> str:
        """Return what a rehearsal shows to be wrong, or "". One serves all problems of a kind."""
        options, problem = self._options(task), task.problem
        algorithm = self._construct(options, task)
        given = {k: x for k, x in options.items() if k in task.params and hasattr(x, "do")}
        operators = given if inspect.isclass(load(self.target)) else operators_held_by(algorithm)
        is_mixed = problem.encoding == "mixed"
        if not (operators or is_mixed):
            return ""
        variables = frozenset(map(type, problem.vars.values())) if is_mixed else problem.encoding
        kind = frozenset(operators), variables, problem.n_obj > 1, problem.n_constr > 0
        if kind not in self._obstacles:
            algorithm, operators = copy.deepcopy((algorithm, operators))
            self._obstacles[kind] = rehearse(algorithm, operators, problem, _set_up)
        return self._obstacles[kind]

    def _build(self, task: Task) -> Algorithm:
        # The copy matters: default operators are shared by every instance of a class.
        return copy.deepcopy(self._construct(self._options(task), task))

    def _construct(self, options: Mapping[str, Any], task: Task) -> Algorithm:
        target = load(self.target)
        if inspect.isclass(target):
            return construct(target, options, task.where)
        if target.problem is not None or target.is_initialized:
            what = "this object has been set up or run, so every seed would give one result."
            raise InputError(task.where, what, f"Pass a new {title_of(target)}(...).")
        return construct(type(target), options, task.where) if task.params else target

    def _options(self, task: Task) -> dict[str, Any]:
        target, problem = load(self.target), task.problem
        cls = target if inspect.isclass(target) else type(target)
        options = build_all(task.params, task.where)
        if cls is not target:
            if not options:
                return {}
            if not self._arguments:
                self._arguments.append(arguments_of(target, task.where))
            options = changed(target, self._arguments[0], options, task.where)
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
        overwritten = options.keys() & {"w", "c1", "c2"} if cls.__name__ == "PSO" else ()
        if overwritten and options.get("adaptive", True):
            what = f"pymoo's PSO overwrites {min(overwritten)} while it is adaptive."
            raise InputError(task.where, what, "Add adaptive = false.")
        if cls.__name__ == "MixedVariableGA" and not hasattr(problem, "vars"):
            what = f"MixedVariableGA needs a problem that declares vars, and {problem} does not."
            raise UnsuitedError(task.where, what, "Use pymoo:GA.")
        if cls is not target:  # It keeps the operators that it was made with.
            return options
        if mates and cls.__name__ != "BGA":
            return operators_for(problem.encoding) | options
        if problem.encoding == "permutation" and "sampling" not in options:
            what = f"{cls.__name__} cannot search the permutations of {problem}."
            raise UnsuitedError(task.where, what, "Use pymoo:GA, which gets suitable operators.")
        return options


def _set_up(algorithm: Algorithm, problem: CountedProblem, seed: int = 1) -> Any:
    """Return the limit, by which some algorithms pace themselves.

    It may stop them short, so they go on until the counted problem ends the run.
    """
    if problem.encoding == "mixed":
        adapt_to_mixed_variables(algorithm)
    limit = MaximumFunctionCallTermination(problem.budget)
    shown = by_name(problem) if type(algorithm).__name__ == "Optuna" else problem
    algorithm.setup(shown, termination=limit, seed=seed, verbose=False)
    return limit


def _keep_pace(algorithm: Algorithm, limit: Any, problem: CountedProblem) -> None:
    """Move its limit, so that the share of it that is used is that of the budget in seconds."""
    limit.n_max_evals = problem.budget
    if hasattr(algorithm.termination, "n_max_gen") and problem.spent:  # As RVEA's has.
        algorithm.termination.n_max_gen = max(algorithm.n_gen - 1, 1) / problem.spent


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
