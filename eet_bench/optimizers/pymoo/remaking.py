"""The arguments that a ready-made pymoo object was made with, so that some can be changed.

Setting an attribute would not do: from `pop_size`, a constructor also derives `n_offsprings`.
"""

from collections.abc import Iterator, Mapping
from typing import Any

from pymoo.core.variable import Variable

from eet_bench.model.errors import InputError
from eet_bench.usercode.fingerprint import fingerprint
from eet_bench.usercode.options import accepted, construct, required, title_of

_SET_BY_THE_HARNESS = {"termination", "seed", "evaluator", "save_history", "verbose", "display"}
_PARTS = ("mating", "initialization", "survival", "options")  # These keep some of its options.


def arguments_of(made: Any, where: str) -> dict[str, Any]:
    """Return the fewest arguments that are seen to make an equal object."""
    cls, wanted, held = type(made), _state(made), dict(_held_by(made))
    found = {name: held[name] for name in required(cls) if name in held}
    for name in [*held, *held]:  # Twice, since one argument may move the default of another.
        so_far = dict(_held_by(_made(cls, found))).get(name)
        differs = fingerprint(so_far).hash != fingerprint(held[name]).hash
        if differs and _made(cls, found | {name: held[name]}) is not None:
            found[name] = held[name]
    if _state(_made(cls, found)) != wanted:
        what = f"the arguments of this {title_of(made)} cannot be told from it, so none can change."
        fix = f'Give its class and its options: {{"use": {title_of(made)}, "params": {{...}}}}.'
        raise InputError(where, what, fix)
    for name in reversed(list(found)):
        fewer = {key: x for key, x in found.items() if key != name}
        if _state(_made(cls, fewer)) == wanted:
            found = fewer
    return found


def changed(
    made: Any, arguments: Mapping[str, Any], changes: Mapping[str, Any], where: str
) -> dict[str, Any]:
    """Return the arguments with the changes. One such as crossover.eta remakes that operator."""
    result, held = dict(arguments), dict(_held_by(made))
    of_operators: dict[str, dict[str, Any]] = {}
    for key, value in changes.items():
        name, _, option = key.partition(".")
        if option and hasattr(held.get(name), "do"):
            of_operators.setdefault(name, {})[option] = value
        else:
            result[key] = value
    for name, own in of_operators.items():
        operator, place = result.get(name, held[name]), f"{where}.{name}"
        options = changed(operator, arguments_of(operator, place), own, place)
        result[name] = construct(type(operator), options, place)
    return result


def _held_by(made: Any) -> Iterator[tuple[str, Any]]:
    """Yield each option with the value that the object keeps under its name."""
    parts = [made, *(getattr(made, name, None) for name in _PARTS)]
    owners = [x if isinstance(x, dict) else getattr(x, "__dict__", {}) for x in parts]
    for name in accepted(type(made))[0]:
        values = [x[name] for x in owners if name in x]
        if values and name != "mating":  # Given whole, it would overrule a changed operator.
            yield name, values[0].value if isinstance(values[0], Variable) else values[0]
    mating: Any = getattr(made, "mating", None)
    if type(mating).__name__ == "Variant":  # That of DE.
        words = mating.selection, mating.n_diffs, mating.crossover
        yield "variant", "/".join(["DE", *(str(x.value) for x in words)])
        yield "prob_mut", mating.mutation.prob
        yield "control", type(mating.control)


def _state(made: Any) -> str:
    own = {k: x for k, x in getattr(made, "__dict__", {}).items() if k not in _SET_BY_THE_HARNESS}
    if isinstance(own.get("options"), dict):  # CMAES keeps them in the order of the call.
        own["options"] = sorted(own["options"].items())
    return fingerprint(own).hash


def _made(cls: type, arguments: Mapping[str, Any]) -> Any:
    try:
        return cls(**arguments)
    except Exception:  # A class may fix an option of its parent, and so refuse it.
        return None
