"""Knapsack instances in OR-Library's format, in which a file may hold several."""

from eet_bench.adapters.problems.base import ProblemSource
from eet_bench.adapters.problems.knapsack import parse_knapsacks
from eet_bench.config.problems import ProblemReader
from eet_bench.config.providers import FileProvider


class Knapsack(FileProvider):
    def problems(self, name: str, reader: ProblemReader) -> dict[str, ProblemSource]:
        reader.only("a knapsack file", "index")
        every = parse_knapsacks(reader.text_of(name), name)
        chosen = reader.numbers("index", reader.table.index or f"1-{len(every)}", len(every))
        if len(chosen) == 1:
            return {reader.name: every[chosen[0] - 1]}
        return {f"{reader.name}_{number}": every[number - 1] for number in chosen}


PROVIDER = Knapsack("knapsack")
