"""The final errors that CEC 2017's entrants published, at D = 10. CEC_FINALS names the file."""

import os
from collections.abc import Mapping
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd

from eet_bench.model.samples import Floats

_ROOT = Path(__file__).parents[1]


@cache
def entrants() -> dict[str, Floats]:
    """By entrant: a row of 51 final errors for each of the 29 functions."""
    path = os.environ.get("CEC_FINALS", _ROOT.parent / "shared/public/cec2017/finals_d10.csv")
    return {
        str(name): own.pivot(index="function", columns="run", values="error").to_numpy()
        for name, own in pd.read_csv(path).groupby("algorithm")
    }


def resampled(names: Mapping[str, str], seed: int) -> dict[str, Floats]:
    rng = np.random.default_rng(seed)
    return {
        name: np.take_along_axis(entrants()[source], rng.integers(51, size=(29, 100)), axis=1)
        for name, source in names.items()
    }


def true_deltas(a: str, b: str) -> Floats:
    return np.asarray(
        np.sign(entrants()[b][:, None, :] - entrants()[a][:, :, None]).mean(axis=(1, 2))
    )
