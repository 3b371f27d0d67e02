import math

import numpy as np
import pytest

import eet_bench as eet
from eet_bench.core.survival import median_time
from eet_bench.model.samples import Sample
from tests.support import R, floats, r_case, r_cases, step


def close(value, rel=1e-8):
    return pytest.approx(
        floats(value).tolist() if isinstance(value, list) else float(value),
        rel=rel,
        abs=1e-12 * (value == 0),
    )


def run(case, **keys):
    a, b = floats(case["a"]), floats(case["b"])
    return eet.compare(a, b, maximize=True, failed="none", **keys)


def having(kind, key, keep=lambda case: True):
    """The cases for which R has this result, taken from the twin where the scale is extreme."""
    cases = []
    for case in R[kind]:
        found = r_case(kind, case.get("twin", case["name"]))["results"].get(key)
        if found and None not in (*found.values(), *found.get("ci", ())) and keep(case):
            cases.append(pytest.param(case, found, id=case["name"]))
    assert cases
    return pytest.mark.parametrize(("case", "expected"), cases)


def finite(case):
    return np.isfinite(floats(case["a"] + case["b"])).all()


def both_vary(case):
    return finite(case) and len(set(case["a"])) > 1 and len(set(case["b"])) > 1


@having("two_sample", "cliff_delta")
def test_cliffs_delta_and_a12(case, expected):
    found = run(case)
    assert found.delta == close(expected["estimate"])
    assert found.a12 == close(case["results"]["vargha_delaney"]["estimate"])
    if abs(found.delta) == 1 or found.delta == expected["variance"] == 0:
        # R's interval has next to no width here. Ours is exact, and so must hold R's.
        assert found.delta_ci[0] <= expected["ci"][0] <= expected["ci"][1] <= found.delta_ci[1]
    else:
        assert step(found, "root").evidence["variance"] == close(expected["variance"])
        assert list(found.delta_ci) == close(expected["ci"])


@having("two_sample", "shapiro_wilk_a", finite)
def test_shapiro_wilk(case, expected):
    evidence = step(run(case, overrides={"normality.a": "shapiro_wilk"}), "normality.a").evidence
    assert evidence["statistic"] == close(expected["statistic"])
    assert evidence["p_value"] == close(expected["p"], 1e-6)


@having("two_sample", "shapiro_francia_b", finite)
def test_shapiro_francia(case, expected):
    evidence = step(run(case, overrides={"normality.b": "shapiro_francia"}), "normality.b").evidence
    assert (evidence["statistic"], evidence["p_value"]) == (
        close(expected["statistic"]),
        close(expected["p"]),
    )


@having("two_sample", "bartlett", both_vary)
def test_bartlett(case, expected):
    evidence = step(run(case, overrides={"variance": "bartlett"}), "variance").evidence
    assert (evidence["statistic"], evidence["p_value"]) == (
        close(expected["statistic"]),
        close(expected["p"]),
    )


@having("two_sample", "levene_median", both_vary)
def test_brown_forsythe(case, expected):
    evidence = step(run(case, overrides={"variance": "brown_forsythe"}), "variance").evidence
    assert (evidence["statistic"], evidence["p_value"]) == (
        close(expected["statistic"]),
        close(expected["p"]),
    )


@having("two_sample", "skewness_a", both_vary)
def test_skewness(case, expected):
    assert step(run(case), "skew").evidence["skewness_a"] == close(expected["type1"])


@having("two_sample", "kurtosis_b", both_vary)
def test_kurtosis(case, expected):
    assert step(run(case), "kurtosis").evidence["excess_kurtosis_b"] == close(expected["type1"])


def assert_test(case, name, statistic, p_value, **keys):
    found = run(case, test=name, **keys)
    assert found.test.name == name
    assert found.test.p_value == close(p_value)
    if statistic is not None:
        assert step(found, "test").evidence["statistic"] == close(statistic)


@having("two_sample", "student_t", finite)
def test_student(case, expected):
    assert_test(case, "student_t", expected["statistic"], expected["p"])


@having("two_sample", "welch_t", finite)
def test_welch(case, expected):
    assert_test(case, "welch_t", expected["statistic"], expected["p"])
    assert step(run(case, test="welch_t"), "test").evidence["df"] == close(expected["df"])


@having("two_sample", "wilcox_default")
def test_mann_whitney(case, expected):
    small = len(case["a"]) + len(case["b"]) <= 60
    p_value = case["results"]["wilcox_conditional"]["p"] if small else expected["p"]
    assert_test(case, "mann_whitney", expected["statistic"], p_value)


@having("two_sample", "brunner_munzel")
def test_brunner_munzel(case, expected):
    assert_test(case, "brunner_munzel", -expected["statistic"], expected["p"])


@having("two_sample", "brunner_munzel_permuted")
def test_permuted_brunner_munzel(case, expected):
    assert_test(case, "brunner_munzel_permutation", None, expected["p"])


@having("two_sample", "hedges_g", both_vary)
def test_hedges_g(case, expected):
    effect = run(case, effect="hedges_g").effect
    assert (effect.estimate, list(effect.ci)) == (
        close(expected["estimate"]),
        close(expected["ci"], 1e-5),
    )


@having("two_sample", "glass_delta", both_vary)
def test_glass_delta(case, expected):
    assert run(case, effect="glass_delta").effect.estimate == close(expected["estimate"])


@r_cases("two_sample")
def test_hodges_lehmann(case):
    shift, results = run(case).shift, case["results"]
    if not finite(case):
        assert shift is None
        return
    assert shift.estimate == close(results["hodges_lehmann"]["estimate"])
    exact = results["hodges_lehmann_exact"] and max(len(case["a"]), len(case["b"])) < 50
    expected = results["hodges_lehmann_exact" if exact else "hodges_lehmann_asymptotic"]
    if expected and None not in expected["ci"]:
        largest = np.abs(floats(case["a"] + case["b"])).max()
        assert list(shift.ci) == pytest.approx(expected["ci"], rel=0, abs=1e-12 * largest)


@having("paired", "paired_t", lambda case: case["name"] != "constant_difference")
def test_paired_t_and_dz(case, expected):
    assert_test(case, "paired_t", expected["statistic"], expected["p"], paired=True)
    dz = run(case, paired=True, effect="cohens_dz").effect
    assert dz.estimate == close(case["results"]["cohens_dz"]["estimate"])


@having("paired", "signed_rank_wilcoxon_exact", lambda case: case["name"] != "decimal_ties")
def test_signed_rank(case, expected):
    default = case["results"]["wilcox_default"]
    p_value = expected["p"] if len(case["a"]) < 50 else default["p"]
    assert_test(case, "signed_rank", default["statistic"], p_value, paired=True)


def test_signed_rank_sees_the_ties_that_rounding_hides():
    case = r_case("paired", "decimal_ties")
    statistic = step(run(case, paired=True, test="signed_rank"), "test").evidence["statistic"]
    assert statistic == case["results"]["wilcox_digits_rank_7"]["statistic"]


@having("paired", "sign_test")
def test_sign_test_which_also_decides(case, expected):
    assert_test(case, "sign", expected["positive"], expected["p"], paired=True)
    assert run(case, paired=True).p_value == close(expected["p"])


@having("paired", "rank_biserial", lambda case: case["name"] not in ("decimal_ties", "all_zero"))
def test_rank_biserial(case, expected):
    effect = run(case, paired=True, effect="rank_biserial").effect
    assert effect.estimate == close(expected["estimate"])
    if case["results"]["sign_test"]["zero"]:  # R takes the tied pairs for evidence.
        assert effect.ci[0] < expected["ci"][0] < expected["ci"][1] < effect.ci[1]
    elif abs(effect.estimate) < 1:
        assert list(effect.ci) == close(expected["ci"])


@pytest.mark.parametrize(
    ("name", "tolerance"), [("normal", 1e-9), ("n6", 1e-9), ("skewed_n60", 1e-4)]
)
def test_paired_shift(name, tolerance):
    case = r_case("paired", name)
    expected, shift = case["results"]["pseudomedian_default"], run(case, paired=True).shift
    assert list(shift.ci) == pytest.approx(expected["ci"], abs=tolerance)
    assert shift.estimate == pytest.approx(expected["estimate"], abs=10 * tolerance)


@r_cases("binary")
def test_fisher_and_the_odds_ratio(case):
    found, expected = run(case, kind="binary"), case["results"]
    assert (found.test.name, found.test.p_value) == ("fisher", close(expected["fisher"]["p"]))
    if odds := expected["odds_ratio_precise"]:
        assert (found.effect.estimate, list(found.effect.ci)) == (
            close(odds["estimate"]),
            close(odds["ci"]),
        )
    else:
        assert found.effect.name == "cliffs_delta"


@having("binary", "mcnemar_exact")
def test_mcnemar(case, expected):
    found = run(case, paired=True, kind="binary")
    assert (found.test.name, found.test.p_value) == ("mcnemar", close(expected["p"]))
    assert (found.effect.estimate, list(found.effect.ci)) == (
        close(expected["estimate"]),
        close(expected["ci"]),
    )


@r_cases("censored")
def test_log_rank_and_median_time(case):
    times = [
        [
            t if seen else eet.Censored(t)
            for t, seen in zip(case[s], case[f"{s}_event"], strict=True)
        ]
        for s in "ab"
    ]
    found, expected = eet.compare(*times), case["results"]
    assert (found.test.name, found.test.p_value) == ("log_rank", close(expected["logrank"]["p"]))
    assert step(found, "test").evidence["statistic"] == close(expected["logrank"]["statistic"])
    for s in "ab":
        sample = Sample(floats(case[s]), np.zeros(len(case[s])), floats(case[f"{s}_event"]) == 0)
        wanted = expected["median_time"][s]
        assert median_time(sample) == (None if wanted is None else close(wanted))


def test_intervals_that_r_lacks_cover_the_truth():
    rng, hits = np.random.default_rng(1), np.zeros(3)
    for _ in range(300):
        a, b = rng.normal(2, 3, 20), rng.normal(0, 2, 20)
        glass = eet.compare(a, b, maximize=True, effect="glass_delta").effect
        paired = eet.compare(a, b, maximize=True, paired=True, effect="cohens_dz")
        dz = 2 / math.sqrt(13)
        truths = (
            (glass.ci, 1.0),
            (paired.effect.ci, dz),
            (paired.delta_ci, math.erf(dz / math.sqrt(2))),
        )
        hits += [low <= truth <= high for (low, high), truth in truths]
    assert (hits / 300 > 0.92).all()
