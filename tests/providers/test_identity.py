from importlib.metadata import version

import pytest
from pymoo.algorithms.soo.nonconvex.ga import GA
from pymoo.operators.mutation.pm import PM

from eet_bench.model.seeds import digest
from eet_bench.studies.session import Session
from eet_bench.usercode.fingerprint import fingerprint
from eet_bench.usercode.identity import identify
from eet_bench.usercode.loading import find
from tests.support import normal, write


def record(target):
    return identify({"use": target}).record()


FILES = {
    "code.py": '''
        """Two operators."""
        import math
        from helper import boost
        SCALE, TABLE = 1, {}
        OTHER = 2
        TABLE["k"] = 3

        def step(x):
            return SCALE * boost(x)  # A remark.

        def mine(seed):
            """Mine."""
            return step(seed) + TABLE["k"]

        def theirs(seed):
            return OTHER * math.pi

        if __name__ == "__main__":
            print(4)
    ''',
    "helper.py": "def boost(x):\n    return x + 5\n",
}


@pytest.mark.parametrize(
    ("old", "new", "changes"),
    [
        ("SCALE * boost", "SCALE + boost", True),
        ("= 1, {}", "= 9, {}", True),
        ('"] = 3', '"] = 9', True),
        ("x + 5", "x + 9", True),
        ("OTHER = 2", "OTHER = 9", True),
        ("math.pi", "math.e", True),
        ("import math", "import math, os", True),
        ("A remark.", "Another.", False),
        ("Mine.", "All mine.", False),
        ("print(4)", "print(9)", False),
    ],
)
def test_the_whole_file_and_its_helpers_count_but_not_their_comments(tmp_path, old, new, changes):
    write(tmp_path, FILES)
    before = find("code.py:mine", tmp_path, "here")
    write(tmp_path, {name: text.replace(old, new) for name, text in FILES.items()})
    after = find("code.py:mine", tmp_path, "here")
    assert (record(after) != record(before)) == changes


def test_objects_and_closures_count_by_what_they_hold():
    assert fingerprint(normal(1)) == fingerprint(normal(1)) != fingerprint(normal(2))
    same, other = GA(mutation=PM(eta=5)), GA(mutation=PM(eta=6))
    assert fingerprint(GA(mutation=PM(eta=5))) == fingerprint(same) != fingerprint(other)


@pytest.mark.parametrize(
    ("use", "files"),
    [
        (
            "c.py:f",
            {
                "c.py": (
                    "import sys\ndef g():\n    return 0\ndef f():\n    return "
                    "getattr(sys.modules[__name__], 'g')()\n"
                )
            },
        ),
        (
            "c.py:f",
            {
                "c.py": (
                    "import importlib\ndef f():\n    return importlib.import_module('by_' + "
                    "'name').K\n"
                ),
                "by_name.py": "K = 0\n",
            },
        ),
        (
            "edited_package.m:f",
            {"edited_package/__init__.py": "", "edited_package/m.py": "def f():\n    return 0\n"},
        ),
        (
            "c.py:f",
            {
                "c.py": (
                    "import os, sys\nsys.path.append(os.path.dirname(__file__) + '/lib')\nfrom "
                    "edited_lib import f\n"
                ),
                "lib/edited_lib.py": "def f():\n    return 0\n",
            },
        ),
        (
            "c.py:f",
            {
                "c.py": (
                    "K = 1\ndef setup():\n    global K\n    K = 0\nok = setup()\ndef f():\n    "
                    "return K\n"
                )
            },
        ),
        (
            "c.py:f",
            {
                "c.py": (
                    "K = []\ndef setup():\n    K.append(0)\nok = setup()\ndef f():\n    return "
                    "K[-1]\n"
                )
            },
        ),
    ],
)
def test_a_distant_edit_changes_both_the_hash_and_the_code_that_runs(tmp_path, use, files):
    write(tmp_path, files)
    before = find(use, tmp_path, "here")
    assert before.load()() == 0
    write(tmp_path, {name: text.replace("0", "100") for name, text in files.items()})
    after = find(use, tmp_path, "here")
    assert (after.load()(), record(after) != record(before)) == (100, True)


def test_the_record_is_plain_data_with_no_name_of_ours_and_no_path(tmp_path):
    """Were this to change, every user's stored runs would be made again."""
    config = write(
        tmp_path,
        {
            "study.toml": """
                budget = { per_variable = 10 }
                algorithms.a.use = "eet:ga"
                algorithms.a.params.mutation = { use = "sub/ops.py:f", k = 2 }
                algorithms.b = { use = "eet:random" }
                problems.p = { use = "pymoo:sphere", params = { n_var = 3 }, shift = true }
            """,
            "sub/ops.py": "import numpy\ndef f(X, rng, problem, k):\n    return X\n",
        },
    )
    identities = Session.prepare("run", config, {}).code.identities()
    assert identities["algorithms"]["a"].record() == {
        "definition": {"use": "eet:ga", "params.mutation.use": "ops.py:f", "params.mutation.k": 2},
        "code": {"ops.py": digest(["import numpy", "def f(X, rng, problem, k):\n    return X"])},
        "libraries": {"eet-bench's optimisers": "revision 1", "numpy": version("numpy")},
    }
    assert identities["problems"]["p"].record()["definition"] == {
        "budget": 30,
        "use": "pymoo:Sphere",
        "params.n_var": 3,
        "shift": True,
        "rotate": False,
        "instances": [1],
    }


def test_a_live_function_brings_its_file_and_that_files_libraries():
    found = record(normal(1))
    assert {"tests/support.py", "the object given as use"} <= found["code"].keys()
    assert found["libraries"]["scipy"] == version("scipy")
