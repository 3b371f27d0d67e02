"""Results as strict JSON, which has no infinity and no NaN."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import field, fields, is_dataclass
from datetime import date, time
from pathlib import PurePath
from typing import Any, TypeVar

import numpy as np

T = TypeVar("T")


def unlisted(default: Callable[[], T]) -> T:
    """Declare a field of a result that reports need, and that result.json leaves out."""
    return field(default_factory=default, repr=False, compare=False, metadata={"unlisted": True})


def to_json(value: object) -> Any:
    """Plain lists, dicts and scalars. A dataclass's unlisted fields are left out."""
    if isinstance(value, np.generic | np.ndarray):
        value = value.tolist()
    if isinstance(value, float):
        return value if math.isfinite(value) else None if math.isnan(value) else str(value)
    if isinstance(value, str):
        return str(value)  # A note becomes its sentence.
    if isinstance(value, int) or value is None:
        return value
    if isinstance(value, PurePath | date | time):
        return str(value)
    if isinstance(value, Sequence) and not isinstance(value, bytes):
        return [to_json(item) for item in value]
    if isinstance(value, Mapping):
        return {str(key): to_json(item) for key, item in value.items()}
    if is_dataclass(value) and not isinstance(value, type):
        names = (x.name for x in fields(value) if "unlisted" not in x.metadata)
        return {name: to_json(getattr(value, name)) for name in names}
    # Not repr, which often holds an address that differs from process to process.
    return getattr(value, "__name__", None) or type(value).__name__
