"""The files that a config names by paths, folders and patterns."""

import glob
from collections.abc import Sequence
from itertools import islice
from pathlib import Path

from eet_bench.model.errors import InputError

MOST_FILES = 10_000


def _is_a_result(folder: Path, name: Path) -> bool:
    """A study's own output changes as it runs."""
    return any((folder / x / "study.json").is_file() for x in name.parents[:-1])


def files_matching(patterns: Sequence[str], folder: Path, where: str) -> dict[str, Path]:
    """By path from `folder`. A folder stands for all in it but hidden files and results."""
    found: dict[str, Path] = {}
    for pattern in patterns:
        written = str(Path(pattern.replace("\\", "/")).expanduser())
        search = glob.escape(written) if (folder / written).exists() else written
        names = (
            name
            for ending in ("", "/**")
            for name in glob.iglob(search + ending, root_dir=folder, recursive=True)  # noqa: PTH207
            if (folder / name).is_file()
            and "__pycache__" not in name
            and not _is_a_result(folder, Path(name))
        )
        matches = sorted(set(islice(names, 2 * MOST_FILES + 1)))
        if not matches:
            fix = f"Paths are relative to {folder.resolve()}."
            raise InputError(where, f"no file matches '{pattern}'.", fix)
        if len(matches) > MOST_FILES:
            what = f"'{pattern}' matches more than the limit of {MOST_FILES:,} files."
            raise InputError(where, what, "Narrow it, or name one file that changes with them.")
        found |= {Path(name).as_posix(): folder / name for name in matches}
    return found
