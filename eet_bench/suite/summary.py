"""One number for each algorithm over a suite, with its spread, interval and cautions."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import cast

import numpy as np
from scipy import special

from eet_bench.model.errors import InputError, suggest
from eet_bench.model.notes import Note, joined, listed
from eet_bench.model.numbers import count
from eet_bench.model.samples import Floats
from eet_bench.model.steps import Step
from eet_bench.suite.cycles import Cycle
from eet_bench.suite.grid import Grid, tied_within
from eet_bench.suite.improvement import RESAMPLES
from eet_bench.suite.means import Mean, Request, choose_mean, weighted_mean
from eet_bench.suite.ranks import rank_table


@dataclass(frozen=True, slots=True, kw_only=True)
class Summary:
    mean: Mean
    values: dict[str, float]
    reason: str
    higher_is_better: bool
    ci: dict[str, tuple[float, float]]  # With the problems resampled.
    spread: dict[str, float]  # Over problems: a factor for the geometric mean, else the sd.
    range: dict[str, tuple[float, float]]
    relative: dict[str, float] | None  # Divided by the baseline's, after summarising.
    winner_by_baseline: dict[str, str] | None  # Given when an unsound mean was forced.
    warnings: tuple[str, ...]
    trace: tuple[Step, ...]


def summarize_grid(
    whole: Grid, request: Request, alpha: float = 0.05, cycles: Sequence[Cycle] = ()
) -> Summary:
    grid = whole.complete()
    _check(whole, grid, request)
    steps, warnings = list(_preparation(whole, grid, request)), []
    floor = -np.inf if request.floor is None else request.floor
    cells = [
        [
            np.where(
                grid.cells[a, p].censored,
                np.inf,
                np.maximum(scores := grid.scores(a, p), np.where(np.isinf(scores), scores, floor)),
            )
            for a in grid.algorithms
        ]
        for p in grid.problems
    ]
    choice = choose_mean(request, np.concatenate([runs for row in cells for runs in row]))
    mean = cast("Mean", choice.choice)
    warnings += [step.reason for step in steps]
    if mean == "ranks" and (request.mean or request.natural) != "ranks":
        warnings.append(choice.reason)
    maximize = grid.rules[grid.problems[0]].maximize
    if mean == "ranks":
        raw, maximize = rank_table(grid, cycles), False
    else:
        if any(grid.rules[problem].maximize != maximize for problem in grid.problems):
            what = (
                "some problems are maximised and some minimised, so no mean of them has a "
                "direction."
            )
            raise InputError("summary", what, "Use kind 'score', which ranks them.")
        within: Mean = mean if mean in ("geometric", "harmonic") else "arithmetic"
        raw = np.array([[weighted_mean(within, x, np.ones(len(x))) for x in row] for row in cells])
        raw = np.array(
            [tied_within(x, grid.rules[p]) for x, p in zip(raw, grid.problems, strict=True)]
        )
    weights = np.array(
        [request.weights.get(p, 1.0) * request.work.get(p, 1.0) for p in grid.problems]
    )

    table, higher_is_better = raw, maximize
    base = None if request.baseline is None else grid.algorithms.index(request.baseline)
    normalized = base is not None and request.kind == "ratio" and mean != "ranks"
    if base is not None and normalized:
        table, higher_is_better = _gain_over(raw, base, maximize=maximize), True
        how = "value over the baseline's" if maximize else "speed-up: the baseline's over its own"
        reason = Note.of(
            "Each value became its {how}, with {name} as the baseline.",
            how=how,
            name=request.baseline,
        )
        steps.append(Step(node="normalise", choice=str(request.baseline), reason=reason))
    values = weighted_mean(mean, table, weights)
    winners = None
    if request.unsound and mean != "ranks":
        winners = {
            name: _best(
                grid,
                weighted_mean(mean, _gain_over(raw, i, maximize=maximize), weights),
                highest=True,
            )
            for i, name in enumerate(grid.algorithms)
        }
        changes = (
            "changes with the baseline"
            if len(set(winners.values())) > 1
            else "happens to be the same on every baseline"
        )
        each = (Note.of("on {base}, {best}", base=name, best=x) for name, x in winners.items())
        warnings.append(
            Note.of(
                f"The {mean} mean of normalised values was forced. Its winner {changes}: {{each}}.",
                each=joined(each, "; ".join),
            )
        )

    def by_name(columns: Floats) -> dict[str, float]:
        return dict(zip(grid.algorithms, columns.tolist(), strict=True))

    def ends(low: Floats, high: Floats) -> dict[str, tuple[float, float]]:
        return dict(
            zip(grid.algorithms, zip(low.tolist(), high.tolist(), strict=True), strict=True)
        )

    ddof = min(len(table) - 1, 1)
    spread = (
        np.exp(np.log(table).std(axis=0, ddof=ddof))
        if mean == "geometric"
        else table.std(axis=0, ddof=ddof)
    )
    warnings += _misleading(grid, mean, table, weights, values, higher_is_better)
    plain = base is not None and not normalized and mean != "ranks" and values[base] != 0
    return Summary(
        mean=mean,
        values=by_name(values),
        reason=choice.reason,
        higher_is_better=higher_is_better,
        ci=ends(*_interval(mean, table, weights, alpha)),
        spread=by_name(spread),
        range=ends(table.min(axis=0), table.max(axis=0)),
        relative=by_name(values / values[base]) if plain else None,
        winner_by_baseline=winners,
        warnings=tuple(warnings),
        trace=(*steps, choice),
    )


def _check(whole: Grid, grid: Grid, request: Request) -> None:
    request.check()
    if not grid.problems:
        what = "no problem has a result from every algorithm."
        raise InputError("summary", what, "Leave out the algorithms that lack results.")
    if request.baseline is not None and request.baseline not in grid.algorithms:
        what = f"there is no algorithm '{request.baseline}'."
        raise InputError("baseline", what, suggest(request.baseline, grid.algorithms))
    for key, amounts in (("weights", request.weights), ("work", request.work)):
        if unknown := amounts.keys() - set(whole.problems):
            name = min(unknown)
            raise InputError(key, f"there is no problem '{name}'.", suggest(name, whole.problems))
    if request.work and (absent := [p for p in grid.problems if p not in request.work]):
        raise InputError(
            "work", f"{absent[0]} has no amount of work.", "Give one for each problem."
        )


def _preparation(whole: Grid, grid: Grid, request: Request) -> Iterator[Step]:
    if dropped := [problem for problem in whole.problems if problem not in grid.problems]:
        reason: str = Note.of(
            "Left out of the summary, since some algorithm has no result there: {problems}.",
            problems=listed(dropped),
        )
        yield Step(node="missing", choice="drop", reason=reason)
    if request.floor is not None:
        cells = (grid.cells[a, p] for a in grid.algorithms for p in grid.problems)
        if raised := sum(int((cell.values < request.floor).sum()) for cell in cells):
            reason = (
                f"{count(raised, 'value')} rose to the floor of {request.floor:g}, and the mean "
                "depends on that floor."
            )
            yield Step(
                node="floor", choice=f"{request.floor:g}", reason=reason, decided_by="config"
            )


def _gain_over(raw: Floats, baseline: int, *, maximize: bool) -> Floats:
    return raw / raw[:, [baseline]] if maximize else raw[:, [baseline]] / raw


def _best(grid: Grid, values: Floats, *, highest: bool) -> str:
    leaders = np.isclose(values, values.max() if highest else values.min(), rtol=1e-12, atol=0)
    return listed(name for name, leads in zip(grid.algorithms, leaders, strict=True) if leads)


def _interval(mean: Mean, table: Floats, weights: Floats, alpha: float) -> tuple[Floats, Floats]:
    """Hesterberg's (2015) expanded percentiles, since plain ones are too narrow on few problems."""
    n = len(table)
    counts = np.random.default_rng(0).multinomial(n, np.full(n, 1 / n), size=RESAMPLES)
    tail = special.ndtr(np.sqrt(n / (n - 1)) * special.stdtrit(n - 1, alpha / 2)) if n > 1 else 0
    low, high = np.quantile(weighted_mean(mean, table, counts * weights), [tail, 1 - tail], axis=0)
    return low, high


def _misleading(
    grid: Grid,
    mean: Mean,
    table: Floats,
    weights: Floats,
    values: Floats,
    higher_is_better: bool,
) -> Iterator[str]:
    n, names = len(table), grid.algorithms
    if mean in ("total", "arithmetic", "harmonic") and n > 2:
        parts = weights[:, None] * (1 / table if mean == "harmonic" else np.abs(table))
        shares = parts / np.maximum(parts.sum(axis=0), np.finfo(float).tiny)
        if shares.max() > 0.5 + 1 / (2 * n):
            row, column = np.unravel_index(shares.argmax(), shares.shape)
            yield Note.of(
                "One number misleads here: {problem} alone makes up {share} of the summary of "
                "{name}.",
                problem=grid.problems[row],
                share=f"{shares.max():.0%}",
                name=names[column],
            )
    sign = 1 if higher_is_better else -1
    leader = int(np.argmax(sign * values))
    defeats = (sign * table > sign * table[:, [leader]]).sum(axis=0)
    if defeats.max() > n / 2 and not np.isclose(values[leader], values[defeats.argmax()], atol=0):
        yield Note.of(
            "{leader} has the best summary, yet loses to {rival} on "
            f"{defeats.max()} of {n} problems.",
            leader=names[leader],
            rival=names[defeats.argmax()],
        )
