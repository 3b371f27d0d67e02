"""Figures over many comparisons or problems."""

from collections.abc import Mapping, Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from eet_bench.core.comparison import ComparisonRecord
from eet_bench.report.figures import style
from eet_bench.report.sections.answer import title_of
from eet_bench.report.sections.decisions import verdict_text
from eet_bench.report.wording.verdicts import be
from eet_bench.suite.anytime import Ecdf, OverBudget
from eet_bench.suite.improvement import Profiles
from eet_bench.suite.overall import Overall
from eet_bench.suite.running_time import RunningTime

_VERDICT_LOOKS = {
    "better": (0, "^"),
    "worse": (1, "v"),
    "equivalent": (2, "s"),
    "mixed": (3, "D"),
    "inconclusive": (7, "o"),
}
_CLAIMS = {
    "better": "{a} {be} better\nthan {b}",
    "worse": "{a} {be} worse\nthan {b}",
    "equivalent": "{a} {be} equivalent\nto {b}",
    "mixed": "{a} against {b}\n{be} mixed",
    "inconclusive": "{a} against {b}\nis inconclusive",
}
_TALLEST = 8.0


def forest(comparisons: Sequence[ComparisonRecord]) -> Figure:
    """A panel for each pair, and a row for each problem."""
    by_pair: dict[str, dict[str, ComparisonRecord]] = {}
    for x in comparisons:
        if x.problem and not x.stage:
            by_pair.setdefault(f"{style.short(x.a, 18)}\nagainst {style.short(x.b, 18)}", {})[
                x.problem
            ] = x
        else:
            by_pair.setdefault("", {})[title_of(x, style.short)] = x
    rows = list(dict.fromkeys(row for found in by_pair.values() for row in found))
    height = min(1.2 + 0.14 * len(rows), _TALLEST / -(-len(by_pair) // 4))
    figure, panels = style.panels(len(by_pair), height, columns=4)
    in_order = sorted(comparisons, key=lambda x: list(_VERDICT_LOOKS).index(x.verdict))
    looks = {verdict_text(x): _VERDICT_LOOKS[x.verdict] for x in in_order}
    for index, (axes, (title, found)) in enumerate(zip(panels, by_pair.items(), strict=True)):
        axes.axvspan(-comparisons[0].margin, comparisons[0].margin, color="0.92", linewidth=0)
        axes.axvline(0, color="0.4", linewidth=0.6)
        for verdict, (hue, marker) in looks.items():
            chosen = {rows.index(row): x for row, x in found.items() if verdict_text(x) == verdict}
            low, high = ([x.delta_ci[end] for x in chosen.values()] for end in (0, 1))
            axes.hlines(list(chosen), low, high, color=style.color(hue), linewidth=1)
            deltas = [x.delta for x in chosen.values()]
            axes.plot(
                deltas, list(chosen), marker, color=style.color(hue), markersize=4, label=verdict
            )
        labeled = index % 4 == 0 and len(rows) <= 10 * height
        axes.set_yticks(
            range(len(rows)) if labeled else [], [style.short(row, 50) for row in rows if labeled]
        )
        axes.set(title=title, xlim=(-1.08, 1.08), xticks=[-1, 0, 1], ylim=(len(rows) - 0.4, -0.6))
        axes.set_xlabel("Cliff's delta")
    figure.legend(*panels[0].get_legend_handles_labels(), loc="outside lower center", ncols=4)
    return figure


def overall_deltas(axes: Axes, verdicts: Sequence[Overall]) -> None:
    """A row for each pair: each problem's delta, and their mean with its interval."""
    axes.axvspan(-verdicts[0].margin, verdicts[0].margin, color="0.92", linewidth=0)
    axes.axvline(0, color="0.4", linewidth=0.6)
    for row, x in enumerate(verdicts):
        deltas = np.sort(list(x.deltas.values()))
        heights = row - 0.08 - 0.3 * (np.arange(len(deltas)) * 0.618 % 1)
        axes.plot(deltas, heights, "o", color="0.4", fillstyle="none", markersize=3, mew=0.6)
        hue, marker = _VERDICT_LOOKS[x.verdict]
        axes.plot(x.delta_ci, [row + 0.18] * 2, color=style.color(hue), linewidth=1.5)
        axes.plot(x.delta, row + 0.18, marker, color=style.color(hue), markersize=5)
    labels = [
        _CLAIMS[x.verdict].format(
            be=be(tentative=x.basis.is_tentative), a=style.short(x.a, 16), b=style.short(x.b, 16)
        )
        for x in verdicts
    ]
    axes.set_yticks(range(len(verdicts)), labels)
    axes.set(xlim=(-1.08, 1.08), xticks=[-1, 0, 1], ylim=(len(verdicts) - 0.5, -0.55))
    axes.set_xlabel("Cliff's delta")


def critical_differences(axes: Axes, mean_ranks: Mapping[str, float], distance: float) -> None:
    ordered = sorted(mean_ranks.items(), key=lambda item: item[1])
    ranks, k = [rank for _, rank in ordered], len(ordered)
    reach = [max(j for j in range(k) if ranks[j] - ranks[i] < distance) for i in range(k)]
    bars = [(i, j) for i, j in enumerate(reach) if j > i and (i == 0 or j > reach[i - 1])]
    half, depth = -(-k // 2), 0.45 * len(bars) + 0.9
    for index, (name, rank) in enumerate(ordered):
        left = index < half
        y, edge = -depth - (index if left else k - 1 - index), 1 if left else k
        axes.plot([rank, rank, edge], [0, y, y], color="0.3", linewidth=0.8, clip_on=False)
        text = f"{style.short(name)} ({rank:.2f})"
        axes.annotate(
            text,
            (edge, y),
            (-4 if left else 4, 0),
            textcoords="offset points",
            ha="right" if left else "left",
            va="center",
        )
    for level, (first, last) in enumerate(bars):
        axes.plot(
            [ranks[first], ranks[last]],
            [-0.5 - 0.45 * level] * 2,
            color=style.color(0),
            linewidth=3,
            clip_on=False,
        )
    axes.spines[["left", "bottom"]].set_visible(False)
    axes.spines["top"].set_visible(True)
    axes.xaxis.tick_top()
    axes.set(
        xlim=(1, k), ylim=(-depth - half + 0.5, 0), yticks=[], xticks=range(1, k + 1, -(-k // 15))
    )
    axes.set_title(f"mean rank (critical difference {distance:.2f})")


def performance_profiles(axes: Axes, profiles: Profiles) -> None:
    everything = np.array(list(profiles.distances.values()))
    start = 1.0 if profiles.scale == "ratio" else 0.0
    end = 1.05 * float(everything[np.isfinite(everything)].max(initial=1))
    for index, distances in enumerate(everything):
        finite = distances[np.isfinite(distances)]
        shares = np.arange(len(finite) + 1) / len(distances)
        axes.step(
            [start, *finite, end],
            [*shares, shares[-1]],
            where="post",
            **style.curve(index, len(finite)),
        )
    if profiles.scale == "ratio" and end > 10:
        axes.set_xscale("log")
        style.log_ticks(axes.xaxis, 1, end)
    what = (
        "within this factor of the best"
        if start
        else "within this share of the gap from best to worst"
    )
    axes.set(xlabel=what, ylabel="share of problems", ylim=(-0.03, 1.03))


def ecdf(axes: Axes, found: Ecdf, algorithms: Sequence[str]) -> None:
    at = found.evaluations_per_dimension
    for index, name in enumerate(algorithms):
        axes.plot(at, found.shares[name], **style.curve(index, len(at)))
    axes.set_xscale("log")
    style.log_ticks(axes.xaxis, at[0], at[-1])
    axes.set(xlabel="evaluations / dimension", ylabel="share of targets reached")
    axes.set_ylim(-0.03, 1.03)


def running_times(axes: Axes, found: Sequence[RunningTime], algorithms: Sequence[str]) -> None:
    for index, name in enumerate(algorithms):
        own = [x for x in found if x.algorithm == name and x.successes]
        places = [np.log10(x.target) + 0.06 * (index - len(algorithms) / 2) for x in own]
        look = style.marker(index) | style.line(index)
        axes.plot(places, [x.ert for x in own], **look, markersize=3)
        low, high = ([x.ci[end] for x in own] for end in (0, 1))
        axes.vlines(places, low, high, color=style.color(index), linewidth=0.6)
    axes.set_yscale("log")
    axes.set_xticks(range(1, -9, -3), [f"1e{power}" for power in range(1, -9, -3)])
    axes.set(xlabel="target error", ylabel="ERT in evaluations", xlim=(1.6, -8.6))


def over_budget(axes: Axes, pairs: Sequence[OverBudget]) -> None:
    axes.axhline(0, color="0.4", linewidth=0.6)
    for index, pair in enumerate(pairs):
        percents = 100 * np.array(pair.budget_shares)
        axes.plot(percents, pair.deltas, **style.curve(index, len(percents)))
        low, high = np.array(pair.delta_cis).T
        axes.fill_between(percents, low, high, color=style.color(index), alpha=0.15, linewidth=0)
    axes.set_xscale("log")
    style.log_ticks(axes.xaxis, 1, 100)
    axes.set(xlabel="percent of the budget", ylabel="overall delta", ylim=(-1.05, 1.05))
