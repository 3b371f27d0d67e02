"""Published runs take part in a study as an algorithm."""

import shutil

import numpy as np
import pandas as pd
import pytest

import eet_bench as eet
from eet_bench.folders.cec_files import write_cec_files
from eet_bench.folders.verifying import verify
from eet_bench.studies.checking import check
from eet_bench.studies.session import Session
from tests.support import public, warned

pytestmark = pytest.mark.usefixtures("no_reports")
DE = {"use": "eet:de", "params": {"pop_size": 10}}
BBOB = {"use": "ioh:bbob", "functions": "1-4", "dimensions": 5, "instances": "1-5"}
CEC = {"use": "cec:2017", "functions": [1, 5], "dimensions": 10}


def normal(seed):
    return np.random.default_rng(seed).normal()


def table(path, values, **columns):
    runs = range(1, len(values) + 1)
    pd.DataFrame({"algorithm": "old", **columns, "run": runs, "value": values}).to_csv(
        path, index=False
    )
    return {"results": str(path)}


def published(source, problem, name="old", **keys):
    """Return its scores and its reasons for n/a, by problem. No run is made."""
    algorithms = {"de": DE, name: {"results": source}}
    plan = Session.prepare(
        "run", None, {"algorithms": algorithms, "problems": {"p": problem}} | keys
    ).plan
    scores = {x: plan.under(x).published[name][1].values for x in plan.facts.published[name]}
    return scores, {problem: why for _, problem, why in plan.facts.unsuited}


@pytest.mark.parametrize(
    ("budget", "medians"), [(500, [0.00288, 3.567, 15.93, 22.89]), (100_000, [2.985, 10.94])]
)
def test_cocos_archive_is_cut_at_the_budget(budget, medians):
    pytest.importorskip("ioh")
    scores, _ = published(public("coco-archive"), BBOB, budget=budget)
    found = [np.median(x) for x in scores.values()]
    assert found[-len(medians) :] == pytest.approx(medians, rel=2e-3)


def test_beyond_its_budget_only_what_it_solved_is_known():
    pytest.importorskip("ioh")
    scores, reasons = published(public("coco-archive"), BBOB, budget=200_000)
    assert not scores["p_f1_d5"].any()
    assert {"p_f3_d5", "p_f4_d5"} <= reasons.keys()


def test_a_study_meets_a_rival_on_the_instances_that_both_have(tmp_path):
    pytest.importorskip("ioh")
    algorithms = {"de": DE, "direct": {"results": public("coco-archive")}}
    problem = BBOB | {"functions": "3-5", "instances": "3-12"}
    keys = {"budget": 500, "question": "overall", "max_runs": 10, "out": tmp_path}
    study = eet.run(algorithms=algorithms, problems={"p": problem}, **keys)
    assert [(x.problem, x.n_b) for x in study.comparisons] == [("p_f3_d5", 3), ("p_f4_d5", 3)]
    assert set(study.runs().algorithm) == {"de"}
    assert "n/a" in study.to_latex()
    assert "direct (publ.)" in study.to_latex()
    assert eet.load(tmp_path).to_dict() == study.to_dict()


def test_compare_cuts_a_log_at_a_studys_budget_or_refuses(tmp_path):
    pytest.importorskip("ioh")
    keys = {"algorithms": {"de": DE, "random": "eet:random"}, "runs": 5}
    eet.run(**keys, problems={"p": BBOB | {"functions": 3}}, budget=500, out=tmp_path / "short")
    results = eet.read(tmp_path / "short", public("coco-archive"))
    assert np.median(results["DIRECT", "p_f3_d5"]) == pytest.approx(15.93, rel=1e-3)
    one = {"p": BBOB | {"functions": 1, "dimensions": 2}}
    eet.run(**keys, problems=one, budget=5000, out=tmp_path / "long")
    with pytest.raises(eet.InputError, match="budget"):
        eet.read(tmp_path / "long", public("iohprofiler/RS"), rename={"value": "error"})


def test_an_entrants_files_serve_at_their_checkpoints_alone():
    files = str(public("cec2017") / "jSO_*")
    scores, _ = published(files, CEC, "jso")
    assert scores["p_f5_d10"].mean() == pytest.approx(1.755811, abs=1e-6)
    matrix = np.loadtxt(public("cec2017/jSO_5_10.txt"))
    early, _ = published(files, CEC, budget=5000)
    assert sorted(early["p_f5_d10"]) == sorted(matrix[3])
    with pytest.raises(eet.InputError, match="after 4,000 evaluations"):
        published(files, CEC, budget=4000)
    with pytest.raises(eet.InputError, match="another year"):
        published(files, CEC | {"use": "cec:2022"})


def test_our_own_files_for_cec_2026_read_back(tmp_path):
    problem = CEC | {"functions": 4, "dimensions": 30}
    keys = {"problems": {"p": problem}, "runs": 3, "algorithms": {"old": DE, "r": "eet:random"}}
    short = eet.run(**keys, budget=600)
    eet.run(**keys, budget=900, out=tmp_path)
    write_cec_files(tmp_path, tmp_path.parent / "entry", for_2026=True)
    for source in (tmp_path, tmp_path.parent / "entry"):
        scores, _ = published(source, problem, budget=600)
        expected = short.runs().query("algorithm == 'old'").value
        assert sorted(scores["p_f4_d30"]) == pytest.approx(sorted(expected), rel=1e-12)
    with pytest.raises(eet.InputError, match="no runs there"):
        published(tmp_path, problem | {"use": "cec:2014"}, budget=600)
    with pytest.raises(eet.InputError, match="budget of 900"):
        published(tmp_path, problem, budget=1200)


@pytest.mark.parametrize("question", ["each", "best"])
def test_only_our_runs_are_added_and_all_of_theirs_count(tmp_path, question):
    values = np.sort(np.random.default_rng(0).normal(1.0, 1, 60))  # The first few are the best.
    algorithms = {"new": normal, "old": table(tmp_path / "old.csv", values)}
    study = eet.run(algorithms=algorithms, baseline="old", question=question)
    (found,) = study.comparisons
    ours = study.runs().value.to_numpy()
    assert (found.n_a, found.n_b) == (len(ours), 60)
    assert len(ours) < 60
    assert found.delta == pytest.approx(np.sign(values[None] - ours[:, None]).mean())
    assert study.best.winner == "new" if question == "best" else found.verdict == "better"


def test_no_more_runs_are_advised_where_theirs_are_too_few(tmp_path):
    algorithms = {"new": normal, "old": table(tmp_path / "old.csv", np.arange(5) + 9.5)}
    (found,) = eet.run(algorithms=algorithms, runs=20).comparisons
    assert (found.delta, found.verdict, found.more_runs) == (1, "inconclusive", None)
    assert warned(found, "only 5 published runs")


@pytest.mark.parametrize(
    ("columns", "keys", "message"),
    [
        ({"budget": 50}, {}, "only the results after 50"),
        ({"problem": "ackley"}, {}, "no runs there"),
        ({"dimension": 3}, {}, "no runs there"),
        ({}, {"cutoff": 50}, "only the results after 100"),
        ({}, {"measure": "aocc"}, "whole course"),
        ({}, {"measure": ["value", "seconds"]}, "another machine"),
        ({}, {"paired": True}, "cannot be paired"),
    ],
)
def test_what_a_table_cannot_say_is_not_guessed(tmp_path, columns, keys, message):
    source = table(tmp_path / "old.csv", [1.5, 2.5, 3.25], **columns)["results"]
    with pytest.raises(eet.InputError, match=message):
        published(source, "pymoo:sphere", budget=100, **keys)


def test_values_and_errors_are_not_taken_for_each_other(tmp_path):
    source = table(tmp_path / "old.csv", [1.5, 2.5, 3.25], problem="F5")["results"]
    with pytest.raises(eet.InputError, match="not called errors"):
        published(source, CEC)
    with pytest.raises(eet.InputError, match="beat the optimum"):
        published(source, CEC, measure="value")


def test_a_number_for_a_crash_is_no_result(tmp_path):
    def with_crashes(mark):
        old = table(tmp_path / "old.csv", [mark, mark, 41.5, 42.25, 43.5, 40.75])
        return eet.run(algorithms={"new": normal, "old": old}, runs=4)

    with pytest.raises(eet.InputError, match="far from the rest"):
        with_crashes(-9999)
    assert with_crashes("failed").comparisons[0].delta == 1


def test_a_table_may_have_a_row_for_each_instance(tmp_path):
    tours = {"use": f"tsplib:{public('tsplib')}/[bg]*.tsp"}
    lengths = {"burma14": [3323, 3400], "gr17": [2085, 2090], "berlin52": [7542, 7700], "x": [1, 2]}
    names = np.repeat(list(lengths), 2)
    source = table(tmp_path / "old.csv", np.ravel(list(lengths.values())), problem=names)
    keys = {"problems": {"p": tours}, "budget": 30, "runs": 6}
    (found,) = eet.run(algorithms={"r": "eet:random", "old": source}, **keys).comparisons
    assert (found.n_b, found.delta, found.basis.stratified) == (6, -1, True)


@pytest.mark.slow
def test_the_folder_holds_them_and_notices_a_change(tmp_path):
    table(tmp_path / "old.csv", np.arange(1, 9) / 7)
    config = tmp_path / "study.toml"
    config.write_text(
        'budget = 50\n[algorithms]\nr = {use = "eet:random"}\nold = {results = "old.csv"}\n'
        '[problems.p]\nuse = "pymoo:sphere"\n[experiment]\nruns = 4\n'
    )
    assert check(Session.prepare("run", config, {}), 1).cost.runs == (4, 4)
    study = eet.run(config, out=tmp_path / "out")
    assert verify(tmp_path / "out", 2, 1).ok
    table(tmp_path / "old.csv", np.arange(2, 10) / 7)
    assert not verify(tmp_path / "out", 2, 1).ok
    shutil.move(tmp_path / "old.csv", tmp_path / "gone.csv")
    assert eet.load(tmp_path / "out").to_dict() == study.to_dict()
    shutil.move(tmp_path / "gone.csv", tmp_path / "old.csv")
    assert eet.run(config, out=tmp_path / "out").standing == "exploratory"


def test_a_table_serves_a_cutoff_as_it_does_that_budget(tmp_path):
    old = table(tmp_path / "old.csv", np.linspace(0.001, 0.002, 10), budget=100)
    keys = {"algorithms": {"de": DE, "old": old}, "problems": "pymoo:sphere", "runs": 8}
    for end in ({"budget": 100}, {"budget": 1000, "cutoff": 100}):
        assert eet.run(**keys, **end).comparisons[0].verdict == "worse"


@pytest.mark.parametrize("column", [{"FEs": 100_000}, {"feasible": False}])
def test_a_column_that_matters_beside_our_runs_is_not_skipped(column, tmp_path):
    old = table(tmp_path / "old.csv", np.linspace(0.001, 0.002, 10), **column)
    with pytest.raises(eet.InputError, match=f"'{min(column)}'"):
        eet.run(algorithms={"de": DE, "old": old}, problems="pymoo:sphere", budget=100, runs=8)
