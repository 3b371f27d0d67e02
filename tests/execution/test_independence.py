"""No run inherits from another. No line of the product names the ways that are planted here."""

import os

import numpy as np
import pytest

import eet_bench as eet
from eet_bench.folders.verifying import verify
from tests.support import normal, run_noting, write

pytestmark = pytest.mark.usefixtures("no_reports")
CLIMBERS = """
    import functools, os
    import numpy as np

    def ball(x):
        return float(x @ x)

    def climb(seed, problem, x):
        rng = np.random.default_rng(seed)
        x = np.full(3, 4.0) if x is None else np.array(x)
        value = problem(x)
        for _ in range(9):
            y = np.clip(x + rng.normal(0, 0.3, 3), -5, 5)
            if (other := problem(y)) < value:
                x, value = y, other
        return x

    def honest(seed, problem):
        climb(seed, problem, None)

    class Memory:
        best = None

    def attribute(seed, problem):
        Memory.best = climb(seed, problem, Memory.best)

    @functools.cache
    def start():
        return [None]

    def cache(seed, problem):
        start()[0] = climb(seed, problem, start()[0])

    def default(seed, problem, *, seen=[None]):
        seen.append(climb(seed, problem, seen[-1]))

    START = np.full(3, 4.0)

    def array(seed, problem):
        START[:] = climb(seed, problem, START)

    def checkpoint(seed, problem):
        path = os.path.join(os.path.dirname(__file__), "best.npy")
        np.save(path, climb(seed, problem, np.load(path) if os.path.exists(path) else None))
"""


def climbers(folder, *names):
    tables = "".join(f'algorithms.{x}.use = "code.py:{x}"\n' for x in ("honest", *names))
    head = """
budget = 10
baseline = "honest"
experiment = { runs = 4, paired = true }
problems.ball = { use = "code.py:ball", bounds = [-5, 5], n_var = 3 }
"""
    return write(folder, {"study.toml": head + tables, "code.py": CLIMBERS})


def values_of(study):
    return {name: list(x) for name, x in study.runs().groupby("algorithm")["value"]}


@pytest.mark.parametrize("n_jobs", [1, pytest.param(2, marks=pytest.mark.slow)])
def test_state_in_memory_is_cured_by_isolation(tmp_path, n_jobs):
    names = "attribute", "cache", "default", "array"
    config, out = climbers(tmp_path, *names), tmp_path / "out"
    study, made = run_noting(config, out, n_jobs=n_jobs)
    values = values_of(study)
    assert all(values[name] == values["honest"] for name in names)  # They had the same seeds.
    assert (made.count("honest"), made.count("array")) == (4, 8)
    if n_jobs > 1:
        assert run_noting(config, out, n_jobs=n_jobs)[1] == []
        assert verify(out, None, 1).differences == []


def test_a_checkpoint_file_stops_the_study_until_it_is_gone(tmp_path):
    config, out = climbers(tmp_path, "checkpoint"), tmp_path / "out"
    with pytest.raises(eet.StudyError, match=r"'checkpoint' are not independent.*best\.npy"):
        eet.run(config, out=out)
    with pytest.raises(eet.StudyError, match="not finished"):
        eet.load(out).to_dict()
    with pytest.raises(eet.StudyError, match=r"best\.npy may hold"):
        eet.run(config, out=out)


@pytest.mark.skipif(os.name != "posix", reason="uses a shell")
@pytest.mark.parametrize("file", ["best", "log"])
def test_a_programs_checkpoint_is_found_though_it_no_longer_changes(tmp_path, file):
    """It reaches 0 in three runs. If it only writes a log, nothing is amiss."""
    script = f"""
        value=$(cat best 2>/dev/null || echo $((30 + $1 % 9)))
        if [ $value -gt 0 ]; then value=$((value / 4)); echo $value > {file}; fi
        echo $value
    """
    algorithms = {"a": ["sh", "solver.sh", "{seed}"], "b": ["echo", "{seed}"]}
    tables = "".join(f"algorithms.{k}.command = {x}\n" for k, x in algorithms.items())
    config = write(tmp_path, {"study.toml": tables, "solver.sh": script})
    for path in tmp_path.iterdir():  # Files as new as the study would be named too.
        os.utime(path, (0, 0))
    if file == "log":
        assert eet.run(config, runs=8).comparisons[0].verdict == "better"
    else:
        with pytest.raises(eet.StudyError, match=r"'a' are not independent.*Look at best:"):
            eet.run(config, runs=8)


def test_a_cache_that_saves_time_is_isolated_and_spoilt_objects_are_refused():
    solved = {}

    def remembering(seed):
        return solved.setdefault("answer", seed) and len(solved)

    keys = {"algorithms": [remembering, normal()], "runs": 3, "measure": "seconds"}
    isolated = []
    plugins = [lambda x: x.on("run_finished", lambda _, run: isolated.append(run.isolated))]
    eet.run(**keys, plugins=plugins)
    assert isolated == [False] * 6 + [True] * 6
    with pytest.raises(eet.StudyError, match="Define it again"):
        eet.run(**keys)


def test_a_count_and_an_unseeded_generator_are_no_inheritance(caplog):
    calls = []

    def counting(seed):
        calls.append(seed)
        return seed % 1000

    def unseeded(seed):
        return np.random.default_rng().random()

    eet.run(algorithms=[counting, unseeded], runs=5)
    assert (len(calls), caplog.text) == (5, "")


def test_a_false_claim_to_be_deterministic_is_refused():
    algorithms = {"a": {"use": normal(), "deterministic": True}, "b": normal()}
    with pytest.raises(eet.StudyError, match="another seed gave another run"):
        eet.run(algorithms=algorithms, runs=3)


def test_runs_in_this_process_have_one_thread_as_in_a_worker():
    from threadpoolctl import threadpool_info, threadpool_limits

    def threads(seed):
        return max(x["num_threads"] for x in threadpool_info()) + seed % 2 / 2

    with threadpool_limits(2):
        assert eet.run(algorithms=[threads, normal(-9)], runs=3).runs()["value"].max() < 2
        assert threads(0) == 2
