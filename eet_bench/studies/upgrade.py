"""Brings a folder of store format 1, 2 or 3 up to today's. Nothing else asks a folder's age.

A reader upgrades the manifest in memory. A writer stores the earlier result as a record, and then
adds one line to the history, so a kill at any moment leaves one format or the other.
"""

import json
import tomllib
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import closing
from pathlib import Path
from typing import Any

import numpy as np

from eet_bench.config.problems import ProblemReader
from eet_bench.config.schema import ProblemTable
from eet_bench.config.validation import Origin
from eet_bench.model.points import packed
from eet_bench.model.runs import RunResult, RunSpec, run_difference
from eet_bench.model.seeds import digest
from eet_bench.report.findings import Findings
from eet_bench.store.folder import Folder
from eet_bench.store.journal import FORMAT
from eet_bench.store.manifest import RESOLVED
from eet_bench.store.runs import Stored
from eet_bench.store.versions import STUDY, Owner, Versions, by_owner, nested, owners_of
from eet_bench.studies.earlier_results import findings_from
from eet_bench.studies.output import RESULT
from eet_bench.studies.results import progress_of, record

EARLIER = "earlier"  # The entry of the manifest with what resuming must still settle.
_RUNS_REPEATED = 5  # Of each algorithm on each problem.
Repeat = Callable[[Sequence[RunSpec]], list[RunResult]]


def upgrade(folder: Folder) -> None:
    if folder.manifest.get("format", FORMAT) == FORMAT:
        return
    upgrade_in_memory(folder)
    if (findings := earlier_result(folder)) and findings.tables:
        record(folder, findings, findings.tables.scorings, progress_of(findings))
    folder.update()


def earlier_result(folder: Folder) -> Findings | None:
    """Return what result.json holds, if the folder has no record yet and it is still current."""
    if folder.manifest["format"] == FORMAT:
        return None
    try:
        data = json.loads((folder.path / RESULT).read_bytes())
    except (OSError, ValueError):
        return None
    with closing(folder):
        return findings_from(data, folder)


def upgrade_in_memory(folder: Folder) -> None:
    manifest = folder.manifest
    if manifest["format"] == FORMAT or EARLIER in manifest:
        return
    resolved = (folder.path / RESOLVED).read_text("utf-8-sig")
    config, survey = tomllib.loads(manifest.get("resolved", resolved)), dict(manifest["survey"])
    conventions = survey.pop("conventions", None) or {"begun_earlier": False}
    survey.pop("begun_under", None)
    survey["problems"] = {k: _problem(x, config) for k, x in survey["problems"].items()}
    unknown: dict[Owner, Any] = {
        owner: {"definition": {}} for owner in by_owner(manifest["hashes"])
    }
    absent = {
        "identities": nested(unknown),
        "aliases": {},
        "config": "" if manifest["from_objects"] else RESOLVED,
        "resolved": resolved,
        "proposers": "",
    }
    manifest |= absent | manifest | {"survey": survey}
    experiment = config.get("experiment", {})
    manifest["analysis"] = {"average": experiment.get("average", "median")} | manifest["analysis"]
    if "runs" in experiment and manifest["format"] < 3:  # One analysis spends all of alpha.
        manifest["analysis"]["spending"] = experiment.get("spending", "open_ended")
    if retried := manifest.get("retried"):
        manifest["retried"] = 0
        manifest["changes"] = [*manifest["changes"], {"node": "retry", "count": retried}]
    manifest[EARLIER] = _to_settle(manifest, config, conventions)


def _problem(facts: Mapping[str, Any], config: Mapping[str, Any]) -> dict[str, Any]:
    """Format 1 has a front as a list, and of instances only whether there are several."""
    front, names = facts.get("front") or "", facts.get("instance_names", ())
    if facts["instances"] and not names:
        table = ProblemTable(**config["problems"][facts["table"]])
        reader = ProblemReader(facts["table"], table, Origin(RESOLVED, Path()), maximize=False)
        is_listed = isinstance(table.instance, list)
        names = (
            table.instance if is_listed else reader.numbers("instances", table.instances or "1-15")
        )
    front = front if isinstance(front, str) else packed(np.array(front))
    return {**facts, "front": front, "instance_names": list(names)}


def _to_settle(
    manifest: Mapping[str, Any], config: Mapping[str, Any], conventions: Mapping[str, bool]
) -> dict[str, Any]:
    owners, problems = by_owner(manifest["hashes"]), manifest["survey"]["problems"]
    has_old_plan = not all(conventions.values())
    has_fronts = any(x["n_obj"] > 1 for x in problems.values())
    # Instances were once taken in their listed order, or with one seed for all the algorithms.
    is_paired = config.get("experiment", {}).get("paired")
    is_shuffled = conventions.get("shuffles_instances", manifest["format"] > 1)
    has_same_seeds = is_shuffled and (is_paired or conventions.get("seeds_apart_on_instances"))
    outdated = [k for k, x in problems.items() if x["instances"] and not has_same_seeds]
    # Their hashes were made in another way, or our defaults for many objectives have changed.
    has_other_hashes = manifest["format"] == 1 or (
        manifest["format"] == 2 and manifest["from_objects"]
    )
    unproven = list(owners) if has_other_hashes else []
    if has_old_plan and has_fronts:
        unproven = list(dict.fromkeys([*unproven, *(x for x in owners if x[0] == "algorithms")]))
    return {
        "plan_differs": has_old_plan and bool(manifest["kind"] != "run" or outdated),
        "outdated": outdated,
        "unproven": [list(x) for x in unproven if x[0] != "problems" or x[1] not in outdated],
        "refuted": [],
        "hashes": manifest["hashes"],
        "resolved": manifest["resolved"],
    }


def take_over_runs(versions: Versions, resolved: str, repeat: Repeat | None) -> None:
    """Let today's identities keep the runs that an earlier release filed, if some of them repeat.

    Without `repeat`, the user vouches for them.
    """
    folder, earlier = versions.folder, versions.folder.manifest[EARLIER]
    filed, configs = (
        by_owner(earlier["hashes"]),
        [*map(tomllib.loads, (earlier["resolved"], resolved))],
    )
    unproven = [(group, name) for group, name in earlier["unproven"]]
    candidates = [
        x
        for x in unproven
        if x in versions.now
        and _definition(x, configs[0], folder) == _definition(x, configs[1], folder)
        and (not repeat or versions.own_hash(x) not in earlier["refuted"])
    ]
    refuted = set(_refuted(versions, candidates, unproven, repeat)) if repeat else set()
    proven = [x for x in candidates if x not in refuted]
    versions.aliases |= {versions.own_hash(x): filed[x] for x in proven}
    outdated = [("problems", x) for x in earlier["outdated"]] if folder.writable else []
    for owner in (x for x in (*refuted, *outdated) if x in versions.now):
        if versions.hash_of(owner) == filed[owner]:
            versions.aliases[versions.own_hash(owner)] = digest(filed[owner], EARLIER)
    if not folder.writable:
        return
    if proven and repeat:
        versions.notices.append(
            "The runs of an earlier release are kept wherever a sample of them repeats. "
            "`eet verify --all` checks them all."
        )
    text = "An earlier release began this study under another plan, and its results had been seen."
    changes = [{"node": "redo", "key": "plan", "text": text}] if earlier["plan_differs"] else []
    if proven and not repeat:
        text = "The runs of an earlier release were kept on request (--keep-runs), and not tried."
        changes.append({"node": "keep_runs", "key": "runs", "text": text})
    left = [x for x in unproven if x not in proven]
    refusals = [*earlier["refuted"], *map(versions.own_hash, refuted)]
    rest = {"plan_differs": False, "outdated": [], "unproven": left, "refuted": refusals}
    folder.update(changes, aliases=versions.aliases, earlier=earlier | rest if left else {})


def _definition(owner: Owner, config: Mapping[str, Any], folder: Folder) -> object:
    group, name = owner
    if owner == STUDY:
        return config.get("seed"), bool(config.get("experiment", {}).get("paired"))
    if group != "problems":
        return config.get("algorithms", {}).get(name)
    table = folder.manifest["survey"]["problems"].get(name, {}).get("table")
    return config.get("budget"), config.get("problems", {}).get(table)


def _refuted(
    versions: Versions, candidates: Sequence[Owner], unproven: Sequence[Owner], repeat: Repeat
) -> Iterator[Owner]:
    """Yield those whose stored runs do not repeat."""
    hashes = versions.folder.manifest[EARLIER]["hashes"]
    filed, cells = by_owner(hashes), defaultdict[tuple[str, str], list[Stored]](list)
    same = {x for x in versions.now if x not in unproven and versions.hash_of(x) == filed.get(x)}
    for run in versions.folder.runs_under(hashes):
        owners = set(owners_of(run.spec))
        if owners <= same.union(candidates) and not (owners <= same or run.result.failed):
            cells[run.spec.algorithm, run.spec.problem].append(run)
    tried = [x for runs in cells.values() for x in runs[:: -(-len(runs) // _RUNS_REPEATED)]]
    again = repeat([x.spec for x in tried]) if tried else []
    failed = {
        (run.spec.algorithm, run.spec.problem)
        for run, result in zip(tried, again, strict=True)
        if run_difference(run.result, result, exactly=False)
    }
    for algorithm, problem in failed:
        fails_for_all = all(cell in failed for cell in cells if cell[1] == problem)
        is_suspect = fails_for_all or ("algorithms", algorithm) not in candidates
        if is_suspect and ("problems", problem) in candidates:
            yield "problems", problem
        else:
            yield "algorithms", algorithm
