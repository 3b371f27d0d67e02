"""The shipped studies, and installs outside the checkout."""

import os
import re
import shlex
import shutil
import subprocess
import sys
import sysconfig
import venv

import pytest

from eet_bench.cli.starters import STARTERS
from tests.e2e.pages import assert_shows
from tests.in_process import eet_here
from tests.report.test_reports import compile_tex, open_in_chromium
from tests.support import ROOT

pytestmark = pytest.mark.slow

# Cut down to what shows that each one works.
SHORT = {
    "cec": ("run", "budget=400"),
    "grid": ("run", "budget=200 problems.bbob.functions=[1,8,15]"),
    "measures": ("run", "problems.bbob.functions=[1,8,15]"),
    "bbob": ("run", "problems.bbob.functions=[1,8,15]"),
    "tuning": ("tune", "trials=4 repeats=2 samples=8 validation_runs=2 budget=60"),
    "tuned-suite": ("tune", "trials=4 repeats=2 validation_runs=2 budget=100"),
    "design": ("design", "candidates=4 budget=100"),
}
OWN_TEST = {"suite", "quickstart"}  # The demo, and the starter that an install runs.
CONFIGS = [x for x in sorted((ROOT / "configs").glob("*.toml")) if x.stem not in OWN_TEST]


def assert_reports_open(folder):
    if shutil.which("pdflatex"):
        assert "Methods" in compile_tex(folder)
    if shutil.which("chromium"):
        open_in_chromium(folder)


@pytest.mark.parametrize("config", CONFIGS, ids=lambda path: path.stem)
def test_every_shipped_study_runs_and_its_reports_open(config, tmp_path):
    command, settings = SHORT.get(config.stem, ("run", ""))
    flags = [f"--set={setting}" for setting in (*settings.split(), "runs=3")]
    done = eet_here(command, config, *flags, "--out", tmp_path, "--jobs", 1, cwd=tmp_path)
    assert "failed" not in done.stderr
    assert_reports_open(tmp_path)
    resumed = eet_here("run", tmp_path, "--jobs", 1, cwd=tmp_path)
    assert not re.search("no longer|not checked|none could be", done.stderr + resumed.stderr)


def test_the_demo_says_what_the_readme_shows(tmp_path):
    recipe = re.search(r"^demo:.*\n\t\$\(BIN\)/eet (.*)", (ROOT / "Makefile").read_text(), re.M)
    done = eet_here(*shlex.split(recipe[1]), "--out", tmp_path, "--jobs", 1, cwd=ROOT)
    shown = re.search(r"```text\n(Overall.*?)```", (ROOT / "README.md").read_text("utf-8"), re.S)
    assert_shows(shown[1], done.stdout)
    assert "Warning" not in done.stdout
    assert_reports_open(tmp_path)


def call(*words, cwd=None):
    environment = {name: x for name, x in os.environ.items() if name != "PYTHONPATH"}
    done = subprocess.run(words, cwd=cwd, env=environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr


def installed(requirement, folder):
    """The `eet` of a new environment, which cannot see the checkout."""
    venv.create(folder)
    pip = sys.executable, "-m", "pip", "--python", folder / "bin/python"
    call(*pip, "install", "--no-deps", "--no-compile", requirement)
    packages = next((folder / "lib").glob("*/site-packages"))
    assert {path.name.split("-")[0] for path in packages.iterdir()} == {"eet_bench"}
    # The dependencies are borrowed. A path added like this does not bring the checkout with it.
    (packages / "borrowed.pth").write_text(sysconfig.get_path("purelib"))
    return folder / "bin/eet"


def files_in(folder):
    paths = (x for x in folder.rglob("*") if x.is_file() and x.suffix != ".pyc")
    return {path.relative_to(folder).as_posix() for path in paths}


def test_a_wheel_runs_the_first_starter_and_has_the_files_of_all(tmp_path):
    call(sys.executable, "-m", "build", "--outdir", tmp_path, ROOT)
    eet = installed(next(tmp_path.glob("*.whl")), tmp_path / "env")
    call(eet, "init", "work", cwd=tmp_path)
    (command,) = STARTERS["operator"].commands
    call(eet, *command.split()[1:], "--set", "runs=3", "--jobs", "1", cwd=tmp_path / "work")
    assert "CauchyMutation" in (tmp_path / "work/results/study/report.html").read_text("utf-8")
    assert_reports_open(tmp_path / "work/results/study")
    examples = next((tmp_path / "env/lib").glob("*/site-packages/eet_bench/examples"))
    for name in ("configs", "problems"):
        assert files_in(examples / name) == files_in(ROOT / name)


def test_an_install_from_a_git_url_runs_a_starter(tmp_path):
    eet = installed(f"git+{ROOT.as_uri()}", tmp_path / "env")
    call(eet, "init", "work", "--starter", "results", cwd=tmp_path)
    (command,) = STARTERS["results"].commands
    call(eet, *command.split()[1:], cwd=tmp_path / "work")


def test_the_irace_starter_runs_as_it_suggests(tmp_path):
    _, *commands = eet_here("init", "--starter", "irace", cwd=tmp_path).stdout.splitlines()
    for command in commands:
        eet_here(*command.split()[1:], cwd=tmp_path)
    assert list(tmp_path.glob("results/*/tuned.toml"))
