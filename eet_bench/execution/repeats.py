"""Makes runs again, and watches what they leave behind: in memory, and in files."""

import os
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import cache
from itertools import chain, islice
from pathlib import Path
from typing import Any

from eet_bench.execution.loaded_code import LoadedCode
from eet_bench.execution.precautions import Precautions
from eet_bench.model.runs import RunResult, RunSpec
from eet_bench.optimizers.program import Program
from eet_bench.store.folder import holds_study

_MOST_FILES = 10_000  # That are looked at beside a program.


@dataclass(frozen=True, slots=True, kw_only=True)
class Repeat:
    results: list[RunResult]
    changed_state: bool  # Some variable of the user's code is not as it was before the runs.
    started_a_program: bool
    # Files that were written during the study, and that the runs have read, or may have.
    shared_files: list[str]
    updated_a_file: bool  # The runs read one of those, and then wrote to it.


def repeat(
    code: LoadedCode, specs: Sequence[RunSpec], precautions: Precautions, began: float
) -> Repeat:
    """Make these runs of one algorithm in this process. `began` is when the study did."""
    cell = specs[0].algorithm, specs[0].problem
    optimizer, before = code.algorithms[cell[0]].optimizer, code.state(*cell)
    with (watch := _file_watch()).files_read() as read:
        results = [code.execute(spec, precautions) for spec in specs]
    suspects = dict.fromkeys(read)
    if watch.saw_a_program:  # What that reads cannot be seen from here.
        folder = optimizer.folder if isinstance(optimizer, Program) else Path.cwd()
        suspects |= dict.fromkeys(_files_near(folder))
    shared = [x for x in suspects if _is_data(x) and _was_written_since(x, began)]
    return Repeat(
        results=results,
        changed_state=code.state(*cell) != before,
        started_a_program=watch.saw_a_program,
        shared_files=shared,
        updated_a_file=any(read.get(x) for x in shared),
    )


class _FileWatch:
    """Hears of every file that Python opens. Such a hook cannot be removed, only left idle."""

    def __init__(self) -> None:
        self._accesses: list[tuple[object, bool]] | None = None  # A file, and whether it was read.
        self.saw_a_program = False
        sys.addaudithook(self._hear)

    @contextmanager
    def files_read(self) -> Iterator[dict[str, bool]]:
        """Give the files that are read before they are written, each with whether it then is."""
        read, written, self._accesses = dict[str, bool](), set(), []
        self.saw_a_program = False
        try:
            yield read
        finally:
            accesses, self._accesses = self._accesses, None
        for file, was_read in accesses:
            if isinstance(file, str | os.PathLike):
                path = str(Path(file).absolute())
                if not was_read:
                    written.add(path)
                elif path not in written:
                    read[path] = False
        read |= dict.fromkeys(written & read.keys(), True)

    def _hear(self, event: str, arguments: tuple[Any, ...]) -> None:
        if self._accesses is None:
            return
        if event == "open":
            file, _, flags = arguments
            self._accesses.append((file, not flags & (os.O_WRONLY | os.O_TRUNC | os.O_EXCL)))
        elif event == "os.rename":
            self._accesses.append((arguments[1], False))
        elif event == "sqlite3.connect":
            self._accesses.append((arguments[0], True))
        elif event in ("subprocess.Popen", "os.system"):
            self.saw_a_program = True


_file_watch = cache(_FileWatch)


def _files_near(folder: Path) -> Iterator[str]:
    near = islice(chain(folder.glob("*"), folder.glob("*/*")), _MOST_FILES)
    return (str(x.absolute()) for x in near if not holds_study(x.parent))


def _is_data(path: str) -> bool:
    """Leave out what the system tells of itself, and code that Python has cached."""
    return not (path.startswith(("/proc/", "/sys/")) or "__pycache__" in path)


def _was_written_since(path: str, moment: float) -> bool:
    with suppress(OSError):
        return Path(path).is_file() and Path(path).stat().st_mtime >= moment
    return False
