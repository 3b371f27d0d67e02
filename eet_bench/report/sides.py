"""Pairs, turned to read from the side of the report's subject."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import Any, TypeVar

from eet_bench.core.comparison import ComparisonRecord
from eet_bench.core.samples import turned
from eet_bench.core.verdict import Verdict
from eet_bench.model.steps import Step
from eet_bench.report.findings import Findings
from eet_bench.report.sections.signs import Signs
from eet_bench.suite.anytime import OverBudget
from eet_bench.suite.improvement import Improvement
from eet_bench.suite.overall import Overall
from eet_bench.suite.ranks import PostHoc

P = TypeVar("P", Overall, OverBudget, PostHoc, Improvement)
_OPPOSITE: dict[Verdict, Verdict] = {"better": "worse", "worse": "better"}


def from_subject(findings: Findings, pairs: Sequence[P]) -> list[P]:
    """Turned to read from the same side as the signs of the table of results."""
    signs = Signs.of(findings)
    first = signs.subject if signs.speaks_for_subject else None
    return [_turned(x) if x.b == first else x for x in pairs]


def of_subject(findings: Findings, pairs: Sequence[P]) -> list[P]:
    """The pairs that have signs in the table of results, turned as those are."""
    subject = Signs.of(findings).subject
    return from_subject(findings, [x for x in pairs if subject in (x.a, x.b)] or pairs)


def as_told(findings: Findings) -> Findings:
    """Return the findings with every pair that has the subject turned to its side."""
    signs = Signs.of(findings.tuned or findings)
    others = [as_told(x) for x in findings.others]
    if (findings.is_search and not findings.tuned) or not (
        signs.subject and signs.speaks_for_subject
    ):
        return replace(findings, others=others)
    suite = findings.suite
    if suite:
        told = partial(_from_subject_if_any, findings.tuned or findings)
        suite = replace(
            suite,
            overall=told(suite.overall),
            post_hoc=told(suite.post_hoc),
            improvement=told(suite.improvement),
        )
    return replace(
        findings,
        comparisons=[
            mirrored(x) if x.b == signs.subject != x.a else x for x in findings.comparisons
        ],
        tuned=findings.tuned and as_told(findings.tuned),
        suite=suite,
        others=others,
        layout=replace(findings.layout, subject=signs.subject),
    )


def _from_subject_if_any(findings: Findings, pairs: Any) -> Any:
    return pairs and tuple(from_subject(findings, pairs))


def mirrored(x: ComparisonRecord) -> ComparisonRecord:
    """What the tree found is not turned."""
    return replace(
        x,
        a=x.b,
        b=x.a,
        n_a=x.n_b,
        n_b=x.n_a,
        verdict=_OPPOSITE.get(x.verdict, x.verdict),
        delta=0.0 - x.delta,
        delta_ci=(0.0 - x.delta_ci[1], 0.0 - x.delta_ci[0]),
        a12=1 - x.a12,
        trace=tuple(map(mirrored_step, x.trace)),
        basis=x.basis.turned(),
        samples=x.samples and turned(x.samples),
    )


def mirrored_step(step: Step) -> Step:
    if not step.node.startswith("look."):
        return step
    seen: Any = step.evidence
    opposite = {"delta": -seen["delta"], "low": -seen["high"], "high": -seen["low"]}
    if seen.get("verdict") in _OPPOSITE:
        opposite["verdict"] = _OPPOSITE[seen["verdict"]]
    return replace(step, evidence={**seen, **opposite})


def _turned(x: P) -> P:
    if isinstance(x, PostHoc):
        return replace(x, a=x.b, b=x.a, wins=x.losses, losses=x.wins)
    if isinstance(x, Improvement):
        low, high = x.ci
        return replace(x, a=x.b, b=x.a, probability=1 - x.probability, ci=(1 - high, 1 - low))
    if isinstance(x, OverBudget):
        intervals = tuple((-high, -low) for low, high in x.delta_cis)
        return replace(x, a=x.b, b=x.a, deltas=tuple(-d for d in x.deltas), delta_cis=intervals)
    return replace(
        x,
        a=x.b,
        b=x.a,
        verdict=_OPPOSITE.get(x.verdict, x.verdict),
        delta=-x.delta,
        delta_ci=(-x.delta_ci[1], -x.delta_ci[0]),
        trace=tuple(map(mirrored_step, x.trace)),
        leads=x.trails,
        trails=x.leads,
        deltas={problem: -delta for problem, delta in x.deltas.items()},
        basis=x.basis.turned(),
    )
