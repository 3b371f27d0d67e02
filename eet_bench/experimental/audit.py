"""Signs that an algorithm's runs are not what they seem."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import chain, pairwise

from eet_bench.model.budget import Budget
from eet_bench.model.errors import StudyError
from eet_bench.model.notes import Amount, Note, on_problem
from eet_bench.model.procedures import Batch
from eet_bench.model.runs import RunResult, RunSpec

_UNUSED_BUDGET_THAT_MATTERS = 0.1
_WHAT_TO_CALL = "Only what it evaluates counts: call problem(x) on each new best solution x."
_LAPSES = {
    "returned": "{name} returned something better than all that it had evaluated, in {runs}. "
    + _WHAT_TO_CALL,
    "silent": "{name} evaluated nothing for long, and then too late to count, in {runs}. "
    + _WHAT_TO_CALL,
    "uncounted": "{name} ended with solutions that it had never evaluated, in {runs}. They are no "
    "part of its front: call problem(x) on each.",
    "unevaluated": "{name} never evaluated its problem in {runs}, so those results are its own "
    "word, and their cost was not counted. Call problem(x) on each solution x.",
}


class BrokenAlgorithmError(StudyError):
    def __init__(self, message: str, specs: Sequence[RunSpec] = (), cause: str = "") -> None:
        super().__init__(message)
        self.specs, self.cause = specs, cause


def require_some_result(batches: Sequence[Batch]) -> None:
    """Calling a broken algorithm "worse" would be a verdict on a bug. Each batch is one cell's."""
    broken = [x for x in batches if all(r.status in ("error", "crashed") for r in x.results)]
    if broken:
        first, runs = broken[0].specs[0], broken[0].results
        place = on_problem(first.problem)
        raise BrokenAlgorithmError(
            f"The first {len(runs)} runs of '{first.algorithm}'{place} all failed, so the study "
            f"has stopped.\n\n{runs[0].error.rstrip()}",
            [spec for batch in broken for spec in batch.specs],
            runs[0].cause,
        )


def audit(name: str, runs: Sequence[RunResult], budget: Budget) -> Iterator[Note]:
    yield from _of_independence(name, runs)
    yield from _of_the_referee(name, runs)
    yield from _of_the_budget(name, runs, budget)


def _of_independence(name: str, runs: Sequence[RunResult]) -> Iterator[Note]:
    finished = [run for run in runs if not run.failed]
    outcomes = ((run.value, run.violation, run.front) for run in finished)
    traces = (tuple(run.trace) for run in finished)  # Read only if the outcomes are the same.
    identical = all(one == other for one, other in chain(pairwise(outcomes), pairwise(traces)))
    has_outcomes = finished and (
        finished[0].value is not None or finished[0].front or finished[0].violation
    )
    if len(finished) > 2 and identical and has_outcomes and not finished[0].censored:
        yield Note(
            "identical_runs",
            "All {runs} runs of {name} are identical. If it ignores its seed, they are copies of "
            "one run, not independent evidence.",
            runs=Amount(len(finished)),
            name=name,
        )
    if leaks := next((run.leaks for run in runs if run.leaks), ""):
        yield Note(
            "leaks",
            "In a run of {name}, its code or the problem's changed the global {leaks}, which later "
            "runs in that process see. Unless that is only a cache or a count, results depend on "
            "the order of the runs, and on n_jobs.",
            name=name,
            leaks=leaks,
        )


def _of_the_referee(name: str, runs: Sequence[RunResult]) -> Iterator[Note]:
    for lapse, times in Counter(run.lapse for run in runs if run.lapse).items():
        yield Note(lapse, _LAPSES[lapse], name=name, runs=Amount(times, noun="run"))
    if any(run.refereed == "noisy" for run in runs):
        yield Note(
            "noisy",
            "The problem is noisy: one solution gives different values. A run is scored by the "
            "best value that it saw, and the best of many noisy values is flattering, most of all "
            "to an algorithm that evaluates much the same solution often.",
        )
    if any(run.refereed == "rough" for run in runs):
        yield Note(
            "rough",
            "A best solution that was evaluated again agreed with its value in only 5 to 9 digits, "
            "as with single precision or an inner solver. Smaller differences mean nothing here.",
        )


def _of_the_budget(name: str, runs: Sequence[RunResult], budget: Budget) -> Iterator[Note]:
    """Yield notes on runs that failed, or wasted their budget."""
    finished = [run for run in runs if not run.failed]
    if causes := Counter(run.cause for run in runs if run.failed):
        cause = causes.most_common(1)[0][0]
        yield Note("failure", "The commonest failure of {name}: {cause}", name=name, cause=cause)
    counted = [run for run in finished if run.evaluations is not None]
    if budget.evaluations and counted:
        shares = ((x.evaluations or 0) / (budget.on(x.instance).amount or 1) for x in counted)
        unused = 1 - sum(shares) / len(counted)
        if unused > _UNUSED_BUDGET_THAT_MATTERS:
            wording = "{name} stopped early and left {share} of its budget unused."
            yield Note("unused_budget", wording, name=name, share=Amount(unused, "percent"))
    if discarded := sum(run.discarded for run in runs):
        yield Note(
            "discarded",
            "{name} spent {evaluations} on solutions that were out of bounds, malformed or NaN. "
            "They used budget, but never count as a result.",
            name=name,
            evaluations=Amount(discarded, noun="evaluation"),
        )
