"""The standard account of a tuning study."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

from eet_bench.core.comparison import ComparisonRecord
from eet_bench.model.json import to_json
from eet_bench.model.numbers import listing, number, percent
from eet_bench.report.blocks import Block, Caution, Cite, Figure, Paragraph, Table, file_name
from eet_bench.report.findings import Account, Findings
from eet_bench.report.sections.answer import value_text, verdicts
from eet_bench.sensitivity.findings import Tuned, TuningFindings, details_of

_STAGES = {"default": "At their defaults", "tuned": "Both tuned", "gain": "The gain from tuning"}


@dataclass(frozen=True)
class TuningAccount(Account):
    tuning: TuningFindings
    family = "each stage"

    def answer(self, findings: Findings, overall: Sequence[Block]) -> Iterator[Block]:
        return _headline(self.tuning, overall)

    def evidence(self) -> Iterator[Block]:
        yield from _figures(self.tuning)
        yield from _details(self.tuning)

    def methods(self, findings: Findings) -> Iterator[str | Cite]:
        sampler = self.tuning.effort.sampler_name
        tuned = listing([name for name, found in self.tuning.algorithms.items() if found.winners])
        if sampler == "qmc":
            yield f"Settings of {tuned} were drawn from a Sobol sequence"
        else:
            yield f"Settings of {tuned} were proposed by Optuna"
            yield Cite("optuna")
            yield f" with the {sampler} sampler"
        yield f". {' '.join(step.reason for step in self.tuning.steps)} "
        yield "Each tuning counted as one datapoint. The expected best of n trials"
        yield Cite("expected_best")
        yield " has a pointwise bootstrap band. "

    def to_dict(self) -> dict[str, Any]:
        return {
            "tuning": to_json(self.tuning.algorithms),
            "conclusions": self.tuning.conclusions,
            "effort_comparisons": [x.to_dict() for x in self.other_comparisons],
        }

    @property
    def other_comparisons(self) -> list[ComparisonRecord]:
        return self.tuning.effort_comparisons


def _headline(tuning: TuningFindings, overall: Sequence[Block]) -> Iterator[Block]:
    yield from (Paragraph(sentence, lead=True) for sentence in tuning.conclusions)
    yield from overall
    for stage, title in _STAGES.items():
        if staged := [x for x in tuning.comparisons if x.stage == stage]:
            yield Paragraph(f"{title}:")
            yield from verdicts(staged, lead=False)
    yield Table(
        name="tuning-results",
        caption="The median result on fresh seeds.",
        header=["algorithm", "problem", "default", "tuned"],
        rows=[
            [name, problem, number(medians["default"]), number(medians["tuned"])]
            for name, found in tuning.algorithms.items()
            for problem, medians in found.by_problem.items()
        ],
        align="llrr",
    )
    tuned = {name: found for name, found in tuning.algorithms.items() if found.winners}
    yield Table(
        name="tunability",
        caption="Robustness is the share of settings as good as the algorithm's own tuned one. "
        "Then the "
        "share that reach the common target, and the median trials to reach it.",
        header=[
            "algorithm",
            "robustness",
            "on target",
            "trials to target",
            "tunings that got there",
        ],
        rows=[_tunability_row(name, found, tuning.effort.trials) for name, found in tuned.items()],
        align="lrrrr",
    )
    yield from (
        Paragraph(f"Fewer trials being better, {x.sentence}") for x in tuning.effort_comparisons
    )
    for index, (name, found) in enumerate(tuning.algorithms.items(), start=1):
        if found.winners:
            yield _schema_table(index, name, found)
        yield from map(Caution, found.warnings)


def _share(value: float | None, interval: tuple[float, float] | None) -> str:
    assert value is not None
    assert interval is not None
    return f"{value:.0%} ({interval[0]:.0%} to {interval[1]:.0%})"


def _tunability_row(name: str, found: Tuned, trials: int) -> list[str]:
    each = found.trials_to_target_each
    return [
        name,
        _share(found.robustness, found.robustness_ci),
        _share(found.reaches_target, found.reaches_target_ci),
        f"over {trials}" if found.trials_to_target is None else f"{found.trials_to_target:g}",
        f"{sum(x is not None for x in each)} of {len(each)}",
    ]


def _schema_table(index: int, name: str, found: Tuned) -> Table:
    rows = []
    for parameter in details_of(found)[0].parameters:
        good = found.good_ranges[parameter.name]
        when = f"; if {parameter.condition_text}" * bool(parameter.condition_text)
        rows.append(
            [
                parameter.name,
                parameter.domain + when,
                value_text(found.best_params.get(parameter.name, "inactive")),
                ", ".join(map(value_text, good))
                if parameter.choices
                else " to ".join(dict.fromkeys(map(number, good))),
                percent(round(found.importance[parameter.name], 2)),
            ]
        )
    return Table(
        name=f"schema-{index:02d}",
        caption=(
            f"The schema of {name}. The good range spans the sampled settings that were as good "
            "as the best."
        ),
        header=["parameter", "range", "best", "good range", "importance"],
        rows=rows,
        align="lwlwr",
    )


def _details(tuning: TuningFindings) -> Iterator[Block]:
    tuned = {name: found for name, found in tuning.algorithms.items() if found.winners}
    yield Table(
        name="tuning-budgets",
        caption=(
            "What one tuning spent, and how many of the sampled settings were judged on an "
            "estimate alone."
        ),
        header=["algorithm", "trials", "runs", "evaluations", "borderline settings"],
        rows=[
            [
                name,
                str(tuning.effort.trials),
                f"{found.runs_per_tuning:,}",
                "not counted"
                if found.evaluations_per_tuning is None
                else f"{found.evaluations_per_tuning:,.0f}",
                f"{found.borderline} of {tuning.effort.samples}",
            ]
            for name, found in tuned.items()
        ],
        align="lrrrr",
    )
    for index, (name, found) in enumerate(tuned.items(), start=1):
        parameters = [parameter.name for parameter in details_of(found)[0].parameters]
        yield Table(
            name=f"winners-{index:02d}",
            caption=f"The winner of each tuning of {name}.",
            header=["tuning", *parameters, "trials to target"],
            rows=[
                [
                    str(n),
                    *(value_text(winner.get(key)) for key in parameters),
                    str(needed or "not reached"),
                ]
                for n, (winner, needed) in enumerate(
                    zip(found.winners, found.trials_to_target_each, strict=True), 1
                )
            ],
            align="l" + "r" * (len(parameters) + 1),
        )


def _figures(tuning: TuningFindings) -> Iterator[Block]:
    from eet_bench.report.figures import tuning as drawing  # matplotlib is slow to import.

    tuned = {name: found for name, found in tuning.algorithms.items() if found.winners}
    yield Figure(
        name="tuning-curves",
        caption=(
            "The expected best of n random settings, with a pointwise band. Last, how soon the "
            "tunings reached the common target."
        ),
        draw=partial(drawing.tuning_curves, tuned, tuning.effort.trials),
    )
    yield Figure(
        name="robustness",
        caption=(
            "The share of good settings, with its interval, and each parameter's share of the "
            "variation that single parameters explain."
        ),
        draw=partial(drawing.robustness_and_importance, tuned),
    )
    for index, (name, found) in enumerate(tuned.items()):
        yield Figure(
            name=file_name("landscape", index + 1, name),
            caption=(
                f"{name}: the sampled settings. Filled ones are as good as the best, whose value "
                "is dashed. A cross at the top failed."
            ),
            draw=partial(drawing.landscape, found, index),
        )
