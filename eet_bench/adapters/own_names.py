"""What `eet:name` can name."""

from dataclasses import dataclass

from eet_bench.adapters.loading import Reference
from eet_bench.model.errors import InputError, suggest
from eet_bench.model.seeds import digest

# Part of each run's key. Raise it when a change makes a baseline or an operator give other results.
REVISION = 1
ALGORITHMS = ("ga", "de", "random")

_NUMBERS = ("real", "integer")
_CROSSOVERS, _MUTATIONS = (
    "eet_bench.metaheuristics.crossovers",
    "eet_bench.metaheuristics.mutations",
)


@dataclass(frozen=True, slots=True)
class Operator:
    role: str
    encodings: tuple[str, ...]
    module: str


OPERATORS = {
    "sbx": Operator("crossover", _NUMBERS, _CROSSOVERS),
    "two_point": Operator("crossover", (*_NUMBERS, "binary"), _CROSSOVERS),
    "uniform": Operator("crossover", (*_NUMBERS, "binary"), _CROSSOVERS),
    "order": Operator("crossover", ("permutation",), _CROSSOVERS),
    "pm": Operator("mutation", _NUMBERS, _MUTATIONS),
    "bitflip": Operator("mutation", ("binary",), _MUTATIONS),
    "inversion": Operator("mutation", (*_NUMBERS, "binary", "permutation"), _MUTATIONS),
    "expression": Operator("mutation", ("real",), "eet_bench.generation.interpreter"),
}


def own_name(use: str, role: str, where: str) -> str:
    """The name after `eet:`, in which case does not matter."""
    name = use.removeprefix("eet:").lower()
    known = {"algorithm": ALGORITHMS, "operator": tuple(OPERATORS)}.get(role, ())
    if name not in known:
        fix = suggest(name, known) if known else "`eet list` shows what can be named."
        raise InputError(where, f"eet-bench has no {role} '{use}'.", fix)
    return name


def find_operator(use: str, role: str, where: str) -> Reference:
    name = own_name(use, role, where)
    fingerprint = digest("eet", name, REVISION)
    return Reference(text=use, name=name, module=OPERATORS[name].module, fingerprint=fingerprint)


def name_of(function: object) -> str | None:
    """If it is one of these operators."""
    name = getattr(function, "__name__", "")
    return name if name in OPERATORS and function.__module__ == OPERATORS[name].module else None
