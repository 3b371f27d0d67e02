"""Which of many is best, and which parameters of a grid matter."""

from collections.abc import Iterator, Sequence

from eet_bench.experimental.findings import Best, Entrant
from eet_bench.model.numbers import delta_range, delta_text, from_to, listing, percent, shortened
from eet_bench.report import blocks
from eet_bench.report.blocks import Block, Cite, Paragraph, Parts, Table
from eet_bench.report.findings import Findings
from eet_bench.report.wording.verdicts import best_sentence
from eet_bench.sensitivity.effects import Effect, GridStudy

_MOST_ROWS = 20  # In a terminal.
_MOST_NAMED = 4


def answer(findings: Findings) -> Iterator[Block]:
    if findings.best:
        yield Paragraph(best_sentence(findings.best, findings.printed), lead=True)
    yield from (Paragraph(_what_matters(x), lead=True) for x in findings.grid_studies)


def promise(findings: Findings) -> Iterator[Block]:
    if findings.is_race and not findings.is_exploratory:
        alpha = percent(findings.policy.alpha)
        yield Paragraph(
            f"Over all its analyses, the race drops an algorithm that no other truly beats with a "
            f"chance of at most {alpha}, and likewise names a winner that trails by more than the "
            "margin. It says nothing firm about the order of the losers."
        )


def _what_matters(study: GridStudy) -> str:
    found = sorted((x for x in study.effects if x.detected), key=lambda x: -x.share)
    claims = [
        f"{x.parameters[0]} explains {percent(x.share)}"
        if len(x.parameters) == 1
        else f"the interaction of {listing(x.parameters)} explains {percent(x.share)}"
        for x in found
    ]
    involved = {name for x in found for name in x.parameters}
    idle = listing([name for name in study.grid.levels if name not in involved])
    sentences = []
    if claims:
        sentences.append(
            f"Of the variation in the grid of {study.grid.algorithm}, {listing(claims)}."
        )
    if idle:
        sentences.append(
            f"No effect of {idle} is shown on average, which does not show that there is none."
        )
    return " ".join(sentences)


def tables(findings: Findings, *, brief: bool) -> Iterator[Table]:
    if findings.best:
        yield _standings(findings, findings.best, _MOST_ROWS if brief else None)
    if findings.grid_studies and not brief:
        yield _effects(findings, findings.effects)
    if findings.best and (early := _early(findings)):
        yield _by_budget(findings, {**early, 100: findings.best})


def _early(findings: Findings) -> dict[int, Best]:
    return findings.early.value if findings.early else {}


def _standings(findings: Findings, best: Best, most: int | None) -> Table:
    leader, *others = best.entrants
    won = "looks best" if best.is_tentative else "winner"

    def row(x: Entrant) -> list[str]:
        name = findings.printed(x.algorithm)
        standing = won if x.algorithm == best.winner else "could be best"
        if x.lost_to:
            standing = f"lost to {findings.printed(x.lost_to)} at {x.lost_after}"
        figures = ["", ""] if x is leader else [delta_text(x.delta), delta_range(x.delta_ci)]
        return [
            blocks.Best(name) if standing == won else name,
            standing,
            str(x.runs),
            *figures,
        ]

    shown = others[:most]
    rest = f" The report has {len(others) - len(shown)} more." if shown != others else ""
    return Table(
        name="best",
        caption=f"Each algorithm's runs on a problem, and its delta against "
        f"{findings.printed(leader.algorithm)}, with the bounds that decide.{rest}",
        header=["algorithm", "standing", "runs", "delta", "bounds"],
        rows=[row(x) for x in (leader, *shown)],
        align="llrrr",
    )


def _effects(findings: Findings, effects: Sequence[Effect]) -> Table:
    runs = max(x.runs for x in findings.grid_studies)
    return Table(
        name="effects",
        caption="The share of the variation in rank that a parameter explains, or a pair beyond "
        f"that, in the first {runs} runs of each setting on each problem.",
        header=["grid", "parameters", "share"],
        rows=[
            [
                x.algorithm,
                " with ".join(x.parameters),
                percent(x.share) if x.detected else "none detected",
            ]
            for x in effects
        ],
        align="llr",
    )


def _by_budget(findings: Findings, by_percent: dict[int, Best]) -> Table:
    def row(share: int, best: Best) -> list[str]:
        leader, *others = [*map(findings.printed, best.remaining)] or ["none"]
        settled = "yes" if best.winner else "no"
        return [f"{share}%", leader, settled, listing(shortened(others, _MOST_NAMED))]

    return Table(
        name="best-by-budget",
        caption="The same runs, had they stopped early. Each budget is judged alone, so an "
        "algorithm that lost early with few runs may be neither first nor ruled out.",
        header=["budget", "leads", "settled", "could also be best"],
        rows=[row(*x) for x in by_percent.items()],
        align="rllw",
    )


def methods(findings: Findings) -> Parts:
    if best := findings.best:
        runs = [x.runs for x in best.entrants]
        where = "the mean of the problems' deltas" if len(findings.comparisons_on) > 1 else "delta"
        yield (
            f"An algorithm was {'dropped' if findings.is_race else 'ruled out as the best'} if a "
            f"one-sided bound of {where} showed another to be better, at alpha = "
            f"{findings.policy.alpha:g} / {len(runs) - 1}. A winner had to be shown by the same "
            f"bounds to trail no other by more than {best.margin:g}. "
        )
    if findings.is_race and best:
        yield f"The algorithms had {from_to(min(runs), max(runs))} runs on each problem. "
    for study in findings.grid_studies:
        yield (
            f"The effects in the grid of {study.grid.algorithm} were found from ranks within each "
            f"problem and instance, in the first {study.runs} runs, which no result had selected: "
            "by the Kruskal-Wallis test"
        )
        yield Cite("kruskal_wallis")
        yield " for a parameter and an F-test for a pair, with Bonferroni's correction. "
