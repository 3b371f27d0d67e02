import csv
import html
import io
import json
import os
import random
import re
import shutil
import subprocess
from html.parser import HTMLParser

import matplotlib.figure
import pytest

import eet_bench as eet
from eet_bench.model.numbers import delta_text, number, p_text
from eet_bench.report import files
from eet_bench.report.formats.latex_text import escape
from tests.support import eet_command

NAMES = ["(μ+λ)_ES 50% & #1", "<script>alert(1)</script>", "$x$", "=A1", "[red]\\input{x}~^ é 漢"]
needs_tex = pytest.mark.skipif(
    not (shutil.which("pdflatex") and shutil.which("pdftotext")),
    reason="needs pdflatex and pdftotext",
)
needs_chromium = pytest.mark.skipif(not shutil.which("chromium"), reason="needs Chromium")


def compile_tex(folder, name="report"):
    """The text of the PDF."""
    for _ in range(2):
        done = subprocess.run(
            ["pdflatex", "-interaction=nonstopmode", "-halt-on-error", name],
            cwd=folder,
            capture_output=True,
            errors="replace",
            check=False,
        )
        assert done.returncode == 0, done.stdout[-2000:]
    log = (folder / f"{name}.log").read_text(errors="replace")
    assert all(float(points) < 12 for points in re.findall(r"Overfull \\hbox \(([\d.]+)pt", log))
    assert "undefined" not in log
    return subprocess.run(
        ["pdftotext", f"{name}.pdf", "-"], cwd=folder, capture_output=True, text=True, check=True
    ).stdout


def open_in_chromium(folder, page="report.html"):
    """The page as the browser has it, once it is loaded."""
    flags = [
        "--headless",
        "--disable-gpu",
        "--disable-quic",
        "--no-first-run",
        "--disable-background-networking",
    ]
    flags += [
        "--disable-component-update",
        "--disable-sync",
        f"--user-data-dir={folder / 'profile'}",
    ]
    flags += ["--no-sandbox"] * (hasattr(os, "geteuid") and os.geteuid() == 0)
    flags += ["--enable-logging=stderr", f"--log-net-log={folder / 'net.json'}", "--dump-dom"]
    done = subprocess.run(
        ["chromium", *flags, (folder / page).as_uri()],
        capture_output=True,
        text=True,
        timeout=120,
        check=True,
    )
    assert "<h2>Answer</h2>" in done.stdout
    assert "CONSOLE" not in done.stderr
    # The browser's own requests have no initiator. A page's have.
    assert set(re.findall(r'"initiator":"([^"]*)"', (folder / "net.json").read_text())) <= {
        "not an origin"
    }
    return done.stdout


@pytest.fixture(scope="module")
def hostile(tmp_path_factory):
    folder = tmp_path_factory.mktemp("hostile")
    algorithms = {
        name: lambda seed, shift=shift: random.gauss(shift) for shift, name in enumerate(NAMES)
    }
    return eet.run(
        algorithms=algorithms,
        problems={"../f_1 {": {}, "@p": {}},
        baseline="=A1",
        max_runs=12,
        out=folder,
    ), folder


@pytest.mark.xdist_group("hostile")
class TestUsersText:
    def test_every_step_is_in_both_formats(self, hostile):
        study, folder = hostile
        page = html.unescape((folder / "report.html").read_text())
        tex = (folder / "report.tex").read_text().replace("\\allowbreak{}", "")
        steps = [
            *study.trace,
            *study.suite.trace,
            *study.suite.summary.trace,
            *(s for x in study.comparisons for s in x.trace),
        ]
        assert len(steps) > 100
        for text in {
            text for s in steps for text in (s.node, s.choice, s.reason, *dict(s.rejected))
        }:
            assert text in page
            assert escape(text) in tex

    def test_html_is_inert_and_self_contained(self, hostile):
        tags = []

        class Tags(HTMLParser):
            def handle_starttag(self, tag, attributes):
                tags.append((tag, dict(attributes)))

        Tags().feed((hostile[1] / "report.html").read_text())
        assert [tag for tag, _ in tags].count("script") == 1  # Ours, which sorts tables.
        links = [
            value for _, found in tags for key, value in found.items() if key in ("src", "href")
        ]
        assert len(links) > 3
        assert all(link.startswith(("data:", "#part")) for link in links)

    def test_file_names_and_the_terminal(self, hostile):
        study, folder = hostile
        assert {"problem-01-f-1.pdf", "problem-02-p.pdf"} < {
            path.name for path in (folder / "figures").iterdir()
        }
        assert all(name in str(study) for name in NAMES)

    def test_csv_holds_no_formula_and_reads_back(self, hostile, tmp_path):
        exported = eet_command("export", hostile[1], cwd=tmp_path).stdout
        assert not any(
            cell.startswith(("=", "@")) for row in csv.reader(io.StringIO(exported)) for cell in row
        )
        (tmp_path / "runs.csv").write_text(exported, encoding="utf-8")
        for source in (tmp_path / "runs.csv", hostile[1]):
            results = eet.read(source)
            assert (results.algorithms, results.problems) == (tuple(NAMES), ("../f_1 {", "@p"))

    @needs_tex
    def test_latex_and_plot_labels(self, hostile):
        text = compile_tex(hostile[1])
        for words in ("ES 50% & #1", "<script>alert(1)</script>", "$x$", "=A1", "[red]\\input{x}"):
            assert words in text
        labels = subprocess.run(
            ["pdftotext", "figures/problem-02-p.pdf", "-"],
            cwd=hostile[1],
            capture_output=True,
            text=True,
            check=True,
        ).stdout
        assert NAMES[0] in labels
        assert "$x$" in labels

    @needs_tex
    def test_the_fragments_go_into_a_paper(self, hostile):
        folder = hostile[1]
        inputs = "".join(f"\\input{{tables/{path.name}}}" for path in folder.glob("tables/*.tex"))
        (folder / "paper.tex").write_text(
            "\\documentclass{article}\\usepackage[margin=2cm]{geometry}\\usepackage{array,booktabs,graphicx}\\sloppy\\begin{document}"
            f"\\input{{methods}}{inputs}\\bibliographystyle{{plain}}\\bibliography{{references}}\\end{{document}}"
        )
        for command in (["pdflatex", "-interaction=nonstopmode", "paper"], ["bibtex", "paper"]):
            subprocess.run(command, cwd=folder, capture_output=True, check=True)
        assert "Dominance statistics" in compile_tex(folder, "paper")

    @needs_chromium
    @pytest.mark.slow
    def test_chromium(self, hostile):
        open_in_chromium(hostile[1])


def test_numbers_are_rounded_with_care():
    assert [number(x) for x in (1e-300, 0.0, 0.10004, 12345.678, 2.5e9, -0.99996, 7)] == [
        "1.00e-300",
        "0",
        "0.100",
        "12346",
        "2.50e9",
        "-1.00",
        "7",
    ]
    assert [p_text(p) for p in (3.21e-12, 0.00049, 0.0499, 0.5312)] == [
        "3.2e-12",
        "0.00049",
        "0.0499",
        "0.53",
    ]
    assert [delta_text(x) for x in (0.0004, -0.9999, 1.0)] == ["0.0004", "-0.999", "1.00"]
    assert "1,000,000.1" in str(eet.compare({"a": [1000000.1] * 5, "b": [1000000.2] * 5}))


def test_notebook_forms(tmp_path):
    found = eet.compare(
        [0, 0, 1e-9, 3, float("inf")], [5, 6, 7, 8, 9e4], names=("<b>", "old"), out=tmp_path
    )
    assert found.to_frame()[["a", "delta"]].values.tolist() == [["<b>", 0.6]]
    assert "\\toprule" in found.to_latex()
    assert "<td>&lt;b&gt;<td" in found._repr_html_()
    figure = found.plot()
    assert isinstance(figure, matplotlib.figure.Figure)
    assert figure.axes[0].get_xscale() == "symlog"
    assert "1 of 5 failed" in figure.axes[0].get_yticklabels()[0].get_text()
    assert json.loads((tmp_path / "result.json").read_text())["comparisons"] == [found.to_dict()]


@pytest.mark.slow
def test_figures_drawn_in_other_processes_are_the_same(monkeypatch):
    monkeypatch.setattr(files, "_FIGURES_PER_PROCESS", 1)
    study = eet.compare({"a": {"p": [1, 2], "q": [3, 4]}, "b": {"p": [2, 5], "q": [1, 7]}})
    assert (
        files.report_files(study._findings, jobs=2)["report.html"]
        == files.report_files(study._findings)["report.html"]
    )
