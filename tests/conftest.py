import os
import shutil
import subprocess
import tempfile
from pathlib import Path

import pytest
from hypothesis import settings

os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=60)
settings.load_profile("seeded")
OF_ANALYSIS = {"core", "experimental", "generation", "measures", "readers", "report", "sensitivity"}
OF_ANALYSIS |= {"suite"}


@pytest.fixture
def no_reports(monkeypatch):
    """Drawing figures takes seconds, which tests of other things need not wait for."""
    monkeypatch.setattr("eet_bench.report.files.report_files", lambda *_, **__: {})


@pytest.fixture
def no_repeats(monkeypatch):
    """A study ends by making some runs again, which tests that count runs would count too."""
    monkeypatch.setattr("eet_bench.execution.checks.RunChecks.conclude", lambda _: None)


@pytest.fixture(autouse=True)
def repeats_only_where_runs_are_tested(request):
    """The fresh process takes longer than a toy study, and says nothing of its statistics."""
    if request.path.parent.name in OF_ANALYSIS:
        request.getfixturevalue("no_repeats")


@pytest.fixture(scope="session")
def slurm():
    if not (shutil.which("slurmctld") and os.geteuid() == 0):
        pytest.skip("needs Slurm, and root to start it")
    folder = Path(tempfile.mkdtemp(prefix="eet-slurm-"))  # Its parents must be open to munge.
    folder.chmod(0o755)
    tool = ["bash", str(Path(__file__).parent / "e2e/local-slurm")]
    subprocess.run(
        [*tool, "start", folder / "cluster"],
        check=True,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
    )
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("SLURM_CONF", str(folder / "cluster/slurm.conf"))
        try:
            yield
        finally:
            subprocess.run([*tool, "stop", folder / "cluster"], check=False)
    shutil.rmtree(folder, ignore_errors=True)
