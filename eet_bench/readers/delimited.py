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
from eet_bench.readers import cells, names
from eet_bench.readers.doubts import BY_COLUMN, FRONTS, DoubtError
from eet_bench.readers.framing import SEARCHED_FOR_STATISTICS, frame
from eet_bench.readers.names import is_statistic
from eet_bench.readers.options import Reading, refuse_if_too_large
from eet_bench.readers.rows import tidy_rows
from eet_bench.readers.table import Column, Table

_FAST_FROM = 2**19  # Bytes. Larger files go through pandas' parser if they are regular.
_HEAD_BYTES = 2**16
# From 3.1, pandas reads every digit without being asked.
_OLD_PANDAS = tuple(map(int, pd.__version__.split(".")[:2])) < (3, 1)
_EXACT_FLOATS: Any = {"float_precision": "round_trip"} if _OLD_PANDAS else {}
_LABELS = names.ALGORITHM | names.PROBLEM | names.INSTANCE | names.METRIC
_SNIFFED_LINES = 80
_SNIFFED_CHARACTERS = 2**18
_QUOTED = re.compile(r'(?<![^\s,;|])"((?:[^"]|"")*+)"')


def bare_numbers(text: str) -> str:
    """Return the text with its comments as empty lines, or nothing if it has any other word."""
    text = re.sub(r"(?m)^[ \t]*#.*", "", text)
    return text.strip() if re.fullmatch(r"[-+.eE\d\s]*", text) else ""


def read_delimited(content: bytes, source: str, title: str, reading: Reading) -> Table:
    head = bare_numbers(content[:_HEAD_BYTES].decode("latin-1"))
    if not reading.options.layout and re.search(r"\d[ \t]+\S+[ \t\r]*\n[ \t\r]*\n", head):
        raise DoubtError(source, "it holds sets of points, like fronts.", [FRONTS, BY_COLUMN])
    if len(content) > _FAST_FROM and (table := _read_regular(content, source, title, reading)):
        return table
    return _read_text(reading.text(content, source), source, title, reading)[0]


def _read_text(text: str, source: str, title: str, reading: Reading) -> tuple[Table, str]:
    if declared := re.match(r'"?sep=([^\w\n"])"?\n', text):  # Excel's hint.
        delimiter, text = declared[1], text[declared.end() - 1 :]
    else:
        delimiter = _delimiter_of(text, source, reading)
    raw = _split(re.sub(r"[^\S\n]", " ", text) if delimiter == " " else text, delimiter, source)
    ends_short = len(raw) > 2 and len(raw[-1][1]) < len(raw[-2][1]) == len(raw[-3][1])
    table = frame(tidy_rows(raw, source), source, title, reading, spaced=delimiter == " ")
    if ends_short and not text.endswith("\n") and table.lines[-1] == raw[-1][0]:
        fix = "Restore the file. If the row is meant to be short, end it with a line break."
        raise InputError(f"{source}, row {raw[-1][0]}", "it ends in mid-row, as if cut short.", fix)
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
    lines = content[:_HEAD_BYTES].split(b"\n")[:-1][:_SNIFFED_LINES]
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
    refuse_if_too_large(content.count(b"\n"), width, source)
    named = {reading.options.algorithm_column, *reading.options.problem_column}
    labels = [c for c in sample.columns if not c.numeric or c.key in _LABELS or c.name in named]
    textual = [c.position - 1 for c in labels]
    if sample.semicolons or reading.options.decimal == "comma":
        textual = list(range(width))
    types: Any = dict.fromkeys(range(width), "float64") | dict.fromkeys(textual, "category")
    blanks: Any = {i: ["", "NA", "nan", "NaN"] for i in range(width) if i not in textual}
    has_empty_end = content[-3:].isspace() or content.endswith(b"\n\n")
    try:
        parsed = pd.read_csv(
            io.BytesIO(content.rstrip() if has_empty_end else content),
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
    has_empty_rows = not textual and parsed.isna().all(axis=1).any()
    if parsed.shape[1] != width or len(parsed) <= SEARCHED_FOR_STATISTICS or has_empty_rows:
        return None
    columns = []
    for index, column in enumerate(sample.columns):
        if index not in textual:
            columns.append(Column(column.name, column.position, parsed[index].to_numpy()))
            continue
        distinct, codes = parsed[index].cat.categories.tolist(), parsed[index].cat.codes.to_numpy()
        if codes.min() < 0 or any(x in ("", column.name) or is_statistic(x) for x in distinct):
            return None
        columns.append(Column(column.name, column.position, codes.astype(np.int64), distinct))
    if content[content.rfind(b"\n") + 1 :].count(delimiter.encode()) not in (0, width - 1):
        return None
    return replace(sample, columns=columns, lines=np.arange(first, first + len(parsed)))


def _delimiter_of(text: str, source: str, reading: Reading) -> str:
    """csv.Sniffer would split at a decimal comma."""
    head = re.sub(r"(?m)^[#%] .*", "", text[:_SNIFFED_CHARACTERS])
    head = _QUOTED.sub(lambda cell: "0" if cells.is_number(cell[1][:99]) else "x", head)
    lines = [line for line in head.split("\n", 1000)[:1000] if line.strip()][:_SNIFFED_LINES]
    if delimiter := next((x for x in "\t;|" if _parts_numbers(x, lines)), None):
        return " " if delimiter == "\t" and _tabs_only_align(lines[-1].strip()) else delimiter
    words = [line.split() for line in lines]
    first = next((i for i, row in enumerate(words) if any(map(cells.is_number, row))), None)
    if first is None or _commas_part_cells(words, first):
        return ","
    body = [" ".join(row) for row in words[first:]]
    if not any(" " in x for x in body[1:]) or all(cells.is_number(x) and "," in x for x in body):
        return _one_column_or_commas(body, first > 0, source, reading)
    return " "


def _parts_numbers(delimiter: str, lines: list[str]) -> bool:
    """It may merely be part of a name, in which case no number stands between two of them."""
    having = [line for line in lines if delimiter in line]
    is_at_the_top = len(having) > 2 and delimiter in "".join(lines[:3])
    is_common = is_at_the_top or len(having) > len(lines) / 2
    return is_common and any(cells.is_number(x) for line in having for x in line.split(delimiter))


def _tabs_only_align(line: str) -> bool:
    """Or are mixed with spaces. Both then just part the values."""
    between_tabs = filter(None, line.split("\t"))
    return all(map(cells.is_number, line.split())) and not all(map(cells.is_number, between_tabs))


def _commas_part_cells(words: list[list[str]], first: int) -> bool:
    """Some comma cannot be that of a number. Line `first` is the first that has a number."""
    has_commas = [any("," in x and not cells.is_number(x) for x in row) for row in words]
    return (
        sum(has_commas) > len(words) / 2
        or any(has_commas[first:])
        or any(word.endswith(",") for row in words[first:] for word in row)
        or any(re.search(r"\S,\S", x) and not cells.is_number(x) for x in words[max(first - 1, 0)])
    )


def _one_column_or_commas(lines: list[str], has_header: bool, source: str, reading: Reading) -> str:
    """Is "1,5" one value, or two?"""
    if not any("," in line for line in lines):
        return "\t" if len(lines) > 1 else " "
    leading = [line.split(",")[0] for line in lines if "," in line]
    numbered = len(leading) == len(lines) > 2 and names.counts_up(leading)
    one_value = has_header or reading.several_files or reading.options.decimal == "comma"
    if not (one_value or numbered) and all(re.fullmatch(r"-?\d+(,\d+)?", x) for x in lines):
        meanings = {"comma": "it is one", "point": "they are two"}
        doubt = f"'{lines[0]}' could be one value or two."
        one_value = reading.settle("decimal", source, doubt, meanings) == "comma"
    return "\t" if one_value and (has_header or not numbered) and len(lines) > 1 else ","
