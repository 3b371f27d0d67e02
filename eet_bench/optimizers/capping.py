"""Cutting off a Python function once a tuning has no more use for its run."""

import _thread
import inspect
import signal
import sys
import threading
import time
import traceback
from collections.abc import Callable
from itertools import takewhile
from types import FrameType

from eet_bench.model.runs import RunFailedError

_TICK_SECONDS = 0.005


class _CapReached(BaseException):
    """Not an Exception, so that the function's own handlers let it through."""


def within(seconds: float, call: Callable[[], object]) -> object:
    """Cut the call off after so much CPU time. Where no signal can do that, it runs to its end."""
    if sys.platform == "win32" or threading.current_thread() is not threading.main_thread():
        return call()
    here, deadline = inspect.currentframe(), time.process_time() + seconds
    ended, is_armed = threading.Event(), True

    def watch() -> None:  # A timer of the system would make the CPU clock coarse.
        while not ended.wait(max(deadline - time.process_time(), _TICK_SECONDS)):
            if time.process_time() >= deadline:
                _thread.interrupt_main(signal.SIGPROF)

    def interrupt(_: int, frame: FrameType | None) -> None:
        nonlocal is_armed
        # A module that is half imported would spoil the runs that follow.
        callers = takewhile(lambda x: x[0] is not here, traceback.walk_stack(frame))
        if is_armed and not any("importlib" in x.f_code.co_filename for x, _ in callers):
            is_armed = False
            raise _CapReached

    watcher, earlier = threading.Thread(target=watch), signal.signal(signal.SIGPROF, interrupt)
    try:
        try:
            watcher.start()
            return call()
        finally:
            is_armed = False
    except _CapReached:
        raise RunFailedError("", status="capped") from None
    finally:
        ended.set()
        watcher.join()
        signal.signal(signal.SIGPROF, earlier)
