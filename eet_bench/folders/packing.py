"""One archive for a reviewer: the config, the user's files, the runs and the reports."""

import json
import os
import re
import shutil
import sys
import tempfile
import zipfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from fnmatch import fnmatch
from importlib import metadata
from pathlib import Path

import eet_bench
from eet_bench.folders.anonymous import Anonymizer
from eet_bench.folders.archives import CODE, INDEX, RESULTS, checksum
from eet_bench.folders.verifying import session_of
from eet_bench.model.errors import InputError
from eet_bench.model.numbers import listing, shortened
from eet_bench.store.folder import make_folder
from eet_bench.store.manifest import RESOLVED
from eet_bench.studies.history import current_layout
from eet_bench.studies.session import Session, job_count, write_outputs
from eet_bench.studies.stored import StoredStudy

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


@dataclass(frozen=True, slots=True, kw_only=True)
class Packed:
    archive: Path
    code: list[str]  # The user's files in it.
    left_out: list[str]
    warnings: list[str]


def pack(folder: Path, out: Path, leave_out: Sequence[str], *, anonymous: bool) -> Packed:
    stored = StoredStudy.open(folder)
    stored.findings()  # An unfinished study is refused.
    with _files_opened() as opened:
        session = session_of(stored)
    home, title = session.plan.origin.folder.resolve(), stored.folder.manifest["title"]
    own, installed = _users_files(session, stored, opened)
    top = Path(os.path.commonpath([home, *(x.parent for x in own)]))
    places = {f"{CODE}/{x.relative_to(top).as_posix()}": x for x in sorted(own)}
    left = _matching(places, leave_out) | {x.name: x for x in installed}
    hider = Anonymizer.around(stored, top) if anonymous else None
    warnings = [*_doubts(stored, session, [x for x in places.items() if x[0] not in left], hider)]
    with tempfile.TemporaryDirectory() as scratch:
        stage = Path(scratch)
        make_folder(stage / CODE / home.relative_to(top))
        for name in places.keys() - left.keys():
            shutil.copy(places[name], make_folder((stage / name).parent))
        _copy_results(
            stored, stage / RESULTS, f"../{CODE}/{home.relative_to(top).as_posix()}", hider
        )
        (stage / "requirements.txt").write_text(_pins(stored), "utf-8")
        facts = {"title": title, "python": sys.version.split()[0], "version": eet_bench.__version__}
        (stage / "README.md").write_text(
            _README.format(code=CODE, results=RESULTS, index=INDEX, **facts), "utf-8"
        )
        _write(stage, out, {name: checksum(path) for name, path in left.items()})
    return Packed(
        archive=out,
        code=sorted(places.keys() - left.keys()),
        left_out=sorted(left),
        warnings=warnings,
    )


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
    session: Session, stored: StoredStudy, opened: set[Path]
) -> tuple[set[Path], set[Path]]:
    """Return those to pack, and the programs that are installed on the system."""
    identities = (x for group in session.code.identities().values() for x in group.values())
    stated = {
        Path(os.path.normpath(path.absolute())) for x in identities for path in x.dependencies.files
    }
    installed = {x for x in stated if shutil.which(x.name) == str(x)}
    results, home = stored.folder.path.resolve(), session.plan.origin.folder.resolve()
    ours = [Path(x).resolve() for x in (sys.prefix, sys.base_prefix, *eet_bench.__path__)]
    config = Path(os.path.normpath(results / stored.folder.manifest.get("config", "")))

    def is_users(path: Path) -> bool:
        shared = Path(os.path.commonpath([path, home])) if path.anchor == home.anchor else None
        if (
            shared is None
            or shared == shared.parent
            or any(map(path.is_relative_to, (results, *ours)))
        ):
            return False
        hidden = (".", "__pycache__", "site-packages")  # Caches and secrets.
        return not any(part.startswith(hidden) for part in path.relative_to(shared).parts)

    seen = {x.parent.resolve() / x.name for x in (*opened, config) if x.is_file()}
    return {x.parent.resolve() / x.name for x in stated - installed} | set(
        filter(is_users, seen)
    ), installed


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


def _doubts(
    stored: StoredStudy,
    session: Session,
    files: Sequence[tuple[str, Path]],
    hider: Anonymizer | None,
) -> Iterator[str]:
    versions = session.versions(stored.folder, session.code.identities(), repeat=False)
    if changed := [name or "the study" for _, name in versions.changed()]:
        what = (
            f"{listing(changed)} changed since the runs were made, so the archive would not verify."
        )
        raise InputError(str(stored.folder.path), what, "Undo the change, or run the study again.")
    if re.search(
        r"""["' :@](/|[A-Za-z]:[/\\])\w""", (stored.folder.path / RESOLVED).read_text("utf-8")
    ):
        yield "The config has an absolute path, which will not be found on another machine."
    if hider and (telling := [name for name, path in files if hider.is_told_by(path)]):
        yield f"Your files are packed unchanged, and these may name you: {listing(telling)}."


def _copy_results(stored: StoredStudy, target: Path, root: str, hider: Anonymizer | None) -> None:
    layout = current_layout(stored.folder, stored.plan)
    skipped = shutil.ignore_patterns(
        ".lock", "*.part", "*.zip", "submitted", "shards", "__pycache__"
    )
    shutil.copytree(stored.folder.path, target, ignore=skipped)
    for config in target.glob("*.toml"):  # Also those that a tuning or a search wrote.
        text = re.sub(
            r"(?m)^root = .*$",
            lambda _: f"root = {json.dumps(root)}",
            config.read_text("utf-8"),
            count=1,
        )
        config.write_text(text, "utf-8")
    if hider:
        hider.clean(target)
        copy = StoredStudy.open(target)
        findings = replace(copy.findings(), layout=layout)
        write_outputs(
            findings, copy.plan, copy.folder, job_count(-1), study=stored.folder.path.resolve().name
        )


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


def _write(stage: Path, out: Path, left_out: dict[str, str]) -> None:
    every = {x.relative_to(stage).as_posix(): x for x in sorted(stage.rglob("*"))}
    index = {
        "format": 1,
        "files": {k: checksum(x) for k, x in every.items() if x.is_file()},
        "left_out": left_out,
    }
    draft = make_folder(out.parent) / f".{out.name}.part"
    try:
        with zipfile.ZipFile(draft, "w", zipfile.ZIP_DEFLATED, strict_timestamps=False) as archive:
            archive.writestr(INDEX, json.dumps(index, indent=1))
            for name, path in every.items():
                archive.write(path, name)
        draft.replace(out)
    except OSError as error:
        draft.unlink(missing_ok=True)
        raise InputError(
            str(out), f"it cannot be written: {error.strerror}.", "Choose another --out."
        ) from None
