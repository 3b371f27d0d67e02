"""One answer for a suite."""

import random
from itertools import product

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import eet_bench as eet
from benchmarks.cec2017 import resampled
from benchmarks.verdicts import AT_THE_MARGIN, EVEN, new_problems, scattered, settle, settle_pair
from eet_bench.core.multiplicity import benjamini_hochberg
from eet_bench.folders.status import status
from eet_bench.report.sections.methods import methods
from eet_bench.studies.checking import check
from eet_bench.studies.session import Session
from tests.support import public, run_noting, shift_for, warned

QUICK = {"overrides": {"enough": "yes"}}


def suite(shifts, runs=20, seed=0):
    """B is worse by each problem's shift."""
    rng = np.random.default_rng(seed)
    return {
        name: {
            f"p{n}": rng.normal(10 + shift * (name == "b"), 1, runs)
            for n, shift in enumerate(shifts)
        }
        for name in "ab"
    }


def generators(problems, **shifts):
    algorithms = {name: lambda seed, x=x: random.gauss(x) for name, x in shifts.items()}
    return {"algorithms": algorithms, "problems": {f"p{n}": {} for n in range(problems)}}


def test_the_verdict_is_about_the_mean_of_the_deltas():
    data = suite([1] * 9 + [-0.5])
    study = eet.compare(data)
    (found,) = study.suite.overall
    deltas = [
        1 - 2 * stats.mannwhitneyu(data["a"][p], data["b"][p]).statistic / 400 for p in data["a"]
    ]
    assert (found.verdict, found.delta) == ("better", pytest.approx(np.mean(deltas)))
    assert (found.leads, found.ties, found.trails, found.carries) == (9, 0, 1, True)
    flips = stats.permutation_test([np.round(deltas, 3)], np.mean, permutation_type="samples")
    assert found.new_problems_p == pytest.approx(flips.pvalue)
    assert str(study).startswith("Overall, a is better than b on these 10 problems")
    assert study.to_dict()["suite"]["overall"][0]["sentence"] == found.sentence


def test_one_function_in_several_dimensions_counts_once_for_new_problems():
    data = {
        name: {f"f{n // 4} d{n % 4 + 1}0": runs for n, runs in enumerate(own.values())}
        for name, own in suite([2] * 12).items()
    }
    found = eet.compare(data).suite
    assert (found.overall[0].verdict, found.overall[0].new_problems_p) == ("better", 0.25)
    assert found.post_hoc[0].winner is None


def test_no_conclusion_depends_on_a_problems_units():
    def conclusions(data, **keys):
        found = eet.compare(data, **QUICK, **keys).suite
        return found.overall, found.conclusion, found.mean_ranks, [x.winner for x in found.post_hoc]

    data = suite([1.5] * 10 + [-0.8] * 3)
    scaled = {
        name: own | {p: 1000 * own[p] for p in ("p10", "p11", "p12")} for name, own in data.items()
    }
    assert conclusions(scaled) == conclusions(data)
    assert conclusions(data)[3] == ["a"]
    assert [conclusions(x, same_units=True)[3] for x in (data, scaled)] == [["a"], [None]]


def test_a_higher_rate_of_success_is_no_tie():
    solved = {"a": [0] * 20, "b": [0] * 13 + [5] * 7}
    found = eet.compare(
        {name: {f"p{n}": runs for n in range(8)} for name, runs in solved.items()}
    ).suite
    assert (found.overall[0].verdict, found.mean_ranks) == ("better", {"a": 1, "b": 2})
    assert (found.post_hoc[0].wins, found.post_hoc[0].winner) == (8, "a")


def test_errors_below_the_floor_or_within_the_tolerance_tie_in_ranks_and_means():
    runs = pd.DataFrame(
        {"algorithm": name, "problem": f"p{n}", "run": run, "error": scale * (1 + run)}
        for name, scale in (("a", 1e-14), ("b", 1e-12))
        for n in range(8)
        for run in range(20)
    )
    found = eet.compare(runs, summary={"kind": "error"}).suite
    assert (found.overall[0].verdict, found.mean_ranks) == ("equivalent", {"a": 1.5, "b": 1.5})
    assert found.summary.values["a"] == found.summary.values["b"]
    assert eet.compare(runs, error_floor=0).suite.overall[0].verdict == "better"
    close = eet.summarize({"a": [0.001, 4], "b": [0.009, 4.005]}, "error", tolerance=0.01).values
    assert close["a"] == close["b"]


def test_a_study_of_errors_has_the_floor_too():
    algorithms = {
        name: lambda seed, x=x: x * random.uniform(1, 2) for name, x in (("a", 1e-14), ("b", 1e-12))
    }
    study = eet.run(algorithms=algorithms, problems={"p": {"optimum": 0}}, measure="error")
    assert (study.comparisons[0].verdict, study.runs().value.min() > 0) == ("equivalent", True)


def test_where_each_cell_stopped_by_itself_the_last_common_look_counts():
    keys = generators(6, a=0, b=0.7) | QUICK
    study = eet.run(**keys)
    runs = min(x.n_a for x in study.comparisons)
    adaptive, fixed = study.suite.overall[0], eet.run(**keys, runs=runs).suite.overall[0]
    assert (adaptive.delta, adaptive.runs) == (fixed.delta, runs)
    assert adaptive.p_value > fixed.p_value


def test_stopping_buys_no_claim_about_new_problems():
    """If A and B may change places on any problem, at most 5% of those studies may claim it."""
    a, b = scattered(0.25)(np.random.default_rng(1), (6, 24))
    found = []
    for swaps in product([False, True], repeat=5):  # Swapping all six gives the mirror image.
        swapped = np.array([False, *swaps])[:, None]
        results = {"a": np.where(swapped, b, a), "b": np.where(swapped, a, b)}
        found.append(
            new_problems(
                settle(results, [("a", "b")], question="overall", max_runs=24, spending="pocock")
            )
        )
    said, by_the_last_look = np.mean(found, axis=0)
    assert said <= 0.05 < by_the_last_look


def test_new_problems_are_judged_by_the_first_look_and_the_sentence_says_so():
    keys = generators(8, a=0, b=0.5) | QUICK
    stopped, first = (
        eet.run(**keys, **more).suite for more in ({"question": "overall"}, {"runs": 3})
    )
    (found,) = stopped.overall
    assert (found.verdict, found.runs > 3) == ("better", True)
    assert found.new_problems_p == first.overall[0].new_problems_p
    assert "from the first 3 runs" in found.sentence
    assert stopped.to_dict()["overall"][0].keys() == first.to_dict()["overall"][0].keys()


def test_alpha_holds_over_the_pairs():
    data = suite([0.4] * 6) | {"c": suite([0] * 6, seed=1)["a"]}
    three = eet.compare(data, **QUICK).suite.overall
    alone = [
        eet.compare({k: data[k] for k in (x.a, x.b)}, **QUICK).suite.overall[0].p_value
        for x in three
    ]
    assert min(x.p_value for x in three) == pytest.approx(3 * min(alone))


# At a true 5%, 300 studies give more than 24 once in 100 times.
@pytest.mark.parametrize("name", ["spreads 1 and 100", "30% fail"])
@pytest.mark.slow
def test_false_overall_differences_are_rare_on_three_problems(name):
    found = [
        settle_pair(EVEN[name], 3, seed, question="overall", max_runs=15) for seed in range(300)
    ]
    assert sum(x.overall[0].verdict in ("better", "worse") for x in found) <= 24


@pytest.mark.slow
def test_rare_outcomes_give_no_false_equivalence():
    draw = AT_THE_MARGIN["never and sometimes off 0"]
    found = [settle_pair(draw, 8, seed, question="overall", max_runs=10) for seed in range(200)]
    assert sum(x.overall[0].verdict == "equivalent" for x in found) <= 10


@pytest.mark.slow
def test_a_wide_algorithm_wins_no_problem_of_an_even_suite_by_luck():
    """With exact permutation probabilities, about 18% of these studies would."""
    rng, wins = np.random.default_rng(0), 0
    for _ in range(100):
        results = {"a": rng.normal(rng.choice([-10, 10], (24, 10))), "b": rng.normal(size=(24, 10))}
        found = settle(results, [("a", "b")], max_runs=10).comparisons
        wins += any(x.verdict in ("better", "worse") for x in found)
    assert wins <= 7


def test_cec_pairs_settle_in_a_few_runs():
    public("cec2017/finals_d10.csv")

    found = [
        settle(
            resampled({"a": "jSO", "b": "PPSO"}, seed), [("a", "b")], question="overall"
        ).overall[0]
        for seed in range(5)
    ]
    assert {(x.verdict, x.runs) for x in found} == {("better", 3)}


@pytest.mark.usefixtures("no_reports")
def test_the_overall_question_gives_estimates_and_each_later_reuses_its_runs(tmp_path):
    keys = generators(12, a=0, b=shift_for(0.6))
    study, made = run_noting(None, tmp_path, **keys, question="overall")
    (found,) = study.suite.overall
    assert (found.verdict, len(made), found.runs < 6) == ("better", 24 * found.runs, True)
    assert {(x.verdict, x.estimate_only, x.more_runs) for x in study.comparisons} == {
        ("inconclusive", True, None)
    }
    assert "not a verdict" in study.comparisons[0].sentence
    assert "+/-/=/?" not in str(study)
    assert [(x.verdict, x.runs) for x in status(tmp_path).comparisons] == [("better", found.runs)]
    assert eet.load(tmp_path).to_dict() == study.to_dict()
    each, more = run_noting(None, tmp_path, **keys)
    assert len(made) + len(more) == 2 * sum(x.n_a for x in each.comparisons)
    assert warned(each, "question was changed from overall to each")


def test_the_overall_question_needs_a_suite():
    with pytest.raises(eet.InputError, match="at least 2 problems"):
        eet.run(**generators(1, a=0, b=0), question="overall")


@pytest.mark.parametrize("keys", [{"question": "overall"}, {"correction": "fdr"}])
def test_batches_made_elsewhere_take_the_same_choices(keys):
    here = eet.run(**generators(5, a=0, b=0.6), **keys, **QUICK)
    runs = here.runs()[["algorithm", "problem", "run", "value"]]
    there = eet.compare(runs, sequential=True, **keys, **QUICK)
    assert (there.next_runs, there.suite.overall) == ([], here.suite.overall)
    assert [x.verdict for x in there.comparisons] == [x.verdict for x in here.comparisons]
    assert len(eet.compare(runs[runs.run < 3], sequential=True, **keys).next_runs) == 10


def test_sorted_runs_are_refused_where_order_matters():
    rng = np.random.default_rng(0)
    with pytest.raises(eet.InputError, match="b: its runs are sorted"):
        eet.compare({"a": rng.random(30), "b": np.sort(rng.random(30))[::-1]}, sequential=True)
    assert eet.compare({"a": [0] * 30, "b": [0] * 29 + [2]}, sequential=True).next_runs == []


def test_the_false_discovery_rate_is_benjamini_and_hochbergs_and_says_so():
    p_values = np.random.default_rng(0).random(20) ** 3
    assert benjamini_hochberg(p_values, 20) == pytest.approx(
        stats.false_discovery_control(p_values)
    )
    study = eet.compare(suite([0.9] * 12), correction="fdr")
    assert "weaker promise" in str(study)
    assert "false discovery rate was set" in str(methods(study._findings, ()).paragraphs)


def test_equivalences_buy_no_false_wins_under_the_false_discovery_rate():
    """Pooled in one family with the equivalences, most such studies would claim one."""
    found = [
        settle_pair(EVEN["identical"], 24, seed, correction="fdr").comparisons for seed in range(12)
    ]
    assert sum(any(x.verdict in ("better", "worse") for x in own) for own in found) <= 2
    assert np.mean([x.verdict == "equivalent" for own in found for x in own]) > 0.85


@pytest.mark.slow
def test_check_foretells_what_each_choice_costs():
    keys = generators(10, a=0, b=shift_for(0.33))
    choices = [x for x in check(Session.prepare("run", None, keys), 1).choices if x.delta]
    assert [(x.question, x.correction) for x in choices] == [
        ("each", "holm"),
        ("each", "fdr"),
        ("overall", "holm"),
    ]

    def shifted(rng, shape):
        return rng.normal(size=shape), rng.normal(shift_for(0.33), 1, shape)

    for x in choices:
        own = {"question": x.question, "correction": x.correction}
        seeds = range(60 if x.question == "overall" else 12)
        runs = [
            2 * sum(y.n_a for y in settle_pair(shifted, 10, n, **own).comparisons) for n in seeds
        ]
        assert x.runs == pytest.approx(np.mean(runs), rel=0.15)


def test_carrying_to_new_problems_is_corrected_over_the_pairs():
    """A sweep of 6 problems has p = 2 / 64, which Holm's method triples for three pairs."""
    table = {
        name: {f"p{n}": np.arange(6.0) + 10 * place for n in range(6)}
        for place, name in enumerate("abc")
    }
    found = eet.compare(table).suite.overall
    assert [(x.verdict, x.carries) for x in found] == [("better", False)] * 3
    assert [x.new_problems_p for x in found] == pytest.approx([6 / 64] * 3)
    del table["c"]
    (alone,) = eet.compare(table).suite.overall
    assert (alone.carries, alone.new_problems_p) == (True, pytest.approx(2 / 64))
