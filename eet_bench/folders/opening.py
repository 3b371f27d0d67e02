"""Opens a results folder. Only a study that has no current record is replayed."""

from dataclasses import replace
from pathlib import Path

from eet_bench.report.findings import Findings
from eet_bench.report.run_tables import RunTables
from eet_bench.store.folder import Folder
from eet_bench.store.journal import FORMAT
from eet_bench.studies.output import write_reports
from eet_bench.studies.provenance import current_layout, with_history
from eet_bench.studies.results import recorded


def findings_in(path: Path) -> Findings:
    if findings := _finished(Folder.existing(path)):
        return findings
    from eet_bench.studies.stored import StoredStudy  # It loads every procedure.

    return StoredStudy.open(path).findings()


def tables_in(path: Path) -> tuple[RunTables, list[str]]:
    """Return the tables of a study that may be unfinished, and the places of damaged runs."""
    folder = Folder.existing(path)
    if (findings := _finished(folder)) and findings.tables:
        return findings.tables, folder.store.damaged
    from eet_bench.studies.stored import StoredStudy

    return StoredStudy.open(path, runs_only=True).tables(), folder.store.damaged


def rebuild_reports(path: Path, jobs: int) -> Findings:
    folder = Folder.existing(path)
    if findings := _finished(folder):
        findings = replace(findings, layout=current_layout(folder, findings))
        write_reports(findings, path, jobs)
        return findings
    from eet_bench.studies.stored import StoredStudy

    return StoredStudy.open(path).write_outputs(jobs)


def _finished(folder: Folder) -> Findings | None:
    findings = recorded(folder) if folder.manifest["format"] == FORMAT else None
    return findings and with_history(findings, folder, {})
