"""Findings as plain data, and back. A field that is added later must have a default."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, fields, replace
from functools import cache, partial
from types import UnionType
from typing import Any, NoReturn, Union, get_args, get_origin

import numpy as np
from cattrs import Converter
from cattrs.gen import make_dict_structure_fn, make_dict_unstructure_fn, override

from eet_bench.core.policy import Policy
from eet_bench.experimental.spending import ON_ONE_PROBLEM, OpenEnded
from eet_bench.experimental.stopping_plan import StoppingPlan
from eet_bench.generation.findings import Designed
from eet_bench.measures.scoring import Measure
from eet_bench.model.deferred import Deferred
from eet_bench.model.errors import InputError
from eet_bench.model.json import to_json
from eet_bench.model.notes import Amount, Note
from eet_bench.model.runs import RunSpec
from eet_bench.model.samples import Sample
from eet_bench.report.findings import Findings
from eet_bench.sensitivity.parameters import Parameter

# Code, and what the folder holds elsewhere.
_NOT_STORED: dict[type, tuple[str, ...]] = {
    Policy: ("template", "ask", "worded"),
    Parameter: ("ends", "condition", "where"),
    Findings: ("runs", "curves", "tables", "history", "scorers"),
}
_SCALARS = (str, int, float, bool, type(None))


def encoded(value: object, kind: Any) -> Any:
    return _converter().unstructure(value, kind)


def decoded(data: Any, kind: Any) -> Any:
    return _converter().structure(data, kind)


@cache
def _converter() -> Converter:
    converter = Converter(
        detailed_validation=False, unstruct_collection_overrides={frozenset: sorted}
    )

    def register(
        applies: Callable[[Any], bool],
        encode: Callable[[Any, Any], Any],
        decode: Callable[[Any, Any], Any],
    ) -> None:
        converter.register_unstructure_hook_factory(applies, lambda kind: lambda x: encode(x, kind))
        converter.register_structure_hook_func(applies, decode)

    register(_is_scalar, lambda x, _: _scalar_data(x), _scalar)
    for kind in (str, float):  # The converter's own hooks for classes come before any test.
        converter.register_unstructure_hook(kind, _scalar_data)
        converter.register_structure_hook(kind, _scalar)
    register(_has_tuple_keys, _pairs, _from_pairs)
    register(_of(np.ndarray), lambda x, _: x.tolist(), _array)
    register(_of(Deferred), lambda x, kind: [encoded(x.value, *get_args(kind))], _computed)
    register(_of(RunSpec), lambda x, _: [getattr(x, name) for name in x.__slots__], _spec)
    register(_of(Sample), lambda x, _: _sample_data(x), lambda x, _: _sample(x))
    register(lambda kind: kind == float | Sequence[float], lambda x, _: to_json(x), lambda x, _: x)
    converter.register_unstructure_hook(np.generic, lambda x: x.item())
    converter.register_structure_hook_func(_of(object), lambda x, _: x)
    # Each class is looked at when it is first met, so that those above are in place by then.
    converter.register_unstructure_hook_factory(
        lambda kind: kind in _SPECIAL,
        lambda x: make_dict_unstructure_fn(x, converter, **_SPECIAL[x]),
    )
    converter.register_structure_hook_factory(
        lambda kind: kind in _SPECIAL, lambda x: make_dict_structure_fn(x, converter, **_SPECIAL[x])
    )
    return converter


def _of(kind: type) -> Callable[[Any], bool]:
    return lambda given: (get_origin(given) or given) is kind


def _is_scalar(kind: Any) -> bool:
    is_union = get_origin(kind) in (Union, UnionType)
    return all(x in _SCALARS for x in (get_args(kind) if is_union else [kind]))


def _scalar_data(value: Any) -> Any:
    if isinstance(value, Note) and (value.fields or value.code != value.wording):
        parts = {key: _scalar_data(x) for key, x in value.fields.items()}
        return {"code": value.code, "wording": value.wording, "fields": parts}
    if isinstance(value, Amount):
        return [_scalar_data(value.value), value.form, value.noun]
    return value.item() if isinstance(value, np.generic) else value


def _scalar(data: Any, kind: Any = None) -> Any:
    if isinstance(data, dict):
        parts = {key: _scalar(x) for key, x in data["fields"].items()}
        return Note(data["code"], data["wording"], **parts)
    if isinstance(data, list):
        return Amount(*data)
    # As result.json spells them.
    if kind is float and data is None:
        return math.nan
    return float(data) if data in ("inf", "-inf") and float in (kind, *get_args(kind)) else data


def _has_tuple_keys(kind: Any) -> bool:
    return get_origin(kind) in (dict, Mapping) and get_origin(get_args(kind)[0]) is tuple


def _pairs(mapping: Mapping[Any, Any], kind: Any) -> list[Any]:
    return [[list(key), encoded(x, get_args(kind)[1])] for key, x in mapping.items()]


def _from_pairs(pairs: list[Any], kind: Any) -> dict[Any, Any]:
    return {tuple(key): decoded(x, get_args(kind)[1]) for key, x in pairs}


def _array(data: list[Any], kind: Any) -> Any:
    (dtype,) = get_args(get_args(kind)[1])
    return np.array(data, dtype)


def _computed(data: list[Any], kind: Any) -> Deferred[Any]:
    return Deferred(partial(decoded, data[0], *get_args(kind)))


def _spec(data: list[Any], _: Any) -> RunSpec:
    return RunSpec(**dict(zip(RunSpec.__slots__, data, strict=False)))


def _sample_data(sample: Sample) -> dict[str, Any]:
    """Most samples have no violation and no censored run, which is so left unsaid."""
    data = {x.name: encoded(getattr(sample, x.name), x.type) for x in fields(Sample)}
    return {k: x for k, x in data.items() if k not in ("violations", "censored") or any(x)}


def _sample(data: Mapping[str, Any]) -> Sample:
    given = {x.name: decoded(data[x.name], x.type) for x in fields(Sample) if x.name in data}
    return replace(Sample.of(given["values"]), **given)


def _nested_tuples(data: Any, _: Any = None) -> Any:
    return tuple(map(_nested_tuples, data)) if isinstance(data, list) else data


@dataclass(frozen=True)
class _Named:
    """Stands for a function that decided something. A record needs only its name."""

    __name__: str

    def __call__(self, *_: object) -> NoReturn:
        raise InputError(self.__name__, "a stored result cannot run it.", "Resume the study.")


def _spending_name(spending: Any) -> str | None:
    return None if isinstance(spending, OpenEnded) else getattr(spending, "__name__", "the user's")


_SPECIAL: dict[type, dict[str, Any]] = {
    **{kind: dict.fromkeys(names, override(omit=True)) for kind, names in _NOT_STORED.items()},
    Designed: {"expression": override(unstruct_hook=to_json, struct_hook=_nested_tuples)},
    StoppingPlan: {
        "spending": override(
            unstruct_hook=_spending_name,
            struct_hook=lambda name, _: _Named(name) if name else ON_ONE_PROBLEM,
        )
    },
    Measure: {
        "score": override(unstruct_hook=lambda _: "", struct_hook=lambda *_: _Named("the measure")),
        "blindness": override(omit=True),
    },
}
