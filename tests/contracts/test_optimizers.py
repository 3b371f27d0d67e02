"""What every adapter must do: keep to the budget, repeat, and be the same in a worker."""

from functools import cache

import pytest

from eet_bench.model.runs import RunSpec, run_difference
from eet_bench.optimizers.pymoo.provider import catalog
from eet_bench.studies.checking import check
from eet_bench.studies.session import Session
from tests.support import ROOT

BUDGET = 437  # A multiple of no population.
NEEDED = {
    "RNSGA2": {"ref_points": [[0.5, 0.5]]},
    "RNSGA3": {"ref_points": [[0.5, 0.5]], "pop_per_ref_point": 20},
    "BRKGA": {"n_elites": 20, "n_offsprings": 70, "n_mutants": 10},
}
ALGORITHMS = (
    {
        name: {"use": f"pymoo:{name}", "params": NEEDED.get(name, {})}
        for name in catalog("algorithm")
        if name != "MixedVariableGA"  # It needs mixed variables, and is tested with those.
    }
    | {
        name: {"use": f"{ROOT}/problems/optimisers.py:{name}"}
        for name in ("scipy_de", "pycma", "deap_ga")
    }
    | {name: {"use": name} for name in ("eet:ga", "eet:de", "eet:random")}
)
SEVERAL = {name for name, module in catalog("algorithm").items() if ".moo." in module}
CANNOT_REPEAT = {"CMOPSO", "PatternSearch"}  # Somewhere, each draws from an unseeded generator.
SLOW = {"AGEMOEA", "AGEMOEA2", "KGB", "Optuna"}


def session_of(names, problem):
    keys = {
        "algorithms": {name: ALGORITHMS[name] for name in names},
        "problems": {"p": problem},
        "budget": BUDGET,
    }
    return Session.prepare("run", None, keys)


def spec(name, seed=1):
    return RunSpec(algorithm=name, problem="p", run=1, seed=seed)


@cache
def in_a_worker(several, slow):
    """By algorithm: its session, and its run in a worker process."""
    names = [name for name in ALGORITHMS if (name in SEVERAL, name in SLOW) == (several, slow)]
    problem = {"use": "pymoo:zdt1" if several else "pymoo:rosenbrock", "params": {"n_var": 8}}
    session = session_of({*names, "SPEA2"}, problem)
    results = session.run_all([spec(name) for name in names], 1)
    return {name: (session, result) for name, result in zip(names, results, strict=True)}


@pytest.mark.xdist_group("contract")
@pytest.mark.parametrize(
    "name", [pytest.param(x, marks=[pytest.mark.slow] * (x in SLOW)) for x in ALGORITHMS]
)
def test_contract(name):
    session, remote = in_a_worker(name in SEVERAL, name in SLOW)[name]
    here = session.code.execute(spec(name))
    assert here.status == "ok", here.error
    assert here.evaluations == BUDGET
    assert not run_difference(here, remote) or name in CANNOT_REPEAT
    if name != "DIRECT":  # It is deterministic.
        assert run_difference(here, session.code.execute(spec(name, seed=2)))


@pytest.mark.slow
def test_one_that_cannot_repeat_is_reported():
    checked = check(
        session_of(["PatternSearch", "GA"], {"use": "pymoo:rosenbrock", "params": {"n_var": 8}}), 1
    )
    assert [trial.repeats for trial in checked.trials] == [False, True]
    assert any("PatternSearch on p does not repeat" in warning for warning in checked.warnings)
