"""Procedures: generators that ask for runs and decide, but do no I/O.

Resuming a study is therefore the same procedure, fed from the store. What a procedure decides
may depend on the results of its runs, but never on the order in which they finish.
"""

from collections.abc import Callable, Generator, Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any, TypeVar

from eet_bench.model.runs import RunResult, RunSpec, Setting

T = TypeVar("T")


@dataclass(slots=True, eq=False)
class Batch:
    specs: list[RunSpec]
    results: list[RunResult] = field(default_factory=list)  # Empty until all of them are in.

    @property
    def done(self) -> bool:
        return len(self.results) == len(self.specs)


@dataclass(frozen=True, slots=True)
class Wait:
    """Go on when these batches are done."""

    batches: Sequence[Batch]
    # Asked when workers would idle: batches that are certain to be waited for later.
    ahead: Callable[[], Iterable[Batch]] | None = None


@dataclass(frozen=True, slots=True)
class Fork:
    """Go on with the outcomes of these procedures, each of which advances at its own pace."""

    procedures: "Sequence[Procedure[Any]]"


@dataclass(frozen=True, slots=True, kw_only=True)
class Propose:
    """Go on with a setting for each stage: as stored, or else newly made and then stored.

    A sampler's choices depend on its version, so they are data, just as the runs' results are.
    """

    algorithm: str
    stages: Sequence[str]
    inputs: str  # A hash of all that the choice may depend on.
    make: Callable[[], Sequence[Setting]]


@dataclass(frozen=True, slots=True)
class Shard:
    """One of several parts of a study, which need not know of each other."""

    index: int  # From 1.
    count: int
    runs: int | None = None  # Of each cell, if the user has said how many the shards share out.

    def __str__(self) -> str:
        return f"{self.index}/{self.count}"

    def take(self, items: Sequence[T]) -> list[T]:
        """Dealt like cards, since neighbours tend to cost alike.

        >>> Shard(2, 3).take("abcdefg")
        ['b', 'e']
        """
        return list(items[self.index - 1 :: self.count])


Request = Wait | Fork | Propose
Procedure = Generator[Request, Any, T]


def results_of(specs: list[RunSpec]) -> Procedure[list[RunResult]]:
    batch = Batch(specs)
    yield Wait([batch])
    return batch.results


def together(procedures: Sequence[Procedure[T]]) -> Procedure[list[T]]:
    """They must share nothing that they change, since any of them may finish first."""
    outcomes: list[T] = yield Fork(procedures)
    return outcomes


def noting(procedure: Procedure[T], batches: set[Batch]) -> Procedure[T]:
    """Carry it out, and add to `batches` all that it and its forks wait for."""
    answer = None
    while True:
        try:
            request = procedure.send(answer)
        except StopIteration as stop:
            outcome: T = stop.value
            return outcome
        if isinstance(request, Fork):
            request = Fork([noting(x, batches) for x in request.procedures])
        elif isinstance(request, Wait):
            batches.update(request.batches)
        answer = yield request
