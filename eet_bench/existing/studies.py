"""A results folder of our own, as runs that can stand beside other results. Nothing is inferred."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from shlex import quote
from typing import TYPE_CHECKING

import numpy as np

from eet_bench.experimental.copies import copies_among, varies
from eet_bench.experimental.questions import Cell
from eet_bench.measures.own import recorded_values
from eet_bench.measures.scoring import Scorer, name_of_measure
from eet_bench.model.errors import InputError, suggest
from eet_bench.model.runs import PILOT
from eet_bench.model.samples import Bools, Sample
from eet_bench.readers.options import Reading
from eet_bench.readers.results import Piece, Runs
from eet_bench.readers.sources import title_of
from eet_bench.store.journal import damage_in_words
from eet_bench.store.runs import Stored

if TYPE_CHECKING:
    from eet_bench.studies.plan import Plan

# What every run has, whatever the study measures.
_EXPENSES = ("seconds", "cpu_seconds", "evaluations")


def read_study(path: Path, reading: Reading, *, metric: str | None) -> Piece:
    """Read its first measure, or the measure, expense or recorded value called `metric`."""
    from eet_bench.studies.stored import StoredStudy

    stored = StoredStudy.open(path, runs_only=True)
    tables, plan = stored.tables(), stored.plan
    by_measure = {name_of_measure(scorers): scorers for scorers in tables.scorings}
    scorers = by_measure.get(metric or "", tables.scorings[0])
    extra = None if metric in (None, "value", *by_measure) else metric
    by_cell: dict[tuple[str, str], list[Stored]] = defaultdict(list)
    for run in _comparable(tables.find_runs(), path):
        by_cell[run.spec.algorithm, run.spec.problem].append(run)
    if extra and extra not in _EXPENSES:
        known = {name for cell in by_cell.values() for run in cell for name in _extras(run)}
        if extra not in known:
            what = f"there is no measure '{extra}'."
            raise InputError(str(path), what, suggest(extra, {*by_measure, *known}))
    if damaged := stored.folder.store.damaged:
        reading.warnings.append(damage_in_words(damaged))
    if stored.may_stop_early:
        reason = f"{path} stopped when its verdicts settled. The p-values allow for that."
        reading.note("stopping", "early", reason)
    copies = _copies_in(by_cell, plan)
    return Piece(
        source=str(path),
        title=title_of(path),
        layout="the stored runs of a study",
        runs=[_runs_of(cell, plan, scorers, extra, copies[key]) for key, cell in by_cell.items()],
        quantity=extra or name_of_measure(scorers),
        has_algorithm_names=True,
        is_study=True,
        optimum_is_zero=all(
            scorers[problem].optimum_of(run.result) == 0
            for (_, problem), cell in by_cell.items()
            for run in cell
            if not run.result.failed
        ),
    )


def refuse_stopped_study(path: Path) -> None:
    """A test for a fixed number of runs would find too much where the runs stopped on a finding."""
    from eet_bench.studies.stored import StoredStudy

    if StoredStudy.open(path, runs_only=True).may_stop_early:
        what = "it stopped when its verdicts settled, which only its own analysis allows for."
        raise InputError(str(path), what, f"Use: eet report {quote(str(path))}")


def _comparable(runs: Sequence[Stored], path: Path) -> list[Stored]:
    """Leave out pilots and the runs of a search, which were chosen by their results."""
    kept = [run for run in runs if run.spec.stage in ("", "default")]
    if not kept:
        is_early = all(run.spec.stage == PILOT for run in runs)
        what = "it holds no runs yet." if is_early else "it holds only the runs of a search."
        raise InputError(str(path), what, "Finish the study, or see its own report.")
    return kept


def _copies_in(by_cell: Mapping[Cell, Sequence[Stored]], plan: "Plan") -> dict[Cell, Bools]:
    """Mark the runs that the study itself counted once."""
    results = {cell: [run.result for run in own] for cell, own in by_cell.items()}
    samples = {cell: plan.scorers[cell[1]].unfloored(own) for cell, own in results.items()}
    seeded = {cell[0] for cell, own in results.items() if varies(own, samples[cell])}
    problems = {name: plan.under(name) for name in {problem for _, problem in by_cell}}
    return {
        (name, x): copies_among(name, own, samples[name, x], problems[x], seeded.__contains__)
        for (name, x), own in results.items()
    }


def _extras(run: Stored) -> dict[str, float | None]:
    expenses = {name: getattr(run.result, name) for name in _EXPENSES}
    recorded = recorded_values(tuple(run.result.recorded))
    return {**recorded, **expenses, "final_value": run.result.value}


def _runs_of(
    cell: Sequence[Stored],
    plan: "Plan",
    scorers: Mapping[str, Scorer],
    extra: str | None,
    copies: Bools,
) -> Runs:
    algorithm, problem = cell[0].spec.algorithm, cell[0].spec.problem
    scorer, results = scorers[problem], [run.result for run in cell]
    facts = _facts_of(problem, plan, scorer)
    if extra:
        sample = Sample.of(np.array([_extras(run).get(extra) for run in cell], dtype=float))
        violations = [np.inf if x.failed else x.violation or 0.0 for x in results]
        sample = replace(sample, violations=np.array(violations))
        facts["measure"] = extra
        maximize = {"final_value": scorer.objective_maximized} | dict.fromkeys(_EXPENSES, False)
        is_maximized = maximize.get(extra)
    else:
        sample = scorer.unfloored(results)
        is_maximized = sample.boolean if scorer.maximize is None else scorer.maximize
    if is_maximized is not None:
        facts["direction"] = "maximize" if is_maximized else "minimize"
    has_instances = all(x.instance is not None for x in results)
    return Runs(
        algorithm,
        problem if plan.config.problems else "",
        replace(
            sample,
            seeds=np.array([run.spec.seed for run in cell], dtype=float),
            copies=copies if copies.any() else None,
        ),
        keys=np.array([f"{x.result.instance}/{x.spec.run}" for x in cell], dtype=object),
        instances=np.array([str(x.instance) for x in results], object) if has_instances else None,
        facts=facts,
        definition=plan.facts.problems[problem].family or "",
    )


def _facts_of(problem: str, plan: "Plan", scorer: Scorer) -> dict[str, str]:
    known = plan.facts.problems[problem]
    use = str(getattr(plan.config.problems.get(known.table), "use", ""))
    facts = {
        "dimension": known.dimension,
        "budget": scorer.cutoff or scorer.budget.evaluations or scorer.budget,
        "measure": scorer.measure.name,
        "suite": "cec" if known.protocol else use.partition("ioh:")[2].lower(),
        "group": known.protocol and known.protocol.group,
    }
    return {key: str(value) for key, value in facts.items() if value}
