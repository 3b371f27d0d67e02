"""Over the whole schema: a key that is given changes the study, or is refused, or is warned of."""

import re
from contextlib import suppress
from enum import Enum

import pytest

import eet_bench as eet
from eet_bench.config.schema import AlgorithmTable, ExperimentTable, ProblemTable
from eet_bench.execution.driver import Driver
from eet_bench.studies.session import Session
from tests.support import write

FILES = {
    "code.py": """
        def f(x, scale=1, instance=None):
            return scale * sum(x)

        def solve(seed, problem=None, width=1):
            return 1.0

        class Shop:
            encoding, n_var = "permutation", 3

            def __init__(self, instance, scale=1):
                self.instance = instance

            def __call__(self, x):
                return x[0]

        def register(template):
            template.on("verdict", print)
    """,
    **{
        f"{name}.tsp": "DIMENSION: 3\nEDGE_WEIGHT_TYPE: EUC_2D\nNODE_COORD_SECTION\n"
        "1 0 0\n2 0 1\n3 1 1\n"
        for name in "abcd"
    },
    "best.csv": "a,3\nb,3\nc,3\nd,3\n",
    "front.csv": "0,1\n1,0\n",
}
PROBLEMS = {
    "function": {"use": "code.py:f", "bounds": [0, 1], "n_var": 2},
    "pymoo": {"use": "pymoo:sphere"},
    "fronts": {"use": "pymoo:zdt1"},
    "suite": {"use": "pymoo:dtlz", "functions": 2},
    "ioh": {"use": "ioh:bbob", "functions": 1, "dimensions": 2},
    "cec": {"use": "cec:2022", "functions": 1, "dimensions": 10},
    "tsplib": {"use": "tsplib:*.tsp"},
    "built set": {"use": "code.py:Shop", "instance": "*.tsp"},
    "files": {"instance": "*.tsp"},
    "params": {"params": {"scale": 3}},
}
ALGORITHMS = {
    "built in": {"use": "eet:ga"},
    "pymoo": {"use": "pymoo:GA"},
    "function": {"use": "code.py:solve"},
    "program": {"command": ["echo", "{seed}"]},
    "runner": {"target_runner": "echo"},
}
# A value for each key that is unlike its default, and unlike that of every table above.
VALUES = {
    ProblemTable: {
        "use": "pymoo:ackley",
        "params": {"scale": 2},
        "bounds": [0, 2],
        "n_var": 4,
        "n_obj": 3,
        "encoding": "binary",
        "maximize": True,
        "optimum": -5,
        "target": 1,
        "index": 1,
        "functions": 3,
        "dimensions": 20,
        "objectives": 4,
        "instances": "2-3",
        "instance": "[ab].tsp",
        "group_by": "n_var",
        "test": 1,
        "best_known": "best.csv",
        "shift": True,
        "rotate": True,
        "family": "x",
        "noisy": True,
        "budget": 7,
        "reference_front": "front.csv",
        "ideal": [-1, -1],
        "nadir": [2, 2],
        "objective_names": ["mass", "stress"],
        "depends_on": ["best.csv"],
    },
    AlgorithmTable: {
        "use": "eet:de",
        "extends": "b",
        "results": "best.csv",
        "params": {"pop_size": 7},
        "ablate": "b",
        "deterministic": True,
        "command": ["echo", "1", "{seed}"],
        "target_runner": "true",
        "exit_codes": [3],
        "bound_digits": 1,
        "reports_time": True,
        "pattern": "(.)",
        "space": {"pop_size": {"int": [4, 9]}},
        "digits": 2,
        "forbidden": ["pop_size > 8"],
        "start": [{"pop_size": 5}],
        "depends_on": ["best.csv"],
        "grid": {"pop_size": [4, 6]},
    },
    ExperimentTable: {
        "alpha": 0.01,
        "margin": 0.2,
        "negligible": 0.1,
        "question": "overall",
        "overall_margin": 0.2,
        "error_floor": 0.1,
        "same_units": True,
        "maximize": True,
        "paired": True,
        "tolerance": 0.1,
        "correction": "fdr",
        "test": "welch_t",
        "effect": "cohens_d",
        "kind": "binary",
        "missing": "drop",
        "small_sample": 5,
        "overrides": {"normal": "yes"},
        "plugins": ["code.py"],
        "average": "mean",
        "max_runs": 50,
        "min_runs": 5,
        "runs": 9,
        "precision": 0.2,
        "spending": "pocock",
        "schedule": "even",
        "runs_per_instance": 2,
        "timeout": 5,
        "memory": 1,
        "measure": "seconds",
        "target": 1,
        "target_error": 1,
        "cutoff": 5,
        "front": "final",
        "reference_point": 2,
        "scale": "platemo",
    },
}
OF_TUNING = {"space", "digits", "forbidden", "start"}  # One config may serve `run` and `tune`.


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    write(tmp_path, FILES)
    monkeypatch.chdir(tmp_path)


def prepared(kind, keys):
    """All that the runs and the analysis are given, apart from the config itself."""
    session = Session.prepare(kind, None, {"budget": 20} | keys)
    plan, code = session.plan, session.code
    problems = Driver(executor=session.executor(1, None, isolate=False)).drive(
        plan.scored_problems()
    )
    own = {k: x for k, x in vars(plan).items() if k not in ("config", "origin", "events")}
    state = own, problems, plan.families, code, code.identities(), session.limits
    return unfolded(state)


def unfolded(x, depth=20):
    """As plain data, down to what the package's own objects hold."""
    if type(x).__module__.startswith("eet_bench") and not isinstance(x, Enum | tuple) and depth:
        names = [*getattr(x, "__dict__", ()), *getattr(x, "__slots__", ())]
        x = {name: getattr(x, name) for name in names}
    if isinstance(x, dict | list | tuple) and depth:
        return [unfolded(item, depth - 1) for item in (x.items() if isinstance(x, dict) else x)]
    return re.sub(r"0x[0-9a-f]+", "", repr(x))


def ignored(table, keys_with, kind="run", only=None):
    """The keys that leave everything as it was. A caution is part of what is compared."""
    plain, found = prepared(kind, keys_with({})), []
    for key in only or VALUES[table].keys() - OF_TUNING:
        with suppress(eet.InputError, eet.StudyError):
            found += [key] * (prepared(kind, keys_with({key: VALUES[table][key]})) == plain)
    return sorted(found)


@pytest.mark.parametrize("table", VALUES)
def test_every_key_of_the_schema_is_tried(table):
    assert set(VALUES[table]) == set(table.model_fields)


@pytest.mark.parametrize("problem", PROBLEMS.values(), ids=PROBLEMS)
def test_of_a_problem(problem):
    both = dict.fromkeys("ab", "eet:random" if "use" in problem else "code.py:solve")
    keys_with = lambda own: {"algorithms": both, "problems": {"p": problem | own}}  # noqa: E731
    assert ignored(ProblemTable, keys_with) == []


@pytest.mark.parametrize("algorithm", ALGORITHMS.values(), ids=ALGORITHMS)
def test_of_an_algorithm(algorithm):
    problems = {"p": PROBLEMS["built set"]}
    rival = {"use": "eet:ga", "params": {"n_offsprings": 3}}

    def keys_with(own):
        return {"algorithms": {"a": algorithm | own, "b": rival}, "problems": problems}

    assert ignored(AlgorithmTable, keys_with) == []


def test_of_an_algorithm_that_is_tuned():
    own = {"use": "eet:de", "space": {"pop_size": {"int": [5, 200]}, "F": {"float": [0, 1]}}}
    keys = {"problems": {"p": PROBLEMS["pymoo"]}}
    keys_with = lambda given: keys | {"algorithms": {"a": own | given}}  # noqa: E731
    assert ignored(AlgorithmTable, keys_with, "tune", OF_TUNING) == []


@pytest.mark.parametrize("kind", ["function", "fronts", "tsplib"])
@pytest.mark.parametrize("fixed", [{}, {"runs": 10}], ids=["adaptive", "fixed"])
def test_of_the_experiment(kind, fixed):
    keys = {"algorithms": dict.fromkeys("ab", "eet:random"), "problems": {"p": PROBLEMS[kind]}}
    assert ignored(ExperimentTable, lambda own: keys | fixed | own) == []
