"""How far a study has come that has no record yet, as a replay of its runs shows."""

from collections import Counter
from dataclasses import replace

from eet_bench.core.comparison import ComparisonRecord
from eet_bench.core.recorder import Names
from eet_bench.execution.driver import UnfinishedError
from eet_bench.model.progress import Position, Progress
from eet_bench.model.steps import Step
from eet_bench.store.folder import Folder
from eet_bench.studies.plan import Plan
from eet_bench.studies.results import progress_of
from eet_bench.studies.stored import StoredStudy


class _Board:
    """Where each open question stands, kept up to date by the events of a replay."""

    def __init__(self, plan: Plan) -> None:
        self._plan, self._problems = plan, plan.held_out() or list(plan.scorers)
        self._races = plan.stopping.races  # Then each algorithm has a position, against some rival.
        self._is_on_suite = self._races or plan.stopping.question == "overall"
        pairs = [(name, "") for name in plan.config.algorithms] if self._races else plan.pairs
        self.positions = {
            Names(a, b, p): Position(a=a, b=b, problem=p, verdict="open", runs=0, delta=None)
            for p in ([""] if self._is_on_suite else self._problems)
            for a, b in pairs
            if plan.facts.absent.isdisjoint({(a, p), (b, p)})
        }
        plan.events.on("look_taken", self._look_taken)
        plan.events.on("verdict", self._verdict)

    def open_cells(self) -> set[tuple[str, str]]:
        return {
            (name, problem)
            for x in self.positions.values()
            if x.verdict == "open"
            for name in ([x.a] if self._races else [x.a, x.b])
            if name not in self._plan.facts.published
            for problem in (self._problems if self._is_on_suite else [x.problem])
        } - self._plan.facts.absent

    def _place(self, names: Names) -> Names:
        return replace(names, b="") if self._races else names

    def _note(self, names: Names, verdict: str, runs: int, delta: float) -> None:
        self.positions[self._place(names)] = Position(
            a=names.a, b=names.b, problem=names.problem, verdict=verdict, runs=runs, delta=delta
        )

    def _look_taken(self, names: Names, step: Step) -> None:
        if self._place(names) in self.positions:
            seen = step.evidence
            verdict = seen["verdict"] if self._is_on_suite and step.choice == "stop" else "open"
            self._note(names, str(verdict), int(seen["runs"]), float(seen["delta"]))

    def _verdict(self, found: ComparisonRecord) -> None:
        if found.stage in (None, "default") and not self._is_on_suite:
            self._note(
                Names(found.a, found.b, found.problem), found.verdict, found.n_a, found.delta
            )


def replayed_progress(
    folder: Folder, had: Counter[tuple[str, str]]
) -> tuple[Progress, tuple[int, int]]:
    """Return it with the least and the most runs that are left. `had` counts each cell's runs."""
    stored = StoredStudy.of(folder)
    plan, board = stored.plan, _Board(stored.plan)
    try:
        earlier = stored.stored_result()
        if earlier and not earlier.is_of_this_release:
            return progress_of(earlier), (0, 0)
        return progress_of(stored.replay()), (0, 0)
    except UnfinishedError as error:
        to_last_looks = sum(max(plan.runs_on(x[1])[-1] - had[x], 0) for x in board.open_cells())
        left = plan.runs_left(had.total(), len(error.missing), to_last_looks)
    progress = Progress(
        question="best" if plan.stopping.races else plan.stopping.question,
        stage="default" if "default" in plan.activities else "",
        comparisons=list(board.positions.values()),
        tunings=plan.progress(),
        trials=plan.trials,
        is_finished=False,
    )
    return progress, left
