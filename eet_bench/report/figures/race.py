"""Figures of many algorithms: the course of a race, and the effects in a grid."""

from collections.abc import Sequence
from itertools import combinations

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from eet_bench.experimental.findings import Best
from eet_bench.report.figures import style
from eet_bench.sensitivity.effects import GridStudy

MOST_ENTRANTS = 40
_MOST_PANELS = 12
_SHARE = "share of runs beaten"


def course(axes: Axes, best: Best) -> None:
    """A bar for each algorithm, as long as it ran."""
    shown = best.entrants[:MOST_ENTRANTS]
    longest = max(x.runs for x in shown)
    for row, x in enumerate(shown):
        fate, hue = ("winner", 0) if x.algorithm == best.winner else ("could be best", 5)
        if x.lost_to:
            fate, hue = f"lost to {style.short(x.lost_to, 20)}", 7
        axes.barh(row, x.runs, 0.7, color=style.color(hue))
        inside = x.runs > 0.55 * longest
        place = {"ha": "right", "color": "black" if hue else "white"} if inside else {}
        gap = (-0.02 if inside else 0.02) * longest
        axes.text(x.runs + gap, row, fate, va="center_baseline", fontsize=7, **place)  # type: ignore[arg-type]
    axes.set_yticks(range(len(shown)), [style.short(x.algorithm, 22) for x in shown])
    axes.tick_params(axis="y", length=0)
    axes.locator_params("x", integer=True, nbins=6)
    axes.set(xlabel="runs on each problem", ylim=(len(shown) - 0.4, -0.6), xlim=(0, longest))


def main_effects(studies: Sequence[GridStudy], alpha: float) -> Figure:
    each = [(study, name) for study in studies for name in study.grid.levels][:_MOST_PANELS]
    figure, panels = style.panels(len(each), 1.9, columns=style.columns_that_fit())
    for axes, (study, name) in zip(panels, each, strict=True):
        main_effect(axes, study, name, alpha, named=len(studies) > 1)
        if axes is not panels[0]:
            axes.sharey(panels[0])
            axes.set_ylabel("")
    panels[0].autoscale(axis="y")
    return figure


def main_effect(axes: Axes, study: GridStudy, name: str, alpha: float, *, named: bool) -> None:
    means, labels = study.averaged(name), study.grid.levels[name]
    look = style.marker(0) | style.line(0)
    axes.axhline(0.5, color="0.6", linewidth=0.6)
    axes.errorbar(range(len(means)), means, study.half_widths(name, alpha), markersize=3, **look)
    _label_levels(axes, labels)
    title = f"{name} of {study.grid.algorithm}" if named else name
    axes.set(xlabel=style.short(title), ylabel=_SHARE, xlim=(-0.4, len(means) - 0.6))


def pairs_in(studies: Sequence[GridStudy]) -> list[tuple[GridStudy, str, str]]:
    return [(x, *pair) for x in studies for pair in combinations(x.grid.levels, 2)][:_MOST_PANELS]


def heat_maps(pairs: Sequence[tuple[GridStudy, str, str]]) -> Figure:
    are_of_several = len({study.grid.algorithm for study, *_ in pairs}) > 1
    figure, panels = style.panels(len(pairs), 2.1, columns=max(style.columns_that_fit() - 1, 1))
    for axes, (study, *names) in zip(panels, pairs, strict=True):
        heat_map(axes, study, *names)
        axes.set_title(style.short(study.grid.algorithm) if are_of_several else "")
    return figure


def heat_map(axes: Axes, study: GridStudy, across: str, up: str) -> None:
    means = study.averaged(across, up).T
    reach = max(float(np.abs(study.means - 0.5).max()), 0.1)  # So that noise stays pale.
    axes.pcolormesh(means, cmap="RdBu", vmin=0.5 - 1.2 * reach, vmax=0.5 + 1.2 * reach)
    for (row, column), x in np.ndenumerate(means if max(means.shape) <= 8 else np.zeros((0, 0))):
        ink = "white" if abs(x - 0.5) > 0.7 * reach else "black"
        axes.text(column + 0.5, row + 0.5, f"{x:.2f}", ha="center", va="center", color=ink, size=8)
    _label_levels(axes, study.grid.levels[across], offset=0.5)
    rows = study.grid.levels[up]
    axes.set_yticks(np.arange(len(rows)) + 0.5, [style.short(x, 14) for x in rows])
    axes.set(xlabel=style.short(across), ylabel=style.short(up))


def _label_levels(axes: Axes, labels: Sequence[str], offset: float = 0.0) -> None:
    step = -(-len(labels) // 12)
    texts = [style.short(x, 14) for x in labels[::step]]
    axes.set_xticks(np.arange(0, len(labels), step) + offset, texts)
    if len(texts) * max(map(len, texts)) > 20:
        axes.set_xticklabels(texts, rotation=40, ha="right", rotation_mode="anchor")
