"""Walks the decision tree: the checks, then a test, then an effect size."""

import math
import warnings
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any, Generic, TypeVar, cast

import numpy as np

from eet_bench.core.exact import SMALLEST_P
from eet_bench.core.parts import (
    Check,
    EffectSize,
    Estimate,
    Facts,
    Finding,
    HypothesisTest,
    Outcome,
    Part,
)
from eet_bench.core.policy import choices_by_node
from eet_bench.core.recorder import Recorder
from eet_bench.core.samples import Samples, UndefinedError
from eet_bench.model.errors import InputError, describe
from eet_bench.model.steps import Decider, Evidence, Step

Result = TypeVar("Result", bound=Finding | Outcome | Estimate)


@dataclass(frozen=True, slots=True)
class Chosen(Generic[Result]):
    part: Part
    result: Result
    decided_by: Decider


class Tree:
    def __init__(self, samples: Samples, recorder: Recorder) -> None:
        self._samples, self._recorder = samples, recorder
        self._template = recorder.policy.template
        self._findings: dict[str, str] = {}
        self._facts = Facts(samples, self._findings)

    def run_checks(self) -> None:
        for node in self._template.check_nodes:
            if any(part.fits(self._samples) for part in self._template.candidates(node)):
                self._check(node)

    def choose_test(self) -> Chosen[Outcome] | None:
        def run(part: Part) -> Outcome:
            outcome = cast("HypothesisTest", part).run(self._samples)
            if not isinstance(outcome, Outcome) or outcome.p_value < 0 or outcome.p_value > 1:
                raise TypeError(f"it must return an Outcome with p from 0 to 1, not {outcome!r}")
            return replace(outcome, p_value=max(float(outcome.p_value), SMALLEST_P))

        return self._choose("test", "Which test?", run)

    def choose_effect(self, alpha: float) -> Chosen[Estimate] | None:
        return self._choose(
            "effect",
            "Which effect size?",
            lambda part: cast("EffectSize", part).run(self._samples, alpha),
        )

    def _check(self, node: str) -> None:
        recorder, methods = self._recorder, [part.name for part in self._template.candidates(node)]
        finding = recorder.policy.overrides.get(node)
        decided_by: Decider = "config"
        if finding is None or finding in methods:
            chosen = self._choose(
                node,
                f"Which check of {node}?",
                lambda part: cast("Check", part).run(self._samples),
            )
            self._findings[node] = finding = chosen.result.finding if chosen else "unknown"
            if chosen and chosen.result.warning:
                recorder.warn(chosen.result.warning)
            if node in recorder.policy.overrides or not recorder.policy.interactive:
                return
            options = [x for x in choices_by_node(self._template)[node] if x not in methods]
            question = f"{recorder.steps[-1].reason} Take {node} to be?"
            options = list(dict.fromkeys([*options, finding]))
            finding, decided_by = recorder.decide(node, question, options, finding)
            if finding == self._findings[node]:
                return
        self._findings[node] = finding
        reason = "The user said so."
        recorder.record(Step(node=node, choice=finding, reason=reason, decided_by=decided_by))

    def _choose(
        self, node: str, question: str, run: Callable[[Part], Result]
    ) -> Chosen[Result] | None:
        """Take the user's choice or the selector's. If it has no value here, go on to the next."""
        parts = {part.name: part for part in self._template.candidates(node)}
        unmet = {
            name: self._template.unmet(part, self._facts)
            for name, part in parts.items()
            if part.fits(self._samples)
        }
        rejected = {name: f"needs {needs}" for name, needs in unmet.items() if needs}
        suggestion = self._suggest(node, [name for name in unmet if name not in rejected])
        stuck = not suggestion and node == "test"
        if stuck:
            question = "No test's preconditions hold. Run one all the same?"
        options = [*unmet] if suggestion else [*unmet, "none"]
        name, decided_by = self._recorder.decide(
            node, question, options, suggestion or "none", sure=not stuck
        )
        while name in parts:
            try:
                result = guarded(parts[name], run)
            except UndefinedError as why:
                rejected[name] = f"has no value here: {why}"
                if decided_by != "rule":
                    self._recorder.warn(f"{name} was asked for but not run: {why}.")
                name = self._suggest(node, [other for other in unmet if other not in rejected])
                decided_by = "rule"
                continue
            rejected.pop(name, None)
            broken = unmet.get(name, "another kind of data or pairing")
            if broken:
                self._recorder.warn(
                    f"{name} was run as asked, but it needs {broken}, which does not hold here. "
                    "Its result may be wrong."
                )
            chosen = Chosen(parts[name], result, decided_by)
            self._record(node, chosen, rejected, broken)
            return chosen
        self._record_none(node, rejected, decided_by)
        return None

    def _suggest(self, node: str, eligible: list[str]) -> str:
        if not eligible:
            return ""
        name = self._template.select(node, tuple(eligible), self._facts)
        if name not in eligible:
            fix = f"It must return one of the names that it is given: {', '.join(eligible)}."
            raise InputError("template.select", f"at '{node}' it returned {name!r}.", fix)
        return name

    def _record(
        self, node: str, chosen: Chosen[Any], rejected: dict[str, str], broken: str
    ) -> None:
        result, label = chosen.result, chosen.part.label
        evidence: Evidence
        if broken:
            reason = f"The user chose {label}, although it needs {broken}."
        elif chosen.decided_by != "rule":
            reason = f"The user chose {label}, and its preconditions hold."
        else:
            reason = f"The data meet every precondition of {label}."
        if isinstance(result, Finding):
            reason, evidence = result.reason, {**result.evidence, "finding": result.finding}
        elif isinstance(result, Outcome):
            evidence = {"statistic": result.statistic, "p_value": result.p_value, **result.evidence}
        else:
            evidence = {"estimate": result.estimate, "low": result.ci[0], "high": result.ci[1]}
        self._recorder.record(
            Step(
                node=node,
                choice=chosen.part.name,
                reason=reason,
                evidence=evidence,
                rejected=tuple(rejected.items()),
                decided_by=chosen.decided_by,
            )
        )

    def _record_none(self, node: str, rejected: dict[str, str], decided_by: Decider) -> None:
        self._recorder.record(
            Step(
                node=node,
                choice="none",
                reason="No candidate can be used on these data.",
                rejected=tuple(rejected.items()),
                decided_by=decided_by,
            )
        )


def guarded(part: Part, run: Callable[[Part], Result]) -> Result:
    """Run a part so that neither NaN nor a library's warning can escape from it."""
    try:
        with warnings.catch_warnings(), np.errstate(all="ignore"):
            warnings.simplefilter("ignore")
            result = run(part)
        if isinstance(result, Estimate):
            numbers: list[object] = [result.estimate, *result.ci]
        else:
            numbers = [*result.evidence.values()]
        if isinstance(result, Outcome):
            numbers += [result.statistic, result.p_value]
    except UndefinedError:
        raise
    except Exception as error:
        if not type(part).__module__.startswith("eet_bench."):
            what = f"it failed with {describe(error)}"
            raise InputError(f"plug-in '{part.name}'", what, "Correct its run().") from error
        if not isinstance(error, ArithmeticError | ValueError):
            raise
        numbers = [math.nan]
    if any(isinstance(number, float) and math.isnan(number) for number in numbers):
        raise UndefinedError("the arithmetic breaks down on these values")
    return result
