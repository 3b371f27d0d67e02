"""The user's own measures: what runs gave to `problem.record`, and functions of a run."""

import json
import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, fields
from functools import cache
from numbers import Real
from pathlib import Path
from typing import Any, Self

import numpy as np

from eet_bench.measures.scoring import Measure, Need, Scorer
from eet_bench.model.errors import InputError, describe, nearest
from eet_bench.model.json import to_json
from eet_bench.model.runs import RunResult
from eet_bench.model.samples import Censored
from eet_bench.model.seeds import digest


@dataclass(frozen=True, slots=True, kw_only=True)
class Run:
    """One finished run, as a user's measure is given it. What a run lacks is None or empty."""

    value: float | None
    error: float | None
    optimum: float | None
    solution: Any
    front: Sequence[Sequence[float]]
    final_front: Sequence[Sequence[float]]
    trace: Sequence[tuple[int, float]]
    evaluations: int | None
    budget: float | None
    seconds: float
    cpu_seconds: float | None
    instance: str | int | None
    dimension: int | None
    recorded: Mapping[str, Any]

    @classmethod
    def of(cls, result: RunResult, scorer: Scorer) -> Self:
        optimum, value, solutions = scorer.optimum_of(result), result.value, list(result.solutions)
        return cls(
            value=value,
            error=None if value is None or optimum is None else scorer.error_of(value, result),
            optimum=optimum,
            solution=solutions if result.front else next(iter(solutions), None),
            front=result.front,
            final_front=result.final,
            trace=tuple(result.trace),
            evaluations=result.evaluations,
            budget=scorer.cutoff or (scorer.until or scorer.budget).on(result.instance).amount,
            seconds=result.seconds,
            cpu_seconds=result.cpu_seconds,
            instance=result.instance,
            dimension=result.dimension,
            recorded=recorded_values(result.recorded),
        )


class OwnValues:
    """What the user's functions gave for each run, kept so that a folder opens without them."""

    def __init__(self) -> None:
        self.by_input: dict[str, tuple[float, bool]] = {}  # With whether it is censored.

    def read(self, path: Path) -> None:
        with suppress(OSError, ValueError):  # The functions can still be asked.
            self.by_input |= json.loads(path.read_bytes())

    def measure(self, name: str, code: str, load: Callable[[], Any], where: str) -> Measure:
        """`code` is a hash of the function, which `load` gives."""
        loaded = cache(load)

        def score(result: RunResult, scorer: Scorer) -> float | Censored:
            run = Run.of(result, scorer)
            if (key := digest(name, code, to_json(run))) not in self.by_input:
                found = _called(loaded(), run, name, where)
                is_censored = isinstance(found, Censored)
                value = _as_number(found.time if is_censored else found, name, where)
                self.by_input[key] = to_json(value), is_censored
            value, is_censored = self.by_input[key]
            value = value if isinstance(value, bool) else float(value)
            return Censored(value) if is_censored else value

        return Measure(
            name=name, title=name, score=score, needs=Need.WHOLE_TRACE, direction="unstated"
        )


def recorded_measure(name: str, known: Iterable[str], where: str) -> Measure:
    """`known` are the names that it may be a misspelling of."""

    def score(result: RunResult, scorer: Scorer) -> float:
        if name not in (values := recorded_values(result.recorded)):
            meant = nearest(name, [*values, *known])
            fix = f"Let every algorithm call problem.record({name}=...), or choose another measure."
            what = f"'{name}' is no built-in measure, and a run did not record it."
            raise InputError(where, what, f"Did you mean '{meant}'?" if meant else fix)
        return _as_number(values[name], name, where)

    return Measure(name=name, title=name, score=score, needs=Need.WHOLE_RUN, direction="unstated")


def recorded_values(rows: Iterable[tuple[str, Any]]) -> dict[str, Any]:
    """Strict JSON has an infinity as text."""
    return {name: float(x) if x in ("inf", "-inf") else x for name, x in rows}


def _called(function: Callable[[Run], Any], run: Run, name: str, where: str) -> Any:
    try:
        return function(run)
    except Exception as error:
        has = ", ".join(x.name for x in fields(Run))
        fix = f"Correct it: the stored runs are reused. It is given one run, which has {has}."
        raise InputError(
            where, f"the measure {name} failed with {describe(error)}.", fix
        ) from error


def _as_number(value: Any, name: str, where: str) -> float:
    plain = (
        value.item() if isinstance(value, np.generic | np.ndarray) and value.size == 1 else value
    )
    if not isinstance(plain, Real) or math.isnan(plain):
        shown = "NaN or None" if value is None else f"{value!r:.60}"  # JSON has no NaN.
        fix = "It must be one number, or True or False. For a run that should rank last, give inf."
        raise InputError(where, f"the measure {name} is {shown} for a run.", fix)
    return plain if isinstance(plain, bool) else float(plain)
