"""What columns and rows are usually called."""

import re
from collections.abc import Sequence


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
COUNTERS = CHECKPOINT | _words("evals evaluations fes nfe nfev")
WAYS = _words("maximise maximize minimise minimize")
DIRECTION = WAYS | _words("direction sense")
DERIVED = _words("diff difference ratio")
ROLES = ALGORITHM | PROBLEM | INSTANCE | DIMENSION | INDEX | METRIC
# Measures whose names mean one thing. Of any other, the user must say which way is better.
_HIGHER = _words("acc accuracy aocc hv hypervolume profit return reward speedup success throughput")
ERRORS = _words("error gap regret")
AMOUNTS = EXPENSE | _words("makespan memory par10 par2 timetotarget walltime")  # Never 0 or less.
_LOWER = ERRORS | AMOUNTS | _words("cost ep epsilon gd igd igd+ loss nhv sp spread tardiness")
# In a title or a file's name, these show that the values are some measure, and not a plain cost.
_SUGGESTIVE = _HIGHER | _words(
    "auc auroc coverage fitness ndcg performance psnr quality recall score sharpe solved ssim"
)
SPREADS = _words("std stdev stddev sd deviation dev var variance iqr sem stderr")
_EXTREMES = _words("min minimum max maximum best worst")
TALLIES = _words("rank ranks ranking wins losses ties p")
_STATISTICS = SPREADS | _EXTREMES | TALLIES | _words("mean avg ave average mittelwert moyenne")
_STATISTICS |= _words("all median geomean total sum count overall summe")
_QUALIFIERS = _words(
    "st standard geometric arithmetic harmonic weighted of value values runs error errors time "
    "cost result results fitness friedman grand"
)
_NEUTRAL = VALUE | _words(
    "average avg best clock cpu execution final in last mean median ms normalised normalized of "
    "percent rate relative run running s sec solve test total tour train validation wall weighted"
)


def words_in(name: str) -> list[str]:
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).lower()
    return re.findall(r"(?:[^\W\d_]|\+)+|[0-9]+%?", spaced)


def is_statistic(name: str) -> bool:
    """ "Std. Deviation" is one, but "Sum of squares" is a problem and "Min-Min" an algorithm."""
    if re.fullmatch(r"([-+=~\u2212\u2248wtl] ?/ ?){2}.", name.lower()):  # Wins, ties and losses.
        return True
    if sum(word in _EXTREMES for word in words_in(name)) > 1:
        return False
    words = set(words_in(name))
    if words <= {"25%", "50%", "75%"} or words == {"p"}:
        return bool(words - {"p"})
    return bool(words & _STATISTICS) and words <= _STATISTICS | _QUALIFIERS


def is_run_label(name: str) -> bool:
    return bool(re.fullmatch(r"(run|seed|rep|trial|r|#)[ _.#-]*\d+", name.lower()))


def counts_up(labels: Sequence[str]) -> bool:
    return any(list(labels) == [str(n + start) for n in range(len(labels))] for start in (0, 1))


def is_objective(name: str) -> bool:
    return bool(re.fullmatch(r"(f|obj|objective)\d+", key(name)))


def is_checkpoint(name: str) -> bool:
    """Such as "Iter50"."""
    return key(name)[-1:].isdigit() and key(name).rstrip("0123456789") in CHECKPOINT


def measure_in(name: str) -> str:
    """Return "error" of "Final errors on F1". It is empty for "value", which names no measure."""
    if key(name) in VALUE or is_checkpoint(name) or re.fullmatch(r"(column \d+)?", name):
        return ""
    name = re.split(r" *[(\[]| (?:on|after) ", name)[0] or name
    if name.startswith("-") or "/" in name:  # A sign or a quotient may turn the direction round.
        return name.lower()
    known = _HIGHER | _LOWER | _SUGGESTIVE
    words = [key(name)] if key(name) in known else words_in(name)
    words = [x.removesuffix("s") if x.removesuffix("s") in known else x for x in words]
    measure = " ".join(x for x in words if x not in _NEUTRAL)
    return measure or ("" if VALUE.intersection(words) else name.lower())


def usual_direction(name: str) -> str | None:
    """Return None unless the whole name says it: "cost saving" is no cost."""
    words = set(measure_in(name).split())
    if words and words <= _HIGHER:
        return "maximize"
    return "minimize" if words and words <= _LOWER else None


def is_measure(name: str) -> bool:
    return bool(usual_direction(name)) or measure_in(name) in _SUGGESTIVE | OUTCOME - {"best", "y"}


def suggests_a_measure(text: str) -> bool:
    return any(x in _SUGGESTIVE or x.removesuffix("s") in _SUGGESTIVE for x in words_in(text))


_SAYS = (
    r"\b({better})\b[a-z ]{{0,16}} better|\b{way}imi[sz]|\b(sense|direction|goal)\W+{way}|{arrow}"
)
_DENIES = re.compile(r"\b(max|min)(imi[sz]e)\W+(false|no|0)\b")


def stated_direction(text: str) -> str | None:
    """As in "higher is better", "a maximisation problem", "maximize: false" or an arrow."""
    text = " ".join(text.lower().split())
    text = _DENIES.sub(lambda x: {"max": "min", "min": "max"}[x[1]] + x[2], text)
    higher = re.search(_SAYS.format(better="higher|larger|greater", way="max", arrow="↑"), text)
    lower = re.search(_SAYS.format(better="lower|smaller", way="min", arrow="↓"), text)
    return None if bool(higher) == bool(lower) else "maximize" if higher else "minimize"


def has_word(name: str, words: set[str]) -> bool:
    return not words.isdisjoint([key(name), *words_in(name)])


def direction_of(
    quantity: str,
    titles: Sequence[str] = (),
    remarks: Sequence[str] = (),
    hints: Sequence[str] = (),
) -> tuple[bool | None, str]:
    """Return whether higher is better, and the words that say so.

    None with no words means plain values. None with words is a doubt about those. Where the values
    have no name, a title may be their name, but a hint, such as a file's name, only raises a doubt.
    """
    is_named = bool(measure_in(quantity))
    ways = {stated_direction(x): x for x in (*remarks, *titles, quantity)}
    if not stated_direction(quantity):  # "A maximisation problem" does not make errors good.
        ways |= {usual_direction(x): x for x in ([quantity] if is_named else titles)}
    said = {way: text.strip()[:60] for way, text in ways.items() if way}
    if said:
        return None if len(said) > 1 else "maximize" in said, "' and '".join(said.values())
    return None, quantity if is_named else next(filter(suggests_a_measure, [*titles, *hints]), "")
