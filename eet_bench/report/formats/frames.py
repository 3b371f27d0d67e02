"""A table as a DataFrame, with a column for each number in its cells."""

import math
import re
from collections.abc import Iterator, Sequence
from typing import Any

import pandas as pd

from eet_bench.report.blocks import Table

_NUMBER = r"-?(?:inf\b(?!\.)|\d{1,3}(?:,\d{3})+|\d+(?:\.\d+)?(?:e[-+]?\d+)?)%?"
# How numbers stand in a cell, and what each adds to its column's name. The first that fits wins.
_SHAPES = [
    (re.compile(rf"\s*{shape.replace('N', f'({_NUMBER})')}"), endings)
    for shape, endings in {
        r"\(?N to N\)?": ("low", "high"),
        r"\(N, N\)": ("low", "high"),
        r"\(N\)": ("spread",),
        r"N(?:/| of )N(?![/\d])": ("", "of"),
        r"\[N\]": ("in brackets",),
        r"[(/,]? ?N\)?": ("",),
    }.items()
]


def to_frame(table: Table) -> pd.DataFrame:
    header, keys = table.flat_header, table.keys
    columns = [[str(row[place]) for row in table.rows] for place in range(len(header))]
    names = [_filled_down(x) for x in columns[:keys]]
    rest = zip(header[keys:], columns[keys:], table.align[keys:], strict=True)
    frame = pd.concat([_column(*x) for x in rest], axis="columns")
    index = pd.MultiIndex.from_arrays(names, names=header[:keys])
    frame.index = index if keys > 1 else index.get_level_values(0)
    frame.attrs = {"caption": table.caption, "footer": [list(map(str, x)) for x in table.footer]}
    return frame


def _filled_down(cells: Sequence[str]) -> list[str]:
    """A name that repeats may be printed only once."""
    names = list(cells[:1])
    for cell in cells[1:]:
        names.append(cell or names[-1])
    return names


def _column(title: str, cells: Sequence[str], align: str) -> pd.DataFrame:
    read = [_numbers_in(cell, title) for cell in cells]
    if align == "r" and not any(cells):
        return pd.DataFrame({title: [math.nan] * len(cells)})
    if align == "w" or not any(numbers for numbers, _ in read):
        return pd.DataFrame({title: cells})
    if align == "l" and any(has_words for _, has_words in read):  # As values of parameters are.
        mixed = [_number(x) if re.fullmatch(_NUMBER, x) else x for x in cells]
        return pd.DataFrame({title: pd.Series(mixed, dtype=object)})
    rows: list[dict[str, Any]] = [
        numbers | ({f"{title} note": cell} if has_words else {})
        for cell, (numbers, has_words) in zip(cells, read, strict=True)
    ]
    return pd.DataFrame(rows)


def _numbers_in(cell: str, title: str) -> tuple[dict[str, float], bool]:
    """Return those that it begins with, by column, and whether words follow. A sign is no word."""
    numbers, end = dict[str, float](), 0
    for ending, text, end in _leading(cell):  # noqa: B007 (the last end is wanted)
        name = f"{title} {ending}".strip()
        numbers[f"{title} {len(numbers) + 1}" if name in numbers else name] = _number(text)
    if len(parts := title.split("/")) == len(numbers) > 2:  # As under W/T/L.
        numbers = dict(zip(parts, numbers.values(), strict=True))
    return numbers, any(x.isalnum() for x in cell[end:])


def _leading(cell: str) -> Iterator[tuple[str, str, int]]:
    end = 0
    while fits := [(x, endings) for shape, endings in _SHAPES if (x := shape.match(cell, end))]:
        match, endings = fits[0]
        end = match.end()
        yield from ((ending, x, end) for ending, x in zip(endings, match.groups(), strict=True))


def _number(text: str) -> float:
    text = text.replace(",", "")
    if text.endswith("%"):
        return float(text[:-1]) / 100
    return int(text) if text.removeprefix("-").isdecimal() else float(text)
