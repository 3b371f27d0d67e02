"""JSON, JSON Lines and pandas objects, each turned into a table."""

import json
import math
from collections.abc import Collection, Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from eet_bench.model.errors import InputError
from eet_bench.model.samples import Censored
from eet_bench.readers.cells import Cell, as_cell
from eet_bench.readers.framing import NoTableError
from eet_bench.readers.options import refuse_if_too_large
from eet_bench.readers.table import Column, Table

_DEEPEST = 50
_SHAPES = 'Use {"name": [values]}, a list of records with algorithm and value, or a list of values.'


def parse_json(text: str, source: str) -> Any:
    """One document, or a list of several if it is JSON Lines."""
    decoder, documents, position = json.JSONDecoder(parse_int=float), [], 0
    text = text.rstrip()
    try:
        while position < len(text):
            if text[position].isspace():
                position += 1
                continue
            document, position = decoder.raw_decode(text, position)
            documents.append(document)
    except json.JSONDecodeError as error:
        what = (
            "the JSON ends too early, as if cut short."
            if error.pos >= len(text)
            else f"{error.msg}."
        )
        fix = "Check for a missing bracket, a stray comma or a comment."
        raise InputError(f"{source}, row {error.lineno}, column {error.colno}", what, fix) from None
    except RecursionError:
        raise _too_deep(source) from None
    if not documents:
        raise NoTableError(source, "it is empty.", "Check that it is the right file.")
    return documents[0] if len(documents) == 1 else documents


def _too_deep(source: str) -> InputError:
    return InputError(source, f"it is nested more than {_DEEPEST} deep.", _SHAPES)


def json_table(data: Any, source: str, title: str) -> Table:
    if isinstance(data, dict):
        data = _unwrapped(data)
    if isinstance(data, list):
        return table_of(_columns_of(data, source), source, title)
    own = data.items() if isinstance(data, dict) else ()
    parts: dict[str, Any] = {key: x for key, x in own if isinstance(x, list | dict)}
    if _all(parts.values(), list):
        return table_of(parts, source, title)
    if _all(parts.values(), dict):
        return _nested(parts, source, title)
    raise NoTableError(source, "this JSON holds no table of results.", _SHAPES)


def _unwrapped(data: dict[str, Any]) -> Any:
    """Its records, if it has one list of them or is in pandas' "split" form."""
    if isinstance(data.get("columns"), list) and isinstance(data.get("data"), list):
        rows = (row for row in data["data"] if isinstance(row, list))
        return [dict(zip(map(str, data["columns"]), row, strict=False)) for row in rows]
    lists = [x for x in data.values() if isinstance(x, list) and _all(x, dict)]
    return lists[0] if len(lists) == 1 else data


def _columns_of(items: list[Any], source: str) -> dict[str, list[Any]]:
    if _all(items, list):
        raise InputError(source, "a list of lists names no algorithm.", _SHAPES)
    if not _all(items, dict):
        return {"value": items}
    records = [_flat(record, source) for record in items]
    keys = list(dict.fromkeys(key for record in records for key in record))
    refuse_if_too_large(len(records), len(keys), source)
    return {key: [record.get(key) for record in records] for key in keys}


def _nested(parts: Mapping[str, Mapping[str, Any]], source: str, title: str) -> Table:
    inner = list(dict.fromkeys(key for part in parts.values() for key in part))
    if not any(isinstance(value, list) for part in parts.values() for value in part.values()):
        refuse_if_too_large(len(inner), len(parts), source)
        columns = {name: [part.get(key) for key in inner] for name, part in parts.items()}
        return table_of({"": inner} | columns, source, title)
    rows = [
        (algorithm, problem, value)
        for algorithm, part in parts.items()
        for problem, values in part.items()
        for value in (values if isinstance(values, list) else [values])
    ]
    keys = "algorithm", "problem", "value"
    return table_of({key: [row[i] for row in rows] for i, key in enumerate(keys)}, source, title)


def _all(items: Collection[object], kind: type) -> bool:
    """False if there are none."""
    return bool(items) and all(isinstance(item, kind) for item in items)


def _flat(
    record: Mapping[str, Any], source: str, prefix: str = "", depth: int = 0
) -> dict[str, Any]:
    if depth > _DEEPEST:
        raise _too_deep(source)
    flat: dict[str, Any] = {}
    for key, value in record.items():
        nested = isinstance(value, dict)
        flat |= (
            _flat(value, source, f"{prefix}{key}.", depth + 1) if nested else {prefix + key: value}
        )
    return flat


def _cell(value: object) -> Cell:
    if value is None or value is pd.NA or (isinstance(value, float) and math.isnan(value)):
        return "NA"
    if isinstance(value, list | dict):
        return f"a {type(value).__name__}"
    return as_cell(value)


def table_of(content: Mapping[str, Sequence[object]], source: str, title: str) -> Table:
    height = max(map(len, content.values()), default=0)
    if not height:
        raise NoTableError(source, "it holds no results.", _SHAPES)
    refuse_if_too_large(height, len(content), source)
    columns = [
        Column.of(name.strip(), position, [*map(_cell, values), *[""] * (height - len(values))])
        for position, (name, values) in enumerate(content.items(), start=1)
    ]
    return Table(source, title, columns, np.arange(1, height + 1), has_header=True)


def frame_table(frame: pd.DataFrame, source: str) -> Table:
    if not isinstance(frame.index, pd.RangeIndex):
        frame = frame.reset_index(
            names=[name or "" for name in frame.index.names], allow_duplicates=True
        )
    if frame.columns.has_duplicates or frame.columns.nlevels > 1:
        what = "its columns repeat, or have several levels."
        raise InputError(source, what, "Give each column one name, or stack it into long form.")
    return table_of({str(name): column.tolist() for name, column in frame.items()}, source, source)


def mapping_table(data: Mapping[Any, Any], source: str) -> Table:
    """From algorithm to its values, or to its values by problem."""

    def plain(value: Any) -> Any:
        if isinstance(value, Mapping):
            return {str(key): plain(item) for key, item in value.items()}
        if isinstance(value, Censored):
            return f">{value.time!r}"
        value = value.tolist() if hasattr(value, "tolist") else value
        return list(map(plain, value)) if isinstance(value, list | tuple | range) else value

    return json_table(plain(data), source, source)
