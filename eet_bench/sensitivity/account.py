"""The steps that say how a tuning study was set up."""

from collections.abc import Sequence

from eet_bench.experimental.scored_problem import ScoredProblem
from eet_bench.model.notes import Note, listed
from eet_bench.model.numbers import count, from_to
from eet_bench.model.steps import Step
from eet_bench.sensitivity.candidates import PANEL
from eet_bench.sensitivity.effort import Effort


def plan_steps(
    effort: Effort,
    tunings: int,
    training: Sequence[ScoredProblem],
    held_out: Sequence[ScoredProblem],
    *,
    hides_default: bool,
) -> list[Step]:
    return [
        Step(
            node="tuning.sampler",
            choice=effort.sampler_name,
            reason=_budget(effort, tunings, training, hides_default=hides_default),
        ),
        Step(
            node="tuning.validation",
            choice="held_out" if held_out else "fresh_seeds",
            reason=_validation(held_out, training),
        ),
    ]


def landscape_step(effort: Effort, training: Sequence[ScoredProblem]) -> Step:
    instances = max(problem.instances for problem in training)
    runs = from_to(effort.screening[0], effort.screening[-1])
    where = f", on {min(instances, PANEL)} training instances" if instances else ""
    reason = (
        f"Robustness came from {effort.samples} settings of a Sobol sequence, each with "
        f"{runs} runs against {effort.reference_runs(instances)} of the best setting{where}."
    )
    return Step(node="tuning.robustness", choice="sobol", reason=reason)


def _budget(
    effort: Effort, tunings: int, training: Sequence[ScoredProblem], *, hides_default: bool
) -> str:
    problems, instances = len(training), max(problem.instances for problem in training)
    times = "once" if tunings == 1 else f"{tunings} times"
    if len(effort.looks) > 1:
        times += (
            f", by a rule that adds tunings until the verdicts settle, up to {effort.looks[-1]}"
        )
    sentences = [
        f"Each algorithm with parameters to tune was tuned {times}.",
        f"A tuning had {count(effort.trials, 'trial')} in batches of {effort.batch}, and exactly "
        f"{count(effort.rounds * problems, 'run')}.",
        f"A setting outside the best third after {count(effort.rungs[0], 'run')} was dropped, and "
        "the runs so saved went to a race among the best.",
    ]
    if effort.conventions.tries_default:
        sentences.append("The default was the first trial, and was always in that race.")
    if hides_default:
        sentences.append("The sampler was never told of it.")
    if training[0].searches_mean:
        sentences.append("Settings were ranked by their mean results.")
    if instances:
        ranked = ", and ranked runs only against others on their instance"
        own = "" if training[0].searches_mean else ranked
        sentences.append(f"Each tuning took the instances in a shuffle of its own{own}.")
    return " ".join(sentences)


def _validation(held_out: Sequence[ScoredProblem], training: Sequence[ScoredProblem]) -> str:
    reason = (
        "The verdicts came from fresh seeds on {problems}, which no tuning saw."
        if held_out
        else (
            "The verdicts came from fresh seeds on the training problems, so they say nothing "
            "of others."
        )
    )
    if any(problem.instances for problem in held_out or training):
        reason += " Each winner ran on every instance there."
    return Note.of(reason, problems=listed(problem.name for problem in held_out))
