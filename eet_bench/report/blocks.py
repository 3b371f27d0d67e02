"""A document, independent of its format. All strings are plain text."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import groupby
from typing import TYPE_CHECKING

from eet_bench.model.text import slug

if TYPE_CHECKING:
    import matplotlib.figure


@dataclass(frozen=True, slots=True)
class Heading:
    text: str
    is_open: bool = False  # If not, a screen hides its section until it is wanted.


@dataclass(frozen=True, slots=True)
class Paragraph:
    text: str
    lead: bool = False  # An answer, to be set apart from its explanation.


@dataclass(frozen=True, slots=True)
class Caution:
    text: str


@dataclass(frozen=True, slots=True)
class Listing:
    text: str


@dataclass(frozen=True, slots=True)
class Formula:
    text: str  # Arithmetic, as in Python. Digits that end a name are its subscript.

    @property
    def tokens(self) -> list[tuple[str, str, str]]:
        """(name, subscript, "") or ("", "", a number or a sign)."""
        return re.findall(r"([a-z]+)(\d*)|([\d.]+(?:e[-+]?\d+)?|[-+*/()])", self.text)


@dataclass(frozen=True, slots=True)
class Cite:
    key: str  # In `references.SOURCES`.


Parts = Iterator[str | Cite]  # Of a paragraph.


@dataclass(frozen=True, slots=True)
class Cited:
    """Paragraphs with citations, followed by their references."""

    paragraphs: Sequence[Sequence[str | Cite]]

    @property
    def keys(self) -> list[str]:
        cited = (part for parts in self.paragraphs for part in parts if isinstance(part, Cite))
        return list(dict.fromkeys(part.key for part in cited))


class Best(str):
    """A table cell to be emphasised."""

    __slots__ = ()


@dataclass(frozen=True, slots=True, kw_only=True)
class Table:
    header: Sequence[str]
    rows: Sequence[Sequence[str]]
    align: str  # A letter for each column: l, r, or w for text that wraps.
    caption: str = ""
    name: str = ""  # If given, it is also written as a fragment of that name.
    footer: Sequence[Sequence[str]] = ()  # Rows.
    keys: int = 1  # The first columns, which say what a row is. Each part of a wide table has them.
    groups: Sequence[str] = ()  # If given, for each column a heading above its own, or "".
    best: str = "the best"  # What a `Best` cell is.

    @property
    def flat_header(self) -> list[str]:
        """Return one heading for each column."""
        groups = self.groups or [""] * len(self.header)
        return [f"{x} {y}".strip() for x, y in zip(groups, self.header, strict=True)]

    @property
    def naming_columns(self) -> int:
        """Return `keys`, or more if it takes further columns of text to tell the rows apart."""
        of_text = len(self.align) - len(self.align.lstrip("l"))
        enough = (
            n
            for n in range(self.keys, of_text + 1)
            if len({tuple(row[:n]) for row in self.rows}) == len(self.rows)
        )
        return next(enough, self.keys)

    def spans(self, columns: Iterable[int]) -> list[tuple[str, int]]:
        """Return the upper headings of these columns, each with how many it covers."""
        return [(x, len(list(own))) for x, own in groupby(self.groups[n] for n in columns)]

    def caption_with(self, mark: str) -> str:
        """Return the caption, and what the mark of a `Best` cell means if there is one."""
        has_best = any(isinstance(cell, Best) for row in self.rows for cell in row)
        return f"{self.caption} {mark} marks {self.best}." if has_best else self.caption


@dataclass(frozen=True, slots=True, kw_only=True)
class Figure:
    name: str
    caption: str
    draw: Callable[[], "matplotlib.figure.Figure"]
    wide: bool = True  # It spans the page, not just a column.
    portable: bool = False  # `draw` is small enough to send to another process.


@dataclass(frozen=True, slots=True)
class Fold:
    """Detail that a screen hides until it is wanted."""

    title: str
    blocks: Sequence["Block"]


Block = Heading | Paragraph | Caution | Listing | Formula | Cited | Table | Figure | Fold


def walk(blocks: Sequence[Block]) -> Iterator[Block]:
    for block in blocks:
        yield block
        if isinstance(block, Fold):
            yield from walk(block.blocks)


def relabeled(
    blocks: Iterable[Block], name: Callable[[str], str], caption: Callable[[str], str]
) -> Iterator[Block]:
    """With other names and captions for the tables and figures that have a name."""
    for block in blocks:
        if isinstance(block, Fold):
            yield Fold(block.title, list(relabeled(block.blocks, name, caption)))
        elif isinstance(block, Table | Figure) and block.name:
            yield replace(block, name=name(block.name), caption=caption(block.caption))
        else:
            yield block


def file_name(kind: str, number: int, title: str) -> str:
    """The number keeps similar titles apart."""
    return f"{kind}-{number:02d}-{slug(title)}"[:50].rstrip("-")


def printable(text: str) -> str:
    """Control characters could drive a terminal, and mean nothing elsewhere."""
    return text if text.isprintable() else "".join(c if c.isprintable() else " " for c in text)
