"""What a provider is: the owner of a prefix in `use = "prefix:name"`."""

from collections.abc import Iterable
from typing import Any, Literal, Protocol, get_args

from eet_bench.model.errors import InputError, nearest, suggest
from eet_bench.problems.base import ProblemSource

Role = Literal["algorithm", "operator", "problem"]
ROLES: tuple[Role, ...] = get_args(Role)
_FEW_NAMES = 12


class ProblemRequest(Protocol):
    """One table under [problems], as a provider sees it."""

    @property
    def name(self) -> str: ...

    @property
    def table(self) -> Any: ...

    @property
    def where(self) -> str: ...

    def only(self, what: str, *keys: str) -> None:
        """Refuse any key but these, and those that every problem takes."""

    def numbers(self, key: str, given: Any, most: int = ...) -> tuple[int, ...]:
        """Return the numbers that a text such as "1-5, 8" stands for."""

    def with_table(self, table: Any) -> "ProblemRequest": ...

    def text_of(self, file: str) -> str: ...

    def from_code(self, target: object) -> dict[str, ProblemSource]: ...


class Provider:
    """It overrides `names`, and `get` or `problems`."""

    comes_shifted = False  # Its problems' optima are already away from the centre.
    is_listed = True  # If not, `eet list` shows only its advice.

    def __init__(self, prefix: str) -> None:
        self.prefix = prefix

    def names(self, role: Role) -> Iterable[str]:
        return ()

    def advice(self) -> str:
        """A line for `eet list`, such as what to install."""
        return ""

    def get(self, name: str, role: Role, where: str) -> object:
        """An `Optimizer`, a `Reference`, or any object that `use` could be given in Python."""
        raise self.unknown(name, role, where)

    def problems(self, name: str, reader: ProblemRequest) -> dict[str, ProblemSource]:
        """By their names in the study. One table may stand for many."""
        return reader.from_code(self.get(name, "problem", reader.where))

    def known(self, name: str, role: Role, where: str) -> str:
        """The name as `names` spells it. Case, hyphens and underscores do not matter."""
        names = list(self.names(role))
        alike = (x for x in names if _loosely(x) == _loosely(name))
        if found := (name if name in names else next(alike, None)):
            return found
        raise self.unknown(name, role, where)

    def unknown(self, name: str, role: Role, where: str) -> InputError:
        names = list(self.names(role))
        fix = suggest(name, names)
        if 0 < len(names) <= _FEW_NAMES:  # The nearest of a few, such as a year, may be far off.
            choices = f"Choose from: {', '.join(names)}."
            fix = f"{fix} {choices}" if nearest(name, names) and not name.isdigit() else choices
        elif not nearest(name, names):
            fix = "`eet list` shows what can be named."
        return InputError(where, f"{self.prefix} has no {role} '{name}'.", fix)


class FileProvider(Provider):
    """Of problems whose name is the path of an instance file."""

    def names(self, role: Role) -> Iterable[str]:
        return ["FILE"] if role == "problem" else []


def _loosely(name: str) -> str:
    return name.lower().replace("_", "").replace("-", "")
