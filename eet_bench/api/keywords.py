"""Lets a call list config keys as real keywords. Each is declared once, in its table."""

import inspect
import textwrap
from collections.abc import Callable, Mapping
from functools import wraps
from typing import Any, NamedTuple, ParamSpec, TypeVar

from eet_bench.config.table import Table
from eet_bench.model.errors import InputError, suggest

P = ParamSpec("P")
T = TypeVar("T")
_ENTRY = textwrap.TextWrapper(
    88, initial_indent=" " * 4, subsequent_indent=" " * 8, break_on_hyphens=False
)


class Keyword(NamedTuple):
    kind: Any
    meaning: str


class _Unset:
    def __repr__(self) -> str:
        return "..."


_UNSET = _Unset()  # What help() shows as a default. None is a value that can overrule a file's.


def keywords_of(*tables: type[Table], only: str = "") -> dict[str, Keyword]:
    """Return the keys of these tables, or `only` those named. A later table wins."""
    return {
        name: Keyword(
            field.annotation,
            f"{field.description} Default: {field.default!r}."
            if isinstance(field.default, int | float | str)
            else str(field.description),
        )
        for table in tables
        for name, field in table.model_fields.items()
        if not only or name in only.split()
    }


def takes_keys(keywords: Mapping[str, Keyword]) -> Callable[[Callable[P, T]], Callable[P, T]]:
    """Spell out a call's `**keys` in its signature and its docstring, and name a misspelt one."""

    def decorate(function: Callable[P, T]) -> Callable[P, T]:
        signature, text = _spelled_out(function, keywords), inspect.getdoc(function) or ""
        known = signature.parameters

        @wraps(function)
        def call(*arguments: P.args, **keys: P.kwargs) -> T:
            if unknown := keys.keys() - known.keys():
                key, where = min(unknown), f"eet.{function.__name__}"
                raise InputError(where, f"there is no keyword '{key}'.", suggest(key, known))
            return function(*arguments, **keys)

        entries = [
            _ENTRY.fill(f"{name}: {keywords[name].meaning}") + "\n"
            for name in known
            if name in keywords and f"\n    {name}: " not in text
        ]
        call.__doc__ = text.replace("\nReturns:\n", f"{''.join(entries)}\nReturns:\n", 1)
        call.__signature__ = signature  # type: ignore[attr-defined]
        return call

    return decorate


def _spelled_out(
    function: Callable[..., Any], keywords: Mapping[str, Keyword]
) -> inspect.Signature:
    signature = inspect.signature(function)
    *named, _ = signature.parameters.values()
    added = [
        inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=_UNSET, annotation=x.kind)
        for name, x in keywords.items()
        if name not in signature.parameters
    ]
    return signature.replace(parameters=[*named, *added])
