"""The record of a decision. Reports are rendered from these and nothing else."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Literal

Decider = Literal["rule", "config", "prompt"]
Evidence = Mapping[str, float | str]


@dataclass(frozen=True, slots=True, kw_only=True)
class Step:
    """One decision, with the evidence that a reader needs to check it.

    Attributes:
        node: What was decided, such as "normality.a". It is also the key in `overrides`.
        choice: The outcome.
        reason: Why, in a sentence.
        evidence: The figures behind it, by name.
        rejected: Each candidate that was passed over, with the precondition that it failed.
        decided_by: "rule", "config" or "prompt".

    Example:
        >>> import eet_bench as eet
        >>> trace = eet.compare(range(6), range(7, 13), maximize=True).trace
        >>> [(x.choice, x.decided_by) for x in trace if x.node == "direction"]
        [('maximize', 'config')]
    """

    node: str
    choice: str
    reason: str
    evidence: Evidence = field(default_factory=dict)
    rejected: tuple[tuple[str, str], ...] = ()
    decided_by: Decider = "rule"


@dataclass(frozen=True, slots=True, kw_only=True)
class Question:
    """A decision that is put to the user."""

    node: str
    text: str
    options: tuple[str, ...]
    default: str


Ask = Callable[[Question], str]
