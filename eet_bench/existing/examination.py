"""The doubts that lie in the values themselves: their direction, their rows, and their gaps."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from eet_bench.model.errors import InputError
from eet_bench.model.numbers import count, listing, shortened
from eet_bench.model.samples import Bools, Floats, Sample
from eet_bench.readers import names
from eet_bench.readers.doubts import Answer, DoubtError
from eet_bench.readers.results import Results, Runs
from eet_bench.readers.stand_ins import stand_ins_among

_WHERE = "the input"
_DIRECTIONS = [
    Answer("maximize", value=False, meaning="lower is better"),
    Answer("maximize", value=True, meaning="higher is"),
]
_AS_PROBLEMS = Answer("layout", "problems", "each row is a problem")
_FEWEST_ROWS = 8  # Fewer may well be in order, or agree, by chance.
_ROWS_LOOKED_AT = 2000
_UNLIKE_SIZES = 10_000  # Times the smallest value.
_STRONG = 0.9  # A rank correlation.


def examined(
    results: Results,
    overrides: Mapping[str, str],
    *,
    failed: object = None,
    kind: str | None = None,
    in_batches: bool = False,
) -> Results:
    """Return them with every failure marked, or raise a doubt that the user's word leaves open."""
    if "direction" not in overrides:
        results = _with_direction(results, kind)
    is_higher = {x: results.maximize.get(x, False) for x in results.problems}
    if "direction" in overrides:
        is_higher = dict.fromkeys(results.problems, overrides["direction"] == "maximize")
    if failed is None:
        _query_stand_ins(results, is_higher, kind)
    elif numbers := _numbers_in(failed):
        runs = {k: replace(x, sample=_marked(x.sample, numbers)) for k, x in results._runs.items()}
        results = replace(results, _runs=runs)
    if overrides.get("missing") == "drop":
        return results
    filled = results if in_batches else _with_absent_runs(results)
    if "missing" not in overrides:
        _query_gaps(results, filled)
    return filled


def _with_direction(results: Results, kind: str | None) -> Results:
    if results.maximize:
        return results
    samples = [x.sample for x in results._runs.values() if not x.sample.boolean]
    binary = [x.values for x in samples if np.isin(x.values[~np.isnan(x.values)], (0, 1)).all()]
    if kind not in ("time", "error"):
        if results._direction_from:
            what = f"it does not say which way is better for '{results._direction_from}'."
            raise DoubtError(_WHERE, what, _DIRECTIONS)
        if len(binary) == len(samples) and all(any(x in y for y in binary) for x in (0, 1)):
            raise DoubtError(
                _WHERE, "every value is 0 or 1, and either may be success.", _DIRECTIONS
            )
        if not binary[1:] or len(binary) == len(samples):
            return results
    # Beside other numbers, 0 and 1 are plain values, about which no comparison need ask.
    lower = dict.fromkeys(results.problems, False)
    return replace(results, maximize=lower, _direction_from=kind or "")


def query_rows(results: Results, *, paired: bool) -> None:
    """Independent runs are in no order, and algorithms do not agree on which of them are large."""
    if results._unnumbered is None:
        return
    as_runs = Answer("layout", results._unnumbered, "they are separate runs")
    as_problems = [_AS_PROBLEMS] if results.problems == ("",) else []
    samples = [x.sample.values[:_ROWS_LOOKED_AT] for x in results._runs.values()]
    finite = [x[np.isfinite(x)] for x in samples]
    varying = [x for x in finite if len(np.unique(x)) > 1]
    is_long = any(len(x) >= _FEWEST_ROWS and len(np.unique(x)) > 3 for x in varying)
    if is_long and all(map(_is_in_order, varying)):
        advice = (
            "One curve is one run, and cannot be compared: give the final values of many runs. "
            "For the points of fronts, give --fronts."
        )
        what = "its values only rise or fall from row to row, as a convergence curve does."
        raise DoubtError(_WHERE, what, [as_runs, *as_problems], advice)
    if as_problems and not paired and len(set(map(len, samples))) == 1 < len(samples):
        table = np.array(samples)
        if _rows_agree(table[:, np.isfinite(table).all(axis=0)]):
            what = "the algorithms agree on which rows are large, as on problems of unlike sizes."
            advice = "If the runs in a row had one seed, give --paired."
            raise DoubtError(_WHERE, what, [as_runs, *as_problems], advice, is_weighed=True)


def query_pairs(results: Results) -> None:
    """Lists that are given as samples may yet hold a value for each of many unlike problems."""
    samples = [x.sample.values[:_ROWS_LOOKED_AT] for x in results._runs.values()]
    if results.problems != ("",) or len(set(map(len, samples))) > 1:
        return
    table = np.array(samples)
    table = table[:, (np.isfinite(table) & (table > 0)).all(axis=0)]
    if table.size and table.max() / _UNLIKE_SIZES > table.min() and _rows_agree(table):
        answers = [
            Answer("paired", value=False, meaning="they are separate runs"),
            Answer("paired", value=True, meaning="each place in the lists is one problem"),
        ]
        what = "the lists agree on which places are large, as on problems of unlike sizes."
        raise DoubtError(_WHERE, what, answers, is_weighed=True)


def _is_in_order(values: Floats) -> bool:
    steps = np.diff(values)
    if (steps >= 0).all() or (steps <= 0).all():
        return True
    return abs(_agreement(np.array([values, np.arange(len(values))]))) > _STRONG


def _rows_agree(table: Floats) -> bool:
    """The table has a line for each algorithm."""
    table = table[np.ptp(table, axis=1) > 0] if table.size else table
    if len(table) < 2 or (rows := table.shape[1]) < _FEWEST_ROWS / 2:
        return False
    sizes, agreement = np.median(np.abs(table), axis=0), _agreement(table)
    is_spread = sizes.max() / 100 > sizes.min()
    is_beyond_chance = agreement * np.sqrt(rows - 1) > 4  # Standard errors.
    return bool(is_beyond_chance or (agreement > _STRONG and (rows >= _FEWEST_ROWS or is_spread)))


def _agreement(table: Floats) -> float:
    """Return the mean of Spearman's correlations between its lines."""
    from scipy.stats import rankdata

    ranks = rankdata(table, axis=1) - (table.shape[1] + 1) / 2
    total = (ranks / np.linalg.norm(ranks, axis=1, keepdims=True)).sum(axis=0)
    return float((total @ total / len(table) - 1) / (len(table) - 1))


def _query_stand_ins(results: Results, is_higher: Mapping[str, bool], kind: str | None) -> None:
    by_problem = defaultdict(list)
    # With one value for each problem, only the whole table can show what is usual.
    is_pooled = all(len(x.sample) == 1 for x in results._runs.values())
    for runs in (x for x in results._runs.values() if not (x.definition or x.sample.boolean)):
        usable = (runs.sample.violations == 0) & ~np.isnan(runs.sample.values)
        key = "" if is_pooled else runs.problem, is_higher[runs.problem]
        by_problem[key].append(runs.sample.values[usable])
    measure = names.measure_in(results.quantity) or kind or ""
    measure = measure or next(
        (x for x in map(names.measure_in, results._titles) if x in names.AMOUNTS), ""
    )
    groups = [(np.concatenate(x), maximize) for (_, maximize), x in by_problem.items()]
    if runs_by_value := stand_ins_among(groups, measure):
        numbers = ",".join(f"{x:.17g}" for x in runs_by_value)
        runs_with_it = count(sum(runs_by_value.values()), "run")
        what = f"the best value, {numbers} in {runs_with_it}, stands far from the rest."
        answers = [
            Answer("failed", numbers, "it stands for a crash"),
            Answer("failed", "none", "it is a result"),
        ]
        raise DoubtError(_WHERE, what, answers, is_weighed=True)


def _numbers_in(failed: object) -> list[float]:
    words = map(str, failed) if isinstance(failed, list | tuple) else str(failed).split(",")
    try:
        return [float(x) for x in words if x.lower() != "none"]
    except ValueError:
        fix = "Give the numbers that stand for a failed run, as in -1,9999, or none."
        raise InputError("failed", f"it cannot be {failed!r}.", fix) from None


def _marked(sample: Sample, stand_ins: Sequence[float]) -> Sample:
    has_failed = np.isin(sample.values, stand_ins)
    return replace(
        sample,
        values=np.where(has_failed, np.nan, sample.values),
        violations=np.where(has_failed, np.inf, sample.violations),
    )


def _with_absent_runs(results: Results) -> Results:
    """Return them with a missing value for each empty cell at the end, and each skipped run."""
    longest = {x.problem: x for x in sorted(results._runs.values(), key=lambda x: len(x.sample))}
    runs = {cell: _filled(x, longest[x.problem]) for cell, x in results._runs.items()}
    return replace(results, _runs=runs)


def _filled(runs: Runs, longest: Runs) -> Runs:
    def extended(own: Any, theirs: Any) -> Any:
        return None if own is None or theirs is None else np.append(own, theirs[is_absent])

    is_absent = _skipped(runs, longest)
    if not (absent := runs.padding or int(is_absent.sum())):
        return runs
    gaps = Sample.of(np.full(absent, np.nan), boolean=runs.sample.boolean)
    gaps = replace(gaps, precision=runs.sample.precision, seeds=gaps.values)
    return replace(
        runs,
        sample=Sample.join(runs.sample, gaps),
        keys=extended(runs.keys, longest.keys),
        instances=extended(runs.instances, longest.instances),
        padding=0,
    )


def _skipped(runs: Runs, longest: Runs) -> Bools:
    """Which runs of the longest sample it lacks, unless it merely has fewer, or others."""
    none = np.zeros(len(longest.sample), dtype=bool)
    is_logged = runs.definition or runs.curves is not None  # Such logs record their failures.
    if runs.keys is None or longest.keys is None or is_logged or len(runs.sample) == len(none):
        return none
    import pandas as pd  # Two lists have no keys, and pandas is slow to import.

    is_there = pd.Index(longest.keys).isin(runs.keys)
    by_instance = pd.Series(is_there).groupby(
        none if longest.instances is None else longest.instances
    )
    is_a_start = by_instance.first().all() and (by_instance.cummin() == is_there).all()
    return ~is_there if is_there.sum() == len(runs.keys) and not is_a_start else none


def _query_gaps(results: Results, filled: Results) -> None:
    """Counting a gap as a failure flatters nobody, but a short sample may have had fewer runs."""
    every = results._runs
    marked, unfilled = defaultdict[str, int](int), defaultdict[str, int](int)
    for cell, runs in every.items():
        marked[runs.algorithm] += int(runs.sample.missing.sum())
        unfilled[runs.algorithm] += len(filled._runs[cell].sample) - len(runs.sample)
    if results.problems[1:] and all(len(x.sample) <= 1 for x in every.values()):
        for name in results.algorithms:
            unfilled[name] += sum((name, problem) not in every for problem in results.problems)
    gaps = {name: marked[name] + unfilled[name] for name in results.algorithms}
    if shown := [f"{name} lacks {count(n, 'value')}" for name, n in gaps.items() if n]:
        answers = [
            Answer("missing", "failure", "those runs failed"),
            Answer("missing", "drop", "they were not made, or were lost by chance"),
        ]
        what = f"{listing(shortened(shown, 4))}."
        raise DoubtError(
            _WHERE, what, answers[::-1] if any(unfilled.values()) else answers, is_weighed=True
        )
