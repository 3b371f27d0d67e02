"""Where runs happen: in the calling process, or in supervised workers under joblib."""

import math
import random
import threading
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from pathlib import Path
from queue import Empty, SimpleQueue
from typing import Protocol

import numpy as np

from eet_bench.execution.attribution import Attempt, Judge, Try
from eet_bench.execution.loaded_code import LoadedCode
from eet_bench.execution.repeat_check import RepeatCheck
from eet_bench.execution.run_log import Log
from eet_bench.execution.supervision import Limits, Worker
from eet_bench.model.errors import InputError, describe
from eet_bench.model.runs import RunResult, RunSpec
from eet_bench.usercode.parcels import pack

# Waking the driver for each of many instant runs would cost more than the runs do.
_BACKLOG, _GATHER_SECONDS = 100, 0.01
_POLL_SECONDS = 0.05
_WAKE_SECONDS = 0.5  # On Windows, Ctrl-C does not end a wait.


@dataclass(slots=True, eq=False)
class Job:
    spec: RunSpec
    keep: Callable[[RunSpec, RunResult], None]  # To be called the moment it ends, in any thread.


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
    """It hands over to a worker if a repeat shows that results would differ from a worker's."""

    capacity = 0

    def __init__(self, code: LoadedCode, repeat_check: RepeatCheck, log: Path | None) -> None:
        self._code, self._waiting, self._judge = code, deque[Job](), Judge()
        self._repeat_check, self._log = repeat_check, log
        self._worker: Supervised | None = None
        self._restoring = ExitStack()  # Runs seed the global generators.
        self._restoring.callback(random.setstate, random.getstate())
        self._restoring.callback(np.random.set_state, np.random.get_state())  # noqa: NPY002

    def submit(self, jobs: Iterable[Job]) -> None:
        self._waiting += jobs

    def finished(self) -> list[Finished]:
        if self._worker:
            self._worker.submit(self._waiting)
            self._waiting.clear()
            return self._worker.finished()
        job = self._waiting[0]
        parcel = self._repeat_check.before(job.spec)
        made = self._judge.undisturbed(job.spec, lambda spec, _: Attempt(self._code.execute(spec)))
        if parcel and self._repeat_check.finds_hash_order(parcel, job.spec, made.result):
            self._worker = Supervised(self._code, 1, Limits(), self._log)
            self._restoring.callback(self._worker.close)
            return []
        job.keep(job.spec, made.result)
        return [(self._waiting.popleft(), made.result)]

    def close(self) -> None:
        self._restoring.close()


def pickled(code: LoadedCode) -> bytes:
    try:
        return pack(code)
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
