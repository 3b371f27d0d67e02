"""The settings that one search tries, batch by batch. Stored ones need no sampler."""

from collections.abc import Callable, Sequence

from eet_bench.model.procedures import Procedure, Propose
from eet_bench.model.runs import Setting
from eet_bench.model.seeds import digest

# (how many, the settings tried so far, their scores) -> more settings
Ask = Callable[[int, Sequence[Setting], Sequence[float]], Sequence[Setting]]


class Proposals:
    def __init__(self, start: Callable[[], Ask], *inputs: object) -> None:
        """`start` makes the sampler. `inputs` are JSON values that say what shapes its choices."""
        self.start, self.inputs = start, digest(*inputs)
        self._ask: Ask | None = None
        self._tried: list[Setting] = []
        self._unasked: list[tuple[int, Sequence[float]]] = []  # Batches that it has not seen.

    def next(
        self, algorithm: str, stages: Sequence[str], scores: Sequence[float]
    ) -> Procedure[Sequence[Setting]]:
        # Rounded, since the last digits of a mean depend on the machine.
        self.inputs = digest(self.inputs, stages, [round(score, 10) for score in scores])
        self._unasked.append((len(stages), scores))
        settings: Sequence[Setting] = yield Propose(
            algorithm=algorithm, stages=stages, inputs=self.inputs, make=self._catch_up
        )
        self._tried += settings
        return settings

    def _catch_up(self) -> Sequence[Setting]:
        """The sampler goes through the stored batches too, so a resumed search is the same one."""
        ask = self._ask = self._ask or self.start()
        batches = [ask(size, self._tried[: len(seen)], seen) for size, seen in self._unasked]
        self._unasked = []
        return batches[-1]
