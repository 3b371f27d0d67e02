"""Gaussian process regression on scores that mean something only within their block."""

import math
from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy import linalg, optimize

from eet_bench.model.samples import Floats, Ints

_LEVEL_VARIANCE = 4.0  # Of a block's own level. The scores have a variance of 1, so it is free.
_USUAL_LENGTH, _USUAL_NOISE = 0.4, 0.4  # The prior's medians. Lengths grow with the dimension.
_FARTHEST = 3.5  # From the prior's median, on the log scale. It keeps the matrices well posed.


@dataclass(frozen=True, slots=True)
class Data:
    points: Floats  # A row for each trial. A choice takes several columns.
    scores: Floats
    blocks: Ints

    def standardized(self) -> Floats:
        """Return the scores around the mean of their block, with a variance of 1."""
        _, blocks, sizes = np.unique(self.blocks, return_inverse=True, return_counts=True)
        centered = self.scores - (np.bincount(blocks, self.scores) / sizes)[blocks]
        return np.asarray(centered / (centered.std() or 1.0))

    def levels(self) -> Floats:
        """Return the covariance that trials have by sharing a block."""
        return np.asarray(_LEVEL_VARIANCE * (self.blocks[:, None] == self.blocks))


@dataclass(frozen=True, slots=True)
class Kernel:
    """Matérn 3/2, which follows a cliff better than smoother kernels do."""

    lengths: Floats  # For each column.
    variance: float
    noise: float

    def __call__(self, a: Floats, b: Floats) -> Floats:
        distances = _distances(a / self.lengths, b / self.lengths)
        return np.asarray(self.variance * (1 + distances) * np.exp(-distances))

    @classmethod
    def fitted(cls, data: Data, owners: Ints) -> Self:
        """Return the most probable kernel. Columns of one owner, a parameter, share a length."""
        scores, levels, parameters = data.standardized(), data.levels(), owners.max() + 1
        prior = np.log([*[_USUAL_LENGTH * math.sqrt(parameters)] * parameters, 1, _USUAL_NOISE])

        def loss_and_gradient(logs: Floats) -> tuple[float, Floats]:
            # Rasmussen and Williams (2006), equations 5.8 and 5.9, with a standard normal prior.
            points, (variance, noise) = data.points / np.exp(logs[owners]), np.exp(logs[-2:])
            distances = _distances(points, points)
            decay = variance * np.exp(-distances)
            signal = (1 + distances) * decay
            factor = _cholesky(signal + levels, noise)
            weights = linalg.cho_solve((factor, True), scores)
            inverse = linalg.lapack.dpotri(factor, lower=True)[0]
            slopes = inverse + np.tril(inverse, -1).T - np.outer(weights, weights)
            pulls = 3 * slopes * decay
            by_column = pulls.sum(axis=1) @ points**2 - (pulls @ points * points).sum(axis=0)
            gradient = [
                *np.bincount(owners, by_column),
                (slopes * signal).sum() / 2,
                noise * np.trace(slopes) / 2,
            ]
            loss = (scores @ weights + ((logs - prior) ** 2).sum()) / 2
            return loss + np.log(np.diag(factor)).sum(), gradient + logs - prior

        bounds = optimize.Bounds(prior - _FARTHEST, prior + _FARTHEST)
        logs = optimize.minimize(
            loss_and_gradient, prior, jac=True, bounds=bounds, options={"maxiter": 12}
        ).x
        return cls(np.exp(logs[owners]), *np.exp(logs[-2:]))


@dataclass(frozen=True, slots=True)
class Prediction:
    means: Floats
    covariance: Floats

    def errors_beside(self, place: int) -> Floats:
        """Return the standard error of each one's difference from the one at this place."""
        variances = np.diag(self.covariance)
        return np.asarray(
            np.sqrt((variances + variances[place] - 2 * self.covariance[place]).clip(0))
        )

    def errors(self) -> Floats:
        """Return the standard error of each one's difference from the mean of all."""
        shared = self.covariance.mean(axis=1)
        return np.asarray(np.sqrt((np.diag(self.covariance) - 2 * shared + shared.mean()).clip(0)))

    def draws(self, amount: int, widening: float, rng: np.random.Generator) -> Floats:
        """Return plausible truths, a row for each. Their spread is widened by a factor."""
        factor = _cholesky(self.covariance, 1e-6)
        return np.asarray(
            self.means + widening * (rng.normal(size=(amount, len(factor))) @ factor.T)
        )


class Posterior:
    def __init__(self, kernel: Kernel, data: Data) -> None:
        self._kernel, self._points = kernel, data.points
        signal = kernel(data.points, data.points)
        self._factor = _cholesky(signal + data.levels(), kernel.noise)
        self._weights = linalg.cho_solve((self._factor, True), data.standardized())
        self.means: Floats = signal @ self._weights  # At the trials.

    def at(self, points: Floats) -> Prediction:
        links = self._kernel(points, self._points)
        explained = linalg.solve_triangular(self._factor, links.T, lower=True)
        return Prediction(
            links @ self._weights, self._kernel(points, points) - explained.T @ explained
        )


def _distances(a: Floats, b: Floats) -> Floats:
    """Return them times the root of 3, as the kernel takes them."""
    squares = (a**2).sum(axis=1)[:, None] + (b**2).sum(axis=1) - 2 * a @ b.T
    return np.asarray(np.sqrt(3 * squares.clip(0)))


def _cholesky(covariance: Floats, noise: float) -> Floats:
    return np.asarray(linalg.cholesky(covariance + noise * np.eye(len(covariance)), lower=True))
