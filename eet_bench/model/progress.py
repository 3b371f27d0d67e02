"""How far a study has come. `eet status` reads it without loading any statistics."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

from eet_bench.model.runs import Setting


@dataclass(frozen=True, slots=True, kw_only=True)
class TuningProgress:
    algorithm: str
    tuning: int  # From 1.
    state: str  # searching, validating or finished
    trials: int  # So far.
    best: Setting | None  # So far, on the training runs.


@dataclass(frozen=True, slots=True, kw_only=True)
class Position:
    a: str
    b: str
    problem: str
    verdict: str  # "open" until it is settled.
    runs: int
    delta: float | None

    def told_from(self, name: str) -> Self:
        if not name or self.b != name:
            return self
        verdict = {"better": "worse", "worse": "better"}.get(self.verdict, self.verdict)
        return replace(self, a=name, b=self.a, verdict=verdict, delta=self.delta and -self.delta)


@dataclass(frozen=True, slots=True, kw_only=True)
class Progress:
    question: str
    stage: str  # That of the comparisons: "default" in a tuning, and otherwise empty.
    comparisons: list[Position]
    tunings: Sequence[TuningProgress] = ()
    trials: int = 0  # Of each tuning.
    is_finished: bool = True

    @classmethod
    def from_json(cls, data: Mapping[str, Any]) -> Self:
        parts: dict[str, Any] = {
            "comparisons": [Position(**x) for x in data["comparisons"]],
            "tunings": [TuningProgress(**x) for x in data["tunings"]],
        }
        return cls(**{**data, **parts})
