"""Signs that an algorithm's runs are not what they seem."""

from collections import Counter
from collections.abc import Iterator, Sequence

from eet_bench.model.budget import Budget
from eet_bench.model.errors import StudyError
from eet_bench.model.notes import Amount, Note, on_problem
from eet_bench.model.procedures import Batch
from eet_bench.model.runs import RunResult, RunSpec

_UNUSED_BUDGET_THAT_MATTERS = 0.1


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


def audit(name: str, runs: Sequence[RunResult], budget: Budget, copies: int = 0) -> Iterator[Note]:
    """Yield notes on runs that were copies, failed, or wasted their budget."""
    if copies:
        cure = (
            "" if any(run.evaluations for run in runs) else ", or give the optimum that it reaches"
        )
        yield Note(
            "copies",
            "{name} gave the same run under different seeds, so {runs} did not count. Draw its "
            "randomness from the seed. If it has none, say deterministic = true" + cure + ".",
            name=name,
            runs=Amount(copies, noun="run"),
        )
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
    if uncounted := sum(run.lapse == "uncounted" for run in runs):
        yield Note(
            "uncounted",
            "{name} ended with solutions that it had never evaluated, in {runs}. They are no part "
            "of its front: call problem(x) on each.",
            name=name,
            runs=Amount(uncounted, noun="run"),
        )
    if discarded := sum(run.discarded for run in runs):
        yield Note(
            "discarded",
            "{name} spent {evaluations} on solutions that were out of bounds, malformed or NaN. "
            "They used budget, but never count as a result.",
            name=name,
            evaluations=Amount(discarded, noun="evaluation"),
        )
