"""An adaptive mutation for eet:lshade. A class gets a new object in each run."""

from typing import Any

import numpy as np


class PullOrNot:
    """Each donor heads for its guide or ignores it. The kind that succeeds more is used more."""

    def __init__(self, rate: float = 0.1) -> None:
        self.rate, self.success = rate, np.full(2, 0.5)

    def __call__(self, X: Any, rng: np.random.Generator, problem: Any, F: Any, guides: Any) -> Any:
        share = np.clip(self.success[1] / (self.success.sum() + 1e-12), 0.1, 0.9)
        self.pulled = rng.random(len(X)) < share
        pull = self.pulled[:, None] * (guides - X)
        return X + F * (pull + rng.permutation(X) - rng.permutation(X))

    def tell(self, gains: Any) -> None:
        """A gain above 0 means that the child of that row beat its parent."""
        for kind in np.unique(self.pulled).astype(int):
            now = np.mean(gains[self.pulled == kind] > 0)
            self.success[kind] += self.rate * (now - self.success[kind])
