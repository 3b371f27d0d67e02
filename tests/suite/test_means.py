import json

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import eet_bench as eet
from tests.in_process import eet_here
from tests.support import warned, write

TIMES = {"X": [20, 30], "Y": [10, 60], "Z": [40, 15]}


@pytest.mark.parametrize("baseline", TIMES)
def test_geometric_speedups_are_1_on_any_baseline(baseline):
    found = eet.summarize(TIMES, "ratio", baseline)
    assert (found.mean, found.values) == ("geometric", pytest.approx(dict.fromkeys(TIMES, 1)))


def test_times_are_totalled_and_normalised_afterwards():
    found = eet.summarize(TIMES, "time", "X")
    assert (found.mean, found.values) == ("total", {"X": 50, "Y": 70, "Z": 55})
    assert found.relative == pytest.approx({"X": 1, "Y": 1.4, "Z": 1.1})
    assert eet.summarize(TIMES, "time", mean="arithmetic").values == {"X": 25, "Y": 35, "Z": 27.5}
    assert eet.summarize(TIMES, "time", mean="geometric").values == pytest.approx(
        dict.fromkeys(TIMES, 24.5), abs=0.01
    )


def test_weights_give_a_weighted_mean():
    found = eet.summarize(TIMES, "time", weights=[3, 1])
    assert (found.mean, found.values["Y"]) == ("arithmetic", 22.5)
    assert eet.summarize(TIMES, "time", weights=pd.Series({"2": 1, "1": 3})).values == found.values
    with pytest.raises(eet.InputError, match="weights cannot be 5"):
        eet.summarize(TIMES, "time", weights=5)


def test_the_arithmetic_mean_of_ratios_is_refused_or_flagged():
    with pytest.raises(eet.InputError, match="depends on the baseline"):
        eet.summarize(TIMES, "ratio", "X", mean="arithmetic")
    on_x, on_y = (eet.summarize(TIMES, "ratio", x, mean="arithmetic", force=True) for x in "XY")
    assert on_x.values == {"X": 1, "Y": 1.25, "Z": 1.25}
    assert on_y.values == {"X": 1.25, "Y": 1, "Z": 2.125}
    assert on_x.winner_by_baseline == {"X": "Y and Z", "Y": "Z", "Z": "Y"}
    assert warned(on_x, "changes with the baseline")


def test_error_factors_and_growth():
    assert eet.summarize({"e": [0.1, 0.2, 0.4]}, "error").values["e"] == pytest.approx(0.2)
    growth = eet.summarize({"g": [2, 4, 8]}, "ratio").values["g"]
    assert growth**3 == pytest.approx(2 * 4 * 8)


def test_rates_are_total_work_over_total_time():
    rates = {"r": [100 / 2, 100 / 8]}
    assert eet.summarize(rates, "rate").values["r"] == pytest.approx(200 / 10)
    found = eet.summarize({"r": [100 / 2, 900 / 8]}, "rate", work=[100, 900])
    assert (found.mean, found.higher_is_better, found.values["r"]) == (
        "harmonic",
        True,
        pytest.approx(1000 / 10),
    )


@pytest.mark.parametrize("low", [0, -1])
def test_zeros_and_negatives_are_handled_in_the_open(low):
    errors = {"a": [low, 100], "b": [1, 2]}
    found = eet.summarize(errors, "error")
    assert found.mean == "ranks"
    assert warned(found, "zero or negative")
    floored = eet.summarize(errors, "error", floor=1e-8)
    assert floored.values["a"] == pytest.approx(1e-3)
    assert warned(floored, "floor of 1e-08")


def test_a_missing_cell_drops_its_problem_for_all():
    found = eet.summarize(
        {"a": {"p": 1, "q": 2, "r": 50}, "b": {"p": 2, "q": 3}}, "time", missing="drop"
    )
    assert found.values == {"a": 3, "b": 5}
    assert warned(found, "no result there: r")


def test_runs_are_averaged_first():
    assert eet.summarize({"a": {"p": [1, 3], "q": [10, 20, 30]}}, "time").values == {"a": 22}


def test_one_number_that_would_mislead_is_flagged():
    found = eet.summarize({"a": [1, 1, 1, 1, 1000], "b": [2, 2, 2, 2, 900]}, "time")
    assert warned(found, "5 alone makes up")
    assert warned(found, "b has the best summary, yet loses to a on 4 of 5")


def test_the_interval_covers_the_true_geometric_mean():
    rng = np.random.default_rng(0)
    intervals = [eet.summarize({"a": rng.lognormal(0, 1, 10)}, "error").ci["a"] for _ in range(200)]
    assert sum(low <= 1 <= high for low, high in intervals) >= 182


@given(st.integers(0, 10**6), st.booleans())
def test_the_geometric_order_never_depends_on_the_baseline(seed, maximize):
    data = dict(zip("abcd", np.random.default_rng(seed).lognormal(0, 3, (4, 6)), strict=True))
    summaries = [
        eet.summarize(data, "ratio", baseline, maximize=maximize).values for baseline in data
    ]
    assert len({tuple(sorted(values, key=values.get)) for values in summaries}) == 1


def test_the_command(tmp_path):
    write(tmp_path, {"times.csv": "benchmark,X,Y,Z\nB1,20,10,40\nB2,30,60,15\n"})
    done = eet_here(
        "summarize", "times.csv", "--kind", "time", "--json", "--out", "o", cwd=tmp_path
    )
    summary = json.loads(done.stdout)["suite"]["summary"]
    assert (summary["mean"], summary["values"]) == ("total", {"X": 50, "Y": 70, "Z": 55})
    assert summary["reason"] in (tmp_path / "o/report.html").read_text()
