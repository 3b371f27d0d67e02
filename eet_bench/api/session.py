"""A checked study, and the wiring that carries it out."""

import os
from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from eet_bench.adapters.bench import Bench
from eet_bench.api.conducting import conduct
from eet_bench.api.output import write_reports
from eet_bench.api.records import close_record, open_record, with_record
from eet_bench.config.bench import load_bench
from eet_bench.config.designing import completed
from eet_bench.config.loading import load_config
from eet_bench.config.plan import Plan
from eet_bench.config.schema import StudyKind
from eet_bench.config.writing import designed_toml, tuned_toml
from eet_bench.generation.findings import DESIGNED
from eet_bench.generation.notation import python_file
from eet_bench.model.errors import InputError
from eet_bench.model.runs import RunResult, RunSpec
from eet_bench.report.findings import Findings
from eet_bench.runtime.driver import Driver
from eet_bench.runtime.executors import Executor, InProcess, Supervised
from eet_bench.runtime.folder import Folder, write_text
from eet_bench.runtime.supervision import Limits

PathLike = str | os.PathLike[str]

LOG = "runs.log"
_MOST_JOBS = 4096


class Watcher:
    """Is told how a study is going. The command line shows it; Python calls are silent."""

    def opened(self, folder: Folder) -> None: ...
    def asked(self, specs: Sequence[RunSpec], stored: int) -> None: ...
    def run_finished(self, spec: RunSpec, result: RunResult) -> None: ...
    def reporting(self) -> None: ...


@dataclass(frozen=True, slots=True)
class Session:
    title: str
    plan: Plan
    bench: Bench

    @classmethod
    def prepare(
        cls, kind: StudyKind, path: PathLike | None, keys: Mapping[str, Any], caller: str = ""
    ) -> "Session":
        """Finds all that is wrong with the input, and starts no run."""
        config, origin = load_config(path, keys, caller or f"eet.{kind}")
        config = completed(config, origin) if kind == "design" else config
        loaded = load_bench(config, origin, kind)
        plan = Plan(config, loaded.survey, origin, kind)
        if kind != "run":
            plan.effort()
            _refuse_overlap(plan, loaded.bench)
        if kind == "design":
            plan.proposer()
        return cls(Path(path).stem if path else "study", plan, loaded.bench)

    def executor(
        self, jobs: int, log: Path | None, *, isolate: bool, local: bool = False
    ) -> Executor:
        experiment = self.plan.config.experiment
        memory = None if experiment.memory is None else int(experiment.memory * 1e9)
        if memory and os.name != "posix":
            raise InputError("memory", "a limit cannot be set on this system.", "Remove it.")
        limits = Limits(timeout=experiment.timeout, memory=memory)
        if (dask := self.plan.config.dask) and not local:
            from eet_bench.runtime.cluster import OnCluster

            return OnCluster(
                self.bench,
                limits,
                log,
                address=dask.address,
                cluster=dask.cluster,
                workers=dask.workers or jobs,
                options=dask.options,
            )
        if jobs == 1 and limits == Limits() and not isolate:
            return InProcess(self.bench)
        return Supervised(self.bench, jobs, limits, log)

    def carry_out(
        self,
        out: PathLike | None,
        n_jobs: int,
        *,
        retry_failed: bool = False,
        watcher: Watcher | None = None,
    ) -> Findings:
        jobs, isolate, watcher = job_count(n_jobs), watcher is not None, watcher or Watcher()
        path, folder = None if out is None else Path(out), None

        def on_result(spec: RunSpec, result: RunResult) -> None:
            watcher.run_finished(spec, result)
            self.plan.policy.template.emit("run_finished", spec, result)

        with ExitStack() as stack:
            if path:
                folder = Folder.for_writing(path)
                stack.callback(folder.close)
                open_record(folder, self.plan, self.bench, self.title)
                folder.update(
                    jobs=(self.plan.config.dask and self.plan.config.dask.workers) or jobs
                )
                watcher.opened(folder)
            executor = self.executor(jobs, path and path / LOG, isolate=isolate)
            stack.callback(executor.close)
            driver = Driver(
                executor=executor,
                folder=folder,
                retry_failed=retry_failed,
                on_asked=watcher.asked,
                on_result=on_result,
            )
            findings = driver.drive(conduct(self.plan, self.title))
            executor.close()
            if folder:
                close_record(folder, self.plan, findings)
                watcher.reporting()
                findings = with_record(findings, self.plan, folder.manifest)
                write_outputs(findings, self.plan, folder, jobs)
        return findings


def write_outputs(findings: Findings, plan: Plan, folder: Folder, jobs: int) -> None:
    path = folder.path
    write_reports(findings, path, jobs)
    configs = {}
    if findings.tuning:
        best = {name: found.best_params for name, found in findings.tuning.algorithms.items()}
        configs["tuned.toml"] = tuned_toml(plan.config, plan.origin, path, best)
    if found := findings.designed:
        host = plan.config.algorithms[DESIGNED].use
        write_text(path / "designed.py", python_file(found.expression, host))
        configs["designed.toml"] = designed_toml(plan.config, plan.origin, path, found)
    for name, text in configs.items():
        # It could not name Python objects, and one left from before would mislead.
        if folder.manifest["from_objects"]:
            (path / name).unlink(missing_ok=True)
        else:
            write_text(path / name, text)


def job_count(n_jobs: int) -> int:
    """As in joblib, -1 is every core and -2 all but one. Under Slurm, of the allocation."""
    if not hasattr(n_jobs, "__index__") or n_jobs == 0 or n_jobs > _MOST_JOBS:
        fix = f"Give a whole number up to {_MOST_JOBS}, or -1 for every core."
        raise InputError("jobs", f"the number of workers cannot be {n_jobs!r}.", fix)
    if n_jobs > 0:
        return int(n_jobs)
    from joblib import cpu_count

    granted = os.environ.get("SLURM_CPUS_PER_TASK") or os.environ.get("SLURM_CPUS_ON_NODE", "")
    cores: int = min(int(granted), cpu_count()) if granted.isdecimal() else cpu_count()
    return max(cores + 1 + int(n_jobs), 1)


def _refuse_overlap(plan: Plan, bench: Bench) -> None:
    held_out = plan.held_out()
    seen = {
        instance: name
        for name in bench.problems
        if name not in held_out
        for instance in bench.instances(name) * bool(held_out)
    }
    for name in held_out:
        for instance in seen.keys() & bench.instances(name):
            what = (
                f"the held-out problem '{name}' overlaps the training problem '{seen[instance]}'."
            )
            raise InputError(plan.holdout_place, what, "Give it other instances or parameters.")
