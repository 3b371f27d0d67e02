"""A problem as the harness sees it, whatever its origin."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal

import numpy as np

from eet_bench.model.extremes import highest, lowest
from eet_bench.model.samples import Bools, Floats, Solutions

Encoding = Literal["real", "integer", "binary", "permutation", "own"]

_EQUALITY_SLACK = 1e-4  # pymoo's, and the CEC competitions'.
_CENTRAL = 0.02  # Of the range, on each side of its middle.
_BOUND_SLACK = 1e-12  # Of the range: normalising and back can land a rounding error outside.


@dataclass(frozen=True, kw_only=True, eq=False)
class Objective:
    # Returns pymoo's outputs by name: "F", and "G" (<= 0) and "H" (= 0) if constrained.
    evaluate: Callable[[Solutions], dict[str, Any]]
    # Optional, for one unconstrained objective: a quicker way to the value of one solution.
    evaluate_one: Callable[[list[float]], Any] | None = None
    n_var: int
    lower: Floats | None
    upper: Floats | None
    encoding: Encoding | Literal["mixed"] = "real"
    n_obj: int = 1
    n_ieq_constr: int = 0
    n_eq_constr: int = 0
    maximize: bool = False
    optimum: float | None = None
    best_solution: Floats | None = None
    observed: Callable[[], dict[str, Any]] = dict  # Fields of the run's result that it fills in.
    original: object = None  # Operators may read its attributes, such as a table of distances.

    def __post_init__(self) -> None:
        if self.encoding == "integer" and self.lower is not None and self.upper is not None:
            # Or a value within the bounds could be rounded to one outside them.
            object.__setattr__(self, "lower", np.ceil(self.lower) + 0.0)
            object.__setattr__(self, "upper", np.floor(self.upper))

    def appraise(self, solutions: Solutions) -> Floats:
        """Return a row for each: its values, then its violation. That is infinite if illegal."""
        decoded, legal = self.decode(solutions)
        outputs = self.evaluate(decoded.copy())
        values = np.array(outputs["F"], dtype=float).reshape(-1, self.n_obj)
        violations = self.violations(outputs, len(values))
        if legal is not None:
            violations[~legal] = np.inf
        return np.column_stack([values, violations])

    def violations(self, outputs: dict[str, Any], rows: int) -> Floats:
        total = np.zeros(rows)
        if self.n_ieq_constr:
            total += np.maximum(np.reshape(outputs["G"], (rows, -1)), 0).sum(axis=1)
        if self.n_eq_constr:
            excess = np.abs(np.reshape(outputs["H"], (rows, -1))) - _EQUALITY_SLACK
            total += np.maximum(excess, 0).sum(axis=1)
        return total

    def decode(self, solutions: Solutions) -> tuple[Solutions, Bools | None]:
        """The solutions as the objective takes them, and which are legal, or None if all are."""
        if solutions.dtype.hasobject:  # Mixed or structured variables, which only the user knows.
            return solutions, None
        if self.encoding == "permutation":
            legal: Any = (np.sort(solutions, axis=1) == np.arange(self.n_var)).all(axis=1)
            return np.where(legal[:, None], solutions, np.arange(self.n_var)).astype(int), legal
        if self.encoding == "real" and self.surely_holds(solutions):
            return solutions, None
        legal = np.isfinite(solutions).all(axis=1)
        if self.encoding != "real" and solutions.dtype.kind == "f":
            solutions = np.rint(np.where(legal[:, None], solutions, 0)).astype(int)
        if self.lower is not None and self.upper is not None:
            slack = _BOUND_SLACK * (self.upper - self.lower)
            inside = (solutions >= self.lower - slack) & (solutions <= self.upper + slack)
            legal = legal & inside.all(axis=1)
        return solutions, np.asarray(legal)

    def surely_holds(self, solutions: Solutions) -> bool:
        """A quick way to know that all is well: no value is outside the narrowest bounds."""
        low, high = self.narrowest
        return bool(solutions.size and low <= lowest(solutions) and highest(solutions) <= high)

    @cached_property
    def narrowest(self) -> tuple[float, float]:
        largest = np.finfo(float).max
        if self.lower is None or self.upper is None:
            return -largest, largest
        return float(max(self.lower.max(), -largest)), float(min(self.upper.min(), largest))


def is_central(solution: Floats, bounds: Sequence[Sequence[float]]) -> bool:
    """`bounds` are the lower and the upper ones, or one of each for all."""
    lower, upper = np.array(bounds)
    return bool((np.abs(solution - (lower + upper) / 2) <= _CENTRAL * (upper - lower)).all())


def as_rows(solutions: Sequence[Any]) -> Solutions:
    """Return solutions of the user's own representation, which numpy must not look into."""
    return np.fromiter(solutions, dtype=object, count=len(solutions))


def attribute_of(built: object, name: str) -> Any:
    """Return None if a problem, as it was built, has no such attribute."""
    owners = (built.original, built) if isinstance(built, Objective) else (built,)
    value = next((x for owner in owners if (x := getattr(owner, name, None)) is not None), None)
    value = value.item() if isinstance(value, np.generic) else value
    is_unknown = name == "n_var" and value == -1
    return value if isinstance(value, int | float | str) and not is_unknown else None


def of_permutations(
    size: int, costs: Callable[[Solutions], dict[str, Any]], original: object
) -> Objective:
    return Objective(
        evaluate=costs,
        n_var=size,
        lower=np.zeros(size),
        upper=np.full(size, size - 1.0),
        encoding="permutation",
        original=original,
    )
