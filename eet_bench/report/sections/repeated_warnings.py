"""A warning that holds for many comparisons is said once, with the range of its figures."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass

from eet_bench.core.comparison import ComparisonRecord
from eet_bench.model.notes import Note, with_ranges

_FEW_COMPARISONS = 3  # Up to this many each keep their own figures.
_MOST_WARNINGS = 8
_ASIDES = {"tests_disagree"}  # They change no verdict, so one example is enough.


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
        for shown in (
            [_one_for_all(own)]
            if len(found) > _MOST_WARNINGS or own[0].note.code in _ASIDES
            else own
        )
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
