"""Pairwise wins need not be transitive."""

from collections import defaultdict, deque
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from itertools import pairwise

from eet_bench.model.notes import Note, joined, on_problem


@dataclass(frozen=True, slots=True, kw_only=True)
class Cycle:
    problem: str  # Empty for wins across the suite, and where there is only one problem.
    algorithms: tuple[str, ...]  # Each beats the next, and the last beats the first.
    entangled: tuple[str, ...]  # These and any others that lie on a cycle with them.

    def __str__(self) -> str:
        return str(in_words(self))


def in_words(cycle: Cycle) -> Note:
    circle = pairwise((*cycle.algorithms, cycle.algorithms[0]))
    return Note.of(
        "The wins{where} form a cycle: {wins}. No order of them is true.",
        where=on_problem(cycle.problem),
        wins=joined((Note.of("{a} beats {b}", a=a, b=b) for a, b in circle), ", ".join),
    )


def find_cycles(wins: Iterable[tuple[str, str]], problem: str) -> list[Cycle]:
    """A shortest cycle for each group of algorithms that can all reach each other by wins."""
    beaten: dict[str, list[str]] = defaultdict(list)
    for winner, loser in wins:
        beaten[winner].append(loser)
    routes = {start: _routes(start, beaten) for start in list(beaten)}
    cycles: list[Cycle] = []
    for start, reached in routes.items():
        if start in reached and not any(start in cycle.entangled for cycle in cycles):
            group = tuple(name for name in routes if name in reached and start in routes[name])
            shortest = min((routes[name][name] for name in group), key=len)
            cycles.append(Cycle(problem=problem, algorithms=shortest, entangled=group))
    return cycles


def _routes(start: str, beaten: Mapping[str, list[str]]) -> dict[str, tuple[str, ...]]:
    """For each algorithm within reach, the shortest chain of winners that leads to it."""
    found: dict[str, tuple[str, ...]] = {}
    pending = deque[tuple[str, ...]]([(start,)])
    while pending:
        route = pending.popleft()
        for loser in beaten.get(route[-1], ()):
            if loser not in found:
                found[loser] = route
                pending.append((*route, loser))
    return found
