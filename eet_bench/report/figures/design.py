"""The course of an operator search."""

import numpy as np
from matplotlib.figure import Figure

from eet_bench.report.figures import style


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
