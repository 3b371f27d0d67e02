"""Which stored runs are still those of the study's algorithms and problems.

Runs are filed under a hash of each one's identity. A new identity takes over the hash of an
earlier one if the user vouches for the change, and so keeps its runs.
"""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

from eet_bench.model.json import to_json
from eet_bench.model.numbers import count, listing, shortened
from eet_bench.model.runs import RunResult, RunSpec
from eet_bench.model.seeds import digest
from eet_bench.store.folder import Folder
from eet_bench.store.runs import Stored
from eet_bench.usercode.identity import Identities, IdentityRecord, differences, identify

Owner = tuple[str, str]  # ("algorithms", "choices" or "problems"; a name), or STUDY.
STUDY = "study", ""
_EARLIER = "a stored run no longer repeated"


def records_of(identities: Identities, seed: int, *, paired: bool) -> dict[Owner, IdentityRecord]:
    study = identify({"seed": seed, "paired": paired})
    named = {(group, name): x for group, own in identities.items() for name, x in own.items()}
    return {owner: to_json(x.record()) for owner, x in ({STUDY: study} | named).items()}


def users_among(identities: Identities) -> set[Owner]:
    """The algorithms and problems that have code or files of the user's."""
    return {(group, k) for group, own in identities.items() for k, x in own.items() if x.is_users}


def by_owner(entry: Mapping[str, Any]) -> dict[Owner, Any]:
    """An entry of the manifest, such as its hashes."""
    groups = {group: own for group, own in entry.items() if group != "study"}
    study = {STUDY: entry["study"]} if "study" in entry else {}
    return study | {(group, name): x for group, own in groups.items() for name, x in own.items()}


def nested(flat: Mapping[Owner, Any]) -> dict[str, Any]:
    entry: dict[str, Any] = {}
    for (group, name), value in flat.items():
        if group == "study":
            entry[group] = value
        else:
            entry.setdefault(group, {})[name] = value
    return entry


@dataclass(frozen=True, slots=True)
class HiddenChange:
    """A change that left the identity as it was, and that a stored run gave away."""

    reason: str
    spec: RunSpec
    holds_today: Callable[[RunResult], bool]  # Of that run, as some version made it.
    is_certain: bool  # Another machine's rounding cannot explain it.


@dataclass(slots=True)
class Versions:
    """The folder's versions, on their way to those that the study has now."""

    folder: Folder
    now: Mapping[Owner, IdentityRecord]
    aliases: dict[str, str] = field(init=False)  # From an identity's hash to the one it took over.
    changes: list[dict[str, object]] = field(default_factory=list)
    notices: list[str] = field(default_factory=list)
    _hidden: Mapping[Owner, HiddenChange] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self.aliases = dict(self.folder.manifest.get("aliases", {}))

    def hash_of(self, owner: Owner) -> str:
        own = self.own_hash(owner)
        return self.aliases.get(own, own)

    def own_hash(self, owner: Owner) -> str:
        return digest(owner, self.now[owner])

    def hashes(self) -> dict[str, Any]:
        """As the manifest has them."""
        return nested({owner: self.hash_of(owner) for owner in self.now})

    def changed(self) -> dict[Owner, list[str]]:
        """Those whose runs are filed under another hash than they now have, with the reasons."""
        records = by_owner(self.folder.manifest.get("identities", {}))
        return {
            owner: [self._hidden[owner].reason]
            if owner in self._hidden
            else differences(records[owner], self.now[owner]) or [_EARLIER]
            for owner, then in by_owner(self.folder.manifest.get("hashes", {})).items()
            if owner in self.now and then != self.hash_of(owner)
        }

    def keep_runs(self) -> None:
        """Also after a redo that was begun and interrupted."""
        earlier = by_owner(self.folder.manifest.get("superseded", {}))
        earlier |= {owner: self._filed(owner) for owner in self.changed()}
        kept: dict[str, list[Owner]] = defaultdict(list)
        for owner in (owner for owner in earlier if owner in self.now):
            then, now = earlier[owner], self.now[owner]
            if then["hash"] == self.hash_of(owner) or not self._can_vouch(owner, then["identity"]):
                continue
            kept[listing(differences(then["identity"], now)) or _EARLIER].append(owner)
        for reason, owners in kept.items():
            self.aliases |= {self.own_hash(x): earlier[x]["hash"] for x in owners}
            text = (
                f"The stored runs of {_names(owners)} were kept on request (--keep-runs), although "
                f"{reason}. If that alters results, the verdicts mix two versions."
            )
            self.changes.append({"node": "keep_runs", "key": _names(owners), "text": text})
            self.notices.append(text)

    def supersede(self, found: Mapping[Owner, HiddenChange]) -> None:
        """File these under other hashes: an earlier one if the change was undone, or a new one."""
        hashes = {owner: self.hash_of(owner) for owner in self.now}
        earlier = dict(self.folder.manifest.get("unseen_versions", {}))  # By an identity's hash.
        for owner, change in found.items():
            own = self.own_hash(owner)
            earlier[own] = known = list(dict.fromkeys([*earlier.get(own, ()), hashes[owner]]))
            undone = (
                x
                for x in known
                if (then := self.folder.stored_under(change.spec, nested(hashes | {owner: x})))
                and change.holds_today(then)
            )
            self.aliases[own] = next(undone, digest(known))
        self._hidden = found
        self.commit([], unseen_versions=earlier)

    def keep_despite(self, found: Mapping[Owner, HiddenChange], why: str) -> None:
        """Record that the runs so far are kept, and are not to be tried again."""
        vouched = dict(self.folder.manifest.get("vouched_before", {}))
        for owner, change in found.items():
            vouched[self.hash_of(owner)] = self.folder.store.next_number
            text = (
                f"The stored runs of {_names([owner])} were kept {why}, although {change.reason}. "
                "The verdicts may mix two versions."
            )
            self.changes.append({"node": "keep_runs", "key": f"{owner[1]}'s runs", "text": text})
            self.notices.append(text)
        self.commit([], vouched_before=vouched)

    def allow_for_own_runs(self, after: Mapping[Owner, IdentityRecord]) -> None:
        """Runs in this process may have filled a cache or a counter in the user's objects."""
        hashes = by_owner(self.folder.manifest["hashes"])
        grown = {digest(k, x): hashes[k] for k, x in after.items() if x != self.now[k]}
        if grown:
            self.folder.update(aliases=self.folder.manifest["aliases"] | grown)

    def was_vouched_for(self, run: Stored) -> bool:
        vouched, store = self.folder.manifest.get("vouched_before", {}), self.folder.store
        return bool(vouched) and any(
            store.is_before(run.key, vouched.get(self.hash_of(x), 0)) for x in owners_of(run.spec)
        )

    def commit(self, changes: list[dict[str, object]], **entries: object) -> None:
        """Update the manifest, with these other changes and entries, and count what that costs."""
        folder, changed = self.folder, self.changed()
        confirming = folder.manifest.get("confirming")
        had = [run.spec for run in folder.current_runs()] if changed else []
        for reason, owners in _by_reason(changed, had).items():
            if owners != [STUDY]:  # The seed and the pairing are recorded with the analysis.
                text = (
                    f"After {count(len(folder.store), 'run')} had been seen, {_names(owners)} "
                    f"changed: {reason}."
                )
                self.changes.append({"node": "change", "key": _names(owners), "text": text})
        superseded = by_owner(folder.manifest.get("superseded", {}))
        folder.update(
            [*changes, *self._membership(), *self.changes],
            hashes=self.hashes(),
            identities=nested(self.now),
            aliases=self.aliases,
            superseded=nested(superseded | {owner: self._filed(owner) for owner in changed}),
            **entries,
        )
        self.changes = []
        lost = [
            spec
            for spec in had
            if all(x in self.now for x in owners_of(spec)) and folder.key(spec) not in folder.store
        ]
        if lost and entries.get("confirming", confirming) == confirming:  # If not, none is lost.
            self.notices.append(self._cost(changed, lost))

    def _filed(self, owner: Owner) -> dict[str, Any]:
        manifest = self.folder.manifest
        identity = by_owner(manifest["identities"])[owner]
        return {"hash": by_owner(manifest["hashes"])[owner], "identity": identity}

    def _can_vouch(self, owner: Owner, then: IdentityRecord) -> bool:
        """Not for other parameters or another budget: such runs are plainly other runs."""
        return digest(then["definition"]) == digest(self.now[owner]["definition"])

    def _cost(self, changed: Mapping[Owner, list[str]], lost: list[RunSpec]) -> str:
        reasons = _by_reason(changed, lost)
        lines = [
            f"{count(len(lost), 'stored run')} no longer count, and will be made again as needed:"
        ]
        lines += [f"  {_names(owners)}: {reason}." for reason, owners in reasons.items()]
        superseded = by_owner(self.folder.manifest["superseded"])
        if any(
            self._can_vouch(x, superseded[x]["identity"]) for own in reasons.values() for x in own
        ):
            lines.append(
                "If that alters no result, stop, and resume with --keep-runs (keep_runs=True)."
            )
        return "\n".join(lines)

    def _membership(self) -> Iterator[dict[str, object]]:
        before, seen = by_owner(self.folder.manifest.get("hashes", {})), len(self.folder.store)
        if seen and before:
            for group in ("algorithms", "problems"):
                for verb, these, those in (
                    ("added", self.now, before),
                    ("removed", before, self.now),
                ):
                    if owners := [x for x in these if x[0] == group and x[1] and x not in those]:
                        text = (
                            f"After {count(seen, 'run')} had been seen, {_names(owners)} "
                            f"{'was' if len(owners) == 1 else 'were'} {verb}."
                        )
                        yield {"node": "change", "key": group, "text": text}


def owners_of(spec: RunSpec) -> tuple[Owner, ...]:
    owners = STUDY, ("algorithms", spec.algorithm), ("problems", spec.problem)
    return (*owners, ("choices", spec.algorithm)) if spec.setting else owners


def _by_reason(changed: Mapping[Owner, list[str]], specs: list[RunSpec]) -> dict[str, list[Owner]]:
    """Of the changes that touch some of these runs."""
    touched, grouped = {owner for spec in specs for owner in owners_of(spec)}, defaultdict(list)
    for owner, reasons in changed.items():
        if owner in touched:
            grouped[listing(shortened(reasons, 5))].append(owner)
    return grouped


def _names(owners: list[Owner]) -> str:
    names = list(dict.fromkeys(name for _, name in owners if name))
    shown = names if len(names) <= 6 else [*names[:5], f"{len(names) - 5} others"]
    return listing(shown) or "the study"
