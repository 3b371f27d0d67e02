"""The procedure that runs algorithms until their comparisons settle."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache
from typing import Any

import numpy as np

from eet_bench.core.comparison import ComparisonRecord
from eet_bench.core.recorder import Names
from eet_bench.experimental.audit import audit, require_some_result
from eet_bench.experimental.copies import copies_among, varies
from eet_bench.experimental.findings import Best
from eet_bench.experimental.questions import Cell, OfRuns, Pairs, SampleAt, rule_for
from eet_bench.experimental.race import Race
from eet_bench.experimental.scored_problem import ScoredProblem, by_other_measures
from eet_bench.experimental.stopping import StoppingRule
from eet_bench.experimental.stopping_plan import StoppingPlan
from eet_bench.model.notes import Note
from eet_bench.model.procedures import Batch, Procedure, Wait
from eet_bench.model.runs import RunResult, RunSpec, Setting
from eet_bench.model.samples import Sample
from eet_bench.model.seeds import numbered_seeds
from eet_bench.suite.overall import Overall


@dataclass(frozen=True, slots=True)
class Experiment:
    comparisons: list[ComparisonRecord]
    overall: list[Overall]
    runs: Mapping[Cell, list[RunResult]]
    specs: Mapping[Cell, list[RunSpec]]
    samples: Mapping[Cell, Sample]  # The same runs, scored.
    others: Sequence["Experiment"] = ()  # The same runs under each further measure.
    best: Best | None = None  # Of a race.


def run_specs(
    seed: int,
    algorithm: str,
    problem: ScoredProblem,
    runs: Sequence[int],
    stage: str,
    setting: Setting,
) -> list[RunSpec]:
    """Unless they are to have the same seed, runs share nothing."""
    owner, name = None if problem.policy.same_seed else algorithm, problem.name
    return [
        RunSpec(algorithm=algorithm, problem=name, run=run, seed=own, stage=stage, setting=setting)
        for run, own in zip(runs, numbered_seeds((seed, stage, owner, name), runs), strict=True)
    ]


class Gathered:
    """The runs of each cell, as a batch for each look."""

    def __init__(
        self,
        problems: Sequence[ScoredProblem],
        stopping: StoppingPlan,
        seed: int,
        stage: str | None,
        settings: Mapping[str, Setting],
    ) -> None:
        self._problems = {problem.name: problem for problem in problems}
        self._stopping = stopping
        self._seed, self._stage, self._settings = seed, stage, settings
        self.batches: dict[Cell, list[Batch]] = defaultdict(list)

    def samples_under(self, problems: Sequence[ScoredProblem]) -> SampleAt:
        """Return these runs as one measure scores them."""
        by_name = {problem.name: problem for problem in problems}
        scored: dict[Cell, list[Sample]] = defaultdict(list)  # By look, each with all before.

        def sample_at(look: int, algorithm: str, problem: str) -> Sample:
            own = scored[algorithm, problem]
            if published := by_name[problem].published.get(algorithm):
                if not own:
                    own.append(self._marked(0, algorithm, by_name[problem], published[1]))
                return own[0]
            for batch in self.batches[algorithm, problem][len(own) : look + 1]:
                sample = by_name[problem].score(batch.results, [x.run for x in batch.specs])
                if not by_name[problem].policy.by_instance:  # For the sentence to say so.
                    sample = replace(sample, seeds=np.array([x.seed for x in batch.specs], float))
                sample = Sample.join(*own[-1:], sample)
                own.append(self._marked(len(own), algorithm, by_name[problem], sample))
            return own[look]

        return sample_at

    def _marked(self, look: int, algorithm: str, problem: ScoredProblem, sample: Sample) -> Sample:
        batches = self.batches[algorithm, problem.name][: look + 1]
        results = [result for batch in batches for result in batch.results]
        copies = copies_among(algorithm, results, sample, problem, self._uses_its_seed)
        return replace(sample, copies=copies if copies.any() else None)

    def _uses_its_seed(self, algorithm: str) -> bool:
        """Say whether its first runs varied on some problem. On others it may then be steady."""
        first = [
            (self._problems[x], own[0])
            for (name, x), own in self.batches.items()
            if name == algorithm
        ]
        return any(
            varies(x.results, problem.score(x.results, [spec.run for spec in x.specs]))
            for problem, x in first
        )

    def all_of(self, sample_at: SampleAt) -> dict[Cell, Sample]:
        return {cell: sample_at(len(own) - 1, *cell) for cell, own in self.batches.items()}

    @property
    def runs(self) -> dict[Cell, list[RunResult]]:
        return {cell: [x for b in own for x in b.results] for cell, own in self.batches.items()}

    @property
    def specs(self) -> dict[Cell, list[RunSpec]]:
        """Those of the runs that the study made."""
        return {
            (name, problem): [x for batch in own for x in batch.specs]
            for (name, problem), own in self.batches.items()
            if name not in self._problems[problem].published
        }

    def rule(
        self, pairs: Pairs, problems: Sequence[ScoredProblem]
    ) -> tuple[StoppingRule[OfRuns[Any]], SampleAt]:
        """Return the stopping rule for these runs under one measure, and the samples it reads."""
        sample_at, policies = self.samples_under(problems), {x.name: x.policy for x in problems}
        absent = {(name, x.name) for x in problems for name in x.unsuited}
        return rule_for(pairs, policies, self._stopping, sample_at, self._stage, absent), sample_at

    def until_won(self, race: Race, sample_at: SampleAt) -> Procedure[None]:
        while wanted := race.wanted():
            is_first = not self.batches
            batches = [self._batch(n, (x, p)) for p in self._problems for x, n in wanted.items()]
            yield Wait(batches)
            if is_first:
                require_some_result(batches)
            race.judge(self.all_of(sample_at))

    def without_rivals(self, pairs: Pairs) -> Procedure[None]:
        """Give the first runs to an algorithm whose rivals cannot take a problem, for the table."""
        names, problems = dict.fromkeys(x for pair in pairs for x in pair), self._problems.values()
        cells = [
            (name, x.name)
            for x in problems
            if x.unsuited
            for name in names
            if name not in x.unsuited
        ]
        if batches := [self._batch(0, cell) for cell in cells if cell not in self.batches]:
            yield Wait(batches)
            require_some_result(batches)

    def until_settled(self, rule: StoppingRule[OfRuns[Any]]) -> Procedure[None]:
        asked = rule.hypotheses

        def has_runs(look: int, names: Names) -> bool:
            return all(self._are_in(look, cell) for cell in asked.cells_of(names))

        def ahead() -> list[Batch]:
            due = rule.foresee(has_runs)
            return [self._batch(look, cell) for look, going in due for cell in asked.cells(going)]

        while rule.open:
            look = rule.looks_taken
            batches = {cell: self._batch(look, cell) for cell in asked.cells(rule.open)}
            yield Wait(list(batches.values()), ahead)
            if not look:
                require_some_result(list(batches.values()))
            rule.look()

    def _batch(self, look: int, cell: Cell) -> Batch:
        if look == len(self.batches[cell]):
            problem, setting = self._problems[cell[1]], self._settings.get(cell[0], {})
            ends = 0, *self._stopping.runs_on(problem.policy.instances)
            runs: Sequence[int] = range(ends[look] + 1, ends[look + 1] + 1)
            results: list[RunResult] = []
            if published := problem.published.get(cell[0]):  # The first look has them all.
                runs, results = ((), []) if look else (published[0].numbers, published[0].results)
            specs = run_specs(self._seed, cell[0], problem, runs, self._stage or "", setting)
            self.batches[cell].append(Batch(specs, results))
        return self.batches[cell][look]

    def _are_in(self, look: int, cell: Cell) -> bool:
        """Not if every run has failed, since the study may be about to stop for that."""
        batch = self._batch(look, cell)
        if not look and batch.done and len({x.value for x in batch.results}) < len(batch.results):
            # Whether these are copies may depend on its first runs on the other problems.
            first = (own[0] for (name, _), own in self.batches.items() if name == cell[0])
            if not (batch.results[0].evaluations or all(x.done for x in first)):
                return False
        return batch.done and (look > 0 or not all(result.failed for result in batch.results))


def experiment(
    pairs: Pairs,
    problems: Sequence[ScoredProblem],
    stopping: StoppingPlan,
    *,
    seed: int,
    stage: str | None = None,
    settings: Mapping[str, Setting] | None = None,
) -> Procedure[Experiment]:
    """The first measure decides when to stop, and the others are judged on the same runs."""
    gathered = Gathered(problems, stopping, seed, stage, settings or {})
    leader, leader_samples = gathered.rule(pairs, problems)
    yield from gathered.until_settled(leader)
    yield from gathered.without_rivals(pairs)
    runs, specs = gathered.runs, gathered.specs

    def concluded(rule: StoppingRule[OfRuns[Any]], sample_at: SampleAt) -> Experiment:
        return Experiment(
            *rule.hypotheses.conclude(rule.judged), runs, specs, gathered.all_of(sample_at)
        )

    others = []
    for rescored in by_other_measures(problems):
        follower, samples = gathered.rule(pairs, rescored)
        follower.follow(leader)
        others.append(concluded(follower, samples))
    return replace(_audited(concluded(leader, leader_samples), problems), others=others)


def raced(
    algorithms: Sequence[str],
    problems: Sequence[ScoredProblem],
    stopping: StoppingPlan,
    *,
    seed: int,
    baseline: str | None,
) -> Procedure[Experiment]:
    """As `experiment`, for a race. Its comparisons are estimates, against one algorithm."""
    gathered = Gathered(problems, stopping, seed, None, {})
    race = Race(algorithms, {x.name: x.policy for x in problems}, stopping)
    sample_at = gathered.samples_under(problems)
    yield from gathered.until_won(race, sample_at)
    runs, specs = gathered.runs, gathered.specs
    reference, others = baseline or race.leader, []
    for rescored in by_other_measures(problems):
        cells = gathered.all_of(gathered.samples_under(rescored))
        own = Race.judged(cells, {x.name: x.policy for x in rescored}, stopping)
        others.append(
            Experiment(own.estimates(reference), [], runs, specs, cells, best=own.outcome())
        )
    cells = gathered.all_of(sample_at)
    done = Experiment(race.estimates(reference), [], runs, specs, cells, others, race.outcome())
    return _audited(done, problems)


def _audited(done: Experiment, problems: Sequence[ScoredProblem]) -> Experiment:
    by_name = {x.name: x for x in problems}

    @cache
    def notes(name: str, problem: str, runs: int) -> list[Note]:
        own, copies = by_name[problem], done.samples[name, problem].copies
        if name in own.published and copies is None:
            return []
        results = done.runs[name, problem][: runs if copies is None else None]
        copied = 0 if copies is None else int(copies.sum())
        return list(audit(name, own.without_unsolved(results), own.budget, copied))

    def with_notes(x: ComparisonRecord) -> ComparisonRecord:
        own = (*notes(x.a, x.problem, x.n_a), *notes(x.b, x.problem, x.n_b))
        return replace(x, warnings=(*own, *x.warnings))

    return replace(done, comparisons=list(map(with_notes, done.comparisons)))
