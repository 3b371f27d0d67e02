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

    @property
    def tuned(self) -> int:
        """The algorithms that have a space."""
        return sum(map(bool, self.parameters))

    def runs_of_validation(self, effort: Effort) -> int:
        """Of one tuning, at most."""
        return self.runs_of_winner(effort) + self._fresh_runs(effort)

    def runs_of_winner(self, effort: Effort) -> int:
        """Those among them that are not the default's."""
        runs = self._fresh_runs(effort) + self.unsure_runs(effort) // (self.tuned or 1)
        if self.held_out and effort.validates_on_training:
            runs += sum(effort.fresh_runs(min(n, PANEL)) for n in self.training)
        return runs

    def unsure_runs(self, effort: Effort) -> int:
        """Of one tuning of each. If a default wins, the search's own best is validated too."""
        hides_default = len(self.parameters) > 1 and not effort.is_plain
        return hides_default * self.tuned * self._fresh_runs(effort)

    def _fresh_runs(self, effort: Effort) -> int:
        return sum(map(effort.fresh_runs, self.held_out or self.training))

    def stages(self, effort: Effort) -> dict[str, Span]:
        """Apart from the comparison of the defaults."""
        tuned, problems = [n for n in self.parameters if n], len(self.training)
        fewest, most, unsure = effort.looks[0], effort.looks[-1], self.unsure_runs(effort)
        searching = len(tuned) * problems * effort.rounds
        fresh = self.runs_of_validation(effort) - unsure // (self.tuned or 1)
        validating = len(self.parameters) * fresh
        found = {
            "search": (fewest * searching, most * searching),
            "validation": (fewest * validating, most * (validating + unsure)),
        }
        if not effort.samples:
            return found
        first, last, each = effort.screening[0], effort.screening[-1], len(tuned) * problems
        reference = effort.reference_runs(max(self.training))
        found["landscape"] = (
            each * (reference + effort.samples * first),
            each * (reference + effort.samples * last) + problems * PROBES * sum(tuned),
        )
        found["trials to target"] = (
            each * fewest * first,
            each * most * effort.most_incumbents * last,
        )
        found["ablation"] = (
            0,
            problems * sum(ablation.most_runs(n, effort.screening) for n in tuned),
        )
        return found
