"""All that a report is made from."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, TypeVar

import numpy as np

from eet_bench import __version__
from eet_bench.core.comparison import ComparisonRecord
from eet_bench.core.policy import Policy
from eet_bench.experimental.findings import Ablation, Best
from eet_bench.experimental.stopping_plan import Correction, StoppingPlan
from eet_bench.generation.findings import Designed
from eet_bench.measures.scoring import Scorer, name_of_measure
from eet_bench.model.curves import Curves
from eet_bench.model.deferred import Deferred
from eet_bench.model.json import to_json
from eet_bench.model.layout import Layout
from eet_bench.model.runs import RunResult, RunSpec
from eet_bench.model.steps import Step
from eet_bench.report.run_tables import RunTables
from eet_bench.report.setup import Setup
from eet_bench.report.wording.searches import (
    design_conclusion,
    robustness_sentence,
    tuning_conclusions,
)
from eet_bench.report.wording.verdicts import best_sentence, worded_comparison, worded_suite
from eet_bench.sensitivity.effects import Effect, GridStudy
from eet_bench.sensitivity.findings import TuningFindings
from eet_bench.store.standing import Standing
from eet_bench.suite.across import Suite
from eet_bench.suite.grid import Grid
from eet_bench.suite.overall import Overall

R = TypeVar("R", ComparisonRecord, Overall)
SCHEMA = 1
RULES = 5  # Raise it when the same runs could get another verdict, or be too few.


@dataclass(frozen=True, slots=True, kw_only=True)
class MoreRuns:
    algorithm: str
    problem: str
    add: int


@dataclass(frozen=True, slots=True, kw_only=True)
class History:
    """How a study came about, which only its folder knows."""

    standing: Standing | None = None  # None if the runs were made elsewhere.
    edits: Sequence[str] = ()  # Warnings for which the standing speaks in a report.
    later_changes: Sequence[str] = ()  # What was done to runs after they had been seen.
    provenance: Mapping[str, str] = field(default_factory=dict)
    config_text: str = ""


@dataclass(frozen=True, kw_only=True)
class Findings:
    title: str
    release: str = __version__  # That which judged the runs, and its revision of the rules.
    rules: int = RULES
    policy: Policy
    comparisons: Sequence[ComparisonRecord] = ()
    grid: Grid | None = None
    suite: Suite | None = None
    tuned: "Findings | None" = None  # Of a tuning: its winners, as any study's algorithms.
    tuning: TuningFindings | None = None
    design: Designed | None = None
    ablation: Sequence[Ablation] = ()
    best: Best | None = None  # Of a race, or of a study with a grid.
    # The same at smaller budgets, by percent. It reads every trace.
    early: Deferred[dict[int, Best]] | None = None
    grid_studies: Sequence[GridStudy] = ()
    baseline: str | None = None
    stopping: StoppingPlan | None = None  # None if the runs existed before the analysis.
    correction: Correction = "holm"
    steps: Sequence[Step] = ()
    warnings: Sequence[str] = ()
    next_runs: Sequence[MoreRuns] | None = None  # For runs made elsewhere. Empty means stop.
    runs: Mapping[tuple[str, str], Sequence[RunResult]] = field(default_factory=dict)
    specs: Mapping[tuple[str, str], Sequence[RunSpec]] = field(default_factory=dict)  # Of those.
    curves: Curves = field(default_factory=dict)  # Where the errors on the way are known.
    scorers: Mapping[str, Scorer] = field(default_factory=dict)  # Of its measure, by problem.
    others: Sequence["Findings"] = ()  # The same runs under each further measure.
    lists_measures: bool = False  # Whether result.json has `measures`.
    quantity: str = ""
    settings: Mapping[str, Mapping[str, Any]] = field(default_factory=dict)
    setup: Setup | None = None  # None if the runs were made elsewhere.
    history: History = field(default_factory=History)
    layout: Layout = field(default_factory=Layout)
    # Ways to divide the problems, such as by "dimension": each problem's label.
    groupings: Mapping[str, Mapping[str, str]] = field(default_factory=dict)
    tables: RunTables | None = None  # None if the runs were made elsewhere.
    # By algorithm and problem: a mean and an sd from a paper, which enter no test.
    published: Mapping[tuple[str, str], tuple[float, float]] = field(default_factory=dict)

    @cached_property
    def comparisons_on(self) -> Mapping[str, Sequence[ComparisonRecord]]:
        """By problem."""
        found = defaultdict(list)
        for comparison in self.comparisons:
            found[comparison.problem].append(comparison)
        return found

    @property
    def overall(self) -> Sequence[Overall]:
        return (self.suite and self.suite.overall) or ()

    @property
    def is_search(self) -> bool:
        return bool(self.tuning or self.design)

    @property
    def standing(self) -> Standing | None:
        return self.history.standing

    @property
    def is_of_this_release(self) -> bool:
        return (self.release, self.rules) == (__version__, RULES)

    @property
    def is_exploratory(self) -> bool:
        return self.standing is not None and self.standing.name == "exploratory"

    def printed(self, name: str) -> str:
        """Return an algorithm's or a problem's name as tables and figures have it."""
        return self.layout.printed(name)

    def laid_out(self, layout: Layout) -> "Findings":
        """Return the findings under this layout, with the algorithms in its order."""
        grid = self.grid
        if grid:
            grid = replace(grid, algorithms=tuple(dict.fromkeys([*layout.order, *grid.algorithms])))
        others = [x.laid_out(layout) for x in self.others]
        tuned = self.tuned and self.tuned.laid_out(layout)
        return replace(self, layout=layout, grid=grid, others=others, tuned=tuned)

    @cached_property
    def has_everyday_values(self) -> bool:
        """Whether a table reads well without exponents, as one of tours or makespans does."""
        cells = self.grid.cells.values() if self.grid else ()
        sizes = np.abs(np.concatenate([[], *(x.values for x in cells)]))
        sizes = sizes[np.isfinite(sizes) & (sizes > 0)]
        return bool(((sizes >= 0.1) & (sizes < 1e12)).all())

    def as_tentative(self) -> "Findings":
        """Return the findings of an exploratory study, whose verdicts are only how things look."""

        def marked(x: R) -> R:
            return replace(x, basis=replace(x.basis, is_tentative=True))

        suite, tuning = self.suite, self.tuning
        return replace(
            self,
            comparisons=[*map(marked, self.comparisons)],
            suite=suite
            and replace(suite, overall=suite.overall and (*map(marked, suite.overall),)),
            best=self.best and replace(self.best, is_tentative=True),
            tuning=tuning
            and replace(
                tuning,
                verdicts=[replace(x, is_tentative=True) for x in tuning.verdicts],
                effort_comparisons=[*map(marked, tuning.effort_comparisons)],
                robustness_comparisons=[*map(marked, tuning.robustness_comparisons)],
            ),
            tuned=self.tuned and replace(self.tuned, history=self.history).as_tentative(),
            others=[replace(x, history=self.history).as_tentative() for x in self.others],
        )

    def worded(self) -> "Findings":
        """Return the findings with the sentences that JSON and Python give beside the numbers."""
        tuning, design, best = self.tuning, self.design, self.best
        if tuning:
            of_effort = [worded_comparison(x) for x in tuning.effort_comparisons]
            of_robustness = [
                replace(x, sentence=robustness_sentence(x)) for x in tuning.robustness_comparisons
            ]
            tuning = replace(
                tuning, effort_comparisons=of_effort, robustness_comparisons=of_robustness
            )
        if design:
            conclusion = design_conclusion(design.candidates, self.overall, self.comparisons)
            training = [worded_comparison(x) for x in design.training]
            design = replace(design, conclusion=design.conclusion or conclusion, training=training)
        return replace(
            self,
            comparisons=[worded_comparison(x) for x in self.comparisons],
            suite=self.suite and worded_suite(self.suite),
            best=best and replace(best, sentence=best.sentence or best_sentence(best)),
            tuned=self.tuned and self.tuned.worded(),
            others=[x.worded() for x in self.others],
            tuning=tuning,
            design=design,
        )

    def to_dict(self) -> dict[str, Any]:
        """Return the contents of result.json."""
        return self.worded()._as_dict()

    def _as_dict(self) -> dict[str, Any]:
        data: dict[str, Any] = {"schema": SCHEMA, "rules": self.rules, "release": self.release}
        if self.standing:
            data["standing"] = self.standing.name
        if self.comparisons or self.next_runs is not None:
            data["comparisons"] = [comparison.to_dict() for comparison in self.comparisons]
        if self.suite:
            data["suite"] = self.suite.to_dict()
        data |= self._tuned_suite() | self._of_many()
        if self.ablation:
            data["ablation"] = to_json(self.ablation)
        if self.lists_measures:
            data["measures"] = [x._as_measure() for x in (self, *self.others)]
        if self.published:
            data["published"] = [
                to_json({"algorithm": name, "problem": problem, "mean": mean, "sd": sd})
                for (name, problem), (mean, sd) in self.published.items()
            ]
        if tuning := self.tuning:
            data["tuning"] = to_json(tuning.algorithms)
            data["advantages"] = to_json(tuning.advantages)
            data["conclusions"] = to_json(tuning_conclusions(tuning))
            data["effort_comparisons"] = [x.to_dict() for x in tuning.effort_comparisons]
            data["effort_curve"] = to_json(tuning.effort_curve)
            data["robustness_comparisons"] = [x.to_dict() for x in tuning.robustness_comparisons]
        if self.design:
            data["design"] = self.design.to_dict()
        if self.next_runs is not None:
            data["next"] = {"stop": not self.next_runs, "runs": to_json(self.next_runs)}
        if differences := setting_differences(self.settings):
            data["differences"] = differences
        return data | {"trace": to_json(tuple(self.steps)), "warnings": list(self.warnings)}

    @property
    def effects(self) -> list[Effect]:
        return [effect for study in self.grid_studies for effect in study.effects]

    @property
    def is_race(self) -> bool:
        return self.best is not None and (self.stopping is None or self.stopping.races)

    def _of_many(self) -> dict[str, Any]:
        by_budget = [
            {"percent": percent, "winner": x.winner, "remaining": x.remaining}
            for percent, x in (self.early.value if self.early else {}).items()
        ]
        data = {"best": self.best, "best_by_budget": by_budget, "effects": self.effects}
        return {key: to_json(value) for key, value in data.items() if value}

    def _tuned_suite(self) -> dict[str, Any]:
        suite = self.tuned and self.tuned.suite
        return {"tuned_suite": suite.to_dict()} if suite else {}

    def _as_measure(self) -> dict[str, Any]:
        return {
            "name": name_of_measure(self.scorers),
            "comparisons": [comparison.to_dict() for comparison in self.comparisons],
            "suite": self.suite and self.suite.to_dict(),
            **self._tuned_suite(),
            **self._of_many(),
            **({"ablation": to_json(self.ablation)} if self.ablation else {}),
        }


def setting_differences(settings: Mapping[str, Mapping[str, Any]]) -> dict[str, dict[str, Any]]:
    """By setting and then algorithm, wherever the algorithms do not all agree."""
    keys = dict.fromkeys(key for own in settings.values() for key in own)
    rows = {key: {name: own.get(key) for name, own in settings.items()} for key in keys}
    return {key: row for key, row in rows.items() if len(set(map(repr, row.values()))) > 1}
