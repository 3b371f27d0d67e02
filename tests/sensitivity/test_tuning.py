"""Tuning studies on generators whose truth is known."""

import json
import random
from collections import Counter

import optuna
import pytest

import eet_bench as eet
from benchmarks.landscapes import bowl, needle, noise, plateau, rugged, tunable
from tests.support import eet_command, stage, stored_runs, warned, watching, write

SMALL = {"trials": 12, "repeats": 3, "samples": 8}


@pytest.fixture(scope="module")
def shapes():
    runs = []
    algorithms = {
        "plateau": tunable(plateau, x=0.5, dummy=0.5),
        "needle": tunable(needle, x=0.1, dummy=0.5),
    }
    return eet.tune(algorithms=algorithms, trials=30, repeats=10, plugins=watching(runs)), runs


@pytest.mark.xdist_group("shapes")
class TestPlateauAndNeedle:
    def test_robustness_is_the_share_of_the_range(self, shapes):
        for name, truth in (("plateau", 0.8), ("needle", 0.1)):
            found = shapes[0].tuning[name]
            assert (found.robustness, found.reaches_target) == pytest.approx(
                (truth, truth), abs=0.15
            )
            assert found.robustness_ci[0] < truth < found.robustness_ci[1]

    def test_a_dummy_ranks_last_and_is_named(self, shapes):
        for found in shapes[0].tuning.values():
            assert found.importance["x"] > found.importance["dummy"] == 0
            assert warned(found, "dummy has no effect at all")
            assert not warned(found, "x has no effect")
        low, high = shapes[0].tuning["needle"].good_ranges["x"]
        assert 0.6 < low < high < 0.7

    def test_the_expected_best_matches_the_formula(self, shapes):
        curve = shapes[0].tuning["needle"].expected_best[""]
        for n in (1, 5, 20):
            assert curve.low[n - 1] < 10 * 0.9**n < curve.high[n - 1]

    def test_budgets_are_equal(self, shapes):
        search = [spec for spec in shapes[1] if spec.stage.startswith("search")]
        assert set(
            Counter((spec.algorithm, spec.stage.split(".")[1]) for spec in search).values()
        ) == {30 * 5}

    def test_validation_uses_fresh_seeds(self, shapes):
        seeds = {
            kind: {x.seed for x in shapes[1] if x.stage.startswith(kind)}
            for kind in ("search", "tuned")
        }
        assert len(seeds["tuned"]) >= 10 * 10  # Those of the needle, whose default never wins.
        assert not seeds["search"] & seeds["tuned"]

    def test_a_tuning_is_an_optuna_study(self, shapes):
        found = shapes[0].tuning["needle"]
        assert found.to_optuna().best_params == found.best_params
        study = found.to_optuna(repeat=2)
        assert study.best_params == found.winners[1]
        assert len(study.trials) == 30 * 5
        assert 0.6 < study.best_params["x"] < 0.7


def test_the_needle_needs_more_trials():
    algorithms = {"plateau": tunable(plateau, x=0.9), "needle": tunable(needle, x=0.1)}
    keys = {"sampler": "qmc", "trials": 18, "runs_per_trial": 1, "repeats": 12, "samples": 8}
    study = eet.tune(algorithms=algorithms, **keys)
    assert study.tuning["needle"].trials_to_target > study.tuning["plateau"].trials_to_target
    (compared,) = study.to_dict()["effort_comparisons"]
    assert (compared["verdict"], compared["test"]["name"]) == ("better", "log_rank")


def test_a_lucky_trial_is_no_gain():
    study = eet.tune(algorithms={"a": tunable(noise, x=0.5)}, sampler="qmc", repeats=10, samples=32)
    assert stage(study, "gain")[0].verdict != "better"
    assert abs(study.tuning["a"].tuned) < 0.35
    assert study.tuning["a"].importance == {"x": 0}
    assert (
        abs(study.tuning["a"].expected_best[""].expected[-1]) < 0.6
    )  # The luckiest of 16 is near -1.


@pytest.mark.slow
def test_two_copies_are_rarely_called_different():
    copies = dict.fromkeys("ab", tunable(rugged, x=0.5, y=0.5))
    keys = {
        "sampler": "qmc",
        "trials": 4,
        "runs_per_trial": 1,
        "samples": 0,
        "runs": 2,
        "validation_runs": 5,
    }
    verdicts = [
        stage(eet.tune(algorithms=copies, seed=seed, **keys), "tuned")[0].verdict
        for seed in range(30)
    ]
    assert sum(verdict in ("better", "worse") for verdict in verdicts) <= 4


def test_a_win_through_better_defaults_is_reported_as_such():
    study = eet.tune(
        algorithms={"A": tunable(bowl, x=0.3), "B": tunable(bowl, x=0.9)},
        trials=20,
        samples=0,
        sampler="qmc",
    )
    assert [x.verdict for x in stage(study, "default")] == ["better"]
    assert study.conclusions[0].startswith("A's advantage disappears once B is tuned as well")
    assert [x.verdict == "better" for x in stage(study, "gain")] == [False, True]


def test_a_real_advantage_that_shows_only_once_tuned():
    def deep(seed, x):
        return random.gauss(-20 if x < 0.2 else 20)

    study = eet.tune(
        algorithms={"deep": tunable(deep, x=0.9), "flat": tunable(noise, x=0.5)},
        trials=30,
        repeats=8,
        sampler="qmc",
    )
    assert (
        "flat wins only through its defaults: once both are tuned, deep is better"
        in study.conclusions[0]
    )
    assert study.tuning["flat"].trials_to_target is None
    assert (study.tuning["flat"].robustness > 0.85, study.tuning["flat"].reaches_target) == (
        True,
        0,
    )


def test_failing_settings_teach_the_sampler():
    def fragile(seed, x):
        return x + random.gauss(0, 0.01) if x < 0.5 else 1 / 0

    runs = []
    study = eet.tune(
        algorithms={"a": tunable(fragile, x=0.4)},
        trials=40,
        sampler="tpe",
        repeats=2,
        samples=16,
        plugins=watching(runs),
    )
    late = {
        x.stage: x.setting["x"]
        for x in runs
        if x.stage.startswith("search") and int(x.stage.split(".")[2]) > 20
    }
    assert sum(x >= 0.5 for x in late.values()) < len(late) / 4
    per_trial = Counter(x.stage for x in runs if x.stage.startswith("search"))
    assert Counter(per_trial.values()).most_common(1)[0][0] == 2  # Most were dropped early.
    assert warned(study.tuning["a"], "ZeroDivisionError")


def test_scales_do_not_matter_and_held_out_problems_stay_unseen():
    def scaled(seed, problem, x):
        return problem.scale * ((x - problem.best) ** 2 + random.gauss(0, 0.001))

    shapes = {"small": (1e-6, 0.2), "tiny": (1e-9, 0.2), "huge": (1e9, 0.9), "new": (1, 0.2)}
    problems = {
        name: {"params": {"scale": scale, "best": best}} for name, (scale, best) in shapes.items()
    }
    runs = []
    study = eet.tune(
        algorithms={"a": tunable(scaled, x=1)},
        problems=problems,
        holdout=["new"],
        plugins=watching(runs),
        **SMALL,
    )
    assert study.tuning["a"].best_params["x"] < 0.5
    assert [x.problem for x in study.comparisons] == ["new"]
    stages = {x.stage.split(".")[0] for x in runs if x.problem == "new"}
    assert {"tuned", "untuned"} <= stages <= {"tuned", "untuned", "early", "late", "unaided"}


@pytest.mark.parametrize("sampler", ["model", "tpe", "qmc", optuna.samplers.RandomSampler])
def test_conditions_steps_and_forbidden_combinations_hold_for_every_sampler(sampler):
    space = {
        "mode": {"choice": ["a", "b"]},
        "n": {"int": [1, 100], "log": True},
        "x": {"float": [0.1, 0.75], "step": 0.2, "when": {"mode": ["b"]}},
        "size": {"int": [10, 35], "step": 10},
    }
    algorithm = {
        "use": lambda seed, **params: random.random(),
        "space": space,
        "forbidden": ["mode == 'a' & n < 10"],
    }
    runs = []
    eet.tune(algorithms={"a": algorithm}, sampler=sampler, plugins=watching(runs), **SMALL)
    settings = [spec.setting for spec in runs if spec.setting and spec.stage.startswith("s")]
    assert all(
        ("x" in s) == (s["mode"] == "b") and (s["mode"] == "b" or s["n"] >= 10) for s in settings
    )
    assert {(s["mode"], type(s["n"])) for s in settings} == {("a", int), ("b", int)}
    assert {s["size"] for s in settings} == {10, 20, 30}
    assert {s["x"] for s in settings if "x" in s} == {0.1, 0.3, 0.5, 0.7}


@pytest.mark.slow
def test_operators_are_tuned_and_the_result_is_a_config(tmp_path):
    write(
        tmp_path,
        {
            "in/study.toml": """
                budget = 40
                [algorithms.ga]
                use = "pymoo:GA"
                params = { pop_size = 10 }
                [algorithms.ga.space]
                mutation = { choice = [{ use = "pymoo:PM" }, { use = "ops.py:pull" }] }
                "mutation.strength" = { float = [0.5, 1], when.mutation = ["ops.py:pull"] }
                [algorithms.random]
                use = "pymoo:RandomSearch"
                [problems.sphere]
                use = "pymoo:sphere"
                [experiment]
                runs = 6
                [tuning]
                trials = 6
                repeats = 2
                samples = 8
                validation_runs = 3
            """,
            "in/ops.py": "def pull(X, rng, problem, strength):\n"
            "    return X + strength * (0.5 - X)\n",
        },
    )
    done = eet_command("tune", "in/study.toml", "--json", "--jobs", 2, cwd=tmp_path)
    assert done.stderr.startswith("Estimated cost")
    tuning = json.loads(done.stdout)["tuning"]
    assert tuning["ga"]["best_params"]["mutation"] == "ops.py:pull"
    assert tuning["ga"]["evaluations_per_tuning"] == 6 * 5 * 40
    assert "was not tuned" in tuning["random"]["warnings"][0]
    assert "has no effect" not in str(tuning["ga"]["warnings"])
    assert eet.tune(tmp_path / "in/study.toml").to_dict() == json.loads(done.stdout)
    assert eet.load(tmp_path / "results/study").to_dict() == json.loads(done.stdout)
    assert {x["stage"].split(".")[0] for x in stored_runs(tmp_path / "results/study")} > {
        "default",
        "search",
        "tuned",
    }
    tuned = eet.run(tmp_path / "results/study/tuned.toml")
    assert tuned.comparisons[0].verdict == "better"
    strength = tuned.to_dict()["differences"]["mutation.strength"]["ga"]
    assert strength == tuning["ga"]["best_params"]["mutation.strength"]
