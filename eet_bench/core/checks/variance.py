"""Do the samples have the same variance?

Both formulas are written out, since scipy's handling of arguments took a third of a suite's time.
"""

from typing import Any

import numpy as np
from scipy import special

from eet_bench.core.checks.normality import CHECK_ALPHA
from eet_bench.core.exact import SMALLEST_P
from eet_bench.core.parts import Check, Finding
from eet_bench.core.preconditions import BOTH_NORMAL, FINITE
from eet_bench.core.samples import Samples, UndefinedError, varies
from eet_bench.core.scopes import ForIndependentValues
from eet_bench.model.samples import quantile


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
