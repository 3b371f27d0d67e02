"""What a folder says of its study. Each change is appended to a history that can rebuild it.

These are its entries:

- `identities` has the `definition`, `code` and `libraries` of each algorithm and problem, and
  `hashes` the hashes under which their runs are filed. A run's `source` is a hash of those.
- `aliases` has the earlier hashes that an identity took over, by `--keep-runs` or from an earlier
  format, and `superseded` those that it still could.
- `unseen_versions` has the hashes that an identity had through changes that only a repeated run
  showed. Runs in files numbered below `vouched_before` are kept although they do not repeat.
- `machines` has the kinds of processor that made runs, from the file `machines_from` on.
- `confirmations` has each one's `number`, `version`, `first_runs`, `changes_before` and
  `finished`, and `confirming` is the number of the one in force.
- `rules` is the revision of the rules under which the runs were last gathered.
- `survey` has the facts that reports need, `analysis` its settings, and `resolved` the config.
- `changes` and `provenance` are what reports show of the past, and `winners` are the two of an
  operator search.
"""

import json
from collections.abc import Iterator, Mapping, Sequence
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from eet_bench.model.json import to_json
from eet_bench.store.journal import FORMAT, Journal, require_known_format
from eet_bench.store.standing import could_bias, version_of

MANIFEST = "study.json"
RESOLVED = "resolved.toml"
OWN_VALUES = "measures.json"
_ACTIONS = ("retry", "redo")  # Done by one process, not noticed by any that opens the folder.


class Manifest:
    def __init__(self, folder: Path) -> None:
        self.history = Journal(folder / "history")
        self._logged: dict[str, Any] = {"changes": []}
        records = self.history.records()
        for entry in records:
            self._logged |= entry["set"]
        self._logged["changes"] = list(_changes_in(records))
        saved = _read(folder / MANIFEST)
        self.entries = dict(self._logged) if "hashes" in self._logged else saved
        if self.history.damaged and saved:  # The copy may be the only whole one.
            lost = [x for x in saved["changes"] if x not in self._logged["changes"]]
            self.entries = saved | {"changes": self._logged["changes"] + lost}

    def update(self, changes: Sequence[Mapping[str, object]], entries: Mapping[str, object]) -> str:
        """Returns the text of study.json."""
        now, logged = datetime.now(UTC).isoformat(timespec="seconds"), self._logged
        new = to_json([{"time": now, **x} for x in changes])
        every = [*self.entries.get("changes", ()), *new]
        updated = {**self.entries, "format": FORMAT, **to_json(entries), "changes": every}
        for change in filter(could_bias, new):
            change |= {"version_before": version_of(self.entries), "version": version_of(updated)}
        if updated != logged:
            news = {k: v for k, v in updated.items() if k not in logged or logged[k] != v}
            news.pop("changes", None)
            known = len(logged["changes"])
            self.history.append(
                {"time": now, "set": news, "after": known, "changes": every[known:]}
            )
        self.entries, self._logged = updated, dict(updated)
        return json.dumps(updated, indent=1) + "\n"


def _changes_in(records: Sequence[dict[str, Any]]) -> Iterator[dict[str, Any]]:
    """Shards that start together each notice the same changes, after the same earlier ones."""
    noticed = set[str]()
    for entry in records:
        for offset, change in enumerate(entry["changes"]):
            if "after" in entry and change.get("node") not in _ACTIONS:
                facts = [change.get(field) for field in ("node", "key", "from", "to")]
                if (identity := repr((entry["after"], offset, facts))) in noticed:
                    continue
                noticed.add(identity)
            yield change


def _read(path: Path) -> dict[str, Any]:
    try:
        saved = json.loads(path.read_bytes())
    except (FileNotFoundError, NotADirectoryError, ValueError):
        return {}
    if isinstance(saved, dict) and "format" in saved:
        require_known_format(saved["format"], path)
    return saved if isinstance(saved, dict) and "hashes" in saved else {}
