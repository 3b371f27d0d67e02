"""Append-only records on disk. docs/store.md describes the format.

Each writing process appends to a new file, and each line carries a checksum. So nothing depends
on locks or on renames being atomic, and a torn line costs that line alone.
"""

import json
import os
import secrets
import shutil
import time
import zlib
from array import array
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import lru_cache
from itertools import accumulate
from pathlib import Path
from typing import Any, BinaryIO

from eet_bench.model.errors import InputError, StudyError
from eet_bench.model.json import to_json
from eet_bench.model.numbers import count, shortened

FORMAT = 4
BODY = len('{"crc":"01234567",')
_CRC = slice(len('{"crc":"'), len('{"crc":"01234567'))
_HEADER = b'"format":'
_CRLF = b"\r\n"
_FILE_SPAN = 2**48  # A place is a file's index times this, plus an offset.
_SYNC_SECONDS = 5.0
_encode = json.JSONEncoder(separators=(",", ":"), allow_nan=False, check_circular=False).encode


class Journal:
    """Not safe for threads that write at once."""

    def __init__(self, folder: Path, suffix: str = ".jsonl") -> None:
        self._folder, self._suffix = folder.absolute(), suffix
        self._files = sorted(self._folder.glob(f"[0-9]*{suffix}"))
        self._reader: tuple[int, BinaryIO] | None = None
        self._writer: BinaryIO | None = None
        self._size, self._synced = 0, time.monotonic()
        self.damaged: list[str] = []  # Places of the lines that `lines` could not read.

    @property
    def next_number(self) -> int:
        """With which a new file's name starts. It is above that of every file known here."""
        return _number_of(self._files[-1].name) + 1 if self._files else 1

    def number_at(self, place: int) -> int:
        return _number_of(self._files[place // _FILE_SPAN].name)

    def lines(self, *, as_written: bool = False) -> Iterator[tuple[int, bytes]]:
        """Each sound one, with its place: now, or before Git changed its line endings."""
        for index, path in enumerate(self._files):
            place = index * _FILE_SPAN
            with path.open("rb") as file:
                for number, line in enumerate(file, start=1):
                    if not is_sound(line):
                        if line.strip():
                            self.damaged.append(f"{path.parent.name}/{path.name}, line {number}")
                    elif line.startswith(_HEADER, BODY):
                        require_known_format(json.loads(line)["format"], path)
                    else:
                        yield place, line
                    place += len(line) - (as_written and line.endswith(_CRLF))

    def records(self) -> list[dict[str, Any]]:
        return [json.loads(line) for _, line in self.lines()]

    def read(self, place: int) -> bytes:
        index, offset = divmod(place, _FILE_SPAN)
        if self._reader is None or self._reader[0] != index:
            if self._reader:
                self._reader[1].close()
            self._reader = index, self._files[index].open("rb")
        self._reader[1].seek(offset)
        return self._reader[1].readline()

    def locate(self, place: int) -> tuple[str, int]:
        """The stem of its file, and its offset there. These hold in any process."""
        index, offset = divmod(place, _FILE_SPAN)
        return self._files[index].name.removesuffix(self._suffix), offset

    def append(self, record: dict[str, Any]) -> int:
        try:
            if self._writer is None:
                self._start_file()
            return (len(self._files) - 1) * _FILE_SPAN + self._write_line(record)
        except OSError as error:
            path = self._files[-1] if self._writer else self._folder
            if self._writer:  # Whatever followed a torn line would be lost with it.
                self._writer.close()
            self._writer = None
            raise cannot_write(path, error) from error

    def close(self) -> None:
        reader, writer, self._reader, self._writer = self._reader, self._writer, None, None
        if reader:
            reader[1].close()
        if writer:
            with writer:
                try:
                    os.fsync(writer.fileno())
                except OSError as error:
                    raise cannot_write(self._files[-1], error) from error

    def _start_file(self) -> None:
        self._folder.mkdir(parents=True, exist_ok=True)
        path = self._folder / f"{self.next_number:06d}-{secrets.token_hex(4)}{self._suffix}"
        self._writer, self._size = path.open("xb", buffering=0), 0
        self._files.append(path)
        self._write_line({"format": FORMAT})

    def _write_line(self, record: dict[str, Any]) -> int:
        assert self._writer is not None
        line = sealed(record)
        offset, self._size = self._size, self._size + len(line)
        while line:
            line = line[self._writer.write(line) :]
        if time.monotonic() - self._synced > _SYNC_SECONDS:
            os.fsync(self._writer.fileno())
            self._synced = time.monotonic()
        return offset


def sealed(record: dict[str, Any], length: int = 0) -> bytes:
    """Return its line, with the checksum, and padded to this length."""
    try:
        text = _encode(record)
    except ValueError:
        text = _encode(to_json(record))
    body = text[1:].encode().ljust(length - BODY - 1)
    return b'{"crc":"%08x",%s\n' % (zlib.crc32(body), body)


def _number_of(name: str) -> int:
    return int(name[:6]) if name[:6].isdigit() else 0


def copy_journals(sources: Sequence[Path], target: Path) -> None:
    """A name is drawn at random, so two files that share one are copies, made at some two times."""
    longest: dict[str, Path] = {}
    for path in (x for folder in (target, *sources) for x in folder.glob("[0-9]*.*")):
        if path.name not in longest or path.stat().st_size > longest[path.name].stat().st_size:
            longest[path.name] = path
    # Details last: those of a run are written before it, so a source may still be growing.
    for path in sorted(longest.values(), key=lambda x: x.suffix != ".jsonl"):
        draft = target / f".{path.name}.part"
        try:
            if path.parent != target:
                target.mkdir(parents=True, exist_ok=True)
                shutil.copyfile(path, draft)
                with draft.open("ab") as file:  # The user may now delete the sources.
                    os.fsync(file.fileno())
                draft.replace(target / path.name)
        except OSError as error:
            with suppress(OSError):
                draft.unlink()
            raise cannot_write(target / path.name, error) from error


def line_at(path: Path, offset: int) -> bytes:
    """Return the line that was written there. Git may since have put a CR in every line."""
    with path.open("rb") as file:
        if file.readline().endswith(_CRLF):
            offset += bisect_left(_written_offsets(path, path.stat().st_size), offset)
        file.seek(offset)
        return file.readline()


@lru_cache(maxsize=64)
def _written_offsets(path: Path, size: int) -> "array[int]":
    with path.open("rb") as file:
        return array("q", accumulate((len(line) - 1 for line in file), initial=0))


def is_sound(line: bytes) -> bool:
    body = line[BODY:].rstrip(b"\r\n")
    return line[_CRC] == b"%08x" % zlib.crc32(body) and bool(body)


def damage_in_words(places: Sequence[str]) -> str:
    shown = "; ".join(shortened(places, 3))
    return f"Left out: {count(len(places), 'damaged record')} ({shown})."


def require_known_format(version: object, path: Path) -> None:
    if not isinstance(version, int) or version > FORMAT:
        what = f"it has format {version}, and this eet-bench reads up to {FORMAT}."
        raise InputError(str(path), what, "Upgrade eet-bench.")


def cannot_write(path: Path, error: OSError) -> StudyError:
    return StudyError(
        f"Could not write {path}: {error.strerror or error}. The runs stored so far are safe. "
        "Make room or correct the permissions, and the same command resumes."
    )
