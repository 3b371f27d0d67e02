"""A study's runs, traces and solutions as tables, for `eet export` and for pandas."""

import json
import math
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import zip_longest
from typing import Any

from eet_bench.measures.own import recorded_values
from eet_bench.measures.scoring import Scorer, name_of_measure
from eet_bench.model.errors import InputError
from eet_bench.model.runs import PILOT, DamagedRunError
from eet_bench.store.runs import Stored

RUN_COLUMNS = (
    *("algorithm", "problem", "run", "seed", "status", "value", "evaluations", "seconds"),
    *("measure", "direction", "censored", "violation", "final_value", "stage", "setting"),
    *("failure", "key", "instance", "dimension", "cpu_seconds"),
)
TRACE_COLUMNS = ("algorithm", "problem", "run", "evaluations", "value", "stage", "key", "seconds")
_SOLUTION_COLUMNS = ("solution", "front", "final_front")


@dataclass(frozen=True, slots=True)
class RunTable:
    columns: Sequence[str]
    rows: list[dict[str, Any]]
    damaged: list[str]  # The places of details that could not be read, and so are left out.


@dataclass(frozen=True, slots=True)
class RunTables:
    find_runs: Callable[[], Sequence[Stored]]  # Called only when a table is wanted.
    scorings: Sequence[Mapping[str, Scorer]]  # For each measure, by problem.

    def runs(self, *, solutions: bool = False) -> RunTable:
        rows, damaged = list[dict[str, Any]](), list[str]()
        measured = self.scorings if self.scorings[1:] else ()
        further = dict.fromkeys(_column("measure", name_of_measure(x)) for x in measured)
        described = dict[str, None]()
        for run in self.find_runs():
            row = self._row(run, damaged)
            for name, value in recorded_values(_read(run.result.recorded, damaged)).items():
                column = _column("recorded", name)
                row[column], further[column] = value, None
            for scorers in measured:
                column, scorer = (
                    _column("measure", name_of_measure(scorers)),
                    scorers[run.spec.problem],
                )
                row[column], censored = _scored(run, scorer, damaged)
                facts: dict[str, object] = {f"{column}_direction": _direction(scorer, row[column])}
                if censored or scorer.measure.is_time_to_target:
                    facts[f"{column}_censored"] = int(censored)
                row |= facts
                described |= dict.fromkeys(facts)
            if solutions:
                found, front = _read(run.result.solutions, damaged), run.result.front
                row["solution"] = (list(found) if front else found[0]) if found else None
                row["front"] = [list(point) for point in front] or None
                row["final_front"] = [list(point) for point in run.result.final] or None
            rows.append(row)
        columns = [*RUN_COLUMNS, *further, *described]
        if solutions:
            columns += _SOLUTION_COLUMNS if any(row["front"] for row in rows) else ["solution"]
        return RunTable(columns, [{key: row.get(key) for key in columns} for row in rows], damaged)

    def traces(self) -> RunTable:
        damaged: list[str] = []
        rows = [
            dict(zip(TRACE_COLUMNS, row, strict=True))
            for run in self.find_runs()
            for row in _trace_rows(run, damaged)
        ]
        return RunTable(TRACE_COLUMNS, rows, damaged)

    def designs(self) -> RunTable:
        """Return a row for each point of each front, and mark those that no run has beaten."""
        import moocore

        damaged, rows = list[str](), list[dict[str, Any]]()
        rivals: dict[object, list[tuple[dict[str, Any], Sequence[float]]]] = defaultdict(list)
        for run in (x for x in self.find_runs() if x.result.front and x.spec.stage != PILOT):
            spec, front = run.spec, run.result.front
            scale = next(filter(None, (x[spec.problem].scale for x in self.scorings)), None)
            names = (scale and scale.names) or [f"f{n + 1}" for n in range(len(front[0]))]
            sign = -1 if self.scorings[0][spec.problem].objective_maximized else 1
            for point, x in zip(front, _read(run.result.solutions, damaged), strict=False):
                row = {key: getattr(spec, key) for key in ("algorithm", "problem", "run", "stage")}
                row |= {"instance": run.result.instance, "unbeaten": 0}
                for key, cell in (*zip(names, point, strict=True), *_named(x)):
                    row[f"own_{key}" if key in row else key] = cell
                rows.append(row)
                rivals[spec.problem, run.result.instance].append((row, [sign * y for y in point]))
        if not (rows or damaged):
            fix = "With one objective, --solutions gives each run's best."
            raise InputError("designs", "no run has a front of several objectives.", fix)
        for own in rivals.values():
            marks = moocore.is_nondominated([costs for _, costs in own], keep_weakly=True)
            for (row, _), mark in zip(own, marks, strict=True):
                row["unbeaten"] = int(mark)
        columns = list(dict.fromkeys(key for row in rows for key in row))
        return RunTable(columns, [{key: row.get(key) for key in columns} for row in rows], damaged)

    def _row(self, run: Stored, damaged: list[str]) -> dict[str, Any]:
        spec, result, scorer = run.spec, run.result, self.scorings[0][run.spec.problem]
        value, censored = _scored(run, scorer, damaged)
        return {
            **{
                name: getattr(spec, name)
                for name in ("algorithm", "problem", "run", "seed", "stage")
            },
            **{
                name: getattr(result, name)
                for name in ("status", "evaluations", "instance", "dimension", "cpu_seconds")
            },
            "value": None if value is None else float(value),
            "seconds": round(result.seconds, 6),
            "measure": scorer.name,
            "direction": _direction(scorer, value),
            "censored": int(censored),
            "violation": result.violation or None,
            "final_value": result.value,
            "setting": json.dumps(spec.setting) if spec.setting else None,
            "failure": result.cause if result.failed else None,
            "key": run.key[:12] or None,
        }


def _named(solution: object) -> Iterable[tuple[str, object]]:
    """Return a solution's variables, each with its name."""
    if isinstance(solution, Mapping):
        return solution.items()
    variables = solution if isinstance(solution, list) else [solution]
    return ((f"x{number}", x) for number, x in enumerate(variables, start=1))


def _direction(scorer: Scorer, value: object) -> str:
    higher = isinstance(value, bool) if scorer.maximize is None else scorer.maximize
    return "maximize" if higher else "minimize"


def _column(kind: str, name: str) -> str:
    return f"{kind}_{name}" if name in (*RUN_COLUMNS, *_SOLUTION_COLUMNS) else name


def _scored(run: Stored, scorer: Scorer, damaged: list[str]) -> tuple[float | None, bool]:
    """Return its value, and whether that is censored. A pilot run is no result, and has none."""
    if run.spec.stage == PILOT:
        return None, False
    try:
        sample = scorer.unfloored([run.result])
    except DamagedRunError as error:
        damaged.append(error.place)
        return None, False
    except InputError:  # The user's measure has none. A study that needs it says why.
        return None, False
    if math.isnan(value := float(sample.values[0])):
        return None, False
    return bool(value) if sample.boolean else value, bool(sample.censored[0])


def _trace_rows(run: Stored, damaged: list[str]) -> Iterator[tuple[Any, ...]]:
    spec = run.spec
    trace, key = _read(run.result.trace, damaged), run.key[:12] or None
    for point, seconds in zip_longest(
        trace, _read(run.result.trace_seconds, damaged)[: len(trace)]
    ):
        yield spec.algorithm, spec.problem, spec.run, *point, spec.stage, key, seconds


def _read(rows: Sequence[Any], damaged: list[str]) -> tuple[Any, ...]:
    try:
        return tuple(rows)
    except DamagedRunError as error:
        damaged.append(error.place)
        return ()
