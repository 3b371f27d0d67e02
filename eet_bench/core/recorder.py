"""Collects one comparison's steps and warnings, and finds out who decides each step."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from eet_bench.core.policy import Policy
from eet_bench.model.notes import Note
from eet_bench.model.steps import Decider, Question, Step


@dataclass(frozen=True, slots=True)
class Names:
    a: str = "A"
    b: str = "B"
    problem: str = ""

    def __str__(self) -> str:
        return f"{self.a} against {self.b}" + (f" on {self.problem}" if self.problem else "")

    @property
    def labels(self) -> dict[str, str]:
        """An algorithm is set against itself only to see what tuning gained."""
        if self.a == self.b:
            return {"a": Note.of("tuned {a}", a=self.a), "b": "its default"}
        return {"a": self.a, "b": self.b}

    def fill(self, text: str) -> str:
        return re.sub(r"\{([ab])\}", lambda match: self.labels[match[1]], text)


@dataclass(slots=True)
class Recorder:
    names: Names
    policy: Policy
    steps: list[Step] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)

    def record(self, step: Step) -> Step:
        if "{" in step.reason:
            step = replace(step, reason=self.names.fill(step.reason))
        self.steps.append(step)
        return step

    def warn(self, sentence: str) -> None:
        self.warnings.append(Note.of(sentence).with_fields(**self.names.labels))

    def decide(
        self, node: str, question: str, options: Sequence[str], default: str, *, sure: bool = True
    ) -> tuple[str, Decider]:
        """The user's override, or their answer if they should be asked, or else the default."""
        if node in self.policy.overrides:
            return self.policy.overrides[node], "config"
        offered = self.policy.interactive or not sure
        if self.policy.ask is None or not offered or len(options) < 2:
            return default, "rule"
        text = f"{self.names}: {self.names.fill(question)}"
        asked = Question(node=node, text=text, options=tuple(options), default=default)
        return self.policy.ask(asked), "prompt"
