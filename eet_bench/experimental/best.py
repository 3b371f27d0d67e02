"""The answer of a race."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from eet_bench.model.notes import Note, listed
from eet_bench.model.numbers import count, from_to, percent
from eet_bench.suite.cycles import find_cycles, in_words

_MOST_NAMED = 5


@dataclass(frozen=True, slots=True, kw_only=True)
class Entrant:
    algorithm: str
    runs: int  # The most on one problem.
    lost_to: str | None
    lost_after: int | None  # Runs.
    delta: float  # Against the leader, on the runs that both have.
    delta_ci: tuple[float, float]


@dataclass(frozen=True, slots=True, kw_only=True)
class Best:
    winner: str | None  # It is shown to trail no other by more than the margin.
    remaining: tuple[str, ...]  # Those that could still be best, the leader first.
    sentence: str
    margin: float
    entrants: tuple[Entrant, ...] = field(
        repr=False
    )  # The leader first, and the first to lose last.
    _is_blind: bool = field(default=False, repr=False)

    @property
    def needs_runs(self) -> bool:
        return bool(self.remaining) and not (self.winner or self._is_blind)


def summed_up(
    entrants: Sequence[Entrant], *, is_won: bool, margin: float, where: str, blindness: str
) -> Best:
    remaining, leader = [x.algorithm for x in entrants if not x.lost_to], entrants[0]
    fields = {
        "leader": leader.algorithm,
        "of_all": Note.of("of the {n}{where}", n=len(entrants), where=where),
        "runs": f"{leader.runs} runs" + " a problem" * ("problems" in where),
        "others": listed(others := remaining[1:], _MOST_NAMED),
        "margin": f"{margin:g}",
    }
    if not remaining:
        (cycle, *_) = find_cycles([(x.lost_to or "", x.algorithm) for x in entrants], "")
        sentences = ["None {of_all} is best: each lost to another. {cycle}"]
        fields["cycle"] = in_words(cycle)
    elif not is_won:
        sentences = [
            "The best {of_all} is not settled after {runs}.",
            "{leader} leads, but may trail another by more than {margin} in delta.",
            f"More runs would not help: {blindness}." * bool(blindness),
        ]
    elif others:
        sentences = [
            "{leader} is the best {of_all}, or as good as the best, after {runs}: no other wins "
            f"more than {percent((1 + margin) / 2)} of run-to-run comparisons against it "
            "(the margin, {margin})."
        ]
    else:
        sentences = ["{leader} is the best {of_all}, after {runs}."]
    if others:
        sentences.append("{others} could still be best.")
    if remaining and (losses := [x.lost_after for x in entrants if x.lost_after]):
        who = "All the others" if not others else count(len(losses), "other")
        sentences.append(f"{who} lost to a rival, after {from_to(min(losses), max(losses))} runs.")
    return Best(
        winner=leader.algorithm if is_won else None,
        remaining=tuple(remaining),
        sentence=Note.of(" ".join(filter(None, sentences)), **fields),
        margin=margin,
        entrants=tuple(entrants),
        _is_blind=bool(blindness),
    )
