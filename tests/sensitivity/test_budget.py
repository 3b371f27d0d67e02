"""A budget is spent, and never passed."""

import sys
import time
from contextlib import suppress

import pytest

import eet_bench as eet
from benchmarks.landscapes import INSTANCE_SETS, UNIT, bowl, tunable
from benchmarks.tuning import scaled
from eet_bench.studies.session import Session
from tests.support import stored_runs, warned, watching

pytestmark = pytest.mark.usefixtures("no_reports")
ONE = {"algorithms": {"a": tunable(bowl, x=0.9)}}
TWO = {"algorithms": dict.fromkeys("ab", tunable(bowl, x=0.9))}
ON_SETS = {"algorithms": dict.fromkeys("ab", tunable(scaled, x=0.5)), "problems": INSTANCE_SETS}
ON_MANY = TWO | {"problems": {f"p{n}": {"params": {"n": n}} for n in range(12)}}


def planned(keys, **more):
    return Session.prepare("tune", None, keys | more).plan


@pytest.mark.parametrize("keys", [ONE, TWO, ON_SETS, ON_MANY], ids=range(4))
def test_a_study_that_does_not_settle_spends_nine_tenths_of_any_budget(keys):
    for budget in (2000, 2777, 9001, 30_000, 250_000):
        plan = planned(keys, max_total_runs=budget)
        cost = plan._cost
        effort, stages = cost.effort, cost.stages
        least, most = stages.get("defaults", (0, 0))
        unsure = most - least + effort.looks[-1] * cost.size.unsure_runs(effort)
        assert 0.9 * budget + unsure <= cost.total[1] <= budget
        assert effort.is_plain or (effort.looks[-1] >= 8 and not any(plan._hopeless(effort)))


def test_a_budget_too_small_for_a_verdict_finds_a_good_setting():
    runs = []
    study = eet.tune(max_total_runs=500, plugins=watching(runs), **ONE)
    assert (len(runs), len(study.tuning["a"].winners)) == (500, 1)
    assert study.tuning["a"].best_params["x"] == pytest.approx(0.3, abs=0.05)
    assert warned(study, "too small for a verdict")
    assert any("too small" in x for x in planned(ONE, max_total_runs=500).forewarnings())


def test_the_runs_of_each_stage_are_as_planned():
    runs, keys = (
        [],
        ON_SETS
        | {
            "sampler": "qmc",
            "runs_per_trial": 20,
            "trials": 3,
            "max_total_runs": 1300,
            "repeats": 2,
            "samples": 8,
        },
    )
    eet.tune(plugins=watching(runs), **keys)
    stages = planned(keys).stages()
    assert len(runs) <= sum(most for _, most in stages.values()) <= 1300
    names = {
        "defaults": ("default",),
        "search": ("search",),
        "validation": ("tuned", "untuned", "unaided"),
        "effort curve": ("early", "late"),
        "landscape": ("best", "sample", "probe"),
        "ablation": ("ablation", "path"),
    }
    for name, prefixes in names.items():
        least, most = stages[name]
        assert least <= sum(x.stage.startswith(prefixes) for x in runs) <= most


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"repeats": 10, "trials": 50, "max_total_runs": 1000}, "up to 2,700: 2,500 for search"),
        ({"max_total_runs": 9, "max_total_hours": 1}, "both say how much"),
        ({"seconds": 9, "sampler": "tpe"}, "seconds needs the sampler 'model'"),
        ({"capping": True}, "a time with a limit"),
    ],
)
def test_a_budget_that_cannot_be_kept_is_refused(keys, message):
    with pytest.raises(eet.InputError, match=message):
        eet.tune(**ONE, **keys)


def spin(seed, x=0.5):
    end = time.process_time() + 0.002 + 0.1 * x * x
    while time.process_time() < end:
        with suppress(Exception):  # A cap gets through the function's own handlers.
            sum(range(1000))


SPINNING = {"use": spin, "space": {"x": UNIT}}
SPINNING_PROGRAM = {
    "command": ["awk", "BEGIN { for (n = 0; n < 2e7 * {x} ^ 8; n++); }"],
    "params": {"x": 0.1},
    "space": {"x": UNIT},
    "start": [{"x": 1}],
}


@pytest.mark.slow
@pytest.mark.skipif(sys.platform == "win32", reason="It has neither SIGPROF nor awk.")
@pytest.mark.parametrize("algorithm", [SPINNING, SPINNING_PROGRAM], ids=["function", "program"])
def test_only_runs_of_the_search_are_cut_off(tmp_path, algorithm):
    keys = {"measure": "par2", "timeout": 30, "repeats": 1, "samples": 0, "validation_runs": 2}
    eet.tune(algorithms={"a": algorithm}, trials=4, out=tmp_path, **keys)
    runs = stored_runs(tmp_path)
    assert {x["status"] for x in runs} == {"ok", "capped"}
    assert all(x["stage"].startswith("search") for x in runs if "cap" in x)
    assert all(x["cpu_seconds"] >= x["cap"] for x in runs if x["status"] == "capped")


def test_hours_are_spent_and_not_passed(tmp_path):
    solver = {
        "command": ["awk", "BEGIN { srand({seed}); t = 5 + 20 * {x} + rand(); print t, t }"],
        "reports_time": True,
        "params": {"x": 0.5},
        "space": {"x": UNIT},
    }
    eet.tune(algorithms={"a": solver}, max_total_hours=0.5, out=tmp_path)
    assert 0.9 * 1800 <= sum(x["cpu_seconds"] for x in stored_runs(tmp_path)) <= 1800


def test_a_deterministic_algorithm_is_searched_with_one_run_of_each_setting():
    def rule(x):
        return (x - 0.3) ** 2

    runs, keys = [], {"trials": 10, "repeats": 2, "samples": 0}
    algorithms = {"a": tunable(rule, x=0.9) | {"deterministic": True}}
    study = eet.tune(algorithms=algorithms, plugins=watching(runs), **keys)
    searched = [repr(x.setting) for x in runs if x.stage.startswith("search")]
    assert len(searched) == len(set(searched)) > len(runs) - 5
    assert study.tuning["a"].best_params["x"] == pytest.approx(0.3, abs=0.01)
