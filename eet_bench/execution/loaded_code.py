"""A study's algorithms and problems, and the carrying out of one run."""

import math
import sys
import time
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import nullcontext, suppress
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from types import ModuleType
from typing import Any

import numpy as np

from eet_bench.execution.generators import (
    restored_global_generators,
    seed_every_generator,
    seed_global_generators,
)
from eet_bench.execution.precautions import NO_PRECAUTIONS, Precautions
from eet_bench.measures.scoring import Scorer
from eet_bench.measures.thinning import thin
from eet_bench.model.budget import FUNCTION_START_UP, OVERTIME, UNLIMITED, Budget
from eet_bench.model.errors import UnsuitedError
from eet_bench.model.runs import BudgetSpent, RunFailedError, RunResult, RunSpec, instance_of
from eet_bench.model.samples import Censored, Solutions
from eet_bench.model.seeds import derive_seed
from eet_bench.optimizers.algorithm import Algorithm
from eet_bench.optimizers.base import Task
from eet_bench.optimizers.program import Program
from eet_bench.problems.base import ProblemSource
from eet_bench.problems.clock import Descendants, cpu_time
from eet_bench.problems.objective import Objective
from eet_bench.problems.recording import recorded_by
from eet_bench.usercode.dependencies import Dependencies
from eet_bench.usercode.fingerprint import fingerprint
from eet_bench.usercode.identity import Identity, identify
from eet_bench.usercode.loading import user_modules, user_traceback
from eet_bench.usercode.options import load
from eet_bench.usercode.parcels import pack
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
    is_clocked: bool = False  # Its budget or some measure is a time.
    needs_cpu_time: bool = False
    clocks_evaluations: bool = False  # It matters at what CPU time each was made.
    is_only_timed: bool = False  # Then a run need have no result.

    @property
    def instances(self) -> tuple[str | int, ...]:
        return self.source.instance_names if self.source else ()

    def instance_of(self, run: int) -> int:
        """Its place among the instances."""
        place = instance_of(run, len(self.instances))
        return self.order[place] if self.order else place

    def built_for(self, spec: RunSpec) -> Any:
        """Return it afresh, as that run had it."""
        seed_global_generators(spec.seed)  # Building it may draw from them.
        return self.source and self.source.build(self.instance_of(spec.run))

    @property
    def instances_in_order(self) -> list[str | int]:
        return [self.instances[self.instance_of(n + 1)] for n in range(len(self.instances))]


@dataclass(frozen=True, kw_only=True)
class LoadedCode:
    algorithms: Mapping[str, Algorithm]
    problems: Mapping[str, Problem]
    # By algorithm, once it has run in this process: whether it leaves processes behind.
    _has_descendants: dict[str, bool] = field(default_factory=dict)

    @cached_property
    def parcel(self) -> bytes:
        """For another process. It is packed once, so ask for it before any run in this one."""
        return pack(replace(self, _has_descendants={}))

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
            cap=spec.cap,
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

    def state(self, name: str, problem: str) -> str:
        """Return a hash of all the variables that a run of this algorithm can reach here."""
        algorithm, source = self.algorithms[name], self.problems[problem].source
        targets = [getattr(x, "target", None) for x in (algorithm.optimizer, source)]
        parameters = [algorithm.params, algorithm.labeled, getattr(source, "params", None)]
        with restored_global_generators():
            seed_global_generators(1)  # Each run seeds them, so they carry nothing.
            return fingerprint([targets, parameters], as_it_runs=True).hash

    def cautions(self, name: str, problem: str) -> Iterator[str]:
        found = self.algorithms[name].optimizer.cautions(self.specimen(name, problem))
        return (f"{name}: {caution}" for caution in found)

    def execute(self, spec: RunSpec, precautions: Precautions = NO_PRECAUTIONS) -> RunResult:
        loaded = len(sys.modules)
        result = self._execute(spec, precautions)
        # Imports are paid once in a process, so they are not held against a budget of time.
        if result.status == "timeout" and len(sys.modules) > loaded:
            result = self._execute(spec, precautions)
        result.isolated = spec.algorithm in precautions.isolated
        return result

    def _seed_its_modules(self, spec: RunSpec) -> None:
        """Call this once the problem is built, so that its data stay the same."""
        load(getattr(self.algorithms[spec.algorithm].optimizer, "target", None))
        seed_every_generator(spec.seed)

    def _execute(self, spec: RunSpec, precautions: Precautions) -> RunResult:
        problem, task, returned = self.problems[spec.problem], None, None
        if spec.algorithm not in self._has_descendants:
            make_importable(self._modules)
        may_have_some = problem.is_clocked or self._has_descendants.get(spec.algorithm, True)
        seed_global_generators(spec.seed)
        with Descendants() if may_have_some else nullcontext() as descendants:
            started, cpu_started = time.perf_counter(), cpu_time()
            try:
                task = self.task(spec)
                if spec.algorithm in precautions.isolated:
                    self._seed_its_modules(spec)
                    started, cpu_started = time.perf_counter(), cpu_time()
                result, returned = self._attempt(spec.algorithm, task)
            except (Exception, SystemExit) as error:
                result = _failure(error)
            cpu_seconds, seconds = cpu_time() - cpu_started, time.perf_counter() - started
        is_noisy = problem.noisy or spec.problem in precautions.noisy
        if task and is_noisy and result.solutions:
            result = self._averaged(spec, result, task.problem.chosen(returned))
        result.cpu_seconds, result.seconds = _time_of(result, spec, cpu_seconds), round(seconds, 7)
        if problem.instances:
            result.instance = problem.instances[problem.instance_of(spec.run)]
        if task:
            result.dimension = (
                task.problem.n_var if task.is_counted and task.problem.n_var > 0 else None
            )
            result.recorded = recorded_by(task.problem)
        if descendants:
            self._has_descendants[spec.algorithm] = descendants.were_seen
            self._add_time_of(descendants, spec, result)
        thin(result, problem.thinned_for)
        return result

    def attempt(self, algorithm: str, task: Task) -> RunResult:
        return self._attempt(algorithm, task)[0]

    def _attempt(self, algorithm: str, task: Task) -> tuple[RunResult, object]:
        """Also return what the optimiser did."""
        optimizer, started = self.algorithms[algorithm].optimizer, cpu_time()
        returned, was_stopped = None, True
        with suppress(BudgetSpent):
            returned, was_stopped = optimizer.run(task), False
        took, is_counted = cpu_time() - started, task.is_counted and optimizer.counted
        if is_counted:
            counted: RunResult = task.problem.result(returned)
            if counted.evaluations or was_stopped:
                return counted, returned
        if task.budget.is_overrun_by(took, optimizer.start_up):
            return RunResult(status="timeout", error=_overran(task.budget, took)), None
        if returned is None and task.is_only_timed:
            return RunResult(status="ok"), None
        result = _from_returned(returned)
        if is_counted and not task.is_only_timed:
            result.lapse = "unevaluated"
        return result, None

    def _averaged(self, spec: RunSpec, result: RunResult, chosen: Solutions) -> RunResult:
        from eet_bench.problems.noise import averaged  # moocore is slow to import.

        try:
            objective = self.problems[spec.problem].built_for(spec)
            seed_global_generators(derive_seed(spec.seed, "fresh evaluations"))
            return averaged(result, chosen, objective)
        except Exception as error:
            return _failure(error)

    def _add_time_of(self, descendants: Descendants, spec: RunSpec, result: RunResult) -> None:
        """Charge a run for the processes that it did not wait for."""
        problem, optimizer = self.problems[spec.problem], self.algorithms[spec.algorithm].optimizer
        budget, unseen = problem.budget.on(result.instance), max(descendants.seconds, 0)
        result.cpu_seconds = total = round((result.cpu_seconds or 0) + unseen, 7)
        matters = unseen > OVERTIME * total + FUNCTION_START_UP
        is_lost = descendants.some_were_lost and not isinstance(optimizer, Program)
        if (matters and result.evaluations and problem.clocks_evaluations) or (
            is_lost and (problem.needs_cpu_time or budget.seconds)
        ):
            result.lapse = "unclocked"
        elif matters and not result.failed and budget.is_overrun_by(total, optimizer.start_up):
            result.status, result.value, result.error = "timeout", None, _overran(budget, total)


def _time_of(result: RunResult, spec: RunSpec, measured: float) -> float:
    """A program may report its own time. The clock misses some of one that was cut off."""
    least = spec.cap if spec.cap and result.status == "capped" else 0
    return result.cpu_seconds or round(max(measured, least), 7)


def _overran(budget: Budget, seconds: float) -> str:
    return f"It overran its budget of {budget}.\nIt took {seconds:.3g} s."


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
            f"The function returned {returned!r:.80}, but it must evaluate the problem that it is "
            "given, or return a solution of it. If it takes no problem, it returns one number."
        )
    if math.isnan(value):
        return RunResult(status="invalid", error="The result was NaN.")
    number = value if isinstance(value, bool) else float(value)
    return RunResult(status="ok", value=number, censored=censored)
