"""This checkout beside a released commit, in turns. Each works on a folder that it wrote itself."""

import io
import os
import subprocess
import sys
import tarfile
import tempfile
from functools import partial
from pathlib import Path
from statistics import median

from benchmarks.generators import parts

RELEASE, _ROOT = "ab31f07", Path(__file__).parents[1]
_MEASURED = """
import sys, time
sys.path.insert(0, {root!r})
import eet_bench as eet, eet_bench.api.running, pandas
try:
    from eet_bench.folders.status import status
except ImportError:
    from eet_bench.studies.status import status
from pathlib import Path
def megabytes(field):
    return next(int(line.split()[1]) / 1e3 for line in open("/proc/self/status") if field in line)
out, before, started = Path({out!r}), megabytes("VmRSS"), time.perf_counter()
{statement}
print(time.perf_counter() - started, megabytes("VmHWM") - before)
"""
_CODE = """
import random, time
import numpy as np
def instant(seed):
    return random.random()
def busy(seed):
    until = time.process_time() + 0.01
    while time.process_time() < until:
        pass
    return random.random()
def descent(seed, problem):
    problem(np.outer(np.linspace(1, random.random(), problem.budget), np.ones(problem.n_var)))
def bowl(seed, x=0.9):
    return (x - 0.3) ** 2 + random.gauss(0, 0.05)
"""
_TUNING = """
algorithms.a = { use = "generators.py:bowl", space.x.float = [0, 1] }
algorithms.b = { extends = "a", params.x = 0.6 }
tuning = { trials = 20, repeats = 8, samples = 0 }
"""
_TRACES = """
budget = 5000
problems.p = { use = "pymoo:sphere", params.n_var = 1000 }
"""


def measure(root: Path, out: Path, statement: str) -> tuple[float, float]:
    script = _MEASURED.format(root=str(root), out=str(out), statement=statement)
    done = subprocess.run(
        [sys.executable, "-c", script], capture_output=True, text=True, check=True
    )
    seconds, megabytes = map(float, done.stdout.split())
    return seconds, megabytes


def beside(
    scratch: Path,
    title: str,
    use: str,
    runs: int,
    statement: str,
    *,
    stored: bool,
    turns: int = 3,
    more: str = "",
) -> None:
    folder = Path(tempfile.mkdtemp(dir=scratch))
    config, roots = folder / "study.toml", {"old": scratch / "release", "new": _ROOT}
    (folder / "generators.py").write_text(_CODE)
    tables = "".join(f'algorithms.{name}.use = "generators.py:{use}"\n' for name in "ab")
    config.write_text(f"experiment.runs = {runs // 2}\n{tables}{more}")
    statement = statement.format(config=repr(str(config)))
    for name, root in roots.items() if stored else ():
        measure(root, folder / name, f"eet.run({str(config)!r}, out=out)")
    found = [
        [
            measure(root, folder / (name if stored else f"{name}{turn}"), statement)
            for name, root in roots.items()
        ]
        for turn in range(turns)
    ]
    (old_time, old_memory), (new_time, new_memory) = (
        map(median, zip(*own, strict=True)) for own in zip(*found, strict=True)
    )
    print(
        f"{title} | {new_time:.1f} s over {old_time:.1f} s: {new_time / old_time:.2f} | "
        f"{new_memory:.0f} MB over {old_memory:.0f} MB: {new_memory / old_memory:.2f}",
        flush=True,
    )


def status_of_a_tuning(scratch: Path) -> None:
    """The whole command's CPU time, on a tuning that each has made of the same config."""
    config = scratch / "tuning.toml"
    (scratch / "generators.py").write_text(_CODE)
    config.write_text(_TUNING)

    def cpu_seconds(root: Path, *words: object) -> float:
        before = os.times()
        command = [sys.executable, "-m", "eet_bench", *map(str, words)]
        subprocess.run(command, cwd=root, capture_output=True, check=True)
        return sum(os.times()[2:4]) - sum(before[2:4])

    folders = {root: scratch / f"tuned-{n}" for n, root in enumerate((scratch / "release", _ROOT))}
    for root, out in folders.items():
        cpu_seconds(root, "tune", config, "--out", out, "--jobs", 1)
    turns = [[cpu_seconds(root, "status", out) for root, out in folders.items()] for _ in range(5)]
    old, new = map(median, zip(*turns, strict=True))
    print(
        f"status of a finished tuning, in CPU time | {new:.2f} s over {old:.2f} s: {new / old:.2f}"
    )


def main(scratch: Path) -> None:
    archive = subprocess.run(
        ["git", "archive", RELEASE], cwd=_ROOT, capture_output=True, check=True
    )
    with tarfile.open(fileobj=io.BytesIO(archive.stdout)) as files:
        files.extractall(scratch / "release", filter="data")
    case, resume = partial(beside, scratch), "eet.run({config}, out=out)"
    workers = "eet.run({config}, out=out, n_jobs=2)"
    print(f"This checkout over {RELEASE} | time | memory")
    parts(
        __doc__,
        busy=partial(case, "2,000 runs of 10 ms", "busy", 2000, workers, stored=False),
        instant=partial(case, "30,000 instant runs", "instant", 30_000, workers, stored=False),
        traces=partial(
            case,
            "status of 400 long traces",
            "descent",
            400,
            "status(out)",
            stored=True,
            more=_TRACES,
        ),
        tuning=partial(status_of_a_tuning, scratch),
        million=partial(case, "resuming a million runs", "instant", 10**6, resume, stored=True),
    )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        main(Path(temporary))
