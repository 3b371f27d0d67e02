"""Several measures from one set of runs."""

import csv
import io

import numpy as np
import pytest

import eet_bench as eet
from benchmarks.measures import false_verdicts
from eet_bench.folders.verifying import verify
from tests.support import run_noting, step, warned, write

STUDY = {
    "algorithms": {"small": {"use": "eet:de", "params": {"pop_size": 6}}, "large": "eet:de"},
    "problems": {
        name: {"use": f"pymoo:{name}", "params": {"n_var": 2}} for name in ("sphere", "ackley")
    },
    "budget": 400,
}
EARLY = {"use": "error", "cutoff": 60}
FILES = {
    "study.toml": """
        budget = 20
        algorithms.a = { use = "code.py:search", params.luck = 1 }
        algorithms.b = { use = "code.py:search", params.luck = 0 }
        problems.p = { use = "pymoo:sphere", params.n_var = 2 }
        experiment.runs = 8
        experiment.measure = ["value", { use = "luck", maximize = true }, "scores.py:late"]
    """,
    "code.py": """
        import random
        def search(seed, problem, luck):
            problem.record(luck=luck + random.random())
            while True:
                problem([random.random(), random.random()])
    """,
    "scores.py": "def late(run):\n    return run.trace[-1][0]\n",
}


def figures(study):
    return [(x.verdict, x.n_a, x.delta, x.delta_ci, x.p_value) for x in study.comparisons]


def test_each_is_what_a_study_of_it_alone_finds_on_those_runs():
    study = eet.run(**STUDY, runs=9, measure=["error", EARLY, "aocc"])
    alone = [{"measure": "error"}, {"measure": "error", "cutoff": 60}, {"measure": "aocc"}]
    assert list(study.measures) == ["error", "error_at_60", "aocc"]
    for (name, own), keys in zip(study.measures.items(), alone, strict=True):
        single = eet.run(**STUDY, runs=9, **keys)
        sharing = 1 if name == "error" else 2  # The further measures share one alpha.
        for x, y in zip(own.comparisons, single.comparisons, strict=True):
            assert (x.delta, x.p_value) == (y.delta, pytest.approx(min(sharing * y.p_value, 1)))
        assert study.runs()[name].tolist() == single.runs().value.tolist()
    data = study.to_dict()
    assert [x["name"] for x in data["measures"]] == list(study.measures)
    assert data["measures"][0] == {"name": "error"} | {x: data[x] for x in ("comparisons", "suite")}


@pytest.mark.parametrize("question", ["each", "overall"])
def test_the_first_alone_decides_when_to_stop_and_the_others_allow_for_it(question):
    single = eet.run(**STUDY, measure="error", question=question)
    twin = {"use": "error", "name": "twin"}
    study = eet.run(**STUDY, measure=["error", twin], question=question)
    assert len(study.runs()) == len(single.runs())
    assert figures(study) == figures(single) == figures(study.measures["twin"])
    found = [(x.verdict, x.p_value, x.delta_ci) for x in single.suite.overall]
    assert [
        (x.verdict, x.p_value, x.delta_ci) for x in study.measures["twin"].suite.overall
    ] == found


@pytest.mark.slow
def test_a_measure_that_moves_with_the_first_keeps_its_level():
    claims = [false_verdicts(seed, 0.95, 0.0, 1, max_runs=40)[1:] for seed in range(400)]
    assert np.mean(claims, axis=0).max() <= 0.06


def test_no_table_or_figure_overwrites_another(tmp_path):
    study = eet.run(**STUDY, runs=6, measure=["error", EARLY], out=tmp_path)
    medians = study.runs().groupby(["problem", "algorithm"])[["error", "error_at_60"]].median()

    def table(name):
        return list(
            csv.DictReader(io.StringIO((tmp_path / f"tables/{name}.csv").read_text("utf-8-sig")))
        )

    for name, file in (("error", "results"), ("error_at_60", "results-error-at-60")):
        expected = f"{medians[name]['ackley', 'large']:.2E}"
        assert table(file)[1]["large"].startswith(expected)
        assert table("measures")[3][name].startswith(expected)
    assert (tmp_path / "figures/overall-error-at-60.pdf").exists()
    methods = (tmp_path / "methods.tex").read_text()
    assert "also compared by error to the optimum after 60 evaluations" in " ".join(methods.split())


@pytest.mark.usefixtures("no_reports")
def test_the_users_own_measures_open_without_their_code_and_follow_an_edit(tmp_path):
    config, out = write(tmp_path, FILES), tmp_path / "out"
    study = eet.run(config, out=out)
    assert study.measures["luck"].comparisons[0].verdict == "better"
    last = study.traces().groupby("key", sort=False).evaluations.max()
    assert study.runs().late.tolist() == last.tolist()
    (tmp_path / "scores.py").unlink()
    assert eet.load(out).to_dict() == study.to_dict()
    assert eet.read(out, metric="luck").maximize == {"p": True}
    (tmp_path / "scores.py").write_text("def late(run):\n    return -run.trace[-1][0]\n")
    edited, made = run_noting(config, out)
    assert made == []
    assert edited.runs().late.tolist() == (-last).tolist()
    assert warned(edited, "the code of the measure late")


@pytest.mark.usefixtures("no_reports")
def test_a_function_given_in_python_is_stored_too(tmp_path):
    study = eet.run(**STUDY, runs=4, measure=["error", lambda run: run.error < 0.05], out=tmp_path)
    assert eet.load(tmp_path).to_dict() == study.to_dict()
    runs = study.runs()
    assert runs["<lambda>"].tolist() == (runs.error < 0.05).tolist()
    assert step(study.measures["<lambda>"].comparisons[0], "direction").choice == "maximize"


def test_a_long_trace_stays_exact_at_every_cutoff():
    def descent(seed, problem):
        problem(np.outer(np.linspace(1, 0.6, 5000), [1, 1]))

    keys = STUDY | {"algorithms": dict.fromkeys("ab", descent), "budget": 5000, "runs": 2}
    study = eet.run(**keys, measure=[{"use": "value", "cutoff": n} for n in (4321, 1234)])
    assert len(study.traces()) < 8 * 1000
    first = study.runs().iloc[0]
    for cutoff in (4321, 1234):
        x = np.linspace(1, 0.6, 5000)[cutoff - 1]
        assert first[f"value_at_{cutoff}"] == pytest.approx(2 * (x - 0.5) ** 2, rel=1e-12)
    assert not any(warned(x, "thinned") for x in study.measures.values())


def test_two_indicators_share_their_pilots_which_have_no_value():
    two = {"use": lambda x: (x @ x, (x - 1) @ (x - 1)), "bounds": [-2, 2], "n_var": 2, "n_obj": 2}
    study = eet.run(
        algorithms=dict.fromkeys("ab", "eet:random"),
        problems={"two": two},
        budget=30,
        runs=4,
        measure=["hypervolume", "igd_plus"],
    )
    counts = study.runs().groupby("stage")[["run", "value", "hypervolume", "igd_plus"]].count()
    assert counts.to_numpy().tolist() == [[8, 8, 8, 8], [6, 0, 0, 0]]


@pytest.mark.parametrize(
    ("measure", "words"),
    [
        ([], "empty list"),
        (["error", "error"], "two measures would be called 'error'"),
        (["error", 3], "a measure cannot be 3"),
        ("eror", "Did you mean 'error'"),
        ({"use": "error", "cutof": 5}, "Did you mean 'cutoff'"),
        ({"use": "error", "maximize": True}, "its own direction"),
        ({"use": "error", "target": 1}, "would have no effect"),
        (["error", {"use": "aocc", "cutoff": 401}], "aocc_at_401 cannot be measured on sphere"),
        (lambda run: run.valu, "failed with AttributeError"),
        (lambda run: "good", "is 'good' for a run"),
    ],
)
def test_a_bad_measure_is_named(measure, words):
    with pytest.raises(eet.InputError, match=words):
        eet.run(**STUDY, measure=measure, runs=2)


def test_a_name_that_no_run_records_is_named(tmp_path):
    with pytest.raises(eet.InputError, match="Did you mean 'luck'"):
        eet.run(write(tmp_path, FILES), measure="lcuk")


def test_the_export_is_read_by_each_measures_own_direction_and_censoring(tmp_path):
    keys = STUDY | {"problems": {"sphere": STUDY["problems"]["sphere"]}, "runs": 12}
    keys["algorithms"] = {
        "de": {"use": "eet:de", "params": {"pop_size": 12}},
        "random": "eet:random",
    }
    time = {"use": "time_to_target", "target": 1e-5, "name": "time"}
    study = eet.run(**keys, measure=["error", "aocc", time])
    runs = study.runs()
    assert runs.groupby("algorithm")["time_censored"].mean()["random"] > 0.9
    assert list(study.measures["aocc"].runs()["value"]) == list(runs["aocc"])
    runs.drop(columns="solution").to_csv(tmp_path / "runs.csv", index=False)
    for name, own in study.measures.items():
        for flag in ("metric", "value_column"):
            (read,) = eet.compare(eet.read(tmp_path / "runs.csv", **{flag: name})).comparisons
            assert (read.verdict, read.delta) == ("better", own.comparisons[0].delta)


def test_a_misspelt_measure_leaves_the_folder_as_it_was(tmp_path, no_reports):
    config, out = write(tmp_path, FILES), tmp_path / "out"
    first = eet.run(config, out=out)
    with pytest.raises(eet.InputError, match="Did you mean 'luck'"):
        eet.run(config, out=out, measure=["value", "lukc"])
    assert eet.load(out).to_dict() == first.to_dict()


def test_verifying_sees_an_edited_measure(tmp_path):
    eet.run(write(tmp_path, FILES), out=tmp_path / "out")
    write(tmp_path, {"scores.py": FILES["scores.py"].replace("return ", "return -")})
    assert verify(tmp_path / "out", 1, 1).differences == [
        "The code of the measure late has changed."
    ]


def test_beside_best_known_values_a_target_error_is_a_gap(tmp_path):
    write(tmp_path, {"best.csv": "a,200\nb,2000\n"})

    def ten_percent_off(seed, problem):
        return {"a": 220, "b": 2200}[problem.instance]

    study = eet.run(
        algorithms=dict.fromkeys("xy", ten_percent_off),
        problems={"p": {"instance": ["a", "b"], "best_known": str(tmp_path / "best.csv")}},
        measure=[{"use": "success", "target_error": x} for x in (9, 11)],
        runs=4,
    )
    assert study.runs()[["success_9", "success_11"]].mean().tolist() == [0, 1]
