"""A worker process: reads a study's code, then answers each run that it is sent.

If it gets no code, it serves a clean room.
"""

import os
import pickle
import shutil
import signal
import sys
import threading
from contextlib import suppress

from eet_bench.execution.processes import STOPPING


def _report_signals(witness: int) -> None:
    """The driver decides what stops. It is told even if the user's code sets its own handler."""
    for number in STOPPING:
        signal.signal(number, lambda *_: None)
    os.set_blocking(witness, False)
    signal.set_wakeup_fd(witness, warn_on_full_buffer=False)


def _leave_guard(lifeline: int, scratch: str) -> int:
    """It kills this process group when the driver's end of a pipe closes.

    It is a process, not a thread, because a run stuck in C code may hold the interpreter's lock.
    """
    if (guard := os.fork()) == 0:
        signal.signal(signal.SIGCONT, lambda *_: None)  # So that it is reported too.
        os.closerange(0, 3)
        os.read(lifeline, 1)
        shutil.rmtree(scratch, ignore_errors=True)
        os.killpg(0, signal.SIGKILL)
    os.close(lifeline)
    return guard


def _end_with(driver: int) -> None:
    """Windows has no process groups, so there a thread is the guard."""
    import psutil

    with suppress(psutil.Error):
        psutil.Process(driver).wait()
    for process in (*psutil.Process().children(recursive=True), psutil.Process()):
        with suppress(psutil.Error):
            process.kill()


def _disown(descriptors: list[int]) -> None:
    """In a process that the user's code has forked, such as one of a pool."""
    signal.set_wakeup_fd(-1)
    signal.signal(signal.SIGTERM, signal.SIG_DFL)  # That is how a pool ends it.
    nothing = os.open(os.devnull, os.O_RDWR)
    while descriptors:  # Or the driver would wait for it, once the worker is dead.
        os.dup2(nothing, descriptors.pop(), inheritable=False)
    os.close(nothing)


def _work_of_children() -> int:
    """A number that grows with each process that this one has waited for."""
    if os.name != "posix":
        return 0
    import resource

    return resource.getrusage(resource.RUSAGE_CHILDREN).ru_minflt


def _in_isolation(parcel: bytes, *arguments: object) -> object:
    """Make a run in a fork that loads the user's code anew. If that dies, so does this process."""
    from eet_bench.execution.clean_room import in_a_fork
    from eet_bench.usercode.loading import forget_user_modules

    def execute() -> object:
        forget_user_modules()
        return pickle.loads(parcel).execute(*arguments)

    result, exit_code = in_a_fork(execute)
    if result is None:
        if exit_code < 0:
            with suppress(OSError):  # SIGKILL has no handler to reset.
                signal.signal(-exit_code, signal.SIG_DFL)
            os.kill(os.getpid(), -exit_code)
        os._exit(exit_code)
    return result


def main() -> None:
    scratch, guard = sys.argv[1], 0
    if os.name == "posix":
        lifeline, witness = map(int, sys.argv[2:])
        os.set_inheritable(witness, False)
        _report_signals(witness)
        guard = _leave_guard(lifeline, scratch)
    else:
        threading.Thread(target=_end_with, args=(int(sys.argv[2]),), daemon=True).start()
    requests, answers = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)  # Whatever users print goes to the log.
    if guard:
        own = [requests.fileno(), answers.fileno()]
        os.register_at_fork(after_in_child=lambda: _disown(own))

    def answer(*message: object) -> None:
        sys.stdout.flush()
        pickle.dump(message, answers)
        answers.flush()

    sys.path[:], memory, precautions = pickle.load(requests)
    try:
        from eet_bench.usercode import pools

        pools.use_folder(scratch)
        if not (parcel := pickle.load(requests)):
            from eet_bench.execution.clean_room import serve

            answer("", guard)
            serve(requests, answer)
            return
        code = pickle.loads(parcel)
        code.warm_up()
    except Exception as error:
        answer(f"{type(error).__name__}: {error}", guard)
        return
    if memory:
        import resource

        resource.setrlimit(resource.RLIMIT_DATA, (memory, memory))
    answer("", guard)
    work = _work_of_children()
    with suppress(EOFError, BrokenPipeError):
        while True:
            spec = pickle.load(requests)
            if spec.algorithm in precautions.isolated and hasattr(os, "fork"):
                result = _in_isolation(parcel, spec, precautions)
            else:
                result = code.execute(spec, precautions)
            before, work = work, _work_of_children()
            answer(result, work != before)


if __name__ == "__main__":
    main()
