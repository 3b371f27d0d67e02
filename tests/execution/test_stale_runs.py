"""Stored runs are reused only while today's code would give them."""

import dataclasses
import functools
import importlib
import os
import re
import shutil
import subprocess
import sys
import threading
from types import SimpleNamespace

import numpy as np
import pytest

import eet_bench as eet
from eet_bench.execution.loaded_code import LoadedCode
from eet_bench.folders.status import status
from eet_bench.studies import staleness
from eet_bench.usercode.fingerprint import fingerprint
from tests.support import TWO_FUNCTIONS, normal, run_noting, warned, write

pytestmark = [pytest.mark.slow, pytest.mark.usefixtures("no_reports")]
READS_A_FILE = """
    import random
    from pathlib import Path
    def number(name):
        return float(Path(__file__).with_name(name[::-1] + ".t" + "xt").read_text())
    def objective(x):
        return float(((x - number("ertnec")) ** 2).sum())
    def plain(x):
        return float((x**2).sum())
    def search(seed, problem):
        for _ in range(5):
            problem([number("pets") * random.random() for _ in range(2)])
"""
FILES = {
    "study.toml": """
        budget = 5
        experiment.runs = 3
        algorithms.mine.use = "code.py:search"
        algorithms.random.use = "eet:random"
        problems.read = { use = "code.py:objective", bounds = [-5, 5], n_var = 2 }
        problems.plain = { use = "code.py:plain", bounds = [-5, 5], n_var = 2 }
    """,
    "code.py": READS_A_FILE,
    "centre.txt": "1",
    "step.txt": "1",
}


@pytest.fixture
def study(tmp_path):
    config = write(tmp_path, FILES)

    def resume(**keys):
        return run_noting(config, tmp_path / "out", **keys)

    resume()
    return resume


@pytest.mark.parametrize(
    ("file", "again", "blamed"),
    [("centre.txt", ["mine"] * 3 + ["random"] * 3, "read"), ("step.txt", ["mine"] * 6, "mine")],
)
def test_a_file_with_a_computed_name_is_a_change_like_any(tmp_path, study, file, again, blamed):
    first, made = study()
    assert made == []
    write(tmp_path, {file: "2"})
    second, made = study()
    assert sorted(made) == again
    assert warned(second, f"had been seen, {blamed} changed: run")
    assert list(second.runs()["value"]) == list(eet.run(tmp_path / "study.toml").runs()["value"])
    assert study()[1] == []
    write(tmp_path, {file: "1"})
    undone, made = study()
    assert (made, list(undone.runs()["value"])) == ([], list(first.runs()["value"]))


def test_the_user_can_keep_runs_that_no_longer_repeat(tmp_path, study):
    write(tmp_path, {"step.txt": "2"})
    assert study(keep_runs=True)[1] == []
    kept, made = study()
    assert made == []
    assert warned(kept, "may mix two versions")


def test_runs_from_another_kind_of_machine_are_kept_with_a_warning(tmp_path, study, monkeypatch):
    monkeypatch.setattr("eet_bench.studies.history.arithmetic", lambda: "another")
    write(tmp_path, {"step.txt": "1.000000000000001"})
    assert not study()[0].warnings
    write(tmp_path, {"step.txt": "2"})
    kept, made = study()
    assert made == []
    assert warned(kept, "rounds otherwise")


def test_it_costs_a_run_for_each_algorithm_and_problem_and_reading_costs_none(
    tmp_path, study, monkeypatch
):
    made, execute = [], LoadedCode.execute
    monkeypatch.setattr(LoadedCode, "execute", lambda *x: made.append(x[1]) or execute(*x))
    eet.load(tmp_path / "out").runs()
    status(tmp_path / "out")
    assert made == []
    study()
    assert len(made) <= 3
    assert {x.algorithm for x in made} == {"mine", "random"}
    assert {x.problem for x in made} == {"read", "plain"}


def unseeded(seed):
    return np.random.default_rng().random()


@pytest.mark.parametrize(
    ("keys", "words"),
    [
        ({"algorithms": {"a": unseeded, "b": normal()}}, "of a are reused, but .* does not repeat"),
        ({"budget": {"seconds": 5}}, "a timed run cannot repeat"),
        ({}, "it would take too long"),
    ],
)
def test_a_check_that_is_skipped_is_said(tmp_path, caplog, monkeypatch, keys, words):
    if not keys:
        monkeypatch.setitem(staleness.ALLOWANCES, "algorithms", (0.05, 0))
    keys = {"algorithms": dict.fromkeys("ab", normal()), "runs": 3} | keys
    run_noting(None, tmp_path, **keys)
    assert run_noting(None, tmp_path, **keys)[1] == []
    assert re.search(words, caplog.text)


@pytest.mark.skipif(not shutil.which("cc"), reason="needs a C compiler")
def test_a_rebuilt_native_library_is_a_change(tmp_path):
    code = """
        import numpy, pathlib
        library = numpy.ctypeslib.load_library("libstep", pathlib.Path(__file__).parent)
        def new(seed):
            return library.step(seed)
        def old(seed):
            return seed % 100
    """
    config = write(tmp_path, TWO_FUNCTIONS | {"code.py": code})

    def built_with(modulus):
        write(tmp_path, {"step.c": f"int step(int x) {{ return x % {modulus}; }}"})
        subprocess.run(["cc", "-shared", "-o", "libstep.so", "step.c"], cwd=tmp_path, check=True)
        return eet.run(config, out=tmp_path / "out", runs=5, timeout=60).runs()

    built_with(1000)
    assert built_with(2).query("algorithm == 'new'")["value"].max() <= 1


@pytest.fixture
def helper(tmp_path, monkeypatch):
    source = "SCALE = 1\ndef step(seed):\n    return SCALE * (seed % 10)\n"
    write(tmp_path, {"notebooks_helper.py": source})
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    yield importlib.import_module("notebooks_helper")
    del sys.modules["notebooks_helper"]


def cell(source, **names):
    """A function as a notebook's cell defines it."""
    names["__name__"] = "__main__"
    exec(source, names)
    return names["f"]


@pytest.mark.parametrize("n_jobs", [1, 2])
def test_runs_are_those_of_the_code_that_is_loaded(tmp_path, helper, n_jobs):
    f = cell("def f(seed):\n    return helper.step(seed)", helper=helper)

    def scale():
        algorithms = {"a": f, "b": normal()}
        runs = eet.run(algorithms=algorithms, runs=4, out=tmp_path / "out", n_jobs=n_jobs).runs()
        return runs["value"][:4].sum() / (runs["seed"][:4] % 10).sum()

    path = tmp_path / "notebooks_helper.py"
    path.write_text(path.read_text().replace("= 1", "= 20"))
    assert scale() == 1
    importlib.reload(helper)
    assert scale() == 20
    helper.SCALE = 7
    assert scale() == 7


def with_attribute(value):
    f = cell("def f(seed):\n    return f.scale")
    f.scale = value
    return f


@pytest.mark.parametrize(
    ("make", "one", "other"),
    [
        (eet.problem, "pymoo:sphere", "pymoo:ackley"),
        (lambda name: getattr(np, name), "sin", "cos"),
        (lambda dtype: np.ones(2, dtype), "float32", "float64"),
        (dict.fromkeys, "ab", "ba"),
        (with_attribute, 1, 2),
        (lambda x: {"k": x}.get, 1, 2),
        (lambda x: np.random.default_rng(x).normal, 1, 2),
        (lambda x: functools.cache(normal(x)), 1, 2),
        (lambda x: np.vectorize(normal(x)), 1, 2),
        (lambda x: {"a", "b", (x, "c")}, 1, 2),
        (lambda x: dataclasses.make_dataclass("Setting", [("k", int, x)]), 1, 2),
        (lambda x: (threading.Lock(), sys.stderr, x), 1, 2),
    ],
)
def test_the_fingerprint_sees_whatever_a_function_refers_to(make, one, other):
    first, again, second = (
        fingerprint(cell("def f(seed):\n    return thing", thing=make(x)))
        for x in (one, one, other)
    )
    assert first.hash == again.hash != second.hash
    assert not first.unreadable


def test_what_cannot_be_read_counts_as_changed(tmp_path, caplog):
    f = cell("def f(seed):\n    return seed if stream else 0", stream=(x for x in "ab"))
    keys = {"algorithms": {"a": f, "b": normal()}, "runs": 2}
    run_noting(None, tmp_path, **keys)
    assert run_noting(None, tmp_path, **keys)[1] == ["a", "a"]
    assert "an unreadable generator in the object given as use" in caplog.text


def test_the_fingerprint_looks_at_each_object_once():
    looks = []

    class Node(SimpleNamespace):
        def __reduce_ex__(self, protocol):
            looks.append(self)
            return SimpleNamespace, (), vars(self)

    nodes = [Node() for _ in range(12)]
    for node in nodes:
        node.neighbours = list(nodes)
    assert not fingerprint(nodes).unreadable
    assert len(looks) == 12


SETS = """
    import sys
    import eet_bench as eet
    from eet_bench.usercode.fingerprint import fingerprint
    MOVES = {"swap", "insert", "invert", "shift", "scramble", "rotate"}
    def f(seed):
        return sum(place * len(move) * ord(move[1]) for place, move in enumerate(MOVES)) + seed % 2
    study = eet.run(algorithms={"a": f, "b": f}, runs=3, n_jobs=int(sys.argv[1]))
    print(list(study.runs()["value"]), fingerprint(f).hash)
"""


def test_the_order_of_a_set_does_not_depend_on_n_jobs(tmp_path):
    script = write(tmp_path, {"script.py": SETS})
    here, there = (
        subprocess.run(
            [sys.executable, script, jobs],
            env=os.environ | {"PYTHONHASHSEED": jobs},
            capture_output=True,
            text=True,
            check=True,
        )
        for jobs in "12"
    )
    assert here.stdout == there.stdout
    assert "depend on the process" in here.stderr


def test_a_folder_that_git_gave_other_line_endings_is_whole(tmp_path, study, caplog):
    before = study()[0]
    before = before.to_dict(), before.traces(), list(before.runs()["solution"])
    for path in (tmp_path / "out").rglob("*.*"):
        if path.is_file():
            path.write_bytes(path.read_bytes().replace(b"\n", b"\r\n"))
    after, made = study()
    assert (made, after.to_dict(), caplog.text) == ([], before[0], "")
    assert after.traces().equals(before[1])
    assert list(after.runs()["solution"]) == before[2]


def test_a_recorded_time_neither_hides_a_change_nor_is_one(tmp_path):
    timed = (
        READS_A_FILE.rstrip(" ")
        + "        problem.record(took=__import__('time').perf_counter())\n"
    )
    config = write(tmp_path, FILES | {"code.py": timed})
    run_noting(config, tmp_path / "out")
    assert run_noting(config, tmp_path / "out")[1] == []
    write(tmp_path, {"step.txt": "2"})
    assert run_noting(config, tmp_path / "out")[1] == ["mine"] * 6


def test_what_a_studys_own_runs_do_to_an_object_is_no_change(tmp_path):
    f = cell("def f(seed):\n    calls.append(seed)\n    return seed", calls=[])
    keys = {"algorithms": {"a": f, "b": normal()}, "runs": 2}
    made = [run_noting(None, tmp_path, **keys)[1] for _ in range(3)]
    assert made == [["a", "a", "b", "b"], [], []]
