"""Everything that is said of a suite as a whole."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import product
from typing import Any, get_args

from eet_bench.core.comparison import ComparisonRecord
from eet_bench.core.verdict import Verdict
from eet_bench.model.curves import Curves
from eet_bench.model.deferred import Deferred
from eet_bench.model.json import to_json, unlisted
from eet_bench.model.steps import Step
from eet_bench.suite import ranks as rank_tests
from eet_bench.suite.anytime import Anytime, Pair, anytime_of
from eet_bench.suite.cycles import Cycle, find_cycles, in_words
from eet_bench.suite.grid import Grid
from eet_bench.suite.improvement import Improvement, Profiles, improvements, profiles
from eet_bench.suite.means import Request
from eet_bench.suite.overall import Overall, problems_needed, with_new_problems
from eet_bench.suite.ranks import speed_and_accuracy, u_scores
from eet_bench.suite.summary import Summary, summarize_grid

_RUNS_FOR_RANKS = 5
MOST_PAIRS = 12  # That are followed over the budget, or drawn.


@dataclass(frozen=True, slots=True, kw_only=True)
class Ranking:
    """What the mean ranks rest on."""

    ranks: dict[tuple[str, str], float] = field(default_factory=dict)  # By (algorithm, problem).
    problems: int = 0
    functions: int = 0  # The independent ones among them.
    needed: int = 0  # For a clean sweep to be significant.
    ranks_differ: bool = False
    # Mean ranks mislead if they rest on few runs, or put an overall winner behind its loser.
    too_few_runs: int = 0
    reversed_pair: tuple[str, str] | None = None

    @property
    def misleads(self) -> bool:
        return bool(self.too_few_runs or self.reversed_pair)


@dataclass(frozen=True, slots=True, kw_only=True)
class Suite:
    """A part is None where it does not apply, as ranks do not to a single problem."""

    overall: tuple[Overall, ...] | None = None
    conclusion: str = ""  # `report` fills it in.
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
    ranking: Ranking = unlisted(Ranking)
    # These read every trace, which a study without a report should not wait for.
    later_anytime: Deferred[Anytime | None] | None = unlisted(lambda: None)
    later_u_score: Deferred[dict[str, float] | None] | None = unlisted(lambda: None)
    later_cec2026: Deferred[dict[str, tuple[float, float]] | None] | None = unlisted(lambda: None)
    u_score_runs: tuple[int, int] = unlisted(lambda: (0, 0))  # The fewest and the most in a cell.

    @property
    def anytime(self) -> Anytime | None:
        """ERT, ECDF and AOCC, where the errors during the runs are known."""
        return self.later_anytime.value if self.later_anytime else None

    @property
    def u_score(self) -> dict[str, float] | None:
        """By algorithm: how often its runs beat those of all the others."""
        return self.later_u_score.value if self.later_u_score else None

    @property
    def cec2026(self) -> dict[str, tuple[float, float]] | None:
        """By algorithm: its points for speed and for accuracy, whose sum is that year's score."""
        return self.later_cec2026.value if self.later_cec2026 else None

    def to_dict(self) -> dict[str, Any]:
        data = to_json(self) | {"u_score": self.u_score, "anytime": to_json(self.anytime)}
        data["cec2026"] = to_json(self.cec2026)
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
    overall = with_new_problems(verdicts, functions, alpha, "tuned" if tuned else "")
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
        return bare if cycles or overall or measured.later_anytime else None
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
    post_hoc = rank_tests.post_hoc(grid, ranks, pairs, alpha, overall, same_units=same_units)
    wins = [(x.winner, x.b if x.winner == x.a else x.a) for x in post_hoc if x.winner]
    across = [cycle for cycle in find_cycles(wins, "") if cycle not in cycles]
    needed = problems_needed(len(pairs), alpha)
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
    cells = list(product(grid.algorithms, grid.problems))
    fewest = min(len(grid.cells[x]) for x in cells)
    has_runs = fewest > 1
    has_verdicts = has_runs and not any(x.estimate_only for x in comparisons)
    mean_ranks = dict(zip(grid.algorithms, ranks.mean(axis=0).tolist(), strict=True))
    return replace(
        measured,
        overall=overall or None,
        mean_ranks=mean_ranks,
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
        ranking=Ranking(
            ranks=dict(zip(cells, ranks.T.ravel().tolist(), strict=True)),
            problems=n,
            functions=n if same_units else len({functions.get(x, x) for x in grid.problems}),
            needed=needed,
            ranks_differ=k == 2 or iman_davenport.p_value <= alpha,
            too_few_runs=fewest if has_runs and fewest < _RUNS_FOR_RANKS else 0,
            reversed_pair=_reversed_pair(mean_ranks, overall) if has_runs else None,
        ),
    )


def _reversed_pair(
    mean_ranks: Mapping[str, float], overall: Sequence[Overall]
) -> tuple[str, str] | None:
    """Return an overall winner and its loser, if the mean ranks put them the other way round."""
    return next(((a, b) for a, b in wins_in(overall) if mean_ranks[a] > mean_ranks[b]), None)


def wins_in(verdicts: Iterable[ComparisonRecord | Overall]) -> list[tuple[str, str]]:
    """Return each winner with its loser."""
    decided = (x for x in verdicts if x.verdict in ("better", "worse"))
    return [(x.a, x.b) if x.verdict == "better" else (x.b, x.a) for x in decided]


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
    sizes = [len(x) for x in ranked.cells.values()]
    return Suite(
        later_anytime=Deferred(anytime) if has_curves else None,
        later_u_score=Deferred(partial(u_scores, ranked, curves)) if fewest > 1 and pairs else None,
        later_cec2026=Deferred(partial(speed_and_accuracy, ranked, curves)) if pairs else None,
        u_score_runs=(min(sizes, default=0), max(sizes, default=0)),
    )


def mean_rank(suite: Suite, algorithm: str, problems: Sequence[str]) -> float | None:
    """On those of these problems that every algorithm has a result on."""
    known = suite.ranking.ranks
    ranks = [known[algorithm, x] for x in problems if (algorithm, x) in known]
    return sum(ranks) / len(ranks) if ranks and not suite.ranking.misleads else None


def shown_best(verdicts: Sequence[ComparisonRecord | Overall], among: Collection[str]) -> str:
    """Return the one that is never beaten, and from which wins lead to all the others, if any."""
    wins = wins_in(verdicts)
    # Unless wins go round in a circle, that is so if all others are beaten by someone.
    unbeaten = set(among) - {loser for _, loser in wins}
    return unbeaten.pop() if len(unbeaten) == 1 and not find_cycles(wins, "") else ""


def cycles_among(comparisons: Sequence[ComparisonRecord]) -> list[Cycle]:
    wins: dict[str, list[tuple[str, str]]] = defaultdict(list)
    for x in comparisons:
        wins[x.problem] += wins_in([x])
    return [cycle for problem, found in wins.items() for cycle in find_cycles(found, problem)]


def tally(comparisons: Sequence[ComparisonRecord]) -> list[dict[str, str | int]]:
    counts: dict[tuple[str, str], Counter[str]] = defaultdict(Counter)
    for comparison in comparisons:
        counts[comparison.a, comparison.b][comparison.verdict] += 1
    return [
        {"a": a, "b": b, **{verdict: found[verdict] for verdict in get_args(Verdict)}}
        for (a, b), found in counts.items()
    ]
