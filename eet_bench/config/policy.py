"""The analysis keys, made into a policy and a design. Plug-ins are applied here."""

import inspect
from collections.abc import Collection, Mapping
from dataclasses import replace
from typing import Any

from eet_bench.config.algorithms import dotted
from eet_bench.config.schema import AnalysisTable, ReportTable, StoppingTable, SummaryTable
from eet_bench.config.validation import Origin
from eet_bench.core.parts import Part
from eet_bench.core.policy import Policy, choices_by_node
from eet_bench.core.template import Template, standard_template
from eet_bench.experimental.boundaries import boundaries
from eet_bench.experimental.schedule import (
    SCHEDULES,
    growing_from_few,
    planned_looks,
    round_numbers,
)
from eet_bench.experimental.spending import ON_A_SUITE, ON_ONE_PROBLEM, OPEN_ENDED, SPENDING
from eet_bench.experimental.stopping_plan import Scope, StoppingPlan
from eet_bench.model.errors import InputError, describe, suggest
from eet_bench.model.layout import PRESET_KEYS, Layout
from eet_bench.report.wording.verdicts import worded_comparison
from eet_bench.suite.means import Request, ValueKind
from eet_bench.usercode.loading import find

_FIRST_RUNS = {"each": 8, "overall": 3}


def make_policy(table: AnalysisTable, origin: Origin) -> Policy:
    where = origin.setting("experiment")
    if table.negligible > table.margin and "negligible" in table.model_fields_set:
        what = (
            f"negligible ({table.negligible}) is above margin ({table.margin}), so some true "
            "effects could never get a verdict."
        )
        raise InputError(where, what, "Lower negligible, or raise margin.")
    template = standard_template(table.small_sample)
    for plugin in table.plugins:
        _apply(plugin, template, origin)
    return Policy(
        worded=worded_comparison,
        alpha=table.alpha,
        margin=table.margin,
        negligible=min(table.negligible, table.margin),
        overall_margin=table.overall_margin,
        paired=bool(table.paired),
        by_instance=not table.paired,
        tolerance=table.tolerance or 0.0,
        overrides=_overrides(table, template, where),
        template=template,
    )


def _apply(plugin: Any, template: Template, origin: Origin) -> None:
    where, shown = origin.setting("experiment"), plugin
    if isinstance(plugin, str):
        name = f"{plugin}:register" if plugin.endswith(".py") else plugin
        plugin = find(name, origin.folder, where).load()
    try:
        if inspect.isclass(plugin) and issubclass(plugin, Part):
            plugin = plugin()
        if isinstance(plugin, Part):
            template.add(plugin)
        else:
            plugin(template)
    except InputError:
        raise
    except Exception as error:
        fix = "A plug-in is a test, an effect size, a check, or a function that takes the template."
        raise InputError(
            where, f"the plug-in {shown!r} failed with {describe(error)}.", fix
        ) from error


def _overrides(table: AnalysisTable, template: Template, where: str) -> dict[str, str]:
    overrides = {
        node: ("no", "yes")[x] if isinstance(x, bool) else str(x)
        for node, x in dotted(table.overrides)
    }
    direction = None if table.maximize is None else "maximize" if table.maximize else "minimize"
    shorthands = {
        "effect": table.effect,
        "kind": table.kind,
        "missing": table.missing,
        "direction": direction,
    }
    if table.test is not None:
        shorthands["decider"] = "cliff" if table.test == "cliff" else "tree"
        shorthands["test"] = None if table.test in ("cliff", "tree") else table.test
    choices = choices_by_node(template)
    for node, choice in shorthands.items():
        if choice is not None and overrides.setdefault(node, choice) != choice:
            what = f"{node} is set to both '{choice}' and '{overrides[node]}'."
            raise InputError(where, what, "Remove it from overrides.")
    for node, choice in overrides.items():
        if node not in choices:
            raise InputError(
                where, f"there is no node '{node}' to override.", suggest(node, choices)
            )
        if choice not in choices[node]:
            raise InputError(where, f"{node} cannot be '{choice}'.", suggest(choice, choices[node]))
    if overrides.get("enough") == "yes" and overrides.get("decider") == "tree":
        what = "enough = 'yes' skips the tree, so its test cannot decide."
        raise InputError(where, what, "Remove one of the two.")
    return overrides


def spending_of(table: StoppingTable) -> Any:
    """Return the spending function. Under the user's own schedule, the default is Pocock's."""
    given = table.model_fields_set
    return "pocock" if "schedule" in given and "spending" not in given else table.spending


def make_stopping(table: StoppingTable, origin: Origin, problems: int = 1) -> StoppingPlan:
    if table.question != "best":
        return _stopping(table, table.question, origin)
    if table.precision:
        what = "a race ends at its margin, so precision would have no effect."
        raise InputError(origin.setting("experiment"), what, "Lower the margin instead.")
    return replace(_stopping(table, "overall" if problems > 1 else "each", origin), races=True)


def _stopping(table: StoppingTable, scope: Scope, origin: Origin) -> StoppingPlan:
    where, given = origin.setting("experiment"), table.model_fields_set
    passes = getattr(table, "runs_per_instance", None)
    if fixed := passes or table.runs:
        own = "runs_per_instance" if passes else "runs"
        for key in sorted(given & {"runs", "min_runs", "precision", "schedule"} - {own}):
            if getattr(table, key) is not None:
                what = f"{own} fixes the number of runs, so {key} would have no effect."
                raise InputError(where, what, "Remove one of the two.")
        return StoppingPlan(
            looks=(fixed,),
            correction=table.correction,
            question=scope,
            per_instance=bool(passes),
        )
    min_runs = table.min_runs or min(_FIRST_RUNS[scope], table.max_runs)
    if min_runs > table.max_runs:
        what = f"min_runs ({min_runs}) is above max_runs ({table.max_runs})."
        raise InputError(where, what, "Lower min_runs, or raise max_runs.")
    schedule, max_runs = table.schedule, table.max_runs
    open_ended = ON_A_SUITE if scope == "overall" else ON_ONE_PROBLEM
    known = {OPEN_ENDED: open_ended, **SPENDING}
    spending = named_function("spending", spending_of(table), known, origin, where)
    if "schedule" not in given and spending is open_ended:
        schedule = round_numbers
    elif "schedule" not in given and scope == "overall":
        schedule = growing_from_few
    elif spending is open_ended and schedule == "growing":
        what = "the schedule 'growing' depends on max_runs, so it cannot be open-ended."
        raise InputError(where, what, "Remove schedule, or spending.")
    if isinstance(schedule, list):
        listed = schedule
        schedule = lambda *_: listed  # noqa: E731
        if listed and "max_runs" not in given and isinstance(listed[-1], int):
            max_runs = listed[-1]
    schedule = named_function("schedule", schedule, SCHEDULES, origin, where)
    try:
        looks = planned_looks(schedule, min_runs, max_runs)
        for sides in (1, 2):  # Tries the spending function before any run starts.
            boundaries(looks, spending, sides)
    except InputError as error:
        raise InputError(f"{where}, {error.where}", error.what, error.fix) from error
    return StoppingPlan(
        looks=looks,
        spending=spending,
        precision=table.precision,
        correction=table.correction,
        question=scope,
    )


def named_function(
    key: str, given: Any, built_in: Mapping[str, Any], origin: Origin, where: str
) -> Any:
    """A built-in's name, "file.py:name", an entry point, or the function itself."""
    if isinstance(given, str):
        if given in built_in:
            return built_in[given]
        try:
            given = find(given, origin.folder, where).load()
        except InputError:
            if ":" in given:
                raise
            raise InputError(
                where, f"{key} cannot be '{given}'.", suggest(given, built_in)
            ) from None
    if not callable(given):
        fix = f"Give one of {', '.join(built_in)}, or a function."
        raise InputError(where, f"{key} cannot be {given!r:.60}.", fix)
    return given


def require_suite(table: AnalysisTable, problems: int, origin: Origin) -> None:
    if table.question != "each" and table.test not in (None, "cliff"):
        what = f"question = '{table.question}' goes by delta, so test would have no effect."
        raise InputError(origin.setting("experiment"), what, "Remove one of the two.")
    if table.question == "overall" and problems < 2:
        what = "question = 'overall' is about a suite, and needs runs on at least 2 problems."
        raise InputError(origin.setting("experiment"), what, "Remove it, or add problems.")


def make_request(table: SummaryTable, baseline: str | None, kind: ValueKind | None) -> Request:
    request = replace(Request(baseline=baseline, **dict(table)), kind=table.kind or kind)
    request.check()
    return request


def make_layout(
    table: ReportTable, algorithms: Collection[str], problems: Collection[str], origin: Origin
) -> Layout:
    usual = PRESET_KEYS.get(table.preset, {})
    keys = dict(table) | {k: x for k, x in usual.items() if k not in table.model_fields_set}
    return Layout(**keys).fitted(algorithms, problems, origin.at("report"))
