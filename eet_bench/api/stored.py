"""A study as its folder has it. Decisions are replayed from the runs, without the user's code."""

import json
import math
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

from eet_bench.api.conducting import conduct
from eet_bench.api.records import RESOLVED, with_record
from eet_bench.api.session import PathLike
from eet_bench.config.loading import load_config
from eet_bench.config.plan import Plan
from eet_bench.config.survey import Survey
from eet_bench.model.errors import InputError, StudyError
from eet_bench.model.procedures import Procedure
from eet_bench.model.runs import RunSpec
from eet_bench.report.findings import Findings
from eet_bench.report.results import Study
from eet_bench.runtime.driver import Driver
from eet_bench.runtime.executors import Finished, Job
from eet_bench.runtime.folder import Folder
from eet_bench.runtime.store import Stored

T = TypeVar("T")

EXPORT_COLUMNS = (
    *("algorithm", "problem", "run", "seed", "status", "value", "evaluations", "seconds"),
    *(
        "measure",
        "direction",
        "censored",
        "violation",
        "final_value",
        "stage",
        "setting",
        "failure",
        "key",
    ),
)


def load(folder: PathLike) -> Study:
    """The study stored in a results folder. Nothing is run, and nothing is written."""
    return Study(StoredStudy.open(Path(folder)).findings())


class UnfinishedError(StudyError):
    def __init__(self, missing: Sequence[RunSpec]) -> None:
        super().__init__("The study is not finished. The command that started it resumes it.")
        self.missing = missing


class _Nothing:
    """An executor for replays."""

    capacity = 0

    def __init__(self) -> None:
        self._missing: list[RunSpec] = []

    def submit(self, jobs: Iterable[Job]) -> None:
        self._missing += (job.spec for job in jobs)

    def finished(self) -> list[Finished]:
        raise UnfinishedError(self._missing)

    def close(self) -> None:
        pass


@dataclass(frozen=True, slots=True)
class StoredStudy:
    folder: Folder
    plan: Plan

    @classmethod
    def open(cls, path: Path, *, runs_only: bool = False) -> "StoredStudy":
        """With `runs_only`, it takes no decision, and so needs none of the plug-ins that would."""
        folder = Folder.existing(path)
        plain: dict[str, Any] = {
            "plugins": [],
            "overrides": {},
            "test": None,
            "effect": None,
            "spending": "pocock",
        }
        config, origin = load_config(path / RESOLVED, plain if runs_only else {}, "eet.load")
        if runs_only:
            fixed = config.experiment.model_copy(
                update={"runs": None, "schedule": "growing", "min_runs": None}
            )
            config = config.model_copy(update={"experiment": fixed})
        survey = Survey.from_json(folder.manifest["survey"])
        plan = Plan(config, survey, origin, folder.manifest["kind"])
        plan.recorded = folder.manifest.get("proposals", {})
        return cls(folder, plan)

    def findings(self) -> Findings:
        manifest = self.folder.manifest
        found = self._replay(conduct(self.plan, manifest["title"]))
        return with_record(found, self.plan, manifest)

    def runs(self) -> list[Stored]:
        """In an order that does not depend on how the work was shared out."""
        places = [
            {name: i for i, name in enumerate(x)}
            for x in (self.plan.config.algorithms, self.plan.measures)
        ]

        def order(run: Stored) -> tuple[Any, ...]:
            spec = run.spec
            stage = [part.zfill(8) for part in spec.stage.split(".")]
            return (
                stage,
                places[0][spec.algorithm],
                places[1][spec.problem],
                spec.run,
                self.folder.key(spec),
            )

        winners = self.folder.manifest.get("winners", {})

        def is_superseded(spec: RunSpec) -> bool:
            """By the winner of a later search in the same folder."""
            compared = spec.stage in ("", "training")
            return compared and spec.setting != winners.get(spec.algorithm, spec.setting)

        try:
            return sorted(
                (x for x in self.folder.current_runs() if not is_superseded(x.spec)), key=order
            )
        finally:
            self.folder.close()

    def rows(self) -> Iterator[dict[str, Any]]:
        """A row for each run, with the keys of `EXPORT_COLUMNS`."""
        with suppress(UnfinishedError, InputError):  # Then fronts have no scale, and so no value.
            self._replay(self.plan.arenas())
        for run in self.runs():
            spec, result, measure = run.spec, run.result, self.plan.measures[run.spec.problem]
            scored = measure([result]) if measure.scale or not result.front else None
            value = float(scored.values[0]) if scored else float("nan")
            higher = measure.maximize or (
                isinstance(result.value, bool) and self.plan.config.experiment.maximize is None
            )
            yield {
                **{
                    name: getattr(spec, name)
                    for name in ("algorithm", "problem", "run", "seed", "stage")
                },
                "status": result.status,
                "value": None if math.isnan(value) else value,
                "evaluations": result.evaluations,
                "seconds": round(result.seconds, 6),
                "measure": measure.name,
                "direction": "maximize" if higher else "minimize",
                "censored": int(bool(scored and scored.censored[0])),
                "violation": result.violation or None,
                "final_value": result.value,
                "setting": json.dumps(spec.setting) if spec.setting else None,
                "failure": result.cause if result.failed else None,
                "key": self.folder.key(spec)[:12],
            }

    def _replay(self, procedure: Procedure[T]) -> T:
        try:
            return Driver(executor=_Nothing(), folder=self.folder).drive(procedure)
        finally:
            self.folder.close()
