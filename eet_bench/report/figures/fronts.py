"""Several objectives: the fronts themselves, and where in the plane the runs get to."""

from collections.abc import Sequence
from contextlib import suppress
from functools import cached_property
from typing import Any

import moocore
import numpy as np
from matplotlib import colormaps, ticker
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.collections import LineCollection, PolyCollection
from matplotlib.colors import BoundaryNorm
from matplotlib.figure import Figure

from eet_bench.measures.indicators import FrontScale
from eet_bench.model.samples import Floats
from eet_bench.problems.archive import spread_out
from eet_bench.report.figures import style
from eet_bench.report.findings import Findings
from eet_bench.report.sections.signs import Signs

_REFERENCE_COLOUR = "0.72"
_REFERENCE_POINTS = 250
_MOST_RUNS, _MOST_DIFFERENCES = 100, 5
_LEVELS = (-1.001, -0.7, -0.5, -0.3, 0.3, 0.5, 0.7, 1.001)  # A smaller difference stays white.


class Fronts:
    """Those of one problem, in its own units."""

    def __init__(self, findings: Findings, problem: str) -> None:
        assert findings.grid is not None
        self._findings, self._grid, self._problem = findings, findings.grid, problem
        self._scorer = findings.scorers[problem]
        assert self._scorer.scale is not None
        self._scale: FrontScale = self._scorer.scale
        self.objectives = len(self._scale.ideal)
        # By algorithm, its place among all, which gives its colour.
        self.places = {
            name: place
            for place, name in enumerate(self._grid.algorithms)
            if findings.runs.get((name, problem))
        }

    def medians(self) -> Figure:
        """Return a panel for each algorithm, all with the same axes."""
        count, solid = len(self.places), self.objectives == 3
        figure, panels = style.square_panels(
            count, most=3 if solid else 5, projection="3d" if solid else None
        )
        for axes, name in zip(panels, self.places, strict=True):
            self.draw_medians(axes, [name])
            axes.set_title(style.short(name, 18), pad=2)
            if not len(self._median(name)):
                axes.annotate("nothing feasible", (0.5, 0.8), xycoords="axes fraction", ha="center")
            if not solid:
                axes.label_outer()
        return figure

    def draw_medians(self, axes: Axes, names: Sequence[str]) -> None:
        """Draw flat, in three dimensions if the axes have three, or as parallel coordinates."""
        reference = self._scale.reference_front
        shown = reference[spread_out(reference, _REFERENCE_POINTS)]
        medians = {name: self._median(name) for name in self.places}
        every = np.vstack([reference, *medians.values()])
        if self.objectives > (3 if axes.name == "3d" else 2):
            places = np.arange(1, self.objectives + 1)
            layers = [
                (shown, _REFERENCE_COLOUR),
                *((medians[x], style.color(self.places[x])) for x in names),
            ]
            for points, colour in layers:
                lines = [np.column_stack([places, point]) for point in points]
                axes.add_collection(
                    LineCollection(lines, colors=colour, linewidths=0.3, rasterized=True)
                )
            axes.set(
                xlim=(1, self.objectives), ylim=_padded(every), xlabel="objective", ylabel="value"
            )
            axes.xaxis.set_major_locator(ticker.MaxNLocator(8, integer=True))
            return
        axes.plot(*shown.T, ".", color=_REFERENCE_COLOUR, markersize=2, markeredgewidth=0)
        for name in names:
            axes.plot(
                *medians[name].T, **style.marker(self.places[name]), markersize=2, markeredgewidth=0
            )
        self._frame(axes, every)

    def attainment(self) -> Figure:
        """Return the surfaces, and for each rival of the subject where the two differ."""
        subject = Signs.of(self._findings).speaker
        subject = subject if subject in self.places else next(iter(self.places))
        rivals = [name for name in self.places if name != subject][:_MOST_DIFFERENCES]
        figure, (first, *others) = style.square_panels(1 + len(rivals), most=3)
        self.draw_surfaces(first)
        first.set_title("attainment surfaces", pad=2)
        shades = ScalarMappable(BoundaryNorm(_LEVELS, 256), colormaps["PuOr_r"])
        for axes, rival in zip(others, rivals, strict=True):
            self._draw_difference(axes, subject, rival, shades)
            axes.set_title(f"against {style.short(rival, 20)}", pad=2)
        for axes in (first, *others):
            axes.label_outer()
        if others:
            label = f"lead of {style.short(subject)}"
            figure.colorbar(
                shades, ax=[first, *others], ticks=[-1, -0.5, 0, 0.5, 1], label=label, aspect=30
            )
        style.legend(figure, self._grid.algorithms)
        return figure

    def draw_surfaces(self, axes: Axes) -> None:
        """Draw what half of each algorithm's runs attain, in a band from any run to all."""
        far = self._far_corner()
        for name, place in self.places.items():
            best, median, worst = (self._staircase(name, share, far) for share in (0, 50, 100))
            axes.plot(*median.T, **style.line(place), linewidth=0.9)
            band = np.vstack([best, worst[::-1]])
            axes.fill(*band.T, color=style.color(place), alpha=0.15, linewidth=0)
        self._frame(axes, self._usual_extent)

    def _draw_difference(self, axes: Axes, one: str, other: str, shades: ScalarMappable) -> None:
        far = self._far_corner()
        runs = min(len(self._fronts(x)) for x in (one, other))  # moocore subtracts counts.
        sets, boxes = [self._sets(x, far, runs) for x in (one, other)], np.zeros((0, 5))
        with suppress(ValueError):  # It raises where there is no region at all.
            boxes = moocore.eafdiff(sets[0], sets[1], rectangles=True)
        boxes = boxes[np.abs(boxes[:, 4]) >= _LEVELS[4] * runs]
        corners = np.minimum(boxes[:, [0, 1, 2, 1, 2, 3, 0, 3]].reshape(-1, 4, 2), far) * self._sign
        colours = shades.to_rgba(boxes[:, 4] / runs)
        axes.add_collection(
            PolyCollection(
                list(corners), facecolors=colours, antialiased=False, linewidths=0, rasterized=True
            )
        )
        self._frame(axes, self._usual_extent)

    @property
    def _sign(self) -> int:
        return -1 if self._scorer.objective_maximized else 1

    def _fronts(self, name: str) -> list[Floats]:
        runs = self._findings.runs[name, self._problem][:_MOST_RUNS]
        return [np.reshape(self._scorer.front_of(x), (-1, self.objectives)) for x in runs]

    @cached_property
    def _usual_extent(self) -> Floats:
        """Corners that hold the reference front and most runs. A stray point would flatten all."""
        own = ([x for x in self._fronts(name) if len(x)] for name in self.places)
        ends = [np.median([[x.min(axis=0), x.max(axis=0)] for x in xs], axis=0) for xs in own if xs]
        return np.vstack([self._scale.ideal, self._scale.nadir, *ends])

    def _all_points(self) -> Floats:
        return np.vstack(
            [
                self._scale.ideal,
                self._scale.nadir,
                *(x for name in self.places for x in self._fronts(name)),
            ]
        )

    def _far_corner(self) -> Floats:
        """Return a cost beyond the edges of the figure."""
        costs = self._sign * self._all_points()
        return np.asarray(costs.max(axis=0) + np.ptp(costs, axis=0))

    def _sets(self, name: str, far: Floats, runs: int | None = None) -> Floats:
        """Return costs with the number of their run. One without a front attains only `far`."""
        fronts = [np.vstack([self._sign * x, far]) for x in self._fronts(name)[:runs]]
        return np.vstack(
            [np.column_stack([x, np.full(len(x), n + 1)]) for n, x in enumerate(fronts)]
        )

    def _staircase(self, name: str, percent: int, far: Floats) -> Floats:
        sets = self._sets(name, far)
        points = moocore.eaf(sets[:, :2], sets[:, 2], percentiles=[max(percent, 1e-3)])[:, :2]
        x, y = points[np.argsort(points[:, 0])].T
        corners = np.column_stack([[*x.repeat(2), far[0]], [far[1], *y.repeat(2)]])
        return np.asarray(self._sign * corners)

    def _median(self, name: str) -> Floats:
        order = np.argsort(self._grid.scores(name, self._problem), kind="stable")
        run = self._findings.runs[name, self._problem][order[len(order) // 2]]
        return np.reshape(self._scorer.front_of(run), (-1, self.objectives))

    def _name_of(self, objective: int) -> str:
        names = self._scale.names
        return style.short(names[objective - 1], 20) if names else f"f{objective}"

    def _frame(self, axes: Any, points: Floats) -> None:
        for number, (letter, values) in enumerate(zip("xyz", points.T, strict=False), start=1):
            axes.set(**{f"{letter}lim": _padded(values), f"{letter}label": self._name_of(number)})
            getattr(axes, f"{letter}axis").set_major_locator(ticker.MaxNLocator(3))
        if axes.name == "3d":
            axes.view_init(25, 45)
            axes.set_box_aspect(None, zoom=0.88)
            axes.grid(False)
            axes.tick_params(pad=-4, labelsize=7)
            for axis in (axes.xaxis, axes.yaxis, axes.zaxis):
                axis.labelpad, axis.pane.fill = -9, False


def _padded(values: Floats) -> tuple[float, float]:
    room = 0.04 * (np.ptp(values) or 1)
    return values.min() - room, values.max() + room
