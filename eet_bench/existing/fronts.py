"""Fronts that were made elsewhere, scored as a study scores its own."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from eet_bench.config.schema import FrontsTable
from eet_bench.config.validation import Origin, validated
from eet_bench.measures.built_in import MEASURES
from eet_bench.measures.indicators import FrontScale
from eet_bench.measures.scoring import Need, Scorer
from eet_bench.model.errors import InputError, suggest
from eet_bench.model.numbers import listing
from eet_bench.model.points import as_points
from eet_bench.model.runs import RunResult
from eet_bench.model.samples import Floats
from eet_bench.problems.archive import non_dominated
from eet_bench.readers.assembly import assemble
from eet_bench.readers.fronts import FrontsByCell, read_fronts, read_reference_front
from eet_bench.readers.names import usual_direction
from eet_bench.readers.options import Reading
from eet_bench.readers.pieces import Piece, Runs
from eet_bench.readers.results import Results
from eet_bench.report.findings import Findings
from eet_bench.studies.advice import front_warnings
from eet_bench.studies.front_scales import scale_step

_INDICATORS = {name: x for name, x in MEASURES.items() if Need.FRONT in x.needs}
_RunsByCell = dict[tuple[str, str], list[RunResult]]


def compare_fronts(
    sources: Sequence[Any],
    reading: Reading,
    keys: Mapping[str, Any],
    origin: Origin,
    compare: Callable[["Results", Mapping[str, Any]], Findings],
) -> Findings:
    """`compare` analyses one indicator's values under the keys that are not about fronts."""
    own = {key: x for key, x in keys.items() if key in FrontsTable.model_fields}
    rest = {key: x for key, x in keys.items() if key not in own}
    table = validated(
        FrontsTable, {"measure": reading.options.metric or "hypervolume"} | own, origin
    )
    if rest.get("sequential"):
        what = "batches cannot be analysed as fronts, since each would move the scale."
        raise InputError(
            origin.name, what, "Give the indicator's values instead, or run the study here."
        )
    reading = replace(reading, of_fronts=True)
    fronts = _renamed(read_fronts(sources, reading), reading.options.rename)
    reading = replace(reading, options=replace(reading.options, rename={}, files=None))
    _query_directions(reading, table.maximize if "maximize" in own else None)
    way = "maximised, as asked" if table.maximize else "minimised; if not, give --maximize"
    reading.note("objectives", "fronts", f"Every objective is {way}.")
    scales = {x: _scale(x, fronts, table, origin) for x in dict.fromkeys(p for _, p in fronts)}
    if len(reading.objectives) == 1 and all(names := min(reading.objectives)):
        scales = {
            k: replace(x, names=names * (len(names) == len(x.ideal))) for k, x in scales.items()
        }
    runs = {
        cell: [_as_run(x, maximize=table.maximize) for x in own] for cell, own in fronts.items()
    }
    every: list[Findings] = []
    for name in dict.fromkeys([table.measure] if isinstance(table.measure, str) else table.measure):
        if name not in _INDICATORS:
            raise InputError(
                origin.name, f"fronts have no measure '{name}'.", suggest(name, _INDICATORS)
            )
        scorer = Scorer(measure=MEASURES[name], name=name, objective_maximized=table.maximize)
        scorers = {problem: replace(scorer, scale=x) for problem, x in scales.items()}
        apart = replace(reading, steps=[*reading.steps], warnings=[] if every else reading.warnings)
        found = compare(_scored(runs, scorers, apart), rest)
        steps = [x for x in found.steps if x.node != "input.direction"]
        every.append(replace(found, runs=runs, scorers=scorers, steps=steps))
    first, *others = every
    return replace(
        first,
        others=others,
        lists_measures=isinstance(table.measure, list),
        steps=[*first.steps, *(scale_step(*x) for x in scales.items())],
        warnings=[*first.warnings, *front_warnings([x.scorers for x in every], runs)],
    )


def _renamed(fronts: FrontsByCell, new: Mapping[str, str]) -> FrontsByCell:
    names = {name for cell in fronts for name in cell}
    for old in new.keys() - names:
        raise InputError("rename", f"nothing is called '{old}'.", suggest(old, names))
    renamed: FrontsByCell = {}
    for (algorithm, problem), own in fronts.items():
        renamed.setdefault((new.get(algorithm, algorithm), new.get(problem, problem)), []).extend(
            own
        )
    return renamed


def _as_run(points: Floats, *, maximize: bool) -> RunResult:
    if not len(points):
        return RunResult(status="infeasible", violation=1.0)
    return RunResult(
        status="ok", front=as_points(points[non_dominated(-points if maximize else points)])
    )


def _scale(problem: str, fronts: FrontsByCell, table: FrontsTable, origin: Origin) -> FrontScale:
    points = np.vstack([x for (_, p), own in fronts.items() if p == problem for x in own if len(x)])
    if isinstance(table.reference_point, list) and len(table.reference_point) != points.shape[1]:
        what = f"reference_point does not fit {points.shape[1]} objectives."
        raise InputError(origin.name, what, "Give one number for all, such as 1.1.")
    if table.reference_front is not None:
        path = origin.folder / table.reference_front
        if path.is_dir() or len({p for _, p in fronts}) > 1:
            path = _file_for(problem, path)
        points = read_reference_front(path, points.shape[1])
    return FrontScale.spanning(
        points,
        maximize=table.maximize,
        source="pooled" if table.reference_front is None else "given",
        reference_point=table.reference_point,
    )


def _file_for(problem: str, folder: Path) -> Path:
    found = [x for x in folder.glob("*") if x.stem.casefold() == problem.casefold()]
    if len(found) != 1:
        what = f"it is not a folder with one file for {problem or 'the problem'}."
        raise InputError(
            str(folder), what, "Name each reference front after its problem, as in ZDT1.csv."
        )
    return found[0]


def _scored(runs: _RunsByCell, scorers: Mapping[str, Scorer], reading: Reading) -> Results:
    measure = next(iter(scorers.values())).measure
    samples = [
        Runs(name, problem, scorers[problem].unfloored(own), facts={"direction": measure.direction})
        for (name, problem), own in runs.items()
    ]
    piece = Piece(source="the input", title="", layout="", runs=samples, quantity=measure.name)
    return assemble([piece], reading)


def _query_directions(reading: Reading, maximize: bool | None) -> None:
    """All objectives go one way, which their names may contradict."""
    contrary = "minimize" if maximize else "maximize"
    every = dict.fromkeys(x for own in sorted(reading.objectives) for x in own)
    if not (odd := [f"'{x}'" for x in every if usual_direction(x) == contrary]):
        return
    what = f"{listing(odd)} would usually be {contrary.replace('ze', 'sed')}."
    fix = "All objectives go one way, so negate any that go the other."
    if maximize is None:
        raise InputError("the input", what, f"Give --maximize or --minimize. {fix}")
    reading.warn("the input", f"{what} {fix}")
