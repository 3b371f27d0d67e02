"""What people already hold in Python: objects of pymoo, Optuna and ioh, and their own functions."""

import subprocess
import sys
import tomllib
from contextlib import chdir
from importlib import import_module

import numpy as np
import pytest
from optuna.distributions import CategoricalDistribution, FloatDistribution, IntDistribution
from pymoo.algorithms.moo.nsga2 import NSGA2
from pymoo.algorithms.soo.nonconvex.cmaes import CMAES
from pymoo.algorithms.soo.nonconvex.de import DE
from pymoo.algorithms.soo.nonconvex.ga import GA
from pymoo.operators.crossover.sbx import SBX

import eet_bench as eet
from tests.in_process import eet_here
from tests.support import eet_command, stored_runs, write

SMALL_TUNING = {"sampler": "qmc", "repeats": 1, "samples": 0, "trials": 12, "validation_runs": 3}


class Doubling(GA):
    def __init__(self, half=5, **keys):
        super().__init__(pop_size=2 * half, **keys)


@pytest.mark.parametrize(
    ("held", "params", "meant"),
    [
        (DE(pop_size=20), {"pop_size": 8}, DE(pop_size=8)),
        (
            DE(pop_size=9, variant="DE/rand/1/exp", CR=0.7),
            {"F": 0.9},
            DE(pop_size=9, variant="DE/rand/1/exp", CR=0.7, F=0.9),
        ),
        (GA(pop_size=20, n_offsprings=4), {"pop_size": 8}, GA(pop_size=8, n_offsprings=4)),
        (
            NSGA2(pop_size=8, crossover=SBX(prob=0.6)),
            {"crossover.eta": 2},
            NSGA2(pop_size=8, crossover=SBX(prob=0.6, eta=2)),
        ),
        (CMAES(pop_size=6), {"sigma": 0.4}, CMAES(pop_size=6, sigma=0.4)),
    ],
)
def test_a_changed_object_runs_as_one_that_was_made_so(held, params, meant):
    algorithms = {"changed": {"use": held, "params": params}, "meant": meant, "held": held}
    study = eet.run(algorithms=algorithms, problems="pymoo:sphere", budget=60, runs=2, paired=True)
    values = study.runs().groupby("algorithm")["value"].apply(list)
    assert values["changed"] == values["meant"] != values["held"]


def test_an_object_that_hides_its_arguments_is_refused():
    algorithms = {"a": {"use": Doubling(half=3), "params": {"n_offsprings": 2}}, "b": "eet:ga"}
    with pytest.raises(eet.InputError, match="cannot be told"):
        eet.run(algorithms=algorithms, problems="pymoo:sphere", budget=20)


@pytest.mark.usefixtures("no_reports")
def test_optunas_distributions_tune_a_ready_made_algorithm(tmp_path, caplog):
    space = {
        "pop_size": IntDistribution(5, 20, step=5),
        "F": FloatDistribution(0.1, 1, log=True),
        "CR": FloatDistribution(0, 1, step=0.25),
        "jitter": CategoricalDistribution([True, False]),
    }
    keys = {"problems": "pymoo:sphere", "budget": 25, "runs_per_trial": 1, "out": tmp_path}
    study = eet.tune(
        algorithms={"de": DE(pop_size=20)}, space={"de": space}, **keys, **SMALL_TUNING
    )
    written = tomllib.loads((tmp_path / "resolved.toml").read_text())["algorithms"]["de"]["space"]
    assert written["F"] == {"float": [0.1, 1], "log": True}
    tried = [x["setting"] for x in stored_runs(tmp_path) if x.get("setting")]
    assert {x["pop_size"] for x in tried} == {5, 10, 15, 20}
    assert {0.25, 0.75} <= {x["CR"] for x in tried} <= {0, 0.25, 0.5, 0.75, 1}
    assert {x["jitter"] for x in tried} == {True, False}
    assert study.tuning["de"].default_params["pop_size"] == 20
    assert "the DE object" in caplog.text
    assert not (tmp_path / "tuned.toml").exists()


@pytest.mark.parametrize(
    "arguments", [(3, 2, 4, "BBOB"), (3, 2, 4, "SBOX"), (2, 3, 9, "PBO"), (1001, 1, 10, "CEC2022")]
)
def test_an_ioh_object_gives_its_own_values(arguments):
    ioh = pytest.importorskip("ioh")
    held = ioh.get_problem(*arguments[:3], getattr(ioh.ProblemClass, arguments[3]))
    keys = {"budget": 20, "runs": 2, "measure": "value"}
    study = eet.run(algorithms=["eet:ga", "eet:random"], problems={"f": held}, **keys)
    assert held.state.evaluations == 0
    runs = study.runs()
    assert set(runs["problem"]) == {"f"}
    kind = int if arguments[3] == "PBO" else float
    assert runs["value"].tolist() == [held(np.array(x, kind).tolist()) for x in runs["solution"]]


def test_an_altered_ioh_object_is_not_taken_for_the_original():
    ioh = pytest.importorskip("ioh")
    inverted, renumbered = ioh.get_problem(3, 1, 4), ioh.get_problem(3, 1, 4)
    inverted.invert()
    renumbered.set_instance(2)
    for problem in (inverted, renumbered, ioh.wrap_problem(sum, "total", dimension=2)):
        with pytest.raises(eet.InputError, match="altered"):
            eet.problem(problem)


FUNCTIONS = """
import random
SCALE = 40
def bowl(seed, x=0.9):
    return SCALE * (x - 0.3) ** 2 + random.gauss()
"""
CALL = f"""eet.tune(algorithms=[bowl], space={{"bowl": {{"x": {{"float": [0, 1]}}}}}}, out="out",
    **{SMALL_TUNING})"""


@pytest.mark.slow
@pytest.mark.parametrize(
    ("files", "use"),
    [
        ({"go.py": f"from mine import bowl\n{CALL}", "mine.py": FUNCTIONS}, "mine:bowl"),
        ({"go.py": f"{FUNCTIONS}\nif __name__ == '__main__':\n    {CALL}"}, "go.py:bowl"),
        (
            {"src/go.py": f"from mine import bowl\n{CALL}", "src/mine.py": FUNCTIONS},
            "src/mine.py:bowl",
        ),
    ],
)
def test_a_study_of_functions_from_a_file_is_tuned_packed_and_verified(tmp_path, files, use):
    name = next(iter(files))
    script = write(tmp_path, files | {name: f"import eet_bench as eet\n{files[name]}"})
    subprocess.run([sys.executable, script], cwd=tmp_path, check=True)
    tuned = tomllib.loads((tmp_path / "out/tuned.toml").read_text())
    assert tuned["algorithms"]["bowl"]["use"] == use
    eet_command("run", "out/tuned.toml", "--set", "runs=3", "-j1", cwd=tmp_path)
    before = stored_runs(tmp_path / "out")
    eet_command("run", "out", "-j1", cwd=tmp_path)
    assert stored_runs(tmp_path / "out") == before
    eet_command("pack", "out", "--out", "elsewhere/study.zip", cwd=tmp_path)
    for file in files:
        (tmp_path / file).unlink()
    done = eet_command("verify", "study.zip", "--json", "-j1", cwd=tmp_path / "elsewhere")
    assert '"runs_repeated": 20' in done.stdout


@pytest.mark.usefixtures("no_reports")
def test_a_variable_that_was_set_only_in_memory_stops_the_archive(tmp_path, monkeypatch):
    write(tmp_path, {"patched.py": FUNCTIONS})
    monkeypatch.syspath_prepend(tmp_path)
    import patched

    with chdir(tmp_path), monkeypatch.context() as patch:
        patch.setattr(patched, "SCALE", 1)
        eet.run(algorithms={"a": patched.bowl, "b": patched.bowl}, runs=3, out="out")
    assert "changed" in eet_here("pack", "out", "--out", "a.zip", cwd=tmp_path, status=2).stderr


@pytest.mark.usefixtures("no_reports")
def test_a_function_that_no_file_holds_is_named_with_the_fix(tmp_path):
    def local(seed):
        return seed

    eet.run(algorithms={"a": local, "b": local}, runs=3, out=tmp_path / "out")
    said = eet_here("pack", "out", "--out", "a.zip", cwd=tmp_path, status=2).stderr
    assert "local can be found only" in said
    assert "module" in said


STEPS = """
import random
def near(x):
    return x
def far(x):
    return x + 9
def walk(seed, step=far):
    return step(random.random())
"""


@pytest.mark.usefixtures("no_reports")
@pytest.mark.parametrize("key", ["grid", "space"])
def test_functions_among_the_choices_keep_their_names_in_the_folder(tmp_path, monkeypatch, key):
    write(tmp_path, {f"steps_{key}.py": STEPS})
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.chdir(tmp_path)
    steps = import_module(f"steps_{key}")
    both = [steps.near, steps.far]
    if key == "grid":
        eet.run(algorithms={"a": {"use": steps.walk, "grid": {"step": both}}}, runs=6, out="out")
    else:
        space = {"a": {"step": {"choice": both}}}
        eet.tune(algorithms={"a": steps.walk}, space=space, out="out", **SMALL_TUNING)
        runs = eet.run("out/tuned.toml", runs=3).runs().groupby("algorithm")["value"].max()
        assert runs["a"] < 1 < runs["a_default"]
    eet_here("verify", "out", "--statistics-only", cwd=tmp_path)
