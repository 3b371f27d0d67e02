"""Races and grids, on results whose truth is known."""

import json
import random

import numpy as np
import pandas as pd
import pytest

import eet_bench as eet
from benchmarks.races import Field, effects_found, race
from eet_bench.report.wording.verdicts import best_sentence
from tests.in_process import eet_here
from tests.support import outcomes, run_noting, warned, write

CODE = """
    import random

    def toy(seed, level=0.0, idle=0, bonus=0):
        return random.gauss(level - 2 * (bonus and level > 0.5), 1)
"""
CONFIG = """
    [algorithms]
    good = { use = "code.py:toy" }
    fair = { use = "code.py:toy", params.level = 0.3 }
    poor = { use = "code.py:toy", params.level = 3 }
    [problems]
    p = { params.n = 1 }
    q = { params.n = 2 }
    r = { params.n = 3 }
    s = { params.n = 4 }
    [experiment]
    question = "best"
"""
GRID = (
    CONFIG.replace("fair", "#")
    .replace("poor", "#")
    .replace(
        '"code.py:toy" }',
        '"code.py:toy", grid = { level = [0, 2], idle = [1, 2, 3], bonus = [false, true] } }',
    )
)


@pytest.fixture
def config(tmp_path):
    return write(tmp_path, {"race.toml": CONFIG, "code.py": CODE})


@pytest.mark.slow
def test_an_unbeaten_algorithm_is_seldom_dropped_and_a_trailing_one_seldom_named():
    equal = [race(Field(3, 2, 0).draw(seed), max_runs=12) for seed in range(250)]
    assert 0 < sum("0" not in x.remaining for x in equal) <= 12
    behind = [race(Field(3, 1, 1.001).draw(seed)) for seed in range(150)]
    assert sum(x.winner not in ("0", None) for x in behind) <= 7
    assert sum(x.winner == "0" for x in behind) >= 140


def test_wins_in_a_circle_have_no_winner():
    """Lower wins: a beats c, c beats b, and b beats a, each by a delta of 0.2 or more."""
    rng, faces = np.random.default_rng(1), {"a": [3, 3, 3, 6, 6], "b": [2, 2, 5, 5, 5], "c": [4]}
    found = race({name: rng.choice(own, (8, 100)).astype(float) for name, own in faces.items()})
    assert (found.winner, found.remaining) == (None, ())
    assert "form a cycle" in best_sentence(found)


def test_a_circle_of_unequal_wins_has_no_sole_best():
    faces = {"a": [3, 3, 3, 3, 3, 6], "b": [2, 2, 2, 5, 5, 5], "c": [1, 4, 4, 4, 4, 4]}
    for rng in map(np.random.default_rng, range(12)):
        found = race({name: rng.choice(own, (8, 100)).astype(float) for name, own in faces.items()})
        assert found.remaining != (found.winner,)


def test_algorithms_that_always_fail_alike_have_no_winner():
    found = race({name: np.full((2, 100), np.nan) for name in "ab"})
    assert found.winner is None
    assert "in 100% of run-to-run comparisons both runs failed" in best_sentence(found)


@pytest.mark.usefixtures("no_reports")
def test_a_grid_on_the_same_seeds_finds_a_small_sure_effect(config):
    toy = {"use": "code.py:toy", "grid": {"level": np.array([0, 0.01]), "idle": [1, 2]}}
    study = eet.run(config, algorithms={"toy": toy}, paired=True)
    assert [x.parameters for x in study.effects if x.detected] == [("level",)]


@pytest.mark.usefixtures("no_reports")
def test_losers_stop_and_a_later_entrant_reuses_the_runs(config, tmp_path):
    study, made = run_noting(config, tmp_path / "out")
    best = json.loads((tmp_path / "out/result.json").read_text())["best"]
    assert (best["winner"], best["remaining"][0]) == ("good", "good")
    assert made.count("poor") <= 4 * 4 < made.count("good")
    assert {x.algorithm: 4 * x.runs for x in study.best.entrants} == {
        x: made.count(x) for x in made
    }
    assert all(x.estimate_only for x in study.comparisons)
    assert run_noting(config, tmp_path / "out")[1] == []
    entry = 'late = { use = "code.py:toy", params.level = -3 }\n[problems]'
    config.write_text(config.read_text().replace("[problems]", entry))
    study, made = run_noting(config, tmp_path / "out")
    assert (study.best.winner, set(made)) == ("late", {"late"})
    confirmed = eet.run(config, out=tmp_path / "out", confirm=True)
    assert (confirmed.standing, confirmed.best.winner) == ("confirmed", "late")


@pytest.mark.usefixtures("no_reports")
def test_shards_status_and_batches_run_the_same_race(config, tmp_path):
    whole = eet.run(config, out=tmp_path / "whole")
    for words in (["--shard", "1/2"], ["--shard", "2/2"], []):
        eet_here("run", config, "--out", "parts", *words, cwd=tmp_path)
    assert outcomes(tmp_path / "parts") == outcomes(tmp_path / "whole")
    status = json.loads(eet_here("status", "parts", "--json", cwd=tmp_path).stdout)
    assert {x["a"]: x["verdict"] for x in status["comparisons"]}["poor"] == "lost"
    runs = whole.runs()[["algorithm", "problem", "run", "value"]]
    have = runs[runs["run"] <= 2]
    while more := (found := eet.compare(have, question="best", sequential=True)).next_runs:
        for x in more:
            own = runs.drop(have.index).query("algorithm == @x.algorithm and problem == @x.problem")
            have = pd.concat([have, own.head(x.add)]).sort_index()
    assert (len(have), found.best) == (len(runs), whole.best)
    assert eet.compare(runs, question="best").best.winner == "good"


def test_check_foretells_the_cost(config, tmp_path):
    told = json.loads(eet_here("check", config, "--json", cwd=tmp_path).stdout)["race"]
    (row,) = (x for x in told if x["lead"] == 0.33)
    rng, shift = np.random.default_rng(0), np.array([0, 0.603, 0.603])[:, None, None]
    races = [
        race(dict(zip("abc", rng.normal(shift, 1, (3, 4, 100)), strict=True))) for _ in range(40)
    ]
    assert row["mean_runs"] == pytest.approx(
        np.mean([x.runs for r in races for x in r.entrants]), rel=0.2
    )


def pacer(seed, problem, start, end):
    noise = random.Random(seed).random()
    for step in range(100):
        problem([(start if step < 60 else end) + noise])


@pytest.mark.usefixtures("no_reports")
def test_an_early_loser_may_lead_at_a_small_budget():
    paces = {"sprinter": (5, 5), "stayer": (9, 1), "idler": (9, 9)}
    study = eet.run(
        algorithms={
            k: {"use": pacer, "params": {"start": a, "end": b}} for k, (a, b) in paces.items()
        },
        problems={x: {"use": sum, "bounds": [0, 10], "n_var": 1} for x in "pqrs"},
        budget=100,
        question="best",
    )
    assert study.best.remaining == ("stayer",)
    assert {tuple(x["remaining"]) for x in study.to_dict()["best_by_budget"]} == {("sprinter",)}


def test_an_idle_parameter_is_seldom_claimed_and_real_effects_are_found():
    found = [effects_found(8, seed) for seed in range(100)]
    assert sum(any("idle" in x for x in own) for own in found) <= 5
    assert sum({("main",), ("a", "b")} <= own for own in found) >= 95


@pytest.mark.usefixtures("no_reports")
@pytest.mark.parametrize("question", ["best", "overall", "each"])
def test_a_grid_works_with_every_question_and_opens_again(question, tmp_path):
    config = write(tmp_path, {"grid.toml": GRID, "code.py": CODE})
    runs = (
        {"max_runs": 12}
        if question == "best"
        else {"runs": 6, "baseline": "good[level=0,idle=1,bonus=false]"}
    )
    study = eet.run(config, out=tmp_path / "out", question=question, **runs)
    detected = {x.parameters for x in study.effects if x.detected}
    assert detected == {("level",), ("bonus",), ("level", "bonus")}
    assert not [x for x in study.best.remaining if "level=2" in x and "bonus=false" in x]
    assert eet.load(tmp_path / "out").to_dict() == study.to_dict()
    assert "the interaction of level and bonus explains" in str(study)


@pytest.mark.slow
def test_a_grids_report_has_its_tables_and_figures(tmp_path):
    config = write(tmp_path, {"grid.toml": GRID, "code.py": CODE})
    study = eet.run(config, out=tmp_path / "out", max_runs=4, measure=["value", "seconds"])
    files = {path.name for path in (tmp_path / "out").glob("*/*")}
    assert {
        "race.pdf",
        "effects.pdf",
        "grid.pdf",
        "best.tex",
        "effects.csv",
        "best-seconds.csv",
    } <= files
    assert [len(study.plot(x).axes) for x in ("race", "effects", "grid")] == [1, 3, 3]
    assert "each combination of level (0, 2), idle" in (tmp_path / "out/methods.tex").read_text()


@pytest.mark.parametrize(
    ("grid", "words"),
    [
        ({f"p{n}": list(range(10)) for n in range(9)}, "1,000,000,000 combinations"),
        ({"level": 3}, "goes under params"),
        ({"level": [1, 1]}, "twice"),
        ({"levle": [1, 2]}, "Did you mean 'level'"),
    ],
)
def test_a_bad_grid_is_refused(grid, words, config):
    with pytest.raises(eet.InputError, match=words):
        eet.run(config, algorithms={"toy": {"use": "code.py:toy", "grid": grid}})


def test_a_tuning_is_no_race_and_a_race_shares_alpha_its_own_way(config):
    with pytest.raises(eet.InputError, match="is for `eet run`"):
        eet.tune(config)
    assert warned(eet.run(config, correction="fdr", max_runs=3), "no effect in a race")
