"""A plan, as a procedure that ends in findings. The same one runs a study and replays it."""

from collections.abc import Sequence
from dataclasses import replace

from eet_bench.api.advice import design_warnings, fairness_warnings, with_advice
from eet_bench.config.plan import Plan
from eet_bench.core.comparison import samples_of
from eet_bench.experimental.arena import Arena
from eet_bench.experimental.sequential import Experiment, experiment
from eet_bench.generation.findings import DESIGNED, TREE
from eet_bench.generation.study import DesignStudy
from eet_bench.model.json import to_json
from eet_bench.model.procedures import Procedure
from eet_bench.report.findings import Findings
from eet_bench.suite.across import analyze_suite
from eet_bench.suite.grid import Grid


def conduct(plan: Plan, title: str) -> Procedure[Findings]:
    config = plan.config
    arenas = yield from plan.arenas()
    findings = Findings(
        title=title,
        policy=plan.policy,
        baseline=config.baseline,
        stopping=plan.stopping,
        correction=plan.stopping.correction,
        budget=config.budget,
        steps=plan.steps,
        warnings=list(fairness_warnings(plan)),
        measures=plan.measures,
        settings=plan.survey.settings,
        implementations=plan.survey.implementations,
    )
    if plan.kind != "run":
        return (yield from (_tune if plan.kind == "tune" else _design)(plan, arenas, findings))
    done = yield from experiment(
        plan.pairs, arenas, plan.stopping, seed=config.seed, budget=config.budget
    )
    grid, comparisons = _grid(plan, arenas, done), with_advice(plan, done)
    first_runs = plan.stopping.looks[0] if plan.stopping.adaptive else None
    suite = analyze_suite(
        grid, comparisons, plan.pairs, plan.request, plan.policy.alpha, first_runs=first_runs
    )
    return replace(findings, comparisons=comparisons, grid=grid, suite=suite, runs=done.runs)


def _grid(plan: Plan, arenas: Sequence[Arena], done: Experiment) -> Grid:
    by_name = {arena.problem: arena for arena in arenas}
    return Grid(
        algorithms=tuple(plan.config.algorithms),
        problems=tuple(by_name),
        cells={cell: by_name[cell[1]].score(runs) for cell, runs in done.runs.items()},
        rules={x.problem: samples_of(x).rules for x in done.comparisons},
        paired=frozenset(arena.problem for arena in arenas if arena.policy.paired),
        average=plan.config.experiment.average,
    )


def _split(plan: Plan, arenas: Sequence[Arena]) -> tuple[list[Arena], list[Arena]]:
    """The training problems, and the held-out ones."""
    held_out = plan.held_out()
    training = [arena for arena in arenas if arena.problem not in held_out]
    return training, [arena for arena in arenas if arena.problem in held_out]


def _design(plan: Plan, arenas: Sequence[Arena], findings: Findings) -> Procedure[Findings]:
    baseline, (training, held_out) = str(plan.config.baseline), _split(plan, arenas)
    study = DesignStudy(
        baseline=baseline,
        space=plan.spaces()[baseline],
        grammar=plan.grammar(),
        proposer=plan.proposer,
        proposer_name=to_json(plan.config.design.proposer),
        recorded=plan.recorded,
        training=training,
        held_out=held_out,
        stopping=plan.stopping,
        effort=plan.effort(),
        seed=plan.config.seed,
        budget=plan.config.budget,
    )
    found, done = yield from study.run()
    changed = {baseline: found.baseline_params, DESIGNED: {TREE: found.formula}}
    return replace(
        findings,
        comparisons=with_advice(plan, done),
        grid=_grid(plan, held_out, done),
        runs=done.runs,
        designed=found,
        settings={name: {**own, **changed[name]} for name, own in findings.settings.items()},
        steps=[*findings.steps, *study.steps()],
        warnings=[*findings.warnings, *design_warnings(plan, training, held_out)],
    )


def _tune(plan: Plan, arenas: Sequence[Arena], findings: Findings) -> Procedure[Findings]:
    from eet_bench.sensitivity.study import TuningStudy  # Optuna is slow to import.

    training, held_out = _split(plan, arenas)
    tuning = yield from TuningStudy(
        spaces=plan.spaces(),
        pairs=plan.pairs,
        training=training,
        held_out=held_out,
        stopping=plan.stopping,
        effort=plan.effort(),
        seed=plan.config.seed,
        budget=plan.config.budget,
    ).run()
    steps = [*findings.steps, *tuning.steps]
    return replace(findings, comparisons=tuning.comparisons, tuning=tuning, steps=steps)
