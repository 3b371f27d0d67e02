"""Warnings that need the plan as well as the results."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from eet_bench.config.designing import unshifted
from eet_bench.config.plan import Plan
from eet_bench.core.comparison import ComparisonRecord, samples_of
from eet_bench.experimental.arena import Arena
from eet_bench.experimental.sequential import Experiment
from eet_bench.model.numbers import listing

_FLOOR = 1e-8


def fairness_warnings(plan: Plan) -> Iterator[str]:
    yield from plan.survey.cautions
    if plan.config.budget and plan.survey.uncounted:
        yield (
            f"The harness cannot count the evaluations of {listing(plan.survey.uncounted)}, so "
            "keeping to the budget is up to that code."
        )


def design_warnings(
    plan: Plan, training: Sequence[Arena], held_out: Sequence[Arena]
) -> Iterator[str]:
    if plain := unshifted(plan.config):
        yield (
            f"On request, there is no shift on {listing(plain)}. An optimum at the centre or on a "
            "bound flatters some operators."
        )
    facts = plan.survey.problems
    trained_on = {facts[x.problem].family for x in training}
    if alike := [x.problem for x in held_out if facts[x.problem].family in trained_on]:
        yield (
            f"The search saw the function of {listing(alike)}, in other instances or dimensions. "
            "A win there says little of other functions."
        )


def with_advice(plan: Plan, done: Experiment) -> list[ComparisonRecord]:
    return [_with_floor_advice(found, plan, done) for found in done.comparisons]


def _with_floor_advice(found: ComparisonRecord, plan: Plan, done: Experiment) -> ComparisonRecord:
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
