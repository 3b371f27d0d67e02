"""Shards and the finishing pass come to exactly what one driver does."""

import json
import shutil
import subprocess
from collections import Counter

import pytest

import eet_bench as eet
from eet_bench.folders.merging import merge
from eet_bench.folders.status import status
from eet_bench.model.procedures import Shard
from eet_bench.store.folder import Folder
from eet_bench.studies.session import Session
from tests.in_process import eet_here
from tests.support import EET, outcomes, run_noting, stored_runs, warned, write

pytestmark = pytest.mark.usefixtures("no_reports")
CODE = """
    import os, random

    def f(seed, problem, shift=0.0):
        if shift and seed % int(os.environ.get("MODULUS", 2**31)) == 0:
            raise ValueError("bad luck")
        return random.gauss(shift * problem.gap, 1)
"""
CONFIG = """
    baseline = "old"
    algorithms.old = { use = "code.py:f" }
    algorithms.new = { use = "code.py:f", params.shift = -1.0 }
    problems = { p.params.gap = 0.0, q.params.gap = 0.9, r.params.gap = 1.5, s.params.gap = 3.0 }
"""


@pytest.fixture
def config(tmp_path):
    return write(tmp_path, {"study.toml": CONFIG, "code.py": CODE})


def make_shard(config, out, index, count, stated=None, kind="run", how=None, **keys):
    session = Session.prepare(kind, config, keys)
    session.carry_out_shard(Shard(index, count, stated), out, 1, **how or {})


def contents(*folders):
    return {x: x.read_bytes() for folder in folders for x in folder.rglob("*") if x.is_file()}


@pytest.mark.parametrize(
    "keys", [{}, {"correction": "fdr"}, {"runs": 7}, {"question": "overall"}], ids=str
)
def test_shards_in_one_folder_leave_the_finishing_pass_nothing_to_make(config, tmp_path, keys):
    keys = keys if "runs" in keys else keys | {"max_runs": 40}
    alone = eet.run(config, out=tmp_path / "alone", **keys)
    for index in (2, 3, 1):
        make_shard(config, tmp_path / "out", index, 3, **keys)
    assert status(tmp_path / "out").state == "stopped"  # It has no reports yet.
    finished, made = run_noting(config, tmp_path / "out", **keys)
    assert status(tmp_path / "out").state == "finished"
    assert (made, finished.to_dict()) == ([], alone.to_dict())
    needed, stored = outcomes(tmp_path / "alone"), outcomes(tmp_path / "out")
    assert set(needed) <= set(stored)
    assert len(set(stored)) == len(stored) < 8 * 40
    assert "runs" not in keys or stored == needed


def test_the_slices_of_a_fixed_design_are_even_and_each_has_every_algorithm(config, tmp_path):
    for index in range(1, 7):
        make_shard(config, tmp_path / str(index), index, 6, runs=7)
    slices = [stored_runs(tmp_path / str(index)) for index in range(1, 7)]
    assert sorted(map(len, slices)) == [9, 9, 9, 9, 10, 10]
    assert all(len({(x["algorithm"], x["problem"]) for x in runs}) == 8 for runs in slices)


def test_a_stated_number_of_runs_is_shared_out(config, tmp_path):
    for index in (1, 2):
        make_shard(config, tmp_path / "out", index, 2, stated=5, question="overall")
    cells = Counter((x["algorithm"], x["problem"]) for x in stored_runs(tmp_path / "out"))
    assert list(cells.values()) == [5] * 8


def test_no_two_shards_make_the_pilot_runs_of_one_front(tmp_path):
    two = {"use": lambda x: [x[0], 1 - x[0] + x[1]], "bounds": [0, 1], "n_var": 2, "n_obj": 2}
    keys = {"algorithms": dict.fromkeys("ab", "eet:random"), "problems": {"p": two, "q": two}}
    keys |= {"budget": 20, "experiment": {"runs": 3}}
    for index in (1, 2, 3):
        make_shard(None, tmp_path / str(index), index, 3, **keys)
    eet.run(**keys, out=tmp_path / "alone")
    made = [x for index in (1, 2, 3) for x in outcomes(tmp_path / str(index))]
    assert sorted(made) == outcomes(tmp_path / "alone")


def test_a_shard_announces_no_verdict(config, tmp_path):
    session = Session.prepare("run", config, {})
    for event in ("verdict", "look_taken"):
        session.plan.events.on(event, lambda *_: pytest.fail("It was announced."))
    session.carry_out_shard(Shard(4, 4), tmp_path / "out", 1)
    assert {x["problem"] for x in stored_runs(tmp_path / "out")} == {"s"}


def test_separate_folders_are_merged_untouched_and_finished(config, tmp_path):
    for index in (1, 3):
        command = f"run study.toml --shard {index}/3 --out parts/{index} --set max_runs=20 -j 1"
        assert f"Shard {index}/3 is finished" in eet_here(*command.split(), cwd=tmp_path).stdout
    before = contents(tmp_path / "parts")
    for _ in range(2):
        said = eet_here("merge", "parts/1", "parts/3", "--out", "all", cwd=tmp_path)
    assert contents(tmp_path / "parts") == before
    assert "Missing, or still in the queue: shard 2/3" in said.stderr
    assert "shard 2/3" in eet_here("status", "all", cwd=tmp_path).stdout
    shutil.rmtree(tmp_path / "parts")
    finished = json.loads(eet_here("run", "all", "--json", "-j", 1, cwd=tmp_path).stdout)
    assert finished == eet.run(config, max_runs=20).to_dict()
    assert len(set(outcomes(tmp_path / "all"))) == len(outcomes(tmp_path / "all"))
    assert eet.run(config, max_runs=20, out=tmp_path / "all").to_dict() == finished


def test_a_merge_keeps_traces_and_what_a_copy_went_on_to_do(tmp_path):
    keys = {"algorithms": ["eet:de", "eet:random"], "problems": ["pymoo:sphere"], "budget": 50}
    keys |= {"runs": 3}
    make_shard(None, tmp_path / "1", 1, 2, **keys)
    shutil.copytree(tmp_path / "1", tmp_path / "2")
    make_shard(None, tmp_path / "2", 2, 2, **keys)
    merged = merge([tmp_path / "1", tmp_path / "2"], tmp_path / "all")
    assert (merged.runs, merged.warnings, len(stored_runs(tmp_path / "all"))) == (6, [], 6)
    joined, whole = eet.load(tmp_path / "all"), eet.run(**keys, out=tmp_path / "one")
    assert joined.traces().drop(columns="seconds").equals(whole.traces().drop(columns="seconds"))


@pytest.mark.parametrize(
    ("edits", "keys", "named"),
    [
        ({"code.py": CODE.replace("1)", "2)")}, {}, "for old, code.py changed"),
        ({"study.toml": CONFIG.replace("-1.0", "-2.0")}, {}, "for new, .*shift went from"),
        ({"study.toml": CONFIG.replace("p.params", "o.params")}, {}, "only one has p"),
        ({}, {"seed": 2}, "seed is 2, not 1"),
        ({}, {"alpha": 0.1}, "alpha is 0.1, not 0.05"),
    ],
)
def test_folders_of_different_studies_are_refused(config, tmp_path, edits, keys, named):
    make_shard(config, tmp_path / "1", 1, 2, runs=2)
    write(tmp_path, {"code.py": CODE} | edits)
    make_shard(config, tmp_path / "2", 2, 2, runs=2, **keys)
    with pytest.raises(eet.InputError, match=f"different study.*{named}"):
        merge([tmp_path / "1", tmp_path / "2"], tmp_path / "all")
    assert not (tmp_path / "all").exists()
    with pytest.raises(eet.InputError, match="different study"):
        merge([tmp_path / "1"], tmp_path / "2")
    with pytest.raises(eet.InputError, match="would change"):
        merge([tmp_path / "1"], tmp_path / "1/inside")


def test_a_merge_says_when_folders_disagree(config, tmp_path, monkeypatch):
    make_shard(config, tmp_path / "1", 1, 1, runs=2)
    monkeypatch.setenv("MODULUS", "1")
    make_shard(config, tmp_path / "2", 1, 1, runs=2)
    (warning,) = merge([tmp_path / "1", tmp_path / "2"], tmp_path / "all").warnings
    assert warning.startswith("8 runs came out differently")


def test_shards_that_start_together_record_a_change_once_and_heed_no_lock(config, tmp_path):
    out = tmp_path / "out"
    eet.run(config, out=out, runs=3)
    together, holder = [Folder.for_writing(out, shared=True) for _ in "12"], Folder.for_writing(out)
    session = Session.prepare("run", config, {"runs": 3, "alpha": 0.1})
    for folder in together:
        session._open(folder, session.code.identities(), 1, keep_runs=False)
    for folder in (*together, holder):
        folder.close()
    assert sum("alpha was changed" in x for x in eet.load(out).warnings) == 1


def test_status_follows_the_shards_of_the_study_as_it_is_now(config, tmp_path):
    out, seen = tmp_path / "out", []
    session = Session.prepare("run", config, {"runs": 3})
    session.plan.events.on("run_finished", lambda *_: seen.append(status(out)) or 1 / 0)
    make_shard(config, out, 1, 3, runs=3)
    with pytest.raises(ZeroDivisionError):
        session.carry_out_shard(Shard(3, 3), out, 1)
    assert (seen[0].state, seen[0].shards[2].state) == ("running", "running")
    found = [(x.state, x.runs) for x in status(out).shards]
    assert found == [("finished", 8), ("missing", 0), ("stopped", 0)]
    make_shard(config, out, 2, 3, runs=4)
    assert [x.state for x in status(out).shards] == ["missing", "finished", "missing"]


def test_a_failed_run_is_retried_once_however_many_jobs_are_asked_to(config, tmp_path, monkeypatch):
    monkeypatch.setenv("MODULUS", "4")
    out, keys = tmp_path / "out", {"runs": 8}
    eet.run(config, out=out, **keys)
    failed = sum(x["status"] == "error" for x in stored_runs(out))
    script = eet_here("submit", "out", "--retry-failed", "--dry-run", cwd=tmp_path).stdout
    assert "--retry-failed --stored-before=2" in script
    for index in (1, 2, 1):
        make_shard(config, out, index, 2, how={"retry_failed": True, "stored_before": 2}, **keys)
    assert len(stored_runs(out)) == 64 + failed
    assert warned(eet.load(out), f"{failed} failed runs had another try")


def test_chosen_runs_are_redone_and_every_report_says_so(config, tmp_path):
    out = tmp_path / "out"
    eet.run(config, out=out, runs=3)
    assert "no run 'nw/*'" in eet_here("redo", out, "old/p/1", "nw/*", cwd=out, status=2).stderr
    eet_here("redo", out, "old/p/1", "new/q/*", "new/q/2", "--reason", "a bad node", cwd=out)
    again, made = run_noting(config, out, runs=3)
    assert sorted(made) == ["new", "new", "new", "old"]
    assert warned(again, "4 runs had to be made again")
    assert warned(eet.load(out), "old/p/1, new/q/1, new/q/2 and new/q/3. The reason given: a bad")


@pytest.mark.parametrize(
    ("words", "tables", "message"),
    [
        ("run --shard 0/4", "", "counts from 1"),
        ("run --shard 5/4", "", "counts from 1"),
        ("run --shard-runs 5", "", "there are no shards"),
        ("submit --dry-run", 'slurm.time = "2:00"', "leaves no time to work"),
        ("submit --dry-run --set alpha=2", "", "alpha cannot be 2"),
        ("submit --dry-run --array 2", "dask.workers = 2", "Remove [dask]"),
    ],
)
def test_bad_requests_are_refused_before_anything_is_written(tmp_path, words, tables, message):
    write(tmp_path, {"study.toml": f"{CONFIG}    {tables}", "code.py": CODE})
    assert message in eet_here(*words.split(), "study.toml", cwd=tmp_path, status=2).stderr
    assert not (tmp_path / "results").exists()


@pytest.mark.slow
def test_shards_that_really_run_at_once_share_a_folder(config, tmp_path):
    command = [*EET, "run", "study.toml", "--out", "out", "--jobs", "1", "--shard"]
    shards = [subprocess.Popen([*command, f"{n}/4"], cwd=tmp_path) for n in range(1, 5)]
    assert [shard.wait() for shard in shards] == [0] * 4
    finished, made = run_noting(config, tmp_path / "out")
    assert (made, finished.to_dict()) == ([], eet.run(config).to_dict())


def test_the_shards_of_a_tuning_are_merged_with_their_proposals(tmp_path):
    config = write(
        tmp_path,
        {
            "study.toml": """
                algorithms.a = { use = "code.py:f", space.x.float = [0, 1] }
                tuning = { trials = 6, repeats = 3, samples = 0, runs_per_trial = 2 }
            """,
            "code.py": "import random\ndef f(seed, x=1):\n    return random.gauss(9 * x)\n",
        },
    )
    for index in (1, 2):
        make_shard(config, tmp_path / str(index), index, 2, kind="tune")
    merge([tmp_path / "1", tmp_path / "2"], tmp_path / "all")
    shown = json.loads(eet_here("status", "all", "--json", cwd=tmp_path).stdout)
    assert [x["tuning"] for x in shown["tunings"]] == [1, 2, 3]
    assert eet.tune(config, out=tmp_path / "all").to_dict() == eet.tune(config).to_dict()
    assert len(set(outcomes(tmp_path / "all"))) == len(outcomes(tmp_path / "all"))
    make_shard(config, tmp_path / "other", 1, 2, kind="tune", samples=8)
    with pytest.raises(eet.InputError, match="different study"):
        merge([tmp_path / "1", tmp_path / "other"], tmp_path / "none")
