"""A sheet's rows as they were written, before it is known which of them are a table."""

from collections.abc import Sequence
from dataclasses import dataclass

from eet_bench.readers import cells
from eet_bench.readers.cells import Cell
from eet_bench.readers.options import refuse_if_too_large

PREAMBLE_ROWS = 30
FOOTER_ROWS = 12
PROFILED_ROWS = 60


@dataclass(frozen=True, slots=True)
class Row:
    line: int
    cells: list[Cell]  # Without empty cells at the end.

    def at(self, column: int) -> Cell:
        return self.cells[column] if column < len(self.cells) else ""

    @property
    def first(self) -> str:
        return next((cells.label(cell) for cell in self.cells if cell != ""), "")

    @property
    def has_number(self) -> bool:
        return any(map(cells.is_number, self.cells))

    @property
    def labels(self) -> list[str]:
        return [*map(cells.label, self.cells)]


def tidy_rows(raw: Sequence[tuple[int, Sequence[Cell]]], source: str) -> list[Row]:
    rows = []
    for line, content in raw:
        stripped = [cell.strip() if isinstance(cell, str) else cell for cell in content]
        while stripped and stripped[-1] == "":
            stripped.pop()
        if stripped:
            rows.append(Row(line, stripped))
    width = max((len(row.cells) for row in rows), default=0)
    refuse_if_too_large(len(rows), width, source)
    return rows
