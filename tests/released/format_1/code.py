import random


def old(seed, x=0.0):
    return random.gauss(1 + x, 1)


def new(seed, x=0.0):
    if seed % 7 == 0:
        raise ValueError("one run in seven fails")
    return random.gauss(x - 1, 1)
