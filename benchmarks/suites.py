"""False wins in adaptive suites, and the cost of analysing and reporting large ones."""

import random
import tempfile
from collections.abc import Mapping
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

import eet_bench as eet
from benchmarks.generators import best_time, in_parallel, repeats, share
from eet_bench.model.jobs import job_count
from eet_bench.studies.output import write_reports
from eet_bench.studies.session import Session


def false_claims(shifts: Mapping[str, float], baseline: str | None, seed: int) -> tuple[bool, bool]:
    """Among the equal algorithms: on any problem, and across the problems."""
    study = eet.run(
        algorithms={name: lambda seed, x=x: random.gauss(x) for name, x in shifts.items()},
        problems={f"p{n}": {} for n in range(15)},
        baseline=baseline,
        seed=seed,
        overrides={"enough": "yes"},  # The rest of the tree has no say in a verdict.
    )
    assert study.suite is not None
    wins = [x for x in study.comparisons if x.verdict in ("better", "worse")]
    overall = [x for x in study.suite.post_hoc or () if x.winner]
    return any(shifts[x.a] == shifts[x.b] for x in wins), any(
        shifts[x.a] == shifts[x.b] for x in overall
    )


def walk(seed: int, problem: Any, step: float) -> None:
    rng = np.random.default_rng(seed)
    problem(0.5 + step * rng.uniform(-1, 1, (200, 10)))


def main() -> None:
    times = repeats(__doc__, 400)
    eet.compare({"a": [1, 2], "b": [3, 4]})  # Imports are not part of the time.
    rng, seconds = np.random.default_rng(0), []
    for problems in (10, 100):
        data = {
            f"a{a}": {f"p{p}": rng.lognormal(a / 10, 1, 51) for p in range(problems)}
            for a in range(10)
        }
        seconds.append(best_time(partial(eet.compare, data), tries=1))
    print(
        f"10 algorithms, 100 problems, 51 runs: {seconds[1]:.1f} s, {seconds[1] / seconds[0]:.1f} "
        "times that of 10 problems"
    )

    algorithms = {f"walk {n}": {"use": walk, "params": {"step": 0.2 + n / 50}} for n in range(8)}
    keys = {
        "algorithms": algorithms,
        "problems": {f"p{n}": "pymoo:sphere" for n in range(30)},
        "budget": 200,
    }
    findings = Session.prepare("run", None, keys).carry_out(None, 1)
    with tempfile.TemporaryDirectory() as folder:
        writing = best_time(partial(write_reports, findings, Path(folder), job_count(-1)), tries=1)
        size = (Path(folder) / "report.html").stat().st_size / 1e6
    print(f"reports of 8 algorithms on 30 problems, all pairs: {writing:.1f} s, HTML {size:.1f} MB")

    print(
        f"\n4 algorithms, 15 problems, {times} studies | false win on any problem | across problems"
    )
    for title, shifts, baseline in (
        ("all equal, all pairs", (0, 0, 0, 0), None),
        ("all equal, against a baseline", (0, 0, 0, 0), "d"),
        ("two equal, two far worse", (3, 6, 0, 0), None),
    ):
        claims = in_parallel(
            partial(false_claims, dict(zip("abcd", shifts, strict=True)), baseline), range(times)
        )
        print(title, *map(share, zip(*claims, strict=True)), sep=" | ", flush=True)


if __name__ == "__main__":
    main()
