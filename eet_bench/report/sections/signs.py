"""The signs in a table's cells, and from whose side they are read."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

from eet_bench.core.comparison import ComparisonRecord
from eet_bench.model.layout import Printed
from eet_bench.report.findings import Findings
from eet_bench.report.sections.answer import MARKS, marks_for
from eet_bench.report.wording.verdicts import be, is_rough, margin_in_words, verdict_in_words
from eet_bench.suite.overall import Overall

_REVERSED = {"better": "worse", "worse": "better"}
_RUNS_FOR_AN_ESTIMATE = 10  # Even then its standard error is 0.26.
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
    is_tentative: bool
    printed: Printed

    @classmethod
    def of(cls, findings: Findings) -> Self:
        by_pair: dict[Pair, dict[str, ComparisonRecord]] = {}
        for x in findings.comparisons:
            by_pair.setdefault((x.a, x.b), {})[x.problem] = x
        subject, speaks = findings.layout.subject_among(list(by_pair))
        return cls(
            subject=subject,
            from_subject=speaks and findings.layout.preset != "platemo",
            speaks_for_subject=speaks,
            comparisons={pair: own for pair, own in by_pair.items() if any(own)},
            suite=findings.overall,
            margin=findings.policy.margin,
            is_tentative=findings.is_exploratory,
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
        return "/".join(self._marks)

    @property
    def has_totals(self) -> bool:
        """A count of the estimates' signs would be mostly noise."""
        return bool(self.pairs) and not self._are_estimates

    @cached_property
    def _marks(self) -> list[str]:
        every = (x.verdict for own in self.comparisons.values() for x in own.values())
        return list(marks_for(every).values())

    @property
    def short_legend(self) -> str:
        """Return the key to the signs that the table has, for a screen."""
        if self._are_estimates or not self.pairs:
            return self.legend
        given = {
            self.at(name, x) for name, pair in self.pairs.items() for x in self.comparisons[pair]
        }
        *key, last = [f"{verdict} ({x})" for verdict, x in MARKS.items() if x in given] or [""]
        verdicts = f"{', '.join(key)} or {last}" if key else last
        one, other = self._sides
        return f"Against {other}, {one} {be(tentative=self.is_tentative)} {verdicts}."

    @property
    def _sides(self) -> tuple[str, str]:
        """Return whom a sign is about, and against whom."""
        subject, column = self.printed(self.subject), "the column's algorithm"
        if self.from_subject:
            return subject, column
        return column if len(self.pairs) > 1 else self.printed(next(iter(self.pairs))), subject

    @property
    def legend(self) -> str:
        if not self.pairs:
            return ""
        one, other = self._sides
        if self._are_estimates:
            every = (x for own in self.comparisons.values() for x in own.values())
            has_any = any(x.n_a >= _RUNS_FOR_AN_ESTIMATE for x in every)
            what = f"In square brackets is an estimate of delta; positive favours {one}."
            return what if has_any else ""
        mixed = " \u00b1 is mixed." if MARKS["mixed"] in self._marks else ""
        return (
            f"Signs are read from the side of {one}: it {be(tentative=self.is_tentative)} better "
            f"(+) or worse (\u2212) than {other}, or equivalent (=; "
            f"{margin_in_words(self.margin)}).{mixed} ? is inconclusive."
        )

    @property
    def overall_legend(self) -> str:
        marks = marks_for(x.verdict for x in self.suite).items()
        key = ", ".join(
            f"{verdict_in_words(k, tentative=self.is_tentative)} ({x})" for k, x in marks
        )
        return f" Overall is the mean delta or its interval, with the suite's verdict: {key}."

    def at(self, column: str, problem: str) -> str:
        if not (found := self._found(column, problem)):
            return ""
        if found.estimate_only:
            return self._delta(column, found.delta) if found.n_a >= _RUNS_FOR_AN_ESTIMATE else ""
        return MARKS[self._verdict(column, found.verdict)]

    def totals(self, column: str, problems: Sequence[str]) -> str:
        if not (self.has_totals and column in self.pairs):
            return ""
        marks = [self.at(column, problem) for problem in problems]
        return "/".join(str(marks.count(mark)) for mark in self._marks)

    def overall(self, column: str) -> str:
        for x in (x for x in self.suite if (x.a, x.b) == self.pairs.get(column)):
            sign = MARKS[self._verdict(column, x.verdict)]
            if is_rough(x):
                low, high = sorted(self._side(column) * end + 0.0 for end in x.delta_ci)
                return f"[{low:+.2f}, {high:+.2f}] {sign}"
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
