"""What a study notes in its manifest, so that it can be replayed, verified and audited."""

import os
import shlex
import tomllib
from collections.abc import Iterator
from contextlib import closing
from dataclasses import replace
from pathlib import Path
from typing import Any

from eet_bench.config.loading import read_toml
from eet_bench.config.policy import spending_of
from eet_bench.config.schema import ExperimentTable, ReportTable
from eet_bench.config.validation import Origin, validated
from eet_bench.config.writing import holds_objects, place_from, resolved_toml
from eet_bench.model.errors import InputError
from eet_bench.model.json import to_json
from eet_bench.model.layout import Layout
from eet_bench.model.numbers import count
from eet_bench.model.seeds import digest
from eet_bench.model.steps import Step
from eet_bench.optimizers.builtin.names import BUILT_IN
from eet_bench.report.findings import RULES, Findings
from eet_bench.store.folder import Folder, write_text
from eet_bench.store.manifest import RESOLVED, Manifest
from eet_bench.store.provenance import arithmetic, environment, git_commit, version_of
from eet_bench.store.standing import (
    Confirmation,
    confirmations_in,
    could_bias,
    is_harmless,
    standing_of,
)
from eet_bench.store.versions import Versions
from eet_bench.studies.plan import Plan
from eet_bench.usercode.identity import identify

_OF_RUNS = ("keep_runs", "retry")
_HARMLESS = {"memory", "small_sample", "effect"}  # These cannot change a conclusion.


def analysis_of(plan: Plan) -> dict[str, Any]:
    config = plan.config
    analysis = {key: value for key, value in config.experiment if key not in _HARMLESS}
    analysis |= {
        "spending": spending_of(config.experiment),
        "seed": config.seed,
        "baseline": config.baseline,
        "budget": config.model_dump(include={"budget"}, exclude_none=True).get("budget"),
    }
    analysis |= {f"the code of the measure {k}": x for k, x in plan.facts.own_measures.items()}
    analysis |= {f"the family of {k}": x.family for k, x in config.problems.items() if x.family}
    for name, table in config.problems.items():
        given = (x.front for x in plan.facts.problems.values() if x.table == name)
        if table.reference_front:
            analysis[f"the reference front of {name}"] = digest(*given)[:12]
    analysis |= {f"summary.{key}": value for key, value in config.summary}
    found: dict[str, Any] = to_json(analysis | plan.choices())
    return found


def analysis_changes(plan: Plan, folder: Folder) -> list[dict[str, object]]:
    now, seen = analysis_of(plan), len(folder.store) if folder.manifest else 0
    # A key that the folder does not have is newer than it, and so was at its default.
    # But format 1 left `average` out, whatever it was.
    unnoted = {"average"} - folder.manifest.get("analysis", {}).keys()
    defaults = {key: to_json(x) for key, x in ExperimentTable() if key in now}
    defaults |= {
        key: None for key in now if key.startswith(("the family of", "the reference front of"))
    }
    before = defaults | folder.manifest.get("analysis", {})
    return [
        {"key": key, "from": old, "to": now[key], "runs": seen}
        | ({"harmless": True} if is_harmless(key, before, now) else {})
        for key, old in before.items()
        if seen and key not in unnoted and now.get(key, old) != old
    ]


def open_record(versions: Versions, plan: Plan, title: str, jobs: int) -> None:
    folder, config = versions.folder, plan.config
    changes, source = analysis_changes(plan, folder), _config_place(plan, folder)
    if source == RESOLVED:  # The same study, whatever it was first called.
        source, title = folder.manifest.get("config", source), folder.manifest.get("title", title)
    if replaced := _replaced_study(folder, source, title):
        changes.insert(0, {"node": "change", "key": "config", "text": replaced[0]})
        versions.notices.append(" ".join(replaced))
    proposers = [identify({"use": x}).record()["code"] for x in plan.own_proposers()]
    elsewhere = ["Dask's workers"] if config.dask else []
    versions.commit(
        changes,
        kind=plan.kind,
        title=title,
        config=source,
        from_objects=holds_objects(config),
        rules=RULES,
        survey=plan.facts,
        analysis=analysis_of(plan),
        resolved=(text := resolved_toml(config, plan.origin, folder.path)),
        proposers=digest(proposers) if proposers else "",
        winners={},
        confirming=plan.confirmation and plan.confirmation.number,
        confirmations=_with_confirmation(folder, plan.confirmation),
        retried=folder.manifest.get("retried", 0),
        provenance=environment(_libraries(versions, plan))
        | {"git commit": git_commit(plan.origin.folder)},
        jobs=jobs,
        machines=sorted({*folder.manifest.get("machines", ()), arithmetic(), *elsewhere}),
        machines_from=folder.manifest.get("machines_from", folder.store.next_number),
    )
    write_text(folder.path / RESOLVED, text)


def _libraries(versions: Versions, plan: Plan) -> dict[str, str]:
    used = {name: version_of(name) for name in plan.libraries()}
    for identity in versions.now.values():
        used |= identity.get("libraries", {})
    return {name: x for name, x in sorted(used.items()) if name not in BUILT_IN.libraries}


def rerunnable_kind(path: Path) -> str:
    """Of the study in a folder, if its resolved.toml is enough to run it."""
    if not (manifest := Manifest(path).entries):
        fix = "Name a config file, or the folder of a study."
        raise InputError(str(path), "it is a folder that holds no study.", fix)
    if manifest["from_objects"]:
        what = "this study was given Python objects, which its folder cannot bring back."
        raise InputError(str(path), what, "Name them in a config instead, as 'file.py:name'.")
    return str(manifest["kind"])


def close_record(folder: Folder, plan: Plan, findings: Findings) -> None:
    finished = plan.confirmation and replace(plan.confirmation, finished=True)
    confirmations = _with_confirmation(folder, finished)
    folder.update(winners=plan.winners(findings), superseded={}, confirmations=confirmations)


def _with_confirmation(folder: Folder, confirmation: Confirmation | None) -> list[Confirmation]:
    every = *confirmations_in(folder.manifest), *filter(None, [confirmation])
    return list({x.number: x for x in every}.values())


def record_edits(folder: Folder, plan: Plan) -> None:
    """Of resolved.toml, so that undoing one does not hide it."""
    if folder.manifest["format"] > 1 and (changes := analysis_changes(plan, folder)):
        with closing(folder):
            folder.update(changes, analysis=analysis_of(plan))


def current_layout(folder: Folder, plan: Plan) -> Layout:
    """By [report] in the study's own config as it is now, unless resolved.toml's was edited."""
    source = folder.path / folder.manifest.get("config", "")
    as_run = tomllib.loads(folder.manifest.get("resolved", "")).get("report", {})
    if not source.is_file() or plan.config.report != ReportTable(**as_run):
        return plan.layout
    try:
        keys = read_toml(source).get("report", {})
    except InputError:  # It may be in the middle of an edit for another study.
        return plan.layout
    origin = Origin(os.path.normpath(source), source.parent, is_file=True)
    table = validated(ReportTable, keys, origin, "report")
    return plan.layout_under(table, origin)


def _config_place(plan: Plan, folder: Folder) -> str:
    """From the results folder, so that the two can be moved together. Empty for a Python call."""
    if not plan.origin.is_file:
        return ""
    return place_from(folder.path, Path(plan.origin.name))


def _replaced_study(folder: Folder, source: str, title: str) -> tuple[str, str] | None:
    """What happened, and how to undo it."""
    before = folder.manifest
    if not len(folder.store) or "title" not in before:
        return None
    place = before.get("config", f"{before['title']}.toml")  # Format 1 kept only the title.
    has_moved = not (folder.path / place).is_file() if place else False
    if place == source or (before["title"] == title and has_moved):
        return None
    if not place:
        return (
            "This folder held the study of a Python call.",
            "Its runs are kept: the same call brings it back.",
        )
    shown = os.path.normpath(folder.path / place) if "config" in before else place
    command = shlex.join(["eet", before["kind"], shown, "--out", str(folder.path)])
    return (
        f"This folder held the study of {Path(place).name}, which another config replaced.",
        f"Its runs are kept. To get it back: {command}",
    )


def with_record(findings: Findings, plan: Plan, folder: Folder) -> Findings:
    manifest, confirmation = folder.manifest, plan.confirmation
    confirming = f", the number of its confirmation ({confirmation.number})" if confirmation else ""
    provenance = manifest["provenance"] | {
        "seeds": f"Each run's is a hash of the study's seed ({plan.config.seed}){confirming}, its "
        "stage, its algorithm unless runs are paired, its problem and its number. `eet export` "
        "lists them."
    }
    for group in ("algorithms", "problems"):
        provenance |= {
            f"source of {name}": x for name, x in manifest["hashes"][group].items() if name
        }
    # These differ only if resolved.toml was edited.
    changes = [*manifest["changes"], *(edits := analysis_changes(plan, folder))]
    standing = standing_of(
        manifest | {"changes": changes} | ({"analysis": analysis_of(plan)} if edits else {})
    )
    steps = list(_history(changes, manifest["retried"]))
    # Those that the standing does not cover. Exploring leaves no mark on a confirmation's runs.
    since = changes[confirmation.changes_before :] if confirmation else changes
    cautions = [
        x.reason
        for x in _history(
            [x for x in since if x.get("node") in _OF_RUNS],
            0 if confirmation else manifest["retried"],
        )
    ]
    diary = (
        []
        if standing.name == "confirmed"
        else [x.reason for x in _history([x for x in changes if could_bias(x)], 0)]
    )
    return replace(
        findings,
        steps=[*findings.steps, *steps],
        standing=standing,
        warnings=[*findings.warnings, *diary, *cautions],
        diary=diary,
        later_changes=cautions,
        provenance=provenance,
        config_text=resolved_toml(plan.config, plan.origin, None),
    )


def _history(changes: list[dict[str, Any]], retried: int) -> Iterator[Step]:
    for change in changes:
        if change.get("node") == "retry":
            retried += change["count"]
            continue
        yield Step(
            node=change.get("node", "change"),
            choice=change["key"],
            reason=change.get("text") or _setting_in_words(change),
            decided_by="config",
        )
    if retried:
        reason = (
            f"{count(retried, 'failed run')} had another try, on request. If the fault was the "
            "algorithm's, that flatters it."
        )
        yield Step(node="retry", choice="failed_runs", reason=reason, decided_by="config")


def _setting_in_words(change: dict[str, Any]) -> str:
    old, new = ("its default" if change[end] is None else change[end] for end in ("from", "to"))
    effect = "Chosen afterwards, it weakens the guarantee on false verdicts until a confirmation"
    if change.get("harmless"):
        effect = "Open-ended spending allows for that"
    return (
        f"{change['key']} was changed from {old} to {new} after {count(change['runs'], 'run')} had "
        f"been seen. {effect}."
    )
