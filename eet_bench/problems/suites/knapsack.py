"""Knapsack instances: in OR-Library's mknap format, or as a list of items."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from eet_bench.model.samples import Floats, Solutions
from eet_bench.problems.base import ProblemSource
from eet_bench.problems.objective import Objective
from eet_bench.problems.provider import FileProvider, ProblemRequest
from eet_bench.problems.tokens import Numbers
from eet_bench.usercode.fingerprint import data_hash


@dataclass(frozen=True, eq=False)
class Knapsack(ProblemSource):
    profits: Floats
    weights: Floats  # A row for each constraint.
    capacities: Floats
    optimum: float | None

    def description(self) -> dict[str, object]:
        return {
            "use": "knapsack",
            "data": data_hash(self.profits, self.weights, self.capacities, self.optimum),
        }

    def build(self, instance: int) -> Objective:
        n = len(self.profits)
        return Objective(
            evaluate=self._evaluate,
            n_var=n,
            lower=np.zeros(n),
            upper=np.ones(n),
            encoding="binary",
            n_ieq_constr=len(self.capacities),
            maximize=True,
            optimum=self.optimum,
            original=self,
        )

    def _evaluate(self, chosen: Solutions) -> dict[str, Any]:
        # Rounded, so that one set of items has one profit however the sum was ordered.
        profits = np.round(chosen @ self.profits, 9)
        return {"F": profits, "G": np.round(chosen @ self.weights.T - self.capacities, 9)}


def parse_knapsacks(text: str, file: str) -> list[Knapsack]:
    numbers = Numbers(enumerate(text.split("\n"), start=1), file)
    if numbers.on_this_line() == 2:
        return [_listed_items(numbers)]
    amount = 1 if numbers.on_this_line() == 3 else numbers.size("the number of problems")
    problems = []
    for index in range(1, amount + 1):
        whose = f"problem {index}'s"
        items, constraints = numbers.size(f"{whose} items"), numbers.size(f"{whose} constraints")
        optimum = float(numbers.take(1, f"{whose} optimum")[0])  # 0 stands for unknown.
        profits = numbers.take(items, f"{whose} profits")
        weights = numbers.take(items * constraints, f"{whose} weights").reshape(constraints, items)
        capacities = numbers.take(constraints, f"{whose} capacities")
        problems.append(Knapsack(profits, weights, capacities, optimum or None))
    numbers.expect_end()
    return problems


def _listed_items(numbers: Numbers) -> Knapsack:
    """The number of items and the capacity, and then a value and a weight on each line."""
    items, capacity = numbers.size("the number of items"), numbers.take(1, "the capacity")
    profits, weights = numbers.take(2 * items, "the items").reshape(items, 2).T
    if numbers.on_this_line():  # Pisinger's large instances end with a solution.
        numbers.take(items, "the solution")
    numbers.expect_end()
    return Knapsack(profits, weights[None], capacity, None)


class KnapsackFiles(FileProvider):
    def problems(self, name: str, reader: ProblemRequest) -> dict[str, ProblemSource]:
        reader.only("a knapsack file", "index")
        every = parse_knapsacks(reader.text_of(name), name)
        chosen = reader.numbers("index", reader.table.index or f"1-{len(every)}", len(every))
        if len(chosen) == 1:
            return {reader.name: every[chosen[0] - 1]}
        return {f"{reader.name}_{number}": every[number - 1] for number in chosen}


PROVIDER = KnapsackFiles("knapsack")
