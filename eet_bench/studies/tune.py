"""`eet tune`: every algorithm gets the same tuning, and they meet before and after it."""

import math
from collections.abc import Iterable, Iterator, Sequence
from copy import copy
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from statistics import fmean
from typing import Any, Self

from eet_bench.config.algorithms import inherited
from eet_bench.config.facts import StudyFacts
from eet_bench.config.schema import Config
from eet_bench.config.starts import make_tunable
from eet_bench.config.validation import Origin
from eet_bench.core.exact import separation_p
from eet_bench.core.verdict import sweep_p
from eet_bench.execution.loaded_code import LoadedCode
from eet_bench.experimental.power import Power, power
from eet_bench.experimental.scored_problem import ScoredProblem
from eet_bench.experimental.sequential import Experiment
from eet_bench.experimental.stopping_plan import Scope
from eet_bench.model.errors import InputError
from eet_bench.model.notes import Note
from eet_bench.model.numbers import count, listing, shortened
from eet_bench.model.procedures import Batch, Procedure, Shard, noting, together
from eet_bench.model.progress import TuningProgress
from eet_bench.model.runs import PILOT
from eet_bench.report.findings import Findings
from eet_bench.sensitivity.candidates import Candidate
from eet_bench.sensitivity.costs import Size
from eet_bench.sensitivity.effort import Effort, shape_for
from eet_bench.sensitivity.study import TuningOutcome, TuningStudy
from eet_bench.sensitivity.tunable import UNTUNED, Tunable
from eet_bench.sensitivity.validation import validate
from eet_bench.studies.deterministic import representatives
from eet_bench.studies.front_scales import PILOT_RUNS
from eet_bench.studies.search import SearchPlan
from eet_bench.studies.tune_config import Spending, TuningCost, effort_of
from eet_bench.suite.across import Suite, analyze_suite

_UNFINISHED = "The analysis of sensitivity is not finished, and is left out. It changes no verdict."


class TunePlan(SearchPlan):
    kind = "tune"
    table = "tuning"
    activities = {
        "default": "comparing the defaults",
        "search": "searching",
        **dict.fromkeys(
            ("tuned", "untuned", "early", "late", "unaided", "best"), "validating on fresh seeds"
        ),
        **dict.fromkeys(("sample", "probe"), "sampling the settings"),
        **dict.fromkeys(("ablation", "path"), "following the ablation path"),
    }
    products = {"tuned.toml": "The tuned settings, for `eet run`"}

    def __init__(self, config: Config, study_facts: StudyFacts, origin: Origin) -> None:
        self._own = config.tuning
        super().__init__(config, study_facts, origin)
        self._progress: dict[tuple[str, int], TuningProgress] = {}

    @cached_property
    def _wanted(self) -> TuningCost:
        held_out, facts = self.held_out(), self.facts.problems
        instances = {name: self.scorers[name].instances for name in facts}
        size = Size(
            parameters=[len(x.space.parameters) for x in self.tunables],
            training=[x for name, x in instances.items() if name not in held_out],
            held_out=[instances[name] for name in held_out],
            has_starts=any(x.starts for x in self.tunables),
        )
        effort = replace(effort_of(self._own, self._where), capping=self._caps)
        algorithms = len(self.config.algorithms)
        return TuningCost(
            size,
            replace(effort, sampler_name=self._sampler_name, load_sampler=self._load_sampler),
            self.stopping.looks,
            algorithms * len(held_out or facts) if self.pairs else 0,
            algorithms * PILOT_RUNS * sum(x.n_obj > 1 and not x.front for x in facts.values()),
        )

    @cached_property
    def _cost(self) -> TuningCost:
        """Under `max_total_hours`, it is known only once the pilot runs have been timed."""
        runs = self._own.max_total_runs
        return self._spending.in_runs(runs) if runs else self._wanted

    @property
    def _spending(self) -> Spending:
        return Spending(
            wanted=self._wanted,
            table=self._own,
            can_settle=lambda effort: not any(self._hopeless(effort)),
            where=self._where,
        )

    def at_pace(self, seconds: float) -> Self:
        plan, cost = copy(self), self._cost
        if hours := self._own.max_total_hours:
            cost = self._spending.in_seconds(3600 * hours, seconds)
        elif self._own.seconds:
            rounds = self._own.seconds / max(seconds, 1e-6) / len(cost.size.training)
            cost = cost.with_effort(**shape_for(math.ceil(rounds)))
        plan._cost = cost
        return plan

    def _divide_hours(self, problems: Sequence[ScoredProblem]) -> Procedure[None]:
        """Time the defaults on what validation will run. These runs are stored as any others."""
        if not (hours := self._own.max_total_hours):
            return
        judged = [problem for problem in problems if problem.name in self._judged]
        patterns = [
            Candidate(algorithm=name, setting=UNTUNED, problems=judged, stage=PILOT, seed=self.seed)
            for name in self.config.algorithms
        ]
        effort = replace(self._wanted.effort, validation_runs=PILOT_RUNS)
        made = yield from together([validate(x, effort, whole=True) for x in patterns])
        times = [run.time for candidates in made for x in candidates for run in x.results]
        self._cost = self._spending.in_seconds(max(3600 * hours - sum(times), 0), fmean(times))

    @property
    def _caps(self) -> bool:
        table, is_model = self._own, self._sampler_name == "model"
        for key in ("capping", "seconds", "max_total_hours"):
            if getattr(table, key) and not is_model:
                raise InputError(
                    self._where, f"{key} needs the sampler 'model'.", "Remove sampler."
                )
        can_cap = all(
            x.is_only_a_time and (x.timeout or x.budget.seconds) for x in self.scorers.values()
        )
        if table.capping and not can_cap:
            what = "capping needs a measure that is a time with a limit."
            raise InputError(self._where, what, 'Set measure = "par2" and a timeout, or remove it.')
        return is_model and can_cap and table.capping is not False

    @cached_property
    def tunables(self) -> list[Tunable]:
        spaces, settings = self.spaces(), self.facts.settings
        return [
            make_tunable(
                name, table, spaces[name], settings[name], self.origin.at("algorithms", name)
            )
            for name, table in inherited(self.config.algorithms, self.origin).items()
        ]

    @property
    def _holdout(self) -> list[str]:
        return self._own.holdout

    @property
    def _sampler(self) -> Any:
        return self._own.sampler

    def check(self, code: LoadedCode) -> None:
        super().check(code)
        if crowded := [x for x in self.tunables if len(x.starts) >= self._cost.effort.settings]:
            x = crowded[0]
            what = f"its default and {count(len(x.starts), 'starting setting')} need more trials."
            fix = f"Raise trials above {len(x.starts)}."
            raise InputError(self.origin.at("algorithms", x.name), what, fix)

    def stages(self) -> dict[str, tuple[int, int]]:
        return self._cost.stages

    def runs_between(self) -> tuple[int, int]:
        return self._cost.total

    def choices(self) -> dict[str, object]:
        return {f"tuning.{name}": x for name, x in self._own if name not in ("samples", "target")}

    @property
    def trials(self) -> int:
        return self._cost.effort.trials

    def progress(self) -> list[TuningProgress]:
        return [
            self._progress[key]
            for key in sorted(self._progress, key=lambda x: (self._place(x[0]), x[1]))
        ]

    def _place(self, algorithm: str) -> int:
        return list(self.config.algorithms).index(algorithm)

    def make_products(self, findings: Findings, folder: Path) -> dict[str, str]:
        assert findings.tuning is not None
        best = {name: x.overlay for name, x in findings.tuning.algorithms.items()}
        heading = "# The best setting that tuning found for each algorithm.\n"
        found = next(x.reason for x in findings.steps if x.node == "tuning.sampler")
        seen = [name for name in self.scorers if name and name not in self.held_out()]
        where = f" on {listing(shortened(seen, 12))}" if seen else ""
        account = (
            f"These settings were found by tuning{where}, with the {self._sampler_name} sampler. "
            f"{found} Each is the winner whose fresh runs were best there, and the verdicts are "
            "about these settings alone."
        )
        return {"tuned.toml": heading + self._config_with(best, folder, account, self._judged)}

    def _study(self, problems: Sequence[ScoredProblem]) -> TuningStudy:
        training, held_out = self._split(problems)
        return TuningStudy(
            algorithms=self.tunables,
            pairs=self.pairs,
            training=training,
            held_out=held_out,
            stopping=replace(self.stopping, looks=self._cost.default_looks),
            effort=self._cost.effort,
            seed=self.seed,
            hides_given=self._hides_default,
            report=lambda x: self._progress.update({(x.algorithm, x.tuning): x}),
        )

    @property
    def _hides_default(self) -> bool:
        return bool(self.pairs) and not self._cost.effort.is_plain

    def conduct_shard(self, shard: Shard) -> Procedure[None]:
        problems = yield from self.scored_problems()
        yield from self._divide_hours(problems)
        yield from self._study(problems).run_shard(shard)

    def _conduct(
        self, problems: Sequence[ScoredProblem], findings: Findings
    ) -> Procedure[Findings]:
        batches: set[Batch] = set()
        yield from noting(self._divide_hours(problems), batches)
        study, warnings = self._study(problems), list(self._warnings())
        for warning in (
            *self.origin.cautions,
            *self._hopeless(study.effort),
            *warnings,
        ):  # Before the hours are spent.
            self.events.emit("notice", warning)
        findings = replace(
            findings, stopping=study.stopping, warnings=[*findings.warnings, *warnings]
        )

        def answered(tuning: TuningOutcome) -> None:
            found = self._with_tuning(findings, tuning, batches)
            self.interim = replace(found, warnings=[*found.warnings, _UNFINISHED])

        outcome = yield from noting(study.run(answered), batches)
        return self._with_tuning(findings, outcome, batches)

    def _times_in(self, batches: Iterable[Batch]) -> list[float]:
        """Return the time of each run. One that stands for several counts once."""
        representative, times = representatives(self), {}
        for batch in batches:
            for x, result in zip(map(representative, batch.specs), batch.results, strict=True):
                times[x.algorithm, x.problem, x.stage, x.run, x.seed, repr(x.setting)] = result.time
        return list(times.values())

    def _with_tuning(
        self, findings: Findings, tuning: TuningOutcome, batches: Iterable[Batch]
    ) -> Findings:
        times = self._times_in(batches)
        bare = replace(findings, warnings=[], stopping=None)
        tuned = self._reported(bare, tuning.tuned, self._tuned_suite) if self.pairs else None
        defaults = tuning.defaults.others
        others = [
            replace(
                x,
                comparisons=[*before.comparisons, *x.comparisons],
                suite=self._suite(before.overall, "default"),
                tuned=x,
            )
            for before, x in zip(defaults, tuned.others if tuned else (), strict=bool(tuned))
        ]
        return replace(
            findings,
            comparisons=[*tuning.defaults.comparisons, *tuning.tuned.comparisons, *tuning.gains],
            suite=self._suite(tuning.defaults.overall, "default"),
            tuned=tuned,
            others=others,
            tuning=replace(tuning.findings, runs=len(times), seconds=math.fsum(times)),
            steps=[*findings.steps, *tuning.findings.steps],
            warnings=[*findings.warnings, *(tuned.warnings if tuned else ())],
        )

    def _tuned_suite(self, findings: Findings, done: Experiment) -> Suite | None:
        assert findings.grid is not None
        return analyze_suite(
            findings.grid,
            findings.comparisons,
            done.overall,
            self.pairs,
            self._request_for(findings.scorers),
            self.policy.alpha,
            curves=findings.curves,
            same_units=self.same_units,
            tuned=True,
        )

    def power_in_tunings(self, delta: float) -> list[Power]:
        if not self.pairs or self._cost.effort.is_plain:
            return []
        effort, judged = self._cost.effort, self._judged
        runs = [effort.fresh_runs(self.scorers[name].instances) for name in judged]
        most = sum(runs) if self.stopping.question == "overall" else min(runs)
        stopping, policy = effort.stopping_like(self.stopping), self.policy_on(judged[0])
        return [power(stopping, policy, self.pairs, len(judged), delta, x) for x in (most, 1)]

    def _hopeless(self, effort: Effort) -> Iterator[str]:
        """Where not even a clean sweep by every tuning could be shown."""
        problems, alpha = len(self._judged), self.policy.alpha
        stopping, tunings = effort.stopping_like(self.stopping), effort.looks[-1]
        if not self.pairs or effort.is_plain:
            return

        def falls_short(question: Scope, least_p: float, family: int) -> bool:
            table = replace(stopping, question=question).tables(self.policy)[0]
            return least_p > table.nominal(len(effort.looks) - 1, alpha / family)

        family = {"per_problem": len(self.pairs), "none": 1}.get(
            stopping.correction, len(self.pairs) * problems
        )
        on_suite, on_one = separation_p(tunings, tunings), sweep_p(1, tunings)
        opening = f"With {count(tunings, 'tuning')}, not even a delta of 1 can be settled"
        if problems > 1 and falls_short("overall", on_suite, len(self.pairs)):
            yield f"{opening}. Raise repeats or max_repeats."
        elif (
            stopping.question == "each"
            and stopping.correction != "fdr"
            and falls_short("each", on_one, family)
        ):
            other = ', or ask only about them all: question = "overall"' if problems > 1 else ""
            yield f"{opening} on any one problem. Raise repeats or max_repeats{other}."

    def _cautions(self) -> Iterator[str]:
        yield from super()._cautions()
        yield from self._hopeless(self._cost.effort)
        yield from self._too_small()

    def _too_small(self) -> Iterator[str]:
        if self._cost.effort.looks[-1] <= 2 < self._wanted.effort.looks[-1]:
            yield (
                "The budget is too small for a verdict on what tuning does in general, so it is "
                "spent on finding a good setting. `eet check` without it says what a verdict takes."
            )

    def _warnings(self) -> Iterator[str]:
        yield from self._too_small()
        with_instances = [name for name, x in self.facts.problems.items() if x.instances]
        raw = [
            name for name in with_instances if self.scorers[name].measure.direction == "objective"
        ]
        if raw and self._own.target is not None:
            yield Note.of(
                "One target stands for all the instances of {problem}, whatever their scale. Give "
                "best_known, so that it is a gap in percent, or leave target out.",
                problem=raw[0],
            )
