"""Quadratic assignment instances in QAPLIB's format: a size, then two matrices."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from eet_bench.model.samples import Floats, Solutions
from eet_bench.problems.base import ProblemSource
from eet_bench.problems.objective import Objective, of_permutations
from eet_bench.problems.provider import FileProvider, ProblemRequest
from eet_bench.problems.tokens import Numbers
from eet_bench.usercode.fingerprint import data_hash


@dataclass(frozen=True, eq=False)
class Assignment(ProblemSource):
    flows: Floats
    distances: Floats

    def description(self) -> dict[str, object]:
        return {"use": "qaplib", "data": data_hash(self.flows, self.distances)}

    def build(self, instance: int) -> Objective:
        return of_permutations(len(self.flows), self._costs, self)

    def _costs(self, orders: Solutions) -> dict[str, Any]:
        return {"F": np.array([(self.flows * self.distances[p][:, p]).sum() for p in orders])}


def parse_qaplib(text: str, file: str) -> Assignment:
    numbers = Numbers(enumerate(text.split("\n"), start=1), file)
    with_best_value = numbers.on_this_line() == 2
    n = numbers.size("the size")
    if with_best_value:
        numbers.take(1, "the best value")
    first, second = (numbers.take(n * n, f"the {x} matrix") for x in ("first", "second"))
    numbers.expect_end()
    return Assignment(first.reshape(n, n), second.reshape(n, n))


class Qaplib(FileProvider):
    def problems(self, name: str, reader: ProblemRequest) -> dict[str, ProblemSource]:
        reader.only("a qaplib file")
        return {reader.name: parse_qaplib(reader.text_of(name), name)}


PROVIDER = Qaplib("qaplib")
