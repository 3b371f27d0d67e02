"""Failed runs, which a small delta must not hide."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy import stats

from eet_bench.core.samples import Samples


@dataclass(frozen=True, slots=True)
class Failures:
    failed: tuple[int, int]  # Of A, and of B.
    runs: tuple[int, int]

    @classmethod
    def among(cls, every: Sequence[Samples]) -> Self:
        failed = sum(x.runs_a.failures for x in every), sum(x.runs_b.failures for x in every)
        return cls(failed, (sum(x.sizes[0] for x in every), sum(x.sizes[1] for x in every)))

    def differ(self, alpha: float) -> bool:
        """By Fisher's test, uncorrected: this only ever withholds a claim."""
        if not any(self.failed):
            return False
        table = [
            [failed, runs - failed] for failed, runs in zip(self.failed, self.runs, strict=True)
        ]
        return bool(stats.fisher_exact(np.array(table)).pvalue <= alpha)

    def in_words(self, a: str, b: str) -> str:
        """A sentence with a space before it, or nothing."""
        if not any(self.failed):
            return ""
        return (
            f" Failed runs: {self.failed[0]} of {self.runs[0]} for {a}, and {self.failed[1]} of "
            f"{self.runs[1]} for {b}."
        )
