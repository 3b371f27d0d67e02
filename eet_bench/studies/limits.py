"""The largest study that is accepted. Sizes are found before the work that they would stall."""

from eet_bench.config.problems import ProblemReader
from eet_bench.config.schema import Config
from eet_bench.config.validation import Origin
from eet_bench.model.errors import InputError
from eet_bench.problems.objective import Objective
from eet_bench.problems.suites.ioh import IohProblem
from eet_bench.problems.transform import Transformed
from eet_bench.studies.plan import Plan

# What is counted: the most, and the fix.
_LIMITS = {
    "combinations of algorithm and problem": (100_000, "Split it into several studies."),
    "comparisons": (100_000, "Name a baseline, or split it into several studies."),
    "runs, if none stops early": (10_000_000, "Lower runs or max_runs, or split the study."),
    "instances": (1_000_000, "Take fewer: a run has one instance, so most would never be used."),
    "different dimensions": (50, 'List the few that you need, as in "2, 5, 10, 20, 40".'),
    "variables": (1_000_000, "Lower n_var."),
    "variables to rotate": (5_000, "Remove rotate: its matrix grows with their square."),
    "variables in a function that ioh rotates": (1_000, "Lower dimensions."),
}


def require_size_to_load(config: Config, origin: Origin, planning: type[Plan]) -> None:
    problems = instances = 0
    for name, table in config.problems.items():
        reader = ProblemReader(name, table, origin, maximize=False)
        _require_few_variables(reader)
        own = _instances_by_problem(reader)
        problems, instances = problems + len(own), instances + sum(own)
        _require("instances", instances, origin.name)
        _require(
            "combinations of algorithm and problem", problems * len(config.algorithms), origin.name
        )
    algorithms, problems = len(config.algorithms), max(problems, 1)
    has_reference = config.baseline or config.experiment.question == "best"
    pairs = algorithms - 1 if has_reference else algorithms * (algorithms - 1) // 2
    _require("comparisons", pairs * problems, origin.name)
    experiment = config.experiment
    if not planning.table and not isinstance(experiment.schedule, list):
        runs = (
            algorithms
            * problems
            * (experiment.runs or experiment.runs_per_instance or experiment.max_runs)
        )
        _require("runs, if none stops early", runs, origin.name)


def require_size_to_run(plan: Plan) -> None:
    """With what only the kind of study knows."""
    _require("runs, if none stops early", plan.runs_between()[1], plan.origin.name)


def _require_few_variables(reader: ProblemReader) -> None:
    table, where = reader.table, reader.where
    stated = [x for x in (table.n_var, table.params.get("n_var")) if isinstance(x, int)]
    _require("variables", max(stated, default=0), where)
    if table.rotate:
        for source in reader.sources().values():
            plain = source.source.build(0) if isinstance(source, Transformed) else None
            _require(
                "variables to rotate", plain.n_var if isinstance(plain, Objective) else 0, where
            )


def _instances_by_problem(reader: ProblemReader) -> list[int]:
    """Only a table with dimensions stands for many problems. No problem is built."""
    table = reader.table
    instances = len(reader.numbers("instances", table.instances)) if table.instances else 1
    if not table.dimensions:
        return [instances]
    dimensions = reader.numbers("dimensions", table.dimensions)
    _require("different dimensions", len(dimensions), reader.where)
    sources = reader.sources().values()
    rotated = [x.dimension for x in sources if isinstance(x, IohProblem) and x.suite != "pbo"]
    _require("variables in a function that ioh rotates", max(rotated, default=0), reader.where)
    return [instances] * len(sources)


def _require(what: str, amount: int, where: str) -> None:
    most, fix = _LIMITS[what]
    if amount > most:
        raise InputError(where, f"it has {amount:,} {what}, and the limit is {most:,}.", fix)
