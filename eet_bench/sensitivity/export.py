"""A finished tuning as an Optuna study."""

from dataclasses import replace
from typing import Any

import numpy as np
import optuna
from optuna.trial import create_trial

from eet_bench.model.curves import SOLVED
from eet_bench.model.samples import Floats
from eet_bench.sensitivity.candidates import scored
from eet_bench.sensitivity.parameters import Parameter, is_number
from eet_bench.sensitivity.samplers import plain_distribution, quiet_optuna
from eet_bench.sensitivity.tunable import Tunable
from eet_bench.sensitivity.tuner import Tuning


def as_study(tunable: Tunable, tuning: Tuning, options: dict[str, Any]) -> optuna.Study:
    settings = [tunable.values_in(trial.setting) for trial in tuning.trials]
    distributions = {
        p.name: plain_distribution(_holding(p, [x[p.name] for x in settings if p.name in x]))
        for p in tunable.space.parameters
    }
    name, results, maximize = _results(tuning)
    values, sign = results.copy(), -1 if maximize else 1
    winner = tuning.finalists[0]
    best = sign * np.min(sign * np.delete(values, winner), initial=np.inf)
    if sign * values[winner] >= sign * best:
        values[winner] = np.nextafter(best, -sign * np.inf)
    with quiet_optuna():
        study = optuna.create_study(direction="maximize" if maximize else "minimize", **options)
        study.set_metric_names([name])
        study.add_trials(
            create_trial(
                params=dict(setting),
                distributions={name: distributions[name] for name in setting},
                value=float(values[place]),
                user_attrs={"values": [result.value for result in trial.results]},
            )
            for place, (trial, setting) in enumerate(zip(tuning.trials, settings, strict=True))
        )
    return study


def _results(tuning: Tuning) -> tuple[str, Floats, bool]:
    """Return what they are, a result for each trial, and whether higher is better."""
    trials, problems = tuning.trials, tuning.trials[0].problems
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


def _holding(parameter: Parameter, values: list[Any]) -> Parameter:
    """Widened, since the default may lie outside it."""
    if parameter.choices or not all(map(is_number, values)):
        choices = tuple(dict.fromkeys([*parameter.choices, *values]))
        return replace(parameter, kind="choice", choices=choices)
    low, high = min([parameter.low, *values]), max([parameter.high, *values])
    kind = "float" if any(x % 1 for x in values) else parameter.kind
    return replace(parameter, kind=kind, low=low, high=high, log=parameter.log and low > 0)
