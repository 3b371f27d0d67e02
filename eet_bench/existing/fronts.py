"""Fronts that were made elsewhere, scored as a study scores its own."""

from collections.abc import Callable, Mapping, Sequence
from copy import deepcopy
from dataclasses import dataclass, replace
from itertools import compress, islice, product
from pathlib import Path
from typing import Any, Self

import numpy as np

from eet_bench.config.schema import FrontsTable
from eet_bench.config.validation import Origin, validated
from eet_bench.existing.cases import Case
from eet_bench.existing.doubts import Answers
from eet_bench.existing.sources import Input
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
from eet_bench.readers.doubts import Answer, DoubtError
from eet_bench.readers.fronts import FrontsByCell, read_fronts, read_reference_front
from eet_bench.readers.names import is_objective, measure_in, usual_direction
from eet_bench.readers.options import Reading, ReadOptions
from eet_bench.readers.results import Piece, Results, Runs
from eet_bench.report.findings import Findings
from eet_bench.studies.advice import front_warnings
from eet_bench.studies.front_scales import scale_step, without_strays

_INDICATORS = {name: x for name, x in MEASURES.items() if Need.FRONT in x.needs}
_MOST_OFFERED = 8
_RunsByCell = dict[tuple[str, str], list[RunResult]]


def prepare_fronts(
    given: Input,
    answers: Answers,
    keys: Mapping[str, Any],
    origin: Origin,
    prepare: Callable[[Results, Mapping[str, Any]], Case],
) -> Case:
    """`prepare` takes one indicator's values, under the keys that are not about fronts."""
    reading, rest = given.reading(answers), dict(keys)
    maximize = rest.pop("maximize", None)
    of_fronts = {key: rest.pop(key) for key in FrontsTable.model_fields if key in rest}
    measure = {"measure": reading.options.metric or "hypervolume"}
    table = validated(FrontsTable, measure | of_fronts, origin)
    if rest.get("sequential"):
        what = "batches cannot be analysed as fronts, since each would move the scale."
        fix = "Give the indicator's values instead, or run the study here."
        raise InputError(origin.name, what, fix)
    sources = [given.table] if given.table else given.files
    fronts = _renamed(read_fronts(sources, reading), reading.options.rename)
    reading.options = ReadOptions()
    objectives = _Objectives.of(fronts, maximize, reading)
    fronts = {cell: [*map(objectives.one_way, x)] for cell, x in fronts.items()}
    problems = dict.fromkeys(problem for _, problem in fronts)
    scales = {x: _scale(x, fronts, objectives, table, origin) for x in problems}
    runs = {cell: [_as_run(x, objectives) for x in sets] for cell, sets in fronts.items()}
    cases = []
    for name in dict.fromkeys([table.measure] if isinstance(table.measure, str) else table.measure):
        if name not in _INDICATORS:
            what = f"fronts have no measure '{name}'."
            raise InputError(origin.name, what, suggest(name, _INDICATORS))
        scorer = Scorer(measure=MEASURES[name], name=name, objective_maximized=objectives.maximized)
        scorers = {problem: replace(scorer, scale=x) for problem, x in scales.items()}
        cases.append((scorers, prepare(_scored(runs, scorers, deepcopy(reading)), rest)))

    def analyze(*, quietly: bool) -> Findings:
        every = []
        for scorers, case in cases:
            findings = case(quietly=quietly)
            steps = [x for x in findings.steps if x.node != "input.direction"]
            every.append(replace(findings, runs=runs, scorers=scorers, steps=steps))
        first, *others = every
        return replace(
            first,
            others=others,
            lists_measures=isinstance(table.measure, list),
            steps=[*first.steps, *(scale_step(*x) for x in scales.items())],
            warnings=[*first.warnings, *front_warnings([x for x, _ in cases], runs)],
        )

    return analyze


@dataclass(frozen=True, slots=True)
class _Objectives:
    names: Sequence[str]  # Empty unless all the files agree on them.
    are_higher: Sequence[bool]  # One for all, or one for each.

    @classmethod
    def of(cls, fronts: FrontsByCell, maximize: object, reading: Reading) -> Self:
        named = sorted(x for x in reading.objectives if all(x))
        if maximize is None:
            maximize = _usual_directions(named[0]) if named else False
        ways: list[Any] = list(maximize) if isinstance(maximize, list | tuple) else [maximize]
        widths = {x.shape[1] for sets in fronts.values() for x in sets if len(x)}
        is_one_each = isinstance(maximize, bool) or widths == {len(ways)}
        if not (is_one_each and all(isinstance(x, bool) for x in ways)):
            what = f"it does not give a direction for each of {max(widths)} objectives."
            raise InputError("directions", what, "Write min,max, or in Python [False, True].")
        objectives = cls(named[0] if len(named) == 1 == len(reading.objectives) else (), ways)
        reading.note("objectives", "fronts", objectives.in_words())
        return objectives

    @property
    def maximized(self) -> bool:
        return all(self.are_higher)

    def in_words(self) -> str:
        if len(set(self.are_higher)) == 1:
            return f"Every objective is {'maximised' if self.maximized else 'minimised'}."
        names = self.names or [f"objective {n + 1}" for n in range(len(self.are_higher))]
        higher = listing(list(compress(names, self.are_higher)))
        return f"Higher is better in {higher}, which figures show negated, and lower in the rest."

    def one_way(self, points: Floats) -> Floats:
        """Where the directions differ, return them all as costs."""
        is_mixed = len(set(self.are_higher)) > 1 and len(points)
        return np.where(self.are_higher, -points, points) if is_mixed else points

    def labels(self) -> list[str]:
        if len(set(self.are_higher)) == 1:
            return list(self.names)
        names = self.names or [f"f{n + 1}" for n in range(len(self.are_higher))]
        return [f"-{x}" if higher else x for x, higher in zip(names, self.are_higher, strict=True)]


def _usual_directions(names: Sequence[str]) -> list[bool]:
    """Numbered objectives, such as f1, are minimised."""
    ways = [
        "minimize" if is_objective(x) or not measure_in(x) else usual_direction(x) for x in names
    ]
    choices = [[way == "maximize"] if way else [False, True] for way in ways]
    combinations = [list(x) for x in islice(product(*choices), _MOST_OFFERED)]
    if unknown := [f"'{x}'" for x, way in zip(names, ways, strict=True) if not way]:
        what = f"it does not say which way is better for {listing(unknown)}."
        answers = [Answer("maximize", x) for x in combinations]
        raise DoubtError("the input", what, answers, f"The order is {', '.join(names)}.")
    return combinations[0]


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


def _as_run(points: Floats, objectives: _Objectives) -> RunResult:
    if not len(points):
        return RunResult(status="infeasible", violation=1.0)
    best = non_dominated(-points if objectives.maximized else points)
    return RunResult(status="ok", front=as_points(points[best]))


def _scale(
    problem: str, fronts: FrontsByCell, objectives: _Objectives, table: FrontsTable, origin: Origin
) -> FrontScale:
    points = np.vstack([x for (_, p), own in fronts.items() if p == problem for x in own if len(x)])
    if isinstance(table.reference_point, list) and len(table.reference_point) != points.shape[1]:
        what = f"reference_point does not fit {points.shape[1]} objectives."
        raise InputError(origin.name, what, "Give one number for all, such as 1.1.")
    points = without_strays(points, maximize=objectives.maximized)
    if table.reference_front is not None:
        path = origin.folder / table.reference_front
        if path.is_dir() or len({p for _, p in fronts}) > 1:
            path = _file_for(problem, path)
        reference = objectives.one_way(read_reference_front(path, points.shape[1]))
        _refuse_other_sign(reference, points, path, maximize=objectives.maximized)
        points = reference
    scale = FrontScale.spanning(
        points,
        maximize=objectives.maximized,
        source="pooled" if table.reference_front is None else "given",
        reference_point=table.reference_point,
    )
    if table.scale == "platemo" and "reference_point" in table.model_fields_set:
        raise InputError(origin.name, "PlatEMO's scale takes no reference_point.", "Remove one.")
    return replace(scale, names=objectives.labels(), is_platemo=table.scale == "platemo")


def _refuse_other_sign(reference: Floats, points: Floats, path: Path, *, maximize: bool) -> None:
    """Poor runs may be positive where the best is negative, but are then no mirror image of it."""
    theirs, ours = (np.median(x, axis=0) * (-1 if maximize else 1) for x in (reference, points))
    sides = [np.sign(x.min(axis=0)) + np.sign(x.max(axis=0)) for x in (reference, points)]
    is_mirrored = np.abs(ours + theirs) < 0.8 * np.abs(ours - theirs)
    for objective in np.flatnonzero((sides[0] * sides[1] < 0) & (is_mirrored | (ours < theirs))):
        what = f"in objective {objective + 1}, it has the opposite sign from the runs."
        raise InputError(str(path), what, "Write both in the same units, and negate neither.")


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
