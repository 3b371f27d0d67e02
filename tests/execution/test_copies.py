"""Runs that are copies count once, and one run stands for a deterministic algorithm."""

import itertools
import math
import random

import numpy as np
import pytest

import eet_bench as eet
from tests.support import normal, run_noting, stage, watching

pytestmark = pytest.mark.usefixtures("no_reports", "no_repeats")
BALL = {"p": {"use": lambda x: float(x @ x), "bounds": [-5, 5], "n_var": 2}}


def on_instances(count):
    return {"p": {"instance": [f"i{n}" for n in range(count)]}}


def script(fixed_seed, lead=0.0):
    return lambda seed, problem: random.Random(f"{fixed_seed} {problem.instance}").gauss(9 - lead)


@pytest.mark.parametrize(
    ("instances", "lead", "verdict"),
    [(1, 50, "inconclusive"), (5, 50, "inconclusive"), (30, 50, "better")],
)
def test_a_script_with_a_fixed_seed_has_one_run_on_each_instance(instances, lead, verdict):
    algorithms = {"a": script(42, lead), "b": script(43)}
    study = eet.run(algorithms=algorithms, problems=on_instances(instances), runs_per_instance=4)
    (x,) = study.comparisons
    assert (x.verdict, x.n_a, x.n_b, x.more_runs) == (verdict, instances, instances, None)
    assert x.p_value >= 2.0 ** (1 - instances) * (1 - 1e-9)  # That of the sign test.


def test_a_study_does_not_wait_for_copies_to_differ():
    study = eet.run(algorithms={"a": lambda seed: -9.5, "b": normal()})
    (x,) = study.comparisons
    assert (x.verdict, x.n_a) == ("inconclusive", 1)
    assert x.n_b < 40


def test_a_race_on_a_suite_does_not_wait_either():
    def steady(value):
        return lambda seed, problem: value * problem.sign

    problems = {x: {"params": {"sign": sign}} for x, sign in zip("pq", (1, -1), strict=True)}
    study = eet.run(algorithms={"a": steady(2), "b": normal()}, problems=problems, question="best")
    assert study.best.winner is None
    assert len(study.runs()) < 4 * 30


def test_a_script_with_a_fixed_seed_is_tuned_only_as_a_deterministic_one():
    table = {
        "use": lambda seed, x=0.5: random.Random(x).gauss(9),
        "space": {"x": {"float": [0, 1]}},
    }
    keys = {"trials": 4, "samples": 0, "repeats": 1}
    with pytest.raises(eet.StudyError, match="same run under different seeds"):
        eet.tune(algorithms={"a": table}, **keys)
    assert eet.tune(algorithms={"a": table | {"deterministic": True}}, **keys).tuning["a"]


def test_a_default_without_randomness_has_one_run_though_other_settings_have_some():
    def annealing(seed, heat=0.0):
        return 9 - heat * random.random()

    table = {"use": annealing, "space": {"heat": {"float": [0, 1]}}}
    keys = {"trials": 4, "samples": 0, "repeats": 1, "runs": 10}
    study = eet.tune(algorithms={"a": table, "b": normal(20)}, **keys)
    assert [(x.verdict, x.n_a) for x in stage(study, "default")] == [("inconclusive", 1)]


def test_each_of_a_few_paths_counts_once():
    def three_ways(seed, problem):
        problem(np.random.default_rng(seed % 3).uniform(-5, 5, (9, 2)))

    study = eet.run(algorithms=[three_ways, "eet:random"], problems=BALL, budget=9, runs=30)
    assert (study.comparisons[0].n_a, study.comparisons[0].n_b) == (3, 30)


def test_copies_that_a_clock_stops_at_different_places_count_once():
    def fixed(seed, problem):
        rng = np.random.default_rng(1)
        for step in itertools.count(1):
            problem(rng.uniform(-5, 5, 2) / step)

    algorithms, budget = [fixed, "eet:random"], {"seconds": 0.003}
    (x,) = eet.run(algorithms=algorithms, problems=BALL, budget=budget, runs=4).comparisons
    assert (x.n_a, x.n_b) == (1, 4)


def test_reaching_one_optimum_by_different_paths_is_no_copy():
    def starts_there(seed, problem):
        problem(np.ones(2) / 1e3)
        problem(np.random.default_rng(seed).uniform(1, 5, (8, 2)))

    (x,) = eet.run(algorithms=[starts_there, "eet:random"], problems=BALL, budget=9).comparisons
    assert (x.verdict, x.n_a) == ("better", x.n_b)


@pytest.mark.parametrize(
    "problems",
    [
        {"easy": {"params": {"spread": 0}, "optimum": 7}},
        {"easy": {"params": {"spread": 0}}, "hard": {"params": {"spread": 1}}},
    ],
)
def test_a_solver_that_shows_no_path_may_be_steady_at_the_optimum_or_on_an_easy_problem(problems):
    algorithms = {
        "a": lambda seed, problem: 7 + problem.spread * random.random(),
        "b": lambda seed: 9 + random.random(),
    }
    assert {x.verdict for x in eet.run(algorithms=algorithms, problems=problems).comparisons} == {
        "better"
    }


def test_one_run_on_each_instance_is_the_result_of_a_deterministic_algorithm(tmp_path):
    def greedy(problem, offset=3):
        return offset + int(problem.instance[1:])

    keys = {
        "algorithms": {"greedy": {"use": greedy, "deterministic": True}, "b": normal(20)},
        "problems": on_instances(3),
        "runs_per_instance": 4,
    }
    study, made = run_noting(None, tmp_path, **keys)
    assert (made.count("greedy"), made.count("b")) == (3, 12)
    assert (study.comparisons[0].verdict, study.comparisons[0].n_a) == ("better", 12)
    assert run_noting(None, tmp_path, **keys)[1] == []
    assert eet.load(tmp_path).to_dict() == study.to_dict()
    in_memory = []
    eet.run(**keys, plugins=watching(in_memory))
    assert len(in_memory) == 15


@pytest.mark.parametrize("rival", [normal(), lambda seed: seed % 2 == 0])
def test_a_cell_in_which_no_run_finished_has_no_number(rival):
    def fails_on_q(seed, problem):
        return math.nan if problem.is_hard else rival(seed)

    problems = {x: {"params": {"is_hard": x == "q"}} for x in "pq"}
    study = eet.run(algorithms={"a": fails_on_q, "b": rival}, problems=problems, runs=4)
    rows = {x[0]: x.split(" & ") for x in study.to_latex().splitlines() if x.count("&") == 2}
    has_number = {name: [any(map(str.isdigit, x)) for x in rows[name][1:]] for name in "pq"}
    assert has_number == {"p": [True, True], "q": [False, True]}
