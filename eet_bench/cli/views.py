"""What `eet check` and `eet status` print."""

from collections.abc import Iterator

from eet_bench.cli.console import span
from eet_bench.model.numbers import count, duration, listing, number
from eet_bench.report.blocks import Block, Caution, Paragraph, Table
from eet_bench.report.sections.answer import differences
from eet_bench.studies.checking import Checked
from eet_bench.studies.session import Session

_CHOICES = {
    ("each", "holm"): ("the defaults", "every problem's verdict"),
    ("each", "fdr"): ('correction = "fdr"', "the same, but a few may be false"),
    ("overall", "holm"): ('question = "overall"', "one verdict for the suite"),
}


def check_view(checked: Checked, session: Session) -> Iterator[Block]:
    plan, cost = session.plan, checked.cost
    yield Paragraph(
        f"The config loads: {count(len(plan.config.algorithms), 'algorithm')} on "
        f"{count(len(plan.scorers), 'problem')}."
    )
    yield Table(
        caption="Trial runs, which do not count.",
        header=[
            "algorithm",
            "problem",
            "status",
            "seconds",
            "same seed repeats",
            "other seed differs",
        ],
        rows=[
            [
                x.algorithm,
                x.problem,
                x.status,
                number(x.seconds, 2),
                *(
                    "n/a"
                    if plan.scorers[x.problem].cannot_repeat or x.cut_short
                    else ("NO", "yes")[flag]
                    for flag in (x.repeats, x.varies)
                ),
            ]
            for x in checked.trials
        ],
        align="lllrll",
    )
    if unbiased := [name for name, biased in checked.centre_bias.items() if biased is False]:
        yield Paragraph(f"A probe found no bias to the centre in {listing(unbiased)}.")
    yield from map(Caution, checked.warnings)
    yield from differences(plan.facts.settings)
    if checked.power:
        stage = " before tuning" if checked.power_in_tunings else ""
        closed = checked.power_under_pocock
        gain = ' With spending = "pocock", max_runs must never be raised.' if closed else ""
        yield Table(
            caption=(
                f"The power that {plan.runs_on(next(iter(plan.scorers)))[-1]} runs at most "
                f"buy{stage}, roughly.{gain}"
            ),
            header=[
                "true delta",
                "verdict",
                "chance",
                "mean runs",
                *["with pocock"][: len(closed)],
            ],
            rows=[
                [
                    f"{x.delta:g}",
                    "better" if x.delta else "equivalent",
                    f"{x.verdict_share:.0%}",
                    f"{x.mean_runs:.0f}",
                    *(f"{y.verdict_share:.0%} in {y.mean_runs:.0f}" for y in closed[row : row + 1]),
                ]
                for row, x in enumerate(checked.power)
            ],
            align="llrrr" if closed else "llrr",
        )
    if checked.power_in_tunings:
        yield Table(
            caption="The power after tuning, roughly: the chance of the verdict, and the tunings "
            "that it takes.",
            header=["true delta", "verdict", "if tunings agree", "if they scatter"],
            rows=[
                [
                    f"{row[0].delta:g}",
                    "better" if row[0].delta else "equivalent",
                    *(f"{x.verdict_share:.0%} in {x.mean_runs:.0f}" for x in row),
                ]
                for row in checked.power_in_tunings
            ],
            align="llrr",
        )
    if checked.race:
        cells, pace = len(plan.cells(plan.scorers)), cost.seconds[1] / cost.runs[1]
        yield Table(
            caption="What the race costs, roughly, if one algorithm leads and the rest are equal.",
            header=["its true delta", "a winner is named", "runs a cell", "runs", "time"],
            rows=[
                [
                    f"{x.lead:g}",
                    f"{x.settled:.0%}",
                    f"{x.mean_runs:.0f}",
                    f"{x.mean_runs * cells:,.0f}",
                    duration(x.mean_runs * cells * pace),
                ]
                for x in checked.race
            ],
            align="lrrrr",
        )
    if checked.choices:
        yield Table(
            caption="Three ways to put the question, if every problem has the same true delta.",
            header=["choice", "you learn", "true delta", "settled", "runs", "time"],
            rows=[
                [
                    *_CHOICES[x.question, x.correction],
                    f"{x.delta:g}",
                    f"{x.settled:.0%}",
                    f"{x.runs:,}",
                    duration(x.seconds),
                ]
                for x in checked.choices
            ],
            align="llrrrr",
        )
    if cost.stages:
        pace = cost.seconds[1] / cost.runs[1]
        yield Table(
            caption="What each stage costs.",
            header=["stage", "least runs", "most runs", "most time"],
            rows=[
                [k, f"{x[0]:,}", f"{x[1]:,}", duration(x[1] * pace)] for k, x in cost.stages.items()
            ],
            align="lrrr",
        )
    if "landscape" in cost.stages:
        yield Paragraph(
            "The stages from the landscape on are the analysis of sensitivity. The main answer is "
            "written before they start, and samples = 0 under [tuning] leaves them out."
        )
    bound = ", or longer: the trial runs were cut short" * any(x.cut_short for x in checked.trials)
    yield Paragraph(
        f"`eet {plan.kind}` will take {span(cost.runs, cost.seconds, cost.jobs)}{bound}."
    )
