"""`eet design`: a generated operator meets the tuned baseline on problems that neither saw."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from eet_bench.config.policy import named_function
from eet_bench.config.schema import Config, KindTable
from eet_bench.config.table import Count, key
from eet_bench.config.validation import Origin
from eet_bench.execution.bench import Bench
from eet_bench.experimental.scored_problem import ScoredProblem
from eet_bench.generation.findings import DESIGNED, TREE, TRIAL_RUNS, Designed
from eet_bench.generation.grammar import LARGEST, Grammar
from eet_bench.generation.notation import python_file
from eet_bench.generation.primitives import PRIMITIVES
from eet_bench.generation.proposers import PROPOSERS, Guarded, ProposerClass
from eet_bench.generation.study import DesignStudy
from eet_bench.model.errors import InputError
from eet_bench.model.json import to_json
from eet_bench.model.notes import Note, listed
from eet_bench.model.procedures import Procedure
from eet_bench.model.runs import Setting
from eet_bench.report.findings import Findings
from eet_bench.report.sections.design import DesignAccount
from eet_bench.sensitivity.effort import Effort
from eet_bench.studies.kinds import design_config
from eet_bench.studies.kinds.search import SearchPlan
from eet_bench.studies.kinds.tune_config import TuningTable

_FINDING_STEPS = ("design.search", "design.baseline")


class DesignTable(KindTable):
    NAME = "design"
    MEANING = "The table of how `eet design` searches for an operator."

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


class DesignPlan(SearchPlan):
    kind = "design"
    table = DesignTable
    activities = {"search": "searching"}
    products = {"designed.py": "The operator", "designed.toml": "Its config, for `eet run`"}

    @classmethod
    def completed(cls, config: Config, origin: Origin) -> Config:
        return design_config.completed(config, origin)

    def check(self, bench: Bench) -> None:
        super().check(bench)
        Guarded(self._load_proposer(), self._grammar, seed=1)

    def held_out(self) -> list[str]:
        if not (held_out := super().held_out()):
            fix = (
                'Name those that the search must not see, as in holdout = ["ackley"] under '
                "[design]."
            )
            raise InputError(self._where, "no problem is held out.", fix)
        return held_out

    def runs_between(self) -> tuple[int, int]:
        problems, looks = len(self.scorers), self.stopping.looks
        fixed = 2 * self._effort.rounds * (problems - len(self.held_out())) + TRIAL_RUNS * problems
        return fixed + 2 * problems * looks[0], fixed + 2 * problems * looks[-1]

    def choices(self) -> dict[str, object]:
        baseline = self.config.algorithms[self._baseline]
        return dict(self._own) | {
            "params": baseline.params,
            "space": baseline.space,
            "sampler": self._sampler,
            "problems": list(self.scorers),
        }

    def own_proposers(self) -> list[object]:
        proposer = self._load_proposer()
        return super().own_proposers() + ([] if proposer in PROPOSERS.values() else [proposer])

    def winners(self, findings: Findings) -> dict[str, Setting]:
        found = _designed(findings)
        return {DESIGNED: {TREE: to_json(found.expression)}, self._baseline: found.baseline_params}

    def make_products(self, findings: Findings, folder: Path) -> dict[str, str]:
        """The config holds the expression, not a path that would go stale in a copied folder."""
        found = _designed(findings)
        heading = (
            f"# {found.formula}\n# against the tuned baseline, on training and held-out problems "
            "alike.\n"
        )
        account = " ".join(x.reason for x in findings.steps if x.node in _FINDING_STEPS)
        config = self._config_with(self.winners(findings), folder, account, list(self.scorers))
        return {
            "designed.py": python_file(found.expression, self.config.algorithms[DESIGNED].use),
            "designed.toml": heading + config,
        }

    def _conduct(
        self, problems: Sequence[ScoredProblem], findings: Findings
    ) -> Procedure[Findings]:
        training, held_out = self._split(problems)
        study = DesignStudy(
            baseline=self._baseline,
            space=self.spaces()[self._baseline],
            grammar=self._grammar,
            proposer=self._load_proposer,
            proposer_name=to_json(self._own.proposer),
            training=training,
            held_out=held_out,
            stopping=self.stopping,
            effort=self._effort,
            seed=self.seed,
        )
        found, done = yield from study.run()
        changed = {self._baseline: found.baseline_params, DESIGNED: {TREE: found.formula}}
        findings = self._reported(
            findings, done, lambda _, own: self._suite(own.overall, "Overall, on what was held out")
        )
        return replace(
            findings,
            account=DesignAccount(found),
            settings={name: {**own, **changed[name]} for name, own in findings.settings.items()},
            setup=findings.setup and findings.setup.with_params(changed),
            steps=[*findings.steps, *study.steps()],
            warnings=[*findings.warnings, *self._warnings(training, held_out)],
        )

    @property
    def _own(self) -> DesignTable:
        return self.config.own(DesignTable)

    @property
    def _holdout(self) -> list[str]:
        return self._own.holdout

    @property
    def _sampler(self) -> Any:
        return self.config.own(TuningTable).sampler

    @property
    def _baseline(self) -> str:
        return str(self.config.baseline)

    @property
    def _grammar(self) -> Grammar:
        return Grammar(self._own.primitives, self._own.max_size, self._where)

    @property
    def _effort(self) -> Effort:
        return Effort(
            trials=self._own.candidates,
            runs_per_trial=self._own.runs_per_candidate,
            batch=self._own.batch,
            sampler_name=self._sampler_name,
            load_sampler=self._load_sampler,
        )

    def _load_proposer(self) -> ProposerClass:
        make: ProposerClass = named_function(
            "proposer", self._own.proposer, PROPOSERS, self.origin, self._where
        )
        return make

    def _warnings(
        self, training: Sequence[ScoredProblem], held_out: Sequence[ScoredProblem]
    ) -> Iterator[str]:
        if plain := design_config.unshifted(self.config, self.origin):
            yield Note.of(
                "On request, there is no shift on {problems}. An optimum at the centre or on a "
                "bound flatters some operators.",
                problems=listed(plain),
            )
        facts = self.survey.problems
        trained_on = {facts[x.name].family for x in training}
        if alike := [x.name for x in held_out if facts[x.name].family in trained_on]:
            yield Note.of(
                "The search saw the function of {problems}, in other instances or dimensions. A "
                "win there says little of other functions.",
                problems=listed(alike),
            )


def _designed(findings: Findings) -> Designed:
    assert isinstance(findings.account, DesignAccount)
    return findings.account.designed


PLAN = DesignPlan
