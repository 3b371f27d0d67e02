"""Takes paths and names out of a study's records, and finds those that would remain."""

import getpass
import json
import re
import socket
import subprocess
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import eet_bench
from eet_bench.execution.shards import shards_in
from eet_bench.store.folder import Folder
from eet_bench.store.journal import BODY, is_sound, sealed

_FOLDERS = re.compile(
    r"""(?<![^\s"'(=\[])(?:[A-Za-z]:)?(?:[/\\]+[^\s/\\"',:]+)+[/\\]+(?=[^\s/\\])"""
)
_ENCODED = r"[A-Za-z0-9+/]{100,}"  # Any short name turns up in enough base64.
_SHORTEST_NAME = 4
_CONTEXT = 30  # Characters shown on each side of a name.


@dataclass(frozen=True, slots=True)
class Anonymizer:
    paths: Sequence[str]  # The longest first.
    names: re.Pattern[str]  # Of the user and the hosts, to be replaced in what runs said.
    giveaways: re.Pattern[str]  # What must be nowhere in the archive, as its first group.

    @classmethod
    def around(cls, folder: Folder, top: Path) -> Self:
        home = Path.home()
        paths = {str(x) for x in (top, folder.path.resolve(), home) if x != x.parent}
        hosts = {socket.gethostname(), *(x.host for x in shards_in(folder))}
        user = {home.name, *_author_in_git(top)}
        with suppress(KeyError, OSError):
            user.add(getpass.getuser())
        names = _either(map(re.escape, {*user, *hosts, *(x.partition(".")[0] for x in hosts)}))
        giveaways = [*_as_giveaways(user | {x for x in hosts if "." in x})]
        if home != home.parent:
            giveaways.append(r"[/\\]+".join(map(re.escape, home.as_posix().split("/"))))
        return cls(
            sorted(paths, key=len, reverse=True),
            re.compile(rf"\b({names})\b"),
            re.compile(rf"(?i){_ENCODED}|(?<![^\W_])({_either(giveaways)})(?![^\W_])"),
        )

    def giveaway_in(self, text: str) -> str | None:
        """Return the first name or home path, with the words around it on its line."""
        for match in self.giveaways.finditer(text):
            if match[1]:
                before = text[max(match.start() - _CONTEXT, 0) : match.start()].rpartition("\n")[2]
                after = text[match.end() : match.end() + _CONTEXT].partition("\n")[0]
                return "".join(filter(str.isprintable, before + match[1] + after)).strip()
        return None

    def cleaned(self, value: Any, key: str = "") -> Any:
        """Return JSON data without paths, and its messages without names."""
        if isinstance(value, dict):
            return {
                self._without_paths(k): self.cleaned(x, k)
                for k, x in value.items()
                if k != "git commit"
            }
        if isinstance(value, list):
            return [self.cleaned(x, key) for x in value]
        if not isinstance(value, str):
            return value
        text = self._without_paths(value)
        return self.names.sub("anonymous", text) if key in ("error", "cause", "text") else text

    def cleaned_detail(self, line: bytes) -> bytes:
        """Clean a line of a run's details. Runs find it by its offset, so its length stays."""
        if not (line.startswith(b'"recorded"', BODY) and is_sound(line)):
            return line
        recorded = [
            [name, self.names.sub("-", self._without_paths(x)) if isinstance(x, str) else x]
            for name, x in json.loads(line)["recorded"]
        ]
        return sealed({"recorded": recorded}, len(line))

    def _without_paths(self, text: str) -> str:
        for path in self.paths:
            text = text.replace(path, ".")
        return _FOLDERS.sub("", text)


def _either(patterns: Iterable[str]) -> str:
    return "|".join(sorted(filter(None, patterns), key=len, reverse=True))


def _as_giveaways(names: Iterable[str]) -> Iterator[str]:
    """Yield a pattern for each. A name such as `max` or `root` counts only in an address.

    Our own source is the dictionary of such words, since reports are made of its words.
    """
    source = b"".join(x.read_bytes() for x in Path(eet_bench.__file__).parent.rglob("*.py"))
    ordinary = set(re.findall(r"[a-z]+", source.decode().lower()))
    for name in filter(None, names):
        is_word = len(name) < _SHORTEST_NAME or name.lower() in ordinary
        yield re.escape(name) + (r"@[\w.-]+" if is_word else "")


def _author_in_git(folder: Path) -> list[str]:
    command = ["git", "config", "--get-regexp", r"^user\.(name|email)$"]
    try:
        done = subprocess.run(command, cwd=folder, capture_output=True, timeout=10, check=False)
    except (OSError, subprocess.TimeoutExpired):
        return []
    return [line.partition(" ")[2] for line in done.stdout.decode(errors="replace").splitlines()]
