"""False verdicts, power and runs of the stopping rule, through eet.experiment."""

from statistics import mean
from typing import Any

import eet_bench as eet
from benchmarks.generators import (
    AT_THE_MARGIN,
    NULLS,
    Generator,
    arrival,
    best_time,
    in_parallel,
    pair,
    repeats,
    share,
    shifted,
)


def simulate(
    generators: tuple[Generator, Generator], times: int, **keys: Any
) -> list[tuple[str, int]]:
    def one(seed: int) -> tuple[str, int]:
        found = eet.experiment(*generators, seed=seed, **keys)
        return found.verdict, found.n_a

    return in_parallel(one, range(times))


def rate(results: list[tuple[str, int]], *verdicts: str) -> str:
    return share([verdict in verdicts for verdict, _ in results])


def main() -> None:
    times = repeats(__doc__, 2000)
    print(f"{times} studies a row\n\ntrue delta | right verdict | mean runs")
    for delta in (0, 0.33, 0.474, 0.8):
        results = simulate(shifted(delta), 4 * times)
        right = rate(results, "better" if delta else "equivalent")
        print(
            f"{delta} ({4 * times} studies) | {right} | {mean(n for _, n in results):.1f}",
            flush=True,
        )
    for title, cases, wrong in (
        ("false better or worse", NULLS, ("better", "worse")),
        ("false equivalent at the margin", AT_THE_MARGIN, ("equivalent",)),
    ):
        print(f"\n{title} | unpaired | paired")
        for name, generators in cases.items():
            rates = [rate(simulate(generators, times, paired=x), *wrong) for x in (False, True)]
            print(name, *rates, sep=" | ", flush=True)
    print("\nfalse better or worse when a named test decides")
    for test, generators in (("fisher", NULLS["success or failure"]), ("log_rank", pair(arrival))):
        print(test, rate(simulate(generators, times, test=test), "better", "worse"), sep=" | ")
    seconds = best_time(lambda: [eet.experiment(*shifted(0), seed=seed) for seed in range(50)])
    print(f"\none experiment at delta 0: {seconds / 50 * 1000:.0f} ms")


if __name__ == "__main__":
    main()
