"""Takes paths, and the names of users and hosts, out of a copy of a results folder."""

import getpass
import json
import re
import socket
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

from eet_bench.execution.shards import shards_in
from eet_bench.store.journal import BODY, is_sound, sealed
from eet_bench.store.manifest import MANIFEST
from eet_bench.studies.stored import StoredStudy

_FOLDERS = re.compile(
    r"""(?<![^\s"'(=\[])(?:[A-Za-z]:)?(?:[/\\]+[^\s/\\"',:]+)+[/\\]+(?=[^\s/\\])"""
)
_CLUSTER = re.compile(r"(?ms)^\[(slurm|dask)[].].*?(?=^\[(?!slurm|dask)|\Z)")
_ROOT = re.compile(r"(?m)^root = .*\n")
_HIDDEN = "anonymous"


@dataclass(frozen=True, slots=True)
class Anonymizer:
    paths: Sequence[str]  # The longest first.
    names: re.Pattern[str]

    @classmethod
    def around(cls, stored: StoredStudy, top: Path) -> Self:
        paths = {str(x) for x in (top, stored.folder.path.resolve(), Path.home()) if x != x.parent}
        hosts = {socket.gethostname(), *(x.host for x in shards_in(stored.folder))}
        names = {*hosts, *(x.partition(".")[0] for x in hosts), Path.home().name}
        with suppress(KeyError, OSError):
            names.add(getpass.getuser())
        either = "|".join(map(re.escape, sorted(filter(None, names), key=len, reverse=True)))
        return cls(sorted(paths, key=len, reverse=True), re.compile(rf"\b({either})\b"))

    def is_told_by(self, path: Path) -> bool:
        text = path.read_bytes().decode("latin-1")
        named = self.names.search(_ROOT.sub("", text)) or _CLUSTER.search(text)
        return bool(named) or any(x in text for x in self.paths)

    def clean(self, folder: Path) -> None:
        for path in folder.glob("*.log"):
            path.write_text(self._of_output(path.read_text("utf-8", "replace")), "utf-8")
        for path in folder.glob("*.toml"):
            path.write_text(_CLUSTER.sub("", self._without_paths(path.read_text("utf-8"))), "utf-8")
        for path in (*folder.glob("runs/*.jsonl"), *folder.glob("history/*.jsonl")):
            records = (
                json.loads(x) for x in path.read_bytes().splitlines(keepends=True) if is_sound(x)
            )
            path.write_bytes(b"".join([sealed(self._cleaned(x)) for x in records]))
        for path in folder.glob("runs/*.details"):
            lines = path.read_bytes().replace(b"\r\n", b"\n").splitlines(keepends=True)
            path.write_bytes(b"".join(map(self._of_detail, lines)))
        manifest = self._cleaned(json.loads((folder / MANIFEST).read_bytes()))
        (folder / MANIFEST).write_text(json.dumps(manifest, indent=1) + "\n", "utf-8")
        for path in folder.glob("result-rules-*.json"):
            path.unlink()

    def _cleaned(self, value: Any, key: str = "") -> Any:
        if isinstance(value, dict):
            return {
                self._without_paths(k): self._cleaned(x, k)
                for k, x in value.items()
                if k not in ("crc", "git commit")
            }
        if isinstance(value, list):
            return [self._cleaned(x, key) for x in value]
        if not isinstance(value, str):
            return value
        if key == "config":  # From the results folder, which may lie far from it.
            return Path(value).name
        if key == "resolved":
            value = _CLUSTER.sub("", _ROOT.sub("", value))
        return self._of_output(value) if key in ("error", "text") else self._without_paths(value)

    def _of_detail(self, line: bytes) -> bytes:
        """Runs find it by its offset, so its length stays."""
        if not (line.startswith(b'"recorded"', BODY) and is_sound(line)):
            return line
        recorded = [
            [name, self.names.sub("-", self._without_paths(x)) if isinstance(x, str) else x]
            for name, x in json.loads(line)["recorded"]
        ]
        return sealed({"recorded": recorded}, len(line))

    def _of_output(self, text: str) -> str:
        return self.names.sub(_HIDDEN, self._without_paths(text))

    def _without_paths(self, text: str) -> str:
        for path in self.paths:
            text = text.replace(path, ".")
        return _FOLDERS.sub("", text)
