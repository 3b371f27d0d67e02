"""A study's algorithms and problems, and the carrying out of one run."""

import math
import random
import time
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from eet_bench.adapters.fingerprint import fingerprint
from eet_bench.adapters.loading import user_traceback
from eet_bench.adapters.objective import Objective
from eet_bench.adapters.optimizers.base import Optimizer, Task
from eet_bench.adapters.problems.base import ProblemSource
from eet_bench.model.runs import BudgetSpent, RunFailedError, RunResult, RunSpec, Setting
from eet_bench.model.samples import Censored

_LONGEST_ERROR = 8000


@dataclass(frozen=True, kw_only=True)
class Algorithm:
    optimizer: Optimizer
    params: Mapping[str, Any]
    # For tuning: parameter -> label -> what a label stands for, such as an operator's table.
    labeled: Mapping[str, Mapping[str, Any]] = field(default_factory=dict)
    where: str = field(default="", compare=False)


def overlaid(
    params: Mapping[str, Any], setting: Setting, labeled: Mapping[str, Mapping[str, Any]]
) -> dict[str, Any]:
    """The parameters with a tuned setting laid over them. The originals are left as they were."""
    result = dict(params)
    for path in sorted(setting):  # An operator sorts before its own parameters.
        *parents, last = path.split(".")
        table = result
        # A dot leads into a table if there is one. Otherwise it is part of the name, as in irace.
        while parents and isinstance(table.get(parents[0]), dict):
            parent = parents.pop(0)
            table[parent] = dict(table[parent])
            table = table[parent]
        value = setting[path]
        table[".".join([*parents, last])] = labeled.get(path, {}).get(str(value), value)
    return result


@dataclass(frozen=True, kw_only=True)
class Bench:
    algorithms: Mapping[str, Algorithm]
    problems: Mapping[str, ProblemSource | None]  # A study without problems has {"": None}.
    budget: int | None

    def task(self, spec: RunSpec) -> Task:
        algorithm, source = self.algorithms[spec.algorithm], self.problems[spec.problem]
        problem = None if source is None else source.build(spec.run)
        if isinstance(problem, Objective):
            from eet_bench.adapters.counting import CountedProblem  # pymoo is slow to import.

            problem = CountedProblem(spec.problem, problem, self.budget)
        return Task(
            seed=spec.seed,
            run=spec.run,
            problem=problem,
            budget=self.budget,
            params=overlaid(algorithm.params, spec.setting, algorithm.labeled),
            where=algorithm.where,
        )

    def _specimen(self, algorithm: str, problem: str) -> Task:
        """A task to look at, not to run."""
        return self.task(RunSpec(algorithm=algorithm, problem=problem, run=1, seed=1))

    def check(self) -> None:
        """Build everything once: to find bad input early, and to keep imports out of run times."""
        for name, algorithm in self.algorithms.items():
            for problem in self.problems:
                algorithm.optimizer.check(self._specimen(name, problem))

    def settings(self, name: str, problem: str) -> dict[str, object]:
        task = self._specimen(name, problem)
        return self.algorithms[name].optimizer.settings(task)

    def fingerprints(self) -> tuple[dict[str, str], dict[str, str]]:
        """Of each algorithm, and of each problem."""
        algorithms = {n: fingerprint((x.optimizer, x.params)) for n, x in self.algorithms.items()}
        return algorithms, {name: fingerprint(source) for name, source in self.problems.items()}

    def instances(self, problem: str) -> list[str]:
        """A hash of each of a problem's instances."""
        source: Any = self.problems[problem]
        source = source and source.spelled_out()
        if not hasattr(source, "instances"):
            return [fingerprint(source)]
        blank = {"file_hashes": ()} if hasattr(source, "file_hashes") else {}
        return [fingerprint(replace(source, instances=(x,), **blank)) for x in source.instances]

    def family(self, problem: str) -> str:
        """A hash that is the same for every instance and dimension of one function."""
        source = self.problems[problem]
        return fingerprint(source and source.family())

    def cautions(self, problem: str) -> Iterator[str]:
        for name, algorithm in self.algorithms.items():
            if find := getattr(algorithm.optimizer, "cautions", None):
                task = self._specimen(name, problem)
                yield from (f"{name}: {caution}" for caution in find(task))

    def execute(self, spec: RunSpec) -> RunResult:
        # Users' operators, CMA-ES and DEAP draw from the global generators.
        random.seed(spec.seed)
        np.random.seed(spec.seed)  # noqa: NPY002
        started = time.perf_counter()
        try:
            result = self.attempt(spec)
        except RunFailedError as failure:
            result = RunResult(status=failure.status, error=str(failure)[:_LONGEST_ERROR])
        except (Exception, SystemExit) as error:
            text = user_traceback(error)
            if len(text) > _LONGEST_ERROR:
                text = f"{text[: _LONGEST_ERROR // 2]}\n...\n{text[-_LONGEST_ERROR // 2 :]}"
            result = RunResult(status="error", error=text)
        result.seconds = time.perf_counter() - started
        return result

    def attempt(self, spec: RunSpec) -> RunResult:
        task, returned = self.task(spec), None
        with suppress(BudgetSpent):
            returned = self.algorithms[spec.algorithm].optimizer.run(task)
        if task.is_counted and task.problem.evaluations:
            result: RunResult = task.problem.result()
            return result
        return _from_returned(returned)


def _from_returned(returned: Any) -> RunResult:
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
