"""What the harness needs of a source of problems."""

from abc import ABC, abstractmethod
from typing import Any, Literal, NamedTuple, Self

from eet_bench.model.samples import Floats
from eet_bench.usercode.dependencies import Dependencies


class Protocol(NamedTuple):
    """A problem's place in a competition, whose rules compare errors."""

    suite: str
    function: int
    group: str
    budget: int

    def interval(self, dimension: int | None) -> int:
        """Return the evaluations between the checkpoints of CEC 2026, which uses 2017's suite."""
        return 10 * (dimension or 0) if self.suite == "cec:2017" else 0


# The true front; the curve within it that papers use; the user's; that of pilots; or of all runs.
FrontSource = Literal["true", "curve", "given", "pilots", "pooled"]


class KnownFront(NamedTuple):
    name: str  # The problem's, in the literature.
    points: Floats
    source: FrontSource


class ProblemSource(ABC):
    """Travels to the workers, so it holds a description, not the problem itself."""

    @abstractmethod
    def build(self, instance: int) -> Any:
        """The `Objective`, or an object that goes to the optimiser as it is.

        `instance` is a place in `instance_names`, and 0 if there are none.
        """

    @abstractmethod
    def description(self) -> dict[str, object]:
        """All that shapes runs on it but for `instance_names`, as `Optimizer.description`."""

    @property
    def instance_names(self) -> tuple[str | int, ...]:
        return ()

    @property
    def instances_differ(self) -> bool:
        """In their number of variables, or in whether their optimum is known."""
        return False

    def instance_files(self) -> Dependencies | None:
        return None

    def spelled_out(self) -> Self:
        """With defaults filled in, so that two ways to write one problem are seen to be one."""
        return self

    def family(self) -> object:
        """What all of its instances and dimensions have in common."""
        return self.description()

    def protocol(self) -> Protocol | None:
        return None

    def known_front(self) -> KnownFront | None:
        """The true Pareto front, where it can be computed without a download."""
        return None
