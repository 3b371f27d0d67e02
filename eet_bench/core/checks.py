"""The characteristics of the data that steer the tree."""

import math
from abc import abstractmethod
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
from scipy import special, stats

from eet_bench.core.exact import SMALLEST_P
from eet_bench.core.parts import Check, Finding, ForIndependentValues, ForPairedValues, Precondition
from eet_bench.core.preconditions import BOTH_NORMAL, BOTH_VARY, FINITE
from eet_bench.core.samples import Samples, UndefinedError, per_sample, standardize, varies
from eet_bench.model.samples import Floats, quantile

CHECK_ALPHA = 0.05  # Checks steer the tree and make no claim, so they do not share alpha.
_WILK_UP_TO = 40
_CALIBRATED_UP_TO = 5000  # The end of the range to which Royston fitted his p-values.
_SUBJECTS = {"a": "{a}", "b": "{b}", "differences": "the differences"}


_CRITICAL_Z = 1.96
_SKEW_THAT_MATTERS = 0.5
_KURTOSIS_RATIO_THAT_MATTERS = 1.3


_BALANCED_RATIO = 1.5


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


class _Variance(ForIndependentValues, Check):
    node, findings = "variance", ("equal", "unequal")

    def _finding(self, statistic: Any, p_value: Any) -> Finding:
        equal = p_value > CHECK_ALPHA
        return Finding(
            finding="equal" if equal else "unequal",
            reason=f"{self.title} finds {'no' if equal else 'a'} difference in variance.",
            evidence={"statistic": float(statistic), "p_value": max(float(p_value), SMALLEST_P)},
        )


class Bartlett(_Variance):
    name, title = "bartlett", "Bartlett's test"
    requires = (FINITE, BOTH_NORMAL)

    def run(self, samples: Samples) -> Finding:
        if not all(varies(sample) for sample in samples.merits):
            raise UndefinedError("a sample is constant")
        dfs, variances = np.subtract(samples.sizes, 1), [x.var(ddof=1) for x in samples.merits]
        unadjusted = dfs.sum() * np.log(dfs @ variances / dfs.sum()) - dfs @ np.log(variances)
        statistic = max(unadjusted / (1 + ((1 / dfs).sum() - 1 / dfs.sum()) / 3), 0.0)
        return self._finding(statistic, special.chdtrc(1, statistic))


class BrownForsythe(_Variance):
    name, title = "brown_forsythe", "Brown-Forsythe"
    requires = (FINITE,)

    def run(self, samples: Samples) -> Finding:
        if not any(varies(sample) for sample in samples.merits):
            raise UndefinedError("both samples are constant")
        if min(samples.sizes) < 3:
            raise UndefinedError("it takes at least 3 values")
        a, b = (np.abs(sample - quantile(sample, 0.5)) for sample in samples.merits)
        (m, n), df = samples.sizes, sum(samples.sizes) - 2
        statistic = df * m * n / (m + n) * (a.mean() - b.mean()) ** 2 / (m * a.var() + n * b.var())
        return self._finding(statistic, special.fdtrc(1, df, statistic))


@dataclass(frozen=True, slots=True)
class Moment:
    value: float
    error: float


@per_sample
def standardized_moment(values: Floats, order: int) -> Moment:
    """Skewness (order 3) or kurtosis (order 4; 3 if normal), without small-sample correction."""
    n = len(values)
    if n < 5 or not np.isfinite(values).all() or not varies(values):
        raise UndefinedError("it takes at least 5 finite values that are not all equal")
    x = standardize(values)
    x -= x.sum() / n
    square = x * x
    powers = (x, square, square * x, square * square)[:order]
    sums = [float(power.sum()) for power in powers]
    value = float(sums[-1] / n / (sums[1] / n) ** (order / 2))
    # Each sample that leaves one value out: its raw moments, then its central ones.
    mean, second, third, *fourth = ((sums[i] - power) / (n - 1) for i, power in enumerate(powers))
    shift = mean * mean
    if order == 3:
        central = third - mean * (3 * second - 2 * shift)
    else:
        central = fourth[0] - 4 * mean * third + shift * (6 * second - 3 * shift)
    variance = second - shift
    if variance.min() <= 1e-9 * sums[1] / n:  # One value carries all the variation.
        return Moment(value, abs(value))
    return Moment(value, math.sqrt((n - 1) * float((central / variance ** (order / 2)).var())))


def _score(difference: float, error: float) -> float:
    return abs(difference) / max(error, 1e-12)


class Skew(ForIndependentValues, Check):
    name, node, title = "skewness", "skew", "Skewness"
    findings = ("similar", "different", "opposite")
    requires = (FINITE, BOTH_VARY)

    def run(self, samples: Samples) -> Finding:
        a, b = standardized_moment(samples.a, 3), standardized_moment(samples.b, 3)
        z = _score(a.value - b.value, math.hypot(a.error, b.error))
        evidence = {"skewness_a": a.value, "skewness_b": b.value, "z": z}
        lesser = min(abs(a.value), abs(b.value))
        if a.value * b.value < 0 and lesser > (1 if z > _CRITICAL_Z else 2) * _SKEW_THAT_MATTERS:
            return Finding(
                finding="opposite",
                reason="The samples are skewed in opposite directions.",
                evidence=evidence,
            )
        if z > _CRITICAL_Z and abs(a.value - b.value) > _SKEW_THAT_MATTERS:
            reason = "One sample is clearly more skewed."
            return Finding(finding="different", reason=reason, evidence=evidence)
        reason = "Skew does not clearly differ in extent or direction."
        return Finding(finding="similar", reason=reason, evidence=evidence)


class Kurtosis(ForIndependentValues, Check):
    name, node, title = "kurtosis", "kurtosis", "Kurtosis"
    findings = ("similar", "different")
    requires = (FINITE, BOTH_VARY)

    def run(self, samples: Samples) -> Finding:
        a, b = standardized_moment(samples.a, 4), standardized_moment(samples.b, 4)
        log_ratio = math.log(a.value / b.value)
        z = _score(log_ratio, math.hypot(a.error / a.value, b.error / b.value))
        differ = z > _CRITICAL_Z and abs(log_ratio) > math.log(_KURTOSIS_RATIO_THAT_MATTERS)
        return Finding(
            finding="different" if differ else "similar",
            reason=f"{'One' if differ else 'Neither'} sample has clearly heavier tails.",
            evidence={"excess_kurtosis_a": a.value - 3, "excess_kurtosis_b": b.value - 3, "z": z},
        )


class Symmetry(ForPairedValues, Check):
    name, node, title = "skewness", "symmetry", "Skewness"
    findings = ("symmetric", "skewed")

    def run(self, samples: Samples) -> Finding:
        if not varies(samples.gains):
            return Finding(finding="symmetric", reason="All the differences are equal.")
        skew = standardized_moment(samples.gains, 3)
        z, size = _score(skew.value, skew.error), abs(skew.value)
        skewed = size > (1 if z > _CRITICAL_Z else 4) * _SKEW_THAT_MATTERS
        return Finding(
            finding="skewed" if skewed else "symmetric",
            reason=f"The differences are {'' if skewed else 'not '}clearly skewed.",
            evidence={"skewness": skew.value, "z": z},
        )


class Size(Check):
    name, node, title = "count", "size", "Count"
    findings = ("enough", "small")

    def __init__(self, threshold: int) -> None:
        self.threshold = threshold

    def run(self, samples: Samples) -> Finding:
        n_a, n_b = samples.sizes
        evidence = {"n_a": n_a, "n_b": n_b, "threshold": self.threshold}
        if min(n_a, n_b) >= self.threshold:
            reason = f"Both samples have at least {self.threshold} values."
            return Finding(finding="enough", reason=reason, evidence=evidence)
        return Finding(
            finding="small",
            reason=f"A sample has fewer than {self.threshold} values.",
            evidence=evidence,
        )


class Balance(Check):
    name, node, title = "size_ratio", "balance", "Ratio of sizes"
    findings = ("balanced", "unbalanced")

    def fits(self, samples: Samples) -> bool:
        return not samples.paired

    def run(self, samples: Samples) -> Finding:
        ratio = max(samples.sizes) / min(samples.sizes)
        balanced = ratio <= _BALANCED_RATIO
        return Finding(
            finding="balanced" if balanced else "unbalanced",
            reason=f"{'Neither' if balanced else 'One'} sample is over {_BALANCED_RATIO} times "
            "the size of the other.",
            evidence={"ratio": ratio},
        )
