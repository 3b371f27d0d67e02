"""Which of a variant's settings help."""

from collections.abc import Iterator

from eet_bench.model.numbers import count, delta_range, delta_text, listing, p_text
from eet_bench.report.blocks import Block, Paragraph, Table
from eet_bench.report.findings import Findings
from eet_bench.report.sections.answer import value_text
from eet_bench.report.wording.verdicts import verdict_in_words

_EFFECTS = {
    "better": "Helps",
    "worse": "Harms",
    "equivalent": "Makes no net difference that matters",
    "mixed": "Helps in one way and harms in another, or only in some runs",
    "inconclusive": "Not settled",
}


def ablation_blocks(findings: Findings) -> Iterator[Block]:
    if not (found := findings.ablation):
        return
    looks = ", as it looks so far" if findings.is_exploratory else ""
    for name in dict.fromkeys(x.algorithm for x in found):
        effects = [
            f"{words}: {listing(settings)}."
            for verdict, words in _EFFECTS.items()
            if (
                settings := [
                    x.setting for x in found if (x.algorithm, x.verdict) == (name, verdict)
                ]
            )
        ]
        opening = f"Each setting of {findings.printed(name)}, beside its others{looks}."
        yield Paragraph(" ".join([opening, *effects]), lead=True)
    problems = len(findings.scorers)
    where = f", overall on the {count(problems, 'problem')}" if problems > 1 else ""
    yield Table(
        name="ablation",
        caption=f"Having each setting against having it put back{where}; a positive delta favours "
        "the setting. Two settings that can stand in for each other may both show no effect.",
        header=["algorithm", "setting", "value", "put back", "verdict", "delta", "interval", "p"],
        rows=[
            [
                *(
                    findings.printed(x.algorithm),
                    x.setting,
                    value_text(x.value),
                    value_text(x.put_back_to),
                    verdict_in_words(x.verdict, tentative=findings.is_exploratory),
                ),
                *(delta_text(x.delta), delta_range(x.delta_ci), p_text(x.p_value)),
            ]
            for x in found
        ],
        align="lllllrrr",
    )
