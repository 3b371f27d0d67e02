"""The settings under which two samples are judged."""

from collections.abc import Callable, Mapping
from copy import copy
from dataclasses import dataclass, field, replace
from typing import Any, get_args

from eet_bench.core.duels import Rules
from eet_bench.core.parts import Check
from eet_bench.core.samples import Kind
from eet_bench.core.template import Template, standard_template
from eet_bench.model.events import PublicEvent
from eet_bench.model.steps import Ask

MOST_SECOND_OPINIONS = 5000
# The nodes that no part owns, and what a user may set them to.
FIXED_NODES: Mapping[str, tuple[str, ...]] = {
    "missing": ("drop", "failure"),
    "kind": get_args(Kind),
    "direction": ("minimize", "maximize"),
    "enough": ("no", "yes"),
    "decider": ("cliff", "tree"),
}


@dataclass(frozen=True, slots=True, kw_only=True)
class Policy:
    alpha: float = 0.05
    shares: int = 1  # It has one of so many parts of alpha, as a further measure does.
    deterministic: tuple[str, ...] = ()  # Algorithms whose one run stands for every run.
    margin: float = 0.33
    negligible: float = 0.147
    overall_margin: float = 0.1
    paired: bool = False
    same_seed: bool = False  # Runs of one number are to be made with one seed.
    by_instance: bool = True  # Where runs have instances, they duel within those, not in pairs.
    instances: int = 0  # How many the problem has, if several.
    shuffled: bool = False  # Whether the runs took them in a random order.
    tolerance: float = 0.0
    blind_at: float | None = None  # A value that the measure gives to all runs that are too poor.
    noun: str = "result"  # What a value is, in a sentence.
    may_share_seeds: bool = False  # The runs were made elsewhere, with seeds that are not given.
    overrides: Mapping[str, str] = field(default_factory=dict)  # By node.
    template: Template = field(default_factory=standard_template)
    ask: Ask | None = None  # Someone at a terminal, for what the rules cannot decide.
    interactive: bool = False  # Offer them every decision.
    # Gives a comparison its sentence, for the plug-ins that hear of it.
    worded: Callable[[Any], object] = copy
    announces: bool = True  # Whether plug-ins and `eet status` hear of its looks and verdicts.

    def among(self, comparisons: int) -> "Policy":
        """Return it for so large a family. Nobody reads thousands of second opinions."""
        is_asked_for = self.overrides.keys() & {"test", "effect", "decider"}
        if comparisons <= MOST_SECOND_OPINIONS or is_asked_for:
            return self
        return replace(self, overrides={"enough": "yes", **self.overrides})

    def emit(self, event: PublicEvent, *arguments: object) -> None:
        if self.announces:
            self.template.emit(event, *arguments)

    @property
    def maximize(self) -> bool:
        return self.overrides.get("direction") == "maximize"

    @property
    def rules(self) -> Rules:
        return Rules(maximize=self.maximize, tolerance=self.tolerance)


def choices_by_node(template: Template) -> dict[str, tuple[str, ...]]:
    """Everything that can be overridden. A check's node takes a method or a finding."""
    choices = dict(FIXED_NODES)
    for node in (*template.check_nodes, "test", "effect"):
        parts = template.candidates(node)
        findings = (name for part in parts if isinstance(part, Check) for name in part.findings)
        choices[node] = tuple(dict.fromkeys([*(part.name for part in parts), *findings]))
    return choices
