"""Time and partial evaluations as budgets, and time as a result."""

import csv
import shutil
import time
from itertools import combinations

import numpy as np
import pytest

import eet_bench as eet
from tests.in_process import eet_here
from tests.support import counted, write

SPHERE = {"p": {"use": sum, "bounds": [0, 1], "n_var": 2}}


def pricing(seed, problem, share=0.25):
    rng = np.random.default_rng(seed)
    while True:
        problem(rng.random(2))
        for _ in range(4):
            problem.charge(share)


def stepping(seed, problem):
    """Improves once at the start, and once after 0.1 s of CPU time."""
    start = time.process_time()
    problem([1, 1])
    while time.process_time() - start < 0.1:
        pass
    while True:
        problem([0, 0])


@pytest.mark.usefixtures("no_reports")
def test_charges_spend_the_budget_as_evaluations_do():
    calls = []

    def noting(x):
        calls.append(1)
        return sum(x)

    for share, whole in ((0, 100), (0.25, 50), (1, 20)):
        problem = counted(100, use=noting, bounds=[0, 1], n_var=2)
        calls.clear()
        with pytest.raises(BaseException, match=r"^$|budget"):
            pricing(1, problem, share)
        assert (len(calls), problem.evaluations) == (whole, 100)
        assert problem.result().charged == 100 - whole


def test_a_charge_cannot_give_budget_back():
    with pytest.raises(ValueError, match="0 or more"):
        counted(bounds=[0, 1], n_var=2).charge(-1)


@pytest.mark.usefixtures("no_reports")
def test_a_timed_study_is_scored_at_a_shorter_time():
    study = eet.run(
        algorithms=dict.fromkeys("ab", stepping),
        problems=SPHERE,
        budget={"seconds": 0.2},
        runs=2,
        measure=["value", {"use": "value", "seconds": 0.09, "name": "early"}, "time_to_best"],
    )
    runs, last = study.runs(), study.traces().query("value == 0")
    assert set(runs["value"]) == {0}
    assert set(runs["early"]) == {2}
    assert list(runs["time_to_best"]) == list(last["seconds"])
    assert last["seconds"].between(0.1, 0.2).all()
    assert study.plot("convergence").axes[0].get_xlabel() == "CPU seconds"


BUSY = """
    import subprocess, sys, time

    if sys.argv[1] == "parent":
        subprocess.run([sys.executable, __file__, "child"])
    while sys.argv[1] == "child" and time.process_time() < 0.3:
        pass
    sys.exit(30)
"""


@pytest.mark.usefixtures("no_reports")
@pytest.mark.slow
def test_a_programs_time_includes_its_children_and_its_codes_name_success(tmp_path, monkeypatch):
    write(tmp_path, {"busy.py": BUSY})
    monkeypatch.chdir(tmp_path)
    both = {
        name: {"command": ["{python}", "busy.py", name], "exit_codes": [30]}
        for name in ("parent", "child")
    }
    assert eet.run(algorithms=both, measure="cpu_seconds", runs=2).runs()["value"].min() >= 0.3
    del both["child"]["exit_codes"]
    with pytest.raises(eet.StudyError, match="add it to exit_codes"):
        eet.run(algorithms=both, measure="cpu_seconds", runs=8)


def pigeons(holes):
    """One pigeon too many: unsatisfiable, and exponentially hard for resolution."""
    places = np.arange(1, holes * (holes + 1) + 1).reshape(holes + 1, holes)
    clauses = [*places, *(pair for hole in places.T for pair in combinations(-hole, 2))]
    body = "".join(f"{' '.join(map(str, x))} 0\n" for x in clauses)
    return f"p cnf {places.size} {len(clauses)}\n{body}"


SOLVERS = """
    budget = { seconds = 0.5 }
    [algorithms.minisat]
    command = ["minisat", "{instance}"]
    exit_codes = [10, 20]
    [algorithms.cadical]
    command = ["cadical", "-q", "{instance}"]
    exit_codes = [10, 20]
    [problems.sat]
    instance = "*.cnf"
    [experiment]
    measure = ["par10", "par2"]
    runs_per_instance = 1
"""


@pytest.mark.skipif(not all(map(shutil.which, ("minisat", "cadical"))), reason="needs the solvers")
def test_real_solvers_need_no_wrapper_and_a_timeout_is_a_censored_time(tmp_path):
    files = {f"php{holes}.cnf": pigeons(holes) for holes in (2, 3, 4, 20)}
    config = write(tmp_path, {"sat.toml": SOLVERS, "easy.cnf": "p cnf 1 1\n1 0\n", **files})
    study = eet.run(config, out=tmp_path / "out")
    runs = study.runs()
    hard = runs["instance"] == "php20.cnf"
    assert list(runs["censored"]) == list(hard)
    assert (set(runs[hard]["par10"]), set(runs[hard]["par2"])) == ({5}, {1})
    assert "failed" not in " ".join(study.warnings + list(study.comparisons[0].warnings))
    with (tmp_path / "out/tables/solved.csv").open(encoding="utf-8-sig") as file:
        *_, row = csv.reader(file)
    mean = runs.query("algorithm == 'minisat'")["value"].mean()
    assert row[:4] == ["sat", "5", "4", f"{mean:.3f}"]
    assert [len(x.get_xdata()) for x in study.plot("cactus").axes[0].lines[:2]] == [4, 4]
    assert len(study.plot("scatter").axes[0].lines[0].get_xdata()) == 5
    eet_here("verify", "out", cwd=tmp_path)


def gambler(seed, problem, style="rash"):
    """A rash run is at once done on most instances, and never on the rest."""
    start, takes = time.process_time(), 0.06 * (problem.instance == "z")
    while time.process_time() - start < (0.025 if style == "steady" else takes):
        pass


@pytest.mark.usefixtures("no_reports")
def test_a_tuning_minimises_the_penalised_mean():
    study = eet.tune(
        algorithms={
            "g": {
                "use": gambler,
                "params": {"style": "rash"},
                "space": {"style": {"choice": ["rash", "steady"]}},
            }
        },
        problems={"p": {"instance": ["x", "y", "z"]}},
        budget={"seconds": 0.05},
        measure="par10",
        trials=2,
        repeats=2,
        validation_runs=3,
        samples=0,
    )
    assert study.tuning["g"].best_params == {"style": "steady"}


def crashing(seed, problem):
    if problem.instance == "z":
        raise MemoryError


def overrunning(seed, problem):
    start = time.process_time()
    while problem.instance == "z" and time.process_time() - start < 0.3:
        pass


def test_a_crash_and_a_timeout_have_one_penalty_in_a_study_and_in_its_folder(tmp_path):
    study = eet.run(
        algorithms={"crashing": crashing, "overrunning": overrunning},
        problems={"p": {"instance": ["w", "x", "y", "z"]}},
        budget={"seconds": 0.05},
        measure="par10",
        runs_per_instance=2,
        out=tmp_path,
    )
    assert set(study.runs().query("instance == 'z'")["value"]) == {0.5}
    assert eet.compare(tmp_path).comparisons[0].delta == study.comparisons[0].delta
    methods = " ".join((tmp_path / "methods.tex").read_text().split())
    assert "10 times the limit: 2 of 8 of crashing and 2 of 8 of overrunning" in methods
