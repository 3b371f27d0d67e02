"""How far a study has come, whether it is running or stopped."""

from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from eet_bench.core.comparison import ComparisonRecord
from eet_bench.core.recorder import Names
from eet_bench.execution import slurm
from eet_bench.execution.driver import UnfinishedError
from eet_bench.execution.shards import ShardStatus, shards_in
from eet_bench.experimental.best import Best
from eet_bench.model.steps import Step
from eet_bench.report.blocks import Block
from eet_bench.store.folder import is_in_use
from eet_bench.studies.plan import Plan
from eet_bench.studies.stored import StoredStudy


@dataclass(frozen=True, slots=True, kw_only=True)
class Position:
    a: str
    b: str
    problem: str
    verdict: str  # "open" until it is settled.
    runs: int
    delta: float | None


@dataclass(frozen=True, slots=True, kw_only=True)
class Status:
    state: str  # running, queued, stopped or finished
    question: str
    stage: str  # That of the comparisons: "default" in a tuning, and otherwise empty.
    runs: int
    failures: dict[str, int]  # By status.
    comparisons: list[Position]
    runs_left: tuple[int, int]  # The least and the most.
    seconds_left: tuple[float, float]
    jobs: int
    damaged: list[str]
    shards: list[ShardStatus]
    slurm_jobs: dict[str, str]  # The state of each that Slurm still holds.
    tunings: Sequence[object]
    _tunings_shown: list[Block]  # Private, to keep it out of the JSON.

    @property
    def tuning_blocks(self) -> list[Block]:
        return self._tunings_shown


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

    def end_race(self, best: Best) -> None:
        for name in best.remaining:
            verdict, place = "winner" if name == best.winner else "could be best", Names(name, "")
            self.positions[place] = replace(self.positions[place], verdict=verdict)

    def open_cells(self) -> set[tuple[str, str]]:
        return {
            (name, problem)
            for x in self.positions.values()
            if x.verdict == "open"
            for name in ([x.a] if self._races else [x.a, x.b])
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


def status(path: Path) -> Status:
    stored = StoredStudy.open(path)
    plan, board = stored.plan, _Board(stored.plan)
    had, failures, seconds = Counter[tuple[str, str]](), Counter[str](), 0.0
    for run in stored.current_runs():
        had[run.spec.algorithm, run.spec.problem] += 1
        seconds += run.result.seconds
        if run.result.failed:
            failures[run.result.status] += 1
    runs, least, most, has_all_runs = had.total(), 0, 0, True
    try:
        if (best := stored.replay().best) and plan.stopping.races:
            board.end_race(best)
    except UnfinishedError as error:
        has_all_runs = False
        to_last_looks = sum(max(plan.runs_on(x[1])[-1] - had[x], 0) for x in board.open_cells())
        least, most = plan.runs_left(runs, len(error.missing), to_last_looks)
    finally:
        stored.folder.close()
    shards, held = shards_in(stored.folder), slurm.jobs_of(path)
    at_work = [x for x in shards if x.state == "running"]
    jobs = sum(x.jobs for x in at_work) or stored.folder.manifest.get("jobs", 1)
    pace = seconds / max(runs, 1) / jobs
    return Status(
        state=_state(path, shards, held.values(), has_all_runs=has_all_runs),
        slurm_jobs=held,
        question="best" if plan.stopping.races else plan.stopping.question,
        stage="default" if "default" in plan.activities else "",
        runs=runs,
        failures=dict(failures),
        comparisons=list(board.positions.values()),
        runs_left=(least, most),
        seconds_left=(least * pace, most * pace),
        jobs=jobs,
        damaged=stored.folder.damaged,
        shards=shards,
        tunings=plan.progress(),
        _tunings_shown=list(plan.progress_blocks()),
    )


def _state(
    path: Path, shards: Sequence[ShardStatus], jobs: Collection[str], *, has_all_runs: bool
) -> str:
    if "running" in (*jobs, *(x.state for x in shards)) or is_in_use(path):
        return "running"
    if "pending" in jobs:
        return "queued"
    awaits_finishing_pass = shards and not (path / "result.json").exists()
    return "finished" if has_all_runs and not awaits_finishing_pass else "stopped"
