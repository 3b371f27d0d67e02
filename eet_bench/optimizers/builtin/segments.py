"""Random stretches of a row."""

import numpy as np
from numpy.random import Generator

from eet_bench.model.samples import Bools, Ints


def two_of(places: int, rows: int, rng: Generator) -> tuple[Ints, Ints]:
    """For each row two different places, in order, as columns. With one place, that one twice."""
    places = max(places, 1)
    one = rng.integers(places, size=(rows, 1))
    other = (one + rng.integers(1, max(places, 2), size=(rows, 1))) % places
    return np.minimum(one, other), np.maximum(one, other)


def inside(start: Ints, end: Ints, width: int) -> Bools:
    """Both ends included."""
    places = np.arange(width)
    return (start <= places) & (places <= end)
