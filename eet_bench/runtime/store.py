"""The runs of a study on disk. docs/results.md describes the format.

Each writing process appends to a new file, and each line carries a checksum. So nothing depends
on locks or on renames being atomic, and a torn line costs that line alone.
"""

import json
import os
import secrets
import threading
import time
import zlib
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, fields
from itertools import islice
from pathlib import Path
from typing import Any, BinaryIO

from eet_bench.model.errors import InputError, StudyError
from eet_bench.model.json import to_json
from eet_bench.model.runs import RunResult, RunSpec

FORMAT = 1
_CRC = slice(len('{"crc":"'), len('{"crc":"01234567'))
_BODY = len('{"crc":"01234567",')
_KEY = slice(_BODY + len('"key":"'), _BODY + len('"key":"') + 32)
_RESULT = b',"status":'  # From its last occurrence on, a line holds the result and nothing else.
_FILE_SPAN = 2**48  # A place is a file's index times this, plus an offset.
_DECODED_TOGETHER = 1000
_encode = json.JSONEncoder(separators=(",", ":"), allow_nan=False).encode
_SYNC_SECONDS = 5.0
_SPEC_FIELDS = [field.name for field in fields(RunSpec)]
_RESULT_DEFAULTS = {field.name: field.default for field in fields(RunResult)}


@dataclass(frozen=True, slots=True)
class Stored:
    source: str  # The hash of the algorithm, the problem, the budget and the study's seed.
    spec: RunSpec
    result: RunResult


class Store:
    def __init__(self, folder: Path) -> None:
        self._folder = folder / "runs"
        self._places: dict[bytes, int] = {}
        self._reader: tuple[int, BinaryIO] | None = None
        self._writer: BinaryIO | None = None
        self._path, self._size, self._synced = self._folder, 0, time.monotonic()
        self._lock = threading.Lock()
        self.damaged: list[str] = []  # Places of lines that could not be read.
        self._files = sorted(self._folder.glob("[0-9]*.jsonl"))
        for index, path in enumerate(self._files):
            self._index(path, index * _FILE_SPAN)

    def __len__(self) -> int:
        return len(self._places)

    def __iter__(self) -> Iterator[Stored]:
        for place in self._places.values():
            record = json.loads(self._read(place))
            spec = RunSpec(**{name: record[name] for name in _SPEC_FIELDS})
            result = {name: record[name] for name in record.keys() & _RESULT_DEFAULTS.keys()}
            yield Stored(record["source"], spec, _result_of(result))

    def get(self, keys: Iterable[str]) -> list[RunResult | None]:
        places, results = [self._places.get(key.encode()) for key in keys], list[RunResult]()
        lines = (self._read(place) for place in places if place is not None)
        while parts := [x[x.rindex(_RESULT) + 1 :] for x in islice(lines, _DECODED_TOGETHER)]:
            results += map(_result_of, json.loads(b"[{%s]" % b",{".join(parts)))
        found = iter(results)
        return [None if place is None else next(found) for place in places]

    def add(self, key: str, source: str, spec: RunSpec, result: RunResult) -> None:
        record = {"key": key, "source": source} | {n: getattr(spec, n) for n in _SPEC_FIELDS}
        for name, default in _RESULT_DEFAULTS.items():
            if (value := getattr(result, name)) != default:
                record[name] = value
        with self._lock:
            self._places[key.encode()] = self._append(record)

    def forget(self, keys: Iterable[str]) -> None:
        """Have these runs made again. Their lines stay in the files."""
        with self._lock:
            for key in keys:
                self._append({"key": key, "void": True})
                self._places.pop(key.encode(), None)

    def close(self) -> None:
        with self._lock:
            if self._reader:
                self._reader[1].close()
            if self._writer:
                try:
                    os.fsync(self._writer.fileno())
                except OSError as error:
                    raise cannot_write(self._path, error) from error
                finally:
                    self._writer.close()
            self._reader = self._writer = None

    def _index(self, path: Path, place: int) -> None:
        with path.open("rb") as file:
            for number, raw in enumerate(file, start=1):
                line = raw.rstrip(b"\r\n")
                if line[_CRC] != b"%08x" % zlib.crc32(line[_BODY:]) or len(line) <= _BODY:
                    self.damaged += [f"runs/{path.name}, line {number}"] * bool(line)
                elif _RESULT in line:
                    self._places[line[_KEY]] = place
                elif "format" in (record := json.loads(line)):
                    require_known_format(record["format"], path)
                else:
                    self._places.pop(line[_KEY], None)
                place += len(raw)

    def _read(self, place: int) -> bytes:
        index, offset = divmod(place, _FILE_SPAN)
        if self._reader is None or self._reader[0] != index:
            if self._reader:
                self._reader[1].close()
            self._reader = index, self._files[index].open("rb")
        self._reader[1].seek(offset)
        return self._reader[1].readline()

    def _append(self, record: dict[str, Any]) -> int:
        try:
            if self._writer is None:
                self._start_file()
            return (len(self._files) - 1) * _FILE_SPAN + self._write_line(record)
        except OSError as error:
            if self._writer:  # Whatever followed a torn line would be lost with it.
                self._writer.close()
            self._writer = None
            raise cannot_write(self._path, error) from error

    def _start_file(self) -> None:
        self._folder.mkdir(parents=True, exist_ok=True)
        last = self._files[-1].name[:6] if self._files else ""
        number = int(last) + 1 if last.isdigit() else 1
        self._path = self._folder / f"{number:06d}-{secrets.token_hex(4)}.jsonl"
        self._files.append(self._path)
        self._writer, self._size = self._path.open("xb", buffering=0), 0
        self._write_line({"format": FORMAT})

    def _write_line(self, record: dict[str, Any]) -> int:
        assert self._writer is not None
        try:
            text = _encode(record)
        except ValueError:
            text = _encode(to_json(record))
        body = text[1:].encode()
        line = b'{"crc":"%08x",%s\n' % (zlib.crc32(body), body)
        offset, self._size = self._size, self._size + len(line)
        while line:
            line = line[self._writer.write(line) :]
        if time.monotonic() - self._synced > _SYNC_SECONDS:
            os.fsync(self._writer.fileno())
            self._synced = time.monotonic()
        return offset


def _result_of(result: dict[str, Any]) -> RunResult:
    for name in ("value", "optimum"):
        if type(result.get(name)) is str:  # An infinity.
            result[name] = float(result[name])
    if "trace" in result:
        result["trace"] = tuple((at, float(value)) for at, value in result["trace"])
    if "front" in result:
        result["front"] = tuple(map(tuple, result["front"]))
    return RunResult(**result)


def require_known_format(version: object, path: Path) -> None:
    if not isinstance(version, int) or version > FORMAT:
        what = f"it has format {version}, and this eet-bench reads up to {FORMAT}."
        raise InputError(str(path), what, "Upgrade eet-bench.")


def cannot_write(path: Path, error: OSError) -> StudyError:
    return StudyError(
        f"Could not write {path}: {error.strerror or error}. The runs stored so far are safe. "
        "Make room or correct the permissions, and the same command resumes."
    )
