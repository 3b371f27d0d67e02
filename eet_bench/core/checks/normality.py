"""Is a sample normal? Shapiro-Wilk up to 40 values and Shapiro-Francia above, as in the paper."""

import math
from abc import abstractmethod
from typing import Literal

import numpy as np
from scipy import special, stats

from eet_bench.core.exact import SMALLEST_P
from eet_bench.core.parts import Check, Finding, Precondition
from eet_bench.core.samples import Samples, UndefinedError, per_sample, standardize, varies
from eet_bench.model.samples import Floats

CHECK_ALPHA = 0.05  # Checks steer the tree and make no claim, so they do not share alpha.
_WILK_UP_TO = 40
_CALIBRATED_UP_TO = 5000  # The end of the range to which Royston fitted his p-values.
_SUBJECTS = {"a": "{a}", "b": "{b}", "differences": "the differences"}


class _Normality(Check):
    findings = ("normal", "not_normal")
    fewest: int

    def __init__(self, subject: Literal["a", "b", "differences"]) -> None:
        self.subject, self.node = subject, f"normality.{subject}"
        self.requires = (self._size_rule(),)

    def fits(self, samples: Samples) -> bool:
        return samples.kind == "real" and samples.paired == (self.subject == "differences")

    def values(self, samples: Samples) -> Floats:
        if self.subject == "differences":
            return samples.gains
        return samples.a if self.subject == "a" else samples.b

    def run(self, samples: Samples) -> Finding:
        values, subject = self.values(samples), _SUBJECTS[self.subject]
        if not np.isfinite(values).all():
            return Finding(finding="not_normal", reason=f"Some values of {subject} are infinite.")
        if not varies(values):
            return Finding(finding="not_normal", reason=f"All values of {subject} are equal.")
        if len(values) < self.fewest:
            raise UndefinedError(f"it takes at least {self.fewest} values")
        evidence: dict[str, float] = {"n": len(values)}
        if len(values) > _CALIBRATED_UP_TO:
            # Drawn from the sorted values, so that the order of the runs does not matter.
            rng = np.random.default_rng(len(values))
            values = rng.choice(np.sort(values), _CALIBRATED_UP_TO, replace=False)
            evidence["subsample"] = _CALIBRATED_UP_TO
        statistic, p_value = _tested(values, type(self))
        normal = p_value > CHECK_ALPHA
        return Finding(
            finding="normal" if normal else "not_normal",
            reason=f"{self.title} finds {'no' if normal else 'a'} departure from normality "
            f"in {subject}.",
            evidence=evidence | {"statistic": statistic, "p_value": max(p_value, SMALLEST_P)},
        )

    @abstractmethod
    def _size_rule(self) -> Precondition: ...

    @staticmethod
    @abstractmethod
    def test(values: Floats) -> tuple[float, float]: ...


@per_sample
def _tested(values: Floats, check: type[_Normality]) -> tuple[float, float]:
    return check.test(standardize(values))


class ShapiroWilk(_Normality):
    name, title, fewest = "shapiro_wilk", "Shapiro-Wilk", 3

    def _size_rule(self) -> Precondition:
        return Precondition(
            f"at most {_WILK_UP_TO} values",
            lambda facts: len(self.values(facts.samples)) <= _WILK_UP_TO,
        )

    @staticmethod
    def test(values: Floats) -> tuple[float, float]:
        result = stats.shapiro(values)
        return float(result.statistic), float(result.pvalue)


class ShapiroFrancia(_Normality):
    name, title, fewest = "shapiro_francia", "Shapiro-Francia", 5

    def _size_rule(self) -> Precondition:
        return Precondition(
            f"more than {_WILK_UP_TO} values",
            lambda facts: len(self.values(facts.samples)) > _WILK_UP_TO,
        )

    @staticmethod
    def test(values: Floats) -> tuple[float, float]:
        n = len(values)
        expected = special.ndtri((np.arange(1, n + 1) - 3 / 8) / (n + 1 / 4))
        statistic = float(np.corrcoef(np.sort(values), expected)[0, 1] ** 2)
        # Royston (1993): log(1 - W') is close to normal.
        log_n, log_log_n = math.log(n), math.log(math.log(n))
        mean = -1.2725 + 1.0521 * (log_log_n - log_n)
        spread = 1.0308 - 0.26758 * (log_log_n + 2 / log_n)
        score = (math.log(max(1 - statistic, 1e-16)) - mean) / spread
        return statistic, float(special.ndtr(-score))
