"""Results that were read, taken through the same layers as runs made here."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import product

import numpy as np

from eet_bench.config.policy import require_suite
from eet_bench.config.schema import AnalysisTable
from eet_bench.config.validation import Origin
from eet_bench.core.analysis import Analysis
from eet_bench.core.comparison import ComparisonRecord, over_problems, samples_of
from eet_bench.core.policy import Policy
from eet_bench.core.recorder import Names
from eet_bench.experimental.family import conclude_together, pairs_among
from eet_bench.experimental.questions import overall_of
from eet_bench.experimental.race import Race
from eet_bench.experimental.stopping_plan import Scope, StoppingPlan
from eet_bench.model.errors import InputError
from eet_bench.model.notes import on_problem
from eet_bench.model.numbers import count
from eet_bench.model.samples import Sample
from eet_bench.model.steps import Step
from eet_bench.report.findings import Findings
from eet_bench.suite.across import Suite, analyze_suite
from eet_bench.suite.grid import Grid, mean_warnings
from eet_bench.suite.means import Request
from eet_bench.suite.overall import Overall

Cells = Mapping[tuple[str, str], Sample]


@dataclass(frozen=True, slots=True)
class Existing:
    findings: Findings  # So far without verdicts.
    cells: Cells  # With their missing values, which the Core layer records as it drops them.
    policies: Mapping[str, Policy]
    table: AnalysisTable
    verdicts_only: bool = False  # The trial of a reading needs no ranks or means.

    @property
    def grid(self) -> Grid:
        assert self.findings.grid is not None
        return self.findings.grid

    @property
    def pairs(self) -> list[tuple[str, str]]:
        return pairs_among(self.grid.algorithms, self.findings.baseline)

    def compared(self, request: Request, origin: Origin) -> Findings:
        grid, skipped = self.grid, []
        if self.table.question == "best":
            return self._best(origin)
        if len(grid.problems) > 1 and all(len(sample) <= 1 for sample in self.cells.values()):
            require_suite(self.table, 0, origin)
            return self.with_suite(self._across_problems(), [], request)
        analyses = []
        for names in (Names(a, b, problem) for problem in grid.problems for a, b in self.pairs):
            cells = (names.a, names.problem), (names.b, names.problem)
            alone = len(grid.problems) == len(self.pairs) == 1
            if alone or all(len(grid.cells.get(cell, ())) > 1 for cell in cells):
                a, b = (self.cells[x] for x in cells)
                analyses.append(Analysis(a, b, names, self.policies[names.problem]))
            else:
                skipped.append(str(names))
        if not analyses:
            what = "no two algorithms both have at least 2 runs on one problem."
            raise InputError(
                "the input",
                what,
                "A comparison needs the result of each run, 20 or more if possible.",
            )
        require_suite(self.table, len({x.names.problem for x in analyses}), origin)
        if self.table.question == "overall":
            comparisons = [analysis.estimate() for analysis in analyses]
        else:
            comparisons = conclude_together(analyses, self.findings.correction)
        overall = overall_of(comparisons, self.findings.policy)
        shown = "; ".join(skipped if len(skipped) <= 4 else [*skipped[:4], "..."])
        note = f"{count(len(skipped), 'comparison')} lacked the runs to be made: {shown}."
        return self.with_suite(comparisons, overall, request, warnings=[note] if skipped else [])

    def _best(self, origin: Origin) -> Findings:
        grid = self.grid
        require_suite(self.table, len(grid.problems), origin)
        for name, problem in product(grid.algorithms, grid.problems):
            if (runs := len(grid.cells.get((name, problem), ()))) < 2:
                what = f"{name} has {count(runs, 'run')}{on_problem(problem)}."
                fix = (
                    "To find the best, each needs at least 2 on every problem. Add or remove some."
                )
                raise InputError("the input", what, fix)
        scope: Scope = "overall" if len(grid.problems) > 1 else "each"
        once = StoppingPlan(looks=(0,), question=scope, races=True)
        race = Race(grid.algorithms, self.policies, once)
        race.judge(self.cells)
        return self.with_race(race)

    def with_race(self, race: Race) -> Findings:
        estimates = race.estimates(self.findings.baseline or race.leader)
        rules = {**self.grid.rules, **{x.problem: samples_of(x).rules for x in estimates}}
        grid = replace(self.grid, rules=rules)
        return replace(self.findings, comparisons=estimates, grid=grid, best=race.outcome())

    def _across_problems(self) -> list[ComparisonRecord]:
        """With one value for each problem, the problems are the pairs."""
        grid, absent = self.grid, Sample.of(np.array([np.nan]))
        if len({rules.maximize for rules in grid.rules.values()}) > 1:
            raise InputError(
                "the input", "its problems have different directions.", "Compare them apart."
            )
        rows = {
            a: Sample.join(*(self.cells.get((a, p), absent) for p in grid.problems))
            for a in grid.algorithms
        }
        policy = replace(self.policies[grid.problems[0]], paired=True)
        step = Step(
            node="pairing",
            choice="problem",
            reason="There is one value for each problem, so problems are the pairs.",
        )
        analyses = [Analysis(rows[a], rows[b], Names(a, b), policy) for a, b in self.pairs]
        found = conclude_together(analyses, self.findings.correction, steps=[step])
        return [over_problems(x) for x in found]

    def with_suite(
        self,
        comparisons: Sequence[ComparisonRecord],
        overall: Sequence[Overall],
        request: Request,
        *,
        first_runs: int | None = None,
        warnings: Sequence[str] = (),
    ) -> Findings:
        if self.verdicts_only:
            bare = Suite(overall=tuple(overall))
            return replace(self.findings, comparisons=comparisons, suite=bare)
        # The user may have settled a direction when asked.
        rules = {**self.grid.rules, **{x.problem: samples_of(x).rules for x in comparisons}}
        grid = replace(self.grid, rules=rules)
        suite = analyze_suite(
            grid,
            comparisons,
            overall,
            self.pairs,
            request,
            self.findings.policy.alpha,
            first_runs=first_runs,
            same_units=self.table.same_units,
            curves=self.findings.curves,
        )
        return replace(
            self.findings,
            comparisons=comparisons,
            grid=grid,
            suite=suite,
            warnings=[*self.findings.warnings, *warnings, *mean_warnings(grid, comparisons)],
        )
