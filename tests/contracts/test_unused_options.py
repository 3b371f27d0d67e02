"""An operator that the user gives is called, or the study is refused."""

from importlib import import_module

import numpy as np
import pytest
from pymoo.algorithms.moo.nsga2 import NSGA2
from pymoo.algorithms.moo.rvea import APDSurvival
from pymoo.algorithms.soo.nonconvex.es import ES
from pymoo.core.mixed import MixedVariableDuplicateElimination, MixedVariableMating
from pymoo.core.problem import ElementwiseProblem
from pymoo.core.repair import Repair
from pymoo.core.selection import Selection
from pymoo.core.variable import Choice, Integer, Real
from pymoo.operators.selection.tournament import TournamentSelection

import eet_bench as eet
from eet_bench.model.runs import RunSpec
from eet_bench.optimizers.pymoo.provider import catalog
from eet_bench.studies.session import Session
from eet_bench.usercode.options import accepted

ROLES = ("mutation", "crossover", "selection", "survival", "sampling", "repair")
NEEDED = {
    "RNSGA2": {"ref_points": [[0.5, 0.5]]},
    "BRKGA": {"n_elites": 20, "n_offsprings": 70, "n_mutants": 10},
}
ZDT1 = {"use": "pymoo:zdt1", "params": {"n_var": 3}}


class Sprung(BaseException):
    pass


class Mixed(ElementwiseProblem):
    def __init__(self):
        kinds = {"x": Real(bounds=(0, 1)), "n": Integer(bounds=(0, 9))}
        super().__init__(vars=kinds | {"c": Choice(options=["u", "v"])}, n_obj=2)

    def _evaluate(self, X, out, *args, **kwargs):
        out["F"] = [X["x"] + X["n"], 1 - X["x"] + (X["c"] == "u")]


def prepared(use, params, problems, budget=320):
    algorithms = {"a": {"use": use, "params": params}, "b": NSGA2(pop_size=10)}
    keys = {"algorithms": algorithms, "problems": problems, "budget": budget}
    return Session.prepare("run", None, keys)


def run_of(session, problem):
    code = session.code
    return code.attempt("a", code.task(RunSpec(algorithm="a", problem=problem, run=1, seed=1)))


def trap(role):
    """It springs on the real problem, and on any other it gives up without a word."""

    class Trap(getattr(import_module(f"pymoo.core.{role}"), role.capitalize())):
        def _do(self, problem, *args, **kwargs):
            raise Sprung if problem.budget == 320 else ValueError

        do = _do

    return Trap(2, 2) if role == "crossover" else Trap()


def is_ignored(name, role):
    several = ".moo." in catalog("algorithm")[name]
    params = {role: trap(role)} | NEEDED.get(name, {})
    problem = ZDT1 if several else {"use": "pymoo:sphere", "params": {"n_var": 3}}
    try:
        code = prepared(f"pymoo:{name}", params, {"p": problem}).code
        return code.execute(RunSpec(algorithm="a", problem="p", run=1, seed=1)).status == "ok"
    except (Sprung, eet.InputError):
        return False


@pytest.mark.slow
@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("name", ["BRKGA", "DE", "ES", "GA", "GDE3", "NSGA3", "PSO", "RNSGA2"])
def test_each_operator_is_used_or_refused(name):
    options = accepted(getattr(import_module(catalog("algorithm")[name]), name))[0]
    assert [role for role in ROLES if role in options and is_ignored(name, role)] == []


class Forgetful(NSGA2):
    def __init__(self, mutation=None, window=(3, 5), patience=7, **options):
        super().__init__(**options)
        self._patience = patience


@pytest.mark.parametrize(
    ("use", "params", "problem", "message"),
    [
        ("pymoo:DE", {"mutation": {"use": "pymoo:PM"}}, "pymoo:sphere", "never uses its mutation"),
        (Forgetful, {"mutation": {"use": "pymoo:PM"}}, ZDT1, "never uses its mutation"),
        (ES(mutation=trap("mutation")), {}, "pymoo:sphere", "never uses its mutation"),
        ("pymoo:PSO", {"w": 0.5}, "pymoo:sphere", "adaptive = false"),
        (
            "pymoo:NSGA2",
            {
                "pop_size": 10,
                "repair": Repair(),
                "mating": MixedVariableMating(
                    eliminate_duplicates=MixedVariableDuplicateElimination()
                ),
            },
            Mixed,
            "never uses its repair",
        ),
    ],
)
def test_the_refusal_says_why(use, params, problem, message):
    with pytest.raises(eet.InputError, match=message):
        prepared(use, params, {"p": problem})


def test_one_variant_runs_with_all_its_operators_on_real_and_mixed_variables():
    calls = []

    class Firsts(Selection):
        def _do(self, problem, pop, n_select, n_parents, **context):
            calls.append("selection")
            return np.tile(np.arange(n_parents), (n_select, 1))

    class Noted(Repair):
        def _do(self, problem, X, **context):
            calls.append("repair")
            return X

    def nudge(X, rng, problem, population):
        calls.append(f"mutation of {X.shape[1]} and {population.shape[1]}")
        return np.clip(X + rng.normal(0, 1 - problem.spent, X.shape), problem.xl, problem.xu)

    params = {"pop_size": 10, "selection": Firsts(), "repair": Noted(), "mutation": nudge}
    session = prepared("pymoo:NSGA2", params, {"real": ZDT1, "mixed": Mixed}, budget=50)
    for problem, reals in (("real", 3), ("mixed", 1)):
        calls.clear()
        assert run_of(session, problem).evaluations == 50
        assert set(calls) == {"selection", "repair", f"mutation of {reals} and {reals}"}
        assert calls.count("repair") > 4


def test_an_algorithm_keeps_its_tournament_on_mixed_variables(monkeypatch):
    session = prepared("pymoo:NSGA2", {"pop_size": 10}, {"p": Mixed})
    monkeypatch.setattr(TournamentSelection, "_do", trap("selection")._do)
    with pytest.raises(Sprung):
        run_of(session, "p")


def test_moead_is_left_out_where_it_cannot_run():
    session = prepared("pymoo:MOEAD", {"pop_size": 20}, {"real": ZDT1, "mixed": Mixed})
    assert [cell[:2] for cell in session.plan.facts.unsuited] == [["a", "mixed"]]


def test_the_penalty_of_rvea_follows_a_budget_in_seconds():
    shares = []

    class Noting(APDSurvival):
        def _do(self, problem, pop, n_survive, algorithm, **context):
            shares.append(((algorithm.n_gen - 1) / algorithm.termination.n_max_gen, problem.spent))
            return super()._do(problem, pop, n_survive, algorithm, **context)

    directions = np.array([[0, 1], [0.5, 0.5], [1, 0]])
    params = {"ref_dirs": directions.tolist(), "survival": Noting(directions)}
    session = prepared("pymoo:RVEA", params, {"p": ZDT1}, budget={"seconds": 0.2})
    shares.clear()
    run_of(session, "p")
    paced, spent = np.array(shares).T
    assert paced[1:] == pytest.approx(spent[:-1])  # As it was when the generation began.


def test_the_options_of_a_subclass_are_among_its_settings():
    settings = prepared(Forgetful, {"patience": 9}, {"p": ZDT1}).plan.facts.settings["a"]
    assert (settings["patience"], settings["window"], settings["pop_size"]) == (9, [3, 5], 100)
