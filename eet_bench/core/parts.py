"""The kinds of part from which the decision tree is assembled. Users subclass these too."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field

from eet_bench.core.samples import Samples
from eet_bench.model.steps import Evidence


@dataclass(frozen=True, slots=True)
class Facts:
    """What a `Precondition` can read.

    Attributes:
        samples: The results of both algorithms.
        findings: What each check so far has found, such as {"variance": "equal"}.

    Example:
        >>> import eet_bench as eet
        >>> def select(node, eligible, facts):
        ...     return "welch_t" if node == "test" and facts.samples.finite else eligible[0]
        >>> plugin = lambda template: setattr(template, "select", select)
        >>> eet.compare([1, 2, 3, 5], [6, 7, 8, 11], plugins=[plugin]).test.name
        'welch_t'
    """

    samples: Samples
    findings: Mapping[str, str]


@dataclass(frozen=True, slots=True)
class Precondition:
    """What must hold for a test, an effect size or a check to be used.

    Args:
        needs: Words that complete "it needs ...". The report gives them if it fails.
        holds: A function of the `Facts`.

    Example:
        >>> import eet_bench as eet
        >>> large = eet.Precondition("30 runs", lambda facts: min(facts.samples.sizes) >= 30)
        >>> plugin = lambda template: template.require("student_t", large)
        >>> eet.compare([1, 2, 3, 5], [6, 7, 8, 11], plugins=[plugin]).test.name
        'welch_t'
    """

    needs: str
    holds: Callable[[Facts], bool]


class Part:
    name: str
    title: str = ""
    requires: Sequence[Precondition] = ()

    def fits(self, samples: Samples) -> bool:
        """Whether this is meant for such data at all. If not, the trace passes over it.

        Args:
            samples: The results of both algorithms.
        """
        return True

    @property
    def label(self) -> str:
        """Its name in reports."""
        return self.title or self.name


@dataclass(frozen=True, slots=True, kw_only=True)
class Outcome:
    """What a `HypothesisTest` returns.

    Args:
        statistic: The test's statistic.
        p_value: Two-sided.
        direction: Positive favours A. Left out, Cliff's delta gives it.
        evidence: More figures for the report, by name.

    Example:
        >>> import eet_bench as eet
        >>> eet.Outcome(statistic=2.4, p_value=0.03, evidence={"df": 18}).p_value
        0.03
    """

    statistic: float
    p_value: float
    direction: float | None = None
    evidence: Evidence = field(default_factory=dict)


class HypothesisTest(Part, ABC):
    """Subclass this to add a statistical test to the decision tree.

    Attributes:
        name: What selects it in `overrides`, and stands in result.json.
        title: Its name in reports. Left out, `name` serves.
        requires: Each `Precondition` that must hold for it to be used.

    Example:
        >>> import eet_bench as eet
        >>> from scipy import stats
        >>> class Smirnov(eet.HypothesisTest):
        ...     name = "smirnov"
        ...     def run(self, samples):
        ...         result = stats.ks_2samp(samples.a, samples.b)
        ...         return eet.Outcome(statistic=result.statistic, p_value=result.pvalue)
        >>> eet.compare(range(6), range(7, 13), plugins=[Smirnov]).test.name
        'smirnov'
    """

    @abstractmethod
    def run(self, samples: Samples) -> Outcome:
        """Test for a difference.

        Args:
            samples: The results of both algorithms.
        """


@dataclass(frozen=True, slots=True, kw_only=True)
class Estimate:
    """What an `EffectSize` returns.

    Args:
        estimate: The effect. Larger should favour A.
        ci: The ends of its confidence interval.

    Example:
        >>> import eet_bench as eet
        >>> eet.Estimate(estimate=0.4, ci=(0.1, 0.7)).ci
        (0.1, 0.7)
    """

    estimate: float
    ci: tuple[float, float]


class EffectSize(Part, ABC):
    """Subclass this to add an effect size to the decision tree.

    Attributes:
        name: What selects it in `overrides`, and stands in result.json.
        title: Its name in reports. Left out, `name` serves.
        requires: Each `Precondition` that must hold for it to be used.

    Example:
        >>> import eet_bench as eet
        >>> from scipy import stats
        >>> class MeanGap(eet.EffectSize):  # For results of which lower is better.
        ...     name = "mean_gap"
        ...     def run(self, samples, alpha):
        ...         ci = stats.ttest_ind(samples.b, samples.a).confidence_interval(1 - alpha)
        ...         return eet.Estimate(estimate=samples.b.mean() - samples.a.mean(), ci=tuple(ci))
        >>> float(eet.compare(range(6), range(7, 13), plugins=[MeanGap]).effect.estimate)
        7.0
    """

    @abstractmethod
    def run(self, samples: Samples, alpha: float) -> Estimate:
        """Estimate the effect. Larger should favour A.

        Args:
            samples: The results of both algorithms.
            alpha: The interval must cover 1 - alpha.
        """


@dataclass(frozen=True, slots=True, kw_only=True)
class Finding:
    """What a `Check` returns. In its texts, {a} and {b} stand for the algorithms' names.

    Args:
        finding: One of the check's `findings`.
        reason: Why, in a sentence.
        evidence: The figures behind it, by name.
        warning: A warning for the comparison, if there is cause.

    Example:
        >>> import eet_bench as eet
        >>> eet.Finding(finding="some", reason="{a} has an outlier.", evidence={"z": 4.2}).finding
        'some'
    """

    finding: str
    reason: str
    evidence: Evidence = field(default_factory=dict)
    warning: str = ""


class Check(Part, ABC):
    """Subclass this to establish a property of the data, which preconditions can then read.

    Attributes:
        name: What selects it in `overrides`, and stands in result.json.
        title: Its name in reports. Left out, `name` serves.
        requires: Each `Precondition` that must hold for it to be used.
        node: The property. Checks of one node are alternatives.
        findings: All that it can find.

    Example:
        >>> import eet_bench as eet
        >>> class Zeros(eet.Check):
        ...     name, node, findings = "any_zero", "zeros", ("none", "some")
        ...     def run(self, samples):
        ...         found = "none" if samples.a.all() else "some"
        ...         return eet.Finding(finding=found, reason="By the runs of {a}.")
        >>> trace = eet.compare([0, 2, 3, 4], range(7, 13), plugins=[Zeros]).trace
        >>> [x.evidence["finding"] for x in trace if x.node == "zeros"]
        ['some']
    """

    node: str
    findings: Sequence[str]

    @abstractmethod
    def run(self, samples: Samples) -> Finding:
        """Examine the data.

        Args:
            samples: The results of both algorithms.
        """


class ForIndependentValues(Part):
    def fits(self, samples: Samples) -> bool:
        return samples.kind == "real" and not samples.paired


class ForPairedValues(Part):
    def fits(self, samples: Samples) -> bool:
        return samples.kind == "real" and samples.paired
