"""What columns and rows are usually called."""

import re


def key(name: str) -> str:
    return re.sub(r"[^a-z0-9#+]", "", name.lower())


def _words(text: str) -> set[str]:
    return set(text.split())


ALGORITHM = _words(
    "agent alg algid algname algo algorithm algorithmname algorithms approach config "
    "configuration heuristic method model optimiser optimizer solver variant"
)
PROBLEM = _words(
    "benchmark dataset env environment fid func funcid function functionid prob problem problemid "
    "problemname problems program task testfunction"
)
INSTANCE = _words("iid inst instance instanceid instances")
DIMENSION = _words("dim dimension dimensions nvar")
RUN = _words(
    "execution executionid fold rep repeat repetition replicate replication run run# runid runno "
    "runnumber runs trial"
)
INDEX = RUN | _words("# id idx index no nr randomseed row seed seeds unnamed0")
METRIC = _words("indicator indicatorname measure metric metricname qualityindicator")
VALUE = _words("indicatorvalue metricvalue result results value values")
OUTCOME = _words(
    "best bestf bestfitness bestvalue besty cost error finalerror finalfitness finalvalue fitness "
    "gap loss makespan objective score success y"
)
EXPENSE = _words("budget cputime elapsed evals evaluations nfev runtime seconds time")
CHECKPOINT = _words("epoch gen generation iter iteration step")
_HIGHER = _words(
    "acc accuracy auc coverage hv hypervolume profit recall return reward speedup success "
    "throughput"
)
_LOWER = _words("cost ep epsilon error gap gd igd igd+ loss makespan nhv regret sp spread")
_UNCLEAR = _words("fitness performance quality score")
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
