"""Fronts that were made elsewhere. The real files are those that moocore ships."""

import json
from itertools import product

import moocore
import numpy as np
import pandas as pd
import pytest

import eet_bench as eet
from eet_bench.model.points import as_points
from eet_bench.model.runs import RunResult
from eet_bench.problems.facts import ProblemFacts
from eet_bench.studies.front_scales import piloted
from tests.in_process import eet_here
from tests.support import warned

TPLS = moocore.get_dataset_path("tpls50x20_1_MWT.csv")
WROTS = [moocore.get_dataset_path(f"wrots_{x}_dat.xz") for x in ("l100w10", "l10w100")]


def curves(shift, runs=6):
    rng = np.random.default_rng(round(shift * 10))
    return [
        np.column_stack([x, 1 - x]) + shift + 0.01 * rng.random() for x in rng.random((runs, 7))
    ]


FRONTS = {"new": curves(0.0), "old": curves(0.1)}
TABLE = pd.DataFrame(
    [
        (name, run, *point)
        for name, own in FRONTS.items()
        for run, x in enumerate(own)
        for point in x
    ],
    columns=["algorithm", "run", "f1", "f2"],
)


def lines(front, separator=" "):
    return "".join(f"{separator.join(map(repr, point))}\n" for point in front.tolist())


def medians(study):
    grid = study._findings.grid
    return {name: grid.center(name, grid.problems[0]) for name in grid.algorithms}


def test_a_long_table_gives_moocores_own_hypervolumes():
    table, objectives = pd.read_csv(TPLS), ["Makespan", "WeightedTardiness"]
    best = moocore.filter_dominated(table[objectives].to_numpy())
    ideal, extent = best.min(axis=0), np.ptp(best, axis=0)
    volumes = table.groupby(["algorithm", "run"])[objectives].apply(
        lambda x: moocore.hypervolume(x.to_numpy(), ref=ideal + 1.1 * extent) / extent.prod()
    )
    study = eet.compare(TPLS, fronts=True, measure=["hypervolume", "epsilon"])
    assert medians(study) == pytest.approx(volumes.groupby("algorithm").median().to_dict())
    assert [x["name"] for x in study.to_dict()["measures"]] == ["hypervolume", "epsilon"]


def test_moocores_sets_go_through_the_command_to_a_report(tmp_path):
    done = eet_here(
        "compare",
        *map(str, WROTS),
        "--fronts",
        "--metric",
        "igd_plus",
        "--json",
        "--out",
        "out",
        cwd=tmp_path,
    )
    (found,) = json.loads(done.stdout)["comparisons"]
    assert (found["a"], found["n_a"], found["n_b"]) == ("wrots_l100w10_dat", 100, 100)
    assert "Every objective is minimised" in done.stderr
    assert {x.name for x in (tmp_path / "out/figures").iterdir()} >= {
        "front-01.pdf",
        "attainment-01.pdf",
    }


@pytest.mark.parametrize(
    ("name", "separator"), [("FUN{}.csv", ","), ("FUN.{}.tsv", " "), ("FUN.{}", "\t")]
)
def test_jmetals_folders(name, separator, tmp_path):
    for algorithm, own in FRONTS.items():
        for problem in ("ZDT1", "ZDT2"):
            (folder := tmp_path / algorithm / problem).mkdir(parents=True)
            (folder / "BEST_HV_FUN.csv").write_text(lines(own[0], ","))
            for run, front in enumerate(own):
                (folder / name.format(run)).write_text(lines(front, separator))
                (folder / name.replace("FUN", "VAR").format(run)).write_text("1 2 3\n")
    study = eet.compare(tmp_path, fronts=True)
    assert [(x.a, x.problem, x.n_a) for x in study.comparisons] == [
        ("new", "ZDT1", 6),
        ("new", "ZDT2", 6),
    ]
    assert medians(study) == medians(eet.compare(TABLE, fronts=True))
    with pytest.raises(eet.InputError, match="--fronts"):
        eet.compare(tmp_path / "new/ZDT1" / name.format(0))


def test_sets_with_a_comment_on_top_are_fronts_or_are_refused(tmp_path):
    for name, own in FRONTS.items():
        (tmp_path / f"{name}.dat").write_text("#\tsteps = 100\n" + "\n".join(map(lines, own)))
    assert medians(eet.compare(tmp_path, fronts=True)) == medians(eet.compare(TABLE, fronts=True))
    with pytest.raises(eet.InputError, match="--fronts"):
        eet.compare(tmp_path)
    (tmp_path / "new.dat").write_text("1 2\n3\n\n1 2\n")
    with pytest.raises(eet.InputError, match="same number of finite values"):
        eet.compare(tmp_path, fronts=True)


@pytest.mark.parametrize("source", [WROTS, TPLS, moocore.get_dataset_path("input1.dat")])
@pytest.mark.parametrize("keys", [{}, {"maximize": False}, {"files": "algorithms"}])
def test_moocores_files_are_refused_without_the_flag(source, keys):
    with pytest.raises(eet.InputError, match="--fronts"):
        eet.compare(source, **keys)


def test_points_that_a_status_marks_do_not_count():
    dreams = TABLE[TABLE.algorithm == "old"].assign(f1=-0.1, f2=-0.1, valid="no")
    table = pd.concat([TABLE.assign(valid="yes"), dreams], ignore_index=True)
    with pytest.raises(eet.InputError, match="--status valid=1"):
        eet.compare(table, fronts=True)
    marked = eet.compare(table, fronts=True, status="valid=yes")
    assert medians(marked) == medians(eet.compare(TABLE, fronts=True))


@pytest.mark.parametrize("stray", [(1e9, -0.01), (1e9, 1e9), (-0.01, 1e9)])
def test_one_far_point_does_not_set_the_scale(stray):
    table = TABLE.copy()
    table.loc[len(table)] = ["old", 0, *stray]
    expected = medians(eet.compare(TABLE, fronts=True))
    assert medians(eet.compare(table, fronts=True)) == pytest.approx(expected, rel=0.02)


def test_one_far_point_of_a_pilot_run_does_not_set_the_scale():
    def front_of(*strays):
        procedure = piloted("p", ProblemFacts(table="p"), ["new"], seed=0)
        (batch,) = next(procedure).batches
        fronts = [np.vstack([FRONTS["new"][0], *strays]), *FRONTS["new"][1:3]]
        batch.results[:] = [RunResult(status="ok", front=as_points(x)) for x in fronts]
        with pytest.raises(StopIteration) as stop:
            next(procedure)
        return stop.value.value.front

    assert front_of([1e9, -0.01]) == front_of()


def test_each_objective_has_its_own_direction(tmp_path):
    expected = medians(eet.compare(TABLE, fronts=True))
    table = TABLE.assign(f2=5 - TABLE.f2)
    assert medians(eet.compare(table, fronts=True, maximize=[False, True])) == pytest.approx(
        expected
    )
    named = table.rename(columns={"f1": "time", "f2": "profit"})
    assert medians(eet.compare(named, fronts=True)) == pytest.approx(expected)
    table.rename(columns={"f1": "time", "f2": "yield"}).to_csv(tmp_path / "a.csv", index=False)
    command = "compare", "a.csv", "--fronts", "--json"
    assert "--directions min,max" in eet_here(*command, cwd=tmp_path, status=2).stderr
    done = eet_here(*command, "--directions", "min,max", cwd=tmp_path)
    assert json.loads(done.stdout)["comparisons"][0]["delta"] == 1


def test_a_reference_front_of_the_opposite_sign_is_refused(tmp_path):
    (path := tmp_path / "best.csv").write_text("f1,f2\n0.1,-0.9\n0.5,-0.5\n0.9,-0.1\n")
    with pytest.raises(eet.InputError, match="objective 2, it has the opposite sign"):
        eet.compare(TABLE, fronts=True, reference_front=path)


def test_the_direction_and_the_reference_are_the_users(tmp_path):
    assert eet.compare(TABLE, fronts=True).comparisons[0].delta == 1
    assert eet.compare(TABLE, fronts=True, maximize=True).comparisons[0].delta == -1
    (path := tmp_path / "best.csv").write_text("f1,f2\n0,1\n1,0\n")
    study = eet.compare(TABLE, fronts=True, reference_front=path, reference_point=2)
    assert medians(study)["new"] == pytest.approx(
        np.median([moocore.hypervolume(x, ref=[2, 2]) for x in FRONTS["new"]])
    )
    assert not warned(study, "only within")


@pytest.mark.parametrize(
    ("table", "message"),
    [
        (TABLE.assign(generation=np.arange(len(TABLE)) % 2), "not clear what generation is for"),
        (TABLE.assign(city=["a", "b"] * 42), "--ignore-column city"),
        (TABLE.drop(columns="run"), "--run-column"),
        (TABLE.assign(f2=np.nan), "finite value"),
    ],
)
def test_a_table_is_not_guessed_into_fronts(table, message):
    with pytest.raises(eet.InputError, match=message):
        eet.compare(table, fronts=True)


@pytest.mark.parametrize("layout", ["{problem}/{name}.dat", "{problem}/{name}/run{run}.csv"])
def test_a_folder_for_each_problem(layout, tmp_path):
    for name, own in FRONTS.items():
        for problem, (run, front) in product(("ZDT1", "ZDT2"), enumerate(own)):
            path = tmp_path / layout.format(problem=problem, name=name, run=run)
            path.parent.mkdir(parents=True, exist_ok=True)
            with path.open("a") as file:
                table = pd.DataFrame(front, columns=["cost", "time"])
                file.write(table.to_csv() if path.suffix == ".csv" else lines(front) + "\n")
    study = eet.compare(tmp_path, fronts=True, files="algorithms")
    assert medians(study) == medians(eet.compare(TABLE, fronts=True))
    assert study.plot("front", problem="ZDT2").axes[0].get_xlabel() == (
        "cost" if "csv" in layout else "f1"
    )
