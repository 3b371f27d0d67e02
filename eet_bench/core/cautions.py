"""Remarks on what a verdict rests on."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from statistics import fmean

import numpy as np

from eet_bench.core.blindness import Blindness
from eet_bench.core.samples import Samples
from eet_bench.model.curves import SOLVED
from eet_bench.model.steps import Step

_TINY_BESIDE_SPREAD = 0.01
_TINY = (
    "differences below 1e-8, which most benchmarks treat as zero",
    "tiny differences, beside the spread of the results",
)
_PROBED_RUNS = 20_000


def advice_on_ties(samples: Samples, blindness: Blindness) -> str:
    if samples.runs_a.censored.all() and samples.runs_b.censored.all():
        return "No run reached the target, so all tie. Try an easier target or a larger budget."
    if blindness.share:  # A harder problem is the last thing that they need.
        return ""
    return (
        "All runs tie, so this measure cannot tell the algorithms apart. Try the time to "
        "a target, or a harder problem."
    )


def tiny_differences(every: Sequence[Samples]) -> Iterator[Step]:
    """Would most of the mean delta over these problems vanish if near-equal values tied?"""
    every = [*map(_thinned, every)]
    tolerances = [*map(_tolerances, every)]
    for what in _TINY:
        remaining = fmean(
            replace(
                x, rules=replace(x.rules, tolerance=own.get(what, x.rules.tolerance))
            ).cliff.delta
            for x, own in zip(every, tolerances, strict=True)
        )
        used = [own[what] for own in tolerances if what in own]
        if used and abs(remaining) < abs(fmean(x.cliff.delta for x in every)) / 2:
            yield Step(
                node="tiny_differences",
                choice="counted",
                reason=f"Half of delta rests on {what}. A tolerance would make them ties.",
                evidence={"tolerance": max(used), "delta": remaining},
            )
            return


def _thinned(samples: Samples) -> Samples:
    if samples.clusters or max(samples.sizes) <= 2 * _PROBED_RUNS:
        return samples
    keeps_order = samples.paired or samples.stratified
    a, b = (samples.runs_a, samples.runs_b) if keeps_order else (samples.duels.a, samples.duels.b)
    a, b = (runs[:: max(len(runs) // _PROBED_RUNS, 1)] for runs in (a, b))
    return replace(samples, runs_a=a, runs_b=b).first(max(len(a), len(b)))


def _tolerances(samples: Samples) -> dict[str, float]:
    """By kind of tiny difference, where it applies."""
    pooled = np.concatenate([samples.a, samples.b])
    values = pooled[np.isfinite(pooled)] / 2  # Halved, so that no gap overflows.
    if samples.kind != "real" or samples.rules.tolerance or not len(values):
        return {}
    low, high = np.quantile(values, [0.25, 0.75])
    # Pairing exists to find differences far below the spread.
    spread = 0 if samples.paired or samples.stratified else 2 * float(high - low)
    found = SOLVED, _TINY_BESIDE_SPREAD * spread
    return {
        what: float(f"{x:.0e}") for what, x in zip(_TINY, found, strict=True) if 0 < x < math.inf
    }
