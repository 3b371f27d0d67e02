"""What a study notes in its manifest, so that it can be replayed, verified and audited."""

import os
import shlex
from collections.abc import Sequence
from contextlib import closing
from dataclasses import replace
from pathlib import Path
from typing import Any

from eet_bench.config.policy import spending_of
from eet_bench.config.schema import ExperimentTable
from eet_bench.config.writing import place_from, resolved_toml, unnamed_objects
from eet_bench.model.errors import InputError
from eet_bench.model.json import to_json
from eet_bench.model.numbers import listing, shortened
from eet_bench.model.seeds import digest
from eet_bench.optimizers.builtin.names import BUILT_IN
from eet_bench.report.findings import RULES, Findings
from eet_bench.store.folder import Folder, write_text
from eet_bench.store.manifest import RESOLVED, Manifest
from eet_bench.store.provenance import arithmetic, environment, git_commit, version_of
from eet_bench.store.standing import (
    Confirmation,
    confirmations_in,
    is_harmless,
)
from eet_bench.store.versions import Versions
from eet_bench.studies.plan import Plan
from eet_bench.usercode.identity import identify

_HARMLESS = {"memory", "small_sample", "effect"}  # These cannot change a conclusion.


def analysis_of(plan: Plan) -> dict[str, Any]:
    config, has_fronts = plan.config, any(x.n_obj > 1 for x in plan.facts.problems.values())
    analysis = {key: value for key, value in config.experiment if key not in _HARMLESS}
    analysis |= {
        "spending": spending_of(config.experiment),
        "scale": "platemo" if config.scale == "platemo" and has_fronts else None,
        "seed": config.seed,
        "baseline": config.baseline,
        "budget": config.model_dump(include={"budget"}, exclude_none=True).get("budget"),
    }
    analysis |= {f"the code of the measure {k}": x for k, x in plan.facts.own_measures.items()}
    analysis |= {f"the family of {k}": x.family for k, x in config.problems.items() if x.family}
    for name, own in plan.facts.published.items():
        analysis[f"the published runs of {name}"] = digest(to_json(own))[:12]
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
    defaults = {key: to_json(x) for key, x in ExperimentTable() if key in now}
    defaults |= {
        key: None for key in now if key.startswith(("the family of", "the reference front of"))
    }
    before = defaults | folder.manifest.get("analysis", {})
    return [
        {"key": key, "from": old, "to": now[key], "runs": seen}
        | ({"harmless": True} if is_harmless(key, before, now) else {})
        for key, old in before.items()
        if seen and now.get(key, old) != old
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
        from_objects=unnamed_objects(config, plan.origin),
        rules=RULES,
        survey=plan.facts,
        analysis=analysis_of(plan),
        resolved=(text := resolved_toml(config, plan.origin, folder.path)),
        proposers=digest(proposers) if proposers else "",
        winners={},
        confirming=plan.confirmation and plan.confirmation.number,
        confirmations=_with_confirmation(folder, plan.confirmation),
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
    if unnamed := manifest["from_objects"]:  # An earlier release noted only that there were some.
        titles = unnamed if isinstance(unnamed, list) else ["what it was given"]
        raise InputError(str(path), *naming_fix(titles))
    return str(manifest["kind"])


def naming_fix(unnamed: Sequence[str]) -> tuple[str, str]:
    """Return why a config cannot name these objects, and what to do."""
    return (
        f"{listing(shortened(unnamed, 4))} can be found only in the notebook or script of this "
        "study.",
        "Move each function to the top level of a module, and import it. For a ready-made object, "
        'give {"use": its class, "params": {...}}, and for an array a list. Then call again.',
    )


def close_record(folder: Folder, plan: Plan, findings: Findings) -> None:
    finished = plan.confirmation and replace(plan.confirmation, finished=True)
    confirmations = _with_confirmation(folder, finished)
    folder.update(winners=plan.winners(findings), superseded={}, confirmations=confirmations)


def _with_confirmation(folder: Folder, confirmation: Confirmation | None) -> list[Confirmation]:
    every = *confirmations_in(folder.manifest), *filter(None, [confirmation])
    return list({x.number: x for x in every}.values())


def record_edits(folder: Folder, plan: Plan) -> None:
    """Record each edit of the analysis in resolved.toml, so that undoing one does not hide it."""
    if changes := analysis_changes(plan, folder):
        with closing(folder):
            folder.update(changes, analysis=analysis_of(plan))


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
    place = before["config"]
    has_moved = not (folder.path / place).is_file() if place else False
    if place == source or (before["title"] == title and has_moved):
        return None
    if not place:
        return (
            "This folder held the study of a Python call.",
            "Its runs are kept: the same call brings it back.",
        )
    shown = os.path.normpath(folder.path / place)
    command = shlex.join(["eet", before["kind"], shown, "--out", str(folder.path)])
    return (
        f"This folder held the study of {Path(place).name}, which another config replaced.",
        f"Its runs are kept. To get it back: {command}",
    )
