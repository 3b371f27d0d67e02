"""The files and libraries that a user's code depends on. In doubt, a thing counts."""

import ast
import hashlib
import os
import re
import sys
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from functools import lru_cache
from importlib import metadata, util
from importlib.machinery import EXTENSION_SUFFIXES
from pathlib import Path
from types import ModuleType
from typing import Literal

from eet_bench.model.seeds import digest

# A module's `if __name__ == "__main__"` block never runs. A script's does. Data are bare bytes.
Form = Literal["module", "script", "data"]
SCRIPT_SUFFIXES = (".py", ".sh", ".R", ".jl", ".jar")

_DEFINITIONS = (ast.Module, ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)
_IMPORTS_BY_NAME = re.compile(r"\b(import_module|__import__|spec_from_file_location|run_path)\b")
_STARTS_PROGRAMS = re.compile(r"\b(subprocess|system|popen|execv|ctypes)\b")
_WORD = re.compile(r"[\w./+-]{1,200}", re.ASCII)
_LARGEST_SCRIPT = 2**20


@dataclass(frozen=True, slots=True)
class SourceFile:
    label: str  # Free of this machine's folders, so that a study can be moved.
    form: Form
    hash: str
    may_be_output: bool = False  # A command names it, and may write to it.


@dataclass(slots=True)
class Dependencies:
    files: dict[Path, SourceFile] = field(default_factory=dict)
    libraries: dict[str, str] = field(default_factory=dict)  # Versions, by distribution.

    def update(self, other: "Dependencies") -> None:
        self.files |= other.files
        self.libraries |= other.libraries

    def add_data(self, path: Path, label: str, *, may_be_output: bool = False) -> None:
        self.files[path] = SourceFile(label, "data", content_hash(path, "data"), may_be_output)

    def add_program(self, path: Path, label: str) -> None:
        """Any file. A script brings the modules that it imports, or the programs that it names."""
        if path in self.files:
            return
        if path.suffix == ".py":
            self.add_python(path, path.parent, "script")
            return
        self.add_data(path, label)
        for called in _programs_among(_words_of_script(path), path.parent):
            self.add_program(called, called.name)

    def add_python(self, path: Path, root: Path, form: Form = "module") -> None:
        """`root` is the folder from which the file's absolute imports start."""
        if path in self.files:
            return
        source = path.read_bytes()
        self.files[path] = SourceFile(path.relative_to(root).as_posix(), form, _hash(source, form))
        texts = _words_of_python(statements(source, form))
        code = "\n".join(_unparsed(source, form))  # A comment imports and starts nothing.
        extends_path = _folders_among(texts, path.parent) if "sys.path" in code else []
        for name in dict.fromkeys(imported_names(statements(source, form), path, root)):
            homes = (x for x in extends_path if _module_file(name.partition(".")[0], x))
            self.add_import(name, next(homes, root))
        if _STARTS_PROGRAMS.search(code):
            for called in _programs_among(texts, path.parent):
                self.add_program(called, called.name)
        if _IMPORTS_BY_NAME.search(code):
            for neighbor in sorted(root.glob("*.py")):
                self.add_python(neighbor, root)

    def add_module(self, module: ModuleType) -> None:
        name, file = module.__name__, Path(getattr(module, "__file__", None) or "")
        if is_library(module) or file.suffix != ".py":
            self.add_import(name, None)
        elif file.is_file():
            depth = name.count(".") + (file.name == "__init__.py")
            self.add_python(file.resolve(), file.resolve().parents[depth])

    def add_import(self, name: str, root: Path | None) -> None:
        top = name.partition(".")[0]
        if top in sys.stdlib_module_names or top in ("eet_bench", "__main__"):
            return
        if root is None or not _module_file(top, root):
            home = _home_of(top)
            known = top in self.libraries  # Reading a version takes milliseconds.
            versions = {top: self.libraries[top]} if known else _versions(top, home)
            self.libraries |= versions
            if home and versions and _is_installed(home):
                return
            root = root if home is None else home
        if root is None or not (path := _module_file(name, root)):
            return
        if path.suffix == ".py":
            self.add_python(path, root)
        else:
            self.add_data(path, name)


def content_hash(path: Path, form: Form) -> str:
    """Of Python, comments, docstrings and layout make no difference."""
    if form != "data":
        return _hash(path.read_bytes(), form)
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()[:32]


def _hash(source: bytes, form: Form) -> str:
    return digest(_unparsed(source, form))


@lru_cache(maxsize=1024)
def _unparsed(source: bytes, form: Form) -> list[str]:
    return [ast.unparse(statement) for statement in statements(source, form)]


@lru_cache(maxsize=256)
def statements(source: bytes, form: Form = "module") -> list[ast.stmt]:
    try:
        tree = ast.parse(source)
    except (SyntaxError, ValueError):  # A helper that is never imported may be anything.
        return [ast.Expr(ast.Constant(source))]
    for node in ast.walk(tree):
        if isinstance(node, _DEFINITIONS) and ast.get_docstring(node) is not None:
            node.body = node.body[1:] or [ast.Pass()]
    return [x for x in tree.body if form == "script" or not _is_main_guard(x)]


def _is_main_guard(statement: ast.stmt) -> bool:
    return (
        isinstance(statement, ast.If)
        and ast.unparse(statement.test) == "__name__ == '__main__'"
        and not statement.orelse
    )


def imported_names(body: list[ast.stmt], importer: Path, root: Path) -> Iterator[str]:
    """Dotted names, each after its parents. Some are not modules, but things inside them."""
    for node in (node for statement in body for node in ast.walk(statement)):
        if isinstance(node, ast.Import):
            dotted = [alias.name.split(".") for alias in node.names]
        elif isinstance(node, ast.ImportFrom):
            package = importer.relative_to(root).parts[: -node.level] if node.level else ()
            base = [*package, *(node.module.split(".") if node.module else ())]
            dotted = [[*base, alias.name] for alias in node.names]
        else:
            continue
        yield from (".".join(parts[: n + 1]) for parts in dotted for n in range(len(parts)))


def _module_file(name: str, root: Path) -> Path | None:
    stem = root.joinpath(*name.split("."))
    endings = ("/__init__.py", *EXTENSION_SUFFIXES, ".py")
    return next((path for end in endings if (path := Path(f"{stem}{end}")).is_file()), None)


def _home_of(top: str) -> Path | None:
    """The folder from which Python would import it. Nothing is imported."""
    with suppress(ImportError, ValueError):
        if spec := util.find_spec(top):
            place = next(iter(spec.submodule_search_locations or ()), spec.origin)
            return Path(place).resolve().parent if place else None
    return None


def _is_installed(path: Path) -> bool:
    return "site-packages" in path.parts or "dist-packages" in path.parts


def is_library(module: ModuleType) -> bool:
    top = module.__name__.partition(".")[0]
    installed = _is_installed(Path(getattr(module, "__file__", None) or ""))
    return installed or top in sys.stdlib_module_names or top == "eet_bench"


@lru_cache(maxsize=1)
def _distributions_by_module(search_path: tuple[str, ...]) -> Mapping[str, list[str]]:
    """It takes a second, so it is kept while the installed folders on the path stay the same."""
    return metadata.packages_distributions()


def _versions(top: str, home: Path | None) -> dict[str, str]:
    """Of the distributions that provide a module, which may have other names than it."""
    with suppress(metadata.PackageNotFoundError):
        return {top: metadata.version(top)}
    if not (home and _is_installed(home)):
        return {}
    folders = tuple(x for x in sys.path if _is_installed(Path(x)))
    names = _distributions_by_module(folders).get(top, ())
    return {name: metadata.version(name) for name in names}


def _words_of_script(script: Path) -> list[str]:
    with script.open("rb") as file:
        text = file.read(_LARGEST_SCRIPT)
    if not (text.startswith(b"#!") or script.suffix in (".sh", ".R", ".jl")):
        return []
    return list(dict.fromkeys(_WORD.findall(re.sub(r"(?m)^\s*#.*", "", os.fsdecode(text)))))


def _words_of_python(body: list[ast.stmt]) -> list[str]:
    constants = (
        x.value for statement in body for x in ast.walk(statement) if isinstance(x, ast.Constant)
    )
    return list(
        dict.fromkeys(word for x in constants if isinstance(x, str) for word in _WORD.findall(x))
    )


def _folders_among(words: list[str], home: Path) -> list[Path]:
    named = (start / word.lstrip("/") for word in words for start in (home, home.parent))
    return list(dict.fromkeys(Path(os.path.realpath(x)) for x in named if os.path.isdir(x)))  # noqa: PTH112


def _programs_among(words: list[str], home: Path) -> Iterator[Path]:
    """Those that a wrapper names: from its own folder, the one above, or any that it names."""
    folders = [home, home.parent, *_folders_among(words, home)]
    for word in words:
        endings = (word.lstrip("/"), word, word.rpartition("/")[2])  # As in "$BIN/solver".
        places = (folder / ending for ending in endings for folder in folders)
        # Not Path.is_file, which may raise.
        if found := next((x for x in places if os.path.isfile(x) and is_program(x)), None):  # noqa: PTH113
            yield found.resolve()


def is_program(path: Path) -> bool:
    return path.suffix in SCRIPT_SUFFIXES or is_executable(path)


def is_executable(path: Path) -> bool:
    """To os.access, every file on Windows is."""
    return (
        path.suffix.lower() in (".exe", ".com", ".bat", ".cmd")
        if os.name == "nt"
        else os.access(path, os.X_OK)
    )
