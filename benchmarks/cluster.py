"""Studies on a cluster, at the usual size and ten times it. It needs Linux."""

import json
import os
import random
import resource
import signal
import subprocess
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple
from unittest import mock

from benchmarks.generators import parts
from eet_bench.execution.processes import descendants
from eet_bench.folders.merging import merge
from eet_bench.model.procedures import Shard
from eet_bench.store.runs import Store
from eet_bench.studies.session import Session

_EET = [sys.executable, "-m", "eet_bench"]
_CODE = """
import random
def f(seed, problem, shift=0.0, x=0.5, y=0.5):
    return random.gauss(shift * problem.gap + 4 * (x - 0.3) ** 2 + (y - 0.6) ** 2)
"""
_SPACE = "space = { x.float = [0, 1], y.float = [0, 1] }"


class Cost(NamedTuple):
    seconds: float  # Of CPU time.
    megabytes: float  # At the peak of its largest process.


def cost_of(folder: Path, *words: object, status: int = 0, cap: int | None = None) -> Cost:
    limit = partial(resource.setrlimit, resource.RLIMIT_AS, (cap, cap)) if cap else None
    quiet: dict[str, Any] = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    process = subprocess.Popen([*_EET, *map(str, words)], cwd=folder, preexec_fn=limit, **quiet)
    _, code, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(code)
    assert process.returncode == status, words
    return Cost(usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1e3)


def study(folder: Path, name: str, problems: int, tables: str = "", space: str = "") -> Path:
    """Two algorithms, whose gap runs from none to a large one over the problems."""
    (folder / "code.py").write_text(_CODE)
    gaps = "".join(f"problems.p{n}.params.gap = {(n + 2) % 6 * 0.3}\n" for n in range(problems))
    (config := folder / f"{name}.toml").write_text(
        f'baseline = "old"\n{gaps}{tables}\n[algorithms.old]\nuse = "code.py:f"\n{space}\n'
        '[algorithms.new]\nextends = "old"\nparams.shift = -1.0\n'
    )
    return config


def carry_out(kind: str, config: Path, out: Path) -> tuple[dict[str, Any], int]:
    """The result, and the number of runs that were made for it. No figure is drawn."""
    session, made = Session.prepare(kind, config, {}), list[object]()
    session.plan.events.on("run_finished", lambda *_: made.append(None))
    with mock.patch("eet_bench.report.files.report_files", return_value={}):
        return session.carry_out(out, 1).to_dict(), len(made)


def status(folder: Path) -> None:
    (folder / "a.csv").write_text("1\n2\n3\n4\n5\n")
    (folder / "b.csv").write_text("2\n4\n5\n7\n9\n")
    print("trials | stored runs | `status` over that of 50 trials | over `eet compare`")
    commands: dict[int, tuple[str, ...]] = {0: ("compare", "a.csv", "b.csv")}
    runs = {}
    for trials in (50, 200, 500):
        config = study(folder, "t", 1, f"tuning = {{ trials = {trials}, repeats = 10 }}", _SPACE)
        runs[trials] = carry_out("tune", config, folder / f"t{trials}")[1]
        commands[trials] = "status", f"t{trials}"
    turns = [{n: cost_of(folder, *x).seconds for n, x in commands.items()} for _ in range(3)]
    best = {n: min(turn[n] for turn in turns) for n in commands}
    for n in runs:
        print(f"{n} | {runs[n]:,} | {best[n] / best[50]:.2f} | {best[n] / best[0]:.2f}", flush=True)


_PEAK = """
import sys
from eet_bench.studies.session import Session
from eet_bench.model.runs import RunSpec
code = Session.prepare("run", sys.argv[1], {}).code
assert code.execute(RunSpec(algorithm="a", problem="", run=1, seed=7)).value == 7
print(next(int(line.split()[1]) / 1e3 for line in open("/proc/self/status") if "VmHWM" in line))
"""


def output(folder: Path) -> None:
    def peak(megabytes: int, pattern: str) -> float:
        """Of the process that reads it."""
        script = f"yes 'generation 12 of 100: 3.25' | head -c {megabytes}000000; echo; echo best $0"
        (folder / "loud.toml").write_text(
            f'algorithms.b.extends = "a"\n[algorithms.a]\n{pattern}\n'
            f'command = ["sh", "-c", "{script}", "{{seed}}"]\n'
        )
        return float(subprocess.check_output([sys.executable, "-c", _PEAK, folder / "loud.toml"]))

    print("\nMB printed | MB above a quiet program: last line | with a pattern")
    quiet = {pattern: peak(0, pattern) for pattern in ("", "pattern = 'best (.*)'")}
    for megabytes in (400, 4000):
        above = [round(peak(megabytes, pattern) - base) for pattern, base in quiet.items()]
        print(megabytes, *above, sep=" | ", flush=True)


def shards(folder: Path) -> None:
    print("\nstudy | problems | runs of one driver | 8 shards and the finish, over that", end="")
    print(" | share made by the finish | same result")
    cases = [
        (title, "run", problems, tables)
        for title, tables in (
            ("fixed", "experiment.runs = 30"),
            ("adaptive", ""),
            ("adaptive, fdr", 'experiment.correction = "fdr"'),
            ("overall", 'experiment.question = "overall"'),
        )
        for problems in (24, 240)
    ]
    cases.append(("tuning, with the defaults", "tune", 1, ""))
    fixed = 'tuning = {{ trials = {}, repeats = 8, sampler = "random" }}'
    cases += [(f"8 tunings each of {n} trials", "tune", 1, fixed.format(n)) for n in (50, 500)]
    for number, (title, kind, problems, tables) in enumerate(cases):
        config = study(folder, f"s{number}", problems, tables, _SPACE if kind == "tune" else "")
        alone, needed = carry_out(kind, config, folder / f"alone{number}")
        # Folders of their own are the worst case: no shard can reuse another's runs.
        places = [folder / f"shard{number}-{index}" for index in range(1, 9)]
        for index, place in enumerate(places, start=1):
            Session.prepare(kind, config, {}).carry_out_shard(Shard(index, 8), place, 1)
        merge(places, folder / f"merged{number}")
        finished, more = carry_out(kind, config, folder / f"merged{number}")
        made = more + sum(len(Store(place)) for place in places)
        print(
            f"{title} | {problems} | {needed:,} | {made / needed:.2f} | {more / made:.1%} | "
            f"{finished == alone}",
            flush=True,
        )


# Cut short, it prints a poor best and ends as if all were well.
_SOLVER = """#!/bin/sh
trap 'echo 99999; exit 0' TERM
sleep ${PAUSE:-0} > /dev/null 2>&1 &
wait $! || exit $?
echo $(($1 % 1000))
"""
_DISTURBED_CODE = """
import mmap, os, time
kept = []
def leaky(seed, every):
    if seed % every == 0:
        kept.append(mmap.mmap(-1, 300_000_000, flags=mmap.MAP_PRIVATE))
    time.sleep(float(os.environ.get("PAUSE", 0)))
    return seed % 1100
def hungry(seed):
    print("seed", seed)
    time.sleep(float(os.environ.get("PAUSE", 0)))
    with mmap.mmap(-1, 1_200_000_000, flags=mmap.MAP_PRIVATE):
        return seed % 1200
"""
_DISTURBED = """
algorithms.solver.command = ["./solver", "{{seed}}"]
algorithms.leaky = {{ use = "disturbed.py:leaky", params.every = {every} }}
algorithms.hungry.use = "disturbed.py:hungry"
experiment = {{ timeout = 4, memory = 2, max_runs = 30, schedule = "even", precision = 0.01 }}
problems = {{ {problems} }}
"""


class Meddler:
    """What a cluster does to a job. It signals only the driver and that one's descendants."""

    def __init__(self, folder: Path, name: str, pause: float) -> None:
        self._folder, self._name, self._pause = folder, name, pause
        self._random = random.Random(0)
        self.driver = self.start()

    def start(self) -> "subprocess.Popen[bytes]":
        self.driver = subprocess.Popen(
            [*_EET, "run", f"{self._name}.toml", "--out", self._name, "--jobs", "2"],
            cwd=self._folder,
            env=os.environ | {"PAUSE": str(self._pause)},
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
        )
        return self.driver

    def disturb(self) -> str:
        kinds = [self.cancel, self.preempt, self.suspend, self.fill_the_disk]
        kind = self._random.choice([*kinds, self.kill_a_process, self.kill_the_driver])
        kind()
        return kind.__name__.replace("_", " ")

    def cancel(self) -> None:
        """The children first, from the leaves up, and the driver up to half a second later."""
        _send(signal.SIGTERM, *reversed(descendants(self.driver.pid)))
        time.sleep(self._random.uniform(0, 0.5))
        self.driver.terminate()
        self.driver.wait()

    def preempt(self) -> None:
        """With almost no time to clear up."""
        family = [self.driver.pid, *descendants(self.driver.pid)]
        _send(signal.SIGTERM, *self._random.sample(family, len(family)))
        time.sleep(0.05)
        self.kill_the_driver()

    def suspend(self) -> None:
        """For longer than the timeout."""
        _send(signal.SIGSTOP, self.driver.pid)
        family = descendants(self.driver.pid)
        _send(signal.SIGSTOP, *family)
        time.sleep(5)
        _send(signal.SIGCONT, *family, self.driver.pid)

    def fill_the_disk(self) -> None:
        """For a while, the driver can make no file longer."""
        limit = resource.RLIMIT_FSIZE
        resource.prlimit(self.driver.pid, limit, (1, resource.RLIM_INFINITY))
        with suppress(subprocess.TimeoutExpired):
            self.driver.wait(10)
        if self.driver.poll() is None:
            resource.prlimit(self.driver.pid, limit, (resource.RLIM_INFINITY,) * 2)

    def kill_a_process(self) -> None:
        """A worker or a program, as the kernel would when memory runs out."""
        if family := descendants(self.driver.pid):
            _send(signal.SIGKILL, self._random.choice(family))

    def kill_the_driver(self) -> None:
        self.driver.kill()
        self.driver.wait()


def _send(number: int, *pids: int) -> None:
    for pid in pids:
        with suppress(ProcessLookupError):
            os.kill(pid, number)


def _outcomes(out: Path) -> dict[str, object]:
    store = Store(out)
    try:
        return {run.key: (run.result.status, run.result.value) for run in store}
    finally:
        store.close()


def _differing(one: Any, other: Any, key: str) -> Iterator[str]:
    if key == "warnings":
        yield from (f"only one has the warning: {x[:70]}" for x in set(one) ^ set(other))
    elif isinstance(one, dict) and isinstance(other, dict):
        for name in one.keys() | other.keys():
            yield from _differing(one.get(name), other.get(name), name)
    elif isinstance(one, list) and isinstance(other, list) and len(one) == len(other):
        for pair in zip(one, other, strict=True):
            yield from _differing(*pair, key)
    elif one != other:
        yield f"{key} differs"


def disturbances(folder: Path) -> None:
    (folder / "solver").write_text(_SOLVER)
    (folder / "solver").chmod(0o755)
    (folder / "disturbed.py").write_text(_DISTURBED_CODE)
    print("\nruns | disturbances | stored runs lost | stored twice | wrong | same result")
    # Each leak costs a new worker, so the larger study leaks in fewer of its runs.
    for problems, pause, every in ((8, 0.2, 1), (80, 0.02, 50)):
        name = f"d{problems}"
        tables = ", ".join(f"p{n} = {{}}" for n in range(problems))
        (folder / f"{name}.toml").write_text(_DISTURBED.format(problems=tables, every=every))
        calm, runs = carry_out("run", folder / f"{name}.toml", folder / f"{name}-calm")
        out, meddler, pace = folder / name, Meddler(folder, name, pause), random.Random(1)
        kinds, lost, before = Counter[str](), 0, dict[str, object]()
        while kinds.total() < 50 and len(before) < runs:
            wanted = min(len(before) + pace.randint(1, runs // 100), runs)
            while len(Store(out)) < wanted:
                if meddler.driver.poll() is not None:
                    meddler.start()
                time.sleep(0.1)
            before = _outcomes(out)
            if meddler.driver.poll() is None and len(before) < runs:
                kinds[meddler.disturb()] += 1
            lost += len(before.items() - _outcomes(out).items())
        while meddler.driver.wait():
            meddler.start()
        lines = sum(x.read_bytes().count(b'"status":') for x in (out / "runs").glob("*.jsonl"))
        wrong = len(_outcomes(out).items() ^ _outcomes(folder / f"{name}-calm").items())
        found = json.loads((out / "result.json").read_text())
        print(f"{runs:,} | {kinds.total()} | {lost} | {lines - runs} | {wrong} | {found == calm}")
        for place, times in Counter(_differing(calm, found, "")).items():
            print(f"  {times} times, {place}")
        print(f"  {dict(kinds)}", flush=True)


def limits(folder: Path) -> None:
    pair = 'algorithms = { a.use = "eet:de", b.use = "eet:ga" }\nbudget = 100\n'
    bbob = 'problems.p.use = "ioh:bbob"\nproblems.p.dimensions'
    sphere = '[problems.p]\nuse = "pymoo:sphere"'
    print("\nrefused under a 4 GB cap | CPU seconds | MB")
    for title, tables in {
        "a million runs in each of 240 cells": f'{bbob} = "2-6"\nexperiment.runs = 1000000',
        'dimensions = "2-5000"': f'{bbob} = "2-5000"',
        "rotate on 100,000 variables": f"{sphere}\nrotate = true\nparams.n_var = 100000",
    }.items():
        (folder / "large.toml").write_text(pair + tables)
        cost = cost_of(folder, "run", "large.toml", status=2, cap=4 * 10**9)
        print(f"{title} | {cost.seconds:.1f} | {cost.megabytes:.0f}", flush=True)


def growth(folder: Path) -> None:
    def variables(count: int) -> Path:
        (config := folder / f"variables{count}.toml").write_text(
            'algorithms = { a.use = "eet:de", b.use = "eet:ga" }\nbudget = 300\n'
            f'experiment.runs = 3\nproblems.p = {{ use = "pymoo:sphere", params.n_var = {count} }}'
        )
        return config

    sizes: dict[str, tuple[int, Callable[[int], Path]]] = {
        "cells": (240, lambda n: study(folder, f"cells{n}", n // 2, "experiment.runs = 10")),
        "runs": (20_000, lambda n: study(folder, f"runs{n}", 1, f"experiment.runs = {n // 2}")),
        "variables": (2_000, variables),
    }
    print("\n`eet run`, reports included | usual size | ten times it: CPU time | memory")
    for title, (usual, config) in sizes.items():
        small, large = (cost_of(folder, "run", config(n), "-j", 1) for n in (usual, 10 * usual))
        ratios = (f"{after / before:.1f}" for before, after in zip(small, large, strict=True))
        print(title, f"{usual:,}", *ratios, sep=" | ", flush=True)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        every = (status, output, shards, disturbances, limits, growth)
        parts(__doc__, **{part.__name__: partial(part, Path(scratch)) for part in every})
