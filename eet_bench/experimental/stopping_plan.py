"""The plan of an experiment, fixed before its first run."""

from dataclasses import dataclass
from typing import Literal

from eet_bench.experimental.spending import Spending, pocock
from eet_bench.model.numbers import listing
from eet_bench.model.steps import Step

Correction = Literal["holm", "per_problem", "none"]


@dataclass(frozen=True, slots=True, kw_only=True)
class StoppingPlan:
    looks: tuple[int, ...]  # Runs of each algorithm at each look. One look is a fixed design.
    spending: Spending = pocock
    precision: float | None = None  # The largest half-width of delta's interval.
    correction: Correction = "holm"

    @property
    def adaptive(self) -> bool:
        return len(self.looks) > 1

    @property
    def spending_name(self) -> str:
        return getattr(self.spending, "__name__", "the user's")

    def step(self) -> Step:
        if not self.adaptive:
            reason = f"Exactly {self.looks[0]} runs of each algorithm, and one look."
            return Step(node="design", choice="fixed", reason=reason)
        reason = (
            f"Looks are planned after {listing([str(n) for n in self.looks])} runs of each "
            f"algorithm, and share alpha by {self.spending_name} spending."
        )
        evidence = {} if self.precision is None else {"precision": self.precision}
        return Step(node="design", choice="sequential", reason=reason, evidence=evidence)
