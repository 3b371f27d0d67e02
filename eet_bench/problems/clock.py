"""CPU time: of this process, and of all that a run starts."""

import ctypes
import os
import sys
import time
from contextlib import suppress
from typing import Self

import psutil

HARNESS_PROCESSES: set[int] = set()  # Children of this process that are no part of any run.
_SET_CHILD_SUBREAPER = 36  # From linux/prctl.h.

_started_on_windows: list[str] = []  # There the time of a process is lost when it ends.

if sys.platform == "win32":
    _STARTS = ("_winapi.CreateProcess", "os.system")
    sys.addaudithook(lambda event, _: event in _STARTS and _started_on_windows.append(event))

    def cpu_time() -> float:
        return time.process_time()

else:
    import resource

    def cpu_time() -> float:
        """Return the time of this process, and of the programs that it has waited for."""
        children = resource.getrusage(resource.RUSAGE_CHILDREN)  # os.times has only hundredths.
        return time.process_time() + children.ru_utime + children.ru_stime


class Descendants:
    """The CPU time that `cpu_time` misses: of pools that live on, and of children left behind.

    Looking takes milliseconds, so it is done before and after a run, and not during it.
    """

    def __init__(self) -> None:
        self.seconds = 0.0
        self.were_seen = False
        self.some_were_lost = False

    def __enter__(self) -> Self:
        _started_on_windows.clear()
        _adopt_orphans(adopt=True)
        family = _family()
        # One that is still at work belongs to an earlier run.
        self._busy = {x for x, (status, _) in family.items() if status == psutil.STATUS_RUNNING}
        self._before = {x: seconds for x, (_, seconds) in family.items()}
        return self

    def __exit__(self, *_: object) -> None:
        family = _family()
        _adopt_orphans(adopt=False)
        # Those that were waited for since are now in `cpu_time`, with their earlier time as well.
        self.seconds = sum(x for pid, (_, x) in family.items() if pid not in self._busy)
        self.seconds -= sum(x for pid, x in self._before.items() if pid not in self._busy)
        self.were_seen = any(x != self._before.get(pid) for pid, (_, x) in family.items())
        self.some_were_lost = len(_started_on_windows) > len(family.keys() - self._before.keys())
        for pid in (x for x, (status, _) in family.items() if status == psutil.STATUS_ZOMBIE):
            if pid not in self._before and sys.platform != "win32":
                with suppress(ChildProcessError):  # Or a long study would run out of process ids.
                    os.waitpid(pid, os.WNOHANG)


def _family() -> dict[int, tuple[str, float]]:
    """Return each descendant's status, and its time with that of the children it waited for."""
    family: dict[int, tuple[str, float]] = {}
    for process in psutil.Process().children(recursive=True):
        with suppress(psutil.Error):
            if HARNESS_PROCESSES.isdisjoint(x.pid for x in (process, *process.parents())):
                family[process.pid] = process.status(), sum(process.cpu_times()[:4])
    return family


def _adopt_orphans(*, adopt: bool) -> None:
    """Become the parent of a descendant whose own parent ends. Only Linux allows that."""
    if sys.platform == "linux":
        ctypes.CDLL(None).prctl(_SET_CHILD_SUBREAPER, *map(ctypes.c_ulong, (adopt, 0, 0, 0)))
