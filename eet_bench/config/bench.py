"""Loads the user's code, and notes the facts about it that the analysis will need."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

from eet_bench.adapters.bench import Bench
from eet_bench.adapters.fingerprint import fingerprint
from eet_bench.adapters.objective import Objective
from eet_bench.adapters.optimizers.function import FunctionOptimizer
from eet_bench.adapters.optimizers.program import Program
from eet_bench.adapters.problems.base import ProblemSource
from eet_bench.config.algorithms import inherited, make_algorithm
from eet_bench.config.problems import ProblemReader
from eet_bench.config.schema import Config, StudyKind
from eet_bench.config.spaces import Schema, read_schema
from eet_bench.config.survey import ProblemFacts, Survey
from eet_bench.config.validation import Origin
from eet_bench.model.errors import InputError, suggest
from eet_bench.model.json import to_json
from eet_bench.model.runs import RunSpec
from eet_bench.model.seeds import digest
from eet_bench.sensitivity.space import Space


@dataclass(frozen=True, slots=True)
class Loaded:
    bench: Bench
    survey: Survey


def load_bench(config: Config, origin: Origin, kind: StudyKind) -> Loaded:
    """Everything is built once, so that bad input is found before any run starts."""
    _check_names(config, origin, least=2 if kind == "run" else 1)
    tables = inherited(config.algorithms, origin)
    schemas = {name: read_schema(name, table, origin) for name, table in tables.items()}
    algorithms = {
        name: make_algorithm(name, x, schemas[name], origin) for name, x in tables.items()
    }
    sources: dict[str, ProblemSource | None] = {}
    facts: dict[str, ProblemFacts] = {}
    counted = any(
        not isinstance(x.optimizer, Program)
        and (not isinstance(x.optimizer, FunctionOptimizer) or x.optimizer.takes_problem)
        for x in algorithms.values()
    )
    for name, table in config.problems.items():
        reader = ProblemReader(name, table, origin, bool(config.experiment.maximize))
        for problem, source in reader.sources().items():
            if problem in sources:
                what = f"two problems would be called '{problem}'."
                raise InputError(origin.at("problems", name), what, "Rename one table.")
            sources[problem] = source
            facts[problem] = _facts(reader, source, config, counted=counted)
    if not sources:
        sources[""], facts[""] = None, ProblemFacts(maximize=config.experiment.maximize)
    bench = Bench(algorithms=algorithms, problems=sources, budget=config.budget)
    bench.check()
    if kind != "run":
        _check_spaces(bench, schemas, origin)
    if kind == "design":
        facts = {name: replace(x, family=bench.family(name)) for name, x in facts.items()}
    first = next(iter(sources))
    survey = Survey(
        problems=facts,
        settings={name: to_json(bench.settings(name, first)) for name in algorithms},
        implementations={name: x.optimizer.implementation for name, x in algorithms.items()},
        cautions=list(bench.cautions(first)),
        uncounted=[
            name
            for name, x in algorithms.items()
            if isinstance(x.optimizer, Program)
            or (isinstance(x.optimizer, FunctionOptimizer) and not x.optimizer.takes_problem)
        ],
    )
    return Loaded(bench, survey)


def hashes_of(bench: Bench, config: Config) -> dict[str, Any]:
    algorithms, problems = bench.fingerprints()
    return {
        "study": digest(config.seed, config.budget, bool(config.experiment.paired)),
        "algorithms": algorithms,
        "choices": {name: fingerprint(x.labeled) for name, x in bench.algorithms.items()},
        "problems": problems,
    }


def _check_names(config: Config, origin: Origin, least: int) -> None:
    if len(config.algorithms) < least:
        what = (
            f"the study needs at least {least} under [algorithms], and has "
            f"{len(config.algorithms)}."
        )
        fix = (
            'Add a table such as [algorithms.ga] with use = "pymoo:GA". `eet init` writes an '
            "example."
        )
        if "design" in config.model_fields_set:
            fix = "A config with a [design] table is for `eet design`."
        raise InputError(origin.name, what, fix)
    if config.baseline is not None and config.baseline not in config.algorithms:
        what = f"the baseline '{config.baseline}' is not an algorithm."
        raise InputError(origin.name, what, suggest(config.baseline, config.algorithms))
    if "" in config.algorithms or "" in config.problems:
        raise InputError(origin.name, "an algorithm or a problem has an empty name.", "Name it.")


def _facts(
    reader: ProblemReader, source: ProblemSource, config: Config, *, counted: bool
) -> ProblemFacts:
    asked = config.experiment.maximize if reader.table.maximize is None else reader.table.maximize
    facts = ProblemFacts(table=reader.name, maximize=asked, instances=source.has_instances)
    objective = source.build(1)
    if not (isinstance(objective, Objective) and counted):
        return facts
    if (asked and not objective.maximize) or (
        reader.table.maximize is False and objective.maximize
    ):
        direction = "maximised" if objective.maximize else "minimised"
        raise InputError(
            reader.origin.at("problems", reader.name),
            f"this problem is {direction} by its own definition, and the harness knows that.",
            "Remove maximize. To maximise a pymoo problem, negate its F.",
        )
    front = source.known_front() if objective.n_obj > 1 else None
    return replace(
        facts,
        maximize=objective.maximize,
        counted=True,
        n_obj=objective.n_obj,
        constrained=objective.n_ieq_constr + objective.n_eq_constr > 0,
        has_optimum=objective.optimum is not None,
        front=None if front is None else front.tolist(),
    )


def _check_spaces(bench: Bench, schemas: Mapping[str, Schema], origin: Origin) -> None:
    if not any(schema.space.parameters for schema in schemas.values()):
        fix = "Add a table such as [algorithms.NAME.space] with pop_size = { int = [10, 200] }."
        raise InputError(origin.name, "no algorithm has a space, so there is nothing to tune.", fix)
    for name, schema in schemas.items():
        _check_space(bench, name, schema.space, origin.at("algorithms", name, "space"))


def _check_space(bench: Bench, name: str, space: Space, where: str) -> None:
    """A misspelt parameter would fail every trial. A value that fails is the tuner's business."""
    algorithm, problem = bench.algorithms[name], next(iter(bench.problems))
    for setting in space.fill(32 if space.parameters else 0, seed=0):
        spec = RunSpec(algorithm=name, problem=problem, run=1, seed=1, setting=setting)
        try:
            algorithm.optimizer.check(bench.task(spec))
        except InputError as error:
            if error.__cause__ is None:
                raise InputError(where, error.what, error.fix) from None
