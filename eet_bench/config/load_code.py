"""Loads the user's code, and notes the facts about it that the analysis will need."""

import math
from collections import defaultdict
from collections.abc import Collection, Container, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any

import numpy as np

from eet_bench.config.ablation import ablations
from eet_bench.config.algorithms import inherited, make_algorithm, runnable
from eet_bench.config.budgets import attributes_in
from eet_bench.config.doubts import doubts_about, idle_keys
from eet_bench.config.facts import StudyFacts
from eet_bench.config.measuring import Measuring, measure_tables, own_functions
from eet_bench.config.patterns import files_matching
from eet_bench.config.problems import ProblemReader
from eet_bench.config.providers import provider_of
from eet_bench.config.schema import Config
from eet_bench.config.spaces import read_schema
from eet_bench.config.validation import Origin
from eet_bench.execution.loaded_code import LoadedCode, Problem
from eet_bench.measures.built_in import MEASURES
from eet_bench.measures.scoring import Need, Scorer
from eet_bench.model.errors import InputError, suggest
from eet_bench.model.json import to_json
from eet_bench.model.points import packed
from eet_bench.model.seeds import digest
from eet_bench.optimizers.algorithm import Algorithm, without
from eet_bench.problems.base import ProblemSource
from eet_bench.problems.external import file_of
from eet_bench.problems.facts import ProblemFacts
from eet_bench.problems.objective import Objective, attribute_of, is_central
from eet_bench.report.sections.answer import value_text
from eet_bench.sensitivity.space import Space
from eet_bench.usercode.fingerprint import fingerprint
from eet_bench.usercode.identity import identify
from eet_bench.usercode.loading import existing_file


def load_code(config: Config, origin: Origin) -> tuple[LoadedCode, StudyFacts]:
    """Everything is built once, so that bad input is found before any run starts."""
    _check_names(config, origin)
    tables = runnable(inherited(config.algorithms, origin), origin)
    schemas = {name: read_schema(name, table, origin) for name, table in tables.items()}
    algorithms = {
        name: make_algorithm(name, x, schemas[name], origin) for name, x in tables.items()
    }
    uncounted = [name for name, x in algorithms.items() if not x.optimizer.counted]
    problems: dict[str, Problem] = {}
    facts: dict[str, ProblemFacts] = {}
    doubts: list[str] = []
    for name, table in config.problems.items():
        reader = ProblemReader(name, table, origin, bool(config.experiment.maximize))
        depends_on = files_matching(table.depends_on, origin.folder, reader.where)
        for problem, source, is_test in reader.with_tests(config.seed):
            if problem in problems:
                what = f"two problems would be called '{problem}'."
                raise InputError(reader.where, what, "Rename one table.")
            order = _shuffled(source, config.seed, problem)
            problems[problem] = Problem(
                source=source, order=order, depends_on=depends_on, noisy=table.noisy
            )
            facts[problem] = replace(
                _facts(reader, source, config, counted=len(uncounted) < len(algorithms)),
                instance_names=problems[problem].instances_in_order,
                is_test=is_test,
                best_known=reader.best_known(source),
            )
            if not facts[problem].is_provided:
                doubts += doubts_about(name, source.build(0), table, reader.where)
    trained_on = config.tuned.trained_on if config.tuned else []
    if trained_on and problems.keys() <= set(trained_on):
        what = "every problem was trained on, so none is left to run."
        raise InputError(origin.at("tuned"), what, "Add a problem, or shorten trained_on.")
    problems = {name: x for name, x in problems.items() if name not in trained_on}
    facts = {name: facts[name] for name in problems}
    if not problems:
        problems[""], facts[""] = Problem(), ProblemFacts(maximize=config.experiment.maximize)
    own_measures = own_functions(config, origin)
    measuring = Measuring(config=config, origin=origin, uncounted=uncounted, functions=own_measures)
    by_measure = measuring.scorers(facts)
    problems = {k: _measured(x, [each[k] for each in by_measure]) for k, x in problems.items()}
    _refuse_unrecordable(config, origin, own_measures, algorithms)
    code = LoadedCode(algorithms=algorithms, problems=problems)
    unsuited = code.check()
    first = {name: next(x for x in problems if (name, x) not in unsuited) for name in algorithms}
    optional = {
        name: _optional(code, name, first[name], schemas[name].space) for name in algorithms
    }
    algorithms = {name: replace(x, optional=optional[name]) for name, x in algorithms.items()}
    ablated, obstacles = ablations(tables, config.baseline, code, unsuited, origin)
    code = replace(code, algorithms=algorithms)
    cautions = [caution for cell in first.items() for caution in code.cautions(*cell)]
    cautions += dict.fromkeys(doubts)
    everyone = algorithms | {part.name: x for part, x in ablated.items()}
    identities = replace(code, problems={}).identities()["algorithms"]
    return replace(code, algorithms=everyone), StudyFacts(
        problems=facts,
        trained_on=trained_on,
        settings={name: to_json(code.settings(name, first[name])) for name in algorithms},
        varying={name: _varying(code, name, facts, unsuited) for name in algorithms},
        implementations={name: x.optimizer.implementation for name, x in algorithms.items()},
        optional=optional,
        cautions=[*origin.cautions, *cautions, *obstacles, *idle_keys(config, facts, by_measure)],
        unsuited=[[*cell, error.what] for cell, error in unsuited.items()],
        ablations=list(ablated),
        uncounted=uncounted,
        deterministic=[name for name, x in everyone.items() if x.deterministic],
        own_measures=own_measures,
        users=[name for name, x in identities.items() if x.is_users],
    )


def _varying(
    code: LoadedCode, name: str, facts: Mapping[str, ProblemFacts], unsuited: Container[object]
) -> dict[str, dict[str, list[str]]]:
    """Return the settings that follow the problem, each as the problems that have each value."""
    alike, found = defaultdict(list), defaultdict[str, dict[str, list[str]]](dict)
    for problem, x in facts.items():
        if (name, problem) not in unsuited:
            alike[x.table, x.dimension, x.n_obj].append(problem)
    each = [(code.settings(name, own[0]), own) for own in alike.values()]
    for key in dict.fromkeys(key for settings, _ in each for key in settings):
        for settings, problems in each:
            found[key].setdefault(value_text(to_json(settings.get(key))), []).extend(problems)
    return {key: values for key, values in found.items() if len(values) > 1}


def _measured(problem: Problem, scorers: Sequence[Scorer]) -> Problem:
    problem = replace(
        problem,
        cutoffs=[n for x in scorers if x.cutoff for n in x.cutoffs],
        is_clocked=any(x.is_clocked or x.budget.seconds for x in scorers),
        needs_cpu_time=any(x.is_clocked and x.measure.name != "seconds" for x in scorers),
        clocks_evaluations=any(x.clocks_evaluations for x in scorers),
        is_only_timed=all(x.is_only_a_time for x in scorers),
    )
    if any(x.needs(Need.WHOLE_TRACE) for x in scorers):
        return replace(problem, budget=scorers[0].budget)
    readers = [x for x in scorers if x.needs(Need.VALUE)] or [
        replace(scorers[0], measure=MEASURES["value"])
    ]
    return replace(problem, budget=scorers[0].budget, thinned_for=readers)


def _refuse_unrecordable(
    config: Config, origin: Origin, functions: Collection[str], algorithms: Mapping[str, Algorithm]
) -> None:
    """An unknown measure may be one that runs record, but only the user's own code can do that."""
    named = [x.use for x in measure_tables(config, origin) if x.use and x.name not in functions]
    unknown = [name for name in named if name not in MEASURES]
    if not unknown:
        return
    for name, algorithm in algorithms.items():
        described = identify(algorithm.optimizer.description() | {"params": dict(algorithm.params)})
        if not (algorithm.optimizer.counted and described.is_users):
            what = f"there is no measure '{unknown[0]}', and {name} cannot record one."
            raise InputError(origin.setting("experiment"), what, suggest(unknown[0], MEASURES))


def _optional(code: LoadedCode, name: str, problem: str, space: Space) -> list[str]:
    """The conditional parameters that it can run without."""
    found = []
    for path in (parameter.name for parameter in space.parameters if parameter.needs):
        task = code.specimen(name, problem)
        with suppress(InputError):
            code.algorithms[name].optimizer.check(replace(task, params=without(task.params, path)))
            found.append(path)
    return found


def _shuffled(source: ProblemSource, seed: int, problem: str) -> tuple[int, ...]:
    """By a hash, which no library's version can change."""
    places = range(len(source.instance_names)) if len(source.instance_names) > 1 else ()
    return tuple(sorted(places, key=lambda place: digest(seed, "instances", problem, place)))


def _check_names(config: Config, origin: Origin) -> None:
    if config.baseline is not None and config.baseline not in config.algorithms:
        what = f"the baseline '{config.baseline}' is not an algorithm."
        raise InputError(origin.name, what, suggest(config.baseline, config.algorithms))
    if "" in config.algorithms or "" in config.problems:
        raise InputError(origin.name, "an algorithm or a problem has an empty name.", "Name it.")


def _facts(
    reader: ProblemReader, source: ProblemSource, config: Config, *, counted: bool
) -> ProblemFacts:
    asked = config.experiment.maximize if reader.table.maximize is None else reader.table.maximize
    objective = source.build(0)
    places = range(1, len(source.instance_names)) if source.instances_differ else ()
    others = [source.build(place) for place in places]
    has_dimension = isinstance(objective, Objective) and all(
        x.n_var == objective.n_var > 0 for x in (objective, *others)
    )
    facts = ProblemFacts(
        table=reader.name,
        attributes=_attributes(reader, source, config, [objective, *others]),
        maximize=asked,
        instances=len(source.instance_names) > 1,
        dimension=objective.n_var if has_dimension else None,
        family=fingerprint(reader.name if reader.grouped_by else source.family()).hash,
        is_provided=bool(provider_of(reader.table.use, reader.origin.folder)),
        protocol=source.protocol(),
    )
    facts = _with_sizes(facts, reader, source)
    if not (isinstance(objective, Objective) and counted):
        return facts
    if (asked and not objective.maximize) or (
        reader.table.maximize is False and objective.maximize
    ):
        direction = "maximised" if objective.maximize else "minimised"
        raise InputError(
            reader.origin.at("problems", reader.name),
            f"this problem is {direction} by its own definition, and the harness knows that.",
            "Remove maximize, or change the definition: in a pymoo problem, negate its F.",
        )
    facts = _with_front(facts, reader, source, objective.n_obj)
    bounds = _bounds(objective) if has_dimension else []
    bests = [x.best_solution for x in (objective, *others) if x.best_solution is not None]
    return replace(
        facts,
        bounds=bounds,
        centred=all(is_central(x, bounds) for x in bests) if bounds and bests else None,
        maximize=objective.maximize,
        counted=True,
        n_obj=objective.n_obj,
        constrained=objective.n_ieq_constr + objective.n_eq_constr > 0,
        has_optimum=all(x.optimum is not None for x in (objective, *others)),
    )


def _attributes(
    reader: ProblemReader, source: ProblemSource, config: Config, built: Sequence[object]
) -> dict[str, dict[str, Any]]:
    """`built` has each instance, or only the first if they are alike."""
    formulas: list[Any] = [reader.table.budget or config.budget]
    for table in measure_tables(config, reader.origin):
        formulas.append(table.seconds or table.cutoff or config.experiment.cutoff)
    names = set(reader.grouped_by).union(*(attributes_in(x, reader.where) for x in formulas))
    if source.instances_differ and all(attribute_of(x, "n_var") for x in built):
        names.add("n_var")
    instances = list(map(str, source.instance_names or [""]))
    if names and len(built) < len(instances):
        built = [source.build(place) for place in range(len(instances))]
    return {
        name: {k: reader.attribute(x, name) for k, x in zip(instances, built, strict=True)}
        for name in sorted(names)
    }


def _with_sizes(facts: ProblemFacts, reader: ProblemReader, source: ProblemSource) -> ProblemFacts:
    """By the product of the numbers that group it, or else by its variables, or else its files."""
    names = [x for x in source.instance_names if isinstance(x, str)]
    numeric = {
        k: x for k, x in facts.attributes.items() if not any(isinstance(v, str) for v in x.values())
    }
    if used := [x for x in reader.grouped_by if x in numeric] or list(numeric.keys() & {"n_var"}):
        sizes = {name: math.prod(numeric[x][name] for x in used) for name in names}
        return replace(
            facts, size_name=" \u00d7 ".join(used).replace("n_var", "variables"), sizes=sizes
        )
    files = {name: file_of(name, reader.origin.folder) for name in names}
    sizes = {name: x.stat().st_size for name, x in files.items() if x and x.is_file()}
    return replace(facts, size_name="bytes in the file", sizes=sizes) if sizes else facts


def _with_front(
    facts: ProblemFacts, reader: ProblemReader, source: ProblemSource, objectives: int
) -> ProblemFacts:
    if known := source.known_front() if objectives > 1 else None:
        facts = replace(
            facts, standard_name=known.name, front=packed(known.points), front_source=known.source
        )
    if (given := reader.table.reference_front) is None:
        return facts
    from eet_bench.readers.fronts import read_reference_front  # pandas is slow to import.

    path = existing_file(given, reader.origin.folder, reader.where)
    return replace(
        facts, front=packed(read_reference_front(path, objectives)), front_source="given"
    )


def _bounds(objective: Objective) -> list[list[float]]:
    lower, upper = objective.lower, objective.upper
    if objective.encoding != "real" or objective.n_obj > 1 or lower is None or upper is None:
        return []
    both = np.array([lower, upper], dtype=float)
    found: list[list[float]] = (both[:, :1] if (both == both[:, :1]).all() else both).tolist()
    return found if np.isfinite(both).all() else []
