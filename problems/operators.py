"""A new mutation for pymoo's GA. Edit this file, and the variant's runs are made again."""

from typing import Any

import numpy as np
from pymoo.core.mutation import Mutation


class CauchyMutation(Mutation):  # type: ignore[misc]
    """Heavy-tailed steps: mostly small, and now and then far enough to leave a local optimum."""

    def __init__(self, scale: float = 0.05) -> None:
        super().__init__(prob=0.9)  # Per individual, as in the polynomial mutation it replaces.
        self.scale = scale

    def _do(self, problem: Any, X: np.ndarray, random_state: np.random.Generator, **_: Any) -> Any:
        mutated = random_state.random(X.shape) < 1 / problem.n_var
        steps = self.scale * (problem.xu - problem.xl) * random_state.standard_cauchy(X.shape)
        return np.clip(X + mutated * steps, problem.xl, problem.xu)
