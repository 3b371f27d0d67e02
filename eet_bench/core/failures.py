"""The failed runs that a verdict names."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

from eet_bench.core.samples import Samples


@dataclass(frozen=True, slots=True)
class Failures:
    failed: tuple[int, int] = (0, 0)  # Of A, and of B.
    runs: tuple[int, int] = (0, 0)

    @classmethod
    def among(cls, every: Sequence[Samples]) -> Self:
        failed = sum(x.runs_a.failures for x in every), sum(x.runs_b.failures for x in every)
        return cls(failed, (sum(x.sizes[0] for x in every), sum(x.sizes[1] for x in every)))

    def turned(self) -> "Failures":
        return Failures(self.failed[::-1], self.runs[::-1])
