"""Finds the runs of each `results = PATH` on the study's problems, and cuts them at its budget."""

import glob
import re
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache, partial
from pathlib import Path, PurePath
from typing import TypeVar

import numpy as np

from eet_bench.config.algorithms import inherited
from eet_bench.config.facts import StudyFacts
from eet_bench.config.schema import ProblemTable
from eet_bench.execution.loaded_code import LoadedCode
from eet_bench.measures.built_in import MEASURES
from eet_bench.measures.scoring import Need, Scorer
from eet_bench.model.curves import SOLVED
from eet_bench.model.errors import InputError, suggest
from eet_bench.model.published import PublishedRuns
from eet_bench.model.runs import RunResult
from eet_bench.model.seeds import digest
from eet_bench.problems.facts import ProblemFacts
from eet_bench.readers import names
from eet_bench.readers.assembly import assemble
from eet_bench.readers.doubts import DoubtError
from eet_bench.readers.files import parse_files, read_table
from eet_bench.readers.options import Reading, ReadOptions
from eet_bench.readers.results import Piece, Results, Runs
from eet_bench.readers.sources import files_at
from eet_bench.readers.stand_ins import stand_ins_among
from eet_bench.readers.table import Table
from eet_bench.store.folder import holds_study
from eet_bench.store.runs import Stored
from eet_bench.studies.plan import Plan
from eet_bench.studies.stored import StoredStudy

T = TypeVar("T")
_NO_RUNS = "Its files have no runs there."
_ROUNDING = 1e-3  # Of a value. Some files have only three digits.
_TOLD_APART = re.compile(r"( \w+=\S+| d\d+)+$")  # What a reader adds to a problem's name.
_NUMBER = re.compile(r"(?:f|.*_f)?0*(\d+)(?:_d\d+)?", re.IGNORECASE)


class _UnknownError(Exception):
    """The files cannot say how the algorithm did on a problem. The message says why."""


def with_published(plan: Plan, code: LoadedCode) -> StudyFacts:
    """Return the plan's facts with the published runs, and with the cells that have none."""
    facts, read = plan.facts, cache(_read)
    published, unsuited = dict[str, dict[str, PublishedRuns]](), list(facts.unsuited)
    for name, table in inherited(plan.config.algorithms, plan.origin).items():
        if table.results is None:
            continue
        where = plan.origin.at("algorithms", name)
        paths = _paths(str(table.results), plan.origin.folder, where)
        if holds_study(paths[0]) and not paths[1:]:
            runs_on = _in_folder(StoredStudy.open(paths[0], runs_only=True), name, where)
        else:
            runs_on = _in_files(read(paths), name, where)
        published[name], reasons = {}, {}
        for problem in facts.problems:
            try:
                published[name][problem] = runs_on(_Problem(problem, plan, code))
            except _UnknownError as error:
                reasons[problem] = str(error)
        if not published[name]:
            problem = min(reasons, key=lambda x: reasons[x] == _NO_RUNS)
            what = f"its results serve no problem of the study, such as {problem or 'its one'}."
            raise InputError(where, what, reasons[problem])
        unsuited += [[name, *cell] for cell in reasons.items()]
    settings = {
        name: facts.settings.get(name, {"use": "published"}) for name in plan.config.algorithms
    }
    return replace(facts, published=published, unsuited=unsuited, settings=settings)


@dataclass(frozen=True, slots=True)
class _Problem:
    """One of the study's, with what it asks of runs that were made elsewhere."""

    name: str
    plan: Plan
    code: LoadedCode

    @property
    def facts(self) -> ProblemFacts:
        return self.plan.facts.problems[self.name]

    @property
    def scorers(self) -> list[Scorer]:
        return [scorers[self.name] for scorers in self.plan.scorings]

    def ends(self, instance: str | int | None) -> set[int]:
        """Return the evaluations after which the measures read a run. 0 if there is no budget."""
        for scorer in self.scorers:
            if scorer.is_clocked or scorer.budget.seconds:
                raise _UnknownError("Times cannot be compared with those of another machine.")
            if scorer.measure.name not in MEASURES:
                raise _UnknownError(f"Published runs have no {scorer.name}.")
        return {x.horizon(RunResult(status="ok", instance=instance)) for x in self.scorers}

    def instance_called(self, name: str) -> str | int | None:
        """Return the one of that number or path. A file's folder and ending may be left out."""
        found = [
            x
            for x in self.facts.instance_names
            if name in (str(x), PurePath(str(x)).name, PurePath(str(x)).stem)
        ]
        return found[0] if len(found) == 1 else None

    def optimum_on(self, instance: str | int | None) -> float | None:
        source = self.code.problems[self.name].source
        place = 0 if instance is None or not source else source.instance_names.index(instance)
        own = getattr(source and source.build(place), "optimum", None)
        return self.scorers[0].optimum_of(RunResult(status="ok", instance=instance, optimum=own))

    def numbered(self, runs: Sequence[RunResult]) -> dict[int, RunResult]:
        """Return them shuffled, since some files are sorted and some figures take the first few."""
        order, seen, found = list(self.facts.instance_names), Counter[object](), {}
        for place in sorted(range(len(runs)), key=lambda x: digest(self.name, x)):
            instance = runs[place].instance
            first, step = (1, 1) if instance is None else (order.index(instance) + 1, len(order))
            found[first + step * seen[instance]] = runs[place]
            seen[instance] += 1
        if len(found) < 2:
            what = "Its files have fewer than two runs there, on the study's instances."
            raise _UnknownError(what if self.facts.instance_names or found else _NO_RUNS)
        return dict(sorted(found.items()))


def _paths(pattern: str, folder: Path, where: str) -> tuple[Path, ...]:
    path = folder / Path(pattern).expanduser()
    found = [path] if path.exists() else sorted(glob.glob(pattern, root_dir=folder))  # noqa: PTH207
    if not (found and pattern):
        what, fix = f"no file matches '{pattern}'.", f"Paths are relative to {folder.resolve()}."
        raise InputError(where, what, f"{fix} Nothing is downloaded.")
    return tuple(folder / x for x in found)


def _read(paths: tuple[Path, ...]) -> Results:
    reading = Reading(ReadOptions())
    try:
        files = [file for path in paths for file in files_at(path, reading)]
        were_found = reading.several_files = len(files) > 1
        read = (
            x if isinstance(x, Piece) else _piece_of(x, reading, was_found=were_found)
            for x in parse_files(files, reading, were_found=were_found)
        )
        if not (pieces := [x for x in read if x]):
            raise InputError(str(paths[0]), "no results were found.", "Name files that hold runs.")
        return assemble(pieces, reading, cuts=False)
    except DoubtError as doubt:  # A config has no key for the answer.
        fix = "Save the runs as a table with the columns problem, run, and error or value."
        raise InputError(doubt.where, doubt.what, fix) from None


def _piece_of(table: Table, reading: Reading, *, was_found: bool) -> Piece | None:
    """Refuse a column that is skipped among one file's runs, but matters beside ours."""
    piece = read_table(table, reading, was_found=was_found)
    if piece and all(x.curves is None for x in piece.runs):
        spent = table.find(names.COUNTERS - names.CHECKPOINT)
        if spent and not table.find(names.BUDGET):
            what = f"it has '{spent.title}', which may or may not be the budget of its runs."
            raise InputError(table.source, what, "State the budget in a column called budget.")
        feasible = table.find({"feasible", "valid", "legal"})
        if feasible and feasible.is_flag and not feasible.numbers.any():
            what = f"by '{feasible.title}', none of its runs has a result."
            raise InputError(table.source, what, "Remove that column if it means something else.")
    return piece


def _entrant(by_name: Mapping[str, T], name: str, where: str) -> T:
    """Return what the files have under this name, or under their only one."""
    alike = [name] if name in by_name else [x for x in by_name if x.casefold() == name.casefold()]
    if len(found := alike or list(by_name)) != 1:
        what = f"its results are of {len(by_name)} algorithms, and its name must say which."
        raise InputError(where, what, suggest(name, by_name))
    return by_name[found[0]]


def _in_folder(study: StoredStudy, name: str, where: str) -> Callable[[_Problem], PublishedRuns]:
    by_name: dict[str, list[Stored]] = {}
    for run in (x for x in study.runs() if x.spec.stage in ("", "default")):
        by_name.setdefault(run.spec.algorithm, []).append(run)
    stored = _entrant(by_name, name, where)

    def runs_on(problem: _Problem) -> PublishedRuns:
        ours, runs = _definition(problem.plan, problem.name), []
        same = {x for x in study.plan.scorers if _definition(study.plan, x) == ours}
        if len(same) > 1 and problem.name in same:
            same = {problem.name}
        for run in (x for x in stored if x.spec.problem in same):
            result, theirs = run.result, study.plan.scorers[run.spec.problem].budget
            if result.instance is None or result.instance in problem.facts.instance_names:
                budget = theirs.on(result.instance).evaluations
                ends = problem.ends(result.instance)
                if theirs.seconds or ends != {budget or 0}:
                    result = _cut(result, max(ends), budget)
                runs.append(result)
        return PublishedRuns.of(problem.numbered(runs), None)

    return runs_on


def _definition(plan: Plan, problem: str) -> tuple[object, ...]:
    facts = plan.facts.problems[problem]
    table = plan.config.problems.get(facts.table, ProblemTable())
    moved = table.shift, table.rotate
    return facts.family, facts.dimension, facts.n_obj, facts.maximize, moved, table.params


def _cut(run: RunResult, end: int, budget: int | None) -> RunResult:
    if not (budget and 0 < end <= budget and run.is_traced):
        had = f"a budget of {budget:,} evaluations" if budget else "no budget of evaluations"
        raise _UnknownError(f"Its runs had {had}, and cannot be cut at the study's.")
    if not (trace := [x for x in run.trace if x[0] <= end]):
        raise _UnknownError(f"Some of its runs had no feasible solution after {end:,} evaluations.")
    return replace(run, trace=trace, value=trace[-1][1], evaluations=min(run.evaluations or 0, end))


def _in_files(results: Results, name: str, where: str) -> Callable[[_Problem], PublishedRuns]:
    every = results._runs.values()
    by_name = {x: [runs for runs in every if runs.algorithm == x] for x in results.algorithms}
    return partial(_from_files, _entrant(by_name, name, where), results)


def _from_files(every: Sequence[Runs], results: Results, problem: _Problem) -> PublishedRuns:
    """The files may have a problem twice, as at two budgets. The most detailed that serves wins."""
    found, reason = [], _UnknownError(_NO_RUNS)
    for parts in _matches(every, problem):
        try:
            runs = [run for part in parts for run in _results_of(part, results, problem)]
            marks = () if parts[0].curves is None else parts[0].curves[0].checkpoints
            found.append(
                PublishedRuns.of(
                    problem.numbered(runs),
                    parts[0].sample.precision,
                    checkpoints=[x for x in marks if x <= (runs[0].evaluations or 0)],
                    is_budget_assumed=not (runs[0].trace or "budget" in parts[0].facts),
                )
            )
        except _UnknownError as error:
            reason = error
    found = [x for x in found if x.results[0].trace] or found
    if len(found) != 1:
        raise _UnknownError("Its files have several problems of that name.") if found else reason
    return found[0]


def _matches(every: Sequence[Runs], problem: _Problem) -> list[list[Runs]]:
    """Return the runs on it: by its name, by its number in its suite, or instance by instance."""
    facts, table = problem.facts, problem.plan.config.problems.get(problem.facts.table)
    suite = "cec" if facts.protocol else str(table and table.use).partition("ioh:")[2]
    ours = _NUMBER.fullmatch(problem.name) if suite else None
    sizes = {x.dimension for x in problem.plan.facts.problems.values() if x.table == facts.table}
    numbers, found, on_instances = set[str](), [], []
    for runs in every:
        title = _TOLD_APART.sub("", runs.problem)
        size = re.search(r"[ _]d(\d+)\b", runs.problem, re.IGNORECASE)
        dimension = runs.facts.get("dimension", size and size[1])
        theirs = _NUMBER.fullmatch(title)
        numbers |= {theirs[1]} if theirs else set()
        if dimension not in (None, str(facts.dimension or dimension)):
            continue
        is_numbered = ours and theirs and ours[1] == theirs[1] and (dimension or len(sizes) == 1)
        is_the_only = not title and len(problem.plan.scorers) == 1
        if isinstance(problem.instance_called(title), str):
            on_instances.append(replace(runs, instances=np.full(len(runs.sample), title)))
        elif runs.facts.get("suite", suite) == suite and (
            is_numbered or is_the_only or title.casefold() == problem.name.casefold()
        ):
            found.append([runs])
    is_of_2017 = facts.protocol and facts.protocol.suite == "cec:2017"
    if is_of_2017 and {"2", "29"} <= numbers and "30" not in numbers:
        raise _UnknownError("Its functions go from 1 to 29, but the suite's go to 30, without 2.")
    return [*found, on_instances] if on_instances else found


def _results_of(runs: Runs, results: Results, problem: _Problem) -> Iterator[RunResult]:
    facts, sample = problem.facts, runs.sample
    if sample.missing.any() or sample.censored.any() or not len(sample):
        raise _UnknownError("Its files lack the results of some runs.")
    are_errors = _are_errors(runs, results, problem)
    if runs.instances is None and facts.instances and isinstance(facts.instance_names[0], str):
        raise _UnknownError("Its files do not say on which instance each run was.")
    optimum_on, sign = cache(problem.optimum_on), -1 if facts.maximize else 1
    for place, value in enumerate(sample.values.tolist()):
        instance = None
        if runs.instances is not None and facts.instance_names:
            instance = problem.instance_called(str(runs.instances[place]))
            if instance is None:
                continue
        optimum, trace = optimum_on(instance), _trace(runs, place, instance, problem)
        if are_errors:
            assert optimum is not None  # The measure needs it.
            trace = [(at, optimum + sign * error) for at, error in trace]
            value = trace[-1][1] if trace else optimum + sign * value
        violation = float(sample.violations[place])
        is_bounded = optimum is not None and not (facts.best_known or violation)
        if is_bounded and sign * (value - (optimum or 0)) < -_ROUNDING * max(1, abs(value)):
            raise _UnknownError("Its results beat the optimum, so they are of something else.")
        is_failure = violation == float("inf")
        yield RunResult(
            status="error" if is_failure else "infeasible" if violation else "ok",
            value=None if is_failure else value,
            violation=0.0 if is_failure else violation,
            evaluations=max(problem.ends(instance)) if trace else None,
            optimum=optimum,
            instance=instance,
            trace=trace,
        )


def _are_errors(runs: Runs, results: Results, problem: _Problem) -> bool:
    """Say whether they are errors or plain values. They must be what the measures can use."""
    facts, quantity = problem.facts, runs.facts.get("measure") or names.measure_in(results.quantity)
    are_errors = quantity == "error" or runs.curves is not None
    if facts.n_obj > 1 or quantity in (MEASURES.keys() | names.EXPENSE | names.ERRORS) - {"error"}:
        raise _UnknownError(f"Its files hold {quantity or 'values'}, which this study cannot use.")
    if "function" in runs.facts and runs.curves is None:
        raise _UnknownError("Its logs hold no errors, so they cannot be cut at the budget.")
    values = runs.sample.values[runs.sample.violations == 0]
    if not are_errors and (odd := stand_ins_among([(values, bool(facts.maximize))], quantity)):
        what = f"Its best value, {min(odd):g}, is far from the rest."
        raise _UnknownError(f"{what} If it stands for a crash, write 'failed' in its place.")
    if not are_errors and results.maximize.get(runs.problem) not in (None, bool(facts.maximize)):
        raise _UnknownError(f"Its {quantity or 'values'} have the other direction.")
    for scorer in problem.scorers:
        of_errors = scorer.needs(Need.OPTIMUM) or (
            scorer.needs(Need.TARGET) and scorer.target is None
        )
        if are_errors and not (of_errors and scorer.floor >= SOLVED):
            raise _UnknownError('Its files hold errors down to 1e-8. Set measure = "error".')
        if of_errors and not are_errors and not facts.best_known and problem.optimum_on(None):
            fix = 'Set measure = "value", or name their column "error" if they are.'
            raise _UnknownError(f"Its results are not called errors. {fix}")
    return are_errors


def _trace(
    runs: Runs, place: int, instance: str | int | None, problem: _Problem
) -> list[tuple[int, float]]:
    """Return a run's errors as far as the study reads them. Of a final result there are none."""
    scorers, protocol, ends = problem.scorers, problem.facts.protocol, problem.ends(instance)
    curve = None if runs.curves is None else runs.curves[place]
    if any(x.needs(Need.TRACE) for x in scorers) and (curve is None or curve.checkpoints):
        raise _UnknownError("Its files do not have the whole course of each run.")
    if curve is None:
        # Results on a competition's suite have its budget, and any others that of the study.
        usual = protocol.budget if protocol else scorers[0].budget.on(instance).evaluations
        stated = runs.facts.get("budget", str(usual or 0))
        if set(map(str, ends)) != {stated}:
            raise _UnknownError(f"Its files have only the results after {stated} evaluations.")
        return []
    if protocol and curve.by_speed != (protocol.suite == "cec:2022"):
        raise _UnknownError("Its files are of another year's competition.")
    if unknown := [x for x in ends if not curve.is_known_after(x)]:
        raise _UnknownError(f"Its files do not have the errors after {unknown[0]:,} evaluations.")
    points = zip(curve.evaluations.tolist(), curve.errors.tolist(), strict=True)
    firsts = {error: int(at) for at, error in reversed(list(points)) if at <= max(ends)}
    return sorted((at, error) for error, at in firsts.items())
