"""Is a run's value the problem's own? Its solution is evaluated again in a clean room."""

import math
import random
import threading
import time
from collections.abc import Mapping, Sequence
from contextlib import closing, suppress
from dataclasses import dataclass

from eet_bench.execution.attribution import name_of
from eet_bench.execution.clean_room import CAN_FORK, SHARED, CleanRoom, NoAnswerError
from eet_bench.execution.loaded_code import Problem
from eet_bench.execution.precautions import Run
from eet_bench.execution.revaluing import Claim, Revaluation, revalue_all
from eet_bench.experimental.audit import BrokenAlgorithmError
from eet_bench.model.runs import Refereed, RunResult, RunSpec
from eet_bench.usercode.parcels import pack

_SHARE_OF_TIME, _LEAST_SECONDS = 0.05, 1.0  # Of the runs' time on a problem, or so much if more.
_TOGETHER = 200  # Runs whose solutions are held in memory at once.
_PATIENCE = 60  # Seconds, and ten times what the runs took.


@dataclass(frozen=True, slots=True)
class Ruling:
    outcome: Refereed = ""  # Empty if it could not be checked, or is at fault.
    fault: str = ""  # As a phrase.


class Referee:
    def __init__(self, problems: Mapping[str, Problem]) -> None:
        """`problems` are those that the harness evaluates. They are packed before any run."""
        self._problems = dict(problems)
        self._parcels: dict[str, bytes] = {}
        for name, problem in problems.items():
            with suppress(Exception):  # Then it is built afresh in this process.
                self._parcels[name] = pack(problem)
        self.noisy = {name for name, x in problems.items() if x.noisy}
        self._cleared: set[str] = set()
        self._stop: BrokenAlgorithmError | None = None  # Each waiting thread raises it.
        self._lock = threading.Lock()
        if not CAN_FORK:
            SHARED.close()

    def admit(self, spec: RunSpec, result: RunResult) -> None:
        """Rule on the first run of each problem before it is stored, so as to stop early."""
        if result.failed or not result.solutions or spec.problem in self._cleared:
            return
        with self._lock:
            if not (self._stop or spec.problem in self._cleared):
                (ruling,) = self.rulings(spec.problem, [(spec, result)])
                if ruling.fault:
                    self._stop = BrokenAlgorithmError(_accusation(spec, ruling.fault))
                else:
                    result.refereed = result.refereed or ruling.outcome
                    self._cleared.add(spec.problem)
        if self._stop:
            raise self._stop

    def review(self, problem: str, runs: Sequence[Run]) -> None:
        """Rule on all these runs of one problem, or on as many as its share of time pays for."""
        allowance = max(_SHARE_OF_TIME * sum(x.seconds for _, x in runs), _LEAST_SECONDS)
        waiting = [run for run in runs if run[1].solutions and not run[1].refereed]
        random.Random(0).shuffle(waiting)
        for start in range(0, len(waiting), _TOGETHER):
            some, started = waiting[start : start + _TOGETHER], time.monotonic()
            with self._lock:
                rulings = self.rulings(problem, some, None, allowance)
            faults = [
                (spec, x.fault) for (spec, _), x in zip(some, rulings, strict=True) if x.fault
            ]
            if faults:
                first = min(faults, key=lambda fault: fault[0].run)
                raise BrokenAlgorithmError(_accusation(*first), [spec for spec, _ in faults])
            if (allowance := allowance - (time.monotonic() - started)) <= 0:
                return

    def rulings(
        self,
        problem: str,
        runs: Sequence[Run],
        most_points: int | None = 10,
        seconds: float = math.inf,
    ) -> list[Ruling]:
        """Return one for each of these runs on one problem. `most_points` is of a front."""
        if problem in self.noisy:
            return [Ruling("noisy")] * len(runs)
        claims = {i: x for i, run in enumerate(runs) if (x := Claim.of(*run, most_points))}
        rulings = {}
        if claims and problem in self._problems:
            judged = self._judge(problem, [*claims.values()], seconds)
            rulings = dict(zip(claims, judged, strict=False))
        return [rulings.get(place, Ruling()) for place in range(len(runs))]

    def close(self) -> None:
        """End a check that another thread is waiting for."""
        if self._lock.locked():
            self._problems.clear()
            SHARED.interrupt()

    def _judge(self, problem: str, claims: list[Claim], seconds: float) -> list[Ruling]:
        first = second = self._revalue(SHARED, problem, claims, seconds)
        if any(x.difference for x in first) and not any(x.varies for x in first):
            # The kept process may have a library that is out of date, or one that is to blame.
            with closing(CleanRoom()) as room:
                second = self._revalue(room, problem, claims[: len(first)], math.inf)
            if not any(x.difference for x in second):
                SHARED.close()
        if any(
            y.difference and (y.varies or y.differs_from(x))
            for x, y in zip(first, second, strict=False)
        ):
            self.noisy.add(problem)
            return [Ruling("noisy")] * len(claims)
        return [
            Ruling(fault=x.difference) if x.difference else Ruling("same" if x.is_made else "")
            for x in second
        ]

    def _revalue(
        self, room: CleanRoom, problem: str, claims: list[Claim], seconds: float
    ) -> list[Revaluation]:
        """Return none if the problem cannot take its solutions as they are stored."""
        if problem in self._parcels:
            with suppress(NoAnswerError):
                patience = _PATIENCE + 10 * sum(x.seconds for x in claims)
                revalued: list[Revaluation] = room.call(
                    revalue_all, self._parcels[problem], claims, seconds, seconds=patience
                )
                return revalued
        with suppress(Exception):
            return revalue_all(self._problems[problem], claims, seconds)
        return []


def _accusation(spec: RunSpec, fault: str) -> str:
    return (
        f"{name_of(spec)} does not hold up: {fault} on a problem that was built afresh. The study "
        "has stopped, and this run does not count. Look for:\n"
        "  - an optimiser or an operator that changes the problem's data, even in place;\n"
        "  - state that problems or evaluations share, such as a global, a cache or a file;\n"
        "  - random data that is drawn without a seed when your file is loaded.\n"
        "If the problem's values vary by design, say noisy = true in its table."
    )
