"""The ways in which the field's tools write results, and what goes wrong if they are guessed at."""

import gzip
import io
import re
import shlex
import shutil
import tarfile

import numpy as np
import pandas as pd
import pytest

import eet_bench as eet
from eet_bench.readers import sources
from tests.in_process import eet_here

RANDOM = np.random.default_rng(1).random((40, 30))


def saved(folder, name, content):
    (path := folder / name).parent.mkdir(parents=True, exist_ok=True)
    if isinstance(content, pd.DataFrame):
        content = content.to_csv(index=False)
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return path


def refusal(*paths, **options):
    with pytest.raises(eet.InputError) as caught:
        eet.compare(list(paths), **options)
    return str(caught.value)


def said(findings, node):
    return " ".join(step["reason"] for step in findings.to_dict()["trace"] if step["node"] == node)


def test_sizes_describe_the_problem(tmp_path):
    text = "Problem,M,D,NSGAII,MOEAD\n" + "".join(
        f"DTLZ{k},{m},{m + 4},{RANDOM[k, m]},{RANDOM[m, k]}\n" for k in (1, 2) for m in (3, 5)
    )
    results = eet.read(saved(tmp_path, "platemo.csv", text))
    assert results.algorithms == ("NSGAII", "MOEAD")
    assert results.problems[:2] == ("DTLZ1 M=3 d7", "DTLZ1 M=5 d9")
    assert results["MOEAD", "DTLZ2 M=5 d9"] == [RANDOM[5, 2]]
    graphs = pd.DataFrame({"Size": [10, 10, 20, 20], "Density": [0.1, 0.2] * 2})
    results = eet.read(saved(tmp_path, "g.csv", graphs.assign(A=RANDOM[0, :4], B=RANDOM[1, :4])))
    assert (results.algorithms, len(results.problems)) == (("A", "B"), 4)


@pytest.mark.parametrize("levels", [(50, 80), (0.0001, 0.0002)])
def test_a_strange_column_is_asked_about_and_each_answer_works(tmp_path, levels):
    table = pd.DataFrame({"Load": np.repeat(levels, 4), "A": RANDOM[0, :8], "B": RANDOM[1, :8]})
    path = saved(tmp_path, "runs.csv", table)
    hints = re.findall(r"--[a-z-]+ \w+", refusal(path))
    counts = "(A and B) on 2 problems", "(A and B), with 8", "3 algorithms"
    for hint, count in zip(hints, counts, strict=True):
        assert count in eet_here("compare", path, *shlex.split(hint), cwd=tmp_path).stdout


def test_only_its_numbers_make_a_column_a_summary(tmp_path):
    table = pd.DataFrame(RANDOM[:8, :3], columns=["Min-Min", "Max-Min", "GA"])
    for source in (table, saved(tmp_path, "a.csv", table)):
        assert eet.read(source).algorithms == ("Min-Min", "Max-Min", "GA")
    borne_out = table.assign(Best=table.min(axis=1).round(3))
    assert "Best" not in eet.read(saved(tmp_path, "b.csv", borne_out)).algorithms
    assert "Best" not in eet.read(borne_out).algorithms
    unrelated = saved(tmp_path, "c.csv", table.assign(Best=RANDOM[:8, 4]))
    assert "--layout columns" in refusal(unrelated)
    assert "Best" in eet.read(unrelated, layout="columns").algorithms
    assert eet.read({"ID": [1.5, 2.5], "GA": [1, 2]}).algorithms == ("ID", "GA")


def test_a_no_break_space_makes_no_new_algorithm(tmp_path):
    path = saved(tmp_path, "a.csv", "algorithm,value\nmy GA,1\nmy\xa0GA,2\nDE,3\nDE,4\n")
    assert eet.read(path)["my GA"].tolist() == [1, 2]


def test_solved_cec_2022_runs_tie_on_error_and_rank_by_row_17(tmp_path):
    for name, solved, soonest in (("Slow", 0.0, 90_000), ("Fast", 1e-8, 20_000)):
        errors = np.vstack([np.full((4, 30), 50.0), np.full((12, 30), solved)])
        for function in (1, 2):
            matrix = np.vstack([errors, soonest + np.arange(30)])
            np.savetxt(tmp_path / f"{name}_{function}_10.txt", matrix)
    study = eet.compare(tmp_path)
    assert [x.a12 for x in study.comparisons] == [0.5, 0.5]
    assert study.suite.u_score == {"Fast": 2 * 30 * 30, "Slow": 0}
    timed = eet.compare(tmp_path, metric="time_to_target").comparisons
    assert [(x.a, x.verdict) for x in timed] == [("Fast", "better")] * 2


def test_a_file_for_each_algorithm(tmp_path):
    paths = [
        saved(tmp_path, f"{name}.csv", pd.DataFrame(RANDOM[:6, at : at + 2], columns=["F1", "F2"]))
        for at, name in ((0, "GWO"), (2, "PSO"))
    ]
    assert "--files algorithms" in refusal(*paths)
    results = eet.read(*paths, files="algorithms")
    assert (results.algorithms, results.problems) == (("GWO", "PSO"), ("F1", "F2"))
    assert results["PSO", "F2"].tolist() == RANDOM[:6, 3].tolist()


def test_a_solution_over_many_lines_is_one_cell(tmp_path):
    table = pd.DataFrame({"algorithm": list("aabb"), "fitness": [1, 2, 3, 4]})
    table["solution"] = "[" + "0.12345678 -1.5e-03\n " * 500 + "]"
    assert eet.read(saved(tmp_path, "a.csv", table))["b"].tolist() == [3, 4]


@pytest.mark.parametrize("counter", [True, False])
def test_curves_are_refused_until_their_last_row_is_asked_for(tmp_path, counter):
    curves = pd.DataFrame(np.minimum.accumulate(RANDOM[:, :5])).add_prefix("run ")
    path = saved(tmp_path, "ga.csv", curves.reset_index(names="generation") if counter else curves)
    assert "--layout curves" in refusal(path)
    assert eet.read(path, layout="curves")["ga"].tolist() == RANDOM[:, :5].min(axis=0).tolist()


def test_nevergrads_budgets_are_not_pooled(tmp_path):
    rows = [(x, "sphere", 5, n, n / k) for x in ("CMA", "DE") for n in (10, 90) for k in (1, 2)]
    table = pd.DataFrame(rows, columns=["optimizer_name", "name", "dimension", "budget", "loss"])
    results = eet.read(saved(tmp_path, "xp.csv", table.assign(seed=range(8))))
    assert results.problems == ("sphere budget=10", "sphere budget=90")
    assert results["DE", "sphere budget=90"].tolist() == [90, 45]
    unequal = saved(tmp_path, "unequal.csv", table.iloc[[0, 1, 6, 7]])
    assert "the budget on sphere differs: 10 for CMA and 90 for DE" in refusal(unequal)


def test_several_columns_name_a_problem(tmp_path):
    rows = [(x, f, noise, 1, 2.5) for x in "ab" for f in "fg" for noise in ("low", "high")]
    table = pd.DataFrame(rows, columns=["algorithm", "problem", "noise", "run", "value"])
    path = saved(tmp_path, "a.csv", table)
    assert "--problem-column" in refusal(path)
    found = eet.read(path, problem_column=["problem", "noise"]).problems
    assert found == ("f low", "f high", "g low", "g high")


def log(folder, name, *, suite="bbob", data="data_f1", more=""):
    index = f"suite = '{suite}', funcId = 1, DIM = 2, algId = '{name}'{more}\n%\n"
    saved(folder, "f1.info", index + "data_f1\\f1.dat, 1:9|0.25, 2:9|0.5\n")
    saved(folder, f"{data}/f1.dat", "% run\n1 0 4 9\n7 0 0.25 9\n% run\n1 0 0.5 9\n")
    return folder


@pytest.mark.parametrize("kind", ["zip", "gztar", "xztar", "tar"])
@pytest.mark.parametrize("data", ["data_f1", "renamed"])
def test_coco_is_read_from_archives_and_renamed_folders(tmp_path, kind, data):
    folder = log(tmp_path / "logs" / "ga", "ga", data=data)
    archive = shutil.make_archive(tmp_path / "packed" / "ga", kind, tmp_path / "logs")
    for source in (folder, archive, tmp_path / "packed"):
        assert eet.read(source)["ga", "f1 d2"].tolist() == [0.25, 0.5]
    assert len(list((tmp_path / "packed").iterdir())) == 1


def test_archives_that_are_damaged_or_too_large(tmp_path, monkeypatch):
    assert eet.read(saved(tmp_path, "a.csv.gz", gzip.compress(b"a,b\n1,2\n3,4\n")))["b"][1] == 4
    packed = io.BytesIO()
    with tarfile.open(fileobj=packed, mode="w:gz") as tar:
        tar.add(saved(tmp_path, "big.csv", "a,b\n" + "1,2\n" * 1000), "../../big.csv")
    whole = saved(tmp_path, "a.tgz", packed.getvalue())
    assert len(eet.read(whole)["a"]) == 1000
    assert "damaged" in refusal(saved(tmp_path, "cut.tgz", packed.getvalue()[:100]))
    monkeypatch.setattr(sources, "LARGEST_FILE", 2000)
    assert "limit" in refusal(whole)
    assert "limit" in refusal(saved(tmp_path, "b.csv.gz", gzip.compress(b"1\n" * 5000)))


def test_logs_of_other_suites(tmp_path):
    both = eet.read(log(tmp_path / "a", "ga"), log(tmp_path / "b", "ga", suite="bbob-mixint"))
    assert both.problems == ("f1 d2 bbob", "f1 d2 bbob-mixint")
    two = log(tmp_path / "c", "ga", suite="bbob-biobj", more=", indicator = 'hyp'")
    assert "bi-objective" in refusal(two)


def test_iohprofilers_older_index(tmp_path):
    header = 'suite = "PBO", funcId = 1, funcName = "OneMax", DIM = 16, maximization = "T"'
    saved(tmp_path, "f1.info", f'{header}, algId = "ea"\n%\ndata/f1.dat, 1:20|16, 1:30|14\n')
    titles = '"function evaluation" "current f(x)" "best-so-far f(x)" "af(x)+b" "best af(x)+b"\n'
    runs = "1 8 8 8 8\n20 16 16 16 16\n", "1 14 14 14 14\n30 9 14 9 14\n"
    saved(tmp_path, "data/f1.dat", "".join(titles + run for run in runs))
    results = eet.read(tmp_path)
    assert (results["ea", "f1 d16"].tolist(), results.maximize) == ([16, 14], {"f1 d16": True})


def test_a_files_digits_decide_no_verdict_not_even_a_third_files(tmp_path):
    texts = {"ours": "100.000000045", "paper": "1.000000e+02", "other": "100.00000001"}
    paths = [saved(tmp_path, f"{name}.txt", f"{text}\n" * 30) for name, text in texts.items()]
    study = eet.compare(paths)
    chances = {(x.a, x.b): x.a12 for x in study.comparisons}
    assert chances == {("ours", "paper"): 0.5, ("ours", "other"): 0, ("paper", "other"): 0.5}
    assert "7 significant digits" in said(study, "input.precision")


@pytest.mark.parametrize(
    ("printed", "ours", "ties"),
    [("100.00", 100.004, True), ("100.00", 100.006, False), ("0.000e+00", 1e-7, False)]
    + [(whole, 100.04, False) for whole in ("100", "100.0", "1e2")],
)
def test_only_what_a_file_could_not_print_ties(tmp_path, printed, ours, ties):
    texts = {"ours": f"{ours + 1e-13!r}\n", "paper": f"{printed}\n"}
    study = eet.compare([saved(tmp_path, f"{name}.txt", x * 9) for name, x in texts.items()])
    assert (study.comparisons[0].a12 == 0.5, bool(said(study, "input.precision"))) == (ties, ties)


def test_another_encoding_is_named_and_then_read(tmp_path):
    path = saved(tmp_path, "a.csv", "Рой,Отжиг\n1,2\n3,4\n5,6\n".encode("cp1251"))
    assert "--encoding" in str(eet.read(path))
    assert "Отжиг" in eet_here("compare", path, "--encoding", "cp1251", cwd=tmp_path).stdout
    assert "cp1251" in refusal(path, encoding="russian")
    assert "not text in utf-8" in refusal(path, encoding="utf-8")


def test_evolopys_result_is_its_last_iteration(tmp_path):
    rows = "".join(f"{name},F1,0.{n},9,{n}\n" for name in ("PSO", "GWO") for n in (1, 2))
    path = saved(tmp_path, "a.csv", f"Optimizer,objfname,ExecutionTime,Iter1,Iter2\n{rows}")
    assert "ExecutionTime, or --value-column Iter2." in refusal(path)
    assert eet.read(path, value_column="Iter2")["GWO", "F1"].tolist() == [1, 2]


def test_all_of_an_algorithms_files_show_its_precision(tmp_path):
    """A file of zeros does not make it exact, and many small values do not make it coarse."""
    small = [f"{n / 1000:.3f}" for n in range(1, 400)]
    texts = {"paper/f": ["0"] * 9, "paper/g": [*small, *["5000.125"] * 9]}
    texts |= {"ours/f": ["0"] * 9, "ours/g": ["5000.12500000000045", "5000.1264"] * 9}
    for name, values in texts.items():
        saved(tmp_path, f"{name}.txt", "\n".join(values))
    on_g = eet.compare(tmp_path).comparisons[1]
    assert (on_g.a, on_g.a12) == ("ours", pytest.approx(9 * 9 / 2 / (18 * 408)))


def test_a_coarse_file_takes_no_digits_from_the_others_in_the_table(tmp_path):
    texts = {"a": "1234.5678", "b": "1234.5701", "paper": "0.0012"}
    study = eet.compare([saved(tmp_path, f"{name}.txt", f"{x}\n" * 5) for name, x in texts.items()])
    assert "1.2345678E+03" in study.to_latex(digits=8)


def test_a_results_direction_is_not_that_of_its_time(tmp_path):
    text = "algorithm,value,seconds,direction\na,1,5,maximize\nb,2,6,maximize\n"
    path = saved(tmp_path, "a.csv", text)
    assert [eet.read(path, metric=x).maximize[""] for x in (None, "seconds")] == [True, False]
