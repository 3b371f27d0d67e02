"""The record of a decision. Reports are rendered from these and nothing else."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any, Literal

Decider = Literal["rule", "config", "prompt"]
Evidence = Mapping[str, float | str]


class Record:
    """A dataclass that can also be read like its JSON: `step.node` or `step["node"]`."""

    __slots__ = ()

    def __getitem__(self, name: str) -> Any:
        return getattr(self, name)


@dataclass(frozen=True, slots=True, kw_only=True)
class Step(Record):
    """One decision, with the evidence that a reader needs to check it."""

    node: str  # Also the key that a user overrides, such as "normality.a".
    choice: str
    reason: str
    evidence: Evidence = field(default_factory=dict)
    rejected: tuple[tuple[str, str], ...] = ()  # (candidate, unmet precondition)
    decided_by: Decider = "rule"


@dataclass(frozen=True, slots=True, kw_only=True)
class Question:
    """A decision that is put to the user."""

    node: str
    text: str
    options: tuple[str, ...]
    default: str


Ask = Callable[[Question], str]
