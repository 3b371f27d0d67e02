"""The tables of the studies that search: [tuning] and [design]."""

from typing import Any

from eet_bench.config.table import Count, Table, key
from eet_bench.generation.grammar import LARGEST
from eet_bench.generation.primitives import PRIMITIVES


class TuningTable(Table):
    trials: int | None = key(
        None,
        "The size of one tuning: 25 for `model`, and otherwise 50 settings.",
        ge=1,
        le=100_000,
    )
    repeats: int | None = key(
        None,
        "Exactly this many independent tunings of each algorithm. Fewer than 6 can seldom show "
        "a difference, and equivalence needs about 12.",
        ge=1,
        le=100,
    )
    max_repeats: int = key(
        30,
        "Without `repeats`, tunings are added, from 8 on, until every tuned verdict settles or "
        "this many are made. With one algorithm, its gain decides.",
        ge=2,
        le=100,
    )
    runs_per_trial: int = key(
        5,
        "A tuning spends exactly `trials` times this many runs on each training problem.",
        ge=1,
        le=1000,
    )
    seconds: float | None = key(
        None,
        "The CPU time that one tuning spends, in place of a number of runs.",
        gt=0,
        allow_inf_nan=False,
    )
    batch: Count = key(
        5,
        "The trials that are proposed at once. `model` proposes twice as many, or a fortieth of "
        "the tuning if that is more. The result does not depend on the number of workers.",
    )
    sampler: Any = key(
        "model",
        "`model` (a Gaussian process), `tpe`, `random`, `qmc` (a Sobol sequence), or a class or "
        "function that takes `seed=` and makes an Optuna sampler.",
    )
    capping: bool | None = key(
        None,
        "Whether a run of the search is cut off once it cannot win. Left out, `model` does so "
        "where the measure is a time with a limit.",
    )
    holdout: list[str] = key(
        [],
        "Problems that no tuning sees, and on which the verdicts are then reached. A problem's "
        "`test` set is always held out.",
    )
    validation_runs: int = key(
        10,
        "The fresh runs of each tuning's winner, raised to whole passes through the instances.",
        ge=1,
        le=100,
    )
    samples: int = key(
        64,
        "The settings in the landscape, a space-filling sample that shows how sensitive the "
        "algorithm is. 0 leaves all of that out.",
        ge=0,
        le=1024,
    )
    target: float | None = key(
        None,
        "The result that a good setting reaches. Left out, the tuned runs of the best algorithm "
        "are the target.",
    )
    max_total_runs: Count | None = key(
        None, "The runs that the whole study spends, unless its answer settles first."
    )
    max_total_hours: float | None = key(
        None, "The same in hours of CPU time.", gt=0, allow_inf_nan=False
    )


class DesignTable(Table):
    holdout: list[str] = key([], "The problems that neither the search nor the tuning sees.")
    candidates: int = key(300, "The expressions that are tried.", ge=1, le=10_000)
    runs_per_candidate: int = key(
        4,
        "The search spends exactly `candidates` times this many runs on each training problem.",
        ge=1,
        le=1000,
    )
    batch: Count = key(
        20,
        "The candidates that are proposed at once. The result does not depend on the number of "
        "workers.",
    )
    max_size: int = key(25, "The most primitives in one expression.", ge=1, le=LARGEST)
    primitives: list[str] = key(list(PRIMITIVES), "What expressions are made of.")
    proposer: Any = key(
        "gp", "`gp` (genetic programming), `random`, or a class with `ask` and `tell`."
    )
