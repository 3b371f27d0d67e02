"""The [tuning] table, made into a plan that keeps within `max_total_runs`."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

from eet_bench.config.searches import TuningTable
from eet_bench.experimental.schedule import round_numbers
from eet_bench.model.errors import InputError
from eet_bench.model.numbers import count, listing
from eet_bench.sensitivity.costs import Size, Span
from eet_bench.sensitivity.effort import Effort

_FIRST_LOOK = 8  # Fewer tunings than this can show nothing, once looks share alpha.
_FEWEST_SAMPLES = 8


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
    if 0 < table.samples < _FEWEST_SAMPLES:
        fix = f"Give at least {_FEWEST_SAMPLES}, or 0 for no landscape."
        raise InputError(where, f"samples cannot be {table.samples}.", fix)
    if table.repeats and "max_repeats" in table.model_fields_set:
        what = "repeats fixes the number of tunings, so max_repeats would have no effect."
        raise InputError(where, what, "Remove one of the two.")
    if table.repeats == 1 and table.validation_runs == 1:
        raise InputError(
            where, "one fresh run of one tuning shows nothing.", "Raise validation_runs."
        )
    repeats = table.repeats
    names = "trials", "runs_per_trial", "batch", "validation_runs", "samples", "target"
    return Effort(
        **{name: getattr(table, name) for name in names},
        looks=(repeats,) if repeats else _looks_up_to(table.max_repeats),
        adds_tunings=not repeats,
    )


def within_cap(wanted: TuningCost, table: TuningTable, where: str) -> TuningCost:
    """The fullest plan that cannot pass the cap. It is chosen before any run, so alpha holds."""
    for cost in _ever_cheaper(wanted, table):
        if cost.total[1] <= (table.max_total_runs or cost.total[1]):
            return cost
    stages = listing([f"{most:,} for {name}" for name, (_, most) in cost.stages.items()])
    what = (
        f"max_total_runs is {table.max_total_runs:,}, but the study needs up to "
        f"{count(cost.total[1], 'run')}: {stages}."
    )
    raise InputError(where, what, "Raise it, or lower trials, runs_per_trial, repeats or samples.")


def savings_in_words(wanted: TuningCost, chosen: TuningCost) -> str:
    before, after, cuts = wanted.effort, chosen.effort, []
    if after.looks != before.looks:
        cuts.append(f"at most {count(after.looks[-1], 'tuning')}")
    if after.samples != before.samples:
        cuts.append("no landscape")
    elif after.samples and after.screening != before.screening:
        cuts.append(f"at most {after.screening[-1]} runs for each setting of the landscape")
    if chosen.default_cells and chosen.default_looks != wanted.default_looks:
        cuts.append(f"at most {chosen.default_looks[-1]} runs of each default")
    return f"To keep within max_total_runs, the study has {listing(cuts)}." if cuts else ""


def _ever_cheaper(cost: TuningCost, table: TuningTable) -> Iterator[TuningCost]:
    """The landscape gives way before the verdicts do. A stated repeats or samples never does."""
    yield cost
    for looks in range(len(cost.effort.screening) - 1, 0, -1):
        yield (cost := cost.with_effort(screening=cost.effort.screening[:looks]))
    yield from _fewer_tunings(cost, table, _FIRST_LOOK)
    if "samples" not in table.model_fields_set:
        cost = cost.with_effort(samples=0)
        yield from _fewer_tunings(cost, table, _FIRST_LOOK)
    fewest = list(_fewer_tunings(cost, table, _FIRST_LOOK))[-1]
    for looks in range(len(cost.default_looks) - 1, 0, -1):
        yield (fewest := replace(fewest, default_looks=cost.default_looks[:looks]))
    yield from _fewer_tunings(fewest, table, 1 if table.validation_runs > 1 else 2)


def _fewer_tunings(cost: TuningCost, table: TuningTable, least: int) -> Iterator[TuningCost]:
    yield cost
    if not table.repeats:
        for most in range(cost.effort.looks[-1] - 1, least - 1, -1):
            yield cost.with_effort(looks=_looks_up_to(most))


def _looks_up_to(most: int) -> tuple[int, ...]:
    return tuple(round_numbers(min(_FIRST_LOOK, most), most))
