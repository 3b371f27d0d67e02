"""What `eet:name` can name."""

from dataclasses import dataclass

from eet_bench.usercode.dependencies import Dependencies

# Part of each run's identity. Raise it when a change makes any of these give other results.
REVISION = 1
BUILT_IN = Dependencies(libraries={"eet-bench's optimisers": f"revision {REVISION}"})
REVISED = {"jso": 2}  # Likewise for one algorithm, so that the runs of the others stay.
ALGORITHMS = ("ga", "nsga2", "de", "lshade", "jso", "cmaes", "random")

_NUMBERS = ("real", "integer")
_ANY, _SHADE = (*_NUMBERS, "binary", "permutation"), "eet_bench.optimizers.builtin.shade"
_CROSSOVERS, _MUTATIONS = (
    "eet_bench.optimizers.builtin.crossovers",
    "eet_bench.optimizers.builtin.mutations",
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
    "pmx": Operator("crossover", ("permutation",), _CROSSOVERS),
    "cycle": Operator("crossover", ("permutation",), _CROSSOVERS),
    "swap": Operator("mutation", _ANY, _MUTATIONS),
    "insertion": Operator("mutation", _ANY, _MUTATIONS),
    "pm": Operator("mutation", _NUMBERS, _MUTATIONS),
    "bitflip": Operator("mutation", ("binary",), _MUTATIONS),
    "inversion": Operator("mutation", (*_NUMBERS, "binary", "permutation"), _MUTATIONS),
    "expression": Operator("mutation", ("real",), "eet_bench.generation.interpreter"),
    "top": Operator("selection", _ANY, _SHADE),
    "linear": Operator("resize", _ANY, _SHADE),
}


def name_of(function: object) -> str | None:
    """If it is one of these operators."""
    name = getattr(function, "__name__", "")
    return name if name in OPERATORS and function.__module__ == OPERATORS[name].module else None
