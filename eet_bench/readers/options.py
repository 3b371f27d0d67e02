"""What the user can say about their files, and the account of how they were read."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Literal, get_args

from eet_bench.model.errors import InputError, suggest
from eet_bench.model.steps import Step
from eet_bench.model.text import decode, encoding_of
from eet_bench.readers.doubts import Answer, DoubtError, answers_for

LARGEST_FILE = 1024 * 2**20
MOST_CELLS = 50_000_000
MOST_COLUMNS = 100_000
MOST_FILES = 100_000


Layout = Literal["long", "columns", "rows", "problems", "curves"]
Files = Literal["batches", "problems", "algorithms"]
Decimal = Literal["point", "comma"]
Columns = str | int | Sequence[str | int]

_LISTS = "problem_column", "ignore_column", "status"
_ROLES = "algorithm", "run", "value"
MEANINGS = {
    "paths": "What the path of each file says, as in '{problem}.{algorithm}.s{run}.txt'.",
    "layout": "'long' has a row for each run; otherwise algorithms are in 'columns' or 'rows'. "
    "'problems' has an unnamed problem in each row. Of 'curves', each run's last value is taken.",
    "files": "What several files with the same names are: 'batches' of runs, 'problems' or "
    "'algorithms'.",
    "decimal": "The decimal mark: 'point' or 'comma'.",
    "header": "Whether there is a row of names.",
    "sheet": "The sheet of a workbook.",
    "metric": "Which metric or column, if there are several.",
    "problem_column": "The name or number of the column of problems, or a list of several.",
    **{
        f"{role}_column": f"The name or number of the column of {role}s, if it is unusual."
        for role in _ROLES
    },
    "status": "A column, and the values in it that mean success, as in 'outcome=ok,optimal'. Every "
    "other run ranks last. For several columns, give a list.",
    "ignore_column": "The name or number of a column that says nothing of the results, or a list.",
    "ignore_rows": "Rows that hold no runs, by their numbers in the file, as in '10-69,75'.",
    "encoding": "Of text files, such as 'cp1251', if it is not UTF-8, UTF-16 or Windows-1252.",
    "rename": "New names for algorithms, problems or measures, by their old names.",
}


@dataclass(frozen=True, slots=True, kw_only=True)
class ReadOptions:
    paths: str | None = None
    layout: Layout | None = None
    files: Files | None = None
    decimal: Decimal | None = None
    header: bool | None = None
    sheet: str | None = None
    metric: str | None = None
    algorithm_column: str | None = None
    problem_column: Sequence[str] = ()
    run_column: str | None = None
    value_column: str | None = None
    status: Sequence[str] = ()
    ignore_column: Sequence[str] = ()
    ignore_rows: str | None = None
    encoding: str | None = None
    rename: Mapping[str, str] = field(default_factory=dict)

    def __post_init__(self) -> None:
        for key in ("paths", "sheet", "metric", "ignore_rows", *(f"{x}_column" for x in _ROLES)):
            if (value := getattr(self, key)) is not None:  # A column may be given by its number.
                object.__setattr__(self, key, str(value))
        for key in _LISTS:
            given = getattr(self, key)
            several = given if isinstance(given, list | tuple) else [] if given is None else [given]
            object.__setattr__(self, key, tuple(map(str, several)))
        for status in (x for x in self.status if "=" not in x[1:]):
            raise InputError("status", f"it cannot be {status!r}.", "Write outcome=ok")
        if not re.fullmatch(r"\d+(-\d+)?(, ?\d+(-\d+)?)*", self.ignore_rows or "1"):
            raise InputError("ignore_rows", f"it cannot be {self.ignore_rows!r}.", "Write 10-69,75")
        for key, kind in (("layout", Layout), ("files", Files), ("decimal", Decimal)):
            if (value := getattr(self, key)) not in (None, *get_args(kind)):
                fix = suggest(str(value), get_args(kind))
                raise InputError(key, f"it cannot be {value!r}.", fix)
        if not isinstance(self.rename, Mapping):
            raise InputError("rename", "it must be a dict.", 'Write {"old name": "new name"}.')
        object.__setattr__(self, "rename", {str(x): str(y) for x, y in self.rename.items()})
        try:
            "".encode(self.encoding or "utf-8")
        except (LookupError, ValueError):
            fix = "Give one such as utf-8, cp1251, gbk or shift_jis."
            raise InputError("encoding", f"there is none called {self.encoding!r}.", fix) from None

    def as_answers(self) -> list[Answer]:
        stated = {key: getattr(self, key) for key in MEANINGS}
        return [Answer(key, value) for key, value in stated.items() if value or value is False]

    def answered(self, answers: Sequence[Answer]) -> "ReadOptions":
        """Return these options with those of the answers that are about reading."""
        options = self
        for answer in (x for x in answers if x.option in MEANINGS):
            given = getattr(ReadOptions(**{answer.option: answer.value}), answer.option)
            if answer.option in ("ignore_column", "status"):
                given = (*getattr(options, answer.option), *given)
            elif answer.option == "ignore_rows" and options.ignore_rows:
                given = f"{options.ignore_rows},{given}"
            elif answer.option == "rename":
                given = {**options.rename, **given}
            options = replace(options, **{answer.option: given})
        return options

    def ignores_row(self, line: int) -> bool:
        ends = (x.split("-") for x in self.ignore_rows.split(",")) if self.ignore_rows else ()
        return any(int(x[0]) <= line <= int(x[-1]) for x in ends)


@dataclass(frozen=True, slots=True)
class Role:
    """What a part of the input was taken for."""

    source: str
    part: str  # A column's name, some rows, or some files.
    role: Literal["result", "label", "status", "ignored"]
    reason: str = ""  # Why it was ignored.


@dataclass(slots=True)
class Reading:
    options: ReadOptions = field(default_factory=ReadOptions)
    objectives: set[tuple[str, ...]] = field(default_factory=set)  # As each table names them.
    several_files: bool = False
    steps: list[Step] = field(default_factory=list)
    roles: list[Role] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    titles: list[str] = field(default_factory=list)  # Of tables. They may name the measure.
    remarks: list[str] = field(default_factory=list)  # Any other text. It may state a direction.
    maximized: dict[str, bool] = field(default_factory=dict)  # By metric, where a file says so.
    varying: set[str] = field(default_factory=set)  # Columns that differ from file to file.

    def text(self, content: bytes, source: str) -> str:
        encoding = self.options.encoding or encoding_of(content)
        text = decode(content, source, encoding)
        if not (self.options.encoding or text.isascii() or str(encoding).startswith("utf")):
            reason = f"{source} was read as Windows-1252. If names look wrong, give --encoding."
            self.note("encoding", "cp1252", reason)
        return text

    def note(self, topic: str, choice: str, reason: str) -> None:
        self.steps.append(Step(node=f"input.{topic}", choice=choice, reason=reason))

    def ignore(self, source: str, part: str, reason: str, kind: str = "rows") -> None:
        self.roles.append(Role(source, part, "ignored", reason))
        self.note("skipped", kind, f"In {source}, {part} {reason}.")

    def settle(self, option: str, where: str, doubt: str, meanings: Mapping[str, str]) -> str:
        """Return the option's value, which the user must give."""
        given: str | None = getattr(self.options, option)
        if not given:
            raise DoubtError(where, doubt, answers_for(option, meanings))
        return given


def refuse_if_too_large(rows: int, columns: int, source: str) -> None:
    if rows * columns > MOST_CELLS or columns > MOST_COLUMNS:
        what = f"it passes the limit of {MOST_COLUMNS:,} columns or {MOST_CELLS:,} cells."
        raise InputError(source, what, "Check that it is the right file, or split it.")
