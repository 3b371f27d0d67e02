"""One worker process, from the driver's side: its pipes, its signals and its end."""

import os
import pickle
import shutil
import signal
import subprocess
import sys
import threading
import time
from contextlib import suppress
from pathlib import Path
from typing import Any

from eet_bench.execution.processes import STOPPING, kill_with_descendants
from eet_bench.execution.run_log import Excerpt, Write
from eet_bench.model.errors import StudyError
from eet_bench.optimizers.program import steady_environment
from eet_bench.problems.clock import HARNESS_PROCESSES
from eet_bench.usercode.pools import unused_folder

_POSIX = os.name == "posix"
_LOST = (EOFError, OSError, ValueError, pickle.UnpicklingError)
_DRAIN_SECONDS = 1.0  # A process that has left the group may hold the pipe for ever.


class WorkerProcess:
    def __init__(self, write: Write) -> None:
        self.output = Excerpt(write)
        self.trouble: StudyError | None = None  # With the log.
        self.ended = threading.Event()
        self._signaled_at = self._continued_at = -1.0
        self._lock, self._scratch = threading.Lock(), unused_folder()
        self._lifeline = self._witness = None
        theirs: list[int] = []
        if _POSIX:
            (lifeline, self._lifeline), (self._witness, witness) = os.pipe(), os.pipe()
            os.set_blocking(self._witness, False)
            theirs = [lifeline, witness]
        script = Path(__file__).with_name("worker.py")
        try:
            self._process = subprocess.Popen(
                # By path and with -P, so that no file of the user's can shadow a module.
                [
                    sys.executable,
                    "-P",
                    *map(str, (script, self._scratch, *(theirs or [os.getpid()]))),
                ],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.PIPE,
                pass_fds=theirs,
                start_new_session=_POSIX,
                env=steady_environment(),
            )
        finally:
            for descriptor in theirs:
                os.close(descriptor)
        self.pid = self._process.pid
        HARNESS_PROCESSES.add(self.pid)
        self._reader = threading.Thread(target=self._read_output, daemon=True)
        self._reader.start()

    def ask(self, *messages: object) -> Any:
        """Its answer, or None if it died first."""
        requests, answers = self._process.stdin, self._process.stdout
        assert requests is not None
        assert answers is not None
        try:
            for message in messages:
                pickle.dump(message, requests)
            requests.flush()
            return pickle.load(answers)
        except _LOST:
            return None

    @property
    def exit_code(self) -> int | None:
        return self._process.poll()

    def signaled_since(self, moment: float) -> bool:
        """Whether it was told to stop. A signal is dated when it is first heard of."""
        self.listen()
        return self._signaled_at >= moment

    def continued_since(self, moment: float) -> bool:
        self.listen()
        return self._continued_at >= moment

    def kill(self) -> int:
        """With all that it has started. Safe from any thread, and more than once."""
        self.listen()
        with self._lock:
            if not self.ended.is_set():
                self.ended.set()
                with suppress(ProcessLookupError, PermissionError):
                    os.killpg(self.pid, signal.SIGKILL) if _POSIX else kill_with_descendants(
                        self.pid
                    )
                self._process.wait()
                self._clear_up()
        return self._process.returncode

    def _clear_up(self) -> None:
        HARNESS_PROCESSES.discard(self.pid)
        for descriptor in filter(None, (self._lifeline, self._witness)):
            os.close(descriptor)
        self._lifeline = self._witness = None
        for pipe in filter(None, (self._process.stdin, self._process.stdout)):
            with suppress(OSError):
                pipe.close()
        self._reader.join(_DRAIN_SECONDS)
        shutil.rmtree(self._scratch, ignore_errors=True)

    def listen(self) -> None:
        with self._lock:
            if self._witness is None:
                return
            try:
                numbers = set(os.read(self._witness, 65536))
            except BlockingIOError:
                return
            if numbers.intersection(STOPPING):
                self._signaled_at = time.monotonic()
            if signal.SIGCONT in numbers:
                self._continued_at = time.monotonic()

    def _read_output(self) -> None:
        assert self._process.stderr is not None
        with self._process.stderr as pipe:
            while text := os.read(pipe.fileno(), 65536):
                try:
                    self.output.add(text)
                except StudyError as error:  # Reading goes on, or the run would block.
                    self.trouble = error
        with suppress(StudyError):
            self.output.end_run()
