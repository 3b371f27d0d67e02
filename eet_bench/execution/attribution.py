"""Whose fault was it? A run counts only if nothing outside it can have shaped its result."""

import errno
import os
import re
import shutil
import tempfile
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass

from eet_bench.model.errors import StudyError
from eet_bench.model.runs import RunResult, RunSpec

_MOST_TRIES = 3
_LEAST_ROOM = 100_000  # Bytes. A disk with less is full.

# What wrappers and users' code say of a kill. Their text is all that comes through them.
_KILLED = re.compile(
    r"died with <Signals\.SIG(KILL|TERM|INT|HUP|USR[12])"
    r"|exit status (129|130|137|143|-9|-15)\b"  # As shells pass those signals on.
    r"|(^|\d )(Killed|Terminated)($|  )"  # What a shell prints of its child.
    r"|BrokenProcessPool|TerminatedWorkerError",
    re.MULTILINE,
)
_NO_MEMORY = re.compile(r"MemoryError|bad_alloc|Cannot allocate memory")
_MACHINE_FAULTS = [
    os.strerror(getattr(errno, name))
    for name in ("ENOSPC", "EDQUOT", "ESTALE", "EIO", "ENFILE")
    if hasattr(errno, name)
] + ["No usable temporary directory"]


@dataclass(frozen=True, slots=True)
class Try:
    """How a run is to be attempted."""

    fresh: bool = False  # In a process that no other run has used.
    alone: bool = False  # While no other run takes memory on this machine.
    last: bool = False


@dataclass(slots=True)
class Attempt:
    result: RunResult
    signaled: bool = False  # Its worker was told to stop, and so its programs may have been.
    mistimed: bool = False  # It was suspended, and the clock matters to it.
    used: bool = False  # Its process had made other runs,
    bloated: bool = False  # which left memory behind.
    # Until this time, a signal may yet show that its programs had been told to stop.
    doubtful_until: float = 0.0
    signaled_since: Callable[[], bool] = bool


_FIRST = Try()


class Judge:
    def __init__(self) -> None:
        self._killers: set[str] = set()  # Algorithms whose wrappers kill their own solvers.

    def undisturbed(self, spec: RunSpec, attempt: Callable[[RunSpec, Try], Attempt]) -> Attempt:
        """Attempts a run until the outcome is its own. What every try has is its own doing."""
        made, tries = attempt(spec, _FIRST), 1
        while tries < self._tries_deserved(spec, made):
            tries += 1
            last, killed = tries == _MOST_TRIES, _was_killed(made.result)
            how = Try(
                fresh=killed or made.result.failed,
                alone=last and killed and not made.signaled,
                last=last,
            )
            made = attempt(spec, how)
        if made.mistimed:
            raise StudyError(
                f"{name_of(spec)} was suspended on each of {tries} tries, and its result depends "
                "on the clock. Resume the study where jobs are not suspended."
            )
        if made.result.error and not made.result.failed:
            self._killers.add(spec.algorithm)
        return made

    def _tries_deserved(self, spec: RunSpec, made: Attempt) -> int:
        if made.signaled or made.mistimed:
            return _MOST_TRIES
        if not (result := made.result).failed:
            # It has a result, and yet an error, if a wrapper went on when its solver was killed.
            return _MOST_TRIES if result.error and spec.algorithm not in self._killers else 1
        _require_sound_machine(spec, result)
        if _was_killed(result):
            return _MOST_TRIES
        inherited = made.bloated or (made.used and _NO_MEMORY.search(result.error))
        return 2 if result.status == "crashed" or inherited else 1


def _was_killed(result: RunResult) -> bool:
    return result.killed or bool(_KILLED.search(result.error))


def _require_sound_machine(spec: RunSpec, failed: RunResult) -> None:
    if fault := machine_fault(failed.error):
        raise StudyError(
            f"{name_of(spec)} failed through a fault of the machine: {fault}. It is not counted, "
            "and the runs stored so far are safe. Put that right, and the same command resumes."
            f"\n\n{failed.error.rstrip()}"
        )


def machine_fault(error: object) -> str:
    """Return what is wrong with the machine, if that may explain an error.

    The disks are looked at first, since a program may fail for lack of room without a word.
    """
    for folder in (os.curdir, os.environ.get("TMPDIR"), tempfile.tempdir):
        with suppress(OSError):
            usage = shutil.disk_usage(folder or os.curdir)
            if folder and usage.total and usage.free < _LEAST_ROOM and os.access(folder, os.W_OK):
                return f"the disk of {os.path.realpath(folder)} is full"
    return next((text for text in _MACHINE_FAULTS if text in str(error)), "")


def name_of(spec: RunSpec) -> str:
    place = f" on {spec.problem}" if spec.problem else ""
    return f"Run {spec.run} of '{spec.algorithm}'{place}"
