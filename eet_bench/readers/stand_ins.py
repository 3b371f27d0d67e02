"""Numbers that stand in a file for a run without a result, such as -1 or the time limit."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from eet_bench.model.samples import Floats
from eet_bench.readers import names

_LEAST_RUNS = 3
_MOST_STAND_INS = 3
_LARGE = 99  # From here on, a number may be a stand-in by its size alone.


def limit_among(values: Floats, *, maximize: bool) -> float | None:
    """Return the worst value, if it is whole and recurs while the others hardly ever tie."""
    worst = float((values.min if maximize else values.max)())
    others = values[values != worst]
    if not worst.is_integer() or min(len(others), len(values) - len(others)) < _LEAST_RUNS:
        return None
    return worst if len(np.unique(others)) > 0.9 * len(others) else None


def stand_ins_among(groups: Sequence[tuple[Floats, bool]], measure: str) -> dict[float, int]:
    """Return the best values that recur and stand far from the rest, each with its number of runs.

    A group has one problem's values, and whether higher is better. A stand-in at the worst end
    needs no doubt, since it ranks as a failure would.
    """
    runs = Counter[float]()
    for values, maximize in groups:
        rest = values
        for _ in range(_MOST_STAND_INS):  # A solver may write -1 for one fault, and 0 for another.
            best = float(rest.max(initial=-np.inf) if maximize else rest.min(initial=np.inf))
            if not (best.is_integer() or np.isinf(best)):
                break
            rest = rest[(rest != best) & np.isfinite(rest)]
            others, nearest = np.unique(rest), best
            codes = others[(others < 0) & (others % 1 == 0)]
            if best < 0 and 0 < len(codes) < _MOST_STAND_INS:  # They stand or fall together.
                others, nearest = np.setdiff1d(others, codes), codes[-1]
            if not (len(others) and _stands_apart(nearest, others, measure)):
                break
            runs[best] += int((values == best).sum())
    return {value: times for value, times in runs.items() if times > 1}


@np.errstate(over="ignore")
def _stands_apart(best: float, others: Floats, measure: str) -> bool:
    """An optimum, such as an error of 0, does not. `others` are distinct and sorted."""
    gap, spread = np.abs(others - best).min(), others[-1] - others[0]
    is_amount = bool(measure) and set(measure.split()) <= names.AMOUNTS
    if len(others) < _LEAST_RUNS:
        return is_amount and best < 0
    if abs(best) >= _LARGE:
        is_off_scale = abs(best) > 3 * np.abs(others).max() and gap > 5 * spread
        return bool(is_off_scale or best < 0 <= others[0])
    # A time of 0.00 beside 0.01 is merely rounded, and so is -1 among the whole numbers from 0.
    is_cut_off = gap > 2.5 * np.diff(others).min()
    if best < 0 <= others[0]:
        return bool(is_amount or is_cut_off)
    is_cost = measure == "cost" and gap > spread
    return best == 0 < others[0] and bool(is_cut_off and (is_amount or is_cost))
