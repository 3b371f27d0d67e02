import pytest
from pymoo.algorithms.soo.nonconvex.ga import GA
from pymoo.operators.mutation.pm import PM

from eet_bench.adapters.fingerprint import fingerprint
from eet_bench.adapters.loading import find
from tests.support import normal, write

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
        ("OTHER = 2", "OTHER = 9", False),
        ("math.pi", "math.e", False),
        ("import math", "import math, os", False),
        ("A remark.", "Another.", False),
        ("Mine.", "All mine.", False),
        ("print(4)", "print(9)", False),
    ],
)
def test_only_what_a_name_depends_on_counts(tmp_path, old, new, changes):
    write(tmp_path, FILES)
    before = find("code.py:mine", tmp_path, "here")
    value = before.load()(2)
    write(tmp_path, {name: text.replace(old, new) for name, text in FILES.items()})
    after = find("code.py:mine", tmp_path, "here")
    assert (after.fingerprint != before.fingerprint) == changes
    assert (after.load()(2) != value) == changes


def test_objects_and_closures_count_by_what_they_hold():
    assert fingerprint(normal(1)) == fingerprint(normal(1)) != fingerprint(normal(2))
    same, other = GA(mutation=PM(eta=5)), GA(mutation=PM(eta=6))
    assert fingerprint(GA(mutation=PM(eta=5))) == fingerprint(same) != fingerprint(other)


@pytest.mark.parametrize(
    ("use", "files"),
    [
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
    assert (after.load()(), after.fingerprint != before.fingerprint) == (100, True)
