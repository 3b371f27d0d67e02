"""What an algorithm or a problem is, as plain data. Runs are reused only while this is the same.

Adapters describe themselves in dicts with keys of their own choosing, so no name of a class or
a field enters it. docs/results.md describes the record.
"""

import secrets
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from eet_bench.model.json import to_json
from eet_bench.model.seeds import digest
from eet_bench.usercode.dependencies import Dependencies
from eet_bench.usercode.fingerprint import fingerprint
from eet_bench.usercode.loading import Reference

OBJECT = "the object given as "
IdentityRecord = dict[str, dict[str, Any]]


@dataclass(slots=True)
class Identity:
    definition: dict[str, Any] = field(default_factory=dict)  # By dotted name.
    objects: dict[str, object] = field(default_factory=dict)  # Live ones, given in Python.
    dependencies: Dependencies = field(default_factory=Dependencies)

    @property
    def is_users(self) -> bool:
        """Whether it has code or files of the user's, which may depend on more than is seen."""
        return bool(self.objects or self.dependencies.files)

    def files(self) -> set[Path]:
        """Return those of the user's that it depends on, through its objects too."""
        needs = Dependencies()
        for value in self.objects.values():
            for module in fingerprint(value).modules:
                needs.add_module(module)
        return {*needs.files, *self.dependencies.files}

    def record(self) -> IdentityRecord:
        """A user can vouch for a change of `code` or `libraries`, but not of the `definition`."""
        code, needs = {}, Dependencies()
        for name, value in self.objects.items():
            found = fingerprint(value)
            code[OBJECT + name] = found.hash
            for kind in found.unreadable:  # It may have changed, so it counts as changed.
                code[f"an unreadable {kind} in {OBJECT}{name}"] = secrets.token_hex(16)
            for module in found.modules:
                needs.add_module(module)
        needs.update(self.dependencies)
        for file in needs.files.values():
            twin = code.get(file.label, file.hash)  # Files in two folders may share a label.
            code[file.label] = file.hash if twin == file.hash else digest(twin, file.hash)
        return {"definition": self.definition, "code": code, "libraries": needs.libraries}

    def _add(self, name: str, value: object) -> None:
        if isinstance(value, Dependencies):
            self.dependencies.update(value)
        elif isinstance(value, Reference):
            self.definition[name] = value.title
            self.dependencies.update(value.dependencies)
        elif _is_plain(value):
            self.definition[name] = to_json(value)
        elif isinstance(value, dict | list | tuple):
            items = value.items() if isinstance(value, dict) else enumerate(value)
            for key, item in items:
                self._add(f"{name}.{key}", item)
        else:
            self.objects[name] = value


Identities = Mapping[str, Mapping[str, Identity]]  # By group and name.


def identify(description: Mapping[str, object]) -> Identity:
    """A value may be plain, a `Reference`, `Dependencies`, a container of those, or any object."""
    identity = Identity()
    for name, value in description.items():
        if value is not None and not (isinstance(value, dict) and not value):
            identity._add(name, value)
    return identity


def _is_plain(value: object) -> bool:
    if isinstance(value, list | tuple):
        return all(map(_is_plain, value))
    if isinstance(value, dict):
        return not value
    return value is None or isinstance(value, bool | int | float | str)


def differences(before: IdentityRecord, now: IdentityRecord) -> list[str]:
    """Each as a phrase, such as "ops.py changed"."""
    if "code" not in before:  # Format 1 kept only a hash.
        return ["its code, a library or a parameter changed"]
    found = []
    for part in ("definition", "code", "libraries"):
        for name in dict.fromkeys([*before[part], *now[part]]):
            old, new = before[part].get(name), now[part].get(name)
            if repr(old) == repr(new):
                continue
            if part == "code":
                how = "changed" if old and new else "is newly used" if new else "is no longer used"
                found.append(f"{name} {how}")
            else:
                old, new = ("none" if x is None else f"{x!s:.60}" for x in (old, new))
                found.append(f"{name} went from {old} to {new}")
    return found
