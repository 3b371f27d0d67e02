"""The docs are true: their examples run, and their reference is that of the code."""

import subprocess
import sys

import pytest

from docs.tools import reference
from tests.e2e.pages import examples, follow
from tests.execution.test_isolation import wait_for
from tests.in_process import eet_here
from tests.support import ROOT, queue

DOCS = ROOT / "docs"
ON_SLURM = DOCS / "how-to/slurm-array.md"
PAPERS = [DOCS / "tutorial.md", *sorted(DOCS.glob("how-to/*-paper.md"))]
PAGES = [ROOT / "README.md", *sorted({*DOCS.rglob("*.md")} - {ON_SLURM, *PAPERS})]


def case(page):
    has_commands = any(language == "console" for language, *_ in examples(page))
    return pytest.param(page, id=page.name, marks=pytest.mark.slow if has_commands else ())


@pytest.mark.usefixtures("no_reports")
@pytest.mark.parametrize("page", [case(page) for page in PAGES if examples(page)])
def test_the_examples_of_a_page(page, tmp_path):
    follow(page, tmp_path)


@pytest.mark.slow
@pytest.mark.parametrize("page", PAPERS, ids=lambda page: page.name)
def test_a_page_ends_in_a_paper_with_nothing_missing(page, tmp_path):
    follow(page, tmp_path)
    log = (tmp_path / "paper.log").read_text(errors="replace")
    assert "undefined" not in log
    assert "Overfull" not in log


@pytest.mark.slow
@pytest.mark.xdist_group("slurm")
@pytest.mark.usefixtures("slurm")
def test_the_how_to_for_slurm(tmp_path):
    def eet(words):
        wait_for(lambda: not queue(), seconds=300)
        return eet_here(*words, cwd=tmp_path).stdout

    follow(ON_SLURM, tmp_path, eet)
    assert (tmp_path / "results/study/report.html").exists()


@pytest.mark.slow
def test_the_notebook_shows_progress_a_table_and_a_figure(tmp_path):
    import nbclient  # `make test` does not install these.
    import nbformat

    notebook = nbformat.read(DOCS / "notebook.ipynb", as_version=4)
    updates = []

    class Watching(nbclient.NotebookClient):
        def process_message(self, msg, cell, cell_index):
            if msg["msg_type"] == "update_display_data":
                updates.append(msg["content"]["data"]["text/html"])
            return super().process_message(msg, cell, cell_index)

    here = {"metadata": {"path": tmp_path}}
    Watching(notebook, resources=here, extra_arguments=["--transport=ipc"]).execute()
    assert any("runs made" in x for x in updates)
    assert updates[-1] == ""
    outputs = [x for cell in notebook.cells for x in cell.get("outputs", ())]
    assert {"text/html", "image/png"} <= {kind for x in outputs for kind in x.get("data", ())}
    assert not [x.text for x in outputs if x.get("name") == "stderr"]


def test_the_reference_is_that_of_the_code():
    stale = [path.name for path, x in reference.pages().items() if path.read_text("utf-8") != x]
    assert not stale, "Run: make docs"


@pytest.mark.slow
def test_the_site_builds_with_no_broken_link(tmp_path):
    build = [sys.executable, "-m", "mkdocs", "build", "--strict", "--site-dir", tmp_path]
    subprocess.run(build, cwd=ROOT, check=True)
    assert 'class="filename">greedy.py' in (tmp_path / "tutorial.html").read_text("utf-8")
