"""Do the samples have the same variance?"""

from scipy import stats

from eet_bench.core.checks.normality import CHECK_ALPHA
from eet_bench.core.exact import SMALLEST_P
from eet_bench.core.parts import Check, Finding
from eet_bench.core.preconditions import BOTH_NORMAL, FINITE
from eet_bench.core.samples import Samples, UndefinedError, varies
from eet_bench.core.scopes import ForIndependentValues


class _Variance(ForIndependentValues, Check):
    node, findings = "variance", ("equal", "unequal")

    def _finding(self, statistic: float, p_value: float) -> Finding:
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
        return self._finding(*stats.bartlett(*samples.merits))


class BrownForsythe(_Variance):
    name, title = "brown_forsythe", "Brown-Forsythe"
    requires = (FINITE,)

    def run(self, samples: Samples) -> Finding:
        if not any(varies(sample) for sample in samples.merits):
            raise UndefinedError("both samples are constant")
        if min(samples.sizes) < 3:
            raise UndefinedError("it takes at least 3 values")
        return self._finding(*stats.levene(*samples.merits, center="median"))
