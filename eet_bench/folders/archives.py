"""Opens what `eet pack` wrote. The archive may be anyone's."""

import hashlib
import json
import re
import shutil
import zipfile
import zlib
from collections.abc import Iterator
from pathlib import Path

from eet_bench.config.loading import read_toml
from eet_bench.experimental.schedule import SCHEDULES
from eet_bench.experimental.spending import OPEN_ENDED, SPENDING
from eet_bench.model.errors import InputError
from eet_bench.report.findings import Findings
from eet_bench.store.folder import make_folder
from eet_bench.store.manifest import RESOLVED

CODE, RESULTS, INDEX = "code", "results", "archive.json"
_MOST_FILES = 1_000_000
_PICTURE = re.compile(rb'data:image/svg[^"]*')  # Another machine draws it otherwise.


def checksum(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def unpack(path: Path, target: Path) -> Path:
    """Return the results folder. zipfile keeps each name inside `target`, and makes no links."""
    try:
        with zipfile.ZipFile(path) as archive:
            members = archive.infolist()
            if INDEX not in archive.namelist():
                raise InputError(
                    str(path),
                    "`eet pack` did not make it.",
                    "Unpack it, and name the study's folder.",
                )
            room = shutil.disk_usage(make_folder(target)).free
            if len(members) > _MOST_FILES or sum(x.file_size for x in members) > room:
                what = f"it would not fit the disk, or holds over {_MOST_FILES:,} files."
                raise InputError(str(path), what, "Check that it is the right file.")
            for member in members:
                written = Path(archive.extract(member, target))
                if member.external_attr >> 16 & 0o100:
                    written.chmod(0o755)
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, OSError):
        what = "it is no folder, and no archive that can be read."
        raise InputError(str(path), what, "Fetch it again, or name a study's folder.") from None
    return target / RESULTS


def home_of(results: Path) -> Path:
    """Return the folder of the config."""
    home = results / str(read_toml(results / RESOLVED).get("root", "."))
    return home if home.is_dir() else results


def damage(folder: Path) -> Iterator[str]:
    """Yield how an unpacked archive differs from its index."""
    listed = _index(folder)["files"]
    found = {x.relative_to(folder).as_posix(): x for x in folder.rglob("*") if x.is_file()}
    for name in sorted((listed.keys() | found.keys()) - {INDEX}):
        if name not in found or name not in listed:
            yield f"{name} is {'missing' if name in listed else 'not in the index'}."
        elif checksum(found[name]) != listed[name]:
            yield f"{name} is not as it was packed."


def edited_reports(results: Path, findings: Findings) -> Iterator[str]:
    """Yield those whose text is not what the findings give, though the index may agree with it."""
    from eet_bench.report.files import report_files

    study = str(json.loads((results.parent / INDEX).read_bytes()).get("study", RESULTS))
    for name, content in report_files(findings, study=study).items():
        path = results / name
        is_compared = path.suffix in (".tex", ".html") and path.is_file()
        if is_compared and _PICTURE.sub(b"", path.read_bytes()) != _PICTURE.sub(b"", content):
            yield f"{RESULTS}/{name} is not what the runs give."


def left_out(folder: Path) -> list[str]:
    """Return the user's files that the archive lacks on purpose."""
    return [name for name in _index(folder)["left_out"] if name.startswith(f"{CODE}/")]


def _index(folder: Path) -> dict[str, dict[str, str]]:
    try:
        index = json.loads((folder / INDEX).read_bytes())
        return {key: dict(index[key]) for key in ("files", "left_out")}
    except (ValueError, KeyError, TypeError):
        raise InputError(INDEX, "it is damaged.", "Fetch the archive again.") from None


def decides_by_own_code(results: Path) -> bool:
    """Whether even its statistics need the user's code, such as a plug-in."""
    table = read_toml(results / RESOLVED).get("experiment", {})
    named = (table.get(key) for key in ("spending", "schedule"))
    return bool(table.get("plugins")) or any(
        isinstance(x, str) and x not in (*SPENDING, *SCHEDULES, OPEN_ENDED) for x in named
    )
