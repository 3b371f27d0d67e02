"""What the harness needs of an optimiser."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Protocol

from eet_bench.model.errors import InputError


@dataclass(frozen=True, slots=True, kw_only=True)
class Task:
    """What one run is given."""

    seed: int
    run: int
    problem: Any  # A counted problem; or any other object, as the user gave it; or None.
    budget: int | None
    params: Mapping[str, Any]
    where: str  # The place of the parameters in the config, for messages.

    @property
    def is_counted(self) -> bool:
        return type(self.problem).__name__ == "CountedProblem"  # By name: pymoo is slow to import.


class Optimizer(Protocol):
    @property
    def implementation(self) -> str:
        """Whose code it is, as a phrase for the methods paragraph."""

    def check(self, task: Task) -> None:
        """Raise InputError if the run could not start. Evaluates nothing."""

    def settings(self, task: Task) -> dict[str, object]:
        """Every setting in effect, defaults included, by dotted name."""

    def run(self, task: Task) -> object:
        """The result, which is ignored if the run evaluated the counted problem."""


def require_problem_and_budget(task: Task, title: str) -> None:
    if not task.is_counted:
        fix = 'Add a table such as [problems.sphere] with use = "pymoo:sphere".'
        raise InputError(task.where, f"{title} needs a problem to optimise.", fix)
    if task.budget is None:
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
