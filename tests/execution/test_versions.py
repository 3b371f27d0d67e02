"""When stored runs are made again, what the user is told, and what the history keeps."""

import json
import os
import sys
from functools import partial

import pytest

import eet_bench as eet
from tests.support import TWO_FUNCTIONS, run_noting, stored_runs, warned, write

pytestmark = pytest.mark.usefixtures("no_reports")

APART = {
    "study.toml": """
        baseline = "old"
        algorithms = { old.use = "old.py:f", new.use = "new.py:f" }
        experiment.runs = 10
    """,
    "old.py": "import random\ndef f(seed):\n    return random.gauss(0, 1)\n",
    "new.py": "import random\ndef f(seed, k=0):\n    return random.gauss(-9, 1)\n",
}
WRAPPED = {
    "study.toml": """
        algorithms.a = { command = ["./wrapper.sh", "{seed}"] }
        algorithms.b = { use = "old.py:f" }
        experiment.runs = 4
    """,
    "wrapper.sh": '#!/bin/sh\nexec "$(dirname "$0")/build/solver" "$@"\n',
    "build/solver": "#!/bin/sh\necho 1$1\n",
    "old.py": APART["old.py"],
}


def start(folder, files):
    config = write(folder, files)
    for name in files.keys() & {"wrapper.sh", "build/solver"}:
        (folder / name).chmod(0o755)
    return partial(run_noting, config, folder / "out")


def edit(path, old, new):
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new))


def test_the_cost_is_announced_before_a_run_is_made_again(tmp_path, caplog):
    study = start(tmp_path, APART)
    study()
    edit(tmp_path / "new.py", "-9", "9")
    found, made = study()
    assert (made, found.comparisons[0].verdict) == (["new"] * 10, "worse")
    assert "10 stored runs no longer count" in caplog.text
    assert "new: new.py changed." in caplog.text
    assert warned(found, "After 20 runs had been seen, new changed: new.py changed.")


def test_keep_runs_keeps_them_from_then_on_and_every_report_says_so(tmp_path):
    study = start(tmp_path, APART)
    study()
    edit(tmp_path / "new.py", "import random", "import random, os")
    assert study(keep_runs=True)[1] == []
    assert study(runs=11)[1] == ["new", "old"]
    assert warned(eet.load(tmp_path / "out"), "were kept on request (--keep-runs), although new.py")


def test_keep_runs_still_works_after_an_interrupted_redo(tmp_path):
    study = start(tmp_path, APART)
    study()
    edit(tmp_path / "new.py", "import random", "import random, os")

    def interrupt(template):
        template.on("run_finished", lambda *_: sys.exit())

    with pytest.raises(SystemExit):
        eet.run(tmp_path / "study.toml", out=tmp_path / "out", plugins=[interrupt])
    assert study(keep_runs=True)[1] == []


def test_nobody_can_vouch_for_other_parameters(tmp_path, caplog):
    study = start(tmp_path, APART)
    study()
    edit(
        tmp_path / "study.toml", 'new.use = "new.py:f"', 'new = { use = "new.py:f", params.k = 1 }'
    )
    assert study(keep_runs=True)[1] == ["new"] * 10
    assert "params.k went from none to 1" in caplog.text
    assert "--keep-runs" not in caplog.text


def test_an_upgraded_library_redoes_the_runs(tmp_path, monkeypatch, caplog):
    library = {
        "site-packages/fancy_steps/__init__.py": "",
        "site-packages/fancy-1.0.dist-info/METADATA": "Name: fancy\nVersion: 1.0\n",
        "site-packages/fancy-1.0.dist-info/top_level.txt": "fancy_steps\n",
    }
    study = start(tmp_path, APART | library | {"new.py": "import fancy_steps\n" + APART["new.py"]})
    monkeypatch.syspath_prepend(tmp_path / "site-packages")
    study()
    edit(tmp_path / "site-packages/fancy-1.0.dist-info/METADATA", "1.0", "2.0")
    assert study()[1] == ["new"] * 10
    assert "fancy went from 1.0 to 2.0" in caplog.text


def test_a_solver_rebuilt_behind_its_wrapper_redoes_the_runs(tmp_path, caplog):
    study = start(tmp_path, WRAPPED)
    study()
    edit(tmp_path / "build/solver", "echo 1", "echo -")
    assert study()[1] == ["a"] * 4
    assert "a: solver changed." in caplog.text


@pytest.mark.parametrize(("table", "redone"), [("algorithms.new", 10), ("problems.p", 20)])
def test_depends_on_follows_a_pattern(tmp_path, table, redone):
    files = {
        "study.toml": """
            experiment.runs = 10
            [algorithms.old]
            use = "old.py:f"
            [algorithms.new]
            use = "new.py:f"
            [problems.p]
        """.replace(f"[{table}]", f'[{table}]\ndepends_on = ["data/*.csv"]'),
        "data/a.csv": "1",
    }
    study = start(tmp_path, APART | files)
    study()
    write(tmp_path, {"data/notes.txt": ""})
    assert study()[1] == []
    write(tmp_path, {"data/b.csv": "2"})
    assert len(study()[1]) == redone
    edit(tmp_path / "study.toml", "*.csv", "*.tsv")
    with pytest.raises(eet.InputError, match=r"no file matches 'data/\*.tsv'"):
        study()


@pytest.mark.parametrize(("file", "stored"), [("build/solver", 1), ("old.py", 4)])
def test_a_source_that_changes_stops_the_study_before_its_run_is_stored(tmp_path, file, stored):
    start(tmp_path, WRAPPED)

    def rebuild(template):
        path = tmp_path / file
        template.on("run_finished", lambda *_: path.write_text(path.read_text() + "x=1\n"))

    with pytest.raises(eet.StudyError, match=f"{os.path.split(file)[1]} changed during the study"):
        eet.run(tmp_path / "study.toml", out=tmp_path / "out", plugins=[rebuild])
    assert len(stored_runs(tmp_path / "out")) == stored


def test_a_new_comment_or_a_programs_own_log_stops_nothing(tmp_path):
    files = {"build/solver": '#!/bin/sh\necho $1 | tee -a "$2"\n', "solver.log": ""}
    start(tmp_path, WRAPPED | files)
    edit(tmp_path / "study.toml", '"{seed}"', '"{seed}", "solver.log"')

    def remark(template):
        template.on("run_finished", lambda *_: edit(tmp_path / "old.py", "\ndef", "\n#\ndef"))

    assert eet.run(tmp_path / "study.toml", plugins=[remark]).comparisons[0].n_a == 4
    assert len((tmp_path / "solver.log").read_text().split()) == 4 + 1  # One is a check.


def test_a_comment_that_speaks_of_importing_makes_no_run_again(tmp_path):
    study = start(tmp_path, APART)
    study()
    edit(tmp_path / "old.py", "\ndef", "\n# As with importlib.import_module.\ndef")
    assert study()[1] == []


@pytest.mark.parametrize("damage", ["cut short", "emptied", "deleted", "history torn"])
def test_the_history_survives(tmp_path, damage):
    study, manifest = start(tmp_path, APART), tmp_path / "out/study.json"
    study()
    study(alpha=0.2)
    if damage == "deleted":
        manifest.unlink()
    elif damage == "history torn":
        last = max((tmp_path / "out/history").iterdir())
        last.write_bytes(last.read_bytes()[:60])
    else:
        emptied = json.dumps(json.loads(manifest.read_text()) | {"changes": []})
        manifest.write_text(emptied if damage == "emptied" else emptied[:99])
    again, made = study(alpha=0.2)
    assert made == []
    for found in (again, eet.load(tmp_path / "out")):
        assert [x[:34] for x in found.warnings] == ["alpha was changed from 0.05 to 0.2"]


def test_an_edit_of_resolved_toml_is_shown(tmp_path):
    eet.run(write(tmp_path, APART), out=tmp_path / "out")
    edit(tmp_path / "out/resolved.toml", "runs = 10", "runs = 10\nalpha = 0.3")
    assert warned(eet.load(tmp_path / "out"), "alpha was changed from 0.05 to 0.3")


def test_another_config_in_the_same_folder_names_the_first(tmp_path, caplog):
    study = start(tmp_path, APART)
    study()
    other = write(tmp_path / "elsewhere", TWO_FUNCTIONS)
    assert warned(eet.run(other, out=tmp_path / "out"), "This folder held the study of study.toml")
    assert f"eet run {tmp_path / 'study.toml'} --out {tmp_path / 'out'}" in caplog.text
    assert study()[1] == []


def test_an_added_algorithm_and_another_average_are_in_the_report(tmp_path):
    study = start(tmp_path, APART)
    study()
    edit(tmp_path / "study.toml", "algorithms = {", 'algorithms = { third.use = "old.py:f",')
    found, _ = study(average="mean")
    assert warned(found, "After 20 runs had been seen, third was added.")
    assert warned(found, "average was changed from median to mean")


@pytest.mark.parametrize(
    ("command", "files"),
    [
        ('"./wrapper.sh"', {"wrapper.sh": "#!/bin/sh\nBIN=./build\nexec $BIN/solver $1\n"}),
        ('"./wrapper.sh"', {"wrapper.sh": "#!/bin/sh\ncd build\nexec ./solver $1\n"}),
        (
            '"{python}", "w.py"',
            {"w.py": "import subprocess\nsubprocess.run(['build/solver', '2'])\n"},
        ),
        ('"{python}", "-m", "w"', {"w.py": "import os\nos.system('build/solver 2')\n"}),
    ],
)
def test_other_ways_to_wrap_a_solver(tmp_path, command, files):
    config = WRAPPED["study.toml"].replace('"./wrapper.sh"', command)
    study = start(tmp_path, WRAPPED | files | {"study.toml": config})
    study()
    edit(tmp_path / "build/solver", "echo 1", "echo -")
    assert study()[1] == ["a"] * 4


def test_a_module_on_a_path_that_a_run_adds_counts(tmp_path):
    code = (
        "import os, sys\ndef f(seed):\n    sys.path.append(os.path.dirname(__file__) + '/src')\n "
        "   import late_one\n    return late_one.K * seed\n"
    )
    study = start(tmp_path, APART | {"new.py": code, "src/late_one.py": "K = -1\n"})
    study()
    edit(tmp_path / "src/late_one.py", "-1", "1")
    assert study()[0].comparisons[0].verdict == "worse"


def test_depends_on_leaves_results_out(tmp_path):
    config = APART["study.toml"].replace(
        'new.use = "new.py:f"', 'new = { use = "new.py:f", depends_on = ["."] }'
    )
    study = start(tmp_path, APART | {"study.toml": config})
    study()
    assert study()[1] == []
