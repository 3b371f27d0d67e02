"""record.json, the result of a finished study. It holds only while the study stays the same."""

import json
import tomllib
from collections.abc import Mapping
from typing import Any

from eet_bench.model.seeds import digest
from eet_bench.store.folder import Folder, write_text
from eet_bench.store.journal import FORMAT, require_known_format
from eet_bench.store.manifest import RESOLVED

RECORD = "record.json"
# The user may edit these in resolved.toml, and have the stored runs analysed again.
_OF_THE_ANALYSIS = ("baseline", "experiment", "summary", "tuning", "design")


def read_record(folder: Folder) -> dict[str, Any] | None:
    """Return None if there is none, if it is damaged, or if the study has changed since."""
    try:
        record: dict[str, Any] = json.loads((folder.path / RECORD).read_bytes())
        require_known_format(record["format"], folder.path / RECORD)
        return record if record["of"] == _state_of(folder) else None
    except (OSError, ValueError, KeyError, TypeError):  # The runs can give it again.
        return None


def write_record(folder: Folder, contents: Mapping[str, Any]) -> None:
    record = {"format": FORMAT, "of": _state_of(folder), **contents}
    write_text(folder.path / RECORD, json.dumps(record, separators=(",", ":")) + "\n")


def _state_of(folder: Folder) -> dict[str, Any]:
    manifest = folder.manifest
    config = tomllib.loads((folder.path / RESOLVED).read_text("utf-8-sig"))
    return {
        "versions": digest(manifest["hashes"], manifest["proposers"], manifest["kind"]),
        "confirming": manifest.get("confirming"),
        "changes": len(manifest["changes"]),
        "analysis": {key: config.get(key) for key in _OF_THE_ANALYSIS},
    }
