"""Withdraws runs that the user distrusts, so that resuming makes them again."""

from collections.abc import Sequence
from contextlib import closing
from pathlib import Path

from eet_bench.folders.verifying import find_runs, name_of
from eet_bench.model.numbers import count, listing
from eet_bench.store.folder import Folder
from eet_bench.studies.stored import StoredStudy
from eet_bench.studies.upgrade import upgrade


def redo(path: Path, wanted: Sequence[str], reason: str) -> list[str]:
    """The names of the runs."""
    Folder.existing(path)
    with closing(Folder.for_writing(path)) as folder:
        upgrade(folder)
        stored = StoredStudy.of(Folder(path), runs_only=True)
        runs = list({run.key: run for run in find_runs(stored, wanted)}.values())
        names, failed = [name_of(run) for run in runs], sum(run.result.failed for run in runs)
        shown = names if len(names) <= 6 else [*names[:5], f"{len(names) - 5:,} others"]
        text = (
            f"On request, {count(len(runs), 'run')} had to be made again after being seen: "
            f"{listing(shown)}{f', of which {failed:,} had failed' if failed else ''}. "
            + (f"The reason given: {reason.rstrip('.')}. " if reason else "")
            + "If runs were chosen by their results, that can bias the verdicts."
        )
        # The record first: a kill in between must not hide the withdrawal.
        folder.update([{"node": "redo", "key": "runs", "text": text}])
        folder.store.forget(run.key for run in runs)
    return names
