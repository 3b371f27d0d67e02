"""From the stages' verdicts to a conclusion for each pair: on each problem, and over all."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from statistics import fmean

from eet_bench.core.cliff import Dominance
from eet_bench.core.recorder import Names
from eet_bench.core.strata import Strata
from eet_bench.sensitivity.conclusions import (
    Advantage,
    Conclusion,
    EffortPoint,
    Found,
    TuningGain,
    is_estimate,
)
from eet_bench.sensitivity.effort import Effort
from eet_bench.sensitivity.profile import Profile
from eet_bench.sensitivity.scoring import duels
from eet_bench.sensitivity.stages import Stage, Stages
from eet_bench.sensitivity.validation import pooled
from eet_bench.suite.overall import Overall


@dataclass(frozen=True, slots=True, kw_only=True)
class Concluder:
    stages: Stages
    look: int
    profiles: Mapping[str, Profile]
    effort: Effort
    held_out: bool

    def conclusions(
        self, defaults: Sequence[Found], tuned: Sequence[Found]
    ) -> Iterator[Conclusion]:
        """Both are of each problem, or both of the suite."""
        stages, look, problems = self.stages, self.look, self.stages.problems
        for before, after in zip(defaults, tuned, strict=bool(tuned)):
            on_suite = isinstance(after, Overall)
            names = Names(after.a, after.b, "" if isinstance(after, Overall) else after.problem)
            gains = stages.judged("gain", look, on_suite=on_suite).judged
            # Delta also falls when tunings merely scatter, so a cause needs this evidence as well.
            change = stages.judged("change", look, on_suite=on_suite).judged[names].verdict
            gainer = {"better": names.a, "worse": names.b}.get(change)
            tunings = stages.stopping.looks[look]
            untuned = self._between_defaults(names)
            level = problems[0].policy.alpha / len(tuned)
            advantage = Advantage.of(untuned, level, after, gainer if tunings > 1 else None)
            is_whole = tunings > 1 and (on_suite or len(problems) == 1)
            yield Conclusion(
                problems=len(problems) if on_suite else 0,
                held_out=self.held_out,
                default=None if is_estimate(before) else before.verdict,
                tuned=None if is_estimate(after) else after.verdict,
                margin=after.margin,
                differs_on=after.differs_on if isinstance(after, Overall) else (),
                unaided=stages.without_head_start(look, names, after.verdict),
                advantage=advantage,
                tunings=tunings,
                trials=self.effort.trials,
                untuned=tuple(name for name, x in self.profiles.items() if not x.was_tuned),
                harmed=tuple(
                    k.a
                    for k, x in gains.items()
                    if (k.problem, x.verdict) == (names.problem, "worse")
                    and not self.profiles[k.a].kept_default
                ),
                lost_in_the_mean=tuple(k for k, x in self.profiles.items() if x.lost_in_the_mean),
                gains=self._gains(names) if on_suite else {},
                runs=round(self._runs),
                closing=None if is_estimate(after) else stages.closing(look, names, after.verdict),
                curve=self._curve(names, advantage, on_suite=on_suite) if is_whole else [],
                parameters={
                    x: len(self.profiles[x].tunable.space.parameters) for x in (names.a, names.b)
                },
                larger_effort=self.effort.larger(tunings),
            )

    @property
    def _runs(self) -> float:
        """Of one tuning. Under a budget of time they differ, and this is their mean."""
        return fmean(x.basics.runs_per_tuning for x in self.profiles.values() if x.tunings)

    def _curve(self, names: Names, ends: Advantage, *, on_suite: bool) -> list[EffortPoint]:
        """Its ends are the figures of the headline."""
        points = {0: (ends.before, ends.before_ci)}
        early, late, trials = self.effort.checkpoints
        between: dict[int, Stage] = {early: "early", late: "late"}
        for checkpoint, stage in between.items():
            found = self.stages.judged(stage, self.look, on_suite=on_suite).judged[names]
            interval = found.analysis.interval(found.significance)
            points[checkpoint] = found.analysis.root.delta, interval
        points[trials] = ends.after, ends.after_ci
        runs = self._runs
        return [
            EffortPoint(a=names.a, b=names.b, runs=round(runs * n / trials), delta=x, delta_ci=band)
            for n, (x, band) in points.items()
        ]

    def _between_defaults(self, names: Names) -> Dominance:
        """On the validation runs. No tuning had a say in them, so each run counts alone."""
        own, other = (self.profiles[x].untuned for x in (names.a, names.b))
        each = [
            duels(pooled(own, x.name), pooled(other, x.name), x)
            for x in self.stages.problems
            if names.problem in ("", x.name)
        ]
        return Strata.joined([x.strata for x in each]) if each[1:] else each[0].cliff

    def _gains(self, names: Names) -> dict[str, TuningGain]:
        judged = self.stages.judged("gain", self.look, on_suite=True).judged

        def gain_of(name: str) -> TuningGain:
            if (percent := self.profiles[name].gain_percent) is not None:
                return "percent", percent
            return "delta", judged[Names(name, name)].analysis.root.delta

        return {name: gain_of(name) for name in (names.a, names.b)}
