"""Results of runs as arrays, ready for ranking."""

import math
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal, Self

import numpy as np
from numpy.typing import NDArray

from eet_bench.model.numbers import count

_NUMBER = re.compile(r"(\d*)(?:[.,](\d*))?([ed][-+]?\d+)?(%?)$")
_ALL_DIGITS = 15
_SIGN_OF_ROUNDING = 3  # Digits. Numbers such as 0.5 and 0.25 are likely to be exact.
_VALUES_READ = 500


Floats = NDArray[np.float64]
Ints = NDArray[np.int64]
Bools = NDArray[np.bool_]
Solutions = NDArray[Any]  # A row each.
Average = Literal["median", "mean"]


@dataclass(frozen=True, slots=True)
class Precision:
    digits: float = math.inf  # Significant ones.
    decimals: float = math.inf
    is_doubtful: bool = False  # The values may be exact, so no others are rounded to match them.

    @classmethod
    def of(cls, cells: Iterable[object]) -> "Precision":
        """The finest among them. Whole numbers, such as 100 and 100.0, show no rounding."""
        printed, is_rounded = set[tuple[int, float]](), False
        for text in (str(cell).strip().lower().lstrip("+-\u2212") for cell in cells):
            if number := _NUMBER.match(text):
                whole, fraction, exponent, percent = number.groups("")
                digits = len((whole + fraction).lstrip("0")) or len(fraction) + 1
                if digits >= _ALL_DIGITS:
                    return cls()
                printed.add((digits, math.inf if exponent else len(fraction) + 2 * len(percent)))
                is_rounded |= fraction not in ("", "0") or bool(fraction and exponent)
        if not is_rounded:
            return cls()
        digits = max(printed)[0]
        decimals = max(places for _, places in printed)
        point_floats = sum(own == digits for own, _ in printed) > 1  # As in 1.98992 and 0.994959.
        return (
            cls(digits=digits) if point_floats or math.isinf(decimals) else cls(decimals=decimals)
        )

    @classmethod
    def of_values(
        cls, values: "Floats", texts: Mapping[float, object] | None = None
    ) -> "Precision":
        """From how they were printed, where `texts` has that, or else from the numbers alone."""
        some = values[:: -(-len(values) // _VALUES_READ) or 1].tolist()
        found = cls.of((texts or {}).get(x, x) for x in some)
        if found == cls() or texts:
            return found
        if not cls(digits=_SIGN_OF_ROUNDING - 1).holds(some):
            return found
        # Rounding may have swallowed the whole spread. Halves and quarters are likely to be exact.
        is_flat = len(set(some)) <= 2 and any(4 * x % 1 for x in some)
        return replace(found, is_doubtful=True) if is_flat else cls()

    def holds(self, values: Sequence[float]) -> bool:
        return np.array_equal(self.rounded(np.array(values)), values, equal_nan=True)

    def steps(self, values: "Floats") -> "Floats":
        """The gap between the numbers that can be printed, near each of these."""
        with np.errstate(all="ignore"):
            by_digits = 10 ** (np.floor(np.log10(np.abs(values))) + 1 - self.digits)
        return np.asarray(np.fmax(by_digits, 10.0**-self.decimals))

    def rounded(self, values: "Floats") -> "Floats":
        def nearest(value: float) -> float:
            if not value or not math.isfinite(value):
                return value
            places = min(self.decimals, self.digits - 1 - math.floor(math.log10(abs(value))))
            try:
                return round(value, int(places))
            except OverflowError:  # Just under the largest float.
                return value

        return np.array([*map(nearest, values.tolist())])

    def __str__(self) -> str:
        if math.isfinite(self.decimals):
            return count(int(self.decimals), "decimal")
        return count(int(self.digits), "significant digit")


def with_ties_restored(samples: Sequence["Sample"]) -> tuple[list["Sample"], list[Precision]]:
    """A value that a coarser sample would print as one of its own becomes that one.

    Rounding the others too would change no comparison with that sample, and would only lose digits.
    Also returns the precisions that changed a value.
    """
    restored, used = list(samples), []
    for coarse in dict.fromkeys(x.precision for x in samples):
        if coarse is None or coarse == Precision() or coarse.is_doubtful:
            continue
        theirs = np.concatenate([x.values for x in samples if x.precision == coarse])
        for at in (at for at, own in enumerate(samples) if own.precision != coarse):
            values = restored[at].values
            rounded = coarse.rounded(values)
            if (ties := np.isin(rounded, theirs) & (rounded != values)).any():
                restored[at] = replace(restored[at], values=np.where(ties, rounded, values))
                used.append(coarse)
    return restored, used


@dataclass(frozen=True, slots=True)
class Censored:
    """The result of a run that stopped before it reached its target.

    Args:
        time: The evaluations or seconds after which it stopped.

    Example:
        >>> import eet_bench as eet
        >>> eet.compare([310, 450, 290, 600, 380], [700, *[eet.Censored(1000)] * 4]).test.name
        'log_rank'
    """

    time: float


@dataclass(frozen=True, slots=True, eq=False)
class Sample:
    """One algorithm's results on one problem, in the user's units. NaN is a missing value."""

    values: Floats
    violations: Floats  # 0 if feasible; infinite for a failed run, which so ranks last.
    censored: Bools
    boolean: bool = False  # The values were given as True and False.
    instances: Ints | None = None  # Of each run, numbered from 0, if the problem has several.
    seeds: Floats | None = None  # Of each run, where runs may share them.
    precision: Precision | None = None  # If None, only the values can tell how they were rounded.
    copies: Bools | None = None  # The runs that only repeat an earlier one, if there are any.
    is_fixed: bool = False  # Its runs were all there before the study began.

    @classmethod
    def of(cls, values: Floats, *, boolean: bool = False) -> Self:
        return cls(values, np.zeros(len(values)), np.zeros(len(values), dtype=bool), boolean)

    @classmethod
    def join(cls, *parts: "Sample") -> Self:
        instances = [part.instances for part in parts if part.instances is not None]
        seeds = [part.seeds for part in parts if part.seeds is not None]
        precisions = {part.precision for part in parts}
        copies = None
        if any(x.copies is not None for x in parts):
            marks = [np.zeros(len(x), dtype=bool) if x.copies is None else x.copies for x in parts]
            copies = np.concatenate(marks)
        return cls(
            np.concatenate([part.values for part in parts]),
            np.concatenate([part.violations for part in parts]),
            np.concatenate([part.censored for part in parts]),
            all(part.boolean for part in parts),
            np.concatenate(instances) if len(instances) == len(parts) else None,
            np.concatenate(seeds) if len(seeds) == len(parts) else None,
            precisions.pop() if len(precisions) == 1 else None,
            copies,
        )

    def __len__(self) -> int:
        return len(self.values)

    def __getitem__(self, index: slice | Bools | Ints) -> "Sample":
        return Sample(
            self.values[index],
            self.violations[index],
            self.censored[index],
            self.boolean,
            None if self.instances is None else self.instances[index],
            None if self.seeds is None else self.seeds[index],
            self.precision,
            None if self.copies is None else self.copies[index],
            self.is_fixed,
        )

    def first(self, runs: int) -> "Sample":
        """Return it as it was at the look after so many runs."""
        return self if self.is_fixed else self[:runs]

    @property
    def without_copies(self) -> "Sample":
        return self if self.copies is None else replace(self[~self.copies], copies=None)

    def by_instance(self) -> list["Sample"]:
        """In order of instance, with the runs of each in their own order."""
        if self.instances is None:
            return [self]
        order = np.argsort(self.instances, kind="stable")
        return [
            self[x] for x in np.split(order, np.flatnonzero(np.diff(self.instances[order])) + 1)
        ]

    @property
    def weights(self) -> Floats | None:
        """Each run's share of an average in which instances count equally. None if runs do too."""
        if self.instances is None:
            return None
        _, places, runs = np.unique(self.instances, return_inverse=True, return_counts=True)
        return None if len(set(runs.tolist())) < 2 else np.asarray(1 / (runs[places] * len(runs)))

    def shares_seeds_with(self, other: "Sample") -> bool:
        if self.seeds is None or other.seeds is None:
            return False
        return bool(np.isin(self.seeds, other.seeds).any())

    @property
    def missing(self) -> Bools:
        return np.asarray(np.isnan(self.values) & (self.violations == 0))

    @property
    def failures(self) -> int:
        return int(np.isinf(self.violations).sum())

    @property
    def has_finished_runs(self) -> bool:
        return self.failures < len(self)

    def floored(self, floor: float) -> "Sample":
        return replace(self, values=floored(self.values, floor))

    def with_failures_as_misses(self, *, maximize: bool) -> "Sample":
        """Among truth values, a run that failed is simply no success."""
        if not (self.boolean and self.violations.any()):
            return self
        values = np.where(self.violations > 0, float(not maximize), self.values)
        return replace(self, values=values, violations=np.zeros(len(self)))

    def scores(self, *, maximize: bool) -> Floats:
        """The values, with failed and infeasible runs at the worst infinity."""
        return np.where(self.violations > 0, -np.inf if maximize else np.inf, self.values)


def quantile(values: Floats, share: float, weights: Floats | None = None) -> float:
    """R's default quantile. numpy's gives NaN next to an infinite value."""
    ordered = np.sort(values)
    position = share * (len(ordered) - 1)
    if weights is not None:  # Where their sum passes the share; between two, if it meets it.
        sums = weights[np.argsort(values)].cumsum()
        position = float(np.searchsorted(sums, [share - 1e-9, share + 1e-9]).mean())
    low, high = float(ordered[int(position)]), float(ordered[int(np.ceil(position))])
    if low == high or np.isinf(high):
        return high
    weight = position % 1
    return low if np.isinf(low) else (1 - weight) * low + weight * high


def floored(errors: Floats, floor: float) -> Floats:
    """Return the errors, with those no larger than `floor` as 0."""
    return np.where(np.abs(errors) <= floor, 0.0, errors)
