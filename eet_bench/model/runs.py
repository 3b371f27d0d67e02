"""A run as it is asked for, and a run as it turned out."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

Status = Literal["ok", "infeasible", "invalid", "error", "crashed", "timeout"]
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


@dataclass(slots=True, kw_only=True)
class RunResult:
    status: Status
    value: float | None = None
    violation: float = 0.0
    censored: bool = False
    evaluations: int | None = None  # None where the harness did not own the objective.
    discarded: int = 0  # Evaluations that could not count: out of bounds, or NaN.
    trace: tuple[tuple[int, float], ...] = ()  # (evaluation, value) at each improvement.
    front: tuple[tuple[float, ...], ...] = ()  # In place of a value, with several objectives.
    optimum: float | None = None  # The best possible value, where it is known.
    seconds: float = 0.0
    error: str = ""

    @property
    def failed(self) -> bool:
        return self.status not in ("ok", "infeasible")

    @property
    def cause(self) -> str:
        """One line on a failure: a traceback's last, or any other message's first."""
        lines = self.error.strip().splitlines() or [self.status]
        return lines[-1 if lines[0].startswith("Traceback") else 0][:200]


class RunFailedError(Exception):
    """A run failed in a way that the message explains without a traceback."""

    def __init__(self, message: str, status: Status = "error") -> None:
        super().__init__(message)
        self.status = status


class BudgetSpent(BaseException):
    """Ends a run. Not an Exception, so that an optimiser's own handlers let it through."""
