"""The figures of a tuning and of an operator search."""

from collections.abc import Mapping, Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from eet_bench.report.figures import style
from eet_bench.sensitivity.conclusions import EffortPoint
from eet_bench.sensitivity.findings import Tuned
from eet_bench.sensitivity.parameters import Parameter, is_number
from eet_bench.suite.across import MOST_PAIRS

_MOST_PANELS = 12


def effort(points: Sequence[EffortPoint]) -> Figure:
    figure, (axes,) = style.panels(1, 2.6)
    pairs = list(dict.fromkeys((x.a, x.b) for x in points))[:MOST_PAIRS]
    for index, pair in enumerate(pairs):
        own = [x for x in points if (x.a, x.b) == pair]
        runs, (low, high) = [x.runs for x in own], np.transpose([x.delta_ci for x in own])
        axes.plot(runs, [x.delta for x in own], **style.line(index), marker="o", markersize=3)
        axes.fill_between(runs, low, high, color=style.color(index), alpha=0.15, linewidth=0)
    efforts = sorted({x.runs for x in points})
    axes.axhline(0, color="0.5", linewidth=0.6)
    axes.set_xscale("symlog", linthresh=efforts[1], linscale=0.45)
    axes.set_xticks(efforts, ["defaults", *(f"{x:,}" for x in efforts[1:])])
    axes.minorticks_off()
    axes.set(xlabel="runs of one tuning", ylabel="Cliff's delta", ylim=(-1.05, 1.05))
    style.legend(figure, [f"{style.short(a)} against {style.short(b)}" for a, b in pairs])
    return figure


def tuning_curves(algorithms: Mapping[str, Tuned], trials: int) -> Figure:
    problems = list(dict.fromkeys(p for found in algorithms.values() for p in found.expected_best))
    problems = problems[: _MOST_PANELS - 1]
    figure, panels = style.panels(len(problems) + 1, 2.4 if len(problems) < 3 else 1.9)
    for axes, problem in zip(panels, problems, strict=False):
        shown, label = [], "expected best"
        for index, found in enumerate(algorithms.values()):
            if curve := found.expected_best.get(problem):
                draws = np.arange(1, len(curve.expected) + 1)
                axes.plot(draws, curve.expected, **style.line(index))
                axes.fill_between(
                    draws, curve.low, curve.high, color=style.color(index), alpha=0.15, linewidth=0
                )
                shown += curve.low + curve.high
                label = "expected best rank" if curve.unit == "rank" else label
        style.fit_scale(axes, "y", np.array(shown))
        axes.locator_params("x", integer=True, nbins=5)
        axes.set(title=style.short(problem), xlabel="random trials", ylabel=label)
    for index, found in enumerate(algorithms.values()):
        needed = sorted(x for x in found.trials_to_target_each if x is not None)
        shares = np.arange(len(needed) + 1) / len(found.trials_to_target_each)
        panels[-1].step(
            [0, *needed, trials + 0.5], [*shares, shares[-1]], where="post", **style.line(index)
        )
    panels[-1].locator_params("x", integer=True, nbins=5)
    panels[-1].set(xlabel="trials", ylabel="share of tunings on target", ylim=(-0.03, 1.03))
    style.legend(figure, list(algorithms))
    return figure


def robustness_and_importance(algorithms: Mapping[str, Tuned]) -> Figure:
    bars = [
        (i, key, x)
        for i, found in enumerate(algorithms.values())
        for key, x in (
            *found.explained.items(),
            *((" with ".join(pair.parameters), pair.share) for pair in found.interactions),
            ("(unexplained)", found.unexplained or 0),
        )
    ]
    figure, (shares, weights) = style.panels(
        2, min(1.1 + 0.17 * max(len(bars), 2 * len(algorithms)), 8)
    )
    for index, found in enumerate(algorithms.values()):
        pairs = (
            (found.robustness, found.robustness_ci),
            (found.reaches_target, found.reaches_target_ci),
        )
        for row, (value, interval) in enumerate(pairs):
            y = row + 0.6 * ((index + 0.5) / len(algorithms) - 0.5)
            shares.plot(interval or (), [y, y], color=style.color(index))
            shares.plot(value or 0, y, **style.marker(index), markersize=4)
    shares.set_yticks([0, 1], ["as good as its\nown tuned one", "on the common\ntarget"])
    shares.set(xlim=(-0.03, 1.03), ylim=(1.5, -0.5), xlabel="share of settings")
    weights.barh(
        range(len(bars)), [x for _, _, x in bars], color=[style.color(i) for i, _, _ in bars]
    )
    weights.set_yticks(range(len(bars)), [style.short(key) for _, key, _ in bars])
    weights.set(xlim=(0, 1), ylim=(len(bars) - 0.4, -0.6), xlabel="share of the variation")
    style.legend(figure, list(algorithms))
    return figure


def landscape(algorithms: Mapping[str, Tuned]) -> Figure:
    """Each sampled setting's median on the first training problem, against each parameter."""
    most = max(_MOST_PANELS // len(algorithms), 1)
    shown = [
        (index, found, parameter)
        for index, found in enumerate(algorithms.values())
        for parameter in sorted(found.parameters, key=lambda p: -found.explained[p.name])[:most]
    ]
    figure, panels = style.panels(len(shown), 1.9)
    for axes, (index, found, parameter) in zip(panels, shown, strict=True):
        _against_parameter(axes, found, parameter, index)
    explored = shown[0][1].landscape
    assert explored is not None
    where = f" on {style.short(explored.problem, 16)}" if explored.problem else ""
    panels[0].set_ylabel(f"median rank{where}" if explored.by_rank else f"median{where}")
    style.legend(figure, list(algorithms))
    return figure


def _against_parameter(axes: Axes, found: Tuned, parameter: Parameter, index: int) -> None:
    explored, choices = found.landscape, parameter.choices
    assert explored is not None
    medians, good = np.array(explored.medians), np.array(explored.good)
    failed = np.array(explored.failed) | ~np.isfinite(medians)

    def place(value: object) -> object:
        if choices:
            return choices.index(value) if value in choices else np.nan
        return value if is_number(value) else np.nan

    xs = np.array([place(x.get(parameter.name)) for x in explored.settings], dtype=float)
    axes.plot(xs[~good], medians[~good], "o", color="0.6", markerfacecolor="none", markersize=3)
    axes.plot(xs[good], medians[good], "o", color=style.color(index), markersize=3.5)
    axes.plot(
        xs[failed],
        np.full(failed.sum(), 0.98),
        "kx",
        markersize=3,
        transform=axes.get_xaxis_transform(),
    )
    best = np.array(place(parameter.label_of(found.best_params.get(parameter.name))), dtype=float)
    axes.axvline(float(best), color=style.color(index), linewidth=0.7, linestyle="--")
    if parameter.choices:
        axes.set_xticks(
            range(len(parameter.choices)),
            [style.short(str(x), 14) for x in parameter.choices],
            rotation=30,
            ha="right",
        )
    elif parameter.log:
        axes.set_xscale("log")
        style.log_ticks(axes.xaxis, parameter.low, parameter.high)
    style.fit_scale(axes, "y", medians)
    axes.set_xlabel(style.short(parameter.name))


def search(scores: list[float], winner: int) -> Figure:
    figure, (axes,) = style.panels(1, 2.4)
    numbers = np.arange(1, len(scores) + 1)
    axes.plot(numbers, scores, "o", color="0.6", markersize=2, label="a candidate")
    axes.step(
        numbers, np.minimum.accumulate(scores), where="post", label="best so far", **style.line(0)
    )
    axes.plot(
        winner + 1,
        scores[winner],
        markersize=5,
        label="winner of the final race",
        **style.marker(1),
    )
    axes.set(xlabel="candidate", ylabel="mean rank (0 is best)", ylim=(-0.03, 1.03))
    figure.legend(loc="outside lower center", ncols=3)
    return figure
