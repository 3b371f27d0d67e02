"""The algorithms that `ablate` adds: a variant, with one setting of another in place of its own."""

from collections.abc import Container, Iterator, Mapping
from dataclasses import replace
from typing import Any

from eet_bench.config.algorithms import make_algorithm
from eet_bench.config.schema import AlgorithmTable
from eet_bench.config.spaces import read_schema
from eet_bench.config.validation import Origin
from eet_bench.execution.loaded_code import LoadedCode
from eet_bench.experimental.findings import AblatedSetting
from eet_bench.model.errors import InputError, suggest
from eet_bench.model.json import to_json
from eet_bench.optimizers.algorithm import Algorithm

_PROGRAM = ("use", "command", "target_runner", "pattern", "exit_codes")
_DEFAULT = "default"


def ablations(
    tables: Mapping[str, AlgorithmTable],
    baseline: str | None,
    code: LoadedCode,
    unsuited: Container[tuple[str, str]],
    origin: Origin,
) -> tuple[dict[AblatedSetting, Algorithm], list[str]]:
    """Those that can be built, and a caution for each that cannot."""
    found, cautions = {}, []
    for name, table in ((name, x) for name, x in tables.items() if x.ablate):
        parent = _parent(name, tables, baseline, origin)
        problems = {k: x for k, x in code.problems.items() if (name, k) not in unsuited}
        problem = next(iter(problems))
        in_effect, any_differs = to_json(code.settings(name, problem)), False
        for part, changed in _put_back(name, table, tables[parent]):
            if part.name in tables:
                what = f"ablate needs the name '{part.name}'."
                raise InputError(origin.at("algorithms", part.name), what, "Rename it.")
            try:
                built = make_algorithm(name, changed, read_schema(name, changed, origin), origin)
                alone = replace(code, algorithms={name: built}, problems=problems)
                for refusal in alone.check().values():
                    raise refusal
            except InputError as error:
                cautions.append(part.obstacle(error.what))
            else:
                restates_default = (
                    _DEFAULT in (part.value, part.put_back_to)
                    and part.setting in in_effect
                    and to_json(alone.settings(name, problem)) == in_effect
                )
                if restates_default:
                    continue
                found[part] = built
            any_differs = True
        if not any_differs:
            what = f"ablate finds no setting in which it differs from {parent}."
            raise InputError(origin.at("algorithms", name), what, "Remove ablate.")
    return found, cautions


def _parent(
    name: str, tables: Mapping[str, AlgorithmTable], baseline: str | None, origin: Origin
) -> str:
    stated, others = tables[name].ablate, tables.keys() - {name}
    parent = stated if isinstance(stated, str) else baseline
    if parent is None or parent == name:
        what = "ablate needs another algorithm, whose settings it puts back."
        fix = f'Use extends, or name that one, as in ablate = "{min(others, default="old")}".'
        raise InputError(origin.at("algorithms", name), what, fix)
    if parent not in others:
        what = f"ablate names '{parent}', which is not an algorithm that is run."
        raise InputError(origin.at("algorithms", name), what, suggest(parent, others))
    return parent


def _put_back(
    name: str, own: AlgorithmTable, parent: AlgorithmTable
) -> Iterator[tuple[AblatedSetting, AlgorithmTable]]:
    def part(setting: str, value: object, old: object) -> AblatedSetting:
        return AblatedSetting(
            algorithm=name, setting=setting, value=_text(value), put_back_to=_text(old)
        )

    program = {key: getattr(parent, key) for key in _PROGRAM}
    if differing := [key for key, x in program.items() if not _same(x, getattr(own, key))]:
        value, old = (x.use or x.command or x.target_runner for x in (own, parent))
        yield part(differing[0], value, old), own.model_copy(update=program)
    for setting, value, old, params in _differences(own.params, parent.params):
        yield part(setting, value, old), own.model_copy(update={"params": params})


def _differences(
    own: Mapping[str, Any], parent: Mapping[str, Any]
) -> Iterator[tuple[str, object, object, dict[str, Any]]]:
    """Each setting, both its values, and the parameters with it put back."""
    for key in dict.fromkeys([*own, *parent]):
        value, old = own.get(key), parent.get(key)
        rest = {name: x for name, x in own.items() if name != key}
        if _has_options_of(value, old):
            for path, option, before, inner in _differences(value or {}, old or {}):
                yield f"{key}.{path}", option, before, rest | ({key: inner} if inner else {})
        elif not _same(value, old):
            yield key, value, old, rest | ({key: old} if key in parent else {})


def _has_options_of(value: Any, old: Any) -> bool:
    """Whether both are options of one operator. Another operator is one setting with its own."""
    tables: list[Any] = [{} if x is None else x for x in (value, old)]
    return all(isinstance(x, dict) for x in tables) and _same(*(x.get("use") for x in tables))


def _same(value: Any, old: Any) -> bool:
    # A user's object, such as an array, may not answer == with one truth value.
    return value is old or (value == old) is True


def _text(value: object) -> str:
    if isinstance(value, dict) and "use" in value:
        value = value["use"]
    plain = to_json(value)
    return (
        _DEFAULT if value is None else str(plain).lower() if isinstance(plain, bool) else str(plain)
    )
