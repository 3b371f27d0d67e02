"""What a study ran, as its methods section needs it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Self

from eet_bench.problems.facts import ProblemFacts


@dataclass(frozen=True, slots=True, kw_only=True)
class AlgorithmSetup:
    use: str  # As the config names it, if by a name.
    implementation: str
    params: Mapping[str, object]  # Only those that the config states, by dotted name.
    counted: bool  # Whether the harness counts its evaluations, and sees its results.
    results: str = ""  # The name of the files that hold its runs, if they are published.
    is_budget_assumed: bool = False  # Those state no budget.


@dataclass(frozen=True, slots=True, kw_only=True)
class Setup:
    algorithms: Mapping[str, AlgorithmSetup]
    problems: Mapping[str, ProblemFacts]
    tables: Mapping[str, Mapping[str, Any]]  # The tables of the problems, as plain values.
    seed: int
    # By algorithm, setting and value: the problems, where a setting follows them.
    varying: Mapping[str, Mapping[str, Mapping[str, Sequence[str]]]] = field(default_factory=dict)
    timeout: float | None
    memory: float | None
    left_out: Sequence[str] = ()  # The problems on which the settings were found.
    origin_of_settings: str = ""  # If a tuning or a search found them.

    def with_params(self, changes: Mapping[str, Mapping[str, object]]) -> Self:
        """For algorithms that were compared at other settings than the config's."""
        algorithms = {
            name: replace(x, params={**x.params, **changes.get(name, {})})
            for name, x in self.algorithms.items()
        }
        return replace(self, algorithms=algorithms)
