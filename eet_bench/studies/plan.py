"""A checked study, ready to be carried out or to be replayed from its stored runs."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import product
from os import PathLike
from pathlib import Path
from typing import Any, ClassVar

from eet_bench.config.facts import StudyFacts
from eet_bench.config.grids import expanded
from eet_bench.config.loading import load_config
from eet_bench.config.measuring import Measuring
from eet_bench.config.policy import (
    make_layout,
    make_policy,
    make_request,
    make_stopping,
    require_suite,
)
from eet_bench.config.schema import Config, ProblemTable, ReportTable
from eet_bench.config.validation import Origin
from eet_bench.core.cleaning import floor_step
from eet_bench.core.comparison import samples_of
from eet_bench.core.policy import Policy
from eet_bench.execution.loaded_code import LoadedCode
from eet_bench.experimental.family import pairs_among
from eet_bench.experimental.power import Power
from eet_bench.experimental.scored_problem import ScoredProblem
from eet_bench.experimental.sequential import Experiment
from eet_bench.measures.curves import curves_of
from eet_bench.measures.own import OwnValues
from eet_bench.measures.scoring import Need, Scorer
from eet_bench.model.errors import InputError, suggest
from eet_bench.model.layout import Layout
from eet_bench.model.procedures import Procedure, Shard, together
from eet_bench.model.progress import TuningProgress
from eet_bench.model.runs import Setting
from eet_bench.model.samples import Sample
from eet_bench.model.seeds import derive_seed
from eet_bench.model.steps import Step
from eet_bench.report.findings import Findings, History
from eet_bench.store.standing import Confirmation, Standing
from eet_bench.studies.advice import (
    front_warnings,
    measure_warnings,
    optimum_warnings,
    require_direction,
    unsuited_warnings,
    with_advice,
)
from eet_bench.studies.centre import centre_warnings
from eet_bench.studies.front_scales import front_scale, piloted, scale_step
from eet_bench.studies.setup import setup_of
from eet_bench.suite.across import Suite
from eet_bench.suite.families import families_of
from eet_bench.suite.grid import Grid, mean_warnings
from eet_bench.suite.means import Request, ValueKind

_TESTS_OF_MEANS = ("student_t", "welch_t", "paired_t")


class Plan(ABC):
    """A kind of study overrides the class attributes, and the methods up to `conduct`."""

    kind: ClassVar[str]
    table: ClassVar[str] = ""  # The config's table for this kind, if it has one.
    least_algorithms: ClassVar[int] = 1
    announces_cost: ClassVar[bool] = False
    activities: ClassVar[
        Mapping[str, str]
    ] = {}  # What progress says, by the first word of a stage.
    # Files for `eet run` and the like, with what the command says of each.
    products: ClassVar[Mapping[str, str]] = {}

    def __init__(self, config: Config, study_facts: StudyFacts, origin: Origin) -> None:
        self.config, self.facts, self.origin = config, study_facts, origin
        self.policy = make_policy(config.experiment, origin)
        self.stopping = make_stopping(config.experiment, origin, len(study_facts.problems))
        self.confirmation: Confirmation | None = None
        self.interim: Findings | None = None  # The main answer, while lesser runs go on.
        require_suite(config.experiment, len(study_facts.problems), origin)
        self.pairs = pairs_among(list(config.algorithms), config.baseline)
        self.policy = self.policy.among(len(self.pairs) * len(study_facts.problems))
        self.same_units = config.experiment.same_units
        self.own_values = OwnValues()
        # For each measure, by problem.
        self.scorings = Measuring(
            config=config,
            origin=origin,
            uncounted=study_facts.uncounted,
            functions=study_facts.own_measures,
            values=self.own_values,
            floor=self.config.experiment.error_floor,
        ).scorers(study_facts.problems)
        self.scorers = self.scorings[0]
        for problem in (x for x in self.scorers if self.runs_on(x)[0] < 2):
            what = f"{problem or 'the study'} has one instance, so it would get only one run."
            raise InputError(origin.setting("experiment"), what, "Raise runs_per_instance.")
        self.request = make_request(config.summary, config.baseline, _kind_of(self.scorers))
        if unknown := {*config.summary.weights, *config.summary.work} - {
            *study_facts.every_problem
        }:
            name = min(unknown)
            what = f"there is no problem '{name}'."
            raise InputError(origin.at("summary"), what, suggest(name, study_facts.problems))
        self.layout = self.layout_under(config.report, origin)
        self.steps: list[Step] = [*self._measure_steps(self.scorers), *self._instance_steps()]
        self.events = self.policy.template.events

    @classmethod
    def completed(cls, config: Config, origin: Origin) -> Config:
        """With what this kind adds to it. Completing it again must change nothing."""
        return config

    def layout_under(self, table: ReportTable, origin: Origin) -> Layout:
        layout = make_layout(table, self.config.algorithms, self.facts.every_problem, origin)
        short = {k: x for grid in self.config.grids.values() for k, x in grid.short_names.items()}
        return replace(layout, names=short | dict(layout.names), published=[*self.facts.published])

    def take_seeds_of(self, confirmation: Confirmation | None) -> None:
        """Call this once, before the study is conducted.

        The k-th confirmation is tested at alpha / k², so that the chance of a false `better` in
        any of them stays below 0.83 alpha.
        """
        self.confirmation = confirmation
        if confirmation:
            self.policy = replace(self.policy, alpha=self.policy.alpha / confirmation.number**2)

    @property
    def seed(self) -> int:
        """That of the runs. Test sets and the order of instances always follow the config's."""
        seed, confirmation = self.config.seed, self.confirmation
        return derive_seed(seed, "confirmation", confirmation.number) if confirmation else seed

    def check(self, code: LoadedCode) -> None:
        """Raise InputError for whatever would go wrong once runs have started."""
        for name, _, why in self.facts.unsuited:
            fix = (
                f"`eet {self.kind}` needs every algorithm on every problem. Remove one of the two."
            )
            raise InputError(self.origin.at("algorithms", name), why, fix)

    def held_out(self) -> list[str]:
        """The problems on which the verdicts are reached, if not on all."""
        return []

    @property
    def has_choices(self) -> bool:
        """Whether it could ask about the suite, or hold the false discovery rate, to save runs."""
        return False

    def power_in_tunings(self, delta: float) -> list[Power]:
        """If tunings decide: where they all find the same, and where they vary as runs do."""
        return []

    def forewarnings(self) -> list[str]:
        return list(self._cautions())

    def at_pace(self, seconds: float) -> "Plan":
        """Return the plan as it would be if a run took so long, for an estimate of its cost."""
        return self

    def stages(self) -> dict[str, tuple[int, int]]:
        """The least and the most runs of each, if there are several."""
        return {}

    def runs_between(self) -> tuple[int, int]:
        """The least and the most runs that the study can take."""
        cells = self.cells(self.held_out() or self.scorers) if self.pairs else []
        looks = [self.runs_on(problem) for _, problem in cells]
        return sum(x[0] for x in looks), sum(x[-1] for x in looks)

    def runs_on(self, problem: str) -> tuple[int, ...]:
        """Return the runs of each algorithm at each look."""
        return self.stopping.runs_on(self.scorers[problem].instances)

    def runs_left(self, made: int, due: int, to_last_looks: int) -> tuple[int, int]:
        """For `eet status`. `due` are asked for; open comparisons may add `to_last_looks`."""
        least, most = self.runs_between()
        return max(least - made, due), max(most - made, due)

    def choices(self) -> dict[str, object]:
        """Settings whose change, once runs have been seen, is a second try. History records it."""
        return {}

    def own_proposers(self) -> list[object]:
        """The user's code that proposes settings. Stored proposals hold while it is the same."""
        return []

    def libraries(self) -> list[str]:
        """Those that shape the results, beyond what the algorithms and the problems import."""
        return ["moocore"] if any(x.n_obj > 1 for x in self.facts.problems.values()) else []

    def winners(self, findings: Findings) -> Mapping[str, Setting]:
        """By algorithm: the only setting whose compared runs are still current."""
        return {}

    def make_products(self, findings: Findings, folder: Path) -> Mapping[str, str]:
        """The text of each of `products`."""
        return {}

    @property
    def trials(self) -> int:
        """The size of one tuning, against which its progress is shown."""
        return 0

    def progress(self) -> Sequence[TuningProgress]:
        """For `eet status`, as far as the study has been conducted or replayed."""
        return []

    def _cautions(self) -> Iterator[str]:
        """Those that are known before the first run."""
        yield from self.facts.cautions
        yield from unsuited_warnings(self.facts)
        if self.pairs and self.stopping.is_open_ended and not self.stopping.can_show(self.policy):
            yield (
                f"With max_runs = {self.stopping.looks[-1]}, not even a clean sweep can be shown, "
                "since alpha is kept for later runs. Raise it, or fix the number with `runs`."
            )

    def conduct_shard(self, shard: Shard) -> Procedure[None]:
        """Makes a part of the runs, and concludes nothing."""
        fix = "Leave --shard and --array out. A [dask] table spreads it over many nodes."
        raise InputError("--shard", f"`eet {self.kind}` cannot be split into shards.", fix)

    @abstractmethod
    def _conduct(
        self, problems: Sequence[ScoredProblem], findings: Findings
    ) -> Procedure[Findings]:
        """`findings` has all that is known before the first run."""

    def conduct(self, title: str = "") -> Procedure[Findings]:
        """The same procedure runs a study and replays it."""
        problems = yield from self.scored_problems()
        return (yield from self._conduct(problems, self.before_any_run(title)))

    def before_any_run(self, title: str) -> Findings:
        return Findings(
            title=title,
            policy=self.policy,
            baseline=self.config.baseline,
            stopping=self.stopping,
            correction=self.stopping.correction,
            steps=self.steps,
            warnings=list(self._cautions()),
            scorers=self.scorers,
            lists_measures=isinstance(self.config.experiment.measure, list | dict),
            settings=self.facts.settings,
            history=History(standing=Standing()),
            setup=setup_of(self.config, self.facts, self.origin),
            layout=self.layout,
            groupings=self.facts.groupings,
        )

    @classmethod
    def read_config(
        cls,
        path: str | PathLike[str] | None,
        keys: Mapping[str, Any],
        caller: str,
        copy: Path | None = None,
        *,
        loads_objects: bool = False,
    ) -> tuple[Config, Origin]:
        config, origin = load_config(
            path, keys, caller, cls.table, copy, loads_objects=loads_objects
        )
        has_grid = any(x.grid for x in config.algorithms.values())
        if cls.table and (has_grid or config.experiment.question == "best"):
            what = f"{'a grid' if has_grid else 'a race'} is for `eet run`, not `eet {cls.kind}`."
            raise InputError(
                origin.name, what, "Remove it. To search among settings, give a space."
            )
        if cls.table and any(x.results is not None for x in config.algorithms.values()):
            what = f"published results are for `eet run`, not `eet {cls.kind}`."
            raise InputError(origin.name, what, "Add them to the config that it writes.")
        return expanded(config, origin), origin

    def scored_problems(self) -> Procedure[list[ScoredProblem]]:
        """A procedure, since a front's scale may need a few runs that do not count."""
        problems = yield from together([self._scored_problem(problem) for problem in self.scorers])
        scales = {k: x.scale for own in self.scorings for k, x in own.items() if x.scale}
        self.steps += (scale_step(x, scales[x]) for x in self.scorers if x in scales)
        self.events.emit("scales_fixed")
        return problems

    def cells(self, problems: Iterable[str]) -> list[tuple[str, str]]:
        """Return each algorithm that is run, with each of these problems that it can take."""
        names = [x for x in self.config.algorithms if x not in self.facts.published]
        absent = self.facts.absent
        return [x for x in product(names, problems) if x not in absent]

    @cached_property
    def families(self) -> dict[str, str]:
        """By problem, a label that is the same for those that are not independent of each other."""
        stated, alike = {}, {}
        for name, facts in self.facts.problems.items():
            table = self.config.problems.get(facts.table, ProblemTable())
            alike[name] = facts.family
            if table.family or (facts.family and facts.is_provided):
                stated[name] = table.family or facts.standard_name or facts.family
        return families_of(list(alike), stated, alike)

    def policy_on(self, problem: str, measure: int = 0) -> Policy:
        """`measure` is a place in the config's list."""
        scorer, paired = self.scorings[measure][problem], self.config.experiment.paired
        on_instances = bool(scorer.instances) and not self.facts.published
        overrides, tolerance = dict(self.policy.overrides), self.policy.tolerance
        if not self._is_like_first(scorer, problem):  # These are about the first one's values.
            overrides.pop("kind", None)
            tolerance = 0.0
        if scorer.maximize is not None:
            overrides["direction"] = "maximize" if scorer.maximize else "minimize"
        if scorer.measure.is_time_to_target:
            overrides.setdefault("kind", "time_to_target")
        return replace(
            self.policy,
            overrides=overrides,
            tolerance=tolerance if scorer.tolerance is None else scorer.tolerance,
            paired=on_instances if paired is None else paired,
            same_seed=bool(paired),
            noun="gap" if scorer.needs(Need.BEST_KNOWN) else "result",
            blind_at=scorer.measure.blind_at,
            instances=scorer.instances,
            shuffled=True,
            announces=not measure,
            deterministic=tuple(self.facts.deterministic),
            shares=len(self.scorings) - 1 if measure else 1,
        )

    def _is_like_first(self, scorer: Scorer, problem: str) -> bool:
        return scorer.measure.name == self.scorers[problem].measure.name

    def _request_for(self, scorers: Mapping[str, Scorer]) -> Request:
        if all(self._is_like_first(x, problem) for problem, x in scorers.items()):
            return self.request
        weights = self.request.weights
        return Request(kind=_kind_of(scorers), baseline=self.request.baseline, weights=weights)

    def _reported(
        self,
        findings: Findings,
        done: Experiment,
        suite_of: Callable[[Findings, Experiment], Suite | None],
    ) -> Findings:
        """Return the findings with an experiment's verdicts under every measure."""
        reported = []
        for place, own in enumerate([done, *done.others]):
            scorers = self.scorings[place]
            found = findings
            if place:
                steps = list(self._measure_steps(scorers))
                found = replace(findings, scorers=scorers, steps=steps, warnings=[])
            found = self._with_experiment(found, own, place)
            reported.append(replace(found, suite=suite_of(found, own)))
        first, *others = reported
        warnings = [
            *first.warnings,
            *optimum_warnings(self.scorers, done),
            *front_warnings(self.scorings, done.runs),
            *centre_warnings(self.facts, done, self.policy.negligible),
        ]
        return replace(first, others=others, warnings=warnings)

    def grid_of(self, cells: Mapping[tuple[str, str], Sample], measure: int) -> Grid:
        scorers, were_run = self.scorings[measure], {problem for _, problem in cells}
        problems = tuple(x for x in scorers if x in were_run)
        is_penalized = any(x.measure.penalty for x in scorers.values())
        return Grid(
            algorithms=tuple(self.config.algorithms),
            problems=problems,
            cells=cells,
            rules={x: self.policy_on(x, measure).rules for x in problems},
            not_applicable=self.facts.absent,
            paired=frozenset(x for x in problems if self.policy_on(x).paired),
            average="mean" if is_penalized else self.config.experiment.average,
            is_penalized=is_penalized,
            families=self.families,
        )

    def _with_experiment(self, findings: Findings, done: Experiment, measure: int) -> Findings:
        require_direction(done.comparisons, self.origin.setting("experiment"))
        scorers, grid = findings.scorers, self.grid_of(done.samples, measure)
        as_compared = {x.problem: samples_of(x).rules for x in done.comparisons}
        grid = replace(grid, rules={**grid.rules, **as_compared}).as_judged()
        return replace(
            findings,
            comparisons=with_advice(scorers, done),
            grid=grid,
            runs=done.runs,
            specs=done.specs,
            best=done.best,
            # Errors over the budget are the same whatever is measured, so they are given once.
            curves={} if measure else curves_of(done.runs, scorers, self.facts.problems),
            warnings=[
                *findings.warnings,
                *measure_warnings(scorers, done),
                *mean_warnings(grid, done.comparisons),
            ],
        )

    def _scored_problem(self, problem: str) -> Procedure[ScoredProblem]:
        if of_fronts := [x for x in self.scorings if x[problem].needs(Need.FRONT)]:
            known = self.facts.problems
            if not known[problem].front:
                suited = [name for name, _ in self.cells([problem])]
                known[problem] = yield from piloted(
                    problem, known[problem], suited, self.config.seed
                )
            scale = front_scale(known[problem], self.config, self.origin)
            for scorers in of_fronts:
                scorers[problem] = replace(scorers[problem], scale=scale)
        others = [self.under(problem, place) for place in range(1, len(self.scorings))]
        return replace(self.under(problem), others=others)

    def under(self, problem: str, measure: int = 0) -> ScoredProblem:
        """Return the problem as one measure scores it."""
        scorer = self.scorings[measure][problem]
        everyone = {*self.config.algorithms, *(x.name for x in self.facts.ablations)}
        return ScoredProblem(
            name=problem,
            score=scorer,
            policy=self.policy_on(problem, measure),
            budget=scorer.budget,
            penalizes=bool(scorer.measure.penalty),
            unsuited=frozenset(name for name, x in self.facts.absent if x == problem),
            stochastic=frozenset(everyone.difference(self.facts.deterministic)),
            is_solved_by=scorer.is_solved_by,
            instances=self.scorers[problem].instances,
            average="mean" if self._asks_for_means else "median",
        )

    @property
    def _asks_for_means(self) -> bool:
        is_penalized = any(x.measure.penalty for x in self.scorers.values())
        return (
            is_penalized
            or self.config.experiment.average == "mean"
            or self.policy.overrides.get("test") in _TESTS_OF_MEANS
        )

    def _measure_steps(self, scorers: Mapping[str, Scorer]) -> Iterator[Step]:
        for name, scorer in {x.name: x for x in scorers.values()}.items():
            at = f", after {scorer.cut_after}" if scorer.is_cut_off else ""
            targets = {"target": scorer.target, "target_error": scorer.target_error}
            is_shared = len({x.target for x in scorers.values()}) == 1
            yield Step(
                node="measure",
                choice=name,
                reason=f"Runs are scored by {scorer.measure.title}{at}.",
                evidence={key: x for key, x in targets.items() if x is not None and is_shared},
                decided_by="config" if self.config.experiment.measure else "rule",
            )
        if self.config.experiment.error_floor and any(
            x.measure.is_floored for x in scorers.values()
        ):
            yield floor_step(self.config.experiment.error_floor)

    def _instance_steps(self) -> Iterator[Step]:
        if any(x.instances for x in self.facts.problems.values()):
            paired = self.config.experiment.paired
            how = "in pairs" if paired else "with all the rival's runs on their instance"
            reason = (
                "Runs take a problem's instances in a seeded shuffle, pass after pass, and are "
                f"compared {how}."
            )
            yield Step(node="pairing", choice="instance", reason=reason)


def _kind_of(scorers: Mapping[str, Scorer]) -> ValueKind:
    kinds = {scorer.measure.kind for scorer in scorers.values()}
    return kinds.pop() if len(kinds) == 1 else "score"
