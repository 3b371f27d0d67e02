"""The signs in a table's cells, and from whose side they are read."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

from eet_bench.core.comparison import ComparisonRecord
from eet_bench.model.layout import Printed
from eet_bench.report.findings import Findings
from eet_bench.report.sections.answer import MARKS
from eet_bench.report.wording.verdicts import margin_in_words
from eet_bench.suite.overall import Overall

_REVERSED = {"better": "worse", "worse": "better"}
Pair = tuple[str, str]


@dataclass(frozen=True, kw_only=True)
class Signs:
    """Each stands in the column of an algorithm that has met the subject."""

    subject: str  # Empty if there is none.
    from_subject: bool  # If so, + says that the subject is better; if not, that the column is.
    speaks_for_subject: bool  # Of sentences and figures. A preset may read its table otherwise.
    comparisons: Mapping[Pair, Mapping[str, ComparisonRecord]]  # By pair, and then by problem.
    suite: Sequence[Overall]
    margin: float
    printed: Printed

    @classmethod
    def of(cls, findings: Findings) -> Self:
        """Without a stated subject: the baseline, or else the first algorithm."""
        by_pair: dict[Pair, dict[str, ComparisonRecord]] = {}
        for x in findings.comparisons:
            by_pair.setdefault((x.a, x.b), {})[x.problem] = x
        rivals, stated = {b for _, b in by_pair}, findings.layout.subject
        # A lone rival of a baseline is the one that the study is about.
        by_column = stated == "" or (stated is None and len(by_pair) == 1)
        common = next(iter(rivals)) if len(rivals) == 1 else ""
        first = "" if by_column else next(iter(by_pair), ("", ""))[0]
        return cls(
            subject=stated or common or first,
            from_subject=not (by_column or findings.layout.preset == "platemo"),
            speaks_for_subject=not by_column,
            comparisons={pair: own for pair, own in by_pair.items() if any(own)},
            suite=findings.overall,
            margin=findings.policy.margin,
            printed=findings.printed,
        )

    @property
    def speaker(self) -> str:
        """Return the one from whose side sentences and figures speak."""
        return self.subject if self.speaks_for_subject else next(iter(self.comparisons), ("",))[0]

    @cached_property
    def pairs(self) -> dict[str, Pair]:
        """By column."""
        met = (pair for pair in self.comparisons if self.subject in pair)
        return {b if a == self.subject else a: (a, b) for a, b in met}

    @property
    def leaves_pairs_out(self) -> bool:
        return len(self.pairs) < len(self.comparisons)

    def by_first(self) -> Iterator[Self]:
        for name in dict.fromkeys(a for a, _ in self.comparisons):
            own = {pair: x for pair, x in self.comparisons.items() if pair[0] == name}
            yield replace(self, subject=name, from_subject=True, comparisons=own)

    @property
    def key(self) -> str:
        return "leads/ties/trails" if self._are_estimates else "/".join(MARKS.values())

    @property
    def legend(self) -> str:
        if not self.pairs:
            return ""
        one, other = self.printed(self.subject), "the column's algorithm"
        if not self.from_subject:
            one, other = other if len(self.pairs) > 1 else self.printed(next(iter(self.pairs))), one
        if self._are_estimates:
            return (
                f"In square brackets is the estimate of delta, which is no verdict; positive "
                f"favours {one}."
            )
        return (
            f"Signs are read from the side of {one}: it is better (+) or worse (\u2212) than "
            f"{other}, or equivalent (=; {margin_in_words(self.margin)}). ? is inconclusive."
        )

    @property
    def overall_legend(self) -> str:
        key = ": better (+), worse (\u2212), no net advantage (=) or inconclusive (?)"
        explained = key if self._are_estimates else ", in which = is no net advantage"
        return f" Overall is the mean delta, with the suite's verdict{explained}."

    def at(self, column: str, problem: str) -> str:
        if not (found := self._found(column, problem)):
            return ""
        if found.estimate_only:
            return self._delta(column, found.delta)
        return MARKS[self._verdict(column, found.verdict)]

    def totals(self, column: str, problems: Sequence[str]) -> str:
        if column not in self.pairs:
            return ""
        if not self._are_estimates:
            marks = [self.at(column, problem) for problem in problems]
            return "/".join(str(marks.count(mark)) for mark in MARKS.values())
        deltas = [self._side(column) * x.delta for p in problems if (x := self._found(column, p))]
        return f"{sum(x > 0 for x in deltas)}/{deltas.count(0)}/{sum(x < 0 for x in deltas)}"

    def overall(self, column: str) -> str:
        for x in (x for x in self.suite if (x.a, x.b) == self.pairs.get(column)):
            sign = MARKS[self._verdict(column, x.verdict)]
            return f"{self._delta(column, x.delta)} {sign}"
        return ""

    @cached_property
    def _are_estimates(self) -> bool:
        return any(x.estimate_only for own in self.comparisons.values() for x in own.values())

    def _found(self, column: str, problem: str) -> ComparisonRecord | None:
        return self.comparisons[self.pairs[column]].get(problem) if column in self.pairs else None

    def _delta(self, column: str, delta: float) -> str:
        return f"[{self._side(column) * delta:+.2f}]" if delta else "[0.00]"

    def _side(self, column: str) -> int:
        """-1 if the comparison was made from the other side."""
        return 1 if (self.pairs[column][0] == self.subject) == self.from_subject else -1

    def _verdict(self, column: str, verdict: str) -> str:
        return verdict if self._side(column) > 0 else _REVERSED.get(verdict, verdict)
