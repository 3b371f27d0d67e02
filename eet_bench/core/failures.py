"""Failed runs, which a small delta must not hide."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy import stats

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

    def differ(self, alpha: float) -> bool:
        """By Fisher's test, uncorrected: this only ever withholds a claim."""
        if not any(self.failed):
            return False
        table = [
            [failed, runs - failed] for failed, runs in zip(self.failed, self.runs, strict=True)
        ]
        return bool(stats.fisher_exact(np.array(table)).pvalue <= alpha)
