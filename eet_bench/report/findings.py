"""All that a report is made from."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from eet_bench.adapters.measures import Measure
from eet_bench.core.comparison import ComparisonRecord
from eet_bench.core.policy import Policy
from eet_bench.experimental.stopping_plan import Correction, StoppingPlan
from eet_bench.generation.findings import Designed
from eet_bench.model.json import to_json
from eet_bench.model.runs import RunResult
from eet_bench.model.steps import Record, Step
from eet_bench.sensitivity.findings import TuningFindings
from eet_bench.suite.across import Suite
from eet_bench.suite.grid import Grid

SCHEMA = 1


@dataclass(frozen=True, slots=True, kw_only=True)
class MoreRuns(Record):
    algorithm: str
    problem: str
    add: int


@dataclass(frozen=True, slots=True, kw_only=True)
class Findings:
    title: str
    policy: Policy
    comparisons: Sequence[ComparisonRecord] = ()
    grid: Grid | None = None
    suite: Suite | None = None
    tuning: TuningFindings | None = None
    designed: Designed | None = None
    baseline: str | None = None
    stopping: StoppingPlan | None = None  # None if the runs existed before the analysis.
    correction: Correction = "holm"
    budget: int | None = None
    steps: Sequence[Step] = ()
    warnings: Sequence[str] = ()
    next_runs: Sequence[MoreRuns] | None = None  # For runs made elsewhere. Empty means stop.
    runs: Mapping[tuple[str, str], Sequence[RunResult]] = field(default_factory=dict)
    measures: Mapping[str, Measure] = field(default_factory=dict)
    quantity: str = ""
    settings: Mapping[str, Mapping[str, Any]] = field(default_factory=dict)
    implementations: Mapping[str, str] = field(default_factory=dict)
    provenance: Mapping[str, str] = field(default_factory=dict)
    config_text: str = ""

    def to_dict(self) -> dict[str, Any]:
        data: dict[str, Any] = {"schema": SCHEMA}
        if self.comparisons or self.next_runs is not None:
            data["comparisons"] = [comparison.to_dict() for comparison in self.comparisons]
        if self.suite:
            data["suite"] = self.suite.to_dict()
        if self.tuning:
            data["tuning"] = to_json(self.tuning.algorithms)
            data["conclusions"] = self.tuning.conclusions
            data["effort_comparisons"] = [x.to_dict() for x in self.tuning.effort_comparisons]
        if self.designed:
            data["design"] = self.designed.to_dict()
        if self.next_runs is not None:
            data["next"] = {"stop": not self.next_runs, "runs": to_json(self.next_runs)}
        if differences := setting_differences(self.settings):
            data["differences"] = differences
        return data | {"trace": to_json(tuple(self.steps)), "warnings": list(self.warnings)}


def setting_differences(settings: Mapping[str, Mapping[str, Any]]) -> dict[str, dict[str, Any]]:
    """By setting and then algorithm, wherever the algorithms do not all agree."""
    keys = dict.fromkeys(key for own in settings.values() for key in own)
    rows = {key: {name: own.get(key) for name, own in settings.items()} for key in keys}
    return {key: row for key, row in rows.items() if len(set(map(repr, row.values()))) > 1}
