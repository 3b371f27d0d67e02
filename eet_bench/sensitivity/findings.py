"""The results of a tuning study."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, Literal

from eet_bench.core.comparison import ComparisonRecord
from eet_bench.model.errors import InputError
from eet_bench.model.json import unlisted
from eet_bench.model.runs import Setting
from eet_bench.model.samples import Average
from eet_bench.model.steps import Step
from eet_bench.sensitivity.conclusions import Advantage, Conclusion, EffortPoint
from eet_bench.sensitivity.novelty import Undone
from eet_bench.sensitivity.parameters import Parameter

if TYPE_CHECKING:
    import optuna


@dataclass(frozen=True, slots=True, kw_only=True)
class AblationStep:
    changes: Setting  # The new values. A choice brings the parameters that it switches on.
    delta: float  # Against the step before.
    delta_ci: tuple[float, float]
    gain_percent: float | None  # Over the default, with all the steps so far.


@dataclass(frozen=True, slots=True, kw_only=True)
class Curve:
    """The expected result of the best of 1, 2, ... random settings, with a pointwise band."""

    expected: list[float]
    low: list[float]
    high: list[float]
    # With instances, results have no common scale. A run then counts by its rank among the
    # sampled runs of all the algorithms on its instance, from 0 (best) to 1.
    unit: Literal["result", "rank"] = "result"


@dataclass(frozen=True, slots=True, kw_only=True)
class Interaction:
    parameters: tuple[str, str]
    share: float  # Of the variance of ranks, beyond what the two explain alone.


@dataclass(frozen=True, slots=True, kw_only=True)
class Trials:
    """One tuning, with an item for each trial."""

    settings: list[Setting]
    results: list[list[float | None]]  # Of its runs.
    values: list[float]  # On the runs that all trials shared.
    metric: str  # What the values are.
    maximize: bool
    winner: int  # Its place.


@dataclass(frozen=True, slots=True, kw_only=True)
class SampledSettings:
    """An even sample of the space, with an item for each setting."""

    problem: str  # The first training problem, on which the medians are.
    by_rank: bool  # With instances, results have no common scale.
    settings: list[Setting]
    medians: list[float]
    failed: list[bool]
    good: list[bool]


@dataclass(frozen=True, slots=True, kw_only=True)
class Tuned:
    """One algorithm. The fields that need a schema or a landscape are None or empty without."""

    default: float  # The median on fresh seeds; with several problems, the median of those.
    tuned: float
    by_problem: dict[str, dict[str, float]]
    best_params: Setting
    default_won: bool = False  # Then `best_params` has the default's values, where they are known.
    winners: list[Setting]  # One for each tuning.
    runs_per_tuning: int
    evaluations_per_tuning: float | None  # The mean, where the harness could count them.
    robustness: float | None = None
    robustness_ci: tuple[float, float] | None = None
    reaches_target: float | None = None
    reaches_target_ci: tuple[float, float] | None = None
    borderline: int = 0  # Sampled settings that were judged on an estimate, not an interval.
    trials_to_target: float | None = None
    trials_to_target_each: list[int | None] = field(default_factory=list)
    expected_best: dict[str, Curve] = field(default_factory=dict)  # By training problem.
    # Shares of all the variation between settings, which sum to 1. The rest includes noise.
    importance: dict[str, float] = field(default_factory=dict)
    explained: dict[str, float] = field(default_factory=dict)  # The same, by its other name.
    interactions: list[Interaction] = field(default_factory=list)
    unexplained: float | None = None
    good_ranges: dict[str, list[Any]] = field(default_factory=dict)  # Around the best, if known.
    good_intervals: dict[str, list[list[Any]]] = field(default_factory=dict)  # All of them.
    ablation_path: list[AblationStep] = field(default_factory=list)
    warnings: tuple[str, ...] = ()
    name: str = unlisted(str)
    parameters: Sequence[Parameter] = unlisted(tuple)
    inactive: Sequence[str] = unlisted(tuple)  # The parameters that `best_params` switches off.
    default_params: Setting = unlisted(dict)  # As far as they are known.
    best_repeat: int = unlisted(int)  # From 0.
    tunings: Sequence[Trials] = unlisted(tuple)
    landscape: SampledSettings | None = unlisted(lambda: None)

    @property
    def overlay(self) -> Setting:
        """What the best setting lays over the algorithm's parameters."""
        return {} if self.default_won else self.best_params

    def to_optuna(self, repeat: int | None = None, **options: Any) -> "optuna.Study":
        """One tuning as a study, for Optuna's plots. `options` go to `optuna.create_study`.

        Left out, `repeat` is the tuning that found `best_params`. A trial's value is its mean
        result on the runs that all trials shared. On several problems it is the geometric mean of
        those, or its mean rank if some are negative. Under the sampler `model`, with instances, it
        is its rank in its block. The winner, of which the final race knew
        more, is given the best value.
        """
        from eet_bench.sensitivity.export import as_study  # Optuna is slow to import.

        repeat = self.best_repeat + 1 if repeat is None else repeat
        if not 1 <= repeat <= len(self.tunings):
            what = f"there is no tuning {repeat}."
            raise InputError("to_optuna", what, f"There are {len(self.tunings)}, from 1.")
        options = {"study_name": f"{self.name}, tuning {repeat}"} | options
        study = as_study(self.parameters, self.tunings[repeat - 1], options)
        study.set_user_attr("tuning", repeat)
        if self.winners[repeat - 1] != self.best_params:
            note = f"best_params is the winner of tuning {self.best_repeat + 1}, not of this one."
            study.set_user_attr("note", note)
        return study


@dataclass(frozen=True, slots=True, kw_only=True)
class TuningFindings:
    algorithms: dict[str, Tuned]
    effort_comparisons: Sequence[ComparisonRecord] = ()  # Of trials to target.
    robustness_comparisons: Sequence[ComparisonRecord] = ()
    undone: Sequence[Undone] = ()
    advantages: list[Advantage]
    verdicts: list[Conclusion]
    headlines: int  # So many of the verdicts, the first, are over all the problems.
    stated_plainly: list[str]  # Algorithms whose tuning gave a setting, and allows no verdict.
    remarks: Sequence[str] = ()
    steps: list[Step]
    sampler: str
    trials: int
    samples: int = 0  # The settings of the landscape, once it has been explored.
    tunings: int
    has_instances: bool  # Among the problems that are judged.
    average: Average
    more_tunings: dict[str, float] = field(default_factory=dict)  # As keys of [tuning].
    has_budget: bool = False  # It decides the number of all runs.
    runs: int = 0  # Of the whole study.
    seconds: float = 0  # Their CPU time.

    @property
    def effort_curve(self) -> list[EffortPoint]:
        return [point for conclusion in self.verdicts for point in conclusion.curve]
