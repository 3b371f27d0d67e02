"""One answer for the test set, which no hand-tuned default can buy, and the paper's tables."""

import json
import random
import re
import sys
from functools import partial

import numpy as np
import pytest
from scipy import stats

import eet_bench as eet
from benchmarks.landscapes import tunable
from benchmarks.tuned_suite import CASES, shelf, study_of
from eet_bench.core.clusters import ClusterDuels
from eet_bench.core.recorder import Names
from eet_bench.studies.checking import check
from eet_bench.studies.session import Session
from tests.in_process import eet_here
from tests.support import stage, warned, watching, write

FEW = {"problems": 3, "validation_runs": 4}


def test_the_variance_is_taken_between_tunings():
    """With effects that add, it is Welch's test of the tunings' effects."""
    a, b = np.random.default_rng(0).normal([[0.03], [0]], [[0.02], [0.05]], (2, 9))
    means = a[:, None] - b[None, :]
    found = ClusterDuels(means=means, delta=float(means.mean()), tied=0, runs=10_000)
    welch = stats.ttest_ind(a, b, equal_var=False)
    assert found.p_value == pytest.approx(welch.pvalue, rel=0.05)
    assert found.interval(0.05) == pytest.approx(tuple(welch.confidence_interval()), rel=0.02)


def test_one_headline_settles_what_no_problem_alone_does():
    study = study_of(*CASES["a delta of 0.33 remains"])
    (headline,), (overall,) = study.conclusions, study.tuned_suite.overall
    assert headline.startswith("Over the 10 held-out problems: A's advantage is real")
    assert "after 8 tunings of 30 runs" in headline
    assert "gain from tuning is 33% for A and 33% for B" in headline
    assert overall.delta == pytest.approx(0.33, abs=0.08)
    assert overall.delta == pytest.approx(np.mean([x.delta for x in stage(study, "tuned")]))
    assert all(x.estimate_only for x in study.comparisons)
    assert study.to_dict()["tuned_suite"]["overall"][0]["verdict"] == "better"
    assert str(study).startswith("Over the 10")


def test_the_headline_leads_when_each_problem_is_asked_about_too():
    study = study_of(*CASES["a delta of 0.33 remains"], question="each", repeats=8, runs=20)
    assert "advantage is real" in study.conclusions[0]
    assert (len(study.conclusions), {x.verdict for x in stage(study, "tuned")}) == (
        11,
        {"inconclusive"},
    )


@pytest.mark.parametrize("problems", [1, 3])
def test_a_hand_tuned_default_cannot_buy_the_verdict(problems):
    a, b = CASES["one default at the optimum, 5 parameters"]
    study = study_of(a, b, problems, repeats=8, validation_runs=4)
    assert "B has not caught up with A in 30 runs" in study.conclusions[0]
    assert "real" not in " ".join(study.conclusions)
    found = study.tuning["A"]
    assert (found.default_won, found.tuned) == (True, found.default)
    assert {x["gain_percent"] for x in found.by_problem.values()} == {0}


def test_a_real_advantage_survives_a_good_default():
    a = CASES["one default at the optimum, 5 parameters"][0]
    worse = tunable(partial(shelf, shift=50), x=0.9)
    assert "A's advantage is real" in study_of(a, worse, **FEW).conclusions[0]


def test_the_sampler_is_never_told_of_a_default_that_is_compared():
    def tried(x):
        runs, a = [], tunable(lambda seed, problem, x: (x - 0.3) ** 2 + (x in (0.3, 0.9)) * 9, x=x)
        a["deterministic"] = True
        keys = {"sampler": "tpe", "trials": 16, "batch": 4, "repeats": 2, "runs_per_trial": 1}
        study_of(a, a, 1, plugins=watching(runs), validation_runs=2, runs=2, **keys)
        return [x.setting for x in runs if x.stage.startswith("search")]

    assert tried(0.3) == tried(0.9)


def test_disappears_names_its_margin():
    study = study_of(tunable(shelf, x=0.5), tunable(shelf, x=0.9))
    assert "disappears" in study.conclusions[0]
    assert "within a margin of 0.1" in study.conclusions[0]


def test_a_plan_that_could_settle_nothing_says_so_before_any_run(tmp_path):
    def cautions(**keys):
        a = tunable(shelf, x=0.5)
        problems = {f"f{n}": {"params": {"scale": n + 1}} for n in range(13)}
        keys |= {"algorithms": {"A": a, "B": a}, "problems": problems, "holdout": [*problems][1:]}
        return Session.prepare("tune", None, keys)

    assert "on any one problem" in cautions(repeats=8).plan.forewarnings()[0]
    assert not cautions(repeats=8, question="overall").plan.forewarnings()
    assert "not even a delta of 1" in cautions(repeats=3, question="overall").plan.forewarnings()[0]
    agreeing, scattering = check(cautions(question="overall"), 1).power_in_tunings[1]
    assert (agreeing.verdict_share, agreeing.mean_runs) == pytest.approx((1, 8), abs=0.1)
    assert scattering.verdict_share < 0.7


def risky(seed, problem, x):
    """Above 0.5 it is 10% faster, but times out on every fourth instance."""
    if x > 0.5 and int(problem.instance) % 4 == 0:
        return 1000.0
    return random.gauss(45, 0.5) * (0.9 if x > 0.5 else 1)


def tune_risky(**keys):
    problems = {"p": {"instance": [str(n) for n in range(32)], "test": 16}}
    keys |= {"trials": 20, "sampler": "qmc", "samples": 0, "repeats": 1, "validation_runs": 64}
    return eet.tune(algorithms={"solver": tunable(risky, x=0.2)}, problems=problems, **keys)


@pytest.mark.parametrize("keys", [{"average": "mean"}, {"test": "paired_t"}])
@pytest.mark.parametrize("seed", range(3))
def test_under_means_a_rare_disaster_is_not_traded_for_small_wins(keys, seed):
    found = tune_risky(seed=seed, **keys).tuning["solver"]
    assert found.best_params["x"] <= 0.5
    assert found.tuned == pytest.approx(45, abs=0.5)


def test_where_ranks_and_means_disagree_about_a_gain_it_is_said():
    found = tune_risky().tuning["solver"]
    assert found.best_params["x"] > 0.5
    assert warned(found, "ranks and means disagree")


def test_a_test_of_means_that_goes_against_the_wins_has_a_sentence_that_makes_sense():
    base = np.random.default_rng(0).normal(45, 0.5, 80)
    found = eet.compare(
        np.where(np.arange(80) % 4, 0.9 * base, 1000), base, paired=True, test="paired_t"
    )
    assert "A is worse than B by the test that was asked for" in found.sentence
    assert "although it wins 75%" in found.sentence
    assert Names("solver", "solver").fill("{a} or {b}") == "tuned solver or its default"


def test_winners_on_a_bound_are_named_without_a_landscape():
    study = eet.tune(
        algorithms={"a": tunable(lambda seed, x: -x, x=0.5) | {"deterministic": True}},
        trials=32,
        sampler="qmc",
        samples=0,
        repeats=3,
    )
    assert warned(study.tuning["a"], "upper edge")


def test_in_optuna_a_tuning_has_a_name_and_real_results():
    a = tunable(lambda seed, x: 100 + 40 * (x - 0.3) ** 2, x=0.9) | {"deterministic": True}
    found = eet.tune(algorithms={"bowl": a}, trials=12, repeats=1, samples=0).tuning["bowl"]
    study = found.to_optuna()
    assert (study.study_name, study.best_params) == ("bowl, tuning 1", found.best_params)
    truth = [100 + 40 * (x.params["x"] - 0.3) ** 2 for x in study.trials]
    assert [x.value for x in study.trials] == pytest.approx(truth, abs=0.01)


STUDY = {
    "study.toml": """
        budget = 30
        algorithms.de = { use = "eet:de", params.pop_size = 6, space.F = { float = [0.1, 1] } }
        algorithms.ga = { use = "eet:ga", params.pop_size = 6, space.pop_size = { int = [2, 9] } }
        problems.seen = { use = "pymoo:sphere", params.n_var = 2 }
        problems.one = { use = "pymoo:ackley", params.n_var = 2 }
        problems.two = { use = "pymoo:griewank", params.n_var = 2 }
        report.names = { seen = "Sphere" }
        [experiment]
        runs = 3
        measure = ["error", "aocc"]
        [tuning]
        holdout = ["one", "two"]
        trials = 3
        runs_per_trial = 1
        repeats = 2
        validation_runs = 3
        samples = 0
    """
}


@pytest.mark.slow
def test_it_ends_in_the_papers_results_and_a_config_for_the_test_problems(tmp_path):
    write(tmp_path, STUDY)
    out = tmp_path / "results/study"
    eet_here("tune", "study.toml", "-j", 1, cwd=tmp_path)
    for name in ("tuned-results", "tuned-results-aocc", "tuned-measures", "parameters"):
        assert (out / f"tables/{name}.tex").exists()
    assert {"tuned-overall", "tuned-ecdf", "overall"} <= {
        x.stem for x in (out / "figures").iterdir()
    }
    assert "pooled over the winners of 2 tunings" in (out / "tables/tuned-results.tex").read_text()
    runs = eet.load(out).runs().query("stage.str.startswith('tuned') and problem == 'one'")
    row = next(
        x for x in (out / "tables/tuned-results.csv").read_text().split("\n") if x[:3] == "one"
    )
    assert f"{runs.groupby('algorithm')['value'].median()['de']:#.3g} " in row
    measures = json.loads((out / "result.json").read_text())["measures"]
    assert [len(x["tuned_suite"]["overall"]) for x in measures] == [1, 1]
    assert "comparisons of the defaults finished" in eet_here("status", out, cwd=tmp_path).stdout
    again = eet.run(out / "tuned.toml", out=tmp_path / "again")
    assert [x.problem for x in again.comparisons] == ["one", "two"]
    methods = " ".join((tmp_path / "again/methods.tex").read_text().split())
    assert "These settings were found by tuning on seen" in methods


def test_the_main_answer_is_there_before_the_sensitivity_is(tmp_path, no_reports, caplog):
    def interrupt(template):
        template.on("run_finished", lambda spec, _: spec.stage == "best" and sys.exit())

    config, keys = write(tmp_path, STUDY), {"out": tmp_path / "out", "samples": 8}
    with pytest.raises(SystemExit):
        eet.tune(config, plugins=[interrupt], **keys)
    assert "The main answer is in" in caplog.text
    early = json.loads((tmp_path / "out/result.json").read_text())
    assert "sensitivity is not finished" in early["warnings"][-1]
    assert eet.tune(config, **keys).conclusions[:3] == early["conclusions"]


def test_a_tuning_can_be_confirmed(tmp_path, no_reports):
    config, out = write(tmp_path, STUDY), tmp_path / "out"
    explored = set(eet.tune(config, out=out).runs()["seed"])
    confirmed = eet.tune(config, out=out, confirm=True)
    assert (confirmed.standing, explored.isdisjoint(confirmed.runs()["seed"])) == (
        "confirmed",
        True,
    )


def test_a_search_for_an_operator_has_a_headline_too():
    study = eet.design(
        algorithms={"de": {"use": "eet:de", "params": {"pop_size": 10}}},
        problems=["pymoo:sphere", "pymoo:ackley", "pymoo:rastrigin"],
        holdout=["ackley", "rastrigin"],
        budget=50,
        candidates=2,
        question="overall",
        max_runs=5,
    )
    assert str(study).startswith("Over the 2 held-out problems, after 2 candidates against as many")


def _risky(seed, problem, x):
    """Most runs gain from x, but the mean is 10 + 27 x."""
    rng = np.random.default_rng(seed)
    return 10 - 3 * x + 0.3 * rng.normal() + 200 * (rng.random() < 0.15 * x)


def _safe(seed, problem, x):
    return 9.5 + (x - 0.5) ** 2 + 0.3 * np.random.default_rng(seed).normal()


def test_a_missed_disaster_is_the_headline_of_a_study_of_means():
    study = study_of(
        tunable(_risky, x=0.0),
        tunable(_safe, x=0.5),
        3,
        average="mean",
        repeats=8,
        validation_runs=20,
    )
    assert "Tuning made the mean of A worse, so nothing follows" in study.conclusions[0]
    assert any("default is kept" in x for x in study.tuning["A"].warnings)
    assert study.tuning["A"].default_won


def test_a_clean_sweep_at_the_defaults_is_as_sure_as_its_runs():
    study = study_of(tunable(shelf, x=0.5), tunable(shelf, x=0.9), repeats=8, **FEW)
    assert re.search(r"delta is 1.00 \(0.9\d to 1.00\) at the defaults", study.conclusions[0])
    assert "Whether A's advantage remains" not in study.conclusions[0]


def test_a_default_that_wins_every_tuning_is_not_tested_against_itself():
    a, b = CASES["one default at the optimum, 5 parameters"]
    study = study_of(a, b, 1, repeats=4, validation_runs=4)
    assert {x.a: x.estimate_only for x in stage(study, "gain")} == {"A": True, "B": False}
    problems = {"f": {"params": {"scale": 1}}}
    alone = eet.tune(algorithms={"A": a}, problems=problems, trials=8, repeats=2, samples=0)
    assert str(alone).startswith("2 tunings of A found nothing better than its default.")
