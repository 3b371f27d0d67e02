"""What the system tells of a process. One that has ended tells nothing."""

import re
import signal
from contextlib import suppress
from pathlib import Path

import psutil

# What people and batch systems send, often to every process of a job.
STOPPING = [
    getattr(signal, name)
    for name in ("SIGTERM", "SIGINT", "SIGHUP", "SIGUSR1", "SIGUSR2")
    if hasattr(signal, name)
]


RUNNING, STOPPED, ENDED = psutil.STATUS_RUNNING, psutil.STATUS_STOPPED, psutil.STATUS_ZOMBIE


def state_of(pid: int) -> str:
    with suppress(psutil.Error):
        return psutil.Process(pid).status()
    return ENDED


def handles_sigterm(pid: int) -> bool:
    """Only Linux tells."""
    with suppress(OSError):
        caught = re.search(rb"SigCgt:\s*(\w+)", Path(f"/proc/{pid}/status").read_bytes())
        return bool(caught and int(caught[1], 16) & 1 << (signal.SIGTERM - 1))
    return False


def descendants(pid: int) -> list[int]:
    with suppress(psutil.Error):
        return [x.pid for x in psutil.Process(pid).children(recursive=True)]
    return []


def kill_with_descendants(pid: int) -> None:
    """Where there are no process groups."""
    for each in (*descendants(pid), pid):
        with suppress(psutil.Error):
            psutil.Process(each).kill()


def data_size(pid: int) -> int:
    """The bytes that count towards a memory limit."""
    with suppress(psutil.Error):
        return int(getattr(psutil.Process(pid).memory_info(), "data", 0))
    return 0
