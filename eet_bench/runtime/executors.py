"""Where runs happen: in the calling process, or in supervised workers under joblib."""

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

from eet_bench.adapters.bench import Bench
from eet_bench.model.errors import InputError, describe
from eet_bench.model.runs import RunResult, RunSpec
from eet_bench.runtime.supervision import Limits, Worker

_GRACE_SECONDS = 0.2
# Waking the driver for each of many instant runs would cost more than the runs do.
_BACKLOG, _GATHER_SECONDS = 100, 0.01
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
    capacity = 0

    def __init__(self, bench: Bench) -> None:
        self._bench, self._waiting = bench, deque[Job]()
        self._restoring = ExitStack()  # Runs seed the global generators.
        self._restoring.callback(random.setstate, random.getstate())
        self._restoring.callback(np.random.set_state, np.random.get_state())  # noqa: NPY002

    def submit(self, jobs: Iterable[Job]) -> None:
        self._waiting += jobs

    def finished(self) -> list[Finished]:
        job = self._waiting.popleft()
        result = self._bench.execute(job.spec)
        job.keep(job.spec, result)
        return [(job, result)]

    def close(self) -> None:
        self._restoring.close()


def pickled(bench: Bench) -> bytes:
    import cloudpickle

    try:
        return bytes(cloudpickle.dumps(bench))
    except Exception as error:
        what = f"a generator or a problem cannot be sent to a worker: {describe(error)}."
        fix = "Open files and locks inside the function, or use n_jobs=1 without a timeout."
        raise InputError("n_jobs", what, fix) from error


class Supervised:
    """joblib's threads hand runs to worker processes.

    Its own process pool cannot time one task out, or say which task killed a worker.
    """

    def __init__(self, bench: Bench, jobs: int, limits: Limits, log: Path | None) -> None:
        payload, self.capacity = pickled(bench), jobs
        self._workers = [Worker(payload, limits, log) for _ in range(jobs)]
        self._idle = deque(self._workers)  # One for each thread. The last used is already warm.
        self._waiting: SimpleQueue[Job | None] = SimpleQueue()
        self._ended: SimpleQueue[Finished | Exception] = SimpleQueue()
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
        found: list[Finished] = []
        with suppress(Empty):
            while True:
                ended = self._ended.get(block=not found, timeout=_WAKE_SECONDS)
                if isinstance(ended, Exception):
                    raise ended
                found.append(ended)
        return found

    def close(self) -> None:
        self._stopping.set()
        for worker in self._workers:
            worker.close()
            self._waiting.put(None)
        deque(self._threads or (), maxlen=0)  # Nothing may be stored after this.

    def _serve(self) -> None:
        try:
            while (job := self._waiting.get()) and not self._stopping.is_set():
                worker = self._idle.pop()
                result = worker.run(job.spec)
                self._idle.append(worker)
                # A signal to the whole job may fell a run just before it reaches the driver.
                grace = _GRACE_SECONDS if "killed by SIG" in result.error else 0
                if not (result.failed and self._stopping.wait(grace)):
                    job.keep(job.spec, result)
                    self._ended.put((job, result))
        except Exception as error:
            self._ended.put(error)
