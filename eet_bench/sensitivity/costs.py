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

    def stages(self, effort: Effort) -> dict[str, Span]:
        """Apart from the comparison of the defaults."""
        tuned, problems = [n for n in self.parameters if n], len(self.training)
        fresh = 2 * sum(map(effort.fresh_runs, self.held_out or self.training))
        if self.held_out and effort.validates_on_training:
            fresh += sum(effort.fresh_runs(min(n, PANEL)) for n in self.training)
        fewest, most = effort.looks[0], effort.looks[-1]
        searching, validating = len(tuned) * problems * effort.rounds, len(self.parameters) * fresh
        # Where a default wins, the best that the search found by itself is validated too.
        unaided = len(tuned) * sum(map(effort.fresh_runs, self.held_out or self.training))
        hides = len(self.parameters) > 1 and most > 1
        found = {
            "search": (fewest * searching, most * searching),
            "validation": (fewest * validating, most * (validating + hides * unaided)),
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
