"""False wins where Holm's method tests at a small share of alpha, and the advice on more runs."""

from functools import partial
from itertools import product

import numpy as np
from scipy import special

import eet_bench as eet
from benchmarks.generators import NULLS, in_parallel, parts, share, shifted
from eet_bench.core.analysis import Analysis
from eet_bench.core.policy import Policy
from eet_bench.core.recorder import Names
from eet_bench.experimental.schedule import growing
from eet_bench.experimental.stopping_plan import StoppingPlan
from eet_bench.model.samples import Floats, Sample

_LOOKS, _FAMILIES = tuple(growing(8, 100)), (8, 24, 100)
_COMPARISONS, _AT_ONCE, _POOL = 60_000, 2000, 200_000
_WORTH_TESTING = 0.008  # Above every level here.


def _least_p(a: Floats, b: Floats, *, paired: bool) -> Floats:
    """For a row each: no more than the product's p-value, and far quicker."""
    n = a.shape[1]
    if paired:
        wins, losses = (a < b).sum(axis=1), (a > b).sum(axis=1)
        return np.asarray(2 * special.bdtr(np.minimum(wins, losses), wins + losses, 0.5))
    duels = (a[:, :, None] < b[:, None, :]).astype(np.int8) - (a[:, :, None] > b[:, None, :])
    rows, columns = (duels.sum(axis=axis, dtype=np.int16) / n for axis in (2, 1))
    delta, decided = rows.mean(axis=1), np.count_nonzero(duels, axis=(1, 2)) / n**2
    variance = (n * (rows.var(axis=1) + columns.var(axis=1)) - decided + delta**2) / (n - 1) ** 2
    statistic = np.abs(delta) * np.sqrt((1 - delta**2 + 1e-12) / np.maximum(variance, 1e-15))
    return np.asarray(2 * special.stdtr(2 * n - 2, -statistic))


def _rates(name: str, *, paired: bool) -> list[float]:
    """With all equal, a study errs just when one of its m comparisons passes alpha / m.

    So single comparisons give the rate for every m. Stopping for equivalence, and the demand
    that delta be more than negligible, could only lower it.
    """
    pools = [
        np.array([getattr(x := f(n), "time", x) for n in range(_POOL)], dtype=float)
        for f in NULLS[name]
    ]
    rng, policy = np.random.default_rng(0), Policy(paired=paired, overrides={"enough": "yes"})
    p_values = np.ones((_COMPARISONS, len(_LOOKS)))
    for start in range(0, _COMPARISONS, _AT_ONCE):
        a, b = (rng.choice(pool, (_AT_ONCE, _LOOKS[-1])) for pool in pools)
        for look, n in enumerate(_LOOKS):
            for row in np.flatnonzero(_least_p(a[:, :n], b[:, :n], paired=paired) < _WORTH_TESTING):
                found = Analysis(Sample.of(a[row, :n]), Sample.of(b[row, :n]), Names(), policy)
                p_values[start + row, look] = found.p_values(adaptive=True)[0]
    table, _ = StoppingPlan(looks=_LOOKS).tables(policy)
    rates = []
    for size in _FAMILIES:
        levels = [table.nominal(look, 0.05 / size) for look in range(len(_LOOKS))]
        rates.append(1 - (1 - (p_values <= levels).any(axis=1).mean()) ** size)
    for size, n in product(_FAMILIES, (12, 30)):
        rates.append(1 - (1 - (p_values[:, _LOOKS.index(n)] <= 0.05 / size).mean()) ** size)
    return [*rates[:3], *np.reshape(rates[3:], (3, 2)).max(axis=1)]


def tails() -> None:
    print(
        "studies with a false win | adaptive: 8 problems | 24 | 100 | fixed, the worse of 12 and "
        "30 runs: 8 | 24 | 100"
    )
    cases = list(product(NULLS, (False, True)))
    found = in_parallel(lambda n: _rates(cases[n][0], paired=cases[n][1]), range(len(cases)))
    for (name, paired), rates in zip(cases, found, strict=True):
        print(name + (", paired" if paired else ""), *(f"{x:.1%}" for x in rates), sep=" | ")


def studies() -> None:
    def errs(seed: int) -> bool:
        study = eet.run(
            algorithms=dict(zip("ab", NULLS["a coin of -10 or 10"], strict=True)),
            problems={f"p{n}": {} for n in range(24)},
            seed=seed,
            overrides={"enough": "yes"},
        )
        return any(x.verdict in ("better", "worse") for x in study.comparisons)

    print(f"\nthe coin on 24 problems, 300 whole studies: {share(in_parallel(errs, range(300)))}")


def advice() -> None:
    def followed(delta: float, runs: int, key: str, seed: int) -> bool | None:
        study = partial(eet.experiment, *shifted(delta), seed=seed, overrides={"enough": "yes"})
        first = study(experiment={key: runs})
        if not first.more_runs:
            return None
        return study(experiment={key: runs + first.more_runs}).verdict != "inconclusive"

    print(
        "\nsettled by the runs advised, of 300 studies' inconclusive ones | delta 0 | 0.2 | "
        "0.33 | 0.6"
    )
    for key, runs in (("runs", 5), ("runs", 10), ("runs", 30), ("max_runs", 30)):
        found = [
            in_parallel(partial(followed, x, runs, key), range(300)) for x in (0, 0.2, 0.33, 0.6)
        ]
        kept = [[x for x in own if x is not None] for own in found]
        print(
            f"{key} = {runs}",
            *(share(x) if len(x) > 20 else "" for x in kept),
            sep=" | ",
            flush=True,
        )


if __name__ == "__main__":
    parts(__doc__, tails=tails, studies=studies, advice=advice)
