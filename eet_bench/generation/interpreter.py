"""An expression as a mutation: `eet:expression`."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from eet_bench.generation.primitives import LEAVES, OPERATIONS, Scene

Tree = float | str | Sequence[Any]  # An expression, perhaps with lists for tuples.


def expression(
    X: NDArray[Any], rng: Generator, problem: Any, population: NDArray[Any], tree: Tree
) -> NDArray[Any]:
    with np.errstate(all="ignore"):  # The optimiser fails a run whose mutation overflows.
        return np.asarray(_value(tree, Scene(X, rng, problem, population)))


def _value(tree: Tree, scene: Scene) -> Any:
    if isinstance(tree, str):
        return LEAVES[tree].value(scene)
    if isinstance(tree, float | int):
        return np.float64(tree)
    return OPERATIONS[tree[0]].apply(_value(tree[1], scene), _value(tree[2], scene))
