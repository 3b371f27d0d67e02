"""All that a report is made from."""

from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

from eet_bench.core.comparison import ComparisonRecord
from eet_bench.core.policy import Policy
from eet_bench.experimental.ablation import Ablation
from eet_bench.experimental.best import Best
from eet_bench.experimental.stopping_plan import Correction, StoppingPlan
from eet_bench.measures.scoring import Scorer, name_of_measure
from eet_bench.model.curves import Curves
from eet_bench.model.deferred import Deferred
from eet_bench.model.json import to_json
from eet_bench.model.layout import Layout
from eet_bench.model.runs import RunResult
from eet_bench.model.steps import Step
from eet_bench.report.blocks import Block, Cite
from eet_bench.report.run_tables import RunTables
from eet_bench.report.setup import Setup
from eet_bench.sensitivity.effects import Effect, GridStudy
from eet_bench.store.standing import Standing
from eet_bench.suite.across import Suite
from eet_bench.suite.grid import Grid

SCHEMA = 1
RULES = 4  # Raise it when the same runs could get another verdict, or be too few.


@dataclass(frozen=True, slots=True, kw_only=True)
class MoreRuns:
    algorithm: str
    problem: str
    add: int


class Account(ABC):
    """What a kind of study reports beyond its comparisons."""

    family = ""  # Over what alpha holds, if not over all the comparisons.

    @abstractmethod
    def answer(self, findings: "Findings", overall: Sequence[Block]) -> Iterable[Block]:
        """It leads the report, in place of the verdicts, and has the `overall` ones in it."""

    def after_the_table(self, findings: "Findings") -> Iterable[Block]:
        """The rest of the answer, which follows the table of results."""
        return ()

    def labeled(self, findings: "Findings", blocks: Iterable[Block]) -> Iterable[Block]:
        """Mark the tables and figures of `findings.tuned` as such."""
        return blocks

    @abstractmethod
    def evidence(self, findings: "Findings") -> Iterable[Block]: ...

    @abstractmethod
    def methods(self, findings: "Findings") -> Iterable[str | Cite]: ...

    @abstractmethod
    def to_dict(self) -> dict[str, Any]:
        """Its fields of result.json."""

    @property
    def other_comparisons(self) -> Sequence[ComparisonRecord]:
        """Those that are no part of the answer, but whose decisions are shown."""
        return ()


@dataclass(frozen=True, kw_only=True)
class Findings:
    title: str
    policy: Policy
    comparisons: Sequence[ComparisonRecord] = ()
    grid: Grid | None = None
    suite: Suite | None = None
    tuned: "Findings | None" = None  # Of a tuning: its winners, as any study's algorithms.
    account: Account | None = None  # None for plain comparisons.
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
    curves: Curves = field(default_factory=dict)  # Where the errors on the way are known.
    scorers: Mapping[str, Scorer] = field(default_factory=dict)  # Of its measure, by problem.
    others: Sequence["Findings"] = ()  # The same runs under each further measure.
    lists_measures: bool = False  # Whether result.json has `measures`.
    quantity: str = ""
    settings: Mapping[str, Mapping[str, Any]] = field(default_factory=dict)
    setup: Setup | None = None  # None if the runs were made elsewhere.
    standing: Standing | None = None  # None if the runs were made elsewhere.
    diary: Sequence[str] = ()  # The warnings of edits, for which the standing speaks in a report.
    later_changes: Sequence[str] = ()  # What was done to runs after they had been seen.
    provenance: Mapping[str, str] = field(default_factory=dict)
    config_text: str = ""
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

    def to_dict(self) -> dict[str, Any]:
        data: dict[str, Any] = {"schema": SCHEMA, "rules": RULES}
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
        if self.account:
            data |= self.account.to_dict()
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
