"""Objectives of your own. Each takes one solution, as a numpy array."""

import numpy as np


def ellipsoid(x: np.ndarray, conditioning: float = 1e3) -> float:
    """Real variables."""
    return float(np.geomspace(1, conditioning, len(x)) @ x**2)


def gear_train(teeth: np.ndarray) -> float:
    """Integers: four gears whose ratio should be 1 to 6.931."""
    return float(1 / 6.931 - teeth[0] * teeth[1] / (teeth[2] * teeth[3])) ** 2


def leading_ones(bits: np.ndarray) -> float:
    """Bits, to be maximised."""
    return float(np.cumprod(bits).sum())


def misplaced(order: np.ndarray) -> float:
    """A permutation of 0 to n - 1."""
    return float(np.abs(order - np.arange(len(order))).sum())


def two_targets(x: np.ndarray) -> tuple[float, float]:
    """Two objectives."""
    return float(np.square(x).sum()), float(np.square(x - 1).sum())
