"""Warnings and refusals that need the plan as well as the results."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from statistics import median

import numpy as np

from eet_bench.config.facts import StudyFacts
from eet_bench.core.comparison import ComparisonRecord, samples_of
from eet_bench.execution.refusals import NO_POPULATION
from eet_bench.experimental.sequential import Experiment
from eet_bench.measures.scoring import Need, Scorer
from eet_bench.measures.thinning import STEPS_PER_DECADE, is_rough
from eet_bench.model.curves import SOLVED
from eet_bench.model.errors import InputError
from eet_bench.model.notes import Note, listed, on_problem
from eet_bench.model.numbers import count, listing, number
from eet_bench.model.runs import RunResult

Runs = Mapping[tuple[str, str], Sequence[RunResult]]  # By algorithm and problem.

_FRONTS_TRIED = 6
_MOSTLY, _WHOLLY = 0.5, 0.9  # Shares of a reference front.
_WAITING = 1.25  # Of wall time to CPU time.
_FAR = 2  # Of a reference point. Papers use up to this.
_BEATEN = {  # By whether the value was only the best known.
    True: "Some runs beat the best known value of {problems}. `eet export` has their solutions.",
    False: "Some runs beat the stated optimum of {problems}, so their errors are negative. Check "
    "the optimum, the bounds and the constraints.",
}
_UNLIKE_SIZES = 1.25  # Of populations. 100 against the 91 directions that it allows is usual.


def unsuited_warnings(study_facts: StudyFacts) -> Iterator[str]:
    for name in dict.fromkeys(name for name, _, _ in study_facts.unsuited):
        _, problems, reasons = zip(*(x for x in study_facts.unsuited if x[0] == name), strict=True)
        yield Note.of(
            "{name} is not applicable to {problems}. {reason} Its comparisons leave that out, and "
            "so do the ranks and means of all.",
            name=name,
            problems=listed(problems, 6),
            reason=reasons[0],
        )


def front_warnings(scorings: Sequence[Mapping[str, Scorer]], runs: Runs) -> Iterator[str]:
    """Raise if the fronts cannot be judged as the config asks."""
    sizes: dict[str, dict[str, int]] = defaultdict(dict)
    for problem, scorer in (x for own in scorings for x in own.items() if x[1].scale):
        fronts = {
            name: finished
            for (name, on), own in runs.items()
            if on == problem and (finished := [x for x in own if x.front])
        }
        if scorer.measure.name in ("igd", "igd_plus"):
            _require_a_better_reference(problem, scorer, fronts)
        for name, own in fronts.items() if scorer.front == "final" else ():
            if not all(run.population for run in own):
                raise InputError("front", f"{name} {NO_POPULATION}")
            sizes[problem][name] = max(run.population or 0 for run in own)
    scales = (
        x.scale
        for own in scorings
        for x in own.values()
        if x.scale and x.measure.blind_at is not None
    )
    if far := next((x for x in scales if np.max(x.reference_point) > _FAR), None):
        yield (
            f"reference_point is {far.reference_point}, on a scale where the whole reference front "
            "lies between 0 and 1. From so far, little but a front's ends counts. If it is in the "
            "problem's own units, convert it, or give it as nadir with reference_point = 1."
        )
    for problem, by_name in sizes.items():
        small, large = (pick(by_name, key=by_name.__getitem__) for pick in (min, max))
        if by_name[large] > _UNLIKE_SIZES * by_name[small]:
            yield Note.of(
                "{large} holds {most} solutions{where} and {small} holds {fewest}. More points "
                'score better by themselves, so make the sizes alike, or set front = "archive".',
                large=large,
                most=by_name[large],
                where=on_problem(problem),
                small=small,
                fewest=by_name[small],
            )
            break


def _require_a_better_reference(
    problem: str, scorer: Scorer, fronts: Mapping[str, Sequence[RunResult]]
) -> None:
    """IGD punishes a front for passing a given one, and two that pass it wholly would tie."""
    if not (scale := scorer.scale) or scale.source not in ("pilots", "given"):
        return
    passed = {
        name: median(scale.share_passed(scorer.front_of(x)) for x in own[:_FRONTS_TRIED])
        for name, own in fronts.items()
    }
    punishes = scorer.measure.name == "igd" and scale.source == "given"
    beyond = [name for name, share in passed.items() if share > (_MOSTLY if punishes else _WHOLLY)]
    if len(beyond) >= (1 if punishes else 2):
        what = (
            f"the fronts of {listing(beyond)}{on_problem(problem)} are beyond the reference front, "
            "so their distance from it says nothing."
        )
        fix = "Use hypervolume or epsilon, or give a better reference_front."
        raise InputError(scorer.name, what, fix)


def optimum_warnings(scorers: Mapping[str, Scorer], done: Experiment) -> Iterator[str]:
    """A value that a run only reported has been refused already, if it is beyond the optimum."""
    beaten: dict[str, float] = {}
    for (_, problem), runs in done.runs.items():
        scorer = scorers[problem]
        for run in runs:
            is_exact = run.refereed != "averaged" and (run.evaluations or scorer.best_known)
            if run.status == "ok" and is_exact and None not in (run.value, scorer.optimum_of(run)):
                error = scorer.error_of(value := run.value or 0, run)
                if error < min(-SOLVED * max(1, abs(value) * 1e-4), beaten.get(problem, 0)):
                    beaten[problem] = error
    for is_record, wording in _BEATEN.items():
        by = [
            Note.of(
                "{problem} (by {amount})",
                problem=problem or "the problem",
                amount=number(-error) + ("%" if scorers[problem].needs(Need.BEST_KNOWN) else ""),
            )
            for problem, error in beaten.items()
            if bool(scorers[problem].best_known) == is_record
        ]
        if by:
            yield Note.of(wording, problems=listed(by))


def measure_warnings(scorers: Mapping[str, Scorer], done: Experiment) -> Iterator[str]:
    yield from _of_the_clock(scorers, done)
    yield from _of_traces(scorers, done)


def _of_the_clock(scorers: Mapping[str, Scorer], done: Experiment) -> Iterator[str]:
    runs = [
        run
        for (_, problem), own in done.runs.items()
        if scorers[problem].measure.penalty and scorers[problem].timeout
        for run in own
    ]
    solved = [(x.seconds, x.cpu_seconds or 0) for x in runs if not x.failed]
    wall, cpu = np.sum(solved, axis=0) if solved else (0, 0)
    if any(x.status == "timeout" for x in runs) and wall > _WAITING * cpu > 0:
        yield (
            f"Runs took {wall / cpu:.1f} times as long as they computed. timeout is wall time, so "
            "a run that passed it may have had little CPU time. Use budget = { seconds = ... }."
        )


def _of_traces(scorers: Mapping[str, Scorer], done: Experiment) -> Iterator[str]:
    rough = sum(
        is_rough(run, scorers[problem])
        for (_, problem), runs in done.runs.items()
        for run in runs
        if run.thinned_for
    )
    if rough:
        yield (
            f"The long traces of {count(rough, 'run')} were thinned under another measure, cutoff "
            "or target. They are exact at the protocols' checkpoints and targets. Elsewhere an "
            f"improvement may count up to {10 ** (1 / STEPS_PER_DECADE) - 1:.0%} of the "
            "evaluations late. A new folder would be exact."
        )


def with_advice(scorers: Mapping[str, Scorer], done: Experiment) -> list[ComparisonRecord]:
    """Return the comparisons, each with a note if its measure could not tell the runs apart."""
    advised = []
    for found in done.comparisons:
        scorer = scorers[found.problem]
        runs = [run for name in (found.a, found.b) for run in done.runs[name, found.problem]]
        is_whole = not (scorer.cutoff or any(run.checkpoints for run in runs))
        if is_whole and (advice := scorer.measure.blindness(runs, scorer)):
            note = Note("blind_measure", "{advice}, from the stored runs.", advice=advice)
            others = (x for x in found.warnings if getattr(x, "code", "") != "all_tied")
            found = replace(found, warnings=(*others, note))  # It says the same, and what to do.
        advised.append(found)
    return advised


def require_direction(comparisons: Sequence[ComparisonRecord], where: str) -> None:
    """Refuse a study whose results are all 0 or 1, unless somebody has said which is better."""
    steps = (step for x in comparisons for step in x.trace if step.node == "direction")
    runs = [own for x in map(samples_of, comparisons) for own in (x.runs_a, x.runs_b)]
    values = {value for own in runs for value in own.values[own.violations == 0].tolist()}
    is_said = any(step.decided_by != "rule" for step in steps) or any(x.boolean for x in runs)
    if values == {0, 1} and not is_said:
        what = "every result is 0 or 1, and it is not said which is better."
        raise InputError(where, what, "Set maximize = true if 1 is a success, or else false.")
