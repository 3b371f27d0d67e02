"""What all figures share."""

import io
import re
import warnings
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from contextvars import ContextVar
from typing import Any

import matplotlib as mpl
import numpy as np
from matplotlib import ticker
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from eet_bench.model.layout import POINTS_PER_INCH, Layout
from eet_bench.model.samples import Floats
from eet_bench.report import blocks

WIDTH = 6.7  # Inches: the width of the text on the page.
# Okabe and Ito's colours, which survive colour blindness. Dashes and markers differ as well.
_COLOURS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000", "#999999")
_DASHES = ("-", "--", "-.", ":")
_MARKERS = "os^Dv<>P"
_LEGEND_ROW = 0.19  # Inches.
_LEAST_PANEL, _LARGEST_PANEL = 1.3, 2.4
_LOG_FROM = 200  # The ratio of largest to smallest beyond which an axis is logarithmic.
_SETTINGS: Any = {
    # Like Times, to match a paper, and far quicker to embed than matplotlib's default.
    "font.family": "serif",
    "font.serif": ["STIXGeneral", "Times New Roman"],
    "font.size": 9,
    "axes.titlesize": 9,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.formatter.useoffset": False,
    "lines.linewidth": 1.2,
    "legend.frameon": False,
    "text.parse_math": False,  # A name such as $x$ is text.
    "text.usetex": False,
    "savefig.dpi": 250,  # Of the few layers that are too intricate for vectors.
    "pdf.fonttype": 42,
    "svg.hashsalt": "eet",
    "svg.fonttype": "none",
}
_printed_names = ContextVar[Mapping[str, str] | None]("printed_names", default=None)


@contextmanager
def styled(width: float = WIDTH, names: Mapping[str, str] | None = None) -> Iterator[None]:
    """Figures that are made meanwhile are so many inches wide, and have these printed names."""
    # A glyph that the font lacks is drawn as a box; the tables have the name in full.
    with (
        mpl.rc_context(_SETTINGS | {"figure.figsize": (width, 1)}),
        warnings.catch_warnings(action="ignore"),
        np.errstate(all="ignore"),
        ExitStack() as stack,
    ):
        stack.callback(_printed_names.reset, _printed_names.set(names))
        yield


def rendered(block: blocks.Figure, layout: Layout) -> tuple[bytes, bytes]:
    """As PDF and as SVG. Without dates, so that the same findings give the same files."""
    pdf, svg = io.BytesIO(), io.BytesIO()
    page = layout.figure_page
    with styled((page.text if block.wide else page.column) / POINTS_PER_INCH, layout.printed_names):
        figure = block.draw()
        figure.savefig(pdf, format="pdf", metadata={"CreationDate": None})
        figure.set_layout_engine(None)
        figure.savefig(svg, format="svg", metadata={"Date": None})
    return pdf.getvalue(), svg.getvalue()


def panels(count: int, height: float, *, columns: int = 3) -> tuple[Figure, list[Axes]]:
    columns = min(count, columns)
    rows = -(-count // columns)
    figure = Figure(
        figsize=(mpl.rcParams["figure.figsize"][0], height * rows), layout="constrained"
    )
    return figure, [figure.add_subplot(rows, columns, index + 1) for index in range(count)]


def columns_that_fit() -> int:
    return max(int(mpl.rcParams["figure.figsize"][0] / 1.55), 1)


def square_panels(
    count: int, *, most: int = 5, projection: str | None = None
) -> tuple[Figure, list[Axes]]:
    """Return as many in a row as the width allows, and rows of about equal length."""
    width = mpl.rcParams["figure.figsize"][0]
    rows = -(-count // min(most, int(width / _LEAST_PANEL)))
    columns = -(-count // rows)
    side = min(width / columns, _LARGEST_PANEL)
    figure = Figure(figsize=(width, 0.3 + 0.9 * side * rows), layout="constrained")
    places = range(1, count + 1)
    return figure, [figure.add_subplot(rows, columns, x, projection=projection) for x in places]


def fix_margins(figure: Figure, label_length: int) -> None:
    """For one row of panels. Solving the layout would take half of the figure's time."""
    legend_rows = sum(
        -(-len(x.get_texts()) // _per_row([text.get_text() for text in x.get_texts()]))
        for x in figure.legends
    )
    figure.set_layout_engine(None)
    left, bottom = 0.2 + 0.068 * label_length, 0.48 + _LEGEND_ROW * legend_rows
    width, height = figure.get_size_inches()
    figure.subplots_adjust(left / width, bottom / height, 1 - 0.15 / width, 1 - 0.08 / height, 0.5)


def _per_row(names: Sequence[str]) -> int:
    letters = round(85 * mpl.rcParams["figure.figsize"][0] / WIDTH)
    return max(1, letters // (8 + max(len(short(name)) for name in names)))


def color(index: int) -> str:
    return _COLOURS[index % len(_COLOURS)]


def line(index: int) -> dict[str, Any]:
    return {
        "color": color(index),
        "linestyle": _DASHES[(index + index // len(_COLOURS)) % len(_DASHES)],
    }


def marker(index: int) -> dict[str, Any]:
    return {"color": color(index), "marker": _MARKERS[index % len(_MARKERS)], "linestyle": "none"}


def curve(index: int, points: int) -> dict[str, Any]:
    """A line with a few markers, since in grey there are too few kinds of dash."""
    every = max(points // 4, 1)  # By number: matplotlib cannot space them along a line of NaN.
    marks = list(range((2 * index + 1) * every // 11 % every, points, every))
    return marker(index) | line(index) | {"markersize": 3, "markevery": marks}


def short(name: str, length: int = 26) -> str:
    """Return a name as it is printed, cut to this length."""
    text = blocks.printable((_printed_names.get() or {}).get(name, name))
    return text if len(text) <= length else f"{text[: length // 2]}\u2026{text[1 - length // 2 :]}"


def legend(where: Figure | Axes, names: Sequence[str]) -> None:
    """A figure grows to hold it, below the panels."""
    handles = [Line2D([], [], **(marker(i) | line(i)), markersize=3) for i in range(len(names))]
    place: dict[str, Any] = {}
    if isinstance(where, Figure):
        columns = min(len(names), _per_row(names))
        place = {"loc": "outside lower center", "ncols": columns}
        where.set_figheight(where.get_figheight() + _LEGEND_ROW * -(-len(names) // columns))
    drawn = where.legend(handles, ["x"] * len(names), **place)
    for text, name in zip(drawn.get_texts(), names, strict=True):
        text.set_text(short(name))  # Given directly, a label that starts with _ would be dropped.


def fit_scale(axes: Axes, which: str, values: Floats) -> None:
    """Logarithmic if the values span orders of magnitude, with room for zeros if there are any."""
    values = values[np.isfinite(values)]
    positive, axis = values[values > 0], getattr(axes, f"{which}axis")
    if not len(positive) or values.min() < 0 or positive.max() < _LOG_FROM * positive.min():
        axis.set_major_locator(ticker.MaxNLocator(4))
        return
    # Powers of ten inside the data's range, since a tick outside it would not be drawn.
    low, high = int(np.ceil(np.log10(positive.min()))), int(np.floor(np.log10(positive.max())))
    low, high = max(low, -300), min(high, 300)
    step = max(-(-(high - low) // 4), 1)
    ticks = [10.0**power for power in range(low, high + 1, step)]
    if len(positive) < len(values):
        getattr(axes, f"set_{which}scale")("symlog", linthresh=10.0 ** (low - 1), linscale=step)
        ticks.insert(0, 0.0)
    else:
        getattr(axes, f"set_{which}scale")("log")
    plain_ticks(axis, ticks)


def plain_ticks(axis: Any, ticks: Sequence[float]) -> None:
    axis.set_major_locator(ticker.FixedLocator(ticks))
    axis.set_major_formatter(
        ticker.FuncFormatter(lambda value, _: re.sub(r"e\+?(-?)0*", r"e\1", f"{value:.4g}"))
    )
    axis.set_minor_locator(ticker.NullLocator())


def log_ticks(axis: Any, low: float, high: float) -> None:
    """At 1, 2 and 5 times the powers of ten, thinned to a handful."""
    powers = range(int(np.floor(np.log10(low))), int(np.ceil(np.log10(high))) + 1)
    factors = (1, 2, 5) if high / low < 300 else (1,)
    ticks = [
        x for power in powers for factor in factors if low <= (x := factor * 10.0**power) <= high
    ]
    plain_ticks(axis, ticks[:: -(-len(ticks) // 6)] if len(ticks) > 1 else [low, high])
