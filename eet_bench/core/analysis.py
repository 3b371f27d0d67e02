"""The Core layer's skeleton: clean, Cliff's test, the tree, the verdict."""

import math
from collections.abc import Iterator, Sequence
from functools import cached_property

import numpy as np

from eet_bench.core.blindness import Blindness
from eet_bench.core.cautions import advice_on_ties, tiny_differences
from eet_bench.core.cleaning import clean
from eet_bench.core.comparison import Basis, ComparisonRecord, EffectResult, TestResult
from eet_bench.core.contrasts import Contrast, contrasts_in
from eet_bench.core.effects import CliffsDelta
from eet_bench.core.failures import Failures
from eet_bench.core.parts import Outcome
from eet_bench.core.policy import FIXED_NODES, Policy
from eet_bench.core.recorder import Names, Recorder
from eet_bench.core.samples import UndefinedError, with_copies_counted_once
from eet_bench.core.shift import HodgesLehmann
from eet_bench.core.tree import Chosen, Tree, guarded
from eet_bench.core.verdict import (
    Significance,
    Verdict,
    agreeing,
    beside_contrasts,
    more_runs_needed,
    sweep_bound,
    sweep_p,
    verdict_of,
)
from eet_bench.model.notes import Amount, Note
from eet_bench.model.numbers import delta_text, p_text
from eet_bench.model.samples import Sample
from eet_bench.model.steps import Step

_ABOUT_THE_SUITE = "The question is about the suite as a whole, so no problem gets a verdict."


class Analysis:
    """Two samples as they are at one look. The tree is walked only when its result is wanted."""

    def __init__(
        self, a: Sample, b: Sample, names: Names, policy: Policy, *, clusters: int = 0
    ) -> None:
        self.names, self.policy = names, policy
        self._recorder = Recorder(names, policy)
        cleaned = clean(a, b, self._recorder, clusters=clusters)
        self.samples = with_copies_counted_once(cleaned)
        self.root = self.samples.cliff
        self._tree = Tree(self.samples, self._recorder)
        self._record_root()
        self._tree_wanted = not self._root_is_enough()
        self._deciding = self._settle_decider()

    @property
    def p_value(self) -> float:
        """Of the deciding test, taken alone."""
        return self._deciding.result.p_value if self._deciding else self.root.p_value

    @property
    def has_fair_instances(self) -> bool:
        """In their listed order, the first few may all be of one kind."""
        return self.policy.shuffled or self.samples.instances >= self.policy.instances

    @cached_property
    def _contrasts(self) -> list[Contrast]:
        return contrasts_in([self.samples], self.policy.alpha)

    @cached_property
    def blindness(self) -> Blindness:
        return Blindness.among([self.samples])

    def cannot_tell(self, significance: Significance) -> bool:
        """Whether no more runs would help: they are copies, or look alike through blind ties."""
        if self.blindness.cause == "copies":
            return True
        looks_alike = self.root.equivalence_p(self.policy.margin) <= significance.equivalence_level
        return looks_alike and self._is_blind

    @property
    def _is_blind(self) -> bool:
        share = self.blindness.share
        return (
            share > 0 and abs(self.root.delta) < self.policy.margin <= abs(self.root.delta) + share
        )

    def p_values(self, *, adaptive: bool) -> tuple[float, float]:
        """Return those of a difference and of equivalence, as single tests."""
        runs, margin, difference = self.samples.units, self.policy.margin, self.p_value
        if not self._deciding:
            difference = max(difference, sweep_p(self.root.delta, runs))
        equivalence = self.root.equivalence_p(margin - self.blindness.share)
        if adaptive:  # The first looks pass their alpha on, so these must hold whoever decides.
            return max(difference, sweep_p(1, runs)), max(equivalence, (1 - margin) ** runs)
        return difference, equivalence

    def interval(self, significance: Significance) -> tuple[float, float]:
        """It excludes 0, and lies inside the margin, just when Cliff's tests show that."""
        root, runs, verdict = self.root, self.samples.units, self._by_delta(significance)
        low, high = root.interval(significance.level)
        if root.delta > 0:
            low = min(low, sweep_bound(root.delta, runs, significance.level))
        elif root.delta < 0:
            high = max(high, -sweep_bound(-root.delta, runs, significance.level))
        if not self._deciding and significance.p_value > self.policy.alpha:
            low, high = min(low, 0.0), max(high, 0.0)
        return agreeing((low, high), root, significance, verdict, self.policy.margin)

    def bounds(self, tail: float) -> tuple[float, float]:
        """Return a lower and an upper bound of delta, each of which fails with this chance."""
        (low, high), delta, runs = self.root.interval(2 * tail), self.root.delta, self.samples.units
        below, above = (sweep_bound(side * delta, runs, 2 * tail) for side in (1, -1))
        return min(low, below), max(high, -above)

    def verdict(self, significance: Significance) -> Verdict:
        if (verdict := self._by_delta(significance)) != "equivalent":
            return verdict
        return beside_contrasts(self._contrasts, significance, self.root.delta, self.policy)

    def _by_delta(self, significance: Significance) -> Verdict:
        direction = self._direction(self._deciding.result) if self._deciding else self.root.delta
        return verdict_of(significance, self.root.delta, direction, self.policy)

    def conclude(
        self,
        significance: Significance,
        *,
        steps: Sequence[Step] = (),
        warnings: Sequence[str] = (),
        stage: str | None = None,
        no_verdict: str = "",
    ) -> ComparisonRecord:
        """`steps` and `warnings` say how the runs were gathered and `significance` was reached.

        `no_verdict` is the reason why it is only an estimate.
        """
        estimate_only = bool(no_verdict)
        recorder, root, verdict = self._recorder, self.root, self.verdict(significance)
        test, interval = (
            self._test,
            root.interval(significance.level) if estimate_only else self.interval(significance),
        )
        effect = EffectResult(CliffsDelta.name, root.delta, interval)
        if self._tree_wanted and (chosen := self._tree.choose_effect(significance.level)):
            effect = EffectResult(chosen.part.name, chosen.result.estimate, chosen.result.ci)
        for step in self._remarks(test, significance):
            recorder.record(step)
        if self.root.tied == 1 and (advice := advice_on_ties(self.samples, self.blindness)):
            recorder.warn(Note("all_tied", advice))
        basis, more_runs = self._basis(significance, tested=not estimate_only), None
        if verdict == "inconclusive" and not (
            estimate_only or basis.blindness or self.samples.copies
        ):
            more_runs = self._more_runs(significance, basis)
        last_step = (
            Step(node="verdict", choice="estimate", reason=no_verdict)
            if estimate_only
            else self._verdict_step(verdict, significance, interval)
        )
        comparison = ComparisonRecord(
            a=self.names.a,
            b=self.names.b,
            problem=self.names.problem,
            verdict=verdict,
            n_a=self.samples.sizes[0],
            n_b=self.samples.sizes[1],
            delta=root.delta,
            delta_ci=interval,
            a12=(root.delta + 1) / 2,
            p_value=significance.p_value,
            significant=significance.p_value <= self.policy.alpha,
            margin=self.policy.margin,
            test=TestResult(test.part.name, test.result.p_value)
            if test
            else TestResult("cliff", root.p_value),
            effect=effect,
            shift=effect if effect.name == HodgesLehmann.name else self._shift(significance.level),
            more_runs=more_runs,
            estimate_only=estimate_only,
            covers=self._covers(),
            stage=stage,
            warnings=(*warnings, *recorder.warnings),
            trace=(*steps, *recorder.steps, last_step),
            basis=basis,
            samples=self.samples,
        )
        if test:
            step = next(step for step in recorder.steps if step.node == "test")
            self.policy.emit("test_chosen", self.names, step)
        self.policy.emit("verdict", self.policy.worded(comparison))
        return comparison

    def estimate(self, why: str = _ABOUT_THE_SUITE) -> ComparisonRecord:
        """With no verdict, no second test, and an interval that allows for nothing else."""
        alpha, self._tree_wanted, self._deciding = self.policy.alpha, False, None
        significance = Significance(
            p_value=1.0, equivalence_p=1.0, level=alpha, equivalence_level=alpha
        )
        return self.conclude(significance, no_verdict=why)

    def _basis(self, significance: Significance, *, tested: bool) -> Basis:
        samples, template = self.samples, self.policy.template
        is_open = self.verdict(significance) == "inconclusive"
        nodes = (*template.check_nodes, "test") if self._deciding else ()
        return Basis(
            maximize=samples.maximize,
            paired=samples.paired,
            stratified=samples.stratified,
            repeats_instances=samples.repeats_instances,
            same_seed=samples.same_seed,
            tunings=samples.clusters,
            tied=self.root.tied,
            has_deterministic=bool({self.names.a, self.names.b} & {*self.policy.deterministic}),
            failures=Failures.among([samples]),
            blindness=self.blindness if is_open and self._is_blind else None,
            is_small=self._by_delta(significance) == "equivalent",
            contrasts=tuple(x.at(significance.level) for x in self._contrasts) if tested else (),
            labels={x.name: x.label for node in nodes for x in template.candidates(node)},
        )

    def _more_runs(self, significance: Significance, basis: Basis) -> int | None:
        runs, policy = self.samples.units, self.policy
        for name, own in ((self.names.a, self.samples.runs_a), (self.names.b, self.samples.runs_b)):
            if own.is_fixed and len(own) == runs:
                wording = "{name} has only {runs}, so more of the other's may not settle it."
                amount = Amount(runs, noun="published run")
                self._recorder.warn(Note("few_published", wording, name=name, runs=amount))
                return None
        if basis.is_small:  # The logarithm of a true contrast's p-value grows with the runs.
            p_value = min(basis.contrasts[0].p_value, 0.5)
            growth = math.log(significance.level / 2) / math.log(p_value)
            return 5 * math.ceil(runs * (growth - 1) / 5)
        margin = max(policy.margin - self.blindness.share, 0.0)
        return more_runs_needed(self.root, runs, significance, margin, policy.negligible)

    def _covers(self) -> str:
        seen, policy = self.samples.instances, self.policy
        if not seen:
            return ""
        if seen >= policy.instances:
            return f"these {seen} instances"
        if policy.shuffled:
            return f"these {policy.instances} instances, sampled by {seen} of them"
        return f"only {seen} of its {policy.instances} instances"

    def _record_root(self) -> None:
        root = self.root
        self._recorder.record(
            Step(
                node="root",
                choice="cliff",
                reason="Cliff's test assumes nothing about the distributions, so it comes first.",
                evidence={
                    "delta": root.delta,
                    "variance": root.variance,
                    "tied_duels": root.tied,
                    "p_value": root.p_value,
                    "method": root.method,
                },
            )
        )

    def _root_is_enough(self) -> bool:
        if self.samples.clusters:
            reason = "Runs of one tuning are not independent, which the other tests assume."
            self._recorder.record(Step(node="enough", choice="yes", reason=reason))
            return True
        if self.samples.copies:
            reason = "Runs that are copies count once, which leaves too few for the other tests."
            self._recorder.record(Step(node="enough", choice="yes", reason=reason))
            return True
        if self.samples.stratified and not self.samples.is_balanced:
            reason = (
                "The two have unequal runs on the instances, which the other tests would confound."
            )
            self._recorder.record(Step(node="enough", choice="yes", reason=reason))
            if self.policy.overrides.get("decider") == "tree":
                self._recorder.warn(f"{reason} So Cliff's test decides.")
            return True
        question = (
            f"Cliff's delta is {delta_text(self.root.delta)}, with p = "
            f"{p_text(self.root.p_value)}. Is that enough, without the rest of the tree?"
        )
        choice, decided_by = self._recorder.decide("enough", question, FIXED_NODES["enough"], "no")
        reason = "The tree is not walked." if choice == "yes" else "The rest of the tree runs too."
        self._recorder.record(
            Step(node="enough", choice=choice, reason=reason, decided_by=decided_by)
        )
        return choice == "yes"

    def _settle_decider(self) -> Chosen[Outcome] | None:
        if not self._tree_wanted:
            return None
        # Asked before the tree runs, so that nobody picks the smaller of two p-values.
        question = "Should Cliff's test decide the verdict, or the test that the tree selects?"
        choice, decided_by = self._recorder.decide(
            "decider", question, FIXED_NODES["decider"], "cliff"
        )
        reason = "The tree's test decides." if choice == "tree" else "Cliff's test decides."
        self._recorder.record(
            Step(node="decider", choice=choice, reason=reason, decided_by=decided_by)
        )
        return self._test if choice == "tree" else None

    @cached_property
    def _test(self) -> Chosen[Outcome] | None:
        if not self._tree_wanted:
            return None
        self._tree.run_checks()
        return self._tree.choose_test()

    def _direction(self, outcome: Outcome) -> float:
        return self.root.delta if outcome.direction is None else outcome.direction

    def _shift(self, level: float) -> EffectResult | None:
        shift = HodgesLehmann()
        if self.samples.clusters or self.samples.copies or not shift.fits(self.samples):
            return None
        try:
            found = guarded(shift, lambda _: shift.run(self.samples, level))
        except UndefinedError:
            return None
        return EffectResult(shift.name, found.estimate, found.ci)

    def _remarks(self, test: Chosen[Outcome] | None, significance: Significance) -> Iterator[Step]:
        """Yield what changes no verdict, but belongs in its record."""
        if self.verdict(significance) in ("better", "worse"):
            yield from tiny_differences([self.samples])
        if test is None:
            return
        cliffs_p = max(self.root.p_value, sweep_p(self.root.delta, self.samples.units))
        tests = (test.result.p_value, self._direction(test.result)), (cliffs_p, self.root.delta)
        if len({np.sign(side) if p <= significance.level else 0 for p, side in tests}) > 1:
            yield Step(
                node="second_opinion",
                choice="differs",
                reason=f"At the level in force, {test.part.label} and Cliff's test disagree. The "
                f"verdict follows {'the former' if self._deciding else 'Cliff'}.",
                evidence={"p_value": test.result.p_value, "cliffs_p": cliffs_p},
            )

    def _verdict_step(
        self, verdict: Verdict, significance: Significance, interval: tuple[float, float]
    ) -> Step:
        policy, significant = self.policy, significance.p_value <= self.policy.alpha
        if self._by_delta(significance) == "equivalent":
            reason = "Delta is shown to lie inside the margin."
            if self._contrasts:
                reason += " But failures, the share solved or the worst runs seem to differ."
            elif significant:
                reason += " The difference is real but negligible."
        elif verdict == "inconclusive" and self._is_blind:
            reason = "Delta is small, but too many ties may hide a difference."
        elif verdict == "inconclusive":
            first = "significant but looks negligible" if significant else "not significant"
            reason = f"The difference is {first}, and delta is not shown to lie inside the margin."
        else:
            reason = "The difference is significant, and delta is not negligible."
        return Step(
            node="verdict",
            choice=verdict,
            reason=reason,
            evidence={
                "p_value": significance.p_value,
                "equivalence_p": significance.equivalence_p,
                "alpha": policy.alpha,
                "interval_level": significance.level,
                "low": interval[0],
                "high": interval[1],
                "negligible": policy.negligible,
                "margin": policy.margin,
            },
        )
