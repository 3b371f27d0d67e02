"""Every part of a file has a role, or the file is refused with the flag that settles it."""

import io
import re

import numpy as np
import optuna
import pandas as pd
import pytest
from scipy.io import savemat

import eet_bench as eet
from tests.readers.test_field_files import RANDOM, log, refusal, saved
from tests.support import public

TIMES = pd.DataFrame({"algorithm": np.repeat(["a", "b"], 12), "time": 1 + RANDOM[0, :24]})


@pytest.mark.parametrize(
    ("column", "good", "bad"), [("runstatus", "ok", "crash"), ("ende", "OK", "Timeout")]
)
def test_a_crash_ranks_last_whatever_its_column_is_called(tmp_path, column, good, bad):
    table = TIMES.assign(time=np.repeat([0.1, 5], 12), **{column: np.repeat([bad, good], 12)})
    results = eet.read(saved(tmp_path, "a.csv", table))
    assert eet.compare(results).comparisons[0].verdict == "worse"
    assert [x.role for x in results.roles if x.part == column] == ["status"]
    assert f"status: {column}" in str(results)


def test_padding_is_no_run_of_the_last_problem(tmp_path):
    rows = "".join(f"f{n},{RANDOM[0, n]},{RANDOM[1, n]}\n" for n in range(8))
    path = saved(tmp_path, "a.csv", f"problem,a,b\n{rows}" + ",0,0\n" * 60)
    assert "--ignore-rows 10-69" in refusal(path)
    assert eet.read(path, ignore_rows="10-69")["a", "f7"].tolist() == [RANDOM[0, 7]]


def test_platemos_workbook_is_published_results_in_its_sheets_direction(tmp_path):
    def workbook(cells):
        table = pd.DataFrame({"Problem": ["DTLZ1", None, "DTLZ2", None], "M": [3, 5] * 2} | cells)
        table.loc[4] = ["+/-/=", None, "0/4/0", None]
        table.to_excel(stream := io.BytesIO(), sheet_name="HV", index=False)
        return saved(tmp_path, "p.xlsx", stream.getvalue())

    means = eet.read(workbook({"A": ["3.58e-1 -"] * 4, "B": ["4.5e-1"] * 4}))
    assert (means["A", "DTLZ2 M=5"], means.maximize["DTLZ2 M=5"]) == ([0.358], True)
    path = workbook({"A": ["3.58e-1 (1.2e-2) -"] * 4, "B": ["4.5e-1 (2e-3)"] * 4})
    assert "published results" in refusal(path)
    own = saved(
        tmp_path, "mine.csv", "algorithm,problem,HV\n" + "x,DTLZ1 M=3,0.5\ny,DTLZ1 M=3,0.4\n" * 3
    )
    published = eet.compare([own, path]).to_dict()["published"]
    assert {"algorithm": "A", "problem": "DTLZ1 M=3", "mean": 0.358, "sd": 0.012} in published


def test_a_file_of_means_adds_no_run_and_a_stray_one_is_asked_about(tmp_path):
    runs = pd.DataFrame({"Optimizer": np.repeat(["PSO", "GWO"], 5), "objfname": "F1", "Iter1": 9.0})
    runs["Iter2"] = 100 * RANDOM[0, :10]
    saved(tmp_path, "experiment_details.csv", runs)
    means = runs.groupby(["Optimizer", "objfname"], as_index=False).mean().round(2)
    saved(tmp_path, "experiment.csv", means)
    assert eet.read(tmp_path)["PSO", "F1"].tolist() == runs["Iter2"][:5].tolist()
    saved(tmp_path, "experiment.csv", means.assign(Iter2=1.5))
    assert "--files batches" in refusal(tmp_path)
    assert len(eet.read(tmp_path, files="batches")["PSO", "F1"]) == 6


@pytest.mark.parametrize("options", [{}, {"value_column": "value", "files": "algorithms"}])
def test_the_trials_of_optuna_are_no_runs(tmp_path, options):
    for name in "ab":
        study = optuna.create_study()
        study.optimize(lambda trial: trial.suggest_float("x", 0, 1), n_trials=5)
        study.trials_dataframe().to_csv(tmp_path / f"{name}.csv")
    assert "not independent runs" in refusal(tmp_path, **options)


def test_mealpys_best_values_are_no_curves(tmp_path):
    for at, name in enumerate(("GWO", "PSO")):
        saved(
            tmp_path,
            f"best_fit/{name}_best_fit.csv",
            pd.DataFrame(RANDOM[:6, :2], columns=["F1", "F2"]),
        )
        curves = pd.DataFrame(np.minimum.accumulate(RANDOM[:, at::5])).add_prefix("trial_")
        for problem in ("F1", "F2"):
            saved(tmp_path, f"convergence/{name}/{problem}_convergence.csv", curves)
    assert eet.read(tmp_path, layout="curves").algorithms == ("GWO", "PSO")


def test_matlabs_vectors_and_weka_quotes(tmp_path):
    savemat(tmp_path / "a.mat", {"ga": [1.5, 2, 3], "de": [[4.0], [5.0]], "note": "x"})
    assert eet.read(tmp_path / "a.mat")["de"].tolist() == [4, 5]
    assert "7.3" in refusal(saved(tmp_path, "b.mat", b"MATLAB 7.3 MAT-file" + bytes(200)))
    head = "% made by hand\n@relation r\n@attribute 'solver' string\n@attribute cost real\n@data\n"
    path = saved(tmp_path, "a.arff", head + "'GA, fast',1\n% none\nDE, 2\nDE,?\n")
    assert eet.read(path)["GA, fast"].tolist() == [1]
    assert "row 6" in refusal(saved(tmp_path, "b.arff", head + "GA\n"))


def with_a_column(name, usual, of_some):
    """a and b have the same six results, and a's best three are marked."""
    rows = (
        f"{x},{n},{n + 0.5},{of_some if x == 'a' and n < 3 else usual}\n"
        for x in "ab"
        for n in range(6)
    )
    return f"algorithm,run,value,{name}\n{''.join(rows)}"


@pytest.mark.parametrize(
    ("column", "usual", "of_some"),
    [("notes", "", "FAILED"), ("error", "", "out of memory"), ("constraint_violation", 0, 3.5)],
)
def test_a_mark_on_some_runs_is_read_as_their_failure(tmp_path, column, usual, of_some):
    path = saved(tmp_path, "a.csv", with_a_column(column, usual, of_some))
    assert eet.compare(path, ignore_column=column).comparisons[0].delta == 0
    assert f"--status {column}={usual}" in str(eet.read(path))
    assert eet.compare(eet.read(path, status=f"{column}={usual}")).comparisons[0].delta == -0.75


@pytest.mark.parametrize(
    ("files", "maximize"),
    [
        ({"a.txt": "# higher is better\n1\n2\n", "b.txt": "3\n4\n"}, True),
        (
            {"a.txt": "1\n2\n", "b.txt": "3\n4\n", "README.txt": "Of 2 runs. Higher is better."},
            True,
        ),
        ({"a.json": '{"maximize": true, "a": [1, 2], "b": [3, 4]}'}, True),
        ({"a.csv": with_a_column("sense", "max", "max")}, True),
        ({"a.csv": with_a_column("maximize", "False", "False")}, False),
        ({"a.csv": with_a_column("maximize", 0, 0)}, False),
        ({"a.arff": "% larger is better\n@relation r\n@attribute a real\n@data\n1\n2\n"}, True),
    ],
)
def test_a_direction_is_used_wherever_it_is_stated(tmp_path, files, maximize):
    for name, text in files.items():
        saved(tmp_path, name, text)
    results = eet.read(tmp_path)
    assert results.maximize == {"": maximize}
    assert set(results.algorithms) <= {"a", "b"}


def test_a_solution_and_a_curve_are_no_runs(tmp_path):
    savemat(tmp_path / "one.mat", {"Best_score": 0.5, "Best_pos": RANDOM[0, :10]})
    assert "--value-column Best_score" in refusal(tmp_path / "one.mat")
    assert eet.read(tmp_path / "one.mat", value_column="Best_score")["one"].tolist() == [0.5]
    savemat(tmp_path / "curve.mat", {"Convergence_curve": 1 / np.arange(1, 50)})
    assert "convergence curve" in refusal(tmp_path / "curve.mat")
    log = "".join(f"Generation {n}: best = {1 / n:.4f}\n" for n in range(1, 50))
    assert "Give a table of results" in refusal(saved(tmp_path, "ga.log", log))


def test_coco_counts_the_evaluations_of_constraints(tmp_path):
    folder = log(tmp_path, "ga", suite="bbob-constrained")
    saved(folder, "data_f1/f1.dat", "%\n1 1 4 9\n7 30 1e-9 9\n%\n1 1 0.5 9\n")
    saved(folder, "data_f1/f1.tdat", "%\n9 35 1e-9 9\n%\n9 41 0.5 9\n")
    assert eet.read(folder, metric="time_to_target")["ga"].tolist() == [37, 50]


def test_aslib():
    study = eet.compare(public("aslib"), baseline="SCIP-cpx")
    ranks = {"CPLEX": 1.940, "Gurobi": 2.030, "XPRESS": 2.491, "SCIP-cpx": 4.071, "CBC": 4.468}
    assert study.suite.mean_ranks == pytest.approx(ranks, abs=6e-4)
    assert next(x.delta for x in study.comparisons if x.a == "Gurobi") == pytest.approx(
        0.8349, abs=1e-4
    )


def test_the_sat_competition():
    results = eet.read(public("sat"))
    solved = [
        sum(np.isfinite(results[x, p][0]) for p in results.problems) for x in results.algorithms
    ]
    assert solved == [299, 132, 62, 213, 278, 110]
    ranks = list(eet.compare(results).suite.mean_ranks.values())
    assert ranks == pytest.approx([2.130, 4.252, 4.350, 3.654, 2.492, 4.121], abs=6e-4)


def test_cec_2024():
    study = eet.compare(results := eet.read(public("cec2024")), baseline="TEMOFGFMMOEA")
    assert np.median(results["TEMOFNSGA3", "MaOP1"]) == pytest.approx(14.590, abs=1e-3)
    (found,) = (x for x in study.comparisons if (x.a, x.problem) == ("TEMOFNSGA3", "MaOP1"))
    assert found.delta == pytest.approx(0.1067, abs=1e-4)


def clean_table(rng):
    """Its rows, and the samples that it holds."""
    algorithms, problems = (
        ["GA", "DE", "PSO"][: rng.integers(2, 4)],
        ["f1", "f2", "f3"][: rng.integers(1, 4)],
    )
    runs, is_long, numbered = rng.integers(6, 12), rng.random() < 0.5, rng.random() < 0.5
    samples = {
        (a, p): rng.lognormal(0, 1, runs).round(6).tolist() for a in algorithms for p in problems
    }
    rows = [["problem", "run", *(["algorithm", "value"] if is_long else algorithms)]]
    for problem, run in ((p, n) for p in problems for n in range(runs)):
        own = {name: samples[name, problem][run] for name in algorithms}
        rows += [[problem, run + 1, *x] for x in (own.items() if is_long else [own.values()])]
    return [[str(x) for x in (row if numbered else row[:1] + row[2:])] for row in rows], samples


def comment(rows, rng):
    texts = ["# rerun", "rerun after the fix", "TODO check", "Seeds 1 to 10", "% old"]
    rows.insert(rng.integers(len(rows) + 1), [str(rng.choice(texts))])


def padding(rows, rng):
    rows += [["", *[str(rng.choice(["0", ""]))] * (len(rows[0]) - 1)]] * rng.integers(1, 40)


def further_column(rows, rng):
    name, values = [
        ("note", ["", "", "rerun"]),
        ("host", ["node1", "node2"]),
        ("seconds", [f"{x:.2f}" for x in rng.uniform(100, 200, 50)]),
        ("seed", [*map(str, range(1000, 9000))]),
        ("date", ["2024-05-01", "2024-05-02"]),
        ("threads", ["8"]),
    ][rng.integers(6)]
    width = max(map(len, rows))
    at = rng.integers(2, width + 1)
    for row in (x for x in rows if len(x) == width):
        row.insert(at, name if "problem" in row else str(rng.choice(values)))


def summary(rows, rng):
    numbers = [x[-1] for x in rows if re.fullmatch(r"\d+\.\d+", x[-1])] or [0]
    label, value = (
        str(rng.choice(["Mean", "Average", "Total", "std"])),
        np.mean([*map(float, numbers)]),
    )
    rows.append([label, *[""] * (max(map(len, rows)) - 2), str(value)])


@pytest.mark.slow
def test_damage_to_its_structure_never_gives_other_samples(tmp_path):
    read = 0
    for seed in range(600):
        rng, folder = np.random.default_rng(seed), tmp_path / str(seed)
        rows, samples = clean_table(rng)
        if rng.random() < 0.2:
            stray = [rows[:3], [["see", "the", "paper"]], [["budget"], ["10000"]], [rows[0]]]
            saved(folder, "stray.csv", "".join(",".join(x) + "\n" for x in stray[rng.integers(4)]))
        for damage in rng.choice(
            [further_column, comment, padding, summary], rng.integers(1, 3), replace=False
        ):
            damage(rows, rng)
        text = "".join(",".join(row) + "\n" for row in rows)
        try:
            results = eet.read(saved(folder, "runs.csv", text).parent)
        except eet.InputError:
            continue
        read += 1
        assert {cell: x.sample.values.tolist() for cell, x in results._runs.items()} == samples, (
            text
        )
    assert read > 200


def test_a_ruled_line_among_numbers_is_skipped_in_silence(tmp_path, capfd):
    (tmp_path / "a.txt").write_text("1.5\n2.5\n\n3.5\n-----\n4.5\n")
    assert eet.read(tmp_path / "a.txt")["a"].tolist() == [1.5, 2.5, 3.5, 4.5]
    assert capfd.readouterr().err == ""


def test_a_file_for_each_run_that_only_falls_is_a_curve(tmp_path):
    for name, last in (("ga", 2), ("de", 1)):
        for run in range(5):
            curve = last + run / 10 + np.arange(12)[::-1]
            saved(tmp_path, f"{name}/run{run}.txt", "\n".join(map(str, curve)))
    assert "--layout curves" in refusal(tmp_path)
    assert eet.read(tmp_path, layout="curves")["ga"].tolist() == [2, 2.1, 2.2, 2.3, 2.4]
    assert len(eet.read(tmp_path, layout="long", files="batches")["ga"]) == 60


def test_a_sheet_of_the_others_means_is_no_problem(tmp_path):
    sheets = {f"f{n}": pd.DataFrame({"a": RANDOM[n, :9], "b": RANDOM[n, 9:18]}) for n in (0, 1)}
    means = pd.DataFrame({k: x.mean() for k, x in sheets.items()}).T.rename_axis("problem")
    with pd.ExcelWriter(tmp_path / "a.xlsx") as writer:
        for name, sheet in (sheets | {"all": means.reset_index()}).items():
            sheet.to_excel(writer, sheet_name=name, index=False)
    assert eet.read(tmp_path / "a.xlsx", files="problems").problems == ("f0", "f1")


def test_noisy_logs_of_single_runs_are_never_pooled_unasked(tmp_path):
    for name in "ab":
        for run in range(3):
            saved(tmp_path, f"{name}/seed_{run}.csv", pd.DataFrame({"loss": RANDOM[run, :20]}))
    assert "--layout curves" in refusal(tmp_path)
    assert eet.read(tmp_path, layout="curves")["a"] == pytest.approx(RANDOM[:3, 19])


def test_runs_that_tie_at_the_time_limit_show_no_equivalence():
    a, b = (np.r_[RANDOM[n, :5] * 100, [3600] * 95] for n in (0, 1))
    (found,) = eet.compare({"a": a, "b": b}).comparisons
    assert (found.verdict, "in 90% of" in found.sentence) == ("inconclusive", True)


def test_the_margins_of_a_pivot_table_are_no_results(tmp_path):
    runs = TIMES.assign(problem=[*"pqrs"] * 6)
    table = runs.pivot_table("time", "problem", "algorithm", margins=True)
    results = eet.read(saved(tmp_path, "a.csv", table.reset_index()))
    assert (results.algorithms, results.problems) == (("a", "b"), tuple("pqrs"))
    assert eet.read(table[["a", "b"]]).problems == tuple("pqrs")
