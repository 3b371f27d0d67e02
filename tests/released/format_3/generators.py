import math
import random
import time


def gauss(seed, mean=0.0):
    return random.gauss(mean, 1)


def flaky(seed, mean=0.0):
    return math.nan if seed % 7 == 0 else random.gauss(mean, 1)


def slow(seed, mean=0.0):
    time.sleep(0.05)
    return random.gauss(mean, 1)


def bowl(seed, x=0.9, y=0.0, base=0.0):
    return random.Random(f"{seed} {x} {y}").gauss(base + 6 * x * x + y, 0.5)


def recorder(seed, problem):
    rng = random.Random(seed)
    problem.record(restarts=seed % 5)
    while True:
        problem([rng.uniform(-5, 5) for _ in range(problem.n_var)])


def climber(seed, problem, step=0.7, greedy=True):
    rng = random.Random(seed)
    problem.record(restarts=seed % 3)
    x = [rng.uniform(-5, 5) for _ in range(problem.n_var)]
    value = problem(x)
    while True:
        y = [min(max(v + rng.gauss(0, step), -5), 5) for v in x]
        found = problem(y)
        if found < value or not greedy:
            x, value = y, found
