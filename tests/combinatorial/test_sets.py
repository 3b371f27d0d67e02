"""The user's own problem over instance files, in whole passes."""

import numpy as np
import pytest

import eet_bench as eet
from tests.in_process import eet_here
from tests.support import outcomes, warned, write

pytestmark = pytest.mark.usefixtures("no_reports")

CODE = """
    from pathlib import Path

    import numpy as np
    from pymoo.core.problem import ElementwiseProblem

    def weights_in(instance):
        return np.array(Path(instance).read_text().split(), dtype=int)

    def cost(order, instance):
        return float(weights_in(instance)[np.asarray(order)] @ np.arange(1, len(order) + 1))

    class Plain:
        encoding = "permutation"

        def __init__(self, instance):
            self.weights = weights_in(instance)
            self.n_var = self.jobs = len(self.weights)

        def __call__(self, order):
            return float(self.weights[order] @ np.arange(1, self.jobs + 1))

    class OfPymoo(ElementwiseProblem):
        def __init__(self, instance):
            self.plain = Plain(instance)
            self.jobs = self.plain.jobs
            super().__init__(n_var=self.jobs, xl=0, xu=self.jobs - 1, vtype=int)

        def _evaluate(self, x, out, *args, **kwargs):
            out["F"] = self.plain(x)

    class Routes:
        def __init__(self, instance):
            self.weights = weights_in(instance)

        def __call__(self, routes):
            return float(max(sum(self.weights[route]) for route in routes))

    def splitter(seed, problem):
        rng, routes = np.random.default_rng(seed), [[], []]
        while True:
            order, cut = rng.permutation(len(problem.weights)).tolist(), rng.integers(1, 4)
            routes[:] = order[:cut], order[cut:]  # In place: the best must have been copied.
            problem(routes)

    def level(seed, problem):
        return float(weights_in(problem.instance).sum())
"""
WEIGHTS = {"a": [3, 1, 2, 5], "b": [9, 4, 7, 1], "c": [2, 8, 3, 1, 6], "d": [5, 4, 3, 9, 9]}
RIVALS = {"ga": {"use": "eet:ga", "params": {"pop_size": 10}}, "random": "eet:random"}


def optimum(name):
    """The heaviest first, by the rearrangement inequality."""
    return sum(place * x for place, x in enumerate(sorted(WEIGHTS[name], reverse=True), start=1))


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    files = {f"set/{name}.txt": " ".join(map(str, x)) for name, x in WEIGHTS.items()}
    best = "".join(f"{name},{optimum(name)}\n" for name in WEIGHTS)
    write(tmp_path, {"shop.py": CODE, "best.csv": best, **files})
    monkeypatch.chdir(tmp_path)
    return tmp_path


def shop(use="Plain", **keys):
    return {"p": {"use": f"shop.py:{use}", "instance": "set/*.txt"} | keys}


@pytest.mark.parametrize(
    "problems",
    [
        shop(),
        shop("OfPymoo", encoding="permutation"),
        shop("cost", encoding="permutation", n_var=4, instance="set/[ab].txt"),
    ],
    ids=["plain", "pymoo", "function"],
)
def test_every_rival_finds_each_files_own_optimum(problems):
    rivals = RIVALS | {
        "pymoo": {"use": "pymoo:GA", "params": {"pop_size": 50, "eliminate_duplicates": False}}
    }
    runs = eet.run(algorithms=rivals, problems=problems, budget=700, runs_per_instance=2).runs()
    assert set(runs["status"]) == {"ok"}
    assert set(runs.groupby(["algorithm", "instance"]).size()) == {2}
    best = runs.groupby(["algorithm", "instance"])["final_value"].min()
    assert dict(best) == {(name, x): optimum(x[4]) for name, x in best.index}


def test_groups_have_their_own_budgets_and_gaps():
    problems = shop(group_by="jobs", best_known="best.csv")
    study = eet.run(algorithms=RIVALS, problems=problems, budget="jobs ^ 2", runs_per_instance=3)
    runs = study.runs()
    assert dict(runs.groupby("problem")["instance"].agg(set)) == {
        "p_4": {"set/a.txt", "set/b.txt"},
        "p_5": {"set/c.txt", "set/d.txt"},
    }
    assert set(runs[runs["algorithm"] == "random"]["evaluations"]) == {16, 25}
    best = np.array([optimum(x[4]) for x in runs["instance"]])
    assert np.allclose(runs["value"], 100 * (runs["final_value"] - best) / best)


@pytest.mark.parametrize("budget", ["3 * jobs", {"per_variable": 3}])
def test_a_budget_follows_each_instance_within_one_problem(budget):
    both = dict.fromkeys("ab", "eet:random")
    runs = eet.run(algorithms=both, problems=shop(), budget=budget, runs_per_instance=1).runs()
    assert list(runs["evaluations"]) == [3 * len(WEIGHTS[x[4]]) for x in runs["instance"]]


@pytest.mark.parametrize(
    ("budget", "words"),
    [
        ("3 * job", "Did you mean 'jobs'"),
        ("jobs - 4", "gives 0.* on set/[ab].txt"),
        ("__import__('os').mkdir('made')", ""),
    ],
)
def test_a_bad_formula_is_refused_and_never_run(budget, words, folder):
    with pytest.raises(eet.InputError, match=words or None):
        eet.run(algorithms=RIVALS, problems=shop(), budget=budget)
    assert not (folder / "made").exists()


def test_a_representation_of_its_own_is_counted_stored_and_verified(folder):
    both, problems = dict.fromkeys("ab", "shop.py:splitter"), shop("Routes")
    keys = {"problems": problems, "budget": 150, "runs_per_instance": 1}
    runs = eet.run(algorithms=both, out="out", **keys).runs()
    # The best division of each into two, by hand.
    assert dict(runs.groupby("instance")["value"].max()) == {
        f"set/{name}.txt": x for name, x in zip("abcd", (6, 11, 10, 16), strict=True)
    }
    for run in runs.itertuples():
        assert max(sum(WEIGHTS[run.instance[4]][i] for i in x) for x in run.solution) == run.value
    eet_here("verify", "out", cwd=folder)
    with pytest.raises(eet.InputError, match="own"):
        eet.run(algorithms=RIVALS, **keys)


def test_a_tuning_trains_and_tests_on_different_files(folder):
    tuned = {"use": "eet:ga", "params": {"pop_size": 4}, "space": {"pop_size": {"int": [2, 8]}}}
    study = eet.tune(
        algorithms={"ga": tuned, "random": "eet:random"},
        problems=shop(test=2),
        budget="4 * jobs",
        trials=3,
        repeats=2,
        samples=0,
    )
    seen = study.runs().groupby("problem")["instance"].agg(set)
    assert len(seen["p"]) == len(seen["p_test"]) == 2
    assert not seen["p"] & seen["p_test"]


def test_an_instance_that_ran_twice_weighs_as_one():
    problems = {"p": {"instance": "set/*.txt"}}
    study = eet.run(algorithms=dict.fromkeys("ab", "shop.py:level"), problems=problems, runs=5)
    mean = np.mean([sum(x) for x in WEIGHTS.values()])
    assert not np.isclose(study.runs()["value"].mean(), mean)
    assert f"{mean:.3f}" in study.to_latex(cells="mean", digits=5)


def test_shards_make_the_same_passes(folder):
    config = """
        budget = 20
        algorithms = { a = { use = "eet:random" }, b = { use = "eet:random" } }
        problems.p = { use = "shop.py:Plain", instance = "set/*.txt", group_by = "jobs" }
        experiment.runs_per_instance = 3
    """
    write(folder, {"s.toml": config})
    eet.run("s.toml", out="whole")
    for shard in ("1/3", "2/3", "3/3"):
        eet_here("run", "s.toml", "--out", "parts", "--shard", shard, cwd=folder)
    assert outcomes(folder / "parts") == outcomes(folder / "whole")


@pytest.mark.parametrize(
    ("line", "use", "words"),
    [
        ("maximise = True", "Plain", "'maximise' is not read"),
        ("minimize = False", "Plain", "'minimize' is not read"),
        ("pass", "OfPymoo", "May they repeat?"),
        ("encoding = 'permutation'", "OfPymoo", "would have encoding = 'integer'"),
        ("cost, minimize = 3, True", "Plain", ""),
    ],
)
def test_a_class_that_may_be_misread_is_refused(line, use, words, folder):
    write(folder, {"mine.py": f"from shop import {use}\nclass Mine({use}):\n    {line}\n"})
    problems = {"p": {"use": "mine.py:Mine", "instance": "set/*.txt"}}
    keys = {"algorithms": RIVALS, "problems": problems, "budget": 10, "runs": 4}
    if words:
        with pytest.raises(eet.InputError, match=words):
            eet.run(**keys)
    else:
        assert warned(eet.run(**keys), "problem.cost is the harness's own")
