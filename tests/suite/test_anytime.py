"""ERT, ECDF, AOCC and the U-score: against published values, peers, and curves known by heart."""

import json
import pickle
from unittest import mock

import numpy as np
import pytest

import eet_bench as eet
from eet_bench.model.curves import Curve
from eet_bench.report.formats.text import to_text
from eet_bench.report.sections.anytime import anytime_blocks
from eet_bench.store.runs import StoredRows
from eet_bench.suite.running_time import running_times
from tests.support import public


def stairs(seed, problem, steps, fails=False):
    """Its error is 1,000, and then each step's from that step's evaluation on."""
    if fails and seed % 2:
        raise ValueError("half of its runs fail")
    for n in range(1, problem.budget + 1):
        problem([min([1e3, *(error for at, error in steps if at <= n)]), seed / 2**32])


def run_stairs(algorithms, problems="p", **keys):
    table = {"use": lambda x: x[0], "bounds": [0, 1000], "n_var": 2, "optimum": 0}
    return eet.run(
        algorithms={name: {"use": stairs, "params": x} for name, x in algorithms.items()},
        problems=dict.fromkeys(problems, table),
        **{"budget": 100, "runs": 12} | keys,
    )


SPRINTER_AND_STAYER = {"sprinter": {"steps": [(1, 1e-3)]}, "stayer": {"steps": [(51, 0.0)]}}


def ert_of(anytime, algorithm, target):
    return next(x for x in anytime.ert if (x.algorithm, x.target) == (algorithm, target))


@pytest.fixture(scope="module")
def crossing():
    return run_stairs(SPRINTER_AND_STAYER, "pq", report={"names": {"stayer": "Stayer"}})


@pytest.mark.xdist_group("crossing")
class TestCurvesThatCross:
    def test_the_measures(self, crossing):
        anytime = crossing.suite.anytime
        # Half way down all the time, and all the way down half of the time.
        assert anytime.aocc == pytest.approx({"sprinter": 0.5, "stayer": 0.5})
        assert [ert_of(anytime, x, 1e-3).ert for x in anytime.aocc] == [1, 51]
        assert [ert_of(anytime, x, 1e-8).ert for x in anytime.aocc] == [np.inf, 51]
        at = np.array(anytime.ecdf.evaluations_per_dimension)
        assert anytime.ecdf.shares["stayer"] == tuple(1.0 * (at >= 51 / 2))
        assert set(anytime.ecdf.shares["sprinter"]) == {26 / 51}

    def test_the_reader_is_told_that_the_winner_depends_on_the_budget(self, crossing):
        (pair,) = crossing.suite.anytime.over_budget
        assert pair.deltas == (1.0,) * 9 + (-1.0,) * 5
        assert pair.deltas[-1] == crossing.suite.overall[0].delta
        told = " ".join(to_text(anytime_blocks(crossing._findings, detailed=False)).split())
        assert "sprinter leads at 1% to 50% and Stayer leads at 60% to 100% of the budget" in told

    def test_the_json(self, crossing):
        suite = json.loads(json.dumps(crossing.to_dict(), allow_nan=False))["suite"]
        assert suite["u_score"] == {"sprinter": 0, "stayer": 2 * 12 * 12}
        assert suite["anytime"]["ert"][-1]["ert"] == 51

    @pytest.mark.parametrize(
        ("name", "problem", "legend"),
        [("ert", "q", "Stayer"), ("ecdf", None, "Stayer"), ("budget", None, "sprinter v. Stayer")],
    )
    def test_figures_have_the_printed_names(self, crossing, name, problem, legend):
        assert crossing.plot(name, problem=problem).legends[0].get_texts()[-1].get_text() == legend


def test_aocc_as_a_measure_and_under_a_cutoff():
    study = run_stairs(SPRINTER_AND_STAYER, measure="aocc", cutoff=60)
    assert study.comparisons[0].verdict == "better"
    areas = study.runs().groupby("algorithm").value.mean().to_dict()
    assert areas == pytest.approx({"sprinter": 0.5, "stayer": 10 / 60})
    assert study.suite.anytime.aocc == pytest.approx(areas)


def test_a_failed_run_costs_the_whole_budget():
    steps = {"steps": [(10, 0.0)]}
    study = run_stairs({"sound": steps, "frail": steps | {"fails": True}})
    found = ert_of(study.suite.anytime, "frail", 1e-8)
    failures = 12 - found.successes
    assert 0 < failures == (study.runs().status == "error").sum()
    assert found.ert == pytest.approx(10 + 100 * failures / found.successes)
    assert study.suite.anytime.aocc["frail"] == pytest.approx(0.91 * found.successes / 12)


def test_traces_are_read_only_when_wanted(tmp_path, monkeypatch):
    monkeypatch.setattr("eet_bench.report.files.report_files", lambda *_: {})
    keys = {"algorithms": {"a": "eet:random", "b": "eet:de"}, "problems": ["pymoo:sphere"]}
    made = eet.run(**keys, budget=200, runs=3, out=tmp_path)
    with mock.patch.object(StoredRows, "_load", side_effect=AssertionError):
        loaded = eet.load(tmp_path)
    assert pickle.loads(pickle.dumps(loaded.suite)).anytime == made.suite.anytime


def test_erts_interval_allows_for_failures_that_were_not_seen():
    """Of 15 runs that all succeed, Clopper and Pearson allow 21.8% to fail."""
    solved = Curve(evaluations=np.array([10.0]), errors=np.zeros(1), spent=10, dimension=1)
    found = next(running_times("a", "p", [solved] * 15, 1000, 0.05))
    assert found.ci == pytest.approx((10 - 9 * 0.218, 10 + 1000 * 0.218 / 0.782), rel=0.05)


def test_the_u_score_of_the_competitions_example():
    ranks = {"p": [12, 10, 8, 4], "q": [11, 9, 6, 3], "r": [7, 5, 2, 1]}
    table = {name: {"f": own, "g": [0.0] * 4} for name, own in ranks.items()}
    # On g, all 32 duels of each are ties.
    assert eet.compare(table, maximize=True).suite.u_score == {"p": 24 + 16, "q": 35, "r": 21}


def test_more_runs_do_not_raise_the_u_score():
    table = {"few": dict.fromkeys("fg", (1, 2)), "many": dict.fromkeys("fg", (1, 2) * 9)}
    assert eet.compare(table).suite.u_score == {"few": 4, "many": 4}


def test_cec_2022_ranks_solved_runs_by_speed(tmp_path):
    for name, ended in (("quick", 150_000), ("slow", 160_000)):  # Both after the 15th checkpoint.
        matrix = np.vstack([np.ones((15, 30)), np.zeros(30), ended + np.arange(30)])
        np.savetxt(tmp_path / f"{name}_1_10.txt", matrix)
    assert eet.compare(eet.read(tmp_path)).suite.u_score == {"quick": 900, "slow": 0}


def test_the_values_of_cocopp_and_iohinspector_on_published_logs():
    logs = eet.read(public("iohprofiler"), public("coco"), rename={"value": "error"})
    anytime = eet.compare(logs).suite.anytime
    erts = [ert_of(anytime, "BFGS-scipy-2019", x).ert for x in (10, 0.1, 1e-8)]
    assert erts == pytest.approx([9.933333, 12.4, 12.933333])
    # Its area starts at evaluation 0, so it may differ by one part in the budget.
    assert anytime.aocc["HillClimber"] == pytest.approx(0.432726, abs=1 / 1000)
    assert anytime.aocc["RandomSearch"] == pytest.approx(0.312358, abs=1 / 1000)


def test_a_pairs_delta_over_the_budget_ends_at_its_overall_delta():
    """Though a third algorithm stopped sooner."""
    algorithms = {name: {"use": "eet:de", "params": {"pop_size": 8}} for name in ("a", "b")}
    suite = eet.run(
        algorithms=algorithms | {"random": "eet:random"},
        problems={"f": {"use": "ioh:bbob", "functions": [1, 2, 5], "dimensions": 2}},
        budget=160,
        question="overall",
        max_runs=45,
        n_jobs=1,
    ).suite
    assert len({x.runs for x in suite.overall}) > 1
    ends = [x.deltas[-1] for x in suite.anytime.over_budget]
    assert ends == pytest.approx([x.delta for x in suite.overall])
