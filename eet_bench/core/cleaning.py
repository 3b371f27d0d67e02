"""The one place where raw samples are made ready: missing values, kind and direction."""

from dataclasses import replace
from typing import cast

import numpy as np

from eet_bench.core.duels import Rules
from eet_bench.core.policy import FIXED_NODES
from eet_bench.core.recorder import Recorder
from eet_bench.core.samples import Kind, Samples, on_shared_instances
from eet_bench.model.errors import InputError
from eet_bench.model.notes import Amount, Note
from eet_bench.model.numbers import count
from eet_bench.model.samples import Precision, Sample, with_ties_restored
from eet_bench.model.steps import Decider, Step

_KIND_REASONS = {
    "real": "The results are numbers on a scale.",
    "binary": "Every result is a success or a failure.",
    "time_to_target": "The results are times to a target that a run may not reach.",
}


def clean(a: Sample, b: Sample, recorder: Recorder, *, clusters: int = 0) -> Samples:
    policy, names = recorder.policy, recorder.names
    if policy.paired and len(a) != len(b):
        raise InputError(
            str(names),
            f"paired samples must be equally long, but have {len(a)} and {len(b)} values.",
            "Mark a lost run with NaN or an empty cell, or compare without pairing.",
        )
    a, b = _settle_missing(a, b, recorder)
    stratified = policy.by_instance and a.instances is not None and b.instances is not None
    if stratified:
        a, b = _settle_instances(a, b, recorder)
    for name, sample in ((names.a, a), (names.b, b)):
        if len(sample) < 2:
            raise InputError(
                str(names),
                f"{name} has {count(len(sample), 'usable run')}, which shows nothing of how "
                "runs vary.",
                "At least 2 runs of each are needed, 6 to show a difference, and 20 or more "
                "to have a fair chance of one.",
            )
    a, b = _settle_precision(a, b, recorder)
    kind = _settle_kind(a, b, recorder)
    maximize = _settle_direction(a, b, kind, recorder)
    blind_at = policy.blind_at
    if kind == "binary" and a.boolean and b.boolean:
        any_success = any((x.values[x.violations == 0] == maximize).any() for x in (a, b))
        blind_at = None if any_success else float(not maximize)
    if kind == "binary":
        a, b = (x.with_failures_as_misses(maximize=maximize) for x in (a, b))
    if policy.tolerance:
        reason = f"Values closer than {policy.tolerance:g} tie."
        evidence = {"tolerance": policy.tolerance}
        recorder.record(
            Step(
                node="tolerance",
                choice="tie",
                reason=reason,
                evidence=evidence,
                decided_by="config",
            )
        )
    return Samples(
        runs_a=a,
        runs_b=b,
        rules=Rules(maximize=maximize, tolerance=policy.tolerance),
        paired=policy.paired,
        kind=kind,
        clusters=clusters,
        stratified=stratified,
        blind_at=blind_at,
    )


def floor_step(floor: float, node: str = "error_floor") -> Step:
    reason = f"Errors of at most {floor:g} count as 0 (error_floor)."
    return Step(node=node, choice=f"{floor:g}", reason=reason)


def settle_missing(sample: Sample, choice: str) -> Sample:
    if choice == "drop":
        return sample[~sample.missing]
    return replace(sample, violations=np.where(sample.missing, np.inf, sample.violations))


def _settle_missing(a: Sample, b: Sample, recorder: Recorder) -> tuple[Sample, Sample]:
    counts = int(a.missing.sum()), int(b.missing.sum())
    if not any(counts):
        recorder.record(Step(node="missing", choice="none", reason="No value is missing."))
        return a, b
    amounts = {"in_a": Amount(counts[0], noun="missing value"), "in_b": Amount(counts[1])}
    found = "{a} has {in_a} and {b} has {in_b}."
    question = Note("missing", f"{found} Drop them, or do they stand for failed runs?", **amounts)
    choice, decided_by = recorder.decide(
        "missing", question, FIXED_NODES["missing"], "drop", sure=False
    )
    if choice == "failure":
        reason = f"{found} They count as failed runs, and rank last."
    else:
        pairs = ", with their pairs" if recorder.policy.paired else ""
        reason = f"{found} They are left out{pairs}."
    note = Note("missing", reason, **amounts)
    evidence = {"missing_a": counts[0], "missing_b": counts[1]}
    recorder.record(
        Step(node="missing", choice=choice, reason=note, evidence=evidence, decided_by=decided_by)
    )
    advice = " If they stand for failed runs, that flatters the algorithm: set missing = 'failure'."
    if decided_by == "rule":
        recorder.warn(Note("missing", reason + advice, **amounts))
    if choice == "drop" and recorder.policy.paired:
        complete = ~(a.missing | b.missing)
        return a[complete], b[complete]
    return settle_missing(a, choice), settle_missing(b, choice)


def _settle_instances(a: Sample, b: Sample, recorder: Recorder) -> tuple[Sample, Sample]:
    shared = on_shared_instances(a, b)
    reason = "Runs of {a} and {b} are compared within each instance, and instances count equally."
    evidence = {}
    if alone := len(a) + len(b) - sum(map(len, shared)):
        reason += " Runs on instances where the other has none are left out."
        evidence = {"left_out": alone}
    recorder.record(Step(node="strata", choice="instance", reason=reason, evidence=evidence))
    return shared


def _settle_precision(a: Sample, b: Sample, recorder: Recorder) -> tuple[Sample, Sample]:
    both = [replace(x, precision=x.precision or Precision.of_values(x.values)) for x in (a, b)]
    (a, b), used = with_ties_restored(both)
    for precision in used[:1]:
        reason = f"One has only {precision}, so values that it would print alike tie."
        recorder.record(Step(node="precision", choice="coarser", reason=reason))
    return a, b


def _zeros_and_ones(sample: Sample) -> bool:
    plain = ((sample.values == 0) | (sample.values == 1)) & (sample.violations == 0)
    return bool((plain | np.isinf(sample.violations)).all())


def _settle_kind(a: Sample, b: Sample, recorder: Recorder) -> Kind:
    kind = "real"
    if a.censored.any() or b.censored.any():
        kind = "time_to_target"
    elif _zeros_and_ones(a) and _zeros_and_ones(b):
        both_occur = all((a.values == x).any() or (b.values == x).any() for x in (0, 1))
        all_failed = a.failures + b.failures == len(a) + len(b)
        kind = "binary" if both_occur or (a.boolean and b.boolean and not all_failed) else kind
    choice = recorder.policy.overrides.get("kind", kind)
    if choice != kind == "time_to_target":
        recorder.warn(f"Some runs never reached the target, which kind = '{choice}' ignores.")
    recorder.record(
        Step(
            node="kind",
            choice=choice,
            reason=_KIND_REASONS[choice],
            decided_by="config" if "kind" in recorder.policy.overrides else "rule",
        )
    )
    return cast("Kind", choice)


def _settle_direction(a: Sample, b: Sample, kind: Kind, recorder: Recorder) -> bool:
    truth_values = a.boolean and b.boolean
    ambiguous = kind == "binary" and not truth_values
    choice = "maximize" if truth_values else "minimize"
    decided_by: Decider = "rule"
    if ambiguous or "direction" in recorder.policy.overrides:
        question = "Every value is 0 or 1. Is 1 the worse (minimize) or the better (maximize)?"
        choice, decided_by = recorder.decide(
            "direction", question, FIXED_NODES["direction"], choice, sure=False
        )
    maximize = choice == "maximize"
    reason = f"{'Higher' if maximize else 'Lower'} is better."
    if truth_values:
        reason = f"{maximize} is the better outcome."
    recorder.record(Step(node="direction", choice=choice, reason=reason, decided_by=decided_by))
    return maximize
