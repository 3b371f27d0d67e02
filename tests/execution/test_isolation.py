"""A run that goes wrong costs that run alone, and a signal costs none."""

import json
import os
import random
import signal
import subprocess
import sys
import time
from collections import Counter
from pathlib import Path

import pytest

import eet_bench as eet
from tests.support import EET, TWO_FUNCTIONS, eet_command, outcomes, stored_runs, write

pytestmark = [
    pytest.mark.skipif(os.name != "posix", reason="uses signals"),
    pytest.mark.usefixtures("no_reports"),
]


def wait_for(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


@pytest.mark.slow
def test_each_failure_is_recorded_against_its_run_with_its_cause(tmp_path, no_repeats):
    attempts = tmp_path / "attempts"
    seeds = []
    eet.experiment(lambda seed: seeds.append(seed) or 0, lambda seed: 0, runs=9)

    def troubled(seed):
        number = seeds.index(seed)
        with attempts.open("a") as file:
            file.write(f"{number}")
        print("chatter")
        if number == 0:
            __import__("ctypes").string_at(0)
        if number == 1 or (number == 2 and attempts.read_text().count("2") == 1):
            os._exit(7)
        if number == 3:
            time.sleep(600)
        if number == 4:
            os.kill(os.getpid(), signal.SIGKILL)
        return len(bytearray(3 * 10**9)) if number == 5 else float(os.environ["OMP_NUM_THREADS"])

    eet.experiment(
        troubled, lambda seed: 2, runs=9, n_jobs=2, timeout=3, memory=2, out=tmp_path / "out"
    )
    found = sorted(
        (x for x in stored_runs(tmp_path / "out") if x["algorithm"] == "A"), key=lambda x: x["run"]
    )
    assert [x["status"] for x in found] == [
        "crashed",
        "crashed",
        "ok",
        "timeout",
        "crashed",
        "error",
        "ok",
        "ok",
        "ok",
    ]
    for index, cause in (
        (0, "SIGSEGV"),
        (1, "status 7"),
        (3, "timeout of 3 s"),
        (4, "memory"),
        (5, "MemoryError"),
    ):
        assert cause in found[index]["error"]
    assert found[-1]["value"] == 1
    assert Counter(attempts.read_text()) == Counter("0011223444" + "5678")
    assert "chatter" in (tmp_path / "out/runs.log").read_text()


SLOW = {
    "study.toml": TWO_FUNCTIONS["study.toml"],
    "code.py": """
        import os, random, time
        print("noise on import")

        def old(seed, x=0.0):
            time.sleep(float(os.environ.get("PAUSE", 0)))
            print("noise")
            return random.gauss(x, 1)

        def new(seed, x=0.0):
            return old(seed, x) + 0.1
    """,
}
TUNING = "\nspace.x = { float = [-1, 1] }\n[tuning]\ntrials = 10\nrepeats = 2\nsamples = 8\n"


def start(command, folder, pause):
    arguments = [*EET, command, "study.toml", "--out", "out", "--jobs", "2"]
    environment = os.environ | {"PAUSE": str(pause)}
    return subprocess.Popen(
        arguments, cwd=folder, env=environment, stderr=subprocess.PIPE, text=True
    )


def assert_same_as_undisturbed(command, folder):
    resumed = json.loads(
        eet_command(command, "study.toml", "--out", "out", "--json", "--jobs", 2, cwd=folder).stdout
    )
    assert resumed == getattr(eet, command)(folder / "study.toml", out=folder / "calm").to_dict()
    assert outcomes(folder / "out") == outcomes(folder / "calm")  # None lost, and none made twice.


@pytest.mark.slow
def test_signals_stop_cleanly_and_the_result_is_unchanged(tmp_path):
    write(tmp_path, SLOW)
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGUSR1):
        before, process = len(stored_runs(tmp_path / "out")), start("run", tmp_path, 0.5)
        wait_for(lambda before=before: len(stored_runs(tmp_path / "out")) > before + 3)
        if number == signal.SIGINT:
            status = json.loads(eet_command("status", "out", "--json", cwd=tmp_path).stdout)
            assert (status["state"], status["comparisons"][0]["verdict"]) == ("running", "open")
            assert status["seconds_left"][1] > 0
        process.send_signal(number)
        message = process.communicate()[1]
        assert process.returncode == 130
        assert "To resume:\n  eet run study.toml --out out" in message
        assert "Traceback" not in message
    assert "The study is stopped" in eet_command("status", "out", cwd=tmp_path).stdout
    assert_same_as_undisturbed("run", tmp_path)


# Forks the command for each line that it reads. Importing scipy 50 times would take minutes.
RESTARTER = """
import os, sys
import eet_bench.api.progress, eet_bench.sensitivity.samplers, eet_bench.sensitivity.study
from eet_bench.cli.main import main

for _ in sys.stdin:
    if (pid := os.fork()) == 0:
        os.dup2(2, 1)
        main()
    print(pid, flush=True)
    print(os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1]), flush=True)
"""


@pytest.mark.slow
@pytest.mark.parametrize("command", ["run", "tune"])
def test_twenty_kills_lose_and_repeat_nothing(tmp_path, command):
    write(tmp_path, SLOW)
    with (tmp_path / "study.toml").open("a") as config:
        config.write(
            TUNING if command == "tune" else "\n[experiment]\nprecision = 0.01\nmax_runs = 400\n"
        )
    rng = random.Random(0)
    with subprocess.Popen(
        [
            sys.executable,
            "-P",
            "-c",
            RESTARTER,
            command,
            "study.toml",
            "--out",
            "out",
            "--jobs",
            "2",
        ],
        cwd=tmp_path,
        env=os.environ | {"PAUSE": "0.03"},
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        text=True,
    ) as restarter:
        for _ in range(20):
            wanted = len(stored_runs(tmp_path / "out")) + rng.randint(1, 5)
            print(file=restarter.stdin, flush=True)
            driver = int(restarter.stdout.readline())
            wait_for(lambda wanted=wanted: len(stored_runs(tmp_path / "out")) >= wanted)
            time.sleep(rng.uniform(0, 0.03))
            os.kill(driver, signal.SIGKILL)
            assert int(restarter.stdout.readline()) == -signal.SIGKILL
    assert_same_as_undisturbed(command, tmp_path)


@pytest.mark.skipif(not Path("/proc/self").exists(), reason="reads /proc")
def test_workers_and_their_children_die_with_the_driver(tmp_path):
    code = """
        import os, subprocess

        def old(seed):
            child = subprocess.Popen(["sleep", "600"])
            with open("pids", "a") as file:
                print(os.getpid(), child.pid, file=file)
            return sum(range(10**12))  # Never lets go of the interpreter's lock.

        new = old
    """
    write(tmp_path, SLOW | {"code.py": code, "pids": ""})
    process = start("run", tmp_path, 0)
    wait_for(lambda: len((tmp_path / "pids").read_text().split()) == 4)
    process.kill()
    process.communicate()

    def alive(pid):
        try:
            return Path(f"/proc/{pid}/stat").read_text().split()[2] != "Z"
        except OSError:
            return False

    wait_for(lambda: not any(map(alive, (tmp_path / "pids").read_text().split())), seconds=20)
