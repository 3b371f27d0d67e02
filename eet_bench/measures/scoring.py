"""How runs on one problem become a sample. Instances and the error floor enter here alone."""

import math
from bisect import bisect_right
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from enum import Flag, auto
from itertools import chain
from typing import Literal

import numpy as np

from eet_bench.measures.indicators import FrontScale
from eet_bench.model.budget import UNLIMITED, Budget
from eet_bench.model.curves import SOLVED, Curve
from eet_bench.model.errors import InputError
from eet_bench.model.numbers import count, listing
from eet_bench.model.points import FrontKind, Points, as_points, unpacked
from eet_bench.model.runs import RunResult, Snapshot, instance_of
from eet_bench.model.samples import Censored, Precision, Sample
from eet_bench.suite.means import ValueKind

_NOT_YET_FEASIBLE = float(np.finfo(float).max)
_FAILED = math.nan, math.inf, False


_REDO = "`eet redo` withdraws the runs, or choose another folder with --out."


class Need(Flag):
    """What a measure needs of a problem and its runs."""

    NOTHING = 0
    VALUE = auto()  # One objective.
    FRONT = auto()  # Several.
    REFERENCE_FRONT = auto()
    OPTIMUM = auto()
    BEST_KNOWN = auto()  # Errors are then in percent of it.
    TARGET = auto()
    TRACE = auto()
    WHOLE_TRACE = auto()  # It reads every point, so no trace is thinned.
    HORIZON = auto()  # A budget of evaluations that all runs share.
    FEASIBLE_START = auto()
    WHOLE_RUN = auto()  # It is not known at a cutoff.


@dataclass(frozen=True, slots=True, kw_only=True)
class Measure:
    name: str
    title: str
    # Of a run that finished, as it stood at the cutoff.
    score: Callable[[RunResult, "Scorer"], float | Censored]
    needs: Need = Need.VALUE
    # "objective" is the problem's own direction. "unstated" leaves it to the results.
    direction: Literal["minimize", "maximize", "objective", "unstated"] = "minimize"
    kind: ValueKind = "score"  # It decides the mean over a suite.
    is_time_to_target: bool = False
    is_floored: bool = False  # Its values are errors, and those under `error_floor` count as 0.
    blind_at: float | None = None  # What it gives to every run that is too poor to be measured.
    is_clocked: bool = False  # It depends on the machine, and on what else that is doing.
    penalty: int = 0  # If given, a run that solves nothing counts as so many times the limit.
    # What an infeasible run gets: the last place, with or without its value; or a score like any.
    infeasible: Literal["last", "last_with_value", "scored"] = "last"
    # What a figure shows of the runs on their way.
    curve: Literal["value", "error", "arrivals"] = "value"
    # Given the runs of a pair: why it cannot tell them apart and what would, or else nothing.
    blindness: Callable[[Sequence[RunResult], "Scorer"], str] = lambda runs, scorer: ""


@dataclass(frozen=True, slots=True, kw_only=True)
class Scorer:
    """A measure, with all that it needs to know of one problem."""

    measure: Measure
    name: str  # In tables and files. With a cutoff of its own, it is not the measure's.
    budget: Budget = UNLIMITED
    objective_maximized: bool | None = None  # None if nothing states it.
    instances: int = 0  # How many the problem has, if several.
    cutoff: int | None = None  # Score the runs as if this had been their budget.
    cutoff_formula: Budget = UNLIMITED  # If it is one. `cutoff` is then the largest that it gives.
    until: Budget = UNLIMITED  # As `cutoff`, in CPU seconds.
    interval: int = 0  # Its competition reads a run after every so many evaluations.
    timeout: float | None = None
    optimum: float | None = None  # The user's, where a run does not carry its own.
    best_known: Mapping[str, float] = field(default_factory=dict)  # By instance; they win over it.
    floor: float = SOLVED
    target: float | None = None
    target_error: float | None = None
    tolerance: float | None = None  # Its own, if it has one.
    scale: FrontScale | None = None
    front: FrontKind = "archive"
    is_scaled: bool = True  # If not, distances between fronts are in the objectives' own units.

    def needs(self, need: Need) -> bool:
        return bool(self.measure.needs & need)

    @property
    def maximize(self) -> bool | None:
        """None if nothing states it. Then True is better than False, and low than high."""
        ways = {"objective": self.objective_maximized, "minimize": False, "maximize": True}
        return ways.get(self.measure.direction)

    @property
    def is_cut_off(self) -> bool:
        return bool(self.cutoff or self.until)

    @property
    def cut_after(self) -> str:
        """Where runs are cut off, as a phrase."""
        if limit := self.until or self.cutoff_formula:
            return str(limit)
        return count(self.cutoff, "evaluation") if self.cutoff else ""

    @property
    def cutoffs(self) -> list[int]:
        """Those of all the instances."""
        return [int(x) for x in (*self.cutoff_formula.by_instance.values(), self.cutoff) if x]

    def cutoff_on(self, instance: str | int | None) -> int | None:
        own = self.cutoff_formula.on(instance).evaluations
        return min(own, self.cutoff) if own and self.cutoff else self.cutoff

    @property
    def reads_traces(self) -> bool:
        return self.is_cut_off or self.needs(Need.TRACE)

    @property
    def has_target(self) -> bool:
        return (self.target, self.target_error) != (None, None)

    @property
    def is_clocked(self) -> bool:
        return self.measure.is_clocked or bool(self.until)

    @property
    def clocks_evaluations(self) -> bool:
        """Whether it matters at what CPU time each evaluation was made."""
        reads_times = self.reads_traces or (self.measure.penalty and self.has_target)
        return bool(self.budget.seconds or (self.is_clocked and reads_times))

    @property
    def is_only_a_time(self) -> bool:
        """Whether it needs no result of a run."""
        aims = self.measure.penalty and self.has_target
        return self.measure.is_clocked and not (self.needs(Need.VALUE) or aims)

    @property
    def cannot_repeat(self) -> bool:
        return bool(self.budget.seconds or self.is_only_a_time)

    def time_limit(self, result: RunResult) -> float:
        return min(filter(None, (self.timeout, self.budget.on(result.instance).seconds)))

    @property
    def landmarks(self) -> tuple[float | None, ...]:
        """Where it reads a trace."""
        return self.cutoff or self.until.seconds, self.target, self.target_error

    def __call__(self, results: Sequence[RunResult], runs: Sequence[int]) -> Sample:
        """`runs` has the number of each, from 1."""
        sample = self.unfloored(results)
        if self.instances:
            sample = replace(
                sample, instances=instance_of(np.array(runs, np.int64), self.instances)
            )
        return sample.floored(self.floor) if self.measure.is_floored else sample

    def unfloored(self, results: Sequence[RunResult]) -> Sample:
        scored = list(map(self._score, results))
        flat = np.fromiter(chain.from_iterable(scored), dtype=float)
        values, violations, censored = flat.reshape(-1, 3).T
        truth_values = all(isinstance(x[0], bool) for x in scored if x is not _FAILED)
        return Sample(
            values, violations, censored > 0, truth_values, precision=self._precision(results)
        )

    def _precision(self, results: Sequence[RunResult]) -> Precision | None:
        """What the harness evaluated is exact. How a program rounds is seen in its output."""
        if any(x.evaluations for x in results):
            return Precision()
        printed = [x.printed for x in results if x.printed]
        return Precision.of(printed) if printed and self.measure.direction == "objective" else None

    def horizon(self, result: RunResult) -> int:
        return self._limit(result) or result.evaluations or 0

    def _limit(self, result: RunResult) -> int | None:
        return self.cutoff_on(result.instance) or self.budget.on(result.instance).evaluations

    def optimum_of(self, result: RunResult) -> float | None:
        if self.best_known:
            return self.best_known["" if result.instance is None else str(result.instance)]
        return result.optimum if self.optimum is None else self.optimum

    def error_of(self, value: float, result: RunResult) -> float:
        optimum = self.optimum_of(result)
        assert optimum is not None
        error = optimum - value if self.objective_maximized else value - optimum
        return 100 * error / abs(optimum) if self.needs(Need.BEST_KNOWN) else error

    def is_solved_by(self, result: RunResult) -> bool:
        """Say whether its value is the optimum, or as good as the best known one."""
        if result.value is None or (optimum := self.optimum_of(result)) is None:
            return False
        is_close = math.isclose(result.value, optimum, rel_tol=1e-6, abs_tol=SOLVED)
        return is_close or self.error_of(result.value, result) < 0

    def reaches(self, value: float, result: RunResult) -> bool:
        if self.target is None:
            assert self.target_error is not None
            best = self.optimum_of(result) if self.best_known else None
            unit = abs(best) / 100 if best and not self.needs(Need.BEST_KNOWN) else 1  # As a gap.
            return self.error_of(value, result) <= self.target_error * unit
        return value >= self.target if self.objective_maximized else value <= self.target

    def curve(self, result: RunResult) -> Curve:
        """Return how the run's error fell, up to the cutoff."""
        spent, trace = result.evaluations or 0, () if result.failed else self._trace_of(result)
        is_dense = min(result.checkpoints, default=0) <= self.interval
        return Curve(
            evaluations=np.array([at for at, _ in trace], dtype=float),
            errors=np.array([self.error_of(value, result) for _, value in trace]),
            spent=min(spent, self._limit(result) or spent),
            dimension=result.dimension or 1,
            budget=self._limit(result),
            interval=self.interval if is_dense else 0,
            checkpoints=result.checkpoints,
        ).floored(self.floor)

    def front_of(self, result: RunResult) -> Points:
        return front_of(result, self.front, self.cutoff_on(result.instance))

    def _trace_of(self, result: RunResult) -> Sequence[tuple[int, float]]:
        if result.refereed == "averaged":
            what = "it goes by the best value so far, which on a noisy problem is a lucky draw."
            fix = "Use value, error, gap or success, with no cutoff."
            raise InputError(self.name, what, fix)
        trace = tuple(result.trace)
        if seconds := self.until.on(result.instance).seconds:
            return trace[: bisect_right(seconds_of(result), seconds)]
        return trace[: bisect_right(trace, (self.cutoff_on(result.instance) or math.inf, math.inf))]

    def as_scored(self, result: RunResult) -> RunResult:
        """Return a finished run of one objective as it stood at the cutoff, if there is one."""
        return self._at_cutoff(result) if self.is_cut_off else result

    def _at_cutoff(self, result: RunResult) -> RunResult:
        if self.cutoff and result.evaluations is None and not result.trace:
            return result  # A published table, which is taken only if it is of this cutoff.
        trace = self._trace_of(result)
        result = replace(result, trace=trace)
        if not self.is_cut_off:
            return result
        value, violation = (trace[-1][1], 0.0) if trace else (None, _NOT_YET_FEASIBLE)
        end = self.cutoff_on(result.instance) or (trace[-1][0] if trace else 0)
        spent = min(result.evaluations or 0, end)
        return replace(result, value=value, violation=violation, evaluations=spent, solutions=())

    def _score(self, result: RunResult) -> tuple[float, float, bool]:
        """Return the value, the violation, and whether the value is censored."""
        measure = self.measure
        if result.status == "capped":
            return result.time, 0, True
        if result.failed and not measure.penalty:
            return _FAILED
        if result.value is None and result.status == "ok" and Need.VALUE in measure.needs:
            what = "the stored runs were only timed, and have no result."
            raise InputError(self.name, what, "`eet redo` withdraws them, or choose another --out.")
        if result.front and Need.FRONT in measure.needs:
            front = self.front_of(result)
            result = replace(result, front=front, violation=0.0 if front else _NOT_YET_FEASIBLE)
        elif self.cutoff or self.until.seconds or Need.TRACE in measure.needs:
            result = self._at_cutoff(result)
        if result.violation and measure.infeasible != "scored":
            shown = result.value if measure.infeasible == "last_with_value" else None
            return math.nan if shown is None else shown, result.violation, False
        score = measure.score(result, self)
        return (score.time, 0, True) if isinstance(score, Censored) else (score, 0, False)


def seconds_of(result: RunResult) -> Sequence[float]:
    """Return the CPU time of each point of its trace, which may have been cut off."""
    if len(result.trace_seconds) < len(result.trace):
        what = "this folder's runs are from a release that kept no times in their traces."
        raise InputError("measure", what, "`eet redo` withdraws them, or choose another --out.")
    return tuple(result.trace_seconds)[: len(result.trace)]


def name_of_measure(scorers: Mapping[str, Scorer]) -> str:
    """Return the name of one item of `measure`, which may follow each problem."""
    return listing(list(dict.fromkeys(scorer.name for scorer in scorers.values())))


def front_of(run: RunResult, kind: FrontKind, cutoff: int | None = None) -> Points:
    is_early = cutoff is not None and cutoff < (run.evaluations or 0)
    if run.population is None and run.front and (is_early or kind == "final"):
        what = "this folder's runs are from a release that kept only the archive at the end."
        raise InputError("cutoff" if is_early else "front", what, f"Remove that key. Or {_REDO}")
    if not (is_early and run.front):
        return run.final if kind == "final" else run.front
    snapshots = {x[0]: x for x in run.snapshots}
    if cutoff not in snapshots:
        what = f"the stored runs have no front after {cutoff:,} evaluations."
        kept = listing([*map(str, snapshots), str(run.evaluations)])
        raise InputError("cutoff", what, f"They have one after {kept}. For another, {_REDO}")
    return front_in(snapshots[cutoff], kind)


def front_in(snapshot: Snapshot, kind: FrontKind) -> Points:
    _, archive, population = snapshot
    return as_points(unpacked((kind == "final" and population) or archive))
