"""A finished tuning as an Optuna study."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import optuna
from optuna.trial import create_trial

from eet_bench.sensitivity.findings import Trials
from eet_bench.sensitivity.parameters import Parameter, is_number
from eet_bench.sensitivity.samplers import plain_distribution, quiet_optuna


def as_study(
    parameters: Sequence[Parameter], trials: Trials, options: dict[str, Any]
) -> optuna.Study:
    settings, maximize, winner = trials.settings, trials.maximize, trials.winner
    distributions = {
        p.name: plain_distribution(_holding(p, [x[p.name] for x in settings if p.name in x]))
        for p in parameters
    }
    values, sign = np.array(trials.values), -1 if maximize else 1
    best = sign * np.min(sign * np.delete(values, winner), initial=np.inf)
    if sign * values[winner] >= sign * best:
        values[winner] = np.nextafter(best, -sign * np.inf)
    with quiet_optuna():
        study = optuna.create_study(direction="maximize" if maximize else "minimize", **options)
        study.set_metric_names([trials.metric])
        study.add_trials(
            create_trial(
                params=dict(setting),
                distributions={name: distributions[name] for name in setting},
                value=float(values[place]),
                user_attrs={"values": results},
            )
            for place, (results, setting) in enumerate(zip(trials.results, settings, strict=True))
        )
    return study


def _holding(parameter: Parameter, values: list[Any]) -> Parameter:
    """Widened, since the default may lie outside it."""
    if parameter.choices or not all(map(is_number, values)):
        choices = tuple(dict.fromkeys([*parameter.choices, *values]))
        return replace(parameter, kind="choice", choices=choices)
    low, high = min([parameter.low, *values]), max([parameter.high, *values])
    kind = "float" if any(x % 1 for x in values) else parameter.kind
    step = parameter.step if all(map(parameter.holds, values)) else None
    return replace(
        parameter, kind=kind, low=low, high=high, log=parameter.log and low > 0, step=step
    )
