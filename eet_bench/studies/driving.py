"""Drives a study under the checks of its runs, and begins again if they call for precautions."""

from collections.abc import Callable
from contextlib import closing
from dataclasses import dataclass
from typing import TypeVar

from eet_bench.execution.checks import RunChecks, require_unspoilt
from eet_bench.execution.driver import Driver
from eet_bench.execution.executors import Executor, InProcess
from eet_bench.execution.independence import remembering_shared_files
from eet_bench.execution.loaded_code import LoadedCode
from eet_bench.execution.precautions import NO_PRECAUTIONS, Precautions, RemakeError
from eet_bench.execution.referee import Referee
from eet_bench.execution.source_watch import SourceWatch
from eet_bench.model.procedures import Procedure, results_of
from eet_bench.store.versions import Versions, users_among
from eet_bench.studies.deterministic import representatives
from eet_bench.studies.plan import Plan
from eet_bench.studies.staleness import SAMPLE, Staleness
from eet_bench.usercode.identity import Identities

T = TypeVar("T")
_ANOTHER_MACHINE = (
    "because they may be from a machine that rounds otherwise (`eet redo` withdraws them)"
)


@dataclass(frozen=True, slots=True, kw_only=True)
class Driving:
    plan: Plan
    code: LoadedCode
    identities: Identities
    referee: Referee
    make_executor: Callable[[Precautions], Executor]
    jobs: int

    def in_memory(self, conduct: Callable[[Driver], Procedure[T]]) -> T:
        return self._drive(conduct, NO_PRECAUTIONS, lambda driver: None)

    def in_folder(
        self,
        conduct: Callable[[Driver], Procedure[T]],
        versions: Versions,
        *,
        keep_runs: bool,
        retry_failed: bool,
        stored_before: int | None,
        shards: int = 0,
    ) -> T:
        folder, drivers = versions.folder, list[Driver]()
        retry_before = (stored_before or folder.store.next_number) if retry_failed else 0

        def resume(driver: Driver) -> None:
            assert driver.checks is not None
            if not drivers:
                self._try_stored_runs(versions, driver, shards or 1, keep_runs=keep_runs)
            drivers.append(driver)
            driver.folder, driver.retry_before = folder, retry_before
            is_vouched_for = keep_runs or bool(folder.manifest.get("vouched_before"))
            is_checked = folder.manifest.get("checked") == len(folder.store)
            driver.checks.trusts_stored = is_vouched_for or is_checked

        current = (x for x in folder.store.sample(SAMPLE) if x.source == folder.source(x.spec))
        precautions = Precautions.shown_by((x.spec, x.result) for x in current)
        with remembering_shared_files(folder.path):
            outcome = self._drive(conduct, precautions, resume)
        if not shards and folder.manifest.get("checked") != len(folder.store):
            folder.update(checked=len(folder.store))
        return outcome

    def _drive(
        self,
        conduct: Callable[[Driver], Procedure[T]],
        precautions: Precautions,
        prepare: Callable[[Driver], None],
    ) -> T:
        plan, steps = self.plan, list(self.plan.steps)
        parts = [*self.identities["algorithms"].items(), *self.identities["choices"].items()]
        require_unspoilt(self.code, {name for name, x in parts if x.objects})
        while True:
            with closing(self.make_executor(precautions)) as executor:
                checks = RunChecks(
                    code=self.code,
                    scorers=plan.scorers,
                    referee=self.referee,
                    precautions=precautions,
                    users={name for name, x in parts if x.is_users},
                    jobs=self.jobs,
                    in_process=isinstance(executor, InProcess),
                    is_local=not plan.config.dask,
                )
                sources = SourceWatch(self.identities)
                driver = Driver(
                    executor=executor,
                    sources=sources,
                    checks=checks,
                    representative=representatives(plan),
                    events=plan.events,
                )
                prepare(driver)
                try:
                    return driver.drive(conduct(driver))
                except RemakeError as error:
                    plan.events.emit("notice", str(error))
                    precautions |= error.precautions
                    plan.steps, plan.interim = list(steps), None

    def _try_stored_runs(
        self, opened: Versions, driver: Driver, shards: int, *, keep_runs: bool
    ) -> None:
        """Treat as changed whatever no longer gives its stored runs."""
        versions, apart = Versions(opened.folder, opened.now), Driver(executor=driver.executor)
        staleness = Staleness(
            versions=versions,
            code=self.code,
            users=users_among(self.identities),
            referee=self.referee,
            make=lambda spec: apart.drive(results_of([spec]))[0],
            shards=shards,
        )
        found = staleness.find()
        if found and keep_runs:
            versions.keep_despite(found, "on request (--keep-runs)")
        elif certain := {owner: x for owner, x in found.items() if x.is_certain}:
            versions.supersede(certain)
        if doubtful := {owner: x for owner, x in found.items() if not (x.is_certain or keep_runs)}:
            versions.keep_despite(doubtful, _ANOTHER_MACHINE)
        for notice in (*staleness.notices, *versions.notices):
            self.plan.events.emit("notice", notice)
