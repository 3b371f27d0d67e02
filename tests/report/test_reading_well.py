"""A report is a results section: one point of view, short, and fit for a browser and a page."""

import csv
import html
import json
import re

import numpy as np
import pytest

import eet_bench as eet
from eet_bench.report.blocks import Fold
from eet_bench.report.document import full
from tests.report.test_reports import compile_tex, needs_chromium, needs_tex, open_in_chromium
from tests.support import long_answer

PROBLEMS = {x: {"use": f"pymoo:{x}", "shift": True} for x in ("sphere", "ackley", "griewank")}
pytestmark = pytest.mark.xdist_group("reading")


@pytest.fixture(scope="module")
def paper(tmp_path_factory):
    """One's own algorithm is the baseline, and so the second of each pair as it is analysed."""
    folder = tmp_path_factory.mktemp("paper")
    study = eet.run(
        algorithms={
            "mine": {"use": "eet:de", "params": {"pop_size": 10}},
            "rand": "eet:random",
            "ga": "eet:ga",
        },
        problems=PROBLEMS,
        baseline="mine",
        budget=400,
        runs=10,
        out=folder,
        n_jobs=1,
        report={"names": {"mine": "Mine", "rand": "Random"}, "style": "ieee"},
    )
    return study, folder


def words_of(page):
    return " ".join(html.unescape(re.sub("<[^>]*>", " ", page)).split())


def test_all_speaks_from_the_subjects_side_but_the_json(paper):
    study, folder = paper
    pair = next(x for x in study.to_dict()["suite"]["overall"] if x["a"] == "rand")
    assert (pair["b"], pair["verdict"]) == ("mine", "worse")
    page = (folder / "report.html").read_text("utf-8").partition("<h2>Methods")[0]
    for text in (long_answer(study), words_of(page)):
        assert "Mine is better than Random" in text
        assert f"mean delta {-pair['delta']:.2f}" in text
        assert "is worse than Mine" not in text
    assert "3/0/0/0" in study.to_latex()
    with (folder / "tables/overall.csv").open(encoding="utf-8") as file:
        assert all(row[0].startswith("Mine") for row in list(csv.reader(file))[1:])


def test_the_answer_is_followed_by_one_figure_and_one_table(paper):
    page = (paper[1] / "report.html").read_text("utf-8")
    answer = page.partition('id="part0"')[2].partition('id="part1"')[0]
    assert re.findall("<(table|img)", answer) == ["img", "table"]
    assert "U-score" not in page


@needs_tex
@pytest.mark.slow
def test_methods_fill_half_a_column_and_a_caption_two_lines(paper):
    folder = paper[1]
    report = (folder / "report.tex").read_text("utf-8")
    captions = re.findall(r"\\(?:figure)?caption\{(.*)\}", report)
    assert len(captions) > 5
    measured = [r"\vbox{\input{methods}}"]
    measured += [rf"\vbox{{\hsize\textwidth\footnotesize\noindent {x}}}" for x in captions]
    (folder / "fit.tex").write_text(
        r"\documentclass[conference]{IEEEtran}\begin{document}\renewcommand\cite[1]{[10]}"
        r"\renewcommand\label[1]{}\typeout{PAGE \the\textheight}."
        + "".join(rf"\setbox0={x}\typeout{{BOX \the\ht0}}" + "\n" for x in measured)
        + r"\end{document}",
        "utf-8",
    )
    compile_tex(folder, "fit")
    log = (folder / "fit.log").read_text(errors="replace")
    column, methods, *heights = map(float, re.findall(r"(?:PAGE|BOX) ([\d.]+)pt", log))
    assert methods <= column / 2
    assert max(heights) < 2.2 * 9  # IEEEtran's captions have 9 points a line.


PROBE = """<script>
const seen = {};
const first = (table) => [...table.tBodies[0].rows].map((x) => x.cells[0].textContent);
const table = document.querySelector("table");
table.tHead.rows[0].cells[1].click();
seen.ascending = first(table);
table.tHead.rows[0].cells[1].click();
seen.descending = first(table);
const link = [...document.querySelectorAll("nav a")].at(-1);
seen.opens = [document.querySelector(link.hash).open];
link.click();
seen.opens.push(document.querySelector(link.hash).open);
const phone = document.createElement("iframe");
phone.style.width = "360px";
document.body.append(phone);
phone.contentDocument.write(PAGE);
phone.contentDocument.close();
for (const x of phone.contentDocument.querySelectorAll("details")) x.open = true;
seen.width = phone.contentDocument.documentElement.scrollWidth;
document.title = JSON.stringify(seen);
</script>"""


@needs_chromium
@pytest.mark.slow
def test_in_a_browser_tables_sort_contents_open_and_a_phone_is_wide_enough(paper):
    study, folder = paper
    page = (folder / "report.html").read_text("utf-8")
    probe = PROBE.replace("PAGE", json.dumps(page).replace("<", r"\u003c"))
    (folder / "probe.html").write_text(page.replace("</body>", f"{probe}</body>"), "utf-8")
    seen = json.loads(re.search("<title>(.*?)</", open_in_chromium(folder, "probe.html"))[1])
    medians = study.runs().query("algorithm == 'mine'").groupby("problem").value.median()
    assert seen["ascending"] == [*medians.sort_values().index] == seen["descending"][::-1]
    assert seen["opens"] == [False, True]
    assert 300 < seen["width"] <= 360


def test_the_preset_of_cec_has_its_five_figures(paper):
    study = paper[0]
    table = study.to_latex(preset="cec", digits=4)
    own = study.runs().query("algorithm == 'mine' and problem == 'ackley'").value
    row = next(x for x in table.splitlines() if x.startswith("ackley"))
    printed = [float(x) for x in re.findall(r"\d\.\d+E[+-]\d+", re.sub(r"[${}]", "", row))]
    expected = [own.min(), own.max(), own.median(), own.mean(), own.std()]
    assert printed[:5] == pytest.approx(expected, rel=5e-3)
    assert "best & worst & median & mean & sd" in table


def test_an_ordinary_study_is_told_in_150_words_from_one_side():
    rng = np.random.default_rng(0)
    results = {
        name: {f"f{n}": rng.normal(1040 + shift, 10, 12).round() for n in range(6)}
        for name, shift in (("mine", 0), ("de", 15), ("ga", 40))
    }
    text = str(study := eet.compare(results, baseline="mine"))
    assert len(text.split()) <= 150
    assert text.startswith("Overall, on these 6 problems, mine is better than de")
    assert "Warning" not in text
    assert "1,04" in text
    assert "1,04" in study.to_latex()
    folds = [x.title for x in full(study._findings, detailed=True) if isinstance(x, Fold)]
    assert "mine against ga on f0: better" in folds
    assert not [x for x in folds if "against mine" in x]


def test_a_second_opinion_names_the_side_that_its_effect_favours():
    runs = np.random.default_rng(0).normal(size=(2, 20))
    study = eet.compare({"good": runs[0], "bad": runs[1] + 5}, report={"subject": "bad"})
    assert study.comparisons[0].effect.estimate > 0
    assert "bad is worse than good" in long_answer(study)
    assert "Larger favours good" in long_answer(study)
