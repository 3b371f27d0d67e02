"""One run of a deterministic algorithm on each instance stands for all that are asked for."""

from collections.abc import Callable
from dataclasses import replace

from eet_bench.model.runs import RunSpec, instance_of
from eet_bench.studies.plan import Plan

_SEED = 1


def representatives(plan: Plan) -> Callable[[RunSpec], RunSpec]:
    """Return what gives, for any run, the one whose result is also its own."""
    deterministic = set(plan.facts.deterministic)
    instances = {x: plan.scorers[x].instances for x in plan.scorers if is_exact(plan, x)}

    def representative(spec: RunSpec) -> RunSpec:
        if spec.algorithm not in deterministic or spec.problem not in instances:
            return spec
        run = instance_of(spec.run, instances[spec.problem]) + 1
        # A search has a stage for each trial, and may meet a setting in several.
        stage = "search" if spec.stage.startswith("search.") else spec.stage
        return replace(spec, run=run, seed=_SEED, stage=stage)

    return representative


def is_exact(plan: Plan, problem: str) -> bool:
    """Say whether neither noise nor a clock can make two equal runs score differently."""
    table = plan.config.problems.get(plan.facts.problems[problem].table)
    is_clocked = any(x[problem].is_clocked or x[problem].budget.seconds for x in plan.scorings)
    return not (is_clocked or (table and table.noisy))
