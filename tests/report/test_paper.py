"""What goes into a paper: the field's table, its options, single figures, and real classes."""

import csv
import io
import json
import re
import shutil
import subprocess

import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure

import eet_bench as eet
from eet_bench.model.layout import Layout
from eet_bench.report.blocks import Table
from eet_bench.report.formats.csv_text import to_csv
from eet_bench.report.formats.latex_tables import floats
from eet_bench.report.sections.results import results_tables
from tests.in_process import eet_here
from tests.report.test_reports import NAMES, compile_tex, needs_tex
from tests.support import write

RUNS = np.arange(20.0)
# On p, new is the best. On q, it lies between the others.
RESULTS = {
    "new": {"p": RUNS + 100, "q": RUNS + 200},
    "old": {"p": RUNS + 200, "q": RUNS + 300},
    "other": {"p": RUNS + 300, "q": RUNS / 1e9},
}


def cells(latex):
    """Of the first table."""
    body = latex.split("\\toprule\n")[1].split("\\bottomrule")[0].replace("\\midrule\n", "")
    plain = re.sub(r"\\textbf\{(.*?)\}(?= )", r"*\1", body.replace("$-$", "-"))
    return [
        [x.strip() for x in re.sub("[{}$]", "", row).split("&")]
        for row in plain.split("\\\\\n")[:-1]
    ]


def test_each_part_of_the_table_of_pairs_names_both_from_the_subjects_side(tmp_path):
    eet.compare(RESULTS, baseline="new", out=tmp_path)
    first, second = (tmp_path / "tables/post-hoc.tex").read_text().split("continued")
    assert [row[:3] for row in cells(first)[1:]] == [
        ["new", "old", "2/0/0"],
        ["new", "other", "1/0/1"],
    ]
    assert [(*row[:2], row[-1][:4]) for row in cells(second)[1:]] == [
        ("new", "old", "1.00"),
        ("new", "other", "0.50"),
    ]


def test_one_against_many_reads_from_the_new_ones_side():
    latex = eet.compare(RESULTS, baseline="new").to_latex(cells="mean", names={"new": "Ours"})
    assert cells(latex) == [
        ["problem", "Ours", "old", "other"],
        ["p", "*1.10E+02 (5.92E+00)", "2.10E+02 (5.92E+00) +", "3.10E+02 (5.92E+00) +"],
        ["q", "2.10E+02 (5.92E+00)", "3.10E+02 (5.92E+00) +", "*9.50E-09 (5.92E-09) -"],
        ["+/-/=/?", "", "2/0/0/0", "1/1/0/0"],
        ["overall", "", "[+1.00] +", "[-0.19, +0.19] ?"],
        ["mean rank", "1.50", "2.50", "2.00"],
    ]
    assert "Signs are read from the side of Ours" in latex


@pytest.mark.parametrize(
    ("baseline", "subject", "signs"),
    [
        ("new", "", ["", "-", "+"]),
        (None, None, ["", "+", "-"]),
        (None, "old", ["-", "", "-"]),
        ("old", "other", ["", "+", ""]),
    ],
)
def test_signs_follow_the_subject(baseline, subject, signs):
    on_q = cells(eet.compare(RESULTS, baseline=baseline).to_latex(subject=subject))[2]
    assert [cell.rpartition(")")[2].strip() for cell in on_q[1:]] == signs


def test_a_median_over_instances_is_bold_only_if_the_instances_agree():
    # On `misleading`, a has the lower median, but loses on four instances of five.
    of_b = {"misleading": [0.9, 9, 110, 900, 9000], "plain": [2, 20, 200, 2000, 20000]}
    rows = [
        {"algorithm": name, "problem": problem, "instance": i, "value": value * (1 + run / 1000)}
        for problem, values in of_b.items()
        for name, own in (("a", [1, 10, 100, 1000, 10000]), ("b", values))
        for i, value in enumerate(own)
        for run in range(4)
    ]
    _, misleading, plain, *_ = cells(eet.compare(pd.DataFrame(rows)).to_latex())
    assert [[x[0] == "*" for x in row[1:]] for row in (misleading, plain)] == [[0, 0], [1, 0]]


def test_of_many_pairs_the_subjects_are_drawn():
    figure = eet.compare(table_of("abcdef", 2, 5), report={"subject": "f"}).plot("overall")
    labels = [x.get_text().split() for x in figure.axes[0].get_yticklabels()]
    assert [words[0] for words in labels] == ["f"] * 5


def test_order_digits_and_faults():
    study = eet.compare(RESULTS)
    header, on_p, *_ = cells(study.to_latex(style="ieee", order=["other"], digits=5, subject="new"))
    assert (header[1:], on_p[1]) == (["other", "new", "old"], "3.0950E+02 (9.5000E+00) +")
    for options, message in (
        ({"names": {"nev": "x"}}, "Did you mean 'new'"),
        ({"names": {"new": "old"}}, "would stand for two"),
        ({"style": "iee"}, "Did you mean 'ieee'"),
    ):
        with pytest.raises(eet.InputError, match=message):
            study.to_latex(**options)


def test_csv_keeps_numbers_and_disarms_formulas():
    table = Table(
        header=["=A1", "b"], rows=[["-1.5E+02", "+/-"]], align="lr", footer=[["x", "y,z"]]
    )
    rows = list(csv.reader(io.StringIO(to_csv(table))))
    assert rows == [["'=A1", "b"], ["-1.5E+02", "'+/-"], ["x", "y,z"]]


def walker(seed, problem, speed):
    """Its error falls to 0 from 1,000, by a factor of 10 in every so many evaluations."""
    for n in range(problem.budget):
        problem(
            [10.0 ** (3 - n // speed) if n // speed < 12 else 0.0] + [0.0] * (problem.n_var - 1)
        )


@pytest.fixture(scope="module")
def walked():
    table = {"use": lambda x: x[0], "bounds": [0, 1000], "optimum": 0}
    return eet.run(
        algorithms={x: {"use": walker, "params": {"speed": n}} for x, n in (("a", 2), ("b", 20))},
        problems={f"w_f{n}_d{d}": table | {"n_var": d} for n, d in ((1, 2), (2, 2), (2, 4))},
        budget=100,
        runs=4,
        measure="error",
        report={"names": {"a": "Fast"}},
    )


@pytest.mark.xdist_group("walked")
class TestOneStudy:
    def test_convergence_reaches_an_exact_zero_on_the_users_axes(self, walked):
        figure = Figure()
        axes = figure.subplots(1, 2)[1]
        assert walked.plot("convergence", problem="F1", ax=axes) is figure
        fast, slow = (line.get_ydata() for line in axes.lines)
        assert (fast[0], fast[-1], slow[-1], axes.get_yscale()) == (1000, 0, 0.1, "symlog")
        assert [x.get_text() for x in axes.get_legend().get_texts()] == ["Fast", "b"]

    def test_the_ecdf_counts_cocos_targets(self, walked):
        fast, slow = walked.plot("ecdf", problem="w_f1_d2").axes[0].lines
        # 16 of the 51 targets are from 100 down to 0.1.
        assert (fast.get_ydata()[-1], slow.get_ydata()[-1]) == pytest.approx((1, 16 / 51))
        assert slow.get_xdata()[-1] == pytest.approx(100 / 2)

    @pytest.mark.parametrize("name", ["overall", "ranks", "profiles", "ecdf"])
    def test_a_figure_of_the_suite_fits_a_column(self, walked, name):
        figure = walked.plot(name)
        assert figure.axes[0].lines
        assert figure.get_figwidth() == pytest.approx(241 / 72.27)

    @pytest.mark.parametrize(
        ("name", "problem", "message"),
        [
            ("boxes", None, "Did you mean 'box'"),
            ("box", "f2", "'f2' is not one problem"),
            ("box", None, "needs a problem"),
            ("front", "f1", "needs several objectives"),
        ],
    )
    def test_what_cannot_be_drawn_is_named(self, walked, name, problem, message):
        with pytest.raises(eet.InputError, match=message):
            walked.plot(name, problem=problem)

    def test_the_table_by_dimension(self, walked):
        (table,) = (x for x in results_tables(walked._findings) if x.name == "by-dimension")
        assert [row[:3] for row in table.rows] == [
            ["2", "2", "0/0/0/2"],  # There are too few runs for ranks.
            ["4", "1", "0/0/0/1"],
        ]


def test_a_curve_with_no_feasible_point_is_drawn_empty():
    algorithms = {"outside": lambda seed, problem: problem([3.0, 4.0]), "random": "eet:random"}
    study = eet.run(algorithms=algorithms, problems=["pymoo:g24"], budget=50, runs=4)
    figure = study.plot("convergence")
    figure.savefig(io.BytesIO(), format="svg")
    assert np.isnan(figure.axes[0].lines[0].get_ydata()).all()


@pytest.mark.usefixtures("no_reports")
def test_a_curve_ends_at_the_median_of_the_table():
    algorithms = {"a": "eet:random", "b": "eet:random"}
    study = eet.run(algorithms=algorithms, problems=["pymoo:sphere"], budget=20, runs=4)
    curve = study.plot("convergence").axes[0].lines[0].get_ydata()
    assert curve[-1] == pytest.approx(study.runs().query("algorithm == 'a'")["value"].median())


def test_eet_report_follows_the_config_without_a_run(tmp_path, no_figures):
    text = "budget = 20\nproblems.p.use = 'pymoo:sphere'\nexperiment.runs = 3\n"
    text += "algorithms = { a.use = 'eet:random', b.use = 'eet:random' }\n"
    eet.run(write(tmp_path, {"s.toml": text}), out=tmp_path / "out")
    before = json.loads((tmp_path / "out/result.json").read_text())
    write(tmp_path, {"s.toml": text + "report.names.a = 'Ours'\n"})
    eet_here("report", "out", cwd=tmp_path)
    assert "\nOurs,3," in (tmp_path / "out/tables/results.csv").read_text()
    assert json.loads((tmp_path / "out/result.json").read_text()) == before


@pytest.fixture
def no_figures(monkeypatch):
    monkeypatch.setattr("eet_bench.report.files.rendered", lambda *_: (b"", b"<svg ></svg>"))


def table_of(algorithms, problems, runs):
    rng = np.random.default_rng(1)
    return {
        name: {f"function_{p}_d30": rng.lognormal(p % 7 + a / 3, 1, runs) for p in range(problems)}
        for a, name in enumerate(algorithms)
    }


def pages_of(folder, name):
    return int(
        re.search(r"\((\d+) pages?", (folder / f"{name}.log").read_text(errors="replace"))[1]
    )


@pytest.mark.slow
@needs_tex
def test_every_fragment_compiles_in_the_journals_classes_and_the_report_is_short(tmp_path):
    classes = {"IEEEtran": "conference", "acmart": "sigconf", "llncs": ""}
    if subprocess.run(
        ["kpsewhich", *(f"{x}.cls" for x in classes)], capture_output=True
    ).returncode:
        pytest.skip("the journals' classes are not installed")
    eet.compare(table_of([*NAMES[:4], "a_very_long_name_" * 3], 24, 10), out=tmp_path)
    wide = Table(
        header=list("abcdefghijklmnop"),
        rows=[["1.23E+02 (4.56E+01) +"] * 16] * 100,
        align="r" * 16,
        name="w",
    )
    for (name, options), style in zip(classes.items(), ("ieee", "acm", "springer"), strict=True):
        (tmp_path / "tables/wide.tex").write_text(floats(wide, Layout(style=style).table_page))
        inputs = "\n".join(
            f"\\input{{tables/{x.name}}}" for x in sorted(tmp_path.glob("tables/*.tex"))
        )
        (tmp_path / f"{name}-paper.tex").write_text(
            f"\\documentclass[{options}]{{{name}}}\\usepackage{{array,booktabs,graphicx}}"
            f"\\title{{T}}\\begin{{document}}\\input{{methods}}\n{inputs}\n\\end{{document}}"
        )
        command = ["pdflatex", "-interaction=nonstopmode", "-halt-on-error", f"{name}-paper"]
        log = subprocess.run(command, cwd=tmp_path, capture_output=True, errors="replace").stdout
        assert "Output written" in log, log[-2000:]
        assert not re.findall(r"Overfull \\hbox.*|Float too large.*", log), name
    compile_tex(tmp_path)
    assert pages_of(tmp_path, "report") <= 20
    assert "function_23_d30: " in (tmp_path / "details.html").read_text()
    if shutil.which("pdffonts"):
        fonts = subprocess.check_output(
            ["pdffonts", "figures/overall.pdf"], cwd=tmp_path, text=True
        )
        assert ("TrueType" in fonts, "Type 3" in fonts) == (True, False)


def test_a_pattern_names_many_and_solved_rows_keep_the_format():
    solved = {name: {"cec_f1_d10": RUNS * 0, "cec_f12_d10": RUNS / 1e4} for name in ("a", "b")}
    study = eet.compare(solved)
    rows = cells(study.to_latex(names={"cec_f12_d10": "Last", "cec_f*_d10": "F*"}, cells="mean"))
    assert [row[0] for row in rows[1:3]] == ["F1", "Last"]
    assert rows[1][2] == "0.00E+00 (0.00E+00)"
    with pytest.raises(eet.InputError, match="not in the study"):
        study.to_latex(names={"bbob_*": "*"})


def test_the_u_scores_caption_counts_only_the_problems_that_all_have(tmp_path):
    lacking = RESULTS | {"other": {"p": RUNS[:12]}}
    eet.compare(lacking, out=tmp_path)
    assert "among 12 of each" in (tmp_path / "tables/scores.tex").read_text()
