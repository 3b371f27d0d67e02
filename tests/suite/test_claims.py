"""A sentence claims what was tested, and no more."""

import random

import numpy as np
import pandas as pd
import pytest

import eet_bench as eet
from benchmarks.practice import SPELLINGS
from eet_bench.report.blocks import Best
from eet_bench.report.sections.results import results_tables
from eet_bench.suite.families import families_of
from tests.support import long_answer, normal, public, warned, write

RNG = np.random.default_rng


def test_reaching_the_optimum_together_is_a_tie():
    assert eet.compare([0.0] * 30, [0.0] * 30).verdict == "equivalent"
    assert eet.compare([True] * 30, [True] * 30).verdict == "equivalent"


@pytest.mark.parametrize(
    ("runs", "keys", "words"),
    [
        ([np.nan] * 30, {"missing": "failure"}, "both runs failed"),
        ([eet.Censored(9)] * 30, {}, "neither run reached the target"),
        ([False] * 30, {}, "worst score"),
        ([23.5] * 30, {}, "too few digits"),
    ],
)
def test_ties_that_the_measure_could_not_break_give_no_equivalence(runs, keys, words):
    found = eet.compare(runs, runs, **keys)
    assert (found.verdict, found.more_runs) == ("inconclusive", None)
    assert words in found.sentence
    assert not warned(found, "harder problem")
    (overall,) = eet.compare({x: dict.fromkeys("pqr", runs) for x in "ab"}, **keys).suite.overall
    assert (overall.verdict, words in overall.sentence) == ("inconclusive", True)


def test_blind_ties_narrow_the_margin_by_their_share():
    """With 60% failed on each side, 36% of the duels are blind. With 20%, 4%."""
    for failed, verdict in ((120, "inconclusive"), (40, "equivalent")):
        a, b = (np.r_[RNG(n).normal(size=200 - failed), [np.nan] * failed] for n in (1, 2))
        found = eet.compare(a, b, missing="failure")
        assert (found.verdict, "in 36% of" in found.sentence) == (verdict, failed == 120)


def test_a_study_in_which_every_run_fails_stops_early_and_has_no_verdict():
    found = eet.experiment(lambda seed: float("nan"), lambda seed: float("nan"))
    assert (found.verdict, found.n_a <= 20) == ("inconclusive", True)


def test_hypervolumes_of_0_give_no_verdict_where_igd_plus_does():
    def at(height):
        return lambda seed, problem: problem(np.full(30, height + random.random() / 99))

    study = eet.run(
        algorithms={"near": at(0.4), "far": at(0.9)},
        problems="pymoo:zdt1",
        budget=5,
        runs=20,
        measure=["hypervolume", "igd_plus"],
    )
    assert [x.comparisons[0].verdict for x in study.measures.values()] == ["inconclusive", "better"]
    frame = pd.DataFrame({"algorithm": [*"ab"] * 30, "HV": 0.0})
    assert eet.compare(frame).comparisons[0].verdict == "inconclusive"


def test_too_few_digits_are_seen_in_one_file_in_two_and_in_a_programs_output(tmp_path):
    ours = [repr(x) for x in RNG(0).normal(2304, 0.2, 30).tolist()]
    rows = [f"ours,{x}\npaper,2.30E+03\n" for x in ours]
    files = {"one.csv": "algorithm,value\n" + "".join(rows), "ours.txt": "\n".join(ours)}
    files |= {"paper.txt": "2.30E+03\n" * 30}
    write(tmp_path, files)
    one, *two = (tmp_path / name for name in files)
    printer = "import sys; print(sys.argv[1] % (2304 + int(sys.argv[2]) % 999 / 1e4))"
    programs = {x: {"command": ["{python}", "-Sc", printer, x, "{seed}"]} for x in ("%.9f", "%.2E")}
    for study in (eet.compare(one), eet.compare(two), eet.run(algorithms=programs, runs=12)):
        assert study.comparisons[0].verdict == "inconclusive"
        assert "too few digits" in study.comparisons[0].sentence
    assert eet.compare(one, tolerance=10).comparisons[0].verdict == "equivalent"


def test_digits_are_judged_for_each_algorithm_in_one_table():
    frame = pd.read_csv(public("cec2017/finals_d10.csv"))
    frame = frame.query("algorithm in ('LSHADE_SPACMA', 'jSO') and function == 27")
    a, b = (frame.query("algorithm == @x")["error"].to_numpy() for x in ("LSHADE_SPACMA", "jSO"))
    in_one = eet.compare(frame[["algorithm", "error"]], baseline="jSO").comparisons[0]
    assert [x.delta for x in (in_one, eet.compare(a, b))] == pytest.approx([-0.24] * 2, abs=0.01)


def suite(**by_algorithm):
    """Each algorithm is a function of a generator and the problem's number."""

    def generator(draw):
        return lambda seed, problem: draw(random.Random(seed), problem.n)

    return {name: generator(draw) for name, draw in by_algorithm.items()}


def overall(problems, algorithms, **keys):
    tables = {f"f{n}": {"params": {"n": n}} for n in range(problems)}
    return eet.run(algorithms=algorithms, problems=tables, question="overall", **keys)


def test_wins_and_losses_that_cancel_are_no_equivalence():
    algorithms = suite(
        a=lambda r, n: (1 + r.random()) * 1e4 ** (n % 2),
        b=lambda r, n: (1 + r.random()) * 1e4 ** (1 - n % 2),
    )
    study = overall(24, algorithms)
    (found,) = study.suite.overall
    assert len(found.differs_on) == 24
    assert found.verdict == "mixed"
    assert "a is ahead on f0, f2, f4, f6, f8, f10 and 6 more, and b is ahead on" in found.sentence
    assert "equivalent" not in found.sentence


def test_two_problems_that_only_one_solves_are_not_negligible():
    (found,) = overall(
        29, suite(a=lambda r, n: 0.0, b=lambda r, n: r.random() * (n < 2))
    ).suite.overall
    assert found.differs_on == ("f0", "f1") or found.verdict == "better"
    assert "negligible" not in found.sentence
    data = {x: {f"f{n}": [float(x == "b" and n < 2) * 7] * 51 for n in range(29)} for x in "ab"}
    assert eet.compare(data).suite.overall[0].differs_on == ("f0", "f1")


def test_equal_algorithms_are_still_called_equivalent():
    (found,) = overall(24, dict.fromkeys("ab", normal())).suite.overall
    assert "a is equivalent to b" in found.sentence


def test_the_overall_answer_has_the_size_of_the_gain_on_problems_of_any_scale():
    algorithms = suite(
        a=lambda r, n: 10.0**n * r.gauss(1, 1e-3), b=lambda r, n: 10.0**n * r.gauss(10, 0.01)
    )
    (found,) = overall(6, algorithms, runs=20).suite.overall
    assert "a's result is typically 0.10 times b's" in found.sentence


@pytest.mark.parametrize(
    ("own", "other", "kind", "gain"),
    [
        (lambda x: x / 2, lambda x: x, "ratio", 0.5),
        (lambda x: x, lambda x: x / 2, "ratio", 2),
        (lambda x: -x - 3, lambda x: -x, "difference", -3),
    ],
)
def test_the_gain_has_an_interval_that_holds_the_truth(own, other, kind, gain):
    draws = np.random.default_rng(0).lognormal(1, 0.3, (2, 4, 30))
    results = {
        name: {f"p{n}": change(row) for n, row in enumerate(rows)}
        for name, change, rows in zip("ab", (own, other), draws, strict=True)
    }
    found = eet.compare(results).suite.overall[0].basis.gain
    low, _, high = found.figures
    assert found.kind == kind
    assert low < gain < high < low + abs(gain) / 3


@pytest.mark.parametrize("spelling", SPELLINGS)
def test_sizes_of_one_function_are_one_family_however_they_are_spelt(spelling):
    names = {SPELLINGS[spelling](n, size): n for n in range(8) for size in (10, 30, 50, 100)}
    families = families_of(list(names))
    assert len(set(families.values())) == len({(n, families[x]) for x, n in names.items()}) == 8


@pytest.mark.parametrize(
    ("names", "families"),
    [
        ([f"F{n}" for n in (1, *range(3, 31))], 29),
        (["f1", "f6", "f21"], 3),
        ([f"zdt{n}" for n in (1, 2, 3, 4, 6)] + [f"dtlz{n}" for n in range(1, 8)], 12),
        ([f"sphere {n}" for n in (10, 20, 50)], 1),
        ([f"{x}_{n}" for x in ("sphere", "ackley") for n in (2, 3, 4)], 2),
        ([f"{size}_F{n}" for n in range(1, 9) for size in (10, 30)], 8),
        (["kroA100", "kroA200", "eil51", "eil76", "berlin52"], 3),
    ],
)
def test_numbers_that_count_functions_are_not_taken_for_sizes(names, families):
    assert len(set(families_of(names).values())) == families


def test_a_stated_family_wins_and_the_sentence_counts_them():
    problems = {f"p{n}": {"params": {"n": n}, "family": f"of {n % 3}"} for n in range(9)}
    study = eet.run(algorithms={"a": normal(), "b": normal(3)}, problems=problems, runs=5)
    (found,) = study.suite.overall
    assert (found.carries, "as 3 independent problems" in found.sentence) == (False, True)


def bold(study):
    table = next(results_tables(study._findings))
    return [[isinstance(x, Best) for x in row[1:]] for row in table.rows], table


def test_nothing_is_marked_best_that_is_not_shown_to_be():
    algorithms = {"a": normal(), "b": normal(3), "c": normal(6)}
    early = overall(8, algorithms)
    marks, table = bold(early)
    assert not np.any(marks)
    assert "mean rank" not in [row[0] for row in table.footer]
    assert "Mean ranks are left out, since they would rest on" in long_answer(early)
    data = {
        "a": {"clear": RNG(1).normal(0, 1, 20), "close": RNG(2).normal(0, 1, 20)},
        "b": {"clear": RNG(3).normal(3, 1, 20), "close": RNG(4).normal(0.1, 1, 20)},
    }
    assert bold(eet.compare(data))[0] == [[True, False], [False, False]]


def test_mean_ranks_that_contradict_the_overall_verdict_are_left_out():
    runs = np.arange(30.0)
    data = {"a": {f"f{n}": runs for n in range(9)}, "c": {f"f{n}": runs + 99 for n in range(9)}}
    data["b"] = {f"f{n}": runs + (50 if n < 4 else -0.5) for n in range(9)}
    study = eet.compare(data)
    assert study.suite.mean_ranks["b"] < study.suite.mean_ranks["a"]
    assert "would put b ahead of a, against the overall verdict" in long_answer(study)


def test_rounding_that_swallows_the_spread_is_seen_in_python_too():
    assert eet.compare([1.2] * 40, [1.2] * 40).verdict == "inconclusive"
    assert eet.compare([1.5] * 40, [1.5] * 40).verdict == "equivalent"
    assert eet.compare([1.2] * 40, 1.201 + np.arange(40) / 1e4).verdict == "better"


@pytest.mark.parametrize("sizes", [("10x10", "20x5", "30x30"), ("_small", "_medium", "_large")])
def test_sizes_in_two_numbers_or_in_words_make_no_new_function(sizes):
    names = [stem + size for stem in ("sphere", "levy") for size in sizes]
    assert len(set(families_of(names).values())) == 2


def test_a_crash_is_no_success_in_tables_as_in_verdicts():
    def solver(seed, problem, crashes):
        if crashes and seed % 4 == 0:
            raise RuntimeError
        return seed % 3

    algorithms = {x: {"use": solver, "params": {"crashes": x == "a"}} for x in "ab"}
    problems = {x: {"params": {"name": x}} for x in "pq"}
    study = eet.run(algorithms=algorithms, problems=problems, measure="success", target=1, runs=20)
    runs = study.runs()
    solved = runs[(runs.status == "ok") & (runs.seed % 3 < 2)].groupby(["problem", "algorithm"])
    rates = solved.size().unstack() / 20
    table = next(results_tables(study._findings, brief=True))
    assert [[float(x.split()[0]) for x in row[1:]] for row in table.rows] == rates.values.tolist()
    assert table.caption.startswith("Mean of the success")
    lead = (rates.a - rates.b).mean()
    assert study.suite.overall[0].delta == pytest.approx(lead)
    assert study.suite.improvement[0].probability == pytest.approx((1 + lead) / 2)


def test_one_value_a_problem_is_told_of_problems():
    sizes = {"a": 1, "b": 2}
    study = eet.compare({k: {f"sphere d{n}": x * n for n in range(2, 7)} for k, x in sizes.items()})
    (found,) = study.comparisons
    assert "on these 5 problems" in found.sentence
    assert "more problems would probably settle it" in found.sentence
    assert "more runs" not in str(study)


def test_a_table_of_batches_shows_the_runs_that_were_judged():
    early = RNG(0).random(10)
    runs = {"a": [*early, *(early + 9), *(early + 8)], "b": [*(early + 2)] * 3}
    study = eet.compare(runs, sequential=True, schedule="even", min_runs=10, max_runs=50)
    table = next(results_tables(study._findings, brief=True))
    assert [row[1] for row in table.rows] == ["10", "10"]
    assert float(table.rows[0][2]) == pytest.approx(np.median(early), abs=0.01)
    assert warned(study, "before 40 runs")


def test_a_winner_with_the_worse_mean_is_pointed_out():
    steady = 1 + RNG(0).random(40)
    runs = {"rash": [*(steady[:36] - 1), 50, 60, 70, 80], "steady": steady}
    study = eet.compare(runs, average="mean")
    assert study.comparisons[0].verdict == "better"
    assert warned(study, "rash wins more often than steady, but has the worse mean")
    assert not warned(eet.compare(runs), "worse mean")
    runs["rash"] = [*(steady[:39] - 1), eet.Censored(3)]
    assert not warned(eet.compare(runs, average="mean"), "worse mean")


def test_censored_runs_leave_the_mean_unknown():
    runs = {"a": [1, 2, 3, 4, eet.Censored(9)], "b": [5, 6, 7, 8, 8.5]}
    median, mean = (
        next(results_tables(eet.compare(runs, average=x)._findings, brief=True)).rows[0][2]
        for x in ("median", "mean")
    )
    assert (float(median), mean) == (3, "not reached in 1/5")
