"""The results of a tuning study."""

from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from eet_bench.core.comparison import ComparisonRecord
from eet_bench.model.errors import InputError
from eet_bench.model.runs import Setting
from eet_bench.model.steps import Record, Step
from eet_bench.sensitivity.effort import Effort
from eet_bench.sensitivity.robustness import Landscape
from eet_bench.sensitivity.space import Space
from eet_bench.sensitivity.tunability import Curve
from eet_bench.sensitivity.tuner import Tuning
from eet_bench.suite.overall import Overall

if TYPE_CHECKING:
    import optuna


@dataclass(frozen=True, slots=True, kw_only=True)
class Tuned(Record):
    """One algorithm. The fields that need a schema are None or empty if it has none."""

    default: float  # The median on fresh seeds; with several problems, the median of those.
    tuned: float
    by_problem: dict[str, dict[str, float]]
    best_params: Setting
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
    importance: dict[str, float] = field(default_factory=dict)
    good_ranges: dict[str, list[Any]] = field(default_factory=dict)
    warnings: tuple[str, ...] = ()
    _space: Space = field(repr=False, compare=False)
    _tunings: list[Tuning] = field(repr=False, compare=False)
    _landscape: Landscape | None = field(default=None, repr=False, compare=False)

    def to_optuna(self, repeat: int = 1, **options: Any) -> "optuna.Study":
        """One tuning as a study, for Optuna's plots. `options` go to `optuna.create_study`.

        A trial's value is its mean rank in that tuning, from 0 (best) to 1.
        """
        import optuna

        from eet_bench.sensitivity.samplers import frozen_trial, quiet_optuna

        if not 1 <= repeat <= len(self._tunings):
            what = f"there is no tuning {repeat}."
            raise InputError("to_optuna", what, f"There are {len(self._tunings)}, from 1.")
        tuning = self._tunings[repeat - 1]
        with quiet_optuna():
            study = optuna.create_study(direction="minimize", **options)
            for trial, score in zip(tuning.trials, tuning.scores, strict=True):
                values = {"values": [result.value for result in trial.results]}
                study.add_trial(frozen_trial(self._space, trial.setting, score, user_attrs=values))
        return study


def details_of(tuned: Tuned) -> tuple[Space, Landscape | None]:
    """For the package's own reports."""
    return tuned._space, tuned._landscape


@dataclass(frozen=True, slots=True, kw_only=True)
class TuningFindings:
    algorithms: dict[str, Tuned]
    comparisons: list[ComparisonRecord]
    effort_comparisons: list[ComparisonRecord]  # Of trials to target.
    overall_at_defaults: list[Overall]
    conclusions: list[str]
    steps: list[Step]
    effort: Effort
    maximize: dict[str, bool]  # By problem.
