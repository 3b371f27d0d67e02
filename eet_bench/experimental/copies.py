"""Which runs are copies of earlier ones? Under different seeds, those are no further evidence."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence

import numpy as np

from eet_bench.experimental.scored_problem import ScoredProblem
from eet_bench.model.runs import RunResult
from eet_bench.model.samples import Bools, Sample

_TELLING_TRACE = 3  # Improvements. Fewer may all belong to a start that has no randomness.


def copies_among(
    algorithm: str,
    results: Sequence[RunResult],
    sample: Sample,
    problem: ScoredProblem,
    uses_its_seed: Callable[[str], bool],
) -> Bools:
    """Mark the copies. An algorithm that varies on some problem may well be steady on another."""
    if algorithm not in problem.stochastic:
        return np.zeros(len(results), dtype=bool)
    copies = restated(results, sample, problem)
    return copies if copies.any() and not uses_its_seed(algorithm) else retraced(results, problem)


def retraced(results: Sequence[RunResult], problem: ScoredProblem) -> Bools:
    """Mark each run that evaluated just what an earlier one did."""
    copies = np.zeros(len(results), dtype=bool)
    alike: dict[Hashable, list[RunResult]] = defaultdict(list)
    for place, run in enumerate(results):
        if run.evaluations and not run.failed:
            # Earlier releases stored no path. Traces are read only where this is not enough.
            earlier = alike[run.instance, run.evaluations, run.path or (run.value, run.front)]
            copies[place] = any(_course(run) == _course(x) for x in earlier)
            if not copies[place]:
                earlier.append(run)
    repeats = list(_repeats(results)) if problem.budget.seconds else []
    if repeats and all(_are_alike_until_stopped(results[x], results[y]) for x, y in repeats):
        copies[[later for _, later in repeats]] = True
    return copies


def varies(results: Sequence[RunResult], sample: Sample) -> bool:
    """Say whether two runs on one instance reported different results."""
    outcomes = np.column_stack([sample.values, sample.censored]).tolist()
    return any(
        (results[x].value, outcomes[x]) != (results[y].value, outcomes[y])
        for x, y in _repeats(results)
    )


def restated(results: Sequence[RunResult], sample: Sample, problem: ScoredProblem) -> Bools:
    """Mark the copies among runs that report only their result, and so show no path.

    Different paths may well end in one value. So they are copies only if no result ever varies,
    and if that is not just a success, an error of 0 or the best known value each time.
    """
    copies = np.zeros(len(results), dtype=bool)
    if any(run.evaluations for run in results) or varies(results, sample):
        return copies
    later = [place for _, place in _repeats(results)]
    if any(_is_telling(results[place], problem) for place in later):
        copies[later] = True
    return copies


def ignores_its_seed(groups: Iterable[tuple[Sequence[RunResult], Sample, ScoredProblem]]) -> bool:
    """Say whether some runs are copies, and none shows randomness. A group has one setting."""
    has_copies = False
    for results, sample, problem in groups:
        if any(run.evaluations for run in results):
            copies = retraced(results, problem)
            if copies.sum() < len(list(_repeats(results))):
                return False
        elif varies(results, sample):
            return False
        else:
            copies = restated(results, sample, problem)
        has_copies |= bool(copies.any())
    return has_copies


def _repeats(results: Sequence[RunResult]) -> Iterator[tuple[int, int]]:
    """Yield the places of the first finished run on an instance, and of each later one."""
    first: dict[object, int] = {}
    for place, run in enumerate(results):
        if not run.failed and first.setdefault(run.instance, place) != place:
            yield first[run.instance], place


def _course(run: RunResult) -> tuple[object, ...]:
    return tuple(run.trace), tuple(run.solutions)


def _are_alike_until_stopped(one: RunResult, other: RunResult) -> bool:
    """A clock stops copies after different numbers of evaluations."""
    shared = min(one.evaluations or 0, other.evaluations or 0)
    ours, theirs = ([x for x in run.trace if x[0] <= shared] for run in (one, other))
    return ours == theirs and len(ours) >= _TELLING_TRACE


def _is_telling(run: RunResult, problem: ScoredProblem) -> bool:
    is_common = not run.value or isinstance(run.value, bool) or run.censored
    return not (is_common or problem.is_solved_by(run))
