"""How far a study has come, whether it is running or stopped."""

import tomllib
from collections import Counter
from collections.abc import Collection, Sequence
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

from eet_bench.execution import slurm
from eet_bench.execution.shards import ShardStatus, shards_in
from eet_bench.model.json import unlisted
from eet_bench.model.layout import Layout
from eet_bench.model.progress import Position, Progress, TuningProgress
from eet_bench.store.folder import Folder, is_in_use
from eet_bench.store.record import read_record
from eet_bench.store.standing import standing_of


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
    tunings: Sequence[TuningProgress]
    trials: int = unlisted(int)  # Of each tuning.
    subject: str = unlisted(str)  # From whose side the reports speak, if not from A's.
    is_exploratory: bool = unlisted(bool)


def status(path: Path) -> Status:
    folder = Folder.existing(path)
    had, failures, seconds = Counter[tuple[str, str]](), Counter[str](), 0.0
    for run in folder.counted_runs():
        had[run.spec.algorithm, run.spec.problem] += 1
        seconds += run.result.seconds
        if run.result.failed:
            failures[run.result.status] += 1
    with closing(folder):
        runs, (progress, (least, most)) = had.total(), _progress(folder, had)
    shards, held = shards_in(folder), slurm.jobs_of(path)
    at_work = [x for x in shards if x.state == "running"]
    jobs = sum(x.jobs for x in at_work) or folder.manifest.get("jobs", 1)
    pace = seconds / max(runs, 1) / jobs
    return Status(
        state=_state(path, shards, held.values(), has_all_runs=progress.is_finished),
        slurm_jobs=held,
        question=progress.question,
        stage=progress.stage,
        runs=runs,
        failures=dict(failures),
        comparisons=progress.comparisons,
        runs_left=(least, most),
        seconds_left=(least * pace, most * pace),
        jobs=jobs,
        damaged=folder.damaged,
        shards=shards,
        tunings=progress.tunings,
        trials=progress.trials,
        subject="" if progress.question == "best" else _subject(folder, progress),
        is_exploratory=standing_of(folder.manifest).name == "exploratory",
    )


def _subject(folder: Folder, progress: Progress) -> str:
    stated = tomllib.loads(folder.manifest["resolved"]).get("report", {}).get("subject")
    pairs = dict.fromkeys((x.a, x.b) for x in progress.comparisons)
    return Layout(subject=stated).told_first(list(pairs))


def _progress(folder: Folder, had: Counter[tuple[str, str]]) -> tuple[Progress, tuple[int, int]]:
    record = None if folder.damaged else read_record(folder)
    if record and record["progress"]["is_finished"]:
        return Progress.from_json(record["progress"]), (0, 0)
    from eet_bench.folders.unfinished import replayed_progress  # It loads every procedure.

    return replayed_progress(folder, had)


def _state(
    path: Path, shards: Sequence[ShardStatus], jobs: Collection[str], *, has_all_runs: bool
) -> str:
    if "running" in (*jobs, *(x.state for x in shards)) or is_in_use(path):
        return "running"
    if "pending" in jobs:
        return "queued"
    awaits_finishing_pass = shards and not (path / "result.json").exists()
    return "finished" if has_all_runs and not awaits_finishing_pass else "stopped"
