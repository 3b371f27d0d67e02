"""The steps that say how a tuning study was set up."""

from collections.abc import Sequence

from eet_bench.experimental.arena import Arena
from eet_bench.experimental.screening import LOOKS
from eet_bench.model.numbers import count, listing
from eet_bench.model.steps import Step
from eet_bench.sensitivity.effort import REFERENCE_RUNS, Effort
from eet_bench.sensitivity.tuner import FIRST_RUNS


def plan_steps(effort: Effort, training: Sequence[Arena], held_out: Sequence[Arena]) -> list[Step]:
    budget = (
        f"Each algorithm is tuned {effort.repeats} times. A tuning has {effort.trials} trials "
        "in "
        f"batches of {effort.batch}, and exactly "
        f"{count(effort.rounds * len(training), 'run')}. "
        f"A setting outside the best third after {min(FIRST_RUNS, effort.runs_per_trial)} "
        "runs is "
        "dropped, and the runs so saved go to a race among the best."
    )
    problems = listing([arena.problem for arena in held_out])
    validation = (
        f"The verdicts come from fresh seeds on {problems}, which no tuning saw."
        if held_out
        else (
            "The verdicts come from fresh seeds on the training problems, so they say nothing "
            "of others."
        )
    )
    robustness = (
        f"Robustness comes from {effort.samples} settings of a Sobol sequence, each with "
        f"{LOOKS[0]} to {LOOKS[-1]} runs against {REFERENCE_RUNS} of the best setting."
    )
    return [
        Step(node="tuning.sampler", choice=effort.sampler_name, reason=budget),
        Step(
            node="tuning.validation",
            choice="held_out" if held_out else "fresh_seeds",
            reason=validation,
        ),
        Step(node="tuning.robustness", choice="sobol", reason=robustness),
    ]
