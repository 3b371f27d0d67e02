"""`eet design`: a generated operator meets the tuned baseline on problems that neither saw."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from eet_bench.config.policy import named_function
from eet_bench.config.providers import provider_of
from eet_bench.config.schema import AlgorithmTable, Config, ProblemTable
from eet_bench.config.searches import DesignTable
from eet_bench.config.validation import Origin
from eet_bench.execution.loaded_code import LoadedCode
from eet_bench.experimental.scored_problem import ScoredProblem
from eet_bench.generation.findings import DESIGNED, TREE, TRIAL_RUNS, Designed
from eet_bench.generation.grammar import Grammar
from eet_bench.generation.notation import python_file
from eet_bench.generation.proposers import PROPOSERS, Guarded, ProposerClass
from eet_bench.generation.study import DesignStudy
from eet_bench.model.errors import InputError
from eet_bench.model.json import to_json
from eet_bench.model.notes import Note, listed
from eet_bench.model.procedures import Procedure
from eet_bench.model.runs import Setting
from eet_bench.report.findings import Findings
from eet_bench.sensitivity.effort import Effort
from eet_bench.studies.search import SearchPlan

_FINDING_STEPS = ("design.search", "design.baseline")


_OPERATOR = "eet:expression"
# What stands in for the winner until there is one, as in `eet check`.
_STAND_IN = ["move", "current", ["scale", 0.5, ["difference", "random", "random"]]]
_SPACES: dict[str, dict[str, Any]] = {
    "eet:de": {
        "pop_size": {"int": [6, 100], "log": True},
        "F": {"float": [0.1, 1.2]},
        "CR": {"float": [0, 1]},
    },
    "eet:ga": {
        "pop_size": {"int": [4, 100], "log": True},
        "crossover.prob": {"float": [0, 1]},
        "crossover.eta": {"float": [1, 50], "log": True},
        "mutation.eta": {"float": [1, 200], "log": True},
        "mutation.prob_var": {"float": [0.01, 1], "log": True},
    },
}
_USUAL_OPERATORS = {"crossover": ("eet:sbx", "pymoo:sbx"), "mutation": ("eet:pm", "pymoo:pm")}


class DesignPlan(SearchPlan):
    kind = "design"
    table = "design"
    activities = {"search": "searching"}
    products = {"designed.py": "The operator", "designed.toml": "Its config, for `eet run`"}

    @classmethod
    def completed(cls, config: Config, origin: Origin) -> Config:
        return completed(config, origin)

    def check(self, code: LoadedCode) -> None:
        super().check(code)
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
            findings, done, lambda _, own: self._suite(own.overall, "held_out")
        )
        return replace(
            findings,
            design=found,
            settings={name: {**own, **changed[name]} for name, own in findings.settings.items()},
            setup=findings.setup and findings.setup.with_params(changed),
            steps=[*findings.steps, *study.steps()],
            warnings=[*findings.warnings, *self._warnings(training, held_out)],
        )

    @property
    def _own(self) -> DesignTable:
        return self.config.design

    @property
    def _holdout(self) -> list[str]:
        return self._own.holdout

    @property
    def _sampler(self) -> Any:
        """The baseline is tuned by the same race as the operator, and the model runs no race."""
        sampler = self.config.tuning.sampler
        return "tpe" if sampler == "model" else sampler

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
        if plain := unshifted(self.config, self.origin):
            yield Note.of(
                "On request, there is no shift on {problems}. An optimum at the centre or on a "
                "bound flatters some operators.",
                problems=listed(plain),
            )
        facts = self.facts.problems
        trained_on = {facts[x.name].family for x in training}
        if alike := [x.name for x in held_out if facts[x.name].family in trained_on]:
            yield Note.of(
                "The search saw the function of {problems}, in other instances or dimensions. A "
                "win there says little of other functions.",
                problems=listed(alike),
            )


def _designed(findings: Findings) -> Designed:
    assert findings.design is not None
    return findings.design


def completed(config: Config, origin: Origin) -> Config:
    """Completing it again changes nothing, so the resolved config runs as it is."""
    if idle := config.tuning.model_fields_set - {"sampler"}:
        fix = "Remove it. The baseline's tuning follows [design], so that both spend the same."
        raise InputError(
            origin.setting("tuning"), f"{min(idle)} would have no effect on a design.", fix
        )
    tables = dict(config.algorithms)
    if isinstance(own := tables.get(DESIGNED), AlgorithmTable):
        if own.params.get("mutation") != {"use": _OPERATOR, "tree": _STAND_IN}:
            what = f"'{DESIGNED}' is the name that the search gives its own algorithm."
            raise InputError(origin.at("algorithms", DESIGNED), what, "Rename this one.")
        del tables[DESIGNED]
    if len(tables) != 1:
        what = f"a design study has one algorithm, the baseline, and this has {len(tables)}."
        raise InputError(
            origin.name, what, 'Keep one table, such as [algorithms.de] with use = "eet:de".'
        )
    ((name, table),) = tables.items()
    host = table.use.lower() if isinstance(table.use, str) else None
    if host not in _SPACES:
        what = "operators are designed for eet:de and eet:ga only."
        raise InputError(origin.at("algorithms", name), what, 'Write use = "eet:de" or "eet:ga".')
    if not table.space:
        tables[name] = table.model_copy(
            update={"space": _usual_space(host, table, origin.at("algorithms", name))}
        )
    kept = {k: v for k, v in table.params.items() if k != "F" and k.split(".")[0] != "mutation"}
    tables[DESIGNED] = AlgorithmTable(
        use=host, params=kept | {"mutation": {"use": _OPERATOR, "tree": _STAND_IN}}
    )
    problems = {key: _shifted(x, origin, key) for key, x in config.problems.items()}
    changes = {"algorithms": tables, "problems": problems, "baseline": config.baseline or name}
    if changes["baseline"] != name:
        raise InputError(
            origin.name,
            f"the baseline '{config.baseline}' is not the study's algorithm.",
            f"Write '{name}'.",
        )
    return config.model_copy(update=changes)


def unshifted(config: Config, origin: Origin) -> list[str]:
    return [
        name
        for name, table in config.problems.items()
        if not (table.shift or _comes_shifted(table, origin))
    ]


def _usual_space(host: str, table: AlgorithmTable, where: str) -> dict[str, Any]:
    for role, usual in _USUAL_OPERATORS.items():
        given = table.params.get(role, {})
        use = given.get("use") if isinstance(given, dict) else given
        if use is not None and not (host == "eet:ga" and str(use).lower() in usual):
            what = f"the baseline has a {role} of its own, so what to tune is not known."
            raise InputError(where, what, "Give it a space, with every parameter that matters.")
    return _SPACES[host]


def _comes_shifted(table: ProblemTable, origin: Origin) -> bool:
    provided = provider_of(table.use, origin.folder)
    return provided is not None and provided[0].comes_shifted


def _shifted(table: ProblemTable, origin: Origin, name: str) -> ProblemTable:
    where = origin.at("problems", name)
    if table.encoding not in (None, "real"):
        raise InputError(
            where, "operators are designed for real variables only.", "Remove this problem."
        )
    if _comes_shifted(table, origin) or "shift" in table.model_fields_set:
        return table
    return table.model_copy(update={"shift": True})
