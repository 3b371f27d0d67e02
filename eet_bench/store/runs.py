"""The runs of a study on disk: a short line for each, and its details apart from that."""

import json
import random
import re
import sys
import threading
from array import array
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, fields
from functools import partial
from itertools import islice, starmap
from operator import attrgetter
from pathlib import Path
from typing import Any

from eet_bench.model.runs import DETAILS, DamagedRunError, RunResult, RunSpec
from eet_bench.store.journal import BODY, Journal, is_sound, line_at

_KEY = slice(BODY + len('"key":"'), BODY + len('"key":"') + 32)
_RESULT = b',"status":'  # From its last occurrence on, a line holds the result and nothing else.
_DETAILS_SUFFIX = ".details"
_DETAILS_FIELD, _DETAIL = b',"details":{', re.compile(rb'\["([^"]+)",(\d+),')
_DECODED_TOGETHER = 1000
_SPEC_FIELDS = [field.name for field in fields(RunSpec)]
_RESULT_FIELDS = [field.name for field in fields(RunResult) if field.name not in DETAILS]
_DEFAULTS = [field.default for field in fields(RunResult) if field.name not in DETAILS]
_spec_values, _result_values = attrgetter(*_SPEC_FIELDS), attrgetter(*_RESULT_FIELDS)


@dataclass(frozen=True, slots=True)
class Stored:
    key: str
    source: str  # The hash of the study's seed, the algorithm and the problem.
    spec: RunSpec
    result: RunResult


@dataclass(slots=True, eq=False, repr=False)
class StoredRows(Sequence[Any]):
    """One detail of one run. It is read at each use, and so takes no memory."""

    path: str
    offset: int
    length: int

    def __len__(self) -> int:
        return self.length

    def __getitem__(self, index: Any) -> Any:
        return self._load()[index]

    def __iter__(self) -> Iterator[Any]:
        return iter(self._load())

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Sequence) and tuple(self) == tuple(other)

    def _load(self) -> tuple[Any, ...]:
        path, line = Path(self.path), b""
        with suppress(FileNotFoundError):
            line = line_at(path, self.offset)
        if not is_sound(line):
            raise DamagedRunError(f"runs/{path.name}, byte {self.offset}")
        _, (name, rows) = json.loads(line).items()
        if name == "trace":
            return _trace_of(rows)
        return tuple(map(tuple, rows) if name in ("recorded", "snapshots") else rows)


class Store:
    def __init__(self, folder: Path) -> None:
        self._folder = str(folder.absolute() / "runs")
        self._runs, self._details = (
            Journal(folder / "runs"),
            Journal(folder / "runs", _DETAILS_SUFFIX),
        )
        self._places: dict[int, int] = {}  # A key takes less memory as a number.
        self._lock = threading.Lock()
        for place, line in self._runs.lines():
            if _RESULT in line:
                self._places[int(line[_KEY], 16)] = place
            else:
                self._places.pop(int(line[_KEY], 16), None)
        self.damaged = self._runs.damaged

    @property
    def next_number(self) -> int:
        return self._runs.next_number

    def __len__(self) -> int:
        return len(self._places)

    def __contains__(self, key: str) -> bool:
        return int(key, 16) in self._places

    def __iter__(self) -> Iterator[Stored]:
        return self._read(iter(self._places.values()))

    def sample(self, size: int) -> list[Stored]:
        """At most so many runs, the same each time."""
        places = list(self._places.values())
        chosen = random.Random(0).sample(places, min(size, len(places)))
        return list(self._read(iter(sorted(chosen))))

    def _read(self, places: Iterator[int]) -> Iterator[Stored]:
        while lines := list(map(self._runs.read, islice(places, _DECODED_TOGETHER))):
            for record in json.loads(b"[%s]" % b",".join(lines)):
                del record["crc"]
                key, source = record.pop("key"), record.pop("source")
                spec = RunSpec(**{name: record.pop(name, None) for name in _SPEC_FIELDS})
                yield Stored(key, source, spec, self._result_of(record))

    def get(self, keys: Iterable[str]) -> list[RunResult | None]:
        results: list[RunResult | None] = []
        remaining, read = iter(keys), self._runs.read
        while some := list(islice(remaining, _DECODED_TOGETHER)):
            places = [self._places.get(int(key, 16)) for key in some]
            lines = (read(place) for place in places if place is not None)
            parts = [b"{" + line[line.rindex(_RESULT) + 1 :] for line in lines]
            records = iter(json.loads(b"[%s]" % b",".join(parts)))
            results += [None if x is None else self._result_of(next(records)) for x in places]
        return results

    def add(self, key: str, source: str, spec: RunSpec, result: RunResult) -> None:
        """From here on, the result's solutions are read from the store too."""
        record: dict[str, Any] = {"key": key, "source": source}
        record.update(zip(_SPEC_FIELDS, _spec_values(spec), strict=True))
        if not spec.cap:
            del record["cap"]
        for name, value, default in zip(
            _RESULT_FIELDS, _result_values(result), _DEFAULTS, strict=True
        ):
            if value != default:
                record[name] = value
        with self._lock:
            for name in DETAILS:
                if rows := getattr(result, name):
                    place = self._details.locate(self._details.append({name: rows}))
                    record.setdefault("details", {})[name] = *place, len(rows)
            self._places[int(key, 16)] = self._runs.append(record)
        if result.solutions:
            result.solutions = self._rows(*record["details"]["solutions"])

    def forget(self, keys: Iterable[str]) -> None:
        """Have these runs made again. Their lines stay in the files."""
        with self._lock:
            for key in keys:
                self._runs.append({"key": key, "void": True})
                self._places.pop(int(key, 16), None)

    def is_before(self, key: str, number: int) -> bool:
        """Whether the run lies in a file that was begun before the one of this number."""
        return self._runs.number_at(self._places[int(key, 16)]) < number

    def with_damaged_details(self) -> list[str]:
        """Their keys. The checksums tell, so no detail is decoded."""
        details = Journal(Path(self._folder), _DETAILS_SUFFIX)
        sound: dict[bytes, array[int]] = defaultdict(partial(array, "q"))  # There may be millions.
        for place, _ in details.lines(as_written=True):
            stem, offset = details.locate(place)
            sound[stem.encode()].append(offset)

        def is_lost(stem: bytes, digits: bytes) -> bool:
            offsets, offset = sound[stem], int(digits)
            return bisect_left(offsets, offset) == bisect_right(offsets, offset)

        return [
            line[_KEY].decode()
            for line in map(self._runs.read, self._places.values())
            if (start := line.rfind(_DETAILS_FIELD)) > 0
            and start > line.rindex(_RESULT)
            and any(starmap(is_lost, _DETAIL.findall(line, start)))
        ]

    def close(self) -> None:
        with self._lock:
            try:
                self._details.close()
            finally:
                self._runs.close()

    def _rows(self, stem: str, offset: int, length: int) -> StoredRows:
        path = sys.intern(f"{self._folder}/{stem}{_DETAILS_SUFFIX}")
        return StoredRows(path, offset, length)

    def _result_of(self, record: dict[str, Any]) -> RunResult:
        record["status"] = sys.intern(record["status"])  # There may be millions.
        for name in ("value", "optimum"):
            if type(record.get(name)) is str:  # An infinity.
                record[name] = float(record[name])
        if "trace" in record:  # Format 1 has it on the run's own line.
            record["trace"] = _trace_of(record["trace"])
        if "details" in record:
            record |= {name: self._rows(*at) for name, at in record.pop("details").items()}
        for name in record.keys() & {"front", "final"}:
            record[name] = tuple(map(tuple, record[name]))
        if "thinned_for" in record:
            record["thinned_for"] = tuple(record["thinned_for"])
        return RunResult(**record)


def _trace_of(rows: list[Any]) -> tuple[tuple[int, float], ...]:
    return tuple((at, float(value)) for at, value in rows)
