def improvements(run):
    return len(run.trace)
