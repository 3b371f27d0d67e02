"""A study as its folder has it. Its decisions can be replayed, without the user's code."""

import json
from contextlib import closing, suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Self

from eet_bench.execution.driver import Driver, UnfinishedError
from eet_bench.model.errors import InputError
from eet_bench.model.layout import Layout
from eet_bench.report.findings import Findings
from eet_bench.report.run_tables import RunTables
from eet_bench.store.folder import Folder, write_text
from eet_bench.store.manifest import OWN_VALUES, RESOLVED
from eet_bench.store.runs import Stored
from eet_bench.store.standing import in_force
from eet_bench.studies.deterministic import representatives
from eet_bench.studies.history import analysis_changes, analysis_of, record_edits
from eet_bench.studies.kinds import plan_class
from eet_bench.studies.output import write_reports
from eet_bench.studies.plan import Plan
from eet_bench.studies.provenance import current_layout, with_history
from eet_bench.studies.results import facts_in, progress_of, record, recorded, runs_in
from eet_bench.studies.upgrade import earlier_result, upgrade, upgrade_in_memory

_NO_PLUGINS: dict[str, Any] = {
    "plugins": [],
    "overrides": {},
    "test": None,
    "effect": None,
    "spending": "pocock",
}
_NO_SCHEDULE = {"runs": None, "runs_per_instance": None, "schedule": "growing", "min_runs": None}


@dataclass(frozen=True, slots=True)
class StoredStudy:
    folder: Folder
    plan: Plan
    may_stop_early: bool = True  # The plan cannot tell, if it was opened for its runs alone.

    @classmethod
    def open(cls, path: Path, *, runs_only: bool = False) -> Self:
        return cls.of(Folder.existing(path), runs_only=runs_only)

    @classmethod
    def of(cls, folder: Folder, *, runs_only: bool = False) -> Self:
        """With `runs_only`, it takes no decision, and so needs none of the plug-ins that would."""
        upgrade_in_memory(folder)
        planning = plan_class(folder.manifest["kind"])
        keys = _NO_PLUGINS if runs_only else {}
        config, origin = planning.read_config(folder.path / RESOLVED, keys, "eet.load")
        may_stop_early = not (config.experiment.runs or config.experiment.runs_per_instance)
        if runs_only:
            experiment = config.experiment.model_copy(update=_NO_SCHEDULE)
            config = config.model_copy(update={"experiment": experiment})
        plan = planning(config, facts_in(folder), origin)
        plan.take_seeds_of(in_force(folder.manifest))
        plan.own_values.read(folder.path / OWN_VALUES)
        return cls(folder, plan, may_stop_early)

    def replay(self) -> Findings:
        driver = Driver(
            executor=None, folder=self.folder, representative=representatives(self.plan)
        )
        return driver.drive(self.plan.conduct(self.folder.manifest["title"]))

    def replayed(self) -> Findings:
        """Return what the stored runs give: in a tuning, the main answer once that is there."""
        with closing(self.folder):
            try:
                return self.replay()
            except UnfinishedError:
                if self.plan.interim is None:
                    raise
                return self.plan.interim

    def stored_result(self) -> Findings | None:
        """Return the result of the study as it is, whichever release judged it."""
        return recorded(self.folder) or earlier_result(self.folder)

    def findings(self) -> Findings:
        return self.completed(self.stored_result() or self.replayed())

    def completed(self, findings: Findings) -> Findings:
        """Return the findings with what only the folder knows."""
        manifest, edited = self.folder.manifest, dict[str, Any]()
        if findings.is_of_this_release and (edits := analysis_changes(self.plan, self.folder)):
            edited = {"changes": [*manifest["changes"], *edits], "analysis": analysis_of(self.plan)}
        tables = findings.tables or RunTables(self.runs, self.plan.scorings)
        return replace(with_history(findings, self.folder, edited), tables=tables)

    def write_outputs(self, jobs: int, study: str = "", layout: Layout | None = None) -> Findings:
        """Write the record if there is none, and then the reports."""
        upgrade(self.folder)
        if (findings := self.stored_result()) is None:
            findings = self.replayed()
            record_edits(self.folder, self.plan)
            self.record(findings)
        layout = layout or current_layout(self.folder, findings)
        return self.publish(replace(findings, layout=layout), jobs, study)

    def record(self, findings: Findings) -> None:
        plan, progress = self.plan, progress_of(findings)
        if plan.own_values.by_input:
            write_text(self.folder.path / OWN_VALUES, json.dumps(plan.own_values.by_input))
        is_finished = findings is not plan.interim
        record(self.folder, findings, plan.scorings, replace(progress, is_finished=is_finished))

    def publish(self, findings: Findings, jobs: int, study: str = "") -> Findings:
        """Write the reports and the products, and return the findings that they show."""
        findings, path = self.completed(findings), self.folder.path
        write_reports(findings, path, jobs, study)
        for name, text in self.plan.make_products(findings, path).items():
            # A config could not name Python objects, and one left from before would mislead.
            if name.endswith(".toml") and self.folder.manifest["from_objects"]:
                (path / name).unlink(missing_ok=True)
            else:
                write_text(path / name, text)
        return findings

    def runs(self) -> list[Stored]:
        return runs_in(self.folder)

    def tables(self) -> RunTables:
        """Return those of a study that may be unfinished."""
        if (findings := self.stored_result()) and findings.tables:
            return findings.tables
        with suppress(UnfinishedError, InputError):  # Then fronts have no scale, and so no value.
            Driver(executor=None, folder=self.folder).drive(self.plan.scored_problems())
        return RunTables(self.runs, self.plan.scorings)
