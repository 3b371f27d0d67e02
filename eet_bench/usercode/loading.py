"""Finds what a `use` string names. A reference travels to workers and is loaded again there."""

import importlib
import linecache
import os
import symtable
import sys
import tempfile
import traceback
from collections.abc import ValuesView
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cache
from importlib import metadata
from importlib.util import cache_from_source, decode_source
from itertools import accumulate
from pathlib import Path
from types import ModuleType
from typing import Any

from eet_bench.model.errors import InputError, describe, suggest
from eet_bench.model.seeds import digest
from eet_bench.usercode.dependencies import Dependencies, SourceFile, content_hash, is_library

ENTRY_POINT_GROUP = "eet_bench.plugins"
AS_OBJECT = "python-object:"  # Before a name, in resolved.toml: a call gave the object itself.
_FORMS = (
    "Write 'file.py:name', 'package.module:name', a name from `eet list`, or an entry point's name."
)
Helpers = tuple[
    tuple[str, str, bytes], ...
]  # Neighbours that a file imports: module, path, source.
_PACKAGE = str(Path(__file__).parents[1])


@dataclass(frozen=True, slots=True, kw_only=True)
class Reference:
    text: str  # As the user wrote it.
    name: str
    item: str = ""  # If given, `name` is a dict, and this is the key.
    module: str = ""
    file: Path | None = None
    # A copy, for workers on machines that cannot see the file.
    source: bytes = field(default=b"", repr=False)
    helpers: Helpers = field(default=(), repr=False)
    dependencies: Dependencies = field(default_factory=Dependencies, repr=False)
    title: str = ""  # What it is in a run's identity, wherever its file lies.

    def load_module(self) -> ModuleType:
        if self.file is None:
            return importlib.import_module(self.module)
        return _execute(self.file, self.source, self.helpers)

    def load(self) -> Any:
        target: Any = self.load_module()
        for attribute in self.name.split("."):
            target = getattr(target, attribute)
        return target[self.item] if self.item else target


def find(use: str, folder: Path | None, where: str) -> Reference:
    """Look `use` up, with paths relative to `folder`, and make sure that it loads."""
    origin, colon, name = use.removeprefix(AS_OBJECT).rpartition(":")
    if not colon:
        origin, name = _entry_point(use, where)
    if not (origin and name):
        raise InputError(where, f"'{use}' does not name anything.", _FORMS)
    _forget_edited_modules()
    try:
        if origin.endswith(".py"):
            module, found = _in_file(use, name, existing_file(origin, folder or Path(), where))
        else:
            module, found = _in_module(use, name, origin, folder)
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


def names_a_file(use: str) -> bool:
    """Whether it is `file.py` or `file.py:name`, and not a module."""
    return use.endswith(".py") or use.rpartition(":")[0].endswith(".py")


def module_defines(module: str, name: str, folder: Path) -> bool:
    """Whether a module in this folder binds the name. It is read, and not run."""
    files = [x for x in (folder / f"{module}.py", folder / module / "__init__.py") if x.is_file()]
    with suppress(IndexError, SyntaxError, ValueError):
        symbols = symtable.symtable(decode_source(files[0].read_bytes()), module, "exec")
        return name.partition(".")[0] in symbols.get_identifiers()
    return False


def _in_file(use: str, name: str, file: Path) -> tuple[ModuleType, Reference]:
    source, beside, needed = file.read_bytes(), Dependencies(), Dependencies()
    beside.add_python(file, file.parent)
    helpers = tuple(
        (
            x.label.removesuffix(".py").removesuffix("/__init__").replace("/", "."),
            x.label,
            path.read_bytes(),
        )
        for path, x in beside.files.items()
        if path != file and path == file.parent / x.label
    )
    module = _execute(file, source, helpers)
    needed.add_python(file, file.parent)  # Again, since running it may have added to sys.path.
    _imported.update(needed.files)
    return module, Reference(
        text=use,
        name=name,
        file=file,
        source=source,
        helpers=helpers,
        dependencies=needed,
        title=f"{file.name}:{name}",
    )


def _in_module(
    use: str, name: str, origin: str, folder: Path | None
) -> tuple[ModuleType, Reference]:
    if folder and any((folder / f"{origin.split('.')[0]}{end}").exists() for end in ("", ".py")):
        _importable_from(folder.resolve())
    module, needed = importlib.import_module(origin), Dependencies()
    for package in accumulate(origin.split("."), "{}.{}".format):
        needed.add_module(sys.modules[package])
    _imported.update(needed.files)
    return module, Reference(
        text=use, name=name, module=origin, dependencies=needed, title=f"{origin}:{name}"
    )


_imported: dict[Path, SourceFile] = {}  # The user's files, as they were when they were loaded.


def _forget_edited_modules() -> None:
    """Or a long-lived process would run old code, and store its runs under the new identity."""
    edited = [
        path
        for path, then in _imported.items()
        if not path.is_file() or content_hash(path, then.form) != then.hash
    ]
    if not edited:
        return
    for path in filter(Path.is_file, edited):  # Bytecode would miss an edit in the same second.
        Path(cache_from_source(str(path))).unlink(missing_ok=True)
    # An unedited module may hold names from an edited one.
    for name, module in list(sys.modules.items()):
        file = getattr(module, "__dict__", {}).get("__file__")
        if name != "__main__" and file and Path(os.path.realpath(file)) in _imported:
            del sys.modules[name]
    _imported.clear()
    _execute.cache_clear()


def forget_user_modules() -> None:
    """Have the user's files run again when they are next needed, as in a new process."""
    for name, module in list(sys.modules.items()):
        file = getattr(module, "__dict__", {}).get("__file__") or ""
        if name != "__main__" and file.endswith(".py") and not is_library(module):
            del sys.modules[name]
    _execute.cache_clear()


def user_modules(value: object) -> list[ModuleType]:
    """Return the files that the references in some nested lists and dicts name."""
    if isinstance(value, Reference):
        return [value.load_module()] if value.file else []
    items = value.values() if isinstance(value, dict) else value
    if not isinstance(items, list | tuple | ValuesView):
        return []
    return list(dict.fromkeys(module for item in items for module in user_modules(item)))


def import_optional(package: str, where: str) -> Any:
    """A package that only an extra installs."""
    try:
        return importlib.import_module(package)
    except ImportError:
        fix = f"Install it with: pip install {package}"
        raise InputError(where, f"this needs the optional package {package}.", fix) from None


def existing_file(text: str, folder: Path, where: str) -> Path:
    path = (folder / Path(text.replace("\\", "/")).expanduser()).resolve()
    if path.is_file():
        return path
    fix = f"Paths are relative to {folder.resolve()}."
    if path.parent.is_dir() and (others := [p.name for p in path.parent.glob(f"*{path.suffix}")]):
        fix += " " + suggest(path.name, others[:50])
    raise InputError(where, f"there is no file {text}.", fix)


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
