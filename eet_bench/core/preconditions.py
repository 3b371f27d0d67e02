"""What the built-in tests and effect sizes assume."""

from eet_bench.core.parts import Precondition
from eet_bench.core.samples import varies


def found(needs: str, finding: str, *nodes: str) -> Precondition:
    """Holds when the checks at these nodes all came to this finding."""
    return Precondition(needs, lambda facts: all(facts.findings.get(n) == finding for n in nodes))


FINITE = Precondition("finite values and no failed run", lambda facts: facts.samples.finite)
NO_TOLERANCE = Precondition(
    "exact values, but a tolerance is set", lambda facts: facts.samples.rules.tolerance == 0
)
BOTH_VARY = Precondition(
    "both samples to vary", lambda facts: varies(facts.samples.a) and varies(facts.samples.b)
)
BOTH_NORMAL = found("both samples to be normal", "normal", "normality.a", "normality.b")
NORMAL_DIFFERENCES = found("normal differences", "normal", "normality.differences")
SYMMETRIC_DIFFERENCES = found("symmetric differences", "symmetric", "symmetry")
EQUAL_VARIANCE = found("equal variances", "equal", "variance")
SIMILAR_SKEW = found("similar skew", "similar", "skew")
SIMILAR_KURTOSIS = found("similar kurtosis", "similar", "kurtosis")
BALANCED = found("samples of about the same size", "balanced", "balance")

# In order: a normality test means nothing on a constant sample.
NORMAL_THEORY = (FINITE, NO_TOLERANCE, BOTH_VARY, BOTH_NORMAL)
PAIRED_NORMAL_THEORY = (FINITE, NO_TOLERANCE, NORMAL_DIFFERENCES)
