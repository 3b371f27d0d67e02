"""The standard account of a tuning study."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING

from eet_bench.core.comparison import ComparisonRecord
from eet_bench.model.layout import Printed
from eet_bench.model.notes import told
from eet_bench.model.numbers import count, duration, from_to, listing
from eet_bench.report.blocks import (
    Block,
    Caution,
    Cite,
    Figure,
    Fold,
    Paragraph,
    relabeled,
)
from eet_bench.report.findings import Findings
from eet_bench.report.sections import suite
from eet_bench.report.sections import tuning_tables as tables
from eet_bench.report.sections.account import Account
from eet_bench.report.sections.answer import cautions, under, verdicts, warnings_of
from eet_bench.report.wording.searches import robustness_sentence, tuning_conclusions
from eet_bench.report.wording.verdicts import comparison_sentence, paragraph
from eet_bench.sensitivity.findings import Tuned, TuningFindings

if TYPE_CHECKING:
    import matplotlib.figure

_STAGES = {
    "default": "At their defaults, in runs of their own",
    "tuned": "Both tuned",
    "gain": "The gain from tuning",
}
_SPELLED_OUT = 4


@dataclass(frozen=True)
class TuningAccount(Account):
    tuning: TuningFindings

    def answer(self, findings: Findings, overall: Sequence[Block]) -> Iterator[Block]:
        tuning = self.tuning
        leading = tuning_conclusions(tuning, findings.printed)[: tuning.headlines or None]
        spent = f"{count(tuning.runs, 'run')} and {duration(tuning.seconds)} of CPU time"
        cost = [f"The study took {spent}."] if tuning.runs else []
        if tuning.effort_curve:
            leading[-1] = paragraph(leading[-1], *cost)
        yield from (Paragraph(sentence, lead=True) for sentence in leading)
        if tuning.effort_curve:
            yield from (_curve(tuning, findings.printed), tables.results(tuning, findings.printed))
        if not (tuning.headlines or tuning.effort_curve):
            yield from _by_stage(findings)
        elif findings.tuned:
            verdicts_after = findings.tuned.overall
            yield from (Caution(x) for found in verdicts_after for x in found.warnings)
            yield from warnings_of(findings.comparisons, findings.printed)
        for x in under(findings.printed, tuning.robustness_comparisons):
            yield Paragraph(robustness_sentence(x))
        yield from () if tuning.effort_curve else map(Paragraph, cost)
        for tuned in tuning.algorithms.values():
            yield from cautions(tuned.warnings, findings.printed)

    def after_the_table(self, findings: Findings) -> Iterator[Block]:
        tuning, printed = self.tuning, findings.printed
        yield tables.parameters(tuning, printed)
        rest = (
            tuning_conclusions(tuning, findings.printed)[tuning.headlines :]
            if tuning.headlines
            else []
        )
        if len(rest) <= _SPELLED_OUT:
            yield from map(Paragraph, rest)
        if not tuning.headlines:
            yield from (
                _by_stage(findings) if tuning.effort_curve else [tables.results(tuning, printed)]
            )
        if tuning.samples:
            yield from _sensitivities(tuning, printed)

    def labeled(self, findings: Findings, blocks: Iterable[Block]) -> Iterable[Block]:
        tunings = self.tuning.tunings
        origin = f"The runs are pooled over the winners of {tunings} tunings, not of one setting."
        if tunings == 1:
            origin = "The runs are of one tuning's winner."
        return relabeled(blocks, "tuned-{}".format, lambda x: f"After tuning. {x} {origin}")

    def evidence(self, findings: Findings) -> Iterator[Block]:
        tuning, printed = self.tuning, findings.printed
        if tuning.headlines:
            yield from () if tuning.effort_curve else [tables.results(tuning, printed)]
            after = findings.tuned.suite if findings.tuned else None
            each = map(Paragraph, tuning_conclusions(tuning, findings.printed)[tuning.headlines :])
            said = [*suite.overall(findings.suite, printed), *suite.overall(after, printed)]
            unnamed = relabeled([*said, *each, *_by_stage(findings)], lambda _: "", str)
            yield Fold("Every verdict, before and after", list(unnamed))
        if tuning.samples:
            yield from _figures(tuning, printed)
        else:
            yield from _schemas(tuning, printed)
        yield from tables.details(tuning, printed)

    def methods(self, findings: Findings) -> Iterator[str | Cite]:
        sampler = self.tuning.sampler
        tuned = listing(
            [
                f"{findings.printed(name)} ({listing([x.name for x in found.parameters])})"
                for name, found in self.tuning.algorithms.items()
                if found.winners
            ]
        )
        if sampler == "qmc":
            yield f"Settings of {tuned} were drawn from a Sobol sequence"
        elif sampler == "model":
            yield (
                f"Settings of {tuned} were proposed by Thompson sampling, from a Gaussian process "
                "of their ranks"
            )
        else:
            yield f"Settings of {tuned} were proposed by Optuna"
            yield Cite("optuna")
            yield f" with the {'TPE' if sampler == 'tpe' else sampler} sampler"
        yield f". {' '.join(told(step.reason, findings.printed) for step in self.tuning.steps)} "
        if sizes := [x.n_a for x in findings.comparisons if x.stage != "default"]:
            runs = from_to(f"{min(sizes):,}", f"{max(sizes):,}")
            yield f"After tuning, a comparison rested on {runs} fresh runs of each side"
            yield ". " if self.tuning.tunings == 1 else ", and each tuning was one datapoint. "
        if self.tuning.headlines:
            yield (
                "Each pair's verdict over all those problems tested the mean of their deltas, with "
                "its variance taken between tunings. "
            )
        if self.tuning.advantages and self.tuning.tunings > 1:
            yield "An advantage counted as real only if it also held without the defaults"
            yield (
                ", and its delta was shown to be over twice that which the rival's searches gained "
                "in their last two thirds. "
                if self.tuning.effort_curve
                else ". "
            )
        if self.tuning.samples:
            yield "The expected best of n trials"
            yield Cite("expected_best")
            yield " has a pointwise bootstrap band. "

    @property
    def other_comparisons(self) -> list[ComparisonRecord]:
        return [*self.tuning.effort_comparisons, *self.tuning.robustness_comparisons]


def _curve(tuning: TuningFindings, printed: Printed) -> Figure:
    def draw() -> "matplotlib.figure.Figure":
        from eet_bench.report.figures import tuning as drawing  # matplotlib is slow to import.

        return drawing.effort(tuning.effort_curve)

    return Figure(
        name="effort",
        caption=(
            "The delta over the effort of tuning, on fresh runs, with a pointwise band. Between "
            "the ends, each side has its searches' own best settings, or its default if that is "
            "better."
        ),
        draw=draw,
    )


def _by_stage(findings: Findings) -> Iterator[Block]:
    for stage, title in _STAGES.items():
        staged = [x for x in findings.comparisons if x.stage == stage and not x.estimate_only]
        if staged:
            yield Paragraph(f"{title}:")
            yield from verdicts(staged, findings.printed, lead=False)


def _schemas(tuning: TuningFindings, printed: Printed) -> Iterator[Block]:
    for index, (name, found) in enumerate(tuning.algorithms.items(), start=1):
        if found.winners:
            yield tables.schema(index, printed(name), found)
            yield from _sensitivity(printed(name), found)
        if found.ablation_path:
            yield tables.ablation(index, printed(name), found)


def _sensitivities(tuning: TuningFindings, printed: Printed) -> Iterator[Block]:
    yield tables.tunability(tuning, printed)
    for x in under(printed, tuning.effort_comparisons):
        yield Paragraph(f"Defaults aside, and fewer trials being better, {comparison_sentence(x)}")
    yield from _schemas(tuning, printed)


def _sensitivity(name: str, found: Tuned) -> Iterator[Block]:
    if found.default_won and len(found.winners) > 1:
        yield Paragraph(f"The best setting of {name} is its default.")
    if found.unexplained is not None:
        pairs = [f"{' with '.join(x.parameters)} ({x.share:.0%})" for x in found.interactions]
        together = f" Pairs that matter together: {listing(pairs)}." if pairs else ""
        yield Paragraph(
            f"Of the variation between settings of {name}, single parameters explain "
            f"{sum(found.explained.values()):.0%}.{together} Unexplained, noise included: "
            f"{found.unexplained:.0%}."
        )


def _figures(tuning: TuningFindings, printed: Printed) -> Iterator[Block]:
    from eet_bench.report.figures import tuning as drawing  # matplotlib is slow to import.

    tuned = {name: found for name, found in tuning.algorithms.items() if found.winners}
    yield Figure(
        name="tuning-curves",
        caption=(
            "The expected best of n random settings, with a pointwise band. Last, how soon the "
            "tunings reached the common target."
        ),
        draw=partial(drawing.tuning_curves, tuned, tuning.trials),
    )
    yield Figure(
        name="robustness",
        caption=(
            "The share of good settings, with its interval, and the share of the variation between "
            "settings that each parameter and pair explains."
        ),
        draw=partial(drawing.robustness_and_importance, tuned),
    )
    if all(found.landscape for found in tuned.values()):
        yield Figure(
            name="landscape",
            caption=(
                "The sampled settings. Filled ones are as good as the best, whose value is dashed. "
                "A cross at the top failed."
            ),
            draw=partial(drawing.landscape, tuned),
        )
