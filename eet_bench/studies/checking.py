"""The look before a long study: does it work, is it fair, and what will it cost?"""

import os
import tempfile
import time
from collections.abc import Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from pathlib import Path
from statistics import fmean
from typing import Any

from eet_bench.config.policy import make_stopping
from eet_bench.execution.driver import Driver
from eet_bench.execution.executors import Supervised
from eet_bench.execution.refusals import refusal
from eet_bench.experimental.audit import audit
from eet_bench.experimental.power import Power, RaceCost, power, race_cost
from eet_bench.experimental.stopping_plan import Correction, Question, StoppingPlan
from eet_bench.model.notes import on_problem
from eet_bench.model.numbers import listing
from eet_bench.model.procedures import results_of
from eet_bench.model.runs import RunResult, RunSpec, run_difference
from eet_bench.model.seeds import derive_seed
from eet_bench.report.findings import setting_differences
from eet_bench.studies.centre import FACTOR, CentreProbe
from eet_bench.studies.deterministic import is_exact
from eet_bench.studies.plan import Plan
from eet_bench.studies.session import LOG, Session

TRIAL_SECONDS = 20.0
_PROBLEMS_TRIED = 5
_CHOICES: tuple[tuple[Question, Correction], ...] = (
    ("each", "holm"),
    ("each", "fdr"),
    ("overall", "holm"),
)
_DELTAS = (0.0, 0.33, 0.474, 0.8)
_LEADS = (0.0, 0.15, 0.33, 0.8)


@dataclass(frozen=True, slots=True, kw_only=True)
class Trial:
    algorithm: str
    problem: str
    status: str
    seconds: float
    repeats: bool  # The same seed gave the same run.
    varies: bool  # Another seed gave another.
    error: str
    cut_short: bool  # By the limit on trial runs. It then shows neither of the two.


@dataclass(frozen=True, slots=True, kw_only=True)
class Cost:
    runs: tuple[int, int]  # The least and the most.
    seconds: tuple[float, float]  # With `jobs` workers.
    jobs: int
    stages: dict[str, tuple[int, int]]  # The runs of each, if the study has several.


@dataclass(frozen=True, slots=True, kw_only=True)
class Choice:
    """One way to put the study's question, if every problem has the same true delta."""

    question: Question
    correction: Correction
    delta: float
    settled: float  # The share of its verdicts that come out right.
    runs: int  # In all, on average.
    seconds: float


@dataclass(frozen=True, slots=True, kw_only=True)
class Checked:
    ok: bool
    trials: list[Trial]
    centre_bias: dict[str, bool | None]  # By algorithm. None where the probe does not apply.
    differences: dict[str, dict[str, Any]]
    power: list[Power]
    power_under_pocock: list[Power]  # For a limit that will stay, if spending is open-ended.
    # For each true delta: where all tunings find the same, and where they vary as runs do.
    power_in_tunings: list[list[Power]]
    choices: list[Choice]
    race: list[RaceCost]
    cost: Cost
    warnings: list[str]
    log: Path | None  # What the trial runs printed, if anything.


def check(session: Session, jobs: int, seconds: float = TRIAL_SECONDS) -> Checked:
    """No trial run starts after so many `seconds`, and none takes longer."""
    plan = session.plan
    problems = list(plan.scorers)
    problems = problems[:: -(-len(problems) // _PROBLEMS_TRIED)]
    every = sorted(plan.cells(problems), key=lambda cell: problems.index(cell[1]))
    probe = CentreProbe.of(plan.facts, plan.scorers)
    code = replace(session.code, problems={**session.code.problems, **probe.problems})
    first_turn = len(plan.config.algorithms) - len(plan.facts.published)
    groups = [
        *map(_trial_specs, every[:first_turn]),
        probe.specs,
        *map(_trial_specs, every[first_turn:]),
    ]
    log = Path(tempfile.mkdtemp(prefix="eet-check-"), LOG)  # The study has no folder yet.
    try:
        made = _within(seconds, replace(session, code=code), groups, jobs, log)
    finally:
        if not log.exists():
            log.parent.rmdir()
    probed = made.pop(first_turn) if made[first_turn:] else []
    cells, triples = every[: len(made)], made
    centre_bias = dict.fromkeys(plan.config.algorithms) | (probe.findings(probed) if probed else {})
    trials = [
        Trial(
            algorithm=name,
            problem=problem,
            status=first.status,
            seconds=min(_duration(x, plan, problem) for x in (first, again, other)),
            repeats=not run_difference(first, again),
            varies=bool(run_difference(first, other)),
            error=first.error or other.error,
            cut_short=_is_cut(first, seconds),
        )
        for (name, problem), (first, again, other) in zip(cells, triples, strict=True)
    ]
    is_cut = [x.cut_short for x in trials]
    warnings = [*plan.forewarnings(), *_limits_of(plan)]
    warnings += [
        note
        for trial in trials
        if not (plan.scorers[trial.problem].cannot_repeat or trial.cut_short)
        for note in _doubts(trial, plan)
    ]
    refusals = []
    for (name, problem), (first, _, other) in zip(cells, triples, strict=True):
        finished, scorer = [x for x in (first, other) if not x.failed], plan.scorers[problem]
        warnings += audit(name, finished, scorer.budget)
        refusals += [
            f"{name} {why}" for x in finished if (why := refusal(x, scorer, scorer.optimum))
        ]
    warnings += [
        f"{name} is biased to the centre: its error grows more than {FACTOR:g} times when a "
        "sphere's optimum is moved from there. Claim wins only on shifted problems."
        for name, biased in centre_bias.items()
        if biased
    ]
    if any(is_cut) or len(cells) < len(every):
        warnings.append(
            f"The trial runs were cut short after {seconds:g} s. --seconds, or trial_seconds in "
            "Python, allows more."
        )
    powers = [_power(plan, plan.stopping, delta) for delta in _DELTAS if _has_pairs(plan)]
    if powers and not powers[-1].verdict_share:
        warnings.append(f"With so few runs, not even a delta of {_DELTAS[-1]} would be shown.")
    pace = sum(trial.seconds for trial in trials) / len(trials)
    return Checked(
        ok=not refusals
        and not any(
            x[0].failed and x[2].failed and not cut for x, cut in zip(triples, is_cut, strict=True)
        ),
        trials=trials,
        centre_bias=centre_bias,
        differences=setting_differences(plan.facts.settings),
        power=powers,
        power_under_pocock=list(_under_pocock(plan)),
        power_in_tunings=list(filter(None, map(plan.power_in_tunings, _DELTAS))),
        choices=list(_choices(plan, pace / jobs)),
        race=list(_race_costs(plan)),
        cost=cost(session, pace, jobs),
        log=log if log.exists() else None,
        warnings=list(dict.fromkeys([*refusals, *warnings])),
    )


def _is_cut(run: RunResult, limit: float) -> bool:
    return run.status == "timeout" and run.seconds >= limit


def _duration(run: RunResult, plan: Plan, problem: str) -> float:
    """One that was stopped would have gone on, at least to the end of a budget in seconds."""
    return max(run.seconds, (run.status == "timeout" and plan.scorers[problem].budget.seconds) or 0)


def _trial_specs(cell: tuple[str, str]) -> list[RunSpec]:
    seeds = (derive_seed("check", *cell, which) for which in ("first", "first", "other"))
    return [RunSpec(algorithm=cell[0], problem=cell[1], run=1, seed=seed) for seed in seeds]


def _within(
    seconds: float, session: Session, groups: Sequence[list[RunSpec]], jobs: int, log: Path
) -> list[list[RunResult]]:
    """Return the results of as many groups as there is time for, and at least of one."""
    limits, made = session.limits, list[list[RunResult]]()
    limits = replace(limits, timeout=min(limits.timeout or seconds, seconds))
    with closing(Supervised(session.code, jobs, limits, log)) as executor:
        started = time.monotonic()
        for specs in groups:
            if made and time.monotonic() - started > seconds:
                break
            first = Driver(executor=executor).drive(results_of(specs[:jobs]))
            is_too_slow = first and first[0].seconds >= seconds
            rest = (
                first[:1] * len(specs[jobs:])
                if is_too_slow
                else Driver(executor=executor).drive(results_of(specs[jobs:]))
            )
            made.append([*first, *rest])
    return made


def _has_pairs(plan: Plan) -> bool:
    return bool(plan.pairs) and not plan.stopping.races


def _race_costs(plan: Plan) -> Iterator[RaceCost]:
    first, sizes = next(iter(plan.scorers)), (len(plan.config.algorithms), len(plan.scorers))
    stopping = replace(plan.stopping, looks=plan.runs_on(first))
    for lead in _LEADS if stopping.races else ():
        yield race_cost(stopping, plan.policy_on(first), *sizes, lead)


def _power(plan: Plan, stopping: StoppingPlan, delta: float) -> Power:
    problems = plan.held_out() or list(plan.scorers)
    stopping = replace(stopping, looks=stopping.runs_on(plan.scorers[problems[0]].instances))
    return power(stopping, plan.policy_on(problems[0]), plan.pairs, len(problems), delta)


def _under_pocock(plan: Plan) -> Iterator[Power]:
    if _has_pairs(plan) and plan.stopping.is_open_ended:
        table = plan.config.experiment.model_copy(update={"spending": "pocock"})
        yield from (_power(plan, make_stopping(table, plan.origin), delta) for delta in _DELTAS)


def _choices(plan: Plan, pace: float) -> Iterator[Choice]:
    table = plan.config.experiment
    if plan.has_choices:
        for question, correction in _CHOICES:
            chosen = table.model_copy(update={"question": question, "correction": correction})
            for delta in (0.0, table.margin):
                found = _power(plan, make_stopping(chosen, plan.origin), delta)
                yield Choice(
                    question=question,
                    correction=correction,
                    delta=delta,
                    settled=found.verdict_share,
                    runs=round(found.total_runs),
                    seconds=found.total_runs * pace,
                )


def _limits_of(plan: Plan) -> Iterator[str]:
    """Yield what is worth knowing before a study. Afterwards its methods text says it."""
    facts, scorers = plan.facts, plan.scorers
    for name, problem in facts.problems.items():
        if problem.protocol and scorers[name].budget.evaluations != problem.protocol.budget:
            yield f"The budget is not that of {problem.protocol.suite}'s protocol."
    if facts.uncounted and any(scorer.budget.evaluations for scorer in scorers.values()):
        yield f"Keeping to the budget is up to {listing(facts.uncounted)}: it cannot be counted."


def _doubts(trial: Trial, plan: Plan) -> Iterator[str]:
    who = f"{trial.algorithm}{on_problem(trial.problem)}"
    is_deterministic = trial.algorithm in plan.facts.deterministic
    if not trial.repeats:
        yield (
            f"{who} does not repeat under one seed. Draw all randomness from the seed, and keep "
            "nothing from one run to the next."
        )
    elif trial.varies and is_deterministic and is_exact(plan, trial.problem):
        yield f"{who} is said to be deterministic, but gave two results for two seeds."
    elif not (trial.varies or trial.error or is_deterministic):
        yield (
            f"{who} gave one result for two seeds. Copies count once, so use the seed, or say "
            "deterministic = true."
        )


def cost(session: Session, pace: float, jobs: int) -> Cost:
    plan = session.plan.at_pace(pace)
    least, most = plan.runs_between()
    return Cost(
        runs=(least, most),
        seconds=(least * pace / jobs, most * pace / jobs),
        jobs=jobs,
        stages=plan.stages(),
    )


def seconds_per_run(session: Session) -> tuple[float, bool]:
    """Also return whether that is only a lower bound. These runs do not count."""
    first = dict(reversed(session.plan.cells(session.plan.scorers)))
    specs = [RunSpec(algorithm=name, problem=x, run=1, seed=1) for name, x in first.items()]
    specs = specs[:1] + specs  # A worker's first run is slow.
    made = _within(TRIAL_SECONDS, session, [[x] for x in specs], 1, Path(os.devnull))
    timed = [(run, x.problem) for (run,), x in zip(made, specs, strict=False)]
    pace = fmean(_duration(run, session.plan, problem) for run, problem in timed[1:] or timed)
    return pace, any(_is_cut(run, TRIAL_SECONDS) for run, _ in timed)
