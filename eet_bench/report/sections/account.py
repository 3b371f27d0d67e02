"""What a kind of study reports beyond its comparisons."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence

from eet_bench.core.comparison import ComparisonRecord
from eet_bench.report.blocks import Block, Cite
from eet_bench.report.findings import Findings


class Account(ABC):
    """The sections of a tuning, or of an operator search."""

    @abstractmethod
    def answer(self, findings: Findings, overall: Sequence[Block]) -> Iterable[Block]:
        """It leads the report, in place of the verdicts, and has the `overall` ones in it."""

    def after_the_table(self, findings: Findings) -> Iterable[Block]:
        """The rest of the answer, which follows the table of results."""
        return ()

    def labeled(self, findings: Findings, blocks: Iterable[Block]) -> Iterable[Block]:
        """Mark the tables and figures of `findings.tuned` as such."""
        return blocks

    @abstractmethod
    def evidence(self, findings: Findings) -> Iterable[Block]: ...

    @abstractmethod
    def methods(self, findings: Findings) -> Iterable[str | Cite]: ...

    @property
    def other_comparisons(self) -> Sequence[ComparisonRecord]:
        """Those that are no part of the answer, but whose decisions are shown."""
        return ()
