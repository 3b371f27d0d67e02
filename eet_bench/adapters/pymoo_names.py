"""What `pymoo:Name` can name. pymoo has no registry of algorithms or operators."""

import re
from functools import cache
from importlib import import_module
from pathlib import Path
from typing import Literal

from eet_bench.adapters.loading import Reference, find
from eet_bench.adapters.own_names import find_operator
from eet_bench.model.errors import InputError, suggest

Role = Literal["algorithm", "operator", "problem"]

_PACKAGES: dict[Role, tuple[str, ...]] = {
    "algorithm": ("algorithms/soo/nonconvex", "algorithms/moo"),
    "operator": ("operators", "core", "algorithms/soo/nonconvex"),
    "problem": ("problems/single", "problems/multi", "problems/many"),
}
_ROOTS: dict[Role, set[str]] = {
    "algorithm": {"Algorithm", "GeneticAlgorithm", "LocalSearch", "LoopwiseAlgorithm"},
    "operator": {"Operator", "Survival", "DuplicateElimination"},
    "problem": {"Problem", "ElementwiseProblem"},
}
# Parents of families, and problems that need a download, a program or a file of their own.
_UNUSABLE = {"G", "ZDT", "DTLZ", "WFG", "MW", "CTP", "DASCMOP", "ZCAT", "MODAct", "MOPTA08"}


@cache
def catalog(role: Role) -> dict[str, str]:
    """Class name to module, read from the source so that nothing need be imported."""
    root = Path(str(import_module("pymoo").__file__)).parent
    classes = [
        (
            name,
            set(re.findall(r"\w+", bases)),
            ".".join(path.relative_to(root.parent).with_suffix("").parts),
        )
        for package in _PACKAGES[role]
        for path in sorted((root / package).rglob("*.py"))
        for name, bases in re.findall(r"^class (\w+)\(([^)]*)\)", path.read_text("utf-8"), re.M)
    ]
    found: dict[str, str] = {}
    while added := [
        (name, module)
        for name, bases, module in classes
        if name not in found and bases & (_ROOTS[role] | found.keys())
    ]:
        found |= dict(reversed(added))
    return {name: found[name] for name in sorted(found.keys() - _UNUSABLE)}


def find_named(use: str, role: Role, folder: Path, where: str) -> Reference:
    """As `find`, but knowing the short names. In pymoo's, case and underscores do not matter."""
    if use.startswith("eet:"):
        return find_operator(use, role, where)
    if not use.startswith("pymoo:"):
        return find(use, folder, where)
    wanted, modules = use.removeprefix("pymoo:"), catalog(role)
    loose = {name.lower().replace("_", ""): name for name in modules}
    name = wanted if wanted in modules else loose.get(wanted.lower().replace("_", ""))
    if name is None:
        fix = suggest(wanted, modules)
        fix = fix if fix.startswith("Did") else "`eet list` shows what can be named."
        raise InputError(where, f"pymoo has no {role} '{wanted}'.", fix)
    found = find(f"{modules[name]}:{name}", folder, where)
    return Reference(text=use, name=name, module=found.module, fingerprint=found.fingerprint)
