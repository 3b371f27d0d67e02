"""What the harness needs of a source of problems."""

from abc import ABC, abstractmethod
from typing import Any, Self

from eet_bench.model.samples import Floats


class ProblemSource(ABC):
    """Travels to the workers, so it holds a description, not the problem itself."""

    @abstractmethod
    def build(self, run: int) -> Any:
        """The `Objective` for this run (from 1), or an object that goes to the optimiser as is."""

    @property
    def has_instances(self) -> bool:
        """Whether runs with the same number share an instance that other runs do not."""
        return False

    def spelled_out(self) -> Self:
        """With defaults filled in, so that two ways to write one problem are seen to be one."""
        return self

    def family(self) -> object:
        """What all of its instances and dimensions have in common."""
        return self

    def known_front(self) -> Floats | None:
        """The true Pareto front, where it can be computed without a download."""
        return None
