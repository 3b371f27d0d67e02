"""The verdict on a whole suite, from the mean of its problems' deltas."""

import math
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Literal, Self

import numpy as np

from eet_bench.core.blindness import Blindness
from eet_bench.core.cautions import tiny_differences
from eet_bench.core.cliff import Dominance
from eet_bench.core.clusters import ClusterDuels
from eet_bench.core.comparison import Basis
from eet_bench.core.contrasts import Contrast
from eet_bench.core.exact import mean_flip_p
from eet_bench.core.failures import Failures
from eet_bench.core.multiplicity import holm
from eet_bench.core.policy import Policy
from eet_bench.core.recorder import Names
from eet_bench.core.samples import Samples, TiedStrata, tied_by_seeds
from eet_bench.core.strata import Strata
from eet_bench.core.verdict import Significance, Verdict, agreeing, beside_contrasts
from eet_bench.model.json import unlisted
from eet_bench.model.steps import Step
from eet_bench.suite.contrasts import contrasts_on_a_suite
from eet_bench.suite.gain import Gain, gain_of


@dataclass(frozen=True, slots=True)
class FirstLook:
    """The runs that were made whatever the results."""

    runs: int
    deltas: dict[str, float]  # By problem.


Occasion = Literal["", "default", "tuned", "held_out"]  # Which comparisons of a search these are.


@dataclass(frozen=True, slots=True, kw_only=True)
class SuiteBasis(Basis):
    """What an overall verdict rests on."""

    occasion: Occasion = ""
    fewest_runs: int = 0  # Of either on one problem.
    leaves_runs_out: bool = False  # Some problems have more runs than all of them have.
    instances: int = 0  # Of all the problems together.
    significant: bool = False
    gain: Gain | None = None
    noun: str = "result"  # What a value is.
    first_look: FirstLook | None = None  # If there were later ones.
    functions: int = 0  # The independent ones among the problems.
    could_carry: bool = False  # They are enough for a clean sweep to be significant.
    shortfalls: tuple[str, ...] = ()  # Why it stopped before it should have.

    def turned(self) -> Self:
        return replace(Basis.turned(self), gain=self.gain and self.gain.turned())


@dataclass(frozen=True, slots=True, kw_only=True)
class Overall:
    """A against B on these problems. Positive favours A."""

    a: str
    b: str
    verdict: Verdict
    delta: float
    delta_ci: tuple[float, float]
    p_value: float
    margin: float
    leads: int  # The problems whose delta favours A.
    ties: int
    trails: int
    runs: int  # The most of either on one problem.
    new_problems_p: float = 1.0
    carries: bool = False  # Whether the difference is shown for new problems like these too.
    differs_on: tuple[str, ...] = ()  # The problems on which the two clearly differ.
    sentence: str = field(default="", compare=False)  # `report` fills it in.
    warnings: tuple[str, ...] = ()
    deltas: dict[str, float] = field(repr=False)  # By problem.
    trace: tuple[Step, ...] = field(repr=False)
    basis: SuiteBasis = unlisted(SuiteBasis)

    def on_basis(self, **changes: Any) -> Self:
        return replace(self, basis=replace(self.basis, **changes))

    @property
    def needs_runs(self) -> bool:
        return self.verdict == "inconclusive" and not self.basis.blindness


class SuiteAnalysis:
    """One pair on every problem, as they are at one look."""

    def __init__(self, names: Names, by_problem: Mapping[str, Samples], policy: Policy) -> None:
        self.names, self.policy, self._samples = names, policy, by_problem
        every = list(by_problem.values())
        self._tunings = every[0].clusters  # One serves all problems, so those are no strata.
        self.root: Dominance
        if self._tunings:
            self.root = ClusterDuels.joined([samples.cluster_duels for samples in every])
        else:
            joined = Strata.joined([samples.strata for samples in every])
            self.root = tied_by_seeds(joined, every, guess=policy.may_share_seeds)
        self.blindness = Blindness.among(every)
        self.deltas = {problem: samples.strata.delta for problem, samples in by_problem.items()}

    @property
    def p_value(self) -> float:
        return self.root.p_value

    @property
    def has_fair_instances(self) -> bool:
        return True

    def first_deltas(self, runs: int) -> dict[str, float]:
        """Return each problem's delta, on the first so many runs alone."""
        return {problem: x.first(runs).strata.delta for problem, x in self._samples.items()}

    def p_values(self, *, adaptive: bool) -> tuple[float, float]:
        return self.p_value, self.root.equivalence_p(
            self.policy.overall_margin - self.blindness.share
        )

    def cannot_tell(self, significance: Significance) -> bool:
        if self.blindness.cause == "copies":
            return True
        looks_alike = self.root.equivalence_p(self.policy.overall_margin)
        return looks_alike <= significance.equivalence_level and self._is_blind

    @property
    def _is_blind(self) -> bool:
        share, size = self.blindness.share, abs(self.root.delta)
        hides_the_margin = share > 0 and size < self.policy.overall_margin <= size + share
        return hides_the_margin or self.blindness.cause == "copies"

    def bounds(self, tail: float) -> tuple[float, float]:
        """Return a lower and an upper bound of delta, each of which fails with this chance."""
        return self.root.interval(2 * tail)

    @cached_property
    def _contrasts(self) -> list[Contrast]:
        return contrasts_on_a_suite(self._samples, self.policy)

    def verdict(self, significance: Significance) -> Verdict:
        if (verdict := self._by_delta(significance)) != "equivalent":
            return verdict
        return beside_contrasts(self._contrasts, significance, self.root.delta, self.policy)

    def _by_delta(self, significance: Significance) -> Verdict:
        if significance.equivalence_p <= self.policy.alpha:
            return "equivalent"
        if significance.p_value <= self.policy.alpha:
            return "better" if self.root.delta > 0 else "worse"
        return "inconclusive"

    def interval(self, significance: Significance) -> tuple[float, float]:
        low, high = self.root.interval(significance.level)
        if significance.p_value > self.policy.alpha:
            low, high = min(low, 0.0), max(high, 0.0)
        return agreeing(
            (low, high),
            self.root,
            significance,
            self._by_delta(significance),
            self.policy.overall_margin,
        )

    def conclude(self, significance: Significance, steps: Sequence[Step] = ()) -> Overall:
        every, verdict = list(self._samples.values()), self.verdict(significance)
        differs, sizes = verdict in ("better", "worse"), [n for x in every for n in x.sizes]
        leads, trails = (sum(side * x > 0 for x in self.deltas.values()) for side in (1, -1))
        contrasts = tuple(x.at(significance.level) for x in self._contrasts)
        differs_on = {name for x in contrasts if x.is_shown for name in x.problems}
        return Overall(
            a=self.names.a,
            b=self.names.b,
            verdict=verdict,
            delta=self.root.delta,
            delta_ci=self.interval(significance),
            p_value=significance.p_value,
            margin=self.policy.overall_margin,
            leads=leads,
            ties=len(self.deltas) - leads - trails,
            trails=trails,
            runs=max(sizes),
            differs_on=tuple(x for x in self.deltas if x in differs_on),
            deltas=self.deltas,
            trace=(*steps, *self._seed_steps(), *(tiny_differences(every) if differs else ())),
            basis=SuiteBasis(
                stratified=any(x.stratified for x in every),
                same_seed=all(x.same_seed for x in every),
                tunings=self._tunings,
                tied=self.root.tied,
                has_deterministic=bool({self.names.a, self.names.b} & {*self.policy.deterministic}),
                failures=Failures.among(every),
                blindness=self.blindness if verdict == "inconclusive" and self._is_blind else None,
                is_small=self._by_delta(significance) == "equivalent",
                contrasts=contrasts,
                fewest_runs=min(sizes),
                instances=sum(x.instances for x in every),
                significant=significance.p_value <= self.policy.alpha,
                gain=gain_of(every, self.root.interval(significance.level)) if differs else None,
                noun=self.policy.noun,
            ),
        )

    def _seed_steps(self) -> Iterator[Step]:
        if isinstance(self.root, TiedStrata):
            reason = (
                "Runs on different problems have, or seem to have, one seed. So the test also "
                "had to "
                f"pass with the {self.root.seeds} seeds as the independent units."
            )
            yield Step(node="seeds", choice="clustered", reason=reason)


def problems_needed(comparisons: int, alpha: float) -> int:
    """The fewest problems on which a clean sweep is significant."""
    return math.ceil(1 + math.log2(comparisons / alpha))


def by_function(deltas: Mapping[str, float], functions: Mapping[str, str]) -> list[float]:
    grouped = defaultdict(list)
    for problem, delta in deltas.items():
        grouped[functions.get(problem, problem)].append(delta)
    return [sum(own) / len(own) for own in grouped.values()]


def with_new_problems(
    verdicts: Sequence[Overall],
    functions: Mapping[str, str],
    alpha: float,
    occasion: Occasion = "",
) -> tuple[Overall, ...]:
    """Whether each difference carries over. Here the problems are the sample, not the runs.

    A study stops when its deltas happen to lean one way, so only those of its first look count.
    """
    unstopped = [(x.basis.first_look or x).deltas for x in verdicts]
    samples = [np.array(by_function(deltas, functions)) for deltas in unstopped]
    p_values = holm([mean_flip_p(sample) for sample in samples]).tolist()
    found = []
    for x, sample, p_value in zip(verdicts, samples, p_values, strict=True):
        differs = x.verdict in ("better", "worse")
        carries = bool(differs and p_value <= alpha and sample.mean() * x.delta > 0)
        could_carry = len(sample) >= problems_needed(len(verdicts), alpha)
        x = x.on_basis(occasion=occasion, functions=len(sample), could_carry=could_carry)
        found.append(replace(x, new_problems_p=p_value, carries=carries))
    return tuple(found)
