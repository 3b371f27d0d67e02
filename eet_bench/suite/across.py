"""Everything that is said of a suite as a whole."""

from collections import Counter, defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import product
from typing import Any, get_args

from eet_bench.core.comparison import ComparisonRecord
from eet_bench.core.verdict import Verdict
from eet_bench.model.curves import Curves
from eet_bench.model.deferred import Deferred
from eet_bench.model.json import to_json
from eet_bench.model.notes import Note, joined, listed
from eet_bench.model.numbers import count, p_text
from eet_bench.model.steps import Step
from eet_bench.suite import ranks as rank_tests
from eet_bench.suite.anytime import Anytime, Pair, anytime_of
from eet_bench.suite.cycles import Cycle, find_cycles, in_words
from eet_bench.suite.grid import Grid
from eet_bench.suite.improvement import Improvement, Profiles, improvements, profiles
from eet_bench.suite.means import Request
from eet_bench.suite.overall import Overall, problems_needed, with_new_problems
from eet_bench.suite.ranks import u_scores
from eet_bench.suite.summary import Summary, summarize_grid

_RUNS_FOR_RANKS = 5
MOST_PAIRS = 12  # That are followed over the budget, or drawn.


@dataclass(frozen=True, slots=True, kw_only=True)
class Suite:
    """A part is None where it does not apply, as ranks do not to a single problem."""

    overall: tuple[Overall, ...] | None = None
    conclusion: str = ""
    mean_ranks: dict[str, float] | None = None
    friedman: rank_tests.Omnibus | None = None
    iman_davenport: rank_tests.Omnibus | None = None
    critical_difference: float | None = None
    post_hoc: tuple[rank_tests.PostHoc, ...] | None = None
    improvement: tuple[Improvement, ...] | None = None
    profiles: Profiles | None = None
    summary: Summary | None = None
    tally: tuple[dict[str, str | int], ...] | None = None
    cycles: tuple[Cycle, ...] = ()
    warnings: tuple[str, ...] = ()
    trace: tuple[Step, ...] = ()
    # By (algorithm, problem).
    _ranks: dict[tuple[str, str], float] = field(default_factory=dict, repr=False, compare=False)
    _no_ranks: str = field(default="", repr=False, compare=False)  # Why reports leave them out.
    # These read every trace, which `eet status` and `eet.load` should not wait for.
    _anytime: Deferred[Anytime | None] | None = field(default=None, repr=False, compare=False)
    _u_score: Deferred[dict[str, float] | None] | None = field(
        default=None, repr=False, compare=False
    )
    _u_score_runs: tuple[int, ...] = field(default=(), repr=False, compare=False)

    @property
    def anytime(self) -> Anytime | None:
        """ERT, ECDF and AOCC, where the errors during the runs are known."""
        return self._anytime.value if self._anytime else None

    @property
    def u_score(self) -> dict[str, float] | None:
        """By algorithm: how often its runs beat those of all the others."""
        return self._u_score.value if self._u_score else None

    def to_dict(self) -> dict[str, Any]:
        data = to_json(self) | {"u_score": self.u_score, "anytime": to_json(self.anytime)}
        return {key: value for key, value in data.items() if value is not None}


def analyze_suite(
    whole: Grid,
    comparisons: Sequence[ComparisonRecord],
    verdicts: Sequence[Overall],
    pairs: Sequence[tuple[str, str]],
    request: Request,
    alpha: float,
    *,
    first_runs: int | None = None,
    same_units: bool = False,
    curves: Curves,
    tuned: bool = False,
) -> Suite | None:
    """`first_runs`, in an adaptive study, is how many runs every cell had whatever its results.

    If the runs are pooled over tunings, what would take them to be independent is left out.
    """
    cycles = cycles_among(comparisons)
    grid = whole.complete()
    functions = whole.families
    overall = with_new_problems(verdicts, functions, alpha, "Once tuned" if tuned else "Overall")
    measured = _with_field_measures(
        grid, curves, pairs, overall, alpha, first_runs, follow=not tuned
    )
    if len(grid.problems) < 2:
        bare = replace(
            measured,
            overall=overall or None,
            cycles=tuple(cycles),
            warnings=tuple(map(in_words, cycles)),
        )
        return bare if cycles or overall or measured._anytime else None
    steps, unstopped = [], grid
    if first_runs:
        whole = grid = grid.leveled()
        unstopped = grid.first(first_runs)
        reason = (
            "Since the number of runs depended on the results, ranks and means across problems use "
            "the same number of each algorithm's runs on a problem. Since stopping at a verdict "
            "overstates an effect, the probability of improvement uses only the first "
            f"{first_runs}."
        )
        steps.append(Step(node="suite.runs", choice="levelled", reason=reason))
    n, k = len(grid.problems), len(grid.algorithms)
    ranks = rank_tests.rank_table(grid, cycles)
    friedman, iman_davenport = rank_tests.friedman(ranks)
    differ = k == 2 or iman_davenport.p_value <= alpha
    post_hoc = rank_tests.post_hoc(grid, ranks, pairs, alpha, overall, same_units=same_units)
    wins = [(x.winner, x.b if x.winner == x.a else x.a) for x in post_hoc if x.winner]
    across = [cycle for cycle in find_cycles(wins, "") if cycle not in cycles]
    needed = problems_needed(len(pairs), alpha)
    distinct = n if same_units else len({functions.get(x, x) for x in grid.problems})
    if distinct < needed and not wins:
        some = count(n, "problem") + (f" of {count(distinct, 'function')}" if distinct < n else "")
        conclusion = (
            f"{some} are too few to conclude anything about problems in general: "
            f"even a clean sweep needs {needed}."
        )
    elif not (differ or wins):
        conclusion = (
            f"Across the {n} problems, the algorithms' ranks are not shown to differ "
            f"(Iman-Davenport p = {p_text(iman_davenport.p_value)})."
        )
    else:
        conclusion = _wins_in_words(wins, n)
    steps.append(
        Step(
            node="suite.test",
            choice="signed_rank" if same_units else "sign_flip",
            reason=f"Ranks are by each problem's {grid.average} run, and by delta where "
            "those tie or "
            "there are instances. Whether a pair differs on problems in general is decided by "
            + (
                "the signed-rank test, since the problems were said to share a unit"
                if same_units
                else "a sign-flip test of the problems' deltas, in which one function counts once"
            )
            + (", with Holm's correction." if len(pairs) > 1 else "."),
            evidence={"problems": n, "problems_needed": needed},
        )
    )
    has_runs = all(len(grid.cells[a, p]) > 1 for a in grid.algorithms for p in grid.problems)
    has_verdicts = has_runs and not any(x.estimate_only for x in comparisons)
    mean_ranks = dict(zip(grid.algorithms, ranks.mean(axis=0).tolist(), strict=True))
    return replace(
        measured,
        overall=overall or None,
        conclusion=conclusion,
        mean_ranks=mean_ranks,
        _no_ranks=_against_ranks(grid, mean_ranks, overall) if has_runs else "",
        friedman=friedman,
        iman_davenport=iman_davenport,
        critical_difference=rank_tests.critical_difference(n, k, alpha),
        post_hoc=tuple(post_hoc),
        improvement=tuple(improvements(unstopped, pairs, alpha))
        if has_runs and not tuned
        else None,
        profiles=profiles(grid),
        summary=summarize_grid(whole, request, alpha, cycles),
        tally=tuple(tally(comparisons)) if has_verdicts else None,
        cycles=(*cycles, *across),
        warnings=tuple(map(in_words, (*cycles, *across))),
        trace=tuple(steps),
        _ranks=dict(
            zip(product(grid.algorithms, grid.problems), ranks.T.ravel().tolist(), strict=True)
        ),
    )


def _against_ranks(grid: Grid, mean_ranks: Mapping[str, float], overall: Sequence[Overall]) -> str:
    """Return why the mean ranks would mislead, if they would."""
    for x in (x for x in overall if x.verdict in ("better", "worse")):
        winner, loser = (x.a, x.b) if x.verdict == "better" else (x.b, x.a)
        if mean_ranks[winner] > mean_ranks[loser]:
            wording = "they would put {loser} ahead of {winner}, against the overall verdict"
            return Note.of(wording, loser=loser, winner=winner)
    runs = min(len(grid.cells[x]) for x in product(grid.algorithms, grid.problems))
    return f"they would rest on {runs} runs a problem" if runs < _RUNS_FOR_RANKS else ""


def why_no_ranks(suite: Suite) -> str:
    return suite._no_ranks


def _with_field_measures(
    grid: Grid,
    curves: Curves,
    pairs: Sequence[tuple[str, str]],
    overall: Sequence[Overall],
    alpha: float,
    first_runs: int | None,
    *,
    follow: bool,
) -> Suite:
    fewest = min(
        map(len, (grid.cells[x] for x in product(grid.algorithms, grid.problems))), default=0
    )
    most = max(map(len, grid.cells.values()), default=0)
    runs = {(x.a, x.b): x.runs for x in overall}
    followed = [Pair(*x, runs.get(x, first_runs or most)) for x in pairs[:MOST_PAIRS] if follow]
    # A problem weighs in the U-score by its runs, which must not depend on its results.
    ranked = grid.first(fewest) if first_runs else grid.leveled()
    has_curves = any(grid.is_covered(curves, problem) for problem in grid.problems)
    anytime = partial(anytime_of, grid, curves, followed, alpha, leveled=bool(first_runs))
    return Suite(
        _anytime=Deferred(anytime) if has_curves else None,
        _u_score=Deferred(partial(u_scores, ranked, curves)) if fewest > 1 and pairs else None,
        _u_score_runs=tuple(map(len, ranked.cells.values())),
    )


def u_score_runs(suite: Suite) -> tuple[int, int]:
    """The fewest and the most runs of an algorithm that it counted on a problem."""
    return min(suite._u_score_runs), max(suite._u_score_runs)


def mean_rank(suite: Suite, algorithm: str, problems: Sequence[str]) -> float | None:
    """On those of these problems that every algorithm has a result on."""
    ranks = [suite._ranks[algorithm, x] for x in problems if (algorithm, x) in suite._ranks]
    return sum(ranks) / len(ranks) if ranks and not suite._no_ranks else None


def shown_best(verdicts: Sequence[ComparisonRecord | Overall], among: Collection[str]) -> str:
    """Return the one that is never beaten, and from which wins lead to all the others, if any."""
    wins = [(x.a, x.b) for x in verdicts if x.verdict == "better"]
    wins += [(x.b, x.a) for x in verdicts if x.verdict == "worse"]
    # Unless wins go round in a circle, that is so if all others are beaten by someone.
    unbeaten = set(among) - {loser for _, loser in wins}
    return unbeaten.pop() if len(unbeaten) == 1 and not find_cycles(wins, "") else ""


def cycles_among(comparisons: Sequence[ComparisonRecord]) -> list[Cycle]:
    wins: dict[str, list[tuple[str, str]]] = defaultdict(list)
    for x in comparisons:
        if x.verdict in ("better", "worse"):
            wins[x.problem].append((x.a, x.b) if x.verdict == "better" else (x.b, x.a))
    return [cycle for problem, found in wins.items() for cycle in find_cycles(found, problem)]


def tally(comparisons: Sequence[ComparisonRecord]) -> list[dict[str, str | int]]:
    counts: dict[tuple[str, str], Counter[str]] = defaultdict(Counter)
    for comparison in comparisons:
        counts[comparison.a, comparison.b][comparison.verdict] += 1
    return [
        {"a": a, "b": b, **{verdict: found[verdict] for verdict in get_args(Verdict)}}
        for (a, b), found in counts.items()
    ]


def _wins_in_words(wins: Sequence[tuple[str, str]], problems: int) -> str:
    beaten: dict[str, list[str]] = defaultdict(list)
    for winner, loser in wins:
        beaten[winner].append(loser)
    if not beaten:
        return f"Across the {problems} problems, no algorithm is shown to beat another."
    ordered = sorted(beaten.items(), key=lambda item: -len(item[1]))
    claims = (Note.of("{a} beats {b}", a=winner, b=listed(losers)) for winner, losers in ordered)
    return Note.of(
        "Across the {n} problems, {claims}.", n=problems, claims=joined(claims, "; ".join)
    )
