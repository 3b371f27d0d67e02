"""Ties that say nothing, since the measure could not have told the two runs apart."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal, Self, get_args

import numpy as np

from eet_bench.core.samples import Samples
from eet_bench.model.samples import Bools, Precision, Sample

_ENOUGH_DIGITS = 1.001e-5  # Of a value, as with six digits. Coarser steps may hide what matters.
_ENOUGH_COPIES = 20  # After so many, no run that differs is waited for.
Cause = Literal["failed", "censored", "worst_score", "rounded", "copies"]
_CAUSES: tuple[Cause, ...] = get_args(Cause)[:-1]  # Those of ties.


@dataclass(frozen=True, slots=True)
class Blindness:
    """Each such tie may hide a win for either, so the margin of equivalence shrinks by them."""

    share: float  # Of all duels, and over several problems the mean.
    cause: Cause  # The commonest; or "copies", if further runs would only repeat these.

    @classmethod
    def among(cls, every: Sequence[Samples]) -> Self:
        shares = np.mean([list(_shares(samples)) for samples in every], axis=0)
        cause = "copies" if _only_repeat(every) else _CAUSES[int(shares.argmax())]
        return cls(min(round(float(shares.sum()), 12), 1.0), cause)


def _only_repeat(every: Sequence[Samples]) -> bool:
    has_one_on_each = all(x.copies and x.units <= max(x.instances, 1) for x in every)
    return has_one_on_each and sum(x.copies for x in every) >= _ENOUGH_COPIES


def _shares(samples: Samples) -> Iterator[float]:
    """One for each cause."""
    if not samples.cliff.tied:
        yield from [0.0] * len(_CAUSES)
        return
    a, b = samples.in_strata
    for of_a, of_b in zip(_suspects(a, samples), _suspects(b, samples), strict=True):
        yield _ties_among(a, b, of_a, of_b, samples) if of_a.any() and of_b.any() else 0.0


def _suspects(runs: Sample, samples: Samples) -> tuple[Bools, ...]:
    """For each cause, the runs that it touches."""
    behind, values = runs.violations > 0, runs.values
    measured = ~behind & ~runs.censored
    at_the_bottom = measured & (values == samples.blind_at)
    precisions = (x.precision or Precision() for x in (samples.runs_a, samples.runs_b))
    steps = np.maximum(*(x.steps(values) for x in precisions))
    is_coarse = steps > np.maximum(_ENOUGH_DIGITS * np.abs(values), samples.rules.tolerance * 1.001)
    rounded = measured & ~at_the_bottom & is_coarse & (values != 0)  # 0 is an optimum.
    return behind, ~behind & runs.censored, at_the_bottom, rounded


def _ties_among(a: Sample, b: Sample, of_a: Bools, of_b: Bools, samples: Samples) -> float:
    assert a.instances is not None
    assert b.instances is not None
    width = max(a.instances.max(), b.instances.max()) + 1
    m, n, suspects = (
        np.bincount(x, minlength=width) for x in (a.instances, b.instances, b.instances[of_b])
    )
    wins, losses = samples.rules.tally_by_instance(a[of_a], b[of_b])
    on = a.instances[of_a]
    return float(((suspects[on] - wins - losses) / (m * n)[on]).sum() / np.count_nonzero(m))
