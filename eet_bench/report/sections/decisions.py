"""Each comparison's evidence, and every step of the trace."""

from collections.abc import Iterator, Sequence
from typing import Any

from eet_bench.core.comparison import ComparisonRecord, EffectResult
from eet_bench.model.layout import Printed
from eet_bench.model.numbers import delta_range, delta_text, number, p_text
from eet_bench.model.steps import Step
from eet_bench.report.blocks import Block, Caution, Fold, Paragraph, Table
from eet_bench.report.findings import Findings
from eet_bench.report.formats.text import evidence_text
from eet_bench.report.sections.answer import title_of
from eet_bench.report.wording.verdicts import (
    comparison_sentence,
    overall_sentence,
    verdict_in_words,
)
from eet_bench.suite.overall import Overall


def grounds(step: Step) -> str:
    parts = [step.reason, f"[{evidence_text(step)}]" if step.evidence else ""]
    parts += [f"Rejected {name}: it {why}." for name, why in step.rejected]
    if step.decided_by != "rule":
        parts.append(f"(Decided by {step.decided_by}.)")
    return " ".join(filter(None, parts))


def steps_table(steps: Sequence[Step], caption: str = "") -> Table:
    rows = [[step.node, step.choice, grounds(step)] for step in steps]
    return Table(header=["node", "choice", "grounds"], rows=rows, align="llw", caption=caption)


def looks_of(comparison: ComparisonRecord | Overall) -> list[Step]:
    return [step for step in comparison.trace if step.node.startswith("look.")]


def effect_text(effect: EffectResult) -> str:
    return f"{number(effect.estimate)} ({number(effect.ci[0])} to {number(effect.ci[1])})"


def second_opinion(comparison: ComparisonRecord, printed: Printed = str) -> str:
    test, effect, shift = comparison.test, comparison.effect, comparison.shift
    text = (
        f"Selected test: {test.name}, p = {p_text(test.p_value)} as a single test. Effect size: "
        f"{effect.name} {effect_text(effect)}."
    )
    if shift and shift.name != effect.name:
        text += f" Shift in the results' own units: {effect_text(shift)}."
    return f"{text} Larger favours {printed(comparison.a)}."


def comparisons_table(findings: Findings) -> Table:
    comparisons, printed = findings.comparisons, findings.printed
    optional = [key for key in ("stage", "problem") if any(getattr(x, key) for x in comparisons)]
    is_tested = not all(x.estimate_only for x in comparisons)
    size = "problems" if any(x.basis.of_problems for x in comparisons) else "runs"
    numbers = ["delta", "interval", *(["p"] if is_tested else []), size]
    return Table(
        name="comparisons",
        caption="Cliff's delta, positive in favour of A. "
        + (
            "Intervals and p-values allow for any interim analyses and other comparisons."
            if is_tested
            else "Intervals are for one problem alone, and do not allow for any interim analyses."
        ),
        header=[*optional, "A", "B", "verdict", *numbers],
        rows=[
            [
                *(str(x.stage) if key == "stage" else printed(x.problem) for key in optional),
                *(
                    printed(x.a),
                    "its default" if x.stage == "gain" else printed(x.b),
                    verdict_text(x),
                ),
                *(delta_text(x.delta), delta_range(x.delta_ci)),
                *(["" if x.estimate_only else p_text(x.p_value)] if is_tested else []),
                str(x.n_a) if x.n_a == x.n_b else f"{x.n_a}, {x.n_b}",
            ]
            for x in comparisons
        ],
        align="l" * (3 + len(optional)) + "r" * len(numbers),
    )


def decisions_of(told: ComparisonRecord, analyzed: ComparisonRecord) -> Fold:
    """The tree's steps cannot be turned to the report's side, so they name theirs."""
    blocks: list[Block] = [Paragraph(comparison_sentence(told)), *map(Caution, told.warnings)]
    if not told.estimate_only:
        blocks.append(Paragraph(second_opinion(analyzed)))
    sides = f"Here A is {analyzed.a}, and B is {analyzed.b}." if told.a != analyzed.a else ""
    blocks += _trace(looks_of(told), analyzed.trace, sides)
    return Fold(f"{title_of(told)}: {verdict_text(told)}", blocks)


def overall_decisions(found: Overall) -> Fold:
    blocks = [Paragraph(overall_sentence(found)), *_trace(looks_of(found), found.trace)]
    verdict = verdict_in_words(found.verdict, tentative=found.basis.is_tentative)
    return Fold(f"{found.a} against {found.b}, overall: {verdict}", blocks)


def verdict_text(comparison: ComparisonRecord) -> str:
    if comparison.estimate_only:
        return "estimate"
    return verdict_in_words(comparison.verdict, tentative=comparison.basis.is_tentative)


def _trace(looks: Sequence[Step], steps: Sequence[Step], caption: str = "") -> Iterator[Block]:
    if looks:
        yield Table(
            header=[
                "analysis",
                "runs",
                "delta",
                "interval",
                "p",
                "boundary",
                "equiv. p",
                "choice",
                "why",
            ],
            rows=[_look_row(step) for step in looks],
            align="lrrrrrrlw",
        )
    if others := [step for step in steps if not step.node.startswith("look.")]:
        yield steps_table(others, caption)


def _look_row(step: Step) -> list[str]:
    seen: Any = step.evidence
    return [
        *(
            step.node,
            f"{seen['runs']} in {seen['tunings']} tunings"
            if "tunings" in seen
            else str(seen["runs"]),
            delta_text(seen["delta"]),
            delta_range((seen["low"], seen["high"])),
        ),
        *(p_text(seen[key]) for key in ("p_value", "boundary", "equivalence_p")),
        *(step.choice, step.reason),
    ]
