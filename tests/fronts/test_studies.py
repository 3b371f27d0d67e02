"""Studies of several objectives, from the config to the report."""

import json

import numpy as np
import pytest
from pymoo.algorithms.moo.nsga2 import NSGA2
from pymoo.indicators.hv import HV
from pymoo.indicators.igd import IGD
from pymoo.indicators.igd_plus import IGDPlus
from pymoo.operators.survival.rank_and_crowding.metrics import calc_crowding_distance
from pymoo.optimize import minimize
from pymoo.problems import get_problem

import eet_bench as eet
from eet_bench.optimizers.builtin.pareto import crowding_distances
from eet_bench.studies.session import Session
from tests.in_process import eet_here
from tests.support import outcomes, warned, write

SMALL = {"use": "eet:nsga2", "params": {"pop_size": 20}}
PAIR = {"nsga2": SMALL, "random": "eet:random"}
ZDT1 = {"zdt1": {"use": "pymoo:zdt1", "params": {"n_var": 4}}}
LINE = {"use": lambda x: (x[0], 1 - x[0] + x[1]), "bounds": [0, 1], "n_var": 2, "n_obj": 2}


def values(study, column="value", algorithm=None):
    runs = study.runs().query("stage != 'pilot'")
    return (runs[runs.algorithm == algorithm] if algorithm else runs)[column].tolist()


def test_final_scores_are_pymoos_own_indicators_on_its_own_populations():
    algorithms = {"nsga2": {"use": "pymoo:NSGA2", "params": {"pop_size": 20}}, "own": SMALL}
    measure = ["hypervolume", "igd", "igd_plus"]
    study = eet.run(
        algorithms=algorithms, problems=ZDT1, budget=400, runs=2, front="final", measure=measure
    )
    problem = get_problem("zdt1", n_var=4)
    true = problem.pareto_front(1000, use_cache=False)
    for run in study.runs().query("algorithm == 'nsga2'").itertuples():
        front = minimize(problem, NSGA2(pop_size=20), ("n_eval", 400), seed=run.seed).F
        expected = [x(front) for x in (HV(ref_point=[1.1, 1.1]), IGD(true), IGDPlus(true))]
        assert [run.hypervolume, run.igd, run.igd_plus] == pytest.approx(expected, rel=1e-9)


@pytest.mark.usefixtures("no_reports")
@pytest.mark.parametrize("front", ["archive", "final"])
def test_a_cutoff_gives_what_a_shorter_study_does_and_no_change_makes_a_run(front, tmp_path):
    algorithms = {"own": SMALL, "pymoo": {"use": "pymoo:NSGA2", "params": {"pop_size": 20}}}
    keys = {"algorithms": algorithms, "problems": ZDT1, "runs": 3, "measure": "igd"}
    whole = eet.run(budget=400, out=tmp_path, **keys)
    before = outcomes(tmp_path)
    changed = eet.run(budget=400, out=tmp_path, front=front, **keys)
    assert (values(changed) == values(whole)) == (front == "archive")
    stored = eet.run(budget=400, out=tmp_path, front=front, cutoff=200, **keys)
    assert outcomes(tmp_path) == before
    assert values(stored) == pytest.approx(
        values(eet.run(budget=200, front=front, **keys)), rel=1e-5
    )
    asked = eet.run(budget=400, front=front, cutoff=133, **keys)
    assert values(asked) == values(eet.run(budget=133, front=front, **keys))
    with pytest.raises(
        eet.InputError, match=r"no front after 133 evaluations.\s+They have one after 8, 20, 40"
    ):
        eet.run(budget=400, out=tmp_path, cutoff=133, **keys)


def test_a_function_is_scored_by_what_it_returns_or_holds_if_it_has_evaluated_that():
    good, poor = np.array([[0.0, 0], [1, 0]]), np.array([[0.5, 0.1]])

    def returns(seed, problem):
        problem(np.vstack([good, poor]))
        return poor

    def holds(seed, problem):
        problem(good)
        while True:
            problem.hold_population(poor)
            problem(poor)

    def invents(seed, problem):
        problem(poor)
        return np.vstack([good, poor])

    def silent(seed, problem):
        problem(good)

    algorithms = {x.__name__: x for x in (returns, holds, invents)}
    line = LINE | {"ideal": [0, 0], "nadir": [1, 1]}
    keys = {"problems": {"p": line}, "budget": 10, "runs": 2, "front": "final"}
    study = eet.run(algorithms=algorithms, **keys)
    assert values(study)[::2] == pytest.approx([0.6 * 0.5] * 3)
    assert warned(study.comparisons[1], "invents ended with solutions that it had never evaluated")
    with pytest.raises(eet.StudyError, match="'silent' on p held no final population"):
        eet.run(algorithms=[returns, silent], **keys)


def test_populations_of_unlike_size_are_pointed_out():
    algorithms = {"small": SMALL, "large": {"use": "eet:nsga2", "params": {"pop_size": 40}}}
    keys = {"algorithms": algorithms, "problems": ZDT1, "budget": 120, "runs": 2}
    assert warned(
        eet.run(front="final", **keys), "large holds 40 solutions on zdt1 and small holds 20"
    )
    assert not warned(eet.run(**keys), "holds 40")


@pytest.mark.usefixtures("no_reports")
def test_a_later_rival_changes_nobodys_value(tmp_path):
    far = {
        "use": lambda x: (x[0] + 9 * x[1:].sum(), 1 - x[0] + x[1:].sum()),
        "bounds": [0, 1],
        "n_var": 6,
        "n_obj": 2,
    }
    keys = {"problems": {"p": far}, "budget": 400, "runs": 3, "measure": ["hypervolume", "igd"]}
    weak = {"a": "eet:random", "b": "eet:random"}
    first = eet.run(algorithms=weak, out=tmp_path, **keys)
    later = eet.run(algorithms=weak | {"c": SMALL}, out=tmp_path, **keys)
    assert values(later, "igd", "a") == values(first, "igd", "a")
    assert values(eet.load(tmp_path), "hypervolume", "a") == values(first, "hypervolume", "a")
    assert values(eet.run(algorithms=weak | {"c": SMALL}, **keys), "igd", "a") != values(
        first, "igd", "a"
    )
    assert max(values(later, "igd", "c")) < min(values(later, "igd", "a"))  # It is beyond them.
    with pytest.raises(eet.InputError, match="c and d on p are beyond the reference front"):
        eet.run(algorithms=weak | dict.fromkeys("cd", SMALL), out=tmp_path, **keys)


def test_igd_is_refused_for_a_front_that_is_beyond_the_given_one(tmp_path):
    poor = write(tmp_path, {"poor.csv": "5 9\n9 5\n"})
    problems = {"p": LINE | {"reference_front": str(poor)}}
    keys = {"algorithms": dict.fromkeys("ab", "eet:random"), "problems": problems, "budget": 9}
    with pytest.raises(eet.InputError, match="beyond the reference front"):
        eet.run(measure="igd", runs=2, **keys)
    assert max(values(eet.run(measure="epsilon", runs=2, **keys))) < 0


@pytest.mark.parametrize(
    "text",
    [
        "0,2\n4,0\n",
        "f1;f2\n0,0;2,0\n4,0;0,0\n",
        "# best\n0 2\n\n4 0\n",
        ",a,b\n0,0.0,2.0\n1,4.0,0.0\n",
    ],
)
def test_a_reference_front_and_point_are_the_users(text, tmp_path):
    (tmp_path / "front.csv").write_text(text.replace("0,2\n4,0", "0.0,2.0\n4.0,0.0"))

    def one(seed, problem):
        problem([1.0, 1.0])

    line = LINE | {"reference_front": str(tmp_path / "front.csv")}
    study = eet.run(
        algorithms={"a": one, "b": one}, problems={"p": line}, budget=1, runs=2, reference_point=2.0
    )
    assert study.runs().value.tolist() == pytest.approx([1.75 * 1.5] * 4)  # And no pilot run.
    with pytest.raises(eet.InputError, match="2 points of 2 numbers"):
        eet.run(
            algorithms=PAIR,
            problems={"p": {"use": "pymoo:dtlz2", "reference_front": line["reference_front"]}},
            budget=9,
        )


def test_suites_have_their_standard_sizes_and_count_once_for_each_function():
    problems = {
        "dtlz": {"use": "pymoo:dtlz", "functions": "1-2, 7", "objectives": [3, 5]},
        "w": {"use": "pymoo:wfg", "functions": 2, "objectives": 2},
        "mw": {"use": "pymoo:mw", "functions": "3-4", "objectives": [3, 4]},
        "zdt": "pymoo:zdt",
    }
    plan = Session.prepare(
        "run", None, {"algorithms": PAIR, "problems": problems, "budget": 9}
    ).plan
    assert {k: (x.n_obj, x.dimension) for k, x in plan.facts.problems.items()} == {
        "dtlz1_m3": (3, 7),
        "dtlz1_m5": (5, 9),
        "dtlz2_m3": (3, 12),
        "dtlz2_m5": (5, 14),
        "dtlz7_m3": (3, 22),
        "dtlz7_m5": (5, 24),
        "w_wfg2": (2, 24),
        "mw3": (2, 15),
        "mw4_m3": (3, 15),
        "mw4_m4": (4, 16),
        "zdt1": (2, 30),
        "zdt2": (2, 30),
        "zdt3": (2, 30),
        "zdt4": (2, 10),
        "zdt6": (2, 10),
    }
    assert len(set(plan.families.values())) == 11


@pytest.mark.parametrize(
    ("table", "message"),
    [
        ({"use": "pymoo:zdt", "objectives": 3}, "objectives cannot be 3"),
        ({"use": "pymoo:wfg", "functions": 10}, "functions cannot be 10"),
        ({"use": "pymoo:wfg", "dimensions": 10}, "dimensions does not apply"),
        ({"use": "pymoo:dtlz2", "objectives": 3, "functions": 1}, "functions does not apply"),
        (LINE | {"objectives": 3}, "objectives does not apply"),
    ],
)
def test_a_suite_refuses_what_it_cannot_be(table, message):
    with pytest.raises(eet.InputError, match=message):
        eet.run(algorithms=PAIR, problems={"p": table}, budget=9)


def test_pop_size_chooses_the_directions():
    names = ("MOEAD", "NSGA3", "RVEA", "CTAEA")
    algorithms = {x: {"use": f"pymoo:{x}", "params": {"pop_size": 30}} for x in names}
    keys = {"algorithms": algorithms, "problems": {"p": "pymoo:dtlz2"}, "budget": 70}
    code = Session.prepare("run", None, keys).code
    assert [code.attempt(x, code.specimen(x, "p")).population for x in names] == [28, 30, 30, 28]


@pytest.mark.parametrize("question", ["each", "overall"])
@pytest.mark.parametrize("baseline", ["moead", "random"])
def test_a_cell_that_is_not_applicable_is_marked_and_the_study_goes_on(
    question, baseline, tmp_path, request
):
    if (question, baseline) != ("each", "moead"):
        request.getfixturevalue("no_reports")
    algorithms = PAIR | {"moead": {"use": "pymoo:MOEAD", "params": {"pop_size": 6}}}
    problems = {"bnh": "pymoo:bnh", **ZDT1, "dtlz2": "pymoo:dtlz2"}
    study = eet.run(
        algorithms=algorithms,
        problems=problems,
        budget=30,
        runs=3,
        question=question,
        baseline=baseline,
        out=tmp_path,
    )
    on_bnh = [(x.a, x.b) for x in study.comparisons if x.problem == "bnh"]
    assert on_bnh == ([("nsga2", "random")] if baseline == "random" else [])
    assert len(study.comparisons) == 4 + len(on_bnh)
    assert set(study.runs().query("problem == 'bnh'").algorithm) == set(PAIR)
    assert warned(study, "moead is not applicable to bnh")
    row = next(x for x in study.to_latex(style="ieee").splitlines() if x.startswith("bnh"))
    assert row.split(" & ")[3] == "n/a \\\\"
    assert json.loads(eet_here("status", ".", "--json", cwd=tmp_path).stdout)["state"] == "finished"


def test_an_algorithm_that_can_take_no_problem_is_refused():
    with pytest.raises(eet.InputError, match="does not support any constraints"):
        eet.run(algorithms=PAIR | {"moead": "pymoo:MOEAD"}, problems=["pymoo:bnh"], budget=9)


def test_runs_that_cannot_be_measured_are_counted_beside_the_mean_of_the_others():
    class Problem(type(get_problem("zdt1"))):
        def _evaluate(self, X, out):
            out["F"], out["G"] = 2 * X[:, :2], X[:, 2] - 0.5

    def mixed(seed, problem):
        problem([[0.3, 0.3, 0], [0.9, 0.9, 0], [0.1, 0.1, 1]][seed % 3])

    def steady(seed, problem):
        problem([0.05, 0.05, 0])

    table = {"use": Problem(n_var=3, n_ieq_constr=1), "ideal": [0, 0], "nadir": [1, 1]}
    study = eet.run(
        algorithms={"a": mixed, "b": steady},
        problems={"p": table},
        budget=1,
        runs=12,
        scale="unit",
        report={"preset": "platemo"},
    )
    _, outside, infeasible = np.bincount(np.array(values(study, "seed", "a")) % 3)
    assert (
        f"p & 2 & 3 & 2.5000e-1 (0.00e+0) {{[}}{infeasible}/12 inf., {outside}/12 out{{]}}"
        in study.to_latex()
    )


def test_crowding_is_pymoos():
    rng = np.random.default_rng(1)
    costs, ranks = rng.random((40, 3)), rng.permutation(np.repeat([0, 1, 2], [20, 15, 5]))
    ours = crowding_distances(costs, ranks)
    for rank in range(3):
        assert ours[ranks == rank] / 3 == pytest.approx(
            calc_crowding_distance(costs[ranks == rank])
        )


def test_nsga2_takes_the_parts_of_ga_and_every_encoding():
    class Learner:
        gains = []

        def __call__(self, X, rng, problem):
            return X ^ (rng.random(X.shape) < 0.1)

        def tell(self, gains):
            self.gains.extend(gains)

    def ones(x):  # Leading ones and trailing zeros, whose front has 9 points.
        return np.cumprod(x).sum(), np.cumprod(1 - x[::-1]).sum()

    own = {"use": "eet:nsga2", "params": {"pop_size": 20, "mutation": {"use": Learner}}}
    problem = {"use": ones, "encoding": "binary", "n_var": 8, "n_obj": 2, "maximize": True}
    code = Session.prepare(
        "run", None, {"algorithms": PAIR | {"own": own}, "problems": {"p": problem}, "budget": 1500}
    ).code
    assert sorted(code.attempt("own", code.specimen("own", "p")).final) == [
        (n, 8 - n) for n in range(9)
    ]
    assert set(Learner.gains) == {-1, 0, 1}


def test_the_report_has_the_fields_table_figures_and_methods(tmp_path):
    problems = {"dtlz": {"use": "pymoo:dtlz", "functions": 2, "objectives": [2, 3, 5]}}
    algorithms = {"mine": SMALL, "other": {"use": "pymoo:NSGA3", "params": {"pop_size": 20}}}
    study = eet.run(
        algorithms=algorithms,
        problems=problems,
        baseline="mine",
        budget=200,
        runs=3,
        front="final",
        measure=["hypervolume", "igd_plus"],
        report={"preset": "platemo"},
        out=tmp_path,
    )
    rows = [x.split(",") for x in (tmp_path / "tables/results.csv").read_text().splitlines()]
    assert rows[0] == ["Problem", "M", "D", "other", "mine"]
    assert [x[:3] for x in rows[1:4]] == [["DTLZ2", "2", "11"], ["", "3", "12"], ["", "5", "14"]]
    runs = study.runs().query("algorithm == 'mine' and problem == 'dtlz2_m2'").value
    assert rows[1][4] == f"{runs.mean():.4e} ({runs.std():.2e})".replace("e-0", "e-")
    methods = (tmp_path / "methods.tex").read_text()
    for words in (
        "final population, of 20 solutions",
        "was the true front",
        "at 1 in every",
        "eet:platemo",
        "1,000 to 5,000 points",
        "eet:DTLZ",
        "eet:igd-plus",
    ):
        assert words in methods
    kinds = [[x.name for x in study.plot("front", problem=f"m{m}").axes] for m in (2, 3, 5)]
    assert kinds == [["rectilinear"] * 2, ["3d"] * 2, ["rectilinear"] * 2]
    assert len(study.plot("attainment", problem="m2").axes) == 3
    with pytest.raises(eet.InputError, match="needs two objectives"):
        study.plot("attainment", problem="m3")
    curve = study.plot("convergence", problem="m2").axes[0].lines[0]
    assert curve.get_xdata()[[0, -1]].tolist() == [4, 200]
    assert curve.get_ydata()[-1] == pytest.approx(runs.median())


def test_a_problem_on_which_nothing_is_feasible_still_gets_its_report(tmp_path):
    study = eet.run(
        algorithms=PAIR,
        problems=["pymoo:mw1"],
        budget=40,
        runs=3,
        reference_point=[3.0, 5.0],
        out=tmp_path,
    )
    assert "no result [3/3 inf.]" in (tmp_path / "tables/results.csv").read_text()
    assert "Tables count them apart" in (tmp_path / "methods.tex").read_text()
    assert warned(study, "If it is in the problem's own units")
