"""One problem: the runs themselves, how they got there, and how the verdict settled."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from eet_bench.core.comparison import ComparisonRecord
from eet_bench.measures.built_in import MEASURES
from eet_bench.measures.scoring import Need, Scorer
from eet_bench.model.runs import DamagedRunError, RunResult
from eet_bench.model.samples import Floats, quantile
from eet_bench.report.figures import style
from eet_bench.report.findings import Findings
from eet_bench.report.sections.answer import quantity_of
from eet_bench.report.sections.decisions import looks_of
from eet_bench.suite.grid import Grid

_MOST_POINTS = 500  # Beyond this, evenly spaced quantiles stand for the runs.
_CURVE_POINTS = 50
_MOST_FRONTS = 31  # Runs whose indicator is followed, which takes far longer than a trace.


Runs = Sequence[Sequence[RunResult]]  # For each algorithm.


def problem_figure(findings: Findings, grid: Grid, problem: str) -> Figure:
    runs = runs_on(findings, grid, problem)
    scorer = findings.scorers.get(problem)
    has_traces = any(has_course(run, scorer) for own in runs for run in own)
    sequential = [x for x in findings.comparisons if x.problem == problem and len(looks_of(x)) > 1]
    if len({x.b for x in sequential}) > 1:
        sequential = [x for x in sequential if x.b == grid.algorithms[-1]]
    count = 1 + has_traces + bool(sequential)
    figure, axes = style.panels(
        count, max(2.3 if count > 1 else 1.4, 0.9 + 0.2 * len(grid.algorithms))
    )
    strip(axes[0], grid, problem)
    axes[0].set_xlabel(style.short(quantity_of(findings), 52))
    if scorer and has_traces:
        draw = arrivals if scorer.measure.curve == "arrivals" else convergence
        draw(axes[1], traced(findings, grid, problem), scorer)
    if sequential:
        draw_looks(axes[-1], sequential, [grid.algorithms.index(x.a) for x in sequential])
    if count > 1:
        style.legend(figure, grid.algorithms)
    style.fix_margins(
        figure,
        max(len(x) for label in axes[0].get_yticklabels() for x in label.get_text().split("\n")),
    )
    return figure


def strip(axes: Axes, grid: Grid, problem: str) -> None:
    labels, shown = [], []
    for row, name in enumerate(grid.algorithms):
        label = style.short(name, 18)
        labels.append(f"{label} (n/a)" if (name, problem) in grid.not_applicable else label)
        if not len(sample := grid.cells.get((name, problem), ())):
            continue
        scores = grid.scores(name, problem)
        censored = grid.cells[name, problem].censored
        finite = np.isfinite(scores)
        if not finite.all():
            violations = grid.cells[name, problem].violations[~finite]
            what = "infeasible" if (np.isfinite(violations) & (violations > 0)).all() else "failed"
            labels[-1] += f"\n({(~finite).sum()} of {len(sample)} {what})"
        for mask, look in (
            (finite & ~censored, style.marker(row)),
            (finite & censored, style.marker(row) | {"marker": "x"}),
        ):
            values = np.sort(scores[mask])
            if len(values) > _MOST_POINTS:
                values = values[np.linspace(0, len(values) - 1, _MOST_POINTS).astype(int)]
            jitter = (np.arange(len(values)) * 0.618) % 1 - 0.5
            axes.plot(
                values,
                row + 0.5 * jitter,
                **look,
                markersize=2.5,
                alpha=0.6,
                markeredgewidth=0.8 * (look["marker"] == "x"),
            )
            shown.append(values)
        low, middle, high = (quantile(scores, share) for share in (0.25, 0.5, 0.75))
        xs = [low, high, high, low, low, np.nan, middle, middle]
        axes.plot(
            xs, row + 0.33 * np.array([-1, -1, 1, 1, -1, 0, -1, 1]), color="black", linewidth=0.6
        )
    axes.set_yticks(range(len(labels)), labels)
    axes.set_ylim(len(labels) - 0.4, -0.6)
    style.fit_scale(axes, "x", np.concatenate([np.zeros(0), *shown]))


def has_course(run: RunResult, scorer: Scorer | None) -> bool:
    """Return whether the run can be followed over its budget."""
    return bool(run.trace or (run.front and run.snapshots and scorer and scorer.scale))


def runs_on(findings: Findings, grid: Grid, problem: str) -> Runs:
    return [findings.runs.get((name, problem), ()) for name in grid.algorithms]


def traced(findings: Findings, grid: Grid, problem: str) -> Runs:
    return [list(_with_traces(own[:_MOST_POINTS])) for own in runs_on(findings, grid, problem)]


def convergence_grid(findings: Findings, grid: Grid, problems: Sequence[str]) -> Figure:
    columns = 4 if len(problems) > 4 else 2
    figure, panels = style.panels(len(problems), 1.45, columns=columns)
    for axes, problem in zip(panels, problems, strict=True):
        convergence(axes, traced(findings, grid, problem), findings.scorers[problem])
        axes.set(title=style.short(problem, 20), ylabel="")
    # Axis labels of the figure's own would collide with its legend.
    for axes in panels[:-columns]:
        axes.set_xlabel("")
    for axes in panels[::columns]:
        axes.set_ylabel(_course_of(findings.scorers[problems[0]]))
    style.legend(figure, grid.algorithms)
    return figure


def _with_traces(runs: Sequence[RunResult]) -> Iterator[RunResult]:
    for run in runs:
        with suppress(DamagedRunError):  # A curve can do without it. `eet export` names it.
            yield replace(
                run,
                trace=tuple(run.trace),
                trace_seconds=tuple(run.trace_seconds),
                snapshots=tuple(run.snapshots),
            )


def _course_of(scorer: Scorer) -> str:
    if scorer.needs(Need.BEST_KNOWN):
        return "gap in percent"
    return scorer.measure.title if scorer.scale else "best so far"


def _best_so_far(run: RunResult, at: Floats, scorer: Scorer) -> Floats:
    if scorer.scale:
        ends = (int(x) for x in at)
        samples = (replace(scorer, cutoff=x).unfloored([run]) for x in ends)
        return np.array([x.scores(maximize=bool(scorer.maximize))[0] for x in samples])
    if scorer.measure.curve == "error":
        return scorer.curve(run).errors_at(at)
    values = [-np.inf if scorer.objective_maximized else np.inf, *(x for _, x in run.trace)]
    return np.array(values)[np.searchsorted([n for n, _ in run.trace], at, side="right")]


class _Axis(NamedTuple):
    """What runs are followed over."""

    label: str
    at: Floats
    evaluations: Callable[[RunResult], Floats]  # That a run had made at each of those points.


def _axis_of(runs: Runs, scorer: Scorer) -> _Axis:
    every, limit = [run for own in runs for run in own], scorer.until or scorer.budget
    shares = np.linspace(1 / _CURVE_POINTS, 1, _CURVE_POINTS)

    def made_by(run: RunResult) -> Floats:
        amounts = shares * (limit.on(run.instance).amount or 0)
        if not limit.seconds:
            return amounts
        known = np.searchsorted(run.trace_seconds, amounts, side="right")
        return np.array([0, *(at for at, _ in run.trace)], dtype=float)[known]

    is_timed = limit.seconds and all(len(x.trace_seconds) == len(x.trace) for x in every)
    is_timed = is_timed and not (scorer.cutoff or scorer.scale)
    if limit.by_instance and (is_timed or not (limit.seconds or scorer.cutoff or scorer.scale)):
        return _Axis(f"percent of the {'time' if is_timed else 'budget'}", 100 * shares, made_by)
    if is_timed:
        return _Axis("CPU seconds", shares * (limit.seconds or 0), made_by)
    horizon = scorer.cutoff or max((run.evaluations or 0 for run in every), default=1)
    at = shares * horizon
    if scorer.scale:
        at = np.array([*_shared_snapshots(runs, horizon), horizon], dtype=float)
    return _Axis("evaluations", at, lambda run: at)


def convergence(axes: Axes, runs: Runs, scorer: Scorer) -> None:
    if scorer.scale:
        runs, scorer = [x[:_MOST_FRONTS] for x in runs], replace(scorer, scale=scorer.scale.rough())
    axis, shown = _axis_of(runs, scorer), []
    for index, own in enumerate(runs):
        if own:
            curves = np.array([_best_so_far(run, axis.evaluations(run), scorer) for run in own])
            # numpy's own interpolation gives NaN next to an infinite value.
            below, above = (
                np.quantile(curves, [0.25, 0.5, 0.75], axis=0, method=x)
                for x in ("lower", "higher")
            )
            bands = below / 2 + above / 2
            low, middle, high = np.where(np.isfinite(bands), bands, np.nan)
            axes.plot(axis.at, middle, **style.curve(index, len(axis.at)))
            axes.fill_between(axis.at, low, high, color=style.color(index), alpha=0.15, linewidth=0)
            shown += [low, high]
    # The first small hypervolumes are of no interest, and a gap is never drawn in powers of ten.
    is_linear = (scorer.scale and scorer.maximize) or scorer.needs(Need.BEST_KNOWN)
    style.fit_scale(axes, "y", np.concatenate([np.zeros(0), *([] if is_linear else shown)]))
    end = axis.at[-1]
    style.plain_ticks(axes.xaxis, [0, end // 2 if axis.label == "evaluations" else end / 2, end])
    axes.set(xlabel=axis.label, ylabel=_course_of(scorer))


def _shared_snapshots(runs: Runs, horizon: int) -> list[int]:
    """Return the evaluations after which every run has a front: its own, or its last one."""
    every = [(run, {x[0] for x in run.snapshots}) for own in runs for run in own if run.front]
    marks = sorted(x for x in set[int]().union(*(own for _, own in every)) if x < horizon)
    return [x for x in marks if all(x in own or x >= (run.evaluations or 0) for run, own in every)]


def arrivals(axes: Axes, runs: Runs, scorer: Scorer) -> None:
    for index, own in enumerate(runs):
        sample = replace(scorer, measure=MEASURES["time_to_target"]).unfloored(own)
        times = np.sort(sample.values[~sample.censored & (sample.violations == 0)])
        shares = np.arange(len(times) + 1) / max(len(sample), 1)
        end = scorer.cutoff or scorer.budget.evaluations or times.max(initial=1)
        axes.step(
            [0, *times, end], [*shares, shares[-1]], where="post", **style.curve(index, len(times))
        )
    axes.locator_params("x", nbins=3)
    axes.set(xlabel="evaluations", ylabel="share of runs at the target", ylim=(-0.03, 1.03))


def draw_looks(axes: Axes, comparisons: Sequence[ComparisonRecord], indices: Sequence[int]) -> None:
    margin = comparisons[0].margin
    axes.axhspan(-margin, margin, color="0.92", linewidth=0)
    axes.axhline(0, color="0.4", linewidth=0.6)
    for place, (index, comparison) in enumerate(zip(indices, comparisons, strict=True)):
        seen: list[Any] = [step.evidence for step in looks_of(comparison)]
        runs = np.array([look["runs"] for look in seen]) * (1 + 0.015 * place)
        axes.vlines(
            runs,
            [x["low"] for x in seen],
            [x["high"] for x in seen],
            color=style.color(index),
            linewidth=0.8,
        )
        axes.plot(
            runs,
            [x["delta"] for x in seen],
            **(style.marker(index) | style.line(index)),
            markersize=3,
        )
    axes.locator_params("x", nbins=4, integer=True)
    axes.set(
        xlabel="runs",
        ylabel=f"delta against {style.short(comparisons[0].b, 14)}",
        ylim=(-1.05, 1.05),
        yticks=[-1, 0, 1],
    )
