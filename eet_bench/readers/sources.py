"""The files that a path stands for: itself, or those in its folder or archive."""

import gzip
import io
import lzma
import re
import sys
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import partial
from itertools import islice
from os.path import normpath
from pathlib import Path
from typing import IO, Any

from eet_bench.model.errors import InputError
from eet_bench.model.numbers import listing
from eet_bench.model.text import naturally
from eet_bench.readers.options import LARGEST_FILE, MOST_FILES, Reading
from eet_bench.usercode.files import read_bytes

_ENDINGS = {".csv", ".tsv", ".txt", ".dat", ".out", ".xlsx", ".xlsm", ".xls", ".ods", ".npy"}
_ENDINGS |= {".json", ".jsonl", ".ndjson", ".info", ".arff", ".mat"}
JMETAL_FRONT = re.compile(r"FUN\.?\d+(\.[ct]sv|\.txt|\.dat)?")
_ARCHIVE = re.compile(r"\.(zip|tgz|tar(\.(gz|bz2|xz))?|gz|xz)$", re.IGNORECASE)
_COMPRESSED: dict[str, Callable[[IO[bytes]], Any]] = {".gz": gzip.open, ".xz": lzma.open}
_LOGGER_INDEX = re.compile(r".*\.info|IOHprofiler.*\.json")
_LOGGER_FOLDER = re.compile(r"data_f\d+.*")
_PIPE = Path("standard input")
_DAMAGE = (tarfile.TarError, zipfile.BadZipFile, zlib.error, lzma.LZMAError, EOFError, OSError)


@dataclass(frozen=True, slots=True)
class File:
    path: Path  # For a member of an archive, as if the archive were a folder.
    archive: Mapping[Path, bytes] | None = field(default=None, compare=False)

    @property
    def title(self) -> str:
        return "input" if self.path is _PIPE else self.path.stem

    def content(self) -> bytes:
        return self.archive[self.path] if self.archive else read_bytes(self.path, LARGEST_FILE)

    def data_file(self, stated: str) -> "File | None":
        """The one that this index names, or its only namesake if a folder was renamed."""
        folder = self.path.parent
        path = Path(normpath(folder / stated.replace("\\", "/").replace("\x00", "")))
        if self.archive:
            found = [path] if path in self.archive else list(self.archive)
            found = [x for x in found if x.name == path.name and x.is_relative_to(folder)]
        else:
            found = [path] if path.is_file() else list(islice(folder.glob("*/*"), MOST_FILES))
            found = [x for x in found if x.name == path.name]
            found = [x for x in found if x.resolve().is_relative_to(folder.resolve())]
        return File(found[0], self.archive) if len(found) == 1 else None


def title_of(path: Path) -> str:
    name = Path(normpath(path.absolute())).name
    return name if path.is_dir() else Path(name).stem.removesuffix(".tar")


def files_at(path: Path, reading: Reading) -> list[File]:
    if str(path) == "-":
        return [File(_PIPE, {_PIPE: _limited(sys.stdin.buffer, str(_PIPE))})]
    takes_all = bool(reading.options.paths)  # The pattern then says which files hold results.
    if path.is_dir():
        every = list(islice((x for x in path.rglob("*") if x.is_file()), MOST_FILES + 1))
        _refuse_past_limits(path, len(every), 0)
        if takes_all:
            return [File(x) for x in _visible(every, path)]
        found = _results_among(every, path)
        # Beside loose results, an archive is more likely their backup than further runs.
        found = found or sorted(x for x in every if _ARCHIVE.search(x.name))
        others = [x.name for x in set(every) - set(found) if x.suffix.lower() not in _ENDINGS]
        if others := sorted(x for x in set(others) if not re.search(r"^\.|dat$", x)):
            some = f"files such as {listing(others[:5])}"
            reading.ignore(str(path), some, "were skipped, as of other kinds", "files")
        return [file for x in found for file in files_at(x, reading)]
    if (expand := _COMPRESSED.get(path.suffix.lower())) and ".tar" not in path.suffixes:
        with _undamaged(path):
            content = _limited(expand(io.BytesIO(read_bytes(path, LARGEST_FILE))), str(path))
        return [File(path.with_suffix(""), {path.with_suffix(""): content})]
    if not _ARCHIVE.search(path.name):
        # A pipe can be read only once.
        return [File(path, None if path.is_file() else {path: read_bytes(path, LARGEST_FILE)})]
    members = _unpacked(path, takes_all=takes_all)
    return [File(x, members) for x in (_visible if takes_all else _results_among)(members, path)]


def _may_hold_results(path: Path) -> bool:
    return path.suffix.lower() in _ENDINGS or bool(JMETAL_FRONT.fullmatch(path.name))


def _visible(paths: Iterable[Path], top: Path) -> list[Path]:
    """In natural order."""
    hidden = ".", "~$", "__MACOSX"
    shown = (x for x in paths if not any(y.startswith(hidden) for y in x.relative_to(top).parts))
    return sorted(shown, key=naturally)


def _results_among(paths: Iterable[Path], top: Path) -> list[Path]:
    """Without the data that a logger's index leads to."""
    files = [x for x in _visible(paths, top) if _may_hold_results(x)]
    files = [x for x in files if not _LOGGER_FOLDER.fullmatch(x.parent.name)]
    indexed = {x.parent for x in files if _LOGGER_INDEX.fullmatch(x.name)}
    return [x for x in files if x.suffix != ".dat" or indexed.isdisjoint(x.parents)]


def _unpacked(path: Path, *, takes_all: bool) -> dict[Path, bytes]:
    """In memory. Each member's stated size is counted before it is expanded."""
    members, total = {}, 0
    with _undamaged(path):
        for number, (name, size, read) in enumerate(_members(path), start=1):
            _refuse_past_limits(path, number, total := total + size)
            is_wanted = takes_all or name.endswith(".tdat") or _may_hold_results(Path(name))
            if is_wanted and name and not name.endswith("/"):
                members[path / normpath(f"/{name}".replace("\\", "/")).lstrip("/")] = read()
    return members


@contextmanager
def _undamaged(path: Path) -> Iterator[None]:
    try:
        yield
    except InputError:
        raise
    except (*_DAMAGE, RuntimeError, ValueError):  # zipfile's, for a password or a broken name.
        what = "it is damaged, cut short or protected by a password."
        raise InputError(str(path), what, "Fetch it again, or unpack it first.") from None


def _members(path: Path) -> Iterator[tuple[str, int, Callable[[], bytes]]]:
    packed = io.BytesIO(read_bytes(path, LARGEST_FILE))
    if path.suffix.lower() == ".zip":
        zipped = zipfile.ZipFile(packed)
        yield from ((x.filename, x.file_size, partial(zipped.read, x)) for x in zipped.infolist())
    else:
        with tarfile.open(fileobj=packed) as tar:
            for member in tar:
                file = tar.extractfile(member) if member.isfile() else None
                yield (member.name, member.size, file.read) if file else ("", member.size, bytes)


def _limited(stream: IO[bytes], source: str) -> bytes:
    content = stream.read(LARGEST_FILE + 1)
    _refuse_past_limits(source, 1, len(content))
    return content


def _refuse_past_limits(source: Path | str, files: int, size: int) -> None:
    if files > MOST_FILES or size > LARGEST_FILE:
        limit = f"{MOST_FILES:,} files" if files > MOST_FILES else f"{LARGEST_FILE // 2**20:,} MB"
        raise InputError(str(source), f"it holds more than the limit of {limit}.", "Split it.")
