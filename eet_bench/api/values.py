"""A Python caller's results as a sample, and the names of two samples."""

import math
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np

from eet_bench.model.errors import InputError
from eet_bench.model.samples import Censored, Sample
from eet_bench.readers.names import direction_of
from eet_bench.readers.results import Results, Runs

_FIX = "Give a flat sequence of numbers, one for each run. None or NaN is a missing run."


def as_sample(values: Any, name: str) -> Sample:
    """Always a copy, so that the caller's data are never changed."""
    where = f"eet.compare, sample {name}"
    if isinstance(values, str | bytes | Mapping | set) or not isinstance(values, Iterable):
        fix = (
            "For files, use eet.compare(eet.read(first, second))."
            if isinstance(values, str)
            else _FIX
        )
        raise InputError(where, f"it is a {type(values).__name__}, not a sequence of results.", fix)
    if np.ma.isMaskedArray(values):
        values = np.ma.filled(values.astype(float), np.nan)
    items = values if hasattr(values, "__array__") else list(values)
    try:
        array = np.asarray(items)
    except ValueError:
        raise InputError(where, "it holds sequences, not numbers.", _FIX) from None
    if array.ndim != 1 and not (array.ndim == 2 and array.shape[1] == 1):
        raise InputError(where, f"it has the shape {array.shape}.", _FIX)
    if array.dtype.kind in "biuf":
        return Sample.of(array.ravel().astype(float), boolean=array.dtype.kind == "b")
    items = np.asarray(items, dtype=object).ravel().tolist()
    numbers = np.array([_number(item, f"{where}, position {i}") for i, item in enumerate(items)])
    present = [item for item, number in zip(items, numbers, strict=True) if not math.isnan(number)]
    return Sample(
        numbers,
        np.zeros(len(items)),
        np.array([isinstance(item, Censored) for item in items], dtype=bool),
        all(isinstance(item, bool | np.bool_) for item in present),
    )


def _number(item: Any, where: str) -> float:
    if item is None or type(item).__name__ == "NAType":
        return math.nan
    try:
        if not isinstance(item, str | bytes):
            return float(item.time if isinstance(item, Censored) else item)
    except (TypeError, OverflowError):
        pass
    raise InputError(where, f"{item!r:.40} is not a number.", _FIX)


def two_names(names: Sequence[str], caller: str) -> tuple[str, str]:
    if not isinstance(names, list | tuple) or len(names) != 2 or names[0] == names[1]:
        raise InputError(caller, f"names cannot be {names!r}.", "Give two different names.")
    return str(names[0]), str(names[1])


def two_samples(a: Any, b: Any, names: Sequence[str] | None, caller: str) -> Results:
    """Two Series of unlike names are called after them. One name is that of the measure."""
    labels = [x if isinstance(x := getattr(sample, "name", ""), str) else "" for sample in (a, b)]
    are_names = all(labels) and labels[0] != labels[1]
    both = two_names((labels if are_names else ("A", "B")) if names is None else names, caller)
    quantity = labels[0] if labels[0] == labels[1] else ""
    way, named_by = direction_of(quantity, hints=labels)
    return Results(
        algorithms=both,
        problems=("",),
        quantity=quantity,
        maximize={} if way is None else {"": way},
        warnings=(),
        trace=(),
        _runs={(x, ""): Runs(x, "", as_sample(y, x)) for x, y in zip(both, (a, b), strict=True)},
        _direction_from=named_by,
    )
