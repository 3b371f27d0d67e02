"""Optuna, as a source of settings."""

import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import islice
from typing import Any

import optuna
from optuna.distributions import (
    BaseDistribution,
    CategoricalDistribution,
    FloatDistribution,
    IntDistribution,
)
from optuna.trial import FrozenTrial, create_trial

from eet_bench.model.errors import InputError, describe
from eet_bench.model.runs import Setting
from eet_bench.sensitivity.effort import STARTUP_TRIALS, SamplerChoice
from eet_bench.sensitivity.parameters import Parameter
from eet_bench.sensitivity.space import Space

_FORBIDDEN_SCORE = 2.0  # Worse than any rank. NaN would teach the sampler nothing.
_ASKS_PER_SETTING = 20


def _distribution(parameter: Parameter) -> BaseDistribution:
    """As the sampler sees it: ordered choices by number, and a dependent range as a share."""
    if parameter.ordered:
        return IntDistribution(0, len(parameter.choices) - 1)
    if parameter.ends:
        return FloatDistribution(0, 1)
    return plain_distribution(parameter)


def plain_distribution(parameter: Parameter) -> BaseDistribution:
    if parameter.kind == "choice":
        return CategoricalDistribution(parameter.choices)
    low, high, log, step = parameter.low, parameter.high, parameter.log, parameter.step
    if parameter.kind == "int":
        return IntDistribution(int(low), int(high), log=log, step=int(step or 1))
    return FloatDistribution(low, high, log=log, step=step)


def _encoded(parameter: Parameter, value: object) -> object:
    if parameter.ordered:
        return parameter.choices.index(value)
    return parameter.position(value) if parameter.ends else value


def _suggest(trial: optuna.Trial, parameter: Parameter) -> object:
    name, low, high, step = parameter.name, parameter.low, parameter.high, parameter.step
    if parameter.ordered:
        return parameter.choices[trial.suggest_int(name, 0, len(parameter.choices) - 1)]
    if parameter.ends:
        return parameter.at(trial.suggest_float(name, 0, 1))
    if parameter.kind == "choice":
        return trial.suggest_categorical(name, parameter.choices)
    if parameter.kind == "int":
        return trial.suggest_int(name, int(low), int(high), log=parameter.log, step=int(step or 1))
    return parameter.tidy(trial.suggest_float(name, low, high, log=parameter.log, step=step))


def _finished(space: Space, setting: Setting, score: float, notes: dict[str, Any]) -> FrozenTrial:
    """A default may have values outside the space, which the sampler is not told."""
    known = [p for p in space.active(setting) if p.holds(setting[p.name])]
    return create_trial(
        params={p.name: _encoded(p, setting[p.name]) for p in known},
        distributions={p.name: _distribution(p) for p in known},
        value=score,
        system_attrs=notes,
    )


@contextmanager
def quiet_optuna() -> Iterator[None]:
    verbosity = optuna.logging.get_verbosity()
    optuna.logging.set_verbosity(optuna.logging.ERROR)
    try:
        with warnings.catch_warnings(action="ignore"):
            yield
    finally:
        optuna.logging.set_verbosity(verbosity)


def make_sampler(choice: SamplerChoice, seed: int) -> optuna.samplers.BaseSampler | None:
    if choice in ("qmc", "model"):
        return None
    with quiet_optuna():
        if choice == "tpe":
            return optuna.samplers.TPESampler(seed=seed, n_startup_trials=STARTUP_TRIALS)
        if isinstance(choice, str):
            return optuna.samplers.RandomSampler(seed=seed)
        fix = "Give a class or a function that takes seed= and makes a new Optuna sampler."
        try:
            sampler = choice(seed=seed)
        except Exception as error:
            raise InputError("sampler", f"making it failed with {describe(error)}.", fix) from error
    if not isinstance(sampler, optuna.samplers.BaseSampler):
        raise InputError("sampler", f"it gave {sampler!r}, which is not a sampler.", fix)
    return sampler


class Proposer:
    """Scores are ranks, which change as trials are added. So each batch gets a fresh study."""

    def __init__(
        self,
        space: Space,
        choice: SamplerChoice,
        trials: int,
        seed: int,
        given: Sequence[Setting],
        default: Setting,
    ) -> None:
        self._given, self._default = list(given), default
        self._space, self._sampler = space, make_sampler(choice, seed)
        self._even = iter(space.fill(trials, seed))
        # Each with the sampler's own notes on it, and whether it was allowed to run.
        self._asked: list[tuple[Setting, dict[str, Any], bool]] = []
        self._notes: dict[str, Any] = {}

    def propose(
        self, amount: int, tried: Sequence[Setting], scores: Sequence[float]
    ) -> list[Setting]:
        """Lower scores are better. Another version of Optuna may have proposed what was `tried`."""
        given, self._given = self._given[:amount], self._given[amount:]
        if self._sampler is None:
            return [*given, *islice(self._even, amount - len(given))]
        places = (place for place, (*_, ran) in enumerate(self._asked) if ran)
        for place, setting in zip(list(places), tried, strict=True):
            if self._asked[place][0] != setting:
                self._asked[place] = setting, {}, True
        storage, remaining = optuna.storages.InMemoryStorage(), iter(scores)
        with quiet_optuna():
            study = optuna.create_study(storage=storage, sampler=self._sampler, study_name="tuning")
            study_id = storage.get_study_id_from_name("tuning")
            for key, value in self._notes.items():
                storage.set_study_system_attr(study_id, key, value)
            study.add_trials(
                _finished(
                    self._space,
                    setting or self._default,
                    next(remaining) if ran else _FORBIDDEN_SCORE,
                    notes,
                )
                for setting, notes, ran in self._asked
            )
            self._asked += [(setting, {}, True) for setting in given]
            settings = [*given, *(self._ask(study) for _ in range(amount - len(given)))]
        self._notes = dict(storage.get_study_system_attrs(study_id))
        return settings

    def _ask(self, study: optuna.Study) -> Setting:
        for _ in range(_ASKS_PER_SETTING):
            trial = study.ask()
            setting = self._space.setting(lambda p, trial=trial: _suggest(trial, p))  # type: ignore[misc]
            allowed = self._space.allows(setting)
            self._asked.append(
                (setting, study.get_trials(deepcopy=False)[-1].system_attrs, allowed)
            )
            if allowed:
                return setting
            study.tell(trial, _FORBIDDEN_SCORE)
        self._asked.append((next(self._even), {}, True))
        return self._asked[-1][0]
