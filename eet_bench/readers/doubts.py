"""A doubt about the input, with the option that states each way to read it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from shlex import quote
from typing import Any

from eet_bench.model.errors import InputError

_OPPOSITES = {"--maximize": "--minimize", "--paired": "--unpaired"}


@dataclass(frozen=True, slots=True)
class Answer:
    """One way to read the input. It is analysed exactly as if the user had given this option."""

    option: str
    value: Any
    meaning: str = ""  # It completes "Give this if ...".

    @property
    def flag(self) -> str:
        flag, value = f"--{self.option.replace('_', '-')}", self.value
        if self.option == "maximize" and isinstance(value, list):
            return f"--directions {','.join('max' if x else 'min' for x in value)}"
        if isinstance(value, bool):
            return flag if value else _OPPOSITES[flag]
        if isinstance(value, Mapping):
            value = [f"{old}={new}" for old, new in value.items()]
        values = [value] if isinstance(value, str) else value
        return " ".join(f"{flag} {quote(x)}" for x in values)

    def __str__(self) -> str:
        return f"{self.flag} if {self.meaning}" if self.meaning else self.flag


class DoubtError(InputError):
    """The input can be read in several ways.

    If `is_weighed`, each is analysed, and where the verdicts agree the first, which is the cautious
    one, is taken. Otherwise the ways have no verdict in common, and the user is always asked.
    `advice` is for what no answer covers.
    """

    def __init__(
        self,
        where: str,
        what: str,
        answers: Sequence[Answer],
        advice: str = "",
        *,
        is_weighed: bool = False,
    ) -> None:
        super().__init__(where, what, f"Give {', or '.join(map(str, answers))}. {advice}".strip())
        self.answers, self.advice, self.is_weighed = answers, advice, is_weighed


def answers_for(option: str, meanings: Mapping[str, str]) -> list[Answer]:
    return [Answer(option, value, meaning) for value, meaning in meanings.items()]


FRONTS = Answer("fronts", value=True, meaning="each row is a point of a front")
BY_COLUMN = Answer("layout", "columns", "each column is an algorithm")


def rows_in_doubt(where: str, what: str, rows: str) -> DoubtError:
    advice = "Otherwise save each table apart, with every row named."
    return DoubtError(where, what, [Answer("ignore_rows", rows, "no runs are there")], advice)
