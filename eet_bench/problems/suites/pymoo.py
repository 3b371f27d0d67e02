"""pymoo's suites of several objectives, at their standard numbers of variables."""

import inspect
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from eet_bench.model.errors import InputError
from eet_bench.problems.base import ProblemSource
from eet_bench.problems.provider import ProblemRequest
from eet_bench.usercode.options import load

_MOST_OBJECTIVES, _USUAL_OBJECTIVES = 50, 3


@dataclass(frozen=True, slots=True)
class _Suite:
    members: Sequence[str]
    # (name, objectives) -> variables, where pymoo's default is not the standard.
    variables: Callable[[str, int], int] | None = None


def _numbered(stem: str, last: int) -> list[str]:
    return [f"{stem}{number}" for number in range(1, last + 1)]


def _dtlz_variables(name: str, objectives: int) -> int:
    distance = 5 if name.endswith("dtlz1") or name == "c3dtlz4" else 20 if name == "dtlz7" else 10
    return objectives - 1 + distance


SUITES = {
    "zdt": _Suite(_numbered("zdt", 6)),
    "dtlz": _Suite(_numbered("dtlz", 7), _dtlz_variables),
    "wfg": _Suite(_numbered("wfg", 9), lambda _, objectives: max(2 * (objectives - 1), 4) + 20),
    "mw": _Suite(_numbered("mw", 14)),
    "ctp": _Suite(_numbered("ctp", 8)),
    "cdtlz": _Suite(("c1dtlz1", "c1dtlz3", "c2dtlz2", "c3dtlz1", "c3dtlz4"), _dtlz_variables),
    "dcdtlz": _Suite([f"dc{kind}dtlz{n}" for kind in (1, 2, 3) for n in (1, 3)], _dtlz_variables),
}
_OF_BITS = "zdt5"  # Papers leave it out, and pymoo takes its variables for reals.


def members_of(suite: str, reader: ProblemRequest) -> dict[str, str]:
    """Return pymoo's name of each function that is asked for, by its name in the study."""
    members, asked = SUITES[suite].members, reader.table.functions
    chosen = [x for x in members if x != _OF_BITS]
    if asked is not None:
        chosen = [members[n - 1] for n in reader.numbers("functions", asked, len(members))]
    return {("" if reader.name.lower() == suite else f"{reader.name}_") + x: x for x in chosen}


def sized(
    members: dict[str, str], get: Callable[[str], Any], reader: ProblemRequest
) -> Iterator[tuple[str, ProblemSource]]:
    """Yield each at each number of objectives. One whose number is fixed comes once."""
    table = reader.table
    of_a_suite = ["functions"] if reader.name not in members or len(members) > 1 else []
    reader.only("these problems", "params", "objectives", *of_a_suite)
    asked = (
        ()
        if table.objectives is None
        else reader.numbers("objectives", table.objectives, _MOST_OBJECTIVES)
    )
    scalable = {
        x for x in members.values() if "n_obj" in inspect.signature(load(get(x))).parameters
    }
    if 1 in asked or (asked and "n_obj" in table.params) or (set(asked) - {2} and not scalable):
        fix = (
            "Give 2 or more, for problems that scale such as DTLZ and WFG, and no n_obj beside it."
        )
        raise InputError(reader.where, f"objectives cannot be {table.objectives!r}.", fix)
    for name, member in members.items():
        rule = next((x.variables for x in SUITES.values() if member in x.members), None)
        for size in (asked if member in scalable else ()) or [None]:
            params, objectives = {}, size or table.params.get("n_obj", _USUAL_OBJECTIVES)
            if member in scalable and isinstance(objectives, int):
                params = {"n_obj": objectives} | (
                    {"n_var": rule(member, objectives)} if rule else {}
                )
            encoding: Any = "binary" if member == _OF_BITS else None
            own = type(table)(use=table.use, params=params | table.params, encoding=encoding)
            (source,) = reader.with_table(own).from_code(get(member)).values()
            yield f"{name}_m{size}" if size and len(asked) > 1 else name, source
