"""CSV and its relatives."""

import csv
import io
import re
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from eet_bench.model.errors import InputError
from eet_bench.readers import names
from eet_bench.readers.delimiters import SNIFFED_LINES, delimiter_of
from eet_bench.readers.footers import SEARCHED_FOR_STATISTICS
from eet_bench.readers.framing import frame
from eet_bench.readers.options import Reading, refuse_if_too_large
from eet_bench.readers.rows import tidy_rows
from eet_bench.readers.table import Column, Table

_FAST_FROM = 2**19  # Bytes. Larger files go through pandas' parser if they are regular.
_HEAD_BYTES = 2**16
# From 3.1, pandas reads every digit without being asked.
_OLD_PANDAS = tuple(map(int, pd.__version__.split(".")[:2])) < (3, 1)
_EXACT_FLOATS: Any = {"float_precision": "round_trip"} if _OLD_PANDAS else {}
_LABELS = names.ALGORITHM | names.PROBLEM | names.INSTANCE | names.METRIC


def read_delimited(content: bytes, source: str, title: str, reading: Reading) -> Table:
    if len(content) > _FAST_FROM and (table := _read_regular(content, source, title, reading)):
        return table
    return _read_text(reading.text(content, source), source, title, reading)[0]


def _read_text(text: str, source: str, title: str, reading: Reading) -> tuple[Table, str]:
    if declared := re.match(r'"?sep=([^\w\n"])"?\n', text):  # Excel's hint.
        delimiter, text = declared[1], text[declared.end() - 1 :]
    else:
        delimiter = delimiter_of(text, source, reading)
    raw = _split(re.sub(r"[^\S\n]", " ", text) if delimiter == " " else text, delimiter, source)
    cut_off = (
        not text.endswith("\n")
        and len(raw) > 2
        and len(raw[-1][1]) < len(raw[-2][1]) == len(raw[-3][1])
    )
    table = frame(tidy_rows(raw, source), source, title, reading, spaced=delimiter == " ")
    if cut_off and table.lines[-1] == raw[-1][0]:
        fix = "Restore the file. If the row is meant to be short, end it with a line break."
        raise InputError(
            f"{source}, row {raw[-1][0]}", "the file ends in mid-row, as if cut short.", fix
        )
    return replace(table, semicolons=delimiter == ";"), delimiter


def _split(text: str, delimiter: str, source: str) -> list[tuple[int, list[str]]]:
    lines = io.StringIO(text).readlines()
    split = partial(csv.reader, delimiter=delimiter, skipinitialspace=True)
    reader, rows, line = split(lines), [], 1
    try:
        for row in reader:
            if reader.line_num > line:  # A cell of many lines, or a stray quote that swallows rows.
                next(split(lines[line - 1 : reader.line_num], strict=True))
            rows.append((line, row))
            line = reader.line_num + 1
    except csv.Error:
        what = f"a quote is not closed, or a cell passes {csv.field_size_limit():,} characters."
        raise InputError(f"{source}, row {line}", what, "Check the quotes there.") from None
    return rows


def _head_length(content: bytes) -> int:
    lines = content[:_HEAD_BYTES].split(b"\n")[:-1][:SNIFFED_LINES]
    return sum(map(len, lines)) + len(lines)


def _read_regular(content: bytes, source: str, title: str, reading: Reading) -> Table | None:
    """The head sets the pattern. If the rest departs from it in any way, this gives up."""
    head, trial = content[: _head_length(content)], Reading(reading.options)
    try:
        sample, delimiter = _read_text(trial.text(head, source), source, title, trial)
    except InputError:
        return None
    first, width = int(sample.lines[0]), len(sample.columns)
    if trial.steps or delimiter == " " or b"\x00" in head or sample.columns[-1].position != width:
        return None
    refuse_if_too_large(
        int(np.count_nonzero(np.frombuffer(content, np.uint8) == ord("\n"))), width, source
    )
    named = {reading.options.algorithm_column, *reading.options.problem_column}
    textual = [
        c.position - 1
        for c in sample.columns
        if not c.numeric or c.key in _LABELS or c.name in named
    ]
    if sample.semicolons or reading.options.decimal == "comma":
        textual = list(range(width))
    types: Any = dict.fromkeys(range(width), "float64") | dict.fromkeys(textual, "category")
    blanks: Any = {i: ["", "NA", "nan", "NaN"] for i in range(width) if i not in textual}
    try:
        parsed = pd.read_csv(
            io.BytesIO(
                content.rstrip() if content[-3:].isspace() or content.endswith(b"\n\n") else content
            ),
            sep=delimiter,
            header=None,
            skiprows=first - 1,
            dtype=types,
            keep_default_na=False,
            na_values=blanks,
            skip_blank_lines=False,
            encoding=reading.options.encoding,
            **_EXACT_FLOATS,
        )
    except ValueError:
        return None
    if (
        parsed.shape[1] != width
        or len(parsed) <= SEARCHED_FOR_STATISTICS
        or (not textual and parsed.isna().all(axis=1).any())
    ):
        return None
    columns = []
    for index, column in enumerate(sample.columns):
        if index not in textual:
            columns.append(Column(column.name, column.position, parsed[index].to_numpy()))
            continue
        distinct, codes = parsed[index].cat.categories.tolist(), parsed[index].cat.codes.to_numpy()
        if (
            codes.min() < 0
            or {"", column.name} & set(distinct)
            or any(map(names.is_statistic, distinct))
        ):
            return None
        columns.append(Column(column.name, column.position, codes.astype(np.int64), distinct))
    if content[content.rfind(b"\n") + 1 :].count(delimiter.encode()) not in (0, width - 1):
        return None
    return replace(sample, columns=columns, lines=np.arange(first, first + len(parsed)))
