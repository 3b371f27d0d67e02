"""`eet tune`: every algorithm gets the same tuning, and they meet before and after it."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from eet_bench.config.schema import Count, KindTable, key
from eet_bench.config.writing import toml_with_settings
from eet_bench.experimental.arena import Arena
from eet_bench.kinds.search import SearchPlan
from eet_bench.model.procedures import Procedure
from eet_bench.report.findings import Findings
from eet_bench.report.sections.tuning import TuningAccount
from eet_bench.sensitivity.effort import Effort
from eet_bench.sensitivity.study import TuningStudy


class TuningTable(KindTable):
    NAME = "tuning"

    trials: int = key(50, "The settings that one tuning tries.", ge=1, le=100_000)
    repeats: int = key(10, "The independent tunings of each algorithm.", ge=2, le=100)
    runs_per_trial: int = key(
        5, "The mean runs of a trial on each training problem.", ge=1, le=1000
    )
    batch: Count = key(5, "The trials that are proposed at once.")
    sampler: Any = key("tpe", "'tpe', 'random', 'qmc', or what makes an Optuna sampler of a seed.")
    holdout: list[str] = key([], "Problems that no tuning sees, and on which verdicts are reached.")
    validation_runs: int = key(10, "The fresh runs of each tuning's winner.", ge=1, le=100)
    samples: int = key(64, "The settings in the space-filling sample.", ge=8, le=1024)
    target: float | None = key(None, "The result that a good setting reaches, for tunability.")


class TunePlan(SearchPlan):
    kind = "tune"
    table = TuningTable
    activities = {
        "default": "comparing the defaults",
        "search": "searching",
        **dict.fromkeys(("tuned", "untuned", "best"), "validating on fresh seeds"),
        **dict.fromkeys(("sample", "incumbent", "probe"), "sampling the settings"),
    }
    products = {"tuned.toml": "The tuned settings, for `eet run`"}

    @property
    def _holdout(self) -> list[str]:
        return self.config.own(TuningTable).holdout

    @property
    def _sampler(self) -> Any:
        return self.config.own(TuningTable).sampler

    @property
    def _effort(self) -> Effort:
        numbers = self.config.own(TuningTable).model_dump(exclude={"holdout", "sampler"})
        return Effort(**numbers, sampler_name=self._sampler_name, load_sampler=self._load_sampler)

    def runs_between(self) -> tuple[int, int]:
        (least, most), held_out = super().runs_between(), len(self.held_out())
        training = len(self.measures) - held_out
        for space in self.spaces().values():
            low, high = self._effort.runs_between(training, held_out, len(space.parameters))
            least, most = least + low, most + high
        return least, most

    def make_products(self, findings: Findings, folder: Path) -> dict[str, str]:
        assert isinstance(findings.account, TuningAccount)
        best = {name: x.best_params for name, x in findings.account.tuning.algorithms.items()}
        heading = "# The best setting that tuning found for each algorithm.\n"
        return {"tuned.toml": heading + toml_with_settings(self.config, self.origin, folder, best)}

    def _conduct(self, arenas: Sequence[Arena], findings: Findings) -> Procedure[Findings]:
        training, held_out = self._split(arenas)
        tuning = yield from TuningStudy(
            spaces=self.spaces(),
            pairs=self.pairs,
            training=training,
            held_out=held_out,
            stopping=self.stopping,
            effort=self._effort,
            seed=self.config.seed,
        ).run()
        return replace(
            findings,
            comparisons=tuning.comparisons,
            suite=self._suite(tuning.overall_at_defaults, "Overall, and before tuning"),
            account=TuningAccount(tuning),
            steps=[*findings.steps, *tuning.steps],
        )


PLAN = TunePlan
