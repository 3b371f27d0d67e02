"""Reads the result.json of store formats 1 to 3 as findings, with the verdicts as they were."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from statistics import fmean
from typing import Any

from eet_bench.core.comparison import ComparisonRecord
from eet_bench.execution.driver import Driver, UnfinishedError
from eet_bench.experimental.findings import Ablation, Best
from eet_bench.generation.findings import Designed
from eet_bench.measures.built_in import MEASURES
from eet_bench.model.deferred import Deferred
from eet_bench.model.runs import Setting
from eet_bench.model.steps import Step
from eet_bench.report.findings import Findings
from eet_bench.sensitivity.conclusions import Advantage
from eet_bench.sensitivity.effects import Effect, study_of
from eet_bench.sensitivity.findings import Trials, Tuned, TuningFindings
from eet_bench.sensitivity.tunable import Tunable
from eet_bench.store.folder import Folder
from eet_bench.store.manifest import OWN_VALUES, RESOLVED
from eet_bench.store.runs import Stored
from eet_bench.store.standing import in_force
from eet_bench.studies.codec import decoded
from eet_bench.studies.kinds import plan_class
from eet_bench.studies.output import FIRST_RELEASES
from eet_bench.studies.plan import Plan
from eet_bench.studies.results import facts_in, runs_in, with_runs
from eet_bench.studies.tune import TunePlan
from eet_bench.suite.across import Suite
from eet_bench.suite.anytime import Anytime

Data = Mapping[str, Any]
Cells = Mapping[tuple[str, str], Sequence[Stored]]
_OF_THE_HISTORY = ("change", "redo", "keep_runs", "retry")
_NO_PLUGINS: dict[str, Any] = {"plugins": [], "overrides": {}, "test": None, "effect": None}


def findings_from(data: Data, folder: Folder) -> Findings | None:
    """Return None if the study has changed since, or has lost runs."""
    history = [x for x in data.get("trace", ()) if x["node"] in _OF_THE_HISTORY]
    plan = _plan_of(folder)
    if plan is None or not _is_current(data, history, folder):
        return None
    runs, said = runs_in(folder), {x["reason"] for x in history}
    findings = replace(
        plan.before_any_run(folder.manifest["title"]),
        release=data.get("release", FIRST_RELEASES),
        rules=data.get("rules", 1),
        settings=_settings(plan.facts.settings, data.get("differences", {})),
        steps=[decoded(x, Step) for x in data.get("trace", ()) if x not in history],
        warnings=[x for x in data.get("warnings", ()) if x not in said],
    )
    by_measure = [data, *data.get("measures", ())[1:]]
    first, *others = (_part(x, n, findings, plan, runs) for n, x in enumerate(by_measure))
    sizes = {cell: len(specs) for cell, specs in first.specs.items()}
    if not first.tuned and any(
        sizes.get((x.a, x.problem), 0) < x.n_a for x in first.comparisons if not x.stage
    ):
        return None
    findings = replace(
        first,
        others=others,
        tuned=first.tuned and replace(first.tuned, others=[x.tuned for x in others if x.tuned]),
        tuning=_tuning(data, plan, findings.steps, runs) if isinstance(plan, TunePlan) else None,
        design=decoded(data["design"], Designed) if "design" in data else None,
    )
    return with_runs(findings, plan.scorings, folder)


def _settings(stated: Mapping[str, Data], differences: Mapping[str, Data]) -> dict[str, Data]:
    """A search compares its winners, which are not as the config states them."""
    return {
        name: {**settings, **{key: row[name] for key, row in differences.items()}}
        for name, settings in stated.items()
    }


def _is_current(data: Data, history: Sequence[Data], folder: Folder) -> bool:
    changes = [x for x in folder.manifest["changes"] if x.get("node") != "retry"]
    confirmation = in_force(folder.manifest)
    has_seen_all = sum(x["node"] != "retry" for x in history) >= len(changes)
    return has_seen_all and (confirmation is None or confirmation.finished)


def _plan_of(folder: Folder) -> Plan | None:
    """Return a plan that scores the runs as they were scored. It decides nothing."""
    planning, facts = plan_class(folder.manifest["kind"]), facts_in(folder)
    keys = _NO_PLUGINS | {"spending": _spending(folder.manifest["analysis"].get("spending"))}
    config, origin = planning.read_config(folder.path / RESOLVED, keys, "eet.load")
    plan = planning(config, facts, origin)
    for name, x in facts.problems.items() if not config.experiment.measure else ():
        # The default was the value, except on instances and under a protocol.
        had_errors = x.has_optimum and (x.instances or x.protocol)
        if plan.scorers[name].name == "error" and not had_errors:
            plan.scorers[name] = replace(
                plan.scorers[name], measure=MEASURES["value"], name="value"
            )
    plan.take_seeds_of(in_force(folder.manifest))
    plan.own_values.read(folder.path / OWN_VALUES)
    try:
        Driver(executor=None, folder=folder).drive(plan.scored_problems())
    except UnfinishedError:
        return None
    return plan


def _spending(name: object) -> str:
    return "open_ended" if name == "open_ended" else "pocock"


def _part(data: Data, measure: int, base: Findings, plan: Plan, runs: Sequence[Stored]) -> Findings:
    """Return the findings under one measure."""
    comparisons = decoded(data.get("comparisons", []), list[ComparisonRecord])
    part = replace(
        base,
        comparisons=comparisons,
        suite=_suite(data.get("suite")),
        ablation=decoded(data.get("ablation", []), list[Ablation]),
    )
    if measure:
        part = replace(part, steps=[], warnings=[])
    if plan.kind == "tune":
        after = [x for x in comparisons if x.stage == "tuned"]
        tuned = replace(part, comparisons=after, suite=_suite(data.get("tuned_suite")), warnings=[])
        cells = _winners_runs(runs, data.get("tuning"), plan)
        return replace(
            part, tuned=_with_grid(tuned, cells, plan, measure) if after and cells else None
        )
    best = decoded(data["best"], Best) if data.get("best") else None
    part = _with_grid(
        replace(part, best=best), _compared_runs(runs, comparisons, best), plan, measure
    )
    assert part.grid is not None
    first, effects = part.grid.first(plan.stopping.looks[0]), data.get("effects", [])
    studies = [
        replace(
            study_of(grid, first, plan.policy.alpha),
            effects=[decoded(x, Effect) for x in effects if x["algorithm"] == grid.algorithm],
        )
        for grid in plan.config.grids.values()
    ]
    early = {
        x["percent"]: Best(
            winner=x["winner"], remaining=tuple(x["remaining"]), margin=0, entrants=()
        )
        for x in data.get("best_by_budget", ())
    }
    return replace(
        part,
        best=best and replace(best, problems=part.grid.problems),
        grid_studies=studies,
        early=Deferred(partial(dict, early)) if early else None,
    )


def _suite(data: Data | None) -> Suite | None:
    if not data:
        return None
    post_hoc = [{"sign_flip_p": None} | x for x in data.get("post_hoc", ())]  # Since format 2.
    suite: Suite = decoded({**data, "post_hoc": post_hoc or None}, Suite)
    return replace(
        suite,
        later_anytime=Deferred(partial(decoded, data.get("anytime"), Anytime | None)),
        later_u_score=Deferred(partial(data.get, "u_score")),
    )


def _compared_runs(
    runs: Sequence[Stored], comparisons: Sequence[ComparisonRecord], best: Best | None
) -> Cells:
    """Shards may have made more runs than any verdict used."""
    used, cells = defaultdict[tuple[str, str], int](int), defaultdict(list)
    for x in comparisons:
        for cell, size in (((x.a, x.problem), x.n_a), ((x.b, x.problem), x.n_b)):
            used[cell] = max(used[cell], size)
    for run in (x for x in runs if not x.spec.stage):
        cell = run.spec.algorithm, run.spec.problem
        if best or run.spec.run <= used.get(cell, run.spec.run):
            cells[cell].append(run)
    return cells


def _winners_runs(runs: Sequence[Stored], tuning: Data | None, plan: Plan) -> Cells:
    """A folder may also hold the validation of an earlier tuning's winners."""
    cells, judged = defaultdict(list), plan.held_out() or plan.scorers
    for run in runs:
        spec, (stage, _, repeat) = run.spec, run.spec.stage.partition(".")
        if stage == "tuned" and spec.problem in judged:
            winners = tuning[spec.algorithm]["winners"] if tuning else []
            if not spec.setting or not tuning or [spec.setting] == winners[int(repeat) - 1 :][:1]:
                cells[spec.algorithm, spec.problem].append(run)
    return cells


def _with_grid(findings: Findings, cells: Cells, plan: Plan, measure: int) -> Findings:
    scorers = plan.scorings[measure]
    samples = {
        cell: scorers[cell[1]]([x.result for x in runs], [x.spec.run for x in runs])
        for cell, runs in cells.items()
    }
    specs = {cell: [x.spec for x in runs] for cell, runs in cells.items()}
    grid = plan.grid_of(samples, measure)
    directions = {
        x.problem: replace(grid.rules[x.problem], maximize=step.choice == "maximize")
        for x in findings.comparisons
        for step in x.trace
        if step.node == "direction"
    }
    grid = replace(grid, rules={**grid.rules, **directions}).as_judged()
    return replace(findings, grid=grid, specs=specs)


def _tuning(
    data: Data, plan: TunePlan, steps: Sequence[Step], runs: Sequence[Stored]
) -> TuningFindings:
    algorithms = {}
    for tunable in plan.tunables:
        tuned: Tuned = decoded(data["tuning"][tunable.name], Tuned)
        searches = [
            _trials(tunable, [x for x in runs if x.spec.algorithm == tunable.name], n, winner, plan)
            for n, winner in enumerate(tuned.winners, start=1)
        ]
        algorithms[tunable.name] = replace(
            tuned,
            name=tunable.name,
            parameters=tunable.space.parameters,
            inactive=[x.name for x in tunable.space.parameters if not x.given(tuned.best_params)],
            default_params=tunable.default,
            best_repeat=next((n for n, x in enumerate(tuned.winners) if x == tuned.best_params), 0),
            tunings=searches,
        )
    table, has_landscape = plan.config.tuning, any(x.explained for x in algorithms.values())
    return TuningFindings(
        algorithms=algorithms,
        effort_comparisons=decoded(data.get("effort_comparisons", []), list[ComparisonRecord]),
        advantages=decoded(data.get("advantages", []), list[Advantage]),
        verdicts=[],
        headlines=sum(x.startswith("Over the ") for x in data.get("conclusions", ())),
        stated_plainly=[],
        remarks=data.get("conclusions", ()),
        steps=[x for x in steps if x.node.startswith("tuning.")],
        sampler=next(x.choice for x in steps if x.node == "tuning.sampler"),
        trials=max((len(x.settings) for y in algorithms.values() for x in y.tunings), default=0),
        samples=table.samples if has_landscape else 0,
        tunings=max(len(x.winners) for x in algorithms.values()),
        has_instances=any(x.instances for x in plan.scorers.values()),
        average=plan.config.experiment.average,
    )


def _trials(
    tunable: Tunable, runs: Sequence[Stored], repeat: int, winner: Setting, plan: Plan
) -> Trials:
    """Each trial has a stage of its own. Its value is the mean of the runs that all trials had."""
    by_stage = defaultdict(list)
    for run in (x for x in runs if x.spec.stage.startswith(f"search.{repeat}.")):
        by_stage[run.spec.stage].append(run)
    trials, shared = list(by_stage.values()), min(map(len, by_stage.values()), default=0)
    maximize = any(x.maximize for x in plan.scorers.values())
    settings = [tunable.values_in(trial[0].spec.setting) for trial in trials]

    def score(run: Stored) -> float:
        sample = plan.scorers[run.spec.problem].unfloored([run.result])
        return float(sample.scores(maximize=maximize)[0])

    return Trials(
        settings=settings,
        results=[[x.result.value for x in trial] for trial in trials],
        values=[
            fmean(map(score, sorted(x, key=lambda run: run.spec.run)[:shared])) for x in trials
        ],
        metric="mean result",
        maximize=maximize,
        winner=settings.index(winner) if winner in settings else 0,
    )
