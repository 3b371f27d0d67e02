"""The counted problem. Every optimiser is measured here, outside its own code."""

import copy
import math
import os
from collections.abc import Callable, Iterable
from contextlib import suppress
from numbers import Number
from operator import le
from typing import Any, NoReturn, Self

import numpy as np
from numpy.typing import ArrayLike
from pymoo.core.problem import Problem

from eet_bench.model.budget import Budget
from eet_bench.model.extremes import lowest
from eet_bench.model.json import to_json
from eet_bench.model.runs import BudgetSpent, RunFailedError, RunResult
from eet_bench.model.samples import Bools, Floats, Solutions
from eet_bench.problems.archive import Archive
from eet_bench.problems.constraints import LastBatch, with_penalties
from eet_bench.problems.front_log import FrontLog
from eet_bench.problems.meter import Meter
from eet_bench.problems.objective import Objective, as_rows
from eet_bench.problems.recording import Recording
from eet_bench.problems.returned import claims_better, is_below, population_in, solution_in

_VARIABLE_TYPES = {
    "real": float,
    "integer": int,
    "binary": bool,
    "permutation": int,
}
_MOST_AS_A_LIST = 200  # Variables up to which Python checks one solution faster than numpy does.
_Counted = tuple[dict[str, Any], Floats, Floats]  # pymoo's outputs, costs and violations.
_FLOAT = np.dtype(float)
_ELSEWHERE = (
    "The problem was evaluated in another process, where the harness cannot count it. Evaluate "
    "it in this one, a batch at a time."
)
_forks = [0]  # How many lie between the first process and this one.
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=lambda: _forks.append(_forks.pop() + 1))


class CountedProblem(Problem, Recording):  # type: ignore[misc]
    """A pymoo problem that can also be called as a function. It raises once the budget is spent."""

    def __init__(
        self,
        name: str,
        objective: Objective,
        budget: Budget,
        source: object = None,
        cutoffs: Iterable[int] = (),
    ) -> None:
        self._objective, self._source = objective, source
        super().__init__(
            n_var=-1 if objective.encoding == "mixed" else objective.n_var,  # It counts `vars`.
            n_obj=objective.n_obj,
            n_ieq_constr=objective.n_ieq_constr,
            n_eq_constr=objective.n_eq_constr,
            xl=objective.lower,
            xu=objective.upper,
            vars=getattr(objective.original, "vars", None),
            vtype=_VARIABLE_TYPES.get(objective.encoding),
        )
        self.name = _Name(name)
        self.encoding, self.maximize = objective.encoding, objective.maximize
        self.surely_holds = objective.surely_holds
        self._meter, self._fork = Meter(budget), _forks[0]
        quick = objective.encoding == "real" and objective.n_var <= _MOST_AS_A_LIST
        self._evaluate_one, self._shape = (
            objective.evaluate_one if quick else None,
            (objective.n_var,),
        )
        self._low, self._high = objective.narrowest
        if objective.lower is not None and objective.upper is not None and quick:
            self._bounds = objective.lower.tolist(), objective.upper.tolist()
        if not hasattr(objective.original, "optimum"):
            self.optimum = objective.optimum
        self._sign = -1.0 if objective.maximize else 1.0
        self._discarded, self._recorded = 0, {}
        for method in (
            "record",
            "charge",
            "violation",
        ):  # The user's own, of the same name, come first.
            if hasattr(objective.original, method):
                setattr(self, method, getattr(objective.original, method))
        self._last = LastBatch()
        self._solution: Any = None  # The best, or else the least infeasible.
        self._trace: list[tuple[int, float]] = []
        self._trace_seconds: list[float] = []
        self._best_cost: float | None = None
        self._path = 0  # A hash of the costs so far, better or not.
        self._least_violation: tuple[float, float] | None = None  # With its value.
        self._archive = Archive() if objective.n_obj > 1 else None
        self._log = FrontLog(objective, budget.evaluations, cutoffs) if self._archive else None

    @property
    def evaluations(self) -> int:
        """How many have counted so far."""
        return self._meter.evaluations

    @property
    def budget(self) -> Any:
        """In evaluations. Under a budget in seconds, an estimate from the pace so far."""
        return self._meter.expected

    @property
    def spent(self) -> float:
        """The share of the budget, from 0 to 1."""
        return self._meter.spent

    def __call__(self, x: ArrayLike) -> Any:
        """Return the value of one solution, or the values of a row each."""
        return self._sign * self._costs(x, penalized=False)

    def cost(self, x: ArrayLike) -> Any:
        """Return what to minimise: the value, negated if higher is better.

        A solution that breaks a constraint costs more than any feasible one, by its violation.
        """
        return self._costs(x, penalized=True)

    def violation(self, x: ArrayLike) -> Any:
        """Return by how much a solution breaks the constraints, or each row does. 0 is feasible.

        It is infinite for an illegal solution. Asking for the value and the violation of the same
        solutions, one after the other, counts as one evaluation of each.
        """
        rows, is_one = self._rows(x)
        if self.n_constr:
            violations = self._last.violations(rows, self._count)
        else:
            legal = self._objective.decode(rows)[1]
            violations = np.zeros(len(rows)) if legal is None else np.where(legal, 0, np.inf)
        return float(violations[0]) if is_one else violations

    def _costs(self, x: Any, *, penalized: bool) -> Any:
        if self._evaluate_one:
            x = np.asarray(x)
            if x.shape == self._shape and x.dtype is _FLOAT:
                values = x.tolist()
                inside = self._low <= min(values) and max(values) <= self._high
                if (inside or self._holds(values)) and not math.isnan(sum(values)):
                    return self._count_one(values, self._evaluate_one)
        rows, is_one = self._rows(x)
        if self.n_constr:
            costs, violations = self._last.costs(rows, self._count)
            costs = with_penalties(costs, violations) if penalized else costs
        else:
            costs = self._count(rows)[1]
        if self.n_obj > 1:
            return costs[0] if is_one else costs
        return float(costs[0, 0]) if is_one else costs[:, 0]

    def _rows(self, x: Any) -> tuple[Solutions, bool]:
        """Return a row for each solution, and whether only one was given."""
        if self.encoding == "own" or isinstance(x, dict):
            return as_rows([x]), True
        if self.encoding == "mixed":
            return as_rows(x), False
        solutions = np.asarray(x)
        if solutions.ndim not in (1, 2) or solutions.shape[-1] != self.n_var:
            raise ValueError(f"a solution has {self.n_var} variables, but got {solutions.shape}")
        return np.atleast_2d(solutions), solutions.ndim == 1

    def charge(self, evaluations: float) -> None:
        """Spend a part of an evaluation, as on a delta. It ends the run as an evaluation would."""
        if not 0 <= evaluations < math.inf:
            raise ValueError(f"a charge must be 0 or more evaluations, but is {evaluations}")
        if self._fork != _forks[0]:
            raise RunFailedError(_ELSEWHERE)
        self._meter.charge(evaluations)

    def do(self, X: Solutions, return_values_of: list[str], *_: Any, **__: Any) -> dict[str, Any]:
        """pymoo's way in."""
        outputs, costs, _violations = self._count(X)
        return outputs | {"F": costs}

    def assess(self, X: Solutions) -> tuple[Floats, Floats]:
        """For the built-in optimisers: costs, and violations that are infinite where illegal."""
        _, costs, violations = self._count(X)
        if self._log:  # The last children must still be given the chance to survive.
            return costs, violations
        if self._meter.evaluations >= self._meter.limit:  # No operator is called with nothing left.
            raise BudgetSpent
        return costs[:, 0], violations

    def hold_population(self, X: ArrayLike | Callable[[], Any]) -> None:
        """With several objectives, say which solutions are held now, or give a function for it."""
        if self._log:
            held = None if callable(X) else _copied(X)
            self._log.holds = X if callable(X) else lambda: held

    def _holds(self, values: list[float]) -> bool:
        lower, upper = self._bounds
        return all(map(le, lower, values)) and all(map(le, values, upper))

    def _count_one(self, values: list[float], evaluate: Callable[[list[float]], Any]) -> float:
        """As `_count`, for one solution that is within bounds."""
        if self._fork != _forks[0]:
            raise RunFailedError(_ELSEWHERE)
        meter = self._meter
        meter.claim(1)
        try:
            value = evaluate(values)
            value = float(value) if isinstance(value, float) else np.asarray(value, float).item()
        except Exception:
            meter.release(1)
            raise
        cost = self._sign * value
        with meter.lock:
            before = meter.count(1)
            if math.isnan(cost):
                self._discarded += 1
                return cost
            self._path = hash((self._path, cost))
            if self._best_cost is None or cost < self._best_cost:
                self._best_cost, self._solution = cost, values
                self._trace.append((before + 1, value))
                self._trace_seconds.append(meter.elapsed())
        return cost

    def _count(self, X: Solutions) -> _Counted:
        """A batch that passes the budget is scored up to the budget."""
        if self._fork != _forks[0]:
            raise RunFailedError(_ELSEWHERE)
        X, parts = np.asarray(X), list[_Counted]()
        while not parts or len(X):
            room = self._meter.claim(len(X)) if len(X) else 0
            parts.append(self._count_claimed(X[:room]))
            X = X[room:]
        return parts[0] if len(parts) == 1 else _joined(parts)

    def _count_claimed(self, X: Solutions) -> _Counted:
        try:
            solutions, legal = self._objective.decode(X)
            if self._archive and self.encoding == "own":
                solutions = copy.deepcopy(solutions)
            outputs = self._objective.evaluate(solutions.copy())  # It may change them in place.
            costs = np.array(outputs["F"], dtype=float).reshape(-1, self.n_obj)
            violations = self._objective.violations(outputs, len(costs))
        except Exception:
            self._meter.release(len(X))
            raise
        if self._sign < 0:
            costs = -costs
        least = lowest(costs) if costs.size else math.nan  # NaN if any is.
        is_usual = legal is None and not (
            self.n_ieq_constr or self.n_eq_constr or math.isnan(least)
        )
        with self._meter.lock:
            before = self._meter.count(len(costs))
            self._path = hash((self._path, 0 if math.isnan(least) else least))
            if not is_usual or self._best_cost is None:
                self._observe(solutions, costs, violations, legal, before)
            elif least < self._best_cost:  # The usual batch needs no other check.
                self._note_best(solutions, costs, violations, before)
        return outputs, costs, violations

    def result(self, returned: object = None) -> RunResult:
        """Return the run's result. `returned` is what the optimiser gave back."""
        if returned is not None:
            self._count_returned(returned)
        with self._meter.lock:  # Threads that it left behind may still be at work.
            result = self._best()
            if self._log and not result.failed:
                self._log.complete(result, returned, self._sign)
        if self._best_cost is not None and claims_better(returned, self._best_cost, self._sign):
            result.lapse = "returned"
        return result

    def chosen(self, returned: object) -> Solutions:
        """Return what a finished run puts forward: what it returned or holds, or else its best."""
        rows = self._solutions_in(returned)
        if rows is None and self._log:
            rows = population_in(self._log.holds(), self._objective)
        if rows is None:
            best = (self._archive and self._archive.front(self._sign)[1]) or [self._solution]
            rows = as_rows(best) if self.encoding == "own" else np.array(best)
        return rows

    def _solutions_in(self, returned: object) -> Solutions | None:
        if self._log:
            return population_in(getattr(returned, "X", returned), self._objective)
        return solution_in(returned, self._objective)

    def _count_returned(self, returned: object) -> None:
        """Evaluate solutions that are news to the count, as far as the budget allows."""
        rows = self._solutions_in(returned)
        if self._solution is None and self.encoding == "own" and not self._log:
            rows = None if isinstance(returned, Number) else as_rows([returned])
        if rows is not None and (not self.evaluations or self._is_improvement(rows)):
            self._meter.allow_overtime()
            with suppress(BudgetSpent):
                self._count(rows)

    def _is_improvement(self, rows: Solutions) -> bool:
        if self._log or np.array_equal(rows[0], self._solution):
            return False
        value, violation = self._objective.appraise(rows)[0]
        best = math.inf if self._best_cost is None else self._best_cost
        return not violation and is_below(self._sign * value, best)

    def _best(self) -> RunResult:
        common: dict[str, Any] = {"evaluations": self.evaluations, "discarded": self._discarded}
        common |= {"charged": round(self._meter.charged, 6), "path": self._path % 2**32}
        front, solutions = self._archive.front(self._sign) if self._archive else ((), [])
        if not front and self._solution is not None:
            solutions = [self._solution]
        common["solutions"] = tuple(_plain(x) for x in solutions)
        if front:
            return RunResult(status="ok", front=front, **common)
        common |= {"optimum": self._objective.optimum, **self._objective.observed()}
        if self._trace:
            return RunResult(
                status="ok",
                value=self._trace[-1][1],
                trace=tuple(self._trace),
                trace_seconds=tuple(self._trace_seconds),
                **common,
            )
        if self._least_violation:
            violation, cost = self._least_violation
            value = self._sign * cost if self.n_obj == 1 else None
            return RunResult(status="infeasible", value=value, violation=violation, **common)
        if not self.evaluations:
            error = "It finished no evaluation within its budget of CPU time."
            return RunResult(status="timeout", error=error, **common)
        error = "No solution was legal: each was out of bounds, malformed, or gave NaN."
        if not self._discarded:
            error = "It only charged for partial evaluations. Call problem(x) on a solution too."
        elif self.encoding == "permutation":
            error += f" A permutation has each of 0 to {self.n_var - 1} once."
        return RunResult(status="invalid", error=error, **common)

    def _observe(
        self, X: Solutions, costs: Floats, violations: Floats, decoded: Bools | None, before: int
    ) -> None:
        """Marks the illegal solutions in `costs` and `violations`, and remembers the best."""
        legal = ~np.isnan(costs).any(axis=1) & ~np.isnan(violations)
        if decoded is not None:
            legal &= decoded
            if self.encoding == "permutation":
                costs[~decoded] = np.inf
        self._discarded += len(costs) - int(np.count_nonzero(legal))
        violations[~legal] = np.inf
        if self._archive and self._log and len(X):
            self._archive.add(costs[violations == 0], X[violations == 0])
            self._log.add(X, costs, violations, before)
        else:
            self._note_best(X, costs, violations, before)
        if not self._trace and (behind := np.flatnonzero(legal & (violations > 0))).size:
            row = behind[np.argmin(violations[behind])]
            found = min(float(violations[row]), np.finfo(float).max), float(costs[row, 0])
            if self._least_violation is None or found < self._least_violation:
                self._least_violation, self._solution = found, _copied(X[row])

    def _note_best(self, X: Solutions, costs: Floats, violations: Floats, before: int) -> None:
        rows = (
            range(len(costs))
            if self._best_cost is None
            else (costs[:, 0] < self._best_cost).nonzero()[0].tolist()
        )
        best = None
        for row in rows:
            cost = float(costs[row, 0])
            if not violations[row] and (self._best_cost is None or cost < self._best_cost):
                self._best_cost, best = cost, row
                self._trace.append((before + row + 1, self._sign * cost))
        if best is not None:
            self._solution = _copied(X[best])
            self._trace_seconds += [self._meter.elapsed()] * (
                len(self._trace) - len(self._trace_seconds)
            )

    def __getattr__(self, attribute: str) -> Any:
        if attribute.startswith("_"):
            raise AttributeError(attribute)
        return getattr(self._objective.original, attribute)

    def _described_by(self) -> object:
        """For its fingerprint, in which its count has no place."""
        return self._source

    def __deepcopy__(self, memo: dict[int, object]) -> Self:
        return self  # A copy would count for itself, and so evaluate for free.

    def __copy__(self) -> Self:
        return self

    def __reduce__(self) -> NoReturn:
        raise RunFailedError(_ELSEWHERE)

    def __str__(self) -> str:
        return str(self.name)


def _joined(parts: list[_Counted]) -> _Counted:
    outputs, costs, violations = zip(*parts, strict=True)
    joined = {
        name: None if first is None else np.concatenate([x[name] for x in outputs])
        for name, first in outputs[0].items()
    }
    return joined, np.concatenate(costs), np.concatenate(violations)


def _copied(solution: Any) -> Any:
    """An optimiser may go on changing it in place."""
    is_numeric = isinstance(solution, np.ndarray) and not solution.dtype.hasobject
    return solution.copy() if is_numeric else copy.deepcopy(solution)


def _plain(solution: Any) -> Any:
    if isinstance(solution, np.ndarray) and solution.dtype != object:
        return solution.tolist()  # Far quicker on a million variables.
    return to_json(solution)


class _Name(str):
    """Users read `problem.name`, and pymoo calls it."""

    __slots__ = ()

    def __call__(self) -> str:
        return str(self)
