"""Dominance within pairs: the share of pairs that A wins, less the share that it loses.

The p-value is the exact sign test. The interval is Tango's (1998) score interval, which stays
wide when most pairs tie, with a continuity correction.
"""

import math
from dataclasses import dataclass

from scipy import optimize, special

from eet_bench.core.exact import SMALLEST_P, sign_p


@dataclass(frozen=True, slots=True)
class PairedCliff:
    wins: int
    losses: int
    pairs: int

    @property
    def delta(self) -> float:
        return (self.wins - self.losses) / self.pairs

    @property
    def tied(self) -> float:
        return 1 - (self.wins + self.losses) / self.pairs

    @property
    def variance(self) -> float:
        return (1 - self.tied - self.delta**2) / (self.pairs - 1)

    @property
    def p_value(self) -> float:
        return sign_p(self.wins, self.losses)

    @property
    def method(self) -> str:
        return "exact sign test within pairs"

    def interval(self, alpha: float) -> tuple[float, float]:
        z = -float(special.ndtri(alpha / 2))
        low, high = -self._mirrored()._upper(z), self._upper(z)
        if self.p_value > alpha:
            return min(low, 0.0) + 0.0, max(high, 0.0) + 0.0
        return low, high

    def equivalence_p(self, margin: float) -> float:
        if abs(self.delta) >= margin:
            return 1.0
        side = self if self.delta >= 0 else self._mirrored()
        score = side._shortfall(margin) / side._standard_error(margin)
        return max(float(special.ndtr(-score)), SMALLEST_P)

    def _mirrored(self) -> "PairedCliff":
        return PairedCliff(self.losses, self.wins, self.pairs)

    def _upper(self, z: float) -> float:
        if self._shortfall(1.0) <= 0:
            return 1.0
        return float(
            optimize.brentq(
                lambda bound: self._shortfall(bound) - z * self._standard_error(bound),
                self.delta,
                1.0,
            )
        )

    def _shortfall(self, hypothesis: float) -> float:
        """How far the estimate lies below a hypothesis, less the continuity correction."""
        correction = (1 - self.tied / 2) / self.pairs
        if self.delta < 0:  # Towards 0, correct by just enough to agree with the sign test.
            exact_z = -float(special.ndtri(self.p_value / 2))
            correction = max(-self.delta - exact_z * self._standard_error(0.0), 1e-12)
        return hypothesis - self.delta - correction

    def _standard_error(self, hypothesis: float) -> float:
        """At the most likely chance of a loss, given that delta is `hypothesis`."""
        linear = (2 * self.pairs - self.wins + self.losses) * hypothesis - self.wins - self.losses
        constant = -self.losses * hypothesis * (1 - hypothesis)
        root = math.sqrt(max(linear**2 - 8 * self.pairs * constant, 0.0))
        loss = (root - linear) / (4 * self.pairs)
        return math.sqrt(max(2 * loss + hypothesis * (1 - hypothesis), 0.0) / self.pairs)
