"""One warm worker, watched so that a crash or a hang costs one run, and a disturbance is known."""

import os
import sys
import threading
import time
from dataclasses import dataclass, field
from functools import partial

from eet_bench.execution.attribution import Attempt, Try
from eet_bench.execution.precautions import NO_PRECAUTIONS, Precautions
from eet_bench.execution.processes import (
    RUNNING,
    STOPPED,
    data_size,
    descendants,
    handles_sigterm,
    state_of,
)
from eet_bench.execution.run_log import Write
from eet_bench.execution.worker_process import WorkerProcess
from eet_bench.model.errors import StudyError
from eet_bench.model.runs import RunResult, RunSpec
from eet_bench.optimizers.program import how_it_ended, was_killed

_LONGEST_TICK = 0.4  # After a longer one, the driver itself must have been suspended.
_SURVEY_SECONDS = 1.0  # At most. A young run is looked at more often.


_TICK_SECONDS = 0.1
_STARTS = 3
# A busy driver misses ticks too. Below these, in seconds and of a run, no run is made again.
_LEAST_FREEZE, _LEAST_FREEZE_SHARE = 1.0, 0.05
_BLOAT = 0.05  # Of the memory limit.
# A signal to a whole job may reach a run's programs before it reaches their worker. They may then
# end as if all were well, above all if they handle it. So their results wait this many seconds.
_DOUBT, _DOUBT_IF_HANDLED = 0.05, 1.0


@dataclass(slots=True)
class RunClock:
    """Another thread makes it tick while the run is in flight."""

    started: float
    stopped: float = 0.0  # Seconds for which the run's processes were seen to be stopped.
    unseen: float = 0.0  # Seconds for which the driver was, and so perhaps the run too.
    handles_sigterm: bool = False  # Some process that it started does.
    _ticked: float = field(init=False)
    _surveyed: float = field(init=False)
    _was_stopped: bool = False

    def __post_init__(self) -> None:
        self._ticked = self._surveyed = self.started

    @property
    def seconds(self) -> float:
        return self._ticked - self.started - self.stopped - self.unseen

    def tick(self) -> None:
        now = time.monotonic()
        if (gap := now - self._ticked) > _LONGEST_TICK:
            self.unseen += gap
            self._surveyed += gap
        self._ticked = now

    @property
    def survey_is_due(self) -> bool:
        return self._ticked - self._surveyed >= min(self.seconds / 4, _SURVEY_SECONDS)

    def survey(self, worker: int, guard: int) -> None:
        started = [x for x in descendants(worker) if x != guard]
        self.handles_sigterm |= any(map(handles_sigterm, started))
        states = {state_of(x) for x in (*started, worker)}
        is_stopped = STOPPED in states and RUNNING not in states
        if is_stopped or self._was_stopped:
            self.stopped += self._ticked - self._surveyed
        self._surveyed, self._was_stopped = self._ticked, is_stopped


class WorkerClosedError(Exception):
    """The run was given up, since its worker was told to close."""


@dataclass(frozen=True, slots=True, kw_only=True)
class Limits:
    timeout: float | None = None  # Seconds.
    memory: int | None = None  # Bytes.
    timed: bool = False  # Results depend on the wall clock.
    precautions: Precautions = NO_PRECAUTIONS


class Worker:
    def __init__(self, code: bytes, limits: Limits, write: Write) -> None:
        self._code, self._limits, self._write = code, limits, write
        self._process: WorkerProcess | None = None
        self._lock = threading.Lock()
        self.closed = False
        self._clock: RunClock | None = None  # Of the run in flight,
        self._last_try = False  # which is left to finish whatever the signals.
        self._algorithm: str | None = None  # Of this process's latest run.
        self._size_at_start = 0
        self._handling: set[str] = set()  # Algorithms whose programs handle SIGTERM.

    def attempt(self, spec: RunSpec, how: Try) -> Attempt:
        bloated = self._is_bloated()
        # Where a worker can fork, it isolates runs by itself.
        must_be_new = spec.algorithm in self._limits.precautions.isolated and os.name != "posix"
        if self._algorithm is not None and (
            how.fresh or must_be_new or (bloated and spec.algorithm != self._algorithm)
        ):
            self.retire()
            bloated = False
        process = self._ready_process()
        used, self._algorithm = self._algorithm is not None, spec.algorithm
        process.output.end_run()
        self._last_try, self._clock = how.last, (clock := RunClock(time.monotonic()))
        answer = process.ask(spec)
        with self._lock:
            self._clock = None
            clock.tick()
        if process.trouble:
            raise process.trouble
        ended = time.monotonic()
        made = Attempt(answer[0] if answer else self._loss(process, clock), used=used)
        made.bloated, made.signaled = bloated, process.signaled_since(clock.started)
        if answer:
            self._judge_time(made, process, clock)
        if clock.handles_sigterm:
            self._handling.add(spec.algorithm)
        if (answer is None or answer[1] or clock.handles_sigterm) and not made.signaled:
            doubt = _DOUBT_IF_HANDLED if spec.algorithm in self._handling else _DOUBT
            made.doubtful_until = ended + doubt
            made.signaled_since = partial(process.signaled_since, clock.started)
        return made

    def retire(self) -> None:
        """The next run gets a new process."""
        if process := self._process:
            process.kill()

    def close(self) -> None:
        """Safe from any thread. A run in flight ends, and no other starts."""
        with self._lock:
            self.closed = True
        self.retire()

    def _is_bloated(self) -> bool:
        if not (self._limits.memory and self._process):
            return False
        return data_size(self._process.pid) - self._size_at_start > _BLOAT * self._limits.memory

    def _loss(self, process: WorkerProcess, clock: RunClock) -> RunResult:
        code = process.kill()
        if self.closed:
            raise WorkerClosedError
        if self._is_late(clock.seconds):
            return self._timeout(clock.seconds)
        return RunResult(
            status="crashed",
            seconds=clock.seconds,
            error=how_it_ended(code),
            killed=was_killed(code),
        )

    def _judge_time(self, made: Attempt, process: WorkerProcess, clock: RunClock) -> None:
        """Takes suspensions off the run's time, and holds the rest against the timeout."""
        result, paused = made.result, clock.stopped + clock.unseen
        if not (paused or self._limits.timed or self._limits.timeout):
            return
        if clock.unseen:
            time.sleep(_TICK_SECONDS)  # The guard may be the last to be continued.
        if clock.stopped or process.continued_since(clock.started):
            least = min(result.cpu_seconds or 0, result.seconds)
            result.seconds = round(max(result.seconds - paused, least), 7)
            made.mistimed = self._limits.timed
        elif clock.unseen and result.seconds - (result.cpu_seconds or 0) > clock.unseen / 2:
            # Frozen without a signal, or else only the driver was stopped.
            matters = clock.unseen > max(_LEAST_FREEZE, _LEAST_FREEZE_SHARE * result.seconds)
            made.mistimed = (self._limits.timed and matters) or (
                self._is_late(result.seconds) and not self._is_late(result.seconds - paused)
            )
        if self._is_late(result.seconds):
            made.result = self._timeout(result.seconds)

    def _is_late(self, seconds: float) -> bool:
        return self._limits.timeout is not None and seconds > self._limits.timeout

    def _timeout(self, seconds: float) -> RunResult:
        error = f"It passed the timeout of {self._limits.timeout:g} s."
        return RunResult(status="timeout", seconds=seconds, error=error)

    def _ready_process(self) -> WorkerProcess:
        if self._process is None or self._process.ended.is_set():
            self._process = self._start()
        return self._process

    def _start(self) -> WorkerProcess:
        for _ in range(_STARTS):  # A signal may have come before it could handle one.
            with self._lock:
                if self.closed:
                    raise WorkerClosedError
                self._process = process = WorkerProcess(self._write)
            surroundings = sys.path, self._limits.memory, self._limits.precautions
            if answer := process.ask(surroundings, self._code):
                break
            code = process.kill()
        problem, guard = answer or (how_it_ended(code), 0)
        if problem:
            process.kill()
            raise StudyError(f"A worker process could not start. {problem}")
        self._algorithm, self._size_at_start = None, data_size(process.pid)
        threading.Thread(target=self._watch, args=(process, guard), daemon=True).start()
        return process

    def _watch(self, process: WorkerProcess, guard: int) -> None:
        while not process.ended.wait(_TICK_SECONDS):
            process.listen()  # Or a signal that came while it was idle would count against a run.
            with self._lock:
                if self._must_end(process, guard):
                    process.kill()

    def _must_end(self, process: WorkerProcess, guard: int) -> bool:
        if process.exit_code is not None or process.trouble:  # Its children may live on.
            return True
        if (clock := self._clock) is None or process is not self._process:
            return False
        clock.tick()
        if clock.survey_is_due or self._is_late(clock.seconds):
            clock.survey(process.pid, guard)
        told_to_stop = process.signaled_since(clock.started) and not self._last_try
        return told_to_stop or self._is_late(clock.seconds)
