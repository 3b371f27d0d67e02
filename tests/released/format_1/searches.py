import random

import numpy as np
from helper import spread


def walk(seed, problem, step=0.2):
    rng = np.random.default_rng(seed)
    while True:
        problem(problem.xl + (problem.xu - problem.xl) * (0.5 + step * rng.uniform(-1, 1, problem.n_var)))


def jitter(X, rng, problem, scale=0.1):
    return X + scale * rng.normal(size=X.shape)


def shifted(seed, problem, by=0.0):
    return random.Random(f"{seed} {by}").gauss(by * problem.size, spread())
