"""Large inputs: a million-row CSV, a store of a million runs, and a thousand workers."""

import heapq
import random
import subprocess
import sys
import tempfile
from collections.abc import Generator, Sequence
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

import eet_bench as eet
from benchmarks.generators import best_time
from eet_bench.api.conducting import conduct
from eet_bench.api.running import Session
from eet_bench.model.runs import RunResult, RunSpec
from eet_bench.runtime.driver import Driver
from eet_bench.runtime.executors import Keep

SIZES = (10**5, 10**6)
_MEASURED = """
import time, eet_bench as eet, eet_bench.api.comparing, pandas
def megabytes(field):
    return next(int(line.split()[1]) / 1e3 for line in open("/proc/self/status") if field in line)
before, started = megabytes("VmRSS"), time.perf_counter()
{}
print(f"{{time.perf_counter() - started:.1f}} s | {{megabytes('VmHWM') - before:.0f}} MB", end="")
"""


def in_a_new_process(statement: str) -> str:
    """Its time, and the memory that it added at its peak."""
    return subprocess.run(
        [sys.executable, "-c", _MEASURED.format(statement)],
        capture_output=True,
        text=True,
        check=True,
    ).stdout


def reading(folder: Path) -> None:
    print("rows | time over pandas' read_csv | time | memory")
    for size in SIZES:
        rows, path = np.arange(size), folder / f"{size}.csv"
        columns = {
            "algorithm": np.char.add("a", (rows % 10).astype(str)),
            "problem": np.char.add("f", (rows // 10 % 100).astype(str)),
        }
        pd.DataFrame(columns).assign(
            run=rows // 1000, value=np.random.default_rng(0).lognormal(size=size)
        ).to_csv(path, index=False)
        ratio = best_time(partial(eet.read, path)) / best_time(partial(pd.read_csv, path))
        print(
            f"{size:,} | {ratio:.1f} | {in_a_new_process(f'eet.read({str(path)!r})')}", flush=True
        )


def resuming(folder: Path) -> None:
    print("\nstored runs | time to resume, reports included | memory")
    (folder / "code.py").write_text("import random\ndef f(seed):\n    return random.random()\n")
    for size in SIZES:
        config, out = folder / f"{size}.toml", folder / f"out{size}"
        config.write_text(
            f'algorithms = {{ a.use = "code.py:f", b.use = "code.py:f" }}\nexperiment.runs = '
            f"{size // 2}\n"
        )
        eet.run(config, out=out)
        print(
            f"{size:,} | {in_a_new_process(f'eet.run({str(config)!r}, out={str(out)!r})')}",
            flush=True,
        )


class SimulatedWorkers:
    """Runs take lognormal times on a simulated clock, in the order asked."""

    def __init__(self, workers: int, sigma: float) -> None:
        self.workers, self._sigma, self._rng = workers, sigma, random.Random(0)
        self.rounds: list[tuple[int, float, float]] = []  # Runs, busy time and elapsed time.

    def run(self, specs: Sequence[RunSpec], keep: Keep) -> Generator[int, None, None]:
        free_at, busy = [0.0] * self.workers, 0.0
        for index, spec in enumerate(specs):
            seconds = self._rng.lognormvariate(0, self._sigma)
            heapq.heapreplace(free_at, free_at[0] + seconds)
            busy += seconds
            keep(index, RunResult(status="ok", value=self._rng.gauss(int(spec.algorithm) / 4)))
            yield index
        self.rounds.append((len(specs), busy, max(free_at)))

    def close(self) -> None:
        pass


def utilisation() -> None:
    print(
        "\n10 algorithms, 100 problems, 1,000 workers: sigma of run time | busy, in rounds of "
        "1,000 runs or more"
    )
    keys = {
        "algorithms": dict.fromkeys(map(str, range(10)), abs),
        "problems": {f"p{n}": {} for n in range(100)},
        "baseline": "0",
    }
    for sigma in (0.1, 0.3):
        workers = SimulatedWorkers(1000, sigma)
        Driver(executor=workers).drive(conduct(Session.prepare("run", None, keys).plan, "run", ""))
        full = [
            (busy, elapsed) for runs, busy, elapsed in workers.rounds if runs >= workers.workers
        ]
        print(
            f"{sigma} | {sum(x for x, _ in full) / sum(x for _, x in full) / workers.workers:.0%}",
            flush=True,
        )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        reading(Path(scratch))
        resuming(Path(scratch))
    utilisation()
