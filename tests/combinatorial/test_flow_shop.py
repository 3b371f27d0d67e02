"""The starter against Taillard's published figures, and the field's tables against hand sums."""

import csv
import runpy
import shutil
from itertools import permutations

import numpy as np
import pytest

import eet_bench as eet
from tests.support import ROOT, write

STARTER = ROOT / "configs/starters/flowshop"
FlowShop = runpy.run_path(str(STARTER / "shop.py"))["FlowShop"]
PROBLEM = {"use": "shop.py:FlowShop", "instance": "taillard/ta00*.txt", "best_known": "best.csv"}


@pytest.fixture
def starter(tmp_path, monkeypatch):
    shutil.copytree(STARTER, tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)
    return tmp_path


def test_the_instances_are_taillards():
    generator = runpy.run_path(str(STARTER / "taillard.py"))
    for number, recipe in generator["INSTANCES"].items():
        path = STARTER / f"taillard/ta{number:03d}.txt"
        assert path.read_text() == generator["instance"](*recipe)
    _, first, *_, last = (STARTER / "taillard/ta001.txt").read_text().splitlines()
    assert first == "54 83 15 71 77 36 53 38 27 87 76 91 14 29 12 77 32 87 68 94"
    assert last == "58 56 20 85 53 35 53 41 69 13 86 72 8 49 47 87 58 18 68 28"


@pytest.mark.parametrize(("name", "published"), [("001", 1232), ("002", 1290), ("003", 1073)])
def test_they_have_his_lower_bounds(name, published):
    times = FlowShop(STARTER / f"taillard/ta{name}.txt").times
    by_machine = [
        times[:i].sum(axis=0).min() + times[i].sum() + times[i + 1 :].sum(axis=0).min()
        for i in range(len(times))
    ]
    assert max(*by_machine, times.sum(axis=0).max()) == published


def test_the_makespan_is_that_of_the_textbook_recurrence(tmp_path):
    shop = FlowShop(write(tmp_path, {"small.txt": "4 3  5 2 7 1  3 9 1 4  6 2 2 8"}))
    for order in permutations(range(4)):
        done = np.zeros((4, 5))
        for place, job in enumerate(order, start=1):
            for machine in (1, 2, 3):
                start = max(done[machine - 1, place], done[machine, place - 1])
                done[machine, place] = start + shop.times[machine - 1, job]
        assert shop(list(order)) == done[-1, -1]


@pytest.mark.usefixtures("no_reports", "starter")
@pytest.mark.slow
def test_both_searches_reach_a_published_optimum_and_never_pass_one():
    memetic = {"use": "eet:ga", "params": {"pop_size": 5, "improve": {"use": "search.py:descent"}}}
    runs = eet.run(
        algorithms={"greedy": "search.py:iterated_greedy", "memetic": memetic},
        problems={"ta": PROBLEM},
        budget=8000,
        runs_per_instance=2,
    ).runs()
    assert list(runs.groupby("algorithm")["value"].min()) == [0, 0]
    assert set(runs["evaluations"]) == {8000}


def test_the_tables_are_those_of_the_runs(starter):
    study = eet.run(
        algorithms={"ga": {"use": "eet:ga", "params": {"pop_size": 10}}, "random": "eet:random"},
        problems={"ta": PROBLEM | {"instance": "taillard/ta0[01][12].txt", "group_by": "machines"}},
        budget=300,
        runs_per_instance=3,
        out="out",
    )
    runs = study.runs().query("algorithm == 'ga'")

    def rows(name):
        with (starter / f"out/tables/{name}.csv").open(encoding="utf-8-sig") as file:
            return {row[0]: row[1:] for row in csv.reader(file)}

    own = runs[runs["instance"] == "taillard/ta001.txt"]["final_value"]
    gap = 100 * (own.mean() - 1278) / 1278
    expected = ["1278", f"{own.min():.0f}", f"{own.mean():.1f}", f"{gap:.2f}", "0/3"]
    assert [x.replace(",", "") for x in rows("instances")["ta001"][:5]] == expected
    best, mean = runs.groupby("instance")["value"].min().mean(), runs["value"].mean()
    assert rows("groups")["all"][:4] == ["4", f"{best:.2f}", f"{mean:.2f}", "0/12"]
    line = study.plot("scaling").axes[0].lines[1]
    assert list(line.get_xdata()) == [5, 10]
    assert np.allclose(line.get_ydata(), runs.groupby("problem")["value"].mean()[["ta_5", "ta_10"]])
    assert "3 runs on each instance" in (starter / "out/methods.tex").read_text()
