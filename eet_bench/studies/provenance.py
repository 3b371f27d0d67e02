"""What a report takes from the folder as it is now: its history, and the layout."""

import os
import tomllib
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from typing import Any

import tomli_w

from eet_bench.config.loading import read_toml
from eet_bench.config.policy import make_layout
from eet_bench.config.schema import ReportTable
from eet_bench.config.validation import Origin, validated
from eet_bench.model.errors import InputError
from eet_bench.model.layout import Layout
from eet_bench.model.numbers import count
from eet_bench.model.steps import Step
from eet_bench.report.findings import Findings, History
from eet_bench.store.folder import Folder
from eet_bench.store.manifest import RESOLVED
from eet_bench.store.standing import could_bias, in_force, standing_of
from eet_bench.studies.results import facts_in

_OF_RUNS = ("keep_runs", "retry")


def with_history(findings: Findings, folder: Folder, edited: Mapping[str, Any]) -> Findings:
    """`edited` holds the entries of the manifest that an edit of resolved.toml has changed."""
    manifest = {**folder.manifest, **edited}
    changes, confirmation, standing = manifest["changes"], in_force(manifest), standing_of(manifest)
    # Exploring leaves no mark on a confirmation's runs.
    since = changes[confirmation.changes_before :] if confirmation else changes
    cautions = [x.reason for x in _history([x for x in since if x.get("node") in _OF_RUNS])]
    biasing = [] if standing.name == "confirmed" else [x for x in changes if could_bias(x)]
    edits = [x.reason for x in _history(biasing)]
    config = {k: x for k, x in read_toml(folder.path / RESOLVED).items() if k != "root"}
    findings = replace(
        findings,
        steps=[*findings.steps, *_history(changes)],
        warnings=[*findings.warnings, *edits, *cautions],
        history=History(
            standing=standing,
            edits=edits,
            later_changes=cautions,
            provenance=_provenance(manifest),
            config_text=tomli_w.dumps(config),
        ),
    )
    return findings.as_tentative() if findings.is_exploratory else findings


def _provenance(manifest: Mapping[str, Any]) -> dict[str, str]:
    number = manifest.get("confirming")
    confirming = f", the number of its confirmation ({number})" if number else ""
    seeds = (
        f"Each run's is a hash of the study's seed ({manifest['analysis']['seed']}){confirming}, "
        "its stage, its algorithm unless runs are paired, its problem and its number. `eet export` "
        "lists them."
    )
    sources = {
        f"source of {name}": source
        for group in ("algorithms", "problems")
        for name, source in manifest["hashes"][group].items()
        if name
    }
    return {**manifest["provenance"], "seeds": seeds, **sources}


def _history(changes: list[dict[str, Any]]) -> Iterator[Step]:
    retried = 0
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


def current_layout(folder: Folder, findings: Findings) -> Layout:
    """Return that of the study's own config as it is now, unless resolved.toml's was edited."""
    source, keys = folder.path / RESOLVED, read_toml(folder.path / RESOLVED).get("report", {})
    as_run = tomllib.loads(folder.manifest["resolved"]).get("report", {})
    if keys == as_run and (config := folder.path / folder.manifest["config"]).is_file():
        with suppress(InputError):  # It may be in the middle of an edit for another study.
            source, keys = config, read_toml(config).get("report", {})
    origin, facts = Origin(os.path.normpath(source), source.parent, is_file=True), facts_in(folder)
    table = validated(ReportTable, keys, origin, "report")
    layout = make_layout(table, facts.settings, facts.every_problem, origin)
    short = {k: x for study in findings.grid_studies for k, x in study.grid.short_names.items()}
    return replace(layout, names=short | dict(layout.names), published=[*facts.published])
