"""A generator that a module keeps would start alike in every fresh process."""

import eet_bench as eet
from tests.support import write

CODE = """
    import numpy as np

    NOISE = np.random.default_rng(3)

    def noisy(x):
        return float(x @ x) + NOISE.normal(0, 5)

    def walk(seed, problem, steps):
        x = np.random.uniform(0.9, 1.1, 2)
        for _ in range(steps):
            problem(x)
        return x
"""
CONFIG = """
    budget = 20
    algorithms.a = { use = "code.py:walk", params.steps = 19 }
    algorithms.b = { use = "code.py:walk", params.steps = 1 }
    problems.p = { use = "code.py:noisy", bounds = [-5, 5], n_var = 2, noisy = true }
    experiment.runs = 12
"""


def test_each_run_has_noise_of_its_own(tmp_path):
    study = eet.run(write(tmp_path, {"study.toml": CONFIG, "code.py": CODE}))
    assert study.comparisons[0].verdict == "inconclusive"
    # The mean of 30 draws has a standard deviation of 0.91, and the solutions add only 0.16.
    assert study.runs().groupby("algorithm")["value"].std().min() > 0.5
