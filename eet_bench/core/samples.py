"""Two cleaned samples, and the views of them that tests share."""

import math
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, fields, replace
from functools import cached_property, lru_cache, wraps
from typing import Literal, TypeVar

import numpy as np
from scipy import special

from eet_bench.core.cliff import Cliff, Dominance
from eet_bench.core.cliff_paired import PairedCliff
from eet_bench.core.clusters import ClusterDuels
from eet_bench.core.duels import Duels, Rules
from eet_bench.core.strata import Strata, by_seed
from eet_bench.model.samples import Floats, Ints, Sample

K = TypeVar("K", bound=Hashable)
T = TypeVar("T")
Kind = Literal["real", "binary", "time_to_target"]


_SUSPICION = 0.1  # The level at which runs of one number are taken to have had one seed.


class UndefinedError(Exception):
    """Raise this in a plug-in whose statistic does not exist for the data. The next one is tried.

    The message completes "it was not run: ...".

    Example:
        >>> import eet_bench as eet
        >>> class Picky(eet.HypothesisTest):
        ...     name = "picky"
        ...     def run(self, samples):
        ...         raise eet.UndefinedError("there are too few runs")
        >>> eet.compare([1, 2, 3, 5], [6, 7, 8, 11], plugins=[Picky]).test.name
        'student_t'
    """


@dataclass(frozen=True, kw_only=True, eq=False)
class Samples:
    """The results of both algorithms, as a test, an effect size or a check is given them.

    Attributes:
        a: A's values in your units, as an array. A failed run is the worst infinity.
        b: B's values, likewise.
        sizes: The number of runs of each.
        finite: Whether all values are finite.
        maximize: Whether higher values are better.
        paired: Whether runs of the same number form pairs.
        kind: "real", "binary" or "time_to_target".

    Example:
        >>> import eet_bench as eet
        >>> few = eet.Precondition("under 4 runs", lambda facts: max(facts.samples.sizes) < 4)
        >>> plugin = lambda template: template.require("student_t", few)
        >>> eet.compare([1, 2, 3, 5], [6, 7, 8, 11], plugins=[plugin]).test.name
        'welch_t'
    """

    runs_a: Sample
    runs_b: Sample
    rules: Rules
    paired: bool = False
    kind: Kind = "real"
    clusters: int = 0  # If not 0, each sample is this many equal blocks of related runs.
    stratified: bool = False  # Runs duel within their instance, however they are paired.
    blind_at: float | None = None  # As in `Policy`.
    copies: int = 0  # The most runs of either that were left out, since they repeat others.

    @property
    def maximize(self) -> bool:
        return self.rules.maximize

    @cached_property
    def a(self) -> Floats:
        return _read_only(self.runs_a.scores(maximize=self.maximize))

    @cached_property
    def b(self) -> Floats:
        return _read_only(self.runs_b.scores(maximize=self.maximize))

    @property
    def sizes(self) -> tuple[int, int]:
        return len(self.runs_a), len(self.runs_b)

    @cached_property
    def finite(self) -> bool:
        return bool(np.isfinite(self.a).all() and np.isfinite(self.b).all())

    @cached_property
    def duels(self) -> Duels:
        """Every run of A against every run of B."""
        return Duels(self.runs_a, self.runs_b, self.rules)

    @cached_property
    def pair_outcomes(self) -> Ints:
        """For each pair: 1 if A wins, -1 if B wins, and 0 for a tie."""
        if len(self.runs_a) != len(self.runs_b):
            raise UndefinedError("the samples differ in size, so they cannot be pairs")
        return self.rules.pairwise(self.runs_a, self.runs_b)

    @cached_property
    def cliff(self) -> Dominance:
        """Cliff's delta, with its test and interval."""
        if self.clusters:
            return Cliff.of_clusters(self.cluster_duels)
        if self.repeats_instances or self.units < 2:
            return self.strata
        if self.paired or self.stratified:
            outcomes = self.pair_outcomes if self.paired else self._outcomes_by_instance
            return PairedCliff(int((outcomes > 0).sum()), int((outcomes < 0).sum()), len(outcomes))
        return Cliff.of_duels(self.duels)

    @cached_property
    def cluster_duels(self) -> ClusterDuels:
        a, b = self.runs_a, self.runs_b
        strata = zip(a.by_instance(), b.by_instance(), strict=True) if self.stratified else [(a, b)]
        return ClusterDuels.of((self.rules.matrix(*both) for both in strata), self.clusters)

    @cached_property
    def strata(self) -> Strata:
        """This problem's part in a mean over problems."""
        if self.stratified:
            return tied_by_seeds(Strata.of_instances(self.runs_a, self.runs_b, self.rules), [self])
        if self.paired:
            return Strata.of_pairs(self.pair_outcomes, self.cliff.tied)
        if self.runs_a.shares_seeds_with(self.runs_b) or self.units < 2:
            return Strata.of_instances(*self.in_strata, self.rules)
        return Strata.one(self.cliff.delta, self.cliff.variance, self.cliff.tied, *self.sizes)

    @property
    def in_strata(self) -> tuple[Sample, Sample]:
        """Both samples, with runs that are compared with each other on one "instance"."""
        a, b = self.runs_a, self.runs_b
        if self.stratified:
            return a, b
        a, b = (replace(x, instances=np.arange(len(x)) * self.paired) for x in (a, b))
        return a, b

    @property
    def same_seed(self) -> bool:
        """Whether each run is compared only with one that had its seed."""
        if not self.runs_a.shares_seeds_with(self.runs_b):
            return False
        a, b = self.in_strata
        assert a.instances is not None
        is_one_each = len(a) == len(b) == len(np.unique(a.instances))
        return is_one_each and set(by_seed(a, b)[0].tolist()) == set(by_seed(a, b)[1].tolist())

    @property
    def instances(self) -> int:
        """On how many there are runs. 0 if the problem does not have several."""
        return 0 if self.runs_a.instances is None else len(np.unique(self.runs_a.instances))

    @property
    def repeats_instances(self) -> bool:
        """If not, duels within instances are just pairs."""
        return self.stratified and max(self.sizes) > self.instances

    @property
    def is_balanced(self) -> bool:
        """Whether A and B have equally many runs on each instance."""
        a, b = self.runs_a.instances, self.runs_b.instances
        return a is None or b is None or np.array_equal(np.sort(a), np.sort(b))

    @property
    def units(self) -> int:
        """The independent results of the smaller sample."""
        return self.clusters or min(self.sizes)

    def first(self, runs: int) -> "Samples":
        """The same, cut to the earliest runs.

        Args:
            runs: How many of each to keep.
        """
        a, b = self.runs_a.first(runs), self.runs_b.first(runs)
        if self.stratified:
            a, b = on_shared_instances(a, b)
        return replace(self, runs_a=a, runs_b=b)

    @property
    def _outcomes_by_instance(self) -> Ints:
        wins, losses = self.rules.tally_by_instance(self.runs_a, self.runs_b)
        return wins - losses

    @cached_property
    def merits(self) -> tuple[Floats, Floats]:
        """Both samples, higher being better, moved and scaled together so that moments exist."""
        if not self.finite:
            raise UndefinedError("some runs failed or are infinite, so there is no mean")
        pooled = standardize(np.concatenate([self.a, self.b])) * (1 if self.maximize else -1)
        return pooled[: len(self.a)], pooled[len(self.a) :]

    @cached_property
    def gains(self) -> Floats:
        """A's advantage in each pair, in the user's units, with rounding error taken out."""
        outcomes = self.pair_outcomes
        with np.errstate(all="ignore"):
            gaps = np.abs(self.a - self.b)
            noise = 4 * np.finfo(float).eps * np.maximum(np.abs(self.a), np.abs(self.b))
            gaps = np.where(outcomes == 0, 0.0, np.where(np.isnan(gaps), np.inf, gaps))
            # 0.3 - 0.1 and 0.4 - 0.2 are the same gap, though not the same float.
            order = np.argsort(gaps)
            gaps, noise = gaps[order], np.where(np.isfinite(noise), noise, 0)[order]
            same = (np.diff(gaps) <= np.maximum(noise[1:], noise[:-1])) & (gaps[:-1] > 0)
        first = np.maximum.accumulate(np.where(np.r_[False, same], 0, np.arange(len(gaps))))
        merged = np.empty_like(gaps)
        merged[order] = gaps[first]
        return _read_only(merged * outcomes)


def with_copies_counted_once(samples: Samples) -> Samples:
    """Return them without the runs that only repeat others. What is left forms no pairs."""
    a, b = samples.runs_a.without_copies, samples.runs_b.without_copies
    copies = max(len(samples.runs_a) - len(a), len(samples.runs_b) - len(b))
    return replace(samples, runs_a=a, runs_b=b, paired=False, copies=copies) if copies else samples


def turned(samples: Samples) -> Samples:
    return replace(samples, runs_a=samples.runs_b, runs_b=samples.runs_a)


def on_shared_instances(a: Sample, b: Sample) -> tuple[Sample, Sample]:
    assert a.instances is not None
    assert b.instances is not None
    return a[np.isin(a.instances, b.instances)], b[np.isin(b.instances, a.instances)]


def per_sample(function: Callable[[Floats, K], T]) -> Callable[[Floats, K], T]:
    """Remembers results for small samples: in a suite, each is part of many comparisons."""

    @lru_cache(maxsize=512)
    def by_content(content: bytes, key: K) -> T:
        return function(np.frombuffer(content), key)

    @wraps(function)
    def remembering(values: Floats, key: K) -> T:
        return by_content(values.tobytes(), key) if len(values) <= 1000 else function(values, key)

    return remembering


def standardize(values: Floats) -> Floats:
    """Finite values centred and brought near 1. Powers of two, so that scaling is exact."""
    scaled = to_unit_scale(values)
    return to_unit_scale(scaled - np.partition(scaled, len(scaled) // 2)[len(scaled) // 2])


def to_unit_scale(values: Floats) -> Floats:
    return np.asarray(np.ldexp(values, -np.frexp(np.abs(values).max())[1]))


def varies(values: Floats) -> bool:
    return bool(values.min() < values.max())


def _read_only(values: Floats) -> Floats:
    values.flags.writeable = False
    return values


@dataclass(frozen=True, kw_only=True, eq=False)
class TiedStrata(Strata):
    """The test must also pass with the seeds as the independent units."""

    seeds: int
    variance_by_seed: float

    def _one_sided_p(self, hypothesis: float) -> float:
        statistic = abs(hypothesis - self.delta) / math.sqrt(self.variance_by_seed)
        by_seed = float(special.stdtr(self.seeds - 1, -statistic))
        return max(super()._one_sided_p(hypothesis), by_seed)

    def _bound(self, tail: float, side: int) -> float:
        gap = -float(special.stdtrit(self.seeds - 1, tail)) * math.sqrt(self.variance_by_seed)
        return side * min(max(side * super()._bound(tail, side), side * self.delta + gap), 1.0)


def tied_by_seeds(strata: Strata, every: Sequence["Samples"], *, guess: bool = False) -> Strata:
    """`strata` are those of these problems. To `guess` is to suspect the runs' order of it."""
    known = all(x.runs_a.seeds is not None and x.runs_b.seeds is not None for x in every)
    if not (known or guess):
        return strata
    pulls, places = [], []
    for problem, samples in enumerate(every):
        a, b = samples.in_strata
        for own, rivals, side in ((a, b, 1), (b, a, -1)):
            own_seeds = own.seeds if known else np.arange(len(own), dtype=float)
            assert own_seeds is not None
            assert own.instances is not None
            pulls.append(side * _pulls(samples.rules.duel_scores(own, rivals), own.instances))
            strata_of = own.instances if samples.stratified else np.zeros(len(own), np.int64)
            places.append(np.column_stack([np.full(len(own), problem), strata_of, own_seeds]))
    runs = np.concatenate(places)  # A row for each: its problem, its instance and its seed.
    distinct, first, of_run = np.unique(runs[:, 2], return_index=True, return_inverse=True)
    if (size := len(distinct)) < 2 or (runs[:, :2] == runs[first[of_run], :2]).all():
        return strata
    totals = np.bincount(of_run, np.concatenate(pulls)) / len(every)
    variance = float(totals @ totals) * size / (size - 1)
    excess = special.chdtri(size - 1, _SUSPICION) / (size - 1)
    if variance <= (0 if known else excess * strata.variance):
        return strata
    arrays = {x.name: getattr(strata, x.name) for x in fields(Strata)}
    return TiedStrata(**arrays, seeds=size, variance_by_seed=variance)


def _pulls(scores: Floats, instances: Ints) -> Floats:
    """How far each run moves its problem's delta from where it would otherwise be."""
    groups = np.unique(instances, return_inverse=True)[1]
    sizes = np.bincount(groups)
    means = np.bincount(groups, scores) / sizes
    # A lone run shows nothing beside itself. Its rival stands for the other half of that duel.
    apart = np.where(sizes[groups] > 1, scores - means[groups], (scores - means.mean()) / 2)
    return np.asarray(apart / sizes[groups] / len(sizes))
