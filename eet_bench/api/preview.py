"""What `eet check` prints, and `eet.check` returns."""

from collections.abc import Iterator
from typing import Any

from eet_bench.model.json import to_json
from eet_bench.model.numbers import count, duration, listing, number, span
from eet_bench.report.blocks import Block, Caution, Listing, Paragraph, Table
from eet_bench.report.formats.html import to_html
from eet_bench.report.formats.text import to_text
from eet_bench.report.sections.answer import differences
from eet_bench.studies.checking import Checked
from eet_bench.studies.session import Session

_CHOICES = {
    ("each", "holm"): ("the defaults", "every problem's verdict"),
    ("each", "fdr"): ('correction = "fdr"', "the same, but a few may be false"),
    ("overall", "holm"): ('question = "overall"', "one verdict for the suite"),
}


class Preview:
    """The outcome of `check`. Printed, or as the last line of a notebook's cell, it shows it all.

    Attributes:
        ok: False if an algorithm failed in all its trial runs on a problem.
        runs: The least and the most runs that the study will make.
        seconds: How long those would take, roughly, with `n_jobs` workers.
        warnings: What to put right first.

    Example:
        >>> import eet_bench as eet
        >>> eet.check(algorithms={"a": lambda seed: seed, "b": lambda seed: -seed}, runs=10).ok
        True
    """

    def __init__(self, checked: Checked, session: Session) -> None:
        self._checked, self._blocks = checked, list(check_view(checked, session))
        if not checked.ok:
            self._blocks.append(Listing(failure_in(checked)))
        self.ok: bool = checked.ok
        self.runs: tuple[int, int] = checked.cost.runs
        self.seconds: tuple[float, float] = checked.cost.seconds
        self.warnings: list[str] = list(map(str, checked.warnings))

    def to_dict(self) -> dict[str, Any]:
        """What `eet check --json` prints.

        Example:
            >>> import eet_bench as eet
            >>> preview = eet.check(algorithms={"a": lambda seed: seed, "b": lambda seed: -seed})
            >>> [x["repeats"] for x in preview.to_dict()["trials"]]
            [True, True]
        """
        return {"schema": 1, **to_json(self._checked)}

    def __repr__(self) -> str:
        return to_text(self._blocks)

    def _repr_html_(self) -> str:
        return to_html(self._blocks, {})


def failure_in(checked: Checked) -> str:
    return next(f"{x.algorithm} fails:\n{x.error}" for x in checked.trials if x.error)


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
    if checked.log:
        yield Paragraph(f"What they printed is in {checked.log}")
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
    untried = {name for name, _ in plan.cells(plan.scorers)} - {x.algorithm for x in checked.trials}
    is_cut = untried or any(x.cut_short for x in checked.trials)
    bound = ", or longer: the trial runs were cut short" if is_cut else ""
    call = f"`eet {plan.kind}`" if plan.origin.is_file else f"eet.{plan.kind}"
    yield Paragraph(f"{call} will take {span(cost.runs, cost.seconds, cost.jobs)}{bound}.")
