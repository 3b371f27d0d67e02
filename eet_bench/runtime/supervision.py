"""One warm worker process, watched so that a crash or a hang costs a single run."""

import os
import pickle
import signal
import subprocess
import sys
import threading
import time
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from eet_bench.adapters.optimizers.program import how_it_ended
from eet_bench.model.errors import StudyError
from eet_bench.model.runs import RunResult, RunSpec

_POSIX = os.name == "posix"
_THREAD_LIMITS = ("OMP", "OPENBLAS", "MKL", "BLIS", "NUMEXPR", "NUMBA")
_LOST = (EOFError, OSError, ValueError, pickle.UnpicklingError)


@dataclass(frozen=True, slots=True, kw_only=True)
class Limits:
    timeout: float | None = None  # Seconds.
    memory: int | None = None  # Bytes.


class Worker:
    def __init__(self, bench: bytes, limits: Limits, log: Path | None) -> None:
        self._bench, self._limits, self._log = bench, limits, log
        self._process: subprocess.Popen[bytes] | None = None
        self._lifeline: int | None = None
        self._lock = threading.Lock()
        self._closed = False

    def run(self, spec: RunSpec) -> RunResult:
        """A crash is tried once more, since it may have been the machine's fault."""
        result = self._attempt(spec)
        return self._attempt(spec) if result.status == "crashed" else result

    def close(self) -> None:
        """Safe from any thread. A run in flight ends, and no other starts."""
        self._closed = True
        self._kill()

    def _attempt(self, spec: RunSpec) -> RunResult:
        process = self._process or self._start()
        expired = False

        def expire() -> None:
            nonlocal expired
            expired = True
            self._kill()

        timer = threading.Timer(self._limits.timeout, expire) if self._limits.timeout else None
        started = time.perf_counter()
        try:
            if timer:
                timer.start()
            answer = _exchange(process, spec)
        except _LOST:
            answer = None
        finally:
            if timer:
                timer.cancel()
                timer.join()
        if isinstance(answer, RunResult):
            return answer
        seconds = time.perf_counter() - started
        self._kill()
        if expired:
            error = f"It passed the timeout of {self._limits.timeout:g} s."
            return RunResult(status="timeout", seconds=seconds, error=error)
        return RunResult(status="crashed", seconds=seconds, error=how_it_ended(process.wait()))

    def _start(self) -> "subprocess.Popen[bytes]":
        threads = {f"{library}_NUM_THREADS": "1" for library in _THREAD_LIMITS}
        with self._lock:
            if self._closed:
                raise StudyError("The study is stopping.")
            theirs: list[int] = []
            if _POSIX:
                lifeline, self._lifeline = os.pipe()
                theirs.append(lifeline)
            log = None if self._log is None else self._log.open("ab")
            self._process = process = subprocess.Popen(
                # By path and with -P, so that no file of the user's can shadow a module.
                [
                    sys.executable,
                    "-P",
                    str(Path(__file__).with_name("worker.py")),
                    *map(str, theirs),
                ],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=log,
                pass_fds=theirs,
                start_new_session=_POSIX,
                env=os.environ | threads | {"VECLIB_MAXIMUM_THREADS": "1", "PYTHONHASHSEED": "0"},
            )
            for descriptor in theirs:
                os.close(descriptor)
            if log:
                log.close()
        try:
            problem = _exchange(process, (sys.path, self._limits.memory), self._bench)
        except _LOST:
            self._kill()
            problem = how_it_ended(process.wait())
        if problem:
            raise StudyError(f"A worker process could not start. {problem}")
        return process

    def _kill(self) -> None:
        with self._lock:
            process, self._process = self._process, None
            if process is None:
                return
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(process.pid, signal.SIGKILL) if _POSIX else process.kill()
            process.wait()
            if self._lifeline is not None:
                os.close(self._lifeline)
                self._lifeline = None
            for pipe in (process.stdin, process.stdout):
                with suppress(OSError):
                    assert pipe is not None
                    pipe.close()


def _exchange(process: "subprocess.Popen[bytes]", *messages: object) -> object:
    assert process.stdin is not None
    assert process.stdout is not None
    for message in messages:
        pickle.dump(message, process.stdin)
    process.stdin.flush()
    return pickle.load(process.stdout)
