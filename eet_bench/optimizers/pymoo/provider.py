"""What `pymoo:Name` can name. pymoo has no registry of algorithms or operators."""

import re
from dataclasses import replace
from functools import cache
from importlib import import_module
from pathlib import Path

from eet_bench.problems.base import ProblemSource
from eet_bench.problems.provider import ProblemRequest, Provider, Role
from eet_bench.problems.suites.pymoo import SUITES, members_of, sized
from eet_bench.usercode.loading import Reference, find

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
    if role == "algorithm":
        found["MixedVariableGA"] = "pymoo.core.mixed"
    return {name: found[name] for name in sorted(found.keys() - _UNUSABLE)}


class Pymoo(Provider):
    def names(self, role: Role) -> list[str]:
        if role != "problem":
            return list(catalog(role))
        return [*map(str.lower, catalog(role)), *SUITES]

    def problems(self, name: str, reader: ProblemRequest) -> dict[str, ProblemSource]:
        own = self.known(name, "problem", reader.where)
        if own not in SUITES and reader.table.objectives is None:
            return super().problems(name, reader)
        members = members_of(own, reader) if own in SUITES else {reader.name: own}
        return dict(sized(members, lambda x: self.get(x, "problem", reader.where), reader))

    def get(self, name: str, role: Role, where: str) -> Reference:
        modules = catalog(role)
        spelled = dict(zip(self.names(role), modules, strict=False))
        own = name if name in modules else spelled[self.known(name, role, where)]
        found = find(f"{modules[own]}:{own}", None, where)
        return replace(found, text=f"pymoo:{name}", title=f"pymoo:{own}")


PROVIDER = Pymoo("pymoo")
