"""What a tuning's record keeps of its trials and of its landscape."""

import numpy as np

from eet_bench.experimental.screening import LOOKS
from eet_bench.model.curves import SOLVED
from eet_bench.model.samples import Floats, Sample, quantile
from eet_bench.sensitivity.candidates import scored
from eet_bench.sensitivity.findings import SampledSettings, Trials
from eet_bench.sensitivity.robustness import Landscape
from eet_bench.sensitivity.scoring import on_one_scale
from eet_bench.sensitivity.tunable import Tunable
from eet_bench.sensitivity.tuner import Tuning


def trials_of(tunable: Tunable, tuning: Tuning) -> Trials:
    metric, values, maximize = _results(tuning)
    return Trials(
        settings=[tunable.values_in(trial.setting) for trial in tuning.trials],
        results=[[result.value for result in trial.results] for trial in tuning.trials],
        values=values.tolist(),
        metric=metric,
        maximize=maximize,
        winner=int(tuning.finalists[0]),
    )


def _results(tuning: Tuning) -> tuple[str, Floats, bool]:
    """Return what they are, a result for each trial, and whether higher is better."""
    trials, problems = tuning.trials, tuning.trials[0].problems
    if any(x.instances for x in problems) and any(x.skipped for x in trials):  # Blocks differ.
        return "rank in its block", np.array(tuning.scores), False
    runs = scored(trials, slice(min(len(x.rounds) for x in trials)))
    ways = {x.policy.maximize for x in problems}
    with np.errstate(invalid="ignore"):
        means = np.array(
            [
                runs[x.name]
                .scores(maximize=x.policy.maximize)
                .reshape(len(trials), -1)
                .mean(axis=1)
                for x in problems
            ]
        )
    if len(problems) == 1 and not np.isnan(means).any():
        return "mean result", means[0], ways.pop()
    if len(ways) == 1 and (means >= 0).all():
        return (
            "geometric mean result",
            np.exp(np.log(np.maximum(means, SOLVED)).mean(axis=0)),
            ways.pop(),
        )
    return "mean rank", np.array(tuning.scores), False


def sampled_settings(landscape: Landscape) -> SampledSettings:
    problem = landscape.sample[0].problems[0]
    # With instances, ranks are fair only among equally many runs of each setting.
    shared = slice(LOOKS[0] if problem.instances else None)
    runs = [x.samples(shared)[problem.name] for x in landscape.sample]
    everyones = Sample.join(*runs)
    return SampledSettings(
        problem=problem.name,
        by_rank=bool(problem.instances),
        settings=[x.setting for x in landscape.sample],
        medians=[quantile(on_one_scale(x, everyones, problem), 0.5) for x in runs],
        failed=[2 * x.failures > len(x) for x in runs],
        good=[bool(x.meets) for x in landscape.as_good_as_tuned],
    )
