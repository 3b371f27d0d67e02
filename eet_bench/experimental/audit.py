"""Signs that an algorithm's runs are not what they seem."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

from eet_bench.model.errors import StudyError
from eet_bench.model.numbers import count, percent
from eet_bench.model.runs import RunResult, RunSpec

_UNUSED_BUDGET_THAT_MATTERS = 0.1


class BrokenAlgorithmError(StudyError):
    def __init__(self, message: str, specs: Sequence[RunSpec] = ()) -> None:
        super().__init__(message)
        self.specs = specs


def require_some_result(specs: Sequence[RunSpec], results: Sequence[RunResult]) -> None:
    """Calling a broken algorithm "worse" would be a verdict on a bug."""
    cells: dict[tuple[str, str], list[RunResult]] = defaultdict(list)
    for spec, result in zip(specs, results, strict=True):
        cells[spec.algorithm, spec.problem].append(result)
    broken = [c for c, runs in cells.items() if all(r.status in ("error", "crashed") for r in runs)]
    if broken:
        (algorithm, problem), runs = broken[0], cells[broken[0]]
        raise BrokenAlgorithmError(
            f"The first {len(runs)} runs of '{algorithm}'{f' on {problem}' * bool(problem)} all "
            f"failed, so the study has stopped.\n\n{runs[0].error.rstrip()}",
            [spec for spec in specs if (spec.algorithm, spec.problem) in broken],
        )


def audit(name: str, runs: Sequence[RunResult], budget: int | None) -> Iterator[str]:
    finished = [run for run in runs if not run.failed]
    distinct = {(run.value, run.violation, run.trace, run.front) for run in finished}
    if len(finished) > 2 and len(distinct) == 1 and not finished[0].censored:
        yield (
            f"All {len(finished)} runs of {name} are identical. If it ignores its seed, they are "
            "copies of one run, not independent evidence."
        )
    if causes := Counter(run.cause for run in runs if run.failed):
        yield f"The commonest failure of {name}: {causes.most_common(1)[0][0]}"
    counted = [run.evaluations for run in finished if run.evaluations is not None]
    if budget and counted:
        unused = 1 - sum(counted) / (budget * len(counted))
        if unused > _UNUSED_BUDGET_THAT_MATTERS:
            yield f"{name} stopped early and left {percent(unused)} of its budget unused."
    if discarded := sum(run.discarded for run in runs):
        yield (
            f"{name} spent {count(discarded, 'evaluation')} on solutions that were out of bounds, "
            "malformed or NaN. They used budget, but never count as a result."
        )
