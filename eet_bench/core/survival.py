"""Times to a target, some of which were never reached."""

import numpy as np
from scipy import stats

from eet_bench.model.samples import Bools, Floats, Sample


def times_and_events(sample: Sample) -> tuple[Floats, Bools]:
    """A failed run, like an infinite time, never arrives."""
    times = sample.scores(maximize=False)
    return times, ~sample.censored & np.isfinite(times)


def median_time(sample: Sample) -> float | None:
    """The Kaplan-Meier median, or None if fewer than half are known to arrive."""
    times, reached = times_and_events(sample)
    if not reached.any():
        return None
    times = np.minimum(times, times[np.isfinite(times)].max())
    curve = stats.ecdf(stats.CensoredData.right_censored(times, ~reached)).sf
    at_half = curve.quantiles[curve.probabilities <= 0.5 + 1e-12]
    past_half = curve.quantiles[curve.probabilities < 0.5 - 1e-12]
    if not len(at_half):
        return None
    return float(at_half[0] + past_half[0]) / 2 if len(past_half) else float(at_half[0])
