def sphere(x):
    return sum(v * v for v in x)


def ridge(x):
    return sum(abs(v) * (1 + i) for i, v in enumerate(x))


def two(x):
    return sphere(x), sphere([v - 1 for v in x])
