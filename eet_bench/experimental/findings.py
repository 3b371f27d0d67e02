"""The answers of a race and of an ablation."""

from dataclasses import dataclass, field

from eet_bench.core.blindness import Blindness
from eet_bench.core.verdict import Verdict
from eet_bench.model.json import unlisted


@dataclass(frozen=True, slots=True, kw_only=True)
class Entrant:
    algorithm: str
    runs: int  # The most on one problem.
    lost_to: str | None
    lost_after: int | None  # Runs.
    delta: float  # Against the leader, on the runs that both have.
    delta_ci: tuple[float, float]


@dataclass(frozen=True, slots=True, kw_only=True)
class Best:
    winner: str | None  # It is shown to trail no other by more than the margin.
    remaining: tuple[str, ...]  # Those that could still be best, the leader first.
    sentence: str = field(default="", compare=False)  # `report` fills it in.
    margin: float
    # The leader comes first, and the first to lose last.
    entrants: tuple[Entrant, ...] = field(repr=False)
    problems: tuple[str, ...] = unlisted(tuple)
    instances: tuple[int, int] = unlisted(lambda: (0, 0))  # Those that were run, and all.
    is_tentative: bool = unlisted(bool)  # The study is exploratory.
    blindness: Blindness | None = unlisted(lambda: None)  # Why more runs would not help.

    @property
    def needs_runs(self) -> bool:
        return bool(self.remaining) and not (self.winner or self.blindness)


@dataclass(frozen=True, slots=True, kw_only=True)
class AblatedSetting:
    """One setting of an algorithm, put back to that of another."""

    algorithm: str
    setting: str
    value: str  # The algorithm's own, as text.
    put_back_to: str

    @property
    def name(self) -> str:
        """Of the algorithm that results."""
        return f"{self.algorithm} without {self.setting}"

    def obstacle(self, reason: str) -> str:
        return (
            f"{self.setting} of {self.algorithm} cannot be put back alone, so it has no verdict: "
            f"{reason}"
        )


@dataclass(frozen=True, slots=True, kw_only=True)
class Ablation:
    """Having a setting against not having it: over the suite, or on the only problem."""

    algorithm: str
    setting: str
    value: str
    put_back_to: str
    verdict: Verdict
    delta: float
    delta_ci: tuple[float, float]
    p_value: float
    runs: int  # Of each side on a problem.
