"""The [tuning] table, made into a plan that spends its budget."""

from bisect import bisect_right
from collections.abc import Callable
from dataclasses import dataclass, replace
from itertools import combinations, product
from typing import Any

from eet_bench.config.searches import TuningTable
from eet_bench.experimental.schedule import round_numbers
from eet_bench.model.errors import InputError
from eet_bench.model.numbers import count, listing
from eet_bench.sensitivity.costs import Size, Span
from eet_bench.sensitivity.effort import FIRST_LOOK, MOST_TUNINGS, Effort, shape_for

_FEWEST_SAMPLES = 8
_TRIALS = 50  # Of samplers that repeat each setting. The model needs fewer.
_TRIALS_OF_MODEL = 25
_SIZES = ("trials", "runs_per_trial", "repeats", "samples", "validation_runs")
_SEARCH_TO_VALIDATION = 3  # A smaller search is not worth repeating.
_UNCERTAIN_SHARE = 0.09  # Of a budget: what is set aside for runs that may not be needed.
_PLANNED_SHARE = 0.97  # Of a budget of time, since the time of validation is only estimated.
_EXCLUSIVE = [
    ("repeats", "max_repeats"),
    *combinations(("max_total_runs", "max_total_hours", "seconds"), 2),
    *product(("max_total_hours", "seconds"), ("trials", "runs_per_trial")),
]


@dataclass(frozen=True, slots=True)
class TuningCost:
    """All that decides how many runs a study takes."""

    size: Size
    effort: Effort
    default_looks: tuple[int, ...]
    default_cells: int  # 0 if there is no pair.
    pilot_runs: int

    @property
    def stages(self) -> dict[str, Span]:
        cells, looks = self.default_cells, self.default_looks
        found = {"pilot": (self.pilot_runs,) * 2, "defaults": (cells * looks[0], cells * looks[-1])}
        return {k: x for k, x in (found | self.size.stages(self.effort)).items() if x[1]}

    @property
    def total(self) -> Span:
        return sum(x[0] for x in self.stages.values()), sum(x[1] for x in self.stages.values())

    def with_effort(self, **changes: Any) -> "TuningCost":
        return replace(self, effort=replace(self.effort, **changes))


def effort_of(table: TuningTable, where: str) -> Effort:
    for pair in _EXCLUSIVE:
        if all(key in table.model_fields_set and getattr(table, key) for key in pair):
            what = f"{pair[0]} and {pair[1]} both say how much to tune."
            raise InputError(where, what, "Remove one of the two.")
    if 0 < table.samples < _FEWEST_SAMPLES:
        fix = f"Give at least {_FEWEST_SAMPLES}, or 0 for no landscape."
        raise InputError(where, f"samples cannot be {table.samples}.", fix)
    if table.repeats == 1 and table.validation_runs == 1:
        raise InputError(
            where, "one fresh run of one tuning shows nothing.", "Raise validation_runs."
        )
    repeats = table.repeats
    budgets = {"max_total_runs": table.max_total_runs, "max_total_hours": table.max_total_hours}
    names = "runs_per_trial", "seconds", "batch", "validation_runs", "samples", "target"
    return Effort(
        **{name: getattr(table, name) for name in names},
        looks=(repeats,) if repeats else _looks_up_to(table.max_repeats),
        adds_tunings=not repeats,
        trials=table.trials or (_TRIALS_OF_MODEL if table.sampler == "model" else _TRIALS),
        budget=next(((key, x) for key, x in budgets.items() if x), None),
        states_size=bool(table.trials) or "runs_per_trial" in table.model_fields_set,
    )


@dataclass(frozen=True, slots=True, kw_only=True)
class Spending:
    """Divides a budget by one rule, before any run that enters a verdict, so that alpha holds.

    It plans as many tunings of the usual size as fit, but no fewer than could settle a verdict,
    and their searches take all that is left. If those would be too small, there is one tuning.
    What the table states is kept.
    """

    wanted: TuningCost
    table: TuningTable
    can_settle: Callable[[Effort], bool]
    where: str

    def in_runs(self, runs: int) -> TuningCost:
        cost = self._with_tunings(self._leanest(runs), runs)
        if cost.total[1] > runs:
            stages = listing([f"{most:,} for {name}" for name, (_, most) in cost.stages.items()])
            what = (
                f"the budget allows {count(runs, 'run')}, but the study needs up to "
                f"{cost.total[1]:,}: {stages}."
            )
            stated = [x for x in _SIZES if x in self.table.model_fields_set] or ["validation_runs"]
            raise InputError(self.where, what, f"Raise it, or lower {listing(stated)}.")
        cost = self._with_defaults(cost, runs)
        return cost if self._states_size else self._with_search(cost, runs)

    def in_seconds(self, seconds: float, pace: float) -> TuningCost:
        """`pace` is the mean time of a run at the defaults.

        Each search gets the same time, from which it also pays for validating what it found.
        """
        seconds, pace = _PLANNED_SHARE * seconds, max(pace, 1e-6)
        cost = self.in_runs(int(seconds / pace))
        effort, size = cost.effort, cost.size
        tunings, of_winner = effort.looks[-1] * size.tuned, size.runs_of_finds(effort)
        others = cost.total[1] - cost.stages["search"][1] - tunings * of_winner
        return cost.with_effort(
            seconds=(seconds - others * pace) / tunings,
            reserved_trials=of_winner / len(size.training),
        )

    @property
    def _states_size(self) -> bool:
        return self.wanted.effort.states_size

    def _leanest(self, runs: int) -> TuningCost:
        """With one look at the defaults, and a landscape only if `samples` asks for it."""
        cost = replace(self.wanted, default_looks=self.wanted.default_looks[:1])
        if "samples" not in self.table.model_fields_set:
            return cost.with_effort(samples=0)
        screening = cost.effort.screening
        while screening[1:] and _of_landscape(cost.with_effort(screening=screening)) > runs / 2:
            screening = screening[:-1]
        return cost.with_effort(screening=screening)

    def _with_tunings(self, usual: TuningCost, runs: int) -> TuningCost:
        """Return the plan with its number of tunings, and the least search that goes with that."""
        table, size = self.table, usual.size

        def planned(tunings: int, rounds: int | None = None) -> TuningCost:
            cost = usual if table.repeats else usual.with_effort(looks=_looks_up_to(tunings))
            return (
                cost.with_effort(**shape_for(rounds)) if rounds and not self._states_size else cost
            )

        if table.repeats:
            return planned(table.repeats, 1)
        has_open_end = self._states_size and "max_repeats" not in table.model_fields_set
        most = MOST_TUNINGS if has_open_end else table.max_repeats
        least = -(
            -_SEARCH_TO_VALIDATION * size.runs_of_validation(usual.effort) // len(size.training)
        )
        numbers = range(min(FIRST_LOOK, most), most + 1)
        full = [planned(n, max(usual.effort.rounds, least)) for n in reversed(numbers)]
        small = [planned(n, least) for n in numbers]
        fitting = (x for x in (*full, *small) if x.total[1] <= runs)
        one = planned(1 if table.validation_runs > 1 else 2, 1)
        return next((x for x in fitting if self.can_settle(x.effort)), one)

    def _with_defaults(self, cost: TuningCost, runs: int) -> TuningCost:
        """Return it with the further looks at the defaults that it can afford to leave unused."""
        unsure = cost.effort.looks[-1] * cost.size.unsure_runs(cost.effort)
        spare = runs - cost.total[1]
        spare = spare if self._states_size else min(spare, int(_UNCERTAIN_SHARE * runs) - unsure)
        first, *later = self.wanted.default_looks
        later = [x for x in later if (x - first) * cost.default_cells <= spare]
        return replace(cost, default_looks=(first, *later))

    def _with_search(self, cost: TuningCost, runs: int) -> TuningCost:
        """Return it with the longest search that fits."""
        rounds = bisect_right(
            range(1, runs + 1), runs, key=lambda n: cost.with_effort(**shape_for(n)).total[1]
        )
        batch = {"batch": self.table.batch} if "batch" in self.table.model_fields_set else {}
        return cost.with_effort(**shape_for(max(rounds, 1)) | batch)


def _of_landscape(cost: TuningCost) -> int:
    return cost.total[1] - cost.with_effort(samples=0).total[1]


def _looks_up_to(most: int) -> tuple[int, ...]:
    return tuple(round_numbers(min(FIRST_LOOK, most), most))
