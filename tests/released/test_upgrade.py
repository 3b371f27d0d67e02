"""Folders that releases wrote, in store formats 1 to 3. They are never regenerated."""

import json
import shutil
import sys
from pathlib import Path

import pytest

import eet_bench as eet
from eet_bench.report.files import report_files
from eet_bench.store.manifest import Manifest
from tests.in_process import eet_here
from tests.support import outcomes, run_noting

pytestmark = pytest.mark.usefixtures("no_reports")
RELEASED = Path(__file__).parent
FINISHED = sorted(
    x.parent.relative_to(RELEASED).as_posix() for x in RELEASED.glob("*/*/result.json")
)
NAMED_BY_A_CONFIG = [x for x in FINISHED if x != "format_2/objects_study"]


@pytest.fixture
def copy_of(tmp_path):
    def copy(name):
        form, folder = name.split("/")
        return shutil.copytree(RELEASED / form, tmp_path / form) / folder

    return copy


def files_in(folder):
    return {x: x.read_bytes() for x in folder.rglob("*") if x.is_file()}


def kind_of(folder):
    return json.loads((folder / "study.json").read_text())["kind"]


def assert_holds(now, then, place="result"):
    """Later releases may add keys."""
    if isinstance(then, dict):
        for key, value in then.items():
            assert_holds(now.get(key), value, f"{place}.{key}")
    elif isinstance(then, list):
        for n, (new, old) in enumerate(zip(now or [], then, strict=True)):
            assert_holds(new, old, f"{place}[{n}]")
    elif "had been seen" not in str(then):  # The folder's history is told in today's words.
        assert now == then, place


@pytest.mark.parametrize("name", FINISHED)
def test_it_opens_whole_and_nothing_is_written(name):
    folder = RELEASED / name
    before, then = files_in(folder), json.loads((folder / "result.json").read_text())
    study = eet.load(folder)
    assert_holds(study.to_dict(), then)
    assert study.to_dict()["release"] == "0.1.0"
    assert "eet-bench 0.1.0" in repr(study)
    assert "\\toprule" in study.to_latex()
    assert len(study.runs()) == (32 if "confirmed" in name else len(outcomes(folder)))
    assert files_in(folder) == before


@pytest.mark.parametrize("name", NAMED_BY_A_CONFIG)
def test_resuming_makes_no_run_twice_and_keeps_the_earlier_result(copy_of, name):
    folder = copy_of(name)
    before, result = outcomes(folder), (folder / "result.json").read_bytes()
    has_todays_plan = kind_of(folder) == "run" and "instances" not in name
    keys = {} if kind_of(folder) == "run" else {"sampler": "tpe"} if "tun" in name else {}
    resumed = getattr(eet, kind_of(folder))(folder / "resolved.toml", out=folder, **keys)
    after = outcomes(folder)
    assert set(before) <= set(after)
    if has_todays_plan or name.startswith("format_3"):
        assert len({x[:5] for x in after}) - len({x[:5] for x in before}) == len(after) - len(
            before
        )
    else:
        assert resumed.standing == "exploratory"
    if name.startswith("format_3") and kind_of(folder) == "run":
        assert resumed.standing == json.loads(result)["standing"]
    assert [x.read_bytes() for x in folder.glob("earlier/0.1.0-rules-?/result.json")] == [result]
    assert eet.load(folder).to_dict() == resumed.to_dict()
    assert resumed.to_dict()["release"] == eet.__version__


@pytest.mark.parametrize("name", ["format_1/tune", "format_2/ablation", "format_3/grid"])
def test_its_report_is_rebuilt_with_the_verdicts_as_they_were(copy_of, name):
    folder = copy_of(name)
    then = json.loads((folder / "result.json").read_text())
    eet_here("report", folder, cwd=folder)
    assert json.loads((folder / "study.json").read_text())["format"] == 4
    (folder / "result.json").unlink()
    study = eet.load(folder)
    assert_holds(study.to_dict(), then)
    assert b"eet-bench 0.1.0" in report_files(study._findings)["report.html"]


def test_an_upgrade_that_is_killed_before_its_last_step_loses_nothing(copy_of, monkeypatch):
    folder = copy_of("format_3/each")
    then = eet.load(folder).to_dict()
    with monkeypatch.context() as patch:
        patch.setattr(Manifest, "update", lambda *_: sys.exit())
        with pytest.raises(SystemExit):
            eet.run(folder / "resolved.toml", out=folder)
    assert (folder / "record.json").exists()
    assert eet.load(folder).to_dict() == then
    assert eet.run(folder / "resolved.toml", out=folder).standing == "planned"


def test_an_interrupted_study_goes_on_from_its_runs(copy_of, monkeypatch):
    folder = copy_of("format_3/interrupted")
    assert json.loads(eet_here("status", ".", "--json", cwd=folder).stdout)["state"] == "stopped"
    before = outcomes(folder)
    study, made = run_noting(folder / "resolved.toml", folder)
    assert len(study.runs()) == len(before) + len(made) == len(set(outcomes(folder)))
    assert study.standing == "planned"


def edit(path, old, new):
    path.write_text(path.read_text().replace(old, new))


def test_an_edit_before_the_upgrade_redoes_only_what_it_touched_until_it_is_undone(copy_of):
    folder = copy_of("format_1/run")
    edit(folder.parent / "code.py", "gauss(1 + x", "gauss(2 + x")
    assert set(run_noting(folder / "resolved.toml", folder, max_runs=12)[1]) == {"old"}
    edit(folder.parent / "code.py", "gauss(2 + x", "gauss(1 + x")
    assert "old" not in run_noting(folder / "resolved.toml", folder, max_runs=12)[1]


@pytest.mark.parametrize(("size", "redone"), [("0.1", 0), ("0.2", 14)])
def test_a_change_to_what_a_program_imports_is_seen(copy_of, size, redone):
    folder = copy_of("format_1/imports")
    (folder.parent / "noise.py").write_text(f"SIZE = {size}\n")
    assert len(run_noting(folder / "resolved.toml", folder)[1]) == redone


def test_a_study_of_python_objects_resumes(copy_of, monkeypatch):
    folder = copy_of("format_2/objects_study")
    before = outcomes(folder)
    monkeypatch.syspath_prepend(folder.parent)
    monkeypatch.delitem(sys.modules, "objects", raising=False)
    assert __import__("objects").study(folder).warnings == []
    assert outcomes(folder) == before


def test_an_old_tuning_is_an_optuna_study():
    tuned = eet.load(RELEASED / "format_1/tpe").tuning["old"]
    assert tuned.winners == [{"x": -0.99579}, {"x": -0.98741}]
    assert tuned.to_optuna(2).best_params == tuned.winners[1]


def test_the_commands_take_it_as_it_is(copy_of):
    home = copy_of("format_2/each").parent
    assert json.loads(eet_here("status", "each", "--json", cwd=home).stdout)["state"] == "finished"
    assert json.loads(eet_here("verify", "each", "--json", "-j", "1", cwd=home).stdout)["ok"]
    merged = eet_here("merge", "shards", "--out", "joined", "--json", cwd=home)
    assert json.loads(merged.stdout)["runs"] == 24
    assert "Withdrew 1 run" in eet_here("redo", "shards", "old/1", cwd=home).stdout


def test_an_old_archive_has_its_runs_verified(tmp_path):
    done = eet_here("verify", RELEASED / "format_3/archive.zip", "--json", "-j", "1", cwd=tmp_path)
    found = json.loads(done.stdout)
    assert (found["ok"], found["runs_repeated"]) == (True, 20)
