"""What a study notes in its manifest, so that it can be replayed, verified and audited."""

from collections.abc import Iterator
from dataclasses import replace
from datetime import UTC, datetime
from typing import Any

from eet_bench.adapters.bench import Bench
from eet_bench.config.bench import hashes_of
from eet_bench.config.plan import Plan
from eet_bench.config.writing import holds_objects, resolved_toml
from eet_bench.generation.findings import DESIGNED, TREE, proposals_of
from eet_bench.model.json import to_json
from eet_bench.model.numbers import count
from eet_bench.model.steps import Step
from eet_bench.report.findings import Findings
from eet_bench.runtime.folder import Folder, write_text
from eet_bench.runtime.provenance import environment, git_commit

RESOLVED = "resolved.toml"
_HARMLESS = {"memory", "average", "small_sample", "effect"}  # These cannot change a verdict.


def open_record(folder: Folder, plan: Plan, bench: Bench, title: str) -> None:
    config, before = plan.config, folder.manifest
    analysis = {key: value for key, value in config.experiment if key not in _HARMLESS}
    analysis = to_json(
        analysis | {"seed": config.seed, "baseline": config.baseline, "budget": config.budget}
    )
    if plan.kind == "design":  # Searching again until something wins is a second look too.
        baseline = config.algorithms[str(config.baseline)]
        searched = {
            "params": baseline.params,
            "space": baseline.space,
            "sampler": config.tuning.sampler,
            "problems": list(plan.measures),
        }
        analysis |= to_json(dict(config.design) | searched)
    changes = [
        {
            "time": datetime.now(UTC).isoformat(timespec="seconds"),
            "key": key,
            "from": old,
            "to": analysis[key],
            "runs": len(folder.store),
        }
        for key, old in before.get("analysis", {}).items()
        if len(folder.store) and analysis.get(key, old) != old
    ]
    write_text(folder.path / RESOLVED, resolved_toml(config, plan.origin, folder.path))
    folder.update(
        kind=plan.kind,
        title=title,
        from_objects=holds_objects(config),
        hashes=hashes_of(bench, config),
        survey=plan.survey,
        analysis=analysis,
        proposals={},
        winners={},
        changes=[*before.get("changes", ()), *changes],
        retried=before.get("retried", 0),
        provenance=environment(with_runs=True) | {"git commit": git_commit(plan.origin.folder)},
    )


def close_record(folder: Folder, plan: Plan, findings: Findings) -> None:
    """With its proposals, a search opens without its proposer, and under any numpy or Optuna."""
    if found := findings.designed:
        winners = {DESIGNED: {TREE: found.expression}, plan.config.baseline: found.baseline_params}
        folder.update(proposals=proposals_of(found), winners=winners)


def with_record(findings: Findings, plan: Plan, manifest: dict[str, Any]) -> Findings:
    hashes = manifest["hashes"]
    provenance = manifest["provenance"] | {
        "seeds": f"Each run's is a hash of the study's seed ({plan.config.seed}), its stage, its "
        "algorithm unless runs are paired, its problem and its number. `eet export` lists them."
    }
    for group in ("algorithms", "problems"):
        provenance |= {
            f"source of {name}": digest for name, digest in hashes[group].items() if name
        }
    steps = list(_history(manifest))
    return replace(
        findings,
        steps=[*findings.steps, *steps],
        warnings=[*findings.warnings, *(step.reason for step in steps)],
        provenance=provenance,
        config_text=resolved_toml(plan.config, plan.origin, None),
    )


def _history(manifest: dict[str, Any]) -> Iterator[Step]:
    for change in manifest["changes"]:
        old, new = ("its default" if change[end] is None else change[end] for end in ("from", "to"))
        reason = (
            f"{change['key']} was changed from {old} to {new} after "
            f"{count(change['runs'], 'run')} had "
            "been seen. Chosen afterwards, it weakens the guarantee on false verdicts."
        )
        yield Step(node="change", choice=change["key"], reason=reason, decided_by="config")
    if manifest["retried"]:
        reason = (
            f"{count(manifest['retried'], 'failed run')} had another try, on request. If the "
            "fault was "
            "the algorithm's, that flatters it."
        )
        yield Step(node="retry", choice="failed_runs", reason=reason, decided_by="config")
