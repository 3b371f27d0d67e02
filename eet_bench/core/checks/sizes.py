"""Are there enough runs, and about as many on each side?"""

from eet_bench.core.parts import Check, Finding
from eet_bench.core.samples import Samples

_BALANCED_RATIO = 1.5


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
            warning=f"With fewer than {self.threshold} runs, the checks of distribution that "
            "select the second test are weak, and the size of the effect is rough.",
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
