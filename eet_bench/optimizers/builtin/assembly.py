"""An operator given to a built-in optimiser: whether it fits, and what its settings are."""

import inspect
from collections.abc import Callable
from functools import partial
from typing import Any

from eet_bench.model.errors import InputError
from eet_bench.optimizers.builtin.names import OPERATORS, name_of
from eet_bench.problems.python import derives_from
from eet_bench.usercode.options import (
    accepted,
    check_values,
    title_of,
)

ARGUMENTS = {
    "crossover": ("A", "B", "rng", "problem"),
    "mutation": ("X", "rng", "problem"),
    "selection": ("population", "count", "rng", "problem"),
    "survival": ("parents", "children", "rng", "problem"),
    "adaptation": ("count", "rng", "problem"),
    "improve": ("x", "rng", "problem"),
    "resize": ("initial", "problem"),
}


def options_of(function: Callable[..., Any], skip: int) -> dict[str, Any]:
    return dict(list(accepted(function)[0].items())[skip:])


def check_operator(
    role: str, operator: Any, encoding: str, supplied: set[str] | None, where: str
) -> None:
    """`supplied` are the values that it will be offered. None if an adaptation may add any."""
    form = f"def f({', '.join(ARGUMENTS[role])}, **params)"
    fix = f'Write {role} = {{ use = "file.py:f" }}, with {form}; or name one of `eet list`.'
    if isinstance(operator, str):
        raise InputError(
            where,
            "a name needs a table around it.",
            f'Write {role} = {{ use = "{operator:.60}" }}.',
        )
    if not callable(operator) or derives_from(operator, "Operator"):
        shown = repr(operator) if isinstance(operator, int | float | dict) else title_of(operator)
        raise InputError(where, f"{shown:.60} is not a {role}.", fix)
    function, given = _unwrapped(operator)
    if own := OPERATORS.get(name_of(function) or ""):
        if own.role != role or encoding not in own.encodings:
            what = f"eet:{name_of(function)} is not a {role} for {encoding} variables."
            suitable = (
                f"eet:{k}"
                for k, x in OPERATORS.items()
                if x.role == role and encoding in x.encodings
            )
            raise InputError(where, what, f"Choose from: {', '.join(suitable)}.")
        check_values(given, accepted(function)[0], where)
    try:
        signature = inspect.signature(operator)
    except ValueError:  # Some compiled functions have none.
        return
    named = options_of(operator, skip=len(ARGUMENTS[role])).keys()
    open_names = named if supplied is None else named & supplied
    try:
        signature.bind(*ARGUMENTS[role], **dict.fromkeys(open_names))
    except TypeError as error:
        raise InputError(
            where,
            f"{title_of(function)} cannot be called: {error}.",
            f"Write it as {form}, and give each parameter a value.",
        ) from None


def _unwrapped(operator: Any) -> tuple[Any, dict[str, Any]]:
    return (operator.func, operator.keywords) if isinstance(operator, partial) else (operator, {})


def operator_settings(role: str, operator: Any) -> dict[str, object]:
    if type(operator).__name__ == "OnArrays":
        found: dict[str, object] = operator.settings(role)
        return found
    function, given = _unwrapped(operator)
    options = options_of(function, skip=len(ARGUMENTS[role])) | given
    name = f"eet:{own}" if (own := name_of(function)) else title_of(function)
    return {role: name} | {
        f"{role}.{key}": value
        for key, value in options.items()
        if key in given or key not in ("population", "guides", "F", "CR")
    }
