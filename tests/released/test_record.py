"""A finished study is read from its record, and gives all that the live one gave."""

import json
import shutil
import subprocess
import sys

import pytest

import eet_bench as eet
from eet_bench.report import blocks
from eet_bench.report.document import full
from eet_bench.report.formats.text import to_text
from tests.in_process import eet_here
from tests.support import ROOT, TWO_FUNCTIONS, write

pytestmark = pytest.mark.usefixtures("no_reports")
CONFIGS = ROOT / "tests/released/format_3"
STUDIES = ["each", "overall", "best", "instances", "fronts", "measures", "grid", "ablation"]


def made(name, kind, tmp_path):
    home = shutil.copytree(CONFIGS, tmp_path / "copy", ignore=shutil.ignore_patterns("runs"))
    return getattr(eet, kind)(home / f"{name}.toml", out=tmp_path / "out")


def report_of(study):
    every = list(blocks.walk(list(full(study._findings, detailed=True))))
    shown = [x for x in every if isinstance(x, blocks.Paragraph | blocks.Caution | blocks.Table)]
    return [*to_text(shown).splitlines(), *(x for x in every if isinstance(x, blocks.Cited))]


@pytest.mark.parametrize(
    ("name", "kind"), [*((x, "run") for x in STUDIES), ("tuning", "tune"), ("design", "design")]
)
def test_the_record_gives_what_the_study_gave(tmp_path, monkeypatch, name, kind):
    live = made(name, kind, tmp_path)
    monkeypatch.setattr("eet_bench.studies.stored.StoredStudy.replay", None)
    loaded = eet.load(tmp_path / "out")
    assert loaded.to_dict() == live.to_dict()
    assert report_of(loaded) == report_of(live)
    assert loaded.runs().equals(live.runs())


def test_a_finished_tuning_opens_with_no_sampler_and_no_procedure(tmp_path):
    made("tuning", "tune", tmp_path)
    script = """
import sys
from eet_bench.cli.main import app
app(["status", "out"], standalone_mode=False)
assert "scipy" not in sys.modules
app(["export", "out"], standalone_mode=False)
import eet_bench as eet
repr(eet.load("out"))
deciding = ("studies.plan", "execution.driver", "experimental.sequential", "sensitivity.tuner")
assert not {"optuna", *(f"eet_bench.{x}" for x in deciding)} & sys.modules.keys()
"""
    done = subprocess.run([sys.executable, "-c", script], cwd=tmp_path, capture_output=True)
    assert done.returncode == 0, done.stderr.decode()


def test_verify_compares_the_records_figures_and_not_its_words(tmp_path, monkeypatch):
    eet.run(write(tmp_path, TWO_FUNCTIONS), out=tmp_path / "out", runs=8)
    monkeypatch.setattr("eet_bench.report.wording.verdicts.comparison_sentence", lambda _: "New.")
    eet_here("verify", "out", "--statistics-only", cwd=tmp_path)
    record = json.loads((tmp_path / "out/record.json").read_text())
    record["findings"]["comparisons"][0]["delta"] = 0.99
    (tmp_path / "out/record.json").write_text(json.dumps(record))
    done = eet_here("verify", "out", "--statistics-only", cwd=tmp_path, status=1)
    assert "record.json, comparisons[0], delta says 0.99" in done.stdout


@pytest.mark.parametrize("content", ["", "{}", "[1]", '{"format": 4, "of": '])
def test_the_runs_stand_in_for_a_damaged_record(tmp_path, content):
    live = eet.run(write(tmp_path, TWO_FUNCTIONS), out=tmp_path / "out", runs=8)
    (tmp_path / "out/record.json").write_text(content)
    assert eet.load(tmp_path / "out").to_dict() == live.to_dict()


def test_a_record_does_not_outlive_the_runs_that_it_rests_on(tmp_path):
    eet.run(write(tmp_path, TWO_FUNCTIONS), out=tmp_path / "out", runs=8)
    eet_here("redo", "out", "new/3", cwd=tmp_path)
    with pytest.raises(eet.StudyError, match="not finished"):
        eet.load(tmp_path / "out")
