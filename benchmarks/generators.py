"""Instant generators whose true Cliff's delta is known, and what the benchmarks share."""

import argparse
import math
import random
import time
from collections.abc import Callable, Iterable, Sequence
from statistics import NormalDist
from typing import Any, TypeVar
from unittest import mock

from joblib import Parallel, delayed

import eet_bench as eet
from eet_bench.execution.checks import RunChecks

T = TypeVar("T")
Generator = Callable[[int], Any]


def drawing(draw: Callable[[random.Random], Any], stream: int = 0) -> Generator:
    """Paired runs share a seed. Streams keep their noise independent all the same."""
    return lambda seed: draw(random.Random(2 * seed + stream))


def pair(
    a: Callable[[random.Random], Any], b: Callable[[random.Random], Any] | None = None
) -> tuple[Generator, Generator]:
    return drawing(a), drawing(b or a, stream=1)


def shift_for(delta: float) -> float:
    """Between two unit normals."""
    return math.sqrt(2) * NormalDist().inv_cdf((1 + delta) / 2)


def shifted(delta: float) -> tuple[Generator, Generator]:
    shift = shift_for(delta)
    return pair(lambda r: r.gauss(), lambda r: r.gauss(shift))


def arrival(rng: random.Random) -> float | eet.Censored:
    time = rng.expovariate(1)
    return time if time < 1 else eet.Censored(1)


NULLS = {
    "identical": shifted(0),
    "spreads 1 and 4": pair(lambda r: r.gauss(), lambda r: r.gauss(0, 4)),
    "spreads 1 and 100": pair(lambda r: r.gauss(), lambda r: r.gauss(0, 100)),
    "heavy tails": pair(lambda r: r.gauss() / r.gauss()),
    "lognormal, other sigma": pair(
        lambda r: r.lognormvariate(0, 1), lambda r: r.lognormvariate(0, 0.25)
    ),
    "ties": pair(lambda r: r.randrange(4)),
    "80% at 0": pair(lambda r: r.random() * (r.random() < 0.2)),
    "bimodal": pair(lambda r: r.gauss(r.choice((-5, 5)))),
    "bimodal and normal": pair(lambda r: r.gauss(), lambda r: r.gauss(r.choice((-5, 5)))),
    "a coin of -10 or 10": pair(lambda r: r.gauss(r.choice((-10, 10))), lambda r: r.gauss()),
    "success or failure": pair(lambda r: r.random() < 0.5),
    "censored times": pair(arrival),
}

AT_THE_MARGIN = {
    "normal": shifted(0.33),
    "a constant and a normal": pair(lambda r: 0.0, lambda r: r.gauss(NormalDist().inv_cdf(0.665))),
    "never and sometimes off 0": pair(lambda r: 0.0, lambda r: r.random() * (r.random() < 0.33)),
    "success 90% and 57%": pair(lambda r: r.random() < 0.9, lambda r: r.random() < 0.57),
}


def repeats(description: str | None, default: int) -> int:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--repeats", type=int, default=default)
    return int(parser.parse_args().repeats)


def parts(description: str | None, **named: Callable[[], None]) -> None:
    """Run those that the command line names, or else all."""
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--only", nargs="+", choices=named, default=named)
    for name in parser.parse_args().only:
        named[name]()


def in_parallel(work: Callable[[int], T], seeds: Iterable[int]) -> list[T]:
    def unchecked(seed: int) -> T:
        # The last check would take longer than a simulated study.
        with mock.patch.object(RunChecks, "conclude"):
            return work(seed)

    return list(Parallel(n_jobs=-1)(delayed(unchecked)(seed) for seed in seeds))


def share(flags: Sequence[bool]) -> str:
    return f"{sum(flags) / len(flags):.1%}"


def best_time(work: Callable[[], object], tries: int = 3) -> float:
    times = []
    for _ in range(tries):
        started = time.perf_counter()
        work()
        times.append(time.perf_counter() - started)
    return min(times)
