"""Verdicts on results that are made to mislead: small samples, rare disasters and slight leads."""

from collections import Counter
from collections.abc import Callable
from functools import partial
from statistics import fmean

import numpy as np

from benchmarks.generators import in_parallel, parts
from benchmarks.verdicts import Draw, Shape, settle_pair
from eet_bench.model.samples import Floats

_STUDIES = 1000


def shifted(by: float, spread: float = 1) -> Draw:
    return lambda rng, shape: (rng.normal(size=shape), rng.normal(by, spread, shape))


def disasters(rng: np.random.Generator, shape: Shape) -> tuple[Floats, Floats]:
    is_disaster = np.arange(shape[1]) % 7 == rng.integers(7)
    return rng.normal(size=shape), rng.normal(size=shape) + 10_000 * is_disaster


def sometimes_stuck(rng: np.random.Generator, shape: Shape) -> tuple[Floats, Floats]:
    return np.zeros(shape), rng.uniform(5, 10, shape) * (rng.random(shape) < 0.15)


def skewed(rng: np.random.Generator, shape: Shape) -> tuple[Floats, Floats]:
    return rng.lognormal(0, 2, shape), rng.lognormal(0, 2, shape)


def half_solved(rng: np.random.Generator, shape: Shape) -> tuple[Floats, Floats]:
    a, b = rng.random((2, *shape)) * (rng.random((2, *shape)) < 0.5)
    return a, b


def study(draw: Draw, problems: int = 1, **keys: object) -> Callable[[int], tuple[str, float]]:
    def verdict_and_runs(seed: int) -> tuple[str, float]:
        comparisons, overall = settle_pair(draw, problems, seed, **keys)
        return (overall or comparisons)[0].verdict, fmean(x.n_a for x in comparisons)

    return verdict_and_runs


def null_edits(seed: int) -> tuple[str, float]:
    """Confirm twenty versions of an algorithm that equals its rival. Any `better` is false."""
    verdicts = [study(shifted(0), alpha=0.05 / k**2)(20 * seed + k) for k in range(1, 21)]
    is_false = any(verdict == "better" for verdict, _ in verdicts)
    return "better" if is_false else "inconclusive", fmean(runs for _, runs in verdicts)


ROWS = {
    "4 runs, spreads 1 and 100": study(shifted(0, 100), runs=4),
    "5 runs, spreads 1 and 100": study(shifted(0, 100), runs=5),
    "a disaster in every seventh run": study(disasters),
    "100% against 85% solved": study(sometimes_stuck),
    "equal, normal": study(shifted(0)),
    "equal, lognormal": study(skewed),
    "equal, half solved": study(half_solved),
    "equal on 8 problems": study(shifted(0), 8),
    "a lead of 0.3 sd on 8 problems": study(shifted(0.3), 8),
    "twenty null edits, each confirmed": null_edits,
}


def shares(name: str) -> None:
    results = in_parallel(ROWS[name], range(_STUDIES))
    verdicts = Counter(verdict for verdict, _ in results).most_common()
    text = ", ".join(f"{verdict} {n / _STUDIES:.1%}" for verdict, n in verdicts)
    print(f"{name} | {text} | {fmean(runs for _, runs in results):.1f} runs", flush=True)


if __name__ == "__main__":
    parts(__doc__, **{name: partial(shares, name) for name in ROWS})
