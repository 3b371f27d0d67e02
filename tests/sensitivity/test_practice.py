"""One tuning, as a practitioner wants it: its default, its cost, and its progress."""

import random
import tomllib

import pytest

import eet_bench as eet
from benchmarks.landscapes import UNIT, bowl, tunable
from eet_bench.execution.driver import UnfinishedError
from eet_bench.model.procedures import Shard
from eet_bench.studies.session import Session
from eet_bench.studies.stored import StoredStudy
from tests.support import run_noting, stage, stored_runs, warned, watching, write

pytestmark = pytest.mark.usefixtures("no_reports")
PLAIN = {"repeats": 1, "samples": 0, "sampler": "qmc", "trials": 10}
FILES = {
    "study.toml": """
        [algorithms.a]
        use = "code.py:solver"
        params = { mode = "slow", depth = 3, x = 0.9 }
        space.mode = { choice = ["slow", "fast"] }
        space.depth = { int = [1, 9], when.mode = "slow" }
        space.x = { float = [0, 1] }
        [tuning]
        trials = 10
        repeats = 2
        samples = 0
        sampler = "qmc"
    """,
    "code.py": """
        import random

        def solver(seed, mode, x, depth=None):
            assert (depth is None) == (mode == "fast")
            return random.gauss(x + 5 * (mode == "slow"), 0.1)
    """,
}


def test_a_plain_tuning_reports_its_gain_and_claims_nothing_about_tunings():
    runs, algorithms = [], {"a": tunable(bowl, x=0.9), "b": tunable(bowl, x=1)}
    study = eet.tune(algorithms=algorithms, runs=4, plugins=watching(runs), **PLAIN)
    assert len(runs) == 2 * (4 + 10 * 5 + 2 * 10)
    assert [x.verdict for x in stage(study, "gain")] == ["better"] * 2
    assert [(x.verdict, x.estimate_only) for x in stage(study, "tuned")] == [("inconclusive", True)]
    assert f"found x = {study.tuning['a'].best_params['x']}" in study.conclusions[0]
    assert "One tuning cannot show how a and b compare" in study.conclusions[2]


def test_a_default_that_no_search_would_find_is_kept():
    def solver(seed, x):
        return random.gauss(0 if x == 7 else 3)

    study = eet.tune(
        algorithms={"a": tunable(solver, x=7)}, **PLAIN | {"sampler": "tpe", "trials": 15}
    )
    found = study.tuning["a"]
    assert (found.best_params, found.default_won) == ({"x": 7}, True)
    assert found.to_optuna().best_params == {"x": 7}
    assert study.conclusions == ["One tuning of a found nothing better than its default."]


def test_starting_settings_come_first_and_are_completed_by_the_default():
    def solver(seed, x, y):
        return random.gauss(0 if x == 0.123 else 3)

    algorithm = tunable(solver, x=0.5, y=0.25) | {"start": [{"x": 0.123}]}
    study = eet.tune(algorithms={"a": algorithm}, **PLAIN)
    assert study.tuning["a"].best_params == {"x": 0.123, "y": 0.25}
    with pytest.raises(eet.InputError, match=r"start 1: x cannot be 2\.\n.*0 to 1"):
        eet.tune(algorithms={"a": algorithm | {"start": [{"x": 2}]}})


def test_an_operator_of_the_default_is_known_by_its_choice():
    algorithm = {
        "use": "pymoo:GA",
        "params": {"mutation": {"use": "pymoo:PM", "eta": 7}},
        "space": {
            "mutation": {"choice": [{"use": "pymoo:PM"}, {"use": "pymoo:GM"}]},
            "mutation.eta": {"float": [1, 30], "when": {"mutation": "pymoo:PM"}},
            "pop_size": {"int": [10, 200]},
        },
        "start": [{"pop_size": 12}],
    }
    keys = {"algorithms": {"a": algorithm}, "problems": ["pymoo:sphere"], "budget": 20}
    (found,) = Session.prepare("tune", None, keys).plan.tunables
    assert found.default == {"mutation": "pymoo:PM", "mutation.eta": 7, "pop_size": 100}
    assert found.starts == [found.default | {"pop_size": 12}]


@pytest.mark.parametrize("sampler", ["model", "tpe"])
def test_dependent_ranges_and_ordered_choices(sampler):
    def solver(seed, size, elite, level):
        assert 1 <= elite <= size // 2
        return abs(elite - 0.4 * size) + "abcdefgh".index(level) + random.random()

    space = {
        "size": {"int": [1, 60]},
        "elite": {"int": [1, "size / 2"]},
        "level": {"choice": list("abcdefgh"), "ordered": True},
    }
    algorithm = {"use": solver, "params": {"size": 50, "elite": 1, "level": "h"}, "space": space}
    found = eet.tune(algorithms={"a": algorithm}, **PLAIN | {"sampler": sampler, "trials": 25})
    assert not warned(found.tuning["a"], "failed")
    assert found.tuning["a"].tuned < 4
    assert found.tuning["a"].to_optuna().best_params == found.tuning["a"].best_params


@pytest.mark.parametrize(("trials", "runs"), [(4, 2 * (20 + 20)), (400, 110)])
def test_if_every_run_fails_the_study_stops_with_the_first_error(trials, runs):
    made, keys = [], PLAIN | {"trials": trials, "repeats": 2 if trials == 4 else 1}
    with pytest.raises(eet.StudyError, match=r"(?s)runs of 'a' failed.*ZeroDivisionError"):
        eet.tune(
            algorithms={"a": tunable(lambda seed, x: 1 / 0, x=0)}, plugins=watching(made), **keys
        )
    assert len(made) <= runs


def test_an_inactive_parameter_stays_out_unless_it_is_required(tmp_path):
    config = write(tmp_path, FILES)
    assert not eet.tune(config, out=tmp_path / "out").tuning["a"].warnings

    def params():
        return tomllib.loads((tmp_path / "out/tuned.toml").read_text())["algorithms"]["a"]["params"]

    assert (params()["mode"], "depth" in params()) == ("fast", False)
    (again,) = eet.run(tmp_path / "out/tuned.toml").comparisons
    assert (again.a, again.verdict, again.b) == ("a", "better", "a_default")
    write(
        tmp_path,
        {"code.py": FILES["code.py"].replace("depth=None", "depth").replace("assert", "#")},
    )
    eet.tune(config, out=tmp_path / "out")
    assert (params()["mode"], params()["depth"]) == ("fast", 3)


def test_more_repeats_and_trials_reuse_what_is_stored_and_are_recorded(tmp_path):
    config, out, one = write(tmp_path, FILES), tmp_path / "out", 10 * 5 + 2 * 10
    assert len(run_noting(config, out, "tune")[1]) == 2 * one
    study, made = run_noting(config, out, "tune", repeats=3)
    assert len(made) == one
    assert warned(study, "tuning.repeats was changed from 2 to 3")
    longer, made = run_noting(config, out, "tune", repeats=3, trials=15)
    assert len(made) < 3 * (15 * 5 - 10 * 2)
    assert longer.tuning["a"].winners == eet.tune(config, repeats=3, trials=15).tuning["a"].winners


def test_shards_make_whole_tunings_and_status_shows_each(tmp_path):
    config, out = write(tmp_path, FILES), tmp_path / "out"
    Session.prepare("tune", config, {}).carry_out_shard(Shard(1, 2), out, 1)
    stored = StoredStudy.open(out)
    with pytest.raises(UnfinishedError):
        stored.replay()
    first, second = stored.plan.progress()
    assert (first.state, first.trials, first.best["mode"]) == ("finished", 10, "fast")
    assert (second.state, second.trials, second.best) == ("searching", 0, None)
    Session.prepare("tune", config, {}).carry_out_shard(Shard(2, 2), out, 1)
    study, made = run_noting(config, out, "tune")
    assert (made, study.tuning) == ([], eet.tune(config).tuning)


def test_shards_make_the_landscapes_first_runs_and_none_to_spare(tmp_path):
    config, out, keys, runs = write(tmp_path, FILES), tmp_path / "out", {"samples": 8}, []
    for index in (1, 2):
        Session.prepare("tune", config, keys).carry_out_shard(Shard(index, 2), out, 1)
    assert sum(x["stage"].startswith("sample") for x in stored_runs(out)) == 8 * 4
    alone = eet.tune(config, plugins=watching(runs), **keys)
    assert eet.tune(config, out=out, **keys).tuning == alone.tuning
    assert len(stored_runs(out)) == len(runs)


@pytest.mark.parametrize(
    ("choices", "best"), [([[2], [4, 4], {"k": 1}], [4, 4]), ([1, True], True), ([False, 0], 0)]
)
def test_a_choice_comes_back_as_it_was_given(tmp_path, choices, best):
    def solver(seed, shape, x=None):
        assert (x is not None) == (repr(shape) == repr(best))
        return random.gauss(0 if x is not None else 9)

    space = {"shape": {"choice": choices}, "x": UNIT | {"when": {"shape": [best]}}}
    algorithm = {"use": solver, "params": {"shape": choices[0]}, "space": space}
    eet.tune(algorithms={"a": algorithm}, out=tmp_path, **PLAIN | {"trials": 4, "samples": 16})
    tuned = eet.load(tmp_path).tuning["a"]
    shapes = tuned.best_params["shape"], tuned.winners[0]["shape"], *tuned.good_ranges["shape"]
    assert list(map(repr, shapes)) == [repr(best)] * 3
    assert not warned(tuned, "failed")
