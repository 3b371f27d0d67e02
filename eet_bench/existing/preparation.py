"""Gives results that were read their direction, floor, precision and pairing."""

import re
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from eet_bench.config.schema import AnalysisTable
from eet_bench.core.cleaning import floor_step, settle_missing
from eet_bench.core.policy import Policy
from eet_bench.existing.analysis import Cells, Existing
from eet_bench.experimental.family import pairs_among
from eet_bench.model.curves import Curves
from eet_bench.model.errors import InputError, suggest
from eet_bench.model.numbers import listing
from eet_bench.model.samples import Sample, with_ties_restored
from eet_bench.model.steps import Step
from eet_bench.readers.results import Results, Runs
from eet_bench.readers.stand_ins import limit_among
from eet_bench.report.findings import Findings, History
from eet_bench.store.provenance import environment
from eet_bench.suite.families import families_of
from eet_bench.suite.grid import Grid

# So many shares keep alpha even if each side stopped at the analysis that suits it best.
_FOR_ANY_STOP = 20
_NOTHING_AT_0 = {"hv", "hypervolume", "aocc"}  # They give 0 to every run that is too poor.


def prepared(
    results: Results,
    table: AnalysisTable,
    policy: Policy,
    baseline: str | None,
    kind: str | None,
    least: int = 2,
) -> Existing:
    _require_algorithms(results, baseline, least)
    size = len(pairs_among(results.algorithms, baseline)) * len(results.problems)
    policy = replace(policy, may_share_seeds=True).among(size)
    if any(x.node == "input.stopping" for x in results.trace):
        policy = replace(policy, shares=_FOR_ANY_STOP)
    runs, paired = lined_up(results, paired=table.paired)
    cells: Cells = {cell: x.sample for cell, x in runs.items()}
    stated, floor_steps = "direction" in policy.overrides, list[Step]()
    if kind == "error" or (kind is None and "error" in _words_in(results.quantity)):
        cells, floor_steps = _floored(cells, table.error_floor)
    # For the table. Each pair is brought to its own precision, which no third file decides.
    shown, precision_steps = _at_one_precision(cells)
    policies = {
        x: replace(_policy_on(x, results, cells, policy), paired=x in paired)
        for x in results.problems
    }
    values = np.concatenate([x.values[x.violations == 0] for x in cells.values()])
    values, ways = values[np.isfinite(values)], {x.maximize for x in policies.values()}
    is_one_way = len(values) and len(ways) == 1
    if is_one_way and (limit := limit_among(values, maximize=any(ways))) is not None:
        policies = {k: replace(x, blind_at=limit) for k, x in policies.items()}
    truth_values = not stated and all(sample.boolean for sample in cells.values())
    grid = Grid(
        algorithms=results.algorithms,
        problems=results.problems,
        cells={
            cell: settle_missing(x, policy.overrides.get("missing", "drop"))
            for cell, x in shown.items()
        },
        rules={
            p: replace(x.rules, maximize=x.maximize or truth_values) for p, x in policies.items()
        },
        paired=frozenset(paired - {p for (_, p), sample in cells.items() if sample.missing.any()}),
        average=table.average,
        families=families_of(results.problems),
    ).as_judged()
    findings = Findings(
        title="comparison",
        policy=policy,
        grid=grid,
        baseline=baseline,
        correction=table.correction,
        steps=[
            *results.trace,
            *_reading_steps(results, grid, paired, stated=stated, by_instance=policy.by_instance),
            *floor_steps,
            *precision_steps,
        ],
        warnings=list(results.warnings),
        curves={
            cell: [curve.floored(table.error_floor) for curve in own]
            for cell, own in curves_of(runs).items()
        },
        groupings=groupings_of(results),
        published=results._published,
        quantity=results.quantity,
        history=History(provenance=environment()),
    )
    return Existing(findings, cells, policies, table)


def _words_in(quantity: str) -> list[str]:
    return re.findall(r"[a-z]+", quantity.lower())


def _at_one_precision(cells: Cells) -> tuple[Cells, list[Step]]:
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
    results: Results, grid: Grid, paired: frozenset[str], *, stated: bool, by_instance: bool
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
        why = f"going by the input ({results._direction_from})".removesuffix(" ()")
    elif set(results.maximize.values()) - ways:
        why += ", though the input suggests the opposite"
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


def _require_algorithms(results: Results, baseline: str | None, least: int) -> None:
    if len(results.algorithms) < least:
        what = f"it holds only {results.algorithms[0]}, and a comparison needs two."
        fix = f"Add a file or a column, or name algorithms with --paths. It was read so: {results}"
        raise InputError("the input", what, fix)
    if baseline is not None and baseline not in results.algorithms:
        what = f"there is no algorithm '{baseline}'."
        raise InputError("baseline", what, suggest(baseline, results.algorithms))


def _floored(cells: Cells, floor: float) -> tuple[Cells, list[Step]]:
    floored = {cell: x.floored(floor) for cell, x in cells.items()}
    before, after = (
        sum(np.count_nonzero(x.values) for x in own.values()) for own in (cells, floored)
    )
    return (floored, [floor_step(floor, "input.error_floor")]) if after < before else (cells, [])


def _policy_on(problem: str, results: Results, cells: Cells, policy: Policy) -> Policy:
    overrides = dict(policy.overrides)
    if problem in results.maximize:
        overrides.setdefault("direction", "maximize" if results.maximize[problem] else "minimize")
    own = (
        cells[name, problem].instances for name in results.algorithms if (name, problem) in cells
    )
    return replace(
        policy,
        overrides=overrides,
        instances=len({n for x in own if x is not None for n in x.tolist()}),
        blind_at=0.0 if _NOTHING_AT_0 & set(_words_in(results.quantity)) else None,
    )


def groupings_of(results: Results) -> dict[str, dict[str, str]]:
    every = results._runs.values()
    return {
        title: {x.problem: x.facts[title] for x in every if title in x.facts}
        for title in ("dimension", "group")
    }


def curves_of(cells: Mapping[tuple[str, str], Runs]) -> Curves:
    return {
        cell: [
            replace(curve, instance=0 if x.sample.instances is None else int(x.sample.instances[i]))
            for i, curve in enumerate(x.curves)
            if curve is not None
        ]
        for cell, x in cells.items()
        if x.curves is not None
    }


def lined_up(
    results: Results, *, paired: bool | None
) -> tuple[dict[tuple[str, str], Runs], frozenset[str]]:
    """The runs, with pairs in line, and the problems on which they are paired."""
    by_problem: dict[str, list[Runs]] = defaultdict(list)
    for runs in results._runs.values():
        by_problem[runs.problem].append(runs)
    samples, pairs = dict[tuple[str, str], Runs](), set[str]()
    for problem, listed in by_problem.items():
        found = _with_instances(listed)
        samples |= {(runs.algorithm, problem): runs for runs in found}
        if not (paired or (paired is None and found[0].sample.instances is not None)):
            continue
        keys: list[list[object]] = [
            [] if runs.keys is None else runs.keys.tolist() for runs in found
        ]
        keyed = all(
            len(set(own)) == len(runs.sample) for own, runs in zip(keys, found, strict=True)
        )
        if not paired and not (keyed and all(set(own) == set(keys[0]) for own in keys)):
            continue
        pairs.add(problem)
        if not keyed:
            continue
        slots = {
            key: slot for slot, key in enumerate(dict.fromkeys(k for own in keys for k in own))
        }
        if len(slots) == sum(map(len, keys)) and len(found) > 1:
            fix = (
                "Give paired runs the same number, or name the column that does with --run-column."
            )
            raise InputError("paired", "the algorithms have no run number in common.", fix)
        for own, runs in zip(keys, found, strict=True):
            lost = Sample.of(np.array([np.nan]), boolean=runs.sample.boolean)
            lost = replace(lost, instances=np.zeros(1, np.int64), seeds=np.array([np.nan]))
            padded = Sample.join(runs.sample, replace(lost, precision=runs.sample.precision))
            rows = np.full(len(slots), -1)
            rows[[slots[key] for key in own]] = np.arange(len(own))
            curves = None if runs.curves is None else np.append(runs.curves, np.array([None]))[rows]
            samples[runs.algorithm, problem] = replace(runs, sample=padded[rows], curves=curves)
    return samples, frozenset(pairs)


def _with_instances(found: list[Runs]) -> list[Runs]:
    """Numbered in their samples, if there are several and every algorithm names them."""
    named: list[list[str]] = [
        [] if runs.instances is None else runs.instances.tolist() for runs in found
    ]
    if not all(named) or len(set().union(*named)) < 2:
        return found
    numbers = {name: n for n, name in enumerate(dict.fromkeys(x for own in named for x in own))}
    return [
        replace(runs, sample=replace(runs.sample, instances=np.array([numbers[x] for x in own])))
        for runs, own in zip(found, named, strict=True)
    ]
