"""Quadratic assignment instances in QAPLIB's format."""

from eet_bench.adapters.problems.base import ProblemSource
from eet_bench.adapters.problems.qaplib import parse_qaplib
from eet_bench.config.problems import ProblemReader
from eet_bench.config.providers import FileProvider


class Qaplib(FileProvider):
    def problems(self, name: str, reader: ProblemReader) -> dict[str, ProblemSource]:
        reader.only("a qaplib file")
        return {reader.name: parse_qaplib(reader.text_of(name), name)}


PROVIDER = Qaplib("qaplib")
