"""The fair-tuning study, as one procedure."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from eet_bench.core.analysis import Analysis
from eet_bench.core.comparison import ComparisonRecord
from eet_bench.core.policy import Policy
from eet_bench.core.recorder import Names
from eet_bench.experimental.family import conclude_together
from eet_bench.experimental.questions import Cell
from eet_bench.experimental.scored_problem import ScoredProblem
from eet_bench.experimental.screening import LOOKS, ByProblem, Standard
from eet_bench.experimental.sequential import Experiment, experiment
from eet_bench.experimental.sharding import experiment_shard
from eet_bench.experimental.stopping_plan import StoppingPlan
from eet_bench.model.notes import Note, listed
from eet_bench.model.numbers import count, from_to, number
from eet_bench.model.procedures import Procedure, Shard, together
from eet_bench.model.runs import RunResult, RunSpec
from eet_bench.model.samples import Sample
from eet_bench.model.steps import Step
from eet_bench.sensitivity.blocks import SIZE, SLACK
from eet_bench.sensitivity.candidates import PANEL, scored
from eet_bench.sensitivity.concluding import Concluder
from eet_bench.sensitivity.effort import Effort
from eet_bench.sensitivity.findings import Tuned, TuningFindings
from eet_bench.sensitivity.novelty import Undone, undone
from eet_bench.sensitivity.profile import Profile
from eet_bench.sensitivity.repeats import Repeat, Repeater
from eet_bench.sensitivity.robustness import Landscape, compare_robustness, even_sample
from eet_bench.sensitivity.scoring import best_of, one_after_another
from eet_bench.sensitivity.stages import Stages
from eet_bench.sensitivity.tunability import as_times, expected_best
from eet_bench.sensitivity.tunable import Tunable
from eet_bench.sensitivity.validation import pooled


@dataclass(frozen=True, slots=True, kw_only=True)
class TuningOutcome:
    findings: TuningFindings
    defaults: Experiment
    tuned: Experiment  # The winners' fresh runs, pooled over the tunings.
    gains: list[ComparisonRecord]


@dataclass(frozen=True, slots=True, kw_only=True)
class TuningStudy(Repeater):
    algorithms: Sequence[Tunable]
    pairs: Sequence[tuple[str, str]]
    stopping: StoppingPlan  # Of the defaults.

    @property
    def _policy(self) -> Policy:
        return self.training[0].policy

    def run(self, answered: Callable[[TuningOutcome], None]) -> Procedure[TuningOutcome]:
        """`answered` is given the main answer before the analysis of sensitivity starts."""
        # Defaults come first, so that a broken algorithm stops the study before it costs much.
        defaults = yield from experiment(
            self.pairs, self.judged, self.stopping, seed=self.seed, stage="default"
        )
        stages = self._stages()
        repeats = yield from self._tune_until_settled(stages)
        profiles = {x.name: Profile(x, repeats[x.name], self) for x in self.algorithms}
        found = self._answer(defaults, stages, profiles)
        if not self.effort.samples:
            return found
        answered(found)
        target, step = self._common_target(list(profiles.values()))
        described = yield from together([x.with_landscape(target) for x in profiles.values()])
        algorithms = self._with_curves(described)
        landscapes = {x.name: landscape for x, landscape in described if landscape}
        findings = replace(
            found.findings,
            algorithms=algorithms,
            effort_comparisons=self._compare_effort(algorithms),
            robustness_comparisons=compare_robustness(
                landscapes, self.pairs, self.training, self.stopping.correction
            ),
            steps=[*found.findings.steps, landscape_step(self.effort, self.training), step],
            samples=self.effort.samples,
        )
        return replace(found, findings=findings)

    def _answer(
        self, defaults: Experiment, stages: Stages, profiles: Mapping[str, Profile]
    ) -> TuningOutcome:
        tunings, is_plain = len(next(iter(profiles.values())).repeats), self.effort.is_plain
        look, by_measure = self.effort.looks.index(tunings), [stages]
        for measure in range(1, 1 + len(self.judged[0].others)):
            by_measure.append(self._stages(measure))
            for name, profile in profiles.items():
                for repeat in profile.repeats:
                    by_measure[-1].add(name, repeat)
        tuned, *others = (self._tuned(x, look, profiles) for x in by_measure)
        gains = stages.judged("gain", look, on_suite=False)
        unchanged = [name for name, x in profiles.items() if x.kept_default]
        concluder = Concluder(
            stages=stages,
            look=look,
            profiles=profiles,
            effort=self.effort,
            held_out=bool(self.held_out),
        )
        headlines = list(concluder.conclusions(defaults.overall, tuned.overall))
        each = list(concluder.conclusions(defaults.comparisons, tuned.comparisons))
        are_estimates = stages.has_suite and self.stopping.question == "overall"
        algorithms = {name: x.basics for name, x in profiles.items()}
        plain = [
            name
            for name, x in algorithms.items()
            if x.winners and (is_plain or (name in unchanged and not self.pairs))
        ]
        findings = TuningFindings(
            algorithms=algorithms,
            advantages=[conclusion.advantage for conclusion in each],
            headlines=len(headlines),
            verdicts=headlines if are_estimates else [*headlines, *each],
            stated_plainly=plain,
            steps=plan_steps(
                self.effort, tunings, self.training, self.held_out, hides_default=self.hides_given
            ),
            sampler=self.effort.sampler_name,
            trials=self.effort.trials,
            tunings=tunings,
            has_instances=any(x.policy.instances for x in self.judged),
            average=self.judged[0].average,
            undone=list(self._undone(profiles)),
            more_tunings=self.effort.repeated_more(tunings),
            has_budget=bool(self.effort.budget),
        )
        return TuningOutcome(
            findings=findings,
            defaults=defaults,
            tuned=replace(tuned, others=others),
            gains=gains.hypotheses.conclude(gains.judged, unchanged),
        )

    def _undone(self, profiles: Mapping[str, Profile]) -> Iterator[Undone]:
        both_ways = [*self.pairs, *((b, a) for a, b in self.pairs)]
        for name, rival in both_ways or [(x, "") for x in profiles]:
            own = profiles[name]
            winners = [own.tunable.values_in(x.winner) for x in own.tunings]
            yield from undone(own.tunable, profiles[rival].tunable if rival else None, winners)

    def _tuned(self, stages: Stages, look: int, profiles: Mapping[str, Profile]) -> Experiment:
        """Return the winners' fresh runs, pooled over the tunings, with their verdicts."""
        each = stages.judged("tuned", look, on_suite=False)
        overall = []
        if stages.has_suite:
            whole = stages.judged("tuned", look, on_suite=True)
            overall = whole.hypotheses.conclude(whole.judged)
        runs: dict[Cell, list[RunResult]] = {(x, p.name): [] for p in self.judged for x in profiles}
        specs: dict[Cell, list[RunSpec]] = {cell: [] for cell in runs}
        for name, profile in profiles.items():
            for x in (x for repeat in profile.repeats for x in repeat.validated["tuned"]):
                if (cell := (name, x.problems[0].name)) in runs:
                    runs[cell] += x.results
                    specs[cell] += x.specs(range(len(x.rounds)))
        samples = {(name, problem): stages.pooled(name, problem) for name, problem in runs}
        once = list(profiles) if self.effort.is_plain else []
        return Experiment(
            each.hypotheses.conclude(each.judged, once), overall, runs, specs, samples
        )

    def run_shard(self, shard: Shard) -> Procedure[None]:
        """Its part of all that is sure to be needed: tunings, and each setting's first runs."""
        units = [(x, n + 1) for x in self.algorithms for n in range(self.effort.looks[0])]
        defaults = experiment_shard(
            self.pairs, self.judged, self.stopping, shard, seed=self.seed, stage="default"
        )
        parts: list[Procedure[object]] = [self.repeat(*unit) for unit in shard.take(units)]
        for algorithm in (x for x in self.algorithms if x.space.parameters and self.effort.samples):
            sample = yield from even_sample(
                algorithm, self.effort.samples, self.training, self.seed
            )
            parts += [x.extend(self.effort.screening[0]) for x in shard.take(sample)]
        yield from together([defaults, *parts])

    def _tune_until_settled(self, stages: Stages) -> Procedure[dict[str, list[Repeat]]]:
        repeats: dict[str, list[Repeat]] = {x.name: [] for x in self.algorithms}
        leader = stages.lead()
        while leader.open:
            wanted = leader.runs_wanted
            units = [
                (x, n + 1) for x in self.algorithms for n in range(len(repeats[x.name]), wanted)
            ]
            made = yield from together([self.repeat(*unit) for unit in units])
            for (algorithm, _), repeat in zip(units, made, strict=True):
                repeats[algorithm.name].append(repeat)
                stages.add(algorithm.name, repeat)
            if not leader.looks_taken:
                for algorithm, own in zip(self.algorithms, repeats.values(), strict=True):
                    self.require_some_result([x for repeat in own for x in repeat.candidates])
                    self.require_use_of_seed(algorithm, own)
            leader.look()
        return repeats

    def _stages(self, measure: int = 0) -> Stages:
        return Stages(
            names=[x.name for x in self.algorithms],
            pairs=self.pairs,
            tunable=[x.name for x in self.algorithms if x.space.parameters],
            problems=[x.others[measure - 1] for x in self.judged] if measure else self.judged,
            stopping=self.effort.stopping_like(self.stopping),
            measure=measure,
        )

    def _common_target(self, everyone: Sequence[Profile]) -> tuple[Standard, Step]:
        problems = [*self.training, *self.held_out]
        if (value := self.effort.target) is not None:
            runs: ByProblem = {
                # Just short of the value, so that a run which equals it wins.
                x.name: Sample.of(
                    np.full(2, np.nextafter(value, -np.inf if x.policy.maximize else np.inf))
                )
                for x in problems
            }
            reason = f"A setting reaches the target if half of its runs are as good as {value:g}."
            step = Step(
                node="tuning.target", choice=f"{value:g}", reason=reason, decided_by="config"
            )
            return Standard(runs, 0.0), step
        tuned = [{x.name: pooled(one.tuned, x.name) for x in problems} for one in everyone]
        leader = best_of(tuned, self.training)
        name, margin = everyone[leader].tunable.name, self._policy.margin
        reason = Note.of(
            "The common target is the tuned runs of {name}, which rank best on the training "
            f"problems. A setting reaches it unless delta is below -{margin:g}.",
            name=name,
        )
        return Standard(tuned[leader], margin), Step(
            node="tuning.target", choice=name, reason=reason
        )

    def _with_curves(self, described: Sequence[tuple[Tuned, Landscape | None]]) -> dict[str, Tuned]:
        algorithms = {x.name: x for x, _ in described}
        explored = {x.name: landscape.sample for x, landscape in described if landscape}
        everyones = one_after_another([scored(x, slice(LOOKS[0])) for x in explored.values()])
        trials, alpha = self.effort.trials, self._policy.alpha
        return algorithms | {
            name: replace(
                algorithms[name], expected_best=expected_best(x, everyones, trials, alpha)
            )
            for name, x in explored.items()
        }

    def _compare_effort(self, algorithms: Mapping[str, Tuned]) -> list[ComparisonRecord]:
        policy = Policy(
            alpha=self._policy.alpha,
            margin=self._policy.margin,
            overrides={"kind": "time_to_target"},
        )
        times = {
            name: as_times(x.trials_to_target_each, self.effort.trials)
            for name, x in algorithms.items()
            if len(x.trials_to_target_each) > 1
        }
        analyses = [
            Analysis(times[a], times[b], Names(a, b, "trials to target"), policy)
            for a, b in self.pairs
            if a in times and b in times
        ]
        return conclude_together(analyses, self.stopping.correction)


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
        f"{runs} runs against {effort.reference_runs(instances)} of the best setting{where}. "
        "A setting's loss was the difference of its first run from one of those, and "
        "algorithms were compared by the ranks of their losses."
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
    sentences = [f"Each algorithm with parameters to tune was tuned {times}."]
    sentences += (_in_blocks if effort.sampler_name == "model" else _in_rungs)(effort, problems)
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


def _in_rungs(effort: Effort, problems: int) -> Iterator[str]:
    yield (
        f"A tuning had {count(effort.trials, 'trial')} in batches of {effort.batch}, and exactly "
        f"{count(effort.rounds * problems, 'run')}. A setting outside the best third after "
        f"{count(effort.rungs[0], 'run')} was dropped, and the runs so saved went to a race among "
        "the best."
    )


def _in_blocks(effort: Effort, problems: int) -> Iterator[str]:
    runs = f"exactly {count(effort.rounds * problems, 'run')}"
    yield f"A tuning had {f'{number(effort.seconds)} s of CPU time' if effort.seconds else runs}."
    yield f"Its settings had one run each, in blocks of {SIZE} that shared an instance and a seed."
    if effort.capping:
        yield f"A search's run was cut off at {SLACK} times the best time of its block."
    yield "The last tenth of the budget went to a race among the best."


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
