"""How many runs each stage of a tuning study takes."""

from collections.abc import Sequence
from dataclasses import dataclass

from eet_bench.sensitivity import ablation
from eet_bench.sensitivity.candidates import PANEL
from eet_bench.sensitivity.effort import PROBES, Effort

Span = tuple[int, int]  # The least and the most.


@dataclass(frozen=True, slots=True, kw_only=True)
class Size:
    parameters: Sequence[int]  # Of each algorithm.
    training: Sequence[int]  # The instances of each problem; 0 if it has just one.
    held_out: Sequence[int]
    has_starts: bool

    @property
    def tuned(self) -> int:
        """The algorithms that have a space."""
        return sum(map(bool, self.parameters))

    def runs_of_validation(self, effort: Effort) -> int:
        """Of one tuning's winner and of the default."""
        return 2 * self._fresh_runs(effort) + self._training_runs(effort)

    def runs_of_finds(self, effort: Effort) -> int:
        """The most fresh runs of what one tuning found: its winner, and its incumbents."""
        return self._fresh_runs(effort) + self._training_runs(effort) + self._of_curve(effort)

    def unsure_runs(self, effort: Effort) -> int:
        """Of one tuning of each. If a start wins, the search's own best is validated too."""
        is_possible = self.has_starts and self._of_curve(effort)
        return self.tuned * self._fresh_runs(effort) if is_possible else 0

    def _fresh_runs(self, effort: Effort) -> int:
        return sum(map(effort.fresh_runs, self.held_out or self.training))

    def _training_runs(self, effort: Effort) -> int:
        problems = self.training if self.held_out and effort.validates_on_training else ()
        return sum(effort.fresh_runs(min(n, PANEL)) for n in problems)

    def _of_curve(self, effort: Effort) -> int:
        is_followed = effort.samples or (len(self.parameters) > 1 and not effort.is_plain)
        return (3 if self.has_starts else 2) * self._fresh_runs(effort) if is_followed else 0

    def stages(self, effort: Effort) -> dict[str, Span]:
        """Apart from the comparison of the defaults. Equal settings share their fresh runs."""
        tuned, problems = [n for n in self.parameters if n], len(self.training)
        fewest, most, fresh = effort.looks[0], effort.looks[-1], self._fresh_runs(effort)
        searching = len(tuned) * problems * effort.rounds
        validating = len(self.parameters) * (fresh + self._training_runs(effort))
        found = {
            "search": (fewest * searching, most * searching),
            "validation": (fewest * validating, most * (validating + len(tuned) * fresh)),
            "effort curve": (0, most * len(tuned) * self._of_curve(effort)),
        }
        if not effort.samples:
            return found
        first, last, each = effort.screening[0], effort.screening[-1], len(tuned) * problems
        reference = effort.reference_runs(max(self.training))
        found["landscape"] = (
            each * (reference + effort.samples * first),
            each * (reference + effort.samples * last) + problems * PROBES * sum(tuned),
        )
        found["ablation"] = (
            0,
            problems * sum(ablation.most_runs(n, effort.screening) for n in tuned),
        )
        return found
