"""Benchmark and tune metaheuristics, with verdicts that can be trusted.

Everything in `__all__` is public, and nothing else is.
"""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from eet_bench.api.comparing import compare, read, summarize
    from eet_bench.api.preview import Preview
    from eet_bench.api.results import Comparison, Study, load
    from eet_bench.api.running import check, design, experiment, problem, run, tune
    from eet_bench.core.parts import (
        Check,
        EffectSize,
        Estimate,
        Facts,
        Finding,
        HypothesisTest,
        Outcome,
        Precondition,
    )
    from eet_bench.core.samples import Samples, UndefinedError
    from eet_bench.core.template import Template
    from eet_bench.generation.grammar import Grammar
    from eet_bench.model.errors import InputError, StudyError
    from eet_bench.model.samples import Censored
    from eet_bench.model.steps import Step

__version__ = "0.2.0"

__all__ = [
    "Censored",
    "Check",
    "Comparison",
    "EffectSize",
    "Estimate",
    "Facts",
    "Finding",
    "Grammar",
    "HypothesisTest",
    "InputError",
    "Outcome",
    "Precondition",
    "Preview",
    "Samples",
    "Step",
    "Study",
    "StudyError",
    "Template",
    "UndefinedError",
    "check",
    "compare",
    "design",
    "experiment",
    "load",
    "problem",
    "read",
    "run",
    "summarize",
    "tune",
]

# Imported on first use: scipy takes a second, which `eet --help` and each worker should not pay.
_HOMES = {
    "api.comparing": ("compare", "read", "summarize"),
    "api.preview": ("Preview",),
    "api.running": ("check", "design", "experiment", "problem", "run", "tune"),
    "core.parts": (
        *("Check", "EffectSize", "Estimate", "Facts"),
        *("Finding", "HypothesisTest", "Outcome", "Precondition"),
    ),
    "core.samples": ("Samples", "UndefinedError"),
    "core.template": ("Template",),
    "generation.grammar": ("Grammar",),
    "model.errors": ("InputError", "StudyError"),
    "model.samples": ("Censored",),
    "model.steps": ("Step",),
    "api.results": ("Comparison", "Study", "load"),
}


def __getattr__(name: str) -> object:
    for module, names in _HOMES.items():
        if name in names:
            globals()[name] = getattr(import_module(f"{__name__}.{module}"), name)
            return globals()[name]
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
