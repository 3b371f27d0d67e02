"""Inputs on which other tools go wrong."""

import math

import numpy as np
import pytest

import eet_bench as eet
from tests.support import public, step, warned


def test_complete_separation_has_the_exact_p_value_in_the_tree():
    found = eet.compare([1, 2, 3, 4], [6, 7, 8, 9], test="mann_whitney")
    assert (found.verdict, found.delta, found.p_value) == ("better", 1, pytest.approx(2 / 70))


def test_three_runs_can_never_be_significant():
    found = eet.compare([1, 2, 3], [6, 7, 8])
    assert (found.verdict, found.p_value) == ("inconclusive", pytest.approx(0.25))
    assert found.delta_ci[0] <= 0
    assert f"About {found.more_runs} more runs" in found.sentence


def test_near_separation_is_no_surer_than_separation():
    a, b = np.arange(20.0), np.arange(20.0) + 18.5
    assert eet.compare(a, b).p_value >= eet.compare(a, b + 1).p_value


@pytest.mark.parametrize(("few", "many"), [(10, 40), (16, 400)])
def test_a_small_sample_that_is_all_at_the_floor_shows_nothing(few, many):
    # If 85% of runs reach 0, all of 16 do so once in 13 times.
    others = np.r_[np.zeros(many * 17 // 20), np.arange(1.0, many * 3 // 20 + 1)]
    assert not eet.compare(np.zeros(few), others).significant


def test_one_run_says_what_is_needed():
    with pytest.raises(eet.InputError, match="At least 2 runs"):
        eet.compare([1], [2])


@pytest.mark.parametrize(("values", "paired"), [([0.0] * 51, False), (list(range(20)), True)])
def test_everything_ties(values, paired):
    found = eet.compare(values, values, paired=paired)
    assert (found.verdict, found.delta, found.p_value) == ("equivalent", 0, 1)
    assert warned(found, "harder problem")
    assert "two thirds of run-to-run comparisons" in found.sentence


def test_a_few_ties_do_not_show_equivalence():
    # One algorithm could differ in a third of its runs, and all 5 still tie 13% of the time.
    found = eet.compare([0] * 5, [0] * 5)
    assert found.verdict == "inconclusive"
    assert found.delta_ci[1] == pytest.approx(1 - 0.025 ** (1 / 5))


@pytest.mark.parametrize("test", [None, "student_t", "welch_t", "mann_whitney", "brunner_munzel"])
def test_equal_constants(test):
    found = eet.compare([0.1] * 10, [0.1] * 7, test=test)
    assert found.p_value == found.test.p_value == 1
    assert step(found, "normality.a").evidence["finding"] == "not_normal"


def test_rounding_does_not_break_ties():
    found = eet.compare(
        [0.3, 0.2, 0.4, 0.9, 1.3], [0.1, 0.4, 0.2, 0.7, 1.0], paired=True, test="signed_rank"
    )
    assert found.test.p_value == 0.3125


def test_a_tiny_scale_does_not_change_normality():
    values = np.array([1] * 8 + [2, 90]) * 1e-25
    found = eet.compare(values, values * 2)
    assert step(found, "normality.a").evidence["p_value"] == pytest.approx(1.16e-7, rel=0.01)


def test_direction_never_comes_from_medians():
    found = eet.compare([0] * 4 + [5] * 5, [5] * 5 + [9] * 4)
    assert (found.verdict, round(found.a12, 3)) == ("better", 0.846)


def test_residuals_decide():
    results = eet.read(public("cec2017/jSO_5_10.txt"), public("cec2017/LSHADE_SPACMA_5_10.txt"))
    a, b = results["jSO"], results["LSHADE_SPACMA"]
    found = eet.compare(a, b)
    assert (found.verdict, round(found.test.p_value, 3)) == ("better", 0.002)
    assert step(found, "tiny_differences")
    tolerant = eet.compare(a, b, tolerance=0.1)
    assert not tolerant.significant
    assert tolerant.test.p_value > 0.5


@pytest.mark.parametrize(("scale", "is_tiny"), [(1e-10, True), (1, False)])
def test_the_trace_says_if_a_verdict_rests_on_tiny_differences(scale, is_tiny):
    found = eet.compare(*np.random.default_rng(0).normal([[0], [2]], 1, (2, 30)) * scale)
    assert found.verdict == "better"
    assert any(x.node == "tiny_differences" for x in found.trace) == is_tiny


def test_values_exactly_the_tolerance_apart_do_not_tie():
    assert eet.compare([0.2] * 5, [0.3] * 5, tolerance=0.1).delta == 1
    assert eet.compare([0.2] * 5, [0.299] * 5, tolerance=0.1).delta == 0


def test_a_missing_value_is_counted_and_can_mean_failure():
    found = eet.compare([1, 2, None], [4, 5, 6], missing="drop")
    assert (found.n_a, found.delta, found.p_value) == (2, 1, pytest.approx(0.5))
    assert eet.compare([1, 2, math.nan], [4, 5, 6], missing="failure").delta == pytest.approx(1 / 3)


def test_a_missing_value_takes_its_pair_with_it():
    found = eet.compare([1, None, 3, 4], [2, 0, 4, 5], paired=True, missing="drop")
    assert (found.n_a, found.n_b, found.delta) == (3, 3, 1)


def test_infinite_values_rank_by_sign():
    assert eet.compare([-math.inf] * 5, [1, 2, 3, 4, math.inf], failed="none").delta == 1


def test_a_real_but_negligible_difference_is_called_so():
    a, b = np.random.default_rng(0).normal([[0], [0.1]], 1, (2, 5000))
    found = eet.compare(a, b)
    assert (found.verdict, found.significant) == ("equivalent", True)
    assert "real but negligible" in found.sentence


def test_true_is_success():
    a, b = [True] * 18 + [False] * 2, [True] * 5 + [False] * 15
    assert eet.compare(a, b).verdict == "better"
    assert eet.compare(a, b, maximize=False).verdict == "worse"


@pytest.mark.parametrize("bad", ["12", 3, [[1, 2], [3, 4]], [1, "x"], {"a": 1}, [1, [2]], [1j, 2j]])
def test_what_is_not_a_sample_is_refused(bad):
    with pytest.raises(eet.InputError, match="sample A"):
        eet.compare(bad, [1, 2, 3])


def test_failures_are_named_and_a_gap_in_them_is_never_equivalent():
    a, b = np.arange(200.0), np.arange(200.0)
    a[::10] = math.nan
    found = eet.compare(a, b, missing="failure")
    assert (found.verdict, found.more_runs) == ("mixed", None)
    assert "Failed runs: 20 of 200 for A, and 0 of 200 for B." in found.sentence
    b[::11] = math.nan
    found = eet.compare(a, b, missing="failure")
    assert (found.verdict, "19 of 200 for B" in found.sentence) == ("equivalent", True)


@pytest.mark.parametrize("paired", [False, True])
def test_the_interval_is_inside_the_margin_just_when_that_is_shown(paired):
    rng = np.random.default_rng(0)
    samples = (rng.normal(size=(2, 45)).round(n % 2) for n in range(120))
    found = [eet.compare(*x, paired=paired, overrides={"enough": "yes"}) for x in samples]
    undecided = [x for x in found if x.verdict in ("equivalent", "inconclusive")]
    assert len({x.verdict for x in undecided}) == 2
    for x in undecided:
        assert (max(map(abs, x.delta_ci)) < 0.33) == x.basis.is_small


def test_in_a_family_a_clean_sweep_is_no_surer_than_a_coin():
    sweep = {"p": np.arange(12.0), "q": np.arange(12.0)}
    found = eet.compare({"a": sweep, "b": {p: x + 99 for p, x in sweep.items()}}).comparisons[0]
    assert found.p_value == pytest.approx(2 * 2.0**-11)


def test_the_runs_that_are_advised_usually_settle_it():
    rng, settled = np.random.default_rng(0), []
    for shift in (0, 0.35, 0.6) * 50:
        a, b = rng.normal([[0], [shift]], 1, (2, 2000))
        if more := eet.compare(a[:10], b[:10], overrides={"enough": "yes"}).more_runs:
            again = eet.compare(a[: 10 + more], b[: 10 + more], overrides={"enough": "yes"})
            settled.append(again.verdict != "inconclusive")
    assert 0.7 < np.mean(settled) < 0.92
