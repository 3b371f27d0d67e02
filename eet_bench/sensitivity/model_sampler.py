"""The sampler "model": nearly every run tries a new setting, and a model does the averaging."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import cycle, islice

import numpy as np

from eet_bench.model.runs import Setting
from eet_bench.model.samples import Bools, Floats, Ints
from eet_bench.model.seeds import derive_seed
from eet_bench.sensitivity.gaussian_process import Data, Kernel, Posterior, Prediction
from eet_bench.sensitivity.space import Space

_EVEN_TRIALS = 30  # The first are a Sobol sample.
_MOST_TRIALS, _MOST_TO_FIT = 1200, 400  # In the model, and in the fit of its kernel.
_REFIT_AT = 1.6  # Times the trials of the last fit.
_CANDIDATES, _PARENTS = 200, 12
_RANDOM_SHARE = 0.1  # Of the candidates. The others are steps from a parent.
_STEP, _MOVE_CHANCE, _SWITCH_CHANCE = 0.17, 0.45, 0.2  # For numbers, and the last for choices.
_EXPLORATION = 1.5  # Widens Thompson's draws. With 1, searches settled too early.
_BY_MEANS = 3  # If means are asked for, one setting in so many is drawn from their model.
_CAUTION = 1.5  # Standard errors that are held against the winner.


@dataclass(slots=True)
class History:
    """The trials that the sampler may know of. Lower scores are better."""

    settings: list[Setting] = field(default_factory=list)
    blocks: list[int] = field(default_factory=list)
    scores: list[float] = field(default_factory=list)  # From the ranks in the block.
    costs: list[float] = field(default_factory=list)  # Empty unless the mean is optimised.


class ModelSampler:
    """What it proposes depends on the histories that it was told, and not on what it proposed.

    So a resumed search, whose earlier proposals are stored, goes on exactly as it would have.
    """

    def __init__(self, space: Space, seed: int) -> None:
        self._space, self._seed = space, seed
        self._widths = [1 if x.has_order else len(x.choices) for x in space.parameters]
        self._history = self._fitted_on = History()
        self._kernels: list[Kernel] = []

    def tell(self, history: History) -> None:
        """Take all the trials so far. This is cheap, since the model is made only when asked."""
        self._history = history
        if len(history.scores) >= _REFIT_AT * len(self._fitted_on.scores) and self.is_steering:
            self._fitted_on, self._kernels = history, []

    @property
    def is_steering(self) -> bool:
        """Whether it has enough trials for a model. Until then, it samples evenly."""
        scores = self._history.scores
        return len(scores) >= _EVEN_TRIALS and any(scores)

    def ask(self, amount: int) -> list[Setting]:
        """Return settings to try, the most promising first. They repeat only if they must."""
        if not self.is_steering:
            tried = len(self._history.settings)
            return _cycled(self._space.fill(tried + 2 * amount + 2, self._seed)[tried:], amount)
        rng = self._rng()
        settings, scores, costs = self._candidates(_CANDIDATES + 2 * amount, rng)
        chosen = [_safest(scores, costs)]
        draws = scores.draws(amount - 1, _EXPLORATION, rng)
        if costs:  # Where means and ranks disagree, a block must hold settings of both kinds.
            draws = _behind_all(draws, _has_worse_mean(costs, errors=2))
            draws[::_BY_MEANS] = costs.draws(len(draws[::_BY_MEANS]), 1, rng)
        for draw in draws[: len(settings) - 1]:
            draw[chosen] = np.inf
            chosen.append(int(draw.argmin()))
        chosen[1:] = sorted(chosen[1:], key=lambda place: scores.means[place])
        return _cycled([settings[place] for place in chosen], amount)

    def finalists(self) -> list[Setting]:
        """Return the best setting by the model, which may never have run, and the best that has."""
        if not self.is_steering:  # Too few trials for a model: their own results decide.
            history = self._history
            order = np.argsort(history.costs or history.scores, kind="stable")
            return _cycled([history.settings[place] for place in order], 2)
        settings, scores, costs = self._candidates(2 * _CANDIDATES, self._rng())
        is_new = np.array([x not in self._history.settings for x in settings])
        return [settings[_safest(scores, costs)], settings[_safest(scores, costs, is_new)]]

    def _rng(self) -> np.random.Generator:
        return np.random.default_rng(derive_seed(self._seed, len(self._history.scores)))

    def _candidates(
        self, amount: int, rng: np.random.Generator
    ) -> tuple[list[Setting], Prediction, Prediction | None]:
        """Return distinct settings, with their predicted scores and perhaps their costs."""
        history, space = self._history, self._space
        owners = np.repeat(np.arange(len(self._widths)), self._widths)
        if not self._kernels:
            to_fit = self._data(self._fitted_on, _kept(self._fitted_on, _MOST_TO_FIT))
            self._kernels = [Kernel.fitted(data, owners) for data in to_fit]
        kept = _kept(history, _MOST_TRIALS)
        models = list(map(Posterior, self._kernels, self._data(history, kept)))
        parents = [history.settings[n] for x in models for n in kept[x.means.argsort()[:_PARENTS]]]
        steps = map(space.setting_at, self._steps_from(self._shares(parents), amount, rng).tolist())
        allowed = [*parents, *filter(space.allows, steps)]
        settings = distinct(allowed)
        points = self._points(settings)
        scores, *costs = (model.at(points) for model in models)
        return settings, scores, costs[0] if costs else None

    def _steps_from(self, parents: Floats, amount: int, rng: np.random.Generator) -> Floats:
        starts, shape = rng.choice(parents, amount), (amount, parents.shape[1])
        sizes = _STEP * rng.lognormal(0, 0.6, (amount, 1)) * (rng.random(shape) < _MOVE_CHANCE)
        moved = 1 - np.abs(1 - (starts + sizes * rng.normal(size=shape)) % 2)  # Mirrored.
        is_choice = np.array([bool(x.choices) for x in self._space.parameters])
        is_drawn = np.isnan(starts) | (is_choice & (rng.random(shape) < _SWITCH_CHANCE))
        is_drawn[: round(_RANDOM_SHARE * amount)] = True
        return np.where(
            is_drawn, rng.random(shape), np.where(np.equal(self._widths, 1), moved, starts)
        )

    def _data(self, history: History, kept: Ints) -> list[Data]:
        """Return the scores, and the costs too if there are any."""
        points = self._points([history.settings[place] for place in kept])
        blocks = np.take(history.blocks, kept)
        return [
            Data(points, np.take(x, kept), blocks) for x in (history.scores, history.costs) if x
        ]

    def _shares(self, settings: Sequence[Setting]) -> Floats:
        return np.array([self._space.shares_of(setting) for setting in settings])

    def _points(self, settings: Sequence[Setting]) -> Floats:
        """An inactive parameter stands in the middle, and any two choices are 1 apart."""
        columns = []
        for share, width in zip(self._shares(settings).T, self._widths, strict=True):
            is_chosen = np.floor(share * width)[:, None] == np.arange(width)
            active = share[:, None] - 0.5 if width == 1 else (is_chosen - 1 / width) / 2**0.5
            columns.append(np.where(np.isnan(share)[:, None], 0, active))
        return np.hstack(columns)


def distinct(settings: Sequence[Setting]) -> list[Setting]:
    return list({repr(setting): setting for setting in settings}.values())


def _cycled(settings: Sequence[Setting], amount: int) -> list[Setting]:
    """Return so many of them, with repeats only if there are too few."""
    return list(islice(cycle(distinct(settings)), amount))


def _kept(history: History, most: int) -> Ints:
    """Return the places of at most so many trials: stretches of the search, mostly late ones."""
    trials, stretch = len(history.scores), 10
    if trials <= most:
        return np.arange(trials)
    starts = np.sqrt(np.linspace(0, 1, most // stretch)) * (trials // stretch - 1)
    return np.asarray(
        (np.unique(starts.astype(int))[:, None] * stretch + np.arange(stretch)).ravel()
    )


def _safest(scores: Prediction, costs: Prediction | None, excluded: Bools | bool = False) -> int:
    """Means decide if they are asked for. Ranks choose among those that means cannot separate."""
    bounds = scores.means + _CAUTION * scores.errors()
    if costs:
        bounds = _behind_all(bounds, _has_worse_mean(costs, errors=0.5))
    return int(_behind_all(bounds, excluded).argmin())


def _has_worse_mean(costs: Prediction, errors: float) -> Bools:
    best = int((costs.means + costs.errors()).argmin())
    return np.asarray(costs.means - costs.means[best] > errors * costs.errors_beside(best))


def _behind_all(values: Floats, is_demoted: Bools | bool) -> Floats:
    return np.asarray(values + is_demoted * (np.ptp(values) + 1 if values.size else 0))
