"""Files that others published, against the figures of their sources."""

import shutil

import numpy as np
import pytest
from scipy.stats import mannwhitneyu

import eet_bench as eet
from tests.support import public, warned


def test_cec(tmp_path):
    results = eet.read(
        shutil.copytree(public("cec2017"), tmp_path / "c", ignore=lambda *_: ["finals_d10.csv"])
    )
    assert set(results.algorithms) == {"DES", "EBOwithCMAR", "LSHADE_SPACMA", "MOS-SOCO2011", "jSO"}
    assert [x.role for x in results.roles if x.source.endswith(".xlsx")] == ["ignored"]
    jso = results["jSO", "F5 d10"]
    assert (len(jso), jso.mean(), jso.std(ddof=1)) == pytest.approx(
        (51, 1.755811, 0.760041), abs=1e-6
    )
    assert len(results["MOS-SOCO2011", "F5 d10"]) == 51
    study = eet.compare(results, baseline="jSO", error_floor=0)
    chances = {x.a: 1 - x.a12 for x in study.comparisons if x.problem == "F5 d10" and x.a[0] != "M"}
    for name, chance in chances.items():  # jSO's file has 6 digits, and the others have more.
        theirs = [float(f"{x:.6g}") for x in results[name, "F5 d10"]]
        assert chance == pytest.approx(mannwhitneyu(theirs, jso).statistic / 51**2)
    assert len(chances) == 3
    assert [x.verdict for x in study.comparisons if x.problem == "F1 d10"] == ["equivalent"]


def test_saes():
    for metric, higher in (("HV", True), ("ep", False)):
        results = eet.read(public("saes"), metric=metric)
        assert (len(results.algorithms), len(results.problems), len(results["MOEAD", "DTLZ1"])) == (
            5,
            7,
            30,
        )
        assert set(results.maximize.values()) == {higher}


def test_jmetalpy():
    results = eet.read(public("jmetalpy"), metric="HV")
    assert results["MOEAD", "ZDT4"].tolist() == [0] * 30
    assert all(results.maximize.values())
    assert warned(eet.summarize(results, "ratio", "MOEAD"), "zero or negative")


def test_adastop():
    results = eet.read(public("adastop-walker"))
    means = {name: results[name].mean() for name in results.algorithms}
    assert means == pytest.approx(
        {"SAC": 4543.398, "PPO": 2901.528, "TRPO": 1215.416, "DDPG": 884.119}, abs=1e-3
    )
    with pytest.raises(eet.InputError, match="--maximize"):
        eet.compare(results)
    scores = eet.read(*sorted(public("adastop-paper").glob("*.txt")))
    (found,) = eet.compare(scores, maximize=True).comparisons
    assert (found.n_a, round(found.a12, 3)) == (192, 0.833)


def test_the_finals_of_cec_2017():
    study = eet.compare(
        public("cec2017/finals_d10.csv"), baseline="EBOwithCMAR", question="overall"
    )
    assert max(x.delta for x in study.suite.overall) == pytest.approx(-0.07, abs=0.005)


def test_filo2_is_read_with_the_flags_that_its_refusal_names():
    with pytest.raises(eet.InputError, match=r"(?s)column z .*--files algorithms"):
        eet.compare(public("filo2"))
    keys = {"value_column": "z", "files": "algorithms", "baseline": "filo2-x"}
    deltas = [x.delta for x in eet.compare(public("filo2"), maximize=False, **keys).comparisons]
    assert np.mean(deltas) == pytest.approx(-0.16, abs=0.005)
    assert np.unique(np.sign(deltas), return_counts=True)[1].tolist() == [65, 11, 24]


def test_iohprofiler():
    results = eet.read(public("iohprofiler"))
    assert [np.median(results[name]) for name in results.algorithms] == pytest.approx(
        [0.001910, 0.049588], abs=1e-6
    )
    assert "15 pairs" in eet.compare(results).comparisons[0].sentence


def test_coco():
    assert eet.read(public("coco"))["BFGS-scipy-2019"].max() < 1e-8
    times = eet.read(public("coco"), metric="evaluations")["BFGS-scipy-2019"]
    assert (len(times), round(times.mean(), 2)) == (15, 19.13)
    first_hits = eet.read(public("coco"), metric="time_to_target")["BFGS-scipy-2019"]
    assert first_hits[:4].tolist() == [10, 14, 14, 10]


def test_the_coco_archive_needs_both_kinds_of_log(tmp_path):
    folder = public("coco-archive")
    for source in (folder, shutil.make_archive(tmp_path / "direct", "zip", folder)):
        results = eet.read(source)
        medians = [np.median(results["DIRECT", f"f{n} d5"]) for n in (3, 4)]
        assert medians == pytest.approx([2.985, 10.94], rel=1e-3)
    after_500 = [
        np.median([x.errors[x.evaluations <= 500][-1] for x in runs.curves])
        for runs in results._runs.values()
    ]
    assert after_500 == pytest.approx([0.00288, 3.567, 15.93, 22.89], rel=2e-3)
