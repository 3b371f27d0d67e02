"""Sets of instances: patterns, folders and list files, their split, and their best known values."""

import csv
import math
import os
import re
import shlex
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TypeVar

from eet_bench.config.patterns import MOST_FILES, files_matching
from eet_bench.model.errors import InputError
from eet_bench.model.numbers import count, listing, shortened
from eet_bench.model.seeds import digest
from eet_bench.problems.external import file_of
from eet_bench.usercode.files import MEGABYTE, read_typed_text
from eet_bench.usercode.loading import existing_file

Name = TypeVar("Name", bound=str | int)
_LARGEST_LIST = 4 * MEGABYTE


def names_a_set(given: str, folder: Path) -> bool:
    if os.path.exists(folder / given):  # noqa: PTH110 (Path raises on a name that is too long)
        return bool(given) and (folder / given).is_dir()
    return bool(re.search(r"^@|\*|/.*[?\[]", given))


def expanded(given: str | Sequence[str], folder: Path, where: str) -> list[str]:
    """Inside a list, a folder is one instance, since some programs take one."""

    def expand(item: str) -> list[str]:
        if not names_a_set(item, folder) or (item is not given and (folder / item).is_dir()):
            return [item]
        if item.startswith("@"):
            return listed(existing_file(item[1:], folder, where), folder)
        return list(files_matching([item], folder, where))

    names = [x for item in ([given] if isinstance(given, str) else given) for x in expand(item)]
    if len(names) > MOST_FILES:
        what = f"it has more than the limit of {MOST_FILES:,} instances."
        raise InputError(where, what, "Take a sample of them.")
    return names


def lines_of(path: Path) -> list[str]:
    """Of a list of instances, in which # starts a comment."""
    text = read_typed_text(path, _LARGEST_LIST)
    if lines := [x for line in text.split("\n") if (x := line.partition("#")[0].strip())]:
        return lines
    raise InputError(str(path), "it lists no instance.", "Write one on each line.")


def listed(path: Path, folder: Path) -> list[str]:
    """A path on a line may start from the list's own folder, or from `folder`."""
    beside = Path(os.path.relpath(path.parent, folder.resolve()))
    lines = (line.replace("\\", "/") for line in lines_of(path))
    return [(beside / x).as_posix() if file_of(x, path.parent) else x for x in lines]


def joined(folder: Path, line: str) -> str:
    """A line may hold more arguments after the file's name."""
    whole = f"{folder}/{line}"
    return whole if file_of(line, folder) == folder / line else f"{shlex.quote(str(folder))}/{line}"


def same_for_one_file(name: str | int, folder: Path) -> str | int:
    """However its path is written."""
    is_file = isinstance(name, str) and file_of(name, folder) == folder / name
    return str((folder / str(name)).resolve()) if is_file else name


def split(
    names: Sequence[Name], test: float, seed: int, where: str
) -> tuple[list[Name], list[Name]]:
    """Training and test. `test` is a share, or from 1 on a number of instances."""
    amount = max(round(test * len(names)), 1) if test < 1 else int(test)
    if test <= 0 or (test > 1 and test % 1) or amount >= len(set(names)):
        what = f"test cannot be {test:g}, with {count(len(set(names)) or 1, 'instance')}."
        fix = "Give a share such as 0.3, or a number, that leaves some instances to train on."
        raise InputError(where, what, fix)
    # By file name, so that the split is the same wherever the folder is.
    order = sorted(set(names), key=lambda x: (digest(seed, "test", _file_name(str(x))), str(x)))
    chosen = set(order[:amount])
    return [x for x in names if x not in chosen], [x for x in names if x in chosen]


def best_known(path: Path, names: Sequence[str]) -> dict[str, float]:
    """A row names an instance by the end of its path, with or without its extension."""
    rows: dict[str, set[float]] = defaultdict(set)
    for label, value in _rows(path):
        rows[label].add(value)
    claims = Counter(label for name in set(names) for label in _labels(name))
    found, lacking = {}, []
    for name in names:
        own = next((label for label in _labels(name) if label in rows), None)
        if own is None and (same_file := [x for x in rows if _labels(name)[0] in _labels(x)]):
            own = same_file[0] if len(same_file) == 1 else None
        if own is None:
            lacking.append(name)
        elif len(rows[own]) > 1 or claims[own] > 1:
            what = f"'{own}' has several values, or could mean several instances."
            raise InputError(str(path), what, "Give each instance one row, with its whole path.")
        else:
            (found[name],) = rows[own]
    if lacking:
        what = f"it has no value for {listing(shortened(lacking, 3))}."
        raise InputError(str(path), what, "Add a row for each, as: instance, value.")
    return found


def _file_name(name: str) -> str:
    return name.rpartition("/")[2]


def _labels(name: str) -> list[str]:
    """The most exact first."""
    parts = name.removeprefix("./").split("/")
    endings = ["/".join(parts[start:]) for start in range(len(parts))]
    bare = (re.sub(r"\.[^./]*$", "", x) for x in endings)
    return list(dict.fromkeys([*endings, *bare]))


def _rows(path: Path) -> Iterator[tuple[str, float]]:
    text = read_typed_text(path, _LARGEST_LIST)
    lines = [
        (number, line.strip())
        for number, line in enumerate(text.split("\n"), start=1)
        if line.strip(" \t,;") and not line.lstrip().startswith(("#", "sep="))
    ]
    # The colon is that of TSPLIB's own list.
    separator = next((x for x in "\t;,:" if all(x in line for _, line in lines)), " ")
    for number, line in lines:
        bare = re.sub(r"(?<=\d)\s+\([^()]*\)$", "", line)  # A remark, as TSPLIB's "(CEIL_2D)".
        cells = next(csv.reader([bare], delimiter=separator, skipinitialspace=True))
        label, *rest = [cell.strip() for cell in cells if cell.strip()] or [""]
        if separator == ";" and any(re.fullmatch(r"-?[1-9]\d{0,2}(\.\d{3})+", x) for x in rest):
            what = f"the point in {rest[0]} could divide thousands or decimals."
            fix = "Leave thousands undivided, and write decimals with a comma."
            raise InputError(f"{path}, line {number}", what, fix)
        try:
            (value,) = (float(x.replace(",", ".") if separator == ";" else x) for x in rest)
        except ValueError:
            value = math.nan
        if math.isfinite(value):
            yield label.replace("\\", "/").removeprefix("./"), value
        elif number != lines[0][0]:  # That may be a header.
            what = f"{line[:60]!r} is not an instance and one number."
            raise InputError(f"{path}, line {number}", what, "Write it as: berlin52.tsp, 7542")
