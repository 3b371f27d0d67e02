"""How results are printed. None of it changes a run or a verdict."""

import re
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Literal, NamedTuple, Self, get_args

from eet_bench.model.errors import InputError, suggest
from eet_bench.model.numbers import scientific
from eet_bench.model.samples import Average

Style = Literal["ieee", "acm", "springer"]
Preset = Literal["platemo", "cec"]
PRESET_KEYS: dict[Preset | None, dict[str, Any]] = {  # Unless they are stated.
    "platemo": {"cells": "mean", "digits": 5},
    "cec": {"cells": "mean"},
}
Printed = Callable[[str], str]  # From a name in the config to the one that is printed.
POINTS_PER_INCH = 72.27


class Page(NamedTuple):
    """Widths in points."""

    column: float
    text: float
    digit: float = 4.25  # What a table's cell takes for each digit, in the class's own font.


_PAGES: dict[Style, Page] = {
    "ieee": Page(252, 516, 3.6),
    "acm": Page(241, 506, 3.6),
    "springer": Page(347, 347),
}
_ANY_PAGE = Page(241, 347)  # What fits this, fits all of them.
_A4 = Page(241, 484)


@dataclass(frozen=True, slots=True, kw_only=True)
class Layout:
    style: Style | None = None
    names: Mapping[str, str] = field(default_factory=dict)  # Of algorithms and problems.
    order: Sequence[str] = ()  # The algorithms that come first.
    subject: str | None = None  # The algorithm from whose side signs are read.
    cells: Average | None = None
    digits: int = 3
    preset: Preset | None = None
    published: Sequence[str] = ()  # The algorithms whose runs were made elsewhere.

    @property
    def table_page(self) -> Page:
        return _PAGES[self.style] if self.style else _ANY_PAGE

    @property
    def figure_page(self) -> Page:
        return _PAGES[self.style] if self.style else _A4

    def printed(self, name: str) -> str:
        return self.names.get(name, name) + (" (publ.)" if name in self.published else "")

    @property
    def printed_names(self) -> dict[str, str]:
        return {name: self.printed(name) for name in (*self.names, *self.published)}

    def subject_among(self, pairs: Sequence[tuple[str, str]]) -> tuple[str, bool]:
        """Return whom the table's signs are about, and whether sentences speak from that side.

        Unless one is stated, it is the baseline, or else the first algorithm. But a lone rival of a
        baseline is the one that the study is about.
        """
        speaks = self.subject != "" and (self.subject is not None or len(pairs) != 1)
        rivals = {b for _, b in pairs}
        common = rivals.pop() if len(rivals) == 1 else ""
        return self.subject or common or (pairs[0][0] if pairs and speaks else ""), speaks

    def told_first(self, pairs: Sequence[tuple[str, str]]) -> str:
        """Return the algorithm that is put first in any pair, if there is one."""
        subject, speaks = self.subject_among(pairs)
        return subject if speaks else ""

    def number(self, value: float, digits: int) -> str:
        text = scientific(value, digits)
        return re.sub(r"E([-+])0?", r"e\1", text) if self.preset == "platemo" else text

    def spread(self, value: float, digits: int) -> str:
        return self.number(value, min(digits, 3) if self.preset == "platemo" else digits)

    def fitted(self, algorithms: Collection[str], problems: Collection[str], where: str) -> Self:
        """Checked against a study, and with each pattern in `names` spelled out."""
        names, known = dict[str, str](), [*algorithms, *problems]
        for old, new in self.names.items():
            pattern = re.compile("(.*)".join(map(re.escape, old.split("*", 1))))
            matches = [] if old in known else list(filter(None, map(pattern.fullmatch, known)))
            # A name that is given in full wins over a pattern.
            names = {x[0]: new.replace("*", x[1]) for x in matches} | names
            names |= {} if matches else {old: new}
        fitted = replace(self, names=names)
        fitted._check(algorithms, problems, where)
        return fitted

    def _check(self, algorithms: Collection[str], problems: Collection[str], where: str) -> None:
        for key, value, allowed in (
            ("style", self.style, (None, *_PAGES)),
            ("preset", self.preset, (None, *get_args(Preset))),
            ("cells", self.cells, (None, *get_args(Average))),
        ):
            if value not in allowed:
                raise InputError(
                    where, f"{key} cannot be {value!r}.", suggest(str(value), map(str, allowed[1:]))
                )
        if self.digits not in range(1, 18):
            raise InputError(where, f"digits cannot be {self.digits!r}.", "Give 1 to 17.")
        for key, named, known in (
            ("names", self.names, [*algorithms, *problems]),
            ("order", self.order, algorithms),
            ("subject", [self.subject] if self.subject else [], algorithms),
        ):
            if unknown := [x for x in named if x not in known]:
                name = unknown[0]
                what = f"{key} has '{name}', which is not in the study."
                raise InputError(where, what, suggest(name, known))
        for group in (algorithms, problems):
            printed = [self.names.get(name, name) for name in group]
            if unfit := [x for x in self.names.values() if printed.count(x) > 1 or not x]:
                what = f"the printed name '{unfit[0]}' is empty, or would stand for two."
                raise InputError(where, what, "Give each a name of its own.")
