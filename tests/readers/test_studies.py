"""A study's runs beside another study's, or beside other people's files."""

import json
import random
import shutil
from pathlib import Path

import numpy as np
import pytest
from scipy import stats

import eet_bench as eet
from tests.in_process import eet_here
from tests.readers.test_field_files import refusal, saved

PROBLEMS = {"bbob": {"use": "ioh:bbob", "functions": [1, 2], "dimensions": 2, "instances": [1, 2]}}


def study(out, pop_size=10, budget=60, **keys):
    algorithms = {"mine": {"use": "eet:de", "params": {"pop_size": pop_size}}}
    algorithms["random"] = {"use": "eet:random"}
    eet.run(
        algorithms=algorithms,
        problems=PROBLEMS,
        budget=budget,
        out=out,
        n_jobs=1,
        **(keys or {"runs": 6}),
    )
    return out


@pytest.fixture(scope="module")
def v1(tmp_path_factory):
    return study(tmp_path_factory.mktemp("results") / "v1")


def test_two_versions_are_compared_within_instances(v1, tmp_path):
    v2 = study(tmp_path / "v2", pop_size=6)
    both = eet.compare([v2, v1])
    assert eet.read(v2, v1).algorithms == ("v2/mine", "random", "v1/mine")
    (found,) = (
        x for x in both.comparisons if (x.a, x.b, x.problem[-5:]) == ("v2/mine", "v1/mine", "f2_d2")
    )
    new, old = (
        eet.load(x).runs().query("algorithm == 'mine' and problem == 'bbob_f2_d2'")
        for x in (v2, v1)
    )
    duels = new.merge(old, on="instance").query("seed_x != seed_y")
    wins = (duels.value_x < duels.value_y) + (duels.value_x == duels.value_y) / 2
    assert found.a12 == pytest.approx(wins.mean())
    flags = "--rename", "v2/mine=new", "--baseline", "v1/mine"
    assert (
        "v1/mine is inconclusive against random and new"
        in eet_here("compare", v1, v2, *flags, cwd=tmp_path).stdout
    )


def test_the_p_values_of_a_study_that_could_stop_early_allow_for_that(tmp_path):
    early, fixed = study(tmp_path / "early", max_runs=12), study(tmp_path / "fixed")
    assert "eet report" in refusal(early)
    policies = [eet.compare(x, metric="evaluations")._findings.policy for x in (early, fixed)]
    assert [x.shares for x in policies] == [20, 1]
    sizes = np.array([8, 10, 12, 15, 20, 25, 30, 35, 40, 45, 50, 60, 70, 80, 90, 100])
    a, b = np.random.default_rng(0).normal(size=(2, 20_000, 100)).cumsum(2)[..., sizes - 1] / sizes
    z = np.abs(a[:, :, None] - b[:, None]) / np.sqrt(1 / sizes[:, None] + 1 / sizes)
    assert (z.max(axis=(1, 2)) > stats.norm.isf(0.025 / policies[0].shares)).mean() < 0.053


def test_another_budget_is_refused(v1, tmp_path):
    assert "differs: 60 for v1/mine and 80 for v2/mine" in refusal(
        v1, study(tmp_path / "v2", budget=80)
    )


def test_other_peoples_runs_are_matched_by_number_or_by_rename(v1, tmp_path):
    def paper(problem, more="", value=""):
        rows = "".join(f"mine,{problem},{n}.5{value}\n" for n in range(5))
        return saved(tmp_path, "paper.csv", f"algorithm,problem,error{more}\n{rows}")

    assert len(eet.read(v1, paper("F01"))["paper/mine", "bbob_f1_d2"]) == 5
    assert "--rename 'Sphere=bbob_f1_d2'" in refusal(v1, paper("Sphere"))
    renamed = eet.read(v1, paper("Sphere"), rename={"Sphere": "bbob_f1_d2"})
    assert len(renamed["paper/mine", "bbob_f1_d2"]) == 5
    assert "'Sphere'" in refusal(v1, paper("Sphere"), rename={"Sphear": "x"})
    assert "budget on bbob_f1_d2 differs" in refusal(v1, paper("F1", ",budget", ",500"))
    assert len(eet.read(v1, paper("F1", ",budget", ",6e1")).algorithms) == 3
    other_size = paper("F1", ",dim", ",30")
    assert "dimension on bbob_f1_d2 differs" in refusal(v1, other_size, rename={"F1": "bbob_f1_d2"})


def test_published_means_stand_in_the_table_and_in_no_verdict(v1, tmp_path):
    text = "Function,Mean,Std\nF1,1.25e-9,4.5e-10\nF2,7.5,2\nF3,1,1\n"
    paper = saved(tmp_path, "jSO.csv", text)
    with_them, without = eet.compare([v1, paper], out=tmp_path / "out"), eet.compare(v1)
    table = (tmp_path / "out/tables/results.csv").read_text("utf-8-sig").splitlines()
    assert (table[0][-11:], table[1][-19:]) == ("jSO (publ.)", "1.25E-09 (4.50E-10)")
    assert "published mean" in (tmp_path / "out/tables/results.tex").read_text()
    assert with_them.suite.mean_ranks == without.suite.mean_ranks
    assert with_them.to_dict()["comparisons"] == without.to_dict()["comparisons"]
    assert "means on F3 were left out" in str(eet.read(v1, paper))
    assert "each run" in refusal(paper)
    paired = saved(
        tmp_path, "two.csv", "Function,jSO mean,jSO std,Mean (DES),SD (DES)\nF1,1,2,3,4\n"
    )
    stated = eet.compare([v1, paired]).to_dict()["published"]
    assert [(x["algorithm"], x["mean"], x["sd"]) for x in stated] == [("jSO", 1, 2), ("DES", 3, 4)]


def test_another_column_of_two_studies(v1, tmp_path):
    both = eet.read(v1, study(tmp_path / "v2", pop_size=6), metric="seconds")
    seconds = eet.load(v1).runs().query("algorithm == 'mine' and problem == 'bbob_f1_d2'").seconds
    assert both["v1/mine", "bbob_f1_d2"] == pytest.approx(seconds.tolist(), abs=1e-6)


def test_one_name_for_two_problems_is_refused(tmp_path):
    for name in ("rastrigin", "ackley"):
        keys = {"problems": {"p": f"pymoo:{name}"}, "budget": 20, "runs": 3, "n_jobs": 1}
        eet.run(algorithms={"a": "eet:random", "b": "eet:random"}, out=tmp_path / name, **keys)
    assert "p is not the problem" in refusal(tmp_path / "rastrigin", tmp_path / "ackley")


def test_no_name_in_a_study_is_taken_for_a_gap_or_a_summary(tmp_path):
    folder = shutil.copytree(Path(__file__).parents[1] / "released/format_3/names", tmp_path / "a")
    stored = json.loads((folder / "result.json").read_text())["comparisons"]
    compared = eet.compare(folder).comparisons
    assert [(x.a, x.b, x.problem, x.n_a, x.n_b, x.delta) for x in compared] == [
        ("NA", "Mean", x["problem"], 8, 8, x["delta"]) for x in stored
    ]


def test_a_studys_errors_beside_raw_values_are_refused(v1, tmp_path):
    rows = "".join(f"theirs,bbob_f1_d2,{79.5 + n / 7}\n" for n in (3, 1, 4, 2))
    paper = saved(tmp_path, "paper.csv", f"algorithm,problem,value\n{rows}")
    assert "--rename value=error" in refusal(v1, paper)
    assert "theirs" in eet.read(v1, paper, rename={"value": "error"}).algorithms


def test_copies_count_once_and_an_export_without_problems_is_read(tmp_path, no_reports):
    algorithms = {"a": lambda seed: random.gauss(10, 1), "b": lambda seed: 8.5}
    eet.run(algorithms=algorithms, runs=20, out=tmp_path / "out")
    assert eet.compare(tmp_path / "out").comparisons[0].verdict == "inconclusive"
    export = saved(tmp_path, "runs.csv", eet_here("export", "out", cwd=tmp_path).stdout)
    assert eet.read(export).algorithms == ("a", "b")


def test_two_codes_for_a_crash_do_not_hide_each_other(tmp_path):
    rows = "".join(f"new,{-1 - n % 2 if n else 20.5}\nold,{20 + n / 7}\n" for n in range(12))
    assert "--failed -2,-1" in refusal(saved(tmp_path, "runs.csv", f"algorithm,time\n{rows}"))


def test_a_log_that_reports_trouble_is_asked_about(tmp_path):
    for n in range(20):
        trouble = "ERROR: solution infeasible\n" if n > 3 else ""
        saved(tmp_path, f"new.{n}.txt", f"cost: {10 + n * 7 % 20 / 9}\n{trouble}")
        saved(tmp_path, f"old.{n}.txt", f"cost: {20 + n * 3 % 20 / 9}\n")
    with pytest.raises(eet.InputError, match="reports trouble"):
        eet.compare(tmp_path, paths="{algorithm}.{run}.txt")
