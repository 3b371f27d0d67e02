"""One tuning: a search in which bad settings are dropped early, then a race among the best."""

import json
import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from eet_bench.experimental.arena import Arena
from eet_bench.model.procedures import Procedure, together
from eet_bench.model.runs import Setting
from eet_bench.model.samples import Floats
from eet_bench.model.seeds import derive_seed
from eet_bench.sensitivity.candidates import Candidate, mean_ranks
from eet_bench.sensitivity.effort import Effort
from eet_bench.sensitivity.proposals import Ask, Proposals
from eet_bench.sensitivity.space import Space

FIRST_RUNS = 2
_PROMOTED_SHARE = 1 / 3
_FINALISTS = 8


@dataclass(frozen=True, slots=True)
class Tuning:
    trials: list[Candidate]
    scores: list[float]  # Mean ranks within this tuning, from 0 (best) to 1.
    incumbents: list[tuple[int, Setting]]  # The best so far, from the trial at which it led.

    @property
    def winner(self) -> Setting:
        return self.incumbents[-1][1]


def tune_once(
    algorithm: str, space: Space, arenas: Sequence[Arena], effort: Effort, seed: int, repeat: int
) -> Procedure[Tuning]:
    return search(
        algorithm, sampling(algorithm, space, effort, seed, repeat), arenas, effort, seed, repeat
    )


def sampling(algorithm: str, space: Space, effort: Effort, seed: int, repeat: int) -> Proposals:
    own_seed = derive_seed(seed, algorithm, f"search.{repeat}")

    def start() -> Ask:
        from eet_bench.sensitivity.samplers import Proposer  # Optuna is slow to import.

        return Proposer(space, effort.load_sampler(), effort.trials, own_seed).propose

    return Proposals(start, space.description, effort.sampler_name, own_seed)


def search(
    algorithm: str,
    proposals: Proposals,
    arenas: Sequence[Arena],
    effort: Effort,
    seed: int,
    repeat: int,
) -> Procedure[Tuning]:
    """Spends exactly `effort.rounds` runs on each problem."""
    stream = f"search.{repeat}"
    trials: list[Candidate] = []
    scores: list[float] = []
    incumbents: list[tuple[int, Setting]] = []
    first = min(FIRST_RUNS, effort.runs_per_trial)
    while (done := len(trials)) < effort.trials:
        numbers = range(done + 1, min(done + effort.batch, effort.trials) + 1)
        stages = [f"{stream}.{number}" for number in numbers]
        settings = yield from proposals.next(algorithm, stages, scores)
        trials += [
            Candidate(
                algorithm=algorithm,
                setting=setting,
                arenas=arenas,
                stage=stage,
                seed=seed,
                stream=stream,
                skip=(repeat - 1) * effort.runs_per_trial,
            )
            for stage, setting in zip(stages, settings, strict=True)
        ]
        yield from together([trial.reach(first) for trial in trials[done:]])
        order = np.argsort(_ranks(trials, first), kind="stable")
        promising = [i for i in order[: math.ceil(_PROMOTED_SHARE * len(trials))] if i >= done]
        yield from together([trials[i].reach(effort.runs_per_trial) for i in promising])
        scores = _scores(trials, first, effort.runs_per_trial).tolist()
        for number in range(done + 1, len(trials) + 1):
            leader = trials[int(np.argmin(scores[:number]))].setting
            if not incumbents or incumbents[-1][1] != leader:
                incumbents.append((number, leader))
    saved = effort.rounds - sum(len(trial.rounds) for trial in trials)
    winner = yield from _race([trials[i] for i in np.argsort(scores, kind="stable")], saved)
    if winner != incumbents[-1][1]:
        incumbents.append((effort.trials, winner))
    return Tuning(trials, scores, incumbents)


def _ranks(trials: Sequence[Candidate], rounds: int) -> Floats:
    samples = [trial.samples(slice(rounds)) for trial in trials]
    return mean_ranks(samples, trials[0].arenas, by_seed=True)


def _scores(trials: Sequence[Candidate], first: int, full: int) -> Floats:
    """By the runs that all have had. Those with more runs then swap scores among themselves."""
    scores = _ranks(trials, first)
    promoted = np.flatnonzero([len(trial.rounds) >= full for trial in trials])
    order = np.argsort(_ranks([trials[i] for i in promoted.tolist()], full), kind="stable")
    scores[promoted[order]] = np.sort(scores[promoted])
    return scores


def _race(ranked: list[Candidate], budget: int) -> Procedure[Setting]:
    """Successive halving, with the runs that dropping bad settings saved."""
    distinct = {json.dumps(x.setting, sort_keys=True): x for x in reversed(ranked)}
    field = [x for x in ranked if any(x is kept for kept in distinct.values())][:_FINALISTS]
    while len(field) > 1:
        allowance = budget // math.ceil(math.log2(len(field)))
        rounds = min(len(x.rounds) for x in field)
        while _cost(field, rounds + 1) <= allowance:
            rounds += 1
        budget -= _cost(field, rounds)
        yield from together([x.reach(rounds) for x in field])
        if rounds >= max(len(x.rounds) for x in field):  # Else the search knew more than this.
            field = [field[i] for i in np.argsort(_ranks(field, rounds), kind="stable")]
        field = field[: math.ceil(len(field) / 2)]
    yield from field[0].reach(len(field[0].rounds) + budget)
    return field[0].setting


def _cost(field: Sequence[Candidate], rounds: int) -> int:
    return sum(max(rounds - len(x.rounds), 0) for x in field)
