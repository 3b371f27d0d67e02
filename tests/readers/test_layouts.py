"""Logs, unusual tables, and inputs that cannot be compared."""

import json
from itertools import product

import numpy as np
import pandas as pd
import pytest

import eet_bench as eet
from tests.readers.test_field_files import RANDOM, refusal, saved

PATTERN = "{problem}.{algorithm}.s{run}.txt"
COSTS = {
    cell: (1000 + 100 * RANDOM[at, :4]).round(2).tolist()
    for at, cell in enumerate(product(("ils", "L_SHADE"), ("a280", "berlin52")))
}


def samples(results):
    return {x: results[x].tolist() for x in product(results.algorithms, results.problems)}


def logs(folder, text, pattern=PATTERN):
    for (algorithm, problem), costs in COSTS.items():
        for run, cost in enumerate(costs):
            name = pattern.format(problem=problem, algorithm=algorithm, run=run)
            saved(folder, name, text.format(cost=cost, time=run + 0.5))


@pytest.mark.parametrize(
    ("text", "column"),
    [
        ("Cost: {cost}\nTime: {time}s\n", "Cost"),
        ("{cost} {time}\n", "column 1"),
        ("{cost}\n{time}\n", "column 1"),
        ("cost,time\n{cost},{time}\n", "cost"),
        ("Route #1: 3 4 5\nRoute #2: 1 2\nCost {cost}\nTime {time}\n", "Cost"),
        ("iter 1 cost 9999\niter 2 cost 5000\nBest cost = {cost}\ntime: {time}\n", "Best cost"),
    ],
)
def test_a_logs_time_is_no_result(tmp_path, text, column):
    logs(tmp_path, text)
    keys = {"paths": PATTERN} | ({"layout": "curves"} if "iter" in text else {})
    assert "--paths" in refusal(tmp_path)
    assert "--value-column" in refusal(tmp_path, **keys)
    assert samples(eet.read(tmp_path, value_column=column, **keys)) == COSTS


@pytest.mark.parametrize(
    "pattern", ["{algorithm}_{problem}_{run}.log", "{problem}/{algorithm}/{run}"]
)
def test_a_pattern_may_span_folders_and_cut_at_a_part_of_a_name(tmp_path, pattern):
    logs(tmp_path, "{cost}\n", pattern)
    assert samples(eet.read(tmp_path, paths=pattern)) == COSTS
    assert "no file matches" in refusal(tmp_path, paths=pattern + ".csv")
    assert "no field {solver}" in refusal(tmp_path, paths="{solver}")


def test_a_log_without_a_result_is_a_gap(tmp_path):
    logs(tmp_path, "cost = {cost}\n")
    saved(tmp_path, "a280.ils.s2.txt", "Segmentation fault\n")
    assert np.isnan(eet.read(tmp_path, paths=PATTERN)["ils", "a280"]).tolist() == [0, 0, 1, 0]


def test_a_flat_json_object_for_each_run(tmp_path):
    for (algorithm, problem), costs in COSTS.items():
        for seed, cost in enumerate(costs):
            run = {"solver": algorithm, "problem": problem, "seed": seed, "cost": cost}
            saved(tmp_path, f"{algorithm}-{problem}-{seed}.json", json.dumps(run))
    saved(tmp_path, "settings.json", '{"threads": 4}')
    assert samples(eet.read(tmp_path)) == COSTS


def test_a_merged_header_of_two_rows(tmp_path):
    table = pd.DataFrame(COSTS).rename_axis("run")
    table.to_excel(path := tmp_path / "a.xlsx")
    assert "--algorithm-column 'upper header'" in refusal(path)
    assert samples(eet.read(path, algorithm_column="upper header")) == COSTS
    table.rename(columns={"a280": "cost", "berlin52": "time"}).to_excel(path)
    assert "--metric cost" in refusal(path)
    assert eet.read(path, metric="time")["ils"].tolist() == COSTS["ils", "berlin52"]


def test_a_row_for_each_instance_and_a_column_for_each_run(tmp_path):
    for name in ("ils", "L_SHADE"):
        rows = [
            {"ID": problem}
            | {f"z{n}": x for n, x in enumerate(COSTS[name, problem])}
            | {f"t{n}": 5 + n for n in range(4)}
            for problem in ("a280", "berlin52")
        ]
        saved(tmp_path, f"{name}.csv", pd.DataFrame(rows))
    assert "--value-column z" in refusal(tmp_path, files="algorithms")
    assert samples(eet.read(tmp_path, files="algorithms", value_column="z")) == COSTS
    saved(tmp_path, "ils.csv", pd.DataFrame(rows).assign(z0="12 km"))
    assert "'12 km' is not a number" in refusal(tmp_path, files="algorithms", value_column="z")


def test_a_linear_programme_holds_no_results(tmp_path):
    rows = "".join(f" c{n}: {n + 2} x1 + {7 - n} x2 <= {n * n}\n" for n in range(6))
    model = f"Maximize\n obj: 3 x1 + 2 x2\nSubject To\n{rows}End\n"
    assert "Give a table of results" in refusal(saved(tmp_path, "model.lp", model))


def test_one_curve_for_each_algorithm_is_refused(tmp_path):
    falling = RANDOM[:, :2] * np.linspace(9, 1, 40)[:, None] + np.linspace(9, 0, 40)[:, None]
    curves = pd.DataFrame(np.minimum.accumulate(falling), columns=["GA", "DE"])
    for table in (curves, curves.reset_index(names="iteration"), curves.melt(var_name="solver")):
        assert "One curve" in refusal(saved(tmp_path, "a.csv", table))


@pytest.mark.parametrize("problem", [{}, {"problem": "tsp"}])
def test_algorithms_without_a_shared_instance_are_refused(tmp_path, problem):
    for at, name in enumerate("ab"):
        runs = {"algorithm": name, "instance": [f"{name}{n}" for n in range(9)]}
        saved(tmp_path, f"{name}/x.csv", pd.DataFrame(runs | problem | {"value": RANDOM[at, :9]}))
    assert "instance" in refusal(tmp_path / "a", tmp_path / "b")
