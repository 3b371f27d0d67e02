def spread():
    return 1.0
