"""`eet pack`, and what a reviewer does with the archive."""

import getpass
import hashlib
import json
import os
import shutil
import socket
import sys
import tomllib
import zipfile
from pathlib import Path

import pytest

from tests.in_process import eet_here
from tests.support import eet_command, write

FILES = {
    "study/study.toml": """
        baseline = "old"
        budget = 20
        [algorithms.old]
        use = "eet:random"
        [algorithms.new]
        use = "../lib/code.py:search"
        depends_on = ["steps.txt"]
        [problems.set]
        use = "../lib/code.py:Bowl"
        instance = "data/*.txt"
        [experiment]
        runs = 12
        measure = ["value", "../lib/code.py:doubled"]
        [slurm]
        account = "secret-lab"
        setup = ["export TOKEN=hunter2"]
    """,
    "lib/code.py": """
        import os, pathlib
        import numpy as np
        from pymoo.core.problem import Problem
        from helper import step

        if mark := os.environ.get("MARK"):
            pathlib.Path(mark).touch()

        class Bowl(Problem):
            def __init__(self, instance):
                self.centre = float(pathlib.Path(instance).read_text())
                super().__init__(n_var=2, xl=-5, xu=5)

            def _evaluate(self, X, out):
                out["F"] = ((X - self.centre) ** 2).sum(axis=1)

        def search(seed, problem):
            import getpass, socket
            rng = np.random.default_rng(seed)
            problem.record(by=os.environ.get("STAMP", "-"), steps=open("steps.txt").read())
            if seed % 4 == 0:
                raise OSError(f"{getpass.getuser()}@{socket.gethostname()} lacks {__file__}")
            for _ in range(20):
                problem(step(rng))

        def doubled(run):
            return 2 * run.value
    """,
    "lib/helper.py": "def step(rng):\n    return rng.normal(1, 1, 2).clip(-5, 5)\n",
    "lib/unrelated.txt": "Not part of the study.",
    "study/steps.txt": "20",
    "study/data/a.txt": "1",
    "study/data/b.txt": "1.5",
}
STRAYS = dict.fromkeys(
    (".git/config", "notes.md", "slurm.log", "runs/notes.txt", "figures/mine.pdf"), "Private."
)


@pytest.fixture(scope="module")
def packed(tmp_path_factory):
    """A folder with the archives, and without the study that they were made of."""
    home, folder = (tmp_path_factory.mktemp(x) for x in ("jane-doe", "reviewer"))
    write(home, FILES)
    stamped = os.environ | {"STAMP": socket.gethostname()}
    eet_command("run", "study.toml", "--out=../out", "--jobs=1", cwd=home / "study", env=stamped)
    write(home / "out", STRAYS)
    with (home / "out/report.tex").open("a") as report:
        report.write("We won everywhere.")
    whole = ("--anonymous", "--json", "--out", folder / "whole.zip")
    (folder / "said.json").write_text(eet_command("pack", "out", *whole, cwd=home).stdout)
    eet_here("pack", "out", "--leave-out=b.txt", "--out", folder / "part.zip", cwd=home)
    assert (
        "no file"
        in eet_here("pack", "out", "--leave-out=c.txt", "--out=x.zip", cwd=home, status=2).stderr
    )
    write(home, {"study/data/a.txt": "2"})
    assert "changed" in eet_here("pack", "out", "--out=x.zip", cwd=home, status=2).stderr
    shutil.rmtree(home)
    return folder


def contents(path):
    with zipfile.ZipFile(path) as archive:
        return {x: archive.read(x) for x in archive.namelist() if not x.endswith("/")}


def rewritten(path, target, changes):
    with zipfile.ZipFile(target, "w") as archive:
        for name, data in (contents(path) | changes).items():
            archive.writestr(name, data)
    return target


@pytest.mark.slow
@pytest.mark.xdist_group("archives")
class TestAnArchive:
    def test_holds_what_the_study_used_and_no_more(self, packed):
        files = contents(packed / "whole.zip")
        own = {x.removeprefix("code/") for x in files if x.startswith("code/")}
        assert own == FILES.keys() - {"lib/unrelated.txt"}
        assert {"README.md", "results/report.html", "results/result.json"} <= files.keys()
        assert f"numpy=={sys.modules['numpy'].__version__}" in files["requirements.txt"].decode()

    @pytest.mark.parametrize("name", ["whole.zip", "part.zip"])
    def test_holds_no_stray_file_cluster_setting_or_edited_report(self, packed, name):
        files = contents(packed / name)
        assert not files.keys() & {f"results/{x}" for x in [*STRAYS, "runs.log"]}
        text = b"".join(files.values())
        assert [x for x in (b"Private.", b"secret-lab", b"hunter2", b"We won") if x in text] == []
        assert tomllib.loads(files["code/study/study.toml"].decode())["budget"] == 20

    def test_says_what_it_left_out(self, packed):
        said = json.loads((packed / "said.json").read_text())["not_needed"]
        assert set(said) - {"runs.log"} == {"[slurm]", ".git", *STRAYS} - {".git/config"}

    def test_verifies_elsewhere_and_says_that_it_runs_code(self, packed):
        done = eet_command("verify", "whole.zip", "--all", "--json", "--jobs=1", cwd=packed)
        assert "This runs the code in whole.zip" in done.stderr
        found = json.loads(done.stdout)
        assert (found["ok"], found["runs_repeated"], found["runs_stored"]) == (True, 24, 24)

    @pytest.mark.parametrize("command", [("verify", "--statistics-only"), ("report",)])
    def test_is_read_without_running_its_code(self, packed, tmp_path, monkeypatch, command):
        monkeypatch.setenv("MARK", str(tmp_path / "ran"))
        eet_here(*command, shutil.copy(packed / "whole.zip", tmp_path), cwd=tmp_path)
        assert not (tmp_path / "ran").exists()

    def test_names_nobody_if_it_is_anonymous(self, packed):
        told = f"{getpass.getuser()}@{socket.gethostname()}"

        def leaks(name):
            text = b"".join(x for k, x in contents(packed / name).items() if "code/" not in k)
            return [x for x in ("jane-doe", told) if x.encode() in text]

        assert leaks("part.zip") == ["jane-doe", told]
        assert leaks("whole.zip") == []

    def test_keeps_the_checksum_of_a_file_left_out(self, packed):
        files = contents(packed / "part.zip")
        assert json.loads(files["archive.json"])["left_out"] == {
            "code/study/data/b.txt": hashlib.sha256(b"1.5").hexdigest()
        }
        assert "code/study/data/b.txt" not in files
        said = " ".join(eet_here("verify", "part.zip", cwd=packed).stdout.split())
        assert "Repeated only the decisions" in said
        assert "b.txt was left out" in said

    def test_fails_if_it_was_edited(self, packed, tmp_path):
        edited = rewritten(packed / "whole.zip", tmp_path / "x.zip", {"results/report.tex": "Won."})
        said = eet_here("verify", edited, "--statistics-only", cwd=tmp_path, status=1).stdout
        assert "results/report.tex is not as it was packed" in said

    @pytest.mark.parametrize("name", ["results/report.tex", "results/report.html"])
    def test_fails_if_a_report_and_its_checksum_were_edited(self, packed, tmp_path, name):
        files = contents(packed / "whole.zip")
        report, index = files[name].replace(b"old", b"new", 1), json.loads(files["archive.json"])
        index["files"][name] = hashlib.sha256(report).hexdigest()
        changes = {name: report, "archive.json": json.dumps(index)}
        edited = rewritten(packed / "whole.zip", tmp_path / "x.zip", changes)
        done = eet_here("verify", edited, "--statistics-only", "--json", cwd=tmp_path, status=1)
        assert json.loads(done.stdout)["differences"] == [f"{name} is not what the runs give."]

    def test_is_never_unpacked_outside_its_folder(self, packed, tmp_path):
        (inside := tmp_path / "in").mkdir()
        strays = dict.fromkeys(("../../stray", "results/../../stray", f"{tmp_path}/stray"), "x")
        eet_here("report", rewritten(packed / "whole.zip", inside / "x.zip", strays), cwd=inside)
        assert [x.name for x in tmp_path.iterdir()] == ["in"]
        assert sorted(x.name for x in inside.iterdir()) == ["x", "x.zip"]

    def test_that_is_cut_short_is_refused(self, packed, tmp_path):
        (tmp_path / "x.zip").write_bytes((packed / "whole.zip").read_bytes()[:5000])
        assert "Fetch it again" in eet_here("verify", "x.zip", cwd=tmp_path, status=2).stderr


@pytest.fixture(scope="module")
def in_one_folder(tmp_path_factory):
    """A study whose results lie beside its code."""
    folder = tmp_path_factory.mktemp("study")
    config = """
        algorithms = { a.use = "mine.py:a", b.use = "mine.py:a" }
        experiment.runs = 5
    """
    code = "# By Jane Quill, in /srv/people/u4711/ga.\ndef a(seed):\n    return max(seed % 7, 1)\n"
    write(folder, {"study.toml": config, "mine.py": code, "notes.md": "Private."})
    eet_here("run", "study.toml", "--out=.", "--jobs=1", cwd=folder)
    return folder


@pytest.mark.slow
@pytest.mark.xdist_group("anonymous")
class TestAnonymity:
    @staticmethod
    def pack_as(user, home, folder, monkeypatch, status):
        monkeypatch.setenv("LOGNAME", user)
        monkeypatch.setattr(Path, "home", lambda: Path(home))
        out = f"--out=../{user}.zip"
        return eet_here("pack", ".", "--anonymous", "--json", out, cwd=folder, status=status)

    @pytest.mark.parametrize(("user", "home"), [("quill", "/home/q"), ("x", "/srv/people/u4711")])
    def test_a_name_that_would_remain_stops_it(self, in_one_folder, monkeypatch, user, home):
        said = self.pack_as(user, home, in_one_folder, monkeypatch, status=2).stderr
        assert "code/mine.py: # By Jane Quill, in /srv/people/u4711/ga." in " ".join(said.split())
        assert not (in_one_folder.parent / f"{user}.zip").exists()

    def test_a_login_that_is_an_ordinary_word_does_not(self, in_one_folder, monkeypatch):
        said = json.loads(self.pack_as("max", "/home/max", in_one_folder, monkeypatch, 0).stdout)
        assert said["code"] == ["code/mine.py", "code/study.toml"]
        assert set(said["not_needed"]) - {"runs.log"} == {"notes.md"}
