"""A doubt is two readings, and the user is asked only if their verdicts differ."""

import re
import shlex

import numpy as np
import pandas as pd
import pytest

import eet_bench as eet
from eet_bench.api.comparing import compare_sources
from eet_bench.config.validation import Origin
from eet_bench.readers.options import ReadOptions
from tests.in_process import eet_here
from tests.readers.test_field_files import RANDOM, refusal, saved

LOW, HIGH = 10 + RANDOM[0], 12 + RANDOM[1]


def runs(name="value", a=LOW, b=HIGH, **more):
    numbered = {"algorithm": np.repeat(["A", "B"], 30), "run": [*range(30)] * 2}
    return pd.DataFrame(numbered | {name: np.r_[a, b]} | more)


def spoilt(values, times, by):
    return np.r_[[by] * times, values[times:]]


def verdict(*given, **keys):
    found = eet.compare(*given, **keys)
    return (found if given[1:] else found.comparisons[0]).verdict


def assumed(study):
    return [x["choice"] for x in study.to_dict()["trace"] if x["node"] == "input.doubt"]


@pytest.mark.parametrize(
    "name",
    [
        *("f1", "precision", "r2", "auroc", "psnr", "win_rate", "sharpe", "ndcg", "fitness"),
        *("score", "neg_reward", "1-accuracy", "cost saving", "solved", "objective"),
    ],
)
def test_a_direction_is_never_guessed(name):
    assert {"--minimize", "--maximize"} <= {*refusal(runs(name)).split()}
    assert [verdict(runs(name), maximize=x) for x in (False, True)] == ["better", "worse"]


@pytest.mark.parametrize(
    ("name", "expected"),
    [(x, "better") for x in ("value", "result", "final_error", "cost", "makespan", "runtime (s)")]
    + [(x, "worse") for x in ("accuracy", "hypervolume")],
)
def test_a_plain_name_needs_no_flag(name, expected):
    study = eet.compare(runs(name))
    assert (study.comparisons[0].verdict, assumed(study)) == (expected, [])


def test_either_of_0_and_1_may_be_success():
    a, b = spoilt(np.ones(30), 3, 0), spoilt(np.ones(30), 25, 0)
    assert "--maximize" in refusal(runs(a=a, b=b))
    with pytest.raises(eet.InputError, match="maximize=True"):
        eet.compare(a, b)
    assert verdict(a == 1, b == 1) == "better"


@pytest.mark.parametrize("form", ["file", "frame", "dict", "lists"])
def test_gaps_are_asked_about_if_the_verdict_depends_on_them(tmp_path, form):
    def given(gaps):
        a = spoilt(LOW, gaps, np.nan)
        path = saved(tmp_path, "a.csv", runs(a=a))
        forms = {"file": [path], "frame": [runs(a=a)], "dict": [{"A": a, "B": HIGH}]}
        return forms.get(form, [list(a), list(HIGH)])

    with pytest.raises(eet.InputError, match=r"--missing failure .* --missing drop"):
        eet.compare(*given(22))
    assert [verdict(*given(22), missing=x) for x in ("drop", "failure")] == ["better", "worse"]
    found = eet.compare(*given(1))
    found = found if form == "lists" else found.comparisons[0]
    assert (found.verdict, found.delta) == ("better", pytest.approx(28 / 30))


def test_the_line_on_what_was_read_names_the_reading_that_was_taken(tmp_path):
    path = saved(tmp_path, "a.csv", runs(a=spoilt(LOW, 1, np.nan)))
    assert "--missing failure" in eet_here("compare", path, cwd=tmp_path).stdout.split("\n")[0]


@pytest.mark.parametrize(
    ("name", "value"), [("time", 0), ("time", -1), ("cost", -9999), ("reward", 9999)]
)
def test_a_best_value_far_from_the_rest_may_be_a_crash(name, value):
    poor, good = (LOW, HIGH) if name == "reward" else (HIGH, LOW)
    table = runs(name, spoilt(poor, 24, value), good)
    assert f"--failed {value} " in refusal(table)
    assert [verdict(table, failed=x) for x in (value, "none")] == ["worse", "better"]
    assert assumed(eet.compare(runs(name, spoilt(poor, 2, value), good))) == [f"--failed {value}"]


@pytest.mark.parametrize(("name", "optimum"), [("error", 0), ("value", 0), ("cost", 9)])
def test_runs_that_reach_an_optimum_raise_no_doubt(name, optimum):
    study = eet.compare(runs(name, spoilt(HIGH, 24, optimum), LOW))
    assert (study.comparisons[0].verdict, assumed(study)) == ("better", [])


@pytest.mark.parametrize(
    ("column", "good", "bad"), [("legal", 1, 0), ("exit", 0, 139), ("outcome", "ok", "segv")]
)
def test_a_column_of_flags_is_asked_about_if_it_matters(column, good, bad):
    def table(marked):
        return runs("cost", **{column: [bad] * marked + [good] * (60 - marked)})

    assert f"--status {column}={good} " in refusal(table(24), value_column="cost")
    assert verdict(table(24), status=f"{column}={good}") == "worse"
    assert verdict(table(24), ignore_column=column) == "better"
    study = eet.compare(table(1))
    assert (study.comparisons[0].verdict, len(assumed(study))) == ("better", 1)


def test_two_doubts_that_matter_only_together():
    gaps, flags = spoilt(LOW, 6, np.nan), [1] * 24 + [0] * 6 + [1] * 30
    assert verdict(runs(a=gaps)) == verdict(runs(legal=flags)) == "better"
    assert "The verdict depends on it" in refusal(runs(a=gaps, legal=flags))


def test_the_choice_between_two_measures_is_the_users():
    table = runs("time", memory=np.r_[HIGH, LOW])
    assert "--value-column time, or --value-column memory" in refusal(table)
    assert [verdict(table, value_column=x) for x in ("time", "memory")] == ["better", "worse"]
    assert verdict(runs("time", exit_code=0)) == "better"


def test_a_frames_last_row_called_all_is_a_summary():
    table = runs().pivot_table("value", "run", "algorithm", margins=True)
    assert eet.read(table)["A"].tolist() == eet.read(table[["A", "B"]])["A"].tolist() == [*LOW]


def test_unnamed_rows_of_unlike_sizes_may_be_problems():
    sizes = np.random.default_rng(0).permutation(np.logspace(0, 6, 30))
    for table in (frame := pd.DataFrame({"A": 0.9 * sizes, "B": sizes})), frame.sort_values("A"):
        assert "--layout problems" in refusal(table)
        assert verdict(table, layout="problems") == "better"


def test_lists_of_unlike_sizes_may_be_paired():
    sizes = np.random.default_rng(0).permutation(np.logspace(0, 6, 30))
    for given in ([0.9 * sizes, sizes], [{"A": 0.9 * sizes, "B": sizes}]):
        with pytest.raises(eet.InputError, match="paired=True"):
            eet.compare(*given)
        assert verdict(*given, paired=True) == "better"


def test_one_stand_in_does_not_hide_another():
    table = runs("time", spoilt(spoilt(HIGH, 24, 0), 2, -1), LOW)
    assert "--failed -1,0 " in refusal(table)
    assert verdict(table, failed=[-1, 0]) == "worse"


def test_runs_that_left_no_row_are_gaps_but_a_shorter_series_is_not():
    table = runs()
    skipping = table[(table.algorithm == "B") | (table.run % 4 == 0)]
    assert "A lacks 22 values" in refusal(skipping)
    for paired in (False, True):
        assert verdict(skipping, missing="failure", paired=paired) == "worse"
    study = eet.compare(table[(table.algorithm == "B") | (table.run < 8)])
    assert (study.comparisons[0].verdict, assumed(study)) == ("better", [])


def test_a_remark_does_not_turn_errors_round(tmp_path):
    text = "A maximisation problem\n\n" + runs("error").to_csv(index=False)
    assert "--minimize" in refusal(saved(tmp_path, "a.csv", text))


@pytest.mark.parametrize(
    "bold", ["**GA**", "<b>GA</b>&nbsp;", "\x1b[1mGA\x1b[0m", r"\textbf{GA}", "ga"]
)
def test_two_spellings_may_be_one_algorithm(bold):
    table = runs().assign(algorithm=["GA"] * 25 + [bold] * 5 + ["DE"] * 30)
    assert "--rename" in refusal(table)
    assert len(eet.read(table, rename={bold: "GA"})["GA"]) == 30
    assert len(eet.read(table, rename={bold: bold}).algorithms) == 3


def test_one_refusal_names_all_the_flags_that_are_needed(tmp_path):
    path = saved(tmp_path, "a.csv", runs("fitness", time=np.r_[HIGH, LOW]))
    refused = eet_here("compare", path, cwd=tmp_path, status=2).stderr
    flags = " ".join(re.findall(r"Give (--\S+(?: fitness)?)", refused))
    assert "A is better" in eet_here("compare", path, *shlex.split(flags), cwd=tmp_path).stdout


def test_a_terminal_is_asked_only_what_matters(tmp_path):
    def ask(question):
        asked.append(question.node)
        return question.options[0]

    for gaps, nodes in ((1, ["input.maximize"]), (22, ["input.maximize", "input.missing"])):
        asked, table = [], runs("score", spoilt(LOW, gaps, np.nan))
        found = compare_sources([table], ReadOptions(), {}, Origin("test", tmp_path), ask=ask)
        assert (asked, found.comparisons[0].verdict) == (nodes, "worse" if gaps > 1 else "better")


def test_a_summary_asks_about_a_gap_that_decides_its_order():
    values = {"a": {"p": [1, np.nan, np.nan], "q": [2, 3]}, "b": {"p": [2, 2], "q": [3, 4]}}
    with pytest.raises(eet.InputError, match="--missing"):
        eet.summarize(values, kind="time")
    assert eet.summarize(values, kind="time", missing="drop").values == {"a": 3.5, "b": 5.5}
