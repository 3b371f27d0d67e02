"""The shipped studies, the docs' examples, and installs outside the checkout."""

import re
import shutil
import subprocess
import sys
import sysconfig
import venv
from pathlib import Path

import pytest

from tests.report.test_reports import compile_tex, open_in_chromium
from tests.support import ROOT, eet_command

# Cut down to what shows that each one works.
SHORT = {
    "cec": ("run", "budget=400"),
    "suite": ("run", "budget=300"),
    "tuning": ("tune", "trials=4 repeats=2 samples=8 validation_runs=2 budget=60"),
    "design": ("design", "candidates=4 budget=100"),
}


@pytest.mark.slow
@pytest.mark.parametrize(
    "config", sorted((ROOT / "configs").glob("*.toml")), ids=lambda path: path.stem
)
def test_every_shipped_study_runs_and_its_reports_open(config, tmp_path):
    command, settings = SHORT.get(config.stem, ("run", ""))
    flags = [f"--set={setting}" for setting in (*settings.split(), "runs=3")]
    done = eet_command(command, config, *flags, "--out", tmp_path, "--jobs", 1, cwd=tmp_path)
    assert "failed" not in done.stderr
    if shutil.which("pdflatex"):
        assert "Methods" in compile_tex(tmp_path)
    if shutil.which("chromium"):
        open_in_chromium(tmp_path)


BLOCK = re.compile(r"^```(python|toml|csv|console)(?: title=(\S+))?\n(.*?)^```", re.M | re.S)


@pytest.mark.parametrize(
    "page",
    [
        pytest.param(
            path, id=path.name, marks=[pytest.mark.slow] * ("```console" in path.read_text())
        )
        for path in (ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md")))
        if BLOCK.search(path.read_text())
    ],
)
def test_the_examples_of_a_page(page, tmp_path):
    """Titled blocks become files. Other Python runs as one script, then each `$ eet` line."""
    blocks = BLOCK.findall(page.read_text())
    for _, title, text in blocks:
        if title:
            (tmp_path / title).write_text(text, encoding="utf-8")
    assert all(title for language, title, _ in blocks if language in ("toml", "csv"))
    script = "\n".join(
        text for language, title, text in blocks if language == "python" and not title
    )
    subprocess.run([sys.executable, "-c", script], cwd=tmp_path, check=True)
    for session in (text for language, _, text in blocks if language == "console"):
        for line, shown in re.findall(r"^\$ eet (.*)\n((?:[^$].*\n)*)", session, re.M):
            printed = " ".join(eet_command(*line.split(), cwd=tmp_path).stdout.split())
            for part in shown.split("...\n"):
                assert " ".join(part.split()) in printed


@pytest.mark.slow
@pytest.mark.parametrize("source", ["wheel", "git"])
def test_installed_elsewhere_init_and_run_work(source, tmp_path):
    if source == "wheel":
        subprocess.run(
            [sys.executable, "-m", "build", "--outdir", tmp_path, ROOT],
            check=True,
            capture_output=True,
        )
    requirement = str(next(tmp_path.glob("*.whl"))) if source == "wheel" else f"git+{ROOT.as_uri()}"
    venv.create(tmp_path / "env")
    python = tmp_path / "env/bin/python"
    subprocess.run(
        [
            sys.executable,
            "-m",
            "pip",
            "--python",
            python,
            "install",
            "-q",
            "--no-deps",
            requirement,
        ],
        check=True,
        capture_output=True,
    )
    packages = next((tmp_path / "env/lib").glob("*/site-packages"))
    assert {path.name.split("-")[0] for path in packages.iterdir()} == {"eet_bench"}
    # The dependencies are borrowed. A path added like this does not bring the checkout with it.
    (packages / "borrowed.pth").write_text(sysconfig.get_path("purelib"))
    work = tmp_path / "work"
    work.mkdir()
    for arguments in (["init"], ["run", "study.toml", "--set", "runs=3"]):
        subprocess.run(
            [python.with_name("eet"), *arguments], cwd=work, check=True, capture_output=True
        )
    assert "CauchyMutation" in Path(work, "results/study/report.html").read_text()
