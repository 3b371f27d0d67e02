"""What the user can say about their files, and the account of how they were read."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal, get_args, get_type_hints

from eet_bench.model.errors import InputError, suggest
from eet_bench.model.steps import Ask, Question, Step

LARGEST_FILE = 1024 * 2**20
MOST_CELLS = 50_000_000
MOST_COLUMNS = 100_000
MOST_FILES = 100_000

Layout = Literal["long", "columns", "rows"]
Files = Literal["batches", "problems"]
Decimal = Literal["point", "comma"]

MEANINGS = {
    "layout": "'long' has a row for each run; otherwise algorithms are in 'columns' or 'rows'.",
    "files": "What several files of the same algorithms are: 'batches' of runs, or 'problems'.",
    "decimal": "The decimal mark: 'point' or 'comma'.",
    "header": "Whether there is a row of names.",
    "sheet": "The sheet of a workbook.",
    "metric": "Which metric or column, if there are several.",
    **{
        f"{role}_column": f"The name or number of the column of {role}s, if it is unusual."
        for role in ("algorithm", "problem", "run", "value")
    },
}


@dataclass(frozen=True, slots=True, kw_only=True)
class ReadOptions:
    layout: Layout | None = None
    files: Files | None = None
    decimal: Decimal | None = None
    header: bool | None = None
    sheet: str | None = None
    metric: str | None = None
    algorithm_column: str | None = None
    problem_column: str | None = None
    run_column: str | None = None
    value_column: str | None = None

    def __post_init__(self) -> None:
        for key in (
            "sheet",
            "metric",
            *(f"{x}_column" for x in ("algorithm", "problem", "run", "value")),
        ):
            if (value := getattr(self, key)) is not None:  # A column may be given by its number.
                object.__setattr__(self, key, str(value))
        for key in ("layout", "files", "decimal"):
            allowed = get_args(get_args(get_type_hints(ReadOptions)[key])[0])
            if (value := getattr(self, key)) not in (None, *allowed):
                raise InputError(key, f"it cannot be {value!r}.", suggest(str(value), allowed))


@dataclass(slots=True)
class Reading:
    options: ReadOptions = field(default_factory=ReadOptions)
    ask: Ask | None = None
    several_files: bool = False
    steps: list[Step] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    titles: list[str] = field(default_factory=list)  # Lines above tables, which may name a measure.
    _answers: dict[str, str] = field(default_factory=dict)

    def note(self, topic: str, choice: str, reason: str) -> None:
        self.steps.append(Step(node=f"input.{topic}", choice=choice, reason=reason))

    def settle(self, option: str, where: str, doubt: str, meanings: Mapping[str, str]) -> str:
        """The option's value if it was given, or the user's answer, or else a refusal."""
        given: str | None = getattr(self.options, option) or self._answers.get(option)
        if given:
            return given
        flag = f"--{option.replace('_', '-')}"
        ways = [
            f"{flag} {value}{f' if {meaning}' * bool(meaning)}"
            for value, meaning in meanings.items()
        ]
        if self.ask is None:
            raise InputError(where, doubt, f"Give {', or '.join(ways)}.")
        text = f"{where}: {doubt} ({'; '.join(ways)})"
        answer = self.ask(
            Question(node=f"input.{option}", text=text, options=tuple(meanings), default="")
        )
        self.steps.append(
            Step(node=f"input.{option}", choice=answer, reason=doubt, decided_by="prompt")
        )
        self._answers[option] = answer
        return answer


def refuse_if_too_large(rows: int, columns: int, source: str) -> None:
    if rows * columns > MOST_CELLS or columns > MOST_COLUMNS:
        what = f"it passes the limit of {MOST_COLUMNS:,} columns or {MOST_CELLS:,} cells."
        raise InputError(source, what, "Check that it is the right file, or split it.")
