"""The kinds of study. That called `run` is the class `RunPlan` in `studies/run.py`."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from eet_bench.studies.plan import Plan

# Each with the summary of its command. A config that has the tables of several is for the last.
KINDS = {
    "run": "Run until every comparison settles. Run again, it resumes.",
    "tune": "Is it better, or only better tuned? Resumes too.",
    "design": "Generate an operator, and put it through the same test.",
}


def plan_class(kind: str) -> "type[Plan]":
    found: type[Plan] = getattr(import_module(f"eet_bench.studies.{kind}"), f"{kind.title()}Plan")
    return found


def kind_for(keys: "set[str]") -> str:
    """The kind of study that a config with these top-level keys is meant for."""
    tables = {kind: plan_class(kind).table for kind in reversed(KINDS)}
    return next(kind for kind, table in tables.items() if not table or table in keys)
