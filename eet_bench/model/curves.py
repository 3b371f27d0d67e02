"""How a run's error fell, whether the run was made here or read from a log."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from eet_bench.model.samples import Floats, floored

SOLVED, FAR = 1e-8, 1e2  # The errors between which COCO and CEC measure progress.


@dataclass(frozen=True, slots=True, kw_only=True, eq=False)
class Curve:
    """The least error so far, at each evaluation where it is known. A failed run has no point."""

    evaluations: Floats  # Rising.
    errors: Floats
    spent: float  # The evaluations that the run used.
    dimension: int
    budget: float | None = None  # None if the log does not state it.
    instance: int = 0  # As the run's sample numbers it.
    by_speed: bool = False  # Its protocol ranks solved runs by when they were solved.
    interval: int = 0  # The evaluations between the points at which CEC 2026 scores its speed.
    checkpoints: Sequence[float] = ()  # If the log gives the error only after these evaluations.

    def floored(self, floor: float) -> Self:
        return replace(self, errors=floored(self.errors, floor))

    def errors_at(self, evaluations: Floats) -> Floats:
        known = np.searchsorted(self.evaluations, evaluations, side="right")
        return np.append(np.inf, self.errors)[known]

    def is_known_after(self, evaluations: float) -> bool:
        """Say whether the log tells what a budget of so many would have left it with."""
        if self.errors_at(np.array([evaluations]))[0] <= SOLVED:
            return True
        if self.checkpoints:
            return evaluations in self.checkpoints
        return bool(self.evaluations.min(initial=np.inf) <= evaluations <= self.spent)

    def until(self, evaluations: float) -> Self:
        kept = self.evaluations <= evaluations
        return replace(
            self,
            evaluations=self.evaluations[kept],
            errors=self.errors[kept],
            spent=min(self.spent, evaluations),
            budget=evaluations,
            checkpoints=[x for x in self.checkpoints if x <= evaluations],
        )

    def first_hits(self, targets: Floats) -> Floats:
        """The evaluations after which each target was reached, or infinity."""
        return np.append(self.evaluations, np.inf)[np.searchsorted(-self.errors, -targets)]

    def aocc(self, budget: float) -> float:
        """The area over the convergence curve: 1 if solved at once, 0 if never within 100."""
        progress = np.log(FAR / np.clip(self.errors, SOLVED, FAR)) / np.log(FAR / SOLVED)
        lasting = np.diff(np.minimum(np.append(self.evaluations, np.inf), budget + 1))
        return float(progress @ lasting / budget)


Curves = Mapping[tuple[str, str], Sequence[Curve]]  # By (algorithm, problem), in the runs' order.
