"""A plan, as a procedure that ends in findings. The same one runs a study and replays it."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Literal

from eet_bench.config.plan import Plan
from eet_bench.core.comparison import Comparison, samples_of
from eet_bench.experimental.design import Arena
from eet_bench.experimental.sequential import Experiment, experiment
from eet_bench.model.numbers import listing
from eet_bench.model.procedures import Procedure
from eet_bench.report.findings import Findings
from eet_bench.suite.across import analyse_suite
from eet_bench.suite.grid import Grid

StudyKind = Literal["run", "tune"]

_FLOOR = 1e-8


def conduct(plan: Plan, kind: StudyKind, title: str) -> Procedure[Findings]:
    config = plan.config
    arenas = yield from plan.arenas()
    findings = Findings(
        title=title,
        policy=plan.policy,
        baseline=config.baseline,
        design=plan.design,
        correction=plan.design.correction,
        budget=config.budget,
        steps=plan.steps,
        warnings=list(_fairness_warnings(plan)),
        measures=plan.measures,
        settings=plan.survey.settings,
        implementations=plan.survey.implementations,
    )
    if kind == "tune":
        return (yield from _tune(plan, arenas, findings))
    done = yield from experiment(
        plan.pairs, arenas, plan.design, seed=config.seed, budget=config.budget
    )
    by_name = {arena.problem: arena for arena in arenas}
    grid = Grid(
        algorithms=tuple(config.algorithms),
        problems=tuple(by_name),
        cells={cell: by_name[cell[1]].score(runs) for cell, runs in done.runs.items()},
        rules={x.problem: samples_of(x).rules for x in done.comparisons},
        paired=frozenset(arena.problem for arena in arenas if arena.policy.paired),
        average=config.experiment.average,
    )
    comparisons = [_with_floor_advice(found, plan, done) for found in done.comparisons]
    first_runs = plan.design.looks[0] if plan.design.adaptive else None
    suite = analyse_suite(
        grid, comparisons, plan.pairs, plan.request, plan.policy.alpha, first_runs=first_runs
    )
    return replace(findings, comparisons=comparisons, grid=grid, suite=suite, runs=done.runs)


def _tune(plan: Plan, arenas: Sequence[Arena], findings: Findings) -> Procedure[Findings]:
    from eet_bench.sensitivity.study import TuningStudy  # Optuna is slow to import.

    held_out = plan.held_out()
    tuning = yield from TuningStudy(
        spaces=plan.spaces(),
        pairs=plan.pairs,
        training=[arena for arena in arenas if arena.problem not in held_out],
        held_out=[arena for arena in arenas if arena.problem in held_out],
        design=plan.design,
        effort=plan.effort(),
        seed=plan.config.seed,
        budget=plan.config.budget,
    ).run()
    steps = [*findings.steps, *tuning.steps]
    return replace(findings, comparisons=tuning.comparisons, tuning=tuning, steps=steps)


def _fairness_warnings(plan: Plan) -> Iterator[str]:
    if plan.config.budget and plan.survey.uncounted:
        yield (
            f"The harness cannot count the evaluations of {listing(plan.survey.uncounted)}, so "
            "keeping to the budget is up to that code."
        )


def _with_floor_advice(found: Comparison, plan: Plan, done: Experiment) -> Comparison:
    measure = plan.measures[found.problem]
    runs = [run for name in (found.a, found.b) for run in done.runs[name, found.problem]]
    samples, advice = samples_of(found), ""
    if measure.name == "hypervolume" and not (samples.a.any() or samples.b.any()):
        advice = "No front came near the reference point. measure = 'igd_plus' would separate them"
    elif measure.name in ("value", "error") and all(
        run.trace
        and (run.optimum is not None or measure.optimum is not None)
        and measure.error_of(run.trace[-1][1], run) <= _FLOOR
        for run in runs
    ):
        advice = (
            "Every run reached the optimum. measure = 'time_to_target' with target_error = 1e-8 "
            "would separate them"
        )
    return (
        replace(found, warnings=(*found.warnings, f"{advice}, from the stored runs."))
        if advice
        else found
    )
