"""A results folder: its runs and proposals, and a manifest that says which are current."""

import os
import secrets
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, nullcontext, suppress
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from eet_bench.model.errors import InputError, StudyError
from eet_bench.model.json import to_json
from eet_bench.model.procedures import Propose
from eet_bench.model.runs import RunResult, RunSpec, Setting
from eet_bench.model.seeds import digest, digester
from eet_bench.store.journal import Journal, cannot_write
from eet_bench.store.manifest import MANIFEST, Manifest
from eet_bench.store.runs import Store, Stored

PathLike = str | os.PathLike[str]


class Folder:
    def __init__(self, path: Path) -> None:
        self.path = path
        self._manifest, self._proposals = Manifest(path), Journal(path / "proposals")
        self.store = Store(path)
        self._proposed = {x["key"]: x["settings"] for x in self._proposals.records()}
        self.writable = False
        self._lock: ExitStack | None = None
        self._sources: dict[tuple[str, str, bool], str] = {}
        self._digesters: dict[tuple[str, str, str], Callable[[bytes], str]] = {}

    @classmethod
    def existing(cls, path: Path) -> "Folder":
        if not holds_study(path):
            what = "it holds no study." if path.is_dir() else "there is no such folder."
            raise InputError(str(path), what, "Name the folder of a study, such as results/NAME.")
        folder = cls(path)
        if not folder.manifest:
            fix = "Run the study again: that rewrites it, and reuses the stored runs."
            raise InputError(str(path / MANIFEST), "it is damaged.", fix)
        return folder

    @classmethod
    def for_writing(cls, path: Path, *, shared: bool = False) -> "Folder":
        """If `shared`, as by shards, it takes no lock and heeds none."""
        make_folder(path)
        with ExitStack() as stack:
            stack.enter_context(nullcontext() if shared else _locked(path / ".lock"))
            folder = cls(path)
            folder._lock, folder.writable = stack.pop_all(), True
        return folder

    @property
    def manifest(self) -> dict[str, Any]:
        return self._manifest.entries

    @property
    def damaged(self) -> list[str]:
        return [*self.store.damaged, *self._proposals.damaged, *self._manifest.history.damaged]

    def update(self, changes: Sequence[Mapping[str, object]] = (), **entries: object) -> None:
        """`changes` are added to those that every report shows."""
        text = self._manifest.update([{"runs": len(self.store), **x} for x in changes], entries)
        if "hashes" in entries:  # Other entries change while workers' threads read these.
            self._sources, self._digesters = {}, {}
        write_text(self.path / MANIFEST, text)

    def proposals(self, request: Propose, *, make: bool) -> Sequence[Setting] | None:
        key = digest(
            request.algorithm, request.stages, request.inputs, self.manifest.get("proposers", "")
        )
        if key not in self._proposed:
            if not make:
                return None
            settings = to_json(request.make())
            self._proposed[key] = settings
            if self.writable:
                whose = {"algorithm": request.algorithm, "stages": request.stages}
                self._proposals.append({"key": key, **whose, "settings": settings})
        found: list[Setting] = self._proposed[key]
        return found

    def source(self, spec: RunSpec) -> str:
        """A hash of all that shapes a run and is not in its spec. No analysis setting is in it."""
        cell = spec.algorithm, spec.problem, bool(spec.setting)
        if cell not in self._sources:
            self._sources[cell] = _source(spec, self.manifest["hashes"])
        return self._sources[cell]

    def stored_under(self, spec: RunSpec, hashes: Mapping[str, Any]) -> RunResult | None:
        """Return the run as it was made by other versions of the algorithms and problems."""
        return self.store.get([_key(_source(spec, hashes), spec)])[0]

    def key(self, spec: RunSpec) -> str:
        cell = spec.algorithm, spec.problem, spec.stage
        if spec.setting or spec.cap:
            return _key(self.source(spec), spec)
        if cell not in self._digesters:
            self._digesters[cell] = digester(self.source(spec), *cell)
        return self._digesters[cell](b"%d,%d,{}" % (spec.run, spec.seed))

    def current_runs(self) -> Iterator[Stored]:
        """Leaves out the runs of earlier versions of the code or the config."""
        return (run for run in self.store if run.source == self.source(run.spec))

    def counted_runs(self) -> Iterator[Stored]:
        """Yield the current runs, but for those of an earlier search's winner."""
        winners = self.manifest.get("winners", {})
        for run in self.current_runs():
            spec, was_compared = run.spec, run.spec.stage in ("", "training")
            if not was_compared or spec.setting == winners.get(spec.algorithm, spec.setting):
                yield run

    def runs_under(self, hashes: Mapping[str, Any]) -> Iterator[Stored]:
        """Yield the runs of other versions of the algorithms and problems."""
        return (run for run in self.store if run.source == _source(run.spec, hashes))

    def close(self) -> None:
        """It can still be read afterwards."""
        with ExitStack() as stack:
            for part in (self._lock, self._manifest.history, self._proposals, self.store):
                if part is not None:
                    stack.callback(part.close)


def _key(source: str, spec: RunSpec) -> str:
    """A run that may be cut off answers only for the same cap."""
    cell, cap = (spec.algorithm, spec.problem, spec.stage), [spec.cap] if spec.cap else []
    return digest(source, *cell, spec.run, spec.seed, spec.setting, *cap)


def _source(spec: RunSpec, hashes: Mapping[str, Any]) -> str:
    return digest(
        hashes["study"],
        hashes["algorithms"].get(spec.algorithm),
        hashes["choices"].get(spec.algorithm) if spec.setting else None,
        hashes["problems"].get(spec.problem),
    )[:16]


def holds_study(path: Path) -> bool:
    return (path / MANIFEST).is_file() or ((path / "history").is_dir() and (path / "runs").is_dir())


def make_folder(path: Path) -> Path:
    try:
        path.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        what = f"it cannot be used as a folder for results: {error.strerror}."
        raise InputError(str(path), what, "Choose another with --out.") from error
    return path


def write_text(path: Path, text: str) -> None:
    write_bytes(path, text.encode())


def write_bytes(path: Path, content: bytes) -> None:
    """Whole or not at all, so that a kill never leaves half a report."""
    draft = path.with_name(f".{path.name}.{secrets.token_hex(4)}.part")  # Shards may write at once.
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        draft.write_bytes(content)
        draft.replace(path)
    except OSError as error:
        with suppress(OSError):
            draft.unlink()
        raise cannot_write(path, error) from error


@contextmanager
def _locked(path: Path) -> Iterator[None]:
    """A courtesy only: where locks are absent, two drivers repeat work but damage nothing."""
    lock = FileLock(path, thread_local=False, preserve_lock_file=True)
    try:
        lock.acquire(timeout=0.1)  # `eet status` holds it for an instant.
    except Timeout:
        raise StudyError(
            f"Another eet process is already running in {path.parent}. Wait for it, stop it, "
            "or choose another folder with --out."
        ) from None
    except PermissionError as error:
        raise cannot_write(path, error) from error
    except OSError:
        pass  # Some cluster mounts have no locks.
    try:
        yield
    finally:
        lock.release()


def is_in_use(path: Path) -> bool:
    """Whether a driver holds the folder, as far as its file system can tell."""
    try:
        with _locked(path / ".lock") if (path / ".lock").exists() else nullcontext():
            return False
    except StudyError as error:
        return error.__cause__ is None
