"""Nothing is won by spending more than the budget."""

import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import numpy as np
import pytest
from pymoo.algorithms.soo.nonconvex.ga import GA
from pymoo.core.evaluator import Evaluator
from pymoo.core.population import Population
from pymoo.problems import get_problem
from scipy.optimize import minimize

import eet_bench as eet
from eet_bench.model.runs import BudgetSpent, RunSpec
from eet_bench.studies.session import Session
from tests.support import counted, stored_runs, warned, write

BOX = {"bounds": [-5, 5], "n_var": 3}


def ball(x):
    return float(x @ x)


@pytest.fixture
def clock(monkeypatch):
    """CPU time that passes only when a test says so."""
    now = [0.0]
    for module in ("problems.meter", "execution.loaded_code"):
        monkeypatch.setattr(f"eet_bench.{module}.cpu_time", lambda: now[0])
    # In a fresh process the clock would be real, and the tests move it as if it were state.
    monkeypatch.setattr("eet_bench.execution.checks.RunChecks.conclude", lambda _: None)
    return now


def test_the_count_is_exact_under_threads():
    calls = []

    def slow(x):
        calls.append(x)
        time.sleep(0.004)
        return ball(x)

    for size in ((3,), (3, 3)):
        calls.clear()
        problem = counted(10, use=slow, **BOX)
        with ThreadPoolExecutor(32) as pool:
            ends = [pool.submit(problem, np.full(size, 1 / n)) for n in range(1, 65)]
        assert any(isinstance(x.exception(), BudgetSpent) for x in ends)
        assert (len(calls), problem.evaluations) == (10, 10)
        assert problem.result().value == min(map(ball, calls))


@pytest.mark.parametrize("algorithm", ["eet:lshade", "pymoo:GA", "eet:random"])
def test_only_what_was_evaluated_in_time_counts_however_large_the_batch(clock, algorithm):
    def slow(x):
        clock[0] += 2**-8
        return ball(x)

    runs = eet.run(
        algorithms=dict.fromkeys("ab", algorithm),
        problems={"p": {"use": slow, "bounds": [-5, 5], "n_var": 30}},
        budget={"seconds": 0.1},
        runs=2,
    ).runs()
    assert set(runs["evaluations"]) == {25}  # The 26th ends at 0.1016 s.
    assert set(runs["cpu_seconds"]) == {(26 * 2**-8)}


def test_a_function_gains_nothing_by_overtime(clock):
    def taking(share):
        def search(seed, budget):
            clock[0] += share * budget
            return seed / 2**31 / share**9

        return search

    algorithms = {"late": taking(10), "barely": taking(1.08), "fair": taking(1.06)}
    study = eet.run(algorithms=algorithms, baseline="fair", budget={"seconds": 1}, runs=8)
    assert [x.verdict for x in study.comparisons] == ["worse", "worse"]
    assert warned(study.comparisons[0], "overran its budget of 1 s")
    statuses = study.runs().groupby("algorithm")["status"].max().to_dict()
    assert statuses == {"late": "timeout", "barely": "timeout", "fair": "ok"}


def test_a_program_is_held_to_its_cpu_time(tmp_path):
    solver = "import sys, time\nwhile time.process_time() < float(sys.argv[1]): pass\nprint(1)\n"
    script = str(write(tmp_path, {"solver.py": solver}))
    algorithms = {x: {"command": ["{python}", "-S", script, x, "{seed}"]} for x in ("0.5", "0")}
    runs = eet.run(algorithms=algorithms, budget={"seconds": 0.1}, runs=2).runs()
    assert list(runs["status"]) == ["timeout", "timeout", "ok", "ok"]


@pytest.mark.parametrize("ending", ["evaluates", "solution", "tuple"])
@pytest.mark.parametrize(("share", "value"), [(1.01, 0), (1.1, 48)])
def test_a_search_by_its_own_deltas_may_bring_its_solution_late(clock, ending, share, value):
    problem, best = counted({"seconds": 1}, use=ball, **BOX), np.zeros(3)
    problem(np.full(3, 4.0))
    clock[0] += share
    with suppress(BudgetSpent):
        if ending == "evaluates":
            problem(best)
    returned = {"evaluates": None, "solution": best, "tuple": (0.0, list(best))}[ending]
    assert problem.result(returned).value == value


def test_a_returned_solution_is_charged_unless_it_is_no_news():
    def result(budget, returned):
        problem = counted(budget, use=ball, **BOX)
        problem(np.ones(3))
        run = problem.result(returned)
        return run.value, run.evaluations

    assert result(2, np.zeros(3)) == (0, 2)
    assert result(1, np.zeros(3)) == result(2, np.ones(3)) == result(2, [2, 2, 2]) == (3, 1)


def test_returning_the_best_cost_of_a_maximised_problem_is_no_lapse():
    problem = counted(5, use=lambda x: -ball(x), maximize=True, **BOX)
    assert problem.result(problem.cost(np.ones(3))).lapse == ""
    assert [problem.result(x).lapse for x in (-2.0, 0)] == ["returned", ""]


@pytest.mark.parametrize(
    ("mine", "words"),
    [
        (lambda seed, problem: -1.5, "never evaluated it"),
        (lambda seed, problem: 1.5, "never evaluated it"),
        (lambda seed, problem: problem(np.ones(10)) / 7, "beats all that it evaluated"),
        (lambda seed: -1.5, "beyond the optimum of 0"),
    ],
)
def test_a_number_that_cannot_be_believed_is_refused(tmp_path, mine, words):
    algorithms = {"mine": mine, "random": "eet:random"}
    with pytest.raises(eet.StudyError, match=words):
        eet.run(algorithms=algorithms, problems="pymoo:sphere", budget=5, runs=2, out=tmp_path)
    assert not stored_runs(tmp_path)


def test_a_returned_solution_and_a_new_best_known_value_are_results(tmp_path):
    algorithms = {"mine": lambda seed, problem: np.full(10, 0.6), "random": "eet:random"}
    runs = eet.run(algorithms=algorithms, problems="pymoo:sphere", budget=5, runs=2).runs()
    assert (runs["value"][0], runs["evaluations"][0]) == (pytest.approx(0.1), 1)
    keys = {"algorithms": {"mine": lambda seed: 90 + seed % 2, "old": lambda seed: 100}, "runs": 2}
    best = str(write(tmp_path, {"best.csv": "a,100\n"}))
    known = eet.run(**keys, problems={"p": {"instance": "a", "best_known": best}})
    assert known.runs()["value"][0] in (-10, -9)
    with pytest.raises(eet.StudyError, match="beyond the optimum of 100"):
        eet.run(**keys, problems={"p": {"instance": "a", "optimum": 100}})


def test_a_rounded_optimum_is_not_beaten_by_its_further_digits():
    algorithms = {"a": lambda seed: -1.03162845, "b": lambda seed: seed}
    study = eet.run(
        algorithms=algorithms, problems={"p": {"params": {}, "optimum": -1.0316}}, runs=2
    )
    assert set(study.runs()["status"]) == {"ok"}


BURN = "import time\nwhile time.process_time() < 0.15: pass\nprint(1, flush=True)"


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux shows the time of an orphan")
@pytest.mark.parametrize("how", ["lives on", "is not waited for", "is orphaned"])
def test_cpu_time_counts_all_the_processes_of_a_run(how):
    command = [sys.executable, "-S", "-c", BURN + "\ninput()" * (how == "lives on")]
    command = ["sh", "-c", '"$@" &', "sh", *command] if how == "is orphaned" else command
    children = []

    def solver(seed, problem):
        children.append(subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE))
        children[-1].stdout.readline()
        problem(np.ones(3))

    def run(**keys):
        keys |= {"algorithms": dict.fromkeys("ab", solver), "problems": {"p": BOX | {"use": ball}}}
        code = Session.prepare("run", None, keys).code
        return code.execute(RunSpec(algorithm="a", problem="p", run=1, seed=1))

    try:
        untimed, timed = run(budget=9), run(budget={"seconds": 9})
    finally:
        for child in children:
            child.communicate(b"\n" * (how == "lives on"))
    assert 0.12 < untimed.cpu_seconds < 0.25
    assert (untimed.lapse, timed.lapse) == ("", "unclocked")


def test_a_population_that_brings_its_values_is_charged():
    X = np.random.default_rng(1).random((300, 10))
    population = Evaluator().eval(get_problem("sphere"), Population.new(X=X))
    algorithms = {"seeded": GA(sampling=population), "plain": GA()}
    runs = eet.run(algorithms=algorithms, problems="pymoo:sphere", budget=200, runs=2).runs()
    assert runs["value"][0] == population.get("F")[:200].min()


SEARCHES = ["eet:de", "eet:ga", "eet:lshade", "eet:jso", "eet:cmaes", "eet:random", "pymoo:GA"]


def test_an_integer_never_leaves_bounds_that_are_not_whole():
    def digits(x):
        assert set(x) <= set(range(10))
        return -float(x.sum())

    problems = {"p": {"use": digits, "bounds": [-0.5, 9.5], "n_var": 2, "encoding": "integer"}}
    study = eet.run(algorithms=SEARCHES, problems=problems, budget=600, runs=2)
    assert (set(study.runs()["status"]), study.runs()["value"].min()) == ({"ok"}, -18)


def test_equal_bounds_fix_a_variable():
    algorithms = [*SEARCHES, "pymoo:DE", "minion:jSO"]
    problems = {"p": {"use": ball, "bounds": [[0, 9], [4, 4], [-1, 1]]}}
    study = eet.run(algorithms=algorithms, problems=problems, budget=400, runs=2)
    assert {x[1] for x in study.runs()["solution"]} == {4}
    assert not [x for x in study.comparisons if warned(x, "out of bounds")]


@pytest.mark.parametrize(
    "name", ["ackley", "griewank", "rastrigin", "rosenbrock", "schwefel", "sphere", "zakharov"]
)
def test_a_stated_optimum_is_what_polishing_the_best_solution_reaches(name):
    f = eet.problem(f"pymoo:{name}", params={"n_var": 2})
    start = np.ravel(get_problem(name, n_var=2).pareto_set())
    polished = minimize(f, start, method="Nelder-Mead", options={"xatol": 1e-9, "fatol": 1e-12})
    assert polished.fun == pytest.approx(f.optimum, abs=1e-10)


@pytest.mark.parametrize(
    ("table", "words"),
    [
        ({"use": "pymoo:GA", "params": {"sampling": [[0.5] * 10]}}, "sampling cannot be"),
        (
            {"use": "minion:LSHADE", "params": {"mutation_strategy": "rand1bni"}},
            "Did you mean 'rand1bin'",
        ),
    ],
)
def test_an_option_that_a_library_would_misread_is_refused(table, words):
    with pytest.raises(eet.InputError, match=words):
        eet.run(algorithms={"a": table, "b": "eet:de"}, problems="pymoo:sphere", budget=9)
