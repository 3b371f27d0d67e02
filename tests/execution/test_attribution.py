"""No fault of the machine is counted against an algorithm. The programs and signals are real."""

import os
import signal
import subprocess
import sys
import threading
import time
from contextlib import suppress
from pathlib import Path

import pytest

import eet_bench as eet
from eet_bench.execution import run_log as printing
from eet_bench.execution.processes import descendants
from eet_bench.studies.session import Session
from tests.execution.test_isolation import wait_for
from tests.in_process import eet_here
from tests.support import EET, stored_runs, write

pytestmark = [
    pytest.mark.slow,
    pytest.mark.skipif(not Path("/proc/self").exists(), reason="reads /proc"),
    pytest.mark.usefixtures("no_reports", "no_repeats"),
]

# Its first run waits to be disturbed. Cut short, it prints 999 and ends as if all were well.
SOLVER = """
    #!/bin/sh
    trap 'echo 999; exit 0' TERM
    echo $1 >> attempts
    if mkdir first 2>/dev/null; then
        sleep ${NAP:-600} > /dev/null 2>&1 &
        echo $$ $PPID > pids.part && mv pids.part pids
        wait
    fi
    echo $1
"""
PROGRAMS = """
    algorithms.a.command = ["./solver", "{seed}"]
    algorithms.b.extends = "a"
    experiment.runs = 2
"""


def programs(folder, solver=SOLVER, more=""):
    write(folder, {"study.toml": PROGRAMS + more, "solver": solver})
    (folder / "solver").chmod(0o755)
    return folder / "study.toml"


def functions(folder, code, more=""):
    config = 'algorithms = { a.use = "code.py:a", b.use = "code.py:b" }\n'
    return write(folder, {"study.toml": config + more, "code.py": code})


def carry_out(config, meddle=None, jobs=1, isolate=True, **keys):
    """The stored runs. `meddle` gets the process ids that the first run has noted."""
    pids = config.with_name("pids")

    def when_begun():
        wait_for(pids.exists)
        time.sleep(0.3)
        meddle(*map(int, pids.read_text().split()))

    if meddle:
        threading.Thread(target=when_begun, daemon=True).start()
    out = config.with_name("out")
    Session.prepare("run", config, keys).carry_out(out, jobs, isolate=isolate)
    return stored_runs(out)


def send(number, *pids):
    for pid in pids:
        with suppress(ProcessLookupError):
            os.kill(pid, number)


def assert_whole(runs, folder, attempts):
    assert [(x["status"], x["value"]) for x in runs] == [("ok", x["seed"]) for x in runs]
    assert (len(runs), len((folder / "attempts").read_text().split())) == (4, attempts)


@pytest.mark.parametrize("delay", [0, 0.4])
def test_a_solver_that_is_cut_short_is_made_again_even_if_its_worker_hears_late(tmp_path, delay):
    def cancel(solver, worker):
        send(signal.SIGTERM, solver)
        time.sleep(delay)
        send(signal.SIGTERM, worker)

    runs = carry_out(programs(tmp_path), cancel)
    assert sorted(x["value"] for x in runs) == sorted(x["seed"] for x in runs)
    assert len(runs) == 4


def test_a_cancellation_that_reaches_only_the_solver_and_later_the_driver_stores_nothing(tmp_path):
    programs(tmp_path)
    command = [*EET, "run", "study.toml", "--out", "out", "--jobs", "1"]
    with subprocess.Popen(command, cwd=tmp_path, stderr=subprocess.DEVNULL) as driver:
        wait_for((tmp_path / "pids").exists)
        time.sleep(0.3)
        send(signal.SIGTERM, int((tmp_path / "pids").read_text().split()[0]))
        time.sleep(0.3)
        driver.terminate()
    assert driver.returncode == 130
    assert 999 not in [x["value"] for x in stored_runs(tmp_path / "out")]


def test_a_function_with_a_handler_of_its_own_is_made_again(tmp_path):
    code = f"""
        import os, pathlib, signal, time

        def a(seed):
            pids, told = pathlib.Path({str(tmp_path / "pids")!r}), []
            signal.signal(signal.SIGTERM, lambda *_: told.append(1))
            if not pids.exists():
                pids.write_text(str(os.getpid()))
                while not told:
                    time.sleep(0.001)
            return 999 if told else seed

        b = a
    """
    runs = carry_out(functions(tmp_path, code), lambda pid: send(signal.SIGTERM, pid), runs=2)
    assert [x["value"] for x in runs] == [x["seed"] for x in runs]


@pytest.mark.parametrize("isolate", [False, True])
def test_a_program_that_is_killed_from_outside_is_tried_again(tmp_path, isolate):
    config = programs(tmp_path, SOLVER.replace("{NAP:-600} > /dev/null 2>&1", "{NAP:-5}"))
    runs = carry_out(config, lambda solver, _: send(signal.SIGKILL, solver), isolate=isolate)
    assert_whole(runs, tmp_path, attempts=5)


def test_a_solver_that_is_killed_behind_its_wrapper_is_tried_again_but_not_one_that_fails(tmp_path):
    wrapper = """
        #!/bin/sh
        echo $1 >> attempts
        if mkdir first 2>/dev/null; then sh -c 'kill -9 $$'; exit 1; fi
        if [ $(wc -l < attempts) = 3 ]; then exit 1; fi
        echo $1
    """
    runs = carry_out(programs(tmp_path, wrapper), isolate=False)
    assert [x["status"] for x in runs] == ["ok", "error", "ok", "ok"]


@pytest.mark.parametrize(("when", "attempts"), [("mkdir first 2>/dev/null", 5), ("true", 8)])
def test_a_wrapper_that_hides_a_kill_is_tried_again_unless_it_always_does(tmp_path, when, attempts):
    wrapper = f"""
        #!/bin/sh
        echo $1 >> attempts
        if {when}; then sh -c 'kill -9 $$'; fi
        echo $1
    """
    assert_whole(carry_out(programs(tmp_path, wrapper), isolate=False), tmp_path, attempts)


def suspend(solver, worker):
    family = [worker, *descendants(worker)]
    send(signal.SIGSTOP, *family)
    time.sleep(2.5)
    send(signal.SIGCONT, *family)


@pytest.mark.parametrize(("more", "attempts"), [("", 4), ("budget.seconds = 9", 5)])
def test_a_suspended_run_goes_on_unless_the_clock_matters(tmp_path, monkeypatch, more, attempts):
    monkeypatch.setenv("NAP", "1")
    runs = carry_out(programs(tmp_path, more=more), suspend, timeout=2.2)
    assert_whole(runs, tmp_path, attempts)
    assert max(x["seconds"] for x in runs) < 2.2


def test_a_job_that_is_suspended_whole_times_no_run_out(tmp_path):
    programs(tmp_path, more="experiment.timeout = 2")
    command = [*EET, "run", "study.toml", "--out", "out", "--jobs", "1"]
    with subprocess.Popen(command, cwd=tmp_path, env=os.environ | {"NAP": "1"}) as driver:
        wait_for((tmp_path / "pids").exists)
        family = [driver.pid, *descendants(driver.pid)]
        send(signal.SIGSTOP, *family)
        time.sleep(3)
        send(signal.SIGCONT, *family)
    # The check for carried state makes one run of each program again.
    assert_whole(stored_runs(tmp_path / "out"), tmp_path, attempts=4 + 2)


def test_a_killed_worker_whose_children_live_on_holds_nothing_up(tmp_path):
    code = f"""
        import os, pathlib, time

        def a(seed):
            if not (pids := pathlib.Path({str(tmp_path / "pids")!r})).exists():
                if child := os.fork():
                    pids.write_text(f"{{os.getpid()}} {{child}}")
                time.sleep(600)
            return seed

        b = a
    """
    runs = carry_out(functions(tmp_path, code), lambda pid, _: send(signal.SIGKILL, pid), runs=2)
    assert [x["status"] for x in runs] == ["ok"] * 4


def test_a_run_that_is_killed_while_others_hold_memory_is_tried_alone(tmp_path):
    code = f"""
        import os, pathlib, time

        holder = pathlib.Path({str(tmp_path / "holder")!r})

        def a(seed):
            '''Dies as the kernel would have it, while a process that b has used is alive.'''
            while not holder.exists():
                time.sleep(0.01)
            if any(os.path.exists(f"/proc/{{pid}}") for pid in holder.read_text().split()):
                os.kill(os.getpid(), 9)
            return seed

        def b(seed):
            with holder.open("a") as file:
                print(os.getpid(), file=file)
            return seed
    """
    runs = carry_out(functions(tmp_path, code), jobs=3, runs=2)
    assert [x["status"] for x in runs] == ["ok"] * 4


def test_a_leak_of_one_algorithm_changes_no_run_of_the_other(tmp_path):
    code = """
        import mmap

        kept = []

        def a(seed):
            kept.append(mmap.mmap(-1, 700_000_000, flags=mmap.MAP_PRIVATE))
            return seed

        def b(seed):
            try:
                return len(mmap.mmap(-1, 1_400_000_000, flags=mmap.MAP_PRIVATE))
            except OSError:
                return 0  # It makes do with less, so no failure would show the harm.
    """
    runs = carry_out(functions(tmp_path, code), runs=3, memory=2)
    assert [x["status"] for x in runs] == ["ok"] * 6
    assert {x["value"] for x in runs if x["algorithm"] == "b"} == {1_400_000_000}


def test_runs_may_start_pools_on_functions_of_their_own_file(tmp_path):
    code = """
        import multiprocessing

        def double(x):
            return 2 * x

        def a(seed):
            total = 0
            for method in ("fork", "spawn"):
                with multiprocessing.get_context(method).Pool(2) as pool:
                    total += sum(pool.map(double, [seed, 1]))
            return total / 2

        def b(seed):
            from joblib import Parallel, delayed

            return sum(Parallel(2)(delayed(double)(x) for x in (seed, 1)))
    """
    runs = carry_out(functions(tmp_path, code), runs=2, timeout=60)
    assert [x.get("value") for x in runs] == [2 * x["seed"] + 2 for x in runs]


CHATTY = """
    def a(seed):
        print("start", *["x" * 999] * 1000, "end", sep="\\n")
        return seed

    b = a
"""


def test_a_runs_output_and_the_log_are_capped(tmp_path, monkeypatch):
    monkeypatch.setattr(printing, "_LARGEST_LOG", 150_000)
    assert len(carry_out(functions(tmp_path, CHATTY), runs=2)) == 4
    log = (tmp_path / "out/runs.log").read_text()
    assert log.startswith("start\n")
    assert log.index("bytes are left out") < log.index("\nend\n") < log.index("This log is full")
    assert len(log) < 151_000


def test_a_full_disk_under_the_log_stops_the_study_and_fails_no_run(tmp_path):
    (tmp_path / "out").mkdir()
    (tmp_path / "out/runs.log").symlink_to("/dev/full")
    with pytest.raises(eet.StudyError, match=r"runs\.log: No space left on device"):
        carry_out(functions(tmp_path, CHATTY), runs=2)
    assert {x["status"] for x in stored_runs(tmp_path / "out")} <= {"ok"}


def test_no_room_for_temporary_files_is_one_line(tmp_path, monkeypatch):
    config = programs(tmp_path, "#!/bin/sh\necho $1\n")
    monkeypatch.setattr("tempfile.tempdir", None)
    monkeypatch.setattr("tempfile._candidate_tempdir_list", lambda: ["/dev/full"])
    line = eet_here("run", config, "-j", 1, cwd=tmp_path, status=1).stderr.splitlines()[-1]
    assert "No usable temporary directory" in line


def test_a_full_disk_under_a_runs_own_files_stops_the_study(tmp_path):
    solver = f"#!/bin/sh\n{sys.executable} -S -c \"open('/dev/full', 'wb', 0).write(b'1')\"\n"
    with pytest.raises(eet.StudyError, match="a fault of the machine: No space left"):
        carry_out(programs(tmp_path, solver), isolate=False)
    assert stored_runs(tmp_path / "out") == []
