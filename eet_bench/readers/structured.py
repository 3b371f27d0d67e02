"""What states its own shape, turned into a table: JSON, pandas objects, npy, MATLAB and ARFF."""

import csv
import io
import json
import math
import os
import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from scipy.io import loadmat

from eet_bench.model.errors import InputError
from eet_bench.model.samples import Censored
from eet_bench.readers import names
from eet_bench.readers.cells import Cell, as_cell
from eet_bench.readers.framing import NoTableError
from eet_bench.readers.options import Reading, refuse_if_too_large
from eet_bench.readers.table import Column, Table

_DEEPEST = 50
_TOO_DEEP = f"it is nested more than {_DEEPEST} deep."
_SHAPES = 'Use {"name": [values]}, a list of records with algorithm and value, or a list of values.'
_ATTRIBUTE = re.compile(r"""(?im)^\s*@attribute\s+('[^']*'|"[^"]*"|\S+)""")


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
        is_cut_short = error.pos >= len(text)
        what = "the JSON ends too early, as if cut short." if is_cut_short else f"{error.msg}."
        fix = "Check for a missing bracket, a stray comma or a comment."
        raise InputError(f"{source}, row {error.lineno}, column {error.colno}", what, fix) from None
    except RecursionError:
        raise InputError(source, _TOO_DEEP, _SHAPES) from None
    if not documents:
        raise NoTableError(source, "it is empty.")
    return documents[0] if len(documents) == 1 else documents


def json_record(data: Any, source: str, *, is_log: bool) -> dict[str, list[Cell]] | None:
    """Return the values of an object that is about one run, or None if it is a table."""
    if not isinstance(data, dict):
        return None
    scalars = {names.key(key) for key, x in data.items() if not isinstance(x, list | dict)}
    is_labeled = scalars & names.ALGORITHM and scalars & names.INDEX
    if is_log:
        is_labeled = {key for key in scalars if names.is_measure(key) or key in names.VALUE}
    if not data or not (is_labeled or len(scalars) == len(data)):
        return None
    return {key: [_cell(x)] for key, x in _flat(data, source).items()}


def joined_table(records: Mapping[str, Mapping[str, Sequence[Cell]]]) -> Table:
    """Return the rows of many files as one table. What a file lacks is missing."""
    source = os.path.commonpath([Path(x).absolute() for x in records])
    heights = {file: max(map(len, x.values())) for file, x in records.items()}
    keys = dict.fromkeys(key for x in records.values() for key in x)
    refuse_if_too_large(sum(heights.values()), len(keys), source)
    content = {
        key: [cell for file, x in records.items() for cell in x.get(key, ["NA"] * heights[file])]
        for key in keys
    }
    files = ["", *(file for file, height in heights.items() for _ in range(height))]
    return replace(table_of(content, source, Path(source).name), files=files)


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
        raise InputError(source, _TOO_DEEP, _SHAPES)
    flat: dict[str, Any] = {}
    for key, value in record.items():
        name, is_nested = prefix + key, isinstance(value, dict)
        flat |= _flat(value, source, f"{name}.", depth + 1) if is_nested else {name: value}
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
    return Table(source, title, columns, np.arange(1, height + 1), has_header=True, of_lists=True)


def frame_table(frame: pd.DataFrame, source: str) -> Table:
    if not isinstance(frame.index, pd.RangeIndex):
        titles = [name or "" for name in frame.index.names]
        frame = frame.reset_index(names=titles, allow_duplicates=True)
    if frame.columns.has_duplicates or frame.columns.nlevels > 1:
        what = "its columns repeat, or have several levels."
        raise InputError(source, what, "Give each column one name, or stack it into long form.")
    content = {str(name): column.tolist() for name, column in frame.items()}
    return table_of(content, source, source)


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


def npy_table(content: bytes, source: str, title: str) -> Table:
    try:
        array = np.load(io.BytesIO(content), allow_pickle=False)
    except Exception:  # numpy's header parser lets many kinds of error through.
        array = np.empty(0)
    if array.dtype.kind not in "biuf" or array.ndim not in (1, 2) or not array.size:
        what = "it is cut short, or is not an array of numbers in one or two dimensions."
        raise InputError(source, what, "Save it with numpy.save(path, numpy.asarray(x, float)).")
    return _of_array(array, source, title)


def _of_array(array: Any, source: str, title: str) -> Table:
    array = array.reshape(len(array), -1)
    refuse_if_too_large(len(array), array.shape[1], source)
    columns = [Column("", i + 1, array[:, i].astype(float)) for i in range(array.shape[1])]
    return Table(source, title, columns, np.arange(1, len(array) + 1), has_header=False)


def matlab_table(content: bytes, source: str, title: str, reading: Reading) -> Table:
    """One matrix, or a vector for each algorithm."""
    try:
        stream: Any = io.BytesIO(content)
        found = {k: x for k, x in loadmat(stream, squeeze_me=True).items() if k[0] != "_"}
    except Exception:  # Version 7.3 is HDF5, and damage raises many kinds of error.
        what = "it is damaged, or of MATLAB's version 7.3."
        raise InputError(source, what, "Save it again, with save(..., '-v7').") from None
    numbers = {k: np.asarray(x) for k, x in found.items() if np.asarray(x).dtype.kind in "biuf"}
    arrays = {k: x for k, x in numbers.items() if x.ndim}
    if len(numbers) > 1 and [x.ndim for x in arrays.values()] in ([], [1]):
        doubt = "several variables could hold the results."  # A score beside its solution, say.
        name = reading.settle("value_column", source, doubt, dict.fromkeys(numbers, ""))
        arrays = {name: numbers[name].ravel()} if name in numbers else {}
    for name in (x for x in found if x not in arrays):
        reading.ignore(source, name, "went unused, as no array of results", "columns")
        reading.remarks.append(f"{name} {found[name]!s:.200}")
    reading.remarks += arrays.keys() - names.WAYS
    if len(arrays) == 1 and (array := next(iter(arrays.values()))).ndim == 2 and array.size:
        return _of_array(array, source, title)
    if not arrays or any(x.ndim > 1 for x in arrays.values()):
        what = f"its variables ({', '.join(found)}) are not one matrix, or vectors, of numbers."
        raise InputError(source, what, "Save the results alone, or write them with writematrix.")
    return table_of({name: x.tolist() for name, x in arrays.items()}, source, title)


def arff_table(text: str, source: str, title: str, reading: Reading) -> Table:
    """scipy's reader refuses attributes of type STRING, which every file of ASlib has."""
    head, *data = re.split(r"(?im)^\s*?@data[ \t]*$", text, maxsplit=1)
    reading.remarks += [x for x in head.splitlines() if not _ATTRIBUTE.match(x)]
    titles = [name.strip("'\"") for name in _ATTRIBUTE.findall(head)]
    lines = enumerate("".join(data).split("\n"), start=head.count("\n") + 1)
    kept = {number: line for number, line in lines if line.strip()[:1] not in ("", "%")}
    rows = [_cells(line) for line in kept.values()]
    for number, row in zip(kept, rows, strict=True):
        if len(row) != len(titles) or row[0].startswith("{"):
            what = f"it does not have a value for each of the {len(titles)} attributes."
            raise InputError(f"{source}, row {number}", what, "Restore it, or save it as CSV.")
    table = table_of({x: [row[i] for row in rows] for i, x in enumerate(titles)}, source, title)
    return replace(table, lines=np.array(list(kept)))


def _cells(line: str) -> list[str]:
    quote = '"' if '"' in line and "'" not in line else "'"
    rows = csv.reader([line.strip()], quotechar=quote, escapechar="\\", skipinitialspace=True)
    try:
        return next(rows)
    except csv.Error:
        return []
