"""The results of a tuning study."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from eet_bench.core.comparison import ComparisonRecord
from eet_bench.experimental.sequential import Experiment
from eet_bench.model.errors import InputError
from eet_bench.model.runs import Setting
from eet_bench.model.samples import Average
from eet_bench.model.steps import Step
from eet_bench.sensitivity.ablation import AblationStep
from eet_bench.sensitivity.conclusions import Advantage, Conclusion
from eet_bench.sensitivity.effort import Effort
from eet_bench.sensitivity.importance import Interaction
from eet_bench.sensitivity.robustness import Landscape
from eet_bench.sensitivity.space import Space
from eet_bench.sensitivity.tunability import Curve
from eet_bench.sensitivity.tunable import Tunable
from eet_bench.sensitivity.tuner import Tuning

if TYPE_CHECKING:
    import optuna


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
    importance: dict[str, float] = field(default_factory=dict)
    # Shares of all the variation between settings, which sum to 1. The rest includes noise.
    explained: dict[str, float] = field(default_factory=dict)
    interactions: list[Interaction] = field(default_factory=list)
    unexplained: float | None = None
    good_ranges: dict[str, list[Any]] = field(default_factory=dict)  # Around the best setting.
    good_intervals: dict[str, list[list[Any]]] = field(default_factory=dict)  # All of them.
    ablation_path: list[AblationStep] = field(default_factory=list)
    warnings: tuple[str, ...] = ()
    _tunable: Tunable = field(repr=False, compare=False)
    _best_repeat: int = field(repr=False, compare=False)
    _tunings: list[Tuning] = field(repr=False, compare=False)
    _landscape: Landscape | None = field(default=None, repr=False, compare=False)

    def to_optuna(self, repeat: int | None = None, **options: Any) -> "optuna.Study":
        """One tuning as a study, for Optuna's plots. `options` go to `optuna.create_study`.

        Left out, `repeat` is the tuning that found `best_params`. A trial's value is its mean
        result on the runs that all trials shared. On several problems it is the geometric mean of
        those, or its mean rank if some are negative. The winner, of which the final race knew
        more, is given the best value.
        """
        from eet_bench.sensitivity.export import as_study  # Optuna is slow to import.

        repeat = self._best_repeat + 1 if repeat is None else repeat
        if not 1 <= repeat <= len(self._tunings):
            what = f"there is no tuning {repeat}."
            raise InputError("to_optuna", what, f"There are {len(self._tunings)}, from 1.")
        options = {"study_name": f"{self._tunable.name}, tuning {repeat}"} | options
        study = as_study(self._tunable, self._tunings[repeat - 1], options)
        study.set_user_attr("tuning", repeat)
        if self.winners[repeat - 1] != self.best_params:
            note = f"best_params is the winner of tuning {self._best_repeat + 1}, not of this one."
            study.set_user_attr("note", note)
        return study


def details_of(tuned: Tuned) -> tuple[Space, Landscape | None]:
    """For the package's own reports."""
    return tuned._tunable.space, tuned._landscape


def default_of(tuned: Tuned) -> Setting:
    """The untuned values, as far as they are known."""
    return tuned._tunable.default


def overlay_of(tuned: Tuned) -> Setting:
    """What the best setting lays over the algorithm's parameters."""
    return {} if tuned.default_won else tuned.best_params


@dataclass(frozen=True, slots=True, kw_only=True)
class TuningFindings:
    algorithms: dict[str, Tuned]
    defaults: Experiment
    tuned: Experiment  # The winners' fresh runs, pooled over the tunings.
    gains: list[ComparisonRecord]
    effort_comparisons: Sequence[ComparisonRecord] = ()  # Of trials to target.
    advantages: list[Advantage]
    conclusions: list[Conclusion | str]
    headlines: int  # So many of the conclusions, the first, are over all the problems.
    steps: list[Step]
    effort: Effort
    tunings: int
    has_instances: bool  # Among the problems that are judged.
    average: Average

    @property
    def comparisons(self) -> list[ComparisonRecord]:
        return [*self.defaults.comparisons, *self.tuned.comparisons, *self.gains]
