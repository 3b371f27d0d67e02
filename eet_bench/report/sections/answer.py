"""The answer: verdicts in sentences, each with its warnings."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from eet_bench.core.comparison import ComparisonRecord
from eet_bench.measures.scoring import Need, Scorer
from eet_bench.model.layout import Printed
from eet_bench.model.notes import Note, on_problem, told, with_ranges
from eet_bench.model.numbers import formatted, listing, percent
from eet_bench.report.blocks import Block, Caution, Paragraph, Table
from eet_bench.report.findings import Findings, setting_differences
from eet_bench.report.wording.verdicts import comparison_sentence, verdict_in_words
from eet_bench.suite.across import tally

MARKS = {
    "better": "+",
    "worse": "\u2212",
    "equivalent": "=",
    "mixed": "\u00b1",
    "inconclusive": "?",
}
SPELLED_OUT = 12  # With more comparisons than this, the answer gives tallies instead.
_PAIRS_IN_SENTENCES = _MOST_NAMED = 4
_FEW_COMPARISONS = 3  # Up to this many each keep their own figures.
_MOST_WARNINGS = 8


def marks_for(verdicts: Iterable[str]) -> dict[str, str]:
    """Return the signs that a key lists. Few studies have a mixed verdict."""
    has_mixed = "mixed" in verdicts
    return {verdict: x for verdict, x in MARKS.items() if verdict != "mixed" or has_mixed}


def _pair_of(comparison: ComparisonRecord, printed: Printed = str) -> str:
    a, b = printed(comparison.a), printed(comparison.b)
    return f"{a}, tuned against its default" if comparison.stage == "gain" else f"{a} against {b}"


def title_of(comparison: ComparisonRecord, printed: Printed = str) -> str:
    stages = {"default": "before tuning", "tuned": "after tuning", "gain": ""}
    stage = stages.get(comparison.stage or "", comparison.stage)
    title = _pair_of(comparison, printed) + on_problem(printed(comparison.problem))
    return f"{title}, {stage}" if stage else title


def verdicts(
    comparisons: Sequence[ComparisonRecord], printed: Printed = str, *, lead: bool = True
) -> Iterator[Block]:
    """A warning that holds for several comparisons is given once, and says for which.

    They `lead` unless overall verdicts stand above them.
    """
    comparisons = under(printed, comparisons)
    warnings = shared_warnings(comparisons)
    if any(x.estimate_only for x in comparisons):
        yield Paragraph(
            "The question is about the suite, so each problem has an estimate and no verdict. "
            'For verdicts, set question = "each": it reuses these runs.'
        )
    elif len(comparisons) <= SPELLED_OUT and (lead or len({x.problem for x in comparisons}) == 1):
        for comparison in comparisons:
            yield Paragraph(comparison_sentence(comparison), lead=lead)
            own = (x for x in warnings if len(x.holders) == 1 and x.holders[0] is comparison)
            yield from (Caution(x.note) for x in own)
        warnings = [x for x in warnings if len(x.holders) > 1]
    else:
        yield from _tallies(comparisons, lead=lead)
    yield from (Caution(f"{_scope(x.holders, comparisons)}: {x.note}") for x in warnings)


def under(printed: Printed, comparisons: Sequence[ComparisonRecord]) -> list[ComparisonRecord]:
    return [
        replace(
            x,
            a=printed(x.a),
            b=printed(x.b),
            problem=printed(x.problem),
            warnings=tuple(told(text, printed) for text in x.warnings),
        )
        for x in comparisons
    ]


def cautions(texts: Iterable[str], printed: Printed) -> Iterator[Caution]:
    return (Caution(told(text, printed)) for text in texts)


def warnings_of(comparisons: Sequence[ComparisonRecord], printed: Printed) -> Iterator[Block]:
    comparisons = under(printed, comparisons)
    for x in shared_warnings(comparisons):
        yield Caution(f"{_scope(x.holders, comparisons)}: {x.note}")


def _tallies(comparisons: Sequence[ComparisonRecord], *, lead: bool) -> Iterator[Block]:
    marks, tentative = marks_for(x.verdict for x in comparisons), comparisons[0].basis.is_tentative
    if len(rows := tally(comparisons)) > _PAIRS_IN_SENTENCES:
        yield Table(
            caption="On how many problems each verdict on A against B was given.",
            header=["A", "B", *(verdict_in_words(x, tentative=tentative) for x in marks)],
            rows=[
                [
                    str(row["a"]),
                    "its default" if row["a"] == row["b"] else str(row["b"]),
                    *(str(row[key]) for key in marks),
                ]
                for row in rows
            ],
            align="ll" + "r" * len(marks),
        )
        return
    for row in rows:
        own = [x for x in comparisons if (x.a, x.b) == (row["a"], row["b"])]
        where = {verdict: [x.problem for x in own if x.verdict == verdict] for verdict in MARKS}
        parts = [
            f"{verdict_in_words(verdict, tentative=tentative)} on {len(xs)}"
            + (f" ({', '.join(xs)})" if len(xs) <= min(_MOST_NAMED, len(own) - 1) else "")
            for verdict, xs in where.items()
            if xs
        ]
        yield Paragraph(f"{_pair_of(own[0])}: {listing(parts)}.", lead=lead)


def _scope(found: Sequence[ComparisonRecord], everyone: Sequence[ComparisonRecord]) -> str:
    if len(found) == len(everyone):
        return "In every comparison"
    if len(found) > 3:
        return f"In {len(found)} of {len(everyone)} comparisons"
    if len({(x.a, x.b, x.stage) for x in everyone}) == 1:
        return f"On {listing([x.problem for x in found])}"
    return f"For {'; '.join(map(title_of, found))}"


def promise(findings: Findings) -> Iterator[Block]:
    """Where it is weaker than the default's."""
    verdicts = sum(not x.estimate_only for x in findings.comparisons)
    if findings.correction == "fdr" and verdicts > 1 and not findings.is_exploratory:
        yield Paragraph(
            "These verdicts hold the false discovery rate, which is a weaker promise than "
            "Holm's: on average at most "
            f"{percent(findings.policy.alpha)} of the claimed differences are false, and "
            "likewise of the "
            "claimed equivalences. A large table may well hold a false one."
        )


def quantity_of(findings: Findings) -> str:
    titles = dict.fromkeys(map(title_of_scorer, findings.scorers.values()))
    return listing(list(titles)) or findings.quantity or "result"


def title_of_scorer(scorer: Scorer) -> str:
    after = f" after {scorer.cut_after}" if scorer.is_cut_off else ""
    if scorer.needs(Need.TARGET) and scorer.name != scorer.measure.name:
        return f"{scorer.measure.title}{after} ({scorer.name})"  # There may be several targets.
    return scorer.measure.title + after


def differences(
    settings: Mapping[str, Mapping[str, Any]], printed: Printed = str
) -> Iterator[Table]:
    libraries = {name: str(own.get("use")).partition(":")[0] for name, own in settings.items()}
    rows = setting_differences(settings)
    if len(set(libraries.values())) > 1:  # What only one library has is its own affair.
        rows = {
            key: row
            for key, row in rows.items()
            if len({repr(x) for x in row.values() if x is not None}) > 1
        }
    if rows:
        yield Table(
            name="differences",
            caption="The settings in which the algorithms differ, defaults included. A verdict is "
            "about all of them together.",
            header=["setting", *map(printed, settings)],
            rows=[
                [key, *(value_text(value) for value in row.values())] for key, row in rows.items()
            ],
            align="l" * (1 + len(settings)),
        )


def value_text(value: object) -> str:
    if isinstance(value, bool):
        return str(value).lower()
    text = (
        "" if value is None else formatted(value, ".6g") if isinstance(value, float) else str(value)
    )
    return text if len(text) <= 60 else f"{text[:28]}...{text[-28:]}"


@dataclass(frozen=True, slots=True)
class Shared:
    note: Note
    holders: Sequence[ComparisonRecord]


def shared_warnings(comparisons: Sequence[ComparisonRecord]) -> list[Shared]:
    """Return every warning of these comparisons."""
    each = [Shared(Note.of(text), [x]) for x in comparisons for text in x.warnings]
    found: list[Shared] = []
    for alike in _grouped(each, lambda x: x.subject):
        groups = _grouped(alike, str) if len(alike) <= _FEW_COMPARISONS else [alike]
        found += [_joined(with_ranges([x.note for x in group]), group) for group in groups]
    return [
        shown
        for own in _grouped(found, lambda x: x.code)
        for shown in ([_one_for_all(own)] if len(found) > _MOST_WARNINGS else own)
    ]


def _grouped(warnings: Sequence[Shared], key: Callable[[Note], Hashable]) -> list[list[Shared]]:
    groups = defaultdict(list)
    for warning in warnings:
        groups[key(warning.note)].append(warning)
    return list(groups.values())


def _joined(note: Note, group: Sequence[Shared]) -> Shared:
    return Shared(note, list({id(x): x for warning in group for x in warning.holders}.values()))


def _one_for_all(group: Sequence[Shared]) -> Shared:
    """Of warnings that differ in their words, such as the algorithms that they name."""
    if len(group) == 1:
        return group[0]
    wording = "{all} warnings of one kind, which the report has in full. One is: {first}"
    return _joined(Note("several", wording, first=group[0].note, all=len(group)), group)
