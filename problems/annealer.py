"""Stands for a solver in any language: it takes arguments, and prints its result last."""

import argparse
import math
import random
from pathlib import Path

parser = argparse.ArgumentParser()
parser.add_argument("instance", type=Path)
parser.add_argument("--seed", type=int, required=True)
parser.add_argument("--evaluations", type=int, required=True)
parser.add_argument("--temperature", type=float, default=0)
arguments = parser.parse_args()

rows = [line.split() for line in arguments.instance.read_text().splitlines() if line[:1].isdigit()]
tour = [(float(x), float(y)) for _, x, y in rows]
rng = random.Random(arguments.seed)
rng.shuffle(tour)
best = current = math.inf
for step in range(arguments.evaluations):
    start, end = sorted(rng.sample(range(len(tour) + 1), 2))
    candidate = tour[:start] + tour[start:end][::-1] + tour[end:]
    length = sum(round(math.dist(town, candidate[i - 1])) for i, town in enumerate(candidate))
    heat = arguments.temperature * (1 - step / arguments.evaluations)
    if length <= current + heat * rng.expovariate(1):
        tour, current, best = candidate, length, min(best, length)
print(f"best length: {best}")
