"""Finds the files, and gives each to the reader that its content calls for."""

import re
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path

from eet_bench.adapters.files import read_bytes
from eet_bench.model.errors import InputError
from eet_bench.model.numbers import listing
from eet_bench.model.text import decode
from eet_bench.readers import names
from eet_bench.readers.cec import read_cec
from eet_bench.readers.delimited import read_delimited
from eet_bench.readers.framing import NoTableError
from eet_bench.readers.layouts import interpret
from eet_bench.readers.loggers import is_iohprofiler, read_coco, read_iohprofiler
from eet_bench.readers.options import LARGEST_FILE, MOST_FILES, Reading
from eet_bench.readers.pieces import Piece
from eet_bench.readers.structured import json_table, npy_table, parse_json
from eet_bench.readers.table import Table
from eet_bench.readers.workbooks import read_workbook

_ENDINGS = {".csv", ".tsv", ".txt", ".dat", ".out", ".xlsx", ".xlsm", ".xls", ".ods", ".npy"}
_ENDINGS |= {".json", ".jsonl", ".ndjson", ".info"}
_WORKBOOKS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_LOGGER_DATA = re.compile(r"data_f\d+.*")


def read_pieces(paths: Sequence[Path], reading: Reading) -> tuple[list[Piece], dict[str, bool]]:
    """Also returns whether each metric is maximised, where a file says so."""
    files = list(dict.fromkeys(found for path in paths for found in _expand(path, reading)))
    reading.several_files = len(files) > 1
    pieces: list[Piece] = []
    directions: dict[str, bool] = {}
    for path in files:
        try:
            for found in _read(path, reading):
                if isinstance(found, Piece):
                    pieces.append(found)
                elif stated := _metric_directions(found):
                    directions |= stated
                else:
                    pieces.append(read_cec(found, reading) or interpret(found, reading))
        except NoTableError as error:
            if path in paths:
                raise
            reading.warnings.append(f"{error.where} was skipped: {error.what}")
    if not pieces:
        raise InputError(
            listing([str(path) for path in paths]),
            "no results were found.",
            "Name the files that hold runs.",
        )
    return pieces, directions


def _expand(path: Path, reading: Reading) -> list[Path]:
    if not path.is_dir():
        return [path]
    found, others = list[Path](), list[Path]()
    for file in path.rglob("*"):
        parts = file.relative_to(path).parts
        hidden = any(part.startswith((".", "~$", "__MACOSX")) for part in parts)
        if file.is_file() and not hidden and not _LOGGER_DATA.fullmatch(file.parent.name):
            (found if file.suffix.lower() in _ENDINGS else others).append(file)
        if len(found) + len(others) > MOST_FILES:
            raise InputError(
                str(path), f"it holds more than {MOST_FILES:,} files.", "Name a smaller folder."
            )
    if others:
        shown = listing(sorted(file.name for file in others)[:5])
        reading.note(
            "skipped",
            "files",
            f"In {path}, {len(others)} files of other kinds were skipped, such as {shown}.",
        )
    return sorted(
        found,
        key=lambda file: [int(x) if x.isdecimal() else x for x in re.split(r"(\d+)", str(file))],
    )


def _read(path: Path, reading: Reading) -> Iterator[Table | Piece]:
    if str(path) == "-":
        content, source, title = sys.stdin.buffer.read(LARGEST_FILE + 1), "standard input", "input"
        if len(content) > LARGEST_FILE:
            raise InputError(
                source, f"it passes the limit of {LARGEST_FILE // 2**20:,} MB.", "Split it."
            )
    else:
        content, source, title = read_bytes(path, LARGEST_FILE), str(path), path.stem
    yield from read_content(content, path, source, title, reading)


def read_content(
    content: bytes, path: Path, source: str, title: str, reading: Reading
) -> Iterator[Table | Piece]:
    opening = content[:400].replace(b"\x00", b"").lstrip(b"\xef\xbb\xbf\xff\xfe \t\r\n")
    if content.startswith(_WORKBOOKS):
        yield from read_workbook(content, source, title, reading)
    elif content.startswith(b"\x93NUMPY"):
        yield npy_table(content, source, title)
    elif path.suffix == ".info":
        yield read_coco(decode(content, source), path, reading)
    elif re.match(rb'\{\s*["}]|\[\s*[-\d\[\]{"NIntf]', opening) or path.suffix.lower().startswith(
        ".json"
    ):
        data = parse_json(decode(content, source), source)
        yield (
            read_iohprofiler(data, source)
            if is_iohprofiler(data)
            else json_table(data, source, title)
        )
    else:
        yield read_delimited(content, source, title, reading)


def _metric_directions(table: Table) -> dict[str, bool]:
    """SAES keeps them in a file of their own."""
    metric, maximize = table.find(names.METRIC), table.find({"maximize", "maximise"})
    if not (metric and maximize and len(table.columns) == 2):
        return {}
    flags = table.samples([maximize], Reading())[0].values
    return {
        str(name).lower(): bool(flag == 1)
        for name, flag in zip(metric.labels(), flags, strict=True)
    }
