"""How large an overall difference is, in the user's own terms."""

from collections.abc import Iterable, Sequence
from statistics import fmean, median_high, median_low

import numpy as np

from eet_bench.core.samples import Samples
from eet_bench.model.numbers import number, percent
from eet_bench.model.samples import Floats, quantile


def gain_in_words(every: Sequence[Samples], a: str, b: str, noun: str) -> str:
    """Return a sentence, or nothing if the problems' values allow none."""
    if all(x.kind == "binary" for x in every):
        own, other = (
            percent(fmean(map(np.mean, xs)))
            for xs in zip(*((x.a, x.b) for x in every), strict=True)
        )
        return f"The value is 1, or true, in {own} of {a}'s runs and {other} of {b}'s."
    medians = [_medians(x) for x in every]
    if len({x.maximize for x in every}) > 1 or any(
        x.runs_a.censored.any() or x.runs_b.censored.any() for x in every
    ):
        return ""
    as_ratio = all((x >= 0).all() for x in medians)
    no_gain = 1.0 if as_ratio else 0.0
    with np.errstate(all="ignore"):
        gains = [
            np.where(own == other, no_gain, own / other if as_ratio else own - other)
            for own, other in medians
        ]
    typical = _modest_median([_modest_median(x, no_gain) for x in gains], no_gain)
    units = ("problem", "instance") if any(x.stratified for x in every) else ("problem",)
    if typical == no_gain:
        return f"Neither has the better median {noun} on most {'s and '.join(units)}s."
    if typical == 0 or not np.isfinite(typical):  # One side is at 0, or mostly fails.
        return ""
    opening = f"On the typical {' and '.join(units)}, {a}'s median {noun} is"
    if not as_ratio:
        size = number(abs(typical), 2) + " percentage points" * (noun == "gap")
        return f"{opening} {size} {'above' if typical > 0 else 'below'} {b}'s."
    if abs(typical - 1) < 0.1:
        share = f"{number(100 * abs(typical - 1), 2)}%"
        return f"{opening} {share} {'above' if typical > 1 else 'below'} {b}'s."
    return f"{opening} {number(typical, 2)} times {b}'s."


def _modest_median(gains: Iterable[float], no_gain: float) -> float:
    """Between the two middle values, take what claims least, so that neither side is favoured."""
    ordered = sorted(gains)
    return min(max(no_gain, median_low(ordered)), median_high(ordered))


def _medians(samples: Samples) -> Floats:
    """A row for each algorithm, and a column for each instance."""
    both = samples.runs_a, samples.runs_b
    parts = (x.by_instance() if samples.stratified else [x] for x in both)
    return np.array(
        [[quantile(x.scores(maximize=samples.maximize), 0.5) for x in own] for own in parts]
    )
