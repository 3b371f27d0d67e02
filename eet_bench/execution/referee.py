"""Is a run's value the problem's own? Its solution is evaluated again in a clean room."""

import threading
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import closing, suppress
from dataclasses import dataclass

from eet_bench.execution.attribution import name_of
from eet_bench.execution.clean_room import CAN_FORK, SHARED, CleanRoom, NoAnswerError
from eet_bench.execution.loaded_code import Problem
from eet_bench.execution.revaluing import Claim, Revaluation, revalue_all
from eet_bench.model.errors import StudyError, describe
from eet_bench.model.runs import Refereed, RunResult, RunSpec
from eet_bench.usercode.parcels import pack

_SHARE_OF_TIME = 0.005  # Of the runs' time, for the sample.
_MOST_POINTS = 10  # Of a front, while a study runs.
_PATIENCE = 60  # Seconds, and ten times what the runs took.


@dataclass(frozen=True, slots=True)
class Ruling:
    outcome: Refereed = ""  # Empty if it could not be checked, or is at fault.
    fault: str = ""  # As a phrase.


class Referee:
    def __init__(self, problems: Mapping[str, Problem], notice: Callable[[str], None]) -> None:
        """`problems` are those that the harness evaluates. They are packed before any run."""
        self._problems, self._notice = problems, notice
        self._parcels: dict[str, bytes] = {}
        for name, problem in problems.items():
            with suppress(Exception):  # Then it is built afresh in this process.
                self._parcels[name] = pack(problem)
        self._noisy = {name for name, x in problems.items() if x.noisy}
        self._unanswered: set[str] = set()
        self._seen: set[tuple[str, str]] = set()
        self._lock = threading.Lock()
        self._earned = 0.0  # Seconds that may be spent on the sample.
        self._stop: StudyError | None = None
        if not CAN_FORK:
            SHARED.close()

    def admit(self, spec: RunSpec, result: RunResult) -> None:
        """Note the ruling on a new run, if it is due for one. A fault stops the study."""
        if result.failed or not result.solutions:
            return
        self._earned += _SHARE_OF_TIME * result.seconds
        # Until one of its runs is cleared, no other of that algorithm and problem is stored.
        must_wait = _is_first(spec) or (spec.algorithm, spec.problem) not in self._seen
        if (must_wait or self._earned > 0) and self._lock.acquire(blocking=must_wait):
            try:
                self._rule_if_due(spec, result)
            finally:
                self._lock.release()
        if self._stop:
            raise self._stop

    def _rule_if_due(self, spec: RunSpec, result: RunResult) -> None:
        is_new = (spec.algorithm, spec.problem) not in self._seen
        if self._stop or not (is_new or _is_first(spec) or self._earned > 0):
            return
        started = time.monotonic()
        (ruling,) = self.rulings(spec.problem, [(spec, result)])
        self._earned -= 0 if _is_first(spec) else time.monotonic() - started
        result.refereed = ruling.outcome
        if ruling.fault:
            self._stop = StudyError(_accusation(spec, ruling.fault))
        else:
            self._seen.add((spec.algorithm, spec.problem))

    def rulings(
        self,
        problem: str,
        runs: Sequence[tuple[RunSpec, RunResult]],
        most_points: int | None = _MOST_POINTS,
    ) -> list[Ruling]:
        """Return one for each of these runs on one problem."""
        if problem in self._noisy:
            return [Ruling("noisy")] * len(runs)
        claims = {i: x for i, run in enumerate(runs) if (x := Claim.of(*run, most_points))}
        rulings = {}
        if claims and problem in self._problems and problem not in self._unanswered:
            try:
                rulings = dict(zip(claims, self._judge(problem, [*claims.values()]), strict=True))
            except NoAnswerError as error:
                self._give_up(problem, error)
        return [rulings.get(place, Ruling()) for place in range(len(runs))]

    def close(self) -> None:
        """End a check that another thread is waiting for."""
        if self._lock.locked():
            self._unanswered.update(self._problems)
            SHARED.interrupt()

    def _judge(self, problem: str, claims: list[Claim]) -> list[Ruling]:
        first = second = self._revalue(SHARED, problem, claims)
        if any(x.difference for x in first) and not any(x.varies for x in first):
            # The kept process may have a library that is out of date, or one that is to blame.
            with closing(CleanRoom()) as room:
                second = self._revalue(room, problem, claims)
            if not any(x.difference for x in second):
                SHARED.close()
        if any(
            y.difference and (y.varies or y.differs_from(x))
            for x, y in zip(first, second, strict=True)
        ):
            self._noisy.add(problem)
            return [Ruling("noisy")] * len(claims)
        return [
            Ruling(fault=x.difference)
            if x.difference
            else Ruling("rough" if x.is_rough else "same" if x.is_made else "")
            for x in second
        ]

    def _revalue(self, room: CleanRoom, problem: str, claims: list[Claim]) -> list[Revaluation]:
        if problem not in self._parcels:
            try:
                return revalue_all(self._problems[problem], claims)
            except Exception as error:
                raise NoAnswerError(describe(error)) from error
        seconds = _PATIENCE + 10 * sum(x.seconds for x in claims)
        found: list[Revaluation] = room.call(
            revalue_all, self._parcels[problem], claims, seconds=seconds
        )
        return found

    def _give_up(self, problem: str, error: NoAnswerError) -> None:
        if not self._unanswered:
            self._notice(
                f"The values on {problem} are not checked, since evaluating a solution again in "
                f"another process failed: {error}."
            )
        self._unanswered.add(problem)


def _is_first(spec: RunSpec) -> bool:
    return spec.run == 1 and not spec.setting


def _accusation(spec: RunSpec, fault: str) -> str:
    return (
        f"{name_of(spec)} does not hold up: {fault} on a problem that was built afresh. The study "
        "has stopped, and this run is not stored. Look for:\n"
        "  - an optimiser or an operator that changes the problem's data, even in place;\n"
        "  - state that problems or evaluations share, such as a global, a cache or a file;\n"
        "  - random data that is drawn without a seed when your file is loaded.\n"
        "`eet verify` checks the runs stored so far. If the problem's values vary by design, say "
        "noisy = true in its table."
    )
