"""Real Dask and real Slurm, on loopback."""

import json
import os
import shutil
import signal
import subprocess
import sys
import time

import pytest

import eet_bench as eet
from eet_bench.folders.status import status
from eet_bench.usercode.loading import find
from eet_bench.usercode.parcels import pack
from tests.execution.test_attribution import programs
from tests.execution.test_isolation import SLOW, TUNING, wait_for
from tests.in_process import eet_here
from tests.support import EET, TWO_FUNCTIONS, outcomes, queue, stored_runs, write

pytestmark = pytest.mark.usefixtures("no_reports")


def study(folder, command, tables):
    write(folder, SLOW)
    with (folder / "study.toml").open("a") as config:
        config.write(TUNING * (command == "tune"))
    calm = getattr(eet, command)(folder / "study.toml", out=folder / "calm").to_dict()
    with (folder / "study.toml").open("a") as config:
        config.write(f"\n{tables}\n")
    return calm


def assert_same(folder, calm):
    assert json.loads((folder / "out/result.json").read_text()) == calm
    assert outcomes(folder / "out") == outcomes(folder / "calm")


@pytest.mark.slow
def test_a_local_dask_cluster_listens_on_loopback_and_survives_a_lost_worker(tmp_path):
    pytest.importorskip("distributed")
    import psutil

    calm = study(tmp_path, "tune", "[dask]\nworkers = 2")
    arguments = [*EET, "tune", "study.toml", "--out", "out"]
    driver = psutil.Popen(arguments, cwd=tmp_path, env=os.environ | {"PAUSE": "0.015"})
    wait_for(lambda: len(stored_runs(tmp_path / "out")) > 4)
    family = [driver, *driver.children(recursive=True)]
    assert {c.laddr.ip for p in family for c in p.net_connections() if c.status == "LISTEN"} == {
        "127.0.0.1"
    }
    next(p for p in family if "worker.py" in " ".join(p.cmdline())).parent().send_signal(
        signal.SIGKILL
    )
    assert driver.wait() == 0
    assert_same(tmp_path, calm)
    assert "noise" in (tmp_path / "out/runs.log").read_text()


@pytest.mark.slow
def test_an_existing_scheduler_gets_the_same_isolation():
    distributed = pytest.importorskip("distributed")
    web = {"dashboard_address": "127.0.0.1:0", "worker_dashboard_address": "127.0.0.1:0"}
    with distributed.LocalCluster(
        n_workers=1, threads_per_worker=2, host="127.0.0.1", **web
    ) as cluster:
        crashing = lambda seed: os._exit(1) if seed % 3 == 0 else seed  # noqa: E731
        found = eet.run(
            algorithms={"a": crashing, "b": abs},
            runs=8,
            dask={"address": cluster.scheduler_address},
        )
    assert any("exited with status 1" in warning for warning in found.comparisons[0].warnings)


@pytest.mark.slow
def test_a_run_that_outlives_every_dask_worker_stops_the_study(monkeypatch):
    pytest.importorskip("distributed")
    monkeypatch.setattr("eet_bench.execution.cluster._LOSSES_IN_A_ROW", 2)  # Each takes seconds.

    def endless(seed):
        time.sleep(0.5)
        os.kill(os.getppid(), signal.SIGKILL)  # Its Dask worker, as at the wall time.
        time.sleep(600)

    with pytest.raises(eet.StudyError, match=r"has now lost 2 workers.*Raise walltime"):
        eet.run(algorithms=dict.fromkeys("ab", endless), runs=2, dask={"workers": 1})


def test_users_files_reach_a_worker_that_cannot_see_them(tmp_path):
    write(
        tmp_path / "home",
        {
            "code.py": "from far_helper import N\ndef f(seed):\n    return N\n",
            "far_helper.py": "N = 7\n",
        },
    )
    payload = pack(find("code.py:f", tmp_path / "home", "here"))
    shutil.rmtree(tmp_path / "home")
    script = "import pickle, sys; print(pickle.load(sys.stdin.buffer).load()(1))"
    assert (
        subprocess.run(
            [sys.executable, "-c", script], input=payload, capture_output=True, check=True
        ).stdout.strip()
        == b"7"
    )


def test_the_script_keeps_users_text_as_text(tmp_path):
    write(tmp_path, SLOW)
    config = (tmp_path / "study.toml").rename(tmp_path / "my $(study) 50%.toml")
    script = eet_here("submit", config.name, "--dry-run", cwd=tmp_path).stdout
    assert f'#SBATCH --output="{tmp_path}/results/my $(study) 50%%/slurm.log"' in script
    assert f"run '{config}' --out" in script
    assert "#SBATCH --requeue" in script
    assert not (tmp_path / "results").exists()


def test_submitting_states_the_cost_beside_the_request(tmp_path, monkeypatch):
    monkeypatch.setattr("eet_bench.studies.checking.seconds_per_run", lambda _: (1800, False))
    write(tmp_path, TWO_FUNCTIONS)
    settings = ("runs=20", "slurm.cpus=4", 'slurm.time="1:00:00"')
    flags = ("--array=2", "--dry-run", *(f"--set={x}" for x in settings))
    said = " ".join(eet_here("submit", "study.toml", *flags, cwd=tmp_path).stderr.split())
    assert "about 20 core-hours" in said  # 40 runs of half an hour.
    assert "It asks for 8" in said
    assert "requeued 2 times" in said


def test_an_arrays_tasks_get_their_shard_and_the_users_settings(tmp_path):
    write(tmp_path, SLOW)
    setting = "schedule=[4,  9] # $(touch pwned) '"
    words = ["study.toml", "--array", 3, "--set", setting, "--set", "max_runs=9", "--dry-run"]
    done = eet_here("submit", *words, "--json", cwd=tmp_path)
    assert "Shard 3/3 will have nothing to do" in done.stderr
    printed = json.loads(done.stdout)
    assert "#SBATCH --array=1-3" in printed["script"]
    assert "--shard" not in printed["finishing_script"]
    script = printed["script"].replace("\nexec ", "\nprintf '%s\\n' ")
    environment = os.environ | {"SLURM_ARRAY_TASK_ID": "2"}
    received = subprocess.check_output(["bash"], input=script, text=True, env=environment)
    given = [x for x in received.splitlines() if not x.startswith("--as-submitted=")]
    assert given[-7:] == [*words[3:7], "--requeue", "--shard", "2/3"]
    assert not (tmp_path / "pwned").exists()


@pytest.mark.slow
@pytest.mark.xdist_group("slurm")
@pytest.mark.usefixtures("slurm")
class TestSlurm:
    def submit(self, folder, *flags):
        done = eet_here("submit", "study.toml", "--out", "out", "--json", *flags, cwd=folder)
        return json.loads(done.stdout)["job"]

    def test_a_job_requeues_itself(self, tmp_path):
        slow_at_first = "export PAUSE=$([ -z $SLURM_RESTART_COUNT ] && echo 0.3 || echo 0)"
        calm = study(tmp_path, "tune", f"[slurm]\ncpus = 1\nsetup = ['{slow_at_first}']")
        job = self.submit(tmp_path)
        wait_for(lambda: len(stored_runs(tmp_path / "out")) > 4)
        subprocess.run(["scancel", "--batch", "--signal=USR1", job], check=True)  # As at wall time.
        wait_for(lambda: not queue(), seconds=300)
        assert "the job is requeued" in (tmp_path / "out/slurm.log").read_text()
        assert json.loads((tmp_path / "out/study.json").read_text())["jobs"] == 1
        assert_same(tmp_path, calm)

    def test_an_array_with_a_task_cancelled_and_another_requeued(self, tmp_path):
        solver = """
            #!/bin/sh
            trap 'echo 999; exit 0' TERM
            sleep ${PAUSE:-0} > /dev/null 2>&1 &
            wait
            echo $(($1 % 1000))
        """
        first_attempts = 'if [ "$SLURM_ARRAY_TASK_ID" ] && [ ! "$SLURM_RESTART_COUNT" ]'
        table = f"slurm = {{ cpus = 1, setup = ['{first_attempts}; then export PAUSE=1.5; fi'] }}"
        config = programs(tmp_path, solver, f"    {table}")
        calm = eet.run(config, out=tmp_path / "calm", runs=24).to_dict()
        array = self.submit(tmp_path, "--array", 3, "--set", "runs=24")
        out = tmp_path / "out"

        def states():
            return [shard.state for shard in status(out).shards]

        assert "finished" not in states()
        wait_for(lambda: len(list((out / "runs").glob("*.jsonl"))) == 3)
        subprocess.run(["scancel", f"{array}_1"], check=True)
        # The last task has the array's own number, and must not requeue the others.
        subprocess.run(["scancel", "--batch", "--signal=USR1", f"{array}_3"], check=True)
        wait_for(lambda: states()[0] == "stopped")
        assert "before the end: shard" in eet_here("status", "out", cwd=tmp_path).stdout
        wait_for(lambda: not queue(), seconds=300)
        assert states() == ["stopped", "finished", "finished"]
        logs = [(out / f"shards/{n}-of-3.slurm.log").read_text() for n in (1, 2, 3)]
        assert ["REQUEUE" in log.upper() for log in logs] == [False, False, True]
        assert_same(tmp_path, calm)

    def test_a_job_that_waits_is_queued_and_runs_the_config_as_it_was_submitted(self, tmp_path):
        calm = study(tmp_path, "run", '[slurm]\ncpus = 1\noptions = ["--hold"]')
        job = self.submit(tmp_path)
        found = status(tmp_path / "out")
        assert (found.state, found.slurm_jobs) == ("queued", {job: "pending"})
        config = tmp_path / "study.toml"
        config.write_text(f"seed = 99\n{config.read_text()}")
        subprocess.run(["scontrol", "release", job], check=True)
        wait_for(lambda: not queue(), seconds=300)
        assert_same(tmp_path, calm)
        assert status(tmp_path / "out").state == "finished"

    def test_a_job_that_finishes_no_run_stops(self, tmp_path):
        study(tmp_path, "run", '[slurm]\ncpus = 1\nsetup = ["export PAUSE=600"]')
        job = self.submit(tmp_path)
        wait_for((tmp_path / "out/runs.log").exists)
        subprocess.run(["scancel", "--batch", "--signal=USR1", job], check=True)
        wait_for(lambda: not queue())
        assert "not requeued" in (tmp_path / "out/slurm.log").read_text()

    def test_dask_asks_for_all_its_workers_and_replaces_cancelled_ones(self, tmp_path):
        options = (
            'memory = "1GB", walltime = "00:10:00", scheduler_options = { host = "127.0.0.1" }, '
            'worker_extra_args = ["--host", "127.0.0.1"]'
        )
        calm = study(
            tmp_path, "run", f'[dask]\ncluster = "slurm"\nworkers = 3\noptions = {{ {options} }}'
        )
        arguments = [*EET, "run", "study.toml", "--out", "out"]
        driver = subprocess.Popen(arguments, cwd=tmp_path, env=os.environ | {"PAUSE": "0.2"})
        try:
            wait_for(lambda: len(stored_runs(tmp_path / "out")) > 4)
            jobs = queue("-o", "%i")
            assert len(jobs) == 3
            subprocess.run(["scancel", *jobs], check=True)
            assert driver.wait(timeout=200) == 0
        finally:
            driver.kill()
        assert_same(tmp_path, calm)
        assert len(list((tmp_path / "out/dask").glob("*.err"))) > 3
        wait_for(lambda: not queue())
