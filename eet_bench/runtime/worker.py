"""A worker process: reads a bench, then answers each run that it is sent."""

import os
import pickle
import signal
import sys
from contextlib import suppress


def _die_with_the_driver(lifeline: int) -> None:
    """Leave a guard that kills this process group when the driver's end of a pipe closes.

    It is a process, not a thread, because a run stuck in C code may hold the interpreter's lock.
    """
    if os.fork() == 0:
        os.closerange(0, 3)
        os.read(lifeline, 1)
        os.killpg(0, signal.SIGKILL)
    os.close(lifeline)


def main() -> None:
    # A batch system signals every process of a job. The driver decides what stops.
    for name in ("SIGTERM", "SIGINT", "SIGUSR1"):
        if hasattr(signal, name):
            signal.signal(getattr(signal, name), lambda *_: None)
    if len(sys.argv) > 1:
        _die_with_the_driver(int(sys.argv[1]))
    if hasattr(os, "register_at_fork"):  # A pool of the user's ends its processes by SIGTERM.
        os.register_at_fork(after_in_child=lambda: signal.signal(signal.SIGTERM, signal.SIG_DFL))
    requests, answers = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)  # Whatever users print goes to the log.

    def answer(message: object) -> None:
        sys.stdout.flush()
        pickle.dump(message, answers)
        answers.flush()

    sys.path[:], memory = pickle.load(requests)
    try:
        bench = pickle.loads(pickle.load(requests))
        bench.check()
    except Exception as error:
        answer(f"{type(error).__name__}: {error}")
        return
    if memory:
        import resource

        resource.setrlimit(resource.RLIMIT_DATA, (memory, memory))
    answer("")
    with suppress(EOFError, BrokenPipeError):
        while True:
            answer(bench.execute(pickle.load(requests)))


if __name__ == "__main__":
    main()
