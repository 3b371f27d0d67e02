"""Loads the user's code, and notes the facts about it that the analysis will need."""

from dataclasses import replace

from eet_bench.adapters.bench import Bench, Problem
from eet_bench.adapters.fingerprint import fingerprint
from eet_bench.adapters.objective import Objective
from eet_bench.adapters.problems.base import ProblemSource
from eet_bench.config.algorithms import inherited, make_algorithm
from eet_bench.config.measuring import make_measure
from eet_bench.config.patterns import files_matching
from eet_bench.config.problems import ProblemReader
from eet_bench.config.schema import Config
from eet_bench.config.spaces import read_schema
from eet_bench.config.survey import ProblemFacts, Survey
from eet_bench.config.validation import Origin
from eet_bench.model.errors import InputError, suggest
from eet_bench.model.json import to_json
from eet_bench.model.seeds import digest


def load_bench(config: Config, origin: Origin, begun_under: int) -> tuple[Bench, Survey]:
    """Everything is built once, so that bad input is found before any run starts."""
    _check_names(config, origin)
    algorithms = {
        name: make_algorithm(name, table, read_schema(name, table, origin), origin)
        for name, table in inherited(config.algorithms, origin).items()
    }
    uncounted = [name for name, x in algorithms.items() if not x.optimizer.counted]
    problems: dict[str, Problem] = {}
    facts: dict[str, ProblemFacts] = {}
    for name, table in config.problems.items():
        reader = ProblemReader(name, table, origin, bool(config.experiment.maximize))
        depends_on = files_matching(table.depends_on, origin.folder, reader.where)
        for problem, source in reader.sources().items():
            if problem in problems:
                what = f"two problems would be called '{problem}'."
                raise InputError(reader.where, what, "Rename one table.")
            order = _shuffled(source, config.seed, problem) if begun_under > 1 else ()
            problems[problem] = Problem(source=source, order=order, depends_on=depends_on)
            facts[problem] = replace(
                _facts(reader, source, config, counted=len(uncounted) < len(algorithms)),
                instance_names=problems[problem].instances_in_order,
            )
    if not problems:
        problems[""], facts[""] = Problem(), ProblemFacts(maximize=config.experiment.maximize)
    problems = {
        name: replace(x, measure=make_measure(name, facts[name], uncounted, config, origin))
        for name, x in problems.items()
    }
    bench = Bench(algorithms=algorithms, problems=problems)
    bench.check()
    first = next(iter(problems))
    return bench, Survey(
        problems=facts,
        settings={name: to_json(bench.settings(name, first)) for name in algorithms},
        implementations={name: x.optimizer.implementation for name, x in algorithms.items()},
        cautions=list(bench.cautions(first)),
        uncounted=uncounted,
        begun_under=begun_under,
    )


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
    facts = ProblemFacts(
        table=reader.name,
        maximize=asked,
        instances=len(source.instance_names) > 1,
        dimension=objective.n_var if isinstance(objective, Objective) else None,
        family=fingerprint(source.family()),
        protocol=source.protocol(),
    )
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
