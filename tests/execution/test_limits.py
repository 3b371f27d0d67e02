"""A study that is too large is refused before anything is built."""

import pytest

import eet_bench as eet

SPHERE = {"use": "pymoo:sphere"}
BBOB = {"use": "ioh:bbob", "dimensions": "2-51"}


def algorithms(count):
    return {f"a{n}": "eet:random" for n in range(count)}


@pytest.mark.parametrize(
    ("problem", "keys", "message"),
    [
        (BBOB | {"dimensions": "2-6"}, {"runs": 10**6}, "240,000,000 runs.* limit is 10,000,000"),
        (BBOB | {"dimensions": "2-6"}, {"max_runs": 10**6}, "240,000,000 runs"),
        (BBOB | {"dimensions": "2-5000"}, {}, "4,999 different dimensions, and the limit is 50"),
        (BBOB | {"dimensions": 5000}, {}, "5,000 variables in a function that ioh rotates"),
        (BBOB | {"instances": "1-1000"}, {}, "1,200,000 instances"),
        (BBOB, {"algorithms": algorithms(100), "baseline": "a0"}, "120,000 combinations"),
        (SPHERE, {"algorithms": algorithms(500)}, "124,750 comparisons"),
        (SPHERE | {"params": {"n_var": 10**9}}, {}, "1,000,000,000 variables"),
        (SPHERE | {"params": {"n_var": 10**5}, "rotate": True}, {}, "100,000 variables to rotate"),
        ({"use": sum, "bounds": [0, 1], "n_var": 10**5, "rotate": True}, {}, "limit is 5,000"),
    ],
)
def test_the_limit_is_named(monkeypatch, problem, keys, message):
    monkeypatch.setattr("eet_bench.studies.session.load_code", lambda *_: pytest.fail("It loaded."))
    with pytest.raises(eet.InputError, match=message):
        eet.run(**{"algorithms": algorithms(2), "problems": {"p": problem}, "budget": 9} | keys)


def test_the_runs_of_a_tuning_count():
    with pytest.raises(eet.InputError, match="limit is 10,000,000"):
        eet.tune(
            algorithms={"a": lambda seed, x=0: x},
            space={"a": {"x": {"float": [0, 1]}}},
            trials=100_000,
            repeats=100,
        )
