"""What is said across problems."""

from collections.abc import Iterator, Sequence

from eet_bench.model.layout import Printed
from eet_bench.model.notes import told
from eet_bench.model.numbers import (
    delta_range,
    delta_text,
    digits_to_tell_apart,
    fixed,
    number,
    p_text,
)
from eet_bench.report.blocks import Best, Block, Caution, Paragraph, Table
from eet_bench.report.sections.answer import cautions
from eet_bench.report.wording.verdicts import (
    is_rough,
    overall_sentence,
    suite_conclusion,
    verdict_in_words,
    why_no_ranks,
)
from eet_bench.suite.across import Suite, shown_best
from eet_bench.suite.overall import Overall
from eet_bench.suite.summary import Summary

_SPELLED_OUT = 6
_MEAN_TITLES = {"total": "total", "ranks": "mean rank"}


def overall(suite: Suite | None, printed: Printed = str, *, short: bool = False) -> Iterator[Block]:
    verdicts = (suite and suite.overall) or ()
    if len(verdicts) <= _SPELLED_OUT:
        for x in verdicts:
            yield Paragraph(overall_sentence(x, printed, short=short), lead=True)
            yield from map(Caution, x.warnings)
    else:
        yield overall_table(verdicts, printed)
        for x in verdicts:
            yield from (Caution(f"{printed(x.a)} against {printed(x.b)}: {y}") for y in x.warnings)


def overall_table(verdicts: Sequence[Overall], printed: Printed = str) -> Table:
    return Table(
        name="overall",
        caption="Overall, on these problems: the mean of their deltas, positive in favour of A, "
        "and whether a difference is shown to carry to new problems like them.",
        header=["A", "B", "verdict", "delta", "interval", "p", "runs", "carries"],
        rows=[
            [
                *(
                    printed(x.a),
                    printed(x.b),
                    verdict_in_words(x.verdict, tentative=x.basis.is_tentative),
                    "" if is_rough(x) else delta_text(x.delta),
                    delta_range(x.delta_ci),
                    p_text(x.p_value),
                ),
                *(
                    str(x.runs),
                    "yes" if x.carries else "not shown",
                ),
            ]
            for x in verdicts
        ],
        align="lllrrrrl",
    )


def headline(suite: Suite, printed: Printed = str) -> Iterator[Block]:
    # The overall verdict has said whether it carries to new problems.
    if (conclusion := suite_conclusion(suite, printed)) and len(suite.overall or ()) != 1:
        yield Paragraph(conclusion, lead=True)
    yield from cautions(suite.warnings, printed)
    if reason := why_no_ranks(suite, printed):
        if len(suite.mean_ranks or ()) > 2:
            yield Paragraph(f"Mean ranks are left out, since {reason}.")
    elif suite.mean_ranks:
        ranks = sorted(suite.mean_ranks.items(), key=lambda item: item[1])
        yield Paragraph(
            f"Mean ranks, 1 is best: {', '.join(f'{printed(n)} {r:.2f}' for n, r in ranks)}."
        )
    if suite.summary and suite.mean_ranks and suite.summary.mean == "ranks":
        choice = suite.summary.trace[-1]
        if choice.reason in suite.summary.warnings:
            yield Caution(choice.reason)
    elif suite.summary:
        yield from summary_blocks(suite.summary, printed, suite.overall or ())


def summary_blocks(
    summary: Summary, printed: Printed, verdicts: Sequence[Overall] = ()
) -> Iterator[Block]:
    title = _MEAN_TITLES.get(summary.mean, f"{summary.mean} mean")
    digits = digits_to_tell_apart([float(f"{x:.12g}") for x in summary.values.values()])
    texts = {name: number(float(f"{value:.12g}"), digits) for name, value in summary.values.items()}
    best = texts[
        (max if summary.higher_is_better else min)(summary.values, key=summary.values.__getitem__)
    ]
    eligible = [shown_best(verdicts, texts)] if verdicts else texts
    has_best = len(set(texts.values())) > 1
    normalized = "".join(
        f" {told(step.reason, printed)}" for step in summary.trace if step.node == "normalise"
    )
    yield Table(
        name="summary",
        caption=(
            f"The {title} over the problems; {'higher' if summary.higher_is_better else 'lower'} "
            f"is better. {summary.reason}{normalized}"
        ),
        header=[
            "algorithm",
            title,
            "interval",
            "geometric sd" if summary.mean == "geometric" else "sd",
            "range",
            *(["relative"] if summary.relative else []),
        ],
        rows=[
            [
                printed(name),
                Best(text) if has_best and text == best and name in eligible else text,
                " to ".join(map(number, summary.ci[name])),
                number(summary.spread[name], 2),
                " to ".join(map(number, summary.range[name])),
                *([number(summary.relative[name])] if summary.relative else []),
            ]
            for name, text in texts.items()
        ],
        align="lrrrrr" if summary.relative else "lrrrr",
        best="one that is shown to be the best" if verdicts else "the best value, which is no test",
    )
    yield from cautions(summary.warnings, printed)


def tests(suite: Suite, verdicts: Sequence[Overall], printed: Printed) -> Iterator[Block]:
    if not (suite.friedman and suite.iman_davenport and suite.post_hoc):
        return
    if 0 < len(verdicts) <= _SPELLED_OUT:
        yield overall_table(verdicts, printed)
    yield from (Paragraph(step.reason) for step in suite.trace)
    if suite.summary and suite.summary.mean == "ranks" and not suite.ranking.misleads:
        yield from summary_blocks(suite.summary, printed, verdicts)
    yield Paragraph(
        f"Friedman's statistic is {number(suite.friedman.statistic, 4)} (p = "
        f"{p_text(suite.friedman.p_value)}), "
        f"and Iman and Davenport's F is {number(suite.iman_davenport.statistic, 4)} "
        f"(p = {p_text(suite.iman_davenport.p_value)}), both corrected for ties."
    )
    chances = [
        f"{fixed(x.probability, 2)} ({fixed(x.ci[0], 2)} to {fixed(x.ci[1], 2)})"
        for x in suite.improvement or ()
    ]
    caption = (
        "Pairs across problems: those on which A ranks ahead, level and behind, and p-values with "
        "Holm's correction. The signed-rank test depends on the problems' units."
    )
    if chances:
        caption += (
            " P(A wins) is for one run of each on a random problem, with a stratified bootstrap "
            "interval."
        )
    yield Table(
        name="post-hoc",
        caption=caption,
        header=[
            "A",
            "B",
            "W/T/L",
            "p sign flip",
            "p signed rank",
            "p mean rank",
            "winner",
            *(["P(A wins)"] if chances else []),
        ],
        rows=[
            [
                printed(x.a),
                printed(x.b),
                f"{x.wins}/{x.ties}/{x.losses}",
                p_text(x.sign_flip_p),
                p_text(x.p_value),
                p_text(x.mean_rank_p),
                printed(x.winner) if x.winner else "not shown",
                *chances[i : i + 1],
            ]
            for i, x in enumerate(suite.post_hoc)
        ],
        align="llrrrrlr" if chances else "llrrrrl",
    )
