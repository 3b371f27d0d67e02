"""Small cases whose values are worked out without the code."""

import math
from contextlib import suppress

import numpy as np
import pytest
from scipy import stats

import eet_bench as eet
from tests.support import step


def test_equivalence_among_ties_is_corrected_for_continuity():
    # Of 1,600 duels A wins 22 * 20 and loses 18 * 20, and the other half tie.
    a, b = [0.0] * 22 + [2.0] * 18, [0.0] * 20 + [2.0] * 20
    runs, delta, tied, margin = 40, 0.05, 0.5, 0.33
    # Cliff (1993), from the variances of the rows' means, the columns' means and the duels.
    variance = (runs * 0.55 * 0.45 + runs * 0.5 * 0.5 - (0.5 - delta**2)) / (runs - 1) ** 2
    at_margin = variance + tied * (margin * (1 - margin) - delta * (1 - delta)) / runs
    statistic = (delta + tied / (2 * runs) - margin) / math.sqrt(at_margin)
    expected = stats.t.cdf(statistic, 2 * runs - 2)

    found = eet.compare(a, b, margin=margin)

    assert found.delta == pytest.approx(delta)
    assert step(found, "verdict").evidence["equivalence_p"] == pytest.approx(expected, rel=1e-9)


@pytest.mark.parametrize(
    ("maximize", "short", "beyond"), [(False, -190.0, -204.0), (True, -210.0, -196.0)]
)
def test_a_gap_keeps_its_sign_when_the_best_known_value_is_negative(
    tmp_path, maximize, short, beyond
):
    def constant(seed, problem, value):
        return value

    (tmp_path / "best.csv").write_text("instance,value\nonly,-200\n")
    table = {"instance": ["only"], "best_known": str(tmp_path / "best.csv"), "maximize": maximize}

    study = eet.run(
        algorithms={
            "short": {"use": constant, "params": {"value": short}},
            "beyond": {"use": constant, "params": {"value": beyond}},
        },
        problems={"set": table},
        runs=2,
        n_jobs=1,
    )

    runs = study.runs()
    # 10 short of -200 is 5% of its size, and 4 beyond it is 2%.
    assert set(zip(runs["algorithm"], runs["value"], strict=True)) == {("short", 5), ("beyond", -2)}


def test_a_batch_that_raises_uses_none_of_the_budget():
    def brittle(x):
        if x[0] == 0.5:
            raise ZeroDivisionError
        return x[0]

    def countdown(seed, problem):
        with suppress(ZeroDivisionError):
            problem(np.full((4, 1), 0.5))
        for x in range(20, 0, -1):
            problem(np.array([[float(x)]]))

    study = eet.run(
        algorithms={"a": countdown, "b": countdown},
        problems={"p": {"use": brittle, "bounds": [0, 20], "n_var": 1}},
        budget=10,
        runs=2,
        n_jobs=1,
    )

    runs = study.runs()
    # All ten are left for 20, 19, ... 11. Had the batch kept its four, 15 would be the last.
    assert list(zip(runs["evaluations"], runs["value"], strict=True)) == [(10, 11)] * 4
