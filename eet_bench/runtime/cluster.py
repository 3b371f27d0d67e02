"""Runs on a Dask cluster. Each of its threads supervises a worker process, as joblib's do here."""

import logging
import os
import secrets
import tempfile
import threading
from collections import Counter, deque
from collections.abc import Iterable, Mapping, Sequence
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import Any

from eet_bench.adapters.bench import Bench
from eet_bench.model.errors import InputError, StudyError, describe
from eet_bench.model.runs import RunResult, RunSpec
from eet_bench.runtime.executors import Finished, Job, pickled
from eet_bench.runtime.supervision import Limits, Worker

_CHUNK_SECONDS = 1.0  # A task costs Dask about 20 ms, so cheap runs travel together.
_LARGEST_CHUNK = 500
_LOST_TASK_TRIES = 5
_JOB_QUEUES = {
    "slurm": "SLURMCluster",
    "pbs": "PBSCluster",
    "sge": "SGECluster",
    "lsf": "LSFCluster",
}
_LOOPBACK = "127.0.0.1"

_held = threading.local()  # On a Dask worker: this thread's (study, worker process, log).


def run_chunk(
    study: str, bench: bytes, limits: Limits, specs: Sequence[RunSpec]
) -> tuple[list[RunResult], bytes]:
    """Also returns what the runs printed."""
    if getattr(_held, "study", None) != study:
        if hasattr(_held, "worker"):
            _held.worker.close()
        _held.folder = tempfile.TemporaryDirectory(prefix="eet-")
        _held.study, _held.log = study, Path(_held.folder.name) / "log"
        _held.worker = Worker(bench, limits, _held.log)
    results = [_held.worker.run(spec) for spec in specs]
    printed: bytes = _held.log.read_bytes()
    os.truncate(_held.log, 0)
    return results, printed


class OnCluster:
    def __init__(
        self,
        bench: Bench,
        limits: Limits,
        log: Path | None,
        *,
        address: str | None,
        cluster: str,
        workers: int,
        options: Mapping[str, Any],
    ) -> None:
        self._distributed = _require("distributed")
        self._queue = None if address or cluster == "local" else _require("dask_jobqueue")
        self._bench, self._limits, self._log = pickled(bench), limits, log
        self._address, self._kind, self._workers, self._options = address, cluster, workers, options
        self._study, self._stack = secrets.token_hex(8), ExitStack()
        self._client: Any = None
        self._seconds: dict[tuple[str, str], float] = {}  # The latest run time of each cell.
        self._waiting, self._losses = deque[Job](), Counter[Job]()
        self._running: dict[Any, list[Job]] = {}  # By future.
        self._ended: Any = None

    @property
    def capacity(self) -> int:
        return 2 * self._workers  # Each has its next chunk waiting.

    def submit(self, jobs: Iterable[Job]) -> None:
        self._waiting += jobs

    def finished(self) -> list[Finished]:
        self._send()
        future = next(self._ended)
        chunk = self._running.pop(future)
        try:
            results, printed = future.result()
        except (self._distributed.KilledWorker, self._distributed.client.CancelledError) as error:
            # The cluster lost them, which says nothing about the runs.
            self._losses[chunk[0]] += 1
            if self._losses[chunk[0]] == _LOST_TASK_TRIES:
                raise StudyError(f"The cluster keeps losing its work: {describe(error)}") from error
            self._waiting.extendleft(reversed(chunk))
            return []
        if printed and self._log:
            with self._log.open("ab") as log:
                log.write(printed)
        ended = list(zip(chunk, results, strict=True))
        for job, result in ended:
            self._seconds[job.spec.algorithm, job.spec.problem] = result.seconds
            job.keep(job.spec, result)
        return ended

    def close(self) -> None:
        with suppress(OSError, TimeoutError):
            self._stack.close()

    def _send(self) -> None:
        if self._client is None:
            self._client = self._connect()
            self._ended = self._distributed.as_completed(loop=self._client.loop)
        if self._address:
            self._workers = max(self._workers, sum(self._client.nthreads().values()))
        while self._waiting and len(self._running) < self.capacity:
            chunk = self._next_chunk()
            arguments = self._study, self._bench, self._limits, [job.spec for job in chunk]
            future = self._client.submit(run_chunk, *arguments, pure=False)
            self._running[future] = chunk
            self._ended.add(future)

    def _next_chunk(self) -> list[Job]:
        chunk, seconds = list[Job](), 0.0
        largest = min(-(-len(self._waiting) // self._workers), _LARGEST_CHUNK)
        while self._waiting and len(chunk) < largest and seconds < _CHUNK_SECONDS:
            chunk.append(self._waiting.popleft())
            spec = chunk[-1].spec
            seconds += self._seconds.get((spec.algorithm, spec.problem), _CHUNK_SECONDS)
        return chunk

    def _connect(self) -> Any:
        try:
            target = self._address or self._stack.enter_context(self._start())
            options = self._options if self._address else {}
            return self._stack.enter_context(
                self._distributed.Client(target, set_as_default=False, **options)
            )
        except (TypeError, ValueError) as error:
            raise InputError(
                "[dask.options]", f"Dask refused them: {describe(error)}", "Correct them."
            ) from error
        except (OSError, RuntimeError) as error:
            raise StudyError(f"The Dask cluster could not be reached: {describe(error)}") from error

    def _start(self) -> Any:
        # Loopback alone is not private on a shared login node, hence TLS.
        quiet = {"silence_logs": logging.CRITICAL, "security": True}
        if self._queue is None:
            web = {
                "dashboard_address": f"{_LOOPBACK}:0",
                "worker_dashboard_address": f"{_LOOPBACK}:0",
            }
            own = {
                "n_workers": self._workers,
                "threads_per_worker": 1,
                "host": _LOOPBACK,
                "protocol": "tls",
            }
            return self._distributed.LocalCluster(
                **(
                    quiet
                    | web
                    | own
                    | {"scheduler_kwargs": {"dashboard": False}}
                    | dict(self._options)
                )
            )
        scheduler = {"dashboard": False, "dashboard_address": f"{_LOOPBACK}:0"}
        scheduler |= self._options.get("scheduler_options", {})
        folder = None
        if self._log:  # It will hold the TLS key, so it is the user's alone.
            folder = str(self._log.parent.absolute() / "dask")
            Path(folder).mkdir(mode=0o700, exist_ok=True)
        own_files = {
            "log_directory": folder,
            "shared_temp_directory": folder,
            "cores": 1,
            "processes": 1,
            "memory": "2GB",
        }
        arguments = [
            "--dashboard-address",
            f"{_LOOPBACK}:0",
            "--no-dashboard",
            *self._options.get("worker_extra_args", ()),
        ]
        options = (
            quiet
            | own_files
            | dict(self._options)
            | {"scheduler_options": scheduler, "worker_extra_args": arguments}
        )
        cluster = getattr(self._queue, _JOB_QUEUES[self._kind])(**options)
        # scale() would not replace workers that reach their wall time.
        cluster.adapt(minimum=1, maximum=self._workers)
        return cluster


def _require(module: str) -> Any:
    try:
        return __import__(module)
    except ImportError:
        fix = 'Install the extra: pip install "dask[distributed]" dask-jobqueue cryptography'
        raise InputError("[dask]", f"it needs the optional package {module}.", fix) from None
