"""A run as it is asked for, and a run as it turned out."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, fields
from operator import attrgetter
from typing import TYPE_CHECKING, Any, Literal, TypeVar

from eet_bench.model.errors import StudyError

if TYPE_CHECKING:
    from eet_bench.model.samples import Ints

Status = Literal["ok", "infeasible", "invalid", "error", "crashed", "timeout", "capped"]
# How a run broke the rules: it returned a number that beats all that it evaluated, gave a number
# without evaluating, held solutions that it had not evaluated, or spent time that no clock saw.
# Only earlier releases stored "silent".
Lapse = Literal["", "returned", "unevaluated", "uncounted", "unclocked", "silent"]
# Evaluations; then the packed fronts of the archive and, unless it held none, of the population.
Snapshot = tuple[int, str, str]
# What evaluating its solution afresh gave: the same value; or, if the problem is noisy, the mean
# that is now its value. "noisy" awaits that mean. Only earlier releases stored "rough".
Refereed = Literal["", "same", "averaged", "rough", "noisy"]
Numbered = TypeVar("Numbered", int, "Ints")
PILOT = "pilot"  # The stage of runs that only prepare a study, and enter no verdict.
Setting = Mapping[str, object]  # Parameter values by dotted path; all are JSON values.


# These two are not frozen: that triples the cost of making one, and there may be millions.
@dataclass(slots=True, kw_only=True)
class RunSpec:
    algorithm: str
    problem: str
    run: int  # From 1.
    seed: int
    stage: str = ""  # Empty in a plain comparison.
    setting: Setting = field(default_factory=dict)  # Laid over the algorithm's own parameters.
    cap: float | None = None  # The CPU seconds after which a tuning has no more use for it.


@dataclass(slots=True, kw_only=True)
class RunResult:
    status: Status
    value: float | None = None
    violation: float = 0.0
    censored: bool = False
    evaluations: int | None = None  # None where the harness did not own the objective.
    discarded: int = 0  # Evaluations that could not count: out of bounds, or NaN.
    charged: float = 0.0  # Those that it charged itself, for partial ones.
    front: tuple[tuple[float, ...], ...] = ()  # In place of a value, with several objectives.
    final: tuple[tuple[float, ...], ...] = ()  # The front of the population that it ended with.
    population: int | None = None  # The most that it held; 0 if none. None if it was not looked at.
    optimum: float | None = None  # The best possible value, where it is known.
    instance: str | int | None = None
    dimension: int | None = None
    seconds: float = 0.0
    cpu_seconds: float | None = None
    # On a CEC suite: the part of `seconds` that the function took, and the first population's size.
    objective_seconds: float = 0.0
    first_batch: int = 0
    error: str = ""
    killed: bool = False  # It, or a program that it started, was ended by a signal from outside.
    leaks: str = ""  # Only earlier releases stored it.
    isolated: bool = False  # It had a process of its own, since its algorithm carries state.
    path: int = 0  # A hash of the values that it evaluated, by which a copy of it is known.
    printed: str = ""  # The value as a program wrote it.
    lapse: Lapse = ""
    refereed: Refereed = ""
    # If the trace was thinned: each measure's cutoff, target and target error, where it is exact.
    thinned_for: Sequence[float | None] = ()
    checkpoints: Sequence[float] = ()  # Of a published run that is known only at these.
    # The DETAILS, which may be large. Those of a stored run are read each time that they are used.
    trace: Sequence[tuple[int, float]] = ()  # (evaluation, value) at each improvement.
    trace_seconds: Sequence[float] = field(default=(), compare=False)  # The CPU time of each.
    solutions: Sequence[Any] = ()  # The best one, or one for each point of the front.
    snapshots: Sequence[Snapshot] = ()  # With several objectives, in place of a trace.
    recorded: Sequence[tuple[str, Any]] = ()  # What the user's code gave to `problem.record`.

    def __reduce__(self) -> tuple[Any, ...]:
        return _rebuilt, _values_of(self)

    @property
    def failed(self) -> bool:
        return self.status not in ("ok", "infeasible", "capped")

    @property
    def time(self) -> float:
        """What it took from a budget of time. Of a worker that was killed, wall time is known."""
        return self.cpu_seconds or self.seconds

    @property
    def is_traced(self) -> bool:
        """Whether its trace tells how good it was after any number of evaluations."""
        return bool(self.evaluations and not self.front and self.refereed != "averaged")

    @property
    def cause(self) -> str:
        """One line on a failure: a traceback's last, or any other message's first."""
        lines = self.error.strip().splitlines() or [self.status]
        return lines[-1 if lines[0].startswith("Traceback") else 0][:200]


# Every result comes from a worker, and goes faster without its fields' names.
_values_of = attrgetter(*RunResult.__slots__)


def _rebuilt(*values: Any) -> RunResult:
    return RunResult(**dict(zip(RunResult.__slots__, values, strict=True)))


DETAILS = ("trace", "trace_seconds", "solutions", "snapshots", "recorded")
_FRONTS = ("front", "final")
# A stored run that lacks one of these fields was not recorded with those beside it.
_RECORDED_WITH = {
    "cpu_seconds": ("instance", "dimension", "solutions", "recorded"),
    "population": ("final", "population"),
}
_AS_ASKED = ("thinned_for", "snapshots")  # By the measures of the day.
_INCIDENTAL: tuple[str, ...] = ("seconds", "cpu_seconds", "trace_seconds", "printed")
_INCIDENTAL += ("error", "killed", "leaks", "isolated", "path", "lapse", "refereed")
_INCIDENTAL += ("objective_seconds", "first_batch")


def run_difference(before: RunResult, after: RunResult, *, exactly: bool = True) -> str:
    """How a repeated run differs from the first, as a phrase. Empty if it is the same run.

    If not `exactly`, numbers may differ as another machine's rounding makes them.
    """
    unknown = [
        x for key, own in _RECORDED_WITH.items() if getattr(before, key) is None for x in own
    ]
    skipped = {*_INCIDENTAL, *_AS_ASKED, *unknown}
    for name in (x.name for x in fields(RunResult) if x.name not in skipped):
        old, new = getattr(before, name), getattr(after, name)
        if name == "trace" and before.thinned_for != after.thinned_for:
            shared = dict(old).keys() & dict(new).keys()
            old, new = ([point for point in trace if point[0] in shared] for trace in (old, new))
        if not exactly and _are_close(old, new):
            continue
        if name in DETAILS:  # By repr, in which NaN equals NaN.
            if name == "recorded" and (
                keys := {k for k, x in new if repr(dict(old).get(k)) != repr(x)}
            ):
                return f"what it recorded as {', '.join(sorted(keys))} changed"
            if repr(tuple(old)) != repr(tuple(new)):
                return f"its {name} changed"
        elif old != new:
            return (
                "its front changed"
                if name in _FRONTS
                else f"its {name} was {old!r}, and is now {new!r}"
            )
    return ""


def _are_close(old: Any, new: Any) -> bool:
    if isinstance(old, float) and isinstance(new, float):
        return math.isclose(old, new, rel_tol=1e-9, abs_tol=1e-12)
    if isinstance(old, Sequence) and isinstance(new, Sequence) and not isinstance(old, str):
        return len(old) == len(new) and all(map(_are_close, old, new))
    return bool(old == new)


class DamagedRunError(StudyError):
    """The details of a stored run cannot be read."""

    def __init__(self, place: str) -> None:
        super().__init__(place)
        self.place = place

    def __str__(self) -> str:
        return f"{self.place} is damaged or missing. Resuming the study makes that run again."


class RunFailedError(Exception):
    """A run failed in a way that the message explains without a traceback."""

    def __init__(self, message: str, status: Status = "error", *, killed: bool = False) -> None:
        super().__init__(message)
        self.status, self.killed = status, killed


class BudgetSpent(BaseException):
    """Ends a run. Not an Exception, so that an optimiser's own handlers let it through."""


def instance_of(run: Numbered, instances: int) -> Numbered:
    """Return a run's place in the order of the instances, which runs take pass after pass."""
    return (run - 1) % (instances or 1)
