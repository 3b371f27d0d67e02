"""Doubts about a config that loads: keys that have no effect, and problems that look mistaken."""

from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from eet_bench.config.schema import Config, ProblemTable, Table
from eet_bench.measures.scoring import Need, Scorer
from eet_bench.model.errors import InputError, nearest
from eet_bench.model.numbers import count
from eet_bench.problems.facts import ProblemFacts
from eet_bench.problems.objective import Objective

_READ = ("encoding", "maximize")
_THE_HARNESSES = ("budget", "cost", "evaluations", "spent")  # Of what an optimiser is given.


def idle_keys(
    config: Config, problems: Mapping[str, ProblemFacts], scorings: Sequence[Mapping[str, Scorer]]
) -> Iterator[str]:
    """Yield cautions, not errors, since one config may serve several measures."""
    experiment, scorers = config.experiment, [x for own in scorings for x in own.values()]
    yield from _idle("[experiment]", experiment, _uses(scorers, list(problems.values())))
    for name, table in config.problems.items():
        own = {k: x for k, x in problems.items() if x.table == name}
        uses = _uses([x[k] for x in scorings for k in own], list(own.values()))
        yield from _idle(f"[problems.{name}]", table, uses) if own else ()
    if experiment.question == "best":
        idle = {
            "correction",
            "negligible",
            "same_units",
            "margin" if len(problems) > 1 else "overall_margin",
        }
        for key in sorted(experiment.model_fields_set & idle):
            on = count(len(problems), "problem")
            yield f"{key} under [experiment] has no effect in a race on {on}."
    if experiment.runs or experiment.runs_per_instance:
        for key in sorted(experiment.model_fields_set & {"max_runs", "spending"}):
            yield f"{key} under [experiment] has no effect, since the number of runs is fixed."


def _uses(
    scorers: Sequence[Scorer], problems: Sequence[ProblemFacts]
) -> dict[str, tuple[bool, str]]:
    """Return, by key, whether it is used, and what it is for."""
    aims = any(x.needs(Need.TARGET) or x.measure.penalty for x in scorers)
    to_target = aims, "a measure such as success or time_to_target"
    of_fronts = any(x.needs(Need.FRONT) for x in scorers), "an indicator of several objectives"
    of_values = any(x.n_obj == 1 for x in problems), "one objective"
    return {
        **dict.fromkeys(("target", "target_error"), to_target),
        **dict.fromkeys(("front", "scale", "reference_front", "ideal", "nadir"), of_fronts),
        **dict.fromkeys(("optimum", "best_known"), of_values),
        "reference_point": (any(x.measure.name == "hypervolume" for x in scorers), "hypervolume"),
        "noisy": (any(x.counted for x in problems), "a problem that the harness evaluates"),
    }


def _idle(where: str, table: Table, uses: Mapping[str, tuple[bool, str]]) -> Iterator[str]:
    for key in sorted(table.model_fields_set & uses.keys()):
        is_used, purpose = uses[key]
        if not is_used and getattr(table, key) != type(table).model_fields[key].default:
            yield f"{key} under {where} has no effect here. It is for {purpose}."


def doubts_about(name: str, objective: object, table: ProblemTable, where: str) -> Iterator[str]:
    """Refuse a class of the user's that may be run as another problem than it means."""
    if not isinstance(objective, Objective) or objective.original is None:
        return
    made = objective.original
    if type(made).__module__.partition(".")[0] in ("pymoo", "ioh", "eet_bench", "builtins"):
        return
    attributes = sorted(x for x in dir(made) if not x.startswith("_"))
    for attribute in attributes:
        meant = nearest(attribute, _READ)
        if meant and len(meant) == len(attribute) and getattr(table, meant) is None:
            _require_read(attribute, meant, objective, where)
    if table.encoding is None and objective.encoding == "integer" and _spans_places(objective):
        what = (
            f"its {objective.n_var} integers go from 0 to {objective.n_var - 1}. May they repeat?"
        )
        raise InputError(where, what, 'If so, add encoding = "integer"; or else "permutation".')
    for attribute in (x for x in attributes if x in _THE_HARNESSES):
        yield (
            f"Optimisers do not see the attribute '{attribute}' of {name}, since "
            f"problem.{attribute} is the harness's own. Rename it if they need it."
        )


def _require_read(attribute: str, meant: str, objective: Objective, where: str) -> None:
    """Refuse an attribute that says something else than the problem is run with."""
    stated, in_effect = getattr(objective.original, attribute), getattr(objective, meant)
    if isinstance(stated, bool) and attribute.startswith("min"):
        stated = not stated
    if type(stated) is type(in_effect) and stated != in_effect:
        what = (
            f"its attribute '{attribute}' is not read, and it would have {meant} = {in_effect!r}."
        )
        raise InputError(where, what, f"Put {meant} in its table.")


def _spans_places(objective: Objective) -> bool:
    return bool(np.all(objective.lower == 0) and np.all(objective.upper == objective.n_var - 1))
