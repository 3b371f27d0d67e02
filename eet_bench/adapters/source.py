"""Hashes of the code that a name depends on, so that an edit redoes only the runs it affects."""

import ast
import sys
from collections.abc import Iterator
from pathlib import Path

from eet_bench.model.seeds import digest

_DEFINITIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)
WHOLE_FILE = "globals"  # As a name to hash: it depends on everything.
_REFLECTION = {"globals", "vars", "eval", "exec"}  # With these, anything may depend on anything.


def source_digest(source: bytes, name: str, file: Path, root: Path) -> str:
    """Covers `name`, what it uses in its file, and the files under `root` that this imports.

    Comments, docstrings, layout and unrelated definitions make no difference.
    """
    statements = _needed(_parse(source), name.split(".")[0])
    helpers = imported_files(statements, file, root)
    return digest(
        [ast.unparse(statement) for statement in statements],
        sorted(_normalized(path) for path in helpers.values()),
    )


def imported_modules(statements: list[ast.stmt], file: Path) -> set[str]:
    return set(_imported_names(statements, file, file.parent))


def imported_files(statements: list[ast.stmt], file: Path, root: Path) -> dict[str, Path]:
    """The modules under `root` that these statements import, directly or not."""
    found: dict[str, Path] = {}
    pending = [(statements, file)]
    while pending:
        body, importer = pending.pop()
        for module in _imported_names(body, importer, root):
            stem = root.joinpath(*module.split("."))
            path = next(
                (p for p in (stem / "__init__.py", Path(f"{stem}.py")) if p.is_file()), None
            )
            standard = module.split(".")[0] in sys.stdlib_module_names
            if path and path != file and module not in found and not standard:
                found[module] = path
                pending.append((_parse(path.read_bytes()), path))
    return found


def _imported_names(body: list[ast.stmt], importer: Path, root: Path) -> Iterator[str]:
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


def _normalized(path: Path) -> str:
    return "\n".join(ast.unparse(statement) for statement in _parse(path.read_bytes()))


def _parse(source: bytes) -> list[ast.stmt]:
    try:
        tree = ast.parse(source)
    except (SyntaxError, ValueError):  # A helper that is never imported may be anything.
        return [ast.Expr(ast.Constant(source))]
    for node in ast.walk(tree):
        if isinstance(node, (ast.Module, *_DEFINITIONS)) and ast.get_docstring(node) is not None:
            node.body = node.body[1:] or [ast.Pass()]
    return [statement for statement in tree.body if not _is_main_guard(statement)]


def _is_main_guard(statement: ast.stmt) -> bool:
    return (
        isinstance(statement, ast.If)
        and ast.unparse(statement.test) == "__name__ == '__main__'"
        and not statement.orelse
    )


def _needed(statements: list[ast.stmt], name: str) -> list[ast.stmt]:
    statements = [single for statement in statements for single in _one_name_each(statement)]
    imports = (ast.Import, ast.ImportFrom)
    local = {n for s in statements if not isinstance(s, imports) for n in _bound(s)}
    kept = {id(s) for s in statements if not _bound(s) or _may_change_others(s, local)}
    wanted, written = {name}, _written_on_loading(statements, local)
    while True:
        wanted |= {n for s in statements if id(s) in kept for n in _used(s)}
        if wanted & (_REFLECTION | written):
            return statements
        added = {id(s) for s in statements if _bound(s) & wanted} - kept
        if not added:
            return [s for s in statements if id(s) in kept]
        kept |= added


def _written_on_loading(statements: list[ast.stmt], local: set[str]) -> set[str]:
    """Names that a function may change when an assignment calls it, as in `ok = setup()`."""
    called = {n for s in statements if isinstance(s, ast.Assign | ast.AnnAssign) for n in _used(s)}
    functions = [s for s in statements if isinstance(s, _DEFINITIONS)]
    for _ in functions:
        called |= {n for function in functions if function.name in called for n in _used(function)}
    written: set[str] = set()
    for node in (node for f in functions if f.name in called for node in ast.walk(f)):
        if isinstance(node, ast.Global):
            written |= set(node.names)
        elif isinstance(node, ast.Subscript | ast.Attribute) and isinstance(node.ctx, ast.Store):
            written |= _used(node.value)
        elif isinstance(node, ast.Expr) and isinstance(node.value, ast.Call):
            written |= _used(getattr(node.value.func, "value", ast.Pass()))
    return written & local


def _one_name_each(statement: ast.stmt) -> list[ast.stmt]:
    if isinstance(statement, ast.Import):
        return [ast.Import([alias]) for alias in statement.names]
    if isinstance(statement, ast.ImportFrom):
        return [ast.ImportFrom(statement.module, [a], statement.level) for a in statement.names]
    return [statement]


def _bound(statement: ast.stmt) -> set[str]:
    """The names that a plain definition binds. Empty for a statement that may do more."""
    if isinstance(statement, _DEFINITIONS):
        return {statement.name}
    if isinstance(statement, ast.Import | ast.ImportFrom):
        return {(alias.asname or alias.name).split(".")[0] for alias in statement.names} - {"*"}
    if isinstance(statement, ast.Assign | ast.AnnAssign):
        targets = statement.targets if isinstance(statement, ast.Assign) else [statement.target]
        if all(isinstance(target, ast.Name) for target in targets):
            return {ast.unparse(target) for target in targets}
    return set()


def _may_change_others(statement: ast.stmt, local: set[str]) -> bool:
    """A decorator of the file's own may fill a registry, and so may a method call."""
    if isinstance(statement, _DEFINITIONS):
        return any(_used(decorator) & local for decorator in statement.decorator_list)
    calls = (node.func for node in ast.walk(statement) if isinstance(node, ast.Call))
    return any(isinstance(call, ast.Attribute) and _used(call) & local for call in calls)


def _used(node: ast.AST) -> set[str]:
    return {child.id for child in ast.walk(node) if isinstance(child, ast.Name)}
