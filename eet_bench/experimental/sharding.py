"""One shard's part of an experiment. It reaches no verdict: the finishing pass does that."""

from collections.abc import Mapping, Sequence
from itertools import product

from eet_bench.experimental.scored_problem import ScoredProblem
from eet_bench.experimental.sequential import Gathered, run_specs
from eet_bench.experimental.stopping_plan import StoppingPlan
from eet_bench.model.procedures import Procedure, Shard, results_of
from eet_bench.model.runs import RunSpec, Setting

_USUAL_RUNS = 10


def shared_runs(stopping: StoppingPlan, shard: Shard) -> int | None:
    """The runs of each cell that the shards share out. None if they take whole problems."""
    looks = stopping.looks
    if shard.runs is not None:
        return min(shard.runs, looks[-1])
    if stopping.races:  # Most entrants are out after it.
        return looks[0]
    if not stopping.adaptive or stopping.question == "overall":
        return next((runs for runs in looks if runs >= _USUAL_RUNS), looks[-1])
    return None


def experiment_shard(
    pairs: Sequence[tuple[str, str]],
    problems: Sequence[ScoredProblem],
    stopping: StoppingPlan,
    shard: Shard,
    *,
    seed: int,
    stage: str | None = None,
    settings: Mapping[str, Setting] | None = None,
) -> Procedure[None]:
    """Of `experiment`. It scores runs only on the problems that `shard.take` gives it."""
    settings = settings or {}
    if runs := shared_runs(stopping, shard):
        algorithms, specs = dict.fromkeys(name for pair in pairs for name in pair), list[RunSpec]()
        for place, (problem, name) in enumerate(product(problems, algorithms)):
            if name in problem.unsuited or name in problem.published:
                continue
            passes = (problem.policy.instances or 1) if stopping.per_instance else 1
            # The deal goes on from cell to cell, so that every shard gets some of each algorithm.
            own = range(
                1 + (shard.index - 1 - place * runs) % shard.count, runs * passes + 1, shard.count
            )
            specs += run_specs(seed, name, problem, own, stage or "", settings.get(name, {}))
        yield from results_of(specs)
    else:
        gathered = Gathered(problems, stopping, seed, stage, settings)
        rule, _ = gathered.rule(pairs, problems)
        rule.confine({problem.name for problem in shard.take(problems)})
        yield from gathered.until_settled(rule)
