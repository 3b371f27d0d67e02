"""Sentences as data, so that they can be joined or told under other names, unread."""

import re
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from operator import attrgetter
from typing import Self

from eet_bench.model.numbers import from_to, listing, p_text, percent, shortened

_FORMS: dict[str, Callable[[float], str]] = {"p": p_text, "percent": percent}
_FIELD = re.compile(r"\{(\w+)\}")


@dataclass(frozen=True, slots=True)
class Amount:
    """A figure in a note. Notes that differ only in these are said once, with their range."""

    value: float
    form: str = ","  # A format specification, or "p" or "percent".
    noun: str = ""  # In the singular.

    def up_to(self, highest: "Amount") -> str:
        figures = from_to(self._figure, highest._figure)
        plural = "" if highest.value == 1 else "s"
        return f"{figures} {self.noun}{plural}" if self.noun else figures

    @property
    def _figure(self) -> str:
        return _FORMS[self.form](self.value) if self.form in _FORMS else f"{self.value:{self.form}}"

    def __str__(self) -> str:
        return self.up_to(self)


class Note(str):
    """A code and fields. It reads as its sentence, since users get their warnings as strings.

    >>> note = Note("failed", "{name} lost {runs}.", name="ga", runs=Amount(2, noun="run"))
    >>> note, note.code, note.fields["name"]
    ('ga lost 2 runs.', 'failed', 'ga')
    """

    code: str
    wording: str
    fields: Mapping[str, object]

    def __new__(cls, code: str, wording: str, /, **fields: object) -> Self:
        note = super().__new__(cls, _FIELD.sub(lambda x: str(fields.get(x[1], x[0])), wording))
        note.code, note.wording, note.fields = code, wording, fields
        return note

    def __getnewargs_ex__(self) -> tuple[tuple[str, str], dict[str, object]]:
        return (self.code, self.wording), dict(self.fields)

    @classmethod
    def of(cls, text: str, /, **fields: object) -> "Note":
        """A sentence without a code, such as a plug-in's, is its own code."""
        return text if isinstance(text, Note) else cls(text, text, **fields)

    def with_fields(self, **fields: object) -> Self:
        """Return it with those of these fields that its wording has."""
        used = {key: x for key, x in fields.items() if f"{{{key}}}" in self.wording}
        return type(self)(self.code, self.wording, **{**self.fields, **used})

    @property
    def subject(self) -> Hashable:
        """All that it says but for its figures."""
        words = [(key, x) for key, x in self.fields.items() if not isinstance(x, Amount)]
        return self.code, self.wording, tuple(words)


def joined(parts: Iterable[str], join: Callable[[list[str]], str] = " ".join) -> Note:
    """Return one note of several, or of names."""
    fields = {str(place): part for place, part in enumerate(filter(None, parts))}
    return Note.of(join([f"{{{place}}}" for place in fields]), **fields)


def listed(names: Iterable[str], most: int | None = None) -> Note:
    return joined(names, lambda own: listing(shortened(own, most or len(own))))


def told(text: str, printed: Callable[[str], str]) -> Note:
    """Return it under the printed names. Only fields change, since a name may also be a word.

    >>> told(Note.of("{who} won on new seeds.", who=listed(["new", "old"])), str.upper)
    'NEW and OLD won on new seeds.'
    """
    note = Note.of(text)
    names = {
        key: told(x, printed) if isinstance(x, Note) else printed(x)
        for key, x in note.fields.items()
        if isinstance(x, str)
    }
    return note.with_fields(**names) if names else note


def on_problem(problem: str) -> str:
    """The end of a phrase. A study of two functions has one problem, which has no name."""
    return Note.of(" on {problem}" if problem else "", problem=problem)


def with_ranges(alike: Sequence[Note]) -> Note:
    """Join notes of one subject into one, with the range of each figure."""
    ranges = {}
    for key in alike[0].fields:
        if amounts := [x for note in alike if isinstance(x := note.fields[key], Amount)]:
            amounts.sort(key=attrgetter("value"))
            ranges[key] = amounts[0].up_to(amounts[-1])
    return alike[0].with_fields(**ranges)
