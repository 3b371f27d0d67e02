"""One tuning: a search in which bad settings are dropped early, then a race among the best."""

import json
import math
from collections.abc import Callable, Container, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from eet_bench.experimental.screening import ByProblem
from eet_bench.model.procedures import Procedure, together
from eet_bench.model.runs import Setting
from eet_bench.model.samples import Floats
from eet_bench.model.seeds import derive_seed
from eet_bench.sensitivity.candidates import Candidate, scored
from eet_bench.sensitivity.effort import STARTUP_TRIALS, Effort
from eet_bench.sensitivity.proposals import Ask, Proposals
from eet_bench.sensitivity.scoring import mean_ranks, one_after_another
from eet_bench.sensitivity.space import Space

_PROMOTED_SHARE = 1 / 3
_FINALISTS = 8


@dataclass(slots=True)
class Tuning:
    trials: list[Candidate] = field(default_factory=list)
    scores: list[float] = field(default_factory=list)  # Mean ranks, from 0 (best) to 1.
    winner: Setting = field(default_factory=dict)  # The best so far, which may have been given.
    # The best that the search has found by itself, from the progress at which it led.
    incumbents: list[tuple[int, Setting]] = field(default_factory=list)
    finalists: list[int] = field(default_factory=list)  # Places among the trials, the winner first.
    unsteered: int = 0  # So many trials, the first, were proposed without a look at results.
    progress: int = 0  # The budget that is spent, counted in `Effort.trials`.

    def incumbent_at(self, progress: int) -> Setting:
        """Until the search has found anything, its first find stands in."""
        found = [x for at, x in self.incumbents if at <= progress]
        return found[-1] if found else next((x for _, x in self.incumbents), self.winner)

    def note_best_among(self, places: range, progress: int) -> None:
        if places:
            best = min(places, key=self.scores.__getitem__)
            self.incumbents.append((progress, self.trials[best].setting))


def sampling(
    algorithm: str,
    space: Space,
    effort: Effort,
    seed: int,
    repeat: int,
    given: Sequence[Setting] = (),
    default: Setting | None = None,
) -> Proposals:
    """The `given` settings come first. An empty one has the values of `default`."""
    own_seed = derive_seed(seed, algorithm, f"search.{repeat}")

    def start() -> Ask:
        from eet_bench.sensitivity.samplers import Proposer  # Optuna is slow to import.

        sampler = effort.load_sampler()
        return Proposer(space, sampler, effort.trials, own_seed, given, default or {}).propose

    return Proposals(start, space.description, effort.sampler_name, own_seed, *given)


def behind(given: Sequence[Setting], sampled: Proposals, *inputs: object) -> Proposals:
    """The `given` settings come first, and the sampler is never told of them."""

    def start() -> Ask:
        sample, skipped = sampled.start(), len(given)

        def ask(amount: int, tried: Sequence[Setting], scores: Sequence[float]) -> list[Setting]:
            first = given[len(scores) :][:amount]
            return [*first, *sample(amount - len(first), tried[skipped:], scores[skipped:])]

        return ask

    return Proposals(start, *inputs, sampled.inputs)


def search(
    pattern: Candidate,
    proposals: Proposals,
    effort: Effort,
    *,
    given: int = 0,
    watch: Callable[[Tuning], None] = lambda tuning: None,
) -> Procedure[Tuning]:
    """Spends exactly `effort.rounds` runs on each problem.

    Every trial is `pattern` with another setting. The first are `given`, and of those the default
    gets into the final race whatever its first runs. `watch` is called after each batch.
    """
    tuning, rungs = Tuning(), [_Rung(rounds) for rounds in effort.rungs]
    trials, seeded = tuning.trials, min(given, 1)
    unsteered = {"tpe": STARTUP_TRIALS, "random": effort.trials, "qmc": effort.trials}
    tuning.unsteered = unsteered.get(effort.sampler_name, 0)
    while (done := len(trials)) < effort.trials:
        numbers = range(done + 1, min(done + effort.batch, effort.trials) + 1)
        stages = [f"{pattern.stream}.{number}" for number in numbers]
        settings = yield from proposals.next(pattern.algorithm, stages, tuning.scores)
        trials += [
            replace(pattern, setting=setting, stage=stage, rounds=[])
            for stage, setting in zip(stages, settings, strict=True)
        ]
        climbing = list(range(done, len(trials)))
        for rung in rungs:
            if climbing:
                climbing = yield from rung.admit(climbing, trials)
        scores = _scores(rungs)
        tuning.scores, tuning.progress = scores.tolist(), len(trials)
        for number in numbers:
            tuning.note_best_among(range(given, number), number)
        tuning.winner = trials[int(np.argmin(scores))].setting
        watch(tuning)
    # A disaster may take many runs to come up, so under means the default stays to the last.
    kept = range(seeded if pattern.problems[0].searches_mean else 0)
    saved = effort.rounds - sum(len(trial.rounds) for trial in trials)
    tuning.finalists = yield from _race(trials, _finalists(tuning, seeded), saved, kept)
    tuning.winner = trials[tuning.finalists[0]].setting
    tuning.incumbents += [
        (effort.trials, trials[x].setting) for x in tuning.finalists if x >= given
    ][:1]
    return tuning


class _Rung:
    """The trials that have had so many runs, ranked by them."""

    def __init__(self, rounds: int) -> None:
        self._rounds, self._runs = rounds, list[ByProblem]()
        self.members: list[int] = []
        self.ranks: Floats = np.zeros(0)

    def admit(self, places: Sequence[int], trials: Sequence[Candidate]) -> Procedure[list[int]]:
        """Returns those of them that go on to the next rung."""
        newcomers = [trials[place] for place in places]
        yield from together([x.extend(self._rounds) for x in newcomers])
        self.members += places
        self._runs = [one_after_another([*self._runs, scored(newcomers, slice(self._rounds))])]
        self.ranks = mean_ranks(self._runs[0], len(self.members), trials[0].problems, by_seed=True)
        best = np.argsort(self.ranks, kind="stable")[: math.ceil(_PROMOTED_SHARE * len(self.ranks))]
        promoted = set(np.take(self.members, best).tolist())
        return [place for place in places if place in promoted]


def _scores(rungs: Sequence[_Rung]) -> Floats:
    """By the runs that all have had. Those with more runs then swap scores among themselves."""
    scores = rungs[0].ranks.copy()
    for rung in rungs[1:]:
        members = np.array(rung.members, dtype=int)
        scores[members[np.argsort(rung.ranks, kind="stable")]] = np.sort(scores[members])
    return scores


def _finalists(tuning: Tuning, seeded: int) -> list[int]:
    distinct: dict[str, int] = {}
    for place in np.argsort(tuning.scores, kind="stable").tolist():
        distinct.setdefault(json.dumps(tuning.trials[place].setting, sort_keys=True), place)
    ranked = list(distinct.values())
    chosen = sorted(ranked, key=lambda place: place >= seeded)[:_FINALISTS]
    return [place for place in ranked if place in chosen]


def _race(
    trials: Sequence[Candidate], places: list[int], budget: int, kept: Container[int]
) -> Procedure[list[int]]:
    """Successive halving, with the runs that dropping bad settings saved. The winner is first."""
    beaten: list[int] = []
    while len(places) > 1:
        rivals = [trials[place] for place in places]
        allowance = budget // math.ceil(math.log2(len(rivals)))
        rounds = min(len(x.rounds) for x in rivals)
        while _cost(rivals, rounds + 1) <= allowance:
            rounds += 1
        budget -= _cost(rivals, rounds)
        yield from together([x.extend(rounds) for x in rivals])
        if rounds >= max(len(x.rounds) for x in rivals):  # Else the search knew more than this.
            runs = scored(rivals, slice(rounds))
            ranks = mean_ranks(runs, len(rivals), rivals[0].problems, by_seed=True)
            places = [places[i] for i in np.argsort(ranks, kind="stable")]
        half = math.ceil(len(places) / 2)
        if half > 1:
            places = sorted(places, key=lambda place: place not in kept)
        places, beaten = places[:half], places[half:] + beaten
    yield from trials[places[0]].extend(len(trials[places[0]].rounds) + budget)
    return places + beaten


def _cost(rivals: Sequence[Candidate], rounds: int) -> int:
    return sum(max(rounds - len(x.rounds), 0) for x in rivals)
