"""What the tunings of one algorithm show, and how it responds to its parameters."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from eet_bench.core.survival import median_time
from eet_bench.experimental.screening import LOOKS, ByProblem, Standard
from eet_bench.model.notes import Note, listed
from eet_bench.model.procedures import Procedure, together
from eet_bench.model.runs import Setting
from eet_bench.model.samples import Floats, quantile
from eet_bench.sensitivity import importance, ranges
from eet_bench.sensitivity.ablation import ablation_path
from eet_bench.sensitivity.candidates import Candidate, on_panel, scored
from eet_bench.sensitivity.findings import Tuned
from eet_bench.sensitivity.repeats import Repeat, Repeater
from eet_bench.sensitivity.robustness import Landscape, even_sample, explore, share_meeting
from eet_bench.sensitivity.scoring import (
    best_of,
    gain_percent,
    mean_goes_against_ranks,
    one_after_another,
    run_ranks,
    typical,
)
from eet_bench.sensitivity.summaries import sampled_settings, trials_of
from eet_bench.sensitivity.tunability import as_times, trials_to_target
from eet_bench.sensitivity.tunable import UNTUNED, Tunable
from eet_bench.sensitivity.tuner import Tuning
from eet_bench.sensitivity.validation import pooled

_PERCENT_THAT_MATTERS = 5


@dataclass(frozen=True)
class Profile:
    tunable: Tunable
    repeats: Sequence[Repeat]
    study: Repeater

    @cached_property
    def tunings(self) -> list[Tuning]:
        return [x.tuning for x in self.repeats if x.tuning]

    @cached_property
    def was_tuned(self) -> bool:
        defaults = UNTUNED, self.tunable.default
        others = (x for tuning in self.tunings for x in tuning.trials if x.setting not in defaults)
        return any(not result.failed for trial in others for result in trial.results)

    @property
    def kept_default(self) -> bool:
        """Whether it won every tuning, so that before and after differ by chance alone."""
        return not any(x.winner for x in self.repeats)

    @property
    def tuned(self) -> list[ByProblem]:
        return [x.tuned for x in self.repeats]

    @property
    def untuned(self) -> list[ByProblem]:
        return [x.untuned for x in self.repeats]

    @cached_property
    def best_repeat(self) -> int:
        """Chosen on the training problems, so that the held-out ones stay unseen."""
        defaults = [place for place, x in enumerate(self.repeats) if not x.winner]
        # Among few runs, the best mean is often that of a setting whose rare disaster was missed.
        if self.study.training[0].searches_mean and 2 * len(defaults) >= len(self.repeats):
            return defaults[0]
        return best_of(self.tuned, self.study.training) if self.repeats[1:] else 0

    @property
    def _best(self) -> Setting:
        return UNTUNED if self.lost_in_the_mean else self.repeats[self.best_repeat].winner

    @cached_property
    def gain_percent(self) -> float | None:
        """Of the winners' pooled runs, over all the problems that are judged."""
        before, after = (
            {x.name: pooled(own, x.name) for x in self.study.judged}
            for own in (self.untuned, self.tuned)
        )
        return gain_percent(before, after, self.study.judged)

    @property
    def lost_in_the_mean(self) -> bool:
        """Whether means are asked for, and the winners' are worse than the default's."""
        is_worse = (self.gain_percent or 0) < -_PERCENT_THAT_MATTERS
        return self.study.judged[0].searches_mean and is_worse

    @cached_property
    def basics(self) -> Tuned:
        """What needs no further run."""
        tunable, by_problem = self.tunable, {}
        for problem in self.study.judged:
            before, after = (pooled(x, problem.name) for x in (self.untuned, self.tuned))
            own = dict(zip(("default", "tuned"), typical(before, after, problem), strict=True))
            gain = gain_percent({problem.name: before}, {problem.name: after}, [problem])
            by_problem[problem.name] = own if gain is None else own | {"gain_percent": gain}
        results = [x for tuning in self.tunings for trial in tuning.trials for x in trial.results]
        counted = [result.evaluations for result in results if result.evaluations is not None]
        best, parameters = self._best, tunable.space.parameters
        default, tuned = (
            quantile(np.array([x[key] for x in by_problem.values()]), 0.5)
            for key in ("default", "tuned")
        )
        return Tuned(
            default=default,
            tuned=tuned,
            by_problem=by_problem,
            best_params=tunable.as_given(best),
            default_won=bool(self.tunings) and not best,
            winners=[tunable.as_given(tuning.winner) for tuning in self.tunings],
            runs_per_tuning=len(results) // len(self.repeats),
            evaluations_per_tuning=sum(counted) / len(self.repeats) if counted else None,
            warnings=tuple(self._warnings()),
            name=tunable.name,
            parameters=parameters,
            inactive=[x.name for x in parameters if not x.given(tunable.values_in(best))],
            default_params=tunable.default,
            best_repeat=self.best_repeat,
            tunings=[trials_of(tunable, x) for x in self.tunings],
        )

    def with_landscape(self, target: Standard) -> Procedure[tuple[Tuned, Landscape | None]]:
        found, study, effort = self.basics, self.study, self.study.effort
        if not self.tunings:
            return found, None
        name, policy = self.tunable.name, study.training[0].policy
        best = Candidate(
            algorithm=name,
            setting=self._best,
            problems=study.training,
            stage="best",
            seed=study.seed,
            numbering=on_panel,
        )
        reference = yield from best.reach(
            effort.reference_runs(max(x.instances for x in best.problems))
        )
        standards = Standard(reference, policy.margin), target
        sample = yield from even_sample(self.tunable, effort.samples, study.training, study.seed)
        procedures: list[Procedure[Any]] = [
            explore(sample, best, standards, effort.screening),
            ablation_path(self.tunable, best, effort.screening),
        ]
        landscape, path = yield from together(procedures)
        needed = [trials_to_target(x, target, study.judged, effort) for x in self.repeats]
        robustness, robustness_ci = share_meeting(landscape.as_good_as_tuned, policy.alpha)
        reaches, reaches_ci = share_meeting(landscape.on_target, policy.alpha)
        found = yield from self._with_importance(found, landscape, best)
        found = replace(
            self._with_ranges(found, landscape),
            robustness=robustness,
            robustness_ci=robustness_ci,
            reaches_target=reaches,
            reaches_target_ci=reaches_ci,
            borderline=sum(not screened.shown for screened in landscape.as_good_as_tuned),
            trials_to_target=median_time(as_times(needed, effort.trials)),
            trials_to_target_each=needed,
            ablation_path=path,
            landscape=sampled_settings(landscape),
        )
        return found, landscape

    def _unsteered(self, landscape: Landscape) -> tuple[list[Setting], Floats]:
        """The even sample and the samplers' first trials, which are random too, with ranks."""
        problems, given = self.study.training, 1 + len(self.tunable.starts)
        trials = [x for tuning in self.tunings for x in tuning.trials[given : tuning.unsteered]]
        groups = [(landscape.sample, LOOKS[0])]
        groups += [(trials, min(len(x.rounds) for x in trials))] if trials else []
        runs = one_after_another([scored(x, slice(rounds)) for x, rounds in groups])
        by_run = np.mean([run_ranks(runs[x.name], x) for x in problems], axis=0)
        owners = np.repeat(
            np.arange(len(landscape.sample) + len(trials)), [n for x, n in groups for _ in x]
        )
        ranks = np.bincount(owners, by_run) / np.bincount(owners)
        return [x.setting for x in (*landscape.sample, *trials)], ranks

    def _with_importance(
        self, found: Tuned, landscape: Landscape, best: Candidate
    ) -> Procedure[Tuned]:
        space = self.tunable.space
        settings, ranks = self._unsteered(landscape)
        influences = {p.name: importance.influence(p, settings, ranks) for p in space.parameters}
        suspects = [p for p in space.parameters if not influences[p.name].detected]
        bases = [best, *landscape.sample]
        unchanged = yield from together(
            [importance.changes_nothing(p, space, bases) for p in suspects]
        )
        inert = [p.name for p, same in zip(suspects, unchanged, strict=True) if same]
        influences |= dict.fromkeys(inert, importance.Influence(0.0, detected=False))
        live = [p for p in space.parameters if p.name not in inert]
        explained, pairs, unexplained = importance.apportioned(
            influences, importance.interactions(live, influences, settings, ranks)
        )
        warnings = [
            f"{x} has no effect at all. Changing it left every probed run identical, so "
            "the algorithm may ignore or overwrite it."
            for x in inert
        ]
        for parameter in (p for p in space.parameters if influences[p.name].detected):
            warnings += ranges.edge_warnings(parameter, found.best_params, found.winners)
        return replace(
            found,
            importance=explained,
            explained=explained,
            interactions=pairs,
            unexplained=unexplained,
            warnings=(*found.warnings, *map(self._about, warnings)),
        )

    def _with_ranges(self, found: Tuned, landscape: Landscape) -> Tuned:
        judged = list(zip(landscape.sample, landscape.as_good_as_tuned, strict=True))
        best = self.tunable.values_in(self._best)
        good = [best, *(x.setting for x, screened in judged if screened.meets)]
        bad = [x.setting for x, screened in judged if not screened.meets]
        parameters = self.tunable.space.parameters
        intervals = {p.name: ranges.good_intervals(p, good, bad) for p in parameters}
        nearest = {p.name: ranges.around_best(p, intervals[p.name], best) for p in parameters}
        for p in (p for p in parameters if p.choices):
            nearest[p.name] = [*map(p.as_given, nearest[p.name])]
            intervals[p.name] = [nearest[p.name]] if nearest[p.name] else []
        return replace(found, good_intervals=intervals, good_ranges=nearest)

    def _about(self, remark: str) -> Note:
        return Note.of("{name}: {remark}", name=self.tunable.name, remark=remark)

    def _warnings(self) -> Iterator[str]:
        if not self.tunings:
            wording = (
                "{name} has no space, so it was not tuned. Its rivals had effort that it did not."
            )
            yield Note.of(wording, name=self.tunable.name)
        yield from map(self._about, self._remarks())

    def _remarks(self) -> Iterator[str]:
        if self.lost_in_the_mean:
            yield (
                "on fresh runs, the tunings' winners have a worse mean than the default, so the "
                "default is kept. A rare bad run is easily missed: raise runs_per_trial."
            )
        if (
            not self.study.judged[0].searches_mean
            and self._best
            and (
                against := [
                    x.name or "this problem"
                    for x in self.study.judged
                    if mean_goes_against_ranks(
                        pooled(self.untuned, x.name), pooled(self.tuned, x.name), x
                    )
                ]
            )
        ):
            yield Note.of(
                "on {problems}, ranks and means disagree about the gain: most runs went one way, "
                'and the mean the other. To tune for the mean, set average = "mean".',
                problems=listed(against),
            )
        if self.tunings and not self.study.effort.samples:  # No landscape says which ones matter.
            winners = [self.tunable.values_in(x.winner) for x in self.tunings]
            for parameter in self.tunable.space.parameters if self._best else ():
                yield from ranges.edge_warnings(parameter, self._best, winners)
        trials = [trial for tuning in self.tunings for trial in tuning.trials]
        results = [self.study.training[0].without_unsolved(trial.results) for trial in trials]
        if failures := [result for own in results for result in own if result.failed]:
            failing = sum(any(result.failed for result in own) for own in results)
            yield (
                f"runs failed in {failing} of {len(trials)} trials, and ranked last. "
                f"The first cause: {failures[0].cause}"
            )
