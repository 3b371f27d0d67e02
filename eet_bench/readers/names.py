"""What columns and rows are usually called."""

import re


def key(name: str) -> str:
    return re.sub(r"[^a-z0-9#+]", "", name.lower())


def _words(text: str) -> set[str]:
    return set(text.split())


ALGORITHM = _words(
    "agent alg algid algname algo algorithm algorithmname algorithms approach config "
    "configuration heuristic method model optimiser optimizer optimizername solver variant"
)
PROBLEM = _words(
    "benchmark dataset env environment fid func funcid function functionid prob problem problemid "
    "functionname objfname problemname problems program task testfunction"
)
INSTANCE = _words("iid inst instance instanceid instances")
DIMENSION = _words("dim dimension dimensions nvar")
BUDGET = _words("budget maxevals maxevaluations maxfe maxfes")
DESCRIPTIVE = BUDGET | _words(
    "bestknown bks capacity cities constraints customers density edges fopt items jobs lb "
    "lowerbound machines nobj nodes objectives opt optimal optimum problemsize radius size ub "
    "upperbound variables vertices"
)
SYMBOLS = _words("d fe k m n")  # Of a problem's sizes, unless they are an algorithm's name.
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
EXPENSE = _words("budget cputime elapsed evals evaluations executiontime nfev runtime seconds time")
STATUS = _words(
    "crashed cv exit exitcode exitstatus failed feasible infeasible returncode status timedout "
    "valid violation"
)
CHECKPOINT = _words("epoch gen generation iter iteration step")
WAYS = _words("maximise maximize minimise minimize")
DIRECTION = WAYS | _words("direction sense")
PROGRESS = CHECKPOINT | _words("convergence curve history trace")
DERIVED = _words("diff difference ratio")
_HIGHER = _words(
    "acc accuracy auc coverage hv hypervolume profit recall return reward speedup success "
    "throughput"
)
_LOWER = _words("cost ep epsilon error gap gd igd igd+ loss makespan nhv regret sp spread")
_UNCLEAR = _words("fitness performance quality score solved")
SPREADS = _words("std stdev stddev sd deviation dev var variance iqr sem stderr")
MEANS = _words("mean avg ave average mittelwert moyenne")
EXTREMES = _words("min minimum max maximum best worst")
TALLIES = _words("rank ranks ranking wins losses ties p")
_STATISTICS = SPREADS | MEANS | EXTREMES | TALLIES
_STATISTICS |= _words("all median geomean total sum count overall summe")
_QUALIFIERS = _words(
    "st standard geometric arithmetic harmonic weighted of value values runs error errors time "
    "cost result results fitness friedman grand"
)
_NEUTRAL = _words("cpu final in last ms percent rate run s sec test train validation wall")


def words_in(name: str) -> list[str]:
    return re.findall(r"[a-z+]+|[0-9]+%?", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).lower())


def is_statistic(name: str) -> bool:
    """ "Std. Deviation" is one, but "Sum of squares" is a problem and "Min-Min" an algorithm."""
    if re.fullmatch(r"([-+=~\u2212\u2248wtl] ?/ ?){2}.", name.lower()):  # Wins, ties and losses.
        return True
    if sum(word in EXTREMES for word in words_in(name)) > 1:
        return False
    words = set(words_in(name))
    if words <= {"25%", "50%", "75%"} or words == {"p"}:
        return bool(words - {"p"})
    return bool(words & _STATISTICS) and words <= _STATISTICS | _QUALIFIERS


def is_run_label(name: str) -> bool:
    return bool(re.fullmatch(r"(run|seed|rep|trial|r|#)[ _.#-]*\d+", name.lower()))


def is_checkpoint(name: str) -> bool:
    """Such as "Iter50"."""
    return key(name)[-1:].isdigit() and key(name).rstrip("0123456789") in CHECKPOINT


def usual_direction(name: str) -> str | None:
    """ "maximize", "minimize", "unclear" for a name that is used both ways, or None."""
    words = {key(name), *words_in(name)}
    words |= {word.removesuffix("s") for word in words}
    words |= {"hv"} if "hypervolume" in key(name) else set()
    higher, lower = words & _HIGHER, words & (_LOWER | EXPENSE)
    if higher and (lower or words & {"difference", "diff"}):
        return "unclear"
    if higher or lower:
        return "maximize" if higher else "minimize"
    return "unclear" if words & _UNCLEAR else None


_SAYS = (
    r"\b({better})\b[a-z ]{{0,16}} better|\b{way}imi[sz]|\b(sense|direction|goal)\W+{way}|{arrow}"
)
_DENIES = re.compile(r"\b(max|min)(imi[sz]e)\W+(false|no|0)\b")


def stated_direction(text: str) -> str | None:
    """As in "higher is better", "a maximisation problem", "maximize: false" or an arrow."""
    text = _DENIES.sub(
        lambda x: {"max": "min", "min": "max"}[x[1]] + x[2], " ".join(text.lower().split())
    )
    higher = re.search(_SAYS.format(better="higher|larger|greater", way="max", arrow="↑"), text)
    lower = re.search(_SAYS.format(better="lower|smaller", way="min", arrow="↓"), text)
    return None if bool(higher) == bool(lower) else "maximize" if higher else "minimize"


def has_word(name: str, words: set[str]) -> bool:
    return not words.isdisjoint([key(name), *words_in(name)])


def direction_warning(name: str) -> str:
    """For when nobody has said which way is better, and lower is assumed."""
    if usual_direction(name) not in ("maximize", "unclear"):
        return ""
    return (
        f"Lower was taken to be better, though '{name}' is often maximised. If so here, give "
        "--maximize (in Python, maximize=True)."
    )


def compound_warning(name: str) -> str:
    """One word has implied a direction, which another may reverse, as in "cost saving"."""
    known = _HIGHER | _LOWER | EXPENSE | OUTCOME | _STATISTICS | _QUALIFIERS | _NEUTRAL
    unknown = [x for x in words_in(name) if {x, x.removesuffix("s")}.isdisjoint(known)]
    if not unknown or key(name) in known:
        return ""
    is_higher = usual_direction(name) == "maximize"
    taken, flag = ("Higher", "minimize") if is_higher else ("Lower", "maximize")
    return (
        f"{taken} was taken to be better, going by a part of the name '{name}'. If "
        f"'{unknown[0]}' reverses that, give --{flag}."
    )
