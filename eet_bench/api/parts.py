"""One figure or one table of a study, by name. Both are taken from the report's own document."""

import io
from collections.abc import Iterable, Iterator, Mapping
from functools import partial
from typing import TypeVar

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from eet_bench.model.errors import InputError, suggest
from eet_bench.model.layout import POINTS_PER_INCH
from eet_bench.model.numbers import unrounded
from eet_bench.model.text import slug
from eet_bench.report import blocks
from eet_bench.report.document import full
from eet_bench.report.figures import across, named, style
from eet_bench.report.figures.problem import problem_figure
from eet_bench.report.findings import Findings
from eet_bench.report.formats.frames import to_frame
from eet_bench.report.sides import as_told

B = TypeVar("B", bound=blocks.Table | blocks.Figure)
_SCREEN_DPI = 130


def table_of(findings: Findings, name: str) -> pd.DataFrame:
    with unrounded():
        tables = _by_name(findings, blocks.Table)
    return to_frame(_find(tables, name, "table", ()))


def figure_of(
    findings: Findings, name: str | None, problem: str | None, axes: Axes | None
) -> Figure:
    figure = _draw(findings, name, problem, axes)
    if axes is None:  # Jupyter would show it only once pyplot has made a figure.
        vars(figure)["_repr_png_"] = partial(_as_png, figure)
    return figure


def _draw(findings: Findings, name: str | None, problem: str | None, axes: Axes | None) -> Figure:
    layout, page = findings.layout, findings.layout.figure_page
    found = findings.laid_out(layout)
    found = as_told(found.tuned or found)  # The figures of a tuning are those of its winners.
    if name in named.NAMES:
        with style.styled(page.column / POINTS_PER_INCH, layout.printed_names):
            return named.draw(found, name, problem, axes)
    block = name and _find(_by_name(findings, blocks.Figure), name, "plot", named.NAMES)
    if problem or axes:
        fix = f"Remove them, or choose from: {', '.join(named.NAMES)}."
        raise InputError("plot", "problem and ax do not go with this figure.", fix)
    if block:
        with style.styled(
            (page.text if block.wide else page.column) / POINTS_PER_INCH, layout.printed_names
        ):
            return block.draw()
    with style.styled(names=layout.printed_names):
        if found.grid and len(found.grid.problems) == 1:
            return problem_figure(found, found.grid, found.grid.problems[0])
        return across.forest(found.comparisons)


def _as_png(figure: Figure) -> bytes:
    with style.styled():
        figure.savefig(image := io.BytesIO(), format="png", dpi=_SCREEN_DPI)
    return image.getvalue()


def _by_name(findings: Findings, kind: type[B]) -> dict[str, B]:
    found: dict[str, B] = {}
    for title, block in _titled(full(findings.laid_out(findings.layout), detailed=True), ""):
        if isinstance(block, kind):
            name, number = block.name or slug(title), 1
            while name in found and not block.name:
                number += 1
                name = f"{slug(title)}-{number}"
            found[name] = block
    return found


def _titled(document: Iterable[blocks.Block], title: str) -> Iterator[tuple[str, blocks.Block]]:
    """Yield each block with the heading that it stands under."""
    for block in document:
        title = block.text if isinstance(block, blocks.Heading) else title
        if isinstance(block, blocks.Fold):
            yield from _titled(block.blocks, block.title)
        yield title, block


def _find(known: Mapping[str, B], name: str, call: str, others: Iterable[str]) -> B:
    """Return the one of that name, or the only one whose name has those words, as "schema" may."""
    stem = str(name).removesuffix(".pdf")
    if exact := known.get(stem) or known.get(f"tuned-{stem}"):
        return exact
    files = [x for x, block in known.items() if block.name]
    alike = [x for x in files if {*stem.split("-")} <= {*x.split("-")}]
    if len(alike) == 1:
        return known[alike[0]]
    if alike:
        raise InputError(call, f"'{name}' is not one name.", f"Choose from: {', '.join(alike)}.")
    what = f"there is no {'figure' if call == 'plot' else call} '{name}' in this study."
    raise InputError(call, what, suggest(stem, [*files, *others]))
