"""What columns and rows are usually called."""

import re


def key(name: str) -> str:
    return re.sub(r"[^a-z0-9#+]", "", name.lower())


ALGORITHM = {
    "algorithm",
    "algorithms",
    "alg",
    "algo",
    "algorithmname",
    "algname",
    "algid",
    "method",
    "solver",
}
ALGORITHM |= {
    "optimizer",
    "optimiser",
    "agent",
    "variant",
    "configuration",
    "config",
    "approach",
    "heuristic",
    "model",
}
PROBLEM = {
    "problem",
    "problems",
    "problemname",
    "problemid",
    "function",
    "functionid",
    "func",
    "funcid",
    "fid",
}
PROBLEM |= {"benchmark", "dataset", "task", "env", "environment", "prob", "testfunction", "program"}
INSTANCE = {"instance", "instances", "instanceid", "iid", "inst"}
DIMENSION = {"dimension", "dimensions", "dim", "nvar"}
RUN = {
    "run",
    "runs",
    "runid",
    "runno",
    "runnumber",
    "run#",
    "executionid",
    "execution",
    "rep",
    "repeat",
    "repetition",
}
RUN |= {"replicate", "replication", "trial", "fold"}
INDEX = RUN | {
    "seed",
    "seeds",
    "randomseed",
    "index",
    "idx",
    "id",
    "no",
    "nr",
    "#",
    "row",
    "unnamed0",
}
METRIC = {"metric", "metricname", "indicator", "indicatorname", "qualityindicator", "measure"}
VALUE = {"value", "values", "metricvalue", "indicatorvalue", "result", "results"}
OUTCOME = {
    "fitness",
    "bestfitness",
    "finalfitness",
    "score",
    "error",
    "finalerror",
    "cost",
    "objective",
    "best",
}
OUTCOME |= {"besty", "bestvalue", "finalvalue", "bestf", "y", "loss", "gap", "makespan", "success"}
EXPENSE = {
    "time",
    "seconds",
    "runtime",
    "cputime",
    "elapsed",
    "evaluations",
    "evals",
    "nfev",
    "budget",
}
CHECKPOINT = {"generation", "gen", "iteration", "iter", "epoch", "step"}

_HIGHER = {
    "hv",
    "hypervolume",
    "accuracy",
    "acc",
    "reward",
    "return",
    "auc",
    "profit",
    "throughput",
    "success",
}
_HIGHER |= {"speedup", "coverage", "recall"}
_LOWER = {
    "igd",
    "igd+",
    "gd",
    "ep",
    "epsilon",
    "nhv",
    "sp",
    "spread",
    "error",
    "loss",
    "cost",
    "gap",
    "regret",
    "makespan",
}
_UNCLEAR = {"fitness", "score", "quality", "performance"}
_STATISTIC = re.compile(
    r"(mean|avg|average|median|std|stdev|stddev|sd|standard deviation|std "
    r"dev|var|variance|min|minimum"
    r"|max|maximum|best|worst|total|sum|count|iqr|sem|\d\d%|mittelwert|summe|moyenne)"
    r"( (of )?(ranks?|values?|runs|errors?))?"
)


def is_statistic(name: str) -> bool:
    return bool(_STATISTIC.fullmatch(" ".join(re.sub(r"[.:_]", " ", name.lower()).split())))


def is_run_label(name: str) -> bool:
    return bool(re.fullmatch(r"(run|seed|rep|trial|r|#)[ _.#-]*\d+", name.lower()))


def usual_direction(name: str) -> str | None:
    """ "maximize", "minimize", "unclear" for a name that is used both ways, or None."""
    words = {key(name), *re.findall(r"[a-z+]+", name.lower())}
    higher, lower = words & _HIGHER, words & (_LOWER | EXPENSE)
    if higher and (lower or words & {"difference", "diff"}):
        return "unclear"
    if higher or lower:
        return "maximize" if higher else "minimize"
    return "unclear" if words & _UNCLEAR else None
