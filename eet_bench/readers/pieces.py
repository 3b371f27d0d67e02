"""What a reader finds in one file."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Self

from numpy.typing import NDArray

from eet_bench.model.samples import Sample
from eet_bench.readers.cells import Cell
from eet_bench.readers.names import is_run_label


@dataclass(frozen=True, slots=True, eq=False)
class Runs:
    algorithm: str
    problem: str
    sample: Sample
    keys: NDArray[Any] | None = None  # What pairs a run with other algorithms' runs.
    instances: NDArray[Any] | None = None  # The name of each run's.
    curves: NDArray[Any] | None = None  # The `Curve` of each run.
    facts: Mapping[str, str] = field(default_factory=dict)  # Such as the dimension and the budget.
    published: tuple[float, float] | None = None  # A mean and an sd, where there are no runs.
    definition: str = ""  # What a study knows the problem's function by, whatever it is called.


@dataclass(slots=True, kw_only=True, eq=False)
class Piece:
    source: str
    title: str
    layout: str  # Completes "It has ...".
    runs: list[Runs]
    quantity: str = ""  # The name of what was measured, if it has one.
    has_algorithm_names: bool = False  # The file calls them that, so they cannot be problems.
    named_by_file: bool = False  # Only the file's name says which algorithm this is.
    printed: Callable[[], Iterable[Cell]] | None = None  # The results' cells. None if exact.
    origin: str = ""  # The name of the file, folder or archive that the user gave.
    is_study: bool = False

    @property
    def is_one_run(self) -> bool:
        """Going by its name, such as GA/run3.txt."""
        return self.named_by_file and is_run_label(self.title)

    def with_each(self, change: Callable[[Runs], Runs]) -> Self:
        return replace(self, runs=[*map(change, self.runs)])
