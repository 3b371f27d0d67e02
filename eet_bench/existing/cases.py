"""Results under one reading, ready to be analysed, and the verdicts by which readings differ."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any, Protocol

from eet_bench.config.policy import (
    make_layout,
    make_policy,
    make_request,
    make_stopping,
    require_suite,
)
from eet_bench.config.schema import AnalysisTable, ReportTable, StoppingTable, SummaryTable
from eet_bench.config.validation import Origin, validated
from eet_bench.core.policy import MOST_SECOND_OPINIONS, Policy
from eet_bench.existing.batches import so_far
from eet_bench.existing.doubts import Answers
from eet_bench.existing.examination import examined, query_rows
from eet_bench.existing.preparation import prepared
from eet_bench.model.errors import InputError
from eet_bench.model.steps import Ask
from eet_bench.readers.options import MEANINGS
from eet_bench.readers.results import Results
from eet_bench.report.findings import Findings


class Case(Protocol):
    def __call__(self, *, quietly: bool) -> Findings:
        """Analyse it. `quietly` is for the verdicts alone, of which nobody is told."""


def with_answers(keys: Mapping[str, Any], answers: Answers) -> dict[str, Any]:
    """Return the keys of the analysis, with those of the answers that are not about reading."""
    return {**keys, **{x.option: x.value for x in answers if x.option not in MEANINGS}}


def quiet(policy: Policy) -> Policy:
    """A second opinion changes no verdict, so a trial of a reading does without."""
    policy = replace(policy, ask=None, interactive=False, announces=False)
    return policy.among(MOST_SECOND_OPINIONS + 1)


def prepare_comparison(
    results: Results, keys: Mapping[str, Any], *, origin: Origin, ask: Ask | None, interactive: bool
) -> Case:
    keys = dict(keys)
    if isinstance(keys.get("maximize"), list | tuple):
        raise InputError("directions", "only fronts have several.", "Give --fronts, or --maximize.")
    baseline, sequential = keys.pop("baseline", None), keys.pop("sequential", False)
    request = make_request(validated(SummaryTable, keys.pop("summary", {}), origin), baseline, None)
    report = validated(ReportTable, keys.pop("report", {}), origin, "report")
    layout = make_layout(report, results.algorithms, results.problems, origin)
    failed = keys.pop("failed", None)
    table = validated(StoppingTable if sequential else AnalysisTable, keys, origin)
    policy = replace(make_policy(table, origin), ask=ask, interactive=interactive)
    query_rows(results, paired=bool(table.paired))
    results = examined(
        results, policy.overrides, failed=failed, kind=request.kind, in_batches=sequential
    )
    existing = prepared(results, table, policy, baseline, request.kind)

    def analyze(*, quietly: bool) -> Findings:
        policies = {k: quiet(x) if quietly else x for k, x in existing.policies.items()}
        case = replace(existing, policies=policies, verdicts_only=quietly)
        if not isinstance(table, StoppingTable):
            return replace(case.compared(request, origin), layout=layout)
        require_suite(table, len(results.problems), origin)
        stopping = make_stopping(table, origin, problems=len(results.problems))
        return replace(so_far(case, stopping, request), layout=layout)

    return analyze


def verdicts_of(findings: Findings) -> object:
    """Return all that the findings claim, without the figures behind it."""
    return [
        (
            {(x.a, x.b, x.problem): x.verdict for x in measure.comparisons},
            {(x.a, x.b): x.verdict for x in (measure.suite and measure.suite.overall) or ()},
            measure.best and (measure.best.winner, set(measure.best.remaining)),
            bool(measure.next_runs),
        )
        for measure in (findings, *findings.others)
    ]
