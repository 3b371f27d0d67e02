"""Results on which a rank test alone gives a verdict that a reader would misunderstand."""

import random

import numpy as np
import pytest

import eet_bench as eet
from benchmarks.misleading import ROWS
from benchmarks.verdicts import settle


def overall(a, b, **keys):
    return settle({"a": a, "b": b}, [("a", "b")], **keys).overall[0]


def noise(seed, *shape):
    return np.random.default_rng(seed).normal(size=shape)


def verdicts(row, studies=40):
    return [ROWS[row](seed)[0] for seed in range(studies)]


def test_one_that_solves_two_more_problems_and_ties_on_the_rest_is_better():
    a, b = np.zeros((2, 30, 25))
    b[:2] = 5 + noise(0, 2, 25) ** 2
    found = overall(a, b, runs=25)
    assert (found.verdict, found.differs_on) == ("better", ("0", "1"))
    assert found.delta == pytest.approx(2 / 30)


def test_wins_and_losses_that_cancel_are_mixed():
    shifts = np.repeat([10, -10], 12)[:, None]
    found = overall(noise(0, 24, 25), noise(1, 24, 25) + shifts, runs=25)
    assert found.verdict == "mixed"
    assert len(found.differs_on) == 24


def test_a_real_but_negligible_shift_is_still_equivalent():
    found = eet.compare(noise(0, 5000), noise(1, 5000) + 0.1)
    assert (found.verdict, found.significant) == ("equivalent", True)


def test_a_disaster_in_every_seventh_run_is_named():
    a, b = noise(0, 2, 140)
    b[::7] += 10_000
    found = eet.compare(a, b - 0.25)
    assert found.verdict == "mixed"
    assert "of B's 140 runs are far worse" in found.sentence


@pytest.mark.parametrize("row", ["a disaster in every seventh run", "100% against 85% solved"])
def test_rare_disasters_are_seldom_equivalent(row):
    assert verdicts(row).count("equivalent") <= 5  # Delta alone gives 26 and more.


@pytest.mark.parametrize("row", ["equal, normal", "equal, lognormal"])
def test_equal_algorithms_are_still_equivalent(row):
    assert verdicts(row).count("equivalent") >= 33


def test_rare_great_runs_are_no_equivalence():
    a, b = 10 + noise(0, 2, 140) / 2
    a[::7] -= 9
    found = eet.compare(a + 0.1, b)
    assert found.verdict == "mixed"
    assert "20 of A's 140 runs are far better than the rest" in found.sentence


def test_a_win_mentions_the_winners_disasters():
    a, b = noise(0, 2, 35) + np.array([[5], [10]])
    a[::7] += 1000
    found = eet.compare(a, b)
    assert found.verdict == "better"
    assert "But 5 of A's 35 runs are far worse" in found.sentence


def test_no_result_is_called_worse_than_a_failure():
    a, b = noise(0, 2, 12) + np.array([[5], [20]])
    a[2:] = np.nan
    assert "every run" not in eet.compare(a, b, missing="failure").sentence


def test_differences_of_rounding_are_ties():
    assert eet.compare([0.0] * 20, [np.nextafter(300, 301) - 300] * 20).delta == 0
    assert eet.compare(1e-14 * (5 + noise(0, 20)), 1e-12 * (5 + noise(1, 20))).delta == 1
    assert eet.compare([0.1 + 0.2 + 0.3] * 20, [0.3 + 0.2 + 0.1] * 20).delta == 0
    assert eet.compare([10**14] * 20, [10**14 + 1] * 20).delta == 1


@pytest.mark.parametrize(("runs", "verdict"), [(5, "inconclusive"), (6, "better")])
def test_a_clean_sweep_is_as_likely_as_so_many_heads(runs, verdict):
    found = eet.compare(np.arange(runs) + 0.5, np.arange(runs) + 100.5)
    assert (found.verdict, found.p_value) == (verdict, pytest.approx(2 ** (1 - runs)))
    assert found.test.p_value < 0.01


def test_the_overall_verdict_uses_the_runs_that_the_problems_asked_for():
    found = overall(noise(0, 8, 100), noise(1, 8, 100) + 0.3)
    assert found.verdict == "better"
    assert found.runs >= 30


def test_results_of_0_and_1_need_a_direction():
    functions = (lambda seed: int(random.random() < 0.9), lambda seed: int(random.random() < 0.1))
    with pytest.raises(eet.InputError, match="every result is 0 or 1"):
        eet.experiment(*functions)
    assert eet.experiment(*functions, maximize=True).verdict == "better"
    assert eet.experiment(*functions, maximize=False).verdict == "worse"


def sampler(seed, shift):
    return random.gauss(shift, 1)


def shifted(folder, shift, **keys):
    new, old = ({"use": sampler, "params": {"shift": x}} for x in (shift, 0))
    return eet.run(algorithms={"new": new, "old": old}, out=folder, n_jobs=1, **keys)


def test_an_exploratory_study_only_looks_better(tmp_path):
    assert "new is better" in shifted(tmp_path, -3).comparisons[0].sentence
    assert "new looks better" in shifted(tmp_path, -4).comparisons[0].sentence
    for report in ("report.html", "report.tex"):
        text = (tmp_path / report).read_text(encoding="utf-8")
        assert "looks better" in text
        assert "is better than" not in text


def test_each_version_is_confirmed_once_and_at_a_smaller_alpha(tmp_path):
    first = shifted(tmp_path, -3, confirm=True)
    again = shifted(tmp_path, -3, confirm=True)
    assert again.runs()["seed"].tolist() == first.runs()["seed"].tolist()
    second = shifted(tmp_path, -4, confirm=True)
    alphas = [x._findings.policy.alpha for x in (first, again, second, eet.load(tmp_path))]
    assert alphas == [0.05, 0.05, 0.0125, 0.0125]
