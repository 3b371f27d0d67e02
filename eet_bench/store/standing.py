"""Whether a study is as it was planned, has been changed with results in view, or is confirmed."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal

from eet_bench.model.seeds import digest

Change = Mapping[str, Any]
StandingName = Literal["planned", "exploratory", "confirmed"]


@dataclass(frozen=True, slots=True, kw_only=True)
class Confirmation:
    """One version of the study, made again on seeds of its own."""

    number: int  # From 1.
    version: str
    first_runs: int  # Before its first analysis.
    changes_before: int  # In the folder's history, when it began.
    finished: bool = False


@dataclass(frozen=True, slots=True, kw_only=True)
class Standing:
    name: StandingName = "planned"
    versions: int = 1  # That were tried.
    versions_since: int = 0  # Those among them that came after the confirmation in force.
    confirmations: int = 0  # That were begun, of any version.


def could_bias(change: Change) -> bool:
    """Keeping runs, or retrying failed ones, chooses nothing by the results."""
    return change.get("node", "change") in ("change", "redo") and not change.get("harmless")


def is_harmless(key: str, before: Mapping[str, Any], after: Mapping[str, Any]) -> bool:
    """Whether this setting of the analysis may go from one value to the other at any time."""
    return not (key in _binding(before) or key in _binding(after))


def _binding(analysis: Mapping[str, Any]) -> dict[str, Any]:
    """Without what open-ended spending leaves free."""
    free = ("max_runs", "tuning.max_repeats") if analysis.get("spending") == "open_ended" else ()
    return {key: x for key, x in analysis.items() if key not in free}


def version_of(manifest: Mapping[str, Any]) -> str:
    """A hash of all that the user has chosen. The seeds of a confirmation are no part of it."""
    hashes = {group: x for group, x in manifest.get("hashes", {}).items() if group != "study"}
    chosen = {k: x for k, x in _binding(manifest.get("analysis", {})).items() if x is not None}
    redone = sum(x.get("node") == "redo" for x in manifest.get("changes", ()))
    return digest(hashes, chosen, redone)[:16]


def confirmations_in(manifest: Mapping[str, Any]) -> list[Confirmation]:
    return [Confirmation(**x) for x in manifest.get("confirmations", ())]


def in_force(manifest: Mapping[str, Any]) -> Confirmation | None:
    """Return the confirmation whose runs are the current ones."""
    number = manifest.get("confirming")
    return confirmations_in(manifest)[number - 1] if number else None


def standing_of(manifest: Mapping[str, Any]) -> Standing:
    changes, confirmation = manifest["changes"], in_force(manifest)
    versions, has_confirmed = _versions_in(changes), bool(manifest.get("confirmations"))
    name: StandingName = "exploratory" if versions > 1 or has_confirmed else "planned"
    before = versions
    if confirmation and confirmation.version == version_of(manifest):
        name, earlier = "confirmed", changes[: confirmation.changes_before]
        # The change that made the confirmed version may have come with the flag.
        own = [x for x in changes if x.get("version") == confirmation.version]
        is_first = any(x.get("version_before") == confirmation.version for x in changes[:1])
        before = _versions_in([*earlier, *(() if is_first else own[:1])])
    return Standing(
        name=name,
        versions=versions,
        versions_since=max(versions - before, 0),
        confirmations=len(manifest.get("confirmations", ())),
    )


def _versions_in(history: Sequence[Change]) -> int:
    changes = [x for x in history if could_bias(x)]
    tried = {x.get("version", x.get("time")) for x in changes}
    tried |= {x.get("version_before") for x in changes[:1]}
    return max(len(tried), 2 if changes else 1)
