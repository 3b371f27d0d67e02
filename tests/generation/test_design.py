import json
import runpy
import tomllib

import pytest

import eet_bench as eet
from benchmarks.designing import all_equal
from eet_bench.model.runs import RunSpec
from eet_bench.studies.session import Session
from eet_bench.studies.stored import StoredStudy
from tests.support import eet_command, outcomes, stored_runs, warned, write

pytestmark = pytest.mark.usefixtures("no_reports")

STUDY = """
    budget = 200
    [algorithms.base]
    use = "eet:de"
    params.pop_size = 10
    [problems]
    seen = { use = "pymoo:sphere", params.n_var = 4 }
    unseen = { use = "pymoo:ackley", params.n_var = 4 }
    [experiment]
    max_runs = 20
    [tuning]
    sampler = "qmc"
    [design]
    holdout = ["unseen"]
    candidates = 12
    batch = 4
"""
GOOD = ["move", "top", ["scale", 0.9, ["difference", "random", "random"]]]
OVERFLOWS = ["move", "best", ["scale", ["times", 1e300, 1e300], "gauss"]]


@pytest.fixture
def config(tmp_path):
    return write(tmp_path, {"study.toml": STUDY})


def proposing(*trees):
    class Listed:
        told = ()

        def __init__(self, grammar, rng):
            self.left = iter(trees * 100)

        def ask(self, count):
            return [next(self.left) for _ in range(count)]

        def tell(self, expressions, scores):
            Listed.told = list(zip(expressions, scores, strict=True))

    return Listed


@pytest.mark.parametrize("host", ["eet:de", "eet:ga"])
def test_the_search_is_fair_and_designed_py_repeats_its_runs(tmp_path, host):
    config, out = write(tmp_path, {"s.toml": STUDY.replace("eet:de", host)}), tmp_path / "out"
    found, runs = eet.design(config, out=out).design, stored_runs(out)
    searched = [x for x in runs if x["stage"].startswith("search")]
    assert {x["problem"] for x in searched} == {"seen"}
    for name, stage in (("designed", "search"), ("base", "tuning")):
        assert sum(x["algorithm"] == name for x in searched) == found.cost[stage].runs == 12 * 4
    assert (found.cost["total"].runs, found.cost["total"].evaluations) == (
        len(runs),
        sum(x["evaluations"] for x in runs),
    )
    judged = [x for x in runs if x["stage"] in ("", "training")]
    assert not {x["seed"] for x in judged} & {x["seed"] for x in searched}
    tables = tomllib.loads((out / "designed.toml").read_text())["algorithms"]
    assert tables["designed"]["params"]["mutation"]["tree"] == found.to_dict()["expression"]
    tables["designed"]["params"]["mutation"] = {"use": "out/designed.py:mutate"}
    code = Session.prepare("run", out / "designed.toml", {"algorithms": tables}).code
    for run in judged:
        again = code.execute(
            RunSpec(**{key: run[key] for key in ("algorithm", "problem", "run", "seed")})
        )
        assert [list(point) for point in again.trace] == run["trace"]
    mutate = runpy.run_path(str(out / "designed.py"))["mutate"]
    elsewhere = {"use": "pymoo:GA", "params": {"pop_size": 20, "mutation": mutate}}
    study = eet.run(
        algorithms={"a": elsewhere, "b": "eet:random"}, problems=["pymoo:sphere"], budget=60, runs=2
    )
    assert not warned(study.comparisons[0], "failure")


@pytest.mark.slow
def test_it_resumes_and_repeats_exactly_with_any_workers(config, tmp_path):
    whole = eet.design(
        config, out=tmp_path / "whole", candidates=80, runs_per_candidate=2
    ).to_dict()

    made = []

    def interrupt(template):
        def count(spec, result):
            made.append(spec)
            if len(made) == 290:
                raise KeyboardInterrupt

        return template.on("run_finished", count)

    keys = {
        "out": tmp_path / "cut",
        "candidates": 80,
        "runs_per_candidate": 2,
        "plugins": [interrupt],
    }
    with pytest.raises(KeyboardInterrupt):
        eet.design(config, **keys)
    assert (
        eet.design(config, n_jobs=2, **keys).to_dict()
        == whole
        == eet.load(tmp_path / "whole").to_dict()
    )
    assert outcomes(tmp_path / "cut") == outcomes(tmp_path / "whole")


def test_a_users_proposer_is_told_the_scores_and_an_overflow_loses(config):
    proposer = proposing(OVERFLOWS, "current", GOOD)
    found = eet.design(config, proposer=proposer).design
    assert (found.formula, found.failed_candidates) == ("top + 0.9 * (random1 - random2)", 4)
    (_, overflowed), (idle, idled), (_, good) = proposer.told[:3]
    assert (idle, len(proposer.told)) == ("current", 8)
    assert good < idled < overflowed


@pytest.mark.parametrize("tree", ["current", OVERFLOWS])
def test_it_says_plainly_that_nothing_better_was_found(config, tree):
    study = eet.design(config, proposer=proposing(tree))
    assert (study.design.improved, study.comparisons[0].verdict) == (False, "worse")
    assert repr(study).startswith("Nothing better was found")
    assert study.design.conclusion.endswith("It is worse on unseen.")


def test_an_operator_gets_no_credit_for_settings_that_the_baselines_space_lacks(config):
    own = ["move", "random", ["scale", 0.5, ["difference", "random", "random"]]]
    study = eet.design(
        config, proposer=proposing(own), space={"base": {"pop_size": {"int": [150, 200]}}}
    )
    assert (study.design.baseline_params, study.design.improved) == ({}, False)
    assert "kept its own settings" in repr(study)


def test_a_second_search_is_recorded_and_opens_without_its_proposer(config, tmp_path):
    out = tmp_path / "out"
    first = eet.design(config, out=out)
    second = eet.design(
        config, out=out, proposer=proposing(GOOD), space={"base": {"F": {"float": [0.4, 1]}}}
    )
    assert first.design.formula != second.design.formula
    assert warned(second, "space was changed")
    assert warned(second, "proposer was changed from gp to Listed")
    assert not (out / "designed.toml").exists()
    assert eet.load(out).to_dict() == second.to_dict()
    judged = [x for x in StoredStudy.open(out).tables().runs().rows if not x["stage"]]
    assert len(judged) == 2 * second.comparisons[0].n_a


def test_a_real_advantage_is_claimed(config):
    feeble = {
        "use": "eet:de",
        "params": {"pop_size": 20, "F": 5},
        "space": {"F": {"float": [4, 6]}},
    }
    study = eet.design(config, proposer=proposing(GOOD), algorithms={"base": feeble})
    assert study.design.improved
    assert "better than tuned base on 1 of 1 held-out problem: unseen." in study.design.conclusion
    assert study.design.gap == study.design.training[0].delta - study.comparisons[0].delta


@pytest.mark.slow
def test_luck_in_the_search_does_not_become_a_win():
    verdicts = [all_equal(seed, runs=10, candidates=10) for seed in range(20)]
    assert sum("better" in x for x in verdicts) <= 1


def test_problems_are_shifted_unless_the_user_objects(config):
    def cost_of_the_center(**table):
        problems = {"seen": {"use": "pymoo:rastrigin"} | table, "unseen": "pymoo:ackley"}
        code = Session.prepare("design", config, {"problems": problems}).code
        return code.task(RunSpec(algorithm="base", problem="seen", run=1, seed=1)).problem([0, 0])

    assert cost_of_the_center(shift=False) == 0 < cost_of_the_center()
    problems = {
        "seen": {"use": "pymoo:ackley", "params": {"n_var": 3}, "shift": False},
        "unseen": "pymoo:ackley",
    }
    study = eet.design(config, problems=problems, candidates=2)
    assert warned(study, "no shift on seen")
    assert warned(study, "The search saw the function of unseen")


def bbob(instances):
    return {"use": "ioh:bbob", "functions": 1, "dimensions": 2, "instances": instances}


@pytest.mark.parametrize(
    ("keys", "words"),
    [
        (
            {"problems": {"seen": "pymoo:ackley", "unseen": "pymoo:Ackley"}},
            "'unseen' overlaps the training problem 'seen'",
        ),
        ({"problems": {"seen": bbob("1-5"), "unseen": bbob("5-9")}}, "overlaps"),
        (
            {
                "problems": {
                    "seen": "pymoo:sphere",
                    "unseen": {"use": "pymoo:sphere", "params": {"n_var": 10}},
                }
            },
            "overlaps",
        ),
        ({"tuning": {"trials": 500}}, "trials would have no effect"),
        ({"algorithms": {"a": {"use": "eet:de", "params": {"mutation": abs}}}}, "Give it a space"),
        ({"holdout": []}, "no problem is held out"),
        ({"holdout": ["seen", "unseen"]}, "every problem is held out"),
        ({"primitives": ["best", "levy"]}, "there is no primitive 'levy'"),
        ({"primitives": ["gauss", "move"]}, "cannot make a point"),
        ({"max_size": 1000}, "less than or equal to 99"),
        ({"proposer": "pg"}, "proposer cannot be 'pg'"),
        ({"proposer": lambda grammar, rng: None}, "it has no ask"),
        (
            {"proposer": proposing(["move", "best", "levy"])},
            "proposer Listed: there is no primitive 'levy'",
        ),
        ({"proposer": proposing()}, "ask failed with StopIteration"),
        ({"algorithms": {"ga": "pymoo:GA"}}, "eet:de and eet:ga only"),
        ({"algorithms": {"designed": "eet:de"}}, "Rename this one"),
        ({"algorithms": {"a": "eet:de", "b": "eet:ga"}}, "one algorithm"),
        (
            {"problems": {"unseen": {"use": sum, "encoding": "binary", "n_var": 4}}},
            "real variables only",
        ),
    ],
)
def test_bad_input_is_named(config, keys, words):
    with pytest.raises(eet.InputError) as error:
        eet.design(config, **keys)
    assert words in str(error.value)


def test_a_broken_held_out_problem_stops_the_study_before_the_search(config, tmp_path):
    problems = {
        "seen": "pymoo:sphere",
        "unseen": {"use": lambda x: x[9], "bounds": [0, 1], "n_var": 2},
    }
    with pytest.raises(eet.StudyError, match="IndexError"):
        eet.design(config, problems=problems, out=tmp_path)
    assert {x["stage"] for x in stored_runs(tmp_path)} == {"pilot"}


@pytest.mark.slow
def test_the_commands_know_a_design_study(config, tmp_path):
    def as_json(*words):
        return json.loads(eet_command(*words, "--json", cwd=tmp_path).stdout)

    result = as_json("design", config.name)
    assert [(x["a"], x["b"], x["problem"]) for x in result["comparisons"]] == [
        ("designed", "base", "unseen")
    ]
    assert 'class="formula"' in (tmp_path / "results/study/report.html").read_text()
    status = as_json("status", "results/study")
    assert (status["state"], status["runs"]) == (
        "finished",
        result["design"]["cost"]["total"]["runs"],
    )
    assert as_json("verify", "results/study")["ok"]
    assert f"design {config}" in as_json("submit", config.name, "--dry-run")["script"]
