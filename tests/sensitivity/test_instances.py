"""Tuning on instances whose scales differ a thousandfold, and what it may then conclude."""

import random
from collections import Counter
from functools import partial

import pytest

import eet_bench as eet
from benchmarks.landscapes import INSTANCE_SETS, scale_of, tunable
from benchmarks.tuning import THIRD, scaled, shelf
from tests.support import stage, step, watching

QUICK = {"trials": 10, "runs_per_trial": 3, "batch": 10, "sampler": "qmc", "samples": 0}


def tuned(a, b, **keys):
    return eet.tune(algorithms={"A": a, "B": b}, **{"problems": INSTANCE_SETS} | QUICK | keys)


def test_ten_percent_on_every_instance_is_found_and_every_test_instance_is_run():
    runs = []
    worse = tunable(partial(scaled, factor=1.1), x=0.3)
    study = tuned(tunable(scaled, x=0.3), worse, plugins=watching(runs), trials=30)
    (found,), tunings = stage(study, "tuned"), len(study.tuning["A"].winners)
    assert (found.verdict, found.covers) == ("better", "these 20 instances")
    # Normals with means 20 and 22, and spreads 1 and 1.1.
    assert found.delta == pytest.approx(0.82, abs=0.1)
    assert "A's advantage is real" in study.conclusions[0]
    assert (step(found, "look.1").choice, tunings) == ("stop", 8)
    tested = Counter(x.run for x in runs if x.stage.startswith("untuned") and x.problem == "p_test")
    assert tested == dict.fromkeys(range(1, 21), 2 * tunings)
    openings = {x.run for x in runs if x.stage.startswith("search") and x.stage.endswith(".10")}
    assert len(openings) > 12  # Each tuning has a shuffle of its own.


def test_no_figure_depends_on_the_scale_of_an_instance():
    def solver(seed, problem, x, y, power):
        return scale_of(problem) ** power * (9 + 30 * (x - 0.3) ** 2 + y + random.gauss(0, 0.3))

    def figures(power):
        both = [tunable(partial(solver, power=power), x=0.9, y=y) for y in (0.1, 0.9)]
        study = tuned(*both, repeats=3, samples=16, runs=6).to_dict()
        for own in study["tuning"].values():
            gain = own.pop("by_problem")["p_test"]["gain_percent"]
            own |= {"default": 0, "tuned": round(gain, 6)}
            own["ablation_path"] = [(x["changes"], x["delta"]) for x in own["ablation_path"]]
        return study["tuning"], study["advantages"], [x["delta"] for x in study["comparisons"]]

    flat = figures(0)
    assert figures(1) == flat == figures(-2)
    own = flat[0]["A"]
    assert own["explained"]["x"] > 0.6
    assert own["robustness"] < 0.4


def test_an_advantage_disappears_only_when_that_is_shown(tmp_path):
    good, mistuned = tunable(shelf, x=0.5), tunable(shelf, x=0.9)
    study = tuned(good, mistuned, out=tmp_path)
    assert "in 8 tunings" in (tmp_path / "report.html").read_text()
    assert (
        "disappears once B is tuned as well: it came from better defaults" in study.conclusions[0]
    )
    (advantage,) = study.to_dict()["advantages"]
    assert (advantage["before"], advantage["change"]) == (1, "fell")
    assert advantage["after_ci"][0] < 0 < advantage["after_ci"][1] < 0.33
    assert "A's delta is 1.00 (" in study.conclusions[0]


@pytest.mark.parametrize(
    ("default", "repeats", "words"),
    [
        (0.9, 6, "shrinks once B is tuned as well, so at least part of it"),
        (0.5, 6, "Whether A's advantage remains once B is tuned as well is not settled"),
        (0.9, None, "is real: it remains when B is tuned as well, though it is smaller"),
    ],
)
def test_a_remaining_third_is_never_said_to_disappear(default, repeats, words):
    behind = tunable(partial(shelf, shift=THIRD), x=default)
    study = tuned(tunable(shelf, x=0.5), behind, repeats=repeats)
    assert words in study.conclusions[0]
    assert repeats in (None, len(study.tuning["A"].winners))


def test_an_advantage_that_only_the_scatter_of_tunings_hides_is_not_put_down_to_the_defaults():
    def solver(seed, problem, x, shift):
        return scale_of(problem) * random.gauss(20 + shift - 10 * x, 0.01)

    a, b = (tunable(partial(solver, shift=shift), x=0) for shift in (0, 0.1))
    study = tuned(a, b, repeats=12, trials=3, sampler="random")
    (advantage,) = study.to_dict()["advantages"]
    assert (advantage["change"], advantage["gained_more"]) == ("fell", None)
    assert "better defaults" not in study.conclusions[0]


def test_a_tuning_that_overfits_is_blamed_and_not_the_rival():
    def solver(seed, problem, x):
        return random.gauss(5 * x if problem.instance == "seen" else 10 * (1 - x))

    def steady(seed, problem):
        return random.gauss(5)

    problems = {"p": {"instance": "seen", "test": "unseen"}}
    study = tuned(tunable(solver, x=1), steady, problems=problems)
    assert "Tuning made A worse" in study.conclusions[0]


@pytest.mark.parametrize("rival", ["no space", "fails elsewhere", "harmed"])
def test_a_win_over_a_rival_that_tuning_did_not_serve_is_not_called_real(rival):
    def solver(seed, problem, x=0.5):
        if rival == "fails elsewhere" and x != 0.5:
            return float("nan")
        return random.gauss(10 * x if problem.instance == "seen" else 13 - 10 * x)

    def steady(seed, problem, x):
        return random.gauss(5)

    b = solver if rival == "no space" else tunable(solver, x=0.5)
    problems = {"p": {"instance": "seen", "test": "unseen"}}
    (headline,) = tuned(tunable(steady, x=0), b, problems=problems, repeats=8).conclusions
    assert ("Tuning made B worse" if rival == "harmed" else "B could not be tuned") in headline


def test_an_instance_in_two_tables_is_named():
    problems = {"p": {"instance": ["a", "b"]}, "q": {"instance": ["c", "b"]}}
    with pytest.raises(eet.InputError, match="both have the instance b"):
        tuned(tunable(scaled, x=0), tunable(scaled, x=1), problems=problems, holdout=["q"])
