"""The fair-tuning study, as one procedure."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from eet_bench.core.analysis import Analysis
from eet_bench.core.comparison import ComparisonRecord
from eet_bench.core.policy import Policy
from eet_bench.core.recorder import Names
from eet_bench.core.survival import median_time
from eet_bench.experimental.arena import Arena
from eet_bench.experimental.family import conclude_together
from eet_bench.experimental.screening import ByProblem, Standard
from eet_bench.experimental.sequential import experiment
from eet_bench.experimental.stopping_plan import StoppingPlan
from eet_bench.model.numbers import listing
from eet_bench.model.procedures import Procedure, together
from eet_bench.model.samples import Sample, quantile
from eet_bench.model.steps import Step
from eet_bench.sensitivity import importance
from eet_bench.sensitivity.account import plan_steps
from eet_bench.sensitivity.candidates import Candidate, mean_ranks
from eet_bench.sensitivity.conclusions import conclusion
from eet_bench.sensitivity.effort import REFERENCE_RUNS, STARTUP_TRIALS, Effort
from eet_bench.sensitivity.findings import Tuned, TuningFindings
from eet_bench.sensitivity.robustness import Landscape, explore, share_meeting
from eet_bench.sensitivity.space import Space
from eet_bench.sensitivity.tunability import crossings, expected_best, trials_to_target
from eet_bench.sensitivity.tuner import FIRST_RUNS, Tuning, tune_once
from eet_bench.sensitivity.validation import Validation, compare_blocks, validate


@dataclass(frozen=True, slots=True)
class _Progress:
    """One algorithm, tuned and validated."""

    name: str
    tunings: list[Tuning]
    tuned: Validation
    default: Validation
    best: Candidate


@dataclass(frozen=True, slots=True, kw_only=True)
class TuningStudy:
    spaces: Mapping[str, Space]  # Of every algorithm; some may be empty.
    pairs: Sequence[tuple[str, str]]
    training: Sequence[Arena]
    held_out: Sequence[Arena]
    stopping: StoppingPlan
    effort: Effort
    seed: int

    @property
    def _judged(self) -> Sequence[Arena]:
        return self.held_out or self.training

    @property
    def _policy(self) -> Policy:
        return self.training[0].policy

    def run(self) -> Procedure[TuningFindings]:
        # Defaults come first, so that a broken algorithm stops the study before it costs much.
        defaults = yield from experiment(
            self.pairs,
            self._judged,
            self.stopping,
            seed=self.seed,
            stage="default",
        )
        everyone = yield from together([self._tune(name) for name in self.spaces])
        target, target_step = self._common_target(everyone)
        described = yield from together([self._describe(one, target) for one in everyone])
        algorithms = dict(zip(self.spaces, described, strict=True))

        by_name = {one.name: one for one in everyone}
        judging = self._judged, self.stopping.correction, self.effort
        rivals = {(a, b): (by_name[a].tuned, by_name[b].tuned) for a, b in self.pairs}
        tuned = compare_blocks(rivals, "tuned", *judging)
        selves = {(x.name, x.name): (x.tuned, x.default) for x in everyone if x.tunings}
        gains = compare_blocks(selves, "gain", *judging)
        both = zip(defaults.comparisons, tuned, strict=True)
        curves = {name: found.expected_best for name, found in algorithms.items()}
        return TuningFindings(
            algorithms=algorithms,
            comparisons=[*defaults.comparisons, *tuned, *gains],
            effort_comparisons=self._compare_effort(algorithms),
            overall_at_defaults=defaults.overall,
            conclusions=[
                *(conclusion(before, after, self.effort.repeats) for before, after in both),
                *crossings(curves, self.training),
            ],
            steps=[*plan_steps(self.effort, self.training, self.held_out), target_step],
            effort=self.effort,
            maximize={x.problem: x.policy.maximize for x in (*self.training, *self.held_out)},
        )

    def _tune(self, name: str) -> Procedure[_Progress]:
        space, effort, seed = self.spaces[name], self.effort, self.seed
        repeats = range(1, effort.repeats + 1) if space.parameters else ()
        tunings = yield from together(
            [tune_once(name, space, self.training, effort, seed, n) for n in repeats]
        )
        untuned: list[Any] = [{}] * effort.repeats
        winners = [tuning.winner for tuning in tunings] or untuned
        tuned, default = yield from together(
            [
                validate(name, winners, "tuned", [*self.training, *self.held_out], effort, seed),
                validate(name, untuned, "untuned", self._judged, effort, seed),
            ]
        )
        # Chosen on the training problems, so that the held-out ones stay unseen.
        choice = winners[int(np.argmin(mean_ranks(tuned.blocks, self.training, by_seed=False)))]
        best = Candidate(
            algorithm=name, setting=choice, arenas=self.training, stage="best", seed=seed
        )
        yield from best.reach(REFERENCE_RUNS)
        return _Progress(name, tunings, tuned, default, best)

    def _common_target(self, everyone: Sequence[_Progress]) -> tuple[Standard, Step]:
        if (value := self.effort.target) is not None:
            runs: ByProblem = {
                # Just short of the value, so that a run which equals it wins.
                x.problem: Sample.of(
                    np.full(2, np.nextafter(value, -np.inf if x.policy.maximize else np.inf))
                )
                for x in self.training
            }
            reason = f"A setting reaches the target if half of its runs are as good as {value:g}."
            step = Step(
                node="tuning.target", choice=f"{value:g}", reason=reason, decided_by="config"
            )
            return Standard(runs, 0.0), step
        pooled = [
            {x.problem: one.tuned.pooled(x.problem) for x in self.training} for one in everyone
        ]
        leader = int(np.argmin(mean_ranks(pooled, self.training, by_seed=False)))
        reason = (
            f"The common target is the tuned runs of {everyone[leader].name}, which rank best on "
            "the "
            "training problems. A setting reaches it unless delta is below "
            f"-{self._policy.margin:g}."
        )
        step = Step(node="tuning.target", choice=everyone[leader].name, reason=reason)
        return Standard(pooled[leader], self._policy.margin), step

    def _describe(self, one: _Progress, target: Standard) -> Procedure[Tuned]:
        basics = self._basics(one)
        if not one.tunings:
            note = (
                f"{one.name} has no space, so it was not tuned. Its rivals had effort that it did "
                "not."
            )
            return replace(basics, warnings=(note,))
        space, alpha = self.spaces[one.name], self._policy.alpha
        standards = Standard(one.best.samples(), self._policy.margin), target
        procedures: list[Procedure[Any]] = [
            explore(one.name, space, self.effort.samples, standards, self.training, self.seed),
            *(
                trials_to_target(x, n, target, self.training, self.seed)
                for n, x in enumerate(one.tunings, 1)
            ),
        ]
        landscape, *needed = yield from together(procedures)
        robustness, robustness_ci = share_meeting(landscape.as_good_as_tuned, alpha)
        reaches, reaches_ci = share_meeting(landscape.on_target, alpha)
        with_parameters = yield from self._weigh_parameters(one, landscape, basics)
        return replace(
            with_parameters,
            robustness=robustness,
            robustness_ci=robustness_ci,
            reaches_target=reaches,
            reaches_target_ci=reaches_ci,
            borderline=sum(not screened.shown for screened in landscape.as_good_as_tuned),
            trials_to_target=median_time(self._as_times(needed)),
            trials_to_target_each=needed,
            expected_best=expected_best(landscape.sample, self.training, self.effort.trials, alpha),
            _landscape=landscape,
        )

    def _basics(self, one: _Progress) -> Tuned:
        def median(validation: Validation, arena: Arena) -> float:
            return quantile(
                validation.pooled(arena.problem).scores(maximize=arena.policy.maximize), 0.5
            )

        defaults, tuned = (
            np.array([median(v, x) for x in self._judged]) for v in (one.default, one.tuned)
        )
        results = [result for tuning in one.tunings for x in tuning.trials for result in x.results]
        counted = [result.evaluations for result in results if result.evaluations is not None]
        return Tuned(
            default=quantile(defaults, 0.5),
            tuned=quantile(tuned, 0.5),
            by_problem={
                arena.problem: {"default": float(before), "tuned": float(after)}
                for arena, before, after in zip(self._judged, defaults, tuned, strict=True)
            },
            best_params=one.best.setting,
            winners=[tuning.winner for tuning in one.tunings],
            runs_per_tuning=len(results) // self.effort.repeats,
            evaluations_per_tuning=sum(counted) / self.effort.repeats if counted else None,
            warnings=tuple(_failure_warnings(one)),
            _space=self.spaces[one.name],
            _tunings=one.tunings,
        )

    def _weigh_parameters(
        self, one: _Progress, landscape: Landscape, found: Tuned
    ) -> Procedure[Tuned]:
        space = self.spaces[one.name]
        # A sampler's first trials are random too, so they add to the even sample.
        start = {"tpe": STARTUP_TRIALS, "random": None, "qmc": None}.get(
            self.effort.sampler_name, 0
        )
        unbiased = [
            *landscape.sample,
            *(x for tuning in one.tunings for x in tuning.trials[:start]),
        ]
        rounds = slice(min(FIRST_RUNS, self.effort.runs_per_trial))
        ranks = mean_ranks([x.samples(rounds) for x in unbiased], self.training, by_seed=False)
        settings = [x.setting for x in unbiased]
        influences = {p.name: importance.influence(p, settings, ranks) for p in space.parameters}
        suspects = [p for p in space.parameters if not influences[p.name].detected]
        bases = [one.best, *landscape.sample]
        inert = yield from together([importance.changes_nothing(p, space, bases) for p in suspects])
        warnings = list(found.warnings)
        for parameter, does_nothing in zip(suspects, inert, strict=True):
            if does_nothing:
                influences[parameter.name] = importance.Influence(0.0, detected=False)
                warnings.append(
                    f"{one.name}: {parameter.name} has no effect at all. Changing it left every "
                    "probed run identical, so the algorithm may ignore or overwrite it."
                )
        if weak := [p.name for p, same in zip(suspects, inert, strict=True) if not same]:
            warnings.append(f"{one.name}: no effect of {listing(weak)} alone could be detected.")
        for parameter in space.parameters:
            if influences[parameter.name].detected:
                warnings += importance.edge_warnings(
                    one.name, parameter, one.best.setting, found.winners
                )
        judged = zip(landscape.sample, landscape.as_good_as_tuned, strict=True)
        good = [one.best.setting, *(x.setting for x, screened in judged if screened.meets)]
        return replace(
            found,
            importance=importance.shares_of(influences),
            good_ranges={p.name: importance.good_range(p, good) for p in space.parameters},
            warnings=tuple(warnings),
        )

    def _as_times(self, needed: Sequence[int | None]) -> Sample:
        times = np.array([trial or self.effort.trials for trial in needed], dtype=float)
        return Sample(times, np.zeros(len(times)), np.array([trial is None for trial in needed]))

    def _compare_effort(self, algorithms: Mapping[str, Tuned]) -> list[ComparisonRecord]:
        policy = Policy(
            alpha=self._policy.alpha,
            margin=self._policy.margin,
            overrides={"kind": "time_to_target"},
        )
        times = {
            n: self._as_times(x.trials_to_target_each) for n, x in algorithms.items() if x.winners
        }
        analyses = [
            Analysis(times[a], times[b], Names(a, b, "trials to target"), policy)
            for a, b in self.pairs
            if a in times and b in times
        ]
        return conclude_together(analyses, self.stopping.correction)


def _failure_warnings(one: _Progress) -> list[str]:
    trials = [trial for tuning in one.tunings for trial in tuning.trials]
    failures = [result for trial in trials for result in trial.results if result.failed]
    if not failures:
        return []
    failing = sum(any(result.failed for result in trial.results) for trial in trials)
    return [
        f"{one.name}: runs failed in {failing} of {len(trials)} trials, and ranked last. "
        f"The first cause: {failures[0].cause}"
    ]
