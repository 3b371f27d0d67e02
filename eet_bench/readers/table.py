"""A rectangle of cells under its header, with each cell's place for messages."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from eet_bench.model.errors import InputError, suggest
from eet_bench.model.numbers import listing, shortened
from eet_bench.model.samples import Bools, Floats, Ints, Sample
from eet_bench.readers import cells, names
from eet_bench.readers.cells import Cell, Style
from eet_bench.readers.doubts import DoubtError, answers_for
from eet_bench.readers.options import Reading

SUMMARY_FIX = (
    "Tests need the result of each run, which a mean and its spread cannot give back. To show such "
    "published results in a table, give this file beside runs of your own."
)
_MOST_NAMED = 8
_LOOKED_AT = 10_000  # Rows.
_KINDS = cells.is_number, cells.is_text


@dataclass(frozen=True, eq=False)
class Column:
    """Either numbers that are already parsed, or codes into its distinct cells."""

    name: str
    position: int  # In the file, from 1.
    data: Floats | Ints
    distinct: Sequence[Cell] | None = None

    @classmethod
    def of(cls, name: str, position: int, content: Sequence[Cell]) -> "Column":
        codes: dict[tuple[type, Cell], int] = {}
        data = [codes.setdefault((type(cell), cell), len(codes)) for cell in content]
        return cls(name, position, np.array(data, dtype=np.int64), [cell for _, cell in codes])

    @property
    def key(self) -> str:
        return names.key(self.name)

    @cached_property
    def numeric(self) -> bool:
        """Whether its cells are mostly numbers. A few that are not are errors, not labels."""
        if self.distinct is None:
            return True
        sample = Counter(self.distinct[int(code)] for code in self.data[:200])
        numbers, texts = (sum(n for x, n in sample.items() if is_(x)) for is_ in _KINDS)
        return numbers >= texts

    @property
    def title(self) -> str:
        return self.name or f"column {self.position}"

    @property
    def handle(self) -> str:
        """As an option names it."""
        return self.name or str(self.position)

    @property
    def levels(self) -> int:
        return len(self.labels.categories)

    @cached_property
    def is_flag(self) -> bool:
        """Whether it holds nothing but 0 and 1, or words for them."""
        known = self.numbers[~np.isnan(self.numbers)] if self.numeric else np.empty(0)
        return bool(len(known) and ((known == 0) | (known == 1)).all())

    @cached_property
    def is_constant(self) -> bool:
        return len(pd.unique(self.data[:_LOOKED_AT])) == 1 == len(pd.unique(self.data))

    @cached_property
    def numbers(self) -> Floats:
        """For telling what the column is. Results are read by `Table.samples`."""
        if self.distinct is None:
            return self.data.astype(float, copy=False)
        return np.array([*map(cells.number, self.distinct)])[self.data.astype(np.int64)]

    def cells(self) -> list[Cell]:
        return [x if self.distinct is None else self.distinct[x] for x in self.data.tolist()]

    @cached_property
    def labels(self) -> "pd.Categorical":
        codes, distinct = pd.factorize(self.data, use_na_sentinel=False)
        known = self.distinct
        texts = [cells.label(float(x) if known is None else known[int(x)]) for x in distinct]
        merged, unique = pd.factorize(np.array(texts, dtype=object))
        categories = pd.Index(unique, dtype=object)
        return pd.Categorical.from_codes(merged[codes], categories=categories, validate=False)


@dataclass(frozen=True, slots=True, eq=False)
class Table:
    source: str  # The file, and the sheet if there are several.
    title: str  # What to call its contents, if nothing in it says.
    columns: list[Column]
    lines: Ints  # Each row's number in the file.
    has_header: bool
    semicolons: bool = False  # Which often go with decimal commas.
    of_lists: bool = False  # Each column was a list, so the end of a short one is no gap.
    files: Sequence[str] = ()  # If it was joined from many, the file of each line.
    violations: Floats | None = None  # By row, if a column of statuses gave them.

    def __len__(self) -> int:
        return len(self.lines)

    def rows(self, kept: Bools) -> "Table":
        if kept.all():
            return self
        columns = [replace(column, data=column.data[kept]) for column in self.columns]
        violations = None if self.violations is None else self.violations[kept]
        return replace(self, columns=columns, lines=self.lines[kept], violations=violations)

    def without(self, columns: Sequence[Column], reason: str, reading: Reading) -> "Table":
        """`reason` follows their names in a sentence."""
        if columns:
            shown = listing(shortened([column.title for column in columns], _MOST_NAMED))
            reading.ignore(self.source, shown, reason, "columns")
        gone = {column.position for column in columns}
        return replace(self, columns=[x for x in self.columns if x.position not in gone])

    def same(self, columns: Sequence[Column]) -> list[Column]:
        """Its own columns at the places of these, which are from before rows were left out."""
        by_position = {column.position: column for column in self.columns}
        return [by_position[column.position] for column in columns]

    def place(self, row: int, column: Column) -> str:
        name = f" ({column.name})" if self.has_header and column.name else ""
        if self.files:
            return f"{self.files[self.lines[row]]}{name}"
        return f"{self.source}, row {self.lines[row]}, column {column.position}{name}"

    def find(self, usual: set[str], named: str | None = None) -> Column | None:
        if named is None:
            return next((column for column in self.columns if column.key in usual), None)
        if not (matches := self.called(named)):
            fix = suggest(named, [column.name for column in self.columns])
            raise InputError(self.source, f"there is no column '{named}'.", fix)
        return matches[0]

    def called(self, name: str) -> list[Column]:
        alike = [c for c in self.columns if name.lower() in (c.name.lower(), str(c.position))]
        return [c for c in alike if c.name == name] or alike

    def find_all(self, usual: set[str], named: Sequence[str]) -> list[Column]:
        found = [self.find(usual, name) for name in named] or [self.find(usual)]
        return [column for column in dict.fromkeys(found) if column]

    def samples(self, columns: Sequence[Column], reading: Reading) -> list[Sample]:
        """The columns as numbers, in one style for them all."""
        style = self._style(columns, reading)
        found = [self._sample(column, style) for column in columns]
        if (own := self.violations) is None:
            return found
        return [replace(x, violations=np.maximum(x.violations, own)) for x in found]

    def _sample(self, column: Column, style: Style) -> Sample:
        if column.distinct is None:
            return Sample.of(column.data.astype(float))
        parsed = [None if cells.spread(x) else cells.parse(x, style) for x in column.distinct]
        codes = column.data.astype(np.int64, copy=False)
        if (bad := np.array([value is None for value in parsed], dtype=bool)[codes]).any():
            row = int(bad.argmax())
            cell, place = column.distinct[codes[row]], self.place(row, column)
            if cells.spread(cell):
                raise InputError(place, f"{cell!r:.40} is a summary, not a run.", SUMMARY_FIX)
            fix = "Correct it, or leave the cell empty if the run is missing."
            raise InputError(place, f"{cell!r:.40} is not a number.", fix)
        censored = np.array([*map(cells.is_censored, column.distinct)], dtype=bool)[codes]
        failed = np.array([*map(cells.is_failure, column.distinct)], dtype=bool)[codes]
        boolean = all(cells.is_truth_value(c) or cells.is_missing(c) for c in column.distinct)
        values = np.array(parsed, dtype=float)[codes]
        return Sample(values, np.where(failed, np.inf, 0.0), censored, boolean)

    def _style(self, columns: Sequence[Column], reading: Reading) -> Style:
        if reading.options.decimal:
            return reading.options.decimal
        seen: dict[str, tuple[Column, int]] = {}  # The first cell that shows each style.
        for column in columns:
            for code, cell in enumerate(column.distinct or ()):
                if isinstance(cell, str) and ("," in cell or "." in cell):
                    point, comma = cells.parse(cell, "point"), cells.parse(cell, "comma")
                    if (point is None) != (comma is None):
                        seen.setdefault("comma" if point is None else "point", (column, code))
                    elif cells.is_number(cell) and ("," in cell or self.semicolons):
                        seen.setdefault("either", (column, code))

        def example(kind: str) -> tuple[str, Cell]:
            column, code = seen[kind]
            row = int(np.argmax(column.data == code))
            return self.place(row, column), column.cells()[row]

        if "point" in seen and "comma" in seen:
            (place, cell), (other_place, other) = example("comma"), example("point")
            what = f"{cell!r} has a decimal comma, but {other!r} ({other_place}) has a point."
            raise InputError(place, what, "Write all numbers in one way.")
        if seen.keys() == {"either"}:
            place, cell = example("either")
            point, comma = cells.parse(cell, "point"), cells.parse(cell, "comma")
            doubt = f"{cell!r} could be {point:g} or {comma:g}."
            meanings = {"point": "the decimal mark is a point", "comma": "it is a comma"}
            raise DoubtError(place, doubt, answers_for("decimal", meanings))
        if "comma" in seen:
            reading.note("decimal", "comma", f"{self.source} has decimal commas.")
        return "comma" if "comma" in seen else "point"
