"""Answers on tunability and robustness that no default and no range can buy."""

import random

import pytest

import eet_bench as eet
from benchmarks.landscapes import INSTANCE_SETS, bowl, noise, scale_of, tunable
from eet_bench.report import blocks, document
from eet_bench.sensitivity.parameters import Parameter
from tests.support import stage, watching

pytestmark = pytest.mark.usefixtures("no_reports")
QUICK = {"trials": 9, "runs_per_trial": 2, "batch": 9, "sampler": "qmc", "samples": 0}


def ball(seed, **x):
    return 25 * sum((value - 0.3) ** 2 for value in x.values()) + random.gauss()


def test_wider_ranges_buy_no_real_advantage(tmp_path):
    names, runs = "vwxyz", []
    a = tunable(ball, **dict.fromkeys(names, 0.9))
    b = a | {"space": {name: {"float": [0, 3]} for name in names}}
    b["params"] = dict.fromkeys(names, 3)
    keys = {"trials": 9, "samples": 0}
    study = eet.tune(algorithms={"A": a, "B": b}, out=tmp_path, plugins=watching(runs), **keys)
    findings = eet.load(tmp_path)._findings
    (conclusion,) = findings.tuning.verdicts
    assert (conclusion.tuned, conclusion.closing.outlook) == ("better", "closing")
    assert "B has not caught up" in study.conclusions[0]
    assert "Try trials = 27" in study.conclusions[0]
    assert findings.tuning.runs == len(runs)

    curve, (ends,) = (study.to_dict()[key] for key in ("effort_curve", "advantages"))
    assert [x["runs"] for x in curve] == [0, 5, 15, 45]
    assert [curve[0]["delta"], curve[-1]["delta_ci"]] == [ends["before"], ends["after_ci"]]
    first = list(document.full(findings, detailed=False))[1:4]
    assert [type(x) for x in first] == [blocks.Paragraph, blocks.Figure, blocks.Table]
    assert first[1].draw().axes[0].lines[0].get_ydata().tolist() == [x["delta"] for x in curve]


def test_an_exploratory_advantage_only_looks_real():
    algorithms = {"A": tunable(noise, x=0.5), "B": tunable(lambda seed, x: random.gauss(9), x=0.5)}
    findings = eet.tune(algorithms=algorithms, **QUICK)._findings
    assert "A's advantage is real" in findings.to_dict()["conclusions"][0]
    assert "A's advantage looks real" in findings.as_tentative().to_dict()["conclusions"][0]


def test_the_curve_follows_a_rival_that_overtakes():
    def deep(seed, x):
        return random.gauss(-20 if x < 0.125 else 20)

    algorithms = {"flat": tunable(lambda seed, x: random.gauss(), x=0.5)}
    algorithms["deep"] = tunable(deep, x=0.9)
    study = eet.tune(algorithms=algorithms, **QUICK | {"trials": 18, "repeats": 10})
    deltas = [x["delta"] for x in study.to_dict()["effort_curve"]]
    # Of 1, 5 and 17 even settings, so many eighths find the deep part.
    assert deltas == pytest.approx([1, 1 - 2 / 8, 1 - 10 / 8, -1], abs=0.5)
    assert "deep leads after about" in study.conclusions[0]


def test_a_default_at_the_optimum_saves_no_effort():
    algorithms = {"A": tunable(bowl, x=0.3), "B": tunable(bowl, x=0.9)}
    study = eet.tune(algorithms=algorithms, **QUICK | {"repeats": 16, "samples": 8})
    assert study.to_dict()["effort_comparisons"][0]["verdict"] not in ("better", "worse")
    assert study.tuning["A"].trials_to_target > 1


@pytest.mark.parametrize(
    ("slope", "shift", "keys", "verdict"),
    [
        (1, 0, {}, "better"),
        (1, 0, {"problems": INSTANCE_SETS}, "better"),
        (1, 50, {}, "mixed"),
        (25, 50, {}, "equivalent"),
    ],
    ids=["flatter", "on instances", "uniformly bad", "as steep"],
)
def test_robustness_is_about_losses_and_praises_no_uniformly_bad_one(slope, shift, keys, verdict):
    def line(slope, shift):
        def run(seed, x, problem=None):
            return (scale_of(problem) if problem else 1) * random.gauss(10 + shift + slope * x)

        return tunable(run, x=0.5)

    algorithms = {"A": line(slope, shift), "B": line(25, 0)}
    study = eet.tune(algorithms=algorithms, **QUICK | {"repeats": 1, "samples": 48} | keys)
    (found,) = study.to_dict()["robustness_comparisons"]
    assert (found["a"], found["b"], found["verdict"]) == ("A", "B", verdict)
    assert "stated ranges" in found["sentence"]
    assert study.tuning["B"].good_ranges["x"] == []  # Only about 2 of its settings are good.


@pytest.mark.parametrize(
    ("rival", "best", "found"), [({}, 0, [0]), ({"p": 0.8}, 0.8, [0.8]), ({"p": 0.8}, 0, [])]
)
def test_a_new_part_that_tuning_undoes_is_the_finding(rival, best, found):
    def new(seed, p):
        return 100 * abs(p - best) + random.gauss()

    old = {"use": lambda seed, **_: random.gauss(), "params": rival}
    study = eet.tune(
        algorithms={"new": tunable(new, p=0.4), "old": old}, **QUICK | {"trials": 33, "repeats": 2}
    )
    assert [x.value for x in study._findings.tuning.undone] == found
    assert ("new's p ended at or near" in study.conclusions[0]) == bool(found)


def test_a_gain_is_that_of_its_row():
    def solver(seed, problem, x):
        return scale_of(problem) ** (1 + x) * random.gauss(9, 0.1)

    algorithms = {"a": tunable(solver, x=0.2)}
    study = eet.tune(algorithms=algorithms, problems=INSTANCE_SETS, repeats=3, **QUICK)
    row = study.tuning["a"].by_problem["p_test"]
    assert row["gain_percent"] == pytest.approx(100 * (1 - row["tuned"] / row["default"]))


def test_one_tuning_has_one_p_value_however_it_came_about():
    keys = {"algorithms": {"a": tunable(bowl, x=0.5)}, "max_total_runs": 60}
    one, other = (stage(eet.tune(**keys, **more), "gain")[0] for more in ({}, {"repeats": 1}))
    assert one.p_value == other.p_value


@pytest.mark.parametrize("keys", [{"max_repeats": 3}, {"repeats": 3}, {"max_total_runs": 150}])
def test_advice_when_followed_adds_tunings(keys):
    keys = {"algorithms": {"a": tunable(bowl, x=0.5)}, "validation_runs": 3, "trials": 3} | keys
    keys |= {"sampler": "qmc", "samples": 0}
    first = eet.tune(**keys)._findings.tuning
    assert eet.tune(**keys | first.more_tunings)._findings.tuning.tunings > first.tunings


def test_values_are_rounded_before_they_run():
    assert Parameter(name="x", kind="float", low=0, high=1).at(1 / 3) == 0.333
    assert Parameter(name="x", kind="float", low=1e-6, high=1, log=True).at(0.3) == 6.31e-5
    runs = []
    algorithms = {"a": tunable(bowl, x=0.9)}
    study = eet.tune(algorithms=algorithms, trials=8, repeats=1, samples=0, plugins=watching(runs))
    (validated,) = {x.setting["x"] for x in runs if x.stage.startswith("tuned")}
    assert validated == study.tuning["a"].best_params["x"] == round(validated, 3)


def test_a_search_that_is_too_short_to_level_off_makes_no_advantage_real():
    def bowl(seed, x):
        return 10 + 40 * (x - 0.3) ** 2 + random.gauss(0, 1)

    algorithms = {name: {"use": bowl, "params": {"x": x}} for name, x in (("A", 0.3), ("B", 0.9))}
    space = {"A": {"x": {"float": [0, 1]}}, "B": {"x": {"float": [-10, 10]}}}
    for seed in (1, 3, 5):  # With these, B's later settings are worse than its early ones.
        keys = {"trials": 6, "samples": 0, "repeats": 8, "seed": seed}
        study = eet.tune(algorithms=algorithms, space=space, **keys)
        assert "B has not caught up" in study.conclusions[0]
