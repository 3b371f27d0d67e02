"""What a run keeps beyond its result, and how the user gets it."""

import csv
import io
import json
import math

import numpy as np
import optuna
import pytest

import eet_bench as eet
from eet_bench.folders.status import status
from eet_bench.store.runs import StoredRows
from tests.in_process import eet_here
from tests.support import run_noting, warned, write

pytestmark = pytest.mark.usefixtures("no_reports")
BALL = {"use": lambda x: float(x @ x), "bounds": [-5, 5], "n_var": 3}


def sampler(seed, problem):
    problem(np.random.default_rng(seed).uniform(-5, 5, (20, problem.n_var)))
    problem.record(diversity=np.float64(0.5), sizes=np.arange(2), seconds=math.inf)
    problem.record(diversity=seed % 7)


def descent(seed, problem):
    """Every evaluation improves: the error falls from about 1e3 to 1e-9."""
    errors = np.geomspace(1e3, 1e-9, problem.budget) * (1 + seed % 97 / 1000)
    problem(np.sqrt(errors)[:, None] * np.eye(1, problem.n_var))


@pytest.mark.parametrize("stored", [False, True])
def test_runs_keep_their_solution_instance_and_recorded_measures(tmp_path, stored):
    study = eet.run(
        algorithms={"a": sampler, "b": "eet:ga"},
        problems={
            "ball": BALL,
            "bbob": {"use": "ioh:bbob", "functions": 1, "dimensions": 2, "instances": [7, 9]},
        },
        budget=30,
        runs=4,
        out=tmp_path if stored else None,
    )
    runs, traces = (eet.load(tmp_path) if stored else study).runs(), study.traces()
    ball, bbob = (runs[runs.problem == name] for name in ("ball", "bbob_f1_d2"))
    assert [np.dot(x, x) for x in ball.solution] == ball.value.tolist()
    assert (set(ball.dimension), set(bbob.dimension)) == ({3}, {2})
    assert bbob.instance.value_counts().to_dict() == {7: 4, 9: 4}
    own = runs[runs.algorithm == "a"]
    assert own.diversity.tolist() == (own.seed % 7).tolist()
    assert (own.sizes.iloc[0], own.recorded_seconds.iloc[0]) == ([0, 1], math.inf)
    assert (runs.cpu_seconds > 0).all()
    last = traces.groupby(["algorithm", "problem", "run"], sort=False).value.last()
    assert last.tolist() == runs.final_value.tolist()


def test_each_point_of_a_front_has_its_solution():
    def two(x):
        values = [x[0], 1 - x[0] + x[1]]
        x[:] = 0  # What is kept is what the optimiser proposed.
        return values

    problem = {"use": two, "bounds": [0, 1], "n_var": 2, "n_obj": 2}
    study = eet.run(
        algorithms=dict.fromkeys("ab", "eet:random"), problems={"p": problem}, budget=6000, runs=2
    )
    for run in study.runs().itertuples():
        assert [two(np.array(x)) for x in run.solution] == run.front


def test_cpu_time_leaves_out_waiting():
    import time

    runs = eet.run(
        algorithms=dict.fromkeys("ab", lambda seed: time.sleep(0.05) or seed), runs=2
    ).runs()
    assert (runs.cpu_seconds < runs.seconds - 0.02).all()


def test_a_thinned_trace_is_exact_at_checkpoints_and_targets(tmp_path):
    budget, problem = 20_000, BALL | {"bounds": [-50, 50], "n_var": 10, "optimum": 0}
    keys = {"algorithms": dict.fromkeys("ab", descent), "problems": {"p": problem}, "runs": 2}
    keys |= {"budget": budget, "out": tmp_path, "measure": "time_to_target"}
    study = eet.run(**keys, target_error=0.0123, cutoff=17_777)
    run, trace = study.runs().iloc[0], study.traces().query("algorithm == 'a' and run == 1")
    whole = np.sqrt(np.geomspace(1e3, 1e-9, budget) * (1 + run.seed % 97 / 1000)) ** 2
    assert len(trace) < 500
    cec_2017 = [budget * percent // 100 for percent in (1, 2, 3, 5, *range(10, 101, 10))]
    cec_2022 = [math.floor(10 ** (k / 5 - 3) * budget) for k in range(16)]
    for at in (*cec_2017, *cec_2022, 17_777):
        assert trace[trace.evaluations <= at].value.iloc[-1] == whole[at - 1]
    for target in (*10 ** np.linspace(2, -8, 51), 0.0123):
        assert trace[trace.value <= target].evaluations.iloc[0] == np.argmax(whole <= target) + 1
    assert not warned(study, "thinned")
    assert warned(eet.run(**keys, target_error=0.0456), "were thinned under another")


def test_an_area_keeps_the_whole_trace():
    keys = {
        "algorithms": dict.fromkeys("ab", descent),
        "problems": {"p": BALL | {"bounds": [-50, 50]}},
    }
    assert len(eet.run(**keys, budget=1500, runs=2, measure="area").traces()) == 4 * 1500


def test_status_and_resuming_read_hardly_a_trace_or_a_solution(tmp_path, monkeypatch):
    keys = {"algorithms": dict.fromkeys("ab", sampler), "problems": {"p": BALL}, "runs": 40}
    eet.run(**keys, out=tmp_path)
    read, load = set(), StoredRows._load
    monkeypatch.setattr(StoredRows, "_load", lambda self: read.add(self.offset) or load(self))
    assert (status(tmp_path).runs, read) == (80, set())
    assert eet.run(**keys, out=tmp_path).comparisons[0].n_a == 40
    assert len(read) <= 2 * 3  # Those of the one run of each that is made again.


@pytest.mark.parametrize("measure", ["area", "value"])
def test_a_damaged_trace_is_named_and_resuming_makes_it_again(tmp_path, caplog, measure):
    keys = {"algorithms": dict.fromkeys("ab", sampler), "problems": {"p": BALL}, "runs": 4}
    first, _ = run_noting(None, tmp_path, **keys, measure=measure)
    (path,) = (tmp_path / "runs").glob("*.details")
    path.write_bytes(path.read_bytes().replace(b'"trace":[[1,', b'"trace":[[2,', 1))
    assert len(first.traces().groupby(["algorithm", "run"])) == 7
    assert "Left out: 1 damaged record" in caplog.text
    again, made = run_noting(None, tmp_path, **keys, measure=measure)
    assert (made, again.to_dict()) == (["a"], first.to_dict())
    path.unlink()
    assert len(run_noting(None, tmp_path, **keys, measure=measure)[1]) == 7


def test_export_gives_traces_and_solutions_and_names_damage(tmp_path):
    study = eet.run(
        algorithms=dict.fromkeys("ab", sampler), problems={"p": BALL}, runs=3, out=tmp_path
    )

    def exported(*flags):
        done = eet_here("export", ".", *flags, cwd=tmp_path)
        return list(csv.DictReader(io.StringIO(done.stdout))), done.stderr

    assert [float(x["value"]) for x in exported("--traces")[0]] == study.traces().value.tolist()
    solutions = study.runs().solution.tolist()
    assert eet.read(tmp_path).problems == ("p",)
    (path,) = (tmp_path / "runs").glob("*.jsonl")
    path.write_bytes(path.read_bytes()[:-5])
    rows, said = exported("--solutions")
    assert [json.loads(x["solution"]) for x in rows] == solutions[:-1]
    assert "Left out: 1 damaged record" in said


def test_a_tuning_reads_and_goes_on_under_another_optuna(tmp_path, monkeypatch):
    config = write(
        tmp_path,
        {
            "study.toml": """
                algorithms.a = { use = "code.py:f", space.x.float = [0, 1] }
                tuning = { trials = 10, repeats = 2, samples = 8, sampler = "tpe" }
            """,
            "code.py": "import random\ndef f(seed, x=1):\n    return random.gauss(9 * x)\n",
        },
    )
    first = eet.tune(config, out=tmp_path / "out")

    def tried(study):
        return [trial.params for trial in study.tuning["a"].to_optuna().trials]

    with monkeypatch.context() as patch:
        patch.setattr(optuna.samplers, "TPESampler", lambda **_: pytest.fail("It was replayed."))
        assert eet.load(tmp_path / "out").to_dict() == first.to_dict()
    monkeypatch.setattr(optuna.samplers, "TPESampler", lambda **_: optuna.samplers.RandomSampler(0))
    again, made = run_noting(config, tmp_path / "out", "tune")
    assert (made, again.to_dict()) == ([], first.to_dict())
    longer = tried(eet.tune(config, out=tmp_path / "out", trials=15))
    assert (len(longer), longer[:10]) == (15, tried(first))
