"""The verdict on a whole suite, from the mean of its problems' deltas."""

import math
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import compress

import numpy as np
from scipy import special

from eet_bench.core.blindness import Blindness
from eet_bench.core.cautions import tiny_differences
from eet_bench.core.cliff import Dominance
from eet_bench.core.clusters import ClusterDuels
from eet_bench.core.exact import mean_flip_p
from eet_bench.core.failures import Failures
from eet_bench.core.multiplicity import benjamini_hochberg, holm
from eet_bench.core.policy import Policy
from eet_bench.core.recorder import Names
from eet_bench.core.samples import Samples, TiedStrata, tied_by_seeds, turned
from eet_bench.core.strata import Strata
from eet_bench.core.verdict import Significance, Verdict, agreeing, margin_in_words, wins_in_words
from eet_bench.model.layout import Printed
from eet_bench.model.numbers import (
    count,
    delta_range,
    delta_text,
    from_to,
    listing,
    p_text,
    shortened,
)
from eet_bench.model.steps import Step
from eet_bench.suite.gain import gain_in_words

_MOST_NAMED = 6
_BIASED_BY_STOPPING = (
    'Later runs are biased by each problem\'s stopping. To settle it, set question = "overall".'
)


@dataclass(frozen=True, slots=True)
class FirstLook:
    """The runs that were made whatever the results."""

    runs: int
    deltas: dict[str, float]  # By problem.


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
    differs_on: tuple[str, ...] = ()  # If equivalent: the problems on which the two clearly differ.
    sentence: str
    warnings: tuple[str, ...] = ()
    deltas: dict[str, float] = field(repr=False)  # By problem.
    trace: tuple[Step, ...] = field(repr=False)
    _is_blind: bool = field(default=False, repr=False)  # More runs would not settle it.
    # Its own words in `sentence`, and the same from either side, under other names.
    _words: str = field(default="", repr=False, compare=False)
    _retold: Callable[[str, Printed], str] | None = field(default=None, repr=False, compare=False)
    _first_look: FirstLook | None = field(default=None, repr=False)  # If there were later ones.

    def told(self, printed: Printed) -> str:
        """Return the sentence from the side of `a`, under these names."""
        if self._retold is None:
            return self.sentence
        return self.sentence.replace(self._words, self._retold(self.a, printed))

    @property
    def needs_runs(self) -> bool:
        return self.verdict == "inconclusive" and not self._is_blind

    @property
    def verdict_in_words(self) -> str:
        return "no net advantage" if self.differs_on else self.verdict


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
        self._failures = Failures.among(every)
        self._failures_differ = self._failures.differ(policy.alpha)

    @property
    def p_value(self) -> float:
        return self.root.p_value

    @property
    def has_fair_instances(self) -> bool:
        return True

    def first_deltas(self, runs: int) -> dict[str, float]:
        """Return each problem's delta, on the first so many runs alone."""
        return {problem: x.first(runs).strata.delta for problem, x in self._samples.items()}

    def p_values(self, *, far_tail: bool, adaptive: bool) -> tuple[float, float]:
        equivalence = self.root.equivalence_p(self.policy.overall_margin - self.blindness.share)
        return self.p_value, 1.0 if self._failures_differ else equivalence

    def cannot_tell(self, significance: Significance) -> bool:
        looks_alike = self.root.equivalence_p(self.policy.overall_margin)
        return looks_alike <= significance.equivalence_level and self._is_blind

    @property
    def _is_blind(self) -> bool:
        share, size = self.blindness.share, abs(self.root.delta)
        return share > 0 and size < self.policy.overall_margin <= size + share

    def bounds(self, tail: float) -> tuple[float, float]:
        """Return a lower and an upper bound of delta, each of which fails with this chance."""
        return self.root.interval(2 * tail)

    def verdict(self, significance: Significance) -> Verdict:
        if significance.equivalence_p <= self.policy.alpha:
            return "equivalent"
        if significance.p_value <= self.policy.alpha:
            return "better" if self.root.delta > 0 else "worse"
        return "inconclusive"

    def interval(self, significance: Significance) -> tuple[float, float]:
        low, high = self.root.interval(significance.level)
        if significance.p_value > self.policy.alpha:
            low, high = min(low, 0.0), max(high, 0.0)
        if self._failures_differ:
            return low, high
        return agreeing(
            (low, high),
            self.root,
            significance,
            self.verdict(significance),
            self.policy.overall_margin,
        )

    def conclude(
        self, significance: Significance, steps: Sequence[Step] = (), runs_are: str = ""
    ) -> Overall:
        """`runs_are` says which runs were used, if not all."""
        a, b, root, every = self.names.a, self.names.b, self.root, list(self._samples.values())
        verdict, interval = self.verdict(significance), self.interval(significance)
        differs, deltas = verdict in ("better", "worse"), self.deltas
        leads, trails = (sum(side * x > 0 for x in deltas.values()) for side in (1, -1))
        ties, sizes = len(deltas) - leads - trails, [n for x in every for n in x.sizes]
        figures = (
            f"mean delta {delta_text(root.delta)}, interval {delta_range(interval)}, p = "
            f"{p_text(significance.p_value)}, {runs_are}{from_to(min(sizes), max(sizes))} runs a "
            "problem"
        )
        if self._tunings:
            figures += f" over {self._tunings} tunings"
        if seen := sum(samples.instances for samples in every):
            figures += f", on {seen} instances in all"
        differs_on = self._clearly_different() if verdict == "equivalent" else []
        level = f", ties on {ties}" if ties else ""
        sentences = [
            f"{self._claim(significance, differs_on)} ({figures}).",
            self._where_they_differ(differs_on),
            f"Here {self.blindness}." if verdict == "inconclusive" and self._is_blind else "",
            f"{'In those runs, ' if runs_are else ''}{a} leads on {leads}{level} and trails on "
            f"{trails}.",
            gain_in_words(every, a, b, self.policy.noun) if differs else "",
            self._failures.in_words(a, b).strip(),
            _BIASED_BY_STOPPING if runs_are and verdict == "inconclusive" else "",
        ]
        return Overall(
            a=a,
            b=b,
            verdict=verdict,
            delta=root.delta,
            delta_ci=interval,
            p_value=significance.p_value,
            margin=self.policy.overall_margin,
            leads=leads,
            ties=ties,
            trails=trails,
            runs=max(sizes),
            differs_on=tuple(differs_on),
            sentence=(words := " ".join(filter(None, sentences))),
            _words=words,
            _retold=partial(self._retold, significance, runs_are, words),
            warnings=tuple(tiny_differences(every)) if differs else (),
            _is_blind=self._is_blind,
            deltas=deltas,
            trace=(*steps, *self._seed_steps()),
        )

    def _retold(
        self, significance: Significance, runs_are: str, words: str, first: str, printed: Printed
    ) -> str:
        a, b, is_turned = self.names.a, self.names.b, first != self.names.a
        if not is_turned and all(printed(x) == x for x in (a, b, *self._samples)):
            return words
        names = Names(printed(b), printed(a)) if is_turned else Names(printed(a), printed(b))
        samples = {printed(k): turned(x) if is_turned else x for k, x in self._samples.items()}
        return (
            SuiteAnalysis(names, samples, self.policy).conclude(significance, (), runs_are).sentence
        )

    def _claim(self, significance: Significance, differs_on: Sequence[str]) -> str:
        a, b, verdict = self.names.a, self.names.b, self.verdict(significance)
        where = (
            f"on these {len(self.deltas)} problems"
            if len(self.deltas) > 1
            else f"on {min(self.deltas)}"
        )
        if all(x.same_seed for x in self._samples.values()):
            where += ", on the same seed" + ("," if verdict == "inconclusive" else "")
        margin = margin_in_words(self.policy.overall_margin)
        if differs_on:
            return f"{a} has no net advantage over {b} {where}, within {margin}"
        if verdict == "equivalent":
            real = significance.p_value <= self.policy.alpha
            negligible = "; the difference is real but negligible" if real else ""
            return f"{a} is equivalent to {b} {where}, within {margin}{negligible}"
        if verdict == "inconclusive":
            return f"{a} against {b} {where} is inconclusive"
        wins = wins_in_words((1 + self.root.delta) / 2, self.root.tied)
        return f"{a} is {verdict} than {b} {where}: {wins}"

    def _clearly_different(self) -> list[str]:
        """With too few runs for any one problem to show it, the deltas may scatter too far."""
        telling = {name: x for name, x in self._samples.items() if x.cliff.tied < 1}
        if not telling:
            return []
        alpha, sizes = self.policy.alpha, np.abs([self.deltas[name] for name in telling])
        p_values = benjamini_hochberg([x.cliff.p_value for x in telling.values()], len(telling))
        clear = (p_values <= alpha) & (sizes >= self.policy.negligible)
        strata = [x.strata for x in telling.values()]
        usual = [float(x.weights**2 @ x.usual_variances) for x in strata]
        noise = np.maximum([x.cliff.variance for x in telling.values()], usual)
        if not clear.any() and special.chdtrc(len(sizes), (sizes**2 / noise).sum()) <= alpha:
            clear = (sizes == sizes.max()) & (sizes >= self.policy.margin)
        return list(compress(telling, clear))

    def _where_they_differ(self, problems: Sequence[str]) -> str:
        parts = [
            f"{name} is ahead on {listing(shortened(own, _MOST_NAMED))}"
            for name, side in ((self.names.a, 1), (self.names.b, -1))
            if (own := [x for x in problems if side * self.deltas[x] > 0])
        ]
        return f"But they clearly differ: {'; '.join(parts)}." if parts else ""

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
    opening: str = "Overall",
) -> tuple[Overall, ...]:
    """Whether each difference carries over. Here the problems are the sample, not the runs.

    A study stops when its deltas happen to lean one way, so only those of its first look count.
    """
    unstopped = [x._first_look.deltas if x._first_look else x.deltas for x in verdicts]
    samples = [np.array(by_function(deltas, functions)) for deltas in unstopped]
    p_values = holm([mean_flip_p(sample) for sample in samples]).tolist()
    found = []
    for x, sample, p_value in zip(verdicts, samples, p_values, strict=True):
        differs = x.verdict in ("better", "worse")
        carries = bool(differs and p_value <= alpha and sample.mean() * x.delta > 0)
        x = replace(x, new_problems_p=p_value, carries=carries, sentence=f"{opening}, {x.sentence}")
        if differs:
            could = len(sample) >= problems_needed(len(verdicts), alpha)
            x = replace(x, sentence=f"{x.sentence} {_on_new_problems(x, len(sample), could=could)}")
        found.append(x)
    return tuple(found)


def _on_new_problems(x: Overall, functions: int, *, could: bool) -> str:
    """`could` says whether there are enough functions for even a clean sweep to show it."""
    if functions == 1:
        return "The problems are of one family, so the difference is not shown to carry to others."
    figures, advice = f"p = {p_text(x.new_problems_p)}", ""
    figures += f", taking them as {count(functions, 'independent problem')}"
    if x._first_look:
        figures += f", from the first {x._first_look.runs} runs"
        if could and not x.carries:
            advice = " A confirmation (--confirm) tests that on more runs."
    claim = "carries" if x.carries else "is not shown to carry"
    return f"The difference {claim} to new problems like these ({figures}).{advice}"
