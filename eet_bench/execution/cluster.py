"""Runs on a Dask cluster. Each of its threads supervises a worker process, as joblib's do here."""

import secrets
import threading
import time
from collections import Counter, deque
from collections.abc import Callable, Iterable, Sequence
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from queue import Empty, SimpleQueue
from typing import Any

from eet_bench.execution.attribution import Judge, name_of
from eet_bench.execution.dask_setup import DaskSetup, require
from eet_bench.execution.executors import Finished, Job, pickled
from eet_bench.execution.loaded_code import LoadedCode
from eet_bench.execution.run_log import Log
from eet_bench.execution.supervision import Limits, Worker, WorkerClosedError
from eet_bench.model.errors import StudyError
from eet_bench.model.numbers import count, duration
from eet_bench.model.runs import RunResult, RunSpec

_CHUNK_SECONDS = 1.0  # A task costs Dask about 20 ms, so cheap runs travel together.
_LARGEST_CHUNK = 500
_CENSUS_SECONDS = 1.0
_PATIENCE_SECONDS = 120  # Without any worker, before the user is told.
_LONGEST_DOUBT = 0.1  # Of a chunk's time. Here the wait for a late signal blocks a worker.
_LOSSES_IN_A_ROW, _MOST_LOSSES = 3, 10  # Of one run: while none of its cell finishes, and in all.
_WHOLE_LIFE = 0.9  # Of a worker's wall time. It needs the rest to start.

_held = threading.local()  # On a Dask worker: this thread's study, worker process and output.


def run_chunk(
    study: str, key: str, code: bytes, limits: Limits, specs: Sequence[RunSpec]
) -> tuple[list[RunResult], bytes]:
    """Also returns what the runs printed."""
    host = require("distributed").get_worker()
    host.log_event(study, {"key": key, "host": host.address})
    if getattr(_held, "study", None) != study:
        if hasattr(_held, "worker"):
            _held.worker.close()
        _held.study, _held.printed, _held.judge = study, deque[bytes](), Judge()
        _held.worker = Worker(code, limits, _held.printed.append)
        threading.Thread(target=_close_with, args=(host, _held.worker), daemon=True).start()
    make = partial(_held.judge.undisturbed, attempt=_held.worker.attempt)
    started = time.monotonic()
    made = [make(spec) for spec in specs]
    now = time.monotonic()
    doubt = max(x.doubtful_until for x in made) - now
    time.sleep(max(min(doubt, _LONGEST_DOUBT * (now - started)), 0))
    results = [
        (make(spec) if x.signaled_since() else x).result
        for spec, x in zip(specs, made, strict=True)
    ]
    return results, b"".join(_held.printed.popleft() for _ in range(len(_held.printed)))


def _close_with(host: Any, worker: Worker) -> None:
    """A Dask worker that retires would wait for the run, and keep its successor from starting."""
    while not worker.closed and host.status.name not in ("closing", "closed"):
        time.sleep(_CENSUS_SECONDS)
    worker.close()


@dataclass(slots=True)
class _Chunk:
    jobs: list[Job]
    future: Any
    host: str = ""  # The Dask worker that has begun it,
    begun: float = 0.0  # and when.


class OnCluster:
    def __init__(
        self,
        code: LoadedCode,
        limits: Limits,
        log: Path | None,
        setup: DaskSetup,
        notice: Callable[[str], None],
    ) -> None:
        self._code, self._limits, self._log = pickled(code), limits, Log(log)
        self._setup, self._notice = setup, notice
        self._study, self._stack = secrets.token_hex(8), ExitStack()
        self._client: Any = None
        self._threads = 1
        self._seconds: dict[tuple[str, str], float] = {}  # The latest run time of each cell.
        self._waiting = deque[Job]()
        self._running: dict[str, _Chunk] = {}  # By the task's key.
        self._news = SimpleQueue[tuple[str, str]]()  # A key, and who began it or "" at its end.
        self._losses = Counter[Job]()
        self._losses_in_a_row: dict[tuple[str, str], Counter[Job]] = {}
        self._counted_at = 0.0
        self._worry_at = time.monotonic() + _PATIENCE_SECONDS

    @property
    def capacity(self) -> int:
        return 2 * self._threads  # Each has its next chunk waiting.

    def submit(self, jobs: Iterable[Job]) -> None:
        self._waiting += jobs

    def finished(self) -> list[Finished]:
        if self._client is None:
            self._client = self._setup.connect(self._stack)
            self._client.subscribe_topic(
                self._study, lambda event: self._news.put((event[1]["key"], event[1]["host"]))
            )
        if time.monotonic() - self._counted_at > _CENSUS_SECONDS:
            self._take_census()
        self._send()
        try:
            key, host = self._news.get(timeout=_CENSUS_SECONDS)
        except Empty:
            return []
        if (chunk := self._running.get(key)) is None:
            return []
        if not host:
            return self._collect(self._running.pop(key))
        if chunk.host:  # It is begun again, sooner than the census has missed its first worker.
            self._lose(chunk)
        chunk.host, chunk.begun = host, time.monotonic()
        return []

    def close(self) -> None:
        with suppress(OSError, TimeoutError):
            self._stack.close()
        self._log.close()

    def _collect(self, chunk: _Chunk) -> list[Finished]:
        distributed = require("distributed")
        try:
            results, printed = chunk.future.result()
        except (distributed.KilledWorker, distributed.client.CancelledError, WorkerClosedError):
            self._lose(chunk)  # That says nothing about the runs.
            self._waiting.extendleft(reversed(chunk.jobs))
            return []
        ended = list(zip(chunk.jobs, results, strict=True))
        for job, result in ended:
            self._seconds[_cell_of(job)] = result.seconds
            self._losses_in_a_row.pop(_cell_of(job), None)
            job.keep(job.spec, result)
        if printed:
            self._log.write(printed)
        return ended

    def _take_census(self) -> None:
        """Dask gives a lost worker's tasks to another in silence, however often."""
        try:
            hosts: dict[str, int] = self._client.nthreads()
        except (OSError, RuntimeError) as error:
            raise StudyError(f"The Dask scheduler was lost: {error}") from error
        self._counted_at = now = time.monotonic()
        self._threads = max(self._setup.threads, sum(hosts.values()))
        for chunk in self._running.values():
            if chunk.host and chunk.host not in hosts:
                self._lose(chunk)
        if hosts:
            self._worry_at = now + _PATIENCE_SECONDS
        elif now > self._worry_at:
            self._worry_at = float("inf")
            self._notice("Still waiting for a Dask worker. See the queue, and the workers' logs.")

    def _lose(self, chunk: _Chunk) -> None:
        job, wall = chunk.jobs[0], self._setup.wall_seconds
        lasted = time.monotonic() - chunk.begun if chunk.host else 0.0
        in_a_row = self._losses_in_a_row.setdefault(_cell_of(job), Counter())
        chunk.host = ""
        self._losses[job] += 1
        in_a_row[job] += 1
        what = f"{name_of(job.spec)} lost its Dask worker after {duration(lasted)}"
        if wall and lasted > _WHOLE_LIFE * wall:
            why = f"{what}, so it needs more than the wall time of {duration(wall)}."
        elif in_a_row[job] == _LOSSES_IN_A_ROW or self._losses[job] == _MOST_LOSSES:
            why = (
                f"{what}, and has now lost {count(self._losses[job], 'worker')}. It may need more "
                "than a worker's wall time or memory."
            )
        else:
            if self._losses[job] > 1:
                self._notice(f"{what}, not for the first time. It is made again.")
            return
        raise StudyError(
            f"{why} Raise walltime or memory under [dask.options], or set a timeout. The runs "
            "stored so far are safe, and the same command resumes."
        )

    def _send(self) -> None:
        while self._waiting and len(self._running) < self.capacity:
            jobs, key = self._next_chunk(), f"runs-{secrets.token_hex(16)}"
            arguments = self._study, key, self._code, self._limits, [job.spec for job in jobs]
            future = self._client.submit(run_chunk, *arguments, key=key)
            self._running[key] = _Chunk(jobs, future)
            future.add_done_callback(lambda done: self._news.put((done.key, "")))

    def _next_chunk(self) -> list[Job]:
        chunk, seconds = list[Job](), 0.0
        largest = min(-(-len(self._waiting) // self._threads), _LARGEST_CHUNK)
        while self._waiting and len(chunk) < largest and seconds < _CHUNK_SECONDS:
            chunk.append(self._waiting.popleft())
            seconds += self._seconds.get(_cell_of(chunk[-1]), _CHUNK_SECONDS)
        return chunk


def _cell_of(job: Job) -> tuple[str, str]:
    return job.spec.algorithm, job.spec.problem
