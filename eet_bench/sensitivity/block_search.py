"""One tuning with the sampler "model": blocks of new settings, and then a short race."""

import math
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from statistics import fmean

import numpy as np
from scipy import special

from eet_bench.model.procedures import Procedure, Propose, together
from eet_bench.model.runs import Setting
from eet_bench.model.samples import Floats
from eet_bench.model.seeds import derive_seed, digest
from eet_bench.sensitivity.blocks import SIZE, SLACK, Block, excess_costs
from eet_bench.sensitivity.candidates import Candidate, scored
from eet_bench.sensitivity.effort import Effort
from eet_bench.sensitivity.model_sampler import History, ModelSampler, distinct
from eet_bench.sensitivity.scoring import mean_ranks
from eet_bench.sensitivity.tunable import UNTUNED, Tunable
from eet_bench.sensitivity.tuner import Tuning

_RACE_SLACK = 10  # The race may go by means, which need to see long runs.
_RACE_SHARE = 0.1  # Of the budget.
_MOST_STEPS = 40  # A larger budget runs more blocks at once, and fits the model no more often.
_DEARER = 1.5  # Under a budget of time, the next runs may cost so many times the last ones.


class BlockSearch:
    """It spends exactly `effort.rounds` runs on each problem, or else `effort.seconds`.

    Every trial is `pattern` with another setting, and has one run on each problem.
    """

    def __init__(
        self, pattern: Candidate, tunable: Tunable, effort: Effort, *, hides_given: bool
    ) -> None:
        seed = derive_seed(pattern.seed, pattern.algorithm, pattern.stream)
        self._pattern, self._tunable, self._effort = pattern, tunable, effort
        self._sampler, self._hides_given = ModelSampler(tunable.space, seed), hides_given
        self._given = [UNTUNED, *tunable.starts]
        self._inputs = digest(tunable.space.description, "model", seed)
        self._tuning = Tuning()
        self._trials = self._tuning.trials
        self._blocks: list[Block] = []  # Each takes the next instance and seed.
        self._seconds: list[float] = []  # Of each trial.
        self._known: dict[int, tuple[Block, Floats, Floats]] = {}  # With its scores and costs.

    def run(self, watch: Callable[[Tuning], None]) -> Procedure[Tuning]:
        """`watch` is called after each step."""
        tuning = self._tuning
        while (amount := min(self._at_once, self._affordable(self._search_share))) > 0:
            given = self._given[len(self._trials) :][:amount]
            proposed = yield from self._propose(amount - len(given), self._sampler.ask)
            blocks = max(1, math.ceil(len(proposed) / SIZE))
            dealt = [proposed[n::blocks] for n in range(blocks)]
            is_steered = self._sampler.is_steering
            if is_steered and proposed:
                tuning.winner = proposed[0]
                tuning.incumbents.append((tuning.progress, proposed[0]))
            self._learn((yield from self._run([[*given, *dealt[0]], *dealt[1:]], SLACK)))
            if not is_steered:
                for number in range(tuning.unsteered + 1, len(self._trials) + 1):
                    tuning.note_best_among(range(len(self._given), number), self._progress(number))
                tuning.unsteered = len(self._trials)
                tuning.winner = self._trials[int(np.argmin(tuning.scores))].setting
            watch(tuning)
        by_score = [self._trials[x].setting for x in np.argsort(tuning.scores, kind="stable")]
        ranking = yield from self._race(by_score)
        tried = [trial.setting for trial in self._trials]
        tuning.finalists = [tried.index(setting) for setting in ranking]
        tuning.winner = ranking[0]
        return tuning

    @property
    def _search_share(self) -> float:
        """Even a small budget leaves the race a few runs."""
        rounds = math.inf if self._effort.seconds else self._effort.rounds
        return 1 - max(_RACE_SHARE, min(6 / rounds, 1 / 3))

    @property
    def _at_once(self) -> int:
        """It never depends on the number of workers, and so neither does the result."""
        expected = len(self._trials) + self._affordable(1)
        if self._effort.seconds:  # The first runs say little about the cost of the others.
            expected = min(expected, _MOST_STEPS * len(self._trials))
        return SIZE * max(1, round(2 * self._effort.batch / SIZE), expected // _MOST_STEPS // SIZE)

    def _affordable(self, share: float) -> int:
        """Return how many more trials fit into this share of the budget."""
        effort = self._effort
        if not effort.seconds:
            return math.ceil(share * effort.rounds - 1e-9) - len(self._trials)
        if not self._trials:  # Nothing is known of their cost.
            return SIZE if effort.capping else 2
        usual = max(fmean(self._seconds[-3 * SIZE :]), 1e-6)
        left = share * (effort.seconds - effort.reserved_trials * usual) - sum(self._seconds)
        return math.floor(left / (_DEARER * usual))

    def _propose(
        self, amount: int, make: Callable[[int], Sequence[Setting]], name: str = ""
    ) -> Procedure[Sequence[Setting]]:
        first = len(self._trials) + 1
        stages = [f"{self._pattern.stream}.{name}{first + n}" for n in range(amount)]
        if not stages:
            return []
        settings: Sequence[Setting] = yield Propose(
            algorithm=self._tunable.name,
            stages=stages,
            inputs=self._inputs,
            make=partial(make, amount),
        )
        return settings

    def _run(self, groups: Sequence[Sequence[Setting]], slack: float) -> Procedure[list[Block]]:
        """Run each group as a block."""
        effort, pattern, done = self._effort, self._pattern, len(self._trials)
        ceiling = math.inf
        if effort.seconds and groups:  # A little of what is left stays, since caps are not exact.
            runs = sum(map(len, groups)) * len(pattern.problems)
            ceiling = (effort.seconds - sum(self._seconds)) / runs * 0.9
        blocks: list[Block] = []
        for group in groups:
            first = len(self._trials)
            self._trials += [
                replace(
                    pattern,
                    setting=setting,
                    stage=f"{pattern.stream}.{number}",
                    skipped=len(self._blocks) + len(blocks),
                    rounds=[],
                )
                for number, setting in enumerate(distinct(group), start=first + 1)
            ]
            blocks.append(Block(self._trials[first:], slack if effort.capping else None, ceiling))
        yield from together([block.run() for block in blocks])
        self._blocks += blocks
        self._seconds += [sum(x.time for x in trial.results) for trial in self._trials[done:]]
        self._tuning.scores += [x for one in blocks for x in special.ndtr(one.scores()).tolist()]
        self._tuning.progress = self._progress(len(self._trials))
        return blocks

    def _progress(self, trials: int) -> int:
        effort = self._effort
        spent = (
            sum(self._seconds[:trials]) / effort.seconds
            if effort.seconds
            else trials / effort.rounds
        )
        return math.ceil(min(spent, 1) * effort.trials - 1e-9)

    def _learn(self, blocks: Sequence[Block]) -> None:
        tunable, problems = self._tunable, self._pattern.problems
        for block in blocks:
            number = block.trials[0].skipped
            if tunable.deterministic:  # Seeds do not matter, so an instance is one growing block.
                number %= math.lcm(*(problem.instances or 1 for problem in problems))
            earlier = self._known[number][0].trials if number in self._known else []
            if trials := [*earlier, *filter(self._may_tell, block.trials)]:
                told = replace(block, trials=trials)
                self._known[number] = told, told.scores(), told.costs()
        known = self._known.values()
        history = History(
            settings=[tunable.values_in(x.setting) for block, *_ in known for x in block.trials],
            blocks=[number for number, (x, *_) in self._known.items() for _ in x.trials],
            scores=[score for _, scores, _ in known for score in scores.tolist()],
        )
        if known and problems[0].searches_mean:
            history.costs = excess_costs([costs for *_, costs in known]).tolist()
        self._sampler.tell(history)
        # Rounded, since the last digits depend on the machine.
        figures = np.round([*history.scores, *history.costs], 8).tolist()
        self._inputs = digest(self._inputs, history.settings[-SIZE:], figures)

    def _may_tell(self, trial: Candidate) -> bool:
        """A default may lie outside the space."""
        if not any(trial is x for x in self._trials[: len(self._given)]):
            return True
        setting = self._tunable.values_in(trial.setting)
        return not self._hides_given and self._tunable.space.holds(setting)

    def _race(self, by_score: Sequence[Setting]) -> Procedure[list[Setting]]:
        """Return the finalists, the winner first. The last one drops out at even intervals."""
        if (affordable := self._affordable(1)) < 2:
            yield from self._run([by_score[:1]] * affordable, _RACE_SLACK)
            return list(by_score[:1])
        wanted = 2 if self._known else 0
        found = yield from self._propose(wanted, lambda _: self._sampler.finalists(), "finalist.")
        default = self._tunable.default
        found = [UNTUNED if setting == default else setting for setting in found]
        best_start = [x for x in by_score if x in self._tunable.starts][:1]
        alive = distinct([*found[:1], UNTUNED, *best_start, *found[1:]])
        alive = alive[: max(2, affordable // 3)]
        beaten: list[Setting] = []
        while (rounds := self._affordable(1) // len(alive)) > 0:
            if len(alive) > 2:
                rounds = max(1, rounds // (len(alive) - 1))
            elif self._effort.seconds:  # Its estimate of a run's cost improves as it goes.
                rounds = math.ceil(rounds / 2)
            yield from self._run([alive] * rounds, _RACE_SLACK)
            alive = self._ranked(alive)
            if len(alive) > 2:
                beaten.insert(0, alive.pop())
        yield from self._run([alive[:1]] * self._affordable(1), _RACE_SLACK)
        ranking = alive + beaten
        self._tuning.incumbents += [(self._effort.trials, x) for x in ranking if x in found][:1]
        return ranking

    def _ranked(self, settings: Sequence[Setting]) -> list[Setting]:
        """Sort them by all the blocks in which they met. In a small space, those are many."""
        values = self._tunable.values_in
        blocks = [{repr(values(x.setting)): x for x in block.trials} for block in self._blocks]
        keys = [repr(values(setting)) for setting in settings]
        shared = [block for block in blocks if block.keys() >= set(keys)]
        results = scored([block[key] for key in keys for block in shared])
        ranks = mean_ranks(results, len(keys), self._pattern.problems, by_seed=True)
        return [settings[place] for place in np.argsort(ranks, kind="stable")]
