"""What runs print. It reaches the disk through the driver, so a full disk fails no run."""

import os
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, redirect_stderr, redirect_stdout, suppress
from pathlib import Path
from typing import Any, BinaryIO, TextIO

from eet_bench.store.journal import cannot_write

Write = Callable[[bytes], object]
_FIRST_BYTES, _LAST_BYTES = 48_000, 16_000  # Of each run.
_LARGEST_LOG = 20_000_000
_FULL = b"\n[This log is full. `eet replay` shows all that a run prints.]\n"


class Log:
    """A file of bounded size. Without a path, the standard error."""

    def __init__(self, path: Path | None) -> None:
        self._path, self._lock = path, threading.Lock()
        self._file: BinaryIO | None = None

    def write(self, text: bytes) -> None:
        if self._path is None:
            with suppress(OSError):
                os.write(2, text)
            return
        try:
            with self._lock:
                self._file = self._file or self._path.open("ab")
                if (room := _LARGEST_LOG - self._file.tell()) > 0:
                    self._file.write(text if len(text) < room else text[:room] + _FULL)
                    self._file.flush()
        except OSError as error:
            raise cannot_write(self._path, error) from error

    def close(self) -> None:
        with self._lock, suppress(OSError):  # Writing has reported that.
            file, self._file = self._file, None
            if file:
                file.close()


class Excerpt:
    """Passes on the start of each run's output as it comes, and its end once that is known."""

    def __init__(self, write: Write) -> None:
        self._write, self._lock = write, threading.Lock()
        self._size, self._last = 0, b""

    def add(self, text: bytes) -> None:
        with self._lock:
            room = max(_FIRST_BYTES - self._size, 0)
            self._size += len(text)
            self._last = (self._last + text[room:])[-_LAST_BYTES:]
            if room:
                self._write(text[:room])

    def end_run(self) -> None:
        with self._lock:
            last, left_out = self._last, self._size - _FIRST_BYTES - len(self._last)
            self._size, self._last = 0, b""
            if left_out > 0:
                last = f"\n[{left_out:,} bytes are left out.]\n".encode() + last
            if last:
                self._write(last)


class _StandIn:
    """Takes what is written to a standard stream, and is that stream in all else."""

    def __init__(self, stream: TextIO, add: Write) -> None:
        self._stream, self._add, self.has_ended = stream, add, False

    def write(self, text: str) -> int:
        if self.has_ended:  # Something, such as a logger, has kept it.
            return self._stream.write(text)
        self._add(text.encode(errors="replace"))
        return len(text)

    def __getattr__(self, name: str) -> Any:
        return getattr(object.__getattribute__(self, "_stream"), name)


@contextmanager
def printing_to(log: Log) -> Iterator[None]:
    """Send what Python prints during a run in this process to the log, once the run has ended."""
    held = list[bytes]()
    excerpt = Excerpt(held.append)
    out, errors = (_StandIn(x, excerpt.add) for x in (sys.stdout, sys.stderr))
    try:
        with redirect_stdout(out), redirect_stderr(errors):
            yield
    finally:
        out.has_ended = errors.has_ended = True
        excerpt.end_run()
        if held:
            log.write(b"".join(held))
