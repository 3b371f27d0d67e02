"""Bias to the centre: an algorithm that drifts there wins wherever the optimum lies there."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass

import numpy as np

from eet_bench.config.facts import StudyFacts
from eet_bench.core.comparison import ComparisonRecord
from eet_bench.core.duels import Duels, Rules
from eet_bench.core.exact import split_p
from eet_bench.execution.loaded_code import Problem
from eet_bench.experimental.sequential import Experiment
from eet_bench.measures.scoring import Scorer
from eet_bench.model.budget import Budget
from eet_bench.model.curves import SOLVED
from eet_bench.model.notes import Note, listed
from eet_bench.model.runs import DamagedRunError, RunResult, RunSpec
from eet_bench.model.samples import Sample
from eet_bench.model.seeds import derive_seed
from eet_bench.problems.base import ProblemSource
from eet_bench.problems.facts import ProblemFacts
from eet_bench.problems.objective import Objective, is_central

_WIDTH = 200.0  # Values are those of the usual sphere on -100..100, whatever the bounds.


RUNS = 8
# Any search that starts at random is a little nearer to the centre. A bias must go beyond that.
FACTOR = 3.0
_ALPHA = 0.01
_SHIFTS = {"centred probe": 0.0, "shifted probe": 0.2}
_MOST_EVALUATIONS = 3000
_BEST_DIMENSION = 20


@dataclass(frozen=True, kw_only=True)
class Bowl(ProblemSource):
    bounds: Sequence[Sequence[float]]  # The lower and the upper ones, or one of each for all.
    dimension: int
    shift: float  # Of each range. An instance chooses the directions.
    instances: int

    @property
    def instance_names(self) -> tuple[int, ...]:
        return tuple(range(self.instances))

    def description(self) -> dict[str, object]:
        return dict(vars(self))

    def build(self, instance: int) -> Objective:
        lower, upper = (np.full(self.dimension, x, dtype=float) for x in self.bounds)
        signs = np.random.default_rng(instance).choice([-1, 1], self.dimension)
        best = lower + (upper - lower) * (0.5 + self.shift * signs)
        scale = _WIDTH / np.where(upper > lower, upper - lower, 1.0)
        return Objective(
            evaluate=lambda X: {"F": np.square((X - best) * scale).sum(axis=1)},
            n_var=self.dimension,
            lower=lower,
            upper=upper,
            optimum=0.0,
            best_solution=best,
        )


@dataclass(frozen=True, slots=True)
class CentreProbe:
    """A sphere with the bounds and the dimension of one of the study's problems."""

    problems: dict[str, Problem]
    specs: list[RunSpec]

    @classmethod
    def of(cls, study_facts: StudyFacts, scorers: Mapping[str, Scorer]) -> "CentreProbe":
        suitable = {name: x for name, x in study_facts.problems.items() if x.bounds and x.dimension}
        if not suitable:
            return cls({}, [])
        name, facts = min(
            suitable.items(),
            key=lambda x: (not x[1].centred, abs((x[1].dimension or 0) - _BEST_DIMENSION)),
        )
        own = scorers[name].budget.evaluations or _MOST_EVALUATIONS
        budget = Budget(min(own, _MOST_EVALUATIONS))
        problems = {
            title: Problem(
                source=Bowl(
                    bounds=facts.bounds, dimension=facts.dimension or 1, shift=x, instances=RUNS
                ),
                budget=budget,
            )
            for title, x in _SHIFTS.items()
        }
        specs = [
            RunSpec(algorithm=x, problem=title, run=run, seed=derive_seed("check", x, title, run))
            for x in study_facts.settings
            if x not in (*study_facts.uncounted, *study_facts.published)
            and (x, name) not in study_facts.absent
            for title in problems
            for run in range(1, RUNS + 1)
        ]
        return cls(problems, specs)

    def findings(self, results: Sequence[RunResult]) -> dict[str, bool | None]:
        """By algorithm, given the results of `specs`."""
        by_algorithm: dict[str, list[RunResult]] = defaultdict(list)
        for spec, result in zip(self.specs, results, strict=True):
            by_algorithm[spec.algorithm].append(result)
        return {name: is_biased(own[:RUNS], own[RUNS:]) for name, own in by_algorithm.items()}


def is_biased(centred: Sequence[RunResult], shifted: Sequence[RunResult]) -> bool | None:
    """Whether its errors are shown to grow more than `FACTOR` times. None if it cannot be said."""
    if any(run.status != "ok" or not run.evaluations for run in (*centred, *shifted)):
        return None
    near, far = (np.maximum([x.value or 0.0 for x in runs], SOLVED) for runs in (centred, shifted))
    duels = Duels(Sample.of(FACTOR * near), Sample.of(far), Rules())
    return bool(duels.net_a.sum() > 0 and split_p(duels.pooled_scores, len(near)) / 2 <= _ALPHA)


def centre_warnings(facts: StudyFacts, done: Experiment, negligible: float) -> Iterator[str]:
    """Warn if the user's own algorithm wins on centred problems, and has no real lead elsewhere."""
    problems = facts.problems
    by_winner: dict[tuple[str, str], list[tuple[ComparisonRecord, int]]] = defaultdict(list)
    for x in done.comparisons:
        by_winner[x.a, x.b].append((x, 1))
        by_winner[x.b, x.a].append((x, -1))
    overall = {(x.a, x.b) for x in done.overall if x.verdict == "better"}
    overall |= {(x.b, x.a) for x in done.overall if x.verdict == "worse"}
    suspects: dict[str, dict[str, list[str]]] = defaultdict(dict)
    for (name, rival), own in by_winner.items():
        wins = [
            x.problem
            for x, side in own
            if side * x.delta >= negligible
            and ((name, rival) in overall if x.estimate_only else x.verdict in ("better", "worse"))
        ]
        centred = [x for x in wins if _is_centred(problems[x], done, name, x)]
        elsewhere = [
            side * x.delta
            for x, side in own
            if x.problem not in centred and not problems[x.problem].centred
        ]
        leads_elsewhere = np.mean(elsewhere or [0.0]) >= negligible
        if name in facts.users and 2 * len(centred) > len(wins) and not leads_elsewhere:
            suspects[name][rival] = centred
    for name, by_rival in suspects.items():
        yield Note.of(
            "Most wins of {name} against {rivals} are on problems whose optimum lies at the centre "
            "of the box ({problems}), where an algorithm that drifts to the centre wins without "
            "searching. Add shift = true to those problems; `eet check` probes for that bias.",
            name=name,
            rivals=listed(by_rival, 4),
            problems=listed(dict.fromkeys(x for own in by_rival.values() for x in own), 4),
        )


def _is_centred(facts: ProblemFacts, done: Experiment, winner: str, problem: str) -> bool:
    """Where the optimum's place is not known, the winner's best solution stands for it."""
    if facts.centred is not None or not facts.bounds:
        return bool(facts.centred)
    runs = [run for run in done.runs[winner, problem] if run.status == "ok" and run.solutions]
    best = (max if facts.maximize else min)(runs, key=lambda x: x.value or 0.0, default=None)
    with suppress(DamagedRunError):
        return best is not None and is_central(np.array(best.solutions[0]), facts.bounds)
    return False
