"""The field's suites, budgets in seconds, and what must not escape the count."""

import multiprocessing
import pickle
import sys

import numpy as np
import pandas as pd
import pytest
from pymoo.core.problem import ElementwiseProblem
from pymoo.core.variable import Choice, Integer, Real

import eet_bench as eet
from eet_bench.folders.cec_files import write_cec_files
from eet_bench.folders.verifying import verify
from eet_bench.measures.indicators import FrontScale
from eet_bench.model.runs import run_difference
from eet_bench.studies.session import Session
from tests.support import counted, public, warned, write

pytestmark = pytest.mark.usefixtures("no_reports")
TWO = dict.fromkeys("ab", "eet:random")


def test_the_functions_equal_the_organisers_code():
    for row in pd.read_csv(public("cec-functions/values.csv")).itertuples():
        problem = eet.problem(f"cec:{row.year}", functions=row.function, dimensions=row.dimension)
        x = np.array(row.x.split(), dtype=float)
        assert [problem(x), problem([x])[0]] == pytest.approx([row.value] * 2, rel=1e-9)


@pytest.mark.parametrize(
    ("year", "keys", "functions", "budget"),
    [
        (2014, {"dimensions": 30}, 30, 300_000),
        (2017, {"dimensions": 10, "functions": "1-30"}, 29, 100_000),
        (2022, {"dimensions": 20}, 12, 10**6),
    ],
)
def test_a_suite_brings_its_protocol(year, keys, functions, budget):
    plan = Session.prepare(
        "run", None, {"algorithms": TWO, "problems": {"s": {"use": f"cec:{year}"} | keys}}
    ).plan
    assert [(x.name, x.budget.evaluations) for x in plan.scorers.values()] == [
        ("error", budget)
    ] * functions
    groups = [facts.protocol.group for facts in plan.facts.problems.values()]
    assert list(dict.fromkeys(groups)) == ["unimodal", "multimodal", "hybrid", "composition"]


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"functions": 2, "dimensions": 10}, "no function 2.\n.*1, 3, 4"),
        ({"functions": 1, "dimensions": 7}, "10, 30, 50, 100"),
        ({"dimensions": 10}, "29 problems"),
    ],
)
def test_what_a_suite_lacks_gets_the_list_of_what_it_has(keys, message):
    with pytest.raises(eet.InputError, match=message):
        eet.problem("cec:2017", **keys)


def test_a_missing_package_gets_its_pip_line(monkeypatch):
    monkeypatch.setitem(sys.modules, "minionpy", None)
    with pytest.raises(eet.InputError, match="pip install minionpy"):
        eet.problem("cec:2017", functions=1, dimensions=10)
    with pytest.raises(eet.StudyError, match=r"\n\nThe run needs.*pip install no_such_library$"):
        eet.experiment(lambda seed: __import__("no_such_library"), abs)


@pytest.mark.parametrize("suite", ["sbox", "manyaffine"])
def test_iohs_other_suites(suite):
    ioh = pytest.importorskip("ioh")
    own = (
        ioh.problem.ManyAffine(3, 2)
        if suite == "manyaffine"
        else ioh.get_problem(1, 3, 2, ioh.ProblemClass.SBOX)
    )
    assert eet.problem(f"ioh:{suite}", functions=1, dimensions=2, instances=3)([1.0, 2.0]) == own(
        [1.0, 2.0]
    )


@pytest.mark.parametrize(("year", "rows"), [(2017, 14), (2022, 17)])
def test_the_competitions_files_read_back(tmp_path, year, rows):
    problems = {"s": {"use": f"cec:{year}", "functions": 1, "dimensions": 10}}
    study = eet.run(
        algorithms={"my_de": "eet:de", "b": "eet:random"},
        problems=problems,
        budget=1000,
        runs=20,
        out=tmp_path,
    )
    files, cautions = write_cec_files(tmp_path, tmp_path / "cec")
    matrix, runs = (
        np.loadtxt(tmp_path / "cec/my_de_1_10.txt"),
        study.runs().query("algorithm == 'my_de'"),
    )
    assert (len(files), matrix.shape, len(cautions)) == (2, (rows, 20), 2)
    assert eet.read(tmp_path / "cec")["my_de"].tolist() == runs.value.tolist()
    row, at = (5, 200) if year == 2017 else (10, 100)
    trace = study.traces().query(f"algorithm == 'my_de' and run == 1 and evaluations <= {at}")
    assert matrix[row, 0] == trace.value.iloc[-1] - (100 if year == 2017 else 300)


def test_one_solution_at_a_time_counts_as_a_batch_does():
    def f(x):
        value = float("nan") if x[0] > 0.9 else float(x.sum())
        x[:] = 0
        return value

    X = np.random.default_rng(0).uniform(-0.1, [1.1, 2.1], (200, 2))
    X[5, 1] = np.nan
    one, many = (counted(use=f, bounds=[[0, 1], [0, 2]], maximize=True) for _ in range(2))
    np.testing.assert_array_equal([one(x) for x in X], many(X))
    assert not run_difference(one.result(), many.result())
    assert one.result().discarded > 40


def test_a_timed_study_spends_its_time_and_is_not_repeated_by_verifying(tmp_path):
    text = """
        budget.seconds = 0.05
        algorithms = { a.use = "eet:lshade", b.use = "pymoo:GA" }
        problems.p.use = "pymoo:rastrigin"
        experiment.runs = 2
    """
    study = eet.run(write(tmp_path, {"s.toml": text}), out=tmp_path / "out")
    assert (study.runs().cpu_seconds >= 0.05).all()
    assert (set(study.runs().status), list(study.warnings)) == ({"ok"}, [])
    found = verify(tmp_path / "out", None, 1)
    assert (found.ok, found.runs_repeated, found.runs_timed) == (True, 0, 4)


FORKED = []


def in_a_child(x):
    return FORKED[-1](x)


@pytest.mark.filterwarnings("ignore:.*fork")
def test_evaluations_in_another_process_are_refused():
    def forking(seed, problem):
        FORKED.append(problem)
        with multiprocessing.get_context("fork").Pool(1) as pool:
            pool.map(in_a_child, [np.zeros(10)])

    for algorithm in (forking, lambda seed, problem: pickle.dumps(problem)):
        with pytest.raises(eet.StudyError, match="in another process"):
            eet.run(
                algorithms={"a": algorithm, "b": "eet:random"},
                problems=["pymoo:sphere"],
                budget=9,
                runs=2,
            )


class Mixed(ElementwiseProblem):
    def __init__(self):
        super().__init__(
            vars={
                "x": Real(bounds=(0, 1)),
                "n": Integer(bounds=(0, 9)),
                "c": Choice(options=["u", "v"]),
            },
            n_obj=1,
        )

    def _evaluate(self, X, out, *args, **kwargs):
        out["F"] = X["x"] + X["n"] + (X["c"] == "u")


def test_mixed_variables_run():
    algorithms = {
        name: {"use": f"pymoo:{name}", "params": {"pop_size": 10}}
        for name in ("GA", "MixedVariableGA")
    }
    runs = eet.run(algorithms=algorithms, problems=[Mixed], budget=60, runs=2).runs()
    assert [x["x"] + x["n"] + (x["c"] == "u") for x in runs.solution] == runs.value.tolist()
    for name in ("pymoo:DE", "eet:ga"):
        with pytest.raises(eet.InputError, match="pymoo:GA"):
            eet.run(algorithms=[name, "pymoo:NSGA2"], problems=[Mixed], budget=60)
    with pytest.raises(eet.InputError, match="declares vars"):
        eet.run(algorithms=algorithms, problems=["pymoo:sphere"], budget=60)


def test_beating_the_optimum_is_not_hidden():
    study = eet.run(
        algorithms=TWO,
        problems={"p": {"use": sum, "bounds": [-2, -1], "n_var": 1, "optimum": 0}},
        budget=5,
        runs=2,
        measure="error",
    )
    assert (warned(study, "beat the stated optimum"), study.runs().value.max() <= -1) == (
        True,
        True,
    )


def test_many_objectives_get_an_approximate_hypervolume():
    scale = FrontScale(np.zeros(10), np.ones(10), np.zeros((1, 10)))
    assert scale.hypervolume([[0.3] * 10]) == pytest.approx(0.8**10, rel=0.02)
