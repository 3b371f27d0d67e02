"""The calls that carry out a study: `run`, `tune`, `design` and `experiment`."""

from collections.abc import Callable, Sequence
from typing import Any

from eet_bench.adapters.options import title_of
from eet_bench.api.session import PathLike, Session
from eet_bench.api.values import two_names
from eet_bench.model.errors import InputError
from eet_bench.report.results import Comparison, Study


def run(
    config: PathLike | None = None,
    *,
    out: PathLike | None = None,
    n_jobs: int = 1,
    retry_failed: bool = False,
    **keys: Any,
) -> Study:
    """Run algorithms until every comparison settles.

    `keys` are a config's top-level keys and those of [experiment], and win over the file's. With
    `out`, runs and reports are stored there, and the same call resumes.
    """
    return Study(
        Session.prepare("run", config, keys).carry_out(out, n_jobs, retry_failed=retry_failed)
    )


def tune(
    config: PathLike | None = None,
    *,
    out: PathLike | None = None,
    n_jobs: int = 1,
    retry_failed: bool = False,
    **keys: Any,
) -> Study:
    """Tune every algorithm with the same effort, and tell a real advantage from a tuned one.

    As `run`, with the keys of [tuning] too, and `space={algorithm: {parameter: range}}`.
    """
    return Study(
        Session.prepare("tune", config, keys).carry_out(out, n_jobs, retry_failed=retry_failed)
    )


def design(
    config: PathLike | None = None,
    *,
    out: PathLike | None = None,
    n_jobs: int = 1,
    retry_failed: bool = False,
    **keys: Any,
) -> Study:
    """Generate a mutation for eet:de or eet:ga, and test it against the tuned baseline.

    As `run`, with the keys of [design] too. With `out`, the operator is written to designed.py.
    """
    return Study(
        Session.prepare("design", config, keys).carry_out(out, n_jobs, retry_failed=retry_failed)
    )


def experiment(
    f_a: Callable[..., Any],
    f_b: Callable[..., Any],
    *,
    seed: int = 1,
    n_jobs: int = 1,
    names: Sequence[str] = ("A", "B"),
    out: PathLike | None = None,
    **keys: Any,
) -> Comparison:
    """Call two functions of a seed until it is clear how A stands against B.

    `keys` are those of [experiment]. The names enter the seeds.
    """
    for function in (f_a, f_b):
        if not callable(function):
            fix = "Pass functions of a seed. For results that exist already, use eet.compare."
            raise InputError("eet.experiment", f"a {title_of(function)} is not a function.", fix)
    a, b = two_names(names, "eet.experiment")
    keys = keys | {"algorithms": {a: f_a, b: f_b}, "seed": seed}
    session = Session.prepare("run", None, keys, "eet.experiment")
    return Comparison.of(session.carry_out(out, n_jobs).comparisons[0])
