"""The account of an operator search."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial

from eet_bench.core.comparison import ComparisonRecord
from eet_bench.generation.findings import Designed
from eet_bench.generation.notation import meanings
from eet_bench.model.notes import told
from eet_bench.model.numbers import count, delta_range, delta_text, duration, listing
from eet_bench.report.blocks import Block, Cite, Figure, Formula, Paragraph, Table
from eet_bench.report.findings import Findings
from eet_bench.report.sections.account import Account
from eet_bench.report.sections.answer import value_text, verdicts
from eet_bench.report.sections.decisions import verdict_text
from eet_bench.report.wording.searches import design_conclusion

_STAGES = {
    "pilot": "checking that the problems work",
    "search": "the search",
    "tuning": "tuning the baseline",
    "validation": "the comparisons",
}


@dataclass(frozen=True)
class DesignAccount(Account):
    designed: Designed

    def answer(self, findings: Findings, overall: Sequence[Block]) -> Iterator[Block]:
        conclusion = design_conclusion(
            self.designed.candidates, findings.overall, findings.comparisons, findings.printed
        )
        yield Paragraph(conclusion, lead=True)
        yield from overall
        yield from _headline(self.designed, findings)
        yield from _gap_and_cost(self.designed, findings)

    def evidence(self, findings: Findings) -> Iterator[Block]:
        from eet_bench.report.figures.tuning import search  # matplotlib is slow to import.

        caption = "The search: each candidate's rank among them all, on the training problems."
        if scores := self.designed.scores:
            yield Figure(
                name="search", caption=caption, draw=partial(search, scores, self.designed.winner)
            )

    def methods(self, findings: Findings) -> Iterator[str | Cite]:
        own = (step for step in findings.steps if step.node.startswith("design."))
        return (f"{told(step.reason, findings.printed)} " for step in own)

    @property
    def other_comparisons(self) -> list[ComparisonRecord]:
        return self.designed.training


def _headline(found: Designed, findings: Findings) -> Iterator[Block]:
    yield from verdicts(findings.comparisons, findings.printed, lead=False)
    failed = (
        f" ({found.failed_candidates:,} overflowed or failed)" if found.failed_candidates else ""
    )
    yield Paragraph(
        f"The best of {count(found.candidates, 'candidate')}{failed} makes the mutant of each "
        "individual as"
    )
    yield Formula(found.formula)
    legend = "; ".join(
        f"{name} is {meaning}" for name, meaning in meanings(found.expression).items()
    )
    yield Paragraph(f"where {legend}.")
    tuned = listing([f"{key} = {value_text(x)}" for key, x in found.baseline_params.items()])
    outcome = f"to {tuned}" if tuned else "and kept its own settings"
    baseline = findings.printed(findings.comparisons[0].b)
    yield Paragraph(f"With as many runs, {baseline} was tuned {outcome}.")


def _gap_and_cost(found: Designed, findings: Findings) -> Iterator[Block]:
    yield Table(
        name="design-gap",
        caption=f"On fresh seeds, the mean delta is {delta_text(found.training_delta)} on the "
        f"training problems and {delta_text(found.held_out_delta)} on the held-out ones: a gap of "
        f"{delta_text(found.gap)}. Overfitting widens it, but the problems also differ.",
        header=["problem", "used for", "verdict", "delta", "interval", "runs"],
        rows=[
            [
                findings.printed(x.problem),
                use,
                verdict_text(x),
                delta_text(x.delta),
                delta_range(x.delta_ci),
                str(x.n_a),
            ]
            for use, comparisons in (
                ("training", found.training),
                ("held out", findings.comparisons),
            )
            for x in comparisons
        ],
        align="lllrrr",
    )
    *rows, total = (
        [_STAGES.get(stage, stage), f"{x.runs:,}", f"{x.evaluations:,}", duration(x.seconds)]
        for stage, x in found.cost.items()
    )
    yield Table(
        name="design-cost",
        caption="The whole cost. Time is summed over the runs.",
        header=["spent on", "runs", "evaluations", "time"],
        rows=rows,
        footer=[total],
        align="lrrr",
    )
