"""The kinds of part from which the decision tree is assembled. Users subclass these too."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field

from eet_bench.core.samples import Samples
from eet_bench.model.steps import Evidence


@dataclass(frozen=True, slots=True)
class Facts:
    """The samples, and what each check so far has found, such as {"variance": "equal"}."""

    samples: Samples
    findings: Mapping[str, str]


@dataclass(frozen=True, slots=True)
class Precondition:
    needs: str  # Completes "it needs ...".
    holds: Callable[[Facts], bool]


class Part:
    name: str
    title: str = ""  # For reports. Left out, the name serves.
    requires: Sequence[Precondition] = ()

    def fits(self, samples: Samples) -> bool:
        """Whether this is meant for such data at all. If not, the trace passes over it."""
        return True

    @property
    def label(self) -> str:
        return self.title or self.name


@dataclass(frozen=True, slots=True, kw_only=True)
class Outcome:
    statistic: float
    p_value: float  # Two-sided.
    direction: float | None = None  # Positive favours A. Left out, Cliff's delta gives it.
    evidence: Evidence = field(default_factory=dict)


class HypothesisTest(Part, ABC):
    @abstractmethod
    def run(self, samples: Samples) -> Outcome: ...


@dataclass(frozen=True, slots=True, kw_only=True)
class Estimate:
    estimate: float
    ci: tuple[float, float]


class EffectSize(Part, ABC):
    @abstractmethod
    def run(self, samples: Samples, alpha: float) -> Estimate:
        """The effect with its 1 - alpha interval. Larger should favour A."""


@dataclass(frozen=True, slots=True, kw_only=True)
class Finding:
    finding: str  # One of the check's `findings`.
    reason: str
    evidence: Evidence = field(default_factory=dict)
    warning: str = ""  # {a} and {b} stand for the algorithms' names, here and in `reason`.


class Check(Part, ABC):
    """One way to establish a characteristic of the data. Checks of one `node` are alternatives."""

    node: str
    findings: Sequence[str]

    @abstractmethod
    def run(self, samples: Samples) -> Finding: ...
