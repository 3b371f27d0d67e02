"""One archive for a reviewer: the config, the user's files, the runs and the reports."""

import json
import os
import re
import shutil
import sys
import tempfile
import tomllib
import zipfile
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from fnmatch import fnmatch
from importlib import metadata
from pathlib import Path
from typing import Any

import tomli_w

import eet_bench
from eet_bench.config.loading import read_toml
from eet_bench.folders.anonymous import Anonymizer
from eet_bench.folders.archives import CODE, INDEX, RESULTS, checksum
from eet_bench.folders.verifying import session_of
from eet_bench.model.errors import InputError
from eet_bench.model.jobs import job_count
from eet_bench.model.numbers import listing, shortened
from eet_bench.store.folder import make_folder, write_bytes, write_text
from eet_bench.store.journal import is_sound, sealed
from eet_bench.store.manifest import MANIFEST, OWN_VALUES, RESOLVED
from eet_bench.store.record import RECORD
from eet_bench.studies.output import RESULT
from eet_bench.studies.session import Session
from eet_bench.studies.stored import StoredStudy
from eet_bench.studies.upgrade import EARLIER

_README = """# {title}

A study that was made with eet-bench. Its report is `{results}/report.html`.

| Here | Is |
|---|---|
| `{code}/` | The config, and the code and data that it uses |
| `{results}/` | Every run, and the reports, tables and figures |
| `requirements.txt` | The versions of the packages. Python was {python} |
| `{index}` | Each file's SHA-256, and that of each file which was left out |

Install eet-bench {version} from its source, and then:

    pip install -r requirements.txt
    eet verify THIS_FILE.zip --statistics-only   # every decision, from the stored runs
    eet verify THIS_FILE.zip                     # also runs the code here, to repeat some runs
    eet verify THIS_FILE.zip --all               # repeats every run

Once it is unpacked, `eet export {results}` lists the runs,
and `eet report {results}` rebuilds the reports.
"""


# All that is taken from a results folder. The result and the reports are built afresh.
_STORE = (
    MANIFEST,
    RESOLVED,
    OWN_VALUES,
    "runs/[0-9]*.jsonl",
    "runs/[0-9]*.details",
    "proposals/[0-9]*.jsonl",
    "history/[0-9]*.jsonl",
    "earlier/**/*",
)
_OF_ANOTHER_RELEASE = (RECORD, RESULT)  # Its rules are gone, so its result is taken as it is.
_UNSEEN = (".lock", "__pycache__")  # Not worth a mention when they are left out.
_CLUSTER_TABLES = ("slurm", "dask")
_MENTIONS_CLUSTER = re.compile("|".join(_CLUSTER_TABLES).encode())


@dataclass(frozen=True, slots=True, kw_only=True)
class Packed:
    archive: Path
    code: list[str]  # The user's files in it.
    left_out: list[str]  # Files that the study uses, of which it has only the checksums.
    not_needed: list[str]  # The config's cluster tables, and the rest of the results folder.
    warnings: list[str]


def pack(folder: Path, out: Path, leave_out: Sequence[str], *, anonymous: bool) -> Packed:
    stored = StoredStudy.open(folder)
    findings = stored.findings()  # An unfinished study is refused.
    with _files_opened() as opened:
        session = session_of(stored)
    _require_unchanged(stored, session)
    results, home = stored.folder.path.resolve(), session.plan.origin.folder.resolve()
    patterns = _STORE if findings.is_of_this_release else (*_STORE, *_OF_ANOTHER_RELEASE)
    store = {x for pattern in patterns for x in results.glob(pattern) if x.is_file()}
    config = Path(os.path.normpath(results / stored.folder.manifest.get("config", "")))
    used, installed = _users_files(session, opened | {config}, {*store, results / RECORD})
    top = Path(os.path.commonpath([home, *(x.parent for x in used)]))

    def place_of(path: Path) -> str:
        return (CODE / path.relative_to(top)).as_posix()

    places = {place_of(x): x for x in sorted(used)}
    left = _matching(places, leave_out) | {x.name: x for x in installed}
    code = {name: path for name, path in places.items() if name not in left}
    copier = _Copier(
        root=f"../{place_of(home)}",
        config=f"../{place_of(config)}" if config in used else "",
        anonymizer=Anonymizer.around(stored.folder, top) if anonymous else None,
    )
    with tempfile.TemporaryDirectory() as scratch:
        stage = Path(scratch)
        make_folder(stage / place_of(home))
        for name, path in code.items():
            shutil.copy(path, make_folder((stage / name).parent))
            if path == config and path.suffix == ".toml":
                _remove_cluster_tables(stage / name)
        for path in store:
            copier.copy(path, stage / RESULTS / path.relative_to(results))
        StoredStudy.open(stage / RESULTS).write_outputs(job_count(-1), study=results.name)
        _describe(stored, stage)
        _write_index(stage, results.name, {name: checksum(path) for name, path in left.items()})
        if copier.anonymizer:
            _require_anonymous(stage, copier.anonymizer)
        _write(stage, out)
        rest = _absent_from(stage / RESULTS, results, {*used, out.resolve()})
    tables = [f"[{x}]" for x in _CLUSTER_TABLES if x in stored.plan.config.model_fields_set]
    return Packed(
        archive=out,
        code=sorted(code),
        left_out=sorted(left),
        not_needed=[*tables, *rest],
        warnings=list(_doubts(stored)),
    )


@dataclass(frozen=True, slots=True, kw_only=True)
class _Copier:
    """Copies the store's files, without cluster settings and with paths that fit the archive."""

    root: str  # The config's folder, from the archive's results folder.
    config: str  # Likewise its file.
    anonymizer: Anonymizer | None

    def copy(self, source: Path, target: Path) -> None:
        content, anonymizer = source.read_bytes(), self.anonymizer
        if source.suffix == ".toml":
            content = self._cleaned({"resolved": content.decode()})["resolved"].encode()
        elif source.suffix == ".json":
            content = json.dumps(self._cleaned(json.loads(content)), indent=1).encode()
        elif source.suffix == ".jsonl":
            if anonymizer or source.parent.name == "history":
                records = map(json.loads, filter(is_sound, content.splitlines(keepends=True)))
                content = b"".join(sealed(self._cleaned(x)) for x in records)
        elif source.suffix == ".details":
            if anonymizer:
                lines = content.replace(b"\r\n", b"\n").splitlines(keepends=True)
                content = b"".join(map(anonymizer.cleaned_detail, lines))
        elif anonymizer or _MENTIONS_CLUSTER.search(content):
            return  # An earlier release's report prints the config, and cannot be built again.
        write_bytes(target, content)

    def _cleaned(self, record: Mapping[str, Any]) -> Any:
        entries = self._relocated({k: x for k, x in record.items() if k != "crc"})
        return self.anonymizer.cleaned(entries) if self.anonymizer else entries

    def _relocated(self, record: Mapping[str, Any]) -> dict[str, Any]:
        entries = dict(record)
        for key in entries.keys() & {"set", EARLIER}:  # These hold entries of a manifest.
            entries[key] = entries[key] and self._relocated(entries[key])
        if "config" in entries:
            entries["config"] = self.config
        if "resolved" in entries:
            tables = _without_cluster(tomllib.loads(entries["resolved"]))
            root = {"root": self.root} if "root" in tables else {}
            entries["resolved"] = tomli_w.dumps(tables | root)
        return entries


def _without_cluster(config: Mapping[str, Any]) -> dict[str, Any]:
    return {k: x for k, x in config.items() if k not in _CLUSTER_TABLES}


def _remove_cluster_tables(config: Path) -> None:
    """Write it anew if it mentions one. Its comments go too, since they may hold old settings."""
    if _MENTIONS_CLUSTER.search(config.read_bytes()):
        write_text(config, tomli_w.dumps(_without_cluster(read_toml(config))))


@contextmanager
def _files_opened() -> Iterator[set[Path]]:
    """Loading a study reads every file that it needs, whichever key or code names it."""
    opened, listening = set[Path](), [True]

    def hear(event: str, arguments: tuple[object, ...]) -> None:
        if event == "open" and listening and isinstance(arguments[0], str):
            opened.add(Path(arguments[0]).absolute())

    sys.addaudithook(hear)
    try:
        yield opened
    finally:
        listening.clear()  # A hook cannot be removed.


def _users_files(
    session: Session, opened: set[Path], store: set[Path]
) -> tuple[set[Path], set[Path]]:
    """Return those to pack, and the programs that are installed on the system."""
    identities = (x for group in session.code.identities().values() for x in group.values())
    stated = {Path(os.path.normpath(path.absolute())) for x in identities for path in x.files()}
    installed = {x for x in stated if shutil.which(x.name) == str(x)}
    home = session.plan.origin.folder.resolve()
    ours = [Path(x).resolve() for x in (sys.prefix, sys.base_prefix, *eet_bench.__path__)]

    def is_users(path: Path) -> bool:
        shared = Path(os.path.commonpath([path, home])) if path.anchor == home.anchor else None
        if shared is None or shared == shared.parent or any(map(path.is_relative_to, ours)):
            return False
        hidden = (".", "__pycache__", "site-packages")  # Caches and secrets.
        return not any(part.startswith(hidden) for part in path.relative_to(shared).parts)

    named = {x.parent.resolve() / x.name for x in stated - installed}
    seen = {x.parent.resolve() / x.name for x in opened if x.is_file()}
    return named | set(filter(is_users, seen - store)), installed


def _matching(places: dict[str, Path], patterns: Sequence[str]) -> dict[str, Path]:
    found: dict[str, Path] = {}
    for pattern in patterns:
        ending = f"*/{pattern.removeprefix('./').rstrip('/')}"
        own = {
            k: x
            for k, x in places.items()
            if fnmatch(f"/{k}", ending) or fnmatch(f"/{k}", f"{ending}/*")
        }
        if not own:
            fix = f"Name some of: {listing(shortened(list(places), 6)) or 'none'}."
            raise InputError("--leave-out", f"no file of the study matches '{pattern}'.", fix)
        found |= own
    return found


def _require_unchanged(stored: StoredStudy, session: Session) -> None:
    versions = session.versions(stored.folder, session.code.identities())
    if changed := [name or "the study" for _, name in versions.changed()]:
        what = (
            f"{listing(changed)} changed since the runs were made, so the archive would not verify."
        )
        raise InputError(str(stored.folder.path), what, "Undo the change, or run the study again.")


def _doubts(stored: StoredStudy) -> Iterator[str]:
    config = tomli_w.dumps(_without_cluster(read_toml(stored.folder.path / RESOLVED)))
    if re.search(r"""["' :@](/|[A-Za-z]:[/\\])\w""", config):
        yield "The config has an absolute path, which will not be found on another machine."


def _describe(stored: StoredStudy, stage: Path) -> None:
    write_text(stage / "requirements.txt", _pins(stored))
    facts = {"python": sys.version.split()[0], "version": eet_bench.__version__}
    places = {"code": CODE, "results": RESULTS, "index": INDEX}
    title = stored.folder.manifest["title"]
    write_text(stage / "README.md", _README.format(title=title, **places, **facts))


def _require_anonymous(stage: Path, anonymizer: Anonymizer) -> None:
    giveaways = []
    for name, path in _members(stage).items():
        is_figure = path.parent == stage / RESULTS / "figures"  # Compressed, and in report.html.
        text = "" if is_figure or path.is_dir() else path.read_bytes().decode(errors="replace")
        if giveaway := anonymizer.giveaway_in(f"{name}\n{text}"):
            giveaways.append(f"{name}: {giveaway}")
    if giveaways:
        what = "the archive would name you, so it was not written:\n    "
        fix = "Remove that and run the study again, or drop a file of yours with --leave-out."
        raise InputError("--anonymous", what + "\n    ".join(shortened(giveaways, 10)), fix)


def _absent_from(copy: Path, folder: Path, elsewhere: set[Path]) -> list[str]:
    """Return what `folder` holds and its copy lacks, but for the files that are `elsewhere`."""
    absent = []
    for path in sorted(folder.iterdir()):
        if path.is_dir() and ((copy / path.name).exists() or _holds_any(path, elsewhere)):
            absent += [f"{path.name}/{x}" for x in _absent_from(copy / path.name, path, elsewhere)]
        elif not ((copy / path.name).exists() or path in elsewhere or path.name in _UNSEEN):
            absent.append(path.name)
    return absent


def _holds_any(folder: Path, files: set[Path]) -> bool:
    return any(x.is_relative_to(folder) for x in files)


def _pins(stored: StoredStudy) -> str:
    """Of the packages that the runs used, as they were; and of what eet-bench needs, as it is."""
    identities = stored.folder.manifest.get("identities", {})
    used = {
        k: x
        for group in identities.values()
        for own in group.values()
        for k, x in own.get("libraries", {}).items()
    }
    needed = (
        re.split(r"[^\w.-]", x)[0]
        for x in metadata.requires("eet-bench") or ()
        if "extra ==" not in x
    )
    pins = {name: metadata.version(name) for name in needed} | used
    return "".join(
        f"{k}=={x}\n"
        for k, x in sorted(pins.items())
        if re.fullmatch(r"[\w.-]+", k) and x[:1].isdigit()
    )


def _members(stage: Path) -> dict[str, Path]:
    paths = (x for x in sorted(stage.rglob("*")) if "__pycache__" not in x.parts)  # Of a plug-in.
    return {x.relative_to(stage).as_posix(): x for x in paths}


def _write_index(stage: Path, study: str, left_out: dict[str, str]) -> None:
    files = {name: checksum(x) for name, x in _members(stage).items() if x.is_file()}
    index = {"format": 1, "study": study, "files": files, "left_out": left_out}
    write_text(stage / INDEX, json.dumps(index, indent=1))


def _write(stage: Path, out: Path) -> None:
    draft = make_folder(out.parent) / f".{out.name}.part"
    try:
        with zipfile.ZipFile(draft, "w", zipfile.ZIP_DEFLATED, strict_timestamps=False) as archive:
            for name, path in _members(stage).items():
                archive.write(path, name)
        draft.replace(out)
    except OSError as error:
        draft.unlink(missing_ok=True)
        raise InputError(
            str(out), f"it cannot be written: {error.strerror}.", "Choose another --out."
        ) from None
