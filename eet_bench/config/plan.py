"""A checked study, ready to be carried out or to be replayed from its stored runs."""

from collections.abc import Iterator
from dataclasses import replace

from eet_bench.adapters.indicators import REFERENCE_POINT, FrontScale
from eet_bench.adapters.measures import TITLES, Measure
from eet_bench.config.algorithms import inherited
from eet_bench.config.measuring import make_measure
from eet_bench.config.policy import make_policy, make_stopping, named_function
from eet_bench.config.schema import Config, StudyKind, SummaryTable
from eet_bench.config.spaces import read_schema
from eet_bench.config.survey import Survey
from eet_bench.config.validation import Origin
from eet_bench.experimental.arena import Arena
from eet_bench.experimental.audit import require_some_result
from eet_bench.experimental.family import pairs_among
from eet_bench.generation.findings import TRIAL_RUNS, Proposals
from eet_bench.generation.grammar import Grammar
from eet_bench.generation.proposers import PROPOSERS, Guarded, ProposerClass
from eet_bench.model.errors import InputError, suggest
from eet_bench.model.numbers import number
from eet_bench.model.procedures import Batch, Procedure, Wait, together
from eet_bench.model.runs import RunSpec
from eet_bench.model.seeds import derive_seed
from eet_bench.model.steps import Step
from eet_bench.sensitivity.effort import Effort
from eet_bench.sensitivity.space import Space
from eet_bench.suite.means import Request, ValueKind

PILOT_RUNS = 3
_KINDS: dict[str, ValueKind] = {"error": "error", "time_to_target": "time", "seconds": "time"}


def make_request(table: SummaryTable, baseline: str | None, kind: ValueKind | None) -> Request:
    request = replace(Request(baseline=baseline, **dict(table)), kind=table.kind or kind)
    request.check()
    return request


class Plan:
    def __init__(self, config: Config, survey: Survey, origin: Origin, kind: StudyKind) -> None:
        self.config, self.survey, self.origin, self.kind = config, survey, origin, kind
        self.policy = make_policy(config.experiment, origin)
        self.stopping = make_stopping(config.experiment, origin)
        self.pairs = pairs_among(list(config.algorithms), config.baseline)
        self.measures = {
            name: make_measure(name, config, survey, origin) for name in survey.problems
        }
        kinds = {_KINDS.get(measure.name, "score") for measure in self.measures.values()}
        self.request = make_request(
            config.summary, config.baseline, kinds.pop() if len(kinds) == 1 else "score"
        )
        for name in (
            config.summary.weights.keys() | config.summary.work.keys()
        ) - survey.problems.keys():
            what = f"there is no problem '{name}'."
            raise InputError(origin.at("summary"), what, suggest(name, survey.problems))
        self.steps: list[Step] = list(self._measure_steps())
        self.recorded: Proposals = {}  # Given when a finished search is replayed.
        self._scale_steps: dict[str, Step] = {}  # By problem, since pilots end in any order.

    def arenas(self) -> Procedure[list[Arena]]:
        """A procedure, since a front's scale may need a few runs that do not count."""
        arenas = yield from together([self._arena(problem) for problem in self.measures])
        self.steps += (self._scale_steps.pop(x) for x in self.measures if x in self._scale_steps)
        return arenas

    def spaces(self) -> dict[str, Space]:
        tables = inherited(self.config.algorithms, self.origin)
        return {name: read_schema(name, table, self.origin).space for name, table in tables.items()}

    def effort(self) -> Effort:
        from eet_bench.sensitivity.samplers import make_sampler

        table, where = self.config.tuning, self.origin.setting("tuning")
        built_in = {name: name for name in ("tpe", "random", "qmc")}
        if hasattr(table.sampler, "sample_independent") and not isinstance(table.sampler, type):
            what = "one sampler object would give every tuning the same trials."
            raise InputError(where, what, "Pass its class, or a function of seed that makes one.")
        sampler = named_function("sampler", table.sampler, built_in, self.origin, where)
        make_sampler(sampler, seed=1)
        if self.kind == "design":
            own = self.config.design
            return Effort(
                trials=own.candidates,
                repeats=1,
                runs_per_trial=own.runs_per_candidate,
                batch=own.batch,
                sampler=sampler,
            )
        return Effort(**(table.model_dump(exclude={"holdout", "sampler"}) | {"sampler": sampler}))

    def grammar(self) -> Grammar:
        table = self.config.design
        return Grammar(table.primitives, table.max_size, self.origin.setting("design"))

    def proposer(self) -> ProposerClass:
        where = self.origin.setting("design")
        make: ProposerClass = named_function(
            "proposer", self.config.design.proposer, PROPOSERS, self.origin, where
        )
        Guarded(make, self.grammar(), seed=1)
        return make

    @property
    def holdout_place(self) -> str:
        return self.origin.setting("design" if self.kind == "design" else "tuning")

    def held_out(self) -> list[str]:
        problems, where = self.survey.problems, self.holdout_place
        named = {
            "run": [],
            "tune": self.config.tuning.holdout,
            "design": self.config.design.holdout,
        }[self.kind]
        if self.kind == "design" and not named:
            fix = (
                'Name those that the search must not see, as in holdout = ["ackley"] under '
                "[design]."
            )
            raise InputError(where, "no problem is held out.", fix)
        for name in set(named) - problems.keys() - self.config.problems.keys():
            raise InputError(
                where, f"holdout names '{name}', which is not a problem.", suggest(name, problems)
            )
        held_out = [name for name, facts in problems.items() if {name, facts.table} & set(named)]
        if len(held_out) == len(problems):
            raise InputError(where, "every problem is held out.", "Leave at least one to train on.")
        return held_out

    def runs_between(self) -> tuple[int, int]:
        """The least and the most runs that the study can take."""
        problems, held_out, looks = len(self.measures), len(self.held_out()), self.stopping.looks
        if self.kind == "design":
            fixed = 2 * self.effort().rounds * (problems - held_out) + TRIAL_RUNS * problems
            return fixed + 2 * problems * looks[0], fixed + 2 * problems * looks[-1]
        cells = len(self.config.algorithms) * (held_out or problems) * bool(self.pairs)
        least, most = cells * looks[0], cells * looks[-1]
        for space in self.spaces().values() if self.kind == "tune" else ():
            low, high = self.effort().runs_between(
                problems - held_out, held_out, len(space.parameters)
            )
            least, most = least + low, most + high
        return least, most

    def _arena(self, problem: str) -> Procedure[Arena]:
        measure, facts = self.measures[problem], self.survey.problems[problem]
        if measure.name in ("hypervolume", "igd_plus"):
            self.measures[problem] = measure = yield from self._with_scale(problem, measure)
        overrides = dict(self.policy.overrides)
        if facts.maximize is not None or measure.name != "value":
            overrides["direction"] = "maximize" if measure.maximize else "minimize"
        if measure.name == "time_to_target":
            overrides.setdefault("kind", "time_to_target")
        paired = self.config.experiment.paired
        policy = replace(
            self.policy, overrides=overrides, paired=facts.instances if paired is None else paired
        )
        return Arena(problem=problem, score=measure, policy=policy)

    def _with_scale(self, problem: str, measure: Measure) -> Procedure[Measure]:
        facts = self.survey.problems[problem]
        table, source = self.config.problems[facts.table], "the true front"
        points: list[tuple[float, ...]] = [tuple(point) for point in facts.front or ()]
        if not points:
            source = f"{PILOT_RUNS} pilot runs of each algorithm, which do not count"
            batches = [Batch(self._pilot_runs(name, problem)) for name in self.config.algorithms]
            yield Wait(batches)
            require_some_result(batches)
            points = [point for batch in batches for run in batch.results for point in run.front]
        if not points and table.ideal is None:
            what = "no pilot run found a feasible solution, so fronts cannot be put on a scale."
            raise InputError(
                self.origin.at("problems", facts.table),
                what,
                "Give ideal and nadir, or a larger budget.",
            )
        scale = FrontScale.spanning(
            points or [table.ideal or ()],
            maximize=bool(facts.maximize),
            ideal=table.ideal,
            nadir=table.nadir,
        )
        reason = (
            f"On {problem}, all fronts are normalised by one ideal and nadir, from "
            f"{'the config' if table.ideal else source}. The reference point is {REFERENCE_POINT}."
        )
        corners = {"ideal": scale.ideal, "nadir": scale.nadir}
        evidence = {name: ", ".join(map(number, corner)) for name, corner in corners.items()}
        self._scale_steps[problem] = Step(
            node="front_scale", choice=problem, reason=reason, evidence=evidence
        )
        return replace(measure, scale=scale)

    def _pilot_runs(self, algorithm: str, problem: str) -> list[RunSpec]:
        return [
            RunSpec(
                algorithm=algorithm,
                problem=problem,
                run=run,
                seed=derive_seed(self.config.seed, "pilot", algorithm, problem, run),
                stage="pilot",
            )
            for run in range(1, PILOT_RUNS + 1)
        ]

    def _measure_steps(self) -> Iterator[Step]:
        experiment = self.config.experiment
        for name in dict.fromkeys(measure.name for measure in self.measures.values()):
            at = f", after {experiment.cutoff:,} evaluations" if experiment.cutoff else ""
            evidence = {
                k: v
                for k in ("target", "target_error")
                if (v := getattr(experiment, k)) is not None
            }
            yield Step(
                node="measure",
                choice=name,
                reason=f"Runs are scored by {TITLES[name]}{at}.",
                evidence=evidence,
                decided_by="config" if experiment.measure else "rule",
            )
        if experiment.paired is None and any(x.instances for x in self.survey.problems.values()):
            reason = "Where a problem has several instances, runs are paired by instance."
            yield Step(node="pairing", choice="instance", reason=reason)
