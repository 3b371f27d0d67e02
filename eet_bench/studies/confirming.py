"""Which seeds a study runs on: those for exploring, or those of a confirmation."""

from contextlib import suppress
from statistics import median_high

from eet_bench.execution.driver import UnfinishedError
from eet_bench.model.errors import InputError
from eet_bench.store.folder import Folder
from eet_bench.store.standing import Confirmation, confirmations_in, version_of
from eet_bench.store.versions import Versions
from eet_bench.studies.history import analysis_of
from eet_bench.studies.plan import Plan
from eet_bench.studies.results import recorded
from eet_bench.studies.stored import StoredStudy

LEAST_RUNS = 10  # For a sound table, and for whether a difference carries to new problems.


def confirmation_for(plan: Plan, versions: Versions, *, confirm: bool) -> Confirmation | None:
    """Return that of this version of the study. If it has none and one is asked for, begin it."""
    manifest = versions.folder.manifest
    version = version_of(manifest | {"hashes": versions.hashes(), "analysis": analysis_of(plan)})
    earlier = confirmations_in(manifest)
    latest = next((x for x in reversed(earlier) if x.version == version), None)
    if latest or not confirm:
        return latest
    first_runs = _first_runs(versions.folder)
    changes = len(manifest.get("changes", ()))
    return Confirmation(
        number=len(earlier) + 1, version=version, first_runs=first_runs, changes_before=changes
    )


def _first_runs(folder: Folder) -> int:
    """Twice what a verdict took while exploring, where it stopped at the first chance it got."""
    settled = []
    if folder.manifest:
        with suppress(UnfinishedError, InputError):  # Its plug-ins may be gone.
            found = recorded(folder) or StoredStudy.of(folder).replay()
            overall = found.overall
            settled = [
                x.n_a for x in found.comparisons if x.verdict != "inconclusive" and not x.stage
            ]
            settled = settled or [x.runs for x in overall if x.verdict != "inconclusive"]
    return max(LEAST_RUNS, 2 * median_high(settled or [0]))
