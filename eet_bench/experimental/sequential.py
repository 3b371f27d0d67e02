"""The procedure that runs algorithms until their comparisons settle."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from eet_bench.core.comparison import Comparison
from eet_bench.core.recorder import Names
from eet_bench.experimental.audit import audit, require_some_result
from eet_bench.experimental.design import Arena, Design
from eet_bench.experimental.stopping import StoppingRule
from eet_bench.model.runs import Procedure, RunResult, RunSpec
from eet_bench.model.seeds import numbered_seed

Cell = tuple[str, str]  # (algorithm, problem)


@dataclass(frozen=True, slots=True)
class Experiment:
    comparisons: list[Comparison]
    runs: Mapping[Cell, list[RunResult]]


def run_spec(seed: int, algorithm: str, arena: Arena, run: int, stage: str = "") -> RunSpec:
    """Paired runs share a seed; other runs share nothing."""
    owner = None if arena.policy.paired else algorithm
    return RunSpec(
        algorithm=algorithm,
        problem=arena.problem,
        run=run,
        seed=numbered_seed((seed, stage, owner, arena.problem), run),
        stage=stage,
    )


def experiment(
    pairs: Sequence[tuple[str, str]],
    arenas: Sequence[Arena],
    design: Design,
    *,
    seed: int,
    budget: int | None = None,
    stage: str | None = None,
) -> Procedure[Experiment]:
    by_name = {arena.problem: arena for arena in arenas}
    members = [Names(a, b, problem) for problem in by_name for a, b in pairs]
    policies = {problem: arena.policy for problem, arena in by_name.items()}
    rule = StoppingRule(members, policies, design, stage)
    runs: dict[Cell, list[RunResult]] = defaultdict(list)
    while rule.open:
        specs = [
            run_spec(seed, algorithm, by_name[problem], run + 1, stage or "")
            for algorithm, problem in rule.cells_wanted
            for run in range(len(runs[algorithm, problem]), rule.runs_wanted)
        ]
        results = yield specs
        if specs[0].run == 1:
            require_some_result(specs, results)
        for spec, result in zip(specs, results, strict=True):
            runs[spec.algorithm, spec.problem].append(result)
        rule.look(lambda algorithm, problem: by_name[problem].score(runs[algorithm, problem]))

    def with_audit(found: Comparison) -> Comparison:
        notes = [
            note
            for name in (found.a, found.b)
            for note in audit(name, runs[name, found.problem][: found.n_a], budget)
        ]
        return replace(found, warnings=(*notes, *found.warnings))

    return Experiment([with_audit(found) for found in rule.comparisons()], dict(runs))
