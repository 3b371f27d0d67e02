import numpy as np
import pandas as pd
import pytest

import eet_bench as eet
from eet_bench.core.duels import Rules
from eet_bench.model.samples import Sample
from eet_bench.suite.grid import Grid
from eet_bench.suite.improvement import improvements
from tests.support import public, r_cases, warned


def table(values):
    values = np.array(values)
    return pd.DataFrame(
        values, [f"p{i}" for i in range(len(values))], list("ABCDEFGH")[: values.shape[1]]
    )


@r_cases("many_algorithms")
def test_agrees_with_r(case):
    suite, r = eet.compare(table(case["values"])).suite, case["results"]
    assert list(suite.mean_ranks.values()) == pytest.approx(r["mean_ranks"]["estimate"])
    assert (suite.friedman.statistic, suite.friedman.p_value) == pytest.approx(
        (r["friedman"]["statistic"], r["friedman"]["p"]), rel=1e-8, abs=0
    )
    assert suite.iman_davenport.statistic == pytest.approx(float(r["iman_davenport"]["statistic"]))
    unanimous = case["name"].startswith(
        "same_order"
    )  # R says 0, but 8 equal orders of 3 have a chance.
    assert suite.iman_davenport.p_value == pytest.approx(
        6.0**-7 if unanimous else r["iman_davenport"]["p"], rel=1e-8, abs=0
    )
    assert suite.critical_difference == pytest.approx(r["nemenyi_cd"]["cd"], rel=1e-7)
    assert [x.nemenyi_p for x in suite.post_hoc] == pytest.approx(r["nemenyi"]["p"], abs=1e-8)
    if not case["name"].startswith("ties"):  # With ties R approximates, where this is exact.
        assert [x.p_value for x in suite.post_hoc] == pytest.approx(r["p_adjust"]["holm"], rel=1e-8)


def test_garcia_and_herreras_published_figures():
    suite = eet.compare(public("scmamp/garcia_herrera_2008.csv"), maximize=True).suite
    ranks = {"C4.5": 2.1, "k-NN(k=1)": 3.25, "NaiveBayes": 2.2, "Kernel": 4.333, "CN2": 3.117}
    assert suite.mean_ranks == pytest.approx(ranks, abs=5e-4)
    found = (
        suite.friedman.uncorrected,
        suite.friedman.statistic,
        suite.iman_davenport.uncorrected,
        suite.critical_difference,
    )
    assert found == pytest.approx((39.647, 39.913, 14.309, 1.1136), abs=5e-4)
    assert "C4.5 beats" in suite.conclusion


@pytest.mark.parametrize(("problems", "words"), [(5, "too few to conclude"), (6, "A beats B")])
def test_too_few_problems_conclude_nothing(problems, words):
    assert words in eet.compare(table([[1, 2 + n] for n in range(problems)])).suite.conclusion


DICE = {"A": [2, 2, 4, 4, 9, 9] * 100, "B": [1, 1, 6, 6, 8, 8] * 100, "C": [3, 3, 5, 5, 7, 7] * 100}


def test_a_cycle_is_named_and_no_order_is_given():
    study = eet.compare(DICE, negligible=0.05)
    assert warned(study.suite, "B beats A, A beats C, C beats B")
    assert study.suite.mean_ranks is None
    assert "*" not in str(study)
    twice = eet.compare(
        {name: {"p": runs, "q": runs} for name, runs in DICE.items()}, negligible=0.05
    )
    assert twice.suite.mean_ranks == {"A": 2, "B": 2, "C": 2}


def test_the_probability_of_improvement_and_its_interval():
    rng, covered = np.random.default_rng(0), 0
    truth = (0.5 + 0.7602) / 2  # No shift on two problems, and a shift of 1 on two.
    for _ in range(100):
        data = {
            name: {f"p{p}": rng.normal(shift * (p < 2), 1, 8) for p in range(4)}
            for name, shift in (("a", 0), ("b", 1))
        }
        cells = {(name, p): Sample.of(x) for name, own in data.items() for p, x in own.items()}
        rules = dict.fromkeys(data["a"], Rules())
        grid = Grid(algorithms=("a", "b"), problems=tuple(rules), cells=cells, rules=rules)
        (found,) = improvements(grid, [("a", "b")], 0.05)
        covered += found.ci[0] <= truth <= found.ci[1]
    study = eet.compare(data)
    assert list(study.suite.improvement) == [found]
    assert found.probability == pytest.approx(np.mean([x.a12 for x in study.comparisons]))
    assert covered >= 89


def test_profiles_use_ratios_only_where_they_exist():
    assert eet.compare(table([[1, 2], [6, 2]])).suite.profiles.distances == {
        "A": [1, 3],
        "B": [1, 2],
    }
    assert eet.compare(table([[0, 2], [6, 2]])).suite.profiles.scale == "gap"


def test_the_table_has_a_mark_for_each_verdict_and_the_tally():
    even = list(range(100))
    new = {"won": even, "lost": [x + 200 for x in even], "same": even, "few": [1, 2, 3]}
    old = {"won": [x + 200 for x in even], "lost": even, "same": even, "few": [1.5, 2.5, 3.5]}
    rows = [
        line.split()
        for line in str(eet.compare({"new": new, "old": old}, baseline="old")).splitlines()
    ]
    assert ["won", "*49.5", "(50)", "+", "250", "(50)"] in rows
    assert {row[0]: row[3] for row in rows if row and row[0] in new} == {
        "won": "+",
        "lost": "-",
        "same": "=",
        "few": "?",
    }
    assert "1/1/1/1" in eet.compare({"new": new, "old": old}, baseline="old").to_latex()
