"""The config as a JSON Schema, with which an editor completes and checks keys."""

from typing import Any

from eet_bench.config.providers import providers
from eet_bench.config.schema import Config, MeasureTable, ParameterTable
from eet_bench.measures.built_in import MEASURES
from eet_bench.problems.provider import Role


def json_schema(config: type[Config]) -> dict[str, Any]:
    schema: dict[str, Any] = _without_none(config.model_json_schema())
    tables = schema["$defs"]
    tables["ParameterTable"] = _without_none(ParameterTable.model_json_schema())
    algorithm = tables["AlgorithmTable"]["properties"]
    algorithm["use"]["anyOf"] = _any_text_but_offering("algorithm")
    tables["ProblemTable"]["properties"]["use"]["anyOf"] = _any_text_but_offering("problem")
    tables["MeasureTable"] = _without_none(MeasureTable.model_json_schema())
    forms = [{"enum": list(MEASURES)}, {"type": "string"}, {"$ref": "#/$defs/MeasureTable"}]
    several = {"type": "array", "items": {"anyOf": forms}}
    tables["ExperimentTable"]["properties"]["measure"]["anyOf"] = [*forms, several]
    # An unquoted `mutation.eta` is a table within a table, so any table is allowed too.
    parameter = {"anyOf": [{"$ref": "#/$defs/ParameterTable"}, {"type": "object"}]}
    algorithm["space"]["anyOf"] = [
        {"type": "object", "additionalProperties": parameter},
        {"type": "string"},
    ]
    return {
        "$schema": "https://json-schema.org/draft/2020-12/schema",
        **schema,
        "title": "eet-bench config",
    }


def _any_text_but_offering(role: Role) -> list[dict[str, Any]]:
    names = [f"{x.prefix}:{name}" for x in providers() if x.is_listed for name in x.names(role)]
    return [{"enum": names}, {"type": "string"}]


def _without_none(part: Any) -> Any:
    """TOML has no null: a key is left out instead."""
    if isinstance(part, list):
        return [_without_none(item) for item in part if item != {"type": "null"}]
    if isinstance(part, dict):
        return {key: _without_none(item) for key, item in part.items() if item is not None}
    return part
