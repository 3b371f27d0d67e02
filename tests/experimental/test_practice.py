"""Adding runs, trying variants and sharing seeds."""

import json
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy.special import ndtri

import eet_bench as eet
from benchmarks import practice
from eet_bench.config.policy import make_stopping
from eet_bench.config.schema import StoppingTable
from eet_bench.config.validation import Origin
from eet_bench.core.policy import Policy
from tests.in_process import eet_here
from tests.support import TWO_FUNCTIONS, normal, run_noting, stored_runs, warned, write

pytestmark = pytest.mark.usefixtures("no_reports")


def plan(**keys):
    return make_stopping(StoppingTable(**keys), Origin("", Path()))


@pytest.mark.parametrize("question", ["each", "overall"])
@pytest.mark.parametrize("limit", [10, 20, 30, 100, 500])
def test_a_longer_study_begins_exactly_as_a_shorter_one(question, limit):
    short, long = (plan(question=question, max_runs=n) for n in (limit, 1000))
    assert long.looks[: len(short.looks)] == short.looks
    for own, other in zip(short.tables(Policy()), long.tables(Policy()), strict=True):
        for look in range(len(short.looks)):
            assert own.nominal(look, 0.05) == pytest.approx(other.nominal(look, 0.05), rel=1e-4)


def test_the_boundaries_of_a_long_study_hold_alpha_on_random_walks():
    stopping = plan(question="overall", max_runs=400)
    looks, table = np.array(stopping.looks), stopping.tables(Policy())[0]
    steps = np.random.default_rng(0).normal(size=(200_000, len(looks)))
    z = (steps * np.sqrt(np.diff(looks, prepend=0))).cumsum(axis=1) / np.sqrt(looks)
    bounds = [-ndtri(table.nominal(look, 0.05) / 2) for look in range(len(looks))]
    crossed = (np.abs(z) > bounds).any(axis=1).mean()
    assert crossed == pytest.approx(0.05 * (1 - (2 / 400) ** 0.5), abs=0.0015)


def test_even_one_analysis_keeps_alpha_for_later_runs():
    study = eet.run(algorithms={"a": normal(), "b": normal(9)}, max_runs=6)
    assert study.comparisons[0].verdict == "inconclusive"
    assert warned(study, "not even a clean sweep")


def test_pocock_brings_the_schedule_that_went_with_it():
    assert plan(spending="pocock").looks == (8, 10, 12, 15, 19, 24, 30, 38, 48, 60, 72, 84, 100)
    assert plan(schedule=[10, 20]).spending_name == "pocock"


@pytest.fixture
def study(tmp_path):
    config = write(tmp_path, TWO_FUNCTIONS)

    def run(mean=None, **keys):
        if mean is not None:
            code = TWO_FUNCTIONS["code.py"].replace("gauss(0.0", f"gauss({mean}")
            write(tmp_path, {"code.py": code})
        return run_noting(config, tmp_path / "out", **keys)[0]

    return run


@pytest.mark.parametrize(
    ("before", "after", "standing"),
    [
        ({}, {}, "planned"),
        ({"max_runs": 10}, {"max_runs": 50}, "planned"),
        ({}, {"memory": 9}, "planned"),
        ({"max_runs": 10, "spending": "pocock"}, {"spending": "pocock"}, "exploratory"),
        ({"runs": 10}, {"runs": 20}, "exploratory"),
        ({}, {"mean": 0.1}, "exploratory"),
        ({}, {"measure": "seconds"}, "exploratory"),
        ({}, {"seed": 5}, "exploratory"),
        ({"problems": {"p": {}}}, {"problems": {"p": {}, "q": {}}}, "exploratory"),
        ({"problems": {"p": {}}}, {"problems": {"p": {"family": "f"}}}, "exploratory"),
    ],
)
def test_what_could_bias_a_study_makes_it_exploratory(tmp_path, study, before, after, standing):
    assert study(**before).standing == "planned"
    found = study(**after)
    assert found.standing == found.to_dict()["standing"] == standing
    assert eet.load(tmp_path / "out").standing == standing
    assert ("exploratory: 2 versions were tried" in str(found)) == (standing == "exploratory")
    assert bool(found.warnings) == (standing == "exploratory")


def test_a_confirmation_rests_on_new_seeds_alone(tmp_path, study):
    for mean in (0.0, 0.2, 0.0, -0.5):
        explored = study(mean)
    assert "3 versions were tried" in str(explored)
    used = {x["seed"] for x in stored_runs(tmp_path / "out")}
    confirmed = study(confirm=True)
    assert (confirmed.standing, confirmed.warnings) == ("confirmed", [])
    assert "after 3 versions had been tried" in str(confirmed)
    assert used.isdisjoint(confirmed.runs()["seed"])
    assert len(confirmed.runs()) == 2 * confirmed.comparisons[0].n_a
    assert confirmed.comparisons[0].n_a >= 2 * explored.comparisons[0].n_a
    assert study().to_dict() == eet.load(tmp_path / "out").to_dict() == confirmed.to_dict()


def test_an_edit_ends_a_confirmation(study, caplog):
    study(1.0, max_runs=12)
    second = study(max_runs=12, confirm=True)
    assert second.comparisons[0].n_a >= 10
    assert "no longer count" not in caplog.text
    assert study(max_runs=15).standing == "confirmed"
    assert study(0.9, max_runs=12).standing == "exploratory"
    assert "exploratory again" in caplog.text
    undone = study(1.0, max_runs=12)
    assert (undone.standing, undone.comparisons) == ("confirmed", second.comparisons)


def test_an_interrupted_confirmation_is_resumed_and_not_counted_twice(study):
    def interrupt(template):
        template.on("run_finished", lambda *_: stop and sys.exit())

    stop = False
    study(plugins=[interrupt])
    stop = True
    with pytest.raises(SystemExit):
        study(plugins=[interrupt], confirm=True)
    stop = False
    resumed = study(plugins=[interrupt], confirm=True)
    assert (resumed.standing, resumed._findings.policy.alpha) == ("confirmed", 0.05)


def test_a_confirmation_that_is_interrupted_at_its_reports_is_not_repeated(study, monkeypatch):
    def interrupt(*_, **__):
        raise KeyboardInterrupt

    study()
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):  # noqa: PT012
        patch.setattr("eet_bench.studies.stored.StoredStudy.publish", interrupt)
        study(confirm=True)
    assert study(confirm=True)._findings.policy.alpha == 0.05


def test_the_command_confirms_with_shards_and_verifies(tmp_path, monkeypatch):
    monkeypatch.undo()
    write(tmp_path, TWO_FUNCTIONS)
    eet_here("run", "study.toml", "-j", 1, cwd=tmp_path)
    for shard in ("1/2", "2/2"):
        eet_here("run", "study.toml", "--confirm", "--shard", shard, "-j", 1, cwd=tmp_path)
    done = eet_here("run", "study.toml", "--confirm", "--json", "-j", 1, cwd=tmp_path)
    assert json.loads(done.stdout)["standing"] == "confirmed"
    methods = " ".join((tmp_path / "results/study/methods.tex").read_text().split())
    assert "frozen and run on new seeds, and only those runs count." in methods
    eet_here("verify", "results/study", "-j", 1, cwd=tmp_path)
    assert (
        "--confirm"
        in eet_here("submit", "study.toml", "--confirm", "--dry-run", cwd=tmp_path).stdout
    )


def test_confirming_needs_a_folder():
    with pytest.raises(eet.InputError, match="Give out="):
        eet.experiment(normal(), normal(), confirm=True)


def test_a_variant_on_its_baselines_stream_is_not_better_unless_pairs_are_asked_for():
    assert [practice.on_one_stream(8, {}, seed) for seed in range(5)] == ["worse"] * 5
    keys = {"algorithms": {"a": practice._polished, "b": practice._baseline}, "runs": 24}
    paired = eet.run(**keys, problems={"p": {"instance": [*"012"]}}, paired=True)
    assert (
        "a is better than b on p, on these 3 instances, on the same seed:"
        in paired.comparisons[0].sentence
    )


def test_runs_of_one_seed_in_a_file_are_not_set_against_each_other():
    values = np.random.default_rng(0).normal(size=(6, 4, 2))
    rows = [
        (name, f"f{problem}", instance, seed + 10 * instance + 100 * problem, value - gain)
        for name, gain in (("a", 1e-7), ("b", 0))
        for (problem, instance, seed), value in np.ndenumerate(values)
    ]
    frame = pd.DataFrame(rows, columns=["algorithm", "problem", "instance", "seed", "value"])
    study = eet.compare(frame)
    assert {x.delta for x in (*study.comparisons, *study.suite.overall)} == {0}
    alone = eet.compare(frame[frame["seed"] % 10 == 0]).suite.overall[0]
    assert "better than b on these 6 problems, on the same seed" in alone.sentence


def test_a_seed_that_ties_the_problems_together_counts_once():
    """With one problem twelve times over, the interval cannot be narrower than on that problem."""
    a, b = np.random.default_rng(3).normal([[0], [0.2]], 1, (2, 30))
    rows = [
        (name, f"f{n}", seed + offset, value)
        for name, values, offset in (("a", a, 0), ("b", b, 1000))
        for n in range(12)
        for seed, value in enumerate(values)
    ]
    alone = eet.compare(a, b)
    for column in ("seed", "run"):
        frame = pd.DataFrame(rows, columns=["algorithm", "problem", column, "value"])
        (found,) = eet.compare(frame).suite.overall
        assert np.ptp(found.delta_ci) == pytest.approx(np.ptp(alone.delta_ci), rel=0.2)


@pytest.mark.slow
@pytest.mark.parametrize("how", ["across problems", "between algorithms"])
def test_files_with_shared_seeds_keep_the_level(how):
    assert (
        np.mean(
            [
                practice.file_with_shared_seeds(how, "seed", 30 if "across" in how else 3, n)
                for n in range(200)
            ]
        )
        <= 0.06
    )


def _shifted(seed, shift):
    return np.random.default_rng(seed).normal(shift)


def test_a_confirmation_counts_the_versions_before_it_apart_from_those_after(tmp_path, no_reports):
    def study(shift, **keys):
        new, old = ({"use": _shifted, "params": {"shift": x}} for x in (shift, 0))
        return eet.run(algorithms={"new": new, "old": old}, out=tmp_path, runs=4, **keys)

    study(-1)
    assert "after 2 versions had been tried" in str(study(-2, confirm=True))
    study(-3)
    text = " ".join(str(study(-2)).split())
    assert "after 2 versions had been tried" in text
    assert "1 further version came later" in text
    assert eet.compare(tmp_path).comparisons[0].n_a == 4  # It has no problems.
