"""No algorithm of pymoo's takes an operator from us and then ignores it."""

from importlib import import_module

import pytest

import eet_bench as eet
from eet_bench.model.runs import RunSpec
from eet_bench.optimizers.pymoo.provider import catalog
from eet_bench.studies.session import Session
from eet_bench.usercode.options import accepted

ROLES = ("mutation", "crossover", "selection", "survival", "sampling", "repair")


class Sprung(BaseException):
    pass


def trap(role):
    class Trap(getattr(import_module(f"pymoo.core.{role}"), role.capitalize())):
        def _do(self, *args, **kwargs):
            raise Sprung

        do = _do

    return Trap(2, 2) if role == "crossover" else Trap()


def is_ignored(name, role):
    several = ".moo." in catalog("algorithm")[name]
    params = {role: trap(role)} | ({"ref_points": [[0.5, 0.5]]} if name.startswith("RNSGA") else {})
    keys = {
        "algorithms": {"a": {"use": f"pymoo:{name}", "params": params}, "b": "eet:random"},
        "problems": {
            "p": {"use": "pymoo:zdt1" if several else "pymoo:sphere", "params": {"n_var": 3}}
        },
        "budget": 320,
    }
    try:
        code = Session.prepare("run", None, keys).code
        return code.execute(RunSpec(algorithm="a", problem="p", run=1, seed=1)).status == "ok"
    except (Sprung, eet.InputError):
        return False


@pytest.mark.slow
@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("name", catalog("algorithm"))
def test_each_operator_is_used_or_refused(name):
    options = accepted(getattr(import_module(catalog("algorithm")[name]), name))[0]
    assert [role for role in ROLES if role in options and is_ignored(name, role)] == []


@pytest.mark.parametrize(
    ("name", "params", "message"),
    [
        ("DE", {"mutation": {"use": "pymoo:PM"}}, "never uses it"),
        ("PSO", {"w": 0.5}, "adaptive = false"),
    ],
)
def test_the_refusal_says_why(name, params, message):
    algorithms = {"a": {"use": f"pymoo:{name}", "params": params}, "b": "eet:random"}
    with pytest.raises(eet.InputError, match=message):
        eet.run(algorithms=algorithms, problems=["pymoo:sphere"], budget=9)
