"""Our fronts against closed forms, against pymoo's functions, and against optimisers."""

import math

import moocore
import numpy as np
import pytest
from pymoo.problems import get_problem
from pymoo.problems.many import C3DTLZ1
from pymoo.util.ref_dirs import get_reference_directions

import eet_bench as eet
from eet_bench.measures.indicators import FrontScale
from eet_bench.problems.simplex import lattice, layered
from eet_bench.problems.true_fronts import true_front
from eet_bench.studies.session import Session


@pytest.fixture(autouse=True)
def no_download(monkeypatch):
    monkeypatch.setattr("pymoo.util.remote.Remote.load", lambda *_: pytest.fail("a download"))


def scale_of(name, **options):
    return FrontScale.spanning(true_front(get_problem(name, **options)).points, maximize=False)


def test_indicators_against_geometry():
    scale = FrontScale.spanning([[0, 10], [4, 0]], maximize=False)
    assert scale.hypervolume([[2, 5]]) == pytest.approx(0.6**2)
    assert scale.distance("igd_plus", [[2, 5]]) == pytest.approx(0.5)
    assert scale.distance("igd", [[2, 5]]) == pytest.approx(math.sqrt(0.5))
    assert scale.distance("igd", [[2, 5]], scaled=False) == pytest.approx(math.hypot(2, 5))
    assert scale.distance("epsilon_additive", [[1, 5]]) == pytest.approx(0.5)
    assert (scale.hypervolume([]), scale.distance("igd_plus", [])) == (0, np.inf)
    turned = FrontScale.spanning([[0, 10], [4, 0]], maximize=True, reference_point=[2, 1])
    assert turned.hypervolume([[3, 5]]) == pytest.approx(1.75 * 0.5)


@pytest.mark.parametrize(
    ("name", "options", "outside", "slack"),
    [
        ("zdt1", {}, 1 / 3, 1e-3),
        ("zdt2", {}, 2 / 3, 1e-3),
        ("wfg4", {"n_var": 24, "n_obj": 2}, math.pi / 4, 1e-3),
        ("wfg3", {"n_var": 24, "n_obj": 2}, 1 / 2, 1e-3),
        ("mw2", {}, 1 / 2, 1e-3),
        ("dtlz1", {}, 1 / 6, 0.006),
        ("dtlz4", {}, math.pi / 6, 0.01),
        ("wfg9", {"n_var": 24, "n_obj": 3}, math.pi / 6, 0.01),
    ],
)
def test_a_true_front_has_the_hypervolume_of_its_closed_form(name, options, outside, slack):
    scale = scale_of(name, **options)
    most = 1.1 ** len(scale.ideal) - outside
    assert most - slack < scale.hypervolume(scale.reference_front) < most


@pytest.mark.parametrize("objectives", [2, 3, 5])
@pytest.mark.parametrize("number", range(1, 10))
def test_wfgs_fronts_are_where_pymoos_optimal_solutions_lie(number, objectives, monkeypatch):
    problem = get_problem(f"wfg{number}", n_var=2 * objectives + 10, n_obj=objectives)
    scale = FrontScale.spanning(true_front(problem).points, maximize=False)
    # With the distance at exactly 0, which WFG1's bias keeps floating point from reaching.
    positions = np.random.default_rng(1).random((300, objectives))
    positions[:, -1] = 0
    placed = problem._post(positions, problem.A)
    monkeypatch.setattr(problem, "_post", lambda *_: placed)
    optimal = scale.scaled(problem.evaluate(np.tile(problem.xu / 2, (300, 1))))
    ours = scale.scaled(scale.reference_front)
    assert moocore.epsilon_additive(ours, optimal) < {2: 0.01, 3: 0.04, 5: 0.15}[objectives]
    assert not (optimal[:, None] < ours - 1e-4).all(axis=2).any()


@pytest.mark.parametrize(
    ("name", "nadir"),
    [
        ("dtlz5", [0.5**0.5, 0.5**0.5, 1]),
        ("dtlz6", [0.5**0.5, 0.5**0.5, 1]),
        ("dtlz7", [0.8594, 0.8594, 6]),
    ],
)
def test_the_fronts_that_pymoo_would_download(name, nadir):
    assert scale_of(name).nadir == pytest.approx(nadir, abs=1e-4)


def test_constraints_move_and_cut_fronts_as_their_formulas_say():
    directions = lattice(3, 5000)
    pymoos = get_problem("c3dtlz4").pareto_front(directions, use_cache=False)
    assert moocore.igd(scale_of("c3dtlz4").reference_front, pymoos) < 1e-6
    points = true_front(C3DTLZ1()).points
    assert points.sum(axis=1) + points.min(axis=1) == pytest.approx(1)
    for name in ("mw1", "mw3", "mw6", "mw12", "mw8", "c2dtlz2"):
        with np.errstate(all="ignore"):
            pymoos = get_problem(name).pareto_front(use_cache=False)
        pymoos = moocore.filter_dominated(pymoos)
        scale = scale_of(name)
        assert moocore.igd(scale.reference_front, pymoos) < (
            0.003 if len(scale.ideal) == 2 else 0.01
        )
    assert scale_of("mw12").nadir[1] == 1


@pytest.mark.parametrize("name", ["mw5", "mw7", "mw9", "mw14", "ctp2", "ctp3", "ctp6", "dc1dtlz1"])
def test_an_optimiser_comes_near_a_constrained_front_and_does_not_pass_it(name):
    small = {"use": f"pymoo:{name}", "params": {"n_var": 2 if "ctp" in name else 4}}
    keys = {"algorithms": {"a": "eet:nsga2", "b": "eet:random"}, "problems": {"p": small}}
    code = Session.prepare("run", None, keys | {"budget": 20_000}).code
    front = code.attempt("a", code.specimen("a", "p")).front
    scale = scale_of(name, **small["params"])
    found, true = scale.scaled(front), scale.scaled(scale.reference_front)
    assert not (found[:, None] < true - 0.005).all(axis=2).any()
    assert np.median(np.linalg.norm(found[:, None] - true, axis=2).min(axis=1)) < 0.07


@pytest.mark.parametrize("objectives", [8, 10, 15])
def test_with_many_objectives_a_whole_front_beats_one_on_the_edges(objectives):
    scale = scale_of("dtlz1", n_var=objectives + 4, n_obj=objectives)
    edges = 0.5 * lattice(objectives, 220)
    whole = 0.5 * np.random.default_rng(1).dirichlet(np.ones(objectives), len(edges))
    assert scale.distance("igd_plus", whole) < 0.7 * scale.distance("igd_plus", edges)


def test_directions_are_pymoos_and_have_deb_and_jains_second_layer():
    assert lattice(3, 100) == pytest.approx(
        get_reference_directions("das-dennis", 3, n_partitions=12)
    )
    assert [len(layered(*x)) for x in ((3, 92), (5, 212), (8, 156), (10, 276), (15, 136))] == [
        91,
        210,
        156,
        275,
        135,
    ]
    assert layered(10, 276).sum(axis=1) == pytest.approx(1)


def test_a_subclass_may_have_another_front():
    class Mine(type(get_problem("zdt1"))):
        pass

    assert true_front(Mine()) is None
    assert eet.problem("pymoo:wfg", functions=4, objectives=5).n_var == 28
