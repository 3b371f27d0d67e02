"""Where candidates come from: genetic programming, or a user's own hyper-heuristic."""

from collections.abc import Callable, Sequence
from typing import Any, Protocol, TypeVar

import numpy as np
from numpy.random import Generator

from eet_bench.generation.grammar import Grammar
from eet_bench.generation.primitives import Expression
from eet_bench.generation.simplifier import simplified
from eet_bench.generation.trees import size_of
from eet_bench.model.errors import InputError, describe
from eet_bench.model.json import to_json

T = TypeVar("T")

_RANDOM_AT_FIRST = 60
_PARENTS = 20
_CROSSED, _MUTATED = 0.3, 0.6  # The rest are random newcomers.
_COST_OF_SIZE = 0.001  # In score, for each primitive: of two equals, the smaller breeds.
_TRIES = 50  # To find an expression that is new.
_FIX = (
    "It must be a class that takes (grammar, rng), with ask(count) and tell(expressions, scores)."
)


class Proposer(Protocol):
    def ask(self, count: int) -> Sequence[Expression]: ...

    def tell(self, expressions: Sequence[Expression], scores: Sequence[float]) -> None:
        """Every expression so far. Scores are ranks from 0 (best) to 1, so old ones change."""


ProposerClass = Callable[[Grammar, Generator], Proposer]


class RandomExpressions:
    """The hyper-heuristic that any other should beat."""

    def __init__(self, grammar: Grammar, rng: Generator) -> None:
        self._grammar, self._rng, self._seen = grammar, rng, set[Expression]()

    def ask(self, count: int) -> list[Expression]:
        return [self._new() for _ in range(count)]

    def tell(self, expressions: Sequence[Expression], scores: Sequence[float]) -> None:
        pass

    def _new(self) -> Expression:
        for _ in range(_TRIES):
            tree = self._make()
            if (plain := simplified(tree)) not in self._seen:
                break
        self._seen.add(plain)
        return plain if self._grammar.allows(plain) else tree

    def _make(self) -> Expression:
        return self._grammar.random(self._rng)


class GeneticProgramming(RandomExpressions):
    """Steady state: the parents are the best of all that have been tried."""

    _parents: Sequence[Expression] = ()

    def tell(self, expressions: Sequence[Expression], scores: Sequence[float]) -> None:
        if len(expressions) >= _RANDOM_AT_FIRST:
            sizes = np.array([size_of(tree) for tree in expressions])
            order = np.argsort(_COST_OF_SIZE * sizes + scores, kind="stable")
            self._parents = [expressions[index] for index in order[:_PARENTS].tolist()]

    def _make(self) -> Expression:
        draw = self._rng.random()
        if self._parents and draw < _CROSSED:
            return self._grammar.cross(self._parent(), self._parent(), self._rng)
        if self._parents and draw < _CROSSED + _MUTATED:
            return self._grammar.mutate(self._parent(), self._rng)
        return super()._make()

    def _parent(self) -> Expression:
        """The better of two."""
        return self._parents[int(self._rng.integers(len(self._parents), size=2).min())]


PROPOSERS: dict[str, ProposerClass] = {"gp": GeneticProgramming, "random": RandomExpressions}


class Guarded:
    """Anyone's proposer, with all that it returns checked."""

    def __init__(self, make: ProposerClass, grammar: Grammar, seed: int) -> None:
        self._grammar, self._where = grammar, f"proposer {getattr(make, '__name__', '')}".strip()
        self._proposer = self._call("making it", lambda: make(grammar, np.random.default_rng(seed)))
        for method in ("ask", "tell"):
            if not callable(getattr(self._proposer, method, None)):
                raise InputError(self._where, f"it has no {method}.", _FIX)
        self.proposed: list[Expression] = []
        self._confirmed = 0

    def propose(
        self, amount: int, tried: Sequence[object], scores: Sequence[float]
    ) -> list[Expression]:
        """`tried` has what was run, simplified. Another version of numpy may have proposed it."""
        for place in range(self._confirmed, len(tried)):
            if to_json(simplified(self.proposed[place])) != tried[place]:
                self.proposed[place] = Grammar().checked(tried[place], self._where)
        self._confirmed = len(tried)
        if scores:
            self._call("tell", lambda: self._proposer.tell(list(self.proposed), list(scores)))
        given: list[Any] = self._call("ask", lambda: list(self._proposer.ask(amount)))
        if len(given) != amount:
            what = f"it was asked for {amount} expressions, and gave {len(given)}."
            raise InputError(self._where, what, "ask(count) must return a list of that many.")
        trees = [self._grammar.checked(tree, self._where) for tree in given]
        self.proposed += trees
        return trees

    def _call(self, doing: str, call: Callable[[], T]) -> T:
        try:
            return call()
        except Exception as error:
            raise InputError(
                self._where, f"{doing} failed with {describe(error)}.", _FIX
            ) from error
