"""What the analysis needs to know of the user's code. Stored, so that reports need no code."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Self

from eet_bench.experimental.findings import AblatedSetting
from eet_bench.model.published import PublishedRuns
from eet_bench.problems.base import Protocol
from eet_bench.problems.facts import ProblemFacts


@dataclass(frozen=True, slots=True, kw_only=True)
class StudyFacts:
    problems: dict[str, ProblemFacts]
    settings: dict[str, dict[str, Any]]  # By algorithm: every setting in effect.
    uncounted: list[str]  # Algorithms that report their own result.
    # By algorithm and setting: its values, with the problems that have each, where they differ.
    varying: dict[str, dict[str, dict[str, list[str]]]] = field(default_factory=dict)
    deterministic: list[str] = field(default_factory=list)  # Algorithms that have no randomness.
    users: list[str] = field(default_factory=list)  # Algorithms that have code of the user's.
    implementations: dict[str, str] = field(default_factory=dict)  # By algorithm.
    # By algorithm: the parameters that it is not given where a setting leaves them inactive.
    optional: dict[str, list[str]] = field(default_factory=dict)
    cautions: list[str] = field(default_factory=list)
    ablations: list[AblatedSetting] = field(default_factory=list)
    trained_on: list[str] = field(default_factory=list)  # Problems that [tuned] leaves out.
    # By name: a hash of the code of each measure that is a function of the user's.
    own_measures: dict[str, str] = field(default_factory=dict)
    # An algorithm, a problem that it cannot take, and why.
    unsuited: list[list[str]] = field(default_factory=list)
    # By algorithm and problem: the runs of those that have `results`.
    published: dict[str, dict[str, PublishedRuns]] = field(default_factory=dict)

    @property
    def absent(self) -> frozenset[tuple[str, str]]:
        """The cells that are not applicable, by algorithm and problem."""
        own = {(name, problem) for name, problem, _ in self.unsuited}
        parts = {(x.name, p) for x in self.ablations for name, p in own if name == x.algorithm}
        return frozenset(own | parts)

    def with_fronts(self, fixed: Mapping[str, ProblemFacts]) -> Self:
        """Return it with the scales of these problems as they were, unless the user gives one."""
        problems = dict(self.problems)
        for name in problems.keys() & fixed.keys():
            now, then = problems[name], fixed[name]
            if "given" not in (now.front_source, then.front_source):
                problems[name] = replace(now, front=then.front, front_source=then.front_source)
        return replace(self, problems=problems)

    @property
    def every_problem(self) -> list[str]:
        return [*self.problems, *self.trained_on]

    @property
    def groupings(self) -> dict[str, dict[str, str]]:
        problems = self.problems.items()
        return {
            "dimension": {
                name: str(x.dimension)
                for name, x in problems
                if x.dimension and not x.standard_name
            },
            "objectives": {name: str(x.n_obj) for name, x in problems if x.n_obj > 1},
            "group": {name: x.protocol.group for name, x in problems if x.protocol},
        }

    @classmethod
    def from_json(cls, data: dict[str, Any]) -> Self:
        problems = {name: ProblemFacts(**facts) for name, facts in data["problems"].items()}
        problems = {
            k: replace(x, protocol=x.protocol and Protocol(*x.protocol))
            for k, x in problems.items()
        }
        ablations = [AblatedSetting(**x) for x in data.get("ablations", ())]
        read: dict[str, Any] = {
            "problems": problems,
            "ablations": ablations,
            "published": {
                name: {problem: PublishedRuns(**x) for problem, x in own.items()}
                for name, own in data.get("published", {}).items()
            },
        }
        return cls(**data | read)
