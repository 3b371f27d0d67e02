"""What is decided in one place holds everywhere."""

import json
import pickle
import random
import re
import sys

import numpy as np
import pandas as pd

import eet_bench as eet
from tests.in_process import eet_here
from tests.support import stage, warned, write


def test_precision_holds_after_tuning():
    def noisy(seed, x=0.0, by=0.0):
        return random.gauss(by + x * x, 1)

    space = {"x": {"float": [-1, 1]}}
    algorithms = {
        name: {"use": noisy, "params": {"by": by}, "space": space}
        for name, by in (("a", 0.0), ("b", 1.5))
    }
    keys = {"algorithms": algorithms, "trials": 3, "samples": 0, "sampler": "qmc", "max_runs": 10}
    (loose,) = stage(eet.tune(**keys), "tuned")
    (tight,) = stage(eet.tune(**keys, precision=0.2), "tuned")
    assert np.ptp(loose.delta_ci) / 2 > 0.2
    assert tight.n_a > loose.n_a
    (short,) = stage(eet.tune(**keys, precision=0.02, max_repeats=10), "tuned")
    assert warned(short, "against precision = 0.02")


def test_the_error_floor_holds_over_the_whole_budget():
    def reaching(error):
        return lambda seed, problem: problem([error * random.uniform(0.5, 1)])

    line = {"use": sum, "bounds": [0, 1], "n_var": 1, "optimum": 0}
    keys = {"algorithms": {"a": reaching(1e-5), "b": reaching(1e-4)}, "budget": 1, "runs": 12}
    keys |= {"problems": {"p": line, "q": line}, "measure": "error"}
    assert set(eet.run(**keys).suite.anytime.over_budget[0].leaders) == {1}
    anytime = eet.run(**keys, error_floor=1e-3).suite.anytime
    assert set(anytime.over_budget[0].deltas) == {0}
    assert anytime.aocc["a"] == anytime.aocc["b"]


def test_no_statistic_pools_instances():
    def sized(seed, problem, factor):
        return factor * 10 ** int(problem.instance) * random.uniform(1, 1.01)

    suite = eet.run(
        algorithms={x: {"use": sized, "params": {"factor": f}} for x, f in (("a", 0.9), ("b", 1))},
        problems={name: {"instance": list("0123456789")} for name in "pq"},
        paired=False,
        runs=20,
    ).suite
    assert suite.improvement[0].probability == 1
    assert suite.u_score == {"a": 800, "b": 0}


def test_the_users_words_are_never_joined_into_a_range():
    def failing(seed, problem):
        if seed % 2:
            raise RuntimeError(f"exited with code {problem.code}")
        return random.random()

    study = eet.run(
        algorithms={"a": failing, "b": lambda seed: random.random()},
        problems={f"p{code}": {"params": {"code": code}} for code in (1, 2, 11, 127)},
        runs=20,
    )
    text = " ".join(repr(study).split())
    assert "1 to 127" not in text
    assert all(f"exited with code {code} " in text for code in (1, 2, 11, 127))


def test_a_comparison_with_its_warnings_can_be_pickled():
    found = eet.compare([1.0] * 20, [1.0] * 20)
    assert pickle.loads(pickle.dumps(found.warnings)) == found.warnings != ()


def test_a_module_of_the_users_may_share_a_providers_name(tmp_path, monkeypatch):
    files = {
        "study.toml": """
            budget = 5
            algorithms = { a.use = "eet:random", b.use = "eet:random" }
            problems.own = { use = "cec:f1", bounds = [0, 1], n_var = 2 }
            problems.theirs = { use = "cec:2022", functions = 1, dimensions = 10 }
        """,
        "cec.py": "def f1(x):\n    return -7.0\n",
    }
    monkeypatch.setattr(sys, "path", list(sys.path))
    values = eet.run(write(tmp_path, files), runs=2).runs().groupby("problem").value.min()
    del sys.modules["cec"]
    assert values["own"] == -7
    assert values["theirs_f1_d10"] > 0


def test_a_flag_that_is_not_given_overrules_nothing(tmp_path, monkeypatch):
    table = {"problem": ["p", "q"], "a": [1, 2], "b": [3, 5]}
    pd.DataFrame(table).to_csv(tmp_path / "times.csv", index=False)
    plugin = "def register(template):\n    print('registered')\n"
    write(tmp_path, {"mypkg/pymoo_checks.py": plugin, "mypkg/__init__.py": ""})
    monkeypatch.syspath_prepend(tmp_path)
    flags = "--set", 'summary={kind="time"}', "--plugin", "mypkg.pymoo_checks:register", "--json"
    done = eet_here("compare", "times.csv", *flags, cwd=tmp_path)
    assert json.loads(done.stdout)["suite"]["summary"]["values"] == {"a": 3, "b": 8}
    assert "registered" in done.stderr


def test_each_study_has_labels_of_its_own(tmp_path):
    for name in ("first", "second try"):
        eet.compare({"a": [1, 2, 3], "b": [4, 5, 6]}, out=tmp_path / name)
        labels = re.findall(r"label\{(.*?)\}", (tmp_path / name / "tables/results.tex").read_text())
        assert labels == ["tab:eet-results", f"tab:{name.replace(' ', '-')}-results"]
