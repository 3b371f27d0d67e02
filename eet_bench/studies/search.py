"""What the kinds of study that search a space have in common."""

import warnings
from abc import abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from eet_bench.config.algorithms import inherited
from eet_bench.config.facts import StudyFacts
from eet_bench.config.instances import same_for_one_file
from eet_bench.config.policy import make_stopping, named_function
from eet_bench.config.schema import Config, TunedTable
from eet_bench.config.spaces import read_schema
from eet_bench.config.validation import Origin
from eet_bench.config.writing import toml_with_settings
from eet_bench.execution.loaded_code import LoadedCode
from eet_bench.experimental.scored_problem import ScoredProblem
from eet_bench.model.errors import InputError, suggest
from eet_bench.model.json import to_json
from eet_bench.model.runs import RunSpec, Setting
from eet_bench.sensitivity.effort import SamplerChoice
from eet_bench.sensitivity.space import Space
from eet_bench.studies.plan import Plan
from eet_bench.suite.across import Suite
from eet_bench.suite.overall import Occasion, Overall, with_new_problems
from eet_bench.usercode.fingerprint import fingerprint

_SAMPLERS = {name: name for name in ("model", "tpe", "random", "qmc")}


class SearchPlan(Plan):
    announces_cost = True

    @property
    @abstractmethod
    def _holdout(self) -> list[str]:
        """As the config names it."""

    @property
    @abstractmethod
    def _sampler(self) -> Any:
        """As the config names it."""

    @property
    def _where(self) -> str:
        return self.origin.setting(self.table)

    def __init__(self, config: Config, study_facts: StudyFacts, origin: Origin) -> None:
        super().__init__(config, study_facts, origin)
        if len(self._judged) == 1 and self.stopping.question == "overall":  # One set is the suite.
            table = config.experiment.model_copy(update={"question": "each"})
            self.stopping = make_stopping(table, origin)

    @property
    def _judged(self) -> list[str]:
        return self.held_out() or list(self.scorers)

    def _config_with(
        self, best: Mapping[str, Setting], folder: Path, account: str, problems: Sequence[str]
    ) -> str:
        """Return a config for `eet run`, with these settings on these problems."""
        left_out = [name for name in self.facts.every_problem if name not in problems]
        tuned = TunedTable(trained_on=left_out, account=account)
        return toml_with_settings(
            self.config, self.origin, folder, best, self.facts.optional, tuned, len(problems)
        )

    def check(self, code: LoadedCode) -> None:
        # Optuna is slow to import, and in Jupyter it asks for widgets that are not used here.
        with warnings.catch_warnings(action="ignore"):
            from eet_bench.sensitivity.samplers import make_sampler

        super().check(code)
        spaces = self.spaces()
        if not any(space.parameters for space in spaces.values()):
            what = "no algorithm has a space, so there is nothing to tune."
            fix = "Add a table such as [algorithms.NAME.space] with pop_size = { int = [10, 200] }."
            raise InputError(self.origin.name, what, fix)
        for name, space in spaces.items():
            _check_space(code, name, space, self.origin.at("algorithms", name, "space"))
        make_sampler(self._load_sampler(), seed=1)
        self._refuse_overlap(code)

    def _cautions(self) -> Iterator[str]:
        yield from super()._cautions()
        if self.facts.ablations:
            yield f"ablate has no effect in `eet {self.kind}`. It is for `eet run`."

    def _suite(self, overall: Sequence[Overall], occasion: Occasion) -> Suite | None:
        found = with_new_problems(overall, self.families, self.policy.alpha, occasion)
        return Suite(overall=found) if found else None

    def held_out(self) -> list[str]:
        problems, named = self.facts.problems, set(self._holdout)
        if unknown := named - problems.keys() - self.config.problems.keys():
            name = min(unknown)
            what = f"holdout names '{name}', which is not a problem."
            raise InputError(self._where, what, suggest(name, problems))
        held_out = [
            name for name, facts in problems.items() if facts.is_test or {name, facts.table} & named
        ]
        if len(held_out) == len(problems):
            what = "every problem is held out."
            raise InputError(self._where, what, "Leave at least one to train on.")
        return held_out

    def libraries(self) -> list[str]:
        return [*super().libraries(), "optuna"]

    def own_proposers(self) -> list[object]:
        sampler = self._load_sampler()
        return [] if isinstance(sampler, str) else [sampler]

    def spaces(self) -> dict[str, Space]:
        tables = inherited(self.config.algorithms, self.origin)
        return {name: read_schema(name, x, self.origin).space for name, x in tables.items()}

    def _split(
        self, problems: Sequence[ScoredProblem]
    ) -> tuple[list[ScoredProblem], list[ScoredProblem]]:
        """The training problems, and the held-out ones."""
        held_out = self.held_out()
        training = [problem for problem in problems if problem.name not in held_out]
        return training, [problem for problem in problems if problem.name in held_out]

    @property
    def _sampler_name(self) -> str:
        return str(to_json(self._sampler)).rpartition(":")[2]

    def _load_sampler(self) -> SamplerChoice:
        given, where = self._sampler, self.origin.setting("tuning")
        if hasattr(given, "sample_independent") and not isinstance(given, type):
            what = "one sampler object would give every tuning the same trials."
            raise InputError(where, what, "Pass its class, or a function of seed that makes one.")
        sampler: SamplerChoice = named_function("sampler", given, _SAMPLERS, self.origin, where)
        return sampler

    def _refuse_overlap(self, code: LoadedCode) -> None:
        held_out = self.held_out()
        training = [name for name in code.problems if name not in held_out] if held_out else []

        def instances(problem: str) -> dict[str, str | int]:
            """By a hash of what each is, however it is written."""
            source = code.problems[problem].source
            description = source and source.spelled_out().description()
            return {
                fingerprint((description, same_for_one_file(x, self.origin.folder))).hash: x
                for x in code.problems[problem].instances or [""]
            }

        seen = {key: name for name in training for key in instances(name)}
        for name in held_out:
            for key, instance in instances(name).items():
                if key in seen:
                    both = f": both have the instance {instance}" if instance != "" else ""
                    what = (
                        f"the held-out problem '{name}' overlaps the training problem "
                        f"'{seen[key]}'{both}."
                    )
                    raise InputError(self._where, what, "Give it other instances or parameters.")


def _check_space(code: LoadedCode, name: str, space: Space, where: str) -> None:
    """A misspelt parameter would fail every trial. A value that fails is the tuner's business."""
    algorithm, problem = code.algorithms[name], next(iter(code.problems))
    for setting in space.fill(32 if space.parameters else 0, seed=0):
        spec = RunSpec(algorithm=name, problem=problem, run=1, seed=1, setting=setting)
        try:
            algorithm.optimizer.check(code.task(spec))
        except InputError as error:
            if error.__cause__ is None:
                raise InputError(where, error.what, error.fix) from None
