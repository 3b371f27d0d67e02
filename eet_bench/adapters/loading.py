"""Finds what a `use` string names. A reference travels to workers and is loaded again there."""

import ast
import importlib
import linecache
import sys
import tempfile
import traceback
from dataclasses import dataclass, field
from functools import cache
from importlib import metadata
from importlib.util import decode_source
from pathlib import Path
from types import ModuleType
from typing import Any

from eet_bench.adapters.source import WHOLE_FILE, imported_files, imported_modules, source_digest
from eet_bench.model.errors import InputError, describe, suggest
from eet_bench.model.seeds import digest

ENTRY_POINT_GROUP = "eet_bench.plugins"
_FORMS = (
    "Write 'file.py:name', 'package.module:name', 'pymoo:Name', 'eet:name' or an entry point's "
    "name."
)
Helpers = tuple[
    tuple[str, str, bytes], ...
]  # Neighbours that a file imports: module, path, source.
_PACKAGE = str(Path(__file__).parents[1])


@dataclass(frozen=True, slots=True, kw_only=True)
class Reference:
    text: str  # As the user wrote it.
    name: str
    module: str = ""
    file: Path | None = None
    # A copy, so that editing the file during a study cannot mix two versions under one hash.
    source: bytes = field(default=b"", repr=False)
    helpers: Helpers = field(default=(), repr=False)
    fingerprint: str = ""

    def load(self) -> Any:
        if self.file is None:
            target: Any = importlib.import_module(self.module)
        else:
            target = _execute(self.file, self.source, self.helpers)
        for attribute in self.name.split("."):
            target = getattr(target, attribute)
        return target


def find(use: str, folder: Path, where: str) -> Reference:
    """Look `use` up, with paths relative to `folder`, and make sure that it loads."""
    origin, colon, name = use.rpartition(":")
    if not colon:
        origin, name = _entry_point(use, where)
    if not (origin and name):
        raise InputError(where, f"'{use}' does not name anything.", _FORMS)
    _forget_edited_modules()
    try:
        if origin.endswith(".py"):
            file = existing_file(origin, folder, where)
            source = file.read_bytes()
            tree = ast.parse(source, str(file))
            fingerprint = source_digest(source, name, file, file.parent)
            paths = imported_files(tree.body, file, file.parent)
            helpers = tuple(
                (k, p.relative_to(file.parent).as_posix(), p.read_bytes()) for k, p in paths.items()
            )
            module = _execute(file, source, helpers)
            # Only running it shows the user's modules that it finds elsewhere on sys.path.
            elsewhere = (
                sys.modules.get(x) for x in sorted(imported_modules(tree.body, file) - paths.keys())
            )
            if others := [_watch(x) for x in elsewhere if x and not is_library(x)]:
                fingerprint = digest(fingerprint, others)
            found = Reference(
                text=use,
                name=name,
                file=file,
                source=source,
                helpers=helpers,
                fingerprint=fingerprint,
            )
        else:
            if any((folder / f"{origin.split('.')[0]}{end}").exists() for end in ("", ".py")):
                _importable_from(folder.resolve())
            module = importlib.import_module(origin)
            if not is_library(module):
                _watch(module)
            found = Reference(
                text=use, name=name, module=origin, fingerprint=module_digest(module, name)
            )
    except InputError:
        raise
    except (Exception, SystemExit) as error:
        raise _load_error(origin, error, where) from error
    try:
        found.load()
    except AttributeError:
        own = [key for key, value in vars(module).items() if callable(value) and key[0] != "_"]
        raise InputError(where, f"{origin} has no '{name}'.", suggest(name, own)) from None
    return found


_watched: dict[str, str] = {}  # The user's imported modules, with their hash when first seen.


def _watch(module: ModuleType) -> str:
    return _watched.setdefault(module.__name__, module_digest(module, WHOLE_FILE))


def _forget_edited_modules() -> None:
    """Or a long-lived process would run old code, and store its runs under the new hash."""
    for name, before in list(_watched.items()):
        module = sys.modules.get(name)
        if module is None or (name != "__main__" and module_digest(module, WHOLE_FILE) != before):
            del _watched[name]
            for loaded in [x for x in sys.modules if x.split(".")[0] == name.split(".")[0]]:
                del sys.modules[loaded]
            _execute.cache_clear()


def existing_file(text: str, folder: Path, where: str) -> Path:
    path = (folder / Path(text.replace("\\", "/")).expanduser()).resolve()
    if path.is_file():
        return path
    fix = f"Paths are relative to {folder.resolve()}."
    if path.parent.is_dir() and (others := [p.name for p in path.parent.glob(f"*{path.suffix}")]):
        fix += " " + suggest(path.name, others[:50])
    raise InputError(where, f"there is no file {text}.", fix)


def module_digest(module: ModuleType, name: str) -> str:
    """An installed library counts by its version, and anything else by its source."""
    top = module.__name__.split(".")[0]
    file = Path(getattr(module, "__file__", None) or "")
    version = str(getattr(sys.modules.get(top), "__version__", ""))
    if file.suffix != ".py" or not file.is_file() or (is_library(module) and version):
        return digest(module.__name__, name, version)
    depth = module.__name__.count(".") + (file.name == "__init__.py")
    return source_digest(file.read_bytes(), name, file, file.parents[depth])


def is_library(module: ModuleType | None) -> bool:
    if module is None:
        return False
    parts = Path(getattr(module, "__file__", None) or "").parts
    top = module.__name__.split(".")[0]
    installed = "site-packages" in parts or "dist-packages" in parts
    return installed or top in sys.stdlib_module_names or top == "eet_bench"


def user_traceback(error: BaseException) -> str:
    """The traceback without the harness's own frames."""
    report = traceback.TracebackException.from_exception(error)
    theirs = [f for f in report.stack if not f.filename.startswith((_PACKAGE, "<frozen"))]
    report.stack = traceback.StackSummary.from_list(theirs)
    return "".join(report.format())


def _entry_point(name: str, where: str) -> tuple[str, str]:
    points = metadata.entry_points(group=ENTRY_POINT_GROUP)
    if name not in points.names:
        fix = suggest(name, points.names) if points and not name.endswith(".py") else ""
        raise InputError(where, f"'{name}' is not an installed plug-in.", f"{_FORMS} {fix}".strip())
    return points[name].module, points[name].attr or ""


def _load_error(origin: str, error: BaseException, where: str) -> InputError:
    if isinstance(error, SyntaxError):
        what = f"{Path(error.filename or origin).name}, line {error.lineno}: {error.msg}."
        return InputError(where, what, "Correct the syntax.")
    frames = traceback.extract_tb(error.__traceback__)
    lines = [frame.lineno for frame in frames if Path(frame.filename).name == Path(origin).name]
    place = f"{origin}, line {lines[-1]}," if lines else origin
    missing = any(isinstance(x, ImportError) for x in (error, error.__context__))
    fix = "Check the name, or install the package." if missing else "Correct the code."
    return InputError(where, f"loading {place} failed with {describe(error)}.", fix)


def _importable_from(folder: Path) -> None:
    if str(folder) in sys.path:
        sys.path.remove(str(folder))
    sys.path.insert(0, str(folder))
    importlib.invalidate_caches()


_loaded_helpers: dict[str, tuple[Path, bytes]] = {}


def _provide(helpers: Helpers, folder: Path) -> None:
    """Make the neighbours importable, as they were when the study began."""
    current = {name: (folder, source) for name, _, source in helpers}
    if not current.items() <= _loaded_helpers.items():
        for name in current:  # In a long-lived process an older version may still be loaded.
            sys.modules.pop(name, None)
        _loaded_helpers.update(current)
    _importable_from(folder)
    if any(
        not (folder / path).is_file() or (folder / path).read_bytes() != x for _, path, x in helpers
    ):
        copy = Path(tempfile.mkdtemp(prefix="eet-"))  # Another machine, or an edit since.
        for _, path, source in helpers:
            (copy / path).parent.mkdir(parents=True, exist_ok=True)
            (copy / path).write_bytes(source)
        _importable_from(copy)


@cache
def _execute(file: Path, source: bytes, helpers: Helpers) -> ModuleType:
    """Run a file as a module that can import its neighbours, as a script could."""
    _provide(helpers, file.parent)
    module = ModuleType(f"eet_user_{digest(str(file), source.hex(), repr(helpers))[:12]}")
    module.__file__ = str(file)
    sys.modules[module.__name__] = module
    linecache.cache[str(file)] = (
        len(source),
        None,
        decode_source(source).splitlines(True),
        str(file),
    )
    # Cached bytecode would miss an edit made within the same second.
    writing, sys.dont_write_bytecode = sys.dont_write_bytecode, True
    try:
        exec(compile(source, str(file), "exec"), vars(module))
    finally:
        sys.dont_write_bytecode = writing
    return module
