"""Results that were read, taken through the same layers as runs made here."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import product
from typing import TYPE_CHECKING, Self

import numpy as np

from eet_bench.config.policy import require_suite
from eet_bench.config.schema import AnalysisTable
from eet_bench.config.validation import Origin
from eet_bench.core.analysis import Analysis
from eet_bench.core.cleaning import floor_step, settle_missing
from eet_bench.core.comparison import ComparisonRecord, samples_of
from eet_bench.core.policy import Policy
from eet_bench.core.recorder import Names
from eet_bench.experimental.family import conclude_together, pairs_among
from eet_bench.experimental.questions import overall_of
from eet_bench.experimental.race import Race
from eet_bench.experimental.stopping_plan import Scope, StoppingPlan
from eet_bench.model.errors import InputError, suggest
from eet_bench.model.notes import on_problem
from eet_bench.model.numbers import count, listing
from eet_bench.model.precision import with_ties_restored
from eet_bench.model.samples import Sample
from eet_bench.model.steps import Step
from eet_bench.report.findings import Findings
from eet_bench.store.provenance import environment
from eet_bench.suite.across import analyze_suite
from eet_bench.suite.families import families_of
from eet_bench.suite.grid import Grid
from eet_bench.suite.means import Request
from eet_bench.suite.overall import Overall

if TYPE_CHECKING:
    from eet_bench.readers.results import Results

Cells = Mapping[tuple[str, str], Sample]
_NOTHING_AT_0 = {"hv", "hypervolume", "aocc"}  # They give 0 to every run that is too poor.


@dataclass(frozen=True, slots=True)
class Existing:
    findings: Findings  # So far without verdicts.
    cells: Cells  # With their missing values, which the Core layer records as it drops them.
    policies: Mapping[str, Policy]
    table: AnalysisTable

    @classmethod
    def of(
        cls,
        results: "Results",
        table: AnalysisTable,
        policy: Policy,
        baseline: str | None,
        kind: str | None,
        least: int = 2,
    ) -> Self:
        from eet_bench.readers.results import (
            curves_of,
            direction_doubt,
            groupings_of,
            lined_up,
            published_of,
        )

        if len(results.algorithms) < least:
            what = f"it holds only {results.algorithms[0]}, and a comparison needs two."
            raise InputError(
                "the input", what, f"Add a file or a column. It was read so: {results}"
            )
        if baseline is not None and baseline not in results.algorithms:
            raise InputError(
                "baseline",
                f"there is no algorithm '{baseline}'.",
                suggest(baseline, results.algorithms),
            )
        size = len(pairs_among(results.algorithms, baseline)) * len(results.problems)
        policy = replace(policy, may_share_seeds=True).among(size)
        runs, paired = lined_up(results, paired=table.paired)
        cells = {cell: x.sample for cell, x in runs.items()}
        stated, floor_steps = "direction" in policy.overrides, []
        if kind == "error" or (kind is None and "error" in _words_in(results.quantity)):
            floored = {cell: x.floored(table.error_floor) for cell, x in cells.items()}
            if any(
                np.count_nonzero(x.values) < np.count_nonzero(cells[cell].values)
                for cell, x in floored.items()
            ):
                cells, floor_steps = floored, [floor_step(table.error_floor, "input.error_floor")]
        # For the table. Each pair is brought to its own precision, which no third file decides.
        shown, precision_steps = _at_one_precision(cells)
        blind_at = 0.0 if _NOTHING_AT_0 & set(_words_in(results.quantity)) else None
        policies = {}
        for problem in results.problems:
            overrides = dict(policy.overrides)
            if problem in results.maximize and not stated:
                overrides["direction"] = "maximize" if results.maximize[problem] else "minimize"
            own = (cells.get((name, problem)) for name in results.algorithms)
            instances = {
                n
                for x in own
                if x is not None and x.instances is not None
                for n in x.instances.tolist()
            }
            policies[problem] = replace(
                policy,
                overrides=overrides,
                paired=problem in paired,
                instances=len(instances),
                blind_at=blind_at,
            )
        warnings = list(results.warnings)
        if not stated and direction_doubt(results):
            warnings.append(direction_doubt(results))
        if stated and any(way != policy.maximize for way in results.maximize.values()):
            warnings.append(
                f"The input suggests that {'lower' if policy.maximize else 'higher'} is better, "
                "but the opposite was asked for."
            )
        truth_values = not stated and all(sample.boolean for sample in cells.values())
        grid = Grid(
            algorithms=results.algorithms,
            problems=results.problems,
            cells={
                cell: settle_missing(x, policy.overrides.get("missing", "drop"))
                for cell, x in shown.items()
            },
            rules={
                p: replace(x.rules, maximize=x.maximize or truth_values)
                for p, x in policies.items()
            },
            paired=frozenset(
                paired - {p for (_, p), sample in cells.items() if sample.missing.any()}
            ),
            average=table.average,
            families=families_of(results.problems),
        )
        findings = Findings(
            title="comparison",
            policy=policy,
            grid=grid,
            baseline=baseline,
            correction=table.correction,
            steps=[
                *results.trace,
                *_reading_steps(
                    results, grid, paired, stated=stated, by_instance=policy.by_instance
                ),
                *floor_steps,
                *precision_steps,
            ],
            warnings=warnings,
            curves={
                cell: [curve.floored(table.error_floor) for curve in own]
                for cell, own in curves_of(runs).items()
            },
            groupings=groupings_of(results),
            published=published_of(results),
            quantity=results.quantity,
            provenance=environment(),
        )
        return cls(findings, cells, policies, table)

    @property
    def grid(self) -> Grid:
        assert self.findings.grid is not None
        return self.findings.grid

    @property
    def pairs(self) -> list[tuple[str, str]]:
        return pairs_among(self.grid.algorithms, self.findings.baseline)

    def by_row_if_one_problem(self) -> Self:
        """A summary is over problems, so where none is named, that is what the rows are."""
        if self.grid.problems != ("",):
            return self
        rows = max(len(sample) for sample in self.cells.values())
        problems = tuple(str(row + 1) for row in range(rows))
        missing = self.findings.policy.overrides.get("missing", "drop")
        cells = {
            (name, problem): settle_missing(sample[row : row + 1], missing)
            for (name, _), sample in self.cells.items()
            for row, problem in enumerate(problems)
        }
        grid = replace(
            self.grid,
            problems=problems,
            cells=cells,
            rules=dict.fromkeys(problems, self.grid.rules[""]),
        )
        step = Step(
            node="input.problems",
            choice="rows",
            reason="No problem is named, so each row is taken as one.",
        )
        return replace(
            self, findings=replace(self.findings, grid=grid, steps=[*self.findings.steps, step])
        )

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
        return conclude_together(analyses, self.findings.correction, steps=[step])

    def with_suite(
        self,
        comparisons: Sequence[ComparisonRecord],
        overall: Sequence[Overall],
        request: Request,
        *,
        first_runs: int | None = None,
        warnings: Sequence[str] = (),
    ) -> Findings:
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
            warnings=[*self.findings.warnings, *warnings],
        )


def _words_in(quantity: str) -> list[str]:
    return re.findall(r"[a-z]+", quantity.lower())


def _at_one_precision(cells: Cells) -> tuple[dict[tuple[str, str], Sample], list[Step]]:
    rounded, steps, by_problem = dict(cells), {}, defaultdict(list)
    for name, problem in cells:
        by_problem[problem].append(name)
    for problem, own in by_problem.items():
        samples, used = with_ties_restored([cells[name, problem] for name in own])
        rounded |= {(name, problem): sample for name, sample in zip(own, samples, strict=True)}
        for precision in used:
            reason = (
                "The results differ in precision, so values were compared at the coarser one: "
                f"{precision}."
            )
            steps[precision] = Step(node="input.precision", choice="coarser", reason=reason)
    return rounded, list(steps.values())


def _reading_steps(
    results: "Results", grid: Grid, paired: frozenset[str], *, stated: bool, by_instance: bool
) -> list[Step]:
    ways = {rules.maximize for rules in grid.rules.values()}
    choice = "by_problem" if len(ways) > 1 else "maximize" if True in ways else "minimize"
    claim = {
        "by_problem": "Each problem has its own direction",
        "maximize": "Higher is better",
        "minimize": "Lower is better",
    }[choice]
    why = "as asked" if stated else "by default"
    if results.maximize and not stated:
        from eet_bench.readers.results import direction_from

        why = f"going by the input ({direction_from(results)})".removesuffix(" ()")
    steps = [
        Step(
            node="input.direction",
            choice=choice,
            reason=f"{claim}, {why}.",
            decided_by="config" if stated else "rule",
        )
    ]
    stratified = sorted({p for (_, p), x in grid.cells.items() if x.instances is not None})
    if stratified and by_instance:
        reason = "Runs are compared within their instance, and instances count equally."
        steps.append(Step(node="input.instances", choice="strata", reason=reason))
        paired -= set(stratified)
    if paired:
        where = "" if len(paired) == len(grid.problems) else f" on {listing(sorted(paired))}"
        reason = (
            f"Runs are paired{where}: by their instance or number where they have one, else in "
            "order."
        )
        steps.append(Step(node="input.pairing", choice="paired", reason=reason))
    return steps
