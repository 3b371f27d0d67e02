"""What the harness needs of an optimiser."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

from eet_bench.model.budget import FUNCTION_START_UP, Budget
from eet_bench.model.errors import InputError


@dataclass(frozen=True, slots=True, kw_only=True)
class Task:
    """What one run is given."""

    seed: int
    run: int
    problem: Any  # A counted problem; or any other object, as the user gave it; or None.
    budget: Budget
    params: Mapping[str, Any]
    where: str  # The place of the parameters in the config, for messages.
    instance: str | int | None = None
    cap: float | None = None  # The CPU seconds after which a tuning has no more use for the run.
    needs_cpu_time: bool = False  # Some measure is made of it.
    is_only_timed: bool = False  # Then it need give no result.
    deterministic: bool = False  # Then it need take no seed.

    @property
    def is_counted(self) -> bool:
        return type(self.problem).__name__ == "CountedProblem"  # By name: pymoo is slow to import.


class Optimizer(ABC):
    @property
    def start_up(self) -> float:
        """The time that it is allowed beyond a budget in seconds."""
        return FUNCTION_START_UP

    @property
    def counted(self) -> bool:
        """Whether it evaluates the harness's problem. If not, it reports its own result."""
        return True

    @abstractmethod
    def description(self) -> dict[str, object]:
        """All that shapes its runs, for `identify`. Changing a key redoes users' stored runs."""

    def cautions(self, task: Task) -> Iterable[str]:
        return ()

    @property
    @abstractmethod
    def implementation(self) -> str:
        """Whose code it is, as a phrase for the methods paragraph."""

    @property
    def is_deterministic(self) -> bool:
        """Whether it is known to have no randomness, so that the user need not say so."""
        return False

    @abstractmethod
    def check(self, task: Task) -> None:
        """Raise InputError if the run could not start: UnsuitedError, if the problem is why."""

    @abstractmethod
    def settings(self, task: Task) -> dict[str, object]:
        """Every setting in effect, defaults included, by dotted name."""

    @abstractmethod
    def run(self, task: Task) -> object:
        """The result, which is ignored if the run evaluated the counted problem."""


def require_problem_and_budget(task: Task, title: str) -> None:
    if not task.is_counted:
        fix = 'Add a table such as [problems.sphere] with use = "pymoo:sphere".'
        raise InputError(task.where, f"{title} needs a problem to optimise.", fix)
    if not task.budget:
        fix = "Add a line such as budget = 10000 at the top: objective evaluations per run."
        raise InputError(task.where, f"{title} needs a budget.", fix)


def flatten(params: Mapping[str, Any], prefix: str = "") -> dict[str, object]:
    flat: dict[str, object] = {}
    for key, value in params.items():
        if isinstance(value, dict):
            flat |= flatten(value, f"{prefix}{key}.")
        else:
            name = prefix.removesuffix(".") if key == "use" and prefix else prefix + key
            flat[name] = getattr(value, "text", value)
    return flat
