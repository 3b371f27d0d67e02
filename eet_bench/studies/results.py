"""What a folder holds of its study: the runs, and the result. Nothing is decided again here."""

from collections.abc import Iterable, Mapping, Sequence
from contextlib import closing
from dataclasses import replace
from functools import partial
from typing import Any, NoReturn

from eet_bench.config.facts import StudyFacts
from eet_bench.measures.built_in import MEASURES
from eet_bench.measures.curves import curves_of
from eet_bench.measures.own import OwnValues, recorded_measure
from eet_bench.measures.scoring import Scorer
from eet_bench.model.errors import InputError
from eet_bench.model.json import to_json
from eet_bench.model.progress import Position, Progress, TuningProgress
from eet_bench.model.runs import instance_of
from eet_bench.report.findings import Findings
from eet_bench.report.run_tables import RunTables
from eet_bench.store.folder import Folder
from eet_bench.store.manifest import OWN_VALUES
from eet_bench.store.record import read_record, write_record
from eet_bench.store.runs import Stored
from eet_bench.studies.codec import decoded, encoded

Scorings = Sequence[Mapping[str, Scorer]]  # For each measure, by problem.


def facts_in(folder: Folder) -> StudyFacts:
    return StudyFacts.from_json(folder.manifest["survey"])


def runs_in(folder: Folder) -> list[Stored]:
    with closing(folder):
        return arranged(folder.counted_runs(), facts_in(folder))


def arranged(runs: Iterable[Stored], facts: StudyFacts) -> list[Stored]:
    """In an order that does not depend on how the work was shared out."""
    algorithms, problems = (
        {name: place for place, name in enumerate(names)}
        for names in (
            dict.fromkeys([*facts.settings, *(x.name for x in facts.ablations)]),
            facts.problems,
        )
    )

    def order(run: Stored) -> tuple[Any, ...]:
        spec = run.spec
        stage = tuple(part.zfill(8) for part in spec.stage.split("."))
        return (
            stage,
            algorithms[spec.algorithm],
            problems[spec.problem],
            spec.run,
            repr(spec.setting),
        )

    # Without a folder, a run that is asked for twice is made twice.
    distinct = {order(x): x for x in runs if x.spec.algorithm in algorithms}
    found = [distinct[place] for place in sorted(distinct)]
    for run in found:  # A run that crashed could not say these itself.
        problem, result = facts.problems[run.spec.problem], run.result
        result.dimension = result.dimension or problem.dimension
        if result.instance is None and (names := problem.instance_names):
            result.instance = names[instance_of(run.spec.run, len(names))]
    return found


def record(folder: Folder, findings: Findings, scorings: Scorings, progress: Progress) -> None:
    """Store findings that do not have the folder's history yet."""
    contents = {
        "progress": to_json(progress),
        "scorings": encoded(scorings, Scorings),
        "findings": encoded(findings, Findings),
    }
    write_record(folder, contents)


def recorded(folder: Folder) -> Findings | None:
    """Return the stored result, unless the study has changed since or has lost a run of it."""
    if (contents := read_record(folder)) is None:
        return None
    scorings = [_restored(x, folder) for x in decoded(contents["scorings"], Scorings)]
    return with_runs(decoded(contents["findings"], Findings), scorings, folder)


def with_runs(findings: Findings, scorings: Scorings, folder: Folder) -> Findings | None:
    """Return the findings with the runs that they name, or None if the folder lacks one."""
    facts, lost = facts_in(folder), list[bool]()
    published = {(k, p): x.results for k, own in facts.published.items() for p, x in own.items()}

    def completed(part: Findings, measure: int) -> Findings:
        runs: Any = {k: folder.store.get(map(folder.key, x)) for k, x in part.specs.items()}
        lost.extend(None in own for own in runs.values())
        has_curves = not (measure or any(lost))
        return replace(
            part,
            runs=runs | published,
            scorers=scorings[measure],
            curves=curves_of(runs | published, scorings[0], facts.problems) if has_curves else {},
            tuned=part.tuned and completed(part.tuned, measure),
            others=[completed(x, n) for n, x in enumerate(part.others, start=1)],
        )

    with closing(folder):
        findings = completed(findings, 0)
    tables = RunTables(partial(runs_in, folder), scorings)
    return None if any(lost) else replace(findings, tables=tables)


def _restored(scorers: Mapping[str, Scorer], folder: Folder) -> dict[str, Scorer]:
    """Give each measure its function again. The user's own is known by the values it gave."""
    functions, values, where = facts_in(folder).own_measures, OwnValues(), str(folder.path)
    values.read(folder.path / OWN_VALUES)

    def absent() -> NoReturn:
        raise InputError(where, f"{OWN_VALUES} lacks a run's value.", "Resume the study.")

    def restored(scorer: Scorer) -> Scorer:
        if (name := scorer.measure.name) in functions:
            known = values.measure(name, functions[name], absent, where)
        else:
            known = MEASURES.get(name) or recorded_measure(name, (), where)
        return replace(scorer, measure=replace(scorer.measure, score=known.score))

    return {problem: restored(scorer) for problem, scorer in scorers.items()}


def progress_of(findings: Findings) -> Progress:
    """Return how a study stands that has reached these findings."""
    stopping, tuning, best = findings.stopping, findings.tuning, findings.best
    assert stopping is not None
    positions = [
        Position(a=x.a, b=x.b, problem=x.problem, verdict=x.verdict, runs=x.n_a, delta=x.delta)
        for x in findings.comparisons
        if x.stage in (None, "default")
    ]
    if best and stopping.races:
        standings = dict.fromkeys(best.remaining, "could be best") | {best.winner: "winner"}
        positions = [
            Position(
                a=x.algorithm,
                b=x.lost_to or "",
                problem="",
                verdict=standings.get(x.algorithm, "lost"),
                runs=x.runs,
                delta=x.delta,
            )
            for x in best.entrants
        ]
    elif stopping.question == "overall":
        positions = [
            Position(a=x.a, b=x.b, problem="", verdict=x.verdict, runs=x.runs, delta=x.delta)
            for x in findings.overall
        ]
    trials = tuning.trials if tuning else 0
    return Progress(
        question="best" if stopping.races else stopping.question,
        stage="default" if tuning else "",
        comparisons=positions,
        tunings=[
            TuningProgress(algorithm=name, tuning=n, state="finished", trials=trials, best=winner)
            for name, tuned in (tuning.algorithms.items() if tuning else ())
            for n, winner in enumerate(tuned.winners, start=1)
        ],
        trials=trials,
    )
