"""Where runs happen: in the calling process, or in supervised workers under joblib."""

import random
import threading
from collections.abc import Callable, Generator, Sequence
from pathlib import Path
from queue import LifoQueue
from typing import Protocol

import numpy as np

from eet_bench.adapters.bench import Bench
from eet_bench.model.errors import InputError, describe
from eet_bench.model.runs import RunResult, RunSpec
from eet_bench.runtime.supervision import Limits, Worker

Keep = Callable[[int, RunResult], None]

_GRACE_SECONDS = 0.2


class Executor(Protocol):
    def run(self, specs: Sequence[RunSpec], keep: Keep) -> Generator[int, None, None]:
        """Call `keep(index, result)` the moment each run ends, in any thread; then yield index."""

    def close(self) -> None: ...


class InProcess:
    def __init__(self, bench: Bench) -> None:
        self._bench = bench

    def run(self, specs: Sequence[RunSpec], keep: Keep) -> Generator[int, None, None]:
        python_state, numpy_state = random.getstate(), np.random.get_state()  # noqa: NPY002
        try:
            for index, spec in enumerate(specs):
                keep(index, self._bench.execute(spec))
                yield index
        finally:
            random.setstate(python_state)
            np.random.set_state(numpy_state)  # noqa: NPY002

    def close(self) -> None:
        pass


def pickled(bench: Bench) -> bytes:
    import cloudpickle

    try:
        return bytes(cloudpickle.dumps(bench))
    except Exception as error:
        what = f"a generator or a problem cannot be sent to a worker: {describe(error)}."
        fix = "Open files and locks inside the function, or use n_jobs=1 without a timeout."
        raise InputError("n_jobs", what, fix) from error


class Supervised:
    """joblib's threads hand runs to worker processes.

    Its own process pool cannot time one task out, or say which task killed a worker.
    """

    def __init__(self, bench: Bench, jobs: int, limits: Limits, log: Path | None) -> None:
        from joblib import Parallel

        payload = pickled(bench)
        self._workers = [Worker(payload, limits, log) for _ in range(jobs)]
        self._idle: LifoQueue[Worker] = LifoQueue()  # The last used is already warm.
        for worker in self._workers:
            self._idle.put(worker)
        self._stopping = threading.Event()
        self._parallel = Parallel(
            jobs, backend="threading", batch_size=1, return_as="generator_unordered"
        )

    def run(self, specs: Sequence[RunSpec], keep: Keep) -> Generator[int, None, None]:
        from joblib import delayed

        def one(index: int) -> int:
            worker = self._idle.get()
            try:
                result = worker.run(specs[index])
            finally:
                self._idle.put(worker)
            # A signal to the whole job may fell a run just before it reaches the driver.
            grace = _GRACE_SECONDS if "killed by SIG" in result.error else 0
            if not (result.failed and self._stopping.wait(grace)):
                keep(index, result)
            return index

        yield from self._parallel(delayed(one)(index) for index in range(len(specs)))

    def close(self) -> None:
        self._stopping.set()
        for worker in self._workers:
            worker.close()
