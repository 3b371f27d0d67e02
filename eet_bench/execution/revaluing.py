"""Evaluates a run's best solutions again, on a problem that is built for the purpose."""

import time
from dataclasses import dataclass, replace
from typing import Self, cast

import numpy as np

from eet_bench.execution.loaded_code import Problem
from eet_bench.model.runs import RunResult, RunSpec
from eet_bench.model.samples import Bools, Floats, Solutions
from eet_bench.problems.objective import Objective, as_rows

# Shares of a value: what rounding changes, and what single precision or an inner solver may.
_ROUNDING, _ROUGHLY = 1e-9, 1e-5
_LAST_DIGITS, _LAST_SINGLE_DIGITS = 1e-14, 1e-7  # Of a solution, by which it is nudged.
_PLAINLY = 1e-3  # No nudge of the last digits moves a value so far, unless it is noisy or steps.
_LEAST_VALUE, _LEAST_VIOLATION = 1e-12, 1e-8
_NUDGES, _LEAST_REPEATS = 8, 3
_SCALARS = int, float, str


@dataclass(frozen=True, slots=True, kw_only=True)
class Claim:
    """What a run says of its solutions."""

    spec: RunSpec
    solutions: Solutions
    outcomes: Floats  # As from `Objective.appraise`. NaN where it says nothing.
    optimum: float | None
    evaluations: int
    seconds: float

    @classmethod
    def of(cls, spec: RunSpec, result: RunResult, most_points: int | None) -> Self | None:
        """Return None if it has no solution that its stored form gives back whole."""
        stored = list(result.solutions)
        if (
            result.failed
            or result.refereed == "averaged"
            or not stored
            or not all(map(_is_plain, stored))
        ):
            return None
        solutions = as_rows(stored)
        values = result.front or [[np.nan if result.value is None else result.value]]
        outcomes = np.column_stack([values, np.full(len(values), result.violation)])
        step = -(-len(solutions) // (most_points or len(solutions)))
        return cls(
            spec=spec,
            solutions=solutions[::step],
            outcomes=outcomes[::step],
            optimum=result.optimum,
            evaluations=result.evaluations or 1,
            seconds=result.seconds,
        )


@dataclass(frozen=True, slots=True, kw_only=True)
class Revaluation:
    outcomes: Floats
    difference: str = ""  # From the claim, as a phrase.
    is_made: bool = True  # If not, the stored form was not what the problem takes.
    varies: bool = False  # Only looked at if there is a difference.

    def differs_from(self, other: "Revaluation") -> bool:
        return bool(_differ(self.outcomes, other.outcomes, _ROUGHLY).any())


def _is_plain(solution: object) -> bool:
    """Say whether JSON gives it back as it was: lists of numbers, or named mixed variables."""
    if isinstance(solution, dict):
        return all(isinstance(x, _SCALARS) for x in solution.values())
    return isinstance(solution, list) and all(
        isinstance(x, int | float) or (isinstance(x, list) and _is_plain(x)) for x in solution
    )


def revalue_all(problem: Problem, claims: list[Claim], seconds: float) -> list[Revaluation]:
    """Take the claims in their order, for as long as `seconds` allows."""
    deadline, revalued = time.process_time() + seconds, []
    built: dict[int, Objective] = {}  # Building may cost far more than an evaluation.
    for claim in claims:
        if (instance := problem.instance_of(claim.spec.run)) not in built:
            built[instance] = problem.built_for(claim.spec)
        revalued.append(
            _agreement(built[instance], claim) or _revalue(problem.built_for(claim.spec), claim)
        )
        if time.process_time() > deadline:
            break
    return revalued


def _agreement(objective: Objective, claim: Claim) -> Revaluation | None:
    """Return None unless the claim plainly holds."""
    if (solutions := _as_taken_by(objective, claim.solutions)) is None:
        return Revaluation(outcomes=claim.outcomes, is_made=False)
    found = objective.appraise(solutions)
    is_comparable = found.shape == claim.outcomes.shape and claim.optimum == objective.optimum
    if is_comparable and not _differ(claim.outcomes, found, _ROUNDING).any():
        return Revaluation(outcomes=found)
    return None


def _as_taken_by(objective: Objective, stored: Solutions) -> Solutions | None:
    """Return None if the stored form may have lost something that the problem needs."""
    if isinstance(stored[0], dict):
        variables = getattr(objective.original, "vars", None) or {}
        options = (x for each in variables.values() for x in getattr(each, "options", ()))
        return stored if variables and all(isinstance(x, _SCALARS) for x in options) else None
    if objective.encoding == "own":
        return stored
    has_objects = any(isinstance(x, list) for x in stored[0][:1])  # In pymoo's way.
    return None if has_objects else np.array(stored.tolist())


def _revalue(objective: Objective, claim: Claim) -> Revaluation:
    claim = replace(claim, solutions=cast("Solutions", _as_taken_by(objective, claim.solutions)))
    found = objective.appraise(claim.solutions)
    said = claim.outcomes
    if said.shape != found.shape:  # An infeasible run of several objectives has only a violation.
        said = np.column_stack([np.full(found[:, 1:].shape, np.nan), said[:, -1]])
    if _differ(said, found, _ROUGHLY).any():
        if _varies(objective, claim, found):
            return Revaluation(outcomes=found, difference="its value varies", varies=True)
        nudged = _nudged(objective, claim.solutions, _LAST_SINGLE_DIGITS)
        with np.errstate(
            invalid="ignore"
        ):  # Near an optimum or a step, rounding is no small share.
            sway = 2 * np.nan_to_num(np.abs(nudged - found), posinf=0).max(axis=0)
        wrong = _differ(said, found, _ROUGHLY, sway)
        for row, column in np.argwhere(wrong)[:1]:
            what = "violation" if column == found.shape[1] - 1 else "value"
            old, new = said[row, column], found[row, column]
            now = "is not legal" if new == np.inf and what == "violation" else f"has {new:.12g}"
            return Revaluation(
                outcomes=found, difference=f"its solution had the {what} {old:.12g}, and now {now}"
            )
    optima = np.array([[claim.optimum, 0], [objective.optimum, 0]], dtype=float)
    if _differ(optima[:1], optima[1:], _ROUNDING).any():
        difference = f"the optimum was {claim.optimum}, and is now {objective.optimum}"
        return Revaluation(outcomes=found, difference=difference)
    return Revaluation(outcomes=found)


def _differ(said: Floats, found: Floats, share: float, sway: Floats | float = 0.0) -> Bools:
    least = [*[_LEAST_VALUE] * (said.shape[1] - 1), _LEAST_VIOLATION]
    is_close = np.isclose(found, said, rtol=share, atol=np.add(least, sway))
    return np.asarray(~is_close & ~np.isnan(said))


def _varies(objective: Objective, claim: Claim, found: Floats) -> bool:
    solution, first = claim.solutions[:1], found[:1]
    # Noise may be seeded for each batch, or lie behind a cache.
    in_a_batch = objective.appraise(solution.repeat(_NUDGES, axis=0))
    for outcomes in (in_a_batch, _nudged(objective, solution, _LAST_DIGITS)[:, 0]):
        values = np.sort(outcomes[:, :1], axis=0)
        if (~np.isclose(values[:-1], values[1:], _PLAINLY, _PLAINLY)).sum() > _NUDGES / 2:
            return True
    # Rare noise, or a problem that moves, may take as many evaluations as the run had.
    deadline = time.monotonic() + 2 * claim.seconds + 1
    for repeat in range(3 * claim.evaluations):
        if _differ(first, objective.appraise(solution), _ROUNDING).any():
            return True
        if repeat >= _LEAST_REPEATS and time.monotonic() > deadline:
            break
    return False


def _nudged(objective: Objective, solutions: Solutions, share: float) -> Floats:
    """Return their outcomes after each of several tiny moves."""
    if objective.encoding != "real":
        return np.array([objective.appraise(solutions) for _ in range(_NUDGES)])
    rng, size = np.random.default_rng(0), share * np.maximum(np.abs(solutions), 1.0)
    moves = (size * rng.uniform(-1, 1, size.shape) for _ in range(_NUDGES))
    return np.array([objective.appraise(solutions + x) for x in moves])
