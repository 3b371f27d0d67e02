"""What the verdicts before and after tuning say together."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal, Self

from eet_bench.core.cliff import Dominance
from eet_bench.core.comparison import ComparisonRecord
from eet_bench.core.verdict import Verdict
from eet_bench.sensitivity.closing import Closing
from eet_bench.suite.overall import Overall

Interval = tuple[float, float]
# In percent of the results where that means something, or else as a delta.
TuningGain = tuple[Literal["percent", "delta"], float]
Found = ComparisonRecord | Overall  # On one problem, or over all.


@dataclass(frozen=True, slots=True, kw_only=True)
class Advantage:
    """A's delta against B, on the validation runs of their defaults and of their winners."""

    a: str
    b: str
    problem: str
    before: float
    before_ci: Interval
    after: float
    after_ci: Interval
    change: Literal["fell", "rose", "not shown"]  # Shown if the intervals do not overlap.
    gained_more: str | None  # The one whose results are shown to have gained more from tuning.

    @classmethod
    def of(cls, untuned: Dominance, level: float, tuned: Found, gained_more: str | None) -> Self:
        """Not from the defaults' own comparison: having stopped early, that overstates delta."""
        (low, high), after = untuned.interval(level), tuned.delta_ci
        shown = not is_estimate(tuned)
        return cls(
            a=tuned.a,
            b=tuned.b,
            problem=tuned.problem if isinstance(tuned, ComparisonRecord) else "",
            before=untuned.delta,
            before_ci=(low, high),
            after=tuned.delta,
            after_ci=after,
            gained_more=gained_more,
            change="fell"
            if shown and after[1] < low
            else "rose"
            if shown and after[0] > high
            else "not shown",
        )

    def moved_towards(self, name: str) -> bool:
        return self.change == ("rose" if name == self.a else "fell")


@dataclass(frozen=True, slots=True, kw_only=True)
class EffortPoint:
    """A's delta against B, when each has had so much tuning."""

    a: str
    b: str
    runs: int  # Of one tuning, on all the training problems.
    delta: float
    delta_ci: Interval


@dataclass(frozen=True, slots=True, kw_only=True)
class Conclusion:
    """All that decides whether an advantage is real: on one problem, or over all."""

    advantage: Advantage
    problems: int  # 0 if it is about one problem.
    held_out: bool
    default: Verdict | None  # None stands for an estimate.
    tuned: Verdict | None
    unaided: Verdict  # The tuned verdict, between searches that were given no setting.
    margin: float
    differs_on: tuple[str, ...]  # As in the overall verdict after tuning.
    tunings: int
    trials: int
    untuned: tuple[str, ...]  # Algorithms of which no setting but the default gave a result.
    harmed: tuple[str, ...]  # Those that tuning is shown to have made worse here.
    lost_in_the_mean: tuple[str, ...]  # Those whose winners have a worse mean, if it counts.
    gains: Mapping[str, TuningGain]  # By algorithm.
    runs: int = 0  # Of one tuning, on all the training problems.
    closing: Closing | None = None  # If the tuned verdict shows a gap.
    curve: Sequence[EffortPoint] = ()  # If it is about all the problems that are judged.
    parameters: Mapping[str, int] = field(default_factory=dict)  # By algorithm: those it tunes.
    larger_effort: Mapping[str, float] = field(default_factory=dict)  # As keys of [tuning].
    is_tentative: bool = False  # The study is exploratory.


def is_estimate(found: Found) -> bool:
    return isinstance(found, ComparisonRecord) and found.estimate_only
