"""What a reader finds in one file, and the results that all the files give together."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from eet_bench.model.numbers import count, listing, shortened
from eet_bench.model.samples import Sample
from eet_bench.model.steps import Step
from eet_bench.readers.cells import Cell
from eet_bench.readers.options import Layout, Role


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
    padding: int = 0  # Empty cells after its last value, where other samples go on.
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
    optimum_is_zero: bool = False  # So its errors are its raw values.
    # If nothing numbers its runs, the layout by which the user can say that its rows are runs.
    unnumbered: Layout | None = None

    def with_each(self, change: Callable[[Runs], Runs]) -> Self:
        return replace(self, runs=[*map(change, self.runs)])


@dataclass(frozen=True, kw_only=True, eq=False)
class Results:
    """Existing results. Pass them to `compare` or `summarize`, or index them for the values."""

    algorithms: tuple[str, ...]
    problems: tuple[str, ...]  # ("",) if there is one, without a name.
    quantity: str
    maximize: Mapping[str, bool]  # By problem, where the input states or implies it.
    warnings: tuple[str, ...]
    trace: tuple[Step, ...]
    roles: tuple[Role, ...] = field(default=(), repr=False)  # What each part was taken for.
    _direction_from: str = ""  # The words that said which way is better, or that leave it open.
    _titles: tuple[str, ...] = field(default=(), repr=False)  # They may name the measure.
    _runs: Mapping[tuple[str, str], Runs] = field(repr=False)
    _unnumbered: Layout | None = field(default=None, repr=False)  # As in `Piece`.
    _input: Any = field(default=None, repr=False)  # To read it again, when its doubts are weighed.
    _published: Mapping[tuple[str, str], tuple[float, float]] = field(
        default_factory=dict, repr=False
    )

    def __getitem__(self, key: str | tuple[str, str]) -> np.ndarray:
        """`results[algorithm, problem]`, or `results[algorithm]` if there is one problem."""
        if isinstance(key, str) and len(self.problems) == 1:
            key = key, self.problems[0]
        return self._runs[key].sample.values.copy()  # type: ignore[index]

    def __str__(self) -> str:
        parts: dict[str, dict[str, list[str]]] = defaultdict(lambda: defaultdict(list))
        for x in self.roles:
            parts[x.source][x.role].append(x.part)
        lines = [
            f"{source}: " + "; ".join(f"{k}: {', '.join(shortened(x, 8))}" for k, x in own.items())
            for source, own in parts.items()
        ]
        return "\n".join([*(step.reason for step in self.trace), *shortened(lines, 5)])


def by_row(results: Results) -> Results:
    """Where no problem is named, take each row for one."""
    if results.problems != ("",):
        return results
    problems = tuple(str(n + 1) for n in range(max(len(x.sample) for x in results._runs.values())))
    runs = {
        (x.algorithm, problem): Runs(x.algorithm, problem, x.sample[row : row + 1])
        for row, problem in enumerate(problems)
        for x in results._runs.values()
        if row < len(x.sample)
    }
    reason = "No problem is named, so each row is taken as one."
    return replace(
        results,
        problems=problems,
        maximize={x: way for x in problems for way in results.maximize.values()},
        trace=(*results.trace, Step(node="input.problems", choice="rows", reason=reason)),
        _runs=runs,
        _unnumbered=None,
    )


def with_contents(results: Results) -> Results:
    """Return them with a step that says how much was read."""
    algorithms, problems = results.algorithms, results.problems
    sizes = [int((~runs.sample.missing).sum()) for runs in results._runs.values()]
    fewest, most = min(sizes), max(sizes)
    each = count(most, "value") if fewest == most else f"{fewest:,} to {most:,} values"
    shown = listing(algorithms) if len(algorithms) <= 12 else f"{', '.join(algorithms[:10])}, ..."
    where = "" if problems == ("",) else f" on {count(len(problems), 'problem')}"
    reason = f"{count(len(algorithms), 'algorithm')} ({shown}){where}, with {each} each."
    step = Step(node="input.contents", choice="runs", reason=reason)
    return replace(results, trace=(*results.trace, step))
