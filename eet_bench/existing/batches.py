"""Runs that are made elsewhere, in batches: stop, or add how many more?"""

import math
from collections import Counter
from collections.abc import Mapping
from dataclasses import replace

import numpy as np
from scipy import special

from eet_bench.core.cleaning import settle_missing
from eet_bench.existing.analysis import Cells, Existing
from eet_bench.experimental.questions import rule_for
from eet_bench.experimental.race import Race
from eet_bench.experimental.stopping_plan import StoppingPlan
from eet_bench.model.errors import InputError
from eet_bench.model.notes import Note
from eet_bench.model.numbers import count
from eet_bench.model.samples import Sample
from eet_bench.report.findings import Findings, MoreRuns
from eet_bench.suite.across import Suite
from eet_bench.suite.means import Request
from eet_bench.suite.overall import with_new_problems

_SORTED_BY_CHANCE = 1e-3  # In any of the samples.
_WAITING = Note(
    "waiting",
    "This comparison is still open: it stands as at the last look that the runs complete.",
)


def so_far(existing: Existing, stopping: StoppingPlan, request: Request) -> Findings:
    """The stopping rule, applied look by look to the runs in the order given."""
    cells = {cell: _in_passes(sample) for cell, sample in _complete_pairs(existing).items()}
    _refuse_sorted(cells)
    if stopping.races:
        return _race_so_far(existing, cells, stopping)

    seen = Counter[tuple[str, str]]()

    def sample_at(look: int, algorithm: str, problem: str) -> Sample:
        seen[algorithm, problem] = max(seen[algorithm, problem], stopping.looks[look])
        return cells[algorithm, problem][: stopping.looks[look]]

    rule, more = rule_for(existing.pairs, existing.policies, stopping, sample_at), list[MoreRuns]()
    while rule.open:
        if more := _lacking(
            dict.fromkeys(rule.hypotheses.cells(rule.open), rule.runs_wanted), cells
        ):
            rule.suspend(rule.open, _WAITING)
        else:
            rule.look()
    if not more:
        existing = _only(existing, {cell: cells[cell][:runs] for cell, runs in seen.items()})
    findings = replace(existing.findings, stopping=stopping, next_runs=more)
    comparisons, verdicts = rule.hypotheses.conclude(rule.judged)
    if not more:
        finished = replace(existing, findings=findings)
        return finished.with_suite(comparisons, verdicts, request, first_runs=stopping.looks[0])
    overall = with_new_problems(verdicts, existing.grid.families, findings.policy.alpha)
    return replace(
        findings, comparisons=comparisons, suite=Suite(overall=overall) if overall else None
    )


def _race_so_far(existing: Existing, cells: Cells, stopping: StoppingPlan) -> Findings:
    race, more = Race(existing.grid.algorithms, existing.policies, stopping), list[MoreRuns]()
    taken: dict[tuple[str, str], Sample] = {}
    while not more and (wanted := race.wanted()):
        needed = {(a, p): race.runs_at(n, p) for a, n in wanted.items() for p in existing.policies}
        if not (more := _lacking(needed, cells)):
            taken |= {cell: cells[cell][:runs] for cell, runs in needed.items()}
            race.judge(taken)
    existing = existing if more else _only(existing, taken)
    findings = existing.with_race(race) if taken else existing.findings
    return replace(findings, stopping=stopping, next_runs=more)


def _only(existing: Existing, used: Cells) -> Existing:
    """So that the tables show the runs on which the verdicts rest."""
    every = existing.grid.cells
    if not (later := sum(len(every[cell]) - len(x) for cell, x in used.items())):
        return existing
    warning = (
        f"The rule had stopped before {count(later, 'run')}, which therefore enter no verdict or "
        "table. If all were made as one fixed design, leave --sequential out."
    )
    findings = replace(
        existing.findings,
        grid=replace(existing.grid, cells={**every, **used}).as_judged(),
        warnings=[*existing.findings.warnings, warning],
    )
    return replace(existing, findings=findings)


def _lacking(needed: Mapping[tuple[str, str], int], cells: Cells) -> list[MoreRuns]:
    lacking = {cell: runs - len(cells.get(cell, ())) for cell, runs in needed.items()}
    return [MoreRuns(algorithm=a, problem=p, add=n) for (a, p), n in lacking.items() if n > 0]


def _complete_pairs(existing: Existing) -> Cells:
    missing = existing.findings.policy.overrides.get("missing", "drop")
    cells = {cell: settle_missing(x, missing) for cell, x in existing.cells.items()}
    for problem, policy in existing.policies.items():
        own = {cell: sample for cell, sample in existing.cells.items() if cell[1] == problem}
        if policy.paired and policy.overrides.get("missing") != "failure":
            gaps = np.zeros(max(map(len, own.values())), dtype=bool)
            for sample in own.values():
                # A gap at the end is a run still to come, not a lost one.
                last = int(np.flatnonzero(~sample.missing).max(initial=-1))
                gaps[: last + 1] |= sample.missing[: last + 1]
            cells |= {cell: x[~gaps[: len(x)] & ~x.missing] for cell, x in own.items()}
    return cells


def _in_passes(sample: Sample) -> Sample:
    """The first run on every instance, then the second, however the file groups them."""
    if sample.instances is None:
        return sample
    grouped = np.argsort(sample.instances, kind="stable")
    instances = sample.instances[grouped]
    passes = np.arange(len(sample)) - np.searchsorted(instances, instances)
    return sample[grouped[np.argsort(passes, kind="stable")]]


def _refuse_sorted(cells: Cells) -> None:
    """The first of sorted runs are the best or the worst, so an early look would mislead."""
    for (algorithm, problem), sample in cells.items():
        values = sample.values[np.isfinite(sample.values)]
        steps = np.diff(values)
        # Instances of growing size give values that grow, and no look is taken before all are in.
        one_each = sample.instances is not None and len(np.unique(sample.instances)) == len(sample)
        if one_each or ((steps > 0).any() and (steps < 0).any()):
            continue
        repeats = np.unique(values, return_counts=True)[1]
        chance = 2 * math.exp(special.gammaln(repeats + 1).sum() - math.lgamma(len(values) + 1))
        if chance * len(cells) < _SORTED_BY_CHANCE:
            raise InputError(
                f"{algorithm} on {problem}" if problem else algorithm,
                "its runs are sorted, so the early looks would see only the best or the worst.",
                "Give the runs in the order in which they were made, or leave --sequential out.",
            )
