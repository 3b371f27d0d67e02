"""Is a candidate as good as a reference? A short sequential test, for judging many settings."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from eet_bench.core.cliff import Dominance
from eet_bench.core.duels import Rules
from eet_bench.core.samples import Samples
from eet_bench.experimental.boundaries import boundaries
from eet_bench.experimental.scored_problem import ScoredProblem
from eet_bench.experimental.spending import pocock
from eet_bench.model.procedures import Procedure
from eet_bench.model.samples import Sample

LOOKS = (4, 8, 16)
_HOPELESS = -0.95  # A delta that a few runs of a good candidate hardly ever give.
ByProblem = Mapping[str, Sample]


@dataclass(frozen=True, slots=True)
class Standard:
    """A candidate meets it unless delta, against these runs, is below minus the margin."""

    runs: ByProblem
    margin: float


@dataclass(frozen=True, slots=True)
class Screened:
    meets: bool
    shown: bool  # If not, the runs ran out and the estimate decided.


def screen(
    sample: Callable[[int], Procedure[ByProblem]],
    standards: Sequence[Standard],
    problems: Sequence[ScoredProblem],
    looks: tuple[int, ...],
) -> Procedure[list[Screened]]:
    """`sample(n)` brings the candidate to n runs on each problem."""
    judged: dict[int, Screened] = {}
    for look, runs in enumerate(looks):
        candidate = yield from sample(runs)
        level = boundaries(looks, pocock, 2).nominal(look, problems[0].policy.alpha)
        for index, standard in enumerate(standards):
            if index in judged:
                continue
            root = against(candidate, standard, problems)
            low, high = root.interval(level)
            shown = low > -standard.margin or high < -standard.margin or root.delta < _HOPELESS
            if shown or runs == looks[-1]:
                judged[index] = Screened(root.delta >= -standard.margin, shown)
        if len(judged) == len(standards):
            break
    return [judged[index] for index in range(len(standards))]


def against(runs: ByProblem, standard: Standard, problems: Sequence[ScoredProblem]) -> Dominance:
    return Samples(
        runs_a=_placed(runs, standard, problems),
        runs_b=_placed(standard.runs, standard, problems),
        rules=Rules(maximize=True),
    ).cliff


def _placed(runs: ByProblem, standard: Standard, problems: Sequence[ScoredProblem]) -> Sample:
    """Each run's net wins against the standard on its instance, so that all can be pooled."""
    parts = [x.policy.rules.duel_scores(runs[x.name], standard.runs[x.name]) for x in problems]
    return Sample.of(np.concatenate(parts))
