def bowl(x):
    return float((x * x).sum())


def cone(x):
    return float(abs(x).sum())
