"""The calls that carry out a study, and `problem`, which gives one of its problems."""

import logging
import os
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

from eet_bench.api.keywords import Keyword, keywords_of, takes_keys
from eet_bench.api.preview import Preview
from eet_bench.api.progress import Progress
from eet_bench.api.results import Comparison, Study
from eet_bench.api.values import two_names
from eet_bench.config.loading import MEASURE_TARGET, read_toml
from eet_bench.config.objects import as_use
from eet_bench.config.problems import ProblemReader
from eet_bench.config.schema import Config, ExperimentTable, ProblemTable
from eet_bench.config.searches import DesignTable, TuningTable
from eet_bench.config.table import Table
from eet_bench.config.validation import Origin, validated
from eet_bench.config.writing import unnamed_objects
from eet_bench.model.budget import UNLIMITED
from eet_bench.model.errors import InputError
from eet_bench.model.jobs import job_count
from eet_bench.problems.counting import CountedProblem
from eet_bench.problems.objective import Objective
from eet_bench.report.findings import Findings
from eet_bench.store.folder import PathLike
from eet_bench.studies import checking
from eet_bench.studies.history import naming_fix
from eet_bench.studies.kinds import kind_for
from eet_bench.studies.session import Session
from eet_bench.usercode.options import title_of

_OF_THE_CALL = {
    "out": Keyword(
        PathLike | None, "The folder for the runs and the reports. With it, the same call resumes."
    ),
    "n_jobs": Keyword(
        int, "The worker processes; -1 is every core. With 1, the default, runs happen here."
    ),
    "retry_failed": Keyword(bool, "Make failed runs again. The reports record it."),
    "keep_runs": Keyword(
        bool, "Keep stored runs although code or libraries changed. The reports record it."
    ),
    "confirm": Keyword(
        bool,
        "Run the study as it now is on seeds that `out` has never used, and report only those "
        "runs.",
    ),
    "space": Keyword(dict[str, Any], "By algorithm: the range of each parameter to be tuned."),
}
_TARGET = keywords_of(ExperimentTable)["target"]
_OF_A_TUNING = {
    MEASURE_TARGET: Keyword(_TARGET.kind, f"{_TARGET.meaning} It is `target` in `run`.")
}
_OF_A_PROBLEM = (
    "functions dimensions objectives instances index instance params bounds n_var n_obj encoding "
    "maximize shift rotate noisy family"
)


def _keywords(*own: type[Table]) -> dict[str, Keyword]:
    """Return those of a study. Any table may be given as a dict, and `use` as an object."""
    top = {name: Keyword(Any, x.meaning) for name, x in keywords_of(Config).items()}
    return _OF_THE_CALL | top | keywords_of(ExperimentTable, *own)


@takes_keys(_keywords())
def run(config: PathLike | None = None, **keys: Any) -> Study:
    """Run algorithms until every comparison settles.

    Args:
        config: The path of a TOML file. Keywords win over it, and can stand in for it.

    Returns:
        Study: A verdict for each pair on each problem, and what holds across the problems.

    Example:
        >>> import eet_bench as eet
        >>> study = eet.run(
        ...     algorithms={"lshade": "eet:lshade", "random": "eet:random"},
        ...     problems={"sphere": {"use": "pymoo:sphere", "params": {"n_var": 2}}},
        ...     budget=500,
        ... )
        >>> study.comparisons[0].verdict
        'better'
    """
    return Study(_carry_out("run", "eet.run", config, **keys))


@takes_keys(_keywords(TuningTable) | _OF_A_TUNING)
def tune(config: PathLike | None = None, **keys: Any) -> Study:
    """Tune every algorithm with the same effort, and tell a real advantage from a tuned one.

    Args:
        config: The path of a TOML file. Keywords win over it, and can stand in for it.

    Returns:
        Study: The verdicts before and after, their `conclusions`, and each algorithm's `tuning`.

    Example:
        >>> import eet_bench as eet
        >>> import random
        >>> def bowl(seed, x=0.9):
        ...     return 40 * (x - 0.3) ** 2 + random.gauss()
        >>> space = {"bowl": {"x": {"float": [0, 1]}}}
        >>> study = eet.tune(algorithms=[bowl], space=space, sampler="qmc", repeats=1, samples=0)
        >>> 0.1 < study.tuning["bowl"].best_params["x"] < 0.5
        True
    """
    return Study(_carry_out("tune", "eet.tune", config, **keys))


@takes_keys(_keywords(DesignTable))
def design(config: PathLike | None = None, **keys: Any) -> Study:
    """Generate a mutation for eet:de or eet:ga, and test it against the tuned baseline.

    Args:
        config: The path of a TOML file. Keywords win over it, and can stand in for it.

    Returns:
        Study: The verdicts on the held-out problems, and the operator as `design`.

    Example:
        >>> import eet_bench as eet
        >>> study = eet.design(  # Far too small a search to find anything.
        ...     algorithms={"de": {"use": "eet:de", "params": {"pop_size": 10}}},
        ...     problems=["pymoo:sphere", "pymoo:ackley"],
        ...     holdout=["ackley"],
        ...     budget=100,
        ...     candidates=2,
        ...     runs=5,
        ... )
        >>> [x.problem for x in study.comparisons], study.design.candidates
        (['ackley'], 2)
    """
    return Study(_carry_out("design", "eet.design", config, **keys))


@takes_keys(_keywords())
def experiment(
    f_a: Callable[..., Any] | Mapping[str, Any],
    f_b: Callable[..., Any] | Mapping[str, Any],
    *,
    names: Sequence[str] = ("A", "B"),
    **keys: Any,
) -> Comparison:
    """Call two functions of a seed until it is clear how A stands against B.

    Args:
        f_a: Algorithm A. It takes a seed, and returns the result of one run. Or its table, such
            as `{"use": greedy, "deterministic": True}`.
        f_b: Algorithm B, likewise.
        names: The names of A and B. They enter the seeds.
        algorithms: Has no effect: the two functions are the algorithms.

    Returns:
        Comparison: The verdict on A against B.

    Example:
        >>> import eet_bench as eet
        >>> import random
        >>> eet.experiment(lambda seed: random.gauss(0, 1), lambda seed: random.gauss(2, 1)).verdict
        'better'
    """
    for function in (f_a, f_b):
        if not (callable(function) or isinstance(function, Mapping)):
            fix = "Pass functions of a seed. For results that exist already, use eet.compare."
            raise InputError("eet.experiment", f"a {title_of(function)} is not a function.", fix)
    keys["algorithms"] = dict(zip(two_names(names, "eet.experiment"), (f_a, f_b), strict=True))
    return Comparison.of(_carry_out("run", "eet.experiment", None, **keys).comparisons[0])


def _carry_out(
    study_kind: str,
    caller: str,
    config: PathLike | None,
    /,
    *,
    out: PathLike | None = None,
    n_jobs: int = 1,
    retry_failed: bool = False,
    keep_runs: bool = False,
    confirm: bool = False,
    **keys: Any,
) -> Findings:
    session = Session.prepare(study_kind, config, keys, caller)
    session.plan.events.on("notice", logging.getLogger("eet_bench").warning)
    configs = [name for name in session.plan.products if name.endswith(".toml")]
    if out and configs and (unnamed := unnamed_objects(session.plan.config, session.plan.origin)):
        notice = f"There will be no {configs[0]}, since {' '.join(naming_fix(unnamed))}"
        session.plan.events.emit("notice", notice)
    with Progress(session):
        return session.carry_out(
            out, n_jobs, retry_failed=retry_failed, keep_runs=keep_runs, confirm=confirm
        )


@takes_keys(_keywords(DesignTable, TuningTable) | _OF_A_TUNING | {"target": _TARGET})
def check(
    config: PathLike | None = None,
    *,
    n_jobs: int = 1,
    trial_seconds: float = checking.TRIAL_SECONDS,
    **keys: Any,
) -> Preview:
    """Before a long study: errors, fairness, repeatability, centre bias, power and cost.

    It takes what `run`, `tune` or `design` takes, and stores nothing. A space, or a key that only
    `tune` has, makes it check a tuning; so does `tuning={}`.

    Args:
        config: The path of a TOML file. Keywords win over it, and can stand in for it.
        trial_seconds: No trial run starts after so long, or runs for longer.

    Returns:
        Preview: What a few trial runs show, and the `runs` and `seconds` that the study will take.

    Example:
        >>> import eet_bench as eet
        >>> keys = {"algorithms": ["eet:de", "eet:ga"], "problems": "pymoo:sphere", "budget": 50}
        >>> eet.check(**keys, runs=9).runs
        (18, 18)
    """
    if not (isinstance(trial_seconds, int | float) and trial_seconds > 0):
        what = f"trial_seconds cannot be {trial_seconds!r}."
        raise InputError("eet.check", what, "Give a number above 0.")
    keys = {k: x for k, x in keys.items() if k == "space" or k not in _OF_THE_CALL}
    session = Session.prepare(_kind_meant(config, keys), config, keys, "eet.check")
    return Preview(checking.check(session, job_count(n_jobs), trial_seconds), session)


def _kind_meant(config: PathLike | None, keys: dict[str, Any]) -> str:
    """Return the kind of study that these are the arguments of."""
    tables = {*keys, *(read_toml(Path(config)) if isinstance(config, str | os.PathLike) else ())}
    of_tune, of_design = (set(keywords_of(x)) for x in (TuningTable, DesignTable))
    algorithms = keys.get("algorithms")
    given = algorithms.values() if isinstance(algorithms, Mapping) else ()
    has_space = "space" in keys or any(isinstance(x, Mapping) and "space" in x for x in given)
    if keys.keys() & (of_design - of_tune) or ("holdout" in keys and not (has_space or config)):
        tables.add("design")
    if has_space or keys.keys() & (of_tune - {"target"}):
        tables.add("tuning")
    return kind_for(tables)


@takes_keys(keywords_of(ProblemTable, only=_OF_A_PROBLEM))
def problem(use: Any, **keys: Any) -> CountedProblem:
    """Give one problem as an optimiser would get it, but with no budget.

    Args:
        use: As in a config: a name such as "cec:2017", or a function of one solution.
        functions: The number of one function of a suite.
        dimensions: Its dimension.
        instances: Its instance, or the seed of `shift` and `rotate`. Left out, the first.

    Returns:
        Callable: A function of one solution, or of a row each. It has `xl`, `xu`, `n_var` and
        `optimum`, and counts its `evaluations`.

    Example:
        >>> import eet_bench as eet
        >>> eet.problem("pymoo:rastrigin", params={"n_var": 2})([1.0, 0.0])
        1.0
    """
    origin = Origin("eet.problem", Path.cwd())
    reader = ProblemReader(
        "problem",
        validated(ProblemTable, {"use": as_use(use, origin.name), **keys}, origin),
        origin,
        False,
    )
    sources = list(reader.sources().values())
    if len(sources) > 1:
        what = f"these keys name {len(sources)} problems."
        raise InputError(origin.name, what, "Give one number for each of functions and dimensions.")
    if not isinstance(objective := sources[0].build(0), Objective):
        raise InputError(
            origin.name,
            "this is not a problem that can be evaluated.",
            "If it is an objective, add bounds and n_var.",
        )
    name = use if isinstance(use, str) else "problem"
    return CountedProblem(name, objective, UNLIMITED, sources[0])
