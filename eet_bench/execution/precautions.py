"""What a study does otherwise once it knows that runs carry state, or that a problem is noisy."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from eet_bench.experimental.audit import BrokenAlgorithmError
from eet_bench.model.runs import RunResult, RunSpec

Run = tuple[RunSpec, RunResult]


@dataclass(frozen=True, slots=True)
class Precautions:
    isolated: frozenset[str] = frozenset()  # Algorithms that get a fresh process for each run.
    noisy: frozenset[str] = frozenset()  # Problems on which a result is a mean of evaluations.

    @classmethod
    def shown_by(cls, runs: Iterable[Run]) -> "Precautions":
        """Return those under which these runs were made."""
        isolated, noisy = set(), set()
        for spec, result in runs:
            if result.isolated:
                isolated.add(spec.algorithm)
            if result.refereed in ("averaged", "noisy"):
                noisy.add(spec.problem)
        return cls(frozenset(isolated), frozenset(noisy))

    def __or__(self, other: "Precautions") -> "Precautions":
        return Precautions(self.isolated | other.isolated, self.noisy | other.noisy)


NO_PRECAUTIONS = Precautions()


class RemakeError(BrokenAlgorithmError):
    """These runs do not count, and the study begins again under further precautions."""

    def __init__(self, message: str, specs: Sequence[RunSpec], precautions: Precautions) -> None:
        super().__init__(message, specs)
        self.precautions = precautions
