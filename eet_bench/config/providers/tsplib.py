"""Travelling salesman instances in TSPLIB's format."""

from eet_bench.adapters.problems.base import ProblemSource
from eet_bench.adapters.problems.tsplib import parse_tsplib
from eet_bench.config.problems import ProblemReader
from eet_bench.config.providers import FileProvider


class Tsplib(FileProvider):
    def problems(self, name: str, reader: ProblemReader) -> dict[str, ProblemSource]:
        reader.only("a tsplib file")
        return {reader.name: parse_tsplib(reader.text_of(name), name)}


PROVIDER = Tsplib("tsplib")
