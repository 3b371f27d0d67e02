"""Calls a function in a process in which nothing of the user's has run.

A new Python takes a second to start. So one is kept, which only ever imports libraries, and each
call is made in a fork of it. Where there is no fork, the calls of one study share a process.
"""

import atexit
import math
import os
import pickle
import signal
import sys
import tempfile
import threading
from collections.abc import Callable
from contextlib import suppress
from importlib import import_module
from pathlib import Path
from types import ModuleType
from typing import IO, Any, NamedTuple, TypeVar

import numpy as np

from eet_bench.execution.worker_process import WorkerProcess
from eet_bench.model.errors import describe
from eet_bench.optimizers.program import steady_environment
from eet_bench.usercode.dependencies import is_library

CAN_FORK = hasattr(os, "fork")
T = TypeVar("T")


class NoAnswerError(Exception):
    """The call raised, or its process died or ran out of time."""


class _Call(NamedTuple):
    function: Callable[..., Any]  # One of ours. It gets what is in the parcel, then the arguments.
    parcel: bytes
    arguments: tuple[object, ...]
    seconds: float
    folder: Path
    path: list[str]
    environment: dict[str, str]


class CleanRoom:
    def __init__(self) -> None:
        self._is_shut = False
        self._forget()

    def _forget(self) -> None:
        self._process: WorkerProcess | None = None
        self._lock = threading.Lock()

    def call(
        self, function: Callable[..., Any], parcel: bytes, *arguments: object, seconds: float
    ) -> Any:
        surroundings = Path.cwd(), sys.path, steady_environment()
        with self._lock:
            try:
                answer = self._ready().ask(
                    _Call(function, parcel, arguments, seconds, *surroundings)
                )
            except BaseException:  # Its answer would be taken for that of the next call.
                self.close()
                raise
            if answer is None:
                self.close()
        outcome, trouble = answer or (None, "its process died")
        if trouble:
            raise NoAnswerError(trouble)
        return outcome

    def warm_up(self, module: str) -> None:
        """Have it start, and import one of our modules, while the caller is busy."""

        def start() -> None:
            with suppress(NoAnswerError, OSError):
                self.call(_import, pickle.dumps(module), seconds=0)

        if CAN_FORK and not self._is_alive and not self._lock.locked():
            threading.Thread(target=start, daemon=True).start()

    def interrupt(self) -> None:
        """End the call in flight, if there is one. Safe from any thread."""
        if self._lock.locked():
            self.close()

    def close(self) -> None:
        """The next call starts another process."""
        if process := self._process:
            process.kill()

    def shut(self) -> None:
        """Close it for good. Safe from any thread."""
        self._is_shut = True
        self.close()

    @property
    def _is_alive(self) -> bool:
        return not (self._process is None or self._process.ended.is_set())

    def _ready(self) -> WorkerProcess:
        if self._is_shut:
            raise NoAnswerError("the study has stopped")
        if self._process is None or not self._is_alive:
            self._process = WorkerProcess(lambda _: None)
            self._process.ask((sys.path, None, None), b"")
        return self._process


SHARED = CleanRoom()
atexit.register(SHARED.close)
if CAN_FORK:
    os.register_at_fork(after_in_child=SHARED._forget)


def serve(requests: IO[bytes], answer: Callable[..., None]) -> None:
    """In the kept process."""
    with suppress(EOFError, BrokenPipeError):
        while True:
            call = pickle.load(requests)
            outcome, trouble, imported = _make_in_a_fork(call) if CAN_FORK else _make(call)
            answer(outcome, trouble)
            for name in imported:  # So that later forks have them.
                with suppress(Exception):
                    import_module(name)


def _import(module: str) -> None:
    import_module(module)


def in_a_fork(function: Callable[[], T]) -> tuple[T | None, int]:
    """Return what it gives, or None if its process died; and that process's exit code."""
    with tempfile.TemporaryFile() as file:  # A pipe would stay open in whatever the call starts.
        if (child := os.fork()) == 0:
            try:
                np.random.seed()  # noqa: NPY002 (as in a new process)
                pickle.dump(function(), file)
                file.flush()
                sys.stdout.flush()
                os._exit(0)
            finally:
                os._exit(1)
        code = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
        file.seek(0)
        try:
            return pickle.load(file), code
        except (EOFError, pickle.UnpicklingError):
            return None, code


def _make_in_a_fork(call: _Call) -> tuple[Any, str, list[str]]:
    def make_in_time() -> tuple[Any, str, list[str]]:
        signal.alarm(math.ceil(call.seconds))
        return _make(call)

    with suppress(OSError):
        if made := in_a_fork(make_in_time)[0]:
            return made
    return None, "its process died or ran out of time", []


def _make(call: _Call) -> tuple[Any, str, list[str]]:
    """Return the outcome, what went wrong, and the libraries that were imported."""
    before, outcome, trouble = set(sys.modules), None, ""
    try:
        os.chdir(call.folder)
        sys.path[:] = call.path
        os.environ.clear()
        os.environ.update(call.environment)
        outcome = call.function(pickle.loads(call.parcel), *call.arguments)
    except (Exception, SystemExit) as error:
        trouble = describe(error)
    new = ((name, x) for name, x in list(sys.modules.items()) if name not in before)
    return (
        outcome,
        trouble,
        [name for name, x in new if isinstance(x, ModuleType) and is_library(x)],
    )
