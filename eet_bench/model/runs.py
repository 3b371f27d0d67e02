"""A run as it is asked for, a run as it turned out, and procedures that ask for runs."""

from collections.abc import Generator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal, TypeVar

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


class BudgetSpent(BaseException):
    """Ends a run. Not an Exception, so that an optimiser's own handlers let it through."""


T = TypeVar("T")

# A procedure yields the runs that it needs and is sent their results, in the order asked.
# It does no I/O, so resuming a study is the same procedure fed from the store.
Procedure = Generator[list[RunSpec], list[RunResult], T]


def together(procedures: Sequence[Procedure[T]]) -> Procedure[list[T]]:
    """Advance several procedures in step, so that one round holds the runs of them all."""
    outcomes: dict[int, T] = {}
    asked: dict[int, list[RunSpec]] = {}

    def advance(index: int, results: list[RunResult] | None) -> None:
        try:
            procedure = procedures[index]
            asked[index] = next(procedure) if results is None else procedure.send(results)
        except StopIteration as stop:
            asked.pop(index, None)
            outcomes[index] = stop.value

    for index in range(len(procedures)):
        advance(index, None)
    while asked:
        results = iter((yield [spec for specs in asked.values() for spec in specs]))
        for index, specs in list(asked.items()):
            advance(index, [next(results) for _ in specs])
    return [outcomes[index] for index in range(len(procedures))]
