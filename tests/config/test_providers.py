import pytest

import eet_bench as eet
from eet_bench.config.providers import providers
from tests.support import write


@pytest.fixture
def installed(tmp_path, monkeypatch):
    files = {
        "lab_suite.py": """
            def steady(seed, problem):
                problem([0.5, 0.5])
            algorithms = {"steady": steady}
            problems = {"ramp": sum}
        """,
        "lab-1.2.dist-info/METADATA": "Name: lab\nVersion: 1.2\n",
        "lab-1.2.dist-info/entry_points.txt": "[eet_bench.providers]\nlab = lab_suite\n",
    }
    monkeypatch.syspath_prepend(write(tmp_path, files).parent)


@pytest.mark.usefixtures("installed")
def test_an_entry_point_adds_a_prefix_to_studies_lists_and_errors():
    keys = {"problems": {"p": {"use": "lab:ramp", "bounds": [0, 1], "n_var": 2}}, "budget": 9}
    runs = eet.run(algorithms=["lab:steady", "eet:random"], runs=2, **keys).runs()
    assert runs[runs.algorithm == "steady"].value.tolist() == [1, 1]
    assert list(providers()[-1].names("problem")) == ["ramp"]
    with pytest.raises(eet.InputError, match=r"lab has no algorithm 'stedy'.\n.*'steady'"):
        eet.run(algorithms=["lab:stedy", "eet:random"], **keys)
    with pytest.raises(eet.InputError, match="Did you mean 'lab'"):
        eet.run(algorithms=["labb:steady", "eet:random"], **keys)


def test_a_budget_is_resolved_for_each_problem():
    problems = {
        name: {"use": "pymoo:sphere", "params": {"n_var": size}} | own
        for name, size, own in (("small", 2, {}), ("large", 5, {}), ("own", 5, {"budget": 7}))
    }
    study = eet.run(
        algorithms=dict.fromkeys("ab", "eet:random"),
        problems=problems,
        budget={"per_variable": 10},
        runs=2,
    )
    assert study.runs().groupby("problem").evaluations.max().to_dict() == {
        "small": 20,
        "large": 50,
        "own": 7,
    }


def test_an_unknown_year_gets_those_that_exist_and_no_guess():
    with pytest.raises(eet.InputError) as error:
        eet.problem("cec:2020", functions=1, dimensions=10)
    assert error.value.fix == "Choose from: 2014, 2017, 2022."
