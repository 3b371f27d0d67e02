"""Each way in which a library lets an algorithm win by accident."""

import numpy as np
import pytest
from pymoo.algorithms.soo.nonconvex.ga import GA
from pymoo.core.problem import Problem
from pymoo.optimize import minimize
from pymoo.problems import get_problem

import eet_bench as eet
from eet_bench.measures.built_in import MEASURES
from eet_bench.measures.indicators import FrontScale
from eet_bench.measures.scoring import Scorer
from eet_bench.model.budget import Budget
from eet_bench.model.runs import RunResult, RunSpec
from eet_bench.problems.archive import FRONT_SIZE
from eet_bench.studies.session import Session
from tests.support import ROOT, warned


def one_run(algorithm, problem, budget=250, seed=1, run=1):
    keys = {
        "algorithms": {"a": algorithm, "b": algorithm},
        "problems": {"p": problem},
        "budget": budget,
    }
    code = Session.prepare("run", None, keys).code
    return code.execute(
        RunSpec(algorithm="a", problem=next(iter(code.problems)), run=run, seed=seed)
    )


def tries(*solutions):
    def optimizer(seed, problem):
        for solution in solutions:
            problem(solution)

    return optimizer


def box(function, **keys):
    return {"use": function, "bounds": [0, 1], "n_var": 2} | keys


@pytest.mark.parametrize("pop_size", [10, 100, 200])
def test_each_population_is_scored_on_exactly_the_budget(pop_size):
    seen = []

    def objective(x):
        seen.append(float(x.sum()))
        return seen[-1]

    result = one_run(GA(pop_size=pop_size), box(objective))
    assert len(seen) == result.evaluations == 250
    assert result.trace == tuple(
        (i + 1, x) for i, x in enumerate(seen) if x < min(seen[:i], default=9)
    )
    assert result.value == min(seen)


def test_a_run_is_the_one_that_pymoo_itself_makes():
    problem = get_problem("rastrigin", n_var=5)
    assert (
        one_run(GA(pop_size=25), problem, seed=7).value
        == minimize(problem, GA(pop_size=25), ("n_eval", 250), seed=7).F[0]
    )


def test_an_optimiser_cannot_swallow_the_stop_or_claim_a_result():
    def stubborn(seed, problem):
        for _ in range(999):
            try:  # noqa: SIM105
                problem([0.5, 0.5])
            except Exception:
                pass

    assert one_run(stubborn, box(sum)).evaluations == 250
    assert one_run(lambda seed, problem: problem([1, 1]) - 99, box(sum)).value == 2


def test_illegal_solutions_use_budget_but_never_count():
    result = one_run(tries([-5, -5], [np.nan, 0], [1, 1]), box(sum))
    assert (result.value, result.evaluations, result.discarded) == (2, 3, 2)
    assert one_run(tries([0, 0]), box(lambda x: np.nan)).status == "invalid"
    order = {"use": lambda x: x[1], "encoding": "permutation", "n_var": 3}
    assert one_run(tries([0, 0, 0], [0.5, 1, 2], [0, 2, 1]), order).value == 2


class Wall(Problem):
    def __init__(self, height):
        super().__init__(n_var=2, n_ieq_constr=1, xl=0, xu=1)
        self.height = height

    def _evaluate(self, x, out, *_, **__):
        out["F"], out["G"] = x[:, 0], self.height - x[:, 1]


def test_infeasible_runs_rank_below_feasible_ones_by_violation():
    assert one_run(GA(pop_size=20), Wall(2)).status == "infeasible"
    algorithms = {"near": tries([0.5, 0.4]), "far": tries([0, 0]), "feasible": tries([1, 1])}
    algorithms = {name: {"use": x, "deterministic": True} for name, x in algorithms.items()}
    study = eet.run(algorithms=algorithms, problems={"wall": Wall(0.5)}, runs=8)
    assert [x.verdict for x in study.comparisons] == ["better", "worse", "worse"]
    assert ["near", "8", "no", "result", "0%"] in [line.split() for line in str(study).splitlines()]


def test_unused_budget_and_a_floor_are_flagged():
    exact = tries(np.full(10, 0.5))
    (found,) = eet.run(
        algorithms={"a": exact, "b": exact}, problems=["pymoo:sphere"], budget=100, runs=5
    ).comparisons
    assert warned(found, "left 99% of its budget unused")
    assert warned(found, "measure = 'time_to_target'")


def test_a_confounded_baseline_shows_every_setting_that_differs():
    variant = {
        "use": "pymoo:GA",
        "params": {
            "pop_size": 20,
            "mutation": {"use": f"{ROOT}/problems/operators.py:CauchyMutation"},
        },
    }
    study = eet.run(
        algorithms={"new": variant, "ga": "pymoo:GA"}, problems=["pymoo:sphere"], budget=100, runs=2
    )
    differences = study.to_dict()["differences"]
    assert differences["pop_size"] == {"new": 20, "ga": 100}
    assert differences["mutation"] == {"new": "CauchyMutation", "ga": "PM"}
    assert not any(key.startswith("crossover") for key in differences)


def test_an_object_that_was_used_is_refused():
    with pytest.raises(eet.InputError, match="set up or run"):
        one_run(GA().setup(get_problem("sphere")), "pymoo:sphere")


def test_a_plain_function_can_be_the_mutation():
    def to_center(X, rng, problem, pull):
        return X + pull * (0.5 - X)

    assert (
        one_run(
            {"use": GA, "params": {"mutation": {"use": to_center, "pull": 1}}}, "pymoo:sphere"
        ).value
        < 1e-20
    )


@pytest.mark.parametrize(
    ("problem", "legal"),
    [
        (
            {"encoding": "integer", "bounds": [2, 40], "n_var": 5},
            lambda x: x.dtype.kind == "i" and 2 <= x.min() <= x.max() <= 40,
        ),
        ({"encoding": "binary", "n_var": 30}, lambda x: set(x.tolist()) <= {0, 1}),
        ({"encoding": "permutation", "n_var": 9}, lambda x: sorted(x) == list(range(9))),
    ],
)
def test_each_kind_of_variable_gets_suitable_operators(problem, legal):
    seen = []
    result = one_run("pymoo:GA", problem | {"use": lambda x: seen.append(x) or float(x[0])})
    assert (result.evaluations, result.discarded) == (250, 0)
    assert all(map(legal, seen))


def test_a_maximised_objective_is_maximised():
    assert one_run(GA(pop_size=10), box(sum, maximize=True)).value > 1.9
    with pytest.raises(eet.InputError, match="minimised by its own definition"):
        one_run("pymoo:GA", {"use": "pymoo:sphere", "maximize": True})


@pytest.mark.parametrize("name", ["rastrigin", "schwefel", "rosenbrock"])
def test_a_shift_and_rotation_move_the_optimum_and_keep_its_value(name):
    keys = {
        "use": f"pymoo:{name}",
        "params": {"n_var": 3},
        "shift": True,
        "rotate": True,
        "instances": "1-2",
    }
    source = Session.prepare(
        "run", None, {"algorithms": {"a": tries(), "b": tries()}, "problems": {"p": keys}}
    ).code.problems["p"]
    first, second, third = (source.source.build(source.instance_of(run)) for run in (1, 2, 3))
    assert first.evaluate(first.best_solution[None])["F"][0, 0] == pytest.approx(
        first.optimum, abs=1e-3
    )
    assert not np.allclose(first.best_solution, second.best_solution)
    assert (third.best_solution == first.best_solution).all()
    anywhere = np.random.default_rng(0).uniform(first.lower, first.upper, (5000, 3))
    assert first.evaluate(anywhere)["F"].min() > first.optimum


def test_measures_from_one_trace():
    run = RunResult(
        status="ok", value=2.0, trace=((1, 11.0), (4, 2.0)), evaluations=10, optimum=1.0
    )

    def score(name, **keys):
        sample = Scorer(measure=MEASURES[name], name=name, budget=Budget(10), **keys)([run], [1])
        return f">{sample.values[0]:g}" if sample.censored[0] else sample.values[0]

    assert [score("value"), score("error"), score("value", cutoff=3)] == [2, 1, 11]
    assert [score("area"), score("log_area")] == pytest.approx([(3 * 11 + 7 * 2) / 10, 0.3])
    assert [score("time_to_target", target=2), score("time_to_target", target_error=0.5)] == [
        4,
        ">10",
    ]
    assert [score("success", target=2), score("success", target=2, cutoff=3)] == [1, 0]


def test_more_points_do_not_buy_hypervolume():
    line = {"use": lambda x: (x[0], 1 - x[0]), "bounds": [0, 1], "n_var": 1, "n_obj": 2}
    fronts = [
        one_run(tries(np.linspace(0, 1, n)[:, None]), line, budget=9000).front for n in (100, 9000)
    ]
    assert [len(front) for front in fronts] == [FRONT_SIZE] * 2
    scale = FrontScale.spanning(fronts[0], maximize=False)
    assert scale.hypervolume(fronts[1]) <= scale.hypervolume(fronts[0])


def test_bbob_runs_are_paired_by_instance_and_scored_by_error():
    ioh = pytest.importorskip("ioh")
    suite = {"use": "ioh:bbob", "functions": "1-2", "dimensions": 2, "instances": [3, 7]}
    second = one_run(tries([1.0, 2.0]), suite, run=2)
    assert {one_run(tries([1.0, 2.0]), suite, run=1).instance, second.instance} == {3, 7}
    reference = ioh.get_problem(1, second.instance, 2)
    assert (second.value, second.optimum) == (reference([1.0, 2.0]), reference.optimum.y)
    study = eet.run(
        algorithms={"a": tries([0, 0]), "b": tries([1, 1])}, problems={"s": suite}, runs=4
    )
    assert [x.problem for x in study.comparisons] == ["s_f1_d2", "s_f2_d2"]
    assert "on these 2 instances" in study.comparisons[0].sentence
    assert study.trace[0].choice == "error"
    ones = one_run(
        tries([1] * 9, [0] * 9), {"use": "ioh:pbo", "functions": 1, "dimensions": 9, "instances": 1}
    )
    assert ones.value == ones.optimum == 9


def test_a_missing_extra_gets_the_install_command(monkeypatch):
    monkeypatch.setitem(__import__("sys").modules, "ioh", None)
    with pytest.raises(eet.InputError, match="pip install ioh"):
        one_run("pymoo:GA", {"use": "ioh:bbob", "dimensions": 2})
