"""The strong baselines, and the parts that a variant replaces."""

import sys

import numpy as np
import pytest
from pymoo.core.repair import Repair

import eet_bench as eet
from eet_bench.model.runs import RunSpec, run_difference
from eet_bench.optimizers.builtin.shade import Binomial, CurrentToPBest, SuccessHistory
from eet_bench.studies.session import Session

BALL = {"use": lambda x: float((x - 1) @ (x - 1)), "bounds": [-5, 5], "n_var": 4}
HOSTS = ["eet:ga", "eet:de", "eet:lshade"]


def runner(use, budget=400, problem=BALL, **params):
    algorithms = {"a": {"use": use, "params": params}, "b": "eet:random"}
    code = Session.prepare(
        "run", None, {"algorithms": algorithms, "problems": {"p": problem}, "budget": budget}
    ).code
    return lambda seed=1: code.execute(RunSpec(algorithm="a", problem="p", run=1, seed=seed))


@pytest.mark.parametrize(
    "use", ["eet:lshade", "eet:jso", "eet:cmaes", "minion:LSHADE", "minion:jSO"]
)
def test_a_baseline_solves_the_ball_within_bounds_and_budget_and_repeats(use):
    budget = 2500 if use == "eet:cmaes" else 8000  # Enough for it to solve it, and to restart.
    run = runner(use, budget)
    first = run()
    assert (first.status, first.evaluations, first.discarded, first.value < 1e-8) == (
        "ok",
        budget,
        0,
        True,
    )
    assert (run_difference(first, run()), bool(run_difference(first, run(2)))) == ("", True)


def test_pycma_is_imported_before_the_clock_of_any_run_starts(monkeypatch):
    monkeypatch.delitem(sys.modules, "cma", raising=False)
    runner("eet:cmaes")
    assert "cma" in sys.modules


def test_bipop_restarts_differ_from_ipop():
    rugged = {"use": "pymoo:rastrigin", "params": {"n_var": 2}}
    found = {
        x: runner("eet:cmaes", 2500, rugged, restarts=x)().evaluations
        for x in ("none", "ipop", "bipop")
    }
    assert found["none"] < found["ipop"] == found["bipop"] == 2500


def test_the_memory_takes_the_weighted_lehmer_mean():
    history, rng = SuccessHistory(memory_size=1), np.random.default_rng(0)
    F = history(4, rng, None)["F"].copy()
    history.tell(np.array([1.0, 3.0, 0.0, -2.0]))
    drawn = history(200_000, rng, None)["F"]
    center = (F[0] ** 2 + 3 * F[1] ** 2) / (F[0] + 3 * F[1])
    plain = center + 0.1 * rng.standard_cauchy(400_000)
    assert np.quantile(drawn, [0.1, 0.5, 0.8]) == pytest.approx(
        np.quantile(np.minimum(plain[plain > 0], 1), [0.1, 0.5, 0.8]), abs=0.005
    )


def test_the_binomial_crossover_takes_one_gene_for_sure_and_the_others_by_chance():
    cross, rng, A = Binomial(), np.random.default_rng(0), np.zeros((3, 5))
    rates = np.array([[0], [0.5], [1]])
    taken = np.array([cross(A, A + 1, rng, None, CR=rates) for _ in range(3000)])
    assert set(taken[:, 0].sum(axis=1)) == {1}
    assert taken.mean(axis=0) == pytest.approx(np.tile(0.2 + 0.8 * rates, 5), abs=0.03)


def test_a_difference_leads_to_another_individual_from_a_third_or_from_a_beaten_parent():
    """Each solution is a unit vector, so a difference shows its two ends."""
    mutate, rng, units = CurrentToPBest(archive_rate=0.5), np.random.default_rng(0), np.eye(12)

    def ends(X):
        steps = np.array([mutate(X, rng, None, F=1.0, guides=X) - X for _ in range(400)])
        assert (np.abs(steps).sum(axis=2) == 2).all()
        return [set(x[:, 1].tolist()) for x in (steps.argmax(axis=2), steps.argmin(axis=2))]

    assert ends(units[:4]) == [{0, 2, 3}, {0, 2, 3}]
    mutate.tell(np.array([1, 0, -1, 1]))
    assert ends(units[4:8]) == [{4, 6, 7}, {4, 6, 7, 0, 3}]
    mutate.tell(np.array([0, 0, 1, 0]))  # The archive is full.
    assert ends(units[8:])[1] - {8, 10, 11} in ({0, 6}, {3, 6})


@pytest.mark.parametrize("use", HOSTS)
@pytest.mark.parametrize("role", ["selection", "survival", "crossover", "adaptation", "resize"])
def test_each_part_can_be_replaced(use, role):
    part = {
        "selection": lambda population, count, rng, problem: np.zeros(count, dtype=int),
        "survival": lambda parents, children, rng, problem: (
            len(parents.X) + np.arange(len(children.X))
        ),
        "crossover": lambda A, B, rng, problem: ((A + B) / 2, (3 * A + B) / 4),
        "adaptation": lambda count, rng, problem: (
            {"eta": 1} if use == "eet:ga" else {"F": rng.random(count)}
        ),
        "resize": lambda initial, problem: initial // 2,
    }[role]
    changed = runner(use, pop_size=20, **{role: part})()
    assert (changed.status, changed.evaluations) == ("ok", 400)
    assert run_difference(runner(use, pop_size=20)(), changed)


@pytest.mark.parametrize("use", HOSTS)
def test_an_operator_is_new_in_each_run_and_is_told_of_each_child(use):
    told = []

    class Oracle:
        """Its even rows lie next to the optimum, and its odd rows in the worst corner."""

        generations = 0

        def __call__(self, X, rng, problem):
            return np.where(np.arange(len(X))[:, None] % 2, -5, 1) + 1e-6 * rng.random(X.shape)

        def tell(self, gains):
            told.append((self.generations, np.sign(gains).tolist()))
            self.generations += 1

    whole = {"crossover": lambda A, B, rng, problem: (B, A)}
    for operator in ({"use": Oracle}, Oracle()):
        run = runner(
            use, 25, pop_size=10, mutation=operator, resize=lambda initial, problem: 10, **whole
        )
        assert (run(1).status, run(2).status) == ("ok", "ok")
    assert told == [(0, [1, -1] * 5)] * 4


def test_a_part_that_would_do_nothing_or_gives_nonsense_is_named():
    with pytest.raises(eet.InputError, match="argument called guides"):
        runner("eet:de", selection={"use": "eet:top"}, mutation=lambda X, rng, problem: X)
    assert "gives 'G'" in runner("eet:de", adaptation=lambda count, rng, problem: {"G": 1})().error
    assert "whole numbers from 0 to 99" in runner("eet:ga", selection=lambda *_: [0.5])().error


def test_a_pymoo_operators_repair_is_used():
    class ToTheOptimum(Repair):
        def _do(self, problem, X, **_):
            return np.ones_like(X)

    assert runner("eet:ga", mutation={"use": "pymoo:PM", "repair": ToTheOptimum()})().value == 0
