"""The sampler "model", on simulated runs whose truth is known."""

import math
import random

import numpy as np
import pytest
from scipy import stats

from benchmarks.simulation import SimulatedWorkers
from eet_bench.core.policy import Policy
from eet_bench.execution.driver import Driver
from eet_bench.experimental.scored_problem import ScoredProblem
from eet_bench.measures.built_in import MEASURES
from eet_bench.measures.scoring import Scorer
from eet_bench.model.procedures import Propose
from eet_bench.sensitivity.effort import Effort
from eet_bench.sensitivity.gaussian_process import Data, Kernel, Posterior
from eet_bench.sensitivity.parameters import Parameter
from eet_bench.sensitivity.repeats import Repeater
from eet_bench.sensitivity.space import Space
from eet_bench.sensitivity.tunable import Tunable

SPACE = Space([Parameter(name=name, kind="float") for name in "xy"])
DEFAULT = {"x": 0.9, "y": 0.1}


def searching(*, problems=("",), average="median", seed=1, default=DEFAULT, hides=False, **effort):
    scorer = Scorer(measure=MEASURES["value"], name="value")
    repeater = Repeater(
        training=[
            ScoredProblem(name=x, score=scorer, policy=Policy(), average=average) for x in problems
        ],
        held_out=[],
        effort=Effort(sampler_name="model", **{"trials": 24} | effort),
        seed=seed,
        hides_given=hides,
    )
    return repeater.search(Tunable(name="a", space=SPACE, default=default), 1)


def driven(procedure, cost, workers=1, default=DEFAULT):
    def result_of(spec):
        return cost(random.Random(f"{spec.seed} {spec.setting}"), spec, **spec.setting or default)

    executor = SimulatedWorkers(workers, result_of=result_of, seconds_of=lambda spec: 1)
    return Driver(executor=executor).drive(procedure), executor


def bowl(noise, spec, x, y):
    return 20 * ((x - 0.3) ** 2 + (y - 0.7) ** 2) + noise.gauss(0, 0.5)


def test_the_process_finds_the_parameter_that_matters_whatever_the_levels_of_the_blocks():
    rng, blocks = np.random.default_rng(1), np.arange(80) // 8
    points, fresh = rng.random((80, 2)), rng.random((50, 2))
    scores = np.sin(6 * points[:, 0]) + 100 * blocks + rng.normal(0, 0.1, 80)
    data = Data(points, scores, blocks)
    kernel = Kernel.fitted(data, np.arange(2))
    assert kernel.lengths[1] > 5 * kernel.lengths[0]
    assert (
        stats.pearsonr(Posterior(kernel, data).at(fresh).means, np.sin(6 * fresh[:, 0]))[0] > 0.99
    )


def test_it_spends_its_runs_on_new_settings_and_serves_problems_of_any_scale():
    def scaled(noise, spec, x, y):
        return 1e9 * bowl(noise, spec, x, 0.7) if spec.problem == "x" else bowl(noise, spec, 0.3, y)

    tuning, executor = driven(searching(problems=("x", "y")), scaled)
    assert len(executor.made) == 2 * 120
    assert len({repr(trial.setting) for trial in tuning.trials}) > 90
    assert tuning.winner == pytest.approx({"x": 0.3, "y": 0.7}, abs=0.08)


def test_it_learns_from_failures():
    tuning, _ = driven(searching(), lambda noise, spec, x, y: -x if x < 0.5 else math.inf)
    assert 0.45 < tuning.winner["x"] < 0.5
    assert np.mean([trial.setting["x"] < 0.5 for trial in tuning.trials[50:100]]) > 0.7


@pytest.mark.parametrize(("average", "is_risky"), [("median", True), ("mean", False)])
def test_it_avoids_a_rare_disaster_if_means_are_asked_for(average, is_risky):
    def gamble(noise, spec, x, y):
        return noise.gauss(-2 * x, 0.3) + 1000 * (x > 0.5 and noise.random() < 0.15)

    default = {"x": 0.0, "y": 0.5}
    for seed in (1, 2):
        procedure = searching(average=average, seed=seed, default=default, trials=40)
        assert ((driven(procedure, gamble, 1, default)[0].winner or default)["x"] > 0.5) == is_risky


def test_a_hidden_default_steers_nothing_and_still_wins_if_it_is_best():
    def spike(noise, spec, x, y):
        return -9 if x == 0.9 else bowl(noise, spec, x, y)

    (lucky, _), (plain, _) = (driven(searching(hides=True, trials=12), x) for x in (spike, bowl))
    assert [x.setting for x in lucky.trials[:54]] == [x.setting for x in plain.trials[:54]]
    assert (lucky.winner, bool(plain.winner)) == ({}, True)


def test_workers_change_nothing_and_stored_proposals_resume_exactly():
    def resuming(procedure, stored, keep):
        """Answer the first proposals from `stored`, as a folder does."""
        answer = None
        while True:
            try:
                request = procedure.send(answer)
            except StopIteration as stop:
                return stop.value
            if not isinstance(request, Propose):
                answer = yield request
                continue
            is_stored = request.inputs in list(stored)[:keep]
            answer = stored[request.inputs] if is_stored else request.make()
            stored.setdefault(request.inputs, answer)

    stored = {}
    first, _ = driven(resuming(searching(), stored, 0), bowl)
    again, _ = driven(resuming(searching(), stored, 6), bowl, workers=7)
    assert [x.setting for x in first.trials] == [x.setting for x in again.trials]


def test_a_larger_batch_keeps_more_workers_busy():
    _, executor = driven(searching(batch=20, trials=40), bowl, workers=20)
    assert executor.busy_share(21) > 0.9  # Until the final race.


@pytest.mark.parametrize("runs", [1, 2, 3, 5, 13])
def test_the_smallest_budgets_are_spent_exactly(runs):
    tuning, executor = driven(searching(trials=runs, runs_per_trial=1), bowl)
    assert len(executor.made) == runs
    assert tuning.trials[tuning.finalists[0]].setting == tuning.winner
