"""The runs that a default tuning study takes. Run it under two releases to compare them."""

import argparse
import random
from functools import partial

import eet_bench as eet

SPACE = {name: {"float": [0, 1]} for name in "xyz"}
SHIFTS = {"only the defaults differ": 0.0, "an advantage of 1 sd": 1.0, "one of 2.5 sd": 2.5}


def bowl(seed: int, x: float, y: float, z: float, shift: float = 0) -> float:
    noise = random.Random(f"{seed} {x} {y} {z}").gauss()
    return 10 + shift + 10 * (x - 0.3) ** 2 + 5 * (y - 0.7) ** 2 + 2 * (z - 0.5) ** 2 + noise


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--repeats", type=int, default=3)
    for seed in range(1, parser.parse_args().repeats + 1):
        for name, shift in SHIFTS.items():
            a = {"use": bowl, "params": dict.fromkeys(SPACE, 0.5), "space": SPACE}
            b = a | {"use": partial(bowl, shift=shift), "params": dict.fromkeys(SPACE, 0.9)}
            study = eet.tune(algorithms={"A": a, "B": b}, seed=seed)
            print(name, len(study.runs()), study.conclusions[0][:60], sep=" | ", flush=True)


if __name__ == "__main__":
    main()
