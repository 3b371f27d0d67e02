"""A study's algorithms and problems, and the carrying out of one run."""

import math
import random
import sys
import time
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from types import ModuleType
from typing import Any

import numpy as np

from eet_bench.measures.scoring import Scorer
from eet_bench.measures.thinning import thin
from eet_bench.model.budget import UNLIMITED, Budget
from eet_bench.model.errors import UnsuitedError
from eet_bench.model.runs import BudgetSpent, RunFailedError, RunResult, RunSpec, instance_of
from eet_bench.model.samples import Censored
from eet_bench.optimizers.algorithm import Algorithm
from eet_bench.optimizers.base import Task
from eet_bench.problems.base import ProblemSource
from eet_bench.problems.clock import cpu_time
from eet_bench.problems.objective import Objective
from eet_bench.problems.recording import recorded_by
from eet_bench.usercode.dependencies import Dependencies
from eet_bench.usercode.identity import Identity, identify
from eet_bench.usercode.leaks import changed_state, module_state, user_modules
from eet_bench.usercode.loading import user_traceback
from eet_bench.usercode.pools import make_importable

_LONGEST_ERROR = 8000


@dataclass(frozen=True, kw_only=True)
class Problem:
    source: ProblemSource | None = None  # A study without problems has one without a source.
    order: tuple[int, ...] = ()  # In which runs take the instances. If empty, as they are listed.
    budget: Budget = UNLIMITED
    thinned_for: Sequence[Scorer] = ()  # If empty, traces are kept whole.
    cutoffs: Sequence[int] = ()  # At which fronts are kept exactly.
    depends_on: Mapping[str, Path] = field(default_factory=dict)
    noisy: bool = False  # By the user's word.
    needs_cpu_time: bool = False
    is_only_timed: bool = False  # Then a run need have no result.

    @property
    def instances(self) -> tuple[str | int, ...]:
        return self.source.instance_names if self.source else ()

    def instance_of(self, run: int) -> int:
        """Its place among the instances."""
        place = instance_of(run, len(self.instances))
        return self.order[place] if self.order else place

    @property
    def instances_in_order(self) -> list[str | int]:
        return [self.instances[self.instance_of(n + 1)] for n in range(len(self.instances))]


@dataclass(frozen=True, kw_only=True)
class LoadedCode:
    algorithms: Mapping[str, Algorithm]
    problems: Mapping[str, Problem]
    _probed: set[str] = field(default_factory=set)  # In this process, for state that runs share.

    @property
    def _modules(self) -> list[ModuleType]:
        algorithms = [
            (getattr(x.optimizer, "target", None), x.params) for x in self.algorithms.values()
        ]
        return user_modules(
            [algorithms, [getattr(x.source, "target", None) for x in self.problems.values()]]
        )

    def task(self, spec: RunSpec) -> Task:
        algorithm, problem = self.algorithms[spec.algorithm], self.problems[spec.problem]
        built = problem.source and problem.source.build(problem.instance_of(spec.run))
        instance = problem.instances[problem.instance_of(spec.run)] if problem.instances else None
        budget = problem.budget.on(instance)
        if isinstance(built, Objective):
            from eet_bench.problems.counting import CountedProblem  # pymoo is slow to import.

            built = CountedProblem(spec.problem, built, budget, cutoffs=problem.cutoffs)
        return Task(
            seed=spec.seed,
            run=spec.run,
            problem=built,
            budget=budget,
            instance=instance,
            needs_cpu_time=problem.needs_cpu_time,
            is_only_timed=problem.is_only_timed,
            deterministic=algorithm.deterministic,
            params=algorithm.params_under(spec.setting),
            where=algorithm.where,
        )

    def specimen(self, algorithm: str, problem: str) -> Task:
        """A task to look at, not to run."""
        return self.task(RunSpec(algorithm=algorithm, problem=problem, run=1, seed=1))

    def check(self) -> dict[tuple[str, str], UnsuitedError]:
        """Build every algorithm on every problem, to find bad input early.

        Return why an algorithm cannot take a problem, by both. Each must be able to take some.
        """
        unsuited = dict(self._unsuited(self.problems))
        for name in self.algorithms:
            if all((name, problem) in unsuited for problem in self.problems):
                raise unsuited[name, next(iter(self.problems))]
        return unsuited

    def _unsuited(self, problems: Iterable[str]) -> Iterator[tuple[tuple[str, str], UnsuitedError]]:
        for problem in problems:
            task = self.specimen(next(iter(self.algorithms)), problem)  # Some take seconds.
            for name, x in self.algorithms.items():
                params = x.params_under({})
                try:
                    x.optimizer.check(
                        replace(task, params=params, deterministic=x.deterministic, where=x.where)
                    )
                except UnsuitedError as error:
                    yield (name, problem), error

    def warm_up(self) -> None:
        """Keeps imports out of run times. One problem of each kind is enough for that."""
        one_of_each = {type(x.source): name for name, x in reversed([*self.problems.items()])}
        list(self._unsuited(one_of_each.values()))
        make_importable(self._modules)

    def settings(self, name: str, problem: str) -> dict[str, object]:
        task = self.specimen(name, problem)
        return self.algorithms[name].optimizer.settings(task)

    def identities(self) -> dict[str, dict[str, Identity]]:
        """By group and name. An algorithm's `choices` shape only the runs that have a setting."""
        algorithms = self.algorithms.items()
        return {
            "algorithms": {
                name: _identify(
                    x.optimizer.description() | {"params": dict(x.params)}, x.depends_on
                )
                for name, x in algorithms
            },
            "choices": {name: identify({"space": dict(x.labeled)}) for name, x in algorithms},
            "problems": {
                name: _identify(_description(x), x.depends_on) for name, x in self.problems.items()
            },
        }

    def cautions(self, name: str, problem: str) -> Iterator[str]:
        found = self.algorithms[name].optimizer.cautions(self.specimen(name, problem))
        return (f"{name}: {caution}" for caution in found)

    def execute(self, spec: RunSpec) -> RunResult:
        loaded = len(sys.modules)
        result = self._execute(spec)
        # Imports are paid once in a process, so they are not held against a budget of time.
        is_excused = result.status == "timeout" and len(sys.modules) > loaded
        return self._execute(spec) if is_excused else result

    def _execute(self, spec: RunSpec) -> RunResult:
        seed_global_generators(spec.seed)
        before = None
        if spec.algorithm not in self._probed:
            self._probed.add(spec.algorithm)
            make_importable(self._modules)
            before = module_state(self._modules)
        started, cpu_started, task = time.perf_counter(), cpu_time(), None
        try:
            result = self.attempt(spec.algorithm, task := self.task(spec))
        except (Exception, SystemExit) as error:
            result = _failure(error)
        result.cpu_seconds = round(cpu_time() - cpu_started, 7)
        result.seconds = round(time.perf_counter() - started, 7)
        problem = self.problems[spec.problem]
        if problem.instances:
            result.instance = problem.instances[problem.instance_of(spec.run)]
        if task:
            result.dimension = (
                task.problem.n_var if task.is_counted and task.problem.n_var > 0 else None
            )
            result.recorded = recorded_by(task.problem)
        if before is not None:
            result.leaks = changed_state(self._modules, before)
        thin(result, problem.thinned_for)
        return result

    def attempt(self, algorithm: str, task: Task) -> RunResult:
        optimizer, started = self.algorithms[algorithm].optimizer, cpu_time()
        returned, was_stopped = None, True
        with suppress(BudgetSpent):
            returned, was_stopped = optimizer.run(task), False
        if task.is_counted and (task.problem.evaluations or was_stopped):
            counted: RunResult = task.problem.result(returned)
            return counted
        if task.budget.is_overrun_by(took := cpu_time() - started, optimizer.start_up):
            error = f"It overran its budget of {task.budget}.\nIt took {took:.3g} s."
            return RunResult(status="timeout", error=error)
        if returned is None and task.is_only_timed:
            return RunResult(status="ok")
        result = _from_returned(returned)
        if task.is_counted and optimizer.counted and task.budget.evaluations:
            result.lapse = "unevaluated"
        return result


def seed_global_generators(seed: int) -> None:
    """Users' operators, CMA-ES and DEAP draw from them."""
    random.seed(seed)
    np.random.seed(seed)  # noqa: NPY002


def _failure(error: BaseException) -> RunResult:
    if isinstance(error, RunFailedError):
        return RunResult(
            status=error.status, error=str(error)[:_LONGEST_ERROR], killed=error.killed
        )
    package = error.name if isinstance(error, ModuleNotFoundError) else None
    if package and "." not in package and package not in sys.stdlib_module_names:
        text = f"The run needs the package {package}. Install it with: pip install {package}"
    else:
        text = user_traceback(error)
    if len(text) > _LONGEST_ERROR:
        text = f"{text[: _LONGEST_ERROR // 2]}\n...\n{text[-_LONGEST_ERROR // 2 :]}"
    return RunResult(status="error", error=text)


def _description(problem: Problem) -> dict[str, object]:
    own: dict[str, object] = {
        "budget": problem.budget.evaluations,
        "seconds": problem.budget.seconds,
        "budgets": dict(problem.budget.by_instance) or None,
    }
    if source := problem.source:
        own |= source.description()
        own |= {"shuffled": bool(problem.order) or None}
        own |= {"instances": problem.instances or None, "instance files": source.instance_files()}
    return own


def _identify(description: dict[str, object], depends_on: Mapping[str, Path]) -> Identity:
    files = Dependencies()
    for label, path in depends_on.items():
        files.add_program(path, label)
    return identify(description | {"depends_on": files})


def _from_returned(returned: Any) -> RunResult:
    if type(returned) is float and not math.isnan(returned):  # By far the commonest.
        return RunResult(status="ok", value=returned)
    if isinstance(returned, RunResult):
        return returned
    censored = isinstance(returned, Censored)
    value = returned.time if censored else returned
    if isinstance(value, np.ndarray | np.generic) and value.size == 1:
        value = value.item()
    if not hasattr(value, "__float__") or isinstance(value, np.ndarray):
        raise RunFailedError(
            f"The function returned {returned!r:.80}, but it must return one number, or evaluate "
            "the problem that it is given."
        )
    if math.isnan(value):
        return RunResult(status="invalid", error="The result was NaN.")
    number = value if isinstance(value, bool) else float(value)
    return RunResult(status="ok", value=number, censored=censored)
