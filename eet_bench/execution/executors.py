"""Where runs happen: in the calling process, or in supervised workers under joblib."""

import math
import sys
import threading
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, nullcontext, suppress
from dataclasses import dataclass
from pathlib import Path
from queue import Empty, SimpleQueue
from typing import Protocol

from threadpoolctl import threadpool_limits

from eet_bench.execution.attribution import Attempt, Judge, Try
from eet_bench.execution.generators import restored_global_generators
from eet_bench.execution.loaded_code import LoadedCode
from eet_bench.execution.precautions import Precautions
from eet_bench.execution.run_log import Log, printing_to
from eet_bench.execution.supervision import Limits, Worker
from eet_bench.model.errors import InputError, describe
from eet_bench.model.runs import RunResult, RunSpec

# Waking the driver for each of many instant runs would cost more than the runs do.
_BACKLOG, _GATHER_SECONDS = 100, 0.01
_POLL_SECONDS = 0.05
_WAKE_SECONDS = 0.5  # On Windows, Ctrl-C does not end a wait.


@dataclass(slots=True, eq=False)
class Job:
    spec: RunSpec
    keep: Callable[[RunSpec, RunResult], None]  # To be called the moment it ends, in any thread.
    result: RunResult | None = None  # Once the driver has it.


Finished = tuple[Job, RunResult]


class Executor(Protocol):
    @property
    def capacity(self) -> int:
        """With fewer jobs than this, a worker idles."""

    def submit(self, jobs: Iterable[Job]) -> None: ...

    def finished(self) -> list[Finished]:
        """Jobs that have ended and been kept since the last call. It may wait for one."""

    def close(self) -> None: ...


class InProcess:
    """As in a worker, numerical libraries get one thread, since more would round otherwise."""

    capacity = 0

    def __init__(self, code: LoadedCode, precautions: Precautions, log: Path | None) -> None:
        self._code, self._precautions = code, precautions
        self._log = log and Log(log)  # Without one, the caller sees what runs print.
        self._waiting, self._judge = deque[Job](), Judge()
        self._modules_seen = 0
        self._restoring = ExitStack()
        self._restoring.enter_context(restored_global_generators())

    def submit(self, jobs: Iterable[Job]) -> None:
        self._waiting += jobs

    def finished(self) -> list[Finished]:
        job = self._waiting[0]
        result = self._judge.undisturbed(job.spec, self._attempt).result
        job.keep(job.spec, result)
        return [(self._waiting.popleft(), result)]

    def close(self) -> None:
        self._restoring.close()
        if self._log:
            self._log.close()

    def _attempt(self, spec: RunSpec, how: Try) -> Attempt:
        if len(sys.modules) != self._modules_seen:  # An import may have brought another library.
            self._restoring.enter_context(threadpool_limits(1))
            self._modules_seen = len(sys.modules)
        with printing_to(self._log) if self._log else nullcontext():
            return Attempt(self._code.execute(spec, self._precautions))


def pickled(code: LoadedCode) -> bytes:
    try:
        return code.parcel
    except Exception as error:
        what = f"a generator or a problem cannot be sent to a worker: {describe(error)}."
        fix = "Open files and locks inside the function, or use n_jobs=1 without a timeout."
        raise InputError("n_jobs", what, fix) from error


@dataclass(frozen=True, slots=True)
class _Held:
    """A run that has ended, and is kept only if no signal follows it."""

    job: Job
    made: Attempt


class Supervised:
    """joblib's threads hand runs to worker processes.

    Its own process pool cannot time one task out, or say which task killed a worker.
    """

    def __init__(self, code: LoadedCode, jobs: int, limits: Limits, log: Path | None) -> None:
        payload, self.capacity, self._log = pickled(code), jobs, Log(log)
        self._judge = Judge()
        self._workers = [Worker(payload, limits, self._log.write) for _ in range(jobs)]
        self._idle = deque(self._workers)  # One for each thread. The last used is already warm.
        self._waiting: SimpleQueue[Job | None] = SimpleQueue()
        self._ended: SimpleQueue[Finished | _Held | Exception] = SimpleQueue()
        self._held: list[_Held] = []
        self._turn = threading.Lock()  # While a run holds it, no other starts.
        self._stopping = threading.Event()
        self._threads: Iterator[None] | None = None

    def submit(self, jobs: Iterable[Job]) -> None:
        if self._threads is None:
            from joblib import Parallel, delayed

            # With one job, joblib would serve in the driver's own thread.
            pool = Parallel(
                max(self.capacity, 2), backend="threading", batch_size=1, return_as="generator"
            )
            self._threads = pool(delayed(self._serve)() for _ in self._workers)
        for job in jobs:
            self._waiting.put(job)

    def finished(self) -> list[Finished]:
        if self._waiting.qsize() > _BACKLOG:
            time.sleep(_GATHER_SECONDS)
        found = self._release_held()
        soonest = min((x.made.doubtful_until for x in self._held), default=math.inf)
        seconds = 0 if found else min(max(soonest - time.monotonic(), 0), _WAKE_SECONDS)
        with suppress(Empty):
            while True:
                ended, seconds = self._ended.get(timeout=seconds), 0
                if isinstance(ended, Exception):
                    raise ended
                if isinstance(ended, _Held):
                    self._held.append(ended)
                else:
                    found.append(ended)
        return found

    def close(self) -> None:
        self._stopping.set()
        for worker in self._workers:
            worker.close()
            self._waiting.put(None)
        deque(self._threads or (), maxlen=0)  # Nothing may be stored after this.
        self._log.close()

    def _release_held(self) -> list[Finished]:
        now, found = time.monotonic(), []
        due = [x for x in self._held if x.made.doubtful_until <= now]
        self._held = [x for x in self._held if x.made.doubtful_until > now]
        for held in due:
            if held.made.signaled_since():
                self._waiting.put(held.job)
            else:
                held.job.keep(held.job.spec, held.made.result)
                found.append((held.job, held.made.result))
        return found

    def _serve(self) -> None:
        try:
            while (job := self._waiting.get()) and not self._stopping.is_set():
                made = self._judge.undisturbed(job.spec, self._attempt)
                if made.doubtful_until:
                    self._ended.put(_Held(job, made))
                else:
                    job.keep(job.spec, made.result)
                    self._ended.put((job, made.result))
        except Exception as error:
            self._ended.put(error)

    def _attempt(self, spec: RunSpec, how: Try) -> Attempt:
        with self._turn:
            if how.alone:
                return self._attempt_alone(spec, how)
            worker = self._idle.pop()
        try:
            return worker.attempt(spec, how)
        finally:
            self._idle.append(worker)

    def _attempt_alone(self, spec: RunSpec, how: Try) -> Attempt:
        """When memory runs out, the process that is killed need not be the one that took it."""
        while len(self._idle) < self.capacity:
            time.sleep(_POLL_SECONDS)
        for worker in self._workers:
            worker.retire()
        return self._idle[-1].attempt(spec, how)
