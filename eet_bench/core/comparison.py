"""The result of comparing two algorithms on one problem."""

from dataclasses import dataclass, field, replace
from typing import Any

from eet_bench.core.failures import Failures
from eet_bench.core.samples import Samples
from eet_bench.core.verdict import Verdict, margin_in_words, wins_in_words
from eet_bench.model.json import to_json
from eet_bench.model.notes import on_problem
from eet_bench.model.numbers import count, delta_range, delta_text, p_text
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
    _samples: Samples = field(repr=False, compare=False)
    _withheld: str = field(default="", repr=False)  # Why a small delta is no equivalence.
    _of_problems: bool = field(default=False, repr=False)  # Its pairs are problems, and not runs.

    @property
    def sentence(self) -> str:
        """The verdict in plain words."""
        a, b = (f"Tuned {self.a}", "its default") if self.stage == "gain" else (self.a, self.b)
        return self._claim(a, b) + Failures.among([self._samples]).in_words(a, b)

    def _claim(self, a: str, b: str) -> str:
        where = on_problem(self.problem)
        if self.covers:
            where += f"{',' if where else ''} on {self.covers}"
        if self._samples.same_seed:
            where += f"{',' if where else ''} on the same seed"
        tunings = self._samples.clusters
        if self.n_a == self.n_b:
            in_pairs = self._samples.paired and not self._samples.repeats_instances
            runs = f"{self.n_a} pairs" if in_pairs else f"{self.n_a} runs each"
        else:
            runs = f"{self.n_a} and {self.n_b} runs"
        if self.verdict == "inconclusive" and ", on " in where and not self.estimate_only:
            where += ","
        if self.estimate_only:
            return (
                f"{a} against {b}{where}: delta is about {delta_text(self.delta)} (interval "
                f"{delta_range(self.delta_ci)}, {runs}). This is an estimate, not a verdict."
            )
        if tunings:
            runs += f" over {tunings} tunings"
        figures = (
            f"delta {delta_text(self.delta)}, interval {delta_range(self.delta_ci)}, "
            f"p = {p_text(self.p_value)}, {runs}"
        )
        if self.verdict == "equivalent":
            real = "; the difference is real but negligible" if self.significant else ""
            margin = margin_in_words(self.margin)
            return f"{a} is equivalent to {b}{where}, within {margin}{real} ({figures})."
        if self._withheld:
            return (
                f"{a} against {b}{where} is inconclusive: delta is small ({figures}), but "
                f"{self._withheld}."
            )
        if self.verdict == "inconclusive":
            noun = "problem" if self._of_problems else "tuning" if tunings else "run"
            more = count(self.more_runs or 0, f"more {noun}") + " of each" * (not self._of_problems)
            return (
                f"{a} against {b}{where} is inconclusive ({figures}). "
                f"About {more} would probably settle it."
            )
        among = "them" if self._of_problems else None
        wins = wins_in_words(self.a12, self._samples.cliff.tied, among)
        if (self.delta > 0) != (self.verdict == "better"):
            return (
                f"{a} is {self.verdict} than {b}{where} by the test that was asked for, which "
                f"weighs how large the differences are, although {wins} ({figures})."
            )
        return f"{a} is {self.verdict} than {b}{where}: {wins} ({figures})."

    def __str__(self) -> str:
        return "\n".join([self.sentence, *(f"Warning: {text}" for text in self.warnings)])

    def to_dict(self) -> dict[str, Any]:
        """The comparison as strict JSON values.

        Example:
            >>> import eet_bench as eet
            >>> eet.compare([1, 2, 3, 4], [6, 7, 8, 9]).to_dict()["verdict"]
            'better'
        """
        fields: dict[str, Any] = to_json(self)
        if self.stage is None:
            del fields["stage"]
        return fields | {"sentence": self.sentence}


def samples_of(comparison: ComparisonRecord) -> Samples:
    """The runs behind a comparison, for the package's own reports."""
    return comparison._samples


def over_problems(comparison: ComparisonRecord) -> ComparisonRecord:
    """Return it as told of one value for each problem."""
    return replace(comparison, covers=f"these {comparison.n_a} problems", _of_problems=True)


def is_over_problems(comparison: ComparisonRecord) -> bool:
    return comparison._of_problems
