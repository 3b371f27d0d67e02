"""A study as its folder has it. Decisions are replayed from the runs, without the user's code."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing, suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Self

from eet_bench.config.facts import StudyFacts
from eet_bench.execution.driver import Driver, UnfinishedError
from eet_bench.model.errors import InputError
from eet_bench.model.runs import RunSpec, instance_of
from eet_bench.report.findings import Findings
from eet_bench.report.run_tables import RunTables
from eet_bench.store.folder import Folder
from eet_bench.store.manifest import OWN_VALUES, RESOLVED
from eet_bench.store.runs import Stored
from eet_bench.store.standing import in_force
from eet_bench.studies.history import with_record
from eet_bench.studies.kinds import plan_class
from eet_bench.studies.plan import Plan

_NO_PLUGINS: dict[str, Any] = {
    "plugins": [],
    "overrides": {},
    "test": None,
    "effect": None,
    "spending": "pocock",
}
_NO_SCHEDULE = {"runs": None, "runs_per_instance": None, "schedule": "growing", "min_runs": None}


@dataclass(frozen=True, slots=True)
class StoredStudy:
    folder: Folder
    plan: Plan
    may_stop_early: bool = True  # The plan cannot tell, if it was opened for its runs alone.

    @classmethod
    def open(cls, path: Path, *, runs_only: bool = False) -> Self:
        return cls.of(Folder.existing(path), runs_only=runs_only)

    @classmethod
    def of(cls, folder: Folder, *, runs_only: bool = False) -> Self:
        """With `runs_only`, it takes no decision, and so needs none of the plug-ins that would."""
        planning = plan_class(folder.manifest["kind"])
        keys = _NO_PLUGINS if runs_only else {}
        config, origin = planning.read_config(folder.path / RESOLVED, keys, "eet.load")
        may_stop_early = not (config.experiment.runs or config.experiment.runs_per_instance)
        if runs_only:
            experiment = config.experiment.model_copy(update=_NO_SCHEDULE)
            config = config.model_copy(update={"experiment": experiment})
        plan = planning(config, StudyFacts.from_json(folder.manifest["survey"]), origin)
        plan.take_seeds_of(in_force(folder.manifest))
        plan.own_values.read(folder.path / OWN_VALUES)
        return cls(folder, plan, may_stop_early)

    def replay(self) -> Findings:
        driver = Driver(executor=None, folder=self.folder)
        return driver.drive(self.plan.conduct(self.folder.manifest["title"]))

    def findings(self) -> Findings:
        with closing(self.folder):
            try:
                found = self.replay()
            except UnfinishedError:
                if self.plan.interim is None:
                    raise
                found = self.plan.interim
            return self.completed(found)

    def completed(self, findings: Findings) -> Findings:
        """With what only the folder knows."""
        findings = with_record(findings, self.plan, self.folder)
        return replace(findings, tables=run_tables(self.plan, self.runs))

    def runs(self) -> list[Stored]:
        with closing(self.folder):
            return arranged(self.current_runs(), self.plan)

    def current_runs(self) -> Iterator[Stored]:
        """In no order, and one at a time."""
        winners = self.folder.manifest.get("winners", {})

        def is_superseded(spec: RunSpec) -> bool:
            """By the winner of a later search in the same folder."""
            compared = spec.stage in ("", "training")
            return compared and spec.setting != winners.get(spec.algorithm, spec.setting)

        return (x for x in self.folder.current_runs() if not is_superseded(x.spec))

    def tables(self) -> RunTables:
        """Of a study that may be unfinished."""
        with suppress(UnfinishedError, InputError):  # Then fronts have no scale, and so no value.
            Driver(executor=None, folder=self.folder).drive(self.plan.scored_problems())
        return run_tables(self.plan, self.runs)


def run_tables(plan: Plan, find_runs: Callable[[], Sequence[Stored]]) -> RunTables:
    return RunTables(find_runs, plan.scorings)


def arranged(runs: Iterable[Stored], plan: Plan) -> list[Stored]:
    """In an order that does not depend on how the work was shared out."""
    algorithms, problems = (
        {name: place for place, name in enumerate(names)}
        for names in (
            [*plan.config.algorithms, *(x.name for x in plan.facts.ablations)],
            plan.scorers,
        )
    )

    def order(run: Stored) -> tuple[Any, ...]:
        spec = run.spec
        stage = tuple(part.zfill(8) for part in spec.stage.split("."))
        return (
            stage,
            algorithms[spec.algorithm],
            problems[spec.problem],
            spec.run,
            repr(spec.setting),
        )

    # Without a folder, a run that is asked for twice is made twice.
    distinct = {order(x): x for x in runs if x.spec.algorithm in algorithms}
    found = [distinct[place] for place in sorted(distinct)]
    for run in found:  # A run that crashed, or is of format 1, could not say these itself.
        facts, result = plan.facts.problems[run.spec.problem], run.result
        result.dimension = result.dimension or facts.dimension
        if result.instance is None and facts.instance_names:
            result.instance = facts.instance_names[
                instance_of(run.spec.run, len(facts.instance_names))
            ]
    return found
