"""The parameter schema: which settings an algorithm may be given."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from graphlib import CycleError, TopologicalSorter
from itertools import islice, product

import numpy as np

from eet_bench.model.errors import InputError, suggest
from eet_bench.model.json import to_json
from eet_bench.model.runs import Setting
from eet_bench.sensitivity.conditions import Condition
from eet_bench.sensitivity.parameters import USUAL_DIGITS, Parameter

_DRAWS_PER_SETTING = 128  # A schema that forbids more than all but 1 in this many is refused.
_MOST_CORNERS = 4096


class Space:
    def __init__(
        self, parameters: Sequence[Parameter], forbidden: Sequence[Condition] = (), where: str = ""
    ) -> None:
        by_name = {parameter.name: parameter for parameter in parameters}
        named = [(p.needs, p.where) for p in parameters]
        for names, place in (*named, *((rule.names, f"{where}, forbidden") for rule in forbidden)):
            if unknown := names - by_name.keys():
                name = min(unknown)
                what = f"the condition names '{name}', which is not a parameter of this space."
                raise InputError(place, what, suggest(name, by_name))
        needs = {p.name: sorted(p.needs) for p in parameters}
        try:
            order = list(TopologicalSorter(needs).static_order())
        except CycleError as error:
            what = f"the conditions form a cycle: {' needs '.join(reversed(error.args[1]))}."
            raise InputError(by_name[error.args[1][0]].where, what, "Remove one of them.") from None
        for name in (name for name in order if by_name[name].ends):
            by_name[name] = _widest(by_name[name], by_name)
        self.parameters = tuple(by_name[name] for name in order)
        self._forbidden, self._where = tuple(forbidden), where

    @property
    def description(self) -> object:
        """As JSON values."""
        ranges = [
            [p.name, p.kind, p.low, p.high, p.log, p.choices, p.condition_text]
            + ([p.ends_text, p.digits] if p.ends or p.digits not in (None, USUAL_DIGITS) else [])
            + ([p.step] if p.step else [])
            for p in self.parameters
        ]
        return to_json([ranges, [rule.description for rule in self._forbidden]])

    def setting(self, value_of: Callable[[Parameter], object]) -> Setting:
        """Asks for the value of each parameter that is active, given those before it."""
        setting: dict[str, object] = {}
        for parameter in self.parameters:
            if active := parameter.given(setting):
                setting[parameter.name] = value_of(active)
        return setting

    def setting_at(self, shares: Sequence[float]) -> Setting:
        """Return the setting in which each parameter is so far along its range."""
        by_name = dict(zip((p.name for p in self.parameters), shares, strict=True))
        return self.setting(lambda parameter: parameter.at(by_name[parameter.name]))

    def shares_of(self, setting: Setting) -> list[float]:
        """Return how far along its range each parameter is, or NaN if it is inactive."""
        ranges = (p.given(setting) if p.ends else p for p in self.parameters)
        return [
            p.position(setting[p.name]) if p and p.name in setting else math.nan for p in ranges
        ]

    def holds(self, setting: Setting) -> bool:
        """Whether every active parameter has a value, and that lies in its range."""
        active = filter(None, (parameter.given(setting) for parameter in self.parameters))
        return all(p.name in setting and p.holds(setting[p.name]) for p in active)

    def as_given(self, setting: Setting) -> Setting:
        """Return it with each choice as the user wrote it, in place of its label."""
        return {p.name: p.as_given(setting[p.name]) for p in self.parameters if p.name in setting}

    def with_labels(self, values: Setting) -> dict[str, object]:
        known = (parameter for parameter in self.parameters if parameter.name in values)
        return {**values, **{p.name: p.label_of(values[p.name]) for p in known}}

    def active_part(self, values: Setting) -> Setting:
        """Without the values of inactive parameters, or of names that are not in the space."""
        found = self.setting(lambda parameter: values.get(parameter.name))
        return {name: value for name, value in found.items() if name in values}

    def active(self, setting: Setting) -> Iterator[Parameter]:
        """Those that have a value, each with the range that it has in this setting."""
        return filter(None, (p.given(setting) for p in self.parameters if p.name in setting))

    def allows(self, setting: Setting) -> bool:
        if any(p.is_empty for p in self.active(setting)):
            return False
        return not any(rule.holds(setting) for rule in self._forbidden)

    def fill(self, amount: int, seed: int) -> list[Setting]:
        """Allowed settings that cover the space evenly: a scrambled Sobol sequence.

        Optuna's QMC sampler would draw conditional parameters at random.
        """
        from scipy.stats import qmc

        if not self.parameters:
            return [{} for _ in range(amount)]
        engine = qmc.Sobol(len(self.parameters), rng=np.random.default_rng(seed))
        settings: list[Setting] = []
        for _ in range(_DRAWS_PER_SETTING):
            points = engine.random(1 << (amount - 1).bit_length()).tolist()
            settings += filter(self.allows, map(self.setting_at, points))
            if len(settings) >= amount:
                return settings[:amount]
        what = "nearly every setting is forbidden."
        raise InputError(self._where, what, "Narrow the ranges instead, or forbid less.")

    def middle(self) -> Setting:
        """The middle of every range if that is allowed, and else any allowed setting."""
        setting = self.setting(lambda parameter: parameter.at(0.5))
        return setting if self.allows(setting) else self.fill(32, seed=0)[0]

    def varied(self, setting: Setting, parameter: Parameter) -> Setting | None:
        """The setting with one parameter moved half its range, if that is a valid setting."""

        def value_of(own: Parameter) -> object:
            if not own.holds(value := setting.get(own.name)):
                return own.at(0.5)
            return own.at((own.position(value) + 0.5) % 1) if own.name == parameter.name else value

        result = self.setting(value_of)
        moved = parameter.name in setting and result.get(parameter.name) != setting[parameter.name]
        return result if moved and self.allows(result) else None


def _widest(parameter: Parameter, others: dict[str, Parameter]) -> Parameter:
    """From the corners of the ranges that its own depends on."""
    names = sorted({name for end in parameter.ends for name in end.names})
    extremes = (others[x].choices or (others[x].low, others[x].high) for x in names)
    unconditional = replace(parameter, condition=None)
    corners = (dict(zip(names, x, strict=True)) for x in islice(product(*extremes), _MOST_CORNERS))
    ranges = [own for x in corners if (own := unconditional.given(x)) and not own.is_empty]
    if not ranges:
        what = f"the range ({parameter.ends_text}) is never two numbers in rising order."
        raise InputError(parameter.where, what, "Let it depend on numeric parameters only.")
    return replace(parameter, low=min(x.low for x in ranges), high=max(x.high for x in ranges))
