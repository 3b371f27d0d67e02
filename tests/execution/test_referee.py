"""A run's value is the problem's own. No line of the product names the faults planted here."""

import functools
import json

import numpy as np
import pytest
from pymoo.core.problem import Problem

import eet_bench as eet
from eet_bench.execution.referee import Referee
from eet_bench.model.runs import RunSpec
from eet_bench.store.runs import Store
from eet_bench.studies.session import Session
from tests.support import stored_runs, write

BOX = {"bounds": [-5, 5], "n_var": 3}
TWO = {"de": {"use": "eet:de", "params": {"pop_size": 5}}, "random": "eet:random"}
HEAD = """
budget = 30
experiment.runs = 4
algorithms.random.use = "eet:random"
"""
DRIFT = {
    "study.toml": HEAD
    + """
algorithms.de = { use = "eet:de", params.pop_size = 5 }
problems.near = { use = "bowls.py:Bowl", params.centre = 1 }
problems.far = { use = "bowls.py:Bowl", params.centre = 3 }
""",
    "bowls.py": """
        from pymoo.core.problem import Problem
        TABLES = {}
        class Bowl(Problem):
            def __init__(self, centre):
                super().__init__(n_var=2, xl=-5, xu=5)
                self.centre = TABLES.setdefault(self.n_var, centre)
            def _evaluate(self, X, out):
                out["F"] = ((X - self.centre) ** 2).sum(axis=1)
    """,
}
TAMPERING = {
    "study.toml": HEAD
    + """
algorithms.mine.use = "code.py:search"
problems.bowl.use = "code.py:Bowl"
""",
    "code.py": """
        import numpy as np
        from pymoo.core.problem import Problem
        class Bowl(Problem):
            def __init__(self):
                super().__init__(n_var=2, n_ieq_constr=1, xl=-5, xu=5)
                self.weights, self.least = np.ones(2), np.ones(1)
            def _evaluate(self, X, out):
                out["F"], out["G"] = X**2 @ self.weights, self.least - X[:, 0]
        def search(seed, problem):
            TAMPER
            problem(np.random.uniform(problem.xl, problem.xu, (30, 2)))
    """,
}


def tampering(folder, line):
    return write(folder, {k: x.replace("TAMPER", line) for k, x in TAMPERING.items()})


@pytest.mark.parametrize("n_jobs", [1, 2])
def test_a_problem_that_drifts_after_another_was_loaded_stops_the_study(tmp_path, n_jobs):
    with pytest.raises(eet.StudyError, match=r"on far does not hold up(.|\n)*evaluations share"):
        eet.run(write(tmp_path, DRIFT), out=tmp_path / "out", n_jobs=n_jobs)
    assert "far" not in {x["problem"] for x in stored_runs(tmp_path / "out")}


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("problem.weights[:] *= 0.999", "had the value"),
        ("problem.least[:] = -9; problem([0.0, 0.0])", "had the violation 0, and now has 1 "),
    ],
)
def test_an_optimiser_that_tampers_with_its_problem_stops_the_study(tmp_path, line, words):
    with pytest.raises(eet.StudyError, match=f"Run 1 of 'mine' on bowl does not .*{words}"):
        eet.run(tampering(tmp_path, line))


def test_the_count_cannot_be_set_back(tmp_path):
    with pytest.raises(eet.StudyError, match="AttributeError"):
        eet.run(tampering(tmp_path, "problem.evaluations = 0"))


def test_a_run_that_tampers_only_now_and_then_is_always_caught(tmp_path, no_reports):
    seeds = (
        eet.run(tampering(tmp_path, "pass"), runs=40).runs().query("algorithm == 'mine'")["seed"]
    )
    config = tampering(tmp_path, f"problem.weights[:] /= 1 + (seed == {seeds.iloc[26]})")
    with pytest.raises(eet.StudyError, match="Run 27 of 'mine'"):
        eet.run(config, out=tmp_path / "out", runs=40)
    assert len(Store(tmp_path / "out")) == 79


def with_global_noise(x):
    return float(x @ x + np.random.normal())  # noqa: NPY002


def with_own_noise(x):
    return float(x @ x + np.random.default_rng().normal())


def with_rare_luck(x):
    return float(x @ x - 100 * (np.random.random() < 0.02))  # noqa: NPY002


@functools.cache
def _simulated(x):
    return with_global_noise(np.array(x))


def with_cached_noise(x):
    return _simulated(tuple(x))


class WithNoiseOfEachBatch(Problem):
    def _evaluate(self, X, out):
        out["F"] = (X**2).sum(axis=1) + np.random.default_rng(42).normal(size=len(X))


@pytest.mark.parametrize(
    ("problem", "bias"),
    [
        (BOX | {"use": with_global_noise}, 0),
        (BOX | {"use": with_own_noise}, 0),
        (BOX | {"use": with_cached_noise}, 0),
        (BOX | {"use": with_rare_luck}, -2),
        (WithNoiseOfEachBatch(n_var=3, xl=-5, xu=5), 0),
    ],
)
def test_noise_is_recognised_and_a_result_is_no_lucky_draw(problem, bias):
    runs = eet.run(algorithms=TWO, problems={"p": problem}, budget=300, runs=3).runs()
    luck = runs["value"] - [np.square(x).sum() for x in runs["solution"]]
    assert luck.mean() == pytest.approx(bias, abs=3 if bias else 0.4)
    assert set(runs["evaluations"]) == {300}


def test_the_worse_algorithm_does_not_win_where_the_noise_is_largest():
    def funnel(x):
        return float(x @ x * np.random.normal(1, 1))  # noqa: NPY002

    def near(seed, problem):
        X = np.random.default_rng(seed).uniform(-0.5, 0.5, (50, 3))
        problem(X)
        return X[np.square(X).sum(axis=1).argmin()]

    keys = {"algorithms": [near, "eet:random"], "problems": {"p": BOX | {"use": funnel}}}
    study = eet.run(**keys, budget=50, runs=8)
    assert (study.comparisons[0].verdict, study.comparisons[0].delta) == ("better", 1)
    assert max(np.square(x).sum() for x in study.runs()["solution"][:8]) < 0.1  # As it returned.
    with pytest.raises(eet.InputError, match="lucky draw"):
        eet.run(**keys, budget=50, runs=2, cutoff=10)


def test_a_noisy_front_is_that_of_the_means():
    def two(x):
        return x[0] + np.random.normal(0, 0.3), 1 - x[0]  # noqa: NPY002

    table = {"use": two, "bounds": [0, 1], "n_var": 1, "n_obj": 2, "noisy": True}
    keys = {
        "algorithms": dict.fromkeys("ab", "eet:random"),
        "problems": {"p": table},
        "budget": 200,
    }
    code = Session.prepare("run", None, keys).code
    run = code.execute(RunSpec(algorithm="a", problem="p", run=1, seed=1))
    assert np.sum(run.front, axis=1) == pytest.approx(1, abs=0.2)  # The lucky draws are near 0.4.


def test_the_user_can_say_that_a_problem_is_noisy(tmp_path):
    config = tampering(tmp_path, "problem.weights[:] *= 0.5")
    config.write_text(config.read_text() + "problems.bowl.noisy = true\n")
    runs = eet.run(config).runs()
    assert list(runs["value"]) == pytest.approx([np.square(x).sum() for x in runs["solution"]])


def test_rounding_that_depends_on_the_batch_is_no_fault():
    class Cusp(Problem):
        def _evaluate(self, X, out):
            out["F"] = np.sqrt(np.abs(X - 1 + 2e-16 * (len(X) > 1))).sum(axis=1)

    def at_the_cusp(seed, problem):
        problem(np.ones((2, 3)))

    problems = {"p": Cusp(n_var=3, xl=-5, xu=5)}
    study = eet.run(algorithms=[at_the_cusp, "eet:random"], problems=problems, budget=2, runs=2)
    assert study.runs()["value"][0] > 1e-8
    assert len(study.traces())  # Those of a noisy problem are dropped.


def organisers_value(year, x):
    """From a thread of its own, in which minionpy has loaded nothing else."""
    from concurrent.futures import ThreadPoolExecutor

    import minionpy

    with ThreadPoolExecutor(1) as pool:
        make = getattr(minionpy, f"CEC{year}Functions")
        return pool.submit(lambda: make(5, 10)([x])[0]).result()


def test_each_cec_year_has_its_own_values():
    years = "2014", "2017", "2022"
    alive = [eet.problem(f"cec:{year}", functions=5, dimensions=10) for year in years]
    assert [f([0.0] * 10) for f in alive] == [organisers_value(x, [0.0] * 10) for x in years]
    runs = eet.run(
        algorithms=["eet:de", "minion:jSO"],
        problems={x: {"use": f"cec:{x}", "functions": 5, "dimensions": 10} for x in years},
        budget=300,
        runs=2,
    ).runs()
    for run in runs.itertuples():
        assert run.final_value == organisers_value(run.problem[:4], run.solution)


def test_wrong_values_that_were_stored_unchecked_are_made_again(tmp_path, caplog, no_reports):
    keys = {"algorithms": TWO, "problems": "pymoo:sphere", "budget": 20, "runs": 3, "out": tmp_path}
    add = Store.add

    def add_halved(self, key, source, spec, result):
        result.value, result.refereed, result.seconds = result.value / 2, "", 100.0
        add(self, key, source, spec, result)

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(Store, "add", add_halved)
        patch.setattr(Referee, "review", lambda *_: None)
        wrong = eet.run(**keys).runs()["value"]
    assert list(eet.run(**keys).runs()["value"]) == list(2 * wrong)
    assert "6 stored runs no longer count" in caplog.text
    assert json.loads((tmp_path / "study.json").read_text())["changes"][-1]["key"] == "sphere"


def test_a_value_that_depends_a_little_on_the_last_call_is_kept():
    class Warm(Problem):
        calls = 0

        def _evaluate(self, X, out):
            self.calls += 1
            out["F"] = (1 + (X**2).sum(axis=1)) * (1 + 1e-6 * (self.calls > 1))

    study = eet.run(algorithms=TWO, problems={"p": Warm(n_var=3, xl=-5, xu=5)}, budget=200, runs=2)
    assert len(study.traces())
