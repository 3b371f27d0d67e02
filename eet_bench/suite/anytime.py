"""How good the algorithms are at every budget up to the study's. None of it is a verdict."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

import numpy as np

from eet_bench.core.duels import Rules
from eet_bench.core.samples import Samples, with_copies_counted_once
from eet_bench.core.strata import Strata
from eet_bench.model.curves import SOLVED, Curve, Curves
from eet_bench.model.runs import DamagedRunError
from eet_bench.model.samples import Floats, Sample
from eet_bench.suite.grid import Grid
from eet_bench.suite.running_time import RunningTime, running_times

TARGETS = 10.0 ** (np.arange(10, -41, -1) / 5)  # COCO's 51, from 1e2 to 1e-8.
_PER_DIMENSION = 10.0 ** (np.arange(0, 241) / 20)
# CEC's checkpoints, at which a thinned trace is exact too.
_PERCENTS = np.array([1, 2, 3, 5, *range(10, 101, 10)])


@dataclass(frozen=True, slots=True, kw_only=True)
class Ecdf:
    """The share of (run, target) pairs reached. Problems count equally."""

    evaluations_per_dimension: tuple[float, ...]
    shares: dict[str, tuple[float, ...]]  # By algorithm.


@dataclass(frozen=True, slots=True, kw_only=True)
class OverBudget:
    """The overall delta of A against B in error, had the runs been stopped early."""

    a: str
    b: str
    budget_shares: tuple[float, ...]
    deltas: tuple[float, ...]
    delta_cis: tuple[tuple[float, float], ...]  # They hold together, by Bonferroni's method.

    @property
    def leaders(self) -> list[int]:
        """At each share: 1 if A is shown to lead, -1 if B is, and else 0."""
        return [(low > 0) - (high < 0) for low, high in self.delta_cis]


@dataclass(frozen=True, slots=True, kw_only=True)
class Anytime:
    problems: tuple[str, ...]  # Those on which the errors of every algorithm's runs are known.
    at_checkpoints: bool  # Some errors are known only there, so all runs are read only there.
    aocc: dict[str, float]
    ert: tuple[RunningTime, ...]
    ecdf: Ecdf
    over_budget: tuple[OverBudget, ...]


@dataclass(frozen=True, slots=True)
class Pair:
    a: str
    b: str
    runs: int  # On each problem, the first so many count.


@dataclass(frozen=True, slots=True)
class _OnProblem:
    name: str
    curves: Mapping[str, Sequence[Curve]]  # By algorithm.
    budget: float


def anytime_of(
    grid: Grid, curves: Curves, pairs: Sequence[Pair], alpha: float, *, leveled: bool = False
) -> Anytime | None:
    """One problem at a time, since the curves of all may not fit in memory.

    If `leveled`, each algorithm's measures use equally many runs. A pair always uses its own.
    """
    problems, times, end, at_checkpoints = [], list[RunningTime](), 1.0, False
    areas, shares = defaultdict[str, list[float]](list), defaultdict[str, list[Floats]](list)
    strata: dict[Pair, list[list[Strata]]] = defaultdict(list)
    for problem in _problems(grid, curves):
        problems.append(problem.name)
        fewest = min(map(len, problem.curves.values())) if leveled else None
        for name, own in ((name, own[:fewest]) for name, own in problem.curves.items()):
            times += running_times(name, problem.name, own, problem.budget, alpha)
            by_instance = defaultdict(list)  # So that they count equally.
            for curve in own:
                by_instance[curve.instance].append(curve)
            groups = (
                [own] if len(set(map(len, by_instance.values()))) == 1 else by_instance.values()
            )
            areas[name].append(float(np.mean([_area(x, problem.budget) for x in groups])))
            shares[name].append(np.mean([_reached(x) for x in groups], axis=0))
            end = max(end, *(problem.budget / x.dimension for x in own))
            at_checkpoints |= bool(own[0].checkpoints)
        stopped = {name: _stopped_early(grid, problem, name) for name in problem.curves}
        for pair in pairs:
            if by_share := _strata(pair, stopped, paired=problem.name in grid.paired):
                strata[pair].append(by_share)
    if not problems:
        return None
    shown = int(np.searchsorted(_PER_DIMENSION, end)) + 1
    return Anytime(
        problems=tuple(problems),
        at_checkpoints=at_checkpoints,
        aocc={name: float(np.mean(own)) for name, own in areas.items()},
        ert=tuple(times),
        ecdf=Ecdf(
            evaluations_per_dimension=tuple(np.minimum(_PER_DIMENSION[:shown], end).tolist()),
            shares={k: tuple(np.mean(own, axis=0)[:shown].tolist()) for k, own in shares.items()},
        ),
        over_budget=tuple(_over_budget(pair, own, alpha) for pair, own in strata.items()),
    )


def _area(curves: Sequence[Curve], budget: float) -> float:
    return float(np.mean([x.aocc(budget) for x in curves]))


def _reached(curves: Sequence[Curve]) -> Floats:
    hits = np.sort([x.first_hits(TARGETS) / x.dimension for x in curves], axis=None)
    return np.asarray(np.searchsorted(hits, _PER_DIMENSION, side="right") / len(hits))


def _problems(grid: Grid, curves: Curves) -> Iterator[_OnProblem]:
    for problem in (x for x in grid.problems if grid.is_covered(curves, x)):
        with suppress(DamagedRunError):  # `eet export` names it.
            own = {x: curves[x, problem][: len(grid.cells[x, problem])] for x in grid.algorithms}
            everyone = [curve for runs in own.values() for curve in runs]
            budget = max(x.budget or x.spent for x in everyone)
            if coarse := [x.checkpoints for x in everyone if x.checkpoints]:
                checkpoints = min(coarse, key=len)
                own = {k: [_read_at(x, checkpoints) for x in runs] for k, runs in own.items()}
            yield _OnProblem(problem, own, budget)


def _read_at(curve: Curve, checkpoints: Sequence[float]) -> Curve:
    """Else a run that is known in detail would seem to reach its targets sooner."""
    solved = curve.first_hits(np.array([SOLVED] if curve.by_speed else []))
    at = np.union1d(checkpoints, solved[np.isfinite(solved)])
    return replace(curve, evaluations=at, errors=curve.errors_at(at), checkpoints=checkpoints)


def _stopped_early(grid: Grid, problem: _OnProblem, algorithm: str) -> list[Sample]:
    """The errors at each share of the budget."""
    own = problem.curves[algorithm]
    errors = np.array([x.errors_at(np.ceil(problem.budget * _PERCENTS / 100)) for x in own])
    cell = grid.cells[algorithm, problem.name]
    instances = None if cell.instances is None else np.array([x.instance for x in own])
    return [replace(Sample.of(x), instances=instances, copies=cell.copies) for x in errors.T]


def _strata(pair: Pair, stopped: Mapping[str, Sequence[Sample]], *, paired: bool) -> list[Strata]:
    found = []
    for a, b in zip(stopped[pair.a], stopped[pair.b], strict=True):
        stratified = a.instances is not None and b.instances is not None
        paired = paired and len(a) == len(b)
        samples = Samples(runs_a=a, runs_b=b, rules=Rules(), paired=paired, stratified=stratified)
        if (samples := with_copies_counted_once(samples.first(pair.runs))).units < 2:
            return []
        found.append(samples.strata)
    return found


def _over_budget(pair: Pair, by_problem: Sequence[Sequence[Strata]], alpha: float) -> OverBudget:
    means = [Strata.joined(parts) for parts in zip(*by_problem, strict=True)]
    return OverBudget(
        a=pair.a,
        b=pair.b,
        budget_shares=tuple((_PERCENTS / 100).tolist()),
        deltas=tuple(x.delta for x in means),
        delta_cis=tuple(x.interval(alpha / len(means)) for x in means),
    )
