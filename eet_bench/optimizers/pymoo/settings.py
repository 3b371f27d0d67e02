"""The settings that a pymoo object holds, by dotted name."""

import inspect
from collections.abc import Mapping
from functools import partial

from pymoo.core.variable import Variable

from eet_bench.usercode.options import accepted, title_of

_NOT_SETTINGS = {"output", "display", "callback", "evaluator", "termination", "history", "data"}
_NOT_SETTINGS |= {"name", "problem", "seed", "verbose", "save_history", "is_initialized", "vtype"}


def attributes(owner: object, prefix: str, depth: int) -> dict[str, object]:
    found: dict[str, object] = {}
    for key, value in vars(owner).items():
        if key in _NOT_SETTINGS or key.startswith("_") or value is None:
            continue
        plain = value.value if isinstance(value, Variable) else value
        if isinstance(plain, str | int | float):
            found[prefix + key] = plain
        elif key in ("mating", "initialization"):  # Users give their members as options.
            found |= attributes(plain, prefix, depth)
        elif isinstance(plain, partial):
            found[prefix + key] = title_of(plain.func)
            found |= {prefix + name: option for name, option in plain.keywords.items()}
        elif inspect.isroutine(plain):
            found[prefix + key] = plain.__name__
        elif hasattr(plain, "do") and depth:
            found[prefix + key] = type(plain).__name__
            found |= attributes(plain, f"{prefix}{key}.", depth - 1)
    return found


def added_options(cls: type, given: Mapping[str, object]) -> dict[str, object]:
    """Return the options that a user's subclass adds, wherever it keeps them."""
    parent = next(x for x in cls.__mro__ if x.__module__.startswith("pymoo."))
    inherited = accepted(parent)[0]
    defaults = {k: x for k, x in accepted(cls)[0].items() if x is not None}
    return {
        name: value if isinstance(value, str | int | float | list | tuple) else title_of(value)
        for name, value in (defaults | dict(given)).items()
        if name.partition(".")[0] not in inherited and value is not inspect.Parameter.empty
    }
