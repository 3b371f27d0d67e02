from types import SimpleNamespace

import numpy as np
import pytest
from pymoo.core.problem import Problem

import eet_bench as eet
from eet_bench.model.runs import RunSpec
from eet_bench.optimizers.builtin.shade import JsoHistory, jso_guides
from eet_bench.studies.session import Session
from tests.support import ROOT, write

SPHERE = {"use": "pymoo:sphere", "params": {"n_var": 5}}
OWN = f"{ROOT}/problems/functions.py"


def session(use, params, problem=SPHERE, budget=1500):
    algorithms = {"a": {"use": use, "params": params}, "b": "eet:random"}
    keys = {"algorithms": algorithms, "problems": {"p": problem}, "budget": budget}
    return Session.prepare("run", None, keys)


def run(use, params, *arguments, setting=None, **keys):
    spec = RunSpec(algorithm="a", problem="p", run=1, seed=1, setting=setting or {})
    return session(use, params, *arguments, **keys).code.execute(spec)


@pytest.mark.parametrize(
    ("use", "problem", "optimum", "within"),
    [
        ("eet:ga", SPHERE, 0, 1e-4),
        ("eet:de", SPHERE, 0, 1e-4),
        ("eet:ga", {"use": "pymoo:g8"}, -0.095825, 1e-3),
        ("eet:de", {"use": "pymoo:g8"}, -0.095825, 1e-3),
        (
            "eet:ga",
            {"use": f"{OWN}:leading_ones", "encoding": "binary", "n_var": 20, "maximize": True},
            20,
            0,
        ),
        ("eet:ga", {"use": f"{OWN}:misplaced", "encoding": "permutation", "n_var": 8}, 0, 0),
        *(
            (
                x,
                {
                    "use": lambda x: abs(x - 7).sum(),
                    "encoding": "integer",
                    "bounds": [-20, 7],
                    "n_var": 3,
                },
                0,
                0,
            )
            for x in ("eet:ga", "eet:de")
        ),
    ],
)
def test_known_optima_are_found_with_legal_solutions_only(use, problem, optimum, within):
    result = run(use, {"pop_size": 30}, problem, budget=4000)
    assert (result.status, result.discarded) == ("ok", 0), result.error
    assert result.value == pytest.approx(optimum, abs=within)


@pytest.mark.parametrize("encoding", ["binary", "permutation"])
def test_no_evaluation_goes_on_a_duplicate_and_the_ga_ends_when_nothing_is_new(encoding):
    seen = []
    problem = {"use": lambda x: seen.append(tuple(x)) or 0, "encoding": encoding, "n_var": 3}
    assert run("eet:ga", {}, problem).evaluations == {"binary": 8, "permutation": 6}[encoding]
    assert len(set(seen)) == len(seen)
    assert run("eet:ga", {"eliminate_duplicates": False}, problem).evaluations == 1500


@pytest.mark.parametrize("use", ["eet:ga", "eet:de", "pymoo:GA"])
def test_a_mutation_is_one_function_and_may_ask_for_the_population(use):
    calls = []

    def mutate(X, rng, problem, population, scale):
        costs = ((population - 0.5) ** 2).sum(axis=1)
        calls.append((scale, len(population), bool((np.diff(costs) >= 0).all())))
        return np.clip(population[0] + scale * rng.normal(size=X.shape), problem.xl, problem.xu)

    params = {"pop_size": 10, "mutation": {"use": mutate, "scale": 0.01}}
    assert run(use, params, budget=600).value < 1e-3
    assert set(calls[-50:]) == {(0.01, 10, True)}  # pymoo's first rehearse on made-up values.


@pytest.mark.parametrize("use", ["eet:ga", "eet:de"])
@pytest.mark.parametrize(
    ("mutate", "status", "words"),
    [
        (lambda X, rng, problem: X + 100 * rng.normal(size=X.shape), "ok", ""),
        (lambda X, rng, problem: X + np.inf, "invalid", "overflowed"),
        (lambda X, rng, problem: None, "error", "returned None"),
        (lambda X, rng, problem: X[0], "error", "returned shape (5,)"),
    ],
)
def test_what_a_mutation_returns_is_bounded_or_refused(use, mutate, status, words):
    result = run(use, {"mutation": mutate})
    assert (result.status, result.discarded) == (status, 0)
    assert words in result.error


def test_an_operators_options_are_set_and_tuned_without_naming_it():
    named = run("eet:ga", {"mutation": {"use": "eet:pm", "eta": 3}}).trace
    assert run("eet:ga", {"mutation": {"eta": 3}}).trace == named
    assert run("eet:ga", {}, setting={"mutation.eta": 3}).trace == named
    assert run("eet:ga", {}).trace != named


def test_pymoos_operators_work_too_and_are_named():
    params = {
        "crossover": {"use": "pymoo:SBX", "eta": 10},
        "mutation": {"use": f"{ROOT}/problems/operators.py:CauchyMutation", "scale": 0.01},
    }
    assert run("eet:ga", params | {"pop_size": 20}).value < 1e-3
    settings = session("eet:ga", params).plan.facts.settings["a"]
    assert [settings[key] for key in ("crossover", "crossover.eta", "mutation.scale")] == [
        "SBX",
        10,
        0.01,
    ]


@pytest.mark.parametrize(
    ("use", "params", "problem", "words"),
    [
        ("eet:gaa", {}, SPHERE, "Did you mean 'ga'"),
        ("eet:ga", {"popsize": 5}, SPHERE, "Did you mean 'pop_size'"),
        ("eet:ga", {"pop_size": 1}, SPHERE, "from 2 to"),
        ("eet:ga", {"pop_size": 10**9}, SPHERE, "1,000,000"),
        ("eet:ga", {"mutation": {"etaa": 5}}, SPHERE, "Did you mean 'eta'"),
        ("eet:ga", {"mutation": {"prob": 5}}, SPHERE, "from 0 to 1"),
        ("eet:ga", {"mutation": "eet:pm"}, SPHERE, '{ use = "eet:pm" }'),
        ("eet:ga", {"crossover": {"use": "pymoo:PCX"}}, SPHERE, "two children of two parents"),
        ("eet:ga", {"mutation": lambda X, rng, problem, F: X}, SPHERE, "'F'"),
        ("pymoo:GA", {"crossover": {"use": "eet:sbx", "eta": 3}}, SPHERE, "works on arrays"),
        ("eet:de", {"F": [0.5, 1]}, SPHERE, "one number"),
        (
            "eet:ga",
            {},
            {"use": sum, "encoding": "integer", "bounds": [0, 1e19], "n_var": 2},
            "too large",
        ),
        ("eet:ga", {"mutation": {"use": "eet:sbx"}}, SPHERE, "not a mutation for real"),
        ("eet:ga", {"mutation": {"use": "pymoo:SBX"}}, SPHERE, "is not a mutation"),
        ("eet:ga", {"mutation": lambda X: X}, SPHERE, "def f(X, rng, problem"),
        ("eet:ga", {"mutation": lambda X, rng, problem, scale: X}, SPHERE, "'scale'"),
        ("eet:ga", {}, {"use": "pymoo:zdt1"}, "one objective"),
        ("eet:de", {"pop_size": 3}, SPHERE, "from 4 to"),
        ("eet:de", {"variant": "rand1"}, SPHERE, "DE/best/1/bin"),
        ("eet:de", {"CR": 2}, SPHERE, "from 0 to 1"),
        ("eet:de", {}, {"use": sum, "encoding": "permutation", "n_var": 4}, "Use eet:ga"),
    ],
)
def test_bad_options_are_refused_before_any_run(use, params, problem, words):
    with pytest.raises(eet.InputError) as error:
        session(use, params, problem)
    assert words in str(error.value)


@pytest.mark.parametrize("use", ["eet:ga", "eet:de"])
def test_an_objective_that_changes_its_argument_changes_no_run(use):
    class Moved(Problem):
        def __init__(self, in_place):
            super().__init__(n_var=3, xl=-5, xu=5)
            self.in_place = in_place

        def _evaluate(self, X, out, *_, **__):
            out["F"] = (np.subtract(X, 1, out=X if self.in_place else None) ** 2).sum(axis=1)

    assert (
        run(use, {"pop_size": 10}, Moved(True)).trace
        == run(use, {"pop_size": 10}, Moved(False)).trace
    )


def test_options_are_shown_or_called_out_as_idle():
    class Jump:
        def __init__(self, scale):
            self.scale = scale

        def __call__(self, X, rng, problem):
            return X + self.scale

    survey = session(
        "eet:de", {"F": 0.9, "mutation": {"use": Jump, "scale": 5}}, budget=100
    ).plan.facts
    assert survey.settings["a"]["mutation.scale"] == 5
    assert [text[:18] for text in survey.cautions] == ["a: F has no effect", "a: the first popul"]
    assert not session(
        "eet:de", {"F": 0.9, "mutation": lambda X, rng, problem, F: X}
    ).plan.facts.cautions


def test_the_report_names_the_implementations(tmp_path):
    algorithms = 'algorithms = { own.use = "eet:ga", other.use = "pymoo:GA" }'
    config = write(
        tmp_path, {"s.toml": f'budget = 200\n{algorithms}\nproblems.p.use = "pymoo:sphere"'}
    )
    eet.run(config, runs=3, out=tmp_path)
    methods = " ".join((tmp_path / "methods.tex").read_text().split())
    assert "genetic algorithm in numpy (eet:ga)" in methods
    assert "other was pymoo" in methods


@pytest.mark.slow
def test_the_ga_is_equivalent_to_pymoos():
    algorithms = {x: {"use": x, "params": {"pop_size": 30}} for x in ("eet:ga", "pymoo:GA")}
    study = eet.run(algorithms=algorithms, problems={"p": SPHERE}, budget=450, max_runs=200)
    assert study.comparisons[0].verdict == "equivalent"


def test_jso_follows_its_entrants_program():
    rng, early, late = np.random.default_rng(0), *(SimpleNamespace(spent=x) for x in (0.4, 0.9))
    population = SimpleNamespace(X=np.zeros((100, 2)))
    guides = np.array([jso_guides(population, 100, rng, early, p=0.25) for _ in range(50)])
    assert guides.max() + 1 == 20  # 0.25 * (1 - 0.4 / 2) of them.
    assert (guides != np.arange(100)).all()

    history = JsoHistory(memory_size=2)

    def learn(CR):
        for _ in range(2):  # The second entry is fixed.
            history(4, rng, late)
            history._CR[:] = CR
            history.tell(np.ones(4))
        return history._memory[1, 0]

    assert learn(0.0) == pytest.approx((0.8 - 1) / 2)
    assert learn(0.9) == pytest.approx((0.9 - 0.1) / 2)  # Unlike L-SHADE's, it recovers.
