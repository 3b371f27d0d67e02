"""A study's runs, instance by instance."""

import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import PurePosixPath
from statistics import fmean
from typing import NamedTuple

from eet_bench.measures.scoring import Need, Scorer
from eet_bench.model.runs import RunResult, instance_of
from eet_bench.model.samples import Sample, quantile
from eet_bench.model.text import naturally
from eet_bench.report.findings import Findings

_SAME = 1e-9  # Of a value: what rounding may leave of a hit.


class Outcome(NamedTuple):
    """One algorithm's on one instance. Values are of the runs that have one, and else NaN."""

    best: float
    mean: float
    gap: float  # Of the mean, in percent.
    best_gap: float
    hits: int
    runs: int
    lost: int  # The runs without a value.
    seconds: float


@dataclass(frozen=True, slots=True, kw_only=True)
class Instance:
    problem: str
    name: str  # As short as tells it from the others.
    size: float | None
    scorer: Scorer
    runs: dict[str, list[RunResult]]  # By algorithm.

    @property
    def stated_best(self) -> float | None:
        optima = (
            self.scorer.optimum_of(x) for own in self.runs.values() for x in own if not x.failed
        )
        return next((x for x in optima if x is not None), None)

    def best(self) -> float:
        """Return the best known value, or else the best that any run found."""
        if (stated := self.stated_best) is not None:
            return stated
        found = [x for name in self.runs for x in self._values(name)]
        return (max if self.scorer.objective_maximized else min)(found, default=math.nan)

    def outcome(self, name: str, best: float) -> Outcome:
        runs, values = self.runs[name], self._values(name)
        sign = -1 if self.scorer.objective_maximized else 1
        # More runs give a better best, so every algorithm's rests on equally many.
        first = self._values(name, min(map(len, self.runs.values())))
        own_best = sign * min((sign * x for x in first), default=math.nan)
        mean = fmean(values) if values else math.nan
        seconds = [self._seconds(x) for x in runs if not x.failed]
        return Outcome(
            best=own_best,
            mean=mean,
            gap=100 * sign * (mean - best) / (abs(best) or math.nan),
            best_gap=100 * sign * (own_best - best) / (abs(best) or math.nan),
            hits=sum(sign * (x - best) <= _SAME * abs(best) for x in values),
            runs=len(runs),
            lost=len(runs) - len(values),
            seconds=fmean(seconds) if seconds else math.nan,
        )

    def scores(self, name: str) -> Sample:
        return self.scorer.unfloored(self.runs[name])

    def time(self, name: str) -> float:
        """Return its median run's, under a measure of time. Infinite if that solved nothing."""
        sample = self.scores(name)
        times = sample.scores(maximize=False)
        times[sample.censored] = math.inf
        return quantile(times, 0.5)

    def _values(self, name: str, most: int | None = None) -> list[float]:
        runs = (self.scorer.as_scored(x) for x in self.runs[name][:most] if not x.failed)
        return [x.value for x in runs if x.value is not None and not x.violation]

    def _seconds(self, run: RunResult) -> float:
        """To its best solution, or where that is not known, in all."""
        points = len(self.scorer.as_scored(run).trace)
        is_known = 0 < points <= len(run.trace_seconds)
        return run.trace_seconds[points - 1] if is_known else run.cpu_seconds or run.seconds


def instances_of(findings: Findings, problem: str | None = None) -> list[Instance]:
    """Return those that are files or names, and that were run. Numbered ones are mere repeats."""
    found: dict[tuple[str, str], dict[str, list[RunResult]]] = defaultdict(
        lambda: defaultdict(list)
    )
    facts = findings.setup.problems if findings.setup else {}
    for (algorithm, where), runs in findings.runs.items():
        names = facts[where].instance_names if where in facts and problem in (None, where) else ()
        for number, run in enumerate(runs if names and isinstance(names[0], str) else (), start=1):
            found[where, str(run.instance or names[instance_of(number, len(names))])][
                algorithm
            ].append(run)
    short, order = _short_names([name for _, name in found]), list(facts)
    return [
        Instance(
            problem=where,
            name=short[name],
            size=facts[where].sizes.get(name),
            scorer=findings.scorers[where],
            runs=dict(found[where, name]),
        )
        for where, name in sorted(found, key=lambda x: (order.index(x[0]), naturally(x[1])))
    ]


def _short_names(names: Sequence[str]) -> dict[str, str]:
    stems = {name: PurePosixPath(name).stem for name in names}
    return stems if len(set(stems.values())) == len(stems) else {name: name for name in names}


def are_times(findings: Findings) -> bool:
    """Return whether the measure is how long whole runs took."""
    return bool(findings.scorers) and all(
        x.measure.is_clocked and x.needs(Need.WHOLE_RUN) for x in findings.scorers.values()
    )
