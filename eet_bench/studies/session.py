"""A checked study, and the wiring that carries it out."""

import os
from collections.abc import Mapping, Sequence
from contextlib import closing, suppress
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

from eet_bench.config.load_code import load_code
from eet_bench.config.schema import Config
from eet_bench.config.validation import Origin
from eet_bench.config.writing import resolved_toml
from eet_bench.execution import shards
from eet_bench.execution.clean_room import SHARED
from eet_bench.execution.driver import Driver
from eet_bench.execution.executors import Executor, InProcess, Supervised
from eet_bench.execution.loaded_code import LoadedCode
from eet_bench.execution.precautions import NO_PRECAUTIONS, Precautions
from eet_bench.execution.referee import Referee
from eet_bench.execution.supervision import Limits
from eet_bench.model.errors import InputError
from eet_bench.model.jobs import job_count
from eet_bench.model.numbers import count
from eet_bench.model.procedures import Procedure, Shard, results_of
from eet_bench.model.runs import DamagedRunError, RunResult, RunSpec
from eet_bench.report.findings import Findings
from eet_bench.report.run_tables import RunTables
from eet_bench.store.folder import Folder, PathLike
from eet_bench.store.journal import damage_in_words
from eet_bench.store.runs import Stored
from eet_bench.store.standing import in_force
from eet_bench.store.versions import Owner, Versions, nested, records_of
from eet_bench.studies.confirming import confirmation_for
from eet_bench.studies.driving import Driving
from eet_bench.studies.history import close_record, open_record
from eet_bench.studies.kinds import kind_for, plan_class
from eet_bench.studies.limits import require_size_to_load, require_size_to_run
from eet_bench.studies.plan import Plan
from eet_bench.studies.results import arranged, facts_in
from eet_bench.studies.stored import StoredStudy
from eet_bench.studies.upgrade import EARLIER, take_over_runs, upgrade
from eet_bench.usercode.identity import Identities, IdentityRecord

LOG = "runs.log"
_RUNS_TRIED = 5


@dataclass(frozen=True, slots=True)
class Session:
    title: str
    plan: Plan
    code: LoadedCode

    @classmethod
    def prepare(
        cls,
        kind: str,
        path: PathLike | None,
        keys: Mapping[str, Any],
        caller: str = "",
        copy: Path | None = None,
    ) -> "Session":
        """Finds all that is wrong with the input, and starts no run."""
        planning = plan_class(kind)
        config, origin = planning.read_config(
            path, keys, caller or f"eet.{kind}", copy, loads_objects=True
        )
        config = planning.completed(config, origin)
        _require_algorithms(config, origin, planning)
        require_size_to_load(config, origin, planning)
        if any(table.use for table in config.problems.values()):
            SHARED.warm_up(Referee.__module__)
        code, survey = load_code(config, origin)
        plan = planning(config, survey, origin)
        if config.algorithms.keys() - code.algorithms.keys():
            from eet_bench.studies.published import with_published  # pandas is slow to import.

            plan = planning(config, with_published(plan, code), origin)
        plan.check(code)
        require_size_to_run(plan)
        return cls(Path(path).stem if path else "study", plan, code)

    @property
    def limits(self) -> Limits:
        experiment = self.plan.config.experiment
        memory = None if experiment.memory is None else int(experiment.memory * 1e9)
        if memory and os.name != "posix":
            raise InputError("memory", "a limit cannot be set on this system.", "Remove it.")
        timed = any(
            x.is_clocked or (x.budget.seconds and self.plan.facts.uncounted)
            for scorers in self.plan.scorings
            for x in scorers.values()
        )
        return Limits(timeout=experiment.timeout, memory=memory, timed=timed)

    def executor(
        self,
        jobs: int,
        log: Path | None,
        *,
        isolate: bool,
        local: bool = False,
        precautions: Precautions = NO_PRECAUTIONS,
    ) -> Executor:
        limits = replace(self.limits, precautions=precautions)
        if (dask := self.plan.config.dask) and not local:
            from eet_bench.execution.cluster import OnCluster
            from eet_bench.execution.dask_setup import DaskSetup

            setup = DaskSetup(
                address=dask.address,
                cluster=dask.cluster,
                workers=dask.workers or jobs,
                options=dask.options,
                folder=log and log.parent,
            )
            return OnCluster(self.code, limits, log, setup, self._notice)
        if jobs == 1 and not (limits.timeout or limits.memory or isolate or precautions.isolated):
            return InProcess(self.code, precautions, log)
        return Supervised(self.code, jobs, limits, log)

    def run_all(
        self, specs: Sequence[RunSpec], jobs: int = 1, precautions: Precautions = NO_PRECAUTIONS
    ) -> list[RunResult]:
        """On this machine, apart from the study: they are neither stored nor counted."""
        executor = self.executor(jobs, None, isolate=True, local=True, precautions=precautions)
        with closing(executor):
            return Driver(executor=executor).drive(results_of(list(specs)))

    def referee(self) -> Referee:
        facts = self.plan.facts.problems
        return Referee({k: x for k, x in self.code.problems.items() if facts[k].counted})

    def versions(
        self, folder: Folder, identities: Identities, *, keep_runs: bool = False
    ) -> Versions:
        versions = Versions(folder, self._records(identities))
        if folder.manifest.get(EARLIER):
            config = resolved_toml(self.plan.config, self.plan.origin, None)
            take_over_runs(versions, config, None if keep_runs else self.run_all)
        return versions

    def carry_out(
        self,
        out: PathLike | None,
        n_jobs: int,
        *,
        retry_failed: bool = False,
        stored_before: int | None = None,
        keep_runs: bool = False,
        confirm: bool = False,
        isolate: bool = False,
    ) -> Findings:
        """With `isolate`, even a single job runs in a worker process.

        `stored_before` confines `retry_failed` to the store's files below that number.
        """
        plan, jobs, identities = self.plan, job_count(n_jobs), self.code.identities()
        if out is None and confirm:
            what = "only a folder knows which seeds have been used, and how often."
            raise InputError("confirm", what, "Give out=, here and while you explore.")
        if out is None:
            made = list[Stored]()
            plan.events.on("run_finished", lambda *run: made.append(Stored("", "", *run)))

            def conduct_afresh(_: Driver) -> Procedure[Findings]:
                made.clear()
                return plan.conduct(self.title)

            driving = self._driving(identities, jobs, None, isolate=isolate)
            findings = driving.in_memory(conduct_afresh)
            tables = RunTables(partial(arranged, made, plan.facts), plan.scorings)
            return replace(findings, tables=tables)
        with closing(Folder.for_writing(Path(out))) as folder:
            versions = self._open(folder, identities, jobs, keep_runs=keep_runs, confirm=confirm)
            self._withdraw_damaged(folder)
            plan.events.on("scales_fixed", lambda: folder.update(survey=plan.facts))

            def conduct(driver: Driver) -> Procedure[Findings]:
                driver.before_runs = partial(self._write_interim, folder, jobs, driver)
                return plan.conduct(self.title)

            driving = self._driving(identities, jobs, folder.path / LOG, isolate=isolate)
            findings = driving.in_folder(
                conduct,
                versions,
                keep_runs=keep_runs,
                retry_failed=retry_failed,
                stored_before=stored_before,
            )
            if any(x.objects for own in identities.values() for x in own.values()):
                versions.allow_for_own_runs(self._records(identities))
            close_record(folder, plan, findings)
            plan.events.emit("reporting")
            stored = StoredStudy(folder, plan)
            stored.record(findings)
            return stored.publish(findings, jobs)

    def carry_out_shard(
        self,
        shard: Shard,
        out: Path,
        n_jobs: int,
        *,
        retry_failed: bool = False,
        stored_before: int | None = None,
        keep_runs: bool = False,
        confirm: bool = False,
        isolate: bool = False,
    ) -> None:
        """Other shards may be at work in the same folder."""
        plan, jobs, identities = self.plan, job_count(n_jobs), self.code.identities()
        with closing(Folder.for_writing(out, shared=True)) as folder:
            versions = self._open(folder, identities, jobs, keep_runs=keep_runs, confirm=confirm)
            with shards.noting(folder, shard, jobs, plan.events):
                log = shards.place_of(out, shard, ".log")
                self._driving(identities, jobs, log, isolate=isolate).in_folder(
                    lambda _: plan.conduct_shard(shard),
                    versions,
                    keep_runs=keep_runs,
                    retry_failed=retry_failed,
                    stored_before=stored_before,
                    shards=shard.count,
                )
                folder.close()  # Its runs must be on the disk before it says that it has finished.

    def begin(self, out: Path) -> None:
        """Record the study in its folder, and make no run."""
        with closing(Folder.for_writing(out, shared=True)) as folder:
            self._open(folder, self.code.identities(), self.plan.config.slurm.cpus, keep_runs=False)

    def _records(self, identities: Identities) -> dict[Owner, IdentityRecord]:
        paired = bool(self.plan.config.experiment.paired)
        return records_of(identities, self.plan.seed, paired=paired)

    def _write_interim(self, folder: Folder, jobs: int, driver: Driver) -> None:
        """Once the main answer is there, and before any further run is made."""
        plan = self.plan
        if (findings := plan.interim) and driver.checks:
            driver.checks.conclude()
            study = StoredStudy(folder, plan)
            study.record(findings)
            study.publish(findings, jobs)
            plan.interim = None
            self._notice(
                f"The main answer is in {folder.path / 'report.html'}. The analysis of sensitivity "
                "follows, and changes no verdict. You may stop now; samples = 0 leaves it out."
            )

    def _notice(self, text: str) -> None:
        self.plan.events.emit("notice", text)

    def _driving(
        self, identities: Identities, jobs: int, log: Path | None, *, isolate: bool
    ) -> Driving:
        return Driving(
            plan=self.plan,
            code=self.code,
            identities=identities,
            referee=self.referee(),
            make_executor=lambda x: self.executor(jobs, log, isolate=isolate, precautions=x),
            jobs=jobs,
        )

    def _withdraw_damaged(self, folder: Folder) -> None:
        if keys := folder.store.with_damaged_details():
            folder.store.forget(keys)
            self._notice(
                f"The trace or the solution of {count(len(keys), 'run')} is damaged. What is "
                "needed is made again.",
            )

    def _choose_seeds(self, versions: Versions, *, confirm: bool) -> None:
        plan, before = self.plan, in_force(versions.folder.manifest)
        plan.take_seeds_of(chosen := confirmation_for(plan, versions, confirm=confirm))
        versions.now = {**versions.now, **self._records({})}
        if before and not chosen:
            versions.notices.append(
                "The study is not as it was when it was confirmed, so it is exploratory again. "
                "Undo "
                "the change to get the confirmation back."
            )

    def _require_scores(self, versions: Versions) -> None:
        """A misspelt measure is refused before the folder records it."""
        folder, hashes = versions.folder, nested({x: versions.hash_of(x) for x in versions.now})
        for run in folder.store.sample(_RUNS_TRIED):
            if result := folder.stored_under(run.spec, hashes):
                with suppress(DamagedRunError):
                    for scorers in self.plan.scorings:
                        scorers[run.spec.problem].unfloored([result])

    def _open(
        self,
        folder: Folder,
        identities: Identities,
        jobs: int,
        *,
        keep_runs: bool,
        confirm: bool = False,
    ) -> Versions:
        upgrade(folder)
        versions = self.versions(folder, identities, keep_runs=keep_runs)
        if keep_runs:
            versions.keep_runs()
        if folder.manifest:
            then, changed = (
                facts_in(folder).problems,
                versions.changed(),
            )
            same = {name: x for name, x in then.items() if ("problems", name) not in changed}
            self.plan.facts = self.plan.facts.with_fronts(same)
        self._require_scores(versions)
        self._choose_seeds(versions, confirm=confirm)
        dask = self.plan.config.dask
        open_record(versions, self.plan, self.title, (dask and dask.workers) or jobs)
        if folder.damaged:
            versions.notices.append(
                f"{damage_in_words(folder.damaged)} What is needed is made again."
            )
        for notice in versions.notices:
            self._notice(notice)
        return versions


def _require_algorithms(config: Config, origin: Origin, planning: type[Plan]) -> None:
    least, has = planning.least_algorithms, len(config.algorithms)
    if has < least:
        fix = (
            'Add a table such as [algorithms.ga] with use = "pymoo:GA". `eet init` writes an '
            "example."
        )
        if (meant := kind_for(config.model_fields_set)) != planning.kind and has:
            fix = f"Its tables suggest that this config is for `eet {meant}`."
        what = f"the study needs at least {least} under [algorithms], and has {has}."
        raise InputError(origin.name, what, fix)
