"""Travelling salesman instances in TSPLIB's format, with its rounding rules (Reinelt, 1991)."""

import re
from dataclasses import dataclass
from typing import Any

import numpy as np

from eet_bench.model.errors import InputError
from eet_bench.model.samples import Floats, Solutions
from eet_bench.problems.base import ProblemSource
from eet_bench.problems.objective import Objective, of_permutations
from eet_bench.problems.provider import FileProvider, ProblemRequest
from eet_bench.problems.tokens import DAMAGED, LARGEST_SIZE, Numbers
from eet_bench.usercode.fingerprint import data_hash

_METRICS = ("EUC_2D", "CEIL_2D", "ATT", "GEO", "EXPLICIT")
# Whether the numbers fill the upper triangle by rows, and whether they include the diagonal.
_TRIANGLES = {
    f"{half}{diagonal}_{order}": ((half == "UPPER") == (order == "ROW"), bool(diagonal))
    for half in ("UPPER", "LOWER")
    for order in ("ROW", "COL")
    for diagonal in ("", "_DIAG")
}
_EARTH_RADIUS, _TSPLIB_PI = 6378.388, 3.141592


@dataclass(frozen=True, eq=False)
class Tour(ProblemSource):
    metric: str
    data: Floats  # Coordinates, or the whole matrix if the metric is EXPLICIT.

    def description(self) -> dict[str, object]:
        return {"use": "tsplib", "data": data_hash(self.metric, self.data)}

    def build(self, instance: int) -> Objective:
        return of_permutations(len(self.data), self._lengths, self)

    def distance(self, start: Solutions, end: Solutions) -> Floats:
        """Between cities, numbered from 0. Takes arrays."""
        if self.metric == "EXPLICIT":
            return np.asarray(self.data[start, end])
        if self.metric == "GEO":
            return self._on_the_globe(start, end)
        straight = np.sqrt(
            np.square(self.data[start] - self.data[end]).sum(axis=-1)
            / (10 if self.metric == "ATT" else 1)
        )
        return np.asarray(
            np.floor(straight + 0.5) if self.metric == "EUC_2D" else np.ceil(straight)
        )

    def _on_the_globe(self, start: Solutions, end: Solutions) -> Floats:
        degrees = np.trunc(self.data)  # The decimals are minutes.
        latitude, longitude = (_TSPLIB_PI * (degrees + 5 * (self.data - degrees) / 3) / 180).T
        across = np.cos(longitude[start] - longitude[end])
        near = np.cos(latitude[start] - latitude[end])
        far = np.cos(latitude[start] + latitude[end])
        cosine = np.clip(((1 + across) * near - (1 - across) * far) / 2, -1, 1)
        return np.asarray(np.floor(_EARTH_RADIUS * np.arccos(cosine) + 1))

    def _lengths(self, tours: Solutions) -> dict[str, Any]:
        return {"F": self.distance(tours, np.roll(tours, -1, axis=1)).sum(axis=1)}


def parse_tsplib(text: str, file: str) -> Tour:
    header: dict[str, tuple[int, str]] = {}
    sections: dict[str, list[tuple[int, str]]] = {}
    current: list[tuple[int, str]] | None = None
    for number, raw in enumerate(text.split("\n"), start=1):
        line = raw.strip()
        if line.upper() == "EOF":
            break
        if match := re.fullmatch(r"(\w+_SECTION)\s*:?", line.upper()):
            current = sections[match[1]] = [(number, "")]
        elif match := re.match(r"([A-Za-z_]+)\s*:(.*)", line):
            header[match[1].upper()], current = (number, match[2].strip().upper()), None
        elif line and current is not None:
            current.append((number, line))
        elif line:
            what = f"'{line[:30]}' is neither KEY: value nor part of a section."
            raise InputError(f"{file}, line {number}", what, DAMAGED)

    def field(key: str, allowed: tuple[str, ...] = ()) -> str:
        if key not in header:
            raise InputError(file, f"it has no {key} line.", DAMAGED)
        number, value = header[key]
        value = (value.split() or [""])[0]
        if allowed and value not in allowed:
            what = f"{key} {value[:30]} is not supported."
            raise InputError(f"{file}, line {number}", what, f"Use {', '.join(allowed)}.")
        return value

    def section(name: str) -> list[tuple[int, str]]:
        if name not in sections:
            raise InputError(file, f"it has no {name}.", DAMAGED)
        return sections[name]

    if "TYPE" in header:
        field("TYPE", ("TSP", "ATSP"))
    if "FIXED_EDGES_SECTION" in sections:
        raise InputError(file, "fixed edges are not supported.", "Use another instance.")
    size, metric = field("DIMENSION"), field("EDGE_WEIGHT_TYPE", _METRICS)
    if not (re.fullmatch(r"[0-9]{1,6}", size) and 2 <= int(size) <= LARGEST_SIZE):
        what = f"DIMENSION is '{size[:20]}', not a whole number from 2 to {LARGEST_SIZE:,}."
        raise InputError(f"{file}, line {header['DIMENSION'][0]}", what, DAMAGED)
    if metric != "EXPLICIT":
        return Tour(metric, _coordinates(section("NODE_COORD_SECTION"), int(size), file))
    layout = field("EDGE_WEIGHT_FORMAT", ("FULL_MATRIX", *_TRIANGLES))
    return Tour(metric, _matrix(Numbers(section("EDGE_WEIGHT_SECTION"), file), int(size), layout))


def _coordinates(lines: list[tuple[int, str]], size: int, file: str) -> Floats:
    cities = np.full((size, 2), np.nan)
    for line in lines[1:]:
        numbers = Numbers([line], file)
        city = numbers.size("a city's number")
        if city > size or not np.isnan(cities[city - 1, 0]):
            raise numbers.error(f"city {city} is repeated, or beyond DIMENSION {size}.")
        cities[city - 1] = numbers.take(2, "a city's coordinates")
        numbers.expect_end()
    if absent := np.flatnonzero(np.isnan(cities[:, 0])).tolist():
        what = f"the coordinates end without city {absent[0] + 1} of {size}."
        raise InputError(f"{file}, line {lines[-1][0]}", what, DAMAGED)
    return cities


def _matrix(numbers: Numbers, size: int, layout: str) -> Floats:
    if layout == "FULL_MATRIX":
        matrix = numbers.take(size * size, "the matrix").reshape(size, size)
    else:
        upper, diagonal = _TRIANGLES[layout]
        weights = numbers.take(size * (size + (1 if diagonal else -1)) // 2, "the matrix")
        offset = 0 if diagonal else 1
        rows, columns = np.triu_indices(size, offset) if upper else np.tril_indices(size, -offset)
        matrix = np.zeros((size, size))
        matrix[rows, columns] = matrix[columns, rows] = weights
    numbers.expect_end()
    return matrix


class Tsplib(FileProvider):
    def problems(self, name: str, reader: ProblemRequest) -> dict[str, ProblemSource]:
        reader.only("a tsplib file")
        return {reader.name: parse_tsplib(reader.text_of(name), name)}


PROVIDER = Tsplib("tsplib")
