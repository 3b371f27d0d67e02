"""Joins folders of one study. The inputs are only read."""

from collections.abc import Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

from eet_bench.config.schema import Config
from eet_bench.config.validation import Origin
from eet_bench.config.writing import place_from, resolved_toml
from eet_bench.execution.shards import ShardStatus, gather_notes, shards_in
from eet_bench.model.errors import InputError
from eet_bench.model.numbers import count, listing
from eet_bench.store.folder import Folder, holds_study, write_text
from eet_bench.store.journal import copy_journals, damage_in_words
from eet_bench.store.manifest import RESOLVED
from eet_bench.store.versions import by_owner
from eet_bench.studies.kinds import plan_class
from eet_bench.studies.upgrade import upgrade_in_memory
from eet_bench.usercode.identity import differences


@dataclass(frozen=True, slots=True, kw_only=True)
class Merged:
    kind: str
    runs: int
    shards: list[ShardStatus]
    warnings: list[str]


def merge(paths: Sequence[Path], out: Path) -> Merged:
    """`out` may already hold some of the same study, so a merge can be repeated."""
    for path in paths:
        if out.resolve().is_relative_to(path.resolve()):
            what = f"it would change {path}, which is one of the folders to be joined."
            raise InputError(f"--out {out}", what, "Name a new folder.")
    folders = [Folder.existing(path) for path in {x.resolve(): x for x in paths}.values()]
    every = [*folders, *([Folder.existing(out)] if holds_study(out) else [])]
    first = folders[0]
    for folder in every:
        upgrade_in_memory(folder)
        _require_same_study(first, folder)
    warnings = list(_warnings(every))
    # Only for the lock: what it knows of its folder is out of date once the files are there.
    with closing(Folder.for_writing(out)):
        for journal in ("history", "proposals", "runs"):
            copy_journals([folder.path / journal for folder in folders], out / journal)
        gather_notes(every, out)
        with closing(Folder(out)) as joined:
            _take_manifest(joined, every)
            runs = sum(1 for _ in joined.current_runs())
    return Merged(
        kind=first.manifest["kind"], runs=runs, shards=shards_in(joined), warnings=warnings
    )


def _config_of(folder: Folder) -> tuple[Config, Origin]:
    return plan_class(folder.manifest["kind"]).read_config(folder.path / RESOLVED, {}, "eet merge")


def _require_same_study(first: Folder, other: Folder) -> None:
    if other is not first and (found := list(_differences(first, other))):
        what = f"it holds a different study from {first.path}: {'; '.join(found[:5])}."
        fix = "Give folders that were made from the same config, code and libraries."
        raise InputError(str(other.path), what, fix)


def _differences(first: Folder, other: Folder) -> Iterator[str]:
    one, two = first.manifest, other.manifest
    if one["kind"] != two["kind"]:
        yield f"it is of `eet {two['kind']}`, not `eet {one['kind']}`"
        return
    for key, value in one["analysis"].items():
        if two["analysis"].get(key, value) != value:
            yield f"{key} is {two['analysis'][key]!r:.40}, not {value!r:.40}"
    hashes, records = (
        [by_owner(manifest[entry]) for manifest in (one, two)] for entry in ("hashes", "identities")
    )
    for owner in dict.fromkeys([*hashes[0], *hashes[1]]):
        name = owner[1] or "the study"
        if owner not in hashes[0] or owner not in hashes[1]:
            if owner[0] != "choices":
                yield f"only one has {name if owner[1] else 'problems'}"
        elif hashes[0][owner] != hashes[1][owner]:
            reasons = differences(records[0][owner], records[1][owner])
            yield f"for {name}, {listing(reasons) or 'only one kept earlier runs'}"
    table = plan_class(one["kind"]).table
    searches = [
        (
            manifest["proposers"],
            table and getattr(config, table),
            table and {name: (x.space, x.forbidden) for name, x in config.algorithms.items()},
        )
        for manifest, (config, _) in ((one, _config_of(first)), (two, _config_of(other)))
    ]
    if table and searches[0] != searches[1]:
        yield f"[{table}], a space or a sampler differs"


def _warnings(folders: Sequence[Folder]) -> Iterator[str]:
    seen: dict[str, int] = {}
    disputed = set[str]()
    for folder in folders:
        with closing(folder):
            for run in folder.current_runs():
                outcome = hash((run.result.status, run.result.value, run.result.front))
                if seen.setdefault(run.key, outcome) != outcome:
                    disputed.add(run.key)
        if folder.damaged:
            yield f"{folder.path}: {damage_in_words(folder.damaged)}"
    if disputed:
        yield (
            f"{count(len(disputed), 'run')} came out differently in two folders. The files' names "
            "decide which counts, not the results. `eet verify` shows whether runs repeat."
        )


def _take_manifest(joined: Folder, folders: Sequence[Folder]) -> None:
    """That of the first, with its paths as seen from the new folder, and everyone's history."""
    first = folders[0]
    entries = {key: x for key, x in first.manifest.items() if key != "changes"}
    entries["resolved"] = resolved_toml(*_config_of(first), joined.path)
    entries["aliases"] = {k: x for folder in folders for k, x in folder.manifest["aliases"].items()}
    if entries.get("config"):
        entries["config"] = place_from(joined.path, first.path / entries["config"])
    joined.update(**entries)
    write_text(joined.path / RESOLVED, entries["resolved"])
