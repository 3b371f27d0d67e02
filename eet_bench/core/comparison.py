"""The result of comparing two algorithms on one problem."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Self

from eet_bench.core.blindness import Blindness
from eet_bench.core.contrasts import Contrast
from eet_bench.core.failures import Failures
from eet_bench.core.samples import Samples
from eet_bench.core.verdict import Verdict
from eet_bench.model.errors import InputError
from eet_bench.model.json import to_json, unlisted
from eet_bench.model.steps import Step


@dataclass(frozen=True, slots=True)
class TestResult:
    __test__ = False  # Keeps pytest from collecting it.

    name: str
    p_value: float  # As a single test: not corrected for looks or for other comparisons.


@dataclass(frozen=True, slots=True)
class EffectResult:
    name: str
    estimate: float
    ci: tuple[float, float]


@dataclass(frozen=True, slots=True, kw_only=True)
class Basis:
    """How the runs behind a verdict were compared, on one problem or on a suite."""

    maximize: bool = False
    paired: bool = False
    stratified: bool = False  # Runs met only those on their own instance.
    repeats_instances: bool = False
    same_seed: bool = False
    of_problems: bool = False  # Its pairs are problems, and not runs.
    tunings: int = 0  # If not 0, these were the independent units.
    tied: float = 0.0  # The share of the duels.
    failures: Failures = field(default_factory=Failures)
    blindness: Blindness | None = None  # If it leaves the verdict open, however many runs come.
    is_small: bool = False  # Delta is shown to lie inside the margin.
    contrasts: tuple[Contrast, ...] = ()  # What else seems to differ.
    has_deterministic: bool = False  # One run of that algorithm stands for all.
    is_tentative: bool = False  # The study is exploratory.
    labels: Mapping[str, str] = field(default_factory=dict)  # Of the tree's parts, if it decided.

    def turned(self) -> Self:
        contrasts = tuple(x.turned() for x in self.contrasts)
        return replace(self, failures=self.failures.turned(), contrasts=contrasts)


@dataclass(frozen=True, slots=True, kw_only=True)
class ComparisonRecord:
    """A against B. Positive effects favour A, whichever way the problem is optimised."""

    a: str
    b: str
    problem: str
    verdict: Verdict
    n_a: int
    n_b: int
    delta: float
    delta_ci: tuple[float, float]
    a12: float
    p_value: float
    significant: bool
    margin: float
    test: TestResult
    effect: EffectResult
    shift: EffectResult | None  # In the user's units, where the values allow one.
    more_runs: int | None  # If inconclusive: about how many more of each would settle it.
    estimate_only: bool = False  # Then `verdict` is always inconclusive, and claims nothing.
    covers: str = ""  # The instances that it is about, as a phrase.
    stage: str | None = None
    warnings: tuple[str, ...]
    trace: tuple[Step, ...] = field(repr=False)
    sentence: str = field(default="", compare=False)  # `report` fills it in.
    basis: Basis = unlisted(Basis)
    samples: Samples | None = unlisted(lambda: None)  # A result of release 0.1.0 kept none.

    def __str__(self) -> str:
        return "\n".join([self.sentence, *(f"Warning: {text}" for text in self.warnings)])

    def to_dict(self) -> dict[str, Any]:
        """The comparison as strict JSON values.

        Example:
            >>> import eet_bench as eet
            >>> eet.compare(range(6), range(7, 13)).to_dict()["verdict"]
            'better'
        """
        fields: dict[str, Any] = to_json(self)
        if self.stage is None:
            del fields["stage"]
        return fields


def samples_of(comparison: ComparisonRecord) -> Samples:
    """Return the runs behind a comparison."""
    if comparison.samples is None:
        what = "this comparison was made by an earlier release, which did not keep its values."
        raise InputError(comparison.problem or "the study", what, "Use the whole study instead.")
    return comparison.samples


def over_problems(comparison: ComparisonRecord) -> ComparisonRecord:
    """Return it as told of one value for each problem."""
    basis = replace(comparison.basis, of_problems=True)
    return replace(comparison, covers=f"these {comparison.n_a} problems", basis=basis)
