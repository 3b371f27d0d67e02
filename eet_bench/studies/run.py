"""`eet run`: the algorithms as they are, on every problem."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from itertools import count, product

from eet_bench.config.facts import StudyFacts
from eet_bench.config.policy import make_stopping
from eet_bench.config.schema import Config
from eet_bench.config.validation import Origin
from eet_bench.core.policy import Policy
from eet_bench.execution.loaded_code import LoadedCode
from eet_bench.experimental.ablation import STAGE, AblationStudy
from eet_bench.experimental.findings import Best
from eet_bench.experimental.questions import Cell
from eet_bench.experimental.race import Race
from eet_bench.experimental.scored_problem import ScoredProblem
from eet_bench.experimental.sequential import Experiment, experiment, raced
from eet_bench.experimental.sharding import experiment_shard, shared_runs
from eet_bench.experimental.stopping_plan import StoppingPlan
from eet_bench.measures.scoring import Need, Scorer
from eet_bench.model.budget import Budget
from eet_bench.model.deferred import Deferred
from eet_bench.model.errors import InputError
from eet_bench.model.procedures import Procedure, Shard, together
from eet_bench.model.runs import DamagedRunError, RunResult
from eet_bench.report.findings import Findings
from eet_bench.sensitivity.effects import study_of
from eet_bench.store.standing import Confirmation
from eet_bench.studies.plan import Plan
from eet_bench.suite.across import Suite, analyze_suite

_PERCENTS = (5, 10, 20, 50)  # A thinned trace is exact at these.


class RunPlan(Plan):
    kind = "run"
    least_algorithms = 2
    activities = {STAGE: "putting each setting back"}

    def __init__(self, config: Config, study_facts: StudyFacts, origin: Origin) -> None:
        super().__init__(config, study_facts, origin)
        every = (x for own in study_facts.published.values() for x in own.values())
        # Published runs may be on only some instances, and the first look needs two on those.
        self._runs_to_meet = max((x.numbers[1] for x in every), default=0)
        if not self.stopping.per_instance:
            self.stopping = self.stopping.from_runs(self._runs_to_meet)

    @property
    def has_choices(self) -> bool:
        return len(self.scorers) > 1 and not self.stopping.races

    def check(self, code: LoadedCode) -> None:
        """Allow cells that are not applicable, as long as some comparison is left."""
        if self.stopping.races and self.facts.unsuited:
            name, _, why = self.facts.unsuited[0]
            fix = "A race needs every algorithm on every problem. Remove one of the two."
            raise InputError(self.origin.at("algorithms", name), why, fix)
        if self.facts.published and self.config.experiment.paired:
            what = "published runs had other seeds, so they cannot be paired."
            raise InputError(self.origin.setting("experiment"), what, "Remove paired.")
        if not self.stopping.per_instance and self.stopping.looks[-1] < self._runs_to_meet:
            what = "so few runs would not reach two of the instances that the published ones have."
            fix = f"Allow {self._runs_to_meet} runs, or take only their instances."
            raise InputError(self.origin.setting("experiment"), what, fix)
        cells = set(product(self.config.algorithms, self.scorers)) - self.facts.absent
        if not any({(a, x), (b, x)} <= cells for a, b in self.pairs for x in self.scorers):
            what = "no two algorithms that are to be compared can take the same problem."
            raise InputError(self.origin.name, what, f"For one, {self.facts.unsuited[0][-1]}")

    def take_seeds_of(self, confirmation: Confirmation | None) -> None:
        super().take_seeds_of(confirmation)
        if confirmation:
            self.stopping = self.stopping.from_runs(confirmation.first_runs)

    def stages(self) -> dict[str, tuple[int, int]]:
        if not (parts := self.facts.ablations):
            return {}
        sides = len(parts) + len({x.algorithm for x in parts})
        looks = [self._ablation_stopping.runs_on(x.instances) for x in self.scorers.values()]
        least, most = (sides * sum(x[end] for x in looks) for end in (0, -1))
        return {"comparisons": super().runs_between(), STAGE: (least, most)}

    def runs_between(self) -> tuple[int, int]:
        least, most = zip(*(self.stages().values() or [super().runs_between()]), strict=True)
        return sum(least), sum(most)

    def runs_left(self, made: int, due: int, to_last_looks: int) -> tuple[int, int]:
        if self.facts.ablations:
            return super().runs_left(made, due, to_last_looks)
        return due, max(due, to_last_looks)

    def conduct_shard(self, shard: Shard) -> Procedure[None]:
        """Only its own problems get a scale for fronts, or each shard would repeat every pilot."""
        scaled = yield from together(
            [self._scored_problem(x) for x in shard.take(list(self.scorers))]
        )
        problems = {name: self.under(name) for name in self.scorers}
        problems |= {problem.name: problem for problem in scaled}
        if (runs := shared_runs(self.stopping, shard)) and self.stopping.adaptive:
            self.events.emit(
                "notice",
                f"The shards share out {runs} runs of each algorithm on each problem, which "
                "--shard-runs changes. The finishing pass makes any more that the verdicts need.",
            )
        everywhere = list(problems.values())
        yield from experiment_shard(self.pairs, everywhere, self.stopping, shard, seed=self.seed)
        if self.facts.ablations:
            yield from self._ablation(everywhere).run_shard(shard)

    @property
    def _ablation_stopping(self) -> StoppingPlan:
        question = "overall" if len(self.scorers) > 1 else "each"
        update = {"question": question, "correction": "holm"}
        table = self.config.experiment.model_copy(update=update)
        return make_stopping(table, self.origin)

    def under(self, problem: str, measure: int = 0) -> ScoredProblem:
        scorer, published = self.scorings[measure][problem], {}
        for name, own in self.facts.published.items():
            if runs := own.get(problem):
                scores = scorer(runs.results, runs.numbers)
                were_printed = scorer.measure.name in ("value", "error")
                published[name] = runs, runs.as_published(scores, were_printed=were_printed)
        return replace(super().under(problem, measure), published=published)

    def _ablation(self, problems: Sequence[ScoredProblem]) -> AblationStudy:
        return AblationStudy(
            parts=self.facts.ablations,
            problems=problems,
            stopping=self._ablation_stopping,
            seed=self.seed,
        )

    def _conduct(
        self, problems: Sequence[ScoredProblem], findings: Findings
    ) -> Procedure[Findings]:
        config, stopping = self.config, self.stopping
        done = yield from (
            raced(
                list(config.algorithms),
                problems,
                stopping,
                seed=self.seed,
                baseline=config.baseline,
            )
            if stopping.races
            else experiment(self.pairs, problems, stopping, seed=self.seed)
        )
        findings = self._reported(findings, done, self._suite)
        if stopping.races or config.grids:
            first, *others = map(self._of_many, (findings, *findings.others), count())
            findings = replace(first, others=others)
        if not self.facts.ablations:
            return findings
        (ablation, *by_others), warnings = yield from self._ablation(problems).run()
        others = [replace(x, ablation=y) for x, y in zip(findings.others, by_others, strict=True)]
        return replace(
            findings, ablation=ablation, others=others, warnings=[*findings.warnings, *warnings]
        )

    def _of_many(self, findings: Findings, measure: int) -> Findings:
        """Return the findings under one measure with which is best, and what matters in grids."""
        assert findings.grid is not None
        results, stopping = findings.grid, self.stopping
        unselected = results.first(stopping.looks[0]) if stopping.adaptive else results
        studies = [study_of(x, unselected, self.policy.alpha) for x in self.config.grids.values()]
        if not (problems := results.complete().problems):
            return replace(findings, grid_studies=studies)
        policies = {x: replace(self.policy_on(x, measure), announces=False) for x in problems}
        best = findings.best or Race.judged(results.cells, policies, stopping).outcome()
        early = partial(at_smaller_budgets, findings.runs, findings.scorers, policies, stopping)
        return replace(
            findings, best=best, grid_studies=studies, early=None if measure else Deferred(early)
        )

    def _suite(self, findings: Findings, done: Experiment) -> Suite | None:
        assert findings.grid is not None
        if self.stopping.races:  # Ranks and means would rest on the few runs of the first to lose.
            return None
        return analyze_suite(
            findings.grid,
            findings.comparisons,
            done.overall,
            self.pairs,
            self._request_for(findings.scorers),
            self.policy.alpha,
            first_runs=self.stopping.looks[0] if self.stopping.adaptive else None,
            curves=findings.curves,
            same_units=self.same_units,
        )


def at_smaller_budgets(
    runs: Mapping[Cell, Sequence[RunResult]],
    scorers: Mapping[str, Scorer],
    policies: Mapping[str, Policy],
    stopping: StoppingPlan,
) -> dict[int, Best]:
    """By percent of the budget. Each is a race of its own, in which nobody has lost yet."""
    found = {}
    if all(_can_be_cut(scorers[x]) for x in policies) and all(map(_are_traced, runs.values())):
        with suppress(DamagedRunError):  # `eet export` names it.
            for percent in _PERCENTS:
                cut = {problem: _cut(scorers[problem], percent) for problem in policies}
                cells = {
                    cell: cut[cell[1]](own, range(1, len(own) + 1))
                    for cell, own in runs.items()
                    if cell[1] in cut
                }
                found[percent] = Race.judged(cells, policies, stopping).outcome()
    return found


def _can_be_cut(scorer: Scorer) -> bool:
    budget = scorer.budget
    has_one_end = budget.seconds or (budget.evaluations and not budget.by_instance)
    is_of_values = scorer.needs(Need.VALUE) and not scorer.needs(Need.WHOLE_RUN | Need.TRACE)
    return bool(has_one_end and is_of_values and not scorer.is_cut_off)


def _are_traced(runs: Sequence[RunResult]) -> bool:
    return all(run.failed or (run.is_traced and not run.checkpoints) for run in runs)


def _cut(scorer: Scorer, percent: int) -> Scorer:
    budget, share = scorer.budget, percent / 100
    if budget.seconds:
        each = {name: share * x for name, x in budget.by_instance.items()}
        return replace(scorer, until=Budget(seconds=share * budget.seconds, by_instance=each))
    return replace(scorer, cutoff=-(-(budget.evaluations or 0) * percent // 100))
