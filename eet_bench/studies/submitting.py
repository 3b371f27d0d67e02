"""A study as Slurm jobs: one, or an array of shards and a job that finishes it."""

import math
import shlex
import sys
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from eet_bench.execution import shards, slurm
from eet_bench.execution.driver import Driver, UnfinishedError
from eet_bench.model.errors import InputError, StudyError
from eet_bench.model.numbers import count, duration, from_to, number
from eet_bench.model.procedures import Shard
from eet_bench.model.seeds import digest
from eet_bench.store.folder import holds_study, make_folder, write_bytes
from eet_bench.store.journal import Journal
from eet_bench.studies.session import Session


@dataclass(frozen=True)
class Submission:
    session: Session
    config: Path
    folder: Path
    flags: Sequence[str]  # For the study's command.
    retry_failed: bool
    array: Shard | None  # Its last shard.

    def check(self) -> None:
        plan = self.session.plan
        require_time_to_work(self.session)
        if self.array and plan.config.dask:
            what = "each task of the array would start a Dask cluster of its own."
            raise InputError("--array", what, "Remove [dask], or leave --array out.")
        if self.array and not self._has_work(self.array):
            plan.events.emit(
                "notice",
                f"Shard {self.array} will have nothing to do, since the study has fewer parts than "
                "that. docs/clusters.md says how studies are split.",
            )

    def scripts(self) -> list[str]:
        """The array's, if there is one, and then that of the job that ends the study."""
        plan, folder = self.session.plan, self.folder.absolute()
        table = plan.config.slurm
        command = [sys.executable, "-P", "-m", "eet_bench", plan.kind, str(self.config.absolute())]
        command += ["--out", str(folder), *self.flags, "--requeue"]
        command += [f"--as-submitted={self._copy.absolute()}"]
        if self.retry_failed:  # Once only, however many jobs and attempts share the flag.
            command += ["--retry-failed", f"--stored-before={Journal(folder / 'runs').next_number}"]
        job = slurm.BatchJob(
            name=self.session.title,
            folder=folder,
            resources={
                "cpus-per-task": table.cpus,
                "time": table.time,
                "mem": table.memory,
                "partition": table.partition,
                "account": table.account,
            },
            warning=table.warning,
            options=table.options,
            setup=table.setup,
        )
        if self.array is None:
            return [job.script(command)]
        stated = [f"--shard-runs={self.array.runs}"] if self.array.runs else []
        return [job.script([*command, *stated], self.array.count), job.script(command)]

    def submit(self, scripts: Sequence[str]) -> list[str]:
        """The jobs' numbers."""
        slurm.require_sbatch()
        make_folder(self.folder)
        write_bytes(self._copy, self._text)
        if not holds_study(self.folder):  # So that `status` works while the jobs wait.
            self.session.begin(self.folder)
        if self.array is None:
            return [slurm.submit(scripts[0], self.folder)]
        shards.expect(self.folder, self.array.count)
        array = slurm.submit(scripts[0], self.folder)
        try:
            # However the tasks end: it makes the runs of any that was cancelled.
            return [array, slurm.submit(scripts[1], self.folder, f"--dependency=afterany:{array}")]
        except StudyError as error:
            raise StudyError(
                f"The array was submitted as job {array}, but not the job that finishes the study. "
                f"{error}\nOnce the array has ended, run: eet submit "
                f"{shlex.quote(str(self.folder))}"
            ) from error

    def cost(self, seconds_per_run: float, is_lower_bound: bool) -> str:
        """Return what the runs will take, beside what the jobs ask for."""
        plan = self.session.plan.at_pace(seconds_per_run)
        table, tasks = plan.config.slurm, self.array.count if self.array else 1
        least, most = (n * seconds_per_run / 3600 for n in plan.runs_between())
        hours = from_to(number(least, 2), number(most, 2))
        text = f"The study takes {'at least' if is_lower_bound else 'about'} {hours} core-hours."
        if not (seconds := slurm.seconds_in(str(table.time))):
            return text
        asked = tasks * table.cpus * seconds / 3600
        jobs = f"{count(tasks, 'job')} of {count(table.cpus, 'core')} for {duration(seconds)}"
        requeues = math.ceil(most / asked) - 1
        again = f", so it may be requeued {count(requeues, 'time')}" if most > asked else ""
        return f"{text} It asks for {number(asked, 2)}: {jobs}{again}."

    @cached_property
    def _text(self) -> bytes:
        return self.config.read_bytes()

    @property
    def _copy(self) -> Path:
        """Of the config, which may be edited while the jobs wait."""
        return (
            self.folder / slurm.SUBMITTED / f"{digest(self._text.hex())[:12]}{self.config.suffix}"
        )

    def _has_work(self, shard: Shard) -> bool:
        """It also finds out whether the study can be split at all."""
        with suppress(UnfinishedError):
            Driver(executor=None).drive(self.session.plan.conduct_shard(shard))
            return False
        return True


def require_time_to_work(session: Session) -> None:
    table = session.plan.config.slurm
    if (seconds := slurm.seconds_in(str(table.time))) and seconds <= table.warning:
        what = (
            f"time = {table.time!r} is {seconds} s, and the job is told to stop {table.warning} s "
            "before its end, which leaves no time to work."
        )
        fix = 'Raise time ("2:00" is two minutes, and "2:00:00" two hours), or lower warning.'
        raise InputError(session.plan.origin.at("slurm"), what, fix)
