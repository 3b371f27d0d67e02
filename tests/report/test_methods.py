"""Each claim of the methods section, against what the optimisers saw or the input held."""

import re
from collections import Counter

import numpy as np
import pandas as pd
import pytest

import eet_bench as eet
from eet_bench.report.blocks import Cite, Table
from eet_bench.report.document import full
from eet_bench.report.sections.methods import methods
from eet_bench.report.sections.opening import account_of
from tests.in_process import eet_here

pytestmark = pytest.mark.usefixtures("no_reports")
DE = {"use": "eet:de", "params": {"pop_size": 5}}
PAIR = {"new": {"use": "eet:de", "params": {"pop_size": 5, "F": 0.7}}, "old": DE}
TUNABLE = DE | {"space": {"F": {"float": [0.1, 1]}}}
TWO = {"s": "pymoo:sphere", "r": "pymoo:rastrigin"}


def methods_of(findings):
    account = account_of(findings)
    return methods(findings, account.methods(findings) if account else ()).paragraphs


def text_of(study):
    paragraphs = methods_of(study._findings)
    return "".join(f"[{x.key}]" if isinstance(x, Cite) else x for p in paragraphs for x in p)


def rows_of(study, table):
    blocks = full(study._findings, detailed=False)
    return next(x.rows for x in blocks if isinstance(x, Table) and x.name == table)


def test_a_suite_is_described_with_its_settings_instances_and_budget_rule(tmp_path):
    suite = {"use": "ioh:bbob", "functions": "1-2", "dimensions": [2, 3], "instances": "1-3"}
    study = eet.run(
        algorithms=PAIR,
        problems={"b": suite},
        budget={"per_variable": 10},
        runs=3,
        seed=7,
        out=tmp_path,
        n_jobs=1,
        report={"names": {"new": "DE-X"}},
    )
    text = text_of(study)
    for claim in (
        "DE-X was eet-bench's differential evolution",
        "with pop_size = 5 and F = 0.7. ",
        "Other settings were the defaults",
        "4 problems: functions 1-2 of ioh's BBOB suite[ioh:bbob] in 2 and 3 dimensions",
        "with 3 instances each",
        "a budget of 10 objective evaluations for each variable",
        "The study's seed was 7",
        "by error to the optimum. Lower values were better. Errors of at most 1e-08 counted as 0.",
        "Runs were compared within each instance",
        "rested on 3 runs of each algorithm on each problem, analysed once",
        "Alpha held over all 4 comparisons",
    ):
        assert claim in text
    assert "ioh 0." in text
    assert not re.search("pymoo|optuna|spending|later change", text)


def test_the_stated_runs_and_failures_are_those_that_the_optimisers_made():
    calls, failures = Counter(), Counter()

    def optimiser(name, mean):
        def run(seed):
            calls[name] += 1
            if name == "a" and seed % 5 == 0:
                failures[name] += 1
                return float("nan")
            return np.random.default_rng(seed).normal(mean)

        return run

    algorithms = {"a": optimiser("a", 0), "b": optimiser("b", 3)}
    text = text_of(eet.run(algorithms=algorithms, maximize=True, max_runs=60, n_jobs=1))
    assert calls["a"] == calls["b"] < 60
    assert f"rested on {calls['a']} runs of each algorithm." in text
    assert f"Failed runs ranked last: {failures['a']} of {calls['a']} of a." in text
    assert (
        "at 8 to 60 runs of each algorithm, and alpha was shared by an open-ended spending function"
        in text
    )
    assert "Higher values were better" in text
    assert "Holm" not in text


def test_unlike_budgets_measures_and_limits_are_each_named():
    problems = {
        "c": {"use": "cec:2022", "functions": [1, 2], "dimensions": 10, "budget": 20},
        "s": {"use": "pymoo:sphere", "shift": True, "params": {"n_var": 4}, "budget": 15},
    }
    algorithms = {"new": PAIR["new"] | {"ablate": True}, "old": DE}
    keys = {"baseline": "old", "question": "overall", "max_runs": 4, "n_jobs": 1}
    text = text_of(eet.run(algorithms=algorithms, problems=problems, memory=3, **keys))
    for claim in (
        "functions 1, 2 of the CEC 2022 suite[cec:2022] in 10 dimensions; ",
        "s (pymoo:sphere) in 4 dimensions, shifted.",
        "20 objective evaluations on the problems of c; 15 objective evaluations on s.",
        "more than 3 GB of memory",
        "compared by error to the optimum.",
        "A pair stopped at an overall verdict",
        "Each problem's delta is an estimate, with no verdict.",
        "new was compared with copies that each had one setting put back (F)",
    ):
        assert claim in text
    assert "called better or worse" not in text


def test_a_chosen_test_a_target_and_later_changes_are_owned_up_to(tmp_path):
    keys = {"algorithms": PAIR, "problems": {"s": "pymoo:sphere"}, "budget": 20, "runs": 5}
    keys |= {"out": tmp_path, "n_jobs": 1}
    text = text_of(eet.run(**keys, test="welch_t"))
    assert "The test was chosen by the authors: Welch" in text
    assert "Assumptions were checked by Shapiro-Wilk" in text
    assert "Nothing that could bias the study was changed" in text
    text = text_of(eet.run(**keys, measure="success", target=0.5, cutoff=10))
    assert "as it stood after 10 evaluations. Higher values were better. The target was 0.5" in text
    assert not re.search("Fisher|Shapiro", text)  # They decided nothing.
    assert "The study was exploratory: 2 versions were tried" in text
    assert "measure was changed" not in text
    details = str(eet.load(tmp_path).trace)
    assert "measure was changed from its default to success after 10 runs" in details


def test_a_tuning_says_who_was_tuned_and_what_each_stage_rests_on(tmp_path):
    keys = {"out": tmp_path, "trials": 3, "repeats": 2, "samples": 0, "runs": 4, "sampler": "tpe"}
    keys |= {"n_jobs": 1, "report": {"names": {"new": "DE-X", "r": "Rastrigin"}}}
    study = eet.tune(algorithms={"new": TUNABLE, "old": DE}, problems=TWO, budget=15, **keys)
    text, tuned = text_of(study), next(x for x in study.comparisons if x.stage == "tuned")
    for claim in (
        "optuna ",
        "Settings of DE-X (F) were proposed by Optuna[optuna] with the TPE sampler.",
        "was tuned 2 times. A tuning had 3 trials",
        f"After tuning, a comparison rested on {tuned.n_a} fresh runs of each side",
        "The comparisons before tuning rested on 4 runs",
        "The overall verdict before tuning",
    ):
        assert claim in text
    assert ["DE-X", "Rastrigin"] in [row[:2] for row in rows_of(study, "tuning-results")]


def test_a_design_gives_the_operator_that_won_and_not_its_placeholder():
    keys = {"baseline": "de", "holdout": ["s"], "candidates": 4, "runs": 4, "n_jobs": 1}
    keys["report"] = {"names": {"r": "Rastrigin"}}
    study = eet.design(algorithms={"de": TUNABLE}, problems=TWO, budget=15, **keys)
    text = text_of(study)
    assert f"mutation.tree = {study.to_dict()['design']['formula']}. " in text
    assert "fresh seeds on s, which neither saw" in text
    assert [row[0] for row in rows_of(study, "design-gap")] == ["Rastrigin", "s"]


@pytest.mark.parametrize(
    ("first_column", "claim"),
    [
        ({}, "Missing values were left out. The comparison rested on 11 to 12 runs of each"),
        (
            {"problem": [f"F{i}" for i in range(12)]},
            "rested on one value of each algorithm on each of 11 problems",
        ),
    ],
)
def test_existing_results_are_not_said_to_have_been_run(tmp_path, monkeypatch, first_column, claim):
    written = []
    monkeypatch.setattr(
        "eet_bench.report.files.report_files",
        lambda findings, *_: written.append(str(methods_of(findings))) or {},
    )
    table = pd.DataFrame(first_column | {"A": [None, *range(11)], "B": np.arange(12) + 0.5})
    table.to_csv(tmp_path / "x.csv", index=False)
    eet_here(
        "compare", "x.csv", "--missing", "drop", "--layout", "columns", "--out", "out", cwd=tmp_path
    )
    text = written[0].replace("', '", "")
    assert "results that already existed" in text
    assert claim in text
    assert not re.search("budget|seed|in pairs", text)
