"""Other libraries' optimisers by name."""

from importlib import util

import numpy as np
import pytest

import eet_bench as eet
from eet_bench.execution.generators import seed_global_generators
from eet_bench.model.runs import RunSpec, run_difference
from eet_bench.optimizers import minion, scipy
from eet_bench.studies.session import Session

BUDGET = 937
NAMES = [f"{x.prefix}:{k}" for x in (minion.PROVIDER, scipy.PROVIDER) for k in x.names("algorithm")]
NEVERGRAD = [
    pytest.mark.slow,
    pytest.mark.skipif(not util.find_spec("nevergrad"), reason="It is an extra."),
]
SPEC = RunSpec(algorithm="a", problem="p", run=1, seed=1)


def bowl(x):
    return 500 + float(np.sum((x - 1) ** 2))


def hills(x):
    return float(np.sum((x - 1) ** 2 + np.cos(7 * x)))


BOWL = {"use": bowl, "bounds": [[-5, 5], [1, 1], [-4, 9], [-5, 5]]}


def code_of(use, problem=BOWL, budget=BUDGET, **params):
    algorithms = {"a": {"use": use, "params": params}, "b": "eet:random"}
    keys = {"algorithms": algorithms, "problems": {"p": problem}, "budget": budget}
    return Session.prepare("run", None, keys).code


def run_of(code, seed=1):
    seed_global_generators(seed)  # As a run does. DEAP draws from them.
    result = code.attempt("a", code.task(RunSpec(algorithm="a", problem="p", run=1, seed=seed)))
    assert result.status == "ok"
    return result


@pytest.mark.parametrize("use", [*NAMES, pytest.param("nevergrad:TwoPointsDE", marks=NEVERGRAD)])
def test_it_spends_the_budget_makes_headway_and_repeats(use):
    code = code_of(use)
    first = run_of(code)
    assert (first.evaluations, first.solutions[0][1]) == (BUDGET, 1)
    assert first.value < 501 or use == "minion:GradientDescent"  # Its steps are 0.01 long.
    assert not run_difference(first, run_of(code))
    is_deterministic = use == "scipy:direct"
    assert bool(run_difference(first, run_of(code, seed=2))) != is_deterministic


def test_minionpy_is_asked_for_its_names():
    assert {"minion:RDEX", "minion:RCMAES", "minion:NLSHADE_LBC"} <= set(NAMES)


def test_minionpys_jade_is_not_its_lshade():
    assert run_difference(*(run_of(code_of(f"minion:{x}")) for x in ("JADE", "LSHADE")))


def test_an_offset_does_not_end_scipys_de_early():
    assert run_of(code_of("scipy:differential_evolution", budget=3000)).value - 500 < 1e-8


@pytest.mark.parametrize(
    ("use", "option", "value"),
    [
        ("minion:LSHADE", "archive_size_ratio", 1),  # A whole number where it wants a float.
        ("minion:RDEX", "perturbation_rate", 0.1),
        ("minion:SPSO2011", "social_coefficient", 1),
        ("minion:j2020", "population_size", 200),
        ("minion:jSO", "bound_strategy", "clip"),
        ("scipy:dual_annealing", "visit", 2.0),
        pytest.param("nevergrad:TwoPointsDE", "popsize", 11, marks=NEVERGRAD),
    ],
)
def test_an_option_has_an_effect_and_stands_among_the_defaults(use, option, value):
    problem = {"use": hills, "bounds": [-5, 5], "n_var": 4}
    usual, changed = code_of(use, problem), code_of(use, problem, **{option: value})
    assert run_difference(run_of(usual), run_of(changed))
    assert changed.settings("a", "p") == usual.settings("a", "p") | {option: value}
    assert option in usual.settings("a", "p")


@pytest.mark.parametrize(
    ("use", "params", "words"),
    [
        ("minion:RDEX", {"memory_size": 2.5}, "a whole number"),
        ("minion:GradientDescent", {"update_rule": "adan"}, "Did you mean 'adam'"),
        ("scipy:dual_annealing", {"rng": 1}, "no option 'rng'"),
        ("scipy:anneal", {}, "dual_annealing"),
    ],
)
def test_what_a_library_would_misread_is_refused(use, params, words):
    with pytest.raises(eet.InputError, match=words):
        code_of(use, **params)


def test_direct_is_known_to_be_deterministic():
    study = eet.run(algorithms=["scipy:direct", "eet:random"], problems="pymoo:ackley", budget=200)
    assert study.comparisons[0].verdict == "better"
    assert study.runs()["algorithm"].tolist().count("direct") == 1
