"""Runs that were made elsewhere and take part in a study, in the form that its folder stores."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np

from eet_bench.model.points import as_points, packed, unpacked
from eet_bench.model.runs import RunResult
from eet_bench.model.samples import Precision, Sample

_PLAIN = ("status", "value", "violation", "evaluations", "optimum", "instance", "population")
_PACKED = ("trace", "front", "final")


@dataclass(frozen=True, kw_only=True)
class PublishedRuns:
    """One algorithm's on one problem, cut at the study's budget."""

    numbers: Sequence[int]  # Each is that of one of our runs on the same instance.
    records: Sequence[Mapping[str, Any]]
    digits: float  # As in `Precision`.
    decimals: float
    checkpoints: Sequence[float] = ()  # If they are known only after these evaluations.
    is_budget_assumed: bool = False  # The files state none.

    @classmethod
    def of(cls, runs: Mapping[int, RunResult], precision: Precision | None, **known: Any) -> Self:
        precision = precision if precision and not precision.is_doubtful else Precision()
        records = [
            {key: x for key in _PLAIN if (x := getattr(run, key)) is not None}
            | {key: packed(np.array(x)) for key in _PACKED if (x := tuple(getattr(run, key)))}
            for run in runs.values()
        ]
        digits, decimals = precision.digits, precision.decimals
        return cls(numbers=list(runs), records=records, digits=digits, decimals=decimals, **known)

    @cached_property
    def results(self) -> list[RunResult]:
        return list(map(self._result, self.records))

    def as_published(self, scores: Sample, *, were_printed: bool) -> Sample:
        """Return their scores as a sample that cannot grow.

        Scores that `were_printed` lose the noise of adding an optimum and taking it off again.
        """
        precision = Precision(float(self.digits), float(self.decimals))
        if were_printed and precision != Precision():
            scores = replace(scores, values=precision.rounded(scores.values), precision=precision)
        instances = None if self.results[0].instance is None else scores.instances
        return replace(scores, instances=instances, is_fixed=True)

    def _result(self, record: Mapping[str, Any]) -> RunResult:
        fields = dict(record)
        fields |= {key: as_points(unpacked(record[key])) for key in _PACKED if key in record}
        if "value" in fields:  # JSON has an infinity as text.
            fields["value"] = float(fields["value"])
        fields["trace"] = tuple((int(at), value) for at, value in fields.get("trace", ()))
        return RunResult(**fields, checkpoints=self.checkpoints)
