"""Does a stored study still come out the same?"""

import json
import random
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, chdir
from dataclasses import dataclass, replace
from fnmatch import fnmatchcase
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from eet_bench.execution.driver import UnfinishedError
from eet_bench.execution.precautions import Precautions
from eet_bench.folders import archives
from eet_bench.model.errors import InputError
from eet_bench.model.json import to_json
from eet_bench.model.numbers import listing, shortened
from eet_bench.model.runs import DamagedRunError, run_difference
from eet_bench.report.findings import RULES, Findings
from eet_bench.store.manifest import RESOLVED
from eet_bench.store.record import RECORD
from eet_bench.store.runs import Stored
from eet_bench.studies.history import rerunnable_kind
from eet_bench.studies.output import RESULT
from eet_bench.studies.provenance import current_layout
from eet_bench.studies.session import Session
from eet_bench.studies.stored import StoredStudy

_WORDING = {
    "sentence",
    "conclusion",
    "conclusions",
    "reason",
    "rejected",
    "warnings",
    "covers",
    "release",
}
_SHOWN = 20
_TOGETHER = 200  # Runs whose solutions are held in memory at once.


@dataclass(frozen=True, slots=True, kw_only=True)
class Verification:
    ok: bool
    runs_stored: int
    runs_repeated: int
    runs_revalued: int  # Their best solution was evaluated again, on a problem built afresh.
    runs_timed: int  # Their budget was CPU time, so they cannot repeat, and are not tried.
    statistics_only: bool = False
    decisions_repeated: bool = True  # Not those of a release with other rules.
    differences: list[str]
    notes: list[str]


def session_of(stored: StoredStudy) -> Session:
    """The stored config, with the user's code as it is now."""
    path = stored.folder.path
    session = Session.prepare(rerunnable_kind(path), path / RESOLVED, {})
    session.plan.take_seeds_of(stored.plan.confirmation)
    return session


def name_of(run: Stored) -> str:
    spec = run.spec
    return "/".join(filter(None, (spec.stage, spec.algorithm, spec.problem, str(spec.run))))


def find_runs(stored: StoredStudy, wanted: Sequence[str]) -> list[Stored]:
    """Each by its name, the start of its key, its row in the export, or a pattern of names."""
    runs, found = stored.runs(), []
    names = [name_of(run) for run in runs]
    for text in wanted:
        row = int(text) if text.isdecimal() and len(text) < 20 else 0
        matches = (
            [x for x, name in zip(runs, names, strict=True) if name == text]
            or [x for x in runs if len(text) >= 8 and x.key.startswith(text)]
            or (runs[row - 1 : row] if row else [])
            or [x for x, name in zip(runs, names, strict=True) if fnmatchcase(name, text)]
        )
        if not matches:
            example = f", such as {names[0]}" if runs else ""
            fix = f"Give algorithm/problem/run{example}; or its key or row number in `eet export`."
            raise InputError(str(stored.folder.path), f"there is no run '{text}'.", fix)
        found += matches
    return found


def verify_statistics(path: Path, why: str = "") -> Verification:
    """Repeat every decision from the stored runs, and run no algorithm or problem."""
    stored = StoredStudy.open(path)
    if (result := stored.stored_result()) and result.rules != RULES:
        what = f"its decisions cannot be repeated: {_other_rules(result)} {why}".strip()
        raise InputError(str(path), what, "Use that release, or verify its runs with their code.")
    runs, (differences, notes) = len(stored.runs()), _decisions(stored)
    return Verification(
        ok=not differences,
        runs_stored=runs,
        runs_repeated=0,
        runs_revalued=0,
        runs_timed=0,
        statistics_only=True,
        differences=shortened(differences, _SHOWN),
        notes=[*filter(None, [why]), *notes],
    )


def verify_archive(
    path: Path, sample: int | None, jobs: int, say: Callable[[str], None], *, statistics_only: bool
) -> Verification:
    with TemporaryDirectory(ignore_cleanup_errors=True) as scratch, ExitStack() as stack:
        results = archives.unpack(path, Path(scratch))
        stack.enter_context(chdir(archives.home_of(results)))  # The code may open files there.
        damage, lacking = list(archives.damage(results.parent)), archives.left_out(results.parent)
        if statistics_only and archives.decides_by_own_code(results):
            what = "its verdicts use a plug-in, which is code from the archive."
            raise InputError(str(path), what, "Read that code, and leave --statistics-only out.")
        if not statistics_only:
            say(f"This runs the code in {path}. --statistics-only runs none of it.")
        why = ""
        if lacking:
            why = f"No run was repeated, since {listing(shortened(lacking, 3))} was left out."
        if not (statistics_only or why):
            try:
                session_of(StoredStudy.open(results))
            except InputError as error:
                why = f"No run was repeated, since the code cannot be loaded here: {error.what}"
        found = (
            verify_statistics(results, why)
            if statistics_only or why
            else verify(results, sample, jobs)
        )
        stored = StoredStudy.open(results)
        result = stored.stored_result()
        if found.ok and not damage and result and result.is_of_this_release:  # Its words are ours.
            result = replace(result, layout=current_layout(stored.folder, result))
            damage += archives.edited_reports(results, stored.completed(result))
    return replace(
        found,
        ok=found.ok and not damage,
        differences=[*shortened(damage, _SHOWN), *found.differences],
    )


def verify(path: Path, sample: int | None, jobs: int) -> Verification:
    """Repeats `sample` runs, or all if None, and every decision."""
    stored = StoredStudy.open(path)
    session, runs = session_of(stored), stored.runs()
    versions = session.versions(stored.folder, session.code.identities())
    differences = [
        f"The source, the version or the parameters of {name or 'the study'} have changed: "
        f"{listing(reasons)}."
        for (_, name), reasons in versions.changed().items()
    ]
    differences += [
        f"The code of the measure {name} has changed."
        for name, code in stored.plan.facts.own_measures.items()
        if session.plan.facts.own_measures.get(name) != code
    ]
    differences += [
        f"The published runs of {name} have changed."
        for name, own in stored.plan.facts.published.items()
        if to_json(session.plan.facts.published.get(name)) != to_json(own)
    ]
    changed, notes = _decisions(stored)
    decisions_repeated = not notes
    session.plan.events.on("notice", notes.append)
    differences += changed
    revalued, faults = _revalue(session, runs)
    differences += faults
    untimed = [x for x in runs if not stored.plan.scorers[x.spec.problem].budget.seconds]
    chosen = _spread_over_cells(untimed, sample)

    def is_clocked(run: Stored) -> bool:
        return any(x[run.spec.problem].is_clocked for x in stored.plan.scorings)

    precautions = Precautions.shown_by((x.spec, x.result) for x in chosen)
    repeated = session.run_all([x.spec for x in chosen], jobs, precautions)
    for run, again in zip(chosen, repeated, strict=True):
        try:
            difference = run_difference(run.result, again)
        except DamagedRunError as error:
            difference = f"its trace or its solution is damaged ({error.place})"
        was_cut = {"timeout", "capped"} & {run.result.status, again.status}
        if difference and was_cut and is_clocked(run):
            notes.append(f"Run {name_of(run)} passes the timeout on one try, and not on another.")
        elif difference:
            differences.append(f"Run {name_of(run)}: {difference}.")
    return Verification(
        ok=not differences,
        runs_stored=len(runs),
        runs_repeated=len(chosen),
        runs_revalued=revalued,
        runs_timed=len(runs) - len(untimed),
        decisions_repeated=decisions_repeated,
        differences=shortened(differences, _SHOWN),
        notes=notes,
    )


def _revalue(session: Session, runs: list[Stored]) -> tuple[int, list[str]]:
    """Return how many runs' solutions could be evaluated again, and those that do not hold."""
    referee, revalued, faults = session.referee(), 0, []
    by_problem = defaultdict(list)
    for run in runs:
        by_problem[run.spec.problem].append(run)
    for problem, own in by_problem.items():
        for some in (own[start : start + _TOGETHER] for start in range(0, len(own), _TOGETHER)):
            try:
                rulings = referee.rulings(problem, [(x.spec, x.result) for x in some], None)
            except DamagedRunError as error:
                faults.append(str(error))
                continue
            revalued += sum(x.outcome == "same" or bool(x.fault) for x in rulings)
            faults += [
                f"Run {name_of(run)}: {x.fault} on a problem that was built afresh."
                for run, x in zip(some, rulings, strict=True)
                if x.fault
            ]
    return revalued, faults


def _spread_over_cells(runs: list[Stored], sample: int | None) -> list[Stored]:
    """At random, but with every algorithm and problem before any has a second."""
    if sample is None:
        return runs
    seen: dict[tuple[str, str], int] = {}
    turns = []
    for run in random.SystemRandom().sample(runs, len(runs)):
        cell = run.spec.algorithm, run.spec.problem
        seen[cell] = seen.get(cell, 0) + 1
        turns.append((seen[cell], run))
    return [run for _, run in sorted(turns, key=lambda turn: turn[0])[:sample]]


def _decisions(stored: StoredStudy) -> tuple[list[str], list[str]]:
    """Return how the stored result differs from what the runs give, and notes."""
    if (result := stored.stored_result()) and result.rules != RULES:
        return [], [f"Its decisions were not repeated: {_other_rules(result)}"]
    try:
        now = _figures(stored.completed(stored.replayed()).to_dict())
        then = {RESULT: _figures(json.loads((stored.folder.path / RESULT).read_bytes()))}
    except UnfinishedError as error:
        damage = "".join(f" {place} is damaged." for place in stored.folder.damaged[:5])
        return [f"{len(error.missing)} runs that the decisions need are not stored.{damage}"], []
    except (OSError, ValueError):
        return [f"{RESULT} is missing or damaged."], []
    if result and result.is_of_this_release:
        then[RECORD] = _figures(stored.completed(result).to_dict())
    return [x for name, data in then.items() for x in _json_differences(data, now, name)], []


def _other_rules(result: Findings) -> str:
    return (
        f"they follow revision {result.rules} of the rules, that of eet-bench {result.release}, "
        f"and this is revision {RULES}."
    )


def _figures(data: Any) -> Any:
    """Return a result without its words, which may change from one release to the next."""
    if isinstance(data, dict):
        return {key: _figures(x) for key, x in data.items() if not _is_wording(key, x)}
    return [*map(_figures, data)] if isinstance(data, list) else data


def _is_wording(key: str, value: Any) -> bool:
    # An algorithm may have such a name, and then stands for figures.
    texts = value if isinstance(value, list) and key != "rejected" else [value]
    return key in _WORDING and (key == "rejected" or all(isinstance(x, str) for x in texts))


def _json_differences(then: Any, now: Any, place: str) -> Iterator[str]:
    if isinstance(then, dict) and isinstance(now, dict):
        for key in dict.fromkeys([*then, *now]):
            yield from _json_differences(then.get(key), now.get(key), f"{place}, {key}")
    elif isinstance(then, list) and isinstance(now, list) and len(then) == len(now):
        for index, (old, new) in enumerate(zip(then, now, strict=True)):
            yield from _json_differences(old, new, f"{place}[{index}]")
    elif isinstance(then, float) and isinstance(now, float):
        if abs(then - now) > 1e-9 * max(abs(then), abs(now)):  # Other machines round differently.
            yield f"{place} says {then!r}, but the runs give {now!r}."
    elif then != now:
        yield f"{place} says {then!r:.80}, but the runs give {now!r:.80}."
