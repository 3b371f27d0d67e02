import random

import numpy as np
import pytest

import eet_bench as eet
from benchmarks.generators import AT_THE_MARGIN, NULLS, arrival, pair, shifted
from benchmarks.verdicts import settle
from tests.support import normal, shift_for, step, warned

# 150 studies at a true 5% give more than 14 once in 100 times. Plain repeated tests give 27.
STUDIES, MOST_FALSE = 150, 14
QUICK = {"overrides": {"enough": "yes"}}  # The rest of the tree has no say in the verdict.


def looks(found):
    return [s for s in found.trace if s.node.startswith("look.")]


def experiments(generators, paired=False):
    return [eet.experiment(*generators, seed=n, paired=paired, **QUICK) for n in range(STUDIES)]


def by_the_rule(a, b):
    """What an experiment concludes from these results, without the cost of making runs."""
    sign = -1.0 if isinstance(a[0], bool) else 1.0  # A success is better than a failure.
    results = {"a": sign * np.array([a]), "b": sign * np.array([b])}
    return settle(results, [("a", "b")]).comparisons[0]


def verdicts(generators):
    studies = (range(100 * n, 100 * n + 100) for n in range(STUDIES))
    return [by_the_rule(*(list(map(x, seeds)) for x in generators)).verdict for seeds in studies]


SHAPES = ["spreads 1 and 4", "80% at 0", "success or failure"]


@pytest.mark.parametrize("name", [*SHAPES, *AT_THE_MARGIN])
def test_an_experiment_concludes_what_the_rule_does(name):
    made = [], []
    noting = [
        lambda seed, draw=draw, own=own: own.append(draw(seed)) or own[-1]
        for draw, own in zip((NULLS | AT_THE_MARGIN)[name], made, strict=True)
    ]
    whole = eet.experiment(*noting, **QUICK)
    rule = by_the_rule(*made)
    assert (whole.verdict, whole.n_a, whole.p_value) == (rule.verdict, rule.n_a, rule.p_value)
    assert whole.delta_ci == pytest.approx(rule.delta_ci)


@pytest.mark.parametrize("name", SHAPES)
def test_false_differences_are_rare(name):
    assert sum(x in ("better", "worse") for x in verdicts(NULLS[name])) <= MOST_FALSE


@pytest.mark.parametrize(
    ("name", "paired"),
    [
        ("identical", False),
        *(pytest.param(x, True, marks=pytest.mark.slow) for x in ["identical", *SHAPES]),
    ],
)
def test_whole_experiments_seldom_find_a_false_difference(name, paired):
    found = experiments(NULLS[name], paired)
    assert sum(x.verdict in ("better", "worse") for x in found) <= MOST_FALSE


@pytest.mark.parametrize("name", [name for name in AT_THE_MARGIN if name != "normal"])
def test_false_equivalence_is_rare(name):
    assert verdicts(AT_THE_MARGIN[name]).count("equivalent") <= MOST_FALSE


@pytest.mark.parametrize(("delta", "most_runs"), [(0.33, 55), (0.474, 32), (0.8, 13)])
@pytest.mark.slow
def test_real_differences_are_found_in_few_runs(delta, most_runs):
    """At 0.33, the margin, this also limits false equivalence on normal data."""
    found = experiments(shifted(delta))
    assert sum(x.verdict != "better" for x in found) <= MOST_FALSE
    assert np.mean([x.n_a for x in found]) <= most_runs


def test_times_to_a_target_run_adaptively():
    found = eet.experiment(*pair(arrival, lambda rng: eet.Censored(1)))
    assert (found.verdict, found.test.name) == ("better", "log_rank")


def test_no_more_runs_are_made_than_the_verdict_rests_on():
    seeds = []
    found = eet.experiment(lambda seed: seeds.append(seed) or normal()(seed), normal(0.8))
    assert len(set(seeds)) == len(seeds) == found.n_a == looks(found)[-1].evidence["runs"]
    assert all(1 <= seed < 2**31 for seed in seeds)
    assert [s.choice for s in looks(found)] == ["continue"] * (len(looks(found)) - 1) + ["stop"]


def test_the_interval_and_p_allow_for_stopping():
    adaptive = eet.experiment(normal(), normal(1))
    fixed = eet.experiment(normal(), normal(1), runs=adaptive.n_a)
    assert (fixed.delta, len(looks(fixed))) == (adaptive.delta, 1)
    assert adaptive.p_value > fixed.p_value
    assert 0 < adaptive.delta_ci[0] < fixed.delta_ci[0]


def test_max_runs_leaves_it_inconclusive():
    found = eet.experiment(normal(), normal(), max_runs=12)
    assert (found.verdict, found.n_a) == ("inconclusive", 12)
    assert found.more_runs > 10


def test_precision_waits_for_the_effect_size():
    generators = normal(), normal(shift_for(0.8))
    found = eet.experiment(*generators, precision=0.2)
    assert (found.delta_ci[1] - found.delta_ci[0]) / 2 <= 0.2
    assert found.n_a > eet.experiment(*generators).n_a
    assert warned(eet.experiment(*generators, precision=0.01), "before the effect size settled")


def test_only_paired_runs_share_seeds():
    assert eet.experiment(normal(), normal(0.01), paired=True).delta == 1
    assert eet.experiment(normal(), normal(0.01)).verdict != "better"


def test_a_very_early_look_cannot_be_fooled_by_unequal_spreads():
    found = eet.experiment(normal(), normal(99), min_runs=6)
    assert (
        looks(found)[0].choice == "continue"
    )  # 6 runs fall on one side of a steady rival 3% of the time.


def test_spending_and_schedule_are_plugins():
    def at_the_end(share, alpha):
        return alpha * (share == 1)

    found = eet.experiment(
        normal(),
        normal(9),
        spending=at_the_end,
        schedule=lambda low, high: [10, 20, high],
        max_runs=30,
    )
    assert [s.evidence["runs"] for s in looks(found)] == [10, 20, 30]
    assert looks(found)[-1].evidence["boundary"] == pytest.approx(0.05, rel=1e-5)


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"spending": lambda share, alpha: 2 * alpha * share}, "at most alpha"),
        ({"spending": "pocok"}, "Did you mean 'pocock'"),
        ({"schedule": [20, 10]}, "analyses would come after"),
        ({"min_runs": 200}, "above max_runs"),
        ({"runs": 30, "precision": 0.1}, "would have no effect"),
        ({"maxruns": 30}, "Did you mean 'max_runs'"),
        ({"n_jobs": 0}, "cannot be 0"),
    ],
)
def test_bad_plans_are_refused_before_any_run(keys, message):
    with pytest.raises(eet.InputError, match=message):
        eet.experiment(pytest.fail, pytest.fail, **keys)


def test_a_run_that_raises_or_gives_nan_ranks_last():
    for fail in (lambda: 1 / 0, lambda: float("nan")):
        found = eet.experiment(
            lambda seed, fail=fail: fail() if seed % 4 else -1e9, normal(), runs=40
        )
        assert found.verdict == "worse"
        assert found.basis.failures.failed[0] > 20


def test_an_algorithm_that_always_raises_stops_the_study_with_its_traceback():
    def broken(seed):
        return {}["typo"]

    with pytest.raises(
        eet.StudyError, match=r"(?s)first 8 runs of 'B'.*in broken.*KeyError: 'typo'"
    ) as caught:
        eet.experiment(normal(), broken)
    assert "eet_bench" not in str(caught.value)


def test_global_random_state_is_seeded_for_a_run_and_restored():
    def draw(seed):
        return random.random() + np.random.rand()  # noqa: NPY002

    random.seed(5)
    np.random.seed(5)  # noqa: NPY002
    expected = draw(0)
    random.seed(5)
    np.random.seed(5)  # noqa: NPY002
    first = eet.experiment(draw, draw)
    assert draw(0) == expected
    assert eet.experiment(draw, draw) == first


def test_closures_give_the_same_result_in_workers(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert eet.experiment(normal(), normal(0.5), n_jobs=2) == eet.experiment(normal(), normal(0.5))
    assert not list(tmp_path.iterdir())


def test_callbacks_fire_at_each_key_point():
    events = []

    def listen(template):
        for event in ("run_finished", "look_taken", "test_chosen", "verdict"):
            template.on(event, lambda *arguments, event=event: events.append(event))

    found = eet.experiment(normal(), normal(9), plugins=[listen])
    two_looks = [*["run_finished"] * 16, "look_taken", *["run_finished"] * 4, "look_taken"]
    assert events == [*two_looks, "test_chosen", "verdict"]
    assert step(found, "design").choice == "sequential"
